package planner

import (
	"context"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/parser"
)

// syntax is Ebb's parser, followed by the edits that steer go-mysql-server's binder.
type syntax struct{ *parser.Parser }

var _ sql.Parser = syntax{}

func newSyntax(config Config) syntax {
	return syntax{parser.New(parser.Config{Project: config.Project, MaxTokens: int(max(config.QueryMemory/tokenBytes, leastTokens)), Bind: bindOwn})}
}

func (p syntax) first(ctx context.Context, text string, multi bool, options ast.ParserOptions) (parser.Parsed, error) {
	parsed, err := p.First(ctx, text, multi, options)
	if err == nil && needsSteering(parsed) {
		parser.Walk(&parsed.Statement, steer)
		if function, ok := parser.StatementOf(parsed.Statement).(*parser.CreateFunction); ok {
			parser.Walk(function.Procedure, steer)
		}
		err = checkTree(parsed.Statement)
	}
	return parsed, err
}

// ParseWithOptions is how go-mysql-server reads views, triggers and procedures.
func (p syntax) ParseWithOptions(ctx context.Context, text string, _ rune, multi bool, options ast.ParserOptions) (ast.Statement, string, string, error) {
	parsed, err := p.first(ctx, text, multi, options)
	if ddl, ok := parsed.Statement.(*ast.DDL); ok && ddl.ProcedureSpec != nil {
		parser.Walk(ddl.ProcedureSpec, hideConditions)
	}
	if ctx, ok := ctx.(*sql.Context); ok && err == nil {
		if s, ok := ctx.Session.(*Session); ok && s.statement != nil {
			st := s.statement
			past := st.past.view != nil
			st.past.stampView(parsed.Statement)
			if st.viewHome.name != "" {
				st.qualifyFunctions(parsed.Statement, st.viewHome)
				st.viewHome = database{}
			}
			if past && callsStoredFunction(parsed.Statement) {
				err = errUnsupported("a time clause on a view that calls a stored function; SET system_time_as_of instead")
			}
		}
	}
	return parsed.Statement, parsed.Text, parsed.Rest, err
}

// callsStoredFunction takes a view whose functions have been qualified.
func callsStoredFunction(view ast.Statement) (found bool) {
	parser.Walk(&view, func(node any) bool {
		f, ok := node.(*ast.FuncExpr)
		found = found || ok && !f.Qualifier.IsEmpty()
		return !found
	})
	return found
}

// hideConditions takes out what go-mysql-server refuses in a procedure, which it only checks.
func hideConditions(node any) bool {
	switch declare, ok := node.(*ast.Declare); {
	case !ok:
	case declare.Condition != nil && declare.Condition.SqlStateValue == "" && string(declare.Condition.MysqlErrorCode.Val) != "0":
		declare.Condition.SqlStateValue = "HY000"
	case declare.Handler != nil:
		if kind := declare.Handler.ConditionValues[0].ValueType; kind != ast.DeclareHandlerCondition_NotFound && kind != ast.DeclareHandlerCondition_SqlException {
			declare.Handler = nil
		}
	}
	return true
}

// bulkInsertSize is the length beyond which an INSERT's values are taken to be data alone.
const bulkInsertSize = 1 << 16

// needsSteering spares most statements the walk.
func needsSteering(parsed parser.Parsed) bool {
	switch stmt := parsed.Statement.(type) {
	case *ast.DDL, *ast.AlterTable, ast.InjectedStatement:
		return true
	case *ast.Delete:
		if stmt.Where == nil {
			return true
		}
	case *ast.Insert:
		if _, literal := stmt.Rows.(*ast.AliasedValues); literal && len(parsed.Text) > bulkInsertSize {
			return false
		}
	}
	lower := strings.ToLower(parsed.Text)
	return strings.Count(lower, "select") > 1 || comparesFraction(lower) || slices.ContainsFunc(steeredWords, func(word string) bool { return strings.Contains(lower, word) })
}

var steeredWords = []string{"against", "binary", "row_", "interval", "over", "timestampadd", "decimal", "~", "utc_date", "utc_time"}

func steer(node any) bool {
	switch n := node.(type) {
	case *ast.Delete:
		keepAsDelete(n)
	case *ast.MatchExpr:
		carrySearchMode(n)
	case *ast.Expr:
		*n = respell(*n)
	case *ast.ComparisonExpr:
		keepDecimals(n.Left)
		keepDecimals(n.Right)
	case *ast.Select:
		revealPeriod(n)
		mendGrouping(n)
	case *ast.SetOp:
		balanceUnion(n)
	case *ast.DDL:
		qualifyParents(n)
	case *ast.ColumnType:
		// go-mysql-server's TIME always has six digits, and refuses to be given another number.
		if strings.EqualFold(n.Type, "time") {
			n.Length = nil
		}
	}
	return true
}

// keepAsDelete gives the table of a DELETE without WHERE its own name as an alias, so that the
// optimizer does not make it a TRUNCATE.
func keepAsDelete(stmt *ast.Delete) {
	if stmt.Where != nil || len(stmt.TableExprs) != 1 {
		return
	}
	if from, ok := stmt.TableExprs[0].(*ast.AliasedTableExpr); ok && from.As.IsEmpty() {
		if name, ok := from.Expr.(ast.TableName); ok {
			from.As = name.Name
		}
	}
}

// qualifyParents makes an unqualified parent table mean the one in its child's database, as in
// MySQL, and not the one in the current database.
func qualifyParents(ddl *ast.DDL) {
	if ddl.TableSpec == nil {
		return
	}
	parser.Walk(ddl.TableSpec, func(node any) bool {
		if key, ok := node.(*ast.ForeignKeyDefinition); ok && key.ReferencedTable.DbQualifier.IsEmpty() {
			key.ReferencedTable.DbQualifier = ddl.Table.DbQualifier
		}
		return true
	})
}

func call(name string, args ...ast.Expr) *ast.FuncExpr {
	f := &ast.FuncExpr{Name: ast.NewColIdent(name)}
	for _, arg := range args {
		f.Exprs = append(f.Exprs, &ast.AliasedExpr{Expr: arg})
	}
	return f
}

// hasWords reports whether these keywords follow each other in a statement. It finds what vitess
// reads but does not keep.
func hasWords(text string, words ...string) bool {
	tokens := ast.NewStringTokenizer(text)
	var seen []string
	for kind, token := tokens.Scan(); kind != 0 && kind != ast.LEX_ERROR; kind, token = tokens.Scan() {
		if kind == ast.COMMENT {
			continue
		}
		if kind == ast.STRING || kind == ast.ID {
			token = nil
		}
		seen = append(seen, strings.ToLower(string(token)))
		if slices.Equal(seen[max(len(seen)-len(words), 0):], words) {
			return true
		}
	}
	return false
}

// selectOf returns the query of a CREATE TABLE … SELECT.
func selectOf(stmt ast.Statement) (ast.SelectStatement, bool) {
	if ddl, ok := stmt.(*ast.DDL); ok && ddl.OptSelect != nil {
		return ddl.OptSelect.Select, true
	}
	return nil, false
}

// renamesOf returns a RENAME TABLE, or the RENAME clauses of an ALTER TABLE.
func renamesOf(stmt ast.Statement) (renames []*ast.DDL) {
	var clauses []*ast.DDL
	switch stmt := stmt.(type) {
	case *ast.DDL:
		clauses = []*ast.DDL{stmt}
	case *ast.AlterTable:
		clauses = stmt.Statements
	}
	for _, clause := range clauses {
		if clause.Action == ast.RenameStr && len(clause.FromTables) > 0 {
			renames = append(renames, clause)
		}
	}
	return renames
}
