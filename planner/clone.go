package planner

import (
	"cmp"
	"errors"
	"maps"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/storage"
)

func init() {
	handle(defines, nil, cloneTable)
	handle(defines, nil, dropSnapshot)
}

func cloneTable(ctx *sql.Context, stmt *parser.Clone, args []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	def, err := st.cloneTarget(ctx, stmt)
	if def == nil || err != nil {
		return nil, err
	}
	from, err := st.cloneOrigin(ctx, stmt, args)
	if err != nil {
		return nil, err
	}
	isNew := def.ID == 0
	def.Options, def.Triggers, def.ReadOnly = maps.Clone(from.then.Options), nil, stmt.Snapshot
	delete(def.Options, catalog.ExpirationTimestamp)
	if isNew {
		def.Properties, def.Optimization = maps.Clone(from.now.Properties), from.now.Optimization
		delete(def.Properties, catalog.FormatsProperty)
	}
	if len(from.now.RowPolicies) > 0 {
		def.RowPolicies, def.Guarded = from.now.RowPolicies, true
	}
	w, err := st.takeRows(ctx, def, from, "CLONE")
	if err != nil {
		return nil, err
	}
	// Like CREATE TABLE … LIKE, it takes no foreign key, and its checks get names of their own.
	def.ForeignKeys = nil
	for i := range def.Checks {
		def.Checks[i].Name = ""
	}
	for i := range def.Checks {
		def.Checks[i].Name = nextCheckName(def)
	}
	if !stmt.Snapshot {
		st.inheritDefaults(def, false)
	}
	if err := st.applyTableOptions(ctx, def, stmt.Options); err != nil {
		return nil, err
	}
	return nil, cmp.Or(st.warnOfPolicy(ctx, def, w, false), st.checkPublishedSources(def), st.putTable(def))
}

// cloneTarget returns the definition to fill: a new one, or a copy of the locked one to replace.
// It returns nil if IF NOT EXISTS found a table.
func (st *statement) cloneTarget(ctx *sql.Context, stmt *parser.Clone) (*catalog.Table, error) {
	name := stmt.Table.Name
	database, err := databaseNamed(ctx, stmt.Table.Database)
	if err := cmp.Or(err, checkName(name)); err != nil {
		return nil, err
	}
	db, err := st.lockDatabase(ctx, database)
	if err != nil {
		return nil, err
	}
	holder := st.catalog.Relation(db.ID, name)
	old, isTable := holder.(*catalog.Table)
	switch {
	case holder == nil:
		return &catalog.Table{Header: catalog.Header{Database: db.ID, Name: name}}, nil
	case stmt.IfNotExists:
		note(ctx, mysql.ERTableExists, "Table '%s' already exists", name)
		return nil, nil
	case !isTable || !stmt.OrReplace:
		return nil, sql.ErrTableAlreadyExists.New(name)
	case stmt.Snapshot:
		return nil, badPolicy("a snapshot replaces nothing; drop %s first", name)
	}
	if err := st.lockForReplacing(ctx, old); err != nil {
		return nil, err
	}
	if key := st.blockingKey(ctx, old, nil); key != nil {
		return nil, sql.ErrForeignKeyDropTable.New(old.Name, key.Name)
	}
	return old.Clone(), nil
}

// cloneOrigin finds the source, and checks that its time can be reached.
func (st *statement) cloneOrigin(ctx *sql.Context, stmt *parser.Clone, args []sql.Expression) (from origin, err error) {
	database, err := databaseNamed(ctx, stmt.Source.Database)
	if err != nil {
		return from, err
	}
	if _, temporary := st.findTable(database, stmt.Source.Name); temporary {
		return from, badPolicy("%s is a temporary table, which has no history; use CREATE TABLE … SELECT", stmt.Source.Name)
	}
	r := reading{when: atTime, to: st.lastMoment(database, stmt.Source.Name)}
	if stmt.At != nil {
		if r, err = st.pointOf(ctx, *stmt.At, args); err != nil {
			return from, err
		}
	}
	if from, err = st.originOf(ctx, database, stmt.Source.Name, r); err != nil {
		return from, err
	}
	e, retention := st.session.engine, st.retention(from.now)
	if stmt.At == nil && retention.Dropped == 0 {
		return from, nil // However short its window, a table has a present.
	}
	if err := st.checkOverride(from.now); err != nil {
		return from, err
	}
	err = retention.Check(stmt.Source.Name, from.at, st.timeZone(ctx))
	home := strings.ToLower(st.catalog.DatabaseByID(from.now.Database).Name)
	if errors.Is(err, catalog.ErrFailSafe) && e.catalog.Present().Project().Recoveries[home] > retention.Now {
		err = nil
	}
	return from, err
}

// lastMoment is now, or the moment before the table of that name was dropped.
func (st *statement) lastMoment(database, name string) storage.Time {
	present := st.session.engine.catalog.Present()
	if def := present.LatestTable(database, name); def != nil && !present.Live(def) {
		return st.retention(def).Dropped - 1
	}
	return present.Time()
}

func dropSnapshot(ctx *sql.Context, stmt *parser.DropSnapshot, _ []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	def, _, err := st.baseTable(ctx, stmt.Table)
	switch {
	case stmt.IfExists && sql.ErrTableNotFound.Is(err):
		note(ctx, mysql.ERBadTable, "Unknown table '%s'", stmt.Table.Name)
		return nil, nil
	case err != nil:
		return nil, err
	case !def.ReadOnly:
		return nil, badPolicy("%s is no snapshot; DROP TABLE drops it", def.Name)
	}
	return nil, st.dropTable(ctx, def, nil)
}
