package vector

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
)

type sortKey struct {
	id         sql.ColumnId
	name       string
	descending bool
	asked      bool // by ORDER BY, and not only to break ties
}

func (k sortKey) String() string {
	if k.descending {
		return k.name + " DESC"
	}
	return k.name
}

const noLimit = math.MaxInt32

// sortNode orders its child's rows, keeping ties as they came, and gives rows from offset up to end.
type sortNode struct {
	node
	keys        []sortKey
	offset, end int
}

func (s *sortNode) size() float64 { return min(s.node.size(), float64(s.end)) }

func (s *sortNode) describe() (string, []node) {
	switch {
	case s.end != noLimit && len(s.keys) == 0:
		return fmt.Sprintf("First %d", s.end), []node{s.node}
	case s.end != noLimit:
		return fmt.Sprintf("Top %d by %s", s.end, joinStrings(s.keys, ", ")), []node{s.node}
	case len(s.keys) > 0:
		return "Sort by " + joinStrings(s.keys, ", "), []node{s.node}
	}
	return s.node.describe()
}

func (s *sortNode) start(r *run, need sql.ColSet) (*pipeline, error) {
	t, rows, err := s.sorted(r, need)
	if err != nil {
		return nil, err
	}
	return pipelineOfRows(t, rows), nil
}

func pipelineOfRows(t *table, rows []int32) *pipeline {
	return &pipeline{(len(rows) + batchRows - 1) / batchRows, func(w *worker, next consumer) func(int) error {
		return func(i int) error {
			chunk := rows[i*batchRows : min((i+1)*batchRows, len(rows))]
			return next(w.batchOf(wholeTable{t}, len(chunk), chunk))
		}
	}}
}

// sorted returns a table, and which of its rows are the result.
func (s *sortNode) sorted(r *run, need sql.ColSet) (t *table, rows []int32, err error) {
	need = need.Intersection(s.outputs())
	for _, key := range s.keys {
		need.Add(key.id)
	}
	if s.end != noLimit || s.offset > 0 {
		r.takeSieves(s.outputs())
	}
	if s.end == noLimit {
		t, err = r.collect(s.node, need)
	} else {
		t, err = s.candidates(r, need)
	}
	if err == nil {
		rows, err = r.order(t, s.keys)
	}
	return t, rows[min(s.offset, len(rows)):min(s.end, len(rows))], err
}

// order returns the table's rows in the order of the keys.
func (r *run) order(t *table, keys []sortKey) ([]int32, error) {
	const entryBytes = 36
	var held int64
	defer func() { _ = r.charge(&held, 0) }()
	if err := r.charge(&held, entryBytes*int64(t.n)); err != nil {
		return nil, err
	}
	rows := make([]int32, t.n)
	for i := range rows {
		rows[i] = int32(i)
	}
	if len(keys) == 0 || t.n < 2 {
		return rows, nil
	}
	entries := make([]sortEntry, t.n)
	for i := range entries {
		entries[i].row = int32(i)
	}
	o := r.newOrdering(keys)
	if err := o.sort(r.ctx, entries, o.columnsOf(t)); err != nil {
		return nil, err
	}
	for i, e := range entries {
		rows[i] = e.row
	}
	return rows, o.err()
}

// sortEntry is a row, with a number made from the key that it is being sorted by.
type sortEntry struct {
	prefix int64
	row    int32
}

// sort orders entries by their first key's prefixes, which takes no call for a comparison, and then each run of ties.
func (o *ordering) sort(ctx *sql.Context, entries []sortEntry, columns []*column) error {
	if len(columns) == 0 || len(entries) < 2 {
		return nil
	}
	for i := range entries {
		entries[i].prefix = o.prefix(columns[0], int(entries[i].row))
	}
	sortByPrefix(entries)
	rest := &ordering{o.keys[1:], o.comparers[1:]}
	for len(entries) > 0 {
		n, alike := 1, true
		for ; n < len(entries) && entries[n].prefix == entries[0].prefix; n++ {
			alike = alike && o.comparers[0].compare(columns[0], int(entries[0].row), columns[0], int(entries[n].row)) == 0
		}
		if !alike {
			slices.SortFunc(entries[:n], func(a, b sortEntry) int {
				return cmp.Or(o.compare(columns, int(a.row), columns, int(b.row)), int(a.row-b.row))
			})
		} else if err := rest.sort(ctx, entries[:n], columns[1:]); err != nil {
			return err
		}
		if entries = entries[n:]; n > batchRows && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// sortByPrefix is stable. Many entries are sorted a byte at a time, leaving out the bytes in which all agree.
func sortByPrefix(entries []sortEntry) {
	const few = 256
	if len(entries) < few {
		slices.SortFunc(entries, func(a, b sortEntry) int {
			if a.prefix != b.prefix {
				return cmp.Compare(a.prefix, b.prefix)
			}
			return int(a.row - b.row)
		})
		return
	}
	differing, sorted := int64(0), true
	for i, e := range entries[1:] {
		differing, sorted = differing|(e.prefix^entries[0].prefix), sorted && entries[i].prefix <= e.prefix
	}
	if sorted {
		return
	}
	from, to := entries, make([]sortEntry, len(entries))
	for shift := 0; shift < 64; shift += 8 {
		if byte(differing>>shift) == 0 {
			continue
		}
		var places [256]int
		for _, e := range from {
			places[byte((e.prefix^math.MinInt64)>>shift)]++
		}
		for digit, total := 0, 0; digit < len(places); digit++ {
			places[digit], total = total, total+places[digit]
		}
		for _, e := range from {
			place := &places[byte((e.prefix^math.MinInt64)>>shift)]
			to[*place] = e
			*place++
		}
		from, to = to, from
	}
	copy(entries, from)
}

// ordering compares rows by several keys. It belongs to one goroutine.
type ordering struct {
	keys      []sortKey
	comparers []comparer
}

func (r *run) newOrdering(keys []sortKey) *ordering {
	o := &ordering{keys: keys}
	for _, key := range keys {
		o.comparers = append(o.comparers, comparer{form: r.form(key.id), ctx: r.ctx})
	}
	return o
}

func (o *ordering) columnsOf(t *table) (columns []*column) {
	for _, key := range o.keys {
		columns = append(columns, t.column(key.id))
	}
	return columns
}

func (o *ordering) compare(a []*column, i int, b []*column, j int) int {
	for k, key := range o.keys {
		if order := o.comparers[k].compare(a[k], i, b[k], j); order != 0 {
			return order * (1 - 2*bit(key.descending))
		}
	}
	return 0
}

func (o *ordering) err() error {
	for i := range o.comparers {
		if err := o.comparers[i].err; err != nil {
			return fmt.Errorf("%w: %w", ErrGiveUp, err)
		}
	}
	return nil
}

// prefix returns a number that never orders two rows of the first key's column otherwise than compare does.
func (o *ordering) prefix(c *column, row int) (prefix int64) {
	switch first := &o.comparers[0]; {
	case c.boxed != nil:
	case c.isNull(row):
		prefix = math.MinInt64
	case first.class == text:
		first.left = append(first.sortKey(first.left[:0], c.Text(row)), 0, 0, 0, 0, 0, 0, 0, 0)
		prefix = int64(binary.BigEndian.Uint64(first.left) ^ 1<<63)
	case first.class == float:
		prefix = int64(math.Float64bits(c.Floats()[row] + 0))
		prefix ^= prefix >> 63 & math.MaxInt64
	default:
		prefix = c.Ints[row]
	}
	return prefix ^ -int64(bit(o.keys[0].descending))
}
