package access

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
)

// Scope is what the names in a statement mean.
type Scope struct {
	Catalog  catalog.Snapshot
	Database string // the current one
	Parser   *parser.Parser
	// FileDir is the one folder that statements may use; empty for none.
	FileDir string
	// Temporary reports a temporary table of the session, which needs no privileges.
	Temporary func(database, name string) bool
	// BuiltIn reports a procedure of the server's, which checks privileges itself.
	BuiltIn func(name string) bool
}

// Check returns MySQL's error unless the login may run a statement, and the definers of the views and triggers that
// it reaches may do what those do. It reads only the statement's tree, so it comes before anything is bound or
// evaluated, and its answer does not tell whether a table exists. It writes the definer into a statement that has none.
// The statements of a procedure, a function or an event are checked as they run.
func (l *Login) Check(ctx context.Context, scope Scope, statement ast.Statement) error {
	if l == nil {
		return nil
	}
	c := &checker{Scope: scope, ctx: ctx, login: l}
	parser.Walk(&statement, c.visit)
	return c.err
}

// checker walks one statement, or one stored definition, as one account.
type checker struct {
	Scope
	ctx   context.Context
	login *Login
	// stored is set inside a view or a trigger. Those run within the caller's statement, so nothing checks them later.
	stored bool
	// followed holds the definitions that were checked, and is shared with the checkers of those.
	followed map[followed]bool
	// explains is set in EXPLAIN, whose answer shows what is under a view.
	explains bool
	ctes     []string
	// targets are tables that are written, and whose privileges are settled.
	targets []*ast.AliasedTableExpr
	err     error
}

type followed struct {
	definition string
	in         string
	as         Name
}

func (c *checker) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *checker) need(o Object, needed Privilege) { c.fail(c.login.Require(o, needed)) }

// in returns an object, in the current database if none is given.
func (c *checker) in(database, name string) Object {
	if database = cmp.Or(database, c.Database); database == "" {
		c.fail(failure(errNoDatabase, "No database selected"))
	}
	return Object{Database: database, Name: name}
}

func (c *checker) table(name ast.TableName) Object {
	return c.in(name.DbQualifier.String(), name.Name.String())
}

// needOnTable is need for a name that may be a temporary table's.
func (c *checker) needOnTable(o Object, needed Privilege) {
	if !c.Temporary(o.Database, o.Name) {
		c.need(o, needed)
	}
}

// relation returns the table or the view that has a name now, or nil.
func (c *checker) relation(o Object) catalog.Object {
	if database := c.Catalog.Database(o.Database); database != nil {
		return c.Catalog.Relation(database.ID, o.Name)
	}
	return nil
}

func (c *checker) visit(node any) bool {
	switch n := node.(type) {
	case *ast.SQLVal, *ast.ColName, *ast.ColIdent, *ast.TableName:
		return false
	case *ast.Values:
		c.values(*n)
		return false
	case *ast.Statement:
		return c.statement(*n) && c.err == nil
	case *ast.With:
		c.declare(n)
	case *ast.Select:
		c.declare(n.With)
	case *ast.SetOp:
		c.declare(n.With)
	case *ast.AliasedTableExpr:
		c.read(n)
	case *ast.FuncExpr:
		c.function(n.Qualifier.String(), n.Name.String())
	case *ast.TableFuncExpr:
		c.function("", n.Name)
	case *ast.Into:
		if path := cmp.Or(n.Outfile, n.Dumpfile); path != "" {
			c.fail(c.login.RequireFile(c.FileDir, path))
		}
	}
	return c.err == nil
}

// values passes over literals without reflection, as a load has thousands.
func (c *checker) values(rows ast.Values) {
	for _, row := range rows {
		for i := range row {
			switch row[i].(type) {
			case *ast.SQLVal, *ast.NullVal:
			default:
				parser.Walk(&row[i], c.visit)
			}
		}
	}
}

func (c *checker) declare(with *ast.With) {
	if with != nil {
		for _, cte := range with.Ctes {
			c.ctes = append(c.ctes, strings.ToLower(cte.As.String()))
		}
	}
}

// isCTE does not follow scopes, where go-mysql-server has its own ideas: a name that a table has or had counts as that table.
func (c *checker) isCTE(name ast.TableName) bool {
	if !slices.Contains(c.ctes, strings.ToLower(name.Name.String())) {
		return false
	}
	database := c.Catalog.Database(cmp.Or(name.DbQualifier.String(), c.Database))
	if database == nil {
		return name.DbQualifier.IsEmpty() && c.Database == ""
	}
	return c.Catalog.Relation(database.ID, name.Name.String()) == nil && len(c.Catalog.FormerHolders(database.ID, name.Name.String())) == 0
}

func (c *checker) read(t *ast.AliasedTableExpr) {
	name, ok := t.Expr.(ast.TableName)
	if !ok || slices.Contains(c.targets, t) || c.isCTE(name) {
		return
	}
	if name.DbQualifier.IsEmpty() && strings.EqualFold(name.Name.String(), "dual") && c.relation(Object{Database: c.Database, Name: "dual"}) == nil {
		return
	}
	o := c.table(name)
	switch marker := markerWords(t); {
	case len(marker) > 0 && marker[0] != parser.Lock:
		c.need(o, Select)
	case c.Temporary(o.Database, o.Name):
		return
	case slices.Equal(marker[:min(2, len(marker))], []string{parser.Lock, parser.ForUpdate}):
		c.need(o, Select)
		c.fail(c.login.RequireAny(o, Update|Delete|LockTables))
	default:
		c.need(o, Select)
	}
	c.followView(o)
}

// markerWords returns the literal arguments of a table's marker, starting with its kind.
func markerWords(t *ast.AliasedTableExpr) (words []string) {
	if t.AsOf == nil {
		return nil
	}
	if call, ok := t.AsOf.Time.(*ast.FuncExpr); ok {
		for _, argument := range call.Exprs {
			words = append(words, strings.Trim(ast.String(argument), "'"))
		}
		return words
	}
	return []string{parser.AtTime}
}

func (c *checker) followView(o Object) {
	if view, ok := c.relation(o).(*catalog.View); ok && c.err == nil {
		c.need(o, when(c.explains, ShowView))
		c.view(o, view)
	}
}

// CheckView is Check for what lies under a view's earlier definition.
func (l *Login) CheckView(ctx context.Context, scope Scope, database string, view *catalog.View) error {
	if l == nil {
		return nil
	}
	c := &checker{Scope: scope, ctx: ctx, login: l}
	c.view(Object{Database: database, Name: view.Name}, view)
	return c.err
}

func (c *checker) view(o Object, view *catalog.View) {
	ddl, ok := c.parse(view.Create, view.SQLMode).(*ast.DDL)
	if !ok || ddl.ViewSpec == nil {
		c.fail(failure(errInvalidView, "View '%s.%s' has a definition that cannot be read", o.Database, o.Name))
		return
	}
	as := c.login
	if !strings.EqualFold(ddl.ViewSpec.Security, "invoker") {
		if as = c.definer(view.Definer); c.err != nil {
			return
		}
	}
	if c.follow(followed{view.Create, o.Database, as.Account}, as, ddl.ViewSpec.ViewExpr) != nil {
		// The reader may not be meant to know the tables under the view.
		c.fail(failure(errInvalidView, "View '%s.%s' references invalid table(s) or column(s) or function(s) "+
			"or definer/invoker of view lack rights to use them", o.Database, o.Name))
	}
}

func (c *checker) parse(text, sqlMode string) ast.Statement {
	parsed, err := c.Parser.First(c.ctx, text, false, sql.NewSqlModeFromString(sqlMode).ParserOptions())
	c.fail(err)
	return parsed.Statement
}

func (c *checker) definer(name string) *Login {
	login, err := c.login.accounts.Definer(name)
	c.fail(err)
	return login
}

// follow checks a stored definition's body, once.
func (c *checker) follow(key followed, as *Login, body ast.Statement) error {
	if c.followed[key] {
		return nil
	}
	if c.followed == nil {
		c.followed = map[followed]bool{}
	}
	c.followed[key] = true
	inner := &checker{Scope: c.Scope, ctx: c.ctx, login: as, stored: true, followed: c.followed}
	inner.Database = key.in
	parser.Walk(&body, inner.visit)
	return inner.err
}
