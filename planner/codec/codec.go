// Package codec maps MySQL's column types to storage's, and converts values both ways.
//
// Start with codec.go. sortkey.go orders text by collation, and zone.go finds the time zone in
// which a connection sees TIMESTAMP values.
package codec

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/encodings"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"

	"github.com/ebbdb/ebb/storage"
)

const secondsPerDay = 24 * 60 * 60

// How MySQL's zero date is stored. It sorts before every real date.
var (
	ZeroDate      = types.ZeroTime.Unix() / secondsPerDay
	ZeroTimestamp = types.ZeroTime.UnixMicro()
)

// Codec converts the values of one column type.
//
// Integers, YEAR, TIME (microseconds) and ENUM (its index) are storage.Int; BIGINT UNSIGNED, BIT
// and SET are storage.Uint. DATETIME holds the wall clock as if it were UTC, and TIMESTAMP the
// instant. JSON is Text in MySQL's output form; geometries and vectors are Bytes.
type Codec struct {
	SQL    sql.Type
	Stored storage.Type
	base   query.Type
	// length is the most characters that text surely fits in, or a time's decimals.
	length int64
	// repertoire tells which characters a text column can hold; nil for all.
	repertoire encodings.Encoder
}

// For returns the codec of a column type.
func For(t sql.Type) (Codec, error) {
	c := Codec{SQL: t, base: t.Type()}
	switch c.base {
	case sqltypes.Int8, sqltypes.Int16, sqltypes.Int24, sqltypes.Int32, sqltypes.Int64,
		sqltypes.Uint8, sqltypes.Uint16, sqltypes.Uint24, sqltypes.Uint32,
		sqltypes.Year, sqltypes.Time, sqltypes.Enum:
		c.Stored.Kind = storage.Int
	case sqltypes.Uint64, sqltypes.Bit, sqltypes.Set:
		c.Stored.Kind = storage.Uint
	case sqltypes.Float32, sqltypes.Float64:
		c.Stored.Kind = storage.Float
	case sqltypes.Decimal:
		d := t.(sql.DecimalType)
		c.Stored = storage.Type{Kind: storage.Decimal, Precision: d.Precision(), Scale: d.Scale()}
		if d.Precision() > storage.MaxDecimalDigits {
			c.Stored.Kind = storage.WideDecimal
		}
	case sqltypes.Date:
		c.Stored.Kind = storage.Date
	case sqltypes.Datetime, sqltypes.Timestamp:
		c.Stored = storage.Type{Kind: storage.Timestamp, Local: c.base == sqltypes.Datetime}
	case sqltypes.Char, sqltypes.VarChar, sqltypes.Text:
		c.Stored = storage.Type{Kind: storage.Text, Collation: uint16(sql.Collation_Default)}
		if collated, ok := t.(sql.TypeWithCollation); ok {
			c.Stored.Collation = uint16(collated.Collation())
			if set := collated.Collation().CharacterSet(); set != sql.CharacterSet_utf8mb4 {
				c.repertoire = set.Encoder()
			}
		}
	case sqltypes.TypeJSON:
		c.Stored = storage.Type{Kind: storage.Text, Collation: uint16(sql.Collation_utf8mb4_0900_bin)}
	case sqltypes.Binary, sqltypes.VarBinary, sqltypes.Blob, sqltypes.Geometry, sqltypes.Vector:
		c.Stored.Kind = storage.Bytes
	default:
		return Codec{}, fmt.Errorf("a column cannot have the type %s", t)
	}
	switch t := t.(type) {
	case sql.StringType:
		c.length = t.MaxCharacterLength()
	case sql.DatetimeType:
		c.length = int64(t.Precision())
	}
	return c, nil
}

// Decode returns v as go-mysql-server holds it. A TIMESTAMP comes as the wall clock in zone.
// Text shares v's memory.
func (c *Codec) Decode(v storage.Value, zone *time.Location) (any, error) {
	if v.Null {
		return nil, nil
	}
	switch c.base {
	case sqltypes.Int8:
		return int8(v.Int), nil
	case sqltypes.Int16, sqltypes.Year:
		return int16(v.Int), nil
	case sqltypes.Int24, sqltypes.Int32:
		return int32(v.Int), nil
	case sqltypes.Int64:
		return v.Int, nil
	case sqltypes.Uint8:
		return uint8(v.Int), nil
	case sqltypes.Uint16, sqltypes.Enum:
		return uint16(v.Int), nil
	case sqltypes.Uint24, sqltypes.Uint32:
		return uint32(v.Int), nil
	case sqltypes.Uint64, sqltypes.Bit, sqltypes.Set:
		return uint64(v.Int), nil
	case sqltypes.Float32:
		return float32(v.Float()), nil
	case sqltypes.Float64:
		return v.Float(), nil
	case sqltypes.Decimal:
		return decodeDecimal(v, c.Stored), nil
	case sqltypes.Time:
		return types.Timespan(v.Int), nil
	case sqltypes.Date:
		return time.Unix(v.Int*secondsPerDay, 0).UTC(), nil
	case sqltypes.Datetime:
		return time.UnixMicro(v.Int).UTC(), nil
	case sqltypes.Timestamp:
		return WallClock(time.UnixMicro(v.Int), zone), nil
	case sqltypes.Char, sqltypes.VarChar, sqltypes.Text:
		return v.Text, nil
	case sqltypes.TypeJSON:
		return ParseJSON(v.Text)
	case sqltypes.Geometry:
		geometry, _, err := types.GeometryType{}.Convert(context.Background(), []byte(v.Text))
		return geometry, err
	}
	return []byte(v.Text), nil
}

// Encode returns v as storage holds it, reading a TIMESTAMP as the wall clock in zone. A value
// that already has the column's Go type is taken to be in range; any other is converted first.
func (c *Codec) Encode(ctx context.Context, v any, zone *time.Location) (storage.Value, error) {
	if v == nil {
		return storage.Null, nil
	}
	if value, ok := c.encodeExact(v, zone); ok {
		return value, nil
	}
	if c.base == sqltypes.TypeJSON {
		if text, ok := AsText(v); ok {
			document, err := ReadJSON(ctx, text)
			if err != nil {
				return storage.Null, err
			}
			v = document
		}
	}
	converted, inRange, err := c.SQL.Convert(ctx, v)
	if err == nil {
		converted, err = sql.UnwrapAny(ctx, converted)
	}
	switch {
	case err != nil:
		return storage.Null, err
	case inRange != sql.InRange:
		return storage.Null, sql.ErrValueOutOfRange.New(v, c.SQL)
	}
	switch converted := converted.(type) {
	case nil:
		return storage.Null, nil
	case sql.JSONWrapper:
		text, err := formatJSON(ctx, converted)
		return storage.Value{Text: text}, err
	case types.GeometryValue:
		return storage.Value{Text: string(converted.Serialize())}, nil
	case string:
		if !c.hasCharacters(converted) {
			return storage.Null, mysql.NewSQLError(mysql.ERTruncatedWrongValueForField, "", "Incorrect string value: it has a character that %s lacks",
				sql.CollationID(c.Stored.Collation).CharacterSet())
		}
	}
	if value, ok := c.encodeExact(converted, zone); ok {
		return value, nil
	}
	return storage.Null, sql.ErrValueOutOfRange.New(v, c.SQL)
}

func (c *Codec) encodeExact(v any, zone *time.Location) (storage.Value, bool) {
	switch v := v.(type) {
	case int8:
		return storage.Value{Int: int64(v)}, c.base == sqltypes.Int8
	case int16:
		return storage.Value{Int: int64(v)}, c.base == sqltypes.Int16 || c.base == sqltypes.Year
	case int32:
		return storage.Value{Int: int64(v)}, c.base == sqltypes.Int32 || c.base == sqltypes.Int24
	case int64:
		return storage.Value{Int: v}, c.base == sqltypes.Int64
	case uint8:
		return storage.Value{Int: int64(v)}, c.base == sqltypes.Uint8
	case uint16:
		return storage.Value{Int: int64(v)}, c.base == sqltypes.Uint16 || c.base == sqltypes.Enum
	case uint32:
		return storage.Value{Int: int64(v)}, c.base == sqltypes.Uint32 || c.base == sqltypes.Uint24
	case uint64:
		return storage.Value{Int: int64(v)}, c.Stored.Kind == storage.Uint
	case float32:
		return floatValue(float64(v)), c.base == sqltypes.Float32
	case float64:
		return floatValue(v), c.base == sqltypes.Float64
	case types.Timespan:
		return storage.Value{Int: int64(v)}, c.base == sqltypes.Time
	case string:
		if c.base == sqltypes.Char {
			v = strings.TrimRight(v, " ")
		}
		return storage.Value{Text: v}, c.Stored.Kind == storage.Text && c.base != sqltypes.TypeJSON && c.hasCharacters(v)
	case []byte:
		if c.Stored.Kind == storage.Bytes && c.base != sqltypes.Geometry {
			return storage.Value{Text: string(v)}, true
		}
	case *apd.Decimal:
		if c.base == sqltypes.Decimal {
			return encodeDecimal(v, c.Stored)
		}
	case time.Time:
		switch c.base {
		case sqltypes.Date:
			return storage.Value{Int: v.Truncate(24*time.Hour).Unix() / secondsPerDay}, true
		case sqltypes.Datetime:
			return storage.Value{Int: v.UnixMicro()}, true
		case sqltypes.Timestamp:
			return storage.Value{Int: Instant(v, zone).UnixMicro()}, true
		}
	}
	return storage.Null, false
}

// floatValue gives both zeros one form, since they are one key.
func floatValue(f float64) storage.Value {
	if f == 0 {
		return storage.Value{}
	}
	return storage.FloatValue(f)
}
