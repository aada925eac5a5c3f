package storage

import (
	"fmt"
	"maps"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
)

func columnName(id ColumnID) string {
	switch id {
	case rowIDColumnID:
		return "row_id"
	case startColumnID:
		return "row_start"
	case endColumnID:
		return "row_end"
	default:
		return fmt.Sprintf("c%d", id)
	}
}

// positionsName names the column that says which row each entry of a secondary index stands for.
func positionsName(index string) string { return index + "_row" }

// leafNumbers numbers a file's Parquet columns. A parquet.Group sorts them by name.
func (info *fileInfo) leafNumbers() map[string]int32 {
	names := slices.Collect(maps.Keys(info.Twins))
	for _, c := range info.Columns {
		names = append(names, columnName(c.ID))
	}
	for _, index := range info.Indexes {
		names = append(names, index)
		if index != primaryName {
			names = append(names, positionsName(index))
		}
	}
	slices.Sort(names)
	numbers := make(map[string]int32, len(names))
	for i, name := range names {
		numbers[name] = int32(i)
	}
	return numbers
}

// maxInt32Digits is the largest decimal precision that Parquet keeps in 32 bits.
const maxInt32Digits = 9

func parquetLeaf(t Type, dictionary bool) parquet.Node {
	var leaf parquet.Node
	switch t.Kind {
	case Int:
		leaf = parquet.Int(64)
	case Uint:
		leaf = parquet.Uint(64)
	case Float:
		return parquet.Leaf(parquet.DoubleType)
	case Decimal:
		physical := parquet.Int64Type
		if t.Precision <= maxInt32Digits {
			physical = parquet.Int32Type
		}
		leaf = parquet.Decimal(int(t.Scale), int(max(t.Precision, 1)), physical)
	case Date:
		leaf = parquet.Date()
	case Timestamp:
		leaf = parquet.TimestampAdjusted(parquet.Microsecond, !t.Local)
	case Text:
		leaf = parquet.String()
	case Bytes, WideDecimal: // pyiceberg refuses a file that has a decimal of over 38 digits, even if it does not read it.
		leaf = parquet.Leaf(parquet.ByteArrayType)
	}
	switch {
	case dictionary:
		return parquet.Encoded(leaf, &parquet.RLEDictionary)
	case t.Kind.IsText():
		// This keeps each value's bytes together, so that an uncompressed file can be searched.
		return parquet.Encoded(leaf, &parquet.DeltaLengthByteArray)
	}
	return parquet.Encoded(leaf, &parquet.DeltaBinaryPacked)
}

func parquetValue(physical parquet.Kind, v Value) parquet.Value {
	switch physical {
	case parquet.Int64:
		return parquet.Int64Value(v.Int)
	case parquet.Int32:
		return parquet.Int32Value(int32(v.Int))
	case parquet.Double:
		return parquet.DoubleValue(v.Float())
	default:
		return parquet.ByteArrayValue(asBytes(v.Text))
	}
}

// vectorOfPage copies a page's values. The caller sets Dict for a page of codes.
func vectorOfPage(page parquet.Page) *Vector {
	v, rows, data := &Vector{}, int(page.NumRows()), page.Data()
	if page.NumNulls() > 0 {
		v.Nulls = make([]bool, rows)
		for i, level := range page.DefinitionLevels() {
			v.Nulls[i] = level == 0
		}
	}
	switch {
	case page.Dictionary() != nil:
		v.Codes = spread[int32](data.Int32(), v.Nulls, rows)
	case data.Kind() == encoding.Int32:
		v.Ints = spread[int64](data.Int32(), v.Nulls, rows)
	case data.Kind() == encoding.ByteArray:
		text, offsets := data.ByteArray()
		v.Strings = Strings{Data: slices.Clone(text), Offsets: spreadOffsets(offsets, v.Nulls, rows)}
	default:
		raw, _ := data.Data()
		numbers := encoding.Int64ValuesFromBytes(raw)
		v.Ints = spread[int64](numbers.Int64(), v.Nulls, rows)
	}
	return v
}

// spread leaves a zero in each NULL row, which Parquet stores no value for.
func spread[Out, In int32 | int64](values []In, nulls []bool, rows int) []Out {
	out := make([]Out, rows)
	if nulls == nil {
		for i, value := range values[:rows] {
			out[i] = Out(value)
		}
		return out
	}
	next := 0
	for i, null := range nulls {
		if !null {
			out[i] = Out(values[next])
			next++
		}
	}
	return out
}

func spreadOffsets(offsets []uint32, nulls []bool, rows int) []uint32 {
	out := make([]uint32, rows+1)
	if nulls == nil || len(offsets) == 0 {
		copy(out, offsets)
		return out
	}
	next := 0
	out[0] = offsets[0]
	for i, null := range nulls {
		if !null {
			next++
		}
		out[i+1] = offsets[next]
	}
	return out
}
