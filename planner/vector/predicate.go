package vector

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"

	"github.com/ebbdb/ebb/planner/mend"
)

// selector returns, in ascending order, the rows of a batch for which a condition is true, or
// those for which it is false. Where it is NULL, neither has the row.
type selector func(*batch) ([]int32, error)

// filter compiles conditions that must all hold. Where kernels cannot do a batch, it goes row by row.
func (w *worker) filter(conditions []sql.Expression) []selector {
	intervals, conditions := w.intervalsOf(conditions)
	var steps []selector
	for _, in := range intervals {
		steps = append(steps, orElse(w.inInterval(in, true), w.byValue(in.condition, w.rowByRow(in.condition), true)))
	}
	for _, e := range conditions {
		steps = append(steps, orElse(w.selector(e, true), w.byValue(e, w.rowByRow(e), true)))
	}
	return steps
}

// narrow passes on the rows that all the steps select.
func narrow(steps []selector, next consumer) consumer {
	return func(b *batch) error {
		for _, step := range steps {
			rows, err := step(b)
			if err != nil || len(rows) == 0 {
				return err
			}
			b = b.keep(rows)
		}
		return next(b)
	}
}

func (w *worker) selector(e sql.Expression, want bool) selector {
	if s := w.nativeSelector(e, want); s != nil {
		return s
	}
	return w.byValue(e, w.kernel(e), want)
}

// byValue selects by the value that k computes for e.
func (w *worker) byValue(e sql.Expression, k kernel, want bool) selector {
	f := w.formOf(w.ctx, e)
	return func(b *batch) ([]int32, error) {
		c, err := k(b)
		if err != nil {
			return nil, err
		}
		if c.boxed == nil && f.class == number {
			return dropNulls(w.between(c.Ints, 0, 0, !want), c.Nulls), nil
		}
		chosen := w.flags.zeroed(b.n)
		err = w.eachRow(b, nil, func(i int, _ sql.Row) error {
			if c.isNull(i) {
				return nil
			}
			holds, err := sql.ConvertToBool(w.ctx, f.box(c, i))
			chosen[i] = holds == want
			return err
		})
		return w.where(chosen, true), err
	}
}

// nativeSelector returns nil if e has no selector of its own.
func (w *worker) nativeSelector(e sql.Expression, want bool) selector {
	switch e := e.(type) {
	case *expression.Not:
		return w.selector(e.Child, !want)
	case *expression.And:
		return w.junction(expression.SplitConjunction(w.ctx, e), want, want)
	case *expression.Or:
		return w.junction(expression.SplitDisjunction(e), want, !want)
	case *expression.Between:
		return w.junction(splitBetween(e), want, want)
	case *expression.IsNull:
		return w.isNull(w.kernel(e.Child), want)
	case *expression.Like:
		return w.like(e, want)
	case *expression.InTuple, *expression.HashInTuple:
		return w.inList(e.Children()[0], e.Children()[1].Children(), want)
	}
	return w.comparison(e, want)
}

func splitBetween(e *expression.Between) []sql.Expression {
	return []sql.Expression{expression.NewGreaterThanOrEqual(e.Val, e.Lower), expression.NewLessThanOrEqual(e.Val, e.Upper)}
}

// junction selects the rows for which all the terms are want, or else those for which any is.
func (w *worker) junction(terms []sql.Expression, want, all bool) selector {
	steps := make([]selector, len(terms))
	for i, term := range terms {
		steps[i] = w.selector(term, want)
	}
	if all {
		return w.allOf(steps)
	}
	return func(b *batch) ([]int32, error) {
		chosen := w.flags.zeroed(b.n)
		for i, step := range steps {
			mark := w.mark()
			rest := everyRow[:b.n]
			if i > 0 {
				rest = w.where(chosen, false)
			}
			if len(rest) == 0 {
				break
			}
			rows, err := step(b.fork(rest))
			if err != nil {
				return nil, err
			}
			for _, row := range rows {
				chosen[rest[row]] = true
			}
			w.release(mark)
		}
		return w.where(chosen, true), nil
	}
}

func (w *worker) allOf(steps []selector) selector {
	return func(b *batch) ([]int32, error) {
		var chosen []int32
		for _, step := range steps {
			rows, err := step(b)
			if err != nil || len(rows) == 0 {
				return nil, err
			}
			chosen, b = w.compose(chosen, rows), b.keep(rows)
		}
		return chosen, nil
	}
}

func (w *worker) isNull(k kernel, want bool) selector {
	return func(b *batch) ([]int32, error) {
		c, err := k(b)
		if err != nil {
			return nil, err
		}
		return w.where(w.nullFlags(c), want), nil
	}
}

func (a *arena) nullFlags(c *column) []bool {
	if c.Nulls != nil {
		return c.Nulls
	}
	flags := a.flags.zeroed(c.len())
	for i, v := range c.boxed {
		flags[i] = v == nil
	}
	return flags
}

func selectNone(*batch) ([]int32, error) { return nil, nil }

func (w *worker) inList(e sql.Expression, list []sql.Expression, want bool) selector {
	f := w.formOf(w.ctx, e)
	members, hasNull := &column{}, false
	for _, item := range list {
		value, ok := w.constant(item)
		if hasNull = hasNull || value == nil; ok && value == nil {
			continue
		}
		if !ok || divides(e) || divides(item) || f.class == float || !w.comparesAs(f, e, item) {
			return nil
		}
		members.appendBoxed(w.ctx, f, value)
	}
	switch {
	case members.boxed != nil:
		return nil
	case members.len() == 0 || hasNull && !want:
		return selectNone
	case f.class == text:
		keys := map[string]bool{}
		for i := range members.len() {
			keys[string(f.sortKey(nil, members.Text(i)))] = true
		}
		var key []byte
		return w.textTest(w.kernel(e), want, nil, func(s string) bool {
			key = f.sortKey(key[:0], s)
			return keys[string(key)]
		})
	}
	set, k := &level{cellLimit: minCells}, w.kernel(e)
	for chunk := range slices.Chunk(members.Ints, batchRows) {
		set.insert(make([]int32, len(chunk)), nil, chunk, nil)
	}
	return func(b *batch) ([]int32, error) {
		c, err := k.typed(b)
		if err != nil {
			return nil, err
		}
		ids := w.rows.get(b.n)
		set.lookup(ids, nil, c.Ints)
		return dropNulls(w.found(ids, want), c.Nulls), nil
	}
}

// found returns the rows that have an id, or those that have none.
func (a *arena) found(ids []int32, want bool) []int32 {
	out, n := a.rows.get(len(ids)), 0
	for i, id := range ids {
		out[n] = int32(i)
		n += bit((id >= 0) == want)
	}
	return out[:n]
}

// comparesAs reports whether e, of form f, is compared with a constant in that same form.
func (r *run) comparesAs(f *form, e, constant sql.Expression) bool {
	other := r.formOf(r.ctx, constant)
	switch f.class {
	case number:
		return other.class == number
	case date, moment:
		return other.class == date || other.class == moment || other.class == text && !other.isBytes()
	case text:
		return other.class == text && (f.isBytes() || !other.isBytes() && mend.Collation(r.ctx, e, constant) == f.collation)
	}
	return false
}
