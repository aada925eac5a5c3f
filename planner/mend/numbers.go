package mend

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/exact"
)

var numberFunctions = []definition{
	{"round", 1, 2, roundedType, func(c *call) any { return c.rounded(math.RoundToEven, apd.RoundHalfUp) }},
	{"truncate", 2, 2, roundedType, func(c *call) any { return c.rounded(math.Trunc, apd.RoundDown) }},
	{"greatest", 2, math.MaxInt, extremeType, func(c *call) any { return c.extreme(1) }},
	{"least", 2, math.MaxInt, extremeType, func(c *call) any { return c.extreme(-1) }},
	{"abs", 1, 1, func(ctx *sql.Context, args []sql.Expression) sql.Type {
		if types.IsSigned(args[0].Type(ctx)) {
			return types.Int64
		}
		return nil
	}, func(c *call) any {
		n := c.integer(0)
		if n == math.MinInt64 {
			c.err = ErrOverflow.New("BIGINT", c.scalar)
		}
		return max(n, -n)
	}},
}

func decimalWith(scale int) sql.Type {
	return types.MustCreateDecimalType(types.DecimalTypeMaxPrecision, uint8(scale))
}

func roundedType(ctx *sql.Context, args []sql.Expression) sql.Type {
	switch t := args[0].Type(ctx); {
	case types.IsFloat(t), types.IsTextOnly(t):
		return types.Float64
	case !types.IsDecimal(t):
		return nil
	case len(args) == 1:
		return decimalWith(0)
	}
	scale := exact.Scale(ctx, args[0], nil)
	if literal, ok := args[1].(*expression.Literal); ok {
		converted, _, _ := types.Int64.Convert(ctx, literal.Value())
		if places, ok := converted.(int64); ok {
			scale = int(max(0, min(places, int64(scale))))
		}
	} else if _, negative := args[1].(*expression.UnaryMinus); negative {
		scale = 0
	}
	return decimalWith(scale)
}

func (c *call) rounded(float func(float64) float64, rounding apd.Rounder) any {
	var places int64
	if len(c.args) == 2 {
		places = c.integer(1)
	}
	decimal, ok := c.typ.(sql.DecimalType)
	if ok {
		scale := int64(decimal.Scale())
		d := quantized(c.decimal(0), int(max(min(places, scale), -types.DecimalTypeMaxPrecision)), rounding)
		return quantized(d, int(scale), rounding)
	}
	f, unit := c.float(0), math.Pow10(int(min(max(places, -places), 308)))
	switch {
	case places < 0:
		return float(f/unit) * unit
	case math.IsInf(f*unit, 0):
		return f
	}
	return float(f*unit) / unit
}

// quantized returns d with exactly scale decimals.
func quantized(d *apd.Decimal, scale int, rounding apd.Rounder) *apd.Decimal {
	context := apd.BaseContext.WithPrecision(uint32(d.NumDigits()) + uint32(max(0, int(d.Exponent)+scale)) + 1)
	context.Rounding = rounding
	var result apd.Decimal
	if _, err := context.Quantize(&result, d, int32(-scale)); err != nil {
		return d
	}
	result.Negative = result.Negative && !result.IsZero()
	return &result
}

func extremeType(ctx *sql.Context, args []sql.Expression) sql.Type {
	all := func(kinds ...func(sql.Type) bool) bool { return allOf(ctx, args, kinds...) }
	switch {
	case all(types.IsInteger) && !slices.ContainsFunc(args, func(e sql.Expression) bool { return e.Type(ctx) == types.Uint64 }):
		return types.Int64
	case all(types.IsInteger, types.IsDecimal):
		return decimalWith(widestScale(ctx, args))
	case all(types.IsInteger, types.IsDecimal, types.IsFloat):
		return types.Float64
	case all(types.IsTextOnly, hasLabels):
		return types.LongText
	case all(types.IsTimespan, types.IsTextOnly):
		return types.Time
	case !slices.ContainsFunc(args, func(e sql.Expression) bool { return !isDay(ctx, e) }):
		return types.Date
	case all(types.IsTime, types.IsTextOnly):
		return fittingDatetime(ctx, args...)
	}
	return nil
}

// isDay reports whether e is a DATE, or constant text that is too short to have a time of day.
func isDay(ctx *sql.Context, e sql.Expression) bool {
	if literal, ok := e.(*expression.Literal); ok {
		if text, ok := literal.Value().(string); ok {
			return len(text) <= len(time.DateOnly)
		}
	}
	return types.IsDateType(e.Type(ctx))
}

func widestScale(ctx *sql.Context, list []sql.Expression) (scale int) {
	for _, e := range list {
		scale = max(scale, exact.Scale(ctx, e, nil))
	}
	return scale
}

func (c *call) extreme(sign int) (best any) {
	t := c.typ
	if types.IsText(t) {
		collation, _ := collationOf(c.ctx, c.args)
		t = types.CreateLongText(collation)
	}
	for i := range c.values {
		if hasLabels(c.args[i].Type(c.ctx)) {
			c.values[i] = c.text(i)
		}
		v, order := c.as(i, t), sign
		if best != nil {
			var err error
			order, err = t.Compare(c.ctx, v, best)
			c.err = cmp.Or(c.err, err)
		}
		if order == sign {
			best = v
		}
	}
	return withScale(best, t)
}

// withScale pads a decimal to the scale of its type, unless that only says that it is not known.
func withScale(v any, t sql.Type) any {
	if d, ok := v.(*apd.Decimal); ok {
		if scale := int(t.(sql.DecimalType).Scale()); scale < types.DecimalTypeMaxScale && int(-d.Exponent) < scale {
			return quantized(d, scale, apd.RoundHalfUp)
		}
	}
	return v
}
