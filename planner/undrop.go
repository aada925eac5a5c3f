package planner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/system"
)

func init() {
	dropped := system.Schema("", "",
		system.Column{Name: "name", Type: system.Word}, system.Column{Name: "dropped_at", Type: system.Timestamp},
		system.Column{Name: "recoverable_until", Type: system.Timestamp}, system.Column{Name: "state", Type: system.Word},
		system.Column{Name: "erased_at", Type: system.Timestamp})
	handle(describes, dropped, showDroppedTables)
	handle(describes, dropped, showDroppedSchemas)
	handle(defines, nil, undropTable)
	handle(defines, nil, undropSchema)
}

// droppedRows lists something, unless it is past recovery.
func droppedRows(rows []sql.Row, r system.Reading, name string, retention catalog.Retention) []sql.Row {
	at := retention.Dropped
	if state := retention.StateOf(at); state != catalog.Erased {
		rows = append(rows, sql.Row{name, r.Time(at), r.Time(retention.LeavesWindow(at)), string(state), r.Time(retention.Deadline(at))})
	}
	return rows
}

func showDroppedTables(ctx *sql.Context, stmt *parser.ShowDroppedTables, _ []sql.Expression) (sql.RowIter, error) {
	name, err := databaseNamed(ctx, stmt.Database)
	if err != nil {
		return nil, err
	}
	r, err := system.Read(ctx)
	if err != nil {
		return nil, err
	}
	db := cmp.Or(r.Database(name), r.DroppedDatabase(name))
	if db == nil {
		return nil, sql.ErrDatabaseNotFound.New(name)
	}
	var rows []sql.Row
	for _, def := range slices.Concat(r.Tables(db.ID), r.DroppedTables(db.ID)) {
		if !r.Live(def) && r.Sees(db.Name, def.Name) {
			rows = droppedRows(rows, r, def.Name, r.Retention(def, r.Now))
		}
	}
	return sql.RowsToRowIter(rows...), nil
}

func showDroppedSchemas(ctx *sql.Context, _ *parser.ShowDroppedSchemas, _ []sql.Expression) (sql.RowIter, error) {
	r, err := system.Read(ctx)
	if err != nil {
		return nil, err
	}
	var rows []sql.Row
	for _, db := range r.DroppedDatabases() {
		if r.Sees(db.Name, "") {
			rows = droppedRows(rows, r, db.Name, r.DatabaseRetention(db, r.Now))
		}
	}
	return sql.RowsToRowIter(rows...), nil
}

func undropTable(ctx *sql.Context, stmt *parser.UndropTable, _ []sql.Expression) (sql.RowIter, error) {
	st, to := statementOf(ctx), *cmp.Or(stmt.RenameTo, &stmt.Table)
	var homes [2]*catalog.Database
	for i, name := range []string{stmt.Table.Database, to.Database} {
		name, err := databaseNamed(ctx, name)
		if err == nil {
			homes[i], err = st.lockDatabase(ctx, name)
		}
		if err != nil {
			return nil, err
		}
	}
	dropped := st.catalog.DroppedTable(homes[0].ID, stmt.Table.Name)
	if dropped == nil {
		return nil, cmp.Or(st.session.engine.catalog.CheckForgotten(homes[0].Name, stmt.Table.Name),
			error(numbered(mysql.ERNoSuchTable, "No table called %s was dropped from %s; SHOW TABLES DROPPED lists those that were", stmt.Table.Name, homes[0].Name)))
	}
	// With the lock, the table is either erased already or safe from it.
	if err := cmp.Or(checkName(to.Name), st.lockTable(ctx, dropped), st.retention(dropped).CheckUndrop(dropped.Name, st.timeZone(ctx))); err != nil {
		return nil, err
	}
	if st.catalog.Relation(homes[1].ID, to.Name) != nil {
		return nil, numbered(mysql.ERTableExists, "Table '%s' already exists; add RENAME TO and another name", to.Name)
	}
	if stmt.RenameTo == nil {
		to.Name = dropped.Name
	}
	def := dropped.Clone()
	if err := st.revive(ctx, def, homes[1], to.Name); err != nil {
		return nil, err
	}
	if err := st.noteUndrop(ctx, def); err != nil {
		return nil, err
	}
	return nil, st.verifyKeys(ctx, []*catalog.Table{def}, nil)
}

// revive makes def, a copy of a locked table's definition, live under a name.
func (st *statement) revive(ctx *sql.Context, def *catalog.Table, db *catalog.Database, name string) error {
	def.Dropped = false
	if def.Expiration() <= st.session.engine.store.Now() {
		def.Options = maps.Clone(def.Options)
		delete(def.Options, catalog.ExpirationTimestamp)
		note(ctx, mysql.ERUnknownError, "%s had expired, and now has no expiration_timestamp", name)
	}
	for _, other := range st.catalog.TablesWithTriggers(db.ID) {
		for _, trigger := range def.Triggers {
			sameName := func(t catalog.Trigger) bool { return strings.EqualFold(t.Name, trigger.Name) }
			if other.ID != def.ID && slices.ContainsFunc(other.Triggers, sameName) {
				return numbered(1359, "Trigger '%s' of %s cannot come back while %s has one of that name; drop that one first", trigger.Name, name, other.Name)
			}
		}
	}
	if def.Name == name && def.Database == db.ID {
		return nil
	}
	return st.giveName(ctx, def, db, name)
}

// noteUndrop puts a revived table in the catalog, and a version in its history.
func (st *statement) noteUndrop(ctx *sql.Context, def *catalog.Table) error {
	w, err := st.session.tx.Write(ctx, st.session.engine.store.Table(def.StoredID()))
	if err != nil {
		return err
	}
	w.SetOperation("UNDROP")
	w.NoteStatement(st.redactedText())
	return cmp.Or(st.warnOfPolicy(ctx, def, w, false), st.putTable(def))
}

func undropSchema(ctx *sql.Context, stmt *parser.UndropSchema, _ []sql.Expression) (sql.RowIter, error) {
	st, zone := statementOf(ctx), statementOf(ctx).timeZone(ctx)
	if err := st.lock(ctx, stmt.Name); err != nil {
		return nil, err
	}
	dropped := st.catalog.DroppedDatabase(stmt.Name)
	switch {
	case dropped == nil:
		return nil, cmp.Or(st.session.engine.catalog.CheckForgotten(stmt.Name, ""),
			error(numbered(mysql.ERBadDb, "No database called %s was dropped; SHOW SCHEMAS DROPPED lists those that were", stmt.Name)))
	case st.catalog.Database(stmt.Name) != nil:
		return nil, numbered(mysql.ERDbCreateExists, "A database called %s exists; RESTORE DATABASE %[1]s TO TIMESTAMP AS OF a time before the drop brings the old tables into it", stmt.Name)
	}
	e, db := st.session.engine, *dropped
	late := e.catalog.Present().DatabaseRetention(dropped, e.store.Now()).CheckUndrop(db.Name, zone)
	db.Dropped = false
	var revived []*catalog.Table
	for _, old := range st.catalog.Tables(db.ID) {
		if err := st.lockTable(ctx, old); err != nil {
			return nil, err
		}
		def := old.Clone()
		// A table's own window may be shorter or longer than its database's.
		if err := st.retention(old).CheckUndrop(def.Name, zone); err != nil {
			ctx.Warn(MySQLError(err).Num, "%s", err.Error())
			def.Dropped = true
			if err := st.putTable(def); err != nil {
				return nil, err
			}
			continue
		}
		if err := st.revive(ctx, def, &db, def.Name); err != nil {
			return nil, err
		}
		if err := st.noteUndrop(ctx, def); err != nil {
			return nil, err
		}
		revived = append(revived, def)
	}
	if late != nil && len(revived) == 0 {
		return nil, late
	}
	if err := st.edit.Put(&db); err != nil {
		return nil, err
	}
	return nil, st.verifyKeys(ctx, revived, revived)
}
