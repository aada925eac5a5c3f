package codec

import (
	"context"
	"strconv"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/ebbdb/ebb/storage"
)

// Store returns a computed value as the column stores it. Like Parse, it reports false for
// whatever might take a warning or an error, which is then for the general path.
func (c *Codec) Store(ctx context.Context, v any, zone *time.Location) (storage.Value, bool) {
	switch v := v.(type) {
	case nil:
		return storage.Null, true
	case string:
		return c.Parse(v, zone)
	case []byte:
		if c.Stored.Kind == storage.Bytes {
			return c.Parse(string(v), zone)
		}
	case bool:
		return c.Store(ctx, map[bool]int8{true: 1}[v], zone)
	case time.Time:
		if types.IsTime(c.SQL) {
			return c.parseTime(v.Format("2006-01-02 15:04:05.999999999"), zone)
		}
	case *apd.Decimal:
		if c.base == sqltypes.Decimal {
			rounded, err := sql.DecimalRound(v, int32(c.Stored.Scale))
			if err == nil {
				return encodeDecimal(rounded, c.Stored)
			}
		} else if c.IsNumber() {
			return c.Parse(v.Text('f'), zone)
		}
	case float64:
		return floatValue(v), c.base == sqltypes.Float64 && v-v == 0
	case float32:
		return floatValue(float64(v)), sqltypes.IsFloat(c.base)
	case types.Timespan:
		return c.encodeExact(v, zone)
	case sql.JSONWrapper:
		if c.base == sqltypes.TypeJSON {
			value, err := c.Encode(ctx, v, zone)
			return value, err == nil
		}
	case int8, int16, int32, int64, uint8, uint16, uint32, uint64:
		if !c.IsNumber() {
			// An ENUM, SET, BIT or YEAR is a number of its own Go type.
			value, ok := c.encodeExact(v, zone)
			_, inRange, err := c.SQL.Convert(ctx, v)
			return value, ok && inRange == sql.InRange && err == nil
		}
		if n, inRange, err := types.Int64.Convert(ctx, v); err == nil && inRange == sql.InRange {
			if c.Stored.Kind == storage.WideDecimal {
				return encodeDecimal(apd.New(n.(int64), 0), c.Stored)
			}
			return c.Parse(strconv.FormatInt(n.(int64), 10), zone)
		}
		return c.encodeExact(v, zone)
	}
	return storage.Null, false
}
