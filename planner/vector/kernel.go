package vector

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/planner/exact"
	"github.com/ebbdb/ebb/planner/mend"
)

// kernel computes an expression, in its form, for each row of a batch. It belongs to one worker.
// In the expressions of a columnar plan, a field's index is its column's id.
type kernel func(*batch) (*column, error)

func idOf(field *expression.GetField) sql.ColumnId { return sql.ColumnId(field.Index()) }

func inspect(e sql.Expression, visit func(sql.Expression)) {
	if e == nil {
		return
	}
	visit(e)
	for _, child := range e.Children() {
		inspect(child, visit)
	}
}

func columnsOf(exprs ...sql.Expression) (ids sql.ColSet) {
	for _, e := range exprs {
		inspect(e, func(e sql.Expression) {
			if field, ok := e.(*expression.GetField); ok {
				ids.Add(idOf(field))
			}
		})
	}
	return ids
}

// isVolatile reports whether e may give another value each time it is evaluated.
func isVolatile(e sql.Expression) (volatile bool) {
	inspect(e, func(e sql.Expression) {
		switch e.(type) {
		case *function.Rand, function.UUIDFunc, *function.UUIDFunc, *function.UUIDShortFunc, *function.RandomBytes:
			volatile = true
		}
	})
	return volatile
}

func isConstant(e sql.Expression) bool { return columnsOf(e).Empty() && !isVolatile(e) }

func (q *query) form(id sql.ColumnId) *form { return q.forms[id] }

func (q *query) formOf(ctx *sql.Context, e sql.Expression) *form {
	if field, ok := e.(*expression.GetField); ok {
		return q.form(idOf(field))
	}
	t := e.Type(ctx)
	// Mending gives computed text its collation, and arithmetic its sign.
	if _, arithmetic := e.(*expression.Arithmetic); arithmetic && types.IsInteger(t) || types.IsTextOnly(t) {
		t = mended(ctx, e).Type(ctx)
	}
	if t == types.Boolean {
		return &booleanForm
	}
	f := formOf(t)
	if f.isDecimal() {
		f = f.withScale(exact.Scale(ctx, e, func(field *expression.GetField) int { return q.form(idOf(field)).scale }))
	}
	return &f
}

// mended returns e as the general path evaluates it.
func mended(ctx *sql.Context, e sql.Expression) sql.Expression {
	if out, err := mend.Expression(ctx, e); err == nil {
		return out
	}
	return e // Mending only fails on a constant, which will fail again.
}

// constant evaluates e if it has one value for the whole statement.
func (r *run) constant(e sql.Expression) (value any, ok bool) {
	if !isConstant(e) {
		return nil, false
	}
	value, err := mended(r.ctx, e).Eval(r.ctx, nil)
	return value, err == nil
}

// evaluator compiles a whole expression. Where its kernels cannot do a batch, it goes row by row.
func (w *worker) evaluator(e sql.Expression) kernel {
	fast := w.kernel(e)
	if _, plain := e.(*expression.GetField); plain {
		return fast
	}
	return orElse(fast, w.rowByRow(e))
}

func orElse[T any](fast, slow func(*batch) (T, error)) func(*batch) (T, error) {
	return func(b *batch) (T, error) {
		out, err := fast(b)
		if err == errSlow { //nolint:errorlint // It is never wrapped.
			return slow(b)
		}
		return out, err
	}
}

func (w *worker) kernel(e sql.Expression) kernel {
	if field, ok := e.(*expression.GetField); ok {
		id := idOf(field)
		return func(b *batch) (*column, error) { return b.column(id) }
	}
	f := w.formOf(w.ctx, e)
	if value, ok := w.constant(e); ok {
		return w.repeat(f, value)
	}
	if k := w.native(e, f); k != nil {
		return k
	}
	return w.remembering(e)
}

// native returns nil if e has no kernel of its own.
func (w *worker) native(e sql.Expression, f *form) kernel {
	switch e := e.(type) {
	case *expression.Arithmetic:
		return w.arithmetic(e, e.Op, f)
	case *expression.Div:
		return w.arithmetic(e, "/", f)
	case *expression.IntDiv:
		return w.arithmetic(e, "div", f)
	case *expression.Mod:
		return w.arithmetic(e, "%", f)
	case *expression.UnaryMinus:
		if f.class == number && !types.IsUnsigned(e.Child.Type(w.ctx)) {
			return w.arithmetic(expression.NewMinus(expression.NewLiteral(int8(0), types.Int8), e.Child), "-", f)
		}
	case *expression.Case, *function.If, *function.IfNull, *function.Coalesce:
		return w.choice(branchesOf(e), f)
	case sql.FunctionExpression:
		return w.function(e, f)
	}
	if f.class != number {
		return nil
	}
	if holds := w.nativeSelector(e, true); holds != nil {
		return w.truth(holds, w.nativeSelector(e, false))
	}
	return nil
}

func (w *worker) repeat(f *form, value any) kernel {
	one := &column{}
	one.appendBoxed(w.ctx, f, value)
	var filled []int64
	return func(b *batch) (*column, error) {
		if one.Ints == nil || one.Nulls != nil {
			return w.gather(one, w.rows.zeroed(b.n), true), nil
		}
		for len(filled) < b.n {
			filled = append(filled, one.Ints[0])
		}
		return intColumn(filled[:b.n], nil), nil
	}
}

// truth turns the selectors of a condition into its value: 1, 0 or NULL.
func (w *worker) truth(holds, fails selector) kernel {
	return func(b *batch) (*column, error) {
		yes, err := holds(b)
		if err != nil {
			return nil, err
		}
		no, err := fails(b)
		if err != nil {
			return nil, err
		}
		out := intColumn(w.ints.zeroed(b.n), nil)
		for _, row := range yes {
			out.Ints[row] = 1
		}
		if len(yes)+len(no) < b.n {
			out.Nulls = w.flags.zeroed(b.n)
			for _, row := range w.others(b.n, no) {
				out.Nulls[row] = out.Ints[row] == 0
			}
		}
		return out, nil
	}
}

// typed runs a kernel whose result must not be boxed.
func (k kernel) typed(b *batch) (*column, error) {
	c, err := k(b)
	if err == nil && c.boxed != nil {
		return nil, errSlow
	}
	return c, err
}

func both(left, right kernel, b *batch) (l, r *column, err error) {
	if l, err = left.typed(b); err == nil {
		r, err = right.typed(b)
	}
	return l, r, err
}

// convertible reports whether convert can give values of one form in another.
func convertible(from, to *form) bool {
	switch {
	case from.class == number && to.class == number:
		return from.scale <= to.scale
	case from.class == ordinal && to.class == ordinal:
		return from.SQL.Equals(to.SQL)
	case from.class == text && to.class == text:
		return from.isBytes() == to.isBytes()
	}
	return from.class == to.class && from.class != opaque ||
		from.class == number && to.class == float || from.class == date && to.class == moment
}

// convert compiles e to give its values in another form.
func (w *worker) convert(e sql.Expression, to *form, compile func(sql.Expression) kernel) kernel {
	from, k := w.formOf(w.ctx, e), compile(e)
	var step func(out, in []int64) bool
	switch {
	case from.class == number && to.class == float:
		step = func(out, in []int64) bool { return toFloats(out, in, from.scale) }
	case from.class == date && to.class == moment:
		step = func(out, in []int64) bool { return scaleBy(out, in, microsPerDay) }
	case from.class == number && from.scale < to.scale:
		step = func(out, in []int64) bool { return scaleBy(out, in, codec.PowersOfTen[to.scale-from.scale]) }
	default:
		return k
	}
	if value, ok := w.constant(e); ok && to.class != float {
		return w.repeat(to, value)
	}
	return func(b *batch) (*column, error) {
		c, err := k.typed(b)
		if err != nil {
			return nil, err
		}
		out := intColumn(w.ints.get(b.n), c.Nulls)
		if !step(out.Ints, c.Ints) {
			return nil, errSlow
		}
		return out, nil
	}
}

// common returns the form in which two expressions are compared, or nil if there is none.
func (q *query) common(ctx *sql.Context, left, right sql.Expression) *form {
	l, r := q.formOf(ctx, left), q.formOf(ctx, right)
	switch {
	case divides(left) || divides(right):
	case l.class == text && r.class == text && l.collation != r.collation:
	case l.class == float && r.isDecimal() || r.class == float && l.isDecimal():
	case convertible(r, l):
		return l
	case convertible(l, r):
		return r
	}
	return nil
}

// divides reports whether a division's digits reach e's value. How many it keeps depends on what
// encloses it, so such an expression is evaluated whole.
func divides(e sql.Expression) bool {
	switch e := e.(type) {
	case *expression.Div:
		return true
	case expression.ArithmeticOp:
		return divides(e.Left()) || divides(e.Right())
	}
	return false
}
