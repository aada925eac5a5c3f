package lake

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
)

// kind is a type that both formats have. The numbers are stored, and are part of twins' field ids.
type kind uint8

const (
	longKind kind = iota + 1
	floatKind
	doubleKind
	decimalKind
	dateKind
	localTimeKind
	instantKind
	stringKind
	binaryKind
)

const (
	// maxDigits is the largest precision of a decimal in either format.
	maxDigits      = 38
	unsignedDigits = 20
	// twinIDs is how many field ids there are for the twins of each kind.
	twinIDs  = 100_000_000
	sridSize = 4
)

// column is a column as other engines see it. Each may hold NULL.
type column struct {
	Name    string `json:"name"`
	Comment string `json:"comment,omitempty"`
	// Stored is the table's own column. ID and Physical name it in the files, or else its twin.
	Stored    storage.ColumnID `json:"stored"`
	ID        int              `json:"id"`
	Physical  string           `json:"physical"`
	Kind      kind             `json:"kind"`
	Precision int              `json:"precision,omitempty"`
	Scale     int              `json:"scale,omitempty"`
}

func (c column) isTwin() bool { return c.ID != int(c.Stored) }

// zero returns how the column would store MySQL's zero date.
func (c column) zero() (value int64, isTime bool) {
	if c.Kind == dateKind {
		return codec.ZeroDate, true
	}
	return codec.ZeroTimestamp, c.Kind == localTimeKind || c.Kind == instantKind
}

// TypeParser returns a column's SQL type.
type TypeParser func(catalog.Column) (sql.Type, error)

// conversion makes a twin's values. It is zero for a column that other engines can read as it is stored.
type conversion struct {
	node    parquet.Node
	convert func(storage.Value) parquet.Value
	// depends is what the values follow from, beyond the stored ones and the twin's kind.
	depends string
}

// columnsOf maps a table's columns. zeroed has those in which a zero date was found.
func columnsOf(def *catalog.Table, parse TypeParser, zeroed map[storage.ColumnID]bool) (columns []column, twins []storage.Twin, _ error) {
	for i, declared := range def.Columns {
		if declared.Hidden {
			continue
		}
		sqlType, err := parse(declared)
		if err != nil {
			return nil, nil, err
		}
		own, err := codec.For(sqlType)
		if err != nil {
			return nil, nil, err
		}
		id := def.Stored.Columns[i].ID
		c := column{Name: declared.Name, Comment: declared.Comment, Stored: id, ID: int(id), Physical: fmt.Sprint("c", id)}
		twin := c.mapType(own)
		if _, isTime := c.zero(); isTime && zeroed[id] {
			twin = c.withoutZero()
		}
		if twin.node != nil {
			c.ID += int(c.Kind) * twinIDs
			c.Physical = fmt.Sprint("c", c.ID)
			recipe := sha256.Sum256([]byte(twin.depends))
			twins = append(twins, storage.Twin{
				Column: id, Name: c.Physical, FieldID: c.ID, Recipe: fmt.Sprintf("%x", recipe[:8]), Node: twin.node, Convert: twin.convert,
			})
		}
		columns = append(columns, c)
	}
	return columns, twins, nil
}

// mapType sets the column's type. docs/lake.md has the table.
func (c *column) mapType(own codec.Codec) conversion {
	switch t := own.SQL.(type) {
	case sql.EnumType:
		return c.asText(&parquet.RLEDictionary, t.String(), func(v storage.Value) string {
			label, _ := t.At(int(v.Int)) // Only the type's own numbers are ever stored.
			return label
		})
	case sql.SetType:
		return c.asText(&parquet.RLEDictionary, t.String(), func(v storage.Value) string {
			labels, _ := t.BitsToString(uint64(v.Int))
			return labels
		})
	case types.BitType:
		if t.NumberOfBits() < 64 {
			c.Kind = longKind
			return conversion{node: parquet.Encoded(parquet.Int(64), &parquet.DeltaBinaryPacked), convert: func(v storage.Value) parquet.Value {
				return parquet.Int64Value(v.Int)
			}}
		}
	}
	switch own.SQL.Type() {
	case sqltypes.Time:
		return c.asText(&parquet.DeltaLengthByteArray, "", func(v storage.Value) string {
			return strings.TrimSuffix(types.Timespan(v.Int).String(), ".000000")
		})
	case sqltypes.Float32:
		c.Kind = floatKind
		return conversion{node: parquet.Leaf(parquet.FloatType), convert: func(v storage.Value) parquet.Value {
			return parquet.FloatValue(float32(v.Float()))
		}}
	case sqltypes.Geometry:
		c.Kind = binaryKind
		return conversion{node: parquet.Leaf(parquet.ByteArrayType), convert: func(v storage.Value) parquet.Value {
			return parquet.ByteArrayValue([]byte(v.Text[min(sridSize, len(v.Text)):]))
		}}
	default:
		return c.mapStored(own)
	}
}

func (c *column) mapStored(own codec.Codec) conversion {
	switch t := own.Stored; t.Kind {
	case storage.Int:
		c.Kind = longKind
	case storage.Uint:
		return c.asDecimal(unsignedDigits, 0, func(v storage.Value, into []byte) {
			binary.BigEndian.PutUint64(into[len(into)-8:], uint64(v.Int))
		})
	case storage.Float:
		c.Kind = doubleKind
	case storage.Decimal:
		c.Kind, c.Precision, c.Scale = decimalKind, int(t.Precision), int(t.Scale)
	case storage.WideDecimal:
		if t.Precision <= maxDigits {
			return c.asDecimal(int(t.Precision), int(t.Scale), func(v storage.Value, into []byte) { copy(into, v.Text[len(v.Text)-len(into):]) })
		}
		return c.asText(&parquet.DeltaLengthByteArray, "", func(v storage.Value) string {
			number, _ := own.Decode(v, time.UTC) // No decimal fails.
			return number.(*apd.Decimal).Text('f')
		})
	case storage.Date:
		c.Kind = dateKind
	case storage.Timestamp:
		if c.Kind = instantKind; t.Local {
			c.Kind = localTimeKind
		}
	case storage.Text:
		c.Kind = stringKind
	case storage.Bytes:
		c.Kind = binaryKind
	}
	return conversion{}
}

func (c *column) asText(how encoding.Encoding, depends string, text func(storage.Value) string) conversion {
	c.Kind = stringKind
	return conversion{parquet.Encoded(parquet.String(), how), func(v storage.Value) parquet.Value {
		return parquet.ByteArrayValue([]byte(text(v)))
	}, depends}
}

// asDecimal takes a function that writes big-endian two's complement into zeroed bytes.
func (c *column) asDecimal(precision, scale int, write func(v storage.Value, into []byte)) conversion {
	c.Kind, c.Precision, c.Scale = decimalKind, precision, scale
	size := int(math.Ceil((float64(precision)*math.Log2(10) + 1) / 8))
	return conversion{node: parquet.Decimal(scale, precision, parquet.FixedLenByteArrayType(size)), convert: func(v storage.Value) parquet.Value {
		bytes := make([]byte, size)
		write(v, bytes)
		return parquet.FixedLenByteArrayValue(bytes)
	}}
}

// withoutZero turns the zero date, which other engines would take for a day in the year -1, into NULL.
func (c *column) withoutZero() conversion {
	node, physical := parquet.TimestampAdjusted(parquet.Microsecond, c.Kind == instantKind), parquet.Int64Value
	if c.Kind == dateKind {
		node, physical = parquet.Date(), func(days int64) parquet.Value { return parquet.Int32Value(int32(days)) }
	}
	zero, _ := c.zero()
	return conversion{node: parquet.Encoded(node, &parquet.DeltaBinaryPacked), convert: func(v storage.Value) parquet.Value {
		if v.Int == zero {
			return parquet.NullValue()
		}
		return physical(v.Int)
	}}
}
