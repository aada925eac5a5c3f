package vector

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"

	"github.com/ebbdb/ebb/planner/exact"
)

// accumulator computes one aggregate for every group. n is always the number of groups so far.
type accumulator interface {
	add(b *batch, groups []int32, n int, arg *column) error
	// merge takes in another worker's accumulator, whose group i is targets[i] here.
	merge(r *run, other accumulator, targets []int32, n int) error
	result(r *run, f *form, n int) (*column, error)
	size() int64
}

type aggregateKind uint8

const (
	generalAggregate aggregateKind = iota // go-mysql-server's own buffers, on one worker
	countAggregate
	sumAggregate
	avgAggregate
	minAggregate
	maxAggregate
)

func (q *query) kindOf(ctx *sql.Context, e sql.Aggregation) aggregateKind {
	args := e.Children()
	if len(args) != 1 {
		return generalAggregate
	}
	if _, distinct := args[0].(*expression.DistinctExpression); distinct {
		return generalAggregate
	}
	class := q.formOf(ctx, args[0]).class
	switch e := e.(type) {
	case *aggregation.Count:
		return countAggregate
	case *aggregation.Min:
		return minAggregate
	case *aggregation.Max:
		return maxAggregate
	case *exact.Aggregate:
		switch {
		case e.Kind == exact.Count && class != opaque:
			return countAggregate
		case e.Kind == exact.Sum && (class == number || class == float):
			return sumAggregate
		case e.Kind == exact.Avg && (class == number || class == float):
			return avgAggregate
		}
	}
	return generalAggregate
}

func isDistinct(e sql.Aggregation) bool {
	a, ok := e.(*exact.Aggregate)
	return ok && a.Distinct
}

// argumentOf returns what must be evaluated for the aggregate's accumulator, or nil.
func (r *run) argumentOf(e sql.Aggregation) sql.Expression {
	kind := r.kindOf(r.ctx, e)
	if kind == generalAggregate {
		return nil
	}
	arg := e.Children()[0]
	if value, _ := r.constant(arg); value != nil && kind == countAggregate && !isDistinct(e) {
		return nil
	}
	return arg
}

func (w *worker) accumulator(e sql.Aggregation, rows int) (a accumulator) {
	kind := w.kindOf(w.ctx, e)
	if kind == generalAggregate {
		return &buffers{aggregate: mended(w.ctx, e).(sql.Aggregation), ids: listOf(columnsOf(e))}
	}
	f := w.formOf(w.ctx, e.Children()[0])
	switch kind {
	case countAggregate:
		a = &counter{}
	case minAggregate, maxAggregate:
		return &extreme{comparer: comparer{form: f, ctx: w.ctx}, sign: 2*bit(kind == maxAggregate) - 1}
	default:
		a = &summer{arg: f, kind: e.(*exact.Aggregate).Kind, resultType: e.Type(w.ctx)}
	}
	if isDistinct(e) {
		return &distinct{accumulator: a, seen: newKeyTable([]*form{f}, rows)}
	}
	return a
}

type counter struct{ counts []int64 }

func (c *counter) size() int64 { return int64(8 * cap(c.counts)) }

func (c *counter) add(b *batch, groups []int32, n int, arg *column) error {
	c.counts = extend(c.counts, n)
	counts := c.counts
	switch {
	case arg != nil && (arg.Nulls != nil || arg.boxed != nil):
		for i, null := range b.worker.nullFlags(arg) {
			counts[groups[i]] += int64(bit(!null))
		}
	case n == 1:
		counts[0] += int64(len(groups))
	default:
		for _, group := range groups {
			counts[group]++
		}
	}
	return nil
}

func (c *counter) merge(_ *run, other accumulator, targets []int32, n int) error {
	c.counts = extend(c.counts, n)
	for group, count := range other.(*counter).counts {
		c.counts[targets[group]] += count
	}
	return nil
}

func (c *counter) result(_ *run, _ *form, n int) (*column, error) {
	return intColumn(extend(c.counts, n), nil), nil
}

// distinct collects each group's values, and gives them to its accumulator at the end.
type distinct struct {
	accumulator
	seen *keyTable
}

func (d *distinct) size() int64 { return d.seen.size() }

func (d *distinct) add(b *batch, groups []int32, _ int, arg *column) error {
	if arg.boxed != nil {
		return errSlow
	}
	a := b.worker.arena
	d.seen.levels[0].insert(a.rows.get(b.n), groups, d.seen.own.values(a, 0, arg, true), arg.Nulls)
	return nil
}

// each visits the groups and values, which for text are the numbers of words.
func (d *distinct) each(r *run, visit func(b *batch, groups []int32, values []int64) error) error {
	seen, done := &d.seen.levels[0], 0
	return r.drive(pipelineOf(&table{}, seen.len()), 1, func(w *worker) consumer {
		return func(b *batch) error {
			groups, values := seen.parents[done:done+b.n], seen.values[done:done+b.n]
			if done += b.n; seen.nulls != nil {
				rows := w.found(groups, true)
				groups, values = w.compose(groups, rows), gatherInto(w.ints.get(len(rows)), values, rows)
			}
			return visit(b, groups, values)
		}
	})
}

func (d *distinct) merge(r *run, other accumulator, targets []int32, _ int) error {
	from := other.(*distinct)
	words := make([]int64, from.seen.words[0].all.Len())
	for i := range words {
		words[i] = int64(d.seen.words[0].find([]byte(from.seen.words[0].all.At(i)), true))
	}
	return from.each(r, func(b *batch, groups []int32, values []int64) error {
		if len(words) > 0 {
			for i, word := range values {
				values[i] = words[word]
			}
		}
		groups = b.worker.compose(targets, groups)
		d.seen.levels[0].insert(groups, groups, values, nil)
		return nil
	})
}

func (d *distinct) result(r *run, f *form, n int) (*column, error) {
	err := d.each(r, func(b *batch, groups []int32, values []int64) error {
		return d.accumulator.add(b, groups, n, intColumn(values, nil))
	})
	if err != nil {
		return nil, err
	}
	return d.accumulator.result(r, f, n)
}

// buffers runs any other aggregate with go-mysql-server's own code.
type buffers struct {
	aggregate sql.Aggregation
	ids       []sql.ColumnId
	all       []sql.AggregationBuffer
}

func (s *buffers) size() int64 {
	const guess = 256
	return int64(guess * len(s.all))
}

func (s *buffers) extend(ctx *sql.Context, n int) error {
	for len(s.all) < n {
		buffer, err := s.aggregate.NewBuffer(ctx)
		if err != nil {
			return err
		}
		s.all = append(s.all, buffer)
	}
	return nil
}

func (s *buffers) add(b *batch, groups []int32, n int, _ *column) error {
	w := b.worker
	if err := s.extend(w.ctx, n); err != nil {
		return err
	}
	return w.eachRow(b, s.ids, func(i int, row sql.Row) error { return s.all[groups[i]].Update(w.ctx, row.Copy()) })
}

func (s *buffers) merge(*run, accumulator, []int32, int) error { return ErrGiveUp }

func (s *buffers) result(r *run, f *form, n int) (*column, error) {
	out := &column{}
	if err := s.extend(r.ctx, n); err != nil {
		return nil, err
	}
	for _, buffer := range s.all {
		value, err := buffer.Eval(r.ctx)
		if err != nil {
			return nil, err
		}
		out.appendBoxed(r.ctx, f, value)
		buffer.Dispose(r.ctx)
	}
	return out, nil
}
