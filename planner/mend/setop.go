package mend

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// Outermost keeps doubles and times from becoming text in a statement that is one set operation.
// Deeper in a plan, the nodes above have been bound to the text.
func Outermost(ctx *sql.Context, node sql.Node) (sql.Node, error) {
	n, ok := node.(*plan.SetOp)
	if !ok {
		return node, nil
	}
	node, _, err := recast(ctx, n, func(ctx *sql.Context, values []sql.Expression) sql.Type {
		switch {
		case allOf(ctx, values, types.IsDateType, types.IsNullType):
			return types.Date
		case allOf(ctx, values, types.IsTime, types.IsNullType):
			return fittingDatetime(ctx, values...)
		case allOf(ctx, values, types.IsFloat, types.IsInteger, types.IsDecimal) && !allOf(ctx, values, types.IsInteger, types.IsDecimal):
			return types.Float64
		}
		return nil
	})
	return node, err
}

func allOf(ctx *sql.Context, list []sql.Expression, kinds ...func(sql.Type) bool) bool {
	return !slices.ContainsFunc(list, func(e sql.Expression) bool {
		return !slices.ContainsFunc(kinds, func(is func(sql.Type) bool) bool { return is(e.Type(ctx)) })
	})
}

func commonDecimal(ctx *sql.Context, values []sql.Expression) sql.Type {
	if !allOf(ctx, values, types.IsInteger, types.IsDecimal) || allOf(ctx, values, types.IsInteger) {
		return nil
	}
	return decimalWith(widestScale(ctx, values))
}

// recast replaces the binder's casts of a set operation's columns, where common gives a type.
func recast(ctx *sql.Context, n *plan.SetOp, common func(*sql.Context, []sql.Expression) sql.Type) (sql.Node, transform.TreeIdentity, error) {
	left, ok := n.Left().(*plan.Project)
	right, alsoOK := n.Right().(*plan.Project)
	if !ok || !alsoOK {
		return n, transform.SameTree, nil
	}
	sides, byName := [][]sql.Expression{slices.Clone(left.Projections), slices.Clone(right.Projections)}, map[string]sql.Type{}
	for i := range left.Projections {
		values := slices.Concat(beforeCast(sides[0][i]), beforeCast(sides[1][i]))
		if len(values) < len(sides) {
			continue
		}
		if t := common(ctx, values); t != nil {
			for side, value := range values {
				sides[side][i] = expression.NewAlias(ctx, sides[side][i].(sql.Nameable).Name(), converted(value, t))
			}
			byName[sides[0][i].(sql.Nameable).Name()] = t
		}
	}
	if len(byName) == 0 {
		return n, transform.SameTree, nil
	}
	node, err := n.WithChildren(ctx, plan.NewProject(ctx, sides[0], left.Child), plan.NewProject(ctx, sides[1], right.Child))
	if err != nil {
		return nil, transform.SameTree, err
	}
	node, _, err = TransformNode(ctx, node, func(ctx *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
		if key, ok := e.(*expression.GetField); ok && byName[key.Name()] != nil {
			return retype(ctx, key, byName[key.Name()]), transform.NewTree, nil
		}
		return e, transform.SameTree, nil
	})
	return node, transform.NewTree, err
}

// beforeCast returns the column, if any, that the binder has cast. Its aliases have no id.
func beforeCast(e sql.Expression) []sql.Expression {
	alias, ok := e.(*expression.Alias)
	if !ok || alias.Id() != 0 {
		return nil
	}
	if cast, ok := alias.Child.(*expression.Convert); ok {
		if field, ok := cast.Child.(*expression.GetField); ok && field.TableId() == 0 {
			return cast.Children()
		}
	}
	return nil
}
