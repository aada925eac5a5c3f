package exact

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/budget"
)

// buffer aggregates one group.
type buffer struct {
	*Aggregate
	result sql.Type
	total  Total
	seen   map[string]struct{}
	key    bytes.Buffer
	held   budget.Holding
}

// NewBuffer implements sql.Aggregation.
func (a *Aggregate) NewBuffer(ctx *sql.Context) (sql.AggregationBuffer, error) {
	b := &buffer{Aggregate: a, result: a.Type(ctx)}
	if a.Distinct {
		b.seen = map[string]struct{}{}
	}
	return b, nil
}

func (b *buffer) Update(ctx *sql.Context, row sql.Row) error {
	var value any
	b.key.Reset()
	for _, arg := range b.Args {
		var err error
		if value, err = arg.Eval(ctx, row); err != nil || value == nil {
			return err
		}
		if b.Distinct {
			if err := writeKey(ctx, &b.key, arg.Type(ctx), value); err != nil {
				return err
			}
		}
	}
	if b.Distinct {
		if _, again := b.seen[b.key.String()]; again {
			return nil
		}
		b.seen[b.key.String()] = struct{}{}
		if err := b.held.Add(ctx, budget.OfKey(b.key.Bytes())); err != nil {
			return err
		}
	}
	if b.Kind == Count {
		return nil
	}
	return b.total.Add(ctx, b.result, value)
}

func (b *buffer) Eval(*sql.Context) (any, error) {
	if b.Kind == Count {
		return int64(len(b.seen)), nil
	}
	return b.total.Result(b.Kind, b.result)
}

func (b *buffer) Dispose(ctx *sql.Context) {
	b.held.Release()
	for _, arg := range b.Args {
		expression.Dispose(ctx, arg)
	}
}

// writeKey appends bytes that are the same exactly for values that compare equal.
func writeKey(ctx *sql.Context, key *bytes.Buffer, t sql.Type, value any) error {
	value, err := sql.UnwrapAny(ctx, value)
	if err != nil {
		return err
	}
	start := key.Len()
	switch v := value.(type) {
	case *apd.Decimal:
		reduced, _ := new(apd.Decimal).Reduce(v)
		key.WriteString(reduced.Text('f'))
	case float64:
		fmt.Fprint(key, v+0) // Adding zero turns -0 into 0.
	case bool:
		fmt.Fprint(key, map[bool]int{true: 1}[v])
	case sql.JSONWrapper:
		text, err := types.JsonToMySqlString(ctx, v)
		if err != nil {
			return err
		}
		key.WriteString(text)
	case string:
		if text, ok := t.(sql.StringType); ok && types.IsTextOnly(t) {
			err = text.Collation().WriteWeightString(key, v)
		} else {
			key.WriteString(v)
		}
	case []byte:
		key.Write(v)
	default:
		fmt.Fprint(key, v)
	}
	// The length keeps ('ab', 'c') apart from ('a', 'bc').
	key.Write(binary.BigEndian.AppendUint32(key.AvailableBuffer(), uint32(key.Len()-start)))
	return err
}
