package planner

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/planner/mend"
	"github.com/ebbdb/ebb/storage"
)

// formulas are a table's defaults, generated columns and checks, ready to evaluate on its rows.
type formulas struct {
	shape  *shape
	schema sql.Schema
	checks []sql.Expression // one for each of the definition's
}

func (st *statement) bindFormulas(ctx *sql.Context, sh *shape) (*formulas, error) {
	var checks []string
	for _, check := range sh.def.Checks {
		checks = append(checks, check.Expression)
	}
	schema, err := st.bindOnColumns(ctx, sh, checks, mend.Expression)
	if err != nil {
		return nil, err
	}
	f := &formulas{shape: sh, schema: schema[:len(sh.schema)]}
	for _, check := range schema[len(sh.schema):] {
		f.checks = append(f.checks, check.Generated.Expr)
	}
	return f, nil
}

// bindOnColumns binds a shape's formulas, and each condition as one more generated column. finish, unless nil, is applied to all.
func (st *statement) bindOnColumns(
	ctx *sql.Context, sh *shape, conditions []string, finish func(*sql.Context, sql.Expression) (sql.Expression, error),
) (sql.Schema, error) {
	schema := slices.Clone(sh.schema)
	for i, condition := range conditions {
		schema = append(schema, &sql.Column{
			Name: sql.HiddenSystemColumnPrefix + strconv.Itoa(i), Source: sh.def.Name, DatabaseSource: sh.database,
			Type: types.Boolean, Nullable: true, Generated: unbound(condition),
		})
	}
	err := catchBindError(func() {
		schema = st.session.engine.binder(ctx).ResolveSchemaDefaults(sh.database, sh.def.Name, schema)
	})
	if err != nil {
		return nil, err
	}
	byPosition := func(ctx *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
		if field, ok := e.(*expression.GetField); ok {
			return field.WithIndex(sh.def.Find(field.Name())), transform.NewTree, nil
		}
		return supply(ctx, e)
	}
	for _, column := range schema {
		for _, formula := range []*sql.ColumnDefaultValue{column.Default, column.Generated} {
			if formula == nil {
				continue
			}
			if formula.Expr, _, err = transform.Expr(ctx, formula.Expr, byPosition); err == nil && finish != nil {
				var whole sql.Expression // It knows the type that the value is for.
				if whole, err = finish(ctx, formula); err == nil {
					formula.Expr = whole.Children()[0]
				}
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return schema, nil
}

// implicit returns the value of a column that was given none.
func (f *formulas) implicit(ctx *sql.Context, i int, row sql.Row) (any, error) {
	switch column := f.schema[i]; {
	case column.Default != nil:
		return column.Default.Eval(ctx, row)
	case column.Nullable || column.AutoIncrement:
		return nil, nil
	case types.IsEnum(column.Type):
		return uint16(1), nil
	case types.IsJSON(column.Type):
		return types.JSONDocument{}, nil
	default:
		zero, _, err := column.Type.Convert(ctx, column.Type.Zero())
		return zero, err
	}
}

func (f *formulas) generate(ctx *sql.Context, row sql.Row) (err error) {
	for i, column := range f.schema {
		if column.Generated != nil {
			if row[i], err = column.Generated.Eval(ctx, row); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *formulas) check(ctx *sql.Context, row sql.Row) error {
	for i, column := range f.schema {
		if row[i] == nil && !column.Nullable {
			return sql.ErrInsertIntoNonNullableProvidedNull.New(column.Name)
		}
	}
	for i, check := range f.shape.def.Checks {
		if !check.Enforced {
			continue
		}
		verdict, err := sql.EvaluateCondition(ctx, f.checks[i], row)
		if err != nil {
			return err
		}
		if sql.IsFalse(verdict) {
			return sql.ErrCheckConstraintViolated.New(check.Name)
		}
	}
	return nil
}

// regenerate brings a stored row's generated columns up to date.
func (w *rowWriter) regenerate(ctx *sql.Context, stored storage.Row) (err error) {
	if !slices.ContainsFunc(w.schema, func(c *sql.Column) bool { return c.Generated != nil }) {
		return nil
	}
	if w.formulas == nil {
		if w.formulas, err = w.statement.bindFormulas(ctx, w.shape); err != nil {
			return err
		}
	}
	zone := w.statement.timeZone(ctx)
	row, err := w.decode(stored, zone)
	if err == nil {
		err = w.formulas.generate(ctx, row)
	}
	for i := 0; i < len(row) && err == nil; i++ {
		if w.schema[i].Generated != nil {
			stored[i], err = w.codecs[i].Encode(ctx, row[i], zone)
		}
	}
	return err
}

// rowMaker makes a table's rows out of rows with other columns.
type rowMaker struct {
	*formulas
	stored *storage.Table
	from   sql.Schema
	// sources has the position in from of each column, or -1.
	sources []int
}

func (m *rowMaker) make(ctx *sql.Context, source sql.Row) (_ storage.Row, err error) {
	sh, row := m.shape, make(sql.Row, len(m.sources))
	for i, from := range m.sources {
		if from >= 0 && m.schema[i].Generated == nil {
			if row[i], err = convertValue(ctx, source[from], m.from[from].Type, m.schema[i]); err != nil {
				return nil, err
			}
		}
	}
	if i := sh.autoIncrement; i >= 0 {
		zero, _ := m.schema[i].Type.Compare(ctx, row[i], 0)
		kept := m.sources[i] >= 0 && m.from[m.sources[i]].AutoIncrement || sql.LoadSqlMode(ctx).ModeEnabled(sql.NoAutoValueOnZero)
		if row[i] == nil || zero == 0 && !kept {
			if row[i], err = convertValue(ctx, sh.takeAutoIncrement(ctx, m.stored), types.Uint64, m.schema[i]); err != nil {
				return nil, err
			}
		}
	}
	// Constants come first, since an expression may use any of them.
	for _, computed := range []bool{false, true} {
		for i, column := range m.schema {
			if m.sources[i] < 0 && !column.AutoIncrement && column.Generated == nil && column.Default.IsLiteral() != computed {
				if row[i], err = m.implicit(ctx, i, row); err != nil {
					return nil, err
				}
			}
		}
	}
	if err := m.generate(ctx, row); err != nil {
		return nil, err
	}
	if err := m.check(ctx, row); err != nil {
		return nil, err
	}
	return sh.encode(ctx, nil, row, statementOf(ctx).timeZone(ctx))
}

// convertValue converts a value for a column, and refuses to lose any of it but rounded digits.
func convertValue(ctx *sql.Context, v any, from sql.Type, column *sql.Column) (converted any, err error) {
	to := column.Type
	named := types.IsEnum(from) || types.IsSet(from)
	switch {
	case v == nil:
		return nil, nil
	case types.IsEnum(from) && types.IsEnum(to) && v == uint16(0):
		return v, nil
	case named && !types.IsNumber(to):
		v, _, err = types.ConvertToCollatedString(ctx, v, from)
	case types.IsText(to) && (types.IsTime(from) || types.IsTimespan(from) || types.IsDecimal(from)):
		shown, showErr := codec.Show(ctx, nil, v, from)
		v, err = string(shown), showErr
	}
	if err == nil {
		v, err = mend.ForColumn(ctx, v, to)
	}
	if err != nil {
		return nil, err
	}
	var inRange sql.ConvertInRange
	if rounding, ok := to.(sql.RoundingNumberType); ok {
		converted, inRange, err = rounding.ConvertRound(ctx, v)
	} else {
		converted, inRange, err = to.Convert(ctx, v)
	}
	switch {
	case sql.ErrTruncatedIncorrect.Is(err):
		err = sql.ErrInvalidValue.New(v, to)
	case sql.ErrNotMatchingSRID.Is(err):
		err = sql.ErrNotMatchingSRIDWithColName.New(column.Name, err)
	case types.ErrConvertingToEnum.Is(err):
		err = types.ErrDataTruncatedForColumn.New(column.Name)
	case err == nil && inRange != sql.InRange:
		err = sql.ErrValueOutOfRange.New(v, to)
	}
	return converted, err
}

// filler inserts a query's rows into a table, matching columns by name.
type filler struct {
	rowMaker
	writer *rowWriter
}

func (st *statement) newFiller(ctx *sql.Context, sh *shape, from sql.Schema) (*filler, error) {
	w, err := st.writer(ctx, sh)
	if err != nil {
		return nil, err
	}
	f := &filler{rowMaker{stored: w.Table(), from: from}, w}
	for _, column := range sh.def.Columns {
		f.sources = append(f.sources, from.IndexOfColName(column.Name))
	}
	f.formulas, err = st.bindFormulas(ctx, sh)
	return f, err
}

func (f *filler) add(ctx *sql.Context, source sql.Row) error {
	row, err := f.make(ctx, source)
	if err != nil {
		return err
	}
	return f.writer.insert(ctx, row)
}

// fill inserts a query's rows into a new table.
func (st *statement) fill(ctx *sql.Context, d *draft, from sql.Schema, rows sql.RowIter) (count uint64, err error) {
	defer func() { err = cmp.Or(err, rows.Close(ctx)) }()
	f, err := st.newFiller(ctx, d.shape, from)
	for ; err == nil; count++ {
		var source sql.Row
		if source, err = rows.Next(ctx); errors.Is(err, io.EOF) {
			return count, nil
		} else if err == nil {
			err = f.add(ctx, source)
		}
	}
	return 0, err
}
