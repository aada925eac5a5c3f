package planner

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/planner/template"
	"github.com/ebbdb/ebb/planner/vector"
)

func (l *learner) query(stmt *ast.Select, node sql.Node) cachedWork {
	if stmt.With != nil || stmt.Into != nil || stmt.QueryOpts.SQLCalcFoundRows || !l.from(stmt.From) {
		return nil
	}
	var above []sql.Node // from the leaf up
	leaf, sorts := node, false
	for ; !isLeaf(leaf); leaf = leaf.Children()[0] {
		switch leaf.(type) {
		case *plan.Sort, *plan.TopN:
			sorts = true
		case *plan.Project, *plan.GroupBy, *plan.Having, *plan.Distinct, *plan.Limit, *plan.Offset, *plan.Max1Row:
		default:
			return nil
		}
		if holder, ok := leaf.(sql.Expressioner); ok && !vector.Repeatable(holder.Expressions()...) {
			return nil
		}
		above = slices.Insert(above, 0, leaf)
	}
	s := l.search(leaf, stmt.Where)
	if s == nil || !sorts && !l.orderHolds(s, stmt, leaf) {
		return nil
	}
	if q := l.plainQuery(*s, above); q != nil {
		q.schema = node.Schema(l.ctx)
		return q
	}
	q := &composedQuery{search: s, source: &searchNode{schema: leaf.Schema(l.ctx)}, picked: l.table.picked}
	q.node = q.source
	for _, parent := range above {
		var err error
		if q.node, err = parent.WithChildren(l.ctx, q.node); err != nil {
			return nil
		}
	}
	var err error
	if q.node, err = statementOf(l.ctx).forRowEngine(l.ctx, q.node); err != nil {
		return nil
	}
	q.schema = q.node.Schema(l.ctx)
	return q
}

// orderHolds makes sure that an index which stands in for a sort does so for all values.
func (l *learner) orderHolds(s *search, stmt *ast.Select, leaf sql.Node) bool {
	order := make([]int, len(stmt.OrderBy))
	for i, by := range stmt.OrderBy {
		order[i] = l.column(by.Expr)
	}
	// An index that serves neither clause stands in for MIN or MAX.
	_, indexed := leaf.(*plan.IndexedTableAccess)
	return s.gives(l.table, order) && (!indexed || len(order) > 0)
}

// composedQuery runs the rest of go-mysql-server's plan, such as an aggregate, over the rows of a search.
type composedQuery struct {
	*search
	picked []int
	source *searchNode
	node   sql.Node
	schema sql.Schema
}

func (q *composedQuery) run(ctx *sql.Context, t *table, values []template.Value, out Sink) (Result, error) {
	st := statementOf(ctx)
	cursor, err := q.open(ctx, t, values, true)
	if err != nil {
		return Result{}, err
	}
	t.picked = q.picked
	q.source.rows = &rowIter{table: t, cursor: cursor, zone: st.timeZone(ctx)}
	defer func() { q.source.rows = nil }()
	_, rows, err := st.start(ctx, q.node)
	if err != nil {
		return Result{}, err
	}
	sql.IncrementStatusVariable(ctx, "Com_select", 1)
	return st.deliver(ctx, q.schema, rows, out)
}

// searchNode stands where a plan read its table.
type searchNode struct {
	schema sql.Schema
	rows   sql.RowIter
}

var _ sql.ExecSourceRel = (*searchNode)(nil)

func (*searchNode) Resolved() bool                   { return true }
func (*searchNode) String() string                   { return "Search" }
func (*searchNode) IsReadOnly() bool                 { return true }
func (*searchNode) Children() []sql.Node             { return nil }
func (n *searchNode) Schema(*sql.Context) sql.Schema { return n.schema }

func (n *searchNode) WithChildren(_ *sql.Context, children ...sql.Node) (sql.Node, error) {
	return plan.NillaryWithChildren(n, children...)
}

func (n *searchNode) RowIter(*sql.Context, sql.Row) (sql.RowIter, error) { return n.rows, nil }
