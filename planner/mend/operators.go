package mend

import (
	"errors"
	"io"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/iters"
	"github.com/dolthub/go-mysql-server/sql/plan"
)

// Build runs DISTINCT, GROUP BY and the set operations, and returns nil for any other node.
// go-mysql-server's own go by a hash that ignores collation, and its GROUP BY reads its input on
// a second goroutine, which a transaction does not allow.
func Build(ctx *sql.Context, b sql.NodeExecBuilder, node sql.Node, outer sql.Row) (sql.RowIter, error) {
	switch n := node.(type) {
	case *plan.Distinct:
		if len(n.DistinctOn()) > 0 {
			return nil, nil
		}
		rows, err := b.Build(ctx, n.Child, outer)
		if err != nil {
			return nil, err
		}
		return distinct(rows, keysFor(n.Schema(ctx))), nil
	case *plan.GroupBy:
		if len(n.GroupByExprs) == 0 {
			return nil, nil
		}
		rows, err := b.Build(ctx, n.Child, outer)
		if err != nil {
			return nil, err
		}
		return &groups{node: n, RowIter: rows}, nil
	case *plan.SetOp:
		return buildSetOp(ctx, b, n, outer)
	}
	return nil, nil
}

// sieve passes the rows whose keys keep accepts.
type sieve struct {
	sql.RowIter
	keys *rowKeys
	keep func(key []byte) bool
}

func (s *sieve) Next(ctx *sql.Context) (sql.Row, error) {
	for {
		row, err := s.RowIter.Next(ctx)
		if err != nil {
			return nil, err
		}
		if key, err := s.keys.of(ctx, row); err != nil || s.keep(key) {
			return row, err
		}
	}
}

func distinct(rows sql.RowIter, keys *rowKeys) sql.RowIter {
	seen := map[string]bool{}
	return &sieve{rows, keys, func(key []byte) bool {
		first := !seen[string(key)]
		if first {
			seen[string(key)] = true
		}
		return first
	}}
}

func buildSetOp(ctx *sql.Context, b sql.NodeExecBuilder, n *plan.SetOp, outer sql.Row) (sql.RowIter, error) {
	keys := keysFor(n.Left().Schema(ctx), n.Right().Schema(ctx))
	counts := map[string]int{}
	if n.SetOpType != plan.UnionType {
		right, err := b.Build(ctx, n.Right(), outer)
		if err != nil {
			return nil, err
		}
		if _, err := sql.RowIterToRows(ctx, &sieve{right, keys, func(key []byte) bool { counts[string(key)]++; return false }}); err != nil {
			return nil, err
		}
	}
	rows, err := b.Build(ctx, n.Left(), outer)
	if err != nil {
		return nil, err
	}
	if n.SetOpType == plan.UnionType {
		rows = &iters.UnionIter{Cur: rows, NextIter: func(ctx *sql.Context) (sql.RowIter, error) { return b.Build(ctx, n.Right(), outer) }}
	}
	if n.Distinct {
		rows = distinct(rows, keys)
	}
	if n.SetOpType != plan.UnionType {
		rows = &sieve{rows, keys, func(key []byte) bool {
			matched := counts[string(key)] > 0
			if matched {
				counts[string(key)]--
			}
			return matched == (n.SetOpType == plan.IntersectType)
		}}
	}
	if len(n.SortConditions) > 0 {
		rows = iters.NewSortIter(n.SortConditions, rows)
	}
	if n.Offset != nil {
		offset, err := iters.GetInt64Value(ctx, n.Offset)
		if err != nil {
			return nil, err
		}
		rows = &sieve{rows, &rowKeys{}, func([]byte) bool { offset--; return offset < 0 }}
	}
	if n.Limit != nil {
		limit, err := iters.GetInt64Value(ctx, n.Limit)
		if err != nil {
			return nil, err
		}
		rows = &iters.LimitIter{Limit: limit, ChildIter: rows}
	}
	return rows, nil
}

// groups returns a row for each group, in the order in which their first rows came.
type groups struct {
	sql.RowIter
	node    *plan.GroupBy
	read    bool
	buffers [][]sql.AggregationBuffer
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
		buffer.Dispose(ctx)
	}
	g.buffers = g.buffers[1:]
	return row, nil
}

func (g *groups) readAll(ctx *sql.Context) error {
	by := g.node.GroupByExprs
	keys, values, found := keysOf(ctx, by), make(sql.Row, len(by)), map[string][]sql.AggregationBuffer{}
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
	return g.RowIter.Close(ctx)
}
