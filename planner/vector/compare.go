package vector

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"

	"github.com/ebbdb/ebb/planner/codec"
)

// outcomes is the set of orders for which a comparison holds.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
)

func outcomesOf(e sql.Expression) outcomes {
	switch e.(type) {
	case *expression.Equals:
		return equal
	case *expression.LessThan:
		return less
	case *expression.LessThanOrEqual:
		return less | equal
	case *expression.GreaterThan:
		return greater
	case *expression.GreaterThanOrEqual:
		return greater | equal
	}
	return 0
}

// has takes -1, 0 or 1.
func (o outcomes) has(order int) bool { return o>>(order+1)&1 != 0 }

// operands returns a comparison's sides, with a constant on the right.
func operands(e sql.Expression) (left, right sql.Expression, o outcomes) {
	if o = outcomesOf(e); o == 0 {
		return nil, nil, 0
	}
	left, right = e.Children()[0], e.Children()[1]
	if isConstant(left) {
		return right, left, o&equal | o&less<<2 | o&greater>>2
	}
	return left, right, o
}

// interval is the condition least <= operand <= most.
type interval struct {
	condition, operand sql.Expression
	least, most        int64
}

// intervalOf reads a comparison between a number or a time and a constant.
func (r *run) intervalOf(e sql.Expression) (in interval, ok bool) {
	left, right, o := operands(e)
	if o == 0 || divides(left) || divides(right) {
		return in, false
	}
	f := r.formOf(r.ctx, left)
	value, ok := r.constant(right)
	if !ok || f.class == text || !r.comparesAs(f, left, right) {
		return in, false
	}
	floor, whole, ok := r.floorIn(f, value)
	if !ok || floor == math.MinInt64 || floor == math.MaxInt64 {
		return in, false
	}
	in = interval{e, left, math.MinInt64, math.MaxInt64}
	included := int64(bit(whole && o&equal != 0))
	if o&less == 0 {
		in.least = floor + 1 - included
	}
	if o&greater == 0 {
		in.most = floor - int64(bit(whole)) + included
	}
	return in, true
}

// floorIn returns the greatest value of the form that is at most the constant, and whether they are equal.
func (r *run) floorIn(f *form, value any) (floor int64, whole, ok bool) {
	var n int64
	unit := int64(1)
	if f.class == number {
		_, exponent, _ := digitsOf(value)
		scale := max(f.scale, -exponent)
		if scale > maxScale {
			return 0, false, false
		}
		n, ok = scaled(value, scale)
		unit = codec.PowersOfTen[scale-f.scale]
	} else if n, ok = microsOf(r.ctx, value); f.class == date {
		unit = microsPerDay
	}
	return n/unit - int64(bit(n%unit < 0)), n%unit == 0, ok
}

// intervalsOf picks out the conditions that bound a column, and joins those on the same one.
func (r *run) intervalsOf(conditions []sql.Expression) (intervals []interval, others []sql.Expression) {
	for _, e := range conditions {
		in, ok := r.intervalOf(e)
		field, plain := in.operand.(*expression.GetField)
		if !ok || !plain {
			others = append(others, e)
			continue
		}
		i := slices.IndexFunc(intervals, func(earlier interval) bool { return columnsOf(earlier.operand).Contains(idOf(field)) })
		if i < 0 {
			intervals = append(intervals, in)
			continue
		}
		joined := &intervals[i]
		joined.condition = expression.NewAnd(joined.condition, e)
		joined.least, joined.most = max(joined.least, in.least), min(joined.most, in.most)
	}
	return intervals, others
}

func (w *worker) inInterval(in interval, want bool) selector {
	if in.least > in.most {
		in.least, in.most, want = math.MinInt64, math.MaxInt64, !want
	}
	k := w.kernel(in.operand)
	return func(b *batch) ([]int32, error) {
		c, err := k.typed(b)
		if err != nil {
			return nil, err
		}
		return dropNulls(w.between(c.Ints, in.least, in.most, want), c.Nulls), nil
	}
}

// between returns the rows whose value is within the bounds, or those whose value is not.
func (a *arena) between(values []int64, least, most int64, want bool) []int32 {
	out, n, span := (*[batchRows]int32)(a.rows.get(batchRows)), 0, uint64(most-least)
	if !want {
		if span == math.MaxUint64 {
			return out[:0]
		}
		// What lies outside an interval is an interval too, once the numbers wrap around.
		least, span = most+1, math.MaxUint64-span-1
	}
	for i, v := range values {
		out[n&(batchRows-1)] = int32(i)
		n += bit(uint64(v-least) <= span)
	}
	return out[:n]
}

func (w *worker) comparison(e sql.Expression, want bool) selector {
	if in, ok := w.intervalOf(e); ok {
		return w.inInterval(in, want)
	}
	left, right, o := operands(e)
	if o == 0 {
		return nil
	}
	if !want {
		o ^= less | equal | greater
	}
	f := w.formOf(w.ctx, left)
	value, constant := w.constant(right)
	if constant && f.class == text && value != nil && w.comparesAs(f, left, right) {
		if v, ok := f.unbox(w.ctx, value); ok {
			var key []byte
			other := f.sortKey(nil, v.Text)
			return w.textTest(w.kernel(left), true, nil, func(s string) bool {
				key = f.sortKey(key[:0], s)
				return o.has(bytes.Compare(key, other))
			})
		}
	}
	// A double is compared with any constant number as a double.
	if !constant || f.class != float || w.formOf(w.ctx, right).class != number || divides(right) {
		if f = w.common(w.ctx, left, right); f == nil {
			return nil
		}
	}
	lk, rk, order := w.convert(left, f, w.kernel), w.convert(right, f, w.kernel), &comparer{form: f}
	return func(b *batch) ([]int32, error) {
		l, r, err := both(lk, rk, b)
		if err != nil {
			return nil, err
		}
		rows := w.rows.get(b.n)
		switch f.class {
		case float:
			rows = compareAll(rows, l.Floats(), r.Floats(), o)
		case text:
			rows = slices.DeleteFunc(append(rows[:0], everyRow[:b.n]...), func(row int32) bool {
				return !o.has(order.texts(l.Text(int(row)), r.Text(int(row))))
			})
		default:
			rows = compareAll(rows, l.Ints, r.Ints, o)
		}
		return dropNulls(dropNulls(rows, l.Nulls), r.Nulls), nil
	}
}

func compareAll[T int64 | float64](out []int32, left, right []T, o outcomes) []int32 {
	right, n := right[:len(left)], 0
	for i, l := range left {
		out[n] = int32(i)
		n += int(o>>((bit(l >= right[i])+bit(l > right[i]))&7)) & 1
	}
	return out[:n]
}

// comparer orders values of one form, NULL first. It belongs to one goroutine.
type comparer struct {
	*form
	ctx         *sql.Context
	left, right []byte
	err         error
}

func (c *comparer) texts(a, b string) int {
	if a == b {
		return 0
	}
	c.left, c.right = c.sortKey(c.left[:0], a), c.sortKey(c.right[:0], b)
	return bytes.Compare(c.left, c.right)
}

func (c *comparer) compare(a *column, i int, b *column, j int) int {
	switch aNull, bNull := a.isNull(i), b.isNull(j); {
	case aNull || bNull:
		return bit(bNull) - bit(aNull)
	case a.boxed != nil || b.boxed != nil:
		order, err := c.SQL.Compare(c.ctx, c.box(a, i), c.box(b, j))
		c.err = cmp.Or(c.err, err)
		return order
	case c.class == text:
		return c.texts(a.Text(i), b.Text(j))
	case c.class == float:
		return cmp.Compare(a.Floats()[i], b.Floats()[j])
	}
	return cmp.Compare(a.Ints[i], b.Ints[j])
}
