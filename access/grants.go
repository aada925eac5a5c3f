package access

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ebbdb/ebb/parser"
)

// level returns the object that GRANT or REVOKE names.
func (e editor) level(on parser.Level) (Object, error) {
	if on.Global {
		return Object{}, nil
	}
	o := Object{Database: strings.ToLower(cmp.Or(on.Database, e.database)), Name: strings.ToLower(on.Name)}
	switch {
	case o.Database == "":
		return o, failure(errNoDatabase, "No database selected")
	case (on.Procedure || on.Function) && o.Name == "":
		return o, failure(errIllegalGrant, "Illegal GRANT/REVOKE command: name the routine")
	case on.Procedure:
		o.Kind = Procedure
	case on.Function:
		o.Kind = Function
	}
	return o, nil
}

// named returns the privileges that a list names on an object.
func named(list []parser.Privilege, o Object) (Privilege, error) {
	var set Privilege
	for _, p := range list {
		name := strings.ToUpper(strings.Join(p.Words, " "))
		switch bit := slices.Index(privilegeNames, name); {
		case len(p.Columns) > 0:
			return 0, failure(errUnsupported, "Ebb does not support privileges on columns: grant a view of those columns")
		case bit >= 0:
			set |= 1 << bit
		case name == "ALL" || name == "ALL PRIVILEGES":
			set |= o.grantable()
		case name == "MODIFY":
			set |= modify
		case name != "USAGE":
			return 0, failure(errUnknownPrivilege, "Illegal privilege level specified for %s", name)
		}
	}
	switch wrong := set &^ (o.grantable() | GrantOption); {
	case wrong == 0:
		return set, nil
	case o.Name == "":
		return 0, failure(errWrongLevel, "Incorrect usage of DB GRANT and GLOBAL PRIVILEGES: grant %s on *.*", wrong)
	default:
		return 0, failure(errIllegalGrant, "Illegal GRANT/REVOKE command: %s does not apply to '%s'", wrong, o.Name)
	}
}

// mayGrant requires the privileges and GRANT OPTION. A pattern of databases is covered only by the same pattern, or globally.
func (e editor) mayGrant(o Object, set Privilege) error {
	set |= GrantOption
	if e.by == nil || o.Name != "" || !strings.ContainsAny(o.Database, `%_\`) {
		return e.by.Require(o, set)
	}
	for _, g := range e.by.current() {
		if g.Database == "" || g.Object == o {
			set &^= g.Privileges
		}
	}
	if set != 0 {
		return denied(e.by.Account, o, set)
	}
	return nil
}

func (e editor) grantable(list []parser.Privilege, on parser.Level) (Grant, error) {
	o, err := e.level(on)
	if err != nil {
		return Grant{}, err
	}
	set, err := named(list, o)
	if err != nil {
		return Grant{}, err
	}
	return Grant{o, set}, e.mayGrant(o, set)
}

func (e editor) grant(s *parser.Grant) error {
	g, err := e.grantable(s.Privileges, s.On)
	if err != nil {
		return err
	}
	if s.WithGrantOption {
		g.Privileges |= GrantOption
	}
	for _, name := range s.To {
		account := e.find(e.by.resolve(name))
		if account == nil {
			return failure(errGrantMakesNoUser, "You are not allowed to create a user with GRANT: there is no account %s", quoted(name))
		}
		account.Grants = merged(account.Grants, g)
	}
	return nil
}

// merged adds g to a list that is sorted as SHOW GRANTS is, and has one entry for each object.
func merged(grants []Grant, g Grant) []Grant {
	i, found := slices.BinarySearchFunc(grants, g, func(a, b Grant) int {
		return cmp.Or(cmp.Compare(min(len(a.Name), 1), min(len(b.Name), 1)), cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.Database, b.Database), cmp.Compare(a.Name, b.Name))
	})
	switch {
	case found:
		grants[i].Privileges |= g.Privileges
	case g.Privileges != 0:
		grants = slices.Insert(grants, i, g)
	}
	return grants
}

func (e editor) revoke(s *parser.Revoke) (err error) {
	var g Grant
	if s.On != nil {
		if g, err = e.grantable(s.Privileges, *s.On); err != nil {
			return err
		}
	}
	for _, name := range s.From {
		name = e.by.resolve(name)
		account := e.find(name)
		if s.On == nil {
			if err := e.mayManage(account, CreateUser); err != nil {
				return err
			}
		}
		switch {
		case account == nil && s.IgnoreUnknown:
		case account != nil && s.On == nil:
			account.Grants = nil
		case account != nil && (account.take(g) || s.IfExists || g.Database == ""):
		case g.Name != "":
			return failure(errNoSuchTableGrant, "There is no such grant defined for user '%s' on host '%s' on table '%s'",
				name.User, name.Host, g.Name)
		default:
			return noSuchGrant(name)
		}
	}
	return nil
}

func noSuchGrant(name Name) error {
	return failure(errNoSuchGrant, "There is no such grant defined for user '%s' on host '%s'", name.User, name.Host)
}

// take removes privileges, and reports whether the account had any on that object.
func (a *Account) take(g Grant) bool {
	i := slices.IndexFunc(a.Grants, func(held Grant) bool { return held.Object == g.Object })
	if i >= 0 {
		if a.Grants[i].Privileges &^= g.Privileges; a.Grants[i].Privileges == 0 {
			a.Grants = slices.Delete(a.Grants, i, i+1)
		}
	}
	return i >= 0
}

// visible returns an account that is by's own, one of its roles, or any if by may read the mysql database.
func (d *directory) visible(by *Login, name Name) (*Account, error) {
	account := d.find(by.resolve(name))
	if by != nil && !slices.Contains(d.reach(by.Account, by.roles), account) {
		if err := by.Require(Object{Database: "mysql"}, Select); err != nil {
			return nil, err
		}
	}
	if account == nil {
		return nil, noSuchGrant(name)
	}
	return account, nil
}

// ShowGrants returns the statements that give an account its privileges and roles.
func (a *Accounts) ShowGrants(by *Login, s *parser.ShowGrants) ([]string, error) {
	d := a.current.Load()
	account, err := d.visible(by, s.For)
	if err != nil {
		return nil, err
	}
	roles, err := account.choose(parser.Roles{Named: s.Using})
	if err != nil {
		return nil, err
	}
	if by != nil && s.For == (Name{}) && len(roles) == 0 {
		roles = by.roles
	}
	grants := []Grant{{}}
	for _, g := range d.rights(account.Name, roles) {
		grants = merged(grants, g)
	}
	var lines []string
	for _, g := range grants {
		lines = append(lines, g.statement(account.Name))
	}
	for _, g := range account.Roles {
		line := fmt.Sprintf("GRANT %s TO %s", g.Role, account.Name)
		if g.Admin {
			line += " WITH ADMIN OPTION"
		}
		lines = append(lines, line)
	}
	return lines, nil
}

func (g Grant) statement(to Name) string {
	list := cmp.Or((g.Privileges &^ GrantOption).String(), "USAGE")
	if g.Privileges&^GrantOption == g.grantable() {
		list = "ALL PRIVILEGES"
	}
	part := func(name string) string {
		if name == "" {
			return "*"
		}
		return parser.QuoteName(name)
	}
	kind := [...]string{Table: "", Procedure: "PROCEDURE ", Function: "FUNCTION "}[g.Kind]
	line := fmt.Sprintf("GRANT %s ON %s%s.%s TO %s", list, kind, part(g.Database), part(g.Name), to)
	if g.Privileges&GrantOption != 0 {
		line += " WITH GRANT OPTION"
	}
	return line
}

// ShowCreateUser returns the statement that makes an account. Only who may read the mysql database sees the hash.
func (a *Accounts) ShowCreateUser(by *Login, name Name) (string, error) {
	account, err := a.current.Load().visible(by, name)
	if err != nil {
		return "", err
	}
	line := fmt.Sprintf("CREATE USER %s IDENTIFIED WITH '%s'", account.Name, account.Plugin)
	switch {
	case len(account.Hash) == 0:
	case by.On(Object{Database: "mysql"})&Select == 0:
		line += " AS '<secret>'"
	default:
		line += fmt.Sprintf(" AS 0x%X", account.Hash)
	}
	separator := " DEFAULT ROLE "
	for _, role := range account.DefaultRoles {
		line += separator + role.String()
		separator = ","
	}
	if account.RequireTLS {
		line += " REQUIRE SSL"
	}
	if account.Locked {
		line += " ACCOUNT LOCK"
	}
	return line, nil
}
