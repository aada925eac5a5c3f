package vector

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// bind returns e with each field's index changed from a place in the layout to that column's id.
// Subqueries become joins on top of rel, which may be nil where there can be none.
func (c *compiler) bind(e sql.Expression, layout []sql.ColumnId, rel *relation) sql.Expression {
	switch e := e.(type) {
	case *expression.GetField:
		if e.Index() < 0 || e.Index() >= len(layout) {
			return nil
		}
		// Only the column knows the collation of text that was computed.
		id, t := layout[e.Index()], e.Type(c.ctx)
		if f := c.form(id); f.class == text && types.IsTextOnly(t) {
			t = f.SQL
		}
		return expression.NewGetFieldWithTable(int(id), 0, t, "", e.Table(), e.Name(), true).WithId(0)
	case *sql.ColumnDefaultValue:
		return nil
	case *expression.Alias:
		return c.bind(e.Child, layout, rel)
	case *plan.Subquery:
		return c.scalarSubquery(e, layout, rel)
	case *plan.ExistsSubquery:
		return c.membership(nil, e.Query, layout, rel)
	case *plan.InSubquery:
		subquery, ok := e.RightChild.(*plan.Subquery)
		if left := c.bind(e.LeftChild, layout, rel); ok && left != nil {
			return c.membership(left, subquery, layout, rel)
		}
		return nil
	}
	if !harmless(e) {
		return nil
	}
	children := e.Children()
	if len(children) == 0 {
		return e
	}
	bound := make([]sql.Expression, len(children))
	for i, child := range children {
		if bound[i] = c.bind(child, layout, rel); bound[i] == nil {
			return nil
		}
	}
	out, err := e.WithChildren(c.ctx, bound...)
	if err != nil {
		return nil
	}
	return out
}

// Repeatable reports whether evaluating the expressions changes nothing and runs no query.
func Repeatable(exprs ...sql.Expression) bool {
	repeatable := true
	for _, e := range exprs {
		inspect(e, func(e sql.Expression) {
			_, subquery := e.(*plan.Subquery)
			repeatable = repeatable && !subquery && harmless(e)
		})
	}
	return repeatable
}

// harmless reports whether e itself may be evaluated on another goroutine, for more or fewer
// rows than the general path would, and again if the executor gives up.
func harmless(e sql.Expression) bool {
	switch e := e.(type) {
	case nil, *expression.Star, *expression.BindVar, *expression.ProcedureParam, *expression.SetField,
		*expression.AutoIncrement, *expression.MatchAgainst, sql.RowIterExpression:
		return false
	case *function.Rand:
		return e.Child == nil
	case sql.FunctionExpression:
		switch e.FunctionName() {
		case "sleep", "get_lock", "release_lock", "release_all_locks", "last_insert_id", "load_file", "values":
			return false
		case "now", "current_timestamp", "curtime", "current_time", "curdate", "current_date", "database", "version",
			"user", "current_user", "connection_id", "uuid", "uuid_short", "random_bytes":
			return true
		}
	}
	changing, ok := e.(sql.NonDeterministicExpression)
	return !ok || !changing.IsNonDeterministic()
}
