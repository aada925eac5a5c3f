package vector

import (
	"math"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
	querypb "github.com/dolthub/vitess/go/vt/proto/query"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
)

// class says how a column's values lie in memory, and which kernels can work on them.
type class uint8

const (
	opaque  class = iota // always boxed: JSON, geometry, SET, BIT, NULL
	number               // an integer or a DECIMAL, times 10^scale
	float                // the bits of a float64
	date                 // days since 1970
	moment               // microseconds since 1970, on the connection's wall clock
	ordinal              // ENUM, TIME and YEAR: only ordered and compared
	text                 // characters or bytes
)

const (
	microsPerSecond = int64(time.Second / time.Microsecond)
	microsPerDay    = 24 * 60 * 60 * microsPerSecond
	maxScale        = storage.MaxDecimalDigits
)

// form describes a column's values.
type form struct {
	codec.Codec
	class     class
	scale     int
	collation sql.CollationID
	// least and most bound a number, so that no value is narrowed when it is boxed.
	least, most int64
	// truth marks the value of a condition, which JSON, for one, tells from 0 and 1.
	truth bool
}

var booleanForm = func() form {
	f := formOf(types.Boolean)
	f.truth = true
	return f
}()

func formOf(t sql.Type) form {
	f := form{least: math.MinInt64, most: math.MaxInt64}
	f.SQL = t
	if _, variable := t.(sql.SystemVariableType); variable {
		return f
	}
	c, err := codec.For(t)
	if err != nil {
		return f
	}
	f.Codec = c
	switch base := t.Type(); {
	case sqltypes.IsIntegral(base) && base != sqltypes.Year:
		f.class = number
		if bounds, narrow := integerBounds[base]; narrow {
			f.least, f.most = bounds[0], bounds[1]
		}
	case base == sqltypes.Decimal:
		return f.withScale(int(c.Stored.Scale))
	case c.Stored.Kind == storage.Float:
		f.class = float
	case c.Stored.Kind == storage.Date:
		f.class = date
	case c.Stored.Kind == storage.Timestamp:
		f.class = moment
	case c.Stored.Kind == storage.Int:
		f.class = ordinal
	case types.IsTextOnly(t):
		f.class, f.collation = text, sql.CollationID(c.Stored.Collation)
	case base == sqltypes.Binary || base == sqltypes.VarBinary || base == sqltypes.Blob:
		f.class, f.collation = text, sql.Collation_binary
	}
	return f
}

var integerBounds = map[querypb.Type][2]int64{
	sqltypes.Int8: {math.MinInt8, math.MaxInt8}, sqltypes.Uint8: {0, math.MaxUint8},
	sqltypes.Int16: {math.MinInt16, math.MaxInt16}, sqltypes.Uint16: {0, math.MaxUint16},
	sqltypes.Int24: {math.MinInt32, math.MaxInt32}, sqltypes.Uint24: {0, math.MaxUint32},
	sqltypes.Int32: {math.MinInt32, math.MaxInt32}, sqltypes.Uint32: {0, math.MaxUint32},
	sqltypes.Uint64: {0, math.MaxInt64},
}

// withScale is for a DECIMAL.
func (f form) withScale(scale int) form {
	f.class, f.scale = number, scale
	if scale > maxScale {
		f.class = opaque
	}
	return f
}

func (f *form) isDecimal() bool {
	return f.Stored.Kind == storage.Decimal || f.Stored.Kind == storage.WideDecimal
}

func (f *form) isBytes() bool { return f.Stored.Kind == storage.Bytes }

func (f *form) sortKey(dst []byte, s string) []byte {
	return codec.SortKey(dst, uint16(f.collation), s)
}

// box returns a row's value as go-mysql-server holds it.
func (f *form) box(c *column, row int) any {
	if c.boxed != nil {
		return c.boxed[row]
	}
	v := c.Value(row)
	switch {
	case v.Null:
		return nil
	case f.truth && v.Int>>1 == 0:
		return v.Int == 1
	case f.class == float:
		v = storage.FloatValue(v.Float() + 0) // The general path shows no negative zero.
	case f.isDecimal():
		return apd.New(v.Int, -int32(f.scale))
	}
	boxed, _ := f.Decode(v, time.UTC) // Only opaque values can fail, and they are boxed already.
	return boxed
}

// unbox is the reverse of box. It reports false unless the form holds the value exactly.
func (f *form) unbox(ctx *sql.Context, boxed any) (storage.Value, bool) {
	if boxed == nil {
		return storage.Null, f.class != opaque
	}
	switch f.class {
	case number:
		n, exact := scaled(boxed, f.scale)
		return storage.Value{Int: n}, exact && n >= f.least && n <= f.most
	case float:
		switch v := boxed.(type) {
		case float64:
			return storage.FloatValue(v), f.SQL.Type() == sqltypes.Float64 || float64(float32(v)) == v
		case float32:
			return storage.FloatValue(float64(v)), f.SQL.Type() == sqltypes.Float32
		}
		n, exact := scaled(boxed, 0)
		return storage.FloatValue(float64(n)), exact && max(n, -n) < 1<<24
	case date, moment:
		at, ok := microsOf(ctx, boxed)
		if f.class == date {
			return storage.Value{Int: at / microsPerDay}, ok && at%microsPerDay == 0
		}
		return storage.Value{Int: at}, ok
	case ordinal:
		v, err := f.Encode(ctx, boxed, time.UTC)
		return v, err == nil
	case text:
		switch v := boxed.(type) {
		case string:
			return storage.Value{Text: v}, true
		case []byte:
			return storage.Value{Text: string(v)}, f.isBytes()
		}
	}
	return storage.Value{}, false
}

func microsOf(ctx *sql.Context, boxed any) (int64, bool) {
	if s, ok := boxed.(string); ok {
		var err error
		if boxed, _, err = types.DatetimeMaxPrecision.Convert(ctx, s); err != nil {
			return 0, false
		}
	}
	at, ok := boxed.(time.Time)
	return at.UnixMicro(), ok && at.Nanosecond()%1000 == 0
}

// scaled returns a number times 10^scale, and whether that is a whole number that fits.
func scaled(boxed any, scale int) (int64, bool) {
	n, exponent, ok := digitsOf(boxed)
	switch shift := exponent + scale; {
	case !ok || n == 0:
		return 0, ok
	case shift > maxScale || shift < -maxScale:
		return 0, false
	case shift < 0:
		return n / codec.PowersOfTen[-shift], n%codec.PowersOfTen[-shift] == 0
	default:
		return multiplyExact(n, codec.PowersOfTen[shift])
	}
}

// digitsOf returns a number as n times 10^exponent.
func digitsOf(boxed any) (n int64, exponent int, ok bool) {
	switch v := boxed.(type) {
	case bool:
		n = int64(bit(v))
	case int:
		n = int64(v)
	case int8:
		n = int64(v)
	case int16:
		n = int64(v)
	case int32:
		n = int64(v)
	case int64:
		n = v
	case uint8:
		n = int64(v)
	case uint16:
		n = int64(v)
	case uint32:
		n = int64(v)
	case uint64:
		return int64(v), 0, v <= math.MaxInt64
	case *apd.Decimal:
		if !v.Coeff.IsInt64() {
			v, _ = new(apd.Decimal).Reduce(v)
		}
		if n = v.Coeff.Int64(); v.Negative {
			n = -n
		}
		return n, int(v.Exponent), v.Form == apd.Finite && v.Coeff.IsInt64()
	default:
		return 0, 0, false
	}
	return n, 0, true
}

// bit compiles to no branch, which keeps filters fast whatever they select.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
