package mend

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/iters"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/ebbdb/ebb/planner/budget"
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
		if len(n.GroupByExprs) == 0 && !slices.ContainsFunc(n.SelectDeps, collects) {
			return nil, nil
		}
		rows, err := b.Build(ctx, n.Child, outer)
		if err != nil {
			return nil, err
		}
		return &groups{node: n, RowIter: rows}, nil
	case *plan.SetOp:
		return buildSetOp(ctx, b, n, outer)
	case *plan.RecursiveCte:
		return buildRecursion(ctx, b, n, outer)
	case *meter:
		return n.build(ctx, b, outer)
	}
	return nil, nil
}

// keySet counts keys, within the budget. The zero value is ready.
type keySet struct {
	counts map[string]int
	held   budget.Holding
}

func (s *keySet) add(ctx *sql.Context, key []byte) (first bool, _ error) {
	if s.counts == nil {
		s.counts = map[string]int{}
	}
	before := len(s.counts)
	if s.counts[string(key)]++; len(s.counts) == before {
		return false, nil
	}
	return true, s.held.Add(ctx, budget.OfKey(key))
}

// sieve passes the rows whose keys keep accepts.
type sieve struct {
	sql.RowIter
	keys *rowKeys
	keep func(ctx *sql.Context, key []byte) (bool, error)
	// set, if not nil, is of no more use after the last row.
	set *keySet
}

func (s *sieve) Next(ctx *sql.Context) (sql.Row, error) {
	for {
		row, err := s.RowIter.Next(ctx)
		if err != nil {
			return nil, err
		}
		key, err := s.keys.of(ctx, row)
		if err != nil {
			return nil, err
		}
		if keep, err := s.keep(ctx, key); keep || err != nil {
			return row, err
		}
	}
}

func (s *sieve) Close(ctx *sql.Context) error {
	if s.set != nil {
		s.set.held.Release()
	}
	return s.RowIter.Close(ctx)
}

func distinct(rows sql.RowIter, keys *rowKeys) sql.RowIter {
	seen := new(keySet)
	return &sieve{rows, keys, seen.add, seen}
}

func buildSetOp(ctx *sql.Context, b sql.NodeExecBuilder, n *plan.SetOp, outer sql.Row) (sql.RowIter, error) {
	keys := keysFor(n.Left().Schema(ctx), n.Right().Schema(ctx))
	others := new(keySet)
	if n.SetOpType != plan.UnionType {
		right, err := b.Build(ctx, n.Right(), outer)
		if err != nil {
			return nil, err
		}
		count := func(ctx *sql.Context, key []byte) (bool, error) {
			_, err := others.add(ctx, key)
			return false, err
		}
		if _, err := sql.RowIterToRows(ctx, &sieve{right, keys, count, nil}); err != nil {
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
		rows = &sieve{rows, keys, func(_ *sql.Context, key []byte) (bool, error) {
			matched := others.counts[string(key)] > 0
			if matched {
				others.counts[string(key)]--
			}
			return matched == (n.SetOpType == plan.IntersectType), nil
		}, others}
	}
	return ordered(ctx, n, rows)
}

// ordered applies a set operation's ORDER BY and LIMIT.
func ordered(ctx *sql.Context, n *plan.SetOp, rows sql.RowIter) (sql.RowIter, error) {
	if len(n.SortConditions) > 0 {
		rows = sorted(n.SortConditions, rows)
	}
	if n.Offset != nil {
		offset, err := iters.GetInt64Value(ctx, n.Offset)
		if err != nil {
			return nil, err
		}
		rows = &sieve{rows, &rowKeys{}, func(*sql.Context, []byte) (bool, error) { offset--; return offset < 0, nil }, nil}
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
