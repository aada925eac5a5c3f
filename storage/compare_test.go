package storage

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"
)

func TestEveryPastTimeMatchesTheModel(t *testing.T) {
	for seed := range uint64(modelSeeds) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorkload(t, seed, testOptions(vfs.NewMem()))
			for step := range 120 {
				if w.step(); step%40 == 39 {
					w.comparePast(w.store, Forever)
				}
			}
		})
	}
}

const modelSeeds = 24

// comparePast checks that the store has the model's versions up to a time, and no others.
func (w *workload) comparePast(s *Store, until Time) {
	tx := s.Begin()
	defer tx.Rollback()
	for _, id := range w.tables {
		versions := w.versions(id, until)
		table := s.Table(id)
		if len(versions) == 0 {
			require.Nil(w.t, table)
			continue
		}
		require.Equal(w.t, int64(len(versions)-1), table.Version())
		for number, version := range versions {
			at, err := tx.VersionTime(w.t.Context(), table, int64(number))
			require.NoError(w.t, err)
			require.Equal(w.t, version.at, at)
			last := s.Now()
			if number+1 < len(versions) {
				last = versions[number+1].at - 1
			}
			at = []Time{at, last}[w.random.IntN(2)]
			found, err := tx.VersionAt(w.t.Context(), table, at)
			require.NoError(w.t, err)
			require.Equal(w.t, int64(number), found)
			view, err := tx.At(table, version.schema, at)
			if at < w.horizons[id] && errors.Is(err, ErrHistoryGone) {
				continue
			}
			require.NoError(w.t, err)
			w.compareView(view, version.modelTable)
		}
		w.compareVersions(tx, table, versions)
		w.compareChanges(tx, table, versions)
		require.Len(w.t, versions[len(versions)-1].rows, int(table.Stats().Rows))
	}
}

// withHidden lists the schema's columns, and then the given hidden ones.
func withHidden(schema *Schema, hidden ...int) []int {
	var columns []int
	for i := range schema.Columns {
		columns = append(columns, i)
	}
	return append(columns, hidden...)
}

func readCursor(t *testing.T, view *View, seek Seek) (rows []Row) {
	t.Helper()
	cursor := view.Cursor(t.Context(), seek)
	for cursor.Next() {
		rows = append(rows, slices.Clone(cursor.Row()))
	}
	require.NoError(t, cursor.Err())
	return rows
}

func readScan(t *testing.T, view *View, columns []int, bounds ...Bound) (rows []Row) {
	t.Helper()
	scan, err := view.Scan(t.Context(), bounds...)
	require.NoError(t, err)
	require.NoError(t, scan.Each(func(b *Batch) error {
		batch := make([]Row, len(b.Live))
		for _, column := range columns {
			vector, err := b.Column(column)
			require.NoError(t, err)
			require.Equal(t, b.Len, vector.Len())
			for i, at := range b.Live {
				batch[i] = append(batch[i], vector.Value(int(at)))
			}
		}
		rows = append(rows, batch...)
		return nil
	}))
	return rows
}

// requireRows is require.Equal, but quick when they are.
func requireRows(t *testing.T, want, got []Row, what ...any) {
	t.Helper()
	if !slices.EqualFunc(want, got, slices.Equal) {
		require.Equal(t, want, got, what...)
	}
}

// byHidden orders rows that end with their start and id.
func byHidden(rows []Row) []Row {
	return slices.SortedFunc(slices.Values(rows), func(a, b Row) int {
		return slices.CompareFunc(a[len(a)-2:], b[len(b)-2:], func(x, y Value) int { return compareValues(Type{}, 0, x, y) })
	})
}

// compareView reads the view in every way there is.
func (w *workload) compareView(view *View, m modelTable) {
	columns := withHidden(m.schema, RowStart, RowID)
	var all []Row
	for index := Primary; index < len(m.schema.Indexes); index++ {
		all = nil
		for _, id := range m.ordered(index) {
			all = append(all, append(m.row(id), Value{Int: int64(m.rows[id].start)}, Value{Int: id}))
		}
		requireRows(w.t, all, readCursor(w.t, view, Seek{Index: index, Columns: columns}), "index %d", index)
		for range min(3, 3*len(m.parts(index))) {
			w.compareRanges(view, m, Seek{Index: index, Columns: columns, Reverse: w.random.IntN(2) == 0}, all)
		}
	}
	requireRows(w.t, byHidden(all), byHidden(readScan(w.t, view, columns)), "scan")
	bound := Bound{Column: w.random.IntN(len(m.schema.Columns)), Min: int64(w.random.IntN(40) - 20), Max: int64(w.random.IntN(40))}
	outside := func(row Row) bool { v := row[bound.Column]; return v.Null || v.Int < bound.Min || v.Int > bound.Max }
	requireRows(w.t, slices.DeleteFunc(byHidden(all), outside), slices.DeleteFunc(byHidden(readScan(w.t, view, columns, bound)), outside), "bounded scan")
}

func (w *workload) compareRanges(view *View, m modelTable, seek Seek, all []Row) {
	r, parts := w.random, m.parts(seek.Index)
	var tests []func(Row) bool
	for range 1 + r.IntN(3) {
		ends := [2]Row{randomRow(r, m.schema), randomRow(r, m.schema)}
		lengths, open := [2]int{r.IntN(len(parts) + 1), r.IntN(len(parts) + 1)}, [2]bool{r.IntN(2) == 0, r.IntN(2) == 0}
		if len(all) > 0 && r.IntN(2) == 0 {
			row := all[r.IntN(len(all))]
			ends, lengths, open = [2]Row{row, row}, [2]int{len(parts), len(parts)}, [2]bool{}
		}
		var bounds [2][]Value
		for side, n := range lengths {
			for _, part := range parts[:n] {
				bounds[side] = append(bounds[side], ends[side][m.schema.Position(part.Column)])
			}
			open[side] = open[side] && n > 0 && parts[n-1].Prefix == 0
		}
		seek.Ranges = append(seek.Ranges, Range{Low: bounds[0], High: bounds[1], LowOpen: open[0], HighOpen: open[1]})
		tests = append(tests, func(row Row) bool {
			low, high := m.compare(parts[:lengths[0]], row, ends[0]), m.compare(parts[:lengths[1]], row, ends[1])
			return (low > 0 || low == 0 && !open[0]) && (high < 0 || high == 0 && !open[1])
		})
	}
	want := slices.DeleteFunc(slices.Clone(all), func(row Row) bool {
		return !slices.ContainsFunc(tests, func(test func(Row) bool) bool { return test(row) })
	})
	if seek.Reverse {
		slices.Reverse(want)
	}
	requireRows(w.t, want, readCursor(w.t, view, seek), "%+v", seek)
}

// compareVersions checks the start and end of each version of each row in the table's last layout.
func (w *workload) compareVersions(tx *Tx, table *Table, versions []modelVersion) {
	schema := versions[len(versions)-1].schema
	from, to := versions[w.random.IntN(len(versions))].at, versions[w.random.IntN(len(versions))].at
	from, to = max(min(from, to), w.horizons[table.id]), max(from, to, w.horizons[table.id])
	if to > tx.store.Now() {
		return
	}
	var want []Row
	for i, version := range versions {
		for id, row := range version.rows {
			if row.start != version.at || row.start > to || version.schema.Layout != schema.Layout {
				continue
			}
			end := Null
			if n := slices.IndexFunc(versions[i:], func(v modelVersion) bool { return v.rows[id].start != row.start }); n >= 0 {
				end = Value{Int: int64(versions[i+n].at)}
			}
			if end.Null || Time(end.Int) > from {
				want = append(want, Row{end, {Int: int64(row.start)}, {Int: id}})
			}
		}
	}
	view, err := tx.Versions(table, schema, from, to)
	require.NoError(w.t, err)
	columns := []int{RowEnd, RowStart, RowID}
	requireRows(w.t, byHidden(want), byHidden(readScan(w.t, view, columns)), "versions by scan")
	requireRows(w.t, byHidden(want), byHidden(readCursor(w.t, view, Seek{Index: Primary, Columns: columns})), "versions by cursor")
}

// compareChanges checks the change feed of some neighbouring versions, as far as they are in the last layout.
func (w *workload) compareChanges(tx *Tx, table *Table, versions []modelVersion) {
	schema, first := versions[len(versions)-1].schema, w.random.IntN(len(versions))
	last := first + w.random.IntN(len(versions)-first)
	if versions[first].at <= w.horizons[table.id] {
		return
	}
	rowsOf := func(i int) modelTable {
		if i < 0 || versions[i].schema.Layout != schema.Layout {
			return modelTable{}
		}
		return modelTable{schema, versions[i].rows}
	}
	var want, got []Row
	for i := first; i <= last; i++ {
		before, after := rowsOf(i-1), rowsOf(i)
		for _, id := range slices.Compact(slices.Sorted(slices.Values(append(before.ids(), after.ids()...)))) {
			image := func(m modelTable, kind ChangeKind) {
				want = append(want, append(m.row(id), Value{Int: int64(kind)}, Value{Int: int64(versions[i].at)}))
			}
			switch was, is := before.rows[id].start, after.rows[id].start; {
			case was == 0:
				image(after, Added)
			case is == 0:
				image(before, Removed)
			case was != is:
				image(before, Before)
				image(after, After)
			}
		}
	}
	changes, err := tx.Changes(w.t.Context(), table, Period{versions[first].at, versions[last].at}, schema)
	require.NoError(w.t, err)
	for _, change := range changes.List {
		row, err := changes.Read(change, nil)
		require.NoError(w.t, err)
		got = append(got, append(row, Value{Int: int64(change.Kind)}, Value{Int: int64(change.At)}))
	}
	requireRows(w.t, want, got, "changes")
}
