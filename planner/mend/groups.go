package mend

import (
	"errors"
	"io"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/ebbdb/ebb/planner/budget"
)

// bufferBytes is about what one aggregate of one group takes.
const bufferBytes = 160

// groups returns a row for each group, in the order in which their first rows came.
type groups struct {
	sql.RowIter
	node    *plan.GroupBy
	read    bool
	buffers [][]sql.AggregationBuffer
	held    budget.Holding
}

func (g *groups) Next(ctx *sql.Context) (row sql.Row, err error) {
	if !g.read {
		g.read = true
		if err := g.readAll(ctx); !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	if len(g.buffers) == 0 {
		return nil, io.EOF
	}
	row = make(sql.Row, len(g.buffers[0]))
	for i, buffer := range g.buffers[0] {
		if row[i], err = buffer.Eval(ctx); err != nil {
			return nil, err
		}
		if err := checkValue("an aggregate", row[i]); err != nil {
			return nil, err
		}
		buffer.Dispose(ctx)
	}
	g.buffers = g.buffers[1:]
	return row, nil
}

func (g *groups) readAll(ctx *sql.Context) error {
	by := g.node.GroupByExprs
	keys, values, found := keysOf(ctx, by), make(sql.Row, len(by)), map[string][]sql.AggregationBuffer{}
	if len(by) == 0 { // There is a group even if there is no row.
		buffers, err := g.newBuffers(ctx)
		if err != nil {
			return err
		}
		found[""], g.buffers = buffers, append(g.buffers, buffers)
	}
	for {
		row, err := g.RowIter.Next(ctx)
		for i := 0; i < len(by) && err == nil; i++ {
			values[i], err = by[i].Eval(ctx, row)
		}
		if err != nil {
			return err
		}
		key, err := keys.of(ctx, values)
		if err != nil {
			return err
		}
		buffers, ok := found[string(key)]
		if !ok {
			if buffers, err = g.newBuffers(ctx); err != nil {
				return err
			}
			found[string(key)], g.buffers = buffers, append(g.buffers, buffers)
			err = g.held.Add(ctx, budget.OfKey(key)+budget.OfRow(row)+bufferBytes*int64(len(buffers)))
		}
		if err != nil {
			return err
		}
		for _, buffer := range buffers {
			if err := buffer.Update(ctx, row); err != nil {
				return err
			}
		}
	}
}

func (g *groups) newBuffers(ctx *sql.Context) (buffers []sql.AggregationBuffer, err error) {
	buffers = make([]sql.AggregationBuffer, len(g.node.SelectDeps))
	for i, e := range g.node.SelectDeps {
		if collects(e) {
			if e, err = e.WithChildren(ctx, changed(e.Children(), g.charging)...); err != nil {
				return nil, err
			}
		}
		aggregate, ok := e.(sql.Aggregation)
		if !ok {
			aggregate = aggregation.NewFirst(e)
		}
		if buffers[i], err = aggregate.NewBuffer(ctx); err != nil {
			return nil, err
		}
	}
	return buffers, nil
}

func (g *groups) Close(ctx *sql.Context) error {
	for _, buffers := range g.buffers {
		for _, buffer := range buffers {
			buffer.Dispose(ctx)
		}
	}
	g.buffers = nil
	g.held.Release()
	return g.RowIter.Close(ctx)
}

// collects reports an aggregate of go-mysql-server's that keeps a value for each row.
func collects(e sql.Expression) bool {
	switch e.(type) {
	case *aggregation.JsonArray, *aggregation.JSONObjectAgg:
		return true
	}
	return false
}

// charging counts each value of an argument as kept.
func (g *groups) charging(e sql.Expression) sql.Expression { return &charged{e, &g.held} }

type charged struct {
	sql.Expression
	held *budget.Holding
}

func (c *charged) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	v, err := c.Expression.Eval(ctx, row)
	if err != nil {
		return nil, err
	}
	return v, c.held.Add(ctx, 2*budget.OfValue(v))
}
