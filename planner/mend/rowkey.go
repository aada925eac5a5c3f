package mend

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/codec"
)

// rowKeys turns rows into bytes that are the same exactly for rows that are not distinct.
type rowKeys struct {
	// collations belong to a row's last columns: in a subquery, the outer row comes first.
	collations []sql.CollationID
	buffer     []byte
}

// keysFor takes each column's collation from the first of the schemas that has a definite one.
func keysFor(schemas ...sql.Schema) *rowKeys {
	keys := &rowKeys{collations: make([]sql.CollationID, len(schemas[0]))}
	for i := range keys.collations {
		keys.collations[i] = sql.Collation_Default
		for _, schema := range schemas {
			if text, ok := schema[i].Type.(types.StringType); ok && keys.collations[i] == sql.Collation_Default {
				keys.collations[i] = text.Collation()
			}
		}
	}
	return keys
}

func keysOf(ctx *sql.Context, list []sql.Expression) *rowKeys {
	schema := make(sql.Schema, len(list))
	for i, e := range list {
		schema[i] = &sql.Column{Type: e.Type(ctx)}
	}
	return keysFor(schema)
}

// of returns a key that is valid until the next call.
func (k *rowKeys) of(ctx *sql.Context, row sql.Row) (key []byte, err error) {
	key = k.buffer[:0]
	for i, v := range row[max(len(row)-len(k.collations), 0):] {
		start := len(key)
		if v != nil {
			if key, err = appendValue(ctx, append(key, 1), v, k.collations[i]); err != nil {
				return nil, err
			}
		}
		key = binary.LittleEndian.AppendUint32(key, uint32(len(key)-start))
	}
	k.buffer = key
	return key, nil
}

// appendValue writes equal numbers alike, whatever their Go types.
func appendValue(ctx *sql.Context, key []byte, v any, collation sql.CollationID) ([]byte, error) {
	switch v := v.(type) {
	case string:
		return codec.SortKey(key, uint16(collation), v), nil
	case []byte:
		return codec.SortKey(key, uint16(collation), string(v)), nil
	case int32:
		return strconv.AppendInt(key, int64(v), 10), nil
	case int64:
		return strconv.AppendInt(key, v, 10), nil
	case bool:
		if v {
			return append(key, '1'), nil
		}
		return append(key, '0'), nil
	case float32:
		return appendValue(ctx, key, float64(v), collation)
	case float64:
		if v == 0 {
			return append(key, '0'), nil
		}
		return strconv.AppendFloat(key, v, 'f', -1, 64), nil
	case *apd.Decimal:
		var reduced apd.Decimal
		reduced.Reduce(v)
		return reduced.Append(key, 'f'), nil
	case time.Time:
		return strconv.AppendInt(key, v.UnixMicro(), 10), nil
	case sql.JSONWrapper:
		text, err := types.JsonToMySqlBytes(ctx, v)
		return append(key, text...), err
	}
	return fmt.Append(key, v), nil
}
