// Package exact supplies SUM, AVG and COUNT(DISTINCT) with MySQL's result types, digits and
// collations. go-mysql-server's own add integers as doubles, and tell 'a' from 'A'.
//
// Start with aggregate.go. The columnar executor finishes its sums with Total, so both paths round alike.
package exact

import (
	"fmt"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"
)

// Kind tells the aggregates apart.
type Kind string

// The kinds, by their names in SQL.
const (
	Sum   Kind = "SUM"
	Avg   Kind = "AVG"
	Count Kind = "COUNT"
)

const (
	sumDigits = 22 // MySQL's room for a sum to grow
	avgDigits = 4  // div_precision_increment
)

// Aggregate is SUM, AVG or COUNT(DISTINCT).
type Aggregate struct {
	Kind     Kind
	Distinct bool
	Args     []sql.Expression
	window   *sql.WindowDefinition
	id       sql.ColumnId
}

var (
	_ sql.Aggregation        = (*Aggregate)(nil)
	_ sql.FunctionExpression = (*Aggregate)(nil)
	_ sql.CollationCoercible = (*Aggregate)(nil)
)

// Functions returns SUM and AVG, for a sql.FunctionProvider to offer ahead of the built-in ones.
func Functions() []sql.Function {
	return []sql.Function{unary(Sum), unary(Avg)}
}

func unary(kind Kind) sql.Function {
	return sql.Function1{Name: strings.ToLower(string(kind)), Fn: func(_ *sql.Context, arg sql.Expression) sql.Expression {
		distinct, isDistinct := arg.(*expression.DistinctExpression)
		if isDistinct {
			arg = distinct.Child
		}
		return &Aggregate{Kind: kind, Distinct: isDistinct, Args: []sql.Expression{arg}}
	}}
}

// CountDistinct replaces the library's COUNT(DISTINCT), which is bound without asking a provider.
// The name stays the same, because parents may find the column by it.
func CountDistinct(original *aggregation.CountDistinct) *Aggregate {
	return &Aggregate{Kind: Count, Distinct: true, Args: original.Children(), id: original.Id()}
}

// Type implements sql.Expression.
func (a *Aggregate) Type(ctx *sql.Context) sql.Type {
	if a.Kind == Count {
		return types.Int64
	}
	precision, scale, ok := digits(ctx, a.Args[0])
	if !ok {
		return types.Float64
	}
	if a.Kind == Sum {
		precision += sumDigits
	} else {
		precision, scale = precision+avgDigits, min(scale+avgDigits, types.DecimalTypeMaxScale)
	}
	return types.MustCreateDecimalType(min(precision, types.DecimalTypeMaxPrecision), scale)
}

var integerDigits = map[query.Type]uint8{
	sqltypes.Int8: 3, sqltypes.Uint8: 3, sqltypes.Int16: 5, sqltypes.Uint16: 5, sqltypes.Int24: 8, sqltypes.Uint24: 8,
	sqltypes.Int32: 10, sqltypes.Uint32: 10, sqltypes.Int64: 19, sqltypes.Uint64: 20, sqltypes.Year: 4, sqltypes.Bit: 20,
}

func digits(ctx *sql.Context, e sql.Expression) (precision, scale uint8, exact bool) {
	t := e.Type(ctx)
	if decimal, ok := t.(sql.DecimalType); ok {
		scale = uint8(Scale(ctx, e, nil))
		return decimal.Precision() - decimal.Scale() + scale, scale, true
	}
	precision, exact = integerDigits[t.Type()]
	return precision, 0, exact
}

// IsNullable implements sql.Expression.
func (a *Aggregate) IsNullable(*sql.Context) bool { return a.Kind != Count }

// Resolved implements sql.Expression.
func (a *Aggregate) Resolved() bool { return expression.ExpressionsResolved(a.Children()...) }

func (a *Aggregate) String() string {
	if a.Kind == Count {
		return aggregation.NewCountDistinct(a.Args...).String()
	}
	text := a.Args[0].String()
	if a.Distinct {
		text = "DISTINCT " + text
	}
	if a.window != nil {
		return fmt.Sprintf("%s(%s) %s", a.Kind, text, a.window)
	}
	return fmt.Sprintf("%s(%s)", a.Kind, text)
}

// Eval implements sql.Expression.
func (a *Aggregate) Eval(*sql.Context, sql.Row) (any, error) {
	return nil, aggregation.ErrEvalUnsupportedOnAggregation.New(a.Kind)
}

// Children implements sql.Expression.
func (a *Aggregate) Children() []sql.Expression {
	if a.window == nil {
		return a.Args
	}
	return append([]sql.Expression{a.Args[0]}, a.window.ToExpressions()...)
}

// WithChildren implements sql.Expression.
func (a *Aggregate) WithChildren(ctx *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	if len(children) < len(a.Args) {
		return nil, sql.ErrInvalidChildrenNumber.New(a, len(children), len(a.Args))
	}
	out := *a
	out.Args = children[:len(a.Args)]
	var err error
	if a.window != nil && len(children) > len(a.Args) {
		out.window, err = a.window.FromExpressions(ctx, children[len(a.Args):])
	}
	return &out, err
}

// Id implements sql.IdExpression.
func (a *Aggregate) Id() sql.ColumnId { return a.id }

// WithId implements sql.IdExpression.
func (a *Aggregate) WithId(id sql.ColumnId) sql.IdExpression {
	out := *a
	out.id = id
	return &out
}

// Window implements sql.WindowAdaptableExpression.
func (a *Aggregate) Window() *sql.WindowDefinition { return a.window }

// WithWindow implements sql.WindowAdaptableExpression.
func (a *Aggregate) WithWindow(_ *sql.Context, window *sql.WindowDefinition) sql.WindowAdaptableExpression {
	out := *a
	out.window = window
	return &out
}

// FunctionName implements sql.FunctionExpression.
func (a *Aggregate) FunctionName() string { return strings.ToLower(string(a.Kind)) }

// Description implements sql.FunctionExpression.
func (a *Aggregate) Description() string {
	return "returns the " + a.FunctionName() + " of the values."
}

// CollationCoercibility implements sql.CollationCoercible.
func (*Aggregate) CollationCoercibility(*sql.Context) (sql.CollationID, byte) {
	return sql.Collation_binary, 5
}
