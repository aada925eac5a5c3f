package mend

import (
	"math"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/planner/exact"
)

// coerced is a conversion that MySQL makes without being asked.
type coerced struct {
	sql.Expression
	typ     sql.Type
	convert func(ctx *sql.Context, v any, from sql.Type) (any, error)
}

func (c *coerced) Type(*sql.Context) sql.Type { return c.typ }
func (c *coerced) Children() []sql.Expression { return []sql.Expression{c.Expression} }

func (c *coerced) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return &coerced{children[0], c.typ, c.convert}, nil
}

func (c *coerced) CollationCoercibility(ctx *sql.Context) (sql.CollationID, byte) {
	const implicit, numeric = 2, 5
	if isBytes(c.typ) {
		return sql.Collation_binary, implicit
	}
	if types.IsText(c.typ) && hasLabels(c.Expression.Type(ctx)) {
		return sql.GetCoercibility(ctx, c.Expression)
	}
	if types.IsText(c.typ) {
		return ctx.GetCollation(), numeric
	}
	return sql.Collation_binary, numeric
}

func (c *coerced) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	v, err := c.Expression.Eval(ctx, row)
	if v == nil || err != nil {
		return nil, err
	}
	return c.convert(ctx, v, c.Expression.Type(ctx))
}

func isTemporal(t sql.Type) bool { return types.IsTime(t) || types.IsTimespan(t) }

// textOf is CAST(v AS CHAR).
func textOf(ctx *sql.Context, v any, t sql.Type) (string, error) {
	if isTemporal(t) || types.IsFloat(t) {
		text, err := codec.Show(ctx, nil, v, t)
		return string(text), err
	}
	text, _, err := types.ConvertToCollatedString(ctx, v, t)
	return text, err
}

// A coercion returns an operand as it is unless go-mysql-server would convert it wrongly.
type coercion func(*sql.Context, sql.Expression) sql.Expression

func asText(ctx *sql.Context, e sql.Expression) sql.Expression {
	if t := e.Type(ctx); !isTemporal(t) && !types.IsFloat(t) {
		return asLabel(ctx, e)
	}
	return &coerced{e, types.CreateLongText(ctx.GetCollation()), func(ctx *sql.Context, v any, from sql.Type) (any, error) { return textOf(ctx, v, from) }}
}

// asJSON writes a DATE without a time of day.
func asJSON(ctx *sql.Context, e sql.Expression) sql.Expression {
	if types.IsDateType(e.Type(ctx)) {
		return asText(ctx, e)
	}
	return asLabel(ctx, e)
}

// asNumber reads the digits of a date or a time.
func asNumber(ctx *sql.Context, e sql.Expression) sql.Expression {
	t := e.Type(ctx)
	if !isTemporal(t) {
		return e
	}
	var number sql.Type = types.Int64
	if datetime, ok := t.(sql.DatetimeType); ok && datetime.Precision() > 0 {
		number = decimalWith(datetime.Precision())
	}
	return &coerced{e, number, func(ctx *sql.Context, v any, from sql.Type) (any, error) {
		text, err := textOf(ctx, v, from)
		if err != nil {
			return nil, err
		}
		digits, _, err := apd.NewFromString(text[:1] + separators.Replace(text[1:]))
		if err != nil {
			return nil, err
		}
		v, _, err = number.Convert(ctx, digits)
		return v, err
	}}
}

// asOwnNumber copies a DECIMAL, which FLOOR and CEIL would change in the row that it came from.
func asOwnNumber(ctx *sql.Context, e sql.Expression) sql.Expression {
	if !types.IsDecimal(e.Type(ctx)) {
		return asNumber(ctx, e)
	}
	return &coerced{e, e.Type(ctx), func(_ *sql.Context, v any, _ sql.Type) (any, error) {
		if d, ok := v.(*apd.Decimal); ok {
			if d.NumDigits()+int64(d.Exponent) < 0 { // Rounding in place loses a number below 0.1, and a half rounds alike.
				return apd.New(5*int64(d.Sign()), -1), nil
			}
			return new(apd.Decimal).Set(d), nil
		}
		return v, nil
	}}
}

var separators = strings.NewReplacer("-", "", ":", "", " ", "")

// asInteger rounds a DOUBLE's halves to even.
func asInteger(ctx *sql.Context, e sql.Expression) sql.Expression {
	if e.Type(ctx) != types.Float64 {
		return asNumber(ctx, e)
	}
	return &coerced{e, types.Float64, func(_ *sql.Context, v any, _ sql.Type) (any, error) {
		if f, ok := v.(float64); ok {
			return math.RoundToEven(f), nil
		}
		return v, nil
	}}
}

// asDate reads a number as the digits of a date.
func asDate(ctx *sql.Context, e sql.Expression) sql.Expression {
	if !types.IsInteger(e.Type(ctx)) {
		return asLabel(ctx, e)
	}
	return &coerced{e, types.LongText, func(ctx *sql.Context, v any, from sql.Type) (any, error) { return textOf(ctx, v, from) }}
}

func converted(e sql.Expression, t sql.Type) sql.Expression {
	return &coerced{e, t, func(ctx *sql.Context, v any, _ sql.Type) (any, error) {
		through := t
		if types.IsDecimal(t) {
			through = types.InternalDecimalType
		}
		v, _, err := through.Convert(ctx, v)
		return withScale(v, t), err
	}}
}

// scaledChoice gives a choice among decimals the same scale in every row.
func scaledChoice(ctx *sql.Context, e sql.Expression) sql.Expression {
	if !types.IsDecimal(e.Type(ctx)) {
		return withItsCollation(ctx, e)
	}
	t := decimalWith(exact.Scale(ctx, e, nil))
	if _, ok := e.(*function.Coalesce); ok {
		// It converts to the type of its last decimal, which may be too narrow for the others.
		e, _ = function.NewCoalesce(ctx, changed(e.Children(), func(arg sql.Expression) sql.Expression { // It has arguments.
			return &retyped{arg, types.InternalDecimalType}
		})...)
	}
	return converted(e, t)
}

// signatureOf returns how an expression takes its operands, or nil.
func signatureOf(ctx *sql.Context, e sql.Expression) signature {
	switch e := e.(type) {
	case *expression.Convert:
		switch t := e.Type(ctx); {
		case types.IsText(t):
			return signature{asText}
		case types.IsTime(t):
			return signature{asDate}
		case t == types.Int64 || t == types.Uint64:
			return signature{asInteger}
		case types.IsJSON(t):
			return signature{intoJSON}
		case types.IsDecimal(t):
			return signature{within(t.(sql.DecimalType))}
		case types.IsFloat(t):
			return signature{asNumber}
		}
	case *sql.ColumnDefaultValue:
		if e != nil && types.IsJSON(e.OutType) {
			return signature{intoJSON}
		}
	case *expression.Like:
		return signature{asText}
	case expression.ArithmeticOp:
		_, left := e.Left().(*expression.Interval)
		if _, right := e.Right().(*expression.Interval); !left && !right {
			return signature{asNumber}
		}
	case sql.FunctionExpression:
		name := strings.ToLower(e.FunctionName())
		if (name == "ifnull" || name == "coalesce") && slices.ContainsFunc(e.Children(), func(e sql.Expression) bool { return types.IsText(e.Type(ctx)) }) {
			return signature{asText}
		}
		return signatureByName[name]
	}
	return nil
}
