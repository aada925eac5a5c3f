package mend

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/codec"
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
	if _, in := e.(*plan.InSubquery); in {
		return nil, nil
	}
	operands := e.Children()
	if _, nullSafe := e.(*expression.NullSafeEquals); nullSafe && types.IsTextOnly(operands[0].Type(ctx)) && types.IsTextOnly(operands[1].Type(ctx)) {
		collation := Collation(ctx, operands[0], operands[1]) // Of all comparisons, only this one ignores it.
		return e.WithChildren(ctx, &sortKey{operands[0], collation}, &sortKey{operands[1], collation})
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

func mendIn(ctx *sql.Context, in *expression.InTuple) (sql.Expression, error) {
	if left, changed := exactly(ctx, in.Left(), in.Right().Children()); changed {
		return in.WithChildren(ctx, left, in.Right())
	}
	return nil, nil
}

// mendHashedIn corrects the type under which a list is hashed, which comes from its first element.
func mendHashedIn(ctx *sql.Context, in *expression.HashInTuple) (sql.Expression, error) {
	left, list := in.Left(), in.Right().(expression.Tuple)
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

// mendJoinKeys makes a hash join find texts that are equal under their collation.
func mendJoinKeys(ctx *sql.Context, n *plan.HashLookup) sql.Node {
	left, right := []sql.Expression{n.LeftProbeKey}, []sql.Expression{n.RightEntryKey}
	if tuple, ok := n.LeftProbeKey.(expression.Tuple); ok {
		left, right = slices.Clone(tuple), slices.Clone(n.RightEntryKey.Children())
	}
	changed := false
	for i := range min(len(left), len(right)) {
		if types.IsTextOnly(left[i].Type(ctx)) && types.IsTextOnly(right[i].Type(ctx)) {
			collation := Collation(ctx, left[i], right[i])
			left[i], right[i], changed = &sortKey{left[i], collation}, &sortKey{right[i], collation}, true
		}
	}
	if !changed {
		return n
	}
	return plan.NewHashLookup(ctx, n.Child, expression.Tuple(right), expression.Tuple(left), n.JoinType)
}

// sortKey turns text into bytes that are equal where the texts are.
type sortKey struct {
	sql.Expression
	collation sql.CollationID
}

func (*sortKey) Type(*sql.Context) sql.Type   { return types.LongBlob }
func (k *sortKey) Children() []sql.Expression { return []sql.Expression{k.Expression} }

func (k *sortKey) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return &sortKey{children[0], k.collation}, nil
}

func (k *sortKey) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	v, err := k.Expression.Eval(ctx, row)
	if v == nil || err != nil {
		return nil, err
	}
	text, _, err := types.ConvertToCollatedString(ctx, v, k.Expression.Type(ctx))
	return codec.SortKey([]byte{}, uint16(k.collation), text), err
}

// Collation returns the one under which two texts are compared.
func Collation(ctx *sql.Context, left, right sql.Expression) sql.CollationID {
	leftCollation, leftRank := sql.GetCoercibility(ctx, left)
	rightCollation, rightRank := sql.GetCoercibility(ctx, right)
	collation, _ := sql.ResolveCoercibility(leftCollation, leftRank, rightCollation, rightRank)
	return collation
}
