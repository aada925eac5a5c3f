package planner

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// maxCascade is InnoDB's limit on the tables in a chain of cascades, the first included.
const maxCascade = 15

// links are the foreign keys that a table's writes must respect.
type links struct{ parents, children []*link }

// link is a foreign key seen from one of its ends.
type link struct {
	key *catalog.ForeignKey
	// near and far are the key's columns in this table and in the other.
	near, far []int
	other     *shape // nil if the parent is missing
	index     *index // the other table's; nil if it has none that fits
	live      *storage.View
}

// linked returns the table's foreign keys, or none while foreign_key_checks is off.
func (w *rowWriter) linked(ctx *sql.Context) (*links, error) {
	if w.links != nil {
		return w.links, nil
	}
	st, all := w.statement, &links{}
	children := st.catalog.Children(w.def.ID)
	if len(children)+len(w.def.ForeignKeys) > 0 && variable[int8](ctx, "foreign_key_checks") != 0 {
		for i := range w.def.ForeignKeys {
			key := &w.def.ForeignKeys[i]
			l, err := w.newLink(key, w.def, st.catalog.TableByID(key.Parent), false)
			if err != nil {
				return nil, err
			}
			all.parents = append(all.parents, l)
		}
		for _, child := range children {
			for i, key := range child.ForeignKeys {
				if key.Parent != w.def.ID {
					continue
				}
				l, err := w.newLink(&child.ForeignKeys[i], child, w.def, true)
				if err != nil {
					return nil, err
				}
				all.children = append(all.children, l)
			}
		}
	}
	w.links = all
	return all, nil
}

func (w *rowWriter) newLink(key *catalog.ForeignKey, child, parent *catalog.Table, fromParent bool) (_ *link, err error) {
	st, l, other := w.statement, &link{key: key}, parent
	for _, id := range key.Columns {
		l.near = append(l.near, child.Position(id))
	}
	if !st.catalog.Live(parent) {
		return l, nil
	}
	for _, name := range key.ParentColumns {
		l.far = append(l.far, parent.Find(name))
	}
	if fromParent {
		l.near, l.far, other = l.far, l.near, child
	}
	if l.other, err = st.session.engine.shapeOf(other, st.catalog.DatabaseByID(other.Database).Name); err != nil {
		return nil, err
	}
	if slices.Contains(l.near, -1) || slices.Contains(l.far, -1) {
		return l, nil
	}
	for i, column := range l.near {
		a, b := w.codecs[column], l.other.codecs[l.far[i]]
		if a.Stored.Kind != b.Stored.Kind || a.Stored.Scale != b.Stored.Scale || types.IsTime(a.SQL) && !a.SQL.Equals(b.SQL) {
			return l, nil // As in InnoDB, values that are stored differently never match.
		}
	}
	for _, x := range l.other.indexes {
		fits := x.def.Kind == catalog.BTree && x.prefixes == nil && len(x.columns) >= len(l.far) && slices.Equal(x.columns[:len(l.far)], l.far)
		if fits && (l.index == nil || x.IsUnique() && !l.index.IsUnique()) {
			l.index = x
		}
	}
	return l, nil
}

// changedKey returns the values that row has in the key's columns, or nil if one is NULL or if
// unchanged, which may be nil, has the same.
func (l *link) changedKey(row, unchanged storage.Row) []storage.Value {
	key, differs := make([]storage.Value, len(l.near)), unchanged == nil
	for i, column := range l.near {
		if key[i] = row[column]; key[i].Null {
			return nil
		}
		differs = differs || key[i] != unchanged[column]
	}
	if !differs {
		return nil
	}
	return key
}

func (l *link) seek(key []storage.Value, columns []int) storage.Seek {
	return storage.Seek{Index: l.index.stored, Ranges: []storage.Range{{Low: key, High: key}}, Columns: columns}
}

// checkParents makes sure that a row's parents exist, and locks them. old is nil for a new row.
func (w *rowWriter) checkParents(ctx *sql.Context, old, row storage.Row) error {
	for _, l := range w.links.parents {
		key := l.changedKey(row, old)
		if key == nil {
			continue
		}
		found, err := w.hasParent(ctx, l, key)
		if err != nil {
			return err
		}
		if !found {
			return sql.ErrForeignKeyChildViolation.New(l.key.Name, w.def.Name, l.key.ParentTable, "["+w.describeKey(ctx, row, l.near, ",")+"]")
		}
	}
	return nil
}

func (w *rowWriter) hasParent(ctx *sql.Context, l *link, key []storage.Value) (bool, error) {
	if l.index == nil {
		return false, nil
	}
	if l.live == nil {
		parent, err := w.statement.writer(ctx, l.other)
		if err != nil {
			return false, err
		}
		l.live = parent.Locking(storage.Locking{Mode: storage.Shared, Live: true})
	}
	cursor := l.live.Cursor(ctx, l.seek(key, []int{}))
	return cursor.Next(), cursor.Err()
}

// followChildren does what each foreign key asks for the children of old, which has just been
// replaced by row, or deleted if row is nil.
func (w *rowWriter) followChildren(ctx *sql.Context, old, row storage.Row, depth int) error {
	for _, l := range w.links.children {
		if l.index == nil {
			continue
		}
		key := l.changedKey(old, row)
		if key == nil {
			continue
		}
		child, err := w.statement.writer(ctx, l.other)
		if err != nil {
			return err
		}
		action := sql.ForeignKeyReferentialAction(l.key.OnUpdate)
		if row == nil {
			action = sql.ForeignKeyReferentialAction(l.key.OnDelete)
		}
		lock := storage.Locking{Mode: storage.Exclusive}
		if action.IsEquivalentToRestrict() {
			lock.Mode = storage.Shared
		}
		cursor := child.Locking(lock).Cursor(ctx, l.seek(key, nil))
		for cursor.Next() {
			switch {
			// InnoDB will not let an update come round to a table that it is updating.
			case action.IsEquivalentToRestrict(), row != nil && child.updating > 0:
				return sql.ErrForeignKeyParentViolation.New(l.key.Name, child.def.Name, w.def.Name, "["+w.describeKey(ctx, old, l.near, ",")+"]")
			case depth+1 >= maxCascade:
				return sql.ErrForeignKeyDepthLimit.New()
			}
			if err := unlessGone(child.cascade(ctx, l, action, slices.Clone(cursor.Row()), row, depth+1)); err != nil {
				return err
			}
		}
		if err := cursor.Err(); err != nil {
			return err
		}
	}
	return nil
}

// cascade deletes or changes one child of a row that became parent.
func (w *rowWriter) cascade(ctx *sql.Context, l *link, action sql.ForeignKeyReferentialAction, old, parent storage.Row, depth int) error {
	if err := w.checkVisible(old); err != nil {
		return err
	}
	follows := action == sql.ForeignKeyReferentialAction_Cascade
	if follows && parent == nil {
		return w.delete(ctx, old, depth)
	}
	row := slices.Clone(old)
	for i, column := range l.far {
		if row[column] = storage.Null; follows {
			row[column] = parent[l.near[i]]
		}
		if !w.holds(ctx, column, row[column]) {
			return sql.ErrForeignKeyParentViolation.New(l.key.Name, w.def.Name, l.key.ParentTable, "["+w.describeKey(ctx, old, l.far, ",")+"]")
		}
	}
	if err := w.regenerate(ctx, row); err != nil {
		return err
	}
	return w.update(ctx, old, row, depth)
}

// holds reports whether a column can hold a parent's value, which may be NULL or too long for it.
func (w *rowWriter) holds(ctx *sql.Context, column int, value storage.Value) bool {
	v, err := w.codecs[column].Decode(value, w.statement.timeZone(ctx))
	return err == nil && w.schema[column].Check(ctx, v)
}
