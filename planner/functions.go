package planner

import (
	"cmp"
	"errors"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/system"
)

func init() {
	handle(defines, nil, createFunction)
	handle(defines, nil, dropFunction)
	columns := []system.Column{}
	for _, name := range []string{"Function", "sql_mode", "Create Function", "character_set_client", "collation_connection", "Database Collation"} {
		columns = append(columns, system.Column{Name: name, Type: system.Text})
	}
	handle(describes, system.Schema("", "", columns...), showCreateFunction)
}

var libraryFunctions = function.NewRegistry()

func isBuiltIn(lowerName string) bool {
	return functions[lowerName] != nil || libraryFunctions[lowerName] != nil
}

func homeOf(ctx *sql.Context, qualifier string) (database, error) {
	if name := cmp.Or(qualifier, ctx.GetCurrentDatabase()); name != "" {
		return database{name}, nil
	}
	return database{}, sql.ErrNoDatabaseSelected.New()
}

func createFunction(ctx *sql.Context, stmt *parser.CreateFunction, _ []sql.Expression) (sql.RowIter, error) {
	name := stmt.Procedure.ProcName
	home, err := homeOf(ctx, name.Qualifier.String())
	if err != nil {
		return nil, err
	}
	taken := numbered(1304, "FUNCTION %s already exists", name.Name.String())
	if err = home.saveRoutine(ctx, name.Name.String(), stmt.Text, true, taken); errors.Is(err, taken) && stmt.IfNotExists {
		note(ctx, taken.Num, "%s", taken.Message)
		return nil, nil
	}
	return nil, err
}

func dropFunction(ctx *sql.Context, stmt *parser.DropFunction, _ []sql.Expression) (sql.RowIter, error) {
	home, err := homeOf(ctx, stmt.Function.Database)
	if err != nil {
		return nil, err
	}
	absent := errNoFunction(home.name, stmt.Function.Name)
	find := func(cat catalog.Snapshot, db catalog.ID) *catalog.Routine {
		return cat.Routine(db, stmt.Function.Name, true)
	}
	if err = drop(ctx, home, find, absent); stmt.IfExists && (errors.Is(err, absent) || sql.ErrDatabaseNotFound.Is(err)) {
		note(ctx, 1305, "%s", absent.Error())
		return nil, nil
	}
	return nil, err
}

func showCreateFunction(ctx *sql.Context, stmt *parser.ShowCreateFunction, _ []sql.Expression) (sql.RowIter, error) {
	home, err := homeOf(ctx, stmt.Function.Database)
	if err != nil {
		return nil, err
	}
	cat := statementOf(ctx).catalog
	f := cat.Routine(home.idIn(cat), stmt.Function.Name, true)
	if f == nil {
		return nil, errNoFunction(home.name, stmt.Function.Name)
	}
	return sql.RowsToRowIter(sql.Row{f.Name, f.SQLMode, f.Create, "utf8mb4", defaultCollation.Name(), home.GetCollation(ctx).Name()}), nil
}

// storedFunction finds a user's function. Without a database, a built-in one of that name wins.
func (st *statement) storedFunction(ctx *sql.Context, qualifier, name string) (sql.Function, bool) {
	if qualifier == "" && isBuiltIn(name) {
		return nil, false
	}
	routine := st.catalog.Routine(database{cmp.Or(qualifier, ctx.GetCurrentDatabase())}.idIn(st.catalog), name, true)
	if routine == nil {
		return nil, false
	}
	return sql.FunctionN{Name: name, Fn: func(ctx *sql.Context, args ...sql.Expression) (sql.Expression, error) {
		p, err := st.session.routine(ctx, st.catalog.DatabaseByID(routine.Database).Name, routine)
		if err != nil {
			return nil, err
		}
		if len(args) != len(p.spec.Parameters) {
			return nil, sql.ErrCallIncorrectParameterCount.New(name, len(p.spec.Parameters), len(args))
		}
		return &functionCall{name: routine.Name, function: p, args: args}, nil
	}}, true
}

// qualifyFunctions makes a view call the functions of its own database.
func (st *statement) qualifyFunctions(view ast.Statement, home database) {
	id := home.idIn(st.catalog)
	parser.Walk(&view, func(node any) bool {
		if f, ok := node.(*ast.FuncExpr); ok && f.Qualifier.IsEmpty() && !isBuiltIn(f.Name.Lowered()) && st.catalog.Routine(id, f.Name.String(), true) != nil {
			f.Qualifier = ast.NewTableIdent(home.name)
		}
		return true
	})
}

// functionCall is a call of a stored function.
type functionCall struct {
	name     string
	function *stored
	args     []sql.Expression
}

var (
	_ sql.NonDeterministicExpression = (*functionCall)(nil)
	_ sql.CollationCoercible         = (*functionCall)(nil)
)

func (c *functionCall) Resolved() bool               { return expression.ExpressionsResolved(c.args...) }
func (c *functionCall) Type(*sql.Context) sql.Type   { return c.function.spec.Returns }
func (c *functionCall) IsNullable(*sql.Context) bool { return true }
func (c *functionCall) Children() []sql.Expression   { return c.args }

// IsNonDeterministic is true whatever the function declares, since it needs its session.
func (c *functionCall) IsNonDeterministic() bool { return true }

func (c *functionCall) CollationCoercibility(ctx *sql.Context) (sql.CollationID, byte) {
	return c.function.spec.Returns.CollationCoercibility(ctx)
}

func (c *functionCall) String() string {
	args := make([]string, len(c.args))
	for i, arg := range c.args {
		args[i] = arg.String()
	}
	return c.function.database + "." + c.name + "(" + strings.Join(args, ",") + ")"
}

func (c *functionCall) WithChildren(_ *sql.Context, args ...sql.Expression) (sql.Expression, error) {
	return &functionCall{c.name, c.function, args}, nil
}

func (c *functionCall) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	p, h, values := c.function, &host{session: SessionOf(ctx)}, make(sql.Row, len(c.args))
	for i, arg := range c.args {
		value, err := arg.Eval(ctx, row)
		if err == nil {
			values[i], err = h.Convert(ctx, value, arg.Type(ctx), p.spec.Parameters[i])
		}
		if err != nil {
			return nil, err
		}
	}
	if p.running {
		return nil, numbered(1424, "Recursive stored functions and triggers are not allowed")
	}
	p.running = true
	defer func() { p.running = false }()
	result, err := p.run(ctx, h, values)
	return result, insideProgram(err)
}
