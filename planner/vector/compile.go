package vector

import (
	"math"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// query is what all the nodes of a columnar plan share.
type query struct {
	executor *Executor
	forms    []*form // by column id
	names    []string
	// scalars are run first, in order.
	scalars []scalar
}

// compiler turns an analyzed plan into nodes. Its methods return nil for what is not supported.
type compiler struct {
	*query
	ctx *sql.Context
	// enough is how many rows make the columnar path worth starting.
	enough  float64
	named   sql.ColSet // columns that a projection gives
	scanned float64    // rows in the tables that the plan scans
	// gains is set once the plan does more than hand over stored rows; blocks, once it must hold them.
	gains, blocks, aggregates bool
	sweeps                    bool // the caller takes the table locks
	indexed                   bool // the general path reads some table through an index
	locks                     bool
	borrows                   bool // rows from the general path
}

// relation is a compiled plan.
type relation struct {
	node node
	// columns are those of the general path's rows, in order.
	columns []sql.ColumnId
	// order is the one in which the general path gives the rows. It is only applied where it shows.
	order   []sortKey
	ordered bool // by an ORDER BY
	// pending conditions read columns of an enclosing query or join, which will apply them.
	pending []sql.Expression
	// lone is set over a correlated aggregate without GROUP BY; see subquery.go.
	lone *lone
	cost
}

// cost is a guess at what the general path would do.
type cost struct {
	reads, gives float64
	// streams means that it would stop reading when a LIMIT is met.
	streams bool
	// repeats means that reads and gives are for each row of the enclosing join.
	repeats bool
	indexed sql.ColSet // conditions on these columns are already met by the index
}

// scope holds the columns that the general path puts before a node's own.
type scope struct {
	outer, lateral []sql.ColumnId
	unkeyed        bool // ignore the keys of lookups
}

func (c *compiler) newColumn(f *form, name string) sql.ColumnId {
	c.forms, c.names = append(c.forms, f), append(c.names, name)
	return sql.ColumnId(len(c.forms) - 1)
}

func (c *compiler) field(id sql.ColumnId) *expression.GetField {
	return expression.NewGetField(int(id), c.form(id).SQL, c.names[id], true).WithId(0).(*expression.GetField)
}

func (c *compiler) compile(n sql.Node, s scope) *relation {
	if len(c.forms) > math.MaxInt16 {
		return nil
	}
	switch n := n.(type) {
	case *plan.ResolvedTable, *plan.IndexedTableAccess:
		return c.table(n.(sql.TableNode), s)
	case *plan.SubqueryAlias:
		return c.derived(n, s)
	case *plan.JoinNode:
		return c.join(n, s)
	case *plan.TableAlias, *plan.HashLookup, *plan.CachedResults, *plan.Filter, *plan.Having, *plan.Project,
		*plan.GroupBy, *plan.Window, *plan.Distinct, *plan.OrderedDistinct, *plan.Sort, *plan.TopN, *plan.Limit, *plan.Offset:
		if rel := c.compile(n.Children()[0], s); rel != nil && c.apply(n, rel, s) {
			return rel
		}
	}
	return nil
}

// apply adds a node that has one child to that child's relation.
func (c *compiler) apply(n sql.Node, rel *relation, s scope) bool {
	if project, ok := n.(*plan.Project); ok {
		columns, ok := c.compute(rel, s, project.Projections)
		rel.columns = columns
		c.named.UnionWith(sql.NewColSet(columns...))
		return ok && !project.IncludesNestedIters
	}
	if rel.lone != nil {
		return false
	}
	switch n := n.(type) {
	case *plan.Filter:
		return c.filter(rel, n.Expression, slices.Concat(s.outer, rel.columns))
	case *plan.Having:
		return c.filter(rel, n.Cond, slices.Concat(s.outer, rel.columns))
	case *plan.GroupBy:
		return c.groupBy(n, rel, s)
	case *plan.Window:
		return c.windows(n, rel, s)
	case *plan.Distinct:
		return len(n.DistinctOn()) == 0 && c.distinct(rel)
	case *plan.OrderedDistinct:
		return c.distinct(rel)
	case *plan.Sort:
		return c.sort(rel, s, n.SortConditions)
	case *plan.TopN:
		return !n.CalcFoundRows && c.sort(rel, s, n.SortConditions) && c.cut(rel, n.Limit, false)
	case *plan.Limit:
		return !n.CalcFoundRows && c.cut(rel, n.Limit, false)
	case *plan.Offset:
		return c.cut(rel, n.Offset, true)
	}
	return true
}

func (c *compiler) derived(n *plan.SubqueryAlias, s scope) *relation {
	if !n.OuterScopeVisibility && !n.IsLateral {
		s = scope{}
	}
	before := *c
	forms, scalars := len(c.forms), len(c.scalars)
	if rel := c.compile(n.Child, s); rel != nil && len(rel.pending) == 0 {
		return rel
	}
	if len(s.outer) > 0 || n.IsLateral {
		return nil
	}
	*c = before
	c.forms, c.names, c.scalars = c.forms[:forms], c.names[:forms], c.scalars[:scalars]
	return c.general(n.Child)
}

// general leaves a plan that reads no outer column to the general path.
func (c *compiler) general(n sql.Node) *relation {
	g := &generalNode{plan: n, rewrite: func() (sql.Node, error) { return c.executor.Rewrite(c.ctx, n) }}
	c.borrows = true
	for _, column := range n.Schema(c.ctx) {
		g.ids = append(g.ids, c.newColumn(new(formOf(column.Type)), column.Name))
	}
	return &relation{node: g, columns: g.ids, cost: cost{gives: 1}}
}

func (c *compiler) filter(rel *relation, condition sql.Expression, layout []sql.ColumnId) bool {
	for _, term := range c.conjuncts(condition) {
		e := c.bind(term, layout, rel)
		if e == nil {
			return false
		}
		c.restrict(rel, e)
	}
	return true
}

func (c *compiler) restrict(rel *relation, e sql.Expression) {
	ids := columnsOf(e)
	if !ids.SubsetOf(rel.node.outputs()) {
		rel.pending = append(rel.pending, e)
		return
	}
	rel.node = c.push(rel.node, e)
	if !ids.SubsetOf(rel.indexed) {
		rel.streams, c.gains = false, true
	}
}

// compute returns a column for each expression.
func (c *compiler) compute(rel *relation, s scope, exprs []sql.Expression) (ids []sql.ColumnId, ok bool) {
	layout, computed := slices.Concat(s.outer, rel.columns), &projectNode{}
	for _, original := range exprs {
		e := c.bind(original, layout, rel)
		if e == nil || rel.lone == nil && !columnsOf(e).SubsetOf(rel.node.outputs()) {
			return nil, false
		}
		ids = append(ids, c.columnFor(computed, e))
	}
	switch {
	case len(computed.ids) == 0:
	case rel.lone != nil:
		rel.lone.late = append(rel.lone.late, computed)
	default:
		computed.node, rel.node = rel.node, computed
	}
	return ids, true
}

func (c *compiler) columnFor(computed *projectNode, e sql.Expression) sql.ColumnId {
	if field, plain := e.(*expression.GetField); plain {
		return idOf(field)
	}
	id := c.newColumn(c.formOf(c.ctx, e), e.String())
	computed.ids, computed.exprs = append(computed.ids, id), append(computed.exprs, e)
	return id
}

func (c *compiler) sortKeys(rel *relation, s scope, conditions sql.SortConditions) (keys []sortKey, ok bool) {
	ids, ok := c.compute(rel, s, conditions.ToExpressions())
	for i, id := range ids {
		keys = append(keys, sortKey{id, c.names[id], conditions[i].Order == sql.Descending, true})
		ok = ok && conditions[i].NullOrdering == sql.NullsFirst
	}
	return keys, ok
}

func (c *compiler) sort(rel *relation, s scope, conditions sql.SortConditions) bool {
	order, ok := c.sortKeys(rel, s, conditions)
	if !ok {
		return false
	}
	// The general path's sort is stable, so the earlier order breaks ties.
	for _, key := range rel.order {
		if !slices.ContainsFunc(order, func(earlier sortKey) bool { return earlier.id == key.id }) {
			key.asked = false
			order = append(order, key)
		}
	}
	rel.order, rel.ordered, rel.streams, c.gains, c.blocks = order, true, false, true, true
	return true
}

// settle makes the relation's node give its rows in order.
func (c *compiler) settle(rel *relation) *sortNode {
	if top, ok := rel.node.(*sortNode); ok && len(rel.order) == 0 {
		return top
	}
	top := &sortNode{node: rel.node, keys: rel.order, end: noLimit}
	rel.node, rel.order = top, nil
	return top
}

// cut applies a LIMIT or an OFFSET.
func (c *compiler) cut(rel *relation, count sql.Expression, skip bool) bool {
	if len(rel.pending) > 0 || c.bind(count, nil, rel) == nil {
		return false
	}
	value, err := count.Eval(c.ctx, nil)
	converted, _, _ := types.Int64.Convert(c.ctx, value)
	n, ok := converted.(int64)
	if err != nil || !ok || n < 0 {
		return false
	}
	if c.locks && !c.blocks {
		return false // The general path would stop early, and lock less.
	}
	top := c.settle(rel)
	if bound := int(min(int64(top.offset)+min(n, noLimit), noLimit)); skip {
		top.offset = bound
	} else {
		top.end = min(top.end, bound)
	}
	top.offset = min(top.offset, top.end)
	if rel.gives = min(rel.gives, float64(top.end)); rel.streams {
		rel.reads = min(rel.reads, float64(top.end))
	}
	return true
}
