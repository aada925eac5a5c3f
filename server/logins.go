package server

import (
	"fmt"
	"net/netip"
	"sync"
	"time"

	"github.com/dolthub/vitess/go/mysql"
	"github.com/maypok86/otter/v2"

	"github.com/ebbdb/ebb/access"
)

// An address may fail so many times, in a row for one user and in all, within a period that its first failure starts.
const (
	FailuresPerUser    = 10
	FailuresPerAddress = 100
	FailurePeriod      = 5 * time.Minute

	rememberedSources = 100_000
	// maxUserBytes is more than any account's name takes, and bounds what is remembered.
	maxUserBytes = 256
)

// ErrTooManyFailures refuses a login whatever its password.
var ErrTooManyFailures = mysql.NewSQLError(mysql.ERHostIsBlocked, "", "Host is blocked because of too many failed logins; try again in %.0f minutes", FailurePeriod.Minutes())

// source is where attempts come from, and whose password they try.
type source struct {
	network netip.Prefix
	user    string
	anyUser bool
}

func sourcesOf(address netip.Addr, user string) (one, all source) {
	const oneSubscriber = 64 // bits of an IPv6 address
	address = address.Unmap()
	network := netip.PrefixFrom(address, min(address.BitLen(), oneSubscriber)).Masked()
	return source{network: network, user: fmt.Sprintf("%.*s", maxUserBytes, user)}, source{network: network, anyUser: true}
}

// failures counts failed logins, over MySQL's protocol and HTTP together.
type failures struct {
	mu     sync.Mutex
	counts *otter.Cache[source, int]
}

func newFailures() *failures {
	return &failures{counts: otter.Must(&otter.Options[source, int]{
		MaximumSize: rememberedSources, ExpiryCalculator: otter.ExpiryCreating[source, int](FailurePeriod),
	})}
}

func (f *failures) count(from source) int {
	n, _ := f.counts.GetIfPresent(from)
	return n
}

func (f *failures) blocks(one, all source) bool {
	return f.count(one) >= FailuresPerUser || f.count(all) >= FailuresPerAddress
}

// try runs a check of a password. It looks at the counts again afterwards, so that guesses made at once gain nothing.
func (f *failures) try(address netip.Addr, user string, check func() (*access.Login, error)) (*access.Login, error) {
	one, all := sourcesOf(address, user)
	if f.blocks(one, all) {
		return nil, ErrTooManyFailures
	}
	login, err := check()
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.blocks(one, all):
		return nil, ErrTooManyFailures
	case err == nil:
		f.counts.Invalidate(one)
	default:
		f.counts.Set(one, f.count(one)+1)
		f.counts.Set(all, f.count(all)+1)
	}
	return login, err
}
