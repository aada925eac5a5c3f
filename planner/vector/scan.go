package vector

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
)

// Table is a table that the executor can read in batches. The table decides what the statement
// may see, and at which time, for every path alike.
type Table interface {
	sql.Table
	// Stored tells where each column of Schema lies in schema. ok is false if the rows must come
	// from the table's own iterator.
	Stored() (table *storage.Table, schema *storage.Schema, positions []int, ok bool)
	// View returns what the table's own iterator would read in this statement.
	View(*sql.Context) (*storage.View, error)
	// Guard returns the condition, if any, that a row must pass before anything else looks at it. Its fields
	// are positions of the stored schema. ok is false if only the table's own iterator can apply it.
	Guard(*sql.Context) (condition sql.Expression, ok bool)
	// Sample returns about the same rows, to be counted. It locks nothing and takes no snapshot.
	Sample(*sql.Context) (*storage.View, error)
	// Lock returns the lock that reading a row of the view takes; its Mode is 0 for none.
	Lock(*sql.Context) storage.Locking
	// Column describes the column at a position of the stored schema, projected or not.
	Column(position int) *sql.Column
	// Seek returns how the table's own iterator would serve an index lookup.
	Seek(*sql.Context, sql.IndexLookup) (storage.Seek, error)
}

type scanNode struct {
	table      Table
	name       string
	rows       float64
	positions  map[sql.ColumnId]int
	ids, key   sql.ColSet
	conditions []sql.Expression
	guard      []sql.Expression
}

func (s *scanNode) outputs() sql.ColSet { return s.ids }
func (s *scanNode) size() float64       { return s.rows }

func (s *scanNode) unique(ids sql.ColSet) bool { return s.key.SubsetOf(ids) }

func (s *scanNode) describe() (string, []node) {
	if len(s.conditions) == 0 {
		return "Scan " + s.name, nil
	}
	return fmt.Sprintf("Scan %s where %s", s.name, joinStrings(s.conditions, " AND ")), nil
}

func joinStrings[T fmt.Stringer](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, separator)
}

func (s *scanNode) start(r *run, _ sql.ColSet) (*pipeline, error) {
	view, err := s.table.View(r.ctx)
	if err != nil {
		return nil, err
	}
	sieves := r.takeSieves(s.ids)
	scan, err := view.Scan(r.ctx, s.bounds(r, sieves)...)
	if err != nil {
		return nil, err
	}
	return &pipeline{scan.Batches(), func(w *worker, next consumer) func(int) error {
		// Sieves are cheaper than any condition but an interval.
		intervals, _ := w.intervalsOf(s.conditions)
		next = narrow(append(w.filter(s.guard), slices.Insert(w.filter(s.conditions), len(intervals), w.sifters(sieves)...)...), next)
		stored := &storedBatch{scan: s}
		return func(i int) error {
			if err := scan.Read(i, &stored.Batch); err != nil || len(stored.Live) == 0 {
				return err
			}
			if len(stored.Live) == stored.Len {
				return next(w.batchOf(stored, stored.Len, nil))
			}
			return next(w.batchOf(stored, len(stored.Live), stored.Live))
		}
	}}, nil
}

// bounds lets storage skip blocks by their least and greatest values.
func (s *scanNode) bounds(r *run, sieves []*sieve) (bounds []storage.Bound) {
	add := func(id sql.ColumnId, least, most int64) {
		f := r.form(id)
		switch kind := f.Stored.Kind; {
		case s.positions[id] < 0 || kind == storage.Uint || kind == storage.WideDecimal:
		case f.SQL.Type() == sqltypes.Timestamp && r.zone != time.UTC:
			// No zone is a day away from UTC.
			bounds = append(bounds, storage.Bound{
				Column: s.positions[id], Min: min(least, least-microsPerDay), Max: max(most, most+microsPerDay),
			})
		default:
			bounds = append(bounds, storage.Bound{Column: s.positions[id], Min: least, Max: most})
		}
	}
	intervals, _ := r.intervalsOf(slices.Concat(s.guard, s.conditions))
	for _, in := range intervals {
		add(idOf(in.operand.(*expression.GetField)), in.least, in.most)
	}
	for _, sieve := range sieves {
		add(sieve.id, sieve.least, sieve.most)
	}
	return bounds
}

// storedBatch is storage's batch as a source.
type storedBatch struct {
	storage.Batch
	scan *scanNode
}

func (s *storedBatch) read(w *worker, id sql.ColumnId, rows []int32) (*column, error) {
	position, ok := s.scan.positions[id]
	if !ok {
		return nil, nil
	}
	stored, err := s.Column(position)
	if err != nil {
		return nil, err
	}
	c := &column{Vector: *stored}
	if rows != nil {
		c = w.gather(c, rows, false)
	}
	f := w.form(id)
	switch {
	case f.class == opaque:
	case f.Stored.Kind == storage.WideDecimal:
		if narrowed := w.narrowDecimals(c); narrowed != nil {
			return narrowed, nil
		}
	case f.SQL.Type() == sqltypes.Timestamp && w.zone != time.UTC:
		return w.wallClocks(c), nil
	case f.Stored.Kind != storage.Uint || within(c, 0, f.most):
		return c, nil
	}
	boxed := make([]any, c.len())
	for i := range boxed {
		if boxed[i], err = f.Decode(c.Value(i), w.zone); err != nil {
			return nil, err
		}
	}
	return &column{boxed: boxed}, nil
}

// narrowDecimals returns nil unless every wide decimal fits 64 bits.
func (w *worker) narrowDecimals(c *column) *column {
	const high = storage.WideDecimalSize - 8
	signs := [2]string{strings.Repeat("\x00", high), strings.Repeat("\xff", high)}
	out := intColumn(w.ints.zeroed(c.len()), c.Nulls)
	for i := range out.Ints {
		if c.isNull(i) {
			continue
		}
		digits := c.Text(i)
		out.Ints[i] = int64(binary.BigEndian.Uint64([]byte(digits[high:])))
		if digits[:high] != signs[bit(out.Ints[i] < 0)] {
			return nil
		}
	}
	return out
}

func (w *worker) wallClocks(c *column) *column {
	out := intColumn(w.ints.get(len(c.Ints)), c.Nulls)
	for i, instant := range c.Ints {
		out.Ints[i] = codec.WallClock(time.UnixMicro(instant), w.zone).UnixMicro()
	}
	return out
}
