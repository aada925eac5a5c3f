package vector

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/budget"
)

// eachRow calls visit with each row of the batch, as the general path would see those columns.
func (w *worker) eachRow(b *batch, ids []sql.ColumnId, visit func(i int, row sql.Row) error) error {
	columns := make([]*column, len(ids))
	for i, id := range ids {
		var err error
		if columns[i], err = b.column(id); err != nil {
			return err
		}
	}
	w.row = extend(w.row, len(w.forms))
	w.general.Lock()
	defer w.general.Unlock()
	for i := range b.n {
		for j, id := range ids {
			w.row[id] = w.form(id).box(columns[j], i)
		}
		// The general path filters in another order, so only it can say whether this row matters.
		if err := visit(i, w.row); err != nil {
			return fmt.Errorf("%w: %w", ErrGiveUp, err)
		}
	}
	return nil
}

func listOf(set sql.ColSet) (ids []sql.ColumnId) {
	set.ForEach(func(id sql.ColumnId) { ids = append(ids, id) })
	return ids
}

// rowByRow has go-mysql-server evaluate e for each row.
func (w *worker) rowByRow(e sql.Expression) kernel {
	ids, f := listOf(columnsOf(e)), w.formOf(w.ctx, e)
	general := sync.OnceValue(func() sql.Expression { return mended(w.ctx, e) })
	const chargeStep = 64 << 10
	var held int64 // for the largest batch so far
	return func(b *batch) (*column, error) {
		out, size := &column{}, int64(0)
		return out, w.eachRow(b, ids, func(_ int, row sql.Row) error {
			value, err := general().Eval(w.ctx, row)
			if size += budget.OfValue(value); err == nil && size > held+chargeStep {
				err = w.charge(&held, size)
			}
			out.appendBoxed(w.ctx, f, value)
			return err
		})
	}
}

// remembering has go-mysql-server evaluate e once for each distinct input. That makes any
// function fast on dates and on text with few values, and gives exactly the general path's answer.
func (w *worker) remembering(e sql.Expression) kernel {
	const trial, limit = 1 << 14, 1 << 18
	slow, f, ids := w.rowByRow(e), w.formOf(w.ctx, e), listOf(columnsOf(e))
	inputs, forms := make([]kernel, len(ids)), make([]*form, len(ids))
	for i, id := range ids {
		input := *w.form(id)
		if input.class == opaque {
			return slow
		}
		// Values that only compare equal may still give different results.
		input.collation = sql.Collation_binary
		if input.class == float {
			input.class = ordinal
		}
		inputs[i], forms[i] = w.truncated(id, w.resolution(e, id)), &input
	}
	if len(ids) == 0 || isVolatile(e) {
		return slow
	}
	known, results, seen := newKeyTable(forms, 0), &column{}, 0
	return func(b *batch) (*column, error) {
		if n := results.len(); n > trial && n > seen*9/10 || results.size() > 64*limit {
			return slow(b)
		}
		if results.len() > limit {
			known, results, seen = newKeyTable(forms, 0), &column{}, 0
		}
		seen += b.n
		keys, err := evaluateKeys(b, inputs)
		if errors.Is(err, errSlow) {
			return slow(b)
		} else if err != nil {
			return nil, err
		}
		entries, fresh := known.insert(w.arena, keys)
		if len(fresh) > 0 {
			c, err := slow(b.keep(fresh))
			if err != nil {
				return nil, err
			}
			results.append(f, c)
		}
		return w.gather(results, entries, true), nil
	}
}

const (
	microsPerMinute = 60 * microsPerSecond
	microsPerHour   = 60 * microsPerMinute
)

// truncated gives a number for each stretch of unit microseconds in which the column's times lie.
func (w *worker) truncated(id sql.ColumnId, unit int64) kernel {
	return func(b *batch) (*column, error) {
		c, err := b.column(id)
		if err != nil || unit == 1 || c.boxed != nil {
			return c, err
		}
		// Dividing by a constant is several times faster, and unsigned division rounds down.
		const bias = 1_000_000 * microsPerDay
		out := w.ints.get(b.n)[:len(c.Ints)]
		switch unit {
		case microsPerDay:
			for i, v := range c.Ints {
				out[i] = int64(uint64(v+bias) / uint64(microsPerDay))
			}
		case microsPerHour:
			for i, v := range c.Ints {
				out[i] = int64(uint64(v+bias) / uint64(microsPerHour))
			}
		default:
			for i, v := range c.Ints {
				out[i] = int64(uint64(v+bias) / uint64(microsPerMinute))
			}
		}
		return intColumn(out, c.Nulls), nil
	}
}

// resolution returns the longest unit of time within which a column's value makes no difference to e.
func (w *worker) resolution(e sql.Expression, id sql.ColumnId) int64 {
	if w.form(id).class != moment {
		return 1
	}
	unit := microsPerDay
	inspect(e, func(parent sql.Expression) {
		for _, child := range parent.Children() {
			if field, ok := child.(*expression.GetField); ok && idOf(field) == id {
				unit = min(unit, w.unitOf(parent))
			}
		}
	})
	return unit
}

func (w *worker) unitOf(call sql.Expression) int64 {
	if _, cast := call.(*expression.Convert); cast && types.IsDateType(call.Type(w.ctx)) {
		return microsPerDay
	}
	named, ok := call.(sql.FunctionExpression)
	if !ok {
		return 1
	}
	name := strings.ToLower(named.FunctionName())
	switch name {
	case "extract":
		value, _ := w.constant(call.Children()[0])
		unit, _ := value.(string)
		name = strings.ToLower(unit)
	case "date_format":
		value, _ := w.constant(call.Children()[1])
		if format, ok := value.(string); ok {
			return unitOfFormat(format)
		}
	}
	switch name {
	case "year", "quarter", "month", "monthname", "year_month", "week", "weekofyear", "yearweek", "date", "day",
		"dayofmonth", "dayname", "dayofweek", "weekday", "dayofyear", "last_day", "to_days", "datediff":
		return microsPerDay
	case "hour":
		return microsPerHour
	case "minute":
		return microsPerMinute
	}
	return 1
}

func unitOfFormat(format string) int64 {
	unit := microsPerDay
	for i := 0; i+1 < len(format); i++ {
		if format[i] != '%' {
			continue
		}
		i++
		switch format[i] {
		case 'H', 'h', 'I', 'k', 'l', 'p':
			unit = min(unit, microsPerHour)
		case 'i':
			unit = min(unit, microsPerMinute)
		case 'f', 'r', 'S', 's', 'T':
			return 1
		}
	}
	return unit
}
