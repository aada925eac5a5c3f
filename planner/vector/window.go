package vector

import (
	"cmp"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation/window"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/ebbdb/ebb/planner/exact"
)

// windowNode adds a ranking, or an aggregate of each partition, to its child's rows. Other window
// functions and frames are left to the general path, on top of a columnar input.
type windowNode struct {
	node
	id       sql.ColumnId
	function sql.WindowAdaptableExpression
	// keys are the partition's, then the window's order, then what breaks ties.
	keys             []sortKey
	partition, peers int // how many of the keys
}

func (n *windowNode) outputs() sql.ColSet { return n.node.outputs().Union(sql.NewColSet(n.id)) }

func (n *windowNode) describe() (string, []node) {
	return "Window " + n.function.(sql.FunctionExpression).FunctionName() + " by " + joinStrings(n.keys[:n.peers], ", "), []node{n.node}
}

func (c *compiler) windows(n *plan.Window, rel *relation, s scope) bool {
	columns := make([]sql.ColumnId, len(n.SelectExprs))
	for i, e := range n.SelectExprs {
		var ok bool
		if function, windowed := e.(sql.WindowAdaptableExpression); windowed {
			columns[i], ok = c.windowFunction(function, rel, s)
		} else if ids, computed := c.compute(rel, s, []sql.Expression{e}); computed {
			columns[i], ok = ids[0], true
		}
		if !ok {
			return false
		}
	}
	rel.columns, rel.streams, c.gains, c.blocks = columns, false, true, true
	return len(rel.pending) == 0
}

func (c *compiler) windowFunction(e sql.WindowAdaptableExpression, rel *relation, s scope) (sql.ColumnId, bool) {
	definition, f := e.Window(), new(formOf(e.Type(c.ctx)))
	if definition == nil {
		return 0, false
	}
	switch e.(type) {
	case *window.RowNumber, *window.Rank, *window.DenseRank:
	case *exact.Aggregate, *aggregation.Count, *aggregation.Min, *aggregation.Max:
		bound, ok := c.bindAggregate(e.WithWindow(c.ctx, nil), slices.Concat(s.outer, rel.columns), rel)
		if !ok || definition.Frame != nil || len(definition.OrderBy) > 0 || c.kindOf(c.ctx, bound) == generalAggregate {
			return 0, false
		}
		e, f = bound, c.resultForm(bound)
	default:
		return 0, false
	}
	partition, partitioned := c.compute(rel, s, definition.PartitionBy)
	order, ordered := c.sortKeys(rel, s, definition.OrderBy)
	if !partitioned || !ordered {
		return 0, false
	}
	n := &windowNode{node: rel.node, id: c.newColumn(f, "window"), function: e, partition: len(partition), peers: len(partition) + len(order)}
	for _, id := range partition {
		n.keys = append(n.keys, sortKey{id: id, name: c.names[id]})
	}
	if n.keys = append(n.keys, order...); isRowNumber(e) {
		n.keys = append(n.keys, rel.order...)
	}
	rel.node = n
	return n.id, true
}

func isRowNumber(e sql.Expression) bool {
	_, numbers := e.(*window.RowNumber)
	return numbers
}

func (n *windowNode) start(r *run, need sql.ColSet) (*pipeline, error) {
	r.takeSieves(n.outputs())
	need = need.Copy()
	for _, key := range n.keys {
		need.Add(key.id)
	}
	aggregate, aggregates := n.function.(sql.Aggregation)
	if aggregates {
		need.UnionWith(columnsOf(aggregate))
	}
	t, err := r.collect(n.node, need)
	if err != nil {
		return nil, err
	}
	rows, err := r.order(t, n.keys)
	if err != nil {
		return nil, err
	}
	partitions, ranks, err := n.rank(r, t, rows)
	if err != nil {
		return nil, err
	}
	values := intColumn(ranks, nil)
	if aggregates && t.n > 0 {
		if values, err = n.aggregate(r, t, aggregate, partitions, int(partitions[rows[t.n-1]])+1); err != nil {
			return nil, err
		}
	}
	t.add(n.id, values)
	return pipelineOf(t, t.n), t.charge(r)
}

// rank numbers the partitions, and each row within its own. rows is the table's order.
func (n *windowNode) rank(r *run, t *table, rows []int32) (partitions []int32, ranks []int64, err error) {
	partitions, ranks = make([]int32, t.n), make([]int64, t.n)
	byPartition, byOrder := r.newOrdering(n.keys[:n.partition]), r.newOrdering(n.keys[n.partition:n.peers])
	partitionColumns, orderColumns := byPartition.columnsOf(t), byOrder.columnsOf(t)
	_, dense := n.function.(*window.DenseRank)
	partition, first, rank := int32(-1), 0, int64(0)
	for i, row := range rows {
		switch before := int(rows[max(i-1, 0)]); {
		case i == 0 || byPartition.compare(partitionColumns, before, partitionColumns, int(row)) != 0:
			partition, first, rank = partition+1, i, 1
		case !isRowNumber(n.function) && byOrder.compare(orderColumns, before, orderColumns, int(row)) == 0:
		case dense:
			rank++
		default:
			rank = int64(i - first + 1)
		}
		partitions[row], ranks[row] = partition, rank
	}
	return partitions, ranks, cmp.Or(byPartition.err(), byOrder.err())
}

func (n *windowNode) aggregate(r *run, t *table, e sql.Aggregation, partitions []int32, count int) (*column, error) {
	var a accumulator
	err := r.drive(pipelineOf(t, t.n), 1, func(w *worker) consumer {
		a = w.accumulator(e, 0)
		arg, done := w.evaluator(e.Children()[0]), 0
		return func(b *batch) error {
			values, err := arg(b)
			if done += b.n; err != nil {
				return err
			}
			return a.add(b, partitions[done-b.n:done], count, values)
		}
	})
	if err != nil {
		return nil, err
	}
	results, err := a.result(r, r.form(n.id), count)
	if err != nil {
		return nil, err
	}
	spread := newTable(sql.NewColSet(n.id))
	totals := &table{ids: spread.ids, columns: []*column{results}, n: count}
	defer spread.release(r)
	return spread.columns[0], r.drive(pipelineOfRows(totals, partitions), 1, func(*worker) consumer { return spread.appendBatch })
}
