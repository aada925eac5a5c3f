package parser

import (
	"slices"
	"strings"

	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/vt/sqlparser"
)

// The arguments of a Lock marker.
const (
	ForUpdate = "update"
	ForShare  = "share"

	Wait       = "wait"
	NoWait     = "nowait"
	SkipLocked = "skip"
)

// lockClause is FOR UPDATE, FOR SHARE or LOCK IN SHARE MODE.
type lockClause struct {
	mode, wait string
	tables     []string // after OF, in lower case; none means all
}

func startsLockClause(l tokenList, i int) bool {
	return l.match(i, "FOR", "UPDATE") || l.match(i, "FOR", "SHARE") || l.match(i, "LOCK", "IN", "SHARE", "MODE")
}

// lockClauses rewrites a run of locking clauses as the one form of them that vitess keeps a name in.
func (r *rewriter) lockClauses(start int) {
	l, i := r.tokens, start
	var clauses []lockClause
	for startsLockClause(l, i) {
		clause := lockClause{mode: ForShare, wait: Wait}
		if l[i+1].is("UPDATE") {
			clause.mode = ForUpdate
		}
		i = l.skip(i+2, "SHARE", "MODE")
		for separator := "OF"; l.at(i).is(separator) && l.at(i+1).isName(); separator = "," {
			i = l.skipName(i + 1)
			clause.tables = append(clause.tables, strings.ToLower(unquote(l.at(i-1).text)))
		}
		if l.match(i, "NOWAIT") {
			clause.wait, i = NoWait, i+1
		} else if l.match(i, "SKIP", "LOCKED") {
			clause.wait, i = SkipLocked, i+2
		}
		clauses = append(clauses, clause)
	}
	r.replace(start, i, "FOR UPDATE OF "+r.note(clauses)+" ")
}

// applyLock moves a query's locking clauses to its tables, and clears them. After a UNION they belong to the last branch.
func (r *restorer) applyLock(lock **sqlparser.Lock, query sqlparser.SelectStatement) {
	if *lock == nil || len((*lock).Tables) == 0 {
		return
	}
	clauses, _ := noteOf[[]lockClause](r.rewriter, (*lock).Tables[0].Name.String())
	*lock = nil
	tables := TablesOf(query)
	for _, clause := range clauses {
		for _, name := range clause.tables {
			if !slices.ContainsFunc(tables, func(t *sqlparser.AliasedTableExpr) bool { return visibleName(t) == name }) {
				r.fail(mysql.NewSQLError(errLockTableName, mysql.SSUnknownSQLState, "Unresolved table name `%s` in locking clause.", name))
			}
		}
		for _, t := range tables {
			if r.canLock(t) && (clause.tables == nil || slices.Contains(clause.tables, visibleName(t))) {
				t.AsOf = &sqlparser.AsOf{Time: markerCall(Lock, clause.mode, clause.wait)}
			}
		}
	}
}

func (r *restorer) canLock(t *sqlparser.AliasedTableExpr) bool {
	name, ok := t.Expr.(sqlparser.TableName)
	return ok && t.AsOf == nil && !r.isCTE(name) && !strings.EqualFold(name.Name.String(), "dual") &&
		!strings.EqualFold(name.DbQualifier.String(), "information_schema")
}

func visibleName(t *sqlparser.AliasedTableExpr) string {
	if name, ok := t.Expr.(sqlparser.TableName); ok && t.As.IsEmpty() {
		return strings.ToLower(name.Name.String())
	}
	return strings.ToLower(t.As.String())
}

// TablesOf lists what a query's own FROM names, without looking into subqueries.
func TablesOf(node sqlparser.SQLNode) []*sqlparser.AliasedTableExpr {
	switch n := node.(type) {
	case *sqlparser.SetOp:
		return TablesOf(n.Right)
	case *sqlparser.ParenSelect:
		return TablesOf(n.Select)
	case *sqlparser.Select:
		return TablesOf(n.From)
	case *sqlparser.ParenTableExpr:
		return TablesOf(n.Exprs)
	case *sqlparser.JoinTableExpr:
		return append(TablesOf(n.LeftExpr), TablesOf(n.RightExpr)...)
	case *sqlparser.AliasedTableExpr:
		return []*sqlparser.AliasedTableExpr{n}
	case sqlparser.TableExprs:
		var tables []*sqlparser.AliasedTableExpr
		for _, t := range n {
			tables = append(tables, TablesOf(t)...)
		}
		return tables
	}
	return nil
}
