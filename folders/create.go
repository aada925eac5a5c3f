package folders

import (
	"unicode/utf8"

	"github.com/ebbdb/ebb/storage"
)

// CreateTeam makes a folder under /Teams, with the caller as its admin.
func (r *Request) CreateTeam(name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	return r.change(func() error {
		teams, err := r.placeOf(teamsID)
		if err != nil {
			return err
		}
		if err := r.requireFree(teams, name); err != nil {
			return err
		}
		team, err := r.add(teams, name, Folder)
		if err != nil {
			return err
		}
		return r.grantAtCreation(team, r.self().ID, Admin, underTeams)
	})
}

// Create makes a folder, or a file with its version 0. With replace, a file of the same kind gets a new version instead.
func (r *Request) Create(path string, kind Kind, content string, replace bool) error {
	return r.change(func() error {
		parent, name, err := r.findParent(path)
		if err != nil {
			return err
		}
		// A file can be shared without its folder.
		old, err := r.child(parent, name)
		if err != nil {
			return err
		}
		if replace && old != nil && old.seen() && old.last().kind == kind {
			return r.replace(old, content)
		}
		return r.create(parent, name, kind, content)
	})
}

// Replace gives a file a new version, unless it has had one since the version after.
func (r *Request) Replace(path string, kind Kind, content string, after int64) error {
	return r.change(func() error {
		p, err := r.find(path, false)
		switch {
		case err != nil:
			return err
		case p.last().kind != kind:
			return refuse(ErrRule, "'%s' is a %s", p, p.last().kind)
		case p.last().version != after:
			return refuse(ErrRule, "'%s' is at version %d and not %d; SHOW FILE VERSIONS tells who saved it", p, p.last().version, after)
		}
		return r.replace(p, content)
	})
}

func (r *Request) create(parent place, name string, kind Kind, content string) error {
	err := r.requireRoomIn(parent)
	if err == nil {
		err = r.requireFree(parent, name)
	}
	if err == nil && kind == Folder {
		err = r.requireDepth(parent.depth() + 1)
	}
	if err == nil {
		err = r.makeRoot(parent)
	}
	if err == nil {
		err = r.hold(parent, storage.Shared)
	}
	if err != nil {
		return err
	}
	it, err := r.add(parent, name, kind)
	if err == nil && kind != Folder {
		err = r.addVersion(it, content)
	}
	switch {
	case err != nil:
		return err
	case parent.inTeam() && r.CreatorRole != NoRole:
		return r.grantAtCreation(it, r.self().ID, r.CreatorRole, unlisted)
	case !parent.inTeam() && parent.isRoot() && kind == Folder:
		return r.grantAtCreation(it, parent.last().owner, Admin, unlisted)
	}
	return nil
}

func (r *Request) requireFree(parent place, name string) error {
	taken, err := r.child(parent, name)
	if err == nil && taken != nil && taken.last().id != unmade {
		return refuse(ErrRule, "The name '%s' is in use; choose another, or move what has it", taken)
	}
	return err
}

func (r *Request) requireDepth(depth int) error {
	if depth > r.MaxDepth {
		return refuse(ErrRule, "Folders would nest %d deep, and the limit is %d; an administrator can raise @@global.folder_max_depth", depth, r.MaxDepth)
	}
	return nil
}

func (r *Request) add(parent place, name string, kind Kind) (item, error) {
	it := r.named(parent, name)
	it.id, it.kind, it.updated = r.newID(), kind, r.tree.store.Now()
	it.owner, it.ownerName = r.self().ID, r.self().Name.User
	return it, r.write(items, nil, it.row())
}

func (r *Request) grantAtCreation(it item, grantee int64, role Role, where listing) error {
	return r.write(grants, nil, grant{it.id, grantee, 1 << role, where, r.Region}.row())
}

func (r *Request) replace(p place, content string) error {
	if err := p.require(Editor, "change"); err != nil {
		return err
	}
	if err := r.hold(p, storage.Exclusive); err != nil {
		return err
	}
	next := p.last().item
	next.version, next.updated = next.version+1, r.tree.store.Now()
	if err := r.write(items, p.last().row(), next.row()); err != nil {
		return err
	}
	return r.addVersion(next, content)
}

func (r *Request) addVersion(it item, content string) error {
	if !utf8.ValidString(content) {
		return refuse(ErrRule, "A file holds text in UTF-8, and this is not")
	}
	return r.write(versions, nil, storage.Row{
		versionItem: number(it.id), versionNumber: number(it.version), versionSaved: number(it.updated), versionBytes: number(int64(len(content))),
		versionAuthor: number(r.self().ID), versionAuthorName: {Text: r.self().Name.User}, versionContent: {Text: content},
	})
}
