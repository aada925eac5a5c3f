package vector

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/ebbdb/ebb/planner/exact"
)

func (c *compiler) groupBy(n *plan.GroupBy, rel *relation, s scope) bool {
	a, layout := &aggregateNode{}, slices.Concat(s.outer, rel.columns)
	keys, ok := c.compute(rel, s, n.GroupByExprs)
	columns, counts := make([]sql.ColumnId, len(n.SelectDeps)), false
	for i, e := range n.SelectDeps {
		if _, isAggregate := e.(sql.Aggregation); !isAggregate {
			ids, computed := c.compute(rel, s, []sql.Expression{e})
			if !computed {
				return false
			}
			columns[i] = ids[0]
			a.firsts.Add(ids[0])
			continue
		}
		aggregate, bound := c.bindAggregate(e, layout, rel)
		if !bound {
			return false
		}
		_, anyValue := aggregate.(*aggregation.AnyValue)
		counts = counts || !anyValue
		columns[i] = c.newColumn(c.resultForm(aggregate), aggregate.String())
		a.ids, a.aggregates = append(a.ids, columns[i]), append(a.aggregates, aggregate)
	}
	// Order shows only in aggregates such as GROUP_CONCAT, and in the columns taken from a first row.
	if slices.ContainsFunc(a.aggregates, func(e sql.Aggregation) bool { return !ignoresOrder(e) }) ||
		rel.ordered && !a.firsts.SubsetOf(sql.NewColSet(keys...)) {
		c.settle(rel)
	}
	if len(keys) == 0 && len(rel.pending) > 0 {
		rel.lone = &lone{aggregate: a}
	}
	rel.columns, rel.order, rel.ordered, c.aggregates = columns, nil, false, true
	return ok && (counts || len(keys) > 0) && c.group(rel, a, keys)
}

func (c *compiler) bindAggregate(e sql.Expression, layout []sql.ColumnId, rel *relation) (sql.Aggregation, bool) {
	if _, ordered := e.(sql.OrderedAggregation); ordered {
		// Its sort keys are evaluated on the row with the aggregated value appended.
		layout = append(slices.Clip(layout), 0)
	}
	bound, ok := c.bind(e, layout, rel).(sql.Aggregation)
	return bound, ok && columnsOf(bound).SubsetOf(rel.node.outputs())
}

func ignoresOrder(e sql.Aggregation) bool {
	switch e.(type) {
	case *aggregation.GroupConcat, *aggregation.JsonArray, *aggregation.JSONObjectAgg, *aggregation.First, *aggregation.Last:
		return false
	}
	return true
}

func (c *compiler) resultForm(e sql.Aggregation) *form {
	switch e.(type) {
	case *aggregation.Min, *aggregation.Max:
		return c.formOf(c.ctx, e.Children()[0])
	case *exact.Aggregate, *aggregation.Count:
		return new(formOf(e.Type(c.ctx)))
	}
	// The library's other aggregates do not always give the type that they declare.
	f := formOf(e.Type(c.ctx))
	if f.class != float && f.class != text {
		f.class = opaque
	}
	return &f
}

// group puts the aggregate on top of the relation. A pending equality becomes one more key, so
// that the enclosing join finds the groups that each of its rows would have computed.
func (c *compiler) group(rel *relation, a *aggregateNode, keys []sql.ColumnId) bool {
	computed := &projectNode{node: rel.node}
	for i, e := range rel.pending {
		outer, inner, f := c.equality(c.ctx, e, rel.node.outputs())
		if f == nil || f.class == float && c.formOf(c.ctx, inner).class != float {
			return false
		}
		id := c.columnFor(computed, inner)
		keys, rel.pending[i] = append(keys, id), expression.NewEquals(outer, c.field(id))
	}
	a.child = rel.node
	if len(computed.ids) > 0 {
		a.child = computed
	}
	var seen sql.ColSet
	for _, id := range keys {
		if c.form(id).class == opaque {
			return false
		}
		if !seen.Contains(id) {
			seen.Add(id)
			a.keys = append(a.keys, c.field(id))
		}
	}
	rel.node, rel.streams, c.gains, c.blocks = a, false, true, true
	if len(keys) == 0 {
		rel.gives = 1
	}
	return true
}

func (c *compiler) distinct(rel *relation) bool {
	ids := sql.NewColSet(rel.columns...)
	kept := slices.DeleteFunc(slices.Clone(rel.order), func(key sortKey) bool { return !ids.Contains(key.id) })
	if len(rel.order) > 0 && rel.order[0].asked && !ids.Contains(rel.order[0].id) ||
		rel.ordered && slices.ContainsFunc(rel.order, func(key sortKey) bool { return key.asked && !ids.Contains(key.id) }) {
		c.settle(rel)
		kept = nil
	}
	rel.order = kept
	return c.group(rel, &aggregateNode{}, slices.Clone(rel.columns))
}
