package planner

import (
	"reflect"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/exact"
	"github.com/ebbdb/ebb/planner/mend"
)

// These registries are filled by init functions, and only read afterwards.
var (
	handlers   = map[reflect.Type]handler{}
	functions  = map[string]sql.Function{}
	procedures = map[string][]sql.ExternalStoredProcedureDetails{}
)

func init() {
	addFunctions(exact.Functions()...)
	addFunctions(mend.Functions()...)
	addFunctions(mend.Bounded(functions)...)
}

type handler struct {
	kind   kind
	schema sql.Schema
	run    func(*sql.Context, parser.Statement, []sql.Expression) (sql.RowIter, error)
}

// handle says how to run one of Ebb's statements. run gets the values of its parser.Exprs, and may
// return nil rows if schema is nil. A statement of the kind defines commits with its catalog edit.
func handle[T parser.Statement](k kind, schema sql.Schema, run func(ctx *sql.Context, stmt T, args []sql.Expression) (sql.RowIter, error)) {
	if schema == nil {
		schema = types.OkResultSchema
	}
	handlers[reflect.TypeFor[T]()] = handler{k, schema, func(ctx *sql.Context, stmt parser.Statement, args []sql.Expression) (sql.RowIter, error) {
		return run(ctx, stmt.(T), args)
	}}
}

// addFunctions adds functions, or replaces go-mysql-server's.
func addFunctions(list ...sql.Function) {
	for _, f := range list {
		functions[strings.ToLower(f.FunctionName())] = f
	}
}

// addProcedure adds a procedure that CALL finds in every database.
func addProcedure(p sql.ExternalStoredProcedureDetails) {
	procedures[p.Name] = append(procedures[p.Name], p)
}

func handlerOf(stmt parser.Statement) handler { return handlers[reflect.TypeOf(stmt)] }

func bindOwn(_ *sql.Context, stmt parser.Statement, args []sql.Expression) (sql.Node, error) {
	h := handlerOf(stmt)
	if h.run == nil {
		return nil, errUnsupported("this statement")
	}
	return &ownNode{handler: h, stmt: stmt, args: args}, nil
}

// ownNode is the plan of one of Ebb's statements.
type ownNode struct {
	handler
	stmt parser.Statement
	args []sql.Expression
}

var _ sql.ExecSourceRel = (*ownNode)(nil)

func (n *ownNode) Resolved() bool                 { return true }
func (n *ownNode) String() string                 { return reflect.TypeOf(n.stmt).Elem().Name() }
func (n *ownNode) Schema(*sql.Context) sql.Schema { return n.schema }
func (n *ownNode) Children() []sql.Node           { return nil }
func (n *ownNode) IsReadOnly() bool               { return n.kind <= reads }

func (n *ownNode) WithChildren(_ *sql.Context, children ...sql.Node) (sql.Node, error) {
	if len(children) > 0 {
		return nil, sql.ErrInvalidChildrenNumber.New(n, len(children), 0)
	}
	return n, nil
}

func (n *ownNode) RowIter(ctx *sql.Context, _ sql.Row) (sql.RowIter, error) {
	rows, err := n.run(ctx, n.stmt, n.args)
	if err == nil {
		err = statementOf(ctx).settleDrafts(ctx)
	}
	if rows == nil {
		rows = sql.RowsToRowIter(sql.Row{types.OkResult{}})
	}
	return rows, err
}
