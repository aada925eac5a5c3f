// Package program runs the bodies of procedures, functions, triggers and events: their variables,
// control flow, cursors and handlers. A Host runs the SQL statements in them.
//
// Start with Compile, which turns a body into steps (steps.go, flow.go), then Program.Run.
// conditions.go has SIGNAL and the handlers.
package program

import (
	"context"
	"errors"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// Host is the session that a program runs in.
type Host interface {
	// Execute runs a statement, whose result set, if it has one, goes to the client.
	Execute(ctx *sql.Context, stmt ast.Statement, text string) error
	// Query runs a query, and returns at most limit rows, or all if limit is 0.
	Query(ctx *sql.Context, query ast.Statement, text string, limit int) (sql.Schema, []sql.Row, error)
	// Bind returns an expression that can be evaluated again and again, or nil if it needs a Query.
	Bind(ctx *sql.Context, e ast.Expr) (sql.Expression, error)
	// Type resolves a declared type.
	Type(declared ast.ColumnType) (sql.Type, error)
	// Convert converts a value for a variable.
	Convert(ctx *sql.Context, value any, from sql.Type, to Variable) (any, error)
	// Condition returns an error's number and state, or nil if no handler may catch it.
	Condition(err error) *mysql.SQLError
}

// Variable is a parameter, a local variable, or a column of a trigger's row, such as new.price.
type Variable struct {
	Name string
	Type sql.Type
	// ReadOnly, if not nil, is the error for assigning to it.
	ReadOnly error
}

// Kind is what a program is the body of.
type Kind uint8

// The kinds of program. An event is a Procedure.
const (
	Procedure Kind = iota
	Function
	Trigger
)

// Spec describes a program from outside.
type Spec struct {
	Kind       Kind
	Parameters []Variable
	Returns    sql.Type // of a Function
	Event      string   // of a Trigger: insert, update or delete
}

// Program is a compiled body. It belongs to one goroutine, but may call itself.
type Program struct {
	spec      Spec
	variables []Variable
	cursors   int
	body      step
}

// step runs one statement of a body.
type step func(*frame) error

// frame is one run of a program.
type frame struct {
	ctx     *sql.Context
	host    Host
	values  sql.Row
	cursors []cursor
	result  any
	// handling is the condition that the running handler caught.
	handling *mysql.SQLError
}

type frameKey struct{}

func frameOf(ctx context.Context) *frame { return ctx.Value(frameKey{}).(*frame) }

// Compile checks a body and readies it to run. It changes the syntax tree, and keeps it.
func Compile(host Host, spec Spec, body ast.Statement) (*Program, error) {
	p := &Program{spec: spec}
	c := &compiler{host: host, program: p, scope: newScope(nil)}
	for _, parameter := range spec.Parameters {
		if _, fresh := c.declare(parameter); !fresh {
			return nil, failure(1330, "42000", "Duplicate parameter: %s", parameter.Name)
		}
	}
	p.body = c.statement(body)
	if spec.Kind == Function && !c.returns {
		c.fail(failure(1320, "42000", "No RETURN found in FUNCTION"))
	}
	return p, c.err
}

var errReturned = errors.New("the function has returned")

// Run runs the program, and leaves the parameters' last values in arguments. It returns a
// function's result.
func (p *Program) Run(ctx *sql.Context, host Host, arguments sql.Row) (any, error) {
	f := &frame{host: host, values: slices.Grow(slices.Clone(arguments), len(p.variables))[:len(p.variables)], cursors: make([]cursor, p.cursors)}
	f.ctx = ctx.WithContext(context.WithValue(ctx.Context, frameKey{}, f))
	err := p.body(f)
	switch {
	case errors.Is(err, errReturned):
		return f.result, nil
	case err == nil && p.spec.Kind == Function:
		return nil, failure(1321, "2F005", "FUNCTION ended without RETURN")
	}
	copy(arguments, f.values)
	return nil, err
}

func failure(number int, state, format string, args ...any) *mysql.SQLError {
	return mysql.NewSQLError(number, state, format, args...)
}
