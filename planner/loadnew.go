package planner

import (
	"cmp"
	"errors"
	"io"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/ebbdb/ebb/planner/delimited"
	"github.com/ebbdb/ebb/storage"
)

// strictLoadVariable makes a bad row of LOAD DATA LOCAL an error that names the row, and not a warning.
const strictLoadVariable = "ebb_strict_load"

func openLocal(ctx *sql.Context, name string) (io.ReadCloser, error) {
	if _, allowed, _ := sql.SystemVariables.GetGlobal("local_infile"); allowed == int8(0) {
		const errorLocalDisabled = 3948
		return nil, mysql.NewSQLError(errorLocalDisabled, mysql.SSClientError, "Loading local data is disabled; SET GLOBAL local_infile = ON")
	}
	return ctx.LoadInfile(name)
}

// atRow adds the row to an error that the row itself caused. The import command reads it back.
func atRow(err error, row int) error {
	cause := sql.UnwrapError(err)
	if row == 0 || errors.Is(cause, errStale) || errors.Is(cause, storage.ErrDeadlock) {
		return err
	}
	failure := MySQLError(err)
	return mysql.NewSQLError(failure.Num, failure.State, "%s (input row %d)", failure.Message, row)
}

// createFromFile runs CREATE TABLE … FROM LOCAL INFILE, which commits a table with its rows or not at all.
// The file has LOAD DATA's default format, and a field for each column.
func (st *statement) createFromFile(ctx *sql.Context, node sql.Node, name string) (ok types.OkResult, err error) {
	create, isTable := node.(*plan.CreateTable)
	if !isTable || st.kind != defines || st.parent != nil {
		return ok, errUnsupported("FROM LOCAL INFILE for a temporary table, or inside another statement")
	}
	st.phase = drafting
	d, err := st.createTable(ctx, create)
	if d == nil || err != nil {
		return ok, err
	}
	if err := st.settleDrafts(ctx); err != nil {
		return ok, err
	}
	var fields sql.Schema
	for _, column := range d.shape.schema {
		if !column.HiddenSystem {
			fields = append(fields, &sql.Column{Name: column.Name, Type: types.LongText})
		}
	}
	f, err := st.newFiller(ctx, d.shape, fields)
	if err != nil {
		return ok, err
	}
	file, err := openLocal(ctx, name)
	if err != nil {
		return ok, err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	ok.RowsAffected, err = f.addLines(ctx, delimited.NewReader(file, delimited.Format{FieldEnd: "\t", Escape: `\`, LineEnd: "\n"}, maxLineBytes))
	return ok, err
}

func (f *filler) addLines(ctx *sql.Context, lines *delimited.Reader) (count uint64, err error) {
	row := make(storage.Row, len(f.schema))
	direct := f.shape.isPlain() && len(f.shape.def.Checks) == 0 && f.shape.autoIncrement < 0 && len(f.from) == len(row) && variable[int8](ctx, bulkVariable) != 0
	for ; ; count++ {
		fields, err := lines.Read()
		switch {
		case errors.Is(err, io.EOF):
			return count, nil
		case err != nil:
			return 0, err
		case count%storage.BatchRows == 0 && ctx.Err() != nil:
			return 0, ctx.Err()
		case len(fields) < len(f.from):
			err = mysql.NewSQLError(errorTooFewFields, "01000", "The row has fewer fields than the table has columns")
		case len(fields) > len(f.from):
			err = mysql.NewSQLError(errorTooManyFields, "01000", "The row has more fields than the table has columns")
		case direct && f.parse(ctx, fields, row):
			err = f.writer.insert(ctx, row)
		default:
			boxed := make(sql.Row, len(fields))
			for i, field := range fields {
				if !field.Null {
					boxed[i] = field.Text
				}
			}
			err = f.add(ctx, boxed)
		}
		if err != nil {
			return 0, atRow(err, int(count)+1)
		}
	}
}

// parse reports whether it could make the stored row without judgement.
func (f *filler) parse(ctx *sql.Context, fields []delimited.Field, row storage.Row) (ok bool) {
	zone := statementOf(ctx).timeZone(ctx)
	for i, field := range fields {
		if field.Null {
			row[i], ok = storage.Null, f.schema[i].Nullable
		} else if row[i], ok = f.shape.codecs[i].Parse(field.Text, zone); !ok {
			row[i], ok = f.shape.storeUnusual(ctx, i, field.Text)
		}
		if !ok {
			return false
		}
	}
	return true
}
