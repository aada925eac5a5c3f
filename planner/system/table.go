// Package system computes the tables that describe the server: those of the database system, Ebb's
// additions to information_schema, and a table's history.
//
// Start with table.go. Each other file holds the columns and the rows of one or two tables.
package system

import (
	"cmp"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/information_schema"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
	"github.com/ebbdb/ebb/ttl"
)

// Name is the system database's.
const Name = "system"

// Server is what the tables describe.
type Server struct {
	Project string
	Store   *storage.Store
	Catalog *catalog.Catalog
	Jobs    *ttl.Scheduler
}

// Session is an sql.Session that can read these tables.
type Session interface {
	Server() Server
	AtStatementEnd(func())
	// Filtered reports whether row access policies hide any of a table's rows from the user.
	Filtered(*catalog.Table) bool
}

// The types of the columns.
var (
	Text   = types.CreateLongText(sql.Collation_utf8mb4_0900_ai_ci)
	Word   = types.MustCreateString(sqltypes.VarChar, 255, sql.Collation_utf8mb4_0900_ai_ci)
	Number = types.Int64
	// Timestamp is in the session's zone. It is a DATETIME, since a deadline may lie beyond 2038.
	Timestamp = types.DatetimeMaxPrecision
)

// Column is a name and a type.
type Column struct {
	Name string
	Type sql.Type
}

// Schema makes columns that may hold NULL.
func Schema(database, table string, columns ...Column) (schema sql.Schema) {
	for _, c := range columns {
		schema = append(schema, &sql.Column{Name: c.Name, Type: c.Type, Source: table, DatabaseSource: database, Nullable: true})
	}
	return schema
}

// Reading is one read of a table, by one user at one time.
type Reading struct {
	*sql.Context
	Server
	catalog.Snapshot
	Now  storage.Time
	Zone *time.Location
}

// Read starts a reading.
func Read(ctx *sql.Context) (Reading, error) {
	server := ctx.Session.(Session).Server()
	zone, err := codec.Zone(ctx)
	return Reading{ctx, server, server.Catalog.Present(), server.Store.Now(), zone}, err
}

// Time returns a Timestamp's value, or NULL for 0 and storage.Forever.
func (r Reading) Time(t storage.Time) any {
	if t == 0 || t > lastTime {
		return nil
	}
	return codec.WallClock(t.UTC(), r.Zone)
}

var lastTime = storage.TimeOf(time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC))

// Sees reports whether the user has any privilege on a table or, if table is empty, in a database.
func (r Reading) Sees(database, table string) bool {
	return access.Acting(r.Context).Sees(access.Object{Database: database, Name: table})
}

// counts reports whether the user may learn how many rows a table has.
func (r Reading) counts(def *catalog.Table) bool {
	return !r.Session.(Session).Filtered(def)
}

// storedTable is a table that still has files, dropped or not.
type storedTable struct {
	*catalog.Table
	database *catalog.Database
	stored   *storage.Table
}

// tables yields those that the user sees whole.
func (r Reading) tables(yield func(storedTable) bool) {
	for _, stored := range r.Store.Tables() {
		if def := r.TableByID(catalog.ID(stored.ID())); def != nil {
			if db := r.DatabaseByID(def.Database); r.Sees(db.Name, def.Name) && r.counts(def) && !yield(storedTable{def, db, stored}) {
				return
			}
		}
	}
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func boolean(b bool) int8 {
	if b {
		return 1
	}
	return 0
}

// Table computes its rows each time that it is read.
type Table struct {
	schema sql.Schema
	// rows stops early, with no error, when emit returns false.
	rows func(r Reading, emit func(sql.Row) bool) error
}

var (
	_ sql.StatisticsTable = (*Table)(nil)
	_ sql.Databaseable    = (*Table)(nil)
)

// NewTable takes its name and database from the schema.
func NewTable(schema sql.Schema, rows func(r Reading, emit func(sql.Row) bool) error) *Table {
	return &Table{schema, rows}
}

// Name implements sql.Table.
func (t *Table) Name() string { return t.schema[0].Source }

// String implements sql.Table.
func (t *Table) String() string { return t.Name() }

// Database implements sql.Databaseable.
func (t *Table) Database() string { return t.schema[0].DatabaseSource }

// Schema implements sql.Table.
func (t *Table) Schema(*sql.Context) sql.Schema { return t.schema }

// Collation implements sql.Table.
func (t *Table) Collation() sql.CollationID { return sql.Collation_utf8mb4_0900_ai_ci }

// RowCount is a guess for the optimizer.
func (t *Table) RowCount(*sql.Context) (uint64, bool, error) { return 1000, false, nil }

// DataLength implements sql.StatisticsTable.
func (t *Table) DataLength(*sql.Context) (uint64, error) { return 0, nil }

// Partitions implements sql.Table.
func (t *Table) Partitions(*sql.Context) (sql.PartitionIter, error) {
	return sql.PartitionsToPartitionIter(wholeTable{}), nil
}

type wholeTable struct{}

func (wholeTable) Key() []byte { return nil }

// PartitionRows computes no more rows than are asked for.
func (t *Table) PartitionRows(ctx *sql.Context, _ sql.Partition) (sql.RowIter, error) {
	r, err := Read(ctx)
	if err != nil {
		return nil, err
	}
	rows := &rowIter{}
	rows.next, rows.stop = iter.Pull(func(emit func(sql.Row) bool) { rows.err = t.rows(r, emit) })
	// go-mysql-server does not close every iterator.
	ctx.Session.(Session).AtStatementEnd(rows.stop)
	return rows, nil
}

type rowIter struct {
	next func() (sql.Row, bool)
	stop func()
	err  error
}

func (r *rowIter) Next(*sql.Context) (sql.Row, error) {
	if row, ok := r.next(); ok {
		return row, nil
	}
	return nil, cmp.Or(r.err, io.EOF)
}

func (r *rowIter) Close(*sql.Context) error {
	r.stop()
	return nil
}

var tables = map[string]*Table{}

// define adds a table to the system database or to information_schema.
func define(schema sql.Schema, rows func(r Reading, emit func(sql.Row) bool) error) {
	if t := NewTable(schema, rows); t.Database() == Name {
		tables[t.Name()] = t
	} else {
		information_schema.NewInformationSchemaTablesToAdd[t.Name()] = t
	}
}

// Database is the system database. It is left out of SHOW DATABASES, so that no dump takes it.
type Database struct {
	// Extra, if not nil, is one more table for the running statement.
	Extra sql.Table
}

var _ sql.ReadOnlyDatabase = Database{}

// Name implements sql.Database.
func (Database) Name() string { return Name }

// IsReadOnly implements sql.ReadOnlyDatabase.
func (Database) IsReadOnly() bool { return true }

// GetTableInsensitive implements sql.Database.
func (d Database) GetTableInsensitive(_ *sql.Context, name string) (sql.Table, bool, error) {
	if d.Extra != nil && strings.EqualFold(d.Extra.Name(), name) {
		return d.Extra, true, nil
	}
	if t := tables[strings.ToLower(name)]; t != nil {
		return t, true, nil
	}
	return nil, false, nil
}

// GetTableNames implements sql.Database.
func (Database) GetTableNames(*sql.Context) ([]string, error) {
	return slices.Sorted(maps.Keys(tables)), nil
}
