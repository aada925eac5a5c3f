package mend

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/budget"
)

// count charges the statement for an expression's value, in place of its last one.
func count(ctx *sql.Context, e sql.Expression, v any) error {
	if size := budget.OfValue(v); size >= budget.Noticeable {
		return budget.Of(ctx).Renew(e).Add(ctx, size)
	}
	return nil
}

// needsCounting reports whether a call may return a copy of a large argument that nothing else counts.
func needsCounting(ctx *sql.Context, call sql.Expression) bool {
	switch call.(type) {
	case *bounded:
		return false
	case *expression.Convert:
		return types.IsText(call.Type(ctx))
	}
	t := call.Type(ctx)
	return (types.IsText(t) || types.IsJSON(t)) && len(call.Children()) > 0
}

// counted is a call whose result counts against the budget.
type counted struct{ sql.Expression }

var _ sql.CollationCoercible = (*counted)(nil)

func (c *counted) Children() []sql.Expression { return []sql.Expression{c.Expression} }

func (c *counted) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	if again, ok := children[0].(*counted); ok {
		return again, nil
	}
	return &counted{children[0]}, nil
}

func (c *counted) CollationCoercibility(ctx *sql.Context) (sql.CollationID, byte) {
	return sql.GetCoercibility(ctx, c.Expression)
}

func (c *counted) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	v, err := c.Expression.Eval(ctx, row)
	if err != nil {
		return nil, err
	}
	return v, count(ctx, c, v)
}
