package planner

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/sqltypes"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/mend"
	"github.com/ebbdb/ebb/planner/program"
	"github.com/ebbdb/ebb/storage"
)

// MultiSink is a Sink that must be told where each of a procedure's result sets ends.
type MultiSink interface {
	Sink
	// More ends a result set, after which something else will come.
	More()
}

// host runs a stored program's statements in a session.
type host struct {
	session *Session
	// out is nil inside a function or a trigger.
	out Sink
	// last is how the latest statement ended.
	last Result
}

var _ program.Host = (*host)(nil)

// run gives a statement of a procedure its own time, and any other the time of its caller.
func (h *host) run(caller *sql.Context, r request, out Sink) (Result, error) {
	s := h.session
	if err := caller.Err(); err != nil {
		return Result{}, err
	}
	ctx := s.Context(caller.Context)
	if st := s.statement; st != nil && (st.enclosed || st.kind != calls) {
		ctx.SetQueryTime(caller.QueryTime())
	}
	return s.run(ctx, r, out)
}

func (h *host) Execute(ctx *sql.Context, stmt ast.Statement, text string) (err error) {
	out := cmp.Or[Sink](h.out, noResultSet{})
	h.last, err = h.run(ctx, request{text: text, ast: stmt}, out)
	if multi, ok := out.(MultiSink); ok {
		multi.More()
	}
	return err
}

type noResultSet struct{ discard }

func (noResultSet) Columns(*sql.Context, sql.Schema) error { return program.ErrResultSet }

var errEnough = errors.New("enough rows")

func (h *host) Query(ctx *sql.Context, query ast.Statement, text string, limit int) (sql.Schema, []sql.Row, error) {
	all := collector{limit: limit}
	_, err := h.run(ctx, request{text: text, ast: query}, &all)
	if errors.Is(err, errEnough) {
		err = nil
	}
	return all.schema, all.rows, err
}

// Bind takes only expressions of the program's variables and of built-in functions, which need no
// privilege and no table.
func (h *host) Bind(ctx *sql.Context, e ast.Expr) (bound sql.Expression, err error) {
	plain := true
	parser.Walk(&e, func(node any) bool {
		switch n := node.(type) {
		case *ast.Subquery, *ast.ColName, *ast.GroupConcatExpr, *ast.Default:
			plain = false
		case *ast.FuncExpr:
			plain = plain && n.Qualifier.IsEmpty() && n.Over == nil && !n.IsAggregate() && isBuiltIn(n.Name.Lowered()) && !n.Name.EqualString("load_file")
		}
		return plain
	})
	if !plain {
		return nil, nil
	}
	if err := catchBindError(func() { bound = h.session.engine.binder(ctx).BuildScalarWithTable(e, nil) }); err != nil {
		return nil, err
	}
	if bound, _, err = transform.Expr(ctx, bound, supply); err != nil {
		return nil, err
	}
	return mend.Expression(ctx, bound)
}

func (h *host) Type(declared ast.ColumnType) (sql.Type, error) { return declaredType(declared) }

func declaredType(declared ast.ColumnType) (sql.Type, error) {
	t, err := types.ColumnTypeToType(&declared)
	if text, ok := t.(sql.TypeWithCollation); ok && err == nil && text.Collation() == sql.Collation_Unspecified {
		return text.WithNewCollation(defaultCollation)
	}
	return t, err
}

func (h *host) Convert(ctx *sql.Context, value any, from sql.Type, to program.Variable) (any, error) {
	if text, ok := value.(string); ok && to.Type.Type() == sqltypes.Char {
		value = strings.TrimRight(text, " ")
	}
	return convertValue(ctx, value, from, &sql.Column{Name: to.Name, Type: to.Type})
}

func (h *host) Condition(err error) *mysql.SQLError {
	cause := sql.UnwrapError(err)
	lost := h.session.statement != nil && h.session.statement.enclosed || h.out == nil
	if errors.Is(cause, context.Canceled) || errors.Is(cause, errStale) || lost && errors.Is(cause, storage.ErrDeadlock) {
		return nil
	}
	return MySQLError(err)
}
