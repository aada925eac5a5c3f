package importer

import (
	"encoding/base64"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// leaf reads one of Parquet's types. Those that declare no SQL type get one from their values.
type leaf struct {
	declared string
	kind     kind
	text     func(parquet.Value) string
}

const bytesType = "LONGBLOB"

func (l leaf) cell(v parquet.Value) cell { return cell{l.text(v), l.kind} }

func (l leaf) appendJSON(dst []byte, c cell) []byte {
	_, finite := parseNumber(c.text, point)
	switch {
	case l.declared == bytesType:
		return appendJSONString(dst, base64.StdEncoding.EncodeToString([]byte(c.text)))
	case c.kind == boolean, c.kind == nested, c.kind == number && finite:
		return append(dst, c.text...)
	}
	return appendJSONString(dst, c.text)
}

func logicalOf(t parquet.Type) format.LogicalTypeValue {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

func leafOf(t parquet.Type) leaf {
	const secondsPerDay, dateTime = 86400, "2006-01-02 15:04:05.999999999"
	raw := func(v parquet.Value) string { return string(v.ByteArray()) }
	switch logical := logicalOf(t).(type) {
	case *format.StringType, *format.EnumType, *format.NullType:
		return leaf{"", verbatim, raw}
	case *format.JsonType:
		return leaf{"", nested, raw}
	case *format.UUIDType:
		return leaf{"CHAR(36)", verbatim, func(v parquet.Value) string {
			b := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}}
	case *format.DecimalType:
		return decimalLeaf(logical)
	case *format.Float16Type:
		return leaf{"FLOAT", number, halfFloat}
	case *format.DateType:
		return leaf{"DATE", quoted, func(v parquet.Value) string {
			return time.Unix(integer(v)*secondsPerDay, 0).UTC().Format(time.DateOnly)
		}}
	case *format.TimeType:
		l := leaf{"TIME(6)", verbatim, func(v parquet.Value) string { return instant(integer(v), logical.Unit).Format("15:04:05.999999999") }}
		if _, finer := logical.Unit.Value.(*format.NanoSeconds); finer {
			l.declared = ""
		}
		return l
	case *format.TimestampType:
		layout := dateTime
		if logical.IsAdjustedToUTC {
			layout += "Z07:00"
		}
		l := leaf{"DATETIME(6)", quoted, func(v parquet.Value) string { return instant(v.Int64(), logical.Unit).Format(layout) }}
		if _, finer := logical.Unit.Value.(*format.NanoSeconds); finer {
			l.declared = ""
		}
		return l
	case *format.IntType:
		if !logical.IsSigned && t.Kind() == parquet.Int64 {
			return leaf{"BIGINT UNSIGNED", number, func(v parquet.Value) string { return strconv.FormatUint(v.Uint64(), 10) }}
		} else if !logical.IsSigned {
			return leaf{"INT UNSIGNED", number, func(v parquet.Value) string { return strconv.FormatUint(uint64(v.Uint32()), 10) }}
		}
	}
	signed := func(v parquet.Value) string { return strconv.FormatInt(integer(v), 10) }
	switch t.Kind() {
	case parquet.Boolean:
		return leaf{"BOOLEAN", boolean, func(v parquet.Value) string { return strconv.FormatBool(v.Boolean()) }}
	case parquet.Int32:
		return leaf{"INT", number, signed}
	case parquet.Int64:
		return leaf{"BIGINT", number, signed}
	case parquet.Float:
		return leaf{"FLOAT", number, func(v parquet.Value) string { return strconv.FormatFloat(float64(v.Float()), 'g', -1, 32) }}
	case parquet.Double:
		return leaf{"DOUBLE", number, func(v parquet.Value) string { return strconv.FormatFloat(v.Double(), 'g', -1, 64) }}
	case parquet.Int96: // Spark's timestamps: nanoseconds, and a Julian day
		return leaf{"", quoted, func(v parquet.Value) string {
			const julianEpoch = 2440588
			words := v.Int96()
			return time.Unix((int64(words[2])-julianEpoch)*secondsPerDay, int64(words[1])<<32|int64(words[0])).UTC().Format(dateTime)
		}}
	}
	return leaf{bytesType, verbatim, raw}
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func instant(n int64, unit format.TimeUnit) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli(n).UTC()
	case *format.MicroSeconds:
		return time.UnixMicro(n).UTC()
	}
	return time.Unix(0, n).UTC()
}

func decimalLeaf(d *format.DecimalType) leaf {
	l := leaf{kind: number, text: func(v parquet.Value) string {
		if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
			return apd.New(integer(v), -d.Scale).Text('f')
		}
		b := v.ByteArray()
		n := new(big.Int).SetBytes(b)
		if len(b) > 0 && b[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
		return apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(n), -d.Scale).Text('f')
	}}
	if d.Precision <= 65 && d.Scale <= 30 {
		l.declared = fmt.Sprintf("DECIMAL(%d,%d)", d.Precision, d.Scale)
	}
	return l
}

func halfFloat(v parquet.Value) string {
	b := v.ByteArray()
	exponent, fraction := int(b[1]>>2&31), float64(int(b[1]&3)<<8|int(b[0]))
	f := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		f = math.Inf(1)
	case exponent == 31:
		f = math.NaN()
	}
	if b[1] >= 0x80 {
		f = -f
	}
	return strconv.FormatFloat(f, 'g', -1, 32)
}
