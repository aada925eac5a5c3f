package access

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ebbdb/ebb/parser"
)

const (
	maxUserName = 32
	maxHostName = 255
)

// editor is one account statement at work on a copy of the directory.
type editor struct {
	*directory
	accounts *Accounts
	by       *Login
	// database is the current one.
	database string
}

// Apply runs a statement that changes accounts, if by may run it. It is atomic, and durable on return.
func (a *Accounts) Apply(by *Login, database string, statement parser.Statement) error {
	return a.change(func(d *directory) error {
		e := editor{d, a, by, database}
		switch s := statement.(type) {
		case *parser.CreateUser:
			return e.createUsers(s)
		case *parser.AlterUser:
			return e.alterUsers(s)
		case *parser.SetPassword:
			return e.setPassword(s)
		case *parser.RenameUser:
			return e.renameUsers(s)
		case *parser.CreateRole:
			return e.createRoles(s)
		case *parser.DropAccounts:
			return e.dropAccounts(s)
		case *parser.Grant:
			return e.grant(s)
		case *parser.Revoke:
			return e.revoke(s)
		case *parser.GrantRoles:
			return e.grantRoles(s)
		case *parser.RevokeRoles:
			return e.revokeRoles(s)
		case *parser.SetDefaultRole:
			return e.setDefaultRoles(s)
		}
		return fmt.Errorf("%T changes no account", statement)
	})
}

// resolve turns CURRENT_USER into a name.
func (l *Login) resolve(name Name) Name {
	switch {
	case name != Name{}:
		return name
	case l == nil:
		return Root
	}
	return l.Account
}

func (l *Login) is(name Name) bool { return l.resolve(name) == l.resolve(Name{}) }

func cannot(operation string, name Name) error {
	return failure(errCannotUser, "Operation %s failed for %s", operation, quoted(name))
}

// mayManage keeps an account that manages users from taking over an administrator's.
func (e editor) mayManage(target *Account, choices Privilege) error {
	if err := e.by.RequireAny(Object{}, choices); err != nil || target == nil {
		return err
	}
	return e.by.Require(Object{}, e.rights(target.Name, target.roleNames()).on(Object{})&Super)
}

func (a *Account) roleNames() []Name {
	names := make([]Name, len(a.Roles))
	for i, g := range a.Roles {
		names[i] = g.Role
	}
	return names
}

func (e editor) checkNewName(operation string, name Name) error {
	switch {
	case utf8.RuneCountInString(name.User) > maxUserName || len(name.Host) > maxHostName:
		return failure(errNameTooLong, "String %s is too long for an account (%d characters for a user, %d for a host)",
			quoted(name), maxUserName, maxHostName)
	case name.User == "":
		return failure(errUnsupported, "Ebb does not support anonymous accounts")
	case e.find(name) != nil:
		return cannot(operation, name)
	}
	return nil
}

// add returns nil for an account that exists, if that is allowed.
func (e editor) add(operation string, name Name, ifNotExists bool) (*Account, error) {
	name = e.by.resolve(name)
	if ifNotExists && e.find(name) != nil {
		return nil, nil
	}
	if err := e.checkNewName(operation, name); err != nil {
		return nil, err
	}
	account := &Account{Name: name, Plugin: CachingSHA2}
	e.Accounts = append(e.Accounts, account)
	return account, nil
}

func (e editor) createUsers(s *parser.CreateUser) error {
	if err := e.mayManage(nil, CreateUser); err != nil {
		return err
	}
	for _, spec := range s.Users {
		account, err := e.add("CREATE USER", spec.Account, s.IfNotExists)
		if err != nil {
			return err
		}
		if account == nil {
			continue
		}
		account.setOptions(s.Options)
		if err := e.identify(account, spec); err != nil {
			return err
		}
		if err := e.grantRoles(&parser.GrantRoles{Roles: s.DefaultRoles, To: []Name{account.Name}}); err != nil {
			return err
		}
		account.DefaultRoles = account.roleNames()
	}
	return nil
}

func (e editor) createRoles(s *parser.CreateRole) error {
	if err := e.mayManage(nil, CreateRole|CreateUser); err != nil {
		return err
	}
	for _, name := range s.Roles {
		role, err := e.add("CREATE ROLE", name, s.IfNotExists)
		if err != nil {
			return err
		}
		if role != nil {
			role.Locked = true
		}
	}
	return nil
}

func (a *Account) setOptions(o parser.UserOptions) {
	a.Locked = o.Lock || a.Locked && !o.Unlock
	a.RequireTLS = o.RequireTLS || a.RequireTLS && !o.RequireNone
}

func (e editor) identify(account *Account, spec parser.UserSpec) error {
	if spec.Current != nil && !account.hasPassword(*spec.Current) {
		return failure(errWrongPassword, "Incorrect current password. Specify the correct password which has to be replaced.")
	}
	if plugin := strings.ToLower(spec.Plugin); plugin != "" {
		if plugin != CachingSHA2 && plugin != NativePassword {
			return failure(errNoSuchPlugin, "Plugin '%s' is not loaded: use %s or %s", spec.Plugin, CachingSHA2, NativePassword)
		}
		if spec.Password == nil && spec.Hash == nil && len(account.Hash) > 0 {
			return failure(errBadPassword, "Give the password with the plugin: IDENTIFIED WITH %s BY 'password'", plugin)
		}
		account.Plugin = plugin
	}
	switch {
	case spec.Password != nil:
		return e.accounts.setPassword(account, *spec.Password)
	case spec.Hash != nil:
		return setHash(account, *spec.Hash)
	}
	return nil
}

func (e editor) alterUsers(s *parser.AlterUser) error {
	for _, spec := range s.Users {
		name := e.by.resolve(spec.Account)
		account := e.find(name)
		// Anyone may change their own password and default roles.
		if !e.by.is(name) || s.Options != (parser.UserOptions{}) || spec.Plugin != "" || spec.Hash != nil {
			if err := e.mayManage(account, CreateUser); err != nil {
				return err
			}
		}
		if account == nil {
			if s.IfExists {
				continue
			}
			return cannot("ALTER USER", name)
		}
		account.setOptions(s.Options)
		err := e.identify(account, spec)
		if err == nil && s.DefaultRoles != nil {
			account.DefaultRoles, err = account.choose(*s.DefaultRoles)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e editor) setPassword(s *parser.SetPassword) error {
	return e.alterUsers(&parser.AlterUser{Users: []parser.UserSpec{{Account: s.Account, Password: &s.Password, Current: s.Current}}})
}

func (e editor) setDefaultRoles(s *parser.SetDefaultRole) error {
	users := make([]parser.UserSpec, max(1, len(s.To)))
	for i, name := range s.To {
		users[i].Account = name
	}
	return e.alterUsers(&parser.AlterUser{Users: users, DefaultRoles: &s.Roles})
}

func (e editor) renameUsers(s *parser.RenameUser) error {
	for _, pair := range s.Pairs {
		from, to := e.by.resolve(pair.From), e.by.resolve(pair.To)
		account := e.find(from)
		if err := e.mayManage(account, CreateUser); err != nil {
			return err
		}
		// As in MySQL, a role that someone holds keeps its name.
		if account == nil || slices.ContainsFunc(e.Accounts, func(a *Account) bool { return a.holds(from) }) {
			return cannot("RENAME USER", from)
		}
		if err := e.checkNewName("RENAME USER", to); err != nil {
			return err
		}
		account.Name = to
	}
	return nil
}

func (e editor) dropAccounts(s *parser.DropAccounts) error {
	for _, name := range s.Accounts {
		name = e.by.resolve(name)
		account := e.find(name)
		operation, choices := "DROP USER", CreateUser
		if s.Roles {
			if operation = "DROP ROLE"; account == nil || account.Locked {
				choices |= DropRole
			}
		}
		if err := e.mayManage(account, choices); err != nil {
			return err
		}
		if account == nil && !s.IfExists {
			return cannot(operation, name)
		}
		e.Accounts = slices.DeleteFunc(e.Accounts, func(a *Account) bool { return a == account })
		for _, other := range e.Accounts {
			other.dropRole(name)
		}
	}
	return nil
}
