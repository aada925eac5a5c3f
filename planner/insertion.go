package planner

import (
	"slices"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/planner/mend"
	"github.com/ebbdb/ebb/planner/vector"
	"github.com/ebbdb/ebb/storage"
)

// isPlain reports whether a change to a row takes no more than writing it: no trigger and no generated column.
func (sh *shape) isPlain() bool {
	return len(sh.def.Triggers) == 0 && !slices.ContainsFunc(sh.def.Columns, func(c catalog.Column) bool { return c.Generated != "" })
}

// evaluate returns an expression's value as a column stores it, if that takes no judgement.
func (sh *shape) evaluate(ctx *sql.Context, column int, e sql.Expression, row sql.Row) (storage.Value, bool) {
	warnings := ctx.WarningCount()
	value, err := e.Eval(ctx, row)
	if err != nil || ctx.WarningCount() != warnings {
		return storage.Null, false
	}
	return sh.codecs[column].Store(ctx, value, statementOf(ctx).timeZone(ctx))
}

// storeUnusual is for text in a column of a type that has no quick parser.
func (sh *shape) storeUnusual(ctx *sql.Context, column int, text string) (storage.Value, bool) {
	c := &sh.codecs[column]
	if !types.IsJSON(c.SQL) && !types.IsSet(c.SQL) && !types.IsTimespan(c.SQL) {
		return storage.Null, false
	}
	value, err := c.Encode(ctx, text, time.UTC)
	return value, err == nil
}

// passes reports whether the checks can be evaluated on a row, and hold.
func (sh *shape) passes(ctx *sql.Context, checks sql.CheckConstraints, stored storage.Row) bool {
	if len(checks) == 0 {
		return true
	}
	row, err := sh.decode(stored, statementOf(ctx).timeZone(ctx))
	return err == nil && !slices.ContainsFunc(checks, func(check *sql.CheckConstraint) bool {
		verdict, err := sql.EvaluateCondition(ctx, check.Expr, row)
		return check.Enforced && (err != nil || sql.IsFalse(verdict))
	})
}

// rowFiller completes the stored rows of an INSERT, for the paths that never box their values.
type rowFiller struct {
	*shape
	computed []assignment
	checks   sql.CheckConstraints
	// zeroIsAutomatic is the absence of NO_AUTO_VALUE_ON_ZERO.
	zeroIsAutomatic bool
}

// newRowFiller returns nil unless the statement only adds rows. It also returns the columns that the source fills.
func newRowFiller(ctx *sql.Context, insert *plan.InsertInto) (m *rowFiller, columns []int) {
	checks, ok := mendedChecks(ctx, insert.Checks())
	m = &rowFiller{checks: checks, zeroIsAutomatic: !sql.LoadSqlMode(ctx).ModeEnabled(sql.NoAutoValueOnZero)}
	eachTable(ctx, insert.Destination, func(t *table) { m.shape = t.shape })
	if !ok || m.shape == nil || !m.isPlain() || insert.OnDupExprs.HasUpdates() || len(insert.Returning) > 0 ||
		m.autoIncrement >= 0 && !types.IsInteger(m.schema[m.autoIncrement].Type) {
		return nil, nil
	}
	for _, name := range insert.ColumnNames {
		columns = append(columns, m.schema.IndexOfColName(name))
	}
	for column, resolved := range insert.Destination.Schema(ctx) {
		var e sql.Expression = expression.NewLiteral(nil, types.Null)
		if resolved.Default != nil {
			e = resolved.Default
		}
		if len(insert.ColumnNames) == 0 {
			columns = append(columns, column)
		} else if !slices.Contains(columns, column) && !m.compute(ctx, column, e) {
			return nil, nil
		}
	}
	return m, columns
}

// compute has a column filled by an expression, if that reads no other column.
func (m *rowFiller) compute(ctx *sql.Context, column int, e sql.Expression) bool {
	e, ok := mendedForCache(ctx, e)
	m.computed = append(m.computed, assignment{column: column, expr: e})
	return ok && !contains[*expression.GetField](ctx, e)
}

// mendedForCache returns e as the general path would evaluate it, if a fast path may do that in its place.
func mendedForCache(ctx *sql.Context, e sql.Expression) (sql.Expression, bool) {
	mended, err := mend.Expression(ctx, e)
	return mended, err == nil && vector.Repeatable(e)
}

func mendedChecks(ctx *sql.Context, checks sql.CheckConstraints) (mended sql.CheckConstraints, ok bool) {
	for _, check := range checks {
		own := *check
		if own.Expr, ok = mendedForCache(ctx, check.Expr); !ok {
			return nil, false
		}
		mended = append(mended, &own)
	}
	return mended, true
}

// complete fills in the computed columns, and reports whether the row may be inserted.
func (m *rowFiller) complete(ctx *sql.Context, row storage.Row) (ok bool) {
	for _, a := range m.computed {
		if row[a.column], ok = m.evaluate(ctx, a.column, a.expr, nil); !ok {
			return false
		}
	}
	for column := range row {
		if row[column].Null && !m.schema[column].Nullable && column != m.autoIncrement {
			return false
		}
	}
	return m.passes(ctx, m.checks, row)
}

// insertion writes one statement's rows.
type insertion struct {
	*rowFiller
	writer    *rowWriter
	rows      int
	id        uint64 // the first automatic value, or else the first row's
	generated bool
}

func (m *rowFiller) begin(ctx *sql.Context, t *table) (*insertion, error) {
	w, err := t.openForChange(ctx)
	return &insertion{rowFiller: m, writer: w}, err
}

func (in *insertion) insert(ctx *sql.Context, row storage.Row) error {
	automatic := false
	if in.autoIncrement >= 0 {
		cell := &row[in.autoIncrement]
		if automatic = cell.Null || cell.Int == 0 && in.zeroIsAutomatic; automatic {
			*cell = storage.Value{Int: int64(in.takeAutoIncrement(ctx, in.writer.Table()))}
		}
	}
	if err := in.writer.insert(ctx, row); err != nil {
		return err
	}
	if in.autoIncrement >= 0 && (in.rows == 0 || automatic && !in.generated) {
		in.id, in.generated = uint64(row[in.autoIncrement].Int), automatic
	}
	in.rows++
	return nil
}

func (in *insertion) result(ctx *sql.Context) Result {
	if in.generated {
		ctx.GetLastQueryInfo().LastInsertId.Store(int64(in.id))
	}
	return changed(ctx, types.OkResult{RowsAffected: uint64(in.rows), InsertID: in.id})
}
