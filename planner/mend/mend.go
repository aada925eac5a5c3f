// Package mend gives MySQL's answers where go-mysql-server's row engine would give others.
//
// Early mends a plan before it is optimized, and Pass afterwards. Functions
// take the place of built-in ones, and Build runs the nodes that must compare whole rows.
package mend

import (
	"cmp"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// Pass mends one optimized plan. It must see each node after its children, and each expression after its own.
type Pass struct {
	// Lenient lets UPDATE clamp a number that is out of range, as IGNORE does.
	Lenient bool
}

// Functions returns the functions that take the place of go-mysql-server's.
func Functions() []sql.Function {
	functions := slices.Concat(regexpFunctions(), intervalFunctions(), typingFunctions())
	for _, d := range slices.Concat(textFunctions, byteFunctions, clockFunctions, numberFunctions, jsonFunctions) {
		functions = append(functions, d.function())
	}
	return append(functions, sql.Function1{Name: "ntile", Fn: newTile})
}

// Expression mends an expression that stands alone.
func Expression(ctx *sql.Context, e sql.Expression) (sql.Expression, error) {
	e, _, err := Transform(ctx, e, new(Early).Expression)
	if err != nil {
		return nil, err
	}
	e, _, err = Transform(ctx, e, new(Pass).Expression)
	return e, err
}

// Transform is transform.Expr, except that an alias keeps its id.
func Transform(ctx *sql.Context, e sql.Expression, f transform.ExprFunc) (sql.Expression, transform.TreeIdentity, error) {
	alias, ok := e.(*expression.Alias)
	if !ok {
		return transform.Expr(ctx, e, f)
	}
	child, same, err := Transform(ctx, alias.Child, f)
	if err != nil {
		return nil, same, err
	}
	if !same {
		copied := *alias
		copied.Child = child
		alias = &copied
	}
	e, sameAlias, err := f(ctx, alias)
	return e, same && sameAlias, err
}

// TransformNode applies Transform to a node's own expressions.
func TransformNode(ctx *sql.Context, node sql.Node, f transform.ExprFunc) (sql.Node, transform.TreeIdentity, error) {
	holder, ok := node.(sql.Expressioner)
	if !ok {
		return node, transform.SameTree, nil
	}
	list, same := holder.Expressions(), transform.SameTree
	for i, e := range list {
		e, sameOne, err := Transform(ctx, e, f)
		if err != nil {
			return nil, same, err
		}
		if !sameOne {
			if same {
				list, same = slices.Clone(list), transform.NewTree
			}
			list[i] = e
		}
	}
	if same {
		return node, same, nil
	}
	node, err := holder.WithExpressions(ctx, list...)
	return node, same, err
}

// Expression is a transform.ExprFunc.
func (p *Pass) Expression(ctx *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
	var mended sql.Expression
	var err error
	switch e := e.(type) {
	case *expression.Literal, *expression.GetField:
	case *expression.Arithmetic:
		mended = checkOverflow(ctx, e)
	case *expression.HashInTuple:
		mended, err = mendHashedIn(ctx, e)
	case *expression.InTuple:
		mended, err = mendIn(ctx, e)
	case *plan.Subquery:
		mended = meteredSubquery(e)
	case *plan.InSubquery:
		mended = mendInSubquery(ctx, e)
	case expression.Comparer, *expression.Between:
		mended, err = mendComparison(ctx, e)
	case *expression.SetField:
		if column, ok := e.LeftChild.(*expression.GetField); ok && needsCare(column.Type(ctx), !p.Lenient) {
			mended = expression.NewSetField(column, &assigned{e.RightChild, column.Type(ctx), !p.Lenient})
		}
	case sql.WindowAdaptableExpression:
		mended = withRangeFrame(ctx, e)
	case sql.IdExpression:
	case *expression.Case, *function.If, *function.IfNull, *function.Coalesce:
		mended = scaledChoice(ctx, e)
	case sql.FunctionExpression, *expression.Convert:
		if mended = withItsCollation(ctx, e); needsCounting(ctx, e) {
			mended = &counted{cmp.Or(mended, e)}
		}
	}
	if mended == nil || err != nil {
		return e, transform.SameTree, err
	}
	return mended, transform.NewTree, nil
}

// Node is a transform.NodeFunc, for a node whose expressions have been mended.
func (p *Pass) Node(ctx *sql.Context, node sql.Node) (sql.Node, transform.TreeIdentity, error) {
	switch n := node.(type) {
	case *plan.HashLookup:
		return withMeter(ctx, mendJoinKeys(ctx, n))
	case *plan.InsertInto:
		return mendInsert(ctx, n, !p.Lenient && sql.LoadSqlMode(ctx).Strict())
	case *plan.JSONTable:
		table := *n
		table.Cols = withExactJSON(n.Cols)
		return &table, transform.NewTree, nil
	case *plan.Into:
		labelled, same, err := labelInto(ctx, n)
		if err != nil || n.Outfile != "" {
			return labelled, same, err
		}
		return withMeter(ctx, labelled)
	}
	return withMeter(ctx, node)
}

// lacksCollation reports whether t is the text type that go-mysql-server gives any computed text.
func lacksCollation(t sql.Type) bool {
	text, ok := t.(types.StringType)
	return ok && text.Collation() == sql.Collation_Default
}

// withItsCollation types computed text by the collation that it takes from its arguments, which is
// what sorting and grouping go by. It returns nil if the type is right.
func withItsCollation(ctx *sql.Context, e sql.Expression) sql.Expression {
	t := e.Type(ctx)
	if !lacksCollation(t) {
		return nil
	}
	source := e
	if cast, ok := e.(*expression.Convert); ok && types.IsTextOnly(cast.Child.Type(ctx)) {
		source = cast.Child // UNION casts its columns, which keep their collations.
	}
	collation, _ := sql.GetCoercibility(ctx, source)
	if collation == sql.Collation_Default || collation == sql.Collation_binary || collation == sql.Collation_Unspecified {
		return nil
	}
	collated, err := t.(types.StringType).WithNewCollation(collation)
	if err != nil {
		return nil
	}
	return retype(ctx, e, collated)
}

// retype returns e with the same values under another type.
func retype(ctx *sql.Context, e sql.Expression, t sql.Type) sql.Expression {
	switch e := e.(type) {
	case *expression.GetField:
		field := expression.NewGetFieldWithTable(e.Index(), int(e.TableId()), t, e.Database(), e.Table(), e.Name(), e.IsNullable(ctx))
		return field.WithId(e.Id())
	case *expression.Literal:
		return expression.NewLiteral(e.Value(), t)
	}
	return &retyped{e, t}
}

type retyped struct {
	sql.Expression
	typ sql.Type
}

var _ sql.CollationCoercible = (*retyped)(nil)

func (r *retyped) Type(*sql.Context) sql.Type { return r.typ }
func (r *retyped) Children() []sql.Expression { return []sql.Expression{r.Expression} }

func (r *retyped) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return &retyped{children[0], r.typ}, nil
}

func (r *retyped) CollationCoercibility(ctx *sql.Context) (sql.CollationID, byte) {
	_, coercibility := sql.GetCoercibility(ctx, r.Expression)
	collation, _ := r.typ.CollationCoercibility(ctx)
	return collation, coercibility
}
