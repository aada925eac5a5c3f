package mend

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// hasLabels reports whether go-mysql-server holds as numbers what is text in all but numeric contexts.
func hasLabels(t sql.Type) bool { return types.IsEnum(t) || types.IsSet(t) }

// asLabel reads an ENUM or a SET as text.
func asLabel(ctx *sql.Context, e sql.Expression) sql.Expression {
	if !e.Resolved() || !hasLabels(e.Type(ctx)) {
		return e
	}
	if distinct, ok := e.(*expression.DistinctExpression); ok {
		return expression.NewDistinctExpression(asLabel(ctx, distinct.Child))
	}
	collation, _ := e.Type(ctx).CollationCoercibility(ctx)
	return &coerced{e, types.CreateLongText(collation), func(ctx *sql.Context, v any, from sql.Type) (any, error) {
		if label, ok := v.(string); ok {
			return label, nil
		}
		return textOf(ctx, v, from)
	}}
}

// labelFor readies a value for a column or a variable. A nil type takes any value.
func labelFor(ctx *sql.Context, e sql.Expression, to sql.Type) sql.Expression {
	switch e.(type) {
	case *expression.Wrapper, *sql.ColumnDefaultValue:
		return e
	}
	if !e.Resolved() || !hasLabels(e.Type(ctx)) || to != nil && (types.IsNumber(to) || to.Equals(e.Type(ctx))) {
		return e
	}
	return asLabel(ctx, e)
}

// targetType returns the type of what is assigned to, or nil for a variable that has none.
func targetType(ctx *sql.Context, target sql.Expression) sql.Type {
	if _, untyped := target.(*expression.UserVar); untyped || !target.Resolved() {
		return nil
	}
	return target.Type(ctx)
}

// labelValues readies the rows of INSERT … VALUES.
func labelValues(ctx *sql.Context, insert *plan.InsertInto) (sql.Node, transform.TreeIdentity, error) {
	values, ok := insert.Source.(*plan.Values)
	if !ok {
		return insert, transform.SameTree, nil
	}
	schema, mended, same := insert.Destination.Schema(ctx), *values, transform.SameTree
	for n, tuple := range values.ExpressionTuples {
		labelled := changedAt(tuple, func(i int, e sql.Expression) sql.Expression {
			if !e.Resolved() || sameExpression(labelFor(ctx, e, nil), e) {
				return e
			}
			if i < len(insert.ColumnNames) {
				i = schema.IndexOfColName(insert.ColumnNames[i])
			}
			if i < 0 || i >= len(schema) {
				return e
			}
			return labelFor(ctx, e, schema[i].Type)
		})
		if labelled != nil {
			if same {
				mended.ExpressionTuples, same = slices.Clone(values.ExpressionTuples), transform.NewTree
			}
			mended.ExpressionTuples[n] = labelled
		}
	}
	if same {
		return insert, same, nil
	}
	return insert.WithSource(&mended), same, nil
}

// labelInto readies the row of SELECT … INTO.
func labelInto(ctx *sql.Context, into *plan.Into) (sql.Node, transform.TreeIdentity, error) {
	var fields []sql.Expression
	for i, column := range into.Child.Schema(ctx) {
		fields = append(fields, expression.NewGetField(i, column.Type, column.Name, column.Nullable))
	}
	fields = changedAt(fields, func(i int, e sql.Expression) sql.Expression {
		if i < len(into.IntoVars) {
			return labelFor(ctx, e, targetType(ctx, into.IntoVars[i]))
		}
		return asLabel(ctx, e)
	})
	if fields == nil {
		return into, transform.SameTree, nil
	}
	node, err := into.WithChildren(ctx, plan.NewProject(ctx, fields, into.Child))
	return node, transform.NewTree, err
}

// labelsCompared returns a comparison's operands as text, or nil where their numbers give the same
// answer. A test for equality with a constant keeps its column, and so its index.
func labelsCompared(ctx *sql.Context, e sql.Expression) []sql.Expression {
	operands := e.Children()
	if !slices.ContainsFunc(operands, func(e sql.Expression) bool { return hasLabels(e.Type(ctx)) }) || !allOf(ctx, operands, hasLabels, types.IsTextOnly) {
		return nil
	}
	switch e.(type) {
	case *expression.Equals, *expression.NullSafeEquals:
		isConstant := func(e sql.Expression) bool { return len(e.Children()) == 0 && !hasLabels(e.Type(ctx)) && !isColumn(e) }
		if operands[0].Type(ctx).Equals(operands[1].Type(ctx)) || slices.ContainsFunc(operands, isConstant) {
			return nil
		}
	}
	return changed(operands, func(e sql.Expression) sql.Expression { return asLabel(ctx, e) })
}

// labelsSought is labelsCompared for IN with a subquery.
func labelsSought(ctx *sql.Context, in *plan.InSubquery) []sql.Expression {
	subquery, ok := in.RightChild.(*plan.Subquery)
	if !ok || !allOf(ctx, in.Children(), hasLabels, types.IsTextOnly) || allOf(ctx, in.Children(), types.IsTextOnly) || in.Left().Type(ctx).Equals(subquery.Type(ctx)) {
		return nil
	}
	query, err := selectingLabels(ctx, subquery.Query)
	if err != nil {
		return nil
	}
	return []sql.Expression{asLabel(ctx, in.Left()), subquery.WithQuery(query)}
}

// selectingLabels makes a query of one column give it as text.
func selectingLabels(ctx *sql.Context, query sql.Node) (_ sql.Node, err error) {
	if project, ok := query.(*plan.Project); ok {
		return project.WithExpressions(ctx, asLabel(ctx, project.Projections[0]))
	}
	children := slices.Clone(query.Children())
	for i, child := range children {
		if children[i], err = selectingLabels(ctx, child); err != nil {
			return nil, err
		}
	}
	return query.WithChildren(ctx, children...)
}

func isColumn(e sql.Expression) bool {
	_, column := e.(*expression.GetField)
	return column
}
