package planner

import (
	"fmt"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/program"
)

// keptPrograms bounds the compiled programs that a session keeps.
const keptPrograms = 256

// stored is a compiled procedure, function, trigger or event, with the setting that it runs in.
type stored struct {
	*program.Program
	spec       program.Spec
	directions []ast.ProcedureParamDirection
	database   string
	sqlMode    string
	definer    string // empty if it runs with its caller's privileges
	running    bool
}

// remember keeps the programs that compile makes of a definition.
func remember[T any](s *Session, definition catalog.Object, compile func() (T, error)) (T, error) {
	if kept, ok := s.programs[definition]; ok {
		return kept.(T), nil
	}
	compiled, err := compile()
	if err == nil {
		if s.programs == nil || len(s.programs) >= keptPrograms {
			s.programs = map[catalog.Object]any{}
		}
		s.programs[definition] = compiled
	}
	return compiled, err
}

// parseStored reads the statement that made a stored program.
func (e *Engine) parseStored(ctx *sql.Context, create, sqlMode string) (ast.Statement, error) {
	parsed, err := e.parser.first(ctx, create, false, sql.NewSqlModeFromString(sqlMode).ParserOptions())
	return parsed.Statement, err
}

func (s *Session) compileRoutine(ctx *sql.Context, database string, routine *catalog.Routine) (*stored, error) {
	stmt, err := s.engine.parseStored(ctx, routine.Create, routine.SQLMode)
	if err != nil {
		return nil, err
	}
	declared := grants.RoutineSpec(stmt)
	p := &stored{database: database, sqlMode: routine.SQLMode}
	if !grants.RunsAsInvoker(declared) {
		p.definer = routine.Definer
	}
	if function, ok := parser.StatementOf(stmt).(*parser.CreateFunction); ok {
		p.spec.Kind = program.Function
		if p.spec.Returns, err = declaredType(function.Returns); err != nil {
			return nil, err
		}
	}
	for _, parameter := range declared.Params {
		typ, err := declaredType(parameter.Type)
		if err != nil {
			return nil, err
		}
		p.spec.Parameters = append(p.spec.Parameters, program.Variable{Name: parameter.Name, Type: typ})
		p.directions = append(p.directions, parameter.Direction)
	}
	p.Program, err = program.Compile(&host{session: s}, p.spec, declared.Body)
	return p, err
}

func (s *Session) routine(ctx *sql.Context, database string, routine *catalog.Routine) (*stored, error) {
	return remember(s, routine, func() (*stored, error) { return s.compileRoutine(ctx, database, routine) })
}

// run runs the program in its own database and sql_mode, with its definer's privileges.
func (p *stored) run(ctx *sql.Context, h *host, arguments sql.Row) (result any, err error) {
	s := h.session
	defer func(caller *grants.Login, database string) {
		s.definer = caller
		s.SetCurrentDatabase(database)
	}(s.definer, s.BaseSession.GetCurrentDatabase())
	if p.definer != "" && s.Login != nil {
		if s.definer, err = s.engine.config.Accounts.Definer(p.definer); err != nil {
			return nil, err
		}
	}
	s.SetCurrentDatabase(p.database)
	if mode := sql.LoadSqlMode(ctx).String(); mode != p.sqlMode {
		if err := s.SetSessionVariable(ctx, "sql_mode", p.sqlMode); err != nil {
			return nil, err
		}
		defer func() { _ = s.SetSessionVariable(ctx, "sql_mode", mode) }() // It was valid before.
	}
	if h.out == nil {
		// A function or a trigger leaves its caller's LAST_INSERT_ID() as it was.
		info := ctx.GetLastQueryInfo()
		defer info.LastInsertId.Store(info.LastInsertId.Load())
	}
	return p.Run(ctx, h, arguments)
}

// isStoredCall reports whether a statement calls a user's procedure.
func isStoredCall(stmt ast.Statement) bool {
	call, ok := stmt.(*ast.Call)
	return ok && procedures[call.ProcName.Name.Lowered()] == nil
}

// call runs CALL. The procedure's result sets go straight to out.
func (st *statement) call(ctx *sql.Context, out Sink) (Result, error) {
	s, call := st.session, st.ast.(*ast.Call)
	p, err := st.called(ctx, call)
	if err != nil {
		return Result{}, err
	}
	st.phase, st.answered = running, true // What the procedure has committed cannot be tried again.
	h := &host{session: s, out: out}
	arguments, err := st.arguments(ctx, h, p, call.Params)
	if err != nil {
		return Result{}, err
	}
	if _, err := p.run(ctx, h, arguments); err != nil {
		return Result{}, err
	}
	for i, direction := range p.directions {
		if direction != ast.ProcedureParamDirection_In {
			if err := outputOf(call.Params[i])(ctx, arguments[i], p.spec.Parameters[i].Type); err != nil {
				return Result{}, err
			}
		}
	}
	ok := types.OkResult{}
	if h.last.ok != nil {
		ok = *h.last.ok
	}
	return Result{Affected: ok.RowsAffected, ok: &ok}, nil
}

// called returns the procedure of a CALL that is allowed and has the right arguments.
func (st *statement) called(ctx *sql.Context, call *ast.Call) (*stored, error) {
	if err := st.authorize(ctx); err != nil {
		return nil, err
	}
	if call.AsOf != nil {
		return nil, errUnsupported("CALL … AS OF; SET system_time_as_of instead")
	}
	name, home := call.ProcName.Name.String(), call.ProcName.Qualifier.String()
	if home == "" {
		if home = ctx.GetCurrentDatabase(); home == "" {
			return nil, sql.ErrNoDatabaseSelected.New()
		}
	}
	routine := st.catalog.Routine(database{home}.idIn(st.catalog), name, false)
	if routine == nil {
		return nil, sql.ErrStoredProcedureDoesNotExist.New(name)
	}
	p, err := st.session.routine(ctx, st.catalog.DatabaseByID(routine.Database).Name, routine)
	if err != nil {
		return nil, err
	}
	if len(call.Params) != len(p.directions) {
		return nil, sql.ErrCallIncorrectParameterCount.New(name, len(p.directions), len(call.Params))
	}
	for i, direction := range p.directions {
		if direction != ast.ProcedureParamDirection_In && outputOf(call.Params[i]) == nil {
			return nil, numbered(1414, "OUT or INOUT argument %d for routine %s is not a variable", i+1, name)
		}
	}
	return p, nil
}

// arguments evaluates a CALL's arguments, with the caller's privileges.
func (st *statement) arguments(ctx *sql.Context, h *host, p *stored, exprs []ast.Expr) (sql.Row, error) {
	if len(exprs) == 0 {
		return nil, nil
	}
	query := &ast.Select{}
	for _, e := range exprs {
		query.SelectExprs = append(query.SelectExprs, &ast.AliasedExpr{Expr: e})
	}
	var all collector
	if _, err := h.run(ctx, request{ast: query, bindings: st.bindings}, &all); err != nil {
		return nil, err
	}
	values := all.rows[0]
	for i, parameter := range p.spec.Parameters {
		if p.directions[i] == ast.ProcedureParamDirection_Out {
			values[i] = nil
		}
		var err error
		if values[i], err = h.Convert(ctx, values[i], all.schema[i].Type, parameter); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// outputOf returns what sets an OUT argument, or nil if it is no variable.
func outputOf(argument ast.Expr) func(*sql.Context, any, sql.Type) error {
	switch e := argument.(type) {
	case ast.InjectedExpr:
		if variable, ok := e.Expression.(*program.Reference); ok {
			return variable.Assign
		}
	case *ast.ColName:
		if name, user := strings.CutPrefix(e.Name.String(), "@"); user && !strings.HasPrefix(name, "@") {
			return func(ctx *sql.Context, value any, t sql.Type) error { return ctx.SetUserVariable(ctx, name, value, t) }
		}
	}
	return nil
}

// saveRoutine stores a procedure or a function whose body compiles.
func (d database) saveRoutine(ctx *sql.Context, name, create string, function bool, taken error) error {
	routine := &catalog.Routine{
		Header: catalog.Header{Name: name}, Function: function,
		Create: signed(ctx, create), SQLMode: sql.LoadSqlMode(ctx).String(), Definer: account(ctx),
	}
	if _, err := SessionOf(ctx).compileRoutine(ctx, d.name, routine); err != nil {
		return err
	}
	return d.put(ctx, routine, taken)
}

func errNoFunction(database, name string) error {
	return sql.ErrFunctionNotFound.New(fmt.Sprintf("%s.%s", database, name))
}
