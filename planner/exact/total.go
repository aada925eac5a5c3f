package exact

import (
	"math"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
)

// Total is a running sum. The zero value is empty.
type Total struct {
	Count   int64
	Decimal apd.Decimal // if the result is a DECIMAL
	Float   float64     // if it is a DOUBLE
}

// Add adds a value, unless it is NULL. result is the aggregate's type.
func (t *Total) Add(ctx *sql.Context, result sql.Type, value any) error {
	if value == nil {
		return nil
	}
	t.Count++
	if !types.IsDecimal(result) {
		t.Float += toFloat(ctx, value)
		return nil
	}
	d, err := toDecimal(value)
	if err != nil {
		return err
	}
	_, err = sql.DecimalCtx.Add(&t.Decimal, &t.Decimal, d)
	return err
}

// Merge adds another total.
func (t *Total) Merge(other *Total) error {
	t.Count, t.Float = t.Count+other.Count, t.Float+other.Float
	_, err := sql.DecimalCtx.Add(&t.Decimal, &t.Decimal, &other.Decimal)
	return err
}

func toFloat(ctx *sql.Context, value any) float64 {
	converted, _, err := types.Float64.Convert(ctx, value)
	if err != nil {
		ctx.Warn(mysql.ERTruncatedWrongValue, "Truncated incorrect DOUBLE value: '%v'", value)
	}
	f, _ := converted.(float64)
	return f
}

func toDecimal(value any) (*apd.Decimal, error) {
	if d, ok := value.(*apd.Decimal); ok {
		return d, nil
	}
	return types.InternalDecimalType.ConvertToDecimal(value)
}

// Result returns the SUM or AVG as a value of the result type, with exactly that type's scale.
func (t *Total) Result(kind Kind, result sql.Type) (any, error) {
	if t.Count == 0 {
		return nil, nil
	}
	divisor := int64(1)
	if kind == Avg {
		divisor = t.Count
	}
	decimal, ok := result.(sql.DecimalType)
	if !ok {
		if math.IsInf(t.Float, 0) || math.IsNaN(t.Float) {
			return nil, mysql.NewSQLError(mysql.ERDataOutOfRange, mysql.SSDataOutOfRange, "DOUBLE value is out of range in '%s'", kind)
		}
		return t.Float / float64(divisor), nil
	}
	return divide(&t.Decimal, divisor, int32(decimal.Scale())), nil
}

// divide rounds once, half away from zero.
func divide(d *apd.Decimal, divisor int64, scale int32) *apd.Decimal {
	out := &apd.Decimal{Exponent: -scale}
	var numerator, denominator, power, rest apd.BigInt
	numerator.Set(&d.Coeff)
	denominator.SetInt64(divisor)
	shift := int64(d.Exponent + scale)
	power.Exp(apd.NewBigInt(10), apd.NewBigInt(max(shift, -shift)), nil)
	if shift >= 0 {
		numerator.Mul(&numerator, &power)
	} else {
		denominator.Mul(&denominator, &power)
	}
	out.Coeff.QuoRem(&numerator, &denominator, &rest)
	if rest.Lsh(&rest, 1).Cmp(&denominator) >= 0 {
		out.Coeff.Add(&out.Coeff, apd.NewBigInt(1))
	}
	out.Negative = d.Negative && out.Coeff.Sign() != 0
	return out
}
