package planner

import (
	"maps"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/planner/exact"
	"github.com/ebbdb/ebb/planner/mend"
	"github.com/ebbdb/ebb/storage"
)

// beforeOptimizing mends a bound plan.
func (st *statement) beforeOptimizing(ctx *sql.Context, node sql.Node) (sql.Node, error) {
	if _, copies := selectOf(st.ast); !st.queries() && !copies {
		return node, nil
	}
	node, err := mend.Outermost(ctx, node)
	if err != nil {
		return nil, err
	}
	var early mend.Early
	var size planGauge
	node, _, err = rewriteExpressions(ctx, node, func(ctx *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
		if match, ok := e.(*expression.MatchAgainst); ok {
			e, err := takeSearchMode(ctx, match)
			return e, transform.NewTree, err
		}
		return early.Expression(ctx, e)
	}, func(ctx *sql.Context, n sql.Node) (sql.Node, transform.TreeIdentity, error) {
		if err := size.add(n); err != nil {
			return nil, transform.SameTree, err
		}
		return early.Node(ctx, n)
	})
	if create, ok := node.(*plan.CreateTable); ok && err == nil && st.ast.(*ast.DDL).TableSpec == nil {
		err = mend.TypeCopiedColumns(ctx, create)
	}
	return node, err
}

// rewrite finishes an analyzed plan.
func (st *statement) rewrite(ctx *sql.Context, node sql.Node) (sql.Node, error) {
	if _, copies := selectOf(st.ast); !st.queries() && !copies {
		return node, nil
	}
	node, _, err := rewriteExpressions(ctx, node, supply, seekListed)
	if err != nil {
		return nil, err
	}
	if st.kind == changes {
		eachNode(ctx, node, aimUpdateJoin)
		if err := markTargets(ctx, node); err != nil {
			return nil, err
		}
		if err := st.checkSafeUpdate(ctx, node); err != nil {
			return nil, err
		}
	}
	filterBeforeLocking(ctx, node)
	if st.flags.JoinIsSet() || st.flags.SubqueryIsSet() {
		eachNode(ctx, node, func(n sql.Node) { primeLookup(ctx, n) })
	}
	return st.session.engine.columnar.Rewrite(ctx, node)
}

// primeLookup spends the first lookup of a join on <=>, for which go-mysql-server asks for every
// row that is not NULL.
func primeLookup(ctx *sql.Context, node sql.Node) {
	access, ok := node.(*plan.IndexedTableAccess)
	if !ok || !slices.Contains(access.NullMask(), true) {
		return
	}
	width := 0
	transform.InspectExpressions(ctx, access, func(_ *sql.Context, e sql.Expression) bool {
		if field, ok := e.(*expression.GetField); ok {
			width = max(width, field.Index()+1)
		}
		return true
	})
	_, _, _ = access.GetLookup(ctx, make(sql.Row, width)) // An error would come again with a real row.
}

// supply replaces the expressions that Ebb has its own of, for every executor.
func supply(_ *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
	switch e := e.(type) {
	case *aggregation.CountDistinct:
		return exact.CountDistinct(e), transform.NewTree, nil
	case *expression.MatchAgainst:
		return newTextMatch(e), transform.NewTree, nil
	case *function.RegexpLike:
		return mend.RegexpLike(e.Children()...), transform.NewTree, nil
	}
	return e, transform.SameTree, nil
}

// rewriteExpressions applies f to every expression of a plan, in subqueries too, and then finish,
// unless it is nil, to its node.
func rewriteExpressions(ctx *sql.Context, node sql.Node, f transform.ExprFunc, finish transform.NodeFunc) (sql.Node, transform.TreeIdentity, error) {
	inExpression := func(ctx *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
		subquery, ok := e.(*plan.Subquery)
		if !ok {
			return f(ctx, e)
		}
		query, same, err := rewriteExpressions(ctx, subquery.Query, f, finish)
		if err != nil {
			return nil, same, err
		}
		if !same {
			e = subquery.WithQuery(query)
		}
		e, sameSubquery, err := f(ctx, e)
		return e, same && sameSubquery, err
	}
	return transform.NodeWithOpaque(ctx, node, func(ctx *sql.Context, n sql.Node) (sql.Node, transform.TreeIdentity, error) {
		same := transform.SameTree
		if source := sourceOf(n); source != nil {
			rewritten, sameSource, err := rewriteExpressions(ctx, source, f, finish)
			if err != nil {
				return nil, same, err
			}
			if same = sameSource; !same {
				n = withSource(n, rewritten)
			}
		}
		n, sameExpressions, err := mend.TransformNode(ctx, n, inExpression)
		if err != nil || finish == nil {
			return n, same && sameExpressions, err
		}
		n, sameNode, err := finish(ctx, n)
		return n, same && sameExpressions && sameNode, err
	})
}

// forRowEngine mends what is left of a plan for go-mysql-server to run.
func (st *statement) forRowEngine(ctx *sql.Context, node sql.Node) (sql.Node, error) {
	var pass mend.Pass
	switch stmt := st.ast.(type) {
	case *ast.Explain:
		return node, nil
	case *ast.Update:
		pass.Lenient = stmt.Ignore != "" || !sql.LoadSqlMode(ctx).Strict()
	case *ast.Insert:
		pass.Lenient = stmt.Ignore != ""
	}
	node, _, err := rewriteExpressions(ctx, node, pass.Expression, pass.Node)
	if err != nil {
		return nil, err
	}
	return withEarlyTriggers(ctx, node)
}

// sourceOf returns the input that a node does not count among its children, or nil.
func sourceOf(node sql.Node) sql.Node {
	switch n := node.(type) {
	case *plan.InsertInto:
		return n.Source
	case *plan.TableCopier:
		return n.Source
	case *plan.DescribeQuery:
		return n.Query()
	}
	return nil
}

func withSource(node, source sql.Node) sql.Node {
	switch n := node.(type) {
	case *plan.InsertInto:
		return n.WithSource(source)
	case *plan.TableCopier:
		copier := *n
		copier.Source = source
		return &copier
	}
	return node.(*plan.DescribeQuery).WithQuery(source)
}

// eachNode visits every node of a plan, in subqueries too.
func eachNode(ctx *sql.Context, node sql.Node, visit func(sql.Node)) {
	visit(node)
	for _, child := range node.Children() {
		eachNode(ctx, child, visit)
	}
	if source := sourceOf(node); source != nil {
		eachNode(ctx, source, visit)
	}
	if holder, ok := node.(sql.Expressioner); ok {
		for _, e := range holder.Expressions() {
			transform.InspectExpr(ctx, e, func(ctx *sql.Context, e sql.Expression) bool {
				if subquery, ok := e.(*plan.Subquery); ok {
					eachNode(ctx, subquery.Query, visit)
				}
				return false
			})
		}
	}
}

func eachTable(ctx *sql.Context, node sql.Node, visit func(*table)) {
	eachNode(ctx, node, func(n sql.Node) {
		if t := tableOf(n); t != nil {
			visit(t)
		}
	})
}

// tableOf returns the table that a node, or the alias of one, reads, or nil.
func tableOf(node sql.Node) *table {
	switch n := node.(type) {
	case *plan.TableAlias:
		return tableOf(n.Child)
	case sql.TableNode:
		t, _ := sql.GetUnderlyingTable(n.UnderlyingTable()).(*table)
		return t
	}
	return nil
}

// markTargets finds the tables that a plan changes, and makes sure that it may.
func markTargets(ctx *sql.Context, node sql.Node) (err error) {
	mark := func(t *table) {
		if t.target = true; err == nil {
			err = t.checkChange(ctx)
		}
	}
	eachNode(ctx, node, func(n sql.Node) {
		switch n := n.(type) {
		case *plan.InsertInto:
			eachTable(ctx, n.Destination, mark)
			if destination, ok := n.Destination.(*plan.InsertDestination); ok && n.OnDupExprs.HasUpdates() {
				destination.Sch = exactly(destination.Sch)
			}
		case *plan.DeleteFrom:
			eachSource(n.Child, deleteTargets(n), func(source sql.Node) { mark(tableOf(source)) })
		case *plan.Update:
			eachSource(n.Child, updateTargets(n), func(source sql.Node) {
				t := tableOf(source)
				mark(t)
				t.exact = exactly(t.schema)
				if alias, ok := source.(*plan.TableAlias); ok {
					copy(alias.Schema(ctx), exactly(alias.Schema(ctx))) // It keeps its own.
				}
			})
		}
	})
	return err
}

func updateTargets(update *plan.Update) (names []string) {
	if join, ok := update.Child.(*plan.UpdateJoin); ok {
		return slices.Collect(maps.Keys(join.UpdateTargets))
	}
	return nil
}

func deleteTargets(del *plan.DeleteFrom) (names []string) {
	for _, target := range del.GetDeleteTargets() {
		eachSource(target, nil, func(t sql.Node) { names = append(names, t.(sql.Nameable).Name()) })
	}
	return names
}

// eachSource visits the tables in a FROM clause that have one of names, or all if there are none.
func eachSource(from sql.Node, names []string, visit func(sql.Node)) {
	if tableOf(from) != nil {
		if names == nil || slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, from.(sql.Nameable).Name()) }) {
			visit(from)
		}
		return
	}
	if _, derived := from.(*plan.SubqueryAlias); !derived {
		for _, child := range from.Children() {
			eachSource(child, names, visit)
		}
	}
}

// filterBeforeLocking lets a statement on one table under READ COMMITTED lock only the rows that
// pass its WHERE clause.
func filterBeforeLocking(ctx *sql.Context, node sql.Node) {
	for children := node.Children(); len(children) == 1; children = node.Children() {
		if filter, ok := node.(*plan.Filter); ok {
			t := tableOf(filter.Child)
			if t != nil && (t.target || t.reading.lock.Mode != 0) &&
				SessionOf(ctx).transaction(ctx).Isolation == storage.ReadCommitted && isRepeatable(ctx, filter.Expression) {
				t.filter = filter.Expression
			}
			return
		}
		if _, opaque := node.(sql.OpaqueNode); opaque {
			return
		}
		node = children[0]
	}
}

// isRepeatable reports whether evaluating e twice for a row does no more than evaluating it once.
func isRepeatable(ctx *sql.Context, e sql.Expression) bool {
	return !transform.InspectExpr(ctx, e, func(_ *sql.Context, e sql.Expression) bool {
		_, subquery := e.(*plan.Subquery)
		varying, ok := e.(sql.NonDeterministicExpression)
		return subquery || ok && varying.IsNonDeterministic()
	})
}
