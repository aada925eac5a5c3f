package planner

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dolthub/go-mysql-server/sql/planbuilder"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/parser"
)

// mendGrouping rewrites what go-mysql-server's binder gets wrong or refuses in a query with aggregates.
func mendGrouping(query *ast.Select) {
	clauses := []any{&query.SelectExprs, &query.Having, &query.OrderBy, &query.Window}
	if !anyInQuery(clauses, isAggregate) && len(query.GroupBy) == 0 {
		return
	}
	anyInQuery(clauses, func(node any) bool {
		if subquery, ok := node.(*ast.Subquery); ok {
			keepAggregatesInside(subquery)
		}
		return false
	})
	if anyInQuery(clauses, isWindow) {
		separateWindows(query)
	}
}

// anyInQuery reports whether a node of the clauses is wanted. It shows subqueries, but does not enter them.
func anyInQuery(clauses []any, wanted func(node any) bool) (found bool) {
	for _, clause := range clauses {
		parser.Walk(clause, func(node any) bool {
			found = found || wanted(node)
			_, subquery := node.(*ast.Subquery)
			return !subquery && !found
		})
	}
	return found
}

func isAggregate(node any) bool {
	switch n := node.(type) {
	case *ast.GroupConcatExpr:
		return true
	case *ast.FuncExpr:
		aggregate, _ := planbuilder.IsAggregateFunc(nil, n.Name.Lowered())
		return aggregate && n.Over == nil
	}
	return false
}

func isWindow(node any) bool {
	f, ok := node.(*ast.FuncExpr)
	return ok && f.Over != nil
}

// keepAggregatesInside names the arguments of a subquery's aggregates. The binder finds an aggregate
// by its text, and would take the enclosing query's SUM(x) for the subquery's own.
func keepAggregatesInside(subquery *ast.Subquery) {
	parser.Walk(subquery, func(node any) bool {
		query, ok := node.(*ast.Select)
		if !ok || len(query.From) == 0 {
			return true
		}
		return !anyInQuery([]any{&query.SelectExprs, &query.Having, &query.OrderBy}, func(node any) bool {
			if f, ok := node.(*ast.FuncExpr); ok && isAggregate(f) && len(f.Exprs) > 0 {
				// Each enclosing query adds a letter, so that no two levels agree.
				if argument, ok := f.Exprs[0].(*ast.AliasedExpr); ok {
					argument.As = ast.NewColIdent(argument.As.String() + "i")
				}
			}
			return false
		})
	})
}

// separateWindows moves a query's grouping into a derived table, and leaves its window functions above.
func separateWindows(query *ast.Select) {
	if slices.ContainsFunc(query.SelectExprs, func(e ast.SelectExpr) bool { _, star := e.(*ast.StarExpr); return star }) {
		return
	}
	inner := &ast.Select{From: query.From, Where: query.Where, GroupBy: query.GroupBy, Having: query.Having}
	l := lifter{inner: inner}
	// Items keep their places and aliases inside, for GROUP BY and HAVING to find.
	var windowed []*ast.AliasedExpr
	for _, e := range query.SelectExprs {
		item := e.(*ast.AliasedExpr)
		if anyInQuery([]any{&item.Expr}, isWindow) {
			l.add(&ast.NullVal{}, "")
			windowed = append(windowed, item)
		} else {
			name := cmp.Or(item.As.String(), item.InputExpression)
			if column, ok := item.Expr.(*ast.ColName); ok && item.As.IsEmpty() {
				name = column.Name.String()
			}
			item.Expr, item.As = l.add(item.Expr, item.As.String()), ast.NewColIdent(cmp.Or(name, ast.String(item.Expr)))
		}
		l.aliases = append(l.aliases, item.As)
	}
	for _, item := range windowed {
		l.lift(&item.Expr)
	}
	l.lift(&query.Window)
	for _, by := range query.OrderBy {
		if column, ok := by.Expr.(*ast.ColName); !ok || !column.Qualifier.IsEmpty() || !slices.ContainsFunc(l.aliases, column.Name.Equal) {
			l.lift(&by.Expr)
		}
	}
	query.From = ast.TableExprs{&ast.AliasedTableExpr{Expr: &ast.Subquery{Select: inner}, As: ast.NewTableIdent("grouped")}}
	query.Where, query.GroupBy, query.Having = nil, nil, nil
}

// lifter has the inner query compute what the outer one reads.
type lifter struct {
	inner   *ast.Select
	aliases []ast.ColIdent
}

func (l *lifter) add(e ast.Expr, alias string) ast.Expr {
	name := ast.NewColIdent(cmp.Or(alias, "grouped "+strconv.Itoa(len(l.inner.SelectExprs))))
	l.inner.SelectExprs = append(l.inner.SelectExprs, &ast.AliasedExpr{Expr: e, As: name})
	return &ast.ColName{Name: name, Qualifier: ast.TableName{Name: ast.NewTableIdent("grouped")}}
}

// lift replaces each largest expression that reads the groups and has no window function.
func (l *lifter) lift(root any) {
	parser.Walk(root, func(node any) bool {
		e, ok := node.(*ast.Expr)
		if !ok || anyInQuery([]any{e}, isWindow) {
			return true
		}
		if column, ok := (*e).(*ast.ColName); ok && column.Qualifier.IsEmpty() {
			for _, item := range l.inner.SelectExprs {
				if alias := item.(*ast.AliasedExpr).As; alias.Equal(column.Name) {
					return false
				}
			}
		}
		if anyInQuery([]any{e}, func(node any) bool { _, column := node.(*ast.ColName); return column || isAggregate(node) }) {
			*e = l.add(*e, "")
		}
		return false
	})
}
