package planner

import (
	"fmt"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/parser"
)

// go-mysql-server has no "@name := value" in expressions, and fixes a variable's type before the statement runs.
func init() {
	addFunctions(
		sql.Function2{Name: parser.AssignVariable, Fn: func(ctx *sql.Context, name, value sql.Expression) sql.Expression {
			typ := value.Type(ctx)
			return &sessionCall{parser.AssignVariable, typ, []sql.Expression{name, value}, func(ctx *sql.Context, args []any) (any, error) {
				return args[1], ctx.SetUserVariable(ctx, fmt.Sprint(args[0]), args[1], typ)
			}}
		}},
		sql.Function2{Name: parser.ReadVariable, Fn: func(ctx *sql.Context, name, variable sql.Expression) sql.Expression {
			typ := widened(variable.Type(ctx))
			return &sessionCall{parser.ReadVariable, typ, []sql.Expression{name}, func(ctx *sql.Context, args []any) (any, error) {
				_, value, err := ctx.GetUserVariable(ctx, fmt.Sprint(args[0]))
				if err == nil {
					value, _, err = typ.Convert(ctx, value)
				}
				return value, err
			}}
		}},
	)
}

// widened is the type in which MySQL reads a variable that changes while the statement runs. One that is unset reads as text.
func widened(t sql.Type) sql.Type {
	switch {
	case types.IsInteger(t):
		return types.Int64
	case types.IsFloat(t):
		return types.Float64
	case types.IsDecimal(t):
		return types.InternalDecimalType
	}
	return types.LongText
}
