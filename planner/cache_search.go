package planner

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/planner/template"
	"github.com/ebbdb/ebb/storage"
)

// comparison is the set of outcomes for which a condition holds.
type comparison uint8

const (
	below comparison = 1 << iota
	equals
	above
	isNull
)

// condition compares a column with some of a statement's values, and holds if it does for any.
// Without values it is IS NULL or IS NOT NULL.
type condition struct {
	column       int
	holds        comparison
	first, count int
	place        int // of the column in the rows that are read
}

// search is a WHERE clause on one index, without its values.
type search struct {
	index      int
	parts      []int // the index's columns
	reverse    bool
	columns    []int // to read
	conditions []condition

	// The conditions again: on the index's first parts, on its next part, and those left to test.
	prefix    []condition
	low, high *condition
	residual  []condition
}

// boundSearch is a search with one statement's values.
type boundSearch struct {
	*search
	values []storage.Value
}

func isSearchable(t sql.Type, holds comparison) bool {
	return types.IsInteger(t) || types.IsDecimal(t) || t == types.Float64 || types.IsTime(t) || types.IsText(t) ||
		types.IsEnum(t) && holds == equals
}

// arrange sorts the conditions by what the index can do for them.
func (s *search) arrange() {
	rest := slices.Clone(s.conditions)
	take := func(column int, wanted ...comparison) *condition {
		i := slices.IndexFunc(rest, func(c condition) bool { return c.column == column && c.count > 0 && slices.Contains(wanted, c.holds) })
		if i < 0 {
			return nil
		}
		taken := rest[i]
		rest = slices.Delete(rest, i, i+1)
		return &taken
	}
	for _, column := range s.parts {
		c := take(column, equals)
		if c == nil {
			s.low, s.high = take(column, above, above|equals), take(column, below, below|equals)
			break
		}
		// Lists on several parts would multiply.
		if s.prefix = append(s.prefix, *c); c.count > 1 {
			break
		}
	}
	s.columns = slices.Clone(s.columns)
	for _, c := range rest {
		if c.place = slices.Index(s.columns, c.column); c.place < 0 {
			c.place, s.columns = len(s.columns), append(s.columns, c.column)
		}
		s.residual = append(s.residual, c)
	}
}

// storedValue returns a statement's value as a column stores it, if that takes no judgement.
func storedValue(c *codec.Codec, v template.Value, zone *time.Location) (storage.Value, bool) {
	switch {
	case v.Kind == template.Null:
		return storage.Null, true
	case v.Kind != template.Text && !c.IsNumber():
		return storage.Null, false
	}
	return c.Parse(v.Text, zone)
}

// bind parses the values.
func (s boundSearch) bind(t *table, values []template.Value, zone *time.Location) bool {
	for _, c := range s.conditions {
		column := &t.codecs[c.column]
		// Two instants may show the same on the wall clock, which is what the general path compares.
		if c.count > 0 && zone != time.UTC && types.IsTimestampType(column.SQL) {
			return false
		}
		for i := c.first; i < c.first+c.count; i++ {
			value, ok := storedValue(column, values[i], zone)
			if !ok || value.Null || values[i].Kind == template.Float && column.Stored.Kind != storage.Float {
				return false
			}
			s.values[i] = value
		}
	}
	return true
}

func (s boundSearch) ranges() []storage.Range {
	if len(s.prefix) == 0 && s.low == nil && s.high == nil {
		return nil
	}
	n := len(s.prefix)
	key := make([]storage.Value, n)
	for i, c := range s.prefix {
		key[i] = s.values[c.first]
	}
	ranges := []storage.Range{{Low: key, High: key}}
	r, then := &ranges[0], func(v storage.Value) []storage.Value { return append(key[:n:n], v) }
	switch {
	case s.low != nil:
		r.Low, r.LowOpen = then(s.values[s.low.first]), s.low.holds == above
	case s.high != nil:
		r.Low, r.LowOpen = then(storage.Null), true
	case s.prefix[n-1].count > 1:
		list := s.prefix[n-1]
		for _, value := range s.values[list.first+1 : list.first+list.count] {
			other := append(slices.Clone(key[:n-1]), value)
			ranges = append(ranges, storage.Range{Low: other, High: other})
		}
	}
	if s.high != nil {
		r.High, r.HighOpen = then(s.values[s.high.first]), s.high.holds == below
	}
	return ranges
}

// open starts the search. If wary, it fails with errWide once it has read many rows without answering.
func (s *search) open(ctx *sql.Context, t *table, values []template.Value, wary bool) (*storage.Cursor, error) {
	st, bound := statementOf(ctx), boundSearch{s, make([]storage.Value, len(values))}
	if !bound.bind(t, values, st.timeZone(ctx)) {
		return nil, errMiss
	}
	view, err := t.View(ctx)
	if err != nil {
		return nil, err
	}
	seek := storage.Seek{Index: s.index, Ranges: bound.ranges(), Reverse: s.reverse, Columns: s.columns}
	if wary || len(s.residual) > 0 {
		read := 0
		seek.Match = func(row storage.Row) (bool, error) {
			if read++; read == wideRead {
				if delete(st.session.cache.plans, string(st.session.cache.split.Key)); !st.answered && st.cached {
					return false, errWide
				}
			}
			return bound.passes(t, row), nil
		}
	}
	return view.Cursor(ctx, seek), nil
}

func (s boundSearch) passes(t *table, row storage.Row) bool {
	for _, c := range s.residual {
		cell := row[c.place]
		holds := c.count == 0 && cell.Null == (c.holds == isNull)
		for i := c.first; i < c.first+c.count && !holds && !cell.Null; i++ {
			holds = c.holds>>(1+compareStored(t.codecs[c.column].Stored, cell, s.values[i]))&1 != 0
		}
		if !holds {
			return false
		}
	}
	return true
}

func compareStored(t storage.Type, a, b storage.Value) int {
	switch {
	case a == b:
		return 0
	case a.Null:
		return -1
	case b.Null:
		return 1
	case t.Kind == storage.Uint:
		return cmp.Compare(uint64(a.Int), uint64(b.Int))
	case t.Kind == storage.Float:
		return cmp.Compare(a.Float(), b.Float())
	case t.Kind == storage.Text:
		var left, right [64]byte
		return bytes.Compare(codec.SortKey(left[:0], t.Collation, a.Text), codec.SortKey(right[:0], t.Collation, b.Text))
	case t.Kind == storage.Bytes:
		return cmp.Compare(a.Text, b.Text)
	}
	return cmp.Compare(a.Int, b.Int)
}

// gives reports whether the search finds its rows in the order of these columns, ascending unless it is reversed.
func (s *search) gives(t *table, order []int) bool {
	fixed := func(column int) bool {
		return slices.ContainsFunc(s.conditions, func(c condition) bool { return c.column == column && c.holds == equals && c.count == 1 })
	}
	parts := s.parts
	if s.index != storage.Primary && len(t.keyOrdinals) > 0 && t.indexes[0].prefixes == nil {
		parts = slices.Concat(parts, t.keyOrdinals)
	}
	parts, order = slices.DeleteFunc(slices.Clone(parts), fixed), slices.DeleteFunc(slices.Clone(order), fixed)
	return len(order) <= len(parts) && slices.Equal(order, parts[:len(order)])
}
