package folders

import (
	"cmp"
	"slices"

	"github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/storage"
)

// Grant gives an account a role on an item and on all that is below it.
func (r *Request) Grant(path string, folder bool, role Role, to access.Name) error {
	return r.changeGrant(path, folder, to, func(p place, g *grant, _ []grant) error {
		if g.roles |= 1 << role; p.isRoot() && p.inTeam() {
			g.listing = underTeams
		} else if g.grantee != r.self().ID {
			g.listing = underShared
		}
		return nil
	})
}

// Revoke takes back what a Grant on this very item gave.
func (r *Request) Revoke(path string, folder bool, role Role, from access.Name) error {
	return r.changeGrant(path, folder, from, func(p place, g *grant, others []grant) error {
		switch ofRoot := p.isRoot() && role == Admin; {
		case ofRoot && !p.inTeam() && g.grantee == p.last().owner:
			return refuse(ErrRule, "A user stays admin of the own root, '%s'", p)
		case g.roles&(1<<role) == 0:
			return refuse(ErrNoGrant, "%s was not granted %s on '%s' itself; SHOW GRANTS ON it tells where each role comes from", from, role, p)
		case ofRoot && p.inTeam() && !slices.ContainsFunc(others, r.isAdmin):
			return refuse(ErrRule, "%s is the last admin of '%s'; grant ADMIN to someone else first", from, p)
		}
		g.roles &^= 1 << role
		return nil
	})
}

func (r *Request) isAdmin(g grant) bool {
	return g.roles&(1<<Admin) != 0 && r.account(g.grantee) != nil
}

// RequireOtherAdmins refuses if a team folder, in any region, has no admin but these accounts.
func (r *Request) RequireOtherAdmins(names []access.Name) error {
	leaving := map[int64]access.Name{}
	var ranges []storage.Range
	for _, name := range names {
		if a, err := r.accountNamed(name); err == nil {
			leaving[a.ID], ranges = a.Name, append(ranges, equal(number(a.ID), number(underTeams))...)
		}
	}
	if ranges == nil {
		return nil
	}
	held, err := r.grants(byGrantee, ranges)
	if err != nil {
		return err
	}
	for _, g := range slices.DeleteFunc(held, func(g grant) bool { return !r.isAdmin(g) }) {
		team, err := r.placeOf(g.item)
		if err != nil {
			return err
		}
		all, err := r.grants(storage.Primary, equal(number(g.item)))
		stays := func(other grant) bool { return r.isAdmin(other) && leaving[other.grantee] == access.Name{} }
		switch {
		case err != nil:
			return err
		case team == nil, slices.ContainsFunc(all, stays):
		case team.seen():
			return refuse(ErrRule, "%s is the last admin of '%s' in the region %s; grant ADMIN to someone else first, or drop the folder", leaving[g.grantee], team, g.region)
		default:
			return refuse(ErrRule, "%s is the last admin of a team folder; an administrator can grant ADMIN to someone else first", leaving[g.grantee])
		}
	}
	return nil
}

// changeGrant lets edit change one account's roles on an item.
func (r *Request) changeGrant(path string, folder bool, name access.Name, edit func(p place, g *grant, others []grant) error) error {
	return r.change(func() error {
		p, err := r.find(path, folder)
		if err != nil {
			return err
		}
		if err := cmp.Or(p.requireOfTeam("grant or revoke in it"), p.require(Admin, "share")); err != nil {
			return err
		}
		grantee, err := r.accountNamed(name)
		if err == nil {
			err = r.makeRoot(p)
		}
		if err != nil {
			return err
		}
		others, err := r.grants(storage.Primary, equal(number(p.last().id)))
		if err != nil {
			return err
		}
		var before, after storage.Row
		g := grant{item: p.last().id, grantee: grantee.ID, region: r.Region}
		if i := slices.IndexFunc(others, func(other grant) bool { return other.grantee == grantee.ID }); i >= 0 {
			g, before = others[i], others[i].row()
			others = slices.Delete(others, i, i+1)
		}
		if err := edit(p, &g, others); err != nil {
			return err
		}
		if err := r.hold(p, storage.Exclusive); err != nil {
			return err
		}
		if g.roles != 0 {
			after = g.row()
		}
		return r.write(grants, before, after)
	})
}

func (r *Request) accountNamed(name access.Name) (*access.Account, error) {
	if name == (access.Name{}) {
		return r.self(), nil
	}
	for _, a := range r.namesakes(name.User) {
		if a.Name == name {
			return a, nil
		}
	}
	return nil, refuse(ErrNoAccount, "There is no user or role %s", name)
}

// Granted is a role that holds on an item, and the path where it was granted.
type Granted struct {
	Grantee access.Name
	Role    Role
	On      string
}

// Grants lists the roles that hold on an item, from the top down.
func (r *Request) Grants(path string, folder bool) (list []Granted, err error) {
	p, err := r.find(path, folder)
	if err != nil {
		return nil, err
	}
	for level := rootLevel; level < len(p); level++ {
		found, err := r.grants(storage.Primary, equal(number(p[level].id)))
		if err != nil {
			return nil, err
		}
		if p[level].parent == usersID {
			found = append(found, grant{grantee: p[level].owner, roles: 1 << Admin})
		}
		var here []Granted
		for _, g := range found {
			for role, a := Viewer, r.account(g.grantee); role <= Admin && a != nil; role++ {
				if g.roles&(1<<role) != 0 {
					here = append(here, Granted{a.Name, role, p[:level+1].String()})
				}
			}
		}
		slices.SortFunc(here, func(a, b Granted) int {
			return cmp.Or(cmp.Compare(a.Grantee.User, b.Grantee.User), cmp.Compare(a.Grantee.Host, b.Grantee.Host), cmp.Compare(a.Role, b.Role))
		})
		list = append(list, slices.Compact(here)...)
	}
	return list, nil
}
