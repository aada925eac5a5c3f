package vector

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/exact"
)

// scalar is a subquery with one value for the whole statement.
type scalar struct {
	node   node
	column sql.ColumnId
	value  *scalarValue
}

// scalarValue is a constant that is known once the scalar has run.
type scalarValue struct {
	*expression.Literal
	text string
}

func (s *scalarValue) String() string { return s.text }

func (s *scalar) run(r *run) error {
	t, err := r.collect(s.node, sql.NewColSet(s.column))
	switch {
	case err != nil:
		return err
	case t.n > 1:
		return ErrGiveUp // It is an error only if some row needs the value.
	case t.n == 1:
		s.value.Val = r.form(s.column).box(t.column(s.column), 0)
	default:
		s.value.Val = nil
	}
	return nil
}

// lone is a correlated aggregate without GROUP BY. It has a row even where the join finds no
// group, so whatever is computed from it must wait until after the join.
type lone struct {
	aggregate *aggregateNode
	late      []*projectNode
}

// inner compiles a subquery's plan, and adds its cost to the enclosing relation's.
func (c *compiler) inner(n sql.Node, layout []sql.ColumnId, rel *relation) *relation {
	if rel == nil || rel.lone != nil {
		return nil
	}
	inner := c.compile(n, scope{outer: layout})
	if inner == nil {
		return nil
	}
	if len(inner.pending) > 0 {
		inner.reads *= max(rel.gives, 1)
	}
	rel.reads += inner.reads
	return inner
}

func (c *compiler) scalarSubquery(e *plan.Subquery, layout []sql.ColumnId, rel *relation) sql.Expression {
	inner := c.inner(e.Query, layout, rel)
	if inner == nil || len(inner.columns) != 1 {
		return nil
	}
	id := inner.columns[0]
	if len(inner.pending) == 0 {
		value := &scalarValue{expression.NewLiteral(nil, e.Type(c.ctx)), "(" + e.QueryString + ")"}
		c.scalars = append(c.scalars, scalar{inner.node, id, value})
		return value
	}
	j := &joinNode{kind: leftJoin, left: rel.node, right: inner.node, conditions: inner.pending, single: true}
	if !c.attach(rel, j) || inner.lone != nil && !c.finishLone(rel, inner.lone) {
		return nil
	}
	return c.field(id)
}

// finishLone computes, on top of the join, what the aggregate gives where it has no group.
func (c *compiler) finishLone(rel *relation, l *lone) bool {
	counts := &projectNode{}
	for i, aggregate := range l.aggregate.aggregates {
		switch aggregate := aggregate.(type) {
		case *aggregation.Min, *aggregation.Max:
			continue
		case *aggregation.Count:
		case *exact.Aggregate:
			if aggregate.Kind != exact.Count {
				continue
			}
		default:
			return false
		}
		// The count takes a new id, and its old one becomes the count or zero.
		id := l.aggregate.ids[i]
		l.aggregate.ids[i] = c.newColumn(c.form(id), c.names[id])
		count := c.field(l.aggregate.ids[i])
		zero := expression.CaseBranch{Cond: expression.NewIsNull(count), Value: expression.NewLiteral(int64(0), types.Int64)}
		counts.ids = append(counts.ids, id)
		counts.exprs = append(counts.exprs, expression.NewCase(nil, []expression.CaseBranch{zero}, count))
	}
	for _, computed := range append([]*projectNode{counts}, l.late...) {
		if !columnsOf(computed.exprs...).SubsetOf(rel.node.outputs()) {
			return false
		}
		if len(computed.ids) > 0 {
			computed.node, rel.node = rel.node, computed
		}
	}
	return true
}

// membership binds left IN (subquery), or EXISTS (subquery) if left is nil.
func (c *compiler) membership(left sql.Expression, e *plan.Subquery, layout []sql.ColumnId, rel *relation) sql.Expression {
	inner := c.inner(e.Query, layout, rel)
	if inner == nil || inner.lone != nil {
		return nil
	}
	j := &joinNode{kind: markJoin, left: rel.node, right: inner.node, conditions: inner.pending, threeValued: left != nil}
	if left != nil {
		sides := []sql.Expression{left}
		if tuple, ok := left.(expression.Tuple); ok {
			sides = tuple
		}
		for i, side := range sides {
			if len(sides) != len(inner.columns) || c.common(c.ctx, side, c.field(inner.columns[i])) == nil {
				return nil
			}
			j.conditions = append(j.conditions, expression.NewEquals(side, c.field(inner.columns[i])))
		}
	} else if len(inner.pending) == 0 {
		// One row decides, and the general path stops at it.
		j.right = &sortNode{node: inner.node, end: 1}
		if inner.streams {
			rel.reads -= inner.reads
		}
	}
	j.mark = c.newColumn(&booleanForm, "match")
	if !c.attach(rel, j) {
		return nil
	}
	return c.field(j.mark)
}
