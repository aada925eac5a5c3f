package mend

import (
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"
	"gopkg.in/src-d/go-errors.v1"

	"github.com/ebbdb/ebb/planner/codec"
)

// ErrBlankNumber is for empty text in a numeric column, which go-mysql-server would store as zero.
var ErrBlankNumber = errors.NewKind("Incorrect %s value: ''")

// assigned is a value on its way into a column.
type assigned struct {
	sql.Expression
	column     sql.Type
	checkRange bool
}

func needsCare(column sql.Type, checkRange bool) bool {
	return types.IsJSON(column) || types.IsTime(column) || types.IsGeometry(column) || checkRange && sql.IsNumberType(column)
}

func (a *assigned) Children() []sql.Expression { return []sql.Expression{a.Expression} }

func (a *assigned) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return &assigned{children[0], a.column, a.checkRange}, nil
}

func (a *assigned) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	v, err := a.Expression.Eval(ctx, row)
	if v == nil || err != nil {
		return nil, err
	}
	if _, err := refuseBlank(ctx, v, a.column); err != nil {
		return nil, err
	}
	number, ok := a.column.(sql.RoundingNumberType)
	if !ok {
		return ForColumn(ctx, v, a.column)
	}
	// go-mysql-server's UPDATE would store the nearest value in range, and say nothing.
	converted, inRange, err := number.ConvertRound(ctx, v)
	switch {
	case err != nil:
		return v, nil //nolint:nilerr // The engine converts it again, and has the better message.
	case inRange != sql.InRange:
		return nil, sql.ErrValueOutOfRange.New(v, a.column)
	}
	return converted, nil
}

func refuseBlank(_ *sql.Context, v any, column sql.Type) (any, error) {
	if text, ok := v.(string); ok && isQuantity(column) && strings.TrimSpace(text) == "" {
		return nil, ErrBlankNumber.New(column)
	}
	return v, nil
}

func isQuantity(t sql.Type) bool { return types.IsInteger(t) || types.IsDecimal(t) || types.IsFloat(t) }

// ForColumn readies a value that the column's type would refuse or damage: JSON with large integers,
// a date written as a number, and a time with an offset. It returns any other as it is.
func ForColumn(ctx *sql.Context, v any, column sql.Type) (any, error) {
	text, isText := v.(string)
	switch {
	case types.IsJSON(column):
		if text, ok := codec.AsText(v); ok {
			return codec.ReadJSON(ctx, text)
		}
	case types.IsGeometry(column):
		return v, checkStoredGeometry(v)
	case types.IsDecimal(column):
		return shortener(shortNumber).value(v), nil
	case !types.IsTime(column):
	case isText && len(text) > len(time.DateTime) && strings.ContainsAny(text[len(time.DateTime):], "+-Z"):
		if instant, err := time.Parse(time.RFC3339Nano, strings.Replace(text, " ", "T", 1)); err == nil {
			zone, err := codec.Zone(ctx)
			if err != nil {
				return nil, err
			}
			return codec.WallClock(instant, zone), nil
		}
	case types.IsInteger(types.ApproximateTypeFromValue(v)):
		digits, err := types.ConvertToString(ctx, v, types.LongText, nil)
		if len(digits) == len("20060102") || len(digits) == len("20060102150405") {
			return digits, err
		}
	}
	return v, nil
}

// mendInsert passes an INSERT's values through ForColumn, and readies labels and blanks.
func mendInsert(ctx *sql.Context, insert *plan.InsertInto, strict bool) (sql.Node, transform.TreeIdentity, error) {
	schema := insert.Destination.Schema(ctx)
	project, ok := insert.Source.(*plan.Project)
	if !ok || len(project.Projections) != len(schema) {
		return insert, transform.SameTree, nil
	}
	given := project.Child.Schema(ctx)
	_, listed := project.Child.(*plan.Values) // Its schema tells only of its first row, and Early has seen to its labels.
	values := changedAt(project.Projections, func(i int, e sql.Expression) sql.Expression {
		column := schema[i].Type
		// The analyzer has given the field the type of the column that it goes to.
		if field, ok := e.(*expression.GetField); ok && field.Index() < len(given) {
			switch from := given[field.Index()].Type; {
			case !listed && hasLabels(from):
				e = labelFor(ctx, retype(ctx, field, from), column)
			case strict && isQuantity(column) && (listed || types.IsText(from)):
				e = &coerced{field, column, refuseBlank}
			}
			if types.IsDecimal(column) {
				return shortener(shortNumber).wrap(ctx, e)
			}
		}
		if _, isDefault := e.(*sql.ColumnDefaultValue); !isDefault && needsCare(column, false) {
			return &assigned{e, column, false}
		}
		return e
	})
	if values == nil {
		return insert, transform.SameTree, nil
	}
	source, err := project.WithExpressions(ctx, values...)
	return insert.WithSource(source), transform.NewTree, err
}
