package vector

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
)

// push applies a condition as far down as it goes, and returns the node to use in n's place.
func (c *compiler) push(n node, e sql.Expression) node {
	ids := columnsOf(e)
	switch n := n.(type) {
	case *scanNode:
		n.conditions = append(n.conditions, e)
		return n
	case *projectNode:
		if ids.SubsetOf(n.node.outputs()) {
			n.node = c.push(n.node, e)
			return n
		}
	case *filterNode:
		if _, join := n.node.(*joinNode); join {
			n.node = c.push(n.node, e)
		} else {
			n.conditions = append(n.conditions, e)
		}
		return n
	case *joinNode:
		if c.pushIntoJoin(n, e, ids) {
			return n.placed()
		}
	case *joinGroup:
		c.pushIntoGroup(n, e, ids)
		return n
	}
	return &filterNode{n, []sql.Expression{e}}
}

func (c *compiler) pushIntoJoin(j *joinNode, e sql.Expression, ids sql.ColSet) bool {
	if ids.SubsetOf(j.left.outputs()) && !isVolatile(e) {
		j.left = c.push(j.left, e)
		return true
	}
	kind := semiJoin
	if not, ok := e.(*expression.Not); ok {
		kind, e = antiJoin, not.Child
	}
	// Only the expression that held the subquery has its mark, unless a projection named it.
	if field, ok := e.(*expression.GetField); ok && j.kind == markJoin && idOf(field) == j.mark && !c.named.Contains(j.mark) {
		j.kind, j.threeValued = kind, j.threeValued && kind == antiJoin
		return true
	}
	return false
}

func (c *compiler) pushIntoGroup(g *joinGroup, e sql.Expression, ids sql.ColSet) {
	for i, input := range g.inputs {
		if ids.SubsetOf(input.outputs()) && !isVolatile(e) {
			g.inputs[i] = c.push(input, e)
			return
		}
	}
	if slices.ContainsFunc(g.conditions, func(earlier sql.Expression) bool { return sameCondition(earlier, e) }) {
		return
	}
	g.conditions = append(g.conditions, e)
	if _, or := e.(*expression.Or); or && !isVolatile(e) {
		c.pushImplied(g, expression.SplitDisjunction(e))
	}
}

// pushImplied adds what follows from an OR over several inputs: the terms that every choice has,
// which may be the join's key, and for each input the OR of what the choices ask of it alone.
func (c *compiler) pushImplied(g *joinGroup, choices []sql.Expression) {
	terms := make([][]sql.Expression, len(choices))
	for i, choice := range choices {
		terms[i] = c.conjuncts(choice)
	}
	for _, term := range slices.Clone(terms[0]) {
		same := func(e sql.Expression) bool { return sameExpression(e, term) }
		if slices.ContainsFunc(terms, func(others []sql.Expression) bool { return !slices.ContainsFunc(others, same) }) {
			continue
		}
		c.push(g, term)
		for i := range terms {
			terms[i] = slices.DeleteFunc(terms[i], same)
		}
	}
	for i, input := range g.inputs {
		var own []sql.Expression
		for choice := range terms {
			if taken := takeWithin(&terms[choice], input.outputs()); len(taken) > 0 {
				own = append(own, expression.JoinAnd(taken...))
			}
		}
		if len(own) == len(choices) {
			g.inputs[i] = c.push(input, expression.JoinOr(own...))
		}
	}
}

// conjuncts splits a condition into those that must all hold.
func (c *compiler) conjuncts(e sql.Expression) []sql.Expression {
	switch e := e.(type) {
	case nil:
		return nil
	case *expression.And:
		return append(c.conjuncts(e.LeftChild), c.conjuncts(e.RightChild)...)
	case *expression.Between:
		if _, plain := e.Val.(*expression.GetField); plain {
			return splitBetween(e)
		}
	case *expression.Literal:
		if e.Value() == true {
			return nil
		}
	}
	return []sql.Expression{e}
}
