package folders

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// Drop sets a file or a folder aside, with all that is in it. Only its own row changes.
func (r *Request) Drop(path string, folder, cascade bool) error {
	return r.change(func() error {
		p, err := r.find(path, folder)
		if err != nil {
			return err
		}
		if err := p.require(Admin, "drop"); err != nil {
			return err
		}
		if p.last().parent == usersID && r.account(p.last().owner) != nil {
			return refuse(ErrRule, "'%s' is a private root, and stays as long as its user does; drop what is in it", p)
		}
		if err := r.tree.moves.checkDrop(r.Tx, p); err != nil {
			return err
		}
		if !cascade {
			if children, err := r.children(p.last().id, "", 1); err != nil {
				return err
			} else if len(children) > 0 {
				return refuse(ErrRule, "'%s' is not empty; add CASCADE to drop it with all that is in it", p)
			}
		}
		if err := r.hold(p, storage.Exclusive); err != nil {
			return err
		}
		it, now := p.last().item, r.tree.store.Now()
		it.drop, it.dropped, it.expires = r.newID(), now, now.Add(r.Window)
		return r.write(items, p.last().row(), it.row())
	})
}

func (it item) deadline() storage.Time { return it.expires.Add(catalog.FailSafe) }

func (it item) state(now storage.Time) catalog.State {
	switch {
	case now < it.expires:
		return catalog.InTimeTravel
	case now < it.deadline():
		return catalog.InFailSafe
	}
	return catalog.Erased
}

// Undrop brings back what was last dropped at a path. With failSafe it also reaches what has left the window.
// With newName it comes back under that, in the same folder.
func (r *Request) Undrop(path string, folder, failSafe bool, newName *string) error {
	return r.change(func() error {
		p, err := r.findDropped(path, folder)
		if err != nil {
			return err
		}
		if err := p.require(Admin, "undrop"); err != nil {
			return err
		}
		it := p.last().item
		if it.state(r.tree.store.Now()) == catalog.InFailSafe && !failSafe {
			return refuse(catalog.ErrFailSafe, "'%s' could be undropped until %s; until %s an administrator can add FROM FAIL_SAFE",
				p, catalog.FormatTime(it.expires, r.Zone), catalog.FormatTime(it.deadline(), r.Zone))
		}
		label := p.last().label
		if newName != nil && it.parent == usersID {
			return refuse(ErrRule, "'%s' is a private root, which cannot be renamed", p)
		} else if newName != nil {
			// As in a move, a new name is a change to the folder above, unless that is /Teams.
			label, it.name = *newName, *newName
			if err = checkName(label); err == nil && !p.isRoot() {
				err = r.requireRoomIn(p.parent())
			}
		}
		if err != nil {
			return err
		} else if err := r.requireFree(p.parent(), label); errors.Is(err, ErrRule) {
			return refuse(ErrRule, "The name '%s' is in use; add RENAME TO and another name", label)
		} else if err != nil {
			return err
		}
		if err := r.hold(p, storage.Exclusive); err != nil {
			return err
		}
		// The folder above may have moved further down since.
		if err := r.requireFit(p, p.parent(), NoLimit); err != nil {
			return err
		}
		it.drop, it.dropped, it.expires = 0, 0, 0
		return r.write(items, p.last().row(), it.row())
	})
}

func (r *Request) findDropped(path string, folder bool) (place, error) {
	none := refuse(ErrNotFound, "Nothing of that kind that you can see was dropped at '%s'; SHOW FILES DROPPED lists what can come back", path)
	parent, name, err := r.findParent(path)
	if errors.Is(err, ErrNotFound) {
		return nil, none
	} else if err != nil {
		return nil, err
	}
	wanted := r.named(parent, name)
	wanted.drop = 1
	found, err := r.items(storage.Primary, equal(wanted.key()[:4]...), NoLimit)
	if err != nil {
		return nil, err
	}
	for _, it := range slices.Backward(found) {
		if (it.kind == Folder) != folder || it.state(r.tree.store.Now()) == catalog.Erased {
			continue
		}
		if p, err := r.descend(parent, it); err != nil || p.seen() {
			return p, err
		}
	}
	return nil, none
}

// Dropped is something that can still come back.
type Dropped struct {
	Path                 string
	Kind                 Kind
	At, Until, ErasureAt storage.Time
	State                catalog.State
}

// Dropped lists what the caller is admin of, newest first. It leaves out what lay in a folder that was dropped later.
func (r *Request) Dropped() (list []Dropped, err error) {
	found, err := r.items(byExpiry, []storage.Range{{Low: storage.Row{{}}, LowOpen: true}}, NoLimit)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(found, func(a, b item) int { return cmp.Compare(b.drop, a.drop) })
	for _, it := range found {
		state := it.state(r.tree.store.Now())
		if it.region != r.Region || state == catalog.Erased {
			continue
		}
		p, err := r.placeOf(it.parent)
		if p != nil {
			p, err = r.descend(p, it)
		}
		if err != nil {
			return nil, err
		}
		if p != nil && p.last().role == Admin {
			list = append(list, Dropped{p.String(), it.kind, it.dropped, it.expires, it.deadline(), state})
		}
	}
	return list, nil
}
