package storage

import (
	"math"
	"time"
)

// Time is a commit time, in microseconds since 1970 UTC.
type Time int64

// Forever is the end time of a row that is still current.
const Forever Time = math.MaxInt64

// TimeOf drops what is finer than a microsecond.
func TimeOf(t time.Time) Time { return Time(t.UnixMicro()) }

// UTC returns t as a time.Time.
func (t Time) UTC() time.Time { return time.UnixMicro(int64(t)).UTC() }

// Add returns t+d.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Microseconds()) }

// Kind says how a column's values are held, ordered and labelled in Parquet.
// The numbers are part of the disk format.
type Kind uint8

// The kinds up to Timestamp use Value.Int; the rest use Value.Text.
const (
	Int         Kind = 1
	Uint        Kind = 2 // the bits of a uint64
	Float       Kind = 3 // the bits of a float64
	Decimal     Kind = 4 // the value times 10^Scale; at most MaxDecimalDigits
	Date        Kind = 5 // days since 1970
	Timestamp   Kind = 6 // microseconds since 1970
	Text        Kind = 7 // UTF-8, ordered by Collation
	Bytes       Kind = 8
	WideDecimal Kind = 9 // the value times 10^Scale, in WideDecimalSize bytes of big-endian two's complement
)

const (
	// MaxDecimalDigits is the largest precision that fits the Decimal kind.
	MaxDecimalDigits = 18
	// WideDecimalSize is enough bytes for MySQL's 65 digits.
	WideDecimalSize = 28
)

// IsText reports whether values of this kind are in Value.Text.
func (k Kind) IsText() bool { return k >= Text }

// Type is a column's physical type. It never changes for a given ColumnID.
type Type struct {
	Kind      Kind   `json:"kind"`
	Precision uint8  `json:"precision,omitempty"`
	Scale     uint8  `json:"scale,omitempty"`
	Collation uint16 `json:"collation,omitempty"`
	// Local marks a Timestamp that is what a clock showed, and no instant.
	Local bool `json:"local,omitempty"`
}

// Value is one cell. Fields that its kind does not use are zero, so == compares values exactly.
type Value struct {
	Int  int64
	Text string
	Null bool
}

// Null is the NULL of every kind.
var Null = Value{Null: true}

// FloatValue returns f as a value of the Float kind.
func FloatValue(f float64) Value { return Value{Int: int64(math.Float64bits(f))} }

// Float reads a value of the Float kind.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.Int)) }

// Row holds one value for each column of a Schema, in order, or for each column asked for.
type Row []Value
