package vector

import (
	"cmp"
	"math"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// joinGroup is any number of inner joins, in no order yet.
//
// The largest input streams past hash tables of the others. The inputs form a tree, along the
// conditions that multiply rows least, and each branch is joined and collected before its parent
// runs. So a parent meets its branches with their real sizes, and takes the most selective first.
type joinGroup struct {
	inputs     []node
	conditions []sql.Expression
	// tests are semi and anti joins without their left side.
	tests []*joinNode
}

func (g *joinGroup) outputs() (ids sql.ColSet) {
	for _, input := range g.inputs {
		ids.UnionWith(input.outputs())
	}
	return ids
}

func (g *joinGroup) largest() node {
	return slices.MaxFunc(g.inputs, func(a, b node) int { return cmp.Compare(a.size(), b.size()) })
}

func (g *joinGroup) size() float64          { return g.largest().size() }
func (g *joinGroup) unique(sql.ColSet) bool { return false }

func (g *joinGroup) describe() (string, []node) {
	children := slices.Clone(g.inputs)
	for _, test := range g.tests {
		children = append(children, &testLabel{test.right, test})
	}
	return "Join on " + joinStrings(g.conditions, " AND "), children
}

type testLabel struct {
	node
	test *joinNode
}

func (t *testLabel) describe() (string, []node) {
	label, _ := t.test.describe()
	return label, []node{t.node}
}

// absorb adds an input, or all the inputs of a join.
func (g *joinGroup) absorb(n node) {
	switch n := n.(type) {
	case *joinGroup:
		g.inputs = append(g.inputs, n.inputs...)
		g.conditions, g.tests = append(g.conditions, n.conditions...), append(g.tests, n.tests...)
		return
	case *joinNode:
		if n.kind == semiJoin || n.kind == antiJoin {
			g.absorb(n.left)
			g.tests = append(g.tests, n)
			return
		}
	}
	g.inputs = append(g.inputs, n)
}

func (j *joinNode) on(left node) *joinNode {
	out := *j
	out.left = left
	return &out
}

type branch struct {
	input    node
	children []*branch
}

func (g *joinGroup) start(r *run, need sql.ColSet) (*pipeline, error) {
	largest := g.largest()
	root, rest := &branch{input: largest}, []node(nil)
	tests := slices.Clone(g.tests)
	for _, input := range g.inputs {
		if input == largest {
			continue
		}
		// A test of a smaller input comes first. One of the largest waits for the joins to thin it.
		tests = slices.DeleteFunc(tests, func(test *joinNode) bool {
			ids := columnsOf(test.conditions...).Difference(test.right.outputs())
			if ids.Empty() || !ids.SubsetOf(input.outputs()) {
				return false
			}
			input = test.on(input)
			return true
		})
		rest = append(rest, input)
	}
	g.growTree(r, root, rest)
	for _, test := range tests {
		need = need.Union(columnsOf(test.conditions...))
	}
	conditions := slices.Clone(g.conditions)
	joined, err := g.join(r, root, &conditions, need)
	if err != nil {
		return nil, err
	}
	if len(conditions) > 0 {
		joined = &filterNode{joined, conditions}
	}
	for _, test := range tests {
		joined = test.on(joined)
	}
	return joined.start(r, need)
}

// growTree attaches each input to the one from which joining it adds the fewest rows.
func (g *joinGroup) growTree(r *run, root *branch, rest []node) {
	for tree := []*branch{root}; len(rest) > 0; {
		parent, child, best := root, 0, math.Inf(1)
		for _, candidate := range tree {
			for i, input := range rest {
				if cost := g.fanOut(r, candidate.input, input); cost < best {
					parent, child, best = candidate, i, cost
				}
			}
		}
		leaf := &branch{input: rest[child]}
		parent.children, tree, rest = append(parent.children, leaf), append(tree, leaf), slices.Delete(rest, child, child+1)
	}
}

// fanOut guesses how many rows of child match a row of parent.
func (g *joinGroup) fanOut(r *run, parent, child node) float64 {
	keys := r.splitKeys(r.ctx, takeWithin(new(slices.Clone(g.conditions)), parent.outputs().Union(child.outputs())), child.outputs())
	switch {
	case len(keys.forms) == 0:
		return math.Inf(1)
	case child.unique(columnsOf(keys.right...)):
		return 1
	case parent.unique(columnsOf(keys.left...)):
		return 1 + child.size()/max(parent.size(), 1)
	}
	// With no key to go by, expect the smaller side to have distinct values, but trust that less.
	return 100 * (1 + child.size()/max(parent.size(), 1))
}

// takeWithin removes and returns the conditions that read only those columns.
func takeWithin(conditions *[]sql.Expression, ids sql.ColSet) (taken []sql.Expression) {
	*conditions = slices.DeleteFunc(*conditions, func(e sql.Expression) bool {
		within := columnsOf(e).SubsetOf(ids) && !isVolatile(e)
		if within {
			taken = append(taken, e)
		}
		return within
	})
	return taken
}

// join collects the branch's children, and returns their joins with its input.
func (g *joinGroup) join(r *run, b *branch, conditions *[]sql.Expression, need sql.ColSet) (node, error) {
	var sides []*tableNode
	slices.SortStableFunc(b.children, func(x, y *branch) int { return cmp.Compare(weight(x.input), weight(y.input)) })
	for _, child := range b.children {
		joined, err := g.join(r, child, conditions, need)
		if err != nil {
			return nil, err
		}
		t, err := r.collect(joined, need.Union(columnsOf(*conditions...)))
		if err != nil {
			return nil, err
		}
		sides = append(sides, &tableNode{joined, t})
		if float64(t.n) < joined.size()/2 {
			g.offerSideways(r, t, joined.outputs().Union(b.input.outputs()))
		}
	}
	share := func(side *tableNode) float64 { return float64(side.table.n) / max(side.size(), 1) }
	slices.SortStableFunc(sides, func(a, b *tableNode) int { return cmp.Compare(share(a), share(b)) })
	joined := b.input
	for _, side := range sides {
		ids := joined.outputs().Union(side.outputs())
		joined = &joinNode{kind: innerJoin, left: joined, right: side, conditions: takeWithin(conditions, ids)}
	}
	return joined, nil
}

// offerSideways offers a table's keys to the other inputs that equal the same columns.
func (g *joinGroup) offerSideways(r *run, t *table, except sql.ColSet) {
	for _, id := range t.ids {
		class := sql.NewColSet(id)
		for known := 0; known < class.Len(); {
			known = class.Len()
			for _, e := range g.conditions {
				if isColumnEquality(e) && columnsOf(e).Intersects(class) {
					class.UnionWith(columnsOf(e))
				}
			}
		}
		class.Difference(except).ForEach(func(other sql.ColumnId) { r.offerSieve(t, id, other) })
	}
}

func isColumnEquality(e sql.Expression) bool {
	return outcomesOf(e) == equal && !slices.ContainsFunc(e.Children(), func(side sql.Expression) bool {
		field, plain := side.(*expression.GetField)
		return !plain || !sql.IsNumberType(field.Type(nil)) || types.IsFloat(field.Type(nil))
	})
}
