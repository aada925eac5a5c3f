package mend

import (
	"math"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/iters"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"

	"github.com/ebbdb/ebb/planner/budget"
)

// meter stands below a node that keeps the rows which it reads, and charges the statement for them.
type meter struct {
	plan.UnaryNode
	*metering
}

// metering is shared by the copies that a correlated subquery makes of its plan.
type metering struct {
	// copies is how many times over each row is kept.
	copies int64
	// limit is how many rows are kept; nil for all.
	limit sql.Expression
	// cached rows outlive their iterator.
	cached bool
}

func (m *meter) String() string   { return m.Child.String() }
func (m *meter) IsReadOnly() bool { return m.Child.IsReadOnly() }

func (m *meter) WithChildren(_ *sql.Context, children ...sql.Node) (sql.Node, error) {
	return &meter{plan.UnaryNode{Child: children[0]}, m.metering}, nil
}

func (m *meter) CollationCoercibility(ctx *sql.Context) (sql.CollationID, byte) {
	return sql.GetCoercibility(ctx, m.Child)
}

var _ sql.CollationCoercible = (*meter)(nil)

func (m metering) over(node sql.Node) sql.Node { return &meter{plan.UnaryNode{Child: node}, &m} }

// withMeter puts a meter below one of go-mysql-server's nodes that keep rows.
func withMeter(ctx *sql.Context, node sql.Node) (sql.Node, transform.TreeIdentity, error) {
	var m metering
	switch n := node.(type) {
	case *plan.Sort, *plan.Into:
		m = metering{copies: 1}
	case *plan.TopN:
		m = metering{copies: 1, limit: n.Limit}
	case *plan.Window:
		m = metering{copies: 3}
	case *plan.HashLookup:
		m = metering{copies: 2, cached: true}
	case *plan.CachedResults:
		m = metering{copies: 1, cached: true}
	default:
		return node, transform.SameTree, nil
	}
	node, err := node.WithChildren(ctx, m.over(node.Children()[0]))
	return node, transform.NewTree, err
}

func meteredSubquery(subquery *plan.Subquery) sql.Expression {
	return subquery.WithQuery(metering{copies: 1, cached: subquery.CanCacheResults()}.over(subquery.Query))
}

func (m *meter) build(ctx *sql.Context, b sql.NodeExecBuilder, outer sql.Row) (_ sql.RowIter, err error) {
	rows := &meteredRows{held: budget.Of(ctx).Renew(m.metering), metering: *m.metering, left: math.MaxInt64}
	if m.limit != nil {
		if rows.left, err = iters.GetInt64Value(ctx, m.limit); err != nil {
			return nil, err
		}
	}
	if rows.RowIter, err = b.Build(ctx, m.Child, outer); err != nil {
		return nil, err
	}
	return rows, nil
}

// sorted sorts rows within the budget.
func sorted(by sql.SortConditions, rows sql.RowIter) sql.RowIter {
	return iters.NewSortIter(by, &meteredRows{rows, new(budget.Holding), metering{copies: 1}, math.MaxInt64})
}

type meteredRows struct {
	sql.RowIter
	held *budget.Holding
	metering
	left int64
}

func (m *meteredRows) Next(ctx *sql.Context) (sql.Row, error) {
	row, err := m.RowIter.Next(ctx)
	if err == nil && m.left > 0 {
		m.left--
		err = m.held.Add(ctx, m.copies*budget.OfRow(row))
	}
	return row, err
}

func (m *meteredRows) Close(ctx *sql.Context) error {
	if !m.cached {
		m.held.Release()
	}
	return m.RowIter.Close(ctx)
}
