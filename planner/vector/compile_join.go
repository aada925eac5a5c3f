package vector

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
)

// joinKinds says what each of go-mysql-server's join operators means, whatever its algorithm.
var joinKinds = map[plan.JoinType]joinKind{
	plan.JoinTypeCross: innerJoin, plan.JoinTypeCrossHash: innerJoin, plan.JoinTypeInner: innerJoin,
	plan.JoinTypeLookup: innerJoin, plan.JoinTypeHash: innerJoin, plan.JoinTypeMerge: innerJoin,

	plan.JoinTypeLeftOuter: leftJoin, plan.JoinTypeLeftOuterLookup: leftJoin, plan.JoinTypeLeftOuterHash: leftJoin,
	plan.JoinTypeLeftOuterMerge: leftJoin, plan.JoinTypeLeftOuterExcludeNulls: leftJoin,
	plan.JoinTypeLeftOuterHashExcludeNulls: leftJoin,

	plan.JoinTypeSemi: semiJoin, plan.JoinTypeSemiHash: semiJoin, plan.JoinTypeSemiLookup: semiJoin,
	plan.JoinTypeSemiMerge: semiJoin,

	plan.JoinTypeAnti: antiJoin, plan.JoinTypeAntiHash: antiJoin, plan.JoinTypeAntiLookup: antiJoin,
	plan.JoinTypeAntiMerge: antiJoin, plan.JoinTypeAntiIncludeNulls: antiJoin, plan.JoinTypeAntiHashIncludeNulls: antiJoin,
	plan.JoinTypeAntiLookupIncludeNulls: antiJoin, plan.JoinTypeAntiMergeIncludeNulls: antiJoin,
}

func (c *compiler) join(n *plan.JoinNode, s scope) *relation {
	kind, ok := joinKinds[n.Op]
	if !ok {
		return nil
	}
	rel := c.compile(n.Left(), s)
	if rel == nil || rel.lone != nil {
		return nil
	}
	// The join's own condition says all that concatenated lookups do, so their table is just scanned.
	rightPlan, rightScope := n.Right(), scope{outer: s.outer, lateral: slices.Concat(s.lateral, rel.columns)}
	if lookup := anyLookup(rightPlan); lookup != nil {
		rightPlan, rightScope.unkeyed = lookup, true
	}
	right := c.compile(rightPlan, rightScope)
	if right == nil || right.lone != nil {
		return nil
	}
	layout := slices.Concat(s.outer, s.lateral, rel.columns, right.columns)
	if kind == innerJoin || kind == leftJoin {
		rel.columns = slices.Concat(rel.columns, right.columns)
	}
	rel.addCost(right, n.Op, kind)
	for i := range rel.order {
		rel.order[i].asked = false
	}
	if len(rel.order) > 0 && (kind == innerJoin || kind == leftJoin) {
		for _, key := range right.order {
			key.asked = false
			rel.order = append(rel.order, key)
		}
	}
	c.gains = true
	if kind == innerJoin {
		g := &joinGroup{}
		g.absorb(rel.node)
		g.absorb(right.node)
		pending := slices.Concat(rel.pending, right.pending)
		rel.node, rel.pending = g, nil
		for _, e := range pending {
			c.restrict(rel, e)
		}
		if !c.filter(rel, n.Filter, layout) ||
			rightScope.unkeyed && len(c.splitKeys(c.ctx, g.conditions, right.node.outputs()).forms) == 0 {
			return nil
		}
		return rel
	}
	j := &joinNode{kind: kind, left: rel.node, right: right.node, conditions: right.pending, threeValued: n.Op.IsExcludeNulls()}
	for _, term := range c.conjuncts(n.Filter) {
		e := c.bind(term, layout, nil)
		if e == nil {
			return nil
		}
		j.conditions = append(j.conditions, e)
	}
	if rightScope.unkeyed || !c.attach(rel, j) {
		return nil
	}
	return rel
}

func (c *cost) addCost(right *relation, op plan.JoinType, kind joinKind) {
	switch {
	case right.repeats:
		c.reads += c.gives * right.reads
	case op.IsHash() || op.IsMerge():
		c.reads += right.reads
	default:
		c.reads += max(c.gives, 1) * right.reads
	}
	if kind == innerJoin || kind == leftJoin {
		if right.repeats || op.IsCross() {
			c.gives *= max(right.gives, 1)
		} else {
			c.gives = max(c.gives, right.gives)
		}
	}
	c.streams = c.streams && right.streams && (right.repeats || op.IsMerge())
}

// attach puts a join whose left side is the relation on top of it.
func (c *compiler) attach(rel *relation, j *joinNode) bool {
	var conditions []sql.Expression
	for _, e := range j.conditions {
		ids := columnsOf(e)
		switch {
		case !ids.SubsetOf(j.left.outputs().Union(j.right.outputs())):
			return false
		case slices.ContainsFunc(conditions, func(earlier sql.Expression) bool { return sameCondition(earlier, e) }):
		case ids.SubsetOf(j.right.outputs()) && !j.threeValued && !isVolatile(e):
			j.right = c.push(j.right, e)
		default:
			conditions = append(conditions, e)
		}
	}
	j.conditions, c.gains = conditions, true
	rel.node = j.placed()
	return true
}

// placed hands a semi or anti join to the inner joins under it, which may run it earlier.
func (j *joinNode) placed() node {
	g, ok := j.left.(*joinGroup)
	if !ok || j.kind != semiJoin && j.kind != antiJoin {
		return j
	}
	g.tests = append(g.tests, j)
	return g
}

// anyLookup returns one of the lookups that go-mysql-server concatenates for a join on an OR, or nil.
func anyLookup(n sql.Node) (lookup sql.Node) {
	transform.Inspect(n, func(n sql.Node) bool {
		if concat, ok := n.(*plan.Concat); ok && lookup == nil {
			lookup = concat.Left()
		}
		_, join := n.(*plan.JoinNode)
		return !join
	})
	return lookup
}

// sameCondition also knows an equality that is written the other way round.
func sameCondition(a, b sql.Expression) bool {
	if outcomesOf(a) == equal && outcomesOf(b) == equal &&
		sameExpression(a.Children()[0], b.Children()[1]) && sameExpression(a.Children()[1], b.Children()[0]) {
		return true
	}
	return sameExpression(a, b)
}
