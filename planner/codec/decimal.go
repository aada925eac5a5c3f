package codec

import (
	"math/big"

	"github.com/cockroachdb/apd/v3"

	"github.com/ebbdb/ebb/storage"
)

// wideModulus is 2 to the number of bits in a wide decimal.
var wideModulus = new(big.Int).Lsh(big.NewInt(1), 8*storage.WideDecimalSize)

func decodeDecimal(v storage.Value, t storage.Type) *apd.Decimal {
	if t.Kind == storage.Decimal {
		return apd.New(v.Int, -int32(t.Scale))
	}
	n := new(big.Int).SetBytes([]byte(v.Text))
	if v.Text[0] >= 0x80 {
		n.Sub(n, wideModulus)
	}
	return apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(n), -int32(t.Scale))
}

// encodeDecimal reports false if d needs rounding or has too many digits.
func encodeDecimal(d *apd.Decimal, t storage.Type) (storage.Value, bool) {
	shift := int64(d.Exponent) + int64(t.Scale)
	if d.IsZero() {
		shift = 0
	}
	if d.Form != apd.Finite || shift < 0 || d.NumDigits()+shift > int64(t.Precision) {
		return storage.Null, false
	}
	if t.Kind == storage.Decimal {
		n := d.Coeff.Int64()
		for range shift {
			n *= 10
		}
		if d.Negative {
			n = -n
		}
		return storage.Value{Int: n}, true
	}
	n := new(big.Int).Exp(big.NewInt(10), big.NewInt(shift), nil)
	n.Mul(n, d.Coeff.MathBigInt())
	if d.Negative && n.Sign() != 0 {
		n.Sub(wideModulus, n)
	}
	var bytes [storage.WideDecimalSize]byte
	return storage.Value{Text: string(n.FillBytes(bytes[:]))}, true
}
