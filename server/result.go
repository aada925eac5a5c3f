package server

import (
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"

	"github.com/ebbdb/ebb/planner"
	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/server/wire"
	"github.com/ebbdb/ebb/storage"
)

// floatingDecimals says that a column has no fixed number of decimals.
const floatingDecimals = 31

// scratchSize holds any number or time as text.
const scratchSize = 256

// resultWriter sends a statement's rows as they come. Its buffers serve one statement after another.
type resultWriter struct {
	wire    *wire.Conn
	session *planner.Session
	binary  bool
	open    bool // a header is out, and its end is not
	utf8    bool // text goes out as it is stored
	schema  sql.Schema
	columns []wire.Column
	scratch []byte
}

var (
	_ planner.StoredSink = (*resultWriter)(nil)
	_ planner.MultiSink  = (*resultWriter)(nil)
)

func (w *resultWriter) start(session *planner.Session, binary bool) {
	w.session, w.binary, w.open = session, binary, false
}

// Columns may come more than once, from a procedure.
func (w *resultWriter) Columns(ctx *sql.Context, schema sql.Schema) error {
	status := wire.Status{Flags: w.session.Status()}
	w.open, w.schema, w.columns = true, schema, describe(ctx, schema, w.columns[:0])
	w.utf8 = ctx.GetCharacterSetResults() == sql.CharacterSet_utf8mb4
	w.wire.WriteHeader(w.columns, status)
	return nil
}

// More ends one of a procedure's result sets.
func (w *resultWriter) More() {
	if w.open {
		w.open = false
		w.wire.WriteEnd(wire.Status{Flags: w.session.Status() | mysql.ServerMoreResultsExists})
	}
}

func (w *resultWriter) Row(ctx *sql.Context, values sql.Row) error {
	row := w.wire.BeginRow(w.columns, w.binary)
	for i := range w.columns {
		if err := w.add(ctx, &row, i, values[i]); err != nil {
			return err
		}
	}
	return row.End()
}

func (w *resultWriter) add(ctx *sql.Context, row *wire.Row, column int, boxed any) error {
	if w.addDirectly(row, w.columns[column].Type, boxed) {
		return nil
	}
	if t := w.columns[column].Type; t == sqltypes.Null || boxed == "NULL" && types.IsNumber(w.schema[column].Type) {
		row.Null() // go-mysql-server's EXPLAIN spells it out.
		return nil
	}
	text, err := codec.Show(ctx, w.scratch[:0], boxed, w.schema[column].Type)
	if err == nil {
		row.Text(text)
	}
	return err
}

// StoredRow implements planner.StoredSink.
func (w *resultWriter) StoredRow(ctx *sql.Context, codecs []*codec.Codec, values storage.Row, zone *time.Location) error {
	row := w.wire.BeginRow(w.columns, w.binary)
	for i, c := range codecs {
		switch v, t := values[i], w.columns[i].Type; {
		case v.Null:
			row.Null()
		case c.Stored.Kind == storage.Int && sqltypes.IsIntegral(t) && t != sqltypes.Year:
			row.Int(v.Int)
		case w.utf8 && isCharacters(t):
			row.String(v.Text)
		default:
			if text, ok := c.AppendText(w.scratch[:0], v, zone); ok {
				row.Text(text)
				continue
			}
			value, err := c.Decode(v, zone)
			if err == nil {
				err = w.add(ctx, &row, i, value)
			}
			if err != nil {
				return err
			}
		}
	}
	return row.End()
}

func isCharacters(t query.Type) bool {
	return t == sqltypes.VarChar || t == sqltypes.Text || t == sqltypes.Char
}

// addDirectly adds the commonest values without go-mysql-server's conversions.
func (w *resultWriter) addDirectly(row *wire.Row, t query.Type, value any) bool {
	switch v := value.(type) {
	case nil:
		row.Null()
		return true
	case int64:
		if t == sqltypes.Int64 {
			row.Int(v)
			return true
		}
	case int32:
		if t == sqltypes.Int32 {
			row.Int(int64(v))
			return true
		}
	case string:
		if w.utf8 && isCharacters(t) {
			row.String(v)
			return true
		}
	}
	return false
}

// describe appends a result's columns as the protocol gives them.
func describe(ctx *sql.Context, schema sql.Schema, columns []wire.Column) []wire.Column {
	results := ctx.GetCharacterSetResults()
	for _, c := range schema {
		column := wire.Column{
			Database: c.DatabaseSource, Table: c.Source, Name: c.Name, Type: c.Type.Type(),
			Length: c.Type.MaxTextResponseByteLength(ctx), Collation: wire.BinaryCollation, Flags: flagsOf(c), Decimals: decimalsOf(c.Type),
		}
		if text, ok := c.Type.(sql.TypeWithCollation); ok && text.Collation() != sql.Collation_binary {
			column.Collation = uint16(text.Collation())
			if results != sql.CharacterSet_Unspecified && results != sql.CharacterSet_binary {
				column.Collation = uint16(results.DefaultCollation())
			}
		}
		columns = append(columns, column)
	}
	return columns
}

func flagsOf(c *sql.Column) (flags query.MySqlFlag) {
	if !c.Nullable {
		flags |= query.MySqlFlag_NOT_NULL_FLAG
	}
	if c.PrimaryKey {
		flags |= query.MySqlFlag_PRI_KEY_FLAG
	}
	if c.AutoIncrement {
		flags |= query.MySqlFlag_AUTO_INCREMENT_FLAG
	}
	if t := c.Type.Type(); t == sqltypes.Text || t == sqltypes.Blob || t == sqltypes.TypeJSON || t == sqltypes.Geometry {
		flags |= query.MySqlFlag_BLOB_FLAG
	}
	return flags
}

func decimalsOf(t sql.Type) uint8 {
	const microseconds = 6
	switch t := t.(type) {
	case sql.DecimalType:
		return t.Scale()
	case interface{ Precision() int }:
		return uint8(min(t.Precision(), microseconds))
	case types.TimeType:
		return microseconds
	}
	if sqltypes.IsFloat(t.Type()) {
		return floatingDecimals
	}
	return 0
}
