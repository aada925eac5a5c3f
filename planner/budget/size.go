package budget

import (
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// What Go takes for these, with the slack of a growing slice or map.
const (
	sliceBytes = 48
	entryBytes = 64
	boxBytes   = 24
)

// Noticeable is the size from which a computed value counts. The limit on tokens bounds the sum of smaller ones.
const Noticeable = 1 << 10

// OfJSON estimates the bytes that parsing a document takes.
func OfJSON(text string) int64 {
	size, quoted := 2*int64(len(text)), false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == '{':
			size += 4 * entryBytes
		case c == '[', c == ',':
			size += sliceBytes
		case c == ':':
			size += boxBytes
		}
	}
	return size
}

// OfKey estimates the bytes of a map's entry.
func OfKey(key []byte) int64 { return entryBytes + int64(len(key)) }

// OfRow estimates the bytes of a row that is kept in a list.
func OfRow(row []any) int64 {
	size := int64(sliceBytes)
	for _, v := range row {
		size += OfValue(v)
	}
	return size
}

// OfValue estimates the bytes of a boxed value.
func OfValue(v any) int64 {
	switch v := v.(type) {
	case string:
		return 2*boxBytes + int64(len(v))
	case []byte:
		return 2*boxBytes + int64(len(v))
	case *apd.Decimal, time.Time:
		return boxBytes + sliceBytes
	case types.JSONDocument:
		return boxBytes + OfValue(v.Val)
	case *types.JSONDocument:
		return OfValue(*v)
	case []any:
		return OfRow(v)
	case map[string]any:
		size := int64(4 * entryBytes)
		for key, member := range v {
			size += entryBytes + int64(len(key)) + OfValue(member)
		}
		return size
	case types.GeometryValue:
		return boxBytes + 2*int64(len(v.Serialize()))
	}
	return boxBytes
}
