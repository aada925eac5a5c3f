package planner

import (
	"math"
	"slices"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/iters"
	"github.com/dolthub/go-mysql-server/sql/plan"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/planner/template"
	"github.com/ebbdb/ebb/planner/vector"
	"github.com/ebbdb/ebb/storage"
)

// StoredSink is a Sink that can also take a row as it is stored, which saves boxing its values.
type StoredSink interface {
	Sink
	// StoredRow must not keep the row. TIMESTAMP values are to be shown in zone.
	StoredRow(ctx *sql.Context, codecs []*codec.Codec, row storage.Row, zone *time.Location) error
}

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
	q.schema = node.Schema(l.ctx)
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

// plainQuery sends stored columns in the order of an index.
type plainQuery struct {
	search
	schema      sql.Schema
	places      []int
	codecs      []*codec.Codec
	offset, end int64
	row         storage.Row
}

func (l *learner) plainQuery(s search, above []sql.Node) *plainQuery {
	q := &plainQuery{search: s, end: math.MaxInt64}
	for place := range l.table.storedColumns() {
		q.places = append(q.places, place)
	}
	for _, node := range above {
		ok := false
		switch n := node.(type) {
		case *plan.Max1Row:
			ok = true
		case *plan.Project:
			q.places, ok = q.placesOf(n.Projections)
		case *plan.Sort:
			ok = q.sort(l.table, n.SortConditions)
		case *plan.TopN:
			ok = q.sort(l.table, n.SortConditions) && q.cut(l.ctx, n.Limit, &q.end)
		case *plan.Limit:
			ok = q.cut(l.ctx, n.Limit, &q.end)
		case *plan.Offset:
			ok = q.cut(l.ctx, n.Offset, &q.offset)
		}
		if !ok {
			return nil
		}
	}
	for _, place := range q.places {
		q.codecs = append(q.codecs, &l.table.codecs[slices.Index(l.table.positions, s.columns[place])])
	}
	q.row = make(storage.Row, len(q.places))
	return q
}

func (q *plainQuery) placesOf(exprs []sql.Expression) (places []int, ok bool) {
	for _, e := range exprs {
		if alias, ok := e.(*expression.Alias); ok {
			e = alias.Child
		}
		field, ok := e.(*expression.GetField)
		if !ok || field.Index() >= len(q.places) {
			return nil, false
		}
		places = append(places, q.places[field.Index()])
	}
	return places, true
}

func (q *plainQuery) sort(t *table, conditions sql.SortConditions) bool {
	order, ok := q.placesOf(conditions.ToExpressions())
	for i, place := range order {
		order[i], ok = q.columns[place], ok && conditions[i].Order == conditions[0].Order
	}
	q.reverse = conditions[0].Order == sql.Descending
	return ok && q.offset == 0 && q.end == math.MaxInt64 && q.gives(t, order)
}

// cut moves one end of the rows that are sent to count rows after the first.
func (q *plainQuery) cut(ctx *sql.Context, count sql.Expression, end *int64) bool {
	n, err := iters.GetInt64Value(ctx, count)
	*end = q.offset + min(n, q.end-q.offset)
	return err == nil && n >= 0
}

func (q *plainQuery) run(ctx *sql.Context, t *table, values []template.Value, out Sink) (Result, error) {
	st := statementOf(ctx)
	cursor, err := q.open(ctx, t, values, false)
	if err != nil {
		return Result{}, err
	}
	defer clear(q.row)
	send := q.sender(ctx, out, st.timeZone(ctx))
	var read int64
	for ; read < q.end && cursor.Next(); read++ {
		if read < q.offset {
			continue
		}
		if !st.answered {
			if st.answered, err = true, out.Columns(ctx, q.schema); err != nil {
				return Result{}, err
			}
		}
		row := cursor.Row()
		for i, place := range q.places {
			q.row[i] = row[place]
		}
		if err := send(); err != nil {
			return Result{}, err
		}
	}
	if err = cursor.Err(); err == nil && !st.answered {
		st.answered, err = true, out.Columns(ctx, q.schema)
	}
	sql.IncrementStatusVariable(ctx, "Com_select", 1)
	ctx.GetLastQueryInfo().RowCount.Store(-1)
	ctx.GetLastQueryInfo().FoundRows.Store(max(read-q.offset, 0))
	return Result{HasRows: true}, err
}

func (q *plainQuery) sender(ctx *sql.Context, out Sink, zone *time.Location) func() error {
	stored, direct := out.(StoredSink)
	return func() (err error) {
		if direct {
			return stored.StoredRow(ctx, q.codecs, q.row, zone)
		}
		row := make(sql.Row, len(q.row))
		for i, c := range q.codecs {
			if row[i], err = c.Decode(q.row[i], zone); err != nil {
				return err
			}
		}
		return out.Row(ctx, row)
	}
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
