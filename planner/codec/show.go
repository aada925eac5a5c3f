package codec

import (
	"bytes"
	"strconv"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
)

// Show returns a value that is not NULL as MySQL writes it. It may use scratch.
func Show(ctx *sql.Context, scratch []byte, v any, t sql.Type) ([]byte, error) {
	switch v := v.(type) {
	case *apd.Decimal:
		if v.Negative && v.IsZero() {
			return Show(ctx, scratch, apd.New(0, v.Exponent), t)
		}
	case float64:
		if t.Type() == sqltypes.Float64 {
			return appendFloat(scratch, v, 64), nil
		}
	case float32:
		if t.Type() == sqltypes.Float32 {
			return appendFloat(scratch, float64(v), 32), nil
		}
	}
	shown, err := t.SQL(ctx, scratch, v)
	text := shown.Raw()
	switch {
	case types.IsTimespan(t):
		// The type does not know how many decimals were declared.
		return bytes.TrimSuffix(text, []byte(".000000")), err
	case types.IsTime(t) && err == nil:
		if missing := len("2006") - bytes.IndexByte(text, '-'); missing > 0 {
			return append([]byte("000"[:missing]), text...), nil
		}
	}
	return text, err
}

// appendFloat uses an exponent only where more than 15 zeros or digits would stand for it.
func appendFloat(dst []byte, f float64, bits int) []byte {
	const limit = 15
	var room [32]byte
	digits, power, _ := bytes.Cut(strconv.AppendFloat(room[:0], f, 'e', -1, bits), []byte("e"))
	exponent, _ := strconv.Atoi(string(power))
	if _, decimals, _ := bytes.Cut(digits, []byte(".")); exponent >= -limit && (exponent < limit || len(decimals) > exponent) {
		return strconv.AppendFloat(dst, f, 'f', -1, bits)
	}
	return strconv.AppendInt(append(append(dst, digits...), 'e'), int64(exponent), 10)
}
