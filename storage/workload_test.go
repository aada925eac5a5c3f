package storage

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"
)

var testStart = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func testOptions(fs vfs.FS) Options {
	return Options{Dir: "db", FS: fs, SimulatedStart: testStart, SortKey: foldCase}
}

// openStore checks the store when the test ends, unless it was closed before.
func openStore(t *testing.T, options Options) *Store {
	t.Helper()
	s, err := Open(options)
	require.NoError(t, err)
	t.Cleanup(func() {
		if s.Err() == nil && !t.Failed() {
			require.NoError(t, s.Check(context.WithoutCancel(t.Context())), "after the test")
		}
		require.NoError(t, s.Close())
	})
	return s
}

// workload does the same seeded random work to a store and to a model of it.
type workload struct {
	t       *testing.T
	random  *rand.Rand
	options Options
	store   *Store
	// tiny makes small tables spill, seal and split into blocks as large ones do.
	tiny bool

	tables []TableID
	past   map[TableID][]modelVersion
	// horizons has the time up to which each table's ended rows were due for erasure.
	horizons   map[TableID]Time
	lastColumn ColumnID
	lastLayout uint32
	// commits counts the acknowledged ones; onCommit runs after each.
	commits  []Time
	onCommit func()
	// erased has the rows that each commit erased from a table. The model keeps them, for a store that crashed before.
	erased []modelErasure
}

func newWorkload(t *testing.T, seed uint64, options Options) *workload {
	t.Helper()
	w := &workload{t: t, random: rand.New(rand.NewPCG(seed, 0)), options: options, past: map[TableID][]modelVersion{}, tiny: seed%2 == 0}
	w.horizons = map[TableID]Time{}
	w.options.Uncompressed = seed%3 == 0
	w.options.SealEveryCommit = seed%5 == 0
	w.open()
	return w
}

func (w *workload) open() {
	w.store = openStore(w.t, w.options)
	if w.tiny {
		w.store.limits.loggedBytes, w.store.limits.fileRows, w.store.limits.freshRows = 300, 9, 12
		w.store.data.blockShift, w.store.limits.clusterRows = 2, 3
	}
}

func (w *workload) step() {
	r := w.random
	if len(w.tables) == 0 || len(w.tables) < 3 && r.IntN(10) == 0 {
		w.transact(w.create)
		return
	}
	switch n := r.IntN(100); {
	case n < 50:
		w.transact(w.writeRows)
	case n < 54:
		w.transact(w.restore)
	case n < 56:
		w.transact(w.clone)
	case n < 58:
		w.erase()
	case n < 62:
		w.vacuum()
	case n < 76:
		w.transact(w.alter)
	case n < 88:
		w.reorganize()
	case n < 96:
		require.NoError(w.t, w.store.AdvanceTo(w.store.Now().Add(time.Duration(r.IntN(50))*time.Minute)))
	default:
		require.NoError(w.t, w.store.Close())
		w.open()
	}
}

func (w *workload) anyTable() *Table { return w.store.Table(w.tables[w.random.IntN(len(w.tables))]) }

func (w *workload) reorganize() {
	if t := w.anyTable(); w.random.IntN(2) == 0 {
		require.NoError(w.t, t.Seal())
	} else {
		_, err := t.Compact()
		require.NoError(w.t, err)
	}
}

// draft is what a transaction has made of the tables that it wrote to.
type draft map[*Writer]modelTable

func (w *workload) transact(work func(*Tx, draft)) {
	tx, drafts := w.store.Begin(), draft{}
	defer tx.Rollback()
	work(tx, drafts)
	for writer, m := range drafts {
		tx.EndStatement()
		view, err := tx.Read(writer.Table(), m.schema)
		require.NoError(w.t, err)
		w.compareView(view, m)
		w.compareView(writer.Locking(Locking{Mode: Shared}), m)
	}
	maps.DeleteFunc(drafts, func(writer *Writer, _ modelTable) bool { return !writer.changed() })
	if len(drafts) == 0 || w.random.IntN(10) == 0 {
		return
	}
	at := w.commit(tx)
	for writer, m := range drafts {
		for id, row := range m.rows {
			m.rows[id] = modelRow{row.cells, min(row.start, at)}
		}
		id := writer.Table().ID()
		if w.past[id] == nil {
			w.tables = append(w.tables, id)
		}
		w.past[id] = append(w.past[id], modelVersion{at, m})
	}
}

func (w *workload) commit(tx *Tx) Time {
	at, err := tx.Commit(Author{User: "model"})
	require.NoError(w.t, err)
	if w.commits = append(w.commits, at); w.onCommit != nil {
		w.onCommit()
	}
	return at
}

func (w *workload) begin(tx *Tx, drafts draft) (*Writer, modelTable) {
	writer, err := tx.Write(w.t.Context(), w.anyTable())
	require.NoError(w.t, err)
	if _, ok := drafts[writer]; !ok {
		versions := w.past[writer.Table().ID()]
		drafts[writer] = versions[len(versions)-1].clone()
	}
	return writer, drafts[writer]
}

func (w *workload) newColumn() Column {
	w.lastColumn++
	return Column{ID: w.lastColumn, Type: modelTypes[w.random.IntN(len(modelTypes))]}
}

func (w *workload) newSchema() *Schema {
	w.lastLayout++
	schema := &Schema{Layout: w.lastLayout}
	for range 2 + w.random.IntN(4) {
		schema.Columns = append(schema.Columns, w.newColumn())
	}
	if w.random.IntN(4) > 0 {
		schema.Key = randomParts(w.random, schema, 2)
	}
	if w.random.IntN(3) == 0 {
		schema.Cluster = []ColumnID{w.lastColumn}
	}
	for range w.random.IntN(3) {
		schema.Indexes = append(schema.Indexes, Index{Parts: randomParts(w.random, schema, 2), Unique: w.random.IntN(3) == 0})
	}
	return schema
}

func (w *workload) create(tx *Tx, drafts draft) {
	schema := w.newSchema()
	writer, m := tx.CreateTable(schema), modelTable{schema, map[int64]modelRow{}}
	drafts[writer] = m
	for range w.random.IntN(20) {
		w.insert(writer, m)
	}
}

func (w *workload) writeRows(tx *Tx, drafts draft) {
	r := w.random
	for range 1 + r.IntN(3) {
		writer, m := w.begin(tx, drafts)
		savepoint, before := tx.Savepoint(), m.clone()
		for range 1 + r.IntN([]int{2, 25}[r.IntN(2)]) {
			switch n := r.IntN(100); {
			case n < 50 || len(m.rows) == 0:
				w.insert(writer, m)
			case n < 75:
				w.update(writer, m)
			case n < 92:
				w.delete(writer, m)
			case n < 96:
				w.changeBatches(writer, m)
			default:
				w.reorganize()
			}
		}
		if r.IntN(5) == 0 {
			tx.RollbackTo(savepoint)
			drafts[writer] = before
		}
	}
}

// requireOutcome reports whether the write should have worked.
func (w *workload) requireOutcome(err error, clashes bool) bool {
	if clashes {
		require.ErrorAs(w.t, err, new(*DuplicateError))
	} else {
		require.NoError(w.t, err)
	}
	return !clashes
}

func (w *workload) insert(writer *Writer, m modelTable) {
	row := randomRow(w.random, m.schema)
	if w.requireOutcome(writer.Insert(w.t.Context(), row), m.clashes(row, 0)) {
		m.set(w.store.lastRowID.Load(), row)
	}
}

// anyRow picks a row. In a table without a key, it reads the row first, as a statement does, if it has a twin.
func (w *workload) anyRow(writer *Writer, m modelTable) int64 {
	ids := m.ids()
	id := ids[w.random.IntN(len(ids))]
	hasTwin := slices.ContainsFunc(ids, func(other int64) bool { return other != id && slices.Equal(m.row(other), m.row(id)) })
	if hasTwin || w.random.IntN(3) == 0 {
		rows := writer.Locking(Locking{Mode: Exclusive}).Cursor(w.t.Context(), Seek{
			Index: Primary, Columns: []int{RowID}, Match: func(row Row) (bool, error) { return row[0].Int == id, nil },
		})
		require.True(w.t, rows.Next(), rows.Err())
	}
	return id
}

func (w *workload) update(writer *Writer, m modelTable) {
	id, row := w.anyRow(writer, m), randomRow(w.random, m.schema)
	for i, old := range m.row(id) {
		if w.random.IntN(3) > 0 {
			row[i] = old
		}
	}
	if w.requireOutcome(writer.Update(w.t.Context(), m.row(id), row), m.clashes(row, id)) {
		m.set(id, row)
	}
}

func (w *workload) delete(writer *Writer, m modelTable) {
	id := w.anyRow(writer, m)
	require.NoError(w.t, writer.Delete(w.t.Context(), m.row(id)))
	delete(m.rows, id)
}

// changeBatches deletes, or updates one column of, about half the rows.
func (w *workload) changeBatches(writer *Writer, m modelTable) {
	column := w.random.IntN(len(m.schema.Columns))
	deleting := w.random.IntN(3) == 0 || writer.changesUniqueKey(map[int]*Vector{column: {}})
	scan, err := writer.Locking(Locking{Mode: Exclusive}).Scan(w.t.Context())
	require.NoError(w.t, err)
	require.NoError(w.t, scan.Each(func(b *Batch) error {
		ids, err := b.Column(RowID)
		require.NoError(w.t, err)
		rows, values := slices.DeleteFunc(slices.Clone(b.Live), func(int32) bool { return w.random.IntN(2) == 0 }), &Vector{}
		for _, at := range rows {
			row := m.row(ids.Ints[at])
			row[column] = randomRow(w.random, m.schema)[column]
			values.Append(m.schema.Columns[column].Type.Kind, row[column])
			if m.set(ids.Ints[at], row); deleting {
				delete(m.rows, ids.Ints[at])
			}
		}
		if !deleting {
			return writer.UpdateBatch(w.t.Context(), b, rows, map[int]*Vector{column: values})
		}
		n, err := writer.DeleteBatch(b, rows)
		require.Len(w.t, rows, n)
		return err
	}))
}

func (w *workload) alter(tx *Tx, drafts draft) {
	writer, m := w.begin(tx, drafts)
	r, schema := w.random, *m.schema
	switch n := r.IntN(12); {
	case n < 3:
		c := w.newColumn()
		if v := randomValue(r, c.Type); r.IntN(2) == 0 {
			c.Fill = &Fill{Int: v.Int, Text: []byte(v.Text)}
		}
		schema.Columns = slices.Insert(slices.Clone(schema.Columns), r.IntN(len(schema.Columns)), c)
	case n < 6:
		at := r.IntN(len(schema.Columns))
		uses := func(p KeyPart) bool { return p.Column == m.schema.Columns[at].ID }
		if len(schema.Columns) == 1 || slices.ContainsFunc(schema.Key, uses) || slices.Contains(schema.Cluster, schema.Columns[at].ID) {
			return
		}
		schema.Columns = slices.Delete(slices.Clone(schema.Columns), at, at+1)
		schema.Indexes = slices.DeleteFunc(slices.Clone(schema.Indexes), func(ix Index) bool { return slices.ContainsFunc(ix.Parts, uses) })
	case n < 9:
		schema.Indexes = append(slices.Clone(schema.Indexes), Index{Parts: randomParts(r, &schema, 3), Unique: r.IntN(2) == 0})
	case n < 10:
		n, err := writer.Truncate(w.t.Context())
		require.NoError(w.t, err)
		require.Len(w.t, m.rows, int(n))
		clear(m.rows)
		return
	default:
		w.rebuild(writer, drafts)
		return
	}
	next := modelTable{&schema, m.rows}
	clashes := slices.ContainsFunc(next.ids(), func(id int64) bool { return next.clashes(next.row(id), id) })
	if w.requireOutcome(writer.Alter(w.t.Context(), &schema), clashes) {
		drafts[writer] = next
		w.insert(writer, next)
	}
}

// rebuild gives each row new values under a new key, and keeps its id.
func (w *workload) rebuild(writer *Writer, drafts draft) {
	old, next := drafts[writer], modelTable{w.newSchema(), map[int64]modelRow{}}
	require.NoError(w.t, writer.Rebuild(w.t.Context(), next.schema, true))
	for _, id := range old.ordered(Primary) {
		row := randomRow(w.random, next.schema)
		if w.requireOutcome(writer.Insert(w.t.Context(), row), next.clashes(row, 0)) {
			next.set(id, row)
		}
	}
	drafts[writer] = next
}
