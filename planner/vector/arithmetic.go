package vector

import (
	"math"
	"math/bits"

	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/ebbdb/ebb/planner/codec"
)

// operation fills out from left and right. It reports false on overflow or division by zero.
type operation func(out, left, right []int64) bool

func (w *worker) arithmetic(e expression.BinaryExpression, op string, f *form) kernel {
	l, r := w.formOf(w.ctx, e.Left()), w.formOf(w.ctx, e.Right())
	var apply operation
	lAs, rAs := f, f
	switch {
	case f.class == float && f.SQL.Type() == sqltypes.Float64:
		if l.isDecimal() && divides(e.Left()) || r.isDecimal() && divides(e.Right()) {
			return nil
		}
		apply = floatOperation(op)
	case f.class != number || l.class != number || r.class != number || divides(e.Left()) || divides(e.Right()):
	case op == "+":
		apply = add
	case op == "-":
		apply = subtract
	case op == "*" && l.scale+r.scale == f.scale:
		apply, lAs, rAs = multiply, l, r
	case op == "%":
		apply = remainder
	case op == "div" && l.scale == 0 && r.scale == 0:
		apply = quotient
	// The general path cuts a quotient at a multiple of nine decimals before it rounds.
	case op == "/" && f.scale%9 != 0 && f.scale > l.scale && f.scale-l.scale+r.scale <= maxScale:
		apply, lAs, rAs = divider(codec.PowersOfTen[f.scale-l.scale+r.scale]), l, r
	}
	if apply == nil || !convertible(l, lAs) || !convertible(r, rAs) {
		return nil
	}
	left, right := w.convert(e.Left(), lAs, w.kernel), w.convert(e.Right(), rAs, w.kernel)
	return func(b *batch) (*column, error) {
		lc, rc, err := both(left, right, b)
		if err != nil {
			return nil, err
		}
		out := intColumn(w.ints.get(b.n), w.eitherNull(lc.Nulls, rc.Nulls))
		operands := rc.Ints
		if out.Nulls != nil && op != "+" && op != "-" && op != "*" {
			operands = w.onesAtNulls(rc.Ints, out.Nulls, f)
		}
		if !apply(out.Ints, lc.Ints, operands) || f.class == number && !within(out, f.least, f.most) {
			return nil, errSlow
		}
		return out, nil
	}
}

// onesAtNulls keeps a NULL divisor from looking like zero.
func (w *worker) onesAtNulls(ints []int64, nulls []bool, f *form) []int64 {
	one := int64(1)
	if f.class == float {
		one = int64(math.Float64bits(1))
	}
	out := append(w.ints.get(0), ints...)
	for _, row := range w.where(nulls, true) {
		out[row] = one
	}
	return out
}

func within(c *column, least, most int64) bool {
	if least == math.MinInt64 && most == math.MaxInt64 {
		return true
	}
	for row, v := range c.Ints {
		if (v < least || v > most) && !c.isNull(row) {
			return false
		}
	}
	return true
}

func add(out, left, right []int64) bool {
	left, right = left[:len(out)], right[:len(out)]
	var overflow int64
	for i := range out {
		sum := left[i] + right[i]
		overflow |= (left[i] ^ sum) & (right[i] ^ sum)
		out[i] = sum
	}
	return overflow >= 0
}

func subtract(out, left, right []int64) bool {
	left, right = left[:len(out)], right[:len(out)]
	var overflow int64
	for i := range out {
		difference := left[i] - right[i]
		overflow |= (left[i] ^ right[i]) & (left[i] ^ difference)
		out[i] = difference
	}
	return overflow >= 0
}

func multiply(out, left, right []int64) bool {
	left, right = left[:len(out)], right[:len(out)]
	var leftBits, rightBits int64
	for i := range out {
		l, r := left[i], right[i]
		leftBits |= l ^ l>>63
		rightBits |= r ^ r>>63
		out[i] = l * r
	}
	if bits.Len64(uint64(leftBits))+bits.Len64(uint64(rightBits)) < 63 {
		return true
	}
	for i := range out {
		if _, ok := multiplyExact(left[i], right[i]); !ok {
			return false
		}
	}
	return true
}

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }

func multiplyExact(a, b int64) (int64, bool) {
	high, low := bits.Mul64(magnitude(a), magnitude(b))
	return a * b, high == 0 && low <= math.MaxInt64
}

func scaleBy(out, in []int64, factor int64) bool {
	in = in[:len(out)]
	var seen int64
	for i, v := range in {
		seen |= v ^ v>>63
		out[i] = v * factor
	}
	return seen < math.MaxInt64/factor
}

func remainder(out, left, right []int64) bool {
	for i, r := range right {
		if r == 0 {
			return false
		}
		out[i] = left[i] % r
	}
	return true
}

func quotient(out, left, right []int64) bool {
	for i, r := range right {
		if r == 0 || left[i] == math.MinInt64 {
			return false
		}
		out[i] = left[i] / r
	}
	return true
}

func divider(factor int64) operation {
	return func(out, left, right []int64) (ok bool) {
		for i, r := range right {
			if out[i], ok = divideRounded(left[i], factor, r); !ok {
				return false
			}
		}
		return true
	}
}

// divideRounded returns n*factor/divisor, rounded half away from zero.
func divideRounded(n, factor, divisor int64) (int64, bool) {
	high, low := bits.Mul64(magnitude(n), uint64(factor))
	d := magnitude(divisor)
	if high >= d {
		return 0, false
	}
	q, rest := bits.Div64(high, low, d)
	if q >= math.MaxInt64 {
		return 0, false
	}
	q += uint64(bit(rest >= d-rest))
	if (n < 0) != (divisor < 0) {
		return -int64(q), true
	}
	return int64(q), true
}

// toFloats reports false where dividing two doubles might not round as reading the digits would.
func toFloats(out, in []int64, scale int) bool {
	floats, divisor := floatsOf(out), float64(codec.PowersOfTen[scale])
	var seen int64
	for i, v := range in {
		seen |= v ^ v>>63
		floats[i] = float64(v) / divisor
	}
	return scale == 0 || seen < 1<<53
}

func floatsOf(ints []int64) []float64 { return intColumn(ints, nil).Floats() }

func floatOperation(op string) operation {
	if op == "%" || op == "div" {
		return nil
	}
	return func(outBits, leftBits, rightBits []int64) bool {
		out, left, right := floatsOf(outBits), floatsOf(leftBits), floatsOf(rightBits)
		switch op {
		case "+":
			for i := range out {
				out[i] = left[i] + right[i]
			}
		case "-":
			for i := range out {
				out[i] = left[i] - right[i]
			}
		case "*":
			for i := range out {
				out[i] = left[i] * right[i]
			}
		default:
			for i := range out {
				out[i] = left[i] / right[i]
			}
		}
		const exponent = 0x7ff << 52 // All ones in an infinity or a NaN.
		infinite := 0
		for _, v := range outBits {
			infinite |= bit(v&exponent == exponent)
		}
		return infinite == 0
	}
}
