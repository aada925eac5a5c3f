package vector

import (
	"fmt"
	"slices"
	"sync"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/storage"
)

const batchRows = storage.BatchRows

// batch is between 1 and batchRows rows. It names its rows in its sources, and gathers a column
// only when that is first asked for: filters and joins move row numbers, never values.
type batch struct {
	worker   *worker
	n        int
	parts    []part
	gathered table
}

// part is one source's share of a batch.
type part struct {
	source source
	rows   []int32 // nil: all, in order
}

type source interface {
	// read returns nil if the source has no such column.
	read(w *worker, id sql.ColumnId, rows []int32) (*column, error)
}

// wholeTable is a table as a source, to be read by row number.
type wholeTable struct{ *table }

func (t wholeTable) read(w *worker, id sql.ColumnId, rows []int32) (*column, error) {
	if c := t.column(id); c != nil {
		return w.gather(c, rows, true), nil
	}
	return nil, nil
}

// tableRange is at most a batch's worth of a table.
type tableRange struct {
	*table
	from, to int
}

func (t tableRange) read(w *worker, id sql.ColumnId, rows []int32) (*column, error) {
	c := t.column(id)
	if c == nil {
		return nil, nil
	}
	if t.to-t.from < t.n {
		c = c.slice(t.from, t.to)
	}
	if rows == nil {
		return c, nil
	}
	return w.gather(c, rows, false), nil
}

func (w *worker) batchOf(s source, n int, rows []int32) *batch {
	return &batch{worker: w, n: n, parts: []part{{s, rows}}}
}

func (b *batch) column(id sql.ColumnId) (*column, error) {
	if c := b.gathered.column(id); c != nil {
		return c, nil
	}
	for _, p := range b.parts {
		c, err := p.source.read(b.worker, id, p.rows)
		if err != nil {
			return nil, err
		}
		if c != nil {
			b.gathered.add(id, c)
			return c, nil
		}
	}
	return nil, fmt.Errorf("%w: column %d is missing", ErrGiveUp, id)
}

// keep narrows the batch to rows, which ascend.
func (b *batch) keep(rows []int32) *batch {
	if len(rows) == b.n {
		return b
	}
	return b.pick(rows)
}

// fork is like keep, but b never comes to hold what the result gathers, so the arena may take that back.
func (b *batch) fork(rows []int32) *batch {
	if len(rows) < b.n {
		return b.pick(rows)
	}
	out := *b
	out.parts = slices.Clip(b.parts)
	out.gathered = table{ids: slices.Clip(b.gathered.ids), columns: slices.Clip(b.gathered.columns)}
	return &out
}

// pick returns a batch of any rows of b, in any order.
func (b *batch) pick(rows []int32) *batch {
	out := &batch{worker: b.worker, n: len(rows), parts: make([]part, len(b.parts), len(b.parts)+1)}
	for i, p := range b.parts {
		out.parts[i] = part{p.source, b.worker.compose(p.rows, rows)}
	}
	return out
}

// with returns the batch with one more source.
func (b *batch) with(s source, rows []int32) *batch {
	out := b.fork(everyRow[:b.n])
	out.parts = append(out.parts, part{s, rows})
	return out
}

// withColumns returns the batch with computed columns.
func (b *batch) withColumns(ids []sql.ColumnId, columns []*column) *batch {
	return b.with(tableRange{&table{ids: ids, columns: columns, n: b.n}, 0, b.n}, nil)
}

// everyRow is 0, 1, 2 and so on. Nobody changes it.
var everyRow = func() []int32 {
	rows := make([]int32, batchRows)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// arena lends buffers that last until the end of a batch. They come with old contents.
type arena struct {
	ints  slabs[int64]
	rows  slabs[int32]
	flags slabs[bool]
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

type slabs[T any] struct {
	all  [][]T
	used int
}

func (s *slabs[T]) get(n int) []T {
	if s.used == len(s.all) {
		s.all = append(s.all, make([]T, batchRows))
	}
	s.used++
	return s.all[s.used-1][:n]
}

func (s *slabs[T]) zeroed(n int) []T {
	out := s.get(n)
	clear(out)
	return out
}

type arenaMark [3]int

func (a *arena) mark() arenaMark { return arenaMark{a.ints.used, a.rows.used, a.flags.used} }

// release takes back what was lent since the mark.
func (a *arena) release(m arenaMark) { a.ints.used, a.rows.used, a.flags.used = m[0], m[1], m[2] }

// compose returns outer[inner[i]] for each i.
func (a *arena) compose(outer, inner []int32) []int32 {
	if outer == nil || len(outer) > 0 && &outer[0] == &everyRow[0] {
		return inner
	}
	return gatherInto(a.rows.get(len(inner)), outer, inner)
}

// where returns the rows whose flag is want.
func (a *arena) where(flags []bool, want bool) []int32 {
	out, n := a.rows.get(len(flags)), 0
	for i, flag := range flags {
		out[n] = int32(i)
		n += bit(flag == want)
	}
	return out[:n]
}

// others returns those of n rows that are not among rows.
func (a *arena) others(n int, rows []int32) []int32 {
	flags := a.flags.zeroed(n)
	for _, row := range rows {
		flags[row] = true
	}
	return a.where(flags, false)
}

// dropNulls removes NULL rows from rows, in place.
func dropNulls(rows []int32, nulls []bool) []int32 {
	if nulls == nil {
		return rows
	}
	n := 0
	for _, row := range rows {
		rows[n] = row
		n += bit(!nulls[row])
	}
	return rows[:n]
}

func (a *arena) eitherNull(left, right []bool) []bool {
	switch {
	case left == nil:
		return right
	case right == nil:
		return left
	}
	out := a.flags.get(len(left))
	for i := range out {
		out[i] = bit(left[i])|bit(right[i]) != 0
	}
	return out
}
