package access

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
)

const informationSchema = "information_schema"

// Login is an account at work: a connection's user, or the definer of a view or a routine. It belongs to one goroutine.
// A change to the account's grants applies at once. A nil Login is the server itself, which may do anything.
type Login struct {
	// Account is who CURRENT_USER() names.
	Account Name
	// Host is where the client connects from.
	Host string

	accounts *Accounts
	id       int64
	roles    []Name
	// rights were worked out from that directory.
	from       *directory
	rights     rights
	generation uint64
}

// Login returns an account's login, with its default roles, and asks for no proof.
func (a *Accounts) Login(name Name, host string) *Login {
	l := &Login{Account: name, Host: host, accounts: a}
	if account := a.current.Load().find(name); account != nil {
		l.id, l.roles = account.ID, account.DefaultRoles
	}
	return l
}

// Holder is a session that knows who acts in it.
type Holder interface{ Acting() *Login }

// Acting returns whose privileges count in a context.
func Acting(ctx *sql.Context) *Login {
	if holder, ok := ctx.Session.(Holder); ok {
		return holder.Acting()
	}
	return nil
}

// Require returns MySQL's error unless whoever acts in ctx has all the privileges on a table;
// on a whole database if table is empty; or on the server if database is empty too.
func Require(ctx *sql.Context, database, table string, needed Privilege) error {
	return Acting(ctx).Require(Object{Database: database, Name: table}, needed)
}

func (l *Login) current() rights {
	if d := l.accounts.current.Load(); d != l.from {
		l.from, l.rights = d, d.rights(l.Account, l.roles)
		l.generation++
	}
	return l.rights
}

// Generation changes whenever the login's privileges, or a definer's, may have. A verdict of Check holds until then.
func (l *Login) Generation() uint64 {
	if l == nil {
		return 0
	}
	l.current()
	return l.generation
}

// On returns the privileges held on an object, from every level.
func (l *Login) On(o Object) Privilege {
	if l == nil {
		return endOfPrivileges - 1
	}
	held := l.current().on(o)
	if held&Super != 0 {
		held |= OverrideTimeTravel
	}
	if strings.EqualFold(o.Database, informationSchema) || strings.EqualFold(o.Database, "system") { // Their rows are filtered instead.
		held |= Select
	}
	return held
}

// Require returns MySQL's error unless all the privileges are held on an object.
func (l *Login) Require(o Object, needed Privilege) error {
	if lacking := needed &^ l.On(o); lacking != 0 {
		return denied(l.Account, o, lacking)
	}
	return nil
}

// RequireAny is Require for when one of the privileges is enough.
func (l *Login) RequireAny(o Object, choices Privilege) error {
	if l.On(o)&choices == 0 {
		return denied(l.Account, o, choices)
	}
	return nil
}

// Sees reports whether metadata may name an object: whether any privilege is held on it or, for a database, in it.
func (l *Login) Sees(o Object) bool {
	return l.On(o)&o.grantable() != 0 || o.Name == "" && l.current().within(o.Database)
}

// RequireSight returns MySQL's error unless the object is seen.
func (l *Login) RequireSight(o Object) error {
	if l.Sees(o) {
		return nil
	}
	return denied(l.Account, o, Select)
}

// ActsAs reports whether a name is the account's, or that of a role which counts now.
func (l *Login) ActsAs(name Name) bool {
	return l != nil && slices.ContainsFunc(l.accounts.current.Load().reach(l.Account, l.roles), func(a *Account) bool { return a.Name == name })
}

// ActiveRoles lists the roles that count now.
func (l *Login) ActiveRoles() []Name {
	var active []Name
	if account := l.accounts.current.Load().find(l.Account); account != nil {
		for _, role := range l.roles {
			if account.holds(role) {
				active = append(active, role)
			}
		}
	}
	return active
}
