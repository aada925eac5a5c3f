package planner

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// reshape gives an existing table its draft's columns and indexes. It copies the rows only if their
// stored values or their order must change.
func (st *statement) reshape(ctx *sql.Context, d *draft, w *storage.Writer, f *formulas) error {
	if d.replaces {
		d.def.Used.Layout++
		d.layOut(nil, nil)
		return w.Rebuild(ctx, d.def.Stored, false)
	}
	old, err := newShape(d.before, d.database, false)
	if err != nil {
		return err
	}
	kept, fills := map[catalog.ColumnID]storage.Column{}, map[catalog.ColumnID]*storage.Fill{}
	copies := !slices.Equal(d.before.PrimaryKey, d.def.PrimaryKey)
	for i, column := range d.def.Columns {
		was := d.before.Position(column.ID)
		if was < 0 {
			var constant bool
			if fills[column.ID], constant, err = st.constantFill(ctx, d.shape, f, i); err != nil {
				return err
			}
			copies = copies || !constant
			continue
		}
		if old.codecs[was].Stored == d.shape.codecs[i].Stored {
			kept[column.ID] = d.before.Stored.Columns[was]
		}
		_, sameForm := kept[column.ID]
		before := d.before.Columns[was]
		copies = copies || !sameForm || !widens(old.schema[was].Type, d.shape.schema[i].Type) ||
			column.Generated != before.Generated && column.Generated != "" || column.AutoIncrement && !before.AutoIncrement
	}
	if !copies {
		d.layOut(kept, fills)
		d.def.Stored.Layout = d.before.Stored.Layout
		return w.Alter(ctx, d.def.Stored)
	}
	d.def.Used.Layout++
	d.layOut(kept, nil)
	return st.copyRows(ctx, old, d.shape, w, f)
}

// constantFill returns the value that a new column has in every existing row, if there is one.
func (st *statement) constantFill(ctx *sql.Context, sh *shape, f *formulas, i int) (_ *storage.Fill, constant bool, _ error) {
	column := f.schema[i]
	if column.AutoIncrement || column.Generated != nil || column.Default != nil && column.Default.IsParenthesized() {
		return nil, false, nil
	}
	v, err := f.implicit(ctx, i, nil)
	if err != nil {
		return nil, false, err
	}
	value, err := sh.codecs[i].Encode(ctx, v, st.timeZone(ctx))
	if err != nil || value.Null {
		return nil, true, err
	}
	return &storage.Fill{Int: value.Int, Text: []byte(value.Text)}, true, nil
}

// widens reports whether each value of a type means the same in another that is stored alike.
func widens(from, to sql.Type) bool {
	fromText, _ := formatType(from)
	if toText, _ := formatType(to); fromText == toText {
		return true
	}
	switch from := from.(type) {
	case sql.EnumType:
		to, ok := to.(sql.EnumType)
		return ok && isPrefix(from.Values(), to.Values())
	case sql.SetType:
		to, ok := to.(sql.SetType)
		return ok && isPrefix(from.Values(), to.Values())
	case types.StringType:
		to, ok := to.(types.StringType)
		padded := to.Type() == sqltypes.Binary || to.Type() == sqltypes.Char && from.Type() != sqltypes.Char
		return ok && !padded && lengthOf(to) >= lengthOf(from) && (!types.IsTextBlob(to) || to.MaxByteLength() >= from.MaxByteLength())
	case sql.DatetimeType:
		to, ok := to.(sql.DatetimeType)
		return ok && to.Type() == from.Type() && to.Precision() >= from.Precision()
	}
	if types.IsInteger(from) && types.IsInteger(to) {
		return largest(to.Type()) >= largest(from.Type()) && (types.IsSigned(to) || !types.IsSigned(from))
	}
	return from.Type() == sqltypes.Float32 && to.Type() == sqltypes.Float64
}

func isPrefix(short, long []string) bool {
	return len(short) <= len(long) && slices.Equal(short, long[:len(short)])
}

// copyRows rebuilds a table from the old shape into the new.
func (st *statement) copyRows(ctx *sql.Context, old, sh *shape, w *storage.Writer, f *formulas) error {
	cursor := w.Locking(storage.Locking{Mode: storage.Exclusive}).Cursor(ctx, storage.Seek{Index: storage.Primary})
	if err := w.Rebuild(ctx, sh.def.Stored, true); err != nil {
		return err
	}
	maker := rowMaker{formulas: f, stored: w.Table(), from: old.schema}
	// Stored values are copied where they can be, since not all come back from the engine's form.
	var unchanged []int
	for i, column := range sh.def.Columns {
		was := old.def.Position(column.ID)
		maker.sources = append(maker.sources, was)
		if was >= 0 && column.Generated == "" && !column.AutoIncrement && old.schema[was].Type.Equals(sh.schema[i].Type) && widens(old.schema[was].Type, sh.schema[i].Type) {
			unchanged = append(unchanged, i)
		}
	}
	writer, zone := st.adoptWriter(w, sh), st.timeZone(ctx)
	for cursor.Next() {
		source, err := old.decode(cursor.Row(), zone)
		if err != nil {
			return err
		}
		row, err := maker.make(ctx, source)
		if err != nil {
			return err
		}
		for _, i := range unchanged {
			row[i] = cursor.Row()[maker.sources[i]]
		}
		if err := w.Insert(ctx, row); err != nil {
			return err
		}
		writer.passCounter(row)
	}
	return cursor.Err()
}

// verify checks a settled table's rows against what its draft newly demands, and sets its counter.
func (st *statement) verify(ctx *sql.Context, d *draft) error {
	stored := st.session.engine.store.Table(storage.TableID(d.def.ID))
	w := st.writers[d.def.ID]
	if w != nil {
		stored = w.Table()
	}
	next := d.autoIncrement
	if d.before != nil && !d.replaces && (d.demandsMore() || next != 0 && d.shape.autoIncrement >= 0) {
		least, err := st.checkRows(ctx, d, w)
		if err != nil {
			return err
		}
		if next != 0 {
			next = max(next, least)
		}
	}
	if next != 0 {
		stored.UpdateAutoIncrement(func(uint64) uint64 { return next })
	}
	return nil
}

// demandsMore reports whether a row that was right before might be wrong now.
func (d *draft) demandsMore() bool {
	rebuilt := d.def.Stored.Layout != d.before.Stored.Layout
	for _, column := range d.def.Columns {
		if was := d.before.Position(column.ID); was >= 0 && !column.Nullable && d.before.Columns[was].Nullable {
			return true
		}
	}
	return len(d.newKeys()) > 0 || slices.ContainsFunc(d.def.Checks, func(check catalog.Check) bool {
		return check.Enforced && (rebuilt || !slices.Contains(d.before.Checks, check))
	})
}

func (d *draft) newKeys() (names []string) {
	for _, key := range d.def.ForeignKeys {
		same := func(old catalog.ForeignKey) bool {
			return old.Parent == key.Parent && slices.Equal(old.Columns, key.Columns) && old.Name == key.Name
		}
		if !slices.ContainsFunc(d.before.ForeignKeys, same) {
			names = append(names, key.Name)
		}
	}
	return names
}

// checkRows also returns the least value that the auto-increment counter may have.
func (st *statement) checkRows(ctx *sql.Context, d *draft, w *rowWriter) (least uint64, _ error) {
	f, err := st.bindFormulas(ctx, d.shape)
	if err != nil {
		return 0, err
	}
	links, err := w.linked(ctx)
	if err != nil {
		return 0, err
	}
	added := d.newKeys()
	links.parents = slices.DeleteFunc(links.parents, func(l *link) bool { return !slices.Contains(added, l.key.Name) })
	cursor := w.Locking(storage.Locking{Mode: storage.Exclusive}).Cursor(ctx, storage.Seek{Index: storage.Primary})
	for cursor.Next() {
		row, err := w.decode(cursor.Row(), st.timeZone(ctx))
		if err == nil {
			err = f.check(ctx, row)
		}
		if err == nil {
			err = w.checkParents(ctx, nil, cursor.Row())
		}
		if err != nil {
			return 0, err
		}
		if w.autoIncrement >= 0 {
			least = max(least, w.counterAfter(cursor.Row()))
		}
	}
	return least, cursor.Err()
}
