package mend

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/exact"
)

// withOneScale gives every branch of a DECIMAL CASE, IF, IFNULL or COALESCE the decimals of the
// widest, so that ELSE 0 shows as 0.00. It returns nil for any other expression.
func withOneScale(ctx *sql.Context, e sql.Expression) sql.Expression {
	switch e.(type) {
	case *expression.Case, *function.If, *function.IfNull, *function.Coalesce:
		if scale := exact.Scale(ctx, e, nil); types.IsDecimal(e.Type(ctx)) && scale < types.DecimalTypeMaxScale {
			return &rescaled{e, types.MustCreateDecimalType(types.DecimalTypeMaxPrecision, uint8(scale))}
		}
	}
	return nil
}

type rescaled struct {
	sql.Expression
	typ sql.DecimalType
}

func (r *rescaled) Type(*sql.Context) sql.Type { return r.typ }
func (r *rescaled) Children() []sql.Expression { return []sql.Expression{r.Expression} }

func (r *rescaled) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return &rescaled{children[0], r.typ}, nil
}

func (r *rescaled) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	v, err := r.Expression.Eval(ctx, row)
	if v == nil || err != nil {
		return nil, err
	}
	d, err := r.typ.ConvertToDecimal(v)
	if err != nil {
		return nil, err
	}
	return sql.DecimalRound(d, int32(r.typ.Scale()))
}
