package mend

import (
	"slices"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// EarlyExpression mends an expression before the optimizer folds it or makes an index range of it.
func EarlyExpression(ctx *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
	var operands []sql.Expression
	switch e := e.(type) {
	case *expression.Literal, *expression.GetField, *plan.InSubquery:
		return e, transform.SameTree, nil
	case *aggregation.GroupConcat:
		return newGroupConcat(e), transform.NewTree, nil
	case expression.Comparer, *expression.Between:
		operands = changed(e.Children(), func(operand sql.Expression) sql.Expression { return unpadded(ctx, operand) })
		if operands == nil {
			operands = forComparing(ctx, e.Children())
		} else if ready := forComparing(ctx, operands); ready != nil {
			operands = ready
		}
	default:
		if coerce := coercionFor(ctx, e); coerce != nil {
			operands = changed(e.Children(), func(operand sql.Expression) sql.Expression { return coerce(ctx, operand) })
		}
	}
	if operands == nil {
		return e, transform.SameTree, nil
	}
	e, err := e.WithChildren(ctx, operands...)
	return e, transform.NewTree, err
}

// changed applies f to a copy of the list. It returns nil if that changes nothing.
func changed(list []sql.Expression, f func(sql.Expression) sql.Expression) (result []sql.Expression) {
	for i, e := range list {
		if _, tuple := e.(expression.Tuple); tuple || e == nil {
			continue
		}
		if other := f(e); !sameExpression(other, e) {
			if result == nil {
				result = slices.Clone(list)
			}
			result[i] = other
		}
	}
	return result
}

// sameExpression does without ==, which panics for some of go-mysql-server's expressions.
func sameExpression(mended, e sql.Expression) bool {
	switch mended.(type) {
	case *coerced, *retyped, *expression.Literal:
		return mended == e
	}
	return true
}

// unpadded gives a constant that the parser padded with zeros its own precision again.
func unpadded(ctx *sql.Context, e sql.Expression) sql.Expression {
	if literal, ok := e.(*expression.Literal); ok {
		d, isDecimal := literal.Value().(*apd.Decimal)
		if t, ok := e.Type(ctx).(sql.DecimalType); ok && isDecimal && t.Scale() < types.DecimalTypeMaxScale {
			return expression.NewLiteral(d, types.CreateLiteralDecimalType(max(uint8(d.NumDigits()), t.Scale()), t.Scale()))
		}
	}
	return e
}

// forComparing readies a column and the constants that it is compared with. It returns nil if they are.
func forComparing(ctx *sql.Context, operands []sql.Expression) []sql.Expression {
	at := slices.IndexFunc(operands, func(e sql.Expression) bool { _, column := e.(*expression.GetField); return column })
	if at < 0 {
		return nil
	}
	t := operands[at].Type(ctx)
	if types.IsTime(t) {
		return changed(operands, func(e sql.Expression) sql.Expression {
			if literal, ok := e.(*expression.Literal); ok && types.IsInteger(literal.Type(ctx)) {
				if digits, err := ForColumn(ctx, literal.Value(), t); err == nil && digits != literal.Value() {
					return expression.NewLiteral(digits, types.LongText)
				}
			}
			return e
		})
	}
	if !types.IsInteger(t) && !types.IsDecimal(t) || !slices.ContainsFunc(operands, func(e sql.Expression) bool { return isFinerThan(ctx, e, t) }) {
		return nil
	}
	// An index range would round the constant. This is no longer a column, so it gets none.
	operands = slices.Clone(operands)
	operands[at] = &retyped{operands[at], types.InternalDecimalType}
	return operands
}

// isFinerThan reports whether e is, or lists, a constant with more decimals than a column has.
func isFinerThan(ctx *sql.Context, e sql.Expression, column sql.Type) bool {
	switch e := e.(type) {
	case expression.Tuple, *expression.UnaryMinus:
		return slices.ContainsFunc(e.Children(), func(e sql.Expression) bool { return isFinerThan(ctx, e, column) })
	case *expression.Literal:
		if t := e.Type(ctx); e.Value() == nil || !types.IsDecimal(t) && !types.IsFloat(t) && !types.IsTextOnly(t) {
			return false
		}
		value, _, _ := types.InternalDecimalType.Convert(ctx, e.Value())
		d, ok := value.(*apd.Decimal)
		if !ok || d == nil {
			return false
		}
		var reduced apd.Decimal
		reduced.Reduce(d)
		if decimal, ok := column.(sql.DecimalType); ok {
			return -reduced.Exponent > int32(decimal.Scale())
		}
		return reduced.Exponent < 0 && types.IsTextOnly(e.Type(ctx))
	}
	return false
}

// EarlyNode mends a node before it is optimized.
func EarlyNode(ctx *sql.Context, node sql.Node) (sql.Node, transform.TreeIdentity, error) {
	switch n := node.(type) {
	case *plan.SetOp:
		return alignDecimals(ctx, n)
	case *plan.Project:
		if readsGroups(n.Child) {
			return transform.OneNodeExpressions(ctx, n, hideVariable)
		}
	}
	return node, transform.SameTree, nil
}

// alignDecimals gives the two sides of a set operation the same scale, where the binder casts both to DECIMAL.
func alignDecimals(ctx *sql.Context, n *plan.SetOp) (sql.Node, transform.TreeIdentity, error) {
	left, ok := n.Left().(*plan.Project)
	right, alsoOK := n.Right().(*plan.Project)
	if !ok || !alsoOK {
		return n, transform.SameTree, nil
	}
	sides, same := [][]sql.Expression{slices.Clone(left.Projections), slices.Clone(right.Projections)}, transform.SameTree
	for i := range left.Projections {
		values := slices.Concat(beforeCast(ctx, sides[0][i]), beforeCast(ctx, sides[1][i]))
		if len(values) < len(sides) {
			continue
		}
		for side, value := range values {
			if scale := widestScale(ctx, values); scale < types.DecimalTypeMaxScale {
				alias, err := sides[side][i].WithChildren(ctx, scaled(value, scale))
				if err != nil {
					return nil, same, err
				}
				sides[side][i], same = alias, transform.NewTree
			}
		}
	}
	if same {
		return n, same, nil
	}
	aligned, err := n.WithChildren(ctx, plan.NewProject(ctx, sides[0], left.Child), plan.NewProject(ctx, sides[1], right.Child))
	return aligned, same, err
}

// beforeCast returns the value, if any, that the binder has cast to a DECIMAL of no particular scale.
func beforeCast(ctx *sql.Context, e sql.Expression) []sql.Expression {
	if alias, ok := e.(*expression.Alias); ok {
		if cast, ok := alias.Child.(*expression.Convert); ok && cast.Type(ctx) == types.InternalDecimalType && !types.IsFloat(cast.Child.Type(ctx)) {
			return cast.Children()
		}
	}
	return nil
}

func readsGroups(node sql.Node) bool {
	switch n := node.(type) {
	case *plan.GroupBy:
		return true
	case *plan.Having, *plan.Sort, *plan.Project:
		return readsGroups(n.Children()[0])
	}
	return false
}

// hideVariable keeps the check of ONLY_FULL_GROUP_BY from taking @v, @@v or NOW() for a column.
func hideVariable(_ *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
	switch e.(type) {
	case *expression.UserVar, *expression.SystemVar, sql.FunctionExpression:
		if len(e.Children()) == 0 {
			return &variable{e}, transform.NewTree, nil
		}
	}
	return e, transform.SameTree, nil
}

// variable has a constant for a child, since that check refuses every other leaf.
type variable struct{ sql.Expression }

var placeholder = []sql.Expression{expression.NewLiteral(nil, types.Null)}

func (*variable) Children() []sql.Expression { return placeholder }
func (*variable) IsNonDeterministic() bool   { return true }

func (v *variable) WithChildren(*sql.Context, ...sql.Expression) (sql.Expression, error) {
	return v, nil
}

func (v *variable) CollationCoercibility(ctx *sql.Context) (sql.CollationID, byte) {
	return sql.GetCoercibility(ctx, v.Expression)
}
