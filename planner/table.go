package planner

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// table is one mention of a table in a statement, with the columns that the plan needs of it.
type table struct {
	*access
	projection []string
	// picked has the place in the shape's schema of each projected column; nil for all.
	picked    []int
	projected sql.Schema
}

var (
	_ sql.ProjectedTable        = (*table)(nil)
	_ sql.IndexAddressableTable = (*table)(nil)
	_ sql.IndexedTable          = (*table)(nil)
	_ sql.PrimaryKeyTable       = (*table)(nil)
	_ sql.StatisticsTable       = (*table)(nil)
	_ sql.CommentedTable        = (*table)(nil)
	_ sql.TemporaryTable        = (*table)(nil)
	_ sql.CheckTable            = (*table)(nil)
	_ sql.Databaseable          = (*table)(nil)
)

func (t *table) Name() string               { return t.def.Name }
func (t *table) String() string             { return t.def.Name }
func (t *table) Database() string           { return t.database }
func (t *table) Collation() sql.CollationID { return t.current().collation }
func (t *table) Comment() string            { return t.def.Comment }
func (t *table) IsTemporary() bool          { return t.temporary }
func (t *table) Projections() []string      { return t.projection }

// PreciseMatch is false because a lookup may return more rows than its ranges hold.
func (t *table) PreciseMatch() bool { return false }

// Schema leaves no spare capacity: go-mysql-server's joins append to it, and statements share it.
func (t *table) Schema(*sql.Context) sql.Schema {
	switch {
	case t.picked != nil:
		return slices.Clip(t.projected)
	case t.exact != nil:
		return slices.Clip(t.exact)
	}
	return slices.Clip(t.current().schema)
}

func (t *table) PrimaryKeySchema(*sql.Context) sql.PrimaryKeySchema {
	sh := t.current()
	return sql.PrimaryKeySchema{Schema: slices.Clip(sh.schema), PkOrdinals: slices.Clip(sh.keyOrdinals)}
}

func (t *table) WithProjections(_ *sql.Context, names []string) (sql.Table, error) {
	if names == nil {
		return &table{access: t.access}, nil
	}
	narrow := &table{access: t.access, projection: names, picked: make([]int, len(names)), projected: make(sql.Schema, len(names))}
	for i, name := range names {
		if narrow.picked[i] = t.schema.IndexOfColName(name); narrow.picked[i] < 0 {
			return nil, sql.ErrTableColumnNotFound.New(t.Name(), name)
		}
		narrow.projected[i] = t.schema[narrow.picked[i]]
	}
	return narrow, nil
}

func (t *table) GetChecks(*sql.Context) ([]sql.CheckDefinition, error) {
	var checks []sql.CheckDefinition
	for _, check := range t.current().def.Checks {
		checks = append(checks, sql.CheckDefinition{Name: check.Name, CheckExpression: check.Expression, Enforced: check.Enforced})
	}
	return checks, nil
}

func (t *table) GetIndexes(ctx *sql.Context) ([]sql.Index, error) {
	st := statementOf(ctx)
	_, copies := selectOf(st.ast)
	all := t.current().indexes
	indexes := make([]sql.Index, 0, len(all))
	for _, x := range all {
		switch {
		case x.def.Kind != catalog.BTree && st.phase == optimizing && (st.queries() || copies):
		case x.IsFullText() && st.phase == drafting:
			indexes = append(indexes, tablelessIndex{x})
		default:
			indexes = append(indexes, x)
		}
	}
	return indexes, nil
}

// RowCount is an estimate: the count at the latest commit.
func (t *table) RowCount(*sql.Context) (uint64, bool, error) {
	return uint64(t.stats().Rows), false, nil
}

func (t *table) DataLength(*sql.Context) (uint64, error) { return uint64(t.stats().Bytes), nil }

func (t *table) stats() storage.Stats {
	// Only the optimizer may count hidden rows, and only if it keeps its estimates to itself.
	st := t.resolvedIn
	if _, explains := st.ast.(*ast.Explain); t.stored == nil || t.filteredBy != nil && (explains || st.phase != optimizing || !st.queries()) {
		return storage.Stats{}
	}
	return t.stored.Stats()
}

// Stored tells the columnar executor where the projected columns lie.
func (t *table) Stored() (stored *storage.Table, schema *storage.Schema, positions []int, ok bool) {
	return t.stored, t.def.Stored, t.storedColumns(), t.stored != nil && len(t.earlier) == 0
}

func (t *table) storedColumns() []int {
	if t.picked == nil {
		return t.positions
	}
	positions := make([]int, len(t.picked))
	for i, column := range t.picked {
		positions[i] = t.positions[column]
	}
	return positions
}

// partition is the one seek that a scan or a lookup needs.
type partition struct {
	seek storage.Seek
	done bool
}

func (p *partition) Key() []byte              { return nil }
func (p *partition) Close(*sql.Context) error { return nil }

func (p *partition) Next(*sql.Context) (sql.Partition, error) {
	if p.done {
		return nil, io.EOF
	}
	p.done = true
	return p, nil
}

func (t *table) Partitions(ctx *sql.Context) (sql.PartitionIter, error) {
	seek := storage.Seek{Index: storage.Primary, Columns: t.storedColumns()}
	return &partition{seek: seek, done: statementOf(ctx).phase == drafting}, nil
}

// IndexedAccess returns a table that go-mysql-server reads through LookupPartitions only.
func (t *table) IndexedAccess(*sql.Context, sql.IndexLookup) sql.IndexedTable { return t }

func (t *table) LookupPartitions(ctx *sql.Context, lookup sql.IndexLookup) (sql.PartitionIter, error) {
	// IsEmptyRange is no guide: a join on <=> sets it for a NULL key.
	x := lookup.Index.(*index)
	ranges, err := x.storedRanges(ctx, lookup.Ranges.(sql.MySQLRangeCollection))
	p := &partition{
		seek: storage.Seek{Index: x.stored, Ranges: ranges, Reverse: lookup.IsReverse, Columns: t.storedColumns()},
		done: len(ranges) == 0,
	}
	x.matchWhole(&p.seek)
	return p, err
}

func (t *table) PartitionRows(ctx *sql.Context, p sql.Partition) (sql.RowIter, error) {
	view, err := t.View(ctx)
	if err != nil {
		return nil, err
	}
	seek, st := p.(*partition).seek, statementOf(ctx)
	rows := &rowIter{table: t, zone: st.timeZone(ctx)}
	if t.filter != nil && seek.Match == nil {
		seek.Match = func(stored storage.Row) (bool, error) { return rows.passes(ctx, stored) }
	}
	gate, err := t.gate(ctx, t.shape)
	if err != nil {
		return nil, err
	}
	rows.cursor = view.Cursor(ctx, gate.narrow(seek))
	if t.target && t.picked == nil && t.readsInexactly(rows.zone) {
		rows.originals = st.originalsOf(t.def)
	}
	if len(t.earlier) > 0 {
		return t.withEarlierLayouts(rows), nil
	}
	return rows, nil
}

type rowIter struct {
	table     *table
	cursor    *storage.Cursor
	zone      *time.Location
	originals *originals
}

func (r *rowIter) advance() error {
	if r.cursor.Next() {
		return nil
	}
	return cmp.Or(r.cursor.Err(), io.EOF)
}

func (r *rowIter) Next(ctx *sql.Context) (sql.Row, error) {
	if err := r.advance(); err != nil {
		return nil, err
	}
	row, err := r.decode(r.cursor.Row())
	if err == nil && r.originals != nil {
		err = r.originals.remember(ctx, r.table.shape, slices.Clone(r.cursor.Row()[:len(row)]), row, r.zone)
	}
	return row, err
}

func (r *rowIter) decode(stored storage.Row) (row sql.Row, err error) {
	t := r.table
	if t.picked == nil {
		return t.decode(stored, r.zone)
	}
	row = make(sql.Row, len(t.picked))
	for i, column := range t.picked {
		if row[i], err = t.codecs[column].Decode(stored[i], r.zone); err != nil {
			return nil, err
		}
	}
	return row, nil
}

// passes tries the plan's filter on a row before the row is locked.
func (r *rowIter) passes(ctx *sql.Context, stored storage.Row) (bool, error) {
	row, err := r.decode(stored)
	if err != nil {
		return false, err
	}
	verdict, err := sql.EvaluateCondition(ctx, r.table.filter, row)
	return sql.IsTrue(verdict), err
}

func (r *rowIter) Close(*sql.Context) error { return nil }
