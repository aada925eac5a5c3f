package vector

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/storage"
)

// column holds values in the layout of their form's class, or boxed if some do not fit it.
// Ints and Codes mean nothing where a row is NULL.
type column struct {
	storage.Vector
	boxed []any
	// loose means that Dict lives no longer than the batch, so nothing is worth remembering by code.
	loose bool
}

func intColumn(ints []int64, nulls []bool) *column {
	return &column{Vector: storage.Vector{Ints: ints, Nulls: nulls}}
}

func (c *column) len() int { return max(c.Len(), len(c.boxed)) }

func (c *column) isNull(row int) bool {
	if c.boxed != nil {
		return c.boxed[row] == nil
	}
	return c.Nulls != nil && c.Nulls[row]
}

// coded reports whether results are worth remembering by dictionary code.
func (c *column) coded() bool { return c.Codes != nil && !c.loose }

func (c *column) size() int64 {
	const boxedSize = 48
	return int64(8*cap(c.Ints) + cap(c.Nulls) + cap(c.Strings.Data) + 4*cap(c.Strings.Offsets) + boxedSize*cap(c.boxed))
}

func gatherInto[T any](out, from []T, rows []int32) []T {
	out = out[:len(rows)]
	for i, row := range rows {
		out[i] = from[row]
	}
	return out
}

// gather returns those rows of c. It copies no text. lasting says that c outlives the batch.
func (a *arena) gather(c *column, rows []int32, lasting bool) *column {
	out, n := &column{loose: c.loose}, len(rows)
	switch {
	case c.boxed != nil:
		out.boxed = gatherInto(make([]any, n), c.boxed, rows)
	case c.Ints != nil:
		out.Ints = gatherInto(a.ints.get(n), c.Ints, rows)
	case c.Codes != nil:
		out.Codes, out.Dict = gatherInto(a.rows.get(n), c.Codes, rows), c.Dict
	default:
		out.Codes, out.Dict, out.loose = rows, &c.Strings, !lasting
	}
	if c.Nulls != nil {
		out.Nulls = gatherInto(a.flags.get(n), c.Nulls, rows)
	}
	return out
}

// slice is for a column of a table, which has no dictionary.
func (c *column) slice(from, to int) *column {
	out := &column{}
	switch {
	case c.boxed != nil:
		out.boxed = c.boxed[from:to]
	case c.Ints != nil:
		out.Ints = c.Ints[from:to]
	default:
		out.Strings = storage.Strings{Data: c.Strings.Data, Offsets: c.Strings.Offsets[from : to+1]}
	}
	if c.Nulls != nil {
		out.Nulls = c.Nulls[from:to]
	}
	return out
}

// grow makes room by doubling; append's gentler growth would copy a large column many times.
func grow[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

// extend returns s with zero values added up to length n.
func extend[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return append(grow(s, n-len(s)), make([]T, n-len(s))...)
}

// append copies the rows of more to the end of c.
func (c *column) append(f *form, more *column) {
	before, n := c.len(), more.len()
	if c.boxed != nil || more.boxed != nil {
		c.boxAll(f)
		for row := range n {
			c.boxed = append(c.boxed, f.box(more, row))
		}
		return
	}
	if more.Nulls != nil {
		c.Nulls = append(grow(extend(c.Nulls, before), n), more.Nulls...)
	} else if c.Nulls != nil {
		c.Nulls = extend(c.Nulls, before+n)
	}
	if f.class != text {
		c.Ints = append(grow(c.Ints, n), more.Ints...)
		return
	}
	c.Strings.Offsets = grow(c.Strings.Offsets, n+1)
	for row := range n {
		s := more.Text(row)
		c.Strings.Data = grow(c.Strings.Data, len(s))
		c.Strings.Append(s)
	}
}

func (c *column) boxAll(f *form) {
	if c.boxed != nil {
		return
	}
	boxed := make([]any, c.len())
	for row := range boxed {
		boxed[row] = f.box(c, row)
	}
	*c = column{boxed: boxed}
}

// appendBoxed adds one value, and keeps the column typed for as long as its values allow.
func (c *column) appendBoxed(ctx *sql.Context, f *form, boxed any) {
	if c.boxed == nil {
		if v, ok := f.unbox(ctx, boxed); ok {
			kind := storage.Int
			if f.class == text {
				kind = storage.Text
			}
			c.Append(kind, v)
			return
		}
		c.boxAll(f)
	}
	c.boxed = append(c.boxed, boxed)
}

// table holds rows that outlive a batch.
type table struct {
	ids     []sql.ColumnId
	columns []*column
	n       int
	charged int64
}

func newTable(ids sql.ColSet) *table {
	t := &table{}
	ids.ForEach(func(id sql.ColumnId) { t.add(id, &column{}) })
	return t
}

func (t *table) add(id sql.ColumnId, c *column) {
	t.ids, t.columns = append(t.ids, id), append(t.columns, c)
}

func (t *table) column(id sql.ColumnId) *column {
	if i := slices.Index(t.ids, id); i >= 0 {
		return t.columns[i]
	}
	return nil
}

func (t *table) appendBatch(b *batch) error {
	for i, id := range t.ids {
		c, err := b.column(id)
		if err != nil {
			return err
		}
		t.columns[i].append(b.worker.form(id), c)
	}
	t.n += b.n
	return t.charge(b.worker.run)
}

func (t *table) appendTable(r *run, more *table) error {
	if more.n == 0 {
		return nil
	}
	for i, id := range t.ids {
		t.columns[i].append(r.form(id), more.columns[i])
	}
	t.n += more.n
	more.release(r)
	return t.charge(r)
}

func (t *table) charge(r *run) error {
	var size int64
	for _, c := range t.columns {
		size += c.size()
	}
	return r.charge(&t.charged, size)
}

func (t *table) release(r *run) { _ = r.charge(&t.charged, 0) }
