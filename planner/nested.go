package planner

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/budget"
	"github.com/ebbdb/ebb/planner/mend"
)

var _ sql.StatementRunner = (*Engine)(nil)

// QueryWithBindings runs a statement to its end and returns its rows, or a procedure's last.
// It parses text only if parsed is nil. Its errors have not been through MySQLError.
func (e *Engine) QueryWithBindings(caller *sql.Context, text string, parsed ast.Statement, bindings map[string]ast.Expr, _ *sql.QueryFlags) (sql.Schema, sql.RowIter, *sql.QueryFlags, error) {
	s := SessionOf(caller)
	ctx := s.Context(caller.Context)
	ctx.SetQueryTime(caller.QueryTime())
	r := request{text: text, ast: parsed}
	var err error
	if parsed == nil {
		var first parser.Parsed
		first, err = s.parse(ctx, text, false)
		r.ast, r.text = first.Statement, first.Text
	}
	if err == nil {
		r.bindings, err = s.bindValues(ctx, bindings)
	}
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return nil, nil, nil, err
	}
	var all collector
	result, err := s.run(ctx, r, &all)
	switch {
	case err != nil:
		return nil, nil, nil, err
	case result.ok != nil && all.schema == nil:
		return types.OkResultSchema, sql.RowsToRowIter(sql.Row{*result.ok}), nil, nil
	}
	return all.schema, sql.RowsToRowIter(all.rows...), nil, nil
}

func (s *Session) bindValues(ctx *sql.Context, values map[string]ast.Expr) (bindings map[string]sql.Expression, err error) {
	if len(values) == 0 {
		return nil, nil
	}
	binder := s.engine.binder(ctx)
	err = catchBindError(func() { binder.SetBindings(values) })
	if err != nil {
		return nil, err
	}
	return binder.BindCtx().Bindings, nil
}

type collector struct {
	schema sql.Schema
	rows   []sql.Row
	limit  int // of rows, beyond which it gives errEnough; 0 for none
}

func (c *collector) Columns(_ *sql.Context, schema sql.Schema) error {
	c.schema, c.rows = schema, nil
	return nil
}

func (c *collector) Row(ctx *sql.Context, row sql.Row) error {
	if len(c.rows) == c.limit && c.limit > 0 {
		return errEnough
	}
	c.rows = append(c.rows, row.Copy())
	return budget.Of(ctx).Charge(budget.OfRow(row))
}

// overrider executes the nodes that go-mysql-server would get wrong wherever they stand in a plan.
type overrider struct{ engine *Engine }

func (o overrider) Build(ctx *sql.Context, node sql.Node, row sql.Row) (sql.RowIter, error) {
	// A join builds its inner side for each row, and may read no table that would notice a KILL.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if _, ok := node.(*plan.LoadData); ok {
		return statementOf(ctx).loader.open(ctx)
	}
	if into, ok := node.(*plan.Into); ok && into.Outfile != "" {
		return o.engine.writeOutfile(ctx, into, row)
	}
	if rows, err := mend.Build(ctx, o.engine.analyzer.ExecBuilder, node, row); rows != nil || err != nil {
		return rows, err
	}
	return o.engine.showCreate(ctx, node)
}
