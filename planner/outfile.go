package planner

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/planner/delimited"
)

// writeOutfile runs SELECT … INTO OUTFILE, whose path authorize has checked. go-mysql-server's holds all the rows
// in memory, and writes what LOAD DATA cannot read back. A statement that fails leaves no file.
func (e *Engine) writeOutfile(ctx *sql.Context, into *plan.Into, outer sql.Row) (sql.RowIter, error) {
	file, err := os.OpenFile(into.Outfile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
	if errors.Is(err, fs.ErrExist) {
		return nil, sql.ErrFileExists.New(into.Outfile)
	} else if err != nil {
		return nil, err
	}
	var count int
	rows, err := e.analyzer.ExecBuilder.Build(ctx, into.Child, outer)
	if err == nil {
		count, err = writeRows(ctx, file, into, rows)
		err = cmp.Or(err, rows.Close(ctx))
	}
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(into.Outfile) // The first error says more.
		return nil, err
	}
	return sql.RowsToRowIter(sql.Row{types.NewOkResult(count)}), nil
}

func writeRows(ctx *sql.Context, file io.Writer, into *plan.Into, rows sql.RowIter) (count int, _ error) {
	out := delimited.NewWriter(file, delimited.Format{
		FieldEnd: into.FieldsTerminatedBy, Enclosure: into.FieldsEnclosedBy, Escape: into.FieldsEscapedBy,
		LineStart: into.LinesStartingBy, LineEnd: into.LinesTerminatedBy,
	})
	for schema := into.Child.Schema(ctx); ; count++ {
		row, err := rows.Next(ctx)
		if errors.Is(err, io.EOF) {
			return count, out.Flush()
		}
		for i := 0; i < len(schema) && err == nil; i++ {
			var text []byte
			if row[i] != nil {
				text, err = codec.Show(ctx, nil, row[i], schema[i].Type)
			}
			out.Field(delimited.Field{Text: string(text), Null: row[i] == nil}, !into.FieldsEnclosedByOpt || !types.IsNumber(schema[i].Type))
		}
		if err := cmp.Or(err, out.EndLine()); err != nil {
			return count, err
		}
	}
}
