package mend

import (
	"slices"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/codec"
)

// assigned is a value on its way into a column.
type assigned struct {
	sql.Expression
	column     sql.Type
	checkRange bool
}

func needsCare(column sql.Type, checkRange bool) bool {
	return types.IsJSON(column) || types.IsTime(column) || checkRange && sql.IsNumberType(column)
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

// ForColumn readies a value that the column's type would refuse or damage: JSON with large integers,
// a date written as a number, and a time with an offset. It returns any other as it is.
func ForColumn(ctx *sql.Context, v any, column sql.Type) (any, error) {
	text, isText := v.(string)
	switch {
	case types.IsJSON(column) && isText:
		return codec.ParseJSON(text)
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

// mendInsert passes an INSERT's values through ForColumn.
func mendInsert(ctx *sql.Context, insert *plan.InsertInto) (sql.Node, transform.TreeIdentity, error) {
	schema := insert.Destination.Schema(ctx)
	project, ok := insert.Source.(*plan.Project)
	if !ok || len(project.Projections) != len(schema) {
		return insert, transform.SameTree, nil
	}
	var values []sql.Expression
	for i, column := range schema {
		if _, isDefault := project.Projections[i].(*sql.ColumnDefaultValue); !isDefault && needsCare(column.Type, false) {
			if values == nil {
				values = slices.Clone(project.Projections)
			}
			values[i] = &assigned{values[i], column.Type, false}
		}
	}
	if values == nil {
		return insert, transform.SameTree, nil
	}
	source, err := project.WithExpressions(ctx, values...)
	return insert.WithSource(source), transform.NewTree, err
}
