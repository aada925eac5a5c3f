package folders

import (
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ebbdb/ebb/storage"
)

const maxNameLength = 255

var fixedFolders = []item{{id: sharedID, name: "Shared"}, {id: teamsID, name: "Teams"}, {id: usersID, name: "Users"}}

// step is an item on a path, with the caller's role on it, inherited or not.
type step struct {
	item
	// label is the name as users see it.
	label string
	role  Role
}

// place is the steps from the top down to an item. A private root that has no row yet has the id unmade.
type place []step

const unmade int64 = 0

var top = place{{item: item{id: topID}}}

// rootLevel is where a private root or a team folder stands in a place.
const rootLevel = 2

func (p place) last() step    { return p[len(p)-1] }
func (p place) parent() place { return p[:len(p)-1] }
func (p place) isFixed() bool { return len(p) <= rootLevel }
func (p place) isRoot() bool  { return len(p) == rootLevel+1 }
func (p place) inTeam() bool  { return !p.isFixed() && p[rootLevel].parent == teamsID }
func (p place) seen() bool    { return p.isFixed() || p.last().role > NoRole }

func (p place) has(id int64) bool {
	return slices.ContainsFunc(p, func(s step) bool { return s.id == id })
}

// depth counts the levels below a private root, or below /Teams.
func (p place) depth() int {
	if p.inTeam() {
		return len(p) - rootLevel
	}
	return len(p) - rootLevel - 1
}

func (p place) String() string {
	labels := make([]string, len(p)-1)
	for i, s := range p[1:] {
		labels[i] = s.label
	}
	return "/" + strings.Join(labels, "/")
}

func (p place) require(role Role, action string) error {
	if p.isFixed() {
		return refuse(ErrRule, "Cannot %s '%s': files and folders go in /Users/<name>, or in a team folder, which CREATE TEAM FOLDER makes", action, p)
	}
	if held := p.last().role; held < role {
		return refuse(ErrRole, "To %s '%s' you need the %s role, and you have %s; ask one of its admins", action, p, role, held)
	}
	return nil
}

// requireOfTeam keeps an action in a team's tree to the admins of its root.
func (p place) requireOfTeam(action string) error {
	if p.inTeam() && p[rootLevel].role < Admin {
		return refuse(ErrRole, "Only an admin of '%s' may %s", p[:rootLevel+1], action)
	}
	return nil
}

func (p place) requireKind(folder bool) error {
	switch kind := p.last().kind; {
	case folder && kind != Folder:
		return refuse(ErrRule, "'%s' is a file, not a folder", p)
	case !folder && kind == Folder:
		return refuse(ErrRule, "'%s' is a folder, not a file", p)
	}
	return nil
}

func checkName(name string) error {
	if name == "" || name == "." || name == ".." || strings.Contains(name, "/") || !utf8.ValidString(name) || utf8.RuneCountInString(name) > maxNameLength {
		return refuse(ErrRule, "%.60q cannot be a name: a name is 1 to %d characters of UTF-8 without '/', and not '.' or '..'", name, maxNameLength)
	}
	return nil
}

func splitPath(path string) ([]string, error) {
	rest, ok := strings.CutPrefix(path, "/")
	if !ok {
		return nil, refuse(ErrRule, "%.60q is no path: a path starts with /Users/<name> or /Teams", path)
	}
	if rest == "" {
		return nil, nil
	}
	names := strings.Split(strings.TrimSuffix(rest, "/"), "/")
	for _, name := range names {
		if err := checkName(name); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func (r *Request) notFound(path string) error {
	if strings.HasPrefix(path, "/Shared/") {
		return refuse(ErrNotFound, "/Shared is only a list; SHOW FILES IN '/Shared' gives each item's path")
	}
	return refuse(ErrNotFound, "There is no '%s' in the region '%s', or it is not shared with you", path, r.Region)
}

// find returns an item that the caller sees, and that is a folder or a file as wanted.
func (r *Request) find(path string, folder bool) (place, error) {
	names, err := splitPath(path)
	if err != nil {
		return nil, err
	}
	p, err := r.walk(names)
	if err != nil {
		return nil, err
	}
	if p == nil || !p.seen() {
		return nil, r.notFound(path)
	}
	return p, p.requireKind(folder)
}

// findParent returns the folder that a path's last name is in, whether the caller sees it or not.
func (r *Request) findParent(path string) (parent place, name string, err error) {
	names, err := splitPath(path)
	if err != nil {
		return nil, "", err
	}
	if len(names) == 0 {
		return nil, "", refuse(ErrRule, "The path '/' has no name in it")
	}
	if parent, err = r.walk(names[:len(names)-1]); err == nil && parent == nil {
		err = r.notFound("/" + strings.Join(names[:len(names)-1], "/"))
	}
	return parent, names[len(names)-1], err
}

// requireRoomIn checks that the caller may put something in a folder.
func (r *Request) requireRoomIn(parent place) error {
	if !parent.seen() {
		return r.notFound(parent.String())
	}
	if err := parent.requireKind(true); err != nil {
		return err
	}
	return parent.require(Editor, "add to")
}

// walk returns nil if there is no such item.
func (r *Request) walk(names []string) (p place, err error) {
	p = top
	for i := 0; i < len(names) && p != nil; i++ {
		if p, err = r.child(p, names[i]); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// child returns nil if the folder has no such item.
func (r *Request) child(parent place, name string) (place, error) {
	if parent.last().id == topID {
		if i := slices.IndexFunc(fixedFolders, func(it item) bool { return it.name == name }); i >= 0 {
			return r.descend(parent, fixedFolders[i])
		}
		return nil, nil
	}
	found, err := r.items(storage.Primary, equal(r.named(parent, name).key()...), 1)
	if err != nil {
		return nil, err
	}
	if parent.last().id == usersID {
		if a := r.accountLabelled(name); a != nil && len(found) == 0 {
			found = append(found, r.unmadeRoot(a))
		}
		found = slices.DeleteFunc(found, func(root item) bool { return r.rootLabel(root) != name })
	}
	if len(found) == 0 {
		return nil, nil
	}
	return r.descend(parent, found[0])
}

// named returns the key fields of a live item in a folder.
func (r *Request) named(parent place, name string) item {
	if parent.last().id == usersID {
		name = r.storedRootName(name)
	}
	return item{region: r.Region, parent: parent.last().id, name: name}
}

// descend adds one of a folder's items to its place.
func (r *Request) descend(parent place, it item) (place, error) {
	s := step{it, it.name, parent.last().role}
	if it.parent == usersID {
		s.label = r.rootLabel(it)
	}
	p := append(slices.Clip(parent), s)
	switch {
	case p.isFixed(), s.role == Admin:
	case r.Administrator, it.parent == usersID && it.owner == r.self().ID:
		p[len(p)-1].role = Admin
	default:
		var ranges []storage.Range
		for _, principal := range r.Principals {
			ranges = append(ranges, equal(number(it.id), number(principal.ID))...)
		}
		found, err := r.grants(storage.Primary, ranges)
		if err != nil {
			return nil, err
		}
		for _, g := range found {
			p[len(p)-1].role = max(p.last().role, Role(bits.Len64(uint64(g.roles))-1))
		}
	}
	return p, nil
}

// placeOf goes up from an item. It returns nil if the item, or a folder above it, is dropped.
func (r *Request) placeOf(id int64) (place, error) {
	if i := slices.IndexFunc(fixedFolders, func(it item) bool { return it.id == id }); i >= 0 {
		return r.descend(top, fixedFolders[i])
	}
	found, err := r.items(byID, equal(number(id)), 1)
	if err != nil || len(found) == 0 || found[0].drop != 0 {
		return nil, err
	}
	parent, err := r.placeOf(found[0].parent)
	if err != nil || parent == nil {
		return nil, err
	}
	return r.descend(parent, found[0])
}
