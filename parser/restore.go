package parser

import (
	"slices"
	"strings"

	"github.com/dolthub/vitess/go/vt/sqlparser"
)

// restorer finishes the tree that vitess made of edited text: it resolves hidden names, and puts back the user's text.
type restorer struct {
	*rewriter
	rendering rendering
	ctes      []string // in scope, in lower case
	err       error
}

func (r *restorer) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *restorer) visit(node any) bool {
	switch n := node.(type) {
	case *sqlparser.Statement:
		return r.hiddenStatement(n)
	case *sqlparser.Select:
		return r.scoped(n, &n.With, func() { r.applyLock(&n.Lock, n) })
	case *sqlparser.SetOp:
		return r.scoped(n, &n.With, func() { r.applyLock(&n.Lock, n) })
	case *sqlparser.Insert:
		r.refusePartitions(n.Partitions)
		return r.scoped(n, &n.With, func() {})
	case *sqlparser.Update:
		return r.scoped(n, &n.With, func() {})
	case *sqlparser.Delete:
		r.refusePartitions(n.Partitions)
		return r.scoped(n, &n.With, func() {})
	case *sqlparser.Load:
		r.refusePartitions(n.Partition)
	case *sqlparser.AlterTable:
		if len(n.PartitionSpecs) > 0 {
			r.fail(unsupported("changes to MySQL's partitions: it keeps such a table whole"))
		}
	case *sqlparser.AliasedTableExpr:
		r.table(n)
	case *sqlparser.AliasedExpr:
		r.columnTitle(n)
	case *sqlparser.DDL:
		r.definition(n)
	case *sqlparser.DBDDL:
		if note, ok := noteOf[*creation](r.rewriter, n.DBName); ok {
			n.DBName = note.name
			defer r.attach(&n.Auth, note)
		}
		walkBelow(n, r.visit)
		return false
	case *sqlparser.ProcedureParam:
		if p, ok := noteOf[parameter](r.rewriter, n.Name); ok {
			n.Name, n.Type.Charset, n.Type.Collate = p.name, p.charset, p.collation
		}
	case *sqlparser.ColName:
		r.columnQualifier(&n.Qualifier)
	case *sqlparser.StarExpr:
		r.columnQualifier(&n.TableName)
	case *sqlparser.TableIdent:
		*n = sqlparser.NewTableIdent(r.userName(n.String()))
	case *string:
		*n = r.userName(*n)
	case *Clauses:
		return false
	}
	return true
}

// userName returns the name of the database or the table that a hidden name stands for, and any other as it is.
func (r *restorer) userName(name string) string {
	if q, ok := noteOf[qualifier](r.rewriter, name); ok {
		return q.database()
	}
	if note, ok := noteOf[*creation](r.rewriter, name); ok {
		return note.name
	}
	return name
}

// columnQualifier undoes qualifiedName, which took db.t.column for project.db.t.
func (r *restorer) columnQualifier(name *sqlparser.TableName) {
	if q, ok := noteOf[qualifier](r.rewriter, name.Name.String()); ok {
		name.DbQualifier, name.Name = sqlparser.NewTableIdent(q.first), sqlparser.NewTableIdent(q.second)
	}
}

// scoped visits a statement with its common table expressions in scope, and then calls last.
func (r *restorer) scoped(statement any, slot **sqlparser.With, last func()) bool {
	outer, with := len(r.ctes), *slot
	if with != nil {
		for _, cte := range with.Ctes {
			name := strings.ToLower(cte.As.String())
			if with.Recursive {
				r.ctes = append(r.ctes, name)
			}
			Walk(cte, r.visit)
			r.ctes = append(r.ctes, name)
		}
	}
	*slot = nil
	walkBelow(statement, r.visit)
	last()
	*slot, r.ctes = with, r.ctes[:outer]
	return false
}

// isCTE ignores the database's name, as go-mysql-server does.
func (r *restorer) isCTE(name sqlparser.TableName) bool {
	return slices.Contains(r.ctes, strings.ToLower(name.Name.String()))
}

func (r *restorer) table(t *sqlparser.AliasedTableExpr) {
	r.refusePartitions(t.Partitions)
	if t.AsOf == nil {
		return
	}
	marker, ok := t.AsOf.Time.(*sqlparser.FuncExpr)
	if !ok || marker.Name.Lowered() != Marker {
		r.fail(unsupported("this time clause: use FOR SYSTEM_TIME with AS OF, BETWEEN, FROM or ALL"))
		return
	}
	if name, ok := t.Expr.(sqlparser.TableName); ok && r.isCTE(name) {
		r.fail(unsupported("a time clause on the common table expression " + QuoteName(name.Name.String()) +
			": put the clause on the tables inside it"))
	}
	useMicroseconds(marker)
}

func (r *restorer) refusePartitions(names sqlparser.Partitions) {
	if len(names) > 0 {
		r.fail(unsupported("naming partitions in a statement: select their rows with WHERE"))
	}
}

// columnTitle gives a result column the user's text for its name.
func (r *restorer) columnTitle(e *sqlparser.AliasedExpr) {
	if e.EndParsePos <= e.StartParsePos || e.EndParsePos > len(r.rendering.text) {
		return
	}
	edited := r.rendering.text[e.StartParsePos:e.EndParsePos]
	e.StartParsePos, e.EndParsePos = r.rendering.original(e.StartParsePos), r.rendering.original(e.EndParsePos)
	if _, isColumn := e.Expr.(*sqlparser.ColName); isColumn {
		return
	}
	if written := r.src[e.StartParsePos:e.EndParsePos]; written != edited || strings.HasPrefix(e.InputExpression, ",") {
		// vitess starts the title too early if a blank stands before the comma.
		e.InputExpression = strings.Trim(strings.TrimPrefix(trimLeft(written), ","), blanks)
		if s := (scanner{src: e.InputExpression}); s.next().text == e.InputExpression {
			e.InputExpression = unquote(e.InputExpression)
		}
	}
}

func (r *restorer) definition(ddl *sqlparser.DDL) {
	if ddl.SubStatementPositionEnd > 0 {
		ddl.SubStatementPositionStart = r.rendering.original(ddl.SubStatementPositionStart)
		ddl.SubStatementPositionEnd = min(r.rendering.original(ddl.SubStatementPositionEnd), len(strings.TrimRight(r.src, blanks)))
	}
	if note, ok := noteOf[*creation](r.rewriter, ddl.Table.Name.String()); ok {
		ddl.OrReplace = note.orReplace
		r.attach(&ddl.Auth, note)
	}
}

func (r *restorer) attach(auth *sqlparser.AuthInformation, note *creation) {
	if note.clauses != nil {
		_, err := r.parseExprsIn(note.clauses)
		r.fail(err)
		auth.Extra = note.clauses
	}
}

// hiddenStatement puts one of Ebb's statements in the place of the CALL that stood for it.
func (r *restorer) hiddenStatement(slot *sqlparser.Statement) bool {
	call, ok := (*slot).(*sqlparser.Call)
	if !ok {
		return true
	}
	statement, ok := noteOf[Statement](r.rewriter, call.ProcName.Name.String())
	if !ok {
		return true
	}
	children, err := r.parseExprsIn(statement)
	r.fail(err)
	*slot = r.parser.inject(statement, children)
	return false
}

// parseExprsIn fills in each Expr, Point and Condition under root, and returns those that are to be bound.
func (r *rewriter) parseExprsIn(root any) (children sqlparser.Exprs, err error) {
	Walk(root, func(node any) bool {
		if err != nil {
			return false
		}
		var bound *Expr
		switch n := node.(type) {
		case *Source:
			n.Text = r.source(n.tokens.from, n.tokens.to)
			return false
		case *Condition:
			n.AST, err = r.parseExpr(n.tokens)
			return false
		case *Expr:
			bound = n
			n.AST, err = r.parseExpr(n.tokens)
		case *Point:
			bound = &n.Expr
			n.AST, err = r.parsePoint(n.clause)
		default:
			return true
		}
		bound.Child = len(children)
		children = append(children, bound.AST)
		return false
	})
	return children, err
}

func (r *rewriter) parsePoint(clause timeClause) (sqlparser.Expr, error) {
	var value sqlparser.Expr = sqlparser.NewIntVal([]byte(clause.fixed))
	if clause.fixed == "" {
		var err error
		if value, err = r.parseExpr(clause.exprs[0]); err != nil {
			return nil, err
		}
	}
	marker := markerCall(clause.kind)
	marker.Exprs = append(marker.Exprs, &sqlparser.AliasedExpr{Expr: value})
	useMicroseconds(marker)
	return marker, nil
}
