package planner

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"

	"github.com/ebbdb/ebb/planner/exact"
	"github.com/ebbdb/ebb/storage"
)

// rewrite finishes an analyzed plan.
func (st *statement) rewrite(ctx *sql.Context, node sql.Node) (sql.Node, error) {
	if _, copies := selectOf(st.ast); !st.queries() && !copies {
		return node, nil
	}
	node, _, err := rewriteExpressions(ctx, node, mend)
	if err != nil {
		return nil, err
	}
	if st.kind == changes {
		eachNode(ctx, node, aimUpdateJoin)
		if err := markTargets(ctx, node); err != nil {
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

// mend replaces an expression that go-mysql-server would evaluate wrongly.
func mend(_ *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
	switch e := e.(type) {
	case *aggregation.CountDistinct:
		return exact.CountDistinct(e), transform.NewTree, nil
	case *expression.MatchAgainst:
		return newTextMatch(e), transform.NewTree, nil
	}
	return e, transform.SameTree, nil
}

// rewriteExpressions applies f to every expression of a plan, in subqueries and triggers too.
func rewriteExpressions(ctx *sql.Context, node sql.Node, f transform.ExprFunc) (sql.Node, transform.TreeIdentity, error) {
	inExpression := func(ctx *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
		subquery, ok := e.(*plan.Subquery)
		if !ok {
			return f(ctx, e)
		}
		query, same, err := rewriteExpressions(ctx, subquery.Query, f)
		if same || err != nil {
			return e, same, err
		}
		return subquery.WithQuery(query), same, nil
	}
	return transform.NodeWithOpaque(ctx, node, func(ctx *sql.Context, n sql.Node) (sql.Node, transform.TreeIdentity, error) {
		n, same, err := transform.OneNodeExpressions(ctx, n, inExpression)
		source := sourceOf(n)
		if err != nil || source == nil {
			return n, same, err
		}
		source, sameSource, err := rewriteExpressions(ctx, source, f)
		if sameSource || err != nil {
			return n, same, err
		}
		return withSource(n, source), transform.NewTree, nil
	})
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

// eachNode visits every node of a plan, in subqueries and triggers too.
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
		case *plan.DeleteFrom:
			eachSource(n.Child, n.GetDeleteTargets(), func(source sql.Node) { mark(tableOf(source)) })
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

func updateTargets(update *plan.Update) (targets []sql.Node) {
	transform.Inspect(update.Child, func(n sql.Node) bool {
		if join, ok := n.(*plan.UpdateJoin); ok {
			for _, target := range join.UpdateTargets {
				targets = append(targets, target)
			}
		}
		return targets == nil
	})
	return targets
}

// eachSource visits the tables in a FROM clause that targets name, or all if there are no targets.
func eachSource(from sql.Node, targets []sql.Node, visit func(sql.Node)) {
	if tableOf(from) != nil {
		named := len(targets) == 0
		for _, target := range targets {
			eachSource(target, nil, func(t sql.Node) {
				named = named || strings.EqualFold(t.(sql.Nameable).Name(), from.(sql.Nameable).Name())
			})
		}
		if named {
			visit(from)
		}
		return
	}
	switch n := from.(type) {
	case *plan.SubqueryAlias:
	case *plan.TriggerExecutor:
		eachSource(n.Left(), targets, visit)
	default:
		for _, child := range from.Children() {
			eachSource(child, targets, visit)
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
