package folders

import (
	"cmp"
	"slices"

	"github.com/ebbdb/ebb/storage"
)

// Entry is an item in a list.
type Entry struct {
	Name, Path, Owner string
	Kind              Kind
	// Updated is when the item was made, or a file last saved. It is 0 for a folder that nobody made.
	Updated storage.Time
	// Role is the caller's.
	Role Role
}

// List returns what the caller sees in a folder, in the order of the names' bytes, from the name after one.
func (r *Request) List(path, after string, limit int) ([]Entry, error) {
	folder, err := r.find(path, true)
	if err != nil {
		return nil, err
	}
	var found []place
	switch id := folder.last().id; {
	case id == topID:
		found, err = r.descendAll(folder, fixedFolders)
	case id == usersID:
		found, err = r.privateRoots(folder)
	case id == sharedID:
		found, err = r.granted(underShared)
	case id == teamsID && !r.Administrator:
		found, err = r.granted(underTeams)
	default:
		var children []item
		if children, err = r.children(id, after, limit); err == nil {
			found, err = r.descendAll(folder, children)
		}
	}
	var list []Entry
	for _, p := range found {
		if it := p.last(); it.label > after {
			entry := Entry{Name: it.label, Path: p.String(), Kind: it.kind, Updated: it.updated, Role: max(it.role, Viewer)}
			if !p.isFixed() {
				entry.Owner = r.person(it.owner, it.ownerName)
			}
			list = append(list, entry)
		}
	}
	slices.SortFunc(list, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path)) })
	if list = slices.Compact(list); limit != NoLimit {
		// /Shared may hold a name twice, and the next page starts after the name.
		end := min(limit, len(list))
		for end > 0 && end < len(list) && list[end].Name == list[end-1].Name {
			end++
		}
		list = list[:end]
	}
	return list, err
}

func (r *Request) descendAll(folder place, children []item) (found []place, err error) {
	for _, it := range children {
		p, err := r.descend(folder, it)
		if err != nil {
			return nil, err
		}
		if p.seen() {
			found = append(found, p)
		}
	}
	return found, nil
}

// privateRoots takes in the caller's own, even before it has a row.
func (r *Request) privateRoots(users place) ([]place, error) {
	roots, err := r.children(usersID, "", NoLimit)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(roots, func(root item) bool { return root.owner == r.self().ID }) {
		roots = append(roots, r.unmadeRoot(r.self()))
	}
	return r.descendAll(users, roots)
}

// granted returns the items, outside the caller's own root, that have a grant to the caller or to one of the caller's roles.
func (r *Request) granted(where listing) (found []place, err error) {
	var ranges []storage.Range
	for _, principal := range r.Principals {
		ranges = append(ranges, equal(number(principal.ID), number(where), storage.Value{Text: r.Region})...)
	}
	all, err := r.grants(byGrantee, ranges)
	if err != nil {
		return nil, err
	}
	for _, g := range all {
		p, err := r.placeOf(g.item)
		if err != nil {
			return nil, err
		}
		if p != nil && (p.inTeam() || p[rootLevel].owner != r.self().ID) {
			found = append(found, p)
		}
	}
	return found, nil
}
