package exact

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// Scale returns how many decimals MySQL gives an expression of an integer or DECIMAL type.
// go-mysql-server's own type says 30 for every CASE.
// fieldScale, if not nil, is asked for columns in place of their declared type.
func Scale(ctx *sql.Context, e sql.Expression, fieldScale func(*expression.GetField) int) int {
	decimal, ok := e.Type(ctx).(sql.DecimalType)
	if !ok {
		return 0
	}
	of := func(e sql.Expression) int { return Scale(ctx, e, fieldScale) }
	widest := func(choices ...sql.Expression) (scale int) {
		for _, choice := range choices {
			if choice != nil {
				scale = max(scale, of(choice))
			}
		}
		return scale
	}
	scale := int(decimal.Scale())
	switch e := e.(type) {
	case *expression.GetField:
		if fieldScale != nil {
			scale = fieldScale(e)
		}
	case *expression.Alias, *expression.UnaryMinus, *expression.Mod, *function.AbsVal, *function.Coalesce, *function.IfNull:
		scale = widest(e.Children()...)
	case *function.If:
		scale = widest(e.Children()[1:]...)
	case *function.NullIf:
		scale = of(e.Children()[0])
	case *expression.Case:
		scale = widest(e.Else)
		for _, branch := range e.Branches {
			scale = max(scale, of(branch.Value))
		}
	case *expression.Arithmetic:
		switch {
		case types.IsTime(e.LeftChild.Type(ctx)) || types.IsTime(e.RightChild.Type(ctx)):
		case e.Op == "*":
			scale = of(e.LeftChild) + of(e.RightChild)
		default:
			scale = widest(e.Children()...)
		}
	case *expression.Div:
		if !types.IsTime(e.LeftChild.Type(ctx)) {
			scale = of(e.LeftChild) + avgDigits
		}
	}
	return min(scale, types.DecimalTypeMaxScale)
}
