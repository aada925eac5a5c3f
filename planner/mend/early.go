package mend

import (
	"slices"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// Early mends one plan before the optimizer folds its expressions or makes index ranges of them.
type Early struct {
	// computed holds the types of computed columns, with the collations and scales that the binder leaves out.
	computed map[sql.ColumnId]sql.Type
}

// Expression is a transform.ExprFunc.
func (p *Early) Expression(ctx *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
	operands := withShortNumbers(ctx, e)
	if operands == nil {
		return p.mend(ctx, e)
	}
	e, err := e.WithChildren(ctx, operands...)
	if err == nil {
		e, _, err = p.mend(ctx, e)
	}
	return e, transform.NewTree, err
}

func (p *Early) mend(ctx *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
	if other := restated(ctx, e); other != nil {
		other, _, err := Transform(ctx, other, p.Expression)
		return other, transform.NewTree, err
	}
	if trim, ok := e.(*function.Trim); ok && isBytes(trim.Type(ctx)) {
		return trimBytes(ctx, trim)
	}
	var operands []sql.Expression
	switch e := e.(type) {
	case *expression.Literal:
	case *plan.InSubquery:
		operands = labelsSought(ctx, e)
	case *expression.GetField:
		if t := p.computed[e.Id()]; t != nil && (lacksCollation(e.Type(ctx)) || lacksScale(e.Type(ctx))) {
			return retype(ctx, e, t), transform.NewTree, nil
		}
	case *aggregation.GroupConcat:
		concat := newGroupConcat(e)
		if t := concat.Type(ctx); isBytes(t) && e.Id() != 0 {
			p.note(e.Id(), t)
		}
		return concat, transform.NewTree, nil
	case sql.IdExpression:
		p.noteText(ctx, e)
	case *expression.SetField:
		if value := labelFor(ctx, e.RightChild, targetType(ctx, e.LeftChild)); !sameExpression(value, e.RightChild) {
			operands = []sql.Expression{e.LeftChild, value}
		}
	case expression.Comparer, *expression.Between:
		if operands = labelsCompared(ctx, e); operands != nil {
			break
		}
		operands = changed(e.Children(), func(operand sql.Expression) sql.Expression { return unpadded(ctx, operand) })
		if operands == nil {
			operands = forComparing(ctx, e.Children())
		} else if ready := forComparing(ctx, operands); ready != nil {
			operands = ready
		}
	default:
		if s := signatureOf(ctx, e); s != nil {
			operands = s.apply(ctx, e.Children())
		}
	}
	if operands == nil {
		return e, transform.SameTree, nil
	}
	e, err := e.WithChildren(ctx, operands...)
	return e, transform.NewTree, err
}

func (p *Early) noteText(ctx *sql.Context, e sql.IdExpression) {
	if !types.IsTextOnly(e.Type(ctx)) || e.Id() == 0 {
		return
	}
	if mended, _, err := Transform(ctx, e, new(Pass).Expression); err == nil {
		p.note(e.Id(), mended.Type(ctx))
	}
}

func lacksScale(t sql.Type) bool {
	decimal, ok := t.(sql.DecimalType)
	return ok && decimal.Scale() == types.DecimalTypeMaxScale
}

// noteScales passes on the scales that recast has given to the columns of a set operation.
func (p *Early) noteScales(ctx *sql.Context, derived *plan.SubqueryAlias) {
	if union, ok := derived.Child.(*plan.SetOp); ok && derived.Columns().Len() == len(union.Schema(ctx)) {
		schema := union.Left().Schema(ctx)
		derived.Columns().ForEach(func(id sql.ColumnId) {
			if types.IsDecimal(schema[0].Type) {
				p.note(id, schema[0].Type)
			}
			schema = schema[1:]
		})
	}
}

func (p *Early) note(id sql.ColumnId, t sql.Type) {
	if t != nil && !lacksCollation(t) {
		if p.computed == nil {
			p.computed = map[sql.ColumnId]sql.Type{}
		}
		p.computed[id] = t
	}
}

// changed applies f to a copy of the list. It returns nil if that changes nothing.
func changed(list []sql.Expression, f func(sql.Expression) sql.Expression) []sql.Expression {
	return changedAt(list, func(_ int, e sql.Expression) sql.Expression { return f(e) })
}

func changedAt(list []sql.Expression, f func(int, sql.Expression) sql.Expression) (result []sql.Expression) {
	for i, e := range list {
		if _, tuple := e.(expression.Tuple); tuple || e == nil {
			continue
		}
		if other := f(i, e); !sameExpression(other, e) {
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
	case *coerced, *assigned, *charged, *retyped, *screened, *expression.Literal, *expression.DistinctExpression:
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
	at := slices.IndexFunc(operands, isColumn)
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

// Node is a transform.NodeFunc, for a node whose expressions have been mended.
func (p *Early) Node(ctx *sql.Context, node sql.Node) (sql.Node, transform.TreeIdentity, error) {
	switch n := node.(type) {
	case *plan.SubqueryAlias:
		for outer, inner := range n.ScopeMapping {
			if field, ok := inner.(sql.IdExpression); ok {
				p.note(outer, p.computed[field.Id()])
			}
		}
		p.noteScales(ctx, n)
	case *plan.InsertInto:
		return labelValues(ctx, n)
	case *plan.JSONTable:
		table := *n
		table.DataExpr = asDocument(ctx, n.DataExpr)
		return &table, transform.TreeIdentity(sameExpression(table.DataExpr, n.DataExpr)), nil
	case *plan.SetOp:
		return recast(ctx, n, commonDecimal)
	case *plan.Filter:
		if terms := changedTerms(ctx, n.Expression); terms != nil {
			return plan.NewFilter(ctx, expression.JoinAnd(terms...), n.Child), transform.NewTree, nil
		}
	case *plan.Project:
		if readsGroups(n.Child) {
			return TransformNode(ctx, n, hideVariable)
		}
	}
	return node, transform.SameTree, nil
}

// changedTerms keeps NOT IN from becoming an anti join where it may meet NULL, which those ignore.
// It returns nil if the condition has no such term.
func changedTerms(ctx *sql.Context, condition sql.Expression) (changed []sql.Expression) {
	terms := expression.SplitConjunction(ctx, condition)
	for i, term := range terms {
		if not, ok := term.(*expression.Not); ok {
			if in, ok := not.Child.(*plan.InSubquery); ok && mayMeetNull(ctx, in) {
				terms[i], changed = expression.NewIsFalse(in), terms
			}
		}
	}
	return changed
}

func mayMeetNull(ctx *sql.Context, in *plan.InSubquery) bool {
	subquery, ok := in.RightChild.(*plan.Subquery)
	return ok && (in.LeftChild.IsNullable(ctx) || slices.ContainsFunc(subquery.Query.Schema(ctx), func(c *sql.Column) bool { return c.Nullable }))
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
