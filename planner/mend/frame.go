package mend

import (
	"cmp"
	"io"
	"sort"
	"strings"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation/window"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// rangeFrame is a RANGE frame. go-mysql-server's know only one ascending key, without NULLs.
type rangeFrame struct{ sql.WindowFrame }

// withRangeFrame returns nil unless a function reads a RANGE frame, which ORDER BY alone implies.
func withRangeFrame(ctx *sql.Context, e sql.WindowAdaptableExpression) sql.Expression {
	switch e.(type) {
	case sql.Aggregation, *window.FirstValue, *window.LastValue:
	default:
		return nil
	}
	if e.Window() == nil || len(e.Window().OrderBy) == 0 {
		return nil
	}
	definition := *e.Window()
	if definition.Frame == nil {
		definition.Frame = plan.NewRangeUnboundedPrecedingToCurrentRowFrame()
	} else if !strings.HasPrefix(definition.Frame.String(), "RANGE") {
		return nil
	}
	definition.Frame = rangeFrame{definition.Frame}
	return e.WithWindow(ctx, &definition)
}

func (f rangeFrame) NewFramer(definition *sql.WindowDefinition) (sql.WindowFramer, error) {
	return &rangeFramer{bounds: f.WindowFrame, keys: definition.OrderBy}, nil
}

type rangeFramer struct {
	bounds sql.WindowFrame
	keys   sql.SortConditions
	// at is the current row, and peers are the rows that sort like it.
	at                      int
	partition, peers, frame sql.WindowInterval
}

var _ sql.WindowFramer = (*rangeFramer)(nil)

func (f *rangeFramer) FirstIdx() int                         { return f.frame.Start }
func (f *rangeFramer) LastIdx() int                          { return f.frame.End }
func (f *rangeFramer) Interval() (sql.WindowInterval, error) { return f.frame, nil }

func (f *rangeFramer) NewFramer(partition sql.WindowInterval) (sql.WindowFramer, error) {
	return &rangeFramer{bounds: f.bounds, keys: f.keys, at: partition.Start, partition: partition}, nil
}

func (f *rangeFramer) Next(ctx *sql.Context, rows sql.WindowBuffer) (_ sql.WindowInterval, err error) {
	if f.at >= f.partition.End {
		return sql.WindowInterval{}, io.EOF
	}
	if f.at >= f.peers.End {
		err = f.nextFrame(ctx, rows)
	}
	f.at++
	return f.frame, err
}

// nextFrame finds the current row's peers, and the frame that they share.
func (f *rangeFramer) nextFrame(ctx *sql.Context, rows sql.WindowBuffer) (err error) {
	for f.peers = (sql.WindowInterval{Start: f.at, End: f.at + 1}); f.peers.End < f.partition.End; f.peers.End++ {
		if same, err := f.arePeers(ctx, rows[f.at], rows[f.peers.End]); err != nil {
			return err
		} else if !same {
			break
		}
	}
	f.frame = f.partition
	if !f.bounds.UnboundedPreceding() {
		f.frame.Start, err = f.edge(ctx, rows, f.bounds.StartNPreceding(), f.bounds.StartNFollowing(), false)
	}
	if err == nil && !f.bounds.UnboundedFollowing() {
		f.frame.End, err = f.edge(ctx, rows, f.bounds.EndNPreceding(), f.bounds.EndNFollowing(), true)
	}
	f.frame.End = max(f.frame.Start, f.frame.End)
	return err
}

func (f *rangeFramer) arePeers(ctx *sql.Context, a, b sql.Row) (bool, error) {
	for _, key := range f.keys {
		x, errA := key.Expr.Eval(ctx, a)
		y, errB := key.Expr.Eval(ctx, b)
		order, err := key.Expr.Type(ctx).Compare(ctx, x, y)
		if err = cmp.Or(errA, errB, err); err != nil || order != 0 {
			return false, err
		}
	}
	return true, nil
}

// edge returns where the frame starts or ends. Without an offset, or a key to add it to, that is where the peers do.
func (f *rangeFramer) edge(ctx *sql.Context, rows sql.WindowBuffer, preceding, following sql.Expression, end bool) (int, error) {
	key, direction := f.keys[0].Expr, 1
	if f.keys[0].Order == sql.Descending {
		direction = -1
	}
	offset, sign := following, direction
	if preceding != nil {
		offset, sign = preceding, -direction
	}
	current, failure := key.Eval(ctx, rows[f.at])
	if offset == nil || current == nil {
		if end {
			return f.peers.End, failure
		}
		return f.peers.Start, failure
	}
	limit, t, failure := f.moved(ctx, expression.NewLiteral(current, key.Type(ctx)), offset, sign)
	if failure != nil {
		return 0, failure
	}
	n := sort.Search(f.partition.End-f.partition.Start, func(i int) bool {
		v, err := key.Eval(ctx, rows[f.partition.Start+i])
		order := -sign // A limit of NULL lies beyond every date.
		if v == nil {
			order = -1
		} else if limit != nil {
			order, err = t.Compare(ctx, v, limit)
		}
		failure = cmp.Or(failure, err)
		return order*direction > 0 || order == 0 && !end
	})
	return f.partition.Start + n, failure
}

// moved adds an offset to a key, or subtracts it. It also returns the type in which to compare the result.
func (f *rangeFramer) moved(ctx *sql.Context, key, offset sql.Expression, sign int) (any, sql.Type, error) {
	t := key.Type(ctx)
	interval, isInterval := offset.(*expression.Interval)
	if len(f.keys) > 1 || isInterval != isTemporal(t) || !isInterval && !types.IsNumber(t) {
		return nil, nil, sql.ErrUnsupportedFeature.New("a RANGE offset that does not fit one numeric or temporal sort key")
	}
	if isInterval {
		if types.IsTime(t) {
			t = types.DatetimeMaxPrecision
		}
		v, err := (&dateShift{date: key, amount: interval.Child, unit: interval.Unit, sign: int64(sign)}).typed(ctx).Eval(ctx, nil)
		return v, t, err
	}
	sum := &scalar{args: []sql.Expression{key, offset}, def: &definition{eval: func(c *call) any {
		if types.IsFloat(key.Type(ctx)) {
			return c.float(0) + float64(sign)*c.float(1)
		}
		add, result := sql.DecimalCtx.Add, new(apd.Decimal)
		if sign < 0 {
			add = sql.DecimalCtx.Sub
		}
		_, err := add(result, c.decimal(0), c.decimal(1))
		c.err = cmp.Or(c.err, err)
		return result
	}}}
	v, err := sum.Eval(ctx, nil)
	if types.IsFloat(t) {
		return v, types.Float64, err
	}
	return v, types.InternalDecimalType, err
}
