package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/ebbdb/ebb/server"
)

// An address may fail so many times, for one user and in all, within a period that its first failure starts.
const (
	failuresPerUser    = 10
	failuresPerAddress = 100
	failurePeriod      = 5 * time.Minute
	rememberedSources  = 100_000
	// maxUserBytes is more than any account's name takes, and bounds what is remembered.
	maxUserBytes = 256
)

var errTooManyAttempts = fmt.Errorf("too many failed logins; try again in %.0f minutes", failurePeriod.Minutes())

// source is where attempts come from, and whose password they try.
type source struct {
	network netip.Prefix
	user    string
	anyUser bool
}

// attempts counts failed logins.
type attempts struct {
	// mu is held while a password is checked, so that guesses made at once are all counted.
	mu       sync.Mutex
	failures *otter.Cache[source, int]
}

func newAttempts() *attempts {
	return &attempts{failures: otter.Must(&otter.Options[source, int]{
		MaximumSize: rememberedSources, ExpiryCalculator: otter.ExpiryCreating[source, int](failurePeriod),
	})}
}

func (a *attempts) try(address netip.Addr, user string, check func() error) error {
	const oneSubscriber = 64 // bits of an IPv6 address
	network := netip.PrefixFrom(address, min(address.BitLen(), oneSubscriber)).Masked()
	one, all := source{network: network, user: fmt.Sprintf("%.*s", maxUserBytes, user)}, source{network: network, anyUser: true}
	a.mu.Lock()
	defer a.mu.Unlock()
	ofUser, _ := a.failures.GetIfPresent(one)
	ofAddress, _ := a.failures.GetIfPresent(all)
	if ofUser >= failuresPerUser || ofAddress >= failuresPerAddress {
		return errTooManyAttempts
	}
	err := check()
	if err != nil {
		a.failures.Set(one, ofUser+1)
		a.failures.Set(all, ofAddress+1)
	}
	return err
}

func (s *Service) authenticate(r *http.Request, user, password string) (visitor server.Visitor, err error) {
	from, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return visitor, err
	}
	err = s.attempts.try(from.Addr().Unmap(), user, func() (err error) {
		visitor, err = s.database.Authenticate(user, password, from.Addr(), r.TLS != nil)
		return err
	})
	return visitor, err
}

// refusalStatus returns the status for a failed login.
func refusalStatus(w http.ResponseWriter, err error) int {
	if errors.Is(err, errTooManyAttempts) {
		w.Header().Set("Retry-After", strconv.Itoa(int(failurePeriod.Seconds())))
		return http.StatusTooManyRequests
	}
	return http.StatusUnauthorized
}

// visit answers a request of a user who is logged in.
type visit func(http.ResponseWriter, *http.Request, server.Visitor)

// withPassword asks for a database login, as HTTP Basic.
func (s *Service) withPassword(next visit) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := errors.New("log in with a database account")
		if user, password, ok := r.BasicAuth(); ok {
			var visitor server.Visitor
			if visitor, err = s.authenticate(r, user, password); err == nil {
				next(w, r, visitor)
				return
			}
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="Ebb", charset="UTF-8"`)
		http.Error(w, err.Error(), refusalStatus(w, err))
	})
}
