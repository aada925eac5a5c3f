package mend

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/hash"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// losesDigits reports whether go-mysql-server would compare a with b inexactly: it rounds to a
// DECIMAL column's scale, and takes doubles for BIGINT with BIGINT UNSIGNED.
func losesDigits(a, b sql.Type) bool {
	if decimal, ok := a.(sql.DecimalType); ok {
		other, exact := b.(sql.DecimalType)
		return exact && other.Scale() > decimal.Scale() || types.IsFloat(b) || types.IsText(b)
	}
	return a == types.Uint64 && b == types.Int64 || a == types.Int64 && b == types.Uint64
}

// exactly returns e as a decimal that rounds nothing, if it loses digits against one of others.
func exactly(ctx *sql.Context, e sql.Expression, others []sql.Expression) (_ sql.Expression, changed bool) {
	t := e.Type(ctx)
	if t != types.InternalDecimalType && slices.ContainsFunc(others, func(other sql.Expression) bool { return losesDigits(t, other.Type(ctx)) }) {
		return retype(ctx, e, types.InternalDecimalType), true
	}
	return e, false
}

// mendComparison returns nil for a comparison that is right.
func mendComparison(ctx *sql.Context, e sql.Expression) (sql.Expression, error) {
	operands := e.Children()
	if len(operands) == 2 && slices.ContainsFunc(operands, func(e sql.Expression) bool { return types.IsJSON(e.Type(ctx)) }) {
		return &jsonComparison{e}, nil
	}
	if _, nullSafe := e.(*expression.NullSafeEquals); nullSafe && allOf(ctx, operands, types.IsTextOnly) {
		t := types.CreateLongText(Collation(ctx, operands[0], operands[1]))
		return e.WithChildren(ctx, retype(ctx, operands[0], t), retype(ctx, operands[1], t))
	}
	var mended []sql.Expression
	for i, operand := range operands {
		if exact, changed := exactly(ctx, operand, operands); changed {
			if mended == nil {
				mended = slices.Clone(operands)
			}
			mended[i] = exact
		}
	}
	if mended == nil {
		return nil, nil
	}
	return e.WithChildren(ctx, mended...)
}

// exactIn is IN with a subquery of another numeric type, to which go-mysql-server rounds the value.
type exactIn struct{ sql.Expression }

func mendInSubquery(ctx *sql.Context, in *plan.InSubquery) sql.Expression {
	_, subquery := in.RightChild.(*plan.Subquery)
	if !subquery || !allOf(ctx, in.Children(), types.IsInteger, types.IsDecimal, types.IsFloat, types.IsNullType) || in.Left().Type(ctx).Equals(in.Right().Type(ctx)) {
		return nil
	}
	return exactIn{in}
}

func (e exactIn) WithChildren(ctx *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return exactIn{plan.NewInSubquery(ctx, children[0], children[1])}, nil
}

func (e exactIn) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	in := e.Expression.(*plan.InSubquery)
	v, err := in.LeftChild.Eval(ctx, row)
	if err != nil {
		return nil, err
	}
	t := in.RightChild.Type(ctx)
	if converted, _, err := t.Convert(ctx, v); err == nil {
		if order, err := types.InternalDecimalType.Compare(ctx, v, converted); order == 0 || err != nil {
			return plan.NewInSubquery(ctx, expression.NewLiteral(converted, t), in.RightChild).Eval(ctx, row)
		}
	}
	// No value of that type equals this one.
	values, err := in.RightChild.(*plan.Subquery).HashMultiple(ctx, row)
	if err != nil {
		return nil, err
	}
	null, err := hash.HashOf(ctx, nil, sql.Row{nil})
	if _, missing := values.Get(null); missing != nil {
		return false, err
	}
	return nil, err
}

func mendIn(ctx *sql.Context, in *expression.InTuple) (sql.Expression, error) {
	if set := asSet(ctx, in); set != nil {
		return set, nil
	}
	if left, changed := exactly(ctx, in.Left(), in.Right().Children()); changed {
		return in.WithChildren(ctx, left, in.Right())
	}
	return nil, nil
}

// mendHashedIn corrects the type under which a list is hashed, which comes from its first element.
func mendHashedIn(ctx *sql.Context, in *expression.HashInTuple) (sql.Expression, error) {
	left, list := in.Left(), in.Right().(expression.Tuple)
	if set := asSet(ctx, expression.NewInTuple(left, list)); set != nil {
		return set, nil
	}
	t := left.Type(ctx)
	all := func(is func(sql.Type) bool) bool {
		return is(t) && !slices.ContainsFunc(list, func(e sql.Expression) bool { return !is(e.Type(ctx)) && !types.IsNullType(e.Type(ctx)) })
	}
	switch {
	case all(types.IsTextOnly), all(types.IsInteger):
		list = slices.Clone(list)
		list[0] = retype(ctx, list[0], t)
		return expression.NewHashInTuple(ctx, left, list)
	case all(types.IsDecimal):
		return expression.NewHashInTuple(ctx, retype(ctx, left, types.InternalDecimalType), list)
	case types.IsInteger(t), types.IsDecimal(t):
		left, _ = exactly(ctx, left, list)
		return expression.NewInTuple(left, list), nil
	}
	return nil, nil
}

// mendJoinKeys makes a hash join find values that are equal though they are not the same.
func mendJoinKeys(ctx *sql.Context, n *plan.HashLookup) sql.Node {
	left, right := []sql.Expression{n.LeftProbeKey}, []sql.Expression{n.RightEntryKey}
	if tuple, ok := n.LeftProbeKey.(expression.Tuple); ok {
		left, right = slices.Clone(tuple), slices.Clone(n.RightEntryKey.Children())
	}
	changed := false
	for i := range min(len(left), len(right)) {
		pair := []sql.Expression{left[i], right[i]}
		var t sql.Type
		switch {
		case allOf(ctx, pair, types.IsTextOnly):
			t = types.CreateLongText(Collation(ctx, left[i], right[i]))
		case len(left) == 1 || left[i].Type(ctx).Equals(right[i].Type(ctx)):
			continue
		case allOf(ctx, pair, types.IsInteger, types.IsDecimal):
			t = types.InternalDecimalType
		case allOf(ctx, pair, types.IsTime):
			t = types.DatetimeMaxPrecision
		default:
			// The join's condition is checked again, so a key may leave a part out.
			left[i], right[i], changed = noPart, noPart, true
			continue
		}
		left[i], right[i], changed = joinKey(left[i], t), joinKey(right[i], t), true
	}
	if !changed {
		return n
	}
	return plan.NewHashLookup(ctx, n.Child, expression.Tuple(right), expression.Tuple(left), n.JoinType)
}

var noPart = expression.NewLiteral(int64(0), types.Int64)

// joinKey turns values into bytes that are equal where the values are, as a type compares them.
func joinKey(e sql.Expression, t sql.Type) sql.Expression {
	return &coerced{e, types.LongBlob, func(ctx *sql.Context, v any, from sql.Type) (_ any, err error) {
		collation := sql.Collation_binary
		if text, ok := t.(sql.StringType); ok {
			collation = text.Collation()
			v, err = textOf(ctx, v, from)
		}
		if err != nil {
			return nil, err
		}
		return appendValue(ctx, []byte{}, v, collation)
	}}
}

// Collation returns the one under which two texts are compared.
func Collation(ctx *sql.Context, left, right sql.Expression) sql.CollationID {
	leftCollation, leftRank := sql.GetCoercibility(ctx, left)
	rightCollation, rightRank := sql.GetCoercibility(ctx, right)
	collation, _ := sql.ResolveCoercibility(leftCollation, leftRank, rightCollation, rightRank)
	return collation
}
