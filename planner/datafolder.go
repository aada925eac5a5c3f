package planner

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/backup"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/system"
)

func init() {
	handle(describes, system.Schema("", "", system.Column{Name: "file", Type: system.Word}, system.Column{Name: "chunk", Type: types.LongBlob}), dumpFolder)
	handle(describes, textColumns("kind", "message"), checkFolder)
}

func dumpFolder(ctx *sql.Context, stmt *parser.DumpFolder, _ []sql.Expression) (sql.RowIter, error) {
	stream, err := backup.NewStream(SessionOf(ctx).engine.store, stmt.Except)
	if err != nil {
		return nil, err
	}
	return dumpRows{stream}, nil
}

type dumpRows struct{ stream *backup.Stream }

func (d dumpRows) Next(ctx *sql.Context) (sql.Row, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	name, chunk, err := d.stream.Next()
	if err != nil {
		return nil, err
	}
	return sql.Row{name, chunk}, nil
}

func (d dumpRows) Close(*sql.Context) error { return d.stream.Close() }

func checkFolder(ctx *sql.Context, _ *parser.CheckFolder, _ []sql.Expression) (sql.RowIter, error) {
	var rows []sql.Row
	for _, finding := range SessionOf(ctx).engine.store.Inspect(ctx) {
		rows = append(rows, sql.Row{string(finding.Kind), finding.Message})
	}
	return sql.RowsToRowIter(rows...), ctx.Err()
}
