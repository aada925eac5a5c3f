package mend

import (
	"errors"
	"io"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/ebbdb/ebb/planner/budget"
)

// recursion runs a recursive CTE. go-mysql-server's ignores cte_max_recursion_depth and collations.
type recursion struct {
	// RowIter gives the rows of the current round.
	sql.RowIter
	node    *plan.RecursiveCte
	builder sql.NodeExecBuilder
	outer   sql.Row

	rounds, most int64
	// found are this round's rows, which the next one reads.
	found       []sql.Row
	held, input *budget.Holding
	// seen is nil for UNION ALL.
	seen *keySet
	keys *rowKeys
}

func buildRecursion(ctx *sql.Context, b sql.NodeExecBuilder, n *plan.RecursiveCte, outer sql.Row) (sql.RowIter, error) {
	most, err := ctx.GetSessionVariable(ctx, "cte_max_recursion_depth")
	if err != nil {
		return nil, err
	}
	r := &recursion{node: n, builder: b, outer: outer, most: most.(int64), held: new(budget.Holding), input: new(budget.Holding)}
	if n.Union().Distinct {
		r.seen, r.keys = new(keySet), keysFor(n.Left().Schema(ctx))
	}
	if r.RowIter, err = b.Build(ctx, n.Left(), outer); err != nil {
		return nil, err
	}
	return ordered(ctx, n.Union(), r)
}

func (r *recursion) Next(ctx *sql.Context) (sql.Row, error) {
	for {
		row, err := r.RowIter.Next(ctx)
		isNew := err == nil
		switch {
		case errors.Is(err, io.EOF) && len(r.found) > 0:
			err = r.nextRound(ctx)
		case err == nil && r.seen != nil:
			var key []byte
			if key, err = r.keys.of(ctx, row); err == nil {
				isNew, err = r.seen.add(ctx, key)
			}
		}
		if err != nil {
			return nil, err
		}
		if isNew {
			r.found = append(r.found, row)
			return row, r.held.Add(ctx, budget.OfRow(row))
		}
	}
}

func (r *recursion) nextRound(ctx *sql.Context) error {
	if r.rounds++; r.rounds > r.most {
		const errTooManyRounds = 3636
		return mysql.NewSQLError(errTooManyRounds, "", "Recursive query aborted after %d iterations. Try increasing @@cte_max_recursion_depth to a larger value.", r.rounds)
	}
	last := r.RowIter
	r.RowIter = sql.RowsToRowIter()
	if err := last.Close(ctx); err != nil {
		return err
	}
	r.input.Release()
	r.node.Working.Buf, r.found, r.input, r.held = r.found, nil, r.held, r.input
	rows, err := r.builder.Build(ctx, r.node.Right(), r.outer)
	if err == nil {
		r.RowIter = rows
	}
	return err
}

func (r *recursion) Close(ctx *sql.Context) error {
	r.node.Working.Buf, r.found = nil, nil
	r.held.Release()
	r.input.Release()
	if r.seen != nil {
		r.seen.held.Release()
	}
	return r.RowIter.Close(ctx)
}
