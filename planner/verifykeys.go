package planner

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

func errBrokenKey(key, child, parent string) error {
	return numbered(1451, "This would break the foreign key %s: %s would have rows with no parent in %s. "+
		"Bring both back, as RESTORE DATABASE does, or SET foreign_key_checks = 0 and mend the rows afterwards", key, child, parent)
}

// verifyKeys checks each foreign key from or to the tables that a statement has brought back.
// A key between two tables that are together as they were at one time needs no check.
func (st *statement) verifyKeys(ctx *sql.Context, tables, together []*catalog.Table) error {
	st.used = nil
	among := func(list []*catalog.Table, id catalog.ID) bool {
		return slices.ContainsFunc(list, func(def *catalog.Table) bool { return def.ID == id })
	}
	children := slices.Clone(tables)
	for _, def := range tables {
		for _, child := range st.catalog.Children(def.ID) {
			if !among(children, child.ID) {
				children = append(children, child)
			}
		}
	}
	for _, child := range children {
		if err := st.followParents(ctx, st.catalog.TableByID(child.ID)); err != nil {
			return err
		}
	}
	for _, child := range children {
		err := st.verifyChild(ctx, st.catalog.TableByID(child.ID), func(key *catalog.ForeignKey) bool {
			settled := key.Parent == child.ID || among(together, child.ID) && among(together, key.Parent)
			return !settled && (among(tables, child.ID) || among(tables, key.Parent))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// followParents makes a child's keys name its parents as they are called now, and their writers see the keys.
func (st *statement) followParents(ctx *sql.Context, child *catalog.Table) error {
	keys := slices.Clone(child.ForeignKeys)
	for i, key := range keys {
		parent := st.catalog.TableByID(key.Parent)
		if !st.catalog.Live(parent) {
			continue
		}
		keys[i].ParentDatabase, keys[i].ParentTable = st.catalog.DatabaseByID(parent.Database).Name, parent.Name
		if parent.ID != child.ID {
			if err := st.amend(ctx, parent, func(*catalog.Table) error { return nil }); err != nil {
				return err
			}
		}
	}
	return st.amend(ctx, child, func(child *catalog.Table) error {
		child.ForeignKeys = keys
		return nil
	})
}

func (st *statement) verifyChild(ctx *sql.Context, child *catalog.Table, inDoubt func(*catalog.ForeignKey) bool) error {
	if len(child.ForeignKeys) == 0 {
		return nil
	}
	sh, err := newShape(child, st.catalog.DatabaseByID(child.Database).Name, false)
	if err != nil {
		return err
	}
	w, err := st.writer(ctx, sh)
	if err != nil {
		return err
	}
	links, err := w.linked(ctx)
	if err != nil {
		return err
	}
	for _, l := range links.parents {
		if !inDoubt(l.key) {
			continue
		}
		rows := w.Locking(storage.Locking{Mode: storage.Shared}).Cursor(ctx, storage.Seek{Index: storage.Primary})
		for rows.Next() {
			key := l.changedKey(rows.Row(), nil)
			if key == nil {
				continue
			}
			if found, err := w.hasParent(ctx, l, key); err != nil {
				return err
			} else if !found {
				return errBrokenKey(l.key.Name, child.Name, l.key.ParentTable)
			}
		}
		if err := rows.Err(); err != nil {
			return err
		}
	}
	return nil
}
