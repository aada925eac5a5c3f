package vector

import (
	"errors"
	"io"
	"math"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/budget"
	"github.com/ebbdb/ebb/planner/codec"
)

const (
	enabledVariable = "ebb_columnar"
	minRowsVariable = "ebb_columnar_min_rows"
)

// Variables returns the executor's system variables, for the engine to register.
func Variables() []sql.SystemVariable {
	both := sql.GetMysqlScope(sql.SystemVariableScope_Both)
	return []sql.SystemVariable{
		&sql.MysqlSystemVariable{
			Name: enabledVariable, Scope: both, Dynamic: true,
			Type: types.NewSystemBoolType(enabledVariable), Default: int8(1),
		},
		&sql.MysqlSystemVariable{
			Name: minRowsVariable, Scope: both, Dynamic: true,
			Type: types.NewSystemIntType(minRowsVariable, 0, math.MaxInt32, false), Default: int64(1000),
		},
	}
}

// Executor is shared by all of an engine's statements.
type Executor struct {
	// General runs a plan on the general path.
	General func(*sql.Context, sql.Node, sql.Row) (sql.RowIter, error)
	// Memory is shared with the row engine.
	Memory *budget.Pool
	// Ran is told of each plan that was not handed back.
	Ran func(*sql.Context)
}

// Rewrite replaces the largest parts of an analyzed plan that the executor supports and would run faster.
func (x *Executor) Rewrite(ctx *sql.Context, n sql.Node) (sql.Node, error) {
	enough, enabled := settings(ctx)
	if !enabled {
		return n, nil
	}
	return x.rewrite(ctx, n, enough)
}

func settings(ctx *sql.Context) (enough float64, enabled bool) {
	on, _ := ctx.GetSessionVariable(ctx, enabledVariable)
	value, _ := ctx.GetSessionVariable(ctx, minRowsVariable)
	rows, _ := value.(int64)
	return float64(rows), on == int8(1)
}

func (x *Executor) newCompiler(ctx *sql.Context, enough float64) *compiler {
	// No column has the id 0.
	return &compiler{query: &query{executor: x, forms: []*form{&booleanForm}, names: []string{""}}, ctx: ctx, enough: enough}
}

func (x *Executor) rewrite(ctx *sql.Context, n sql.Node, enough float64) (sql.Node, error) {
	switch n := n.(type) {
	case *plan.DescribeQuery:
		query, err := x.rewrite(ctx, n.Query(), enough)
		return n.WithQuery(query), err
	case *plan.InsertInto:
		// The source is a projection into the table's order, where mend readies each value for its column.
		source, err := x.rewriteChildren(ctx, n.Source, enough)
		if source == n.Source {
			return n, err
		}
		return n.WithSource(source), err
	case *plan.TableCopier:
		source, err := x.rewrite(ctx, n.Source, enough)
		copier := *n
		copier.Source = source
		return &copier, err
	case *plan.SubqueryAlias:
		if n.IsLateral || !n.Correlated.Empty() {
			return n, nil
		}
	case *plan.JoinNode, *plan.ResolvedTable, *plan.IndexedTableAccess, *plan.TableAlias, *plan.HashLookup, *plan.CachedResults:
		// A parent may need these to be what they are.
	case *plan.Project, *plan.Filter, *plan.Having, *plan.GroupBy, *plan.Distinct, *plan.OrderedDistinct,
		*plan.Window, *plan.Sort, *plan.TopN, *plan.Limit, *plan.Offset:
		c := x.newCompiler(ctx, enough)
		if rel := c.compile(n, scope{}); rel != nil && len(rel.pending) == 0 {
			if !c.worthwhile(rel) && c.scanned > 0 && !c.borrows {
				return n, nil
			}
			if c.worthwhile(rel) {
				return &Plan{query: c.query, original: n, top: c.settle(rel), columns: rel.columns, blocks: c.blocks}, nil
			}
		}
	case *plan.SetOp, *plan.Into, *plan.Max1Row:
	default:
		return n, nil
	}
	return x.rewriteChildren(ctx, n, enough)
}

func (x *Executor) rewriteChildren(ctx *sql.Context, n sql.Node, enough float64) (sql.Node, error) {
	children, changed := append([]sql.Node(nil), n.Children()...), false
	_, isJoin := n.(*plan.JoinNode)
	for i, child := range children {
		var err error
		if isJoin {
			children[i], err = x.rewriteDerived(ctx, child, enough)
		} else {
			children[i], err = x.rewrite(ctx, child, enough)
		}
		if err != nil {
			return nil, err
		}
		changed = changed || children[i] != child
	}
	if !changed {
		return n, nil
	}
	return n.WithChildren(ctx, children...)
}

// rewriteDerived is for the sides of a join, which see each other's rows except inside a derived table.
func (x *Executor) rewriteDerived(ctx *sql.Context, n sql.Node, enough float64) (sql.Node, error) {
	switch n := n.(type) {
	case *plan.SubqueryAlias:
		if !n.OuterScopeVisibility {
			return x.rewrite(ctx, n, enough)
		}
	case *plan.JoinNode, *plan.HashLookup, *plan.CachedResults:
		return x.rewrite(ctx, n, enough)
	}
	return n, nil
}

// worthwhile compares the general path's work with a scan of the same tables.
func (c *compiler) worthwhile(rel *relation) bool {
	if c.enough == 0 {
		return c.gains
	}
	enough := c.enough
	if c.aggregates && rel.reads >= c.scanned && !c.borrows {
		enough = 1 // Aggregating a whole table is never slower here.
	}
	return c.gains && rel.reads >= max(enough, c.scanned/scanRowsPerRow)
}

// Plan is the part of a statement that runs on the columnar executor.
type Plan struct {
	*query
	original sql.Node
	top      *sortNode
	columns  []sql.ColumnId
	blocks   bool
}

var _ sql.ExecSourceRel = (*Plan)(nil)

// Resolved implements sql.Node.
func (*Plan) Resolved() bool { return true }

// IsReadOnly implements sql.Node.
func (*Plan) IsReadOnly() bool { return true }

// Children implements sql.Node.
func (*Plan) Children() []sql.Node { return nil }

// WithChildren implements sql.Node.
func (p *Plan) WithChildren(_ *sql.Context, children ...sql.Node) (sql.Node, error) {
	return plan.NillaryWithChildren(p, children...)
}

// Schema implements sql.Node.
func (p *Plan) Schema(ctx *sql.Context) sql.Schema { return p.original.Schema(ctx) }

func (p *Plan) String() string {
	tree := sql.NewTreePrinter()
	_ = tree.WriteNode("Columnar")
	children := []string{draw(p.top)}
	for _, s := range p.scalars {
		children = append(children, draw(s.node))
	}
	_ = tree.WriteChildren(children...)
	return tree.String()
}

func draw(n node) string {
	label, children := n.describe()
	tree := sql.NewTreePrinter()
	_ = tree.WriteNode("%s", label)
	drawn := make([]string, len(children))
	for i, child := range children {
		drawn[i] = draw(child)
	}
	_ = tree.WriteChildren(drawn...)
	return tree.String()
}

func (q *query) begin(ctx *sql.Context) (*run, error) {
	zone, err := codec.Zone(ctx)
	r := &run{query: q, ctx: ctx, zone: zone, sieves: map[sql.ColumnId][]*sieve{}}
	r.memory.Pool = q.executor.Memory
	for i := 0; i < len(q.scalars) && err == nil; i++ {
		err = q.scalars[i].run(r)
	}
	return r, err
}

// RowIter implements sql.ExecSourceRel.
func (p *Plan) RowIter(ctx *sql.Context, outer sql.Row) (sql.RowIter, error) {
	out := &result{}
	var t *table
	r, err := p.begin(ctx)
	if err == nil {
		t, out.rows, err = p.top.sorted(r, sql.NewColSet(p.columns...))
	}
	if err != nil {
		r.close()
		// Without groups or sorts the general path needs no memory for the rows.
		if errors.Is(err, ErrGiveUp) || errors.Is(err, budget.ErrMemory) && !p.blocks {
			return p.executor.General(ctx, p.original, outer)
		}
		return nil, err
	}
	p.executor.Ran(ctx)
	out.run = r
	for _, id := range p.columns {
		out.columns, out.forms = append(out.columns, t.column(id)), append(out.forms, p.form(id))
	}
	return out, nil
}

type result struct {
	run     *run
	columns []*column
	forms   []*form
	rows    []int32
}

func (r *result) Next(ctx *sql.Context) (sql.Row, error) {
	if len(r.rows) == 0 {
		return nil, io.EOF
	}
	row := make(sql.Row, len(r.columns))
	for i, c := range r.columns {
		row[i] = r.forms[i].box(c, int(r.rows[0]))
	}
	r.rows = r.rows[1:]
	return row, ctx.Err()
}

func (r *result) Close(*sql.Context) error {
	r.run.close()
	return nil
}
