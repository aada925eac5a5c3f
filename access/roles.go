package access

import (
	"slices"

	"github.com/ebbdb/ebb/parser"
)

func (a *Account) dropRole(role Name) {
	a.Roles = slices.DeleteFunc(a.Roles, func(g RoleGrant) bool { return g.Role == role })
	a.DefaultRoles = slices.DeleteFunc(a.DefaultRoles, func(n Name) bool { return n == role })
}

// choose returns the roles that a choice names.
func (a *Account) choose(choice parser.Roles) ([]Name, error) {
	switch {
	case choice.Default:
		return a.DefaultRoles, nil
	case choice.All:
		return slices.DeleteFunc(a.roleNames(), func(n Name) bool { return slices.Contains(choice.Except, n) }), nil
	}
	for _, role := range choice.Named {
		if !a.holds(role) {
			return nil, failure(errRoleNotGranted, "%s is not granted to %s", role, a.Name)
		}
	}
	return slices.Clone(choice.Named), nil
}

// SetRoles runs SET ROLE.
func (l *Login) SetRoles(choice parser.Roles) error {
	account := l.accounts.current.Load().find(l.Account)
	if account == nil {
		return unknownAccount(l.Account)
	}
	roles, err := account.choose(choice)
	if err == nil {
		l.roles, l.from = roles, nil
	}
	return err
}

func unknownAccount(name Name) error {
	return failure(errUnknownRole, "Unknown authorization ID %s", name)
}

func (e editor) mayPassOn(role Name) error {
	if e.by != nil {
		for _, a := range e.reach(e.by.Account, e.by.roles) {
			if slices.Contains(a.Roles, RoleGrant{role, true}) {
				return nil
			}
		}
	}
	return e.by.Require(Object{}, Super)
}

// eachPair calls change for each of the roles and each of the accounts, all of which must exist.
func (e editor) eachPair(roles, names []Name, change func(role, account *Account) error) error {
	for _, roleName := range roles {
		if err := e.mayPassOn(roleName); err != nil {
			return err
		}
		role := e.find(roleName)
		if role == nil {
			return unknownAccount(roleName)
		}
		for _, name := range names {
			account := e.find(e.by.resolve(name))
			if account == nil {
				return unknownAccount(name)
			}
			if err := change(role, account); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e editor) grantRoles(s *parser.GrantRoles) error {
	return e.eachPair(s.Roles, s.To, func(role, account *Account) error {
		if slices.Contains(e.reach(role.Name, role.roleNames()), account) {
			return failure(errRoleLoop, "User account %s is directly or indirectly granted to the role %s. The GRANT would create a loop",
				account.Name, role.Name)
		}
		if i := slices.Index(account.roleNames(), role.Name); i >= 0 {
			account.Roles[i].Admin = account.Roles[i].Admin || s.WithAdminOption
		} else {
			account.Roles = append(account.Roles, RoleGrant{role.Name, s.WithAdminOption})
		}
		return nil
	})
}

func (e editor) revokeRoles(s *parser.RevokeRoles) error {
	return e.eachPair(s.Roles, s.From, func(role, account *Account) error {
		account.dropRole(role.Name)
		return nil
	})
}
