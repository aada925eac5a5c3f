package mend

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// restated returns a predicate in other terms, or nil if go-mysql-server gets it right.
func restated(ctx *sql.Context, e sql.Expression) sql.Expression {
	switch e := e.(type) {
	case *plan.ExistsSubquery:
		if hasOneRow(e.Query.Query) {
			return expression.NewLiteral(true, types.Boolean)
		}
	case *expression.Like:
		// Of two collations that are equally strong, the binary one wins.
		left, leftRank := sql.GetCoercibility(ctx, e.LeftChild)
		right, rightRank := sql.GetCoercibility(ctx, e.RightChild)
		if leftRank == rightRank && left != right && (types.IsBinaryType(e.LeftChild.Type(ctx)) || types.IsBinaryType(e.RightChild.Type(ctx))) {
			return expression.NewLike(expression.NewBinary(asText(ctx, e.LeftChild)), expression.NewBinary(asText(ctx, e.RightChild)), e.Escape)
		}
	case *expression.InTuple:
		list, _ := e.Right().(expression.Tuple)
		if other := withOwnNumbers(ctx, e); other != nil {
			return other
		}
		if len(list) > 0 && !slices.ContainsFunc(list, func(row sql.Expression) bool { return !areTextRows(ctx, e.Left(), row) }) && asSet(ctx, e) == nil {
			return anyEqual(e.Left(), list)
		}
	case *expression.Equals, *expression.NullSafeEquals, *expression.LessThan, *expression.LessThanOrEqual, *expression.GreaterThan, *expression.GreaterThanOrEqual:
		if rows := e.Children(); areTextRows(ctx, rows[0], rows[1]) {
			return byColumn(e, rows[0].Children(), rows[1].Children())
		}
	case sql.FunctionExpression:
		return onBytes(ctx, e)
	}
	return nil
}

// hasOneRow reports whether a query aggregates without GROUP BY, which the optimizer overlooks in EXISTS.
func hasOneRow(node sql.Node) bool {
	switch n := node.(type) {
	case *plan.GroupBy:
		return len(n.GroupByExprs) == 0
	case *plan.Limit:
		return n.Limit.String() != "0" && hasOneRow(n.Child)
	case *plan.Project, *plan.Sort, *plan.Distinct:
		return hasOneRow(n.Children()[0])
	}
	return false
}

// areTextRows reports whether two rows are alike in width and hold text, whose collation go-mysql-server would ignore.
func areTextRows(ctx *sql.Context, a, b sql.Expression) bool {
	left, _ := a.(expression.Tuple)
	right, _ := b.(expression.Tuple)
	if len(left) < 2 || len(left) != len(right) {
		return false
	}
	for i, e := range left {
		if t := e.Type(ctx); types.IsTextOnly(t) || hasLabels(t) || areTextRows(ctx, e, right[i]) {
			return true
		}
	}
	return false
}

// anyEqual halves the list, so that a long one makes no deep tree.
func anyEqual(row sql.Expression, list []sql.Expression) sql.Expression {
	if half := len(list) / 2; half > 0 {
		return expression.NewOr(anyEqual(row, list[:half]), anyEqual(row, list[half:]))
	}
	return expression.NewEquals(row, list[0])
}

// byColumn spells out a comparison of rows.
func byColumn(comparison sql.Expression, left, right []sql.Expression) sql.Expression {
	a, b, last := left[0], right[0], len(left) == 1
	var first sql.Expression
	ordered := true
	switch comparison.(type) {
	case *expression.Equals:
		first, ordered = expression.NewEquals(a, b), false
	case *expression.NullSafeEquals:
		first, ordered = expression.NewNullSafeEquals(a, b), false
	case *expression.LessThan:
		first = expression.NewLessThan(a, b)
	case *expression.GreaterThan:
		first = expression.NewGreaterThan(a, b)
	case *expression.LessThanOrEqual:
		if first = expression.NewLessThan(a, b); last {
			return expression.NewLessThanOrEqual(a, b)
		}
	default:
		if first = expression.NewGreaterThan(a, b); last {
			return expression.NewGreaterThanOrEqual(a, b)
		}
	}
	if last {
		return first
	}
	rest := byColumn(comparison, left[1:], right[1:])
	if !ordered {
		return expression.NewAnd(first, rest)
	}
	return expression.NewOr(first, expression.NewAnd(expression.NewEquals(a, b), rest))
}
