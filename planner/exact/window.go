package exact

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// windowTotal keeps the total of the last frame, and moves it to the next.
type windowTotal struct {
	*Aggregate
	result sql.Type
	framer sql.WindowFramer
	start  int
	values []any
	frame  sql.WindowInterval
	total  Total
}

// NewWindowFunction implements sql.WindowAdaptableExpression.
func (a *Aggregate) NewWindowFunction(ctx *sql.Context) (sql.WindowFunction, error) {
	w := &windowTotal{Aggregate: a, result: a.Type(ctx)}
	var err error
	// With ORDER BY there is always a frame, since mend.Pass spells out the default one.
	if a.window != nil && a.window.Frame != nil {
		w.framer, err = a.window.Frame.NewFramer(a.window)
	} else {
		w.framer = aggregation.NewPartitionFramer()
	}
	return w, err
}

func (w *windowTotal) DefaultFramer() sql.WindowFramer { return w.framer }

func (w *windowTotal) Dispose(ctx *sql.Context) { expression.Dispose(ctx, w.Args[0]) }

func (w *windowTotal) StartPartition(ctx *sql.Context, partition sql.WindowInterval, rows sql.WindowBuffer) error {
	w.start, w.values, w.frame, w.total = partition.Start, w.values[:0], sql.WindowInterval{}, Total{}
	for _, row := range rows[partition.Start:partition.End] {
		value, err := w.Args[0].Eval(ctx, row)
		if err != nil {
			return err
		}
		w.values = append(w.values, value)
	}
	return nil
}

func (w *windowTotal) Compute(ctx *sql.Context, frame sql.WindowInterval, _ sql.WindowBuffer) (any, error) {
	start, end := max(frame.Start-w.start, 0), min(frame.End-w.start, len(w.values))
	if start >= end {
		return nil, nil
	}
	// Taking a double back out of a sum would lose digits, so such a sum starts again.
	lossy := start > w.frame.Start && !types.IsDecimal(w.result)
	if lossy || start < w.frame.Start || start > w.frame.End || end < w.frame.End {
		w.frame, w.total = sql.WindowInterval{Start: start, End: start}, Total{}
	}
	var left Total
	for ; w.frame.Start < start; w.frame.Start++ {
		if err := left.Add(ctx, w.result, w.values[w.frame.Start]); err != nil {
			return nil, err
		}
	}
	w.total.Count -= left.Count
	if _, err := sql.DecimalCtx.Sub(&w.total.Decimal, &w.total.Decimal, &left.Decimal); err != nil {
		return nil, err
	}
	for ; w.frame.End < end; w.frame.End++ {
		if err := w.total.Add(ctx, w.result, w.values[w.frame.End]); err != nil {
			return nil, err
		}
	}
	return w.total.Result(w.Kind, w.result)
}
