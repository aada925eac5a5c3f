package access

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ebbdb/ebb/parser"
)

// Name names a user or a role.
type Name = parser.Account

// Root is the account that the first start makes.
var Root = Name{User: "root", Host: "%"}

// Account is a user or a role, as it is stored.
type Account struct {
	// ID stays through a rename, and is never used again. A later account has a higher one.
	ID           int64       `json:"id"`
	Name         Name        `json:"name"`
	Plugin       string      `json:"plugin"`
	Hash         []byte      `json:"hash,omitempty"` // as in MySQL's authentication_string; empty for no password
	Locked       bool        `json:"locked,omitempty"`
	RequireTLS   bool        `json:"requireTLS,omitempty"`
	Grants       []Grant     `json:"grants,omitempty"`
	Roles        []RoleGrant `json:"roles,omitempty"`
	DefaultRoles []Name      `json:"defaultRoles,omitempty"`
}

// RoleGrant is a role that an account holds. With Admin it may pass the role on.
type RoleGrant struct {
	Role  Name `json:"role"`
	Admin bool `json:"admin,omitempty"`
}

func (a *Account) holds(role Name) bool {
	return slices.ContainsFunc(a.Roles, func(g RoleGrant) bool { return g.Role == role })
}

// directory is every account. A published one never changes.
type directory struct {
	Accounts []*Account `json:"accounts"`
	LastID   int64      `json:"lastID"`
}

func (d *directory) find(name Name) *Account {
	for _, a := range d.Accounts {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// reach returns an account, those of the roles that it holds, and all roles that they hold in turn.
func (d *directory) reach(name Name, roles []Name) []*Account {
	self := d.find(name)
	if self == nil {
		return nil
	}
	reached := []*Account{self}
	for i := 0; i < len(reached); i++ {
		for _, g := range reached[i].Roles {
			if role := d.find(g.Role); role != nil && !slices.Contains(reached, role) && (i > 0 || slices.Contains(roles, g.Role)) {
				reached = append(reached, role)
			}
		}
	}
	return reached
}

func (d *directory) rights(name Name, roles []Name) rights {
	var all rights
	for _, a := range d.reach(name, roles) {
		all = append(all, a.Grants...)
	}
	return all
}

// match returns the account that a user from an address logs in to: of several, the one with the most exact host.
func (d *directory) match(user string, address netip.Addr) *Account {
	exactness := func(a *Account) int {
		if i := strings.IndexAny(a.Name.Host, "%_"); i >= 0 {
			return i
		}
		if strings.Contains(a.Name.Host, "/") {
			return 1 << 10
		}
		return 1 << 11
	}
	var best *Account
	for _, a := range d.Accounts {
		if a.Name.User == user && hostMatches(a.Name.Host, address) && (best == nil || exactness(a) > exactness(best)) {
			best = a
		}
	}
	return best
}

// hostMatches looks up no host names: "localhost" is the only one it knows.
func hostMatches(host string, address netip.Addr) bool {
	if network, mask, ok := strings.Cut(host, "/"); ok {
		if bits, size := net.IPMask(net.ParseIP(mask).To4()).Size(); size > 0 {
			host = fmt.Sprintf("%s/%d", network, bits)
		}
		prefix, err := netip.ParsePrefix(host)
		return err == nil && prefix.Contains(address)
	}
	return like(host, address.String()) || host == "localhost" && address.IsLoopback()
}

// Accounts holds a server's accounts. It is safe for concurrent use.
type Accounts struct {
	save    func([]byte) error
	writing sync.Mutex
	current atomic.Pointer[directory]
	// digests lets caching_sha2_password check a scramble. It maps a stored hash to a quick one, and is never stored.
	digests sync.Map
}

// Open reads the accounts from what save was last given, which is nil before the first start.
// save must be durable when it returns.
func Open(stored []byte, save func([]byte) error) (*Accounts, error) {
	d := &directory{}
	if stored != nil {
		if err := json.Unmarshal(stored, d); err != nil {
			return nil, fmt.Errorf("read the accounts: %w", err)
		}
	}
	a := &Accounts{save: save}
	a.current.Store(d)
	return a, nil
}

// All returns the accounts by name. The caller must not change them.
func (a *Accounts) All() []*Account { return a.current.Load().Accounts }

// CreateRoot makes the first account, with every privilege.
func (a *Accounts) CreateRoot(password string) error {
	return a.change(func(d *directory) error {
		root := &Account{Name: Root, Plugin: CachingSHA2, Grants: []Grant{{Privileges: globalPrivileges | GrantOption}}}
		d.Accounts = append(d.Accounts, root)
		return a.setPassword(root, password)
	})
}

// change lets edit work on a copy, and publishes the copy once it is stored. If edit fails, nothing changes.
func (a *Accounts) change(edit func(*directory) error) error {
	a.writing.Lock()
	defer a.writing.Unlock()
	d := &directory{LastID: a.current.Load().LastID}
	for _, old := range a.All() {
		c := *old
		c.Grants, c.Roles, c.DefaultRoles = slices.Clone(c.Grants), slices.Clone(c.Roles), slices.Clone(c.DefaultRoles)
		d.Accounts = append(d.Accounts, &c)
	}
	if err := edit(d); err != nil {
		return err
	}
	for _, account := range d.Accounts {
		if account.ID == 0 {
			d.LastID++
			account.ID = d.LastID
		}
	}
	slices.SortFunc(d.Accounts, func(x, y *Account) int {
		return cmp.Or(cmp.Compare(x.Name.User, y.Name.User), cmp.Compare(x.Name.Host, y.Name.Host))
	})
	data, err := json.Marshal(d)
	if err == nil {
		err = a.save(data)
	}
	if err != nil {
		return fmt.Errorf("store the accounts: %w", err)
	}
	a.current.Store(d)
	return nil
}
