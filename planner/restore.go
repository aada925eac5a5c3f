package planner

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/storage"
)

func init() {
	handle(defines, nil, restoreTable)
	handle(defines, nil, restoreDatabase)
}

// pointOf evaluates a statement's time or version.
func (st *statement) pointOf(ctx *sql.Context, point parser.Point, args []sql.Expression) (reading, error) {
	token, err := args[point.Child].Eval(ctx, nil)
	if st.past.evaluated = nil; err != nil {
		return reading{}, err
	}
	return st.readingOf(ctx, token)
}

// origin is a table at a time that rows are taken from.
type origin struct {
	// now and then are its definitions.
	now, then *catalog.Table
	at        storage.Time
}

// originOf finds what a name means at a point, by the rule of AS OF. It does not check the window.
func (st *statement) originOf(ctx *sql.Context, database, name string, r reading) (origin, error) {
	def, r, err := st.pastTable(ctx, database, name, r)
	if err != nil {
		return origin{}, err
	}
	if def == nil {
		_, _, err := st.baseTable(ctx, parser.TableName{Database: database, Name: name})
		return origin{}, cmp.Or(err, errStale)
	}
	cat := st.session.engine.catalog
	return origin{def, cat.At(r.to).TableByID(def.ID), r.to}, st.checkPresentName(ctx, cat.Present(), def, database, name)
}

func (st *statement) retention(def *catalog.Table) catalog.Retention {
	e := st.session.engine
	return e.catalog.Present().Retention(def, e.store.Now())
}

func restoreTable(ctx *sql.Context, stmt *parser.RestoreTable, args []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	r, err := st.pointOf(ctx, stmt.At, args)
	if err != nil {
		return nil, err
	}
	target, database, err := st.baseTable(ctx, stmt.Table)
	if sql.ErrTableNotFound.Is(err) {
		err = numbered(mysql.ERNoSuchTable, "There is no table %s; if it was dropped, UNDROP TABLE it first", stmt.Table.Name)
	}
	if err != nil {
		return nil, err
	}
	if err := st.lockForReplacing(ctx, target); err != nil {
		return nil, err
	}
	from, err := st.originOf(ctx, database, target.Name, r)
	if err != nil {
		return nil, err
	}
	if err := st.retention(from.now).Check(target.Name, from.at, st.timeZone(ctx)); err != nil {
		return nil, err
	}
	def, err := st.restore(ctx, target.Clone(), from)
	if err != nil {
		return nil, err
	}
	return nil, st.verifyKeys(ctx, []*catalog.Table{def}, nil)
}

func (st *statement) lockForReplacing(ctx *sql.Context, def *catalog.Table) error {
	if def.ReadOnly {
		return errReadOnlyTable(def.Name)
	} else if def.Stream != nil {
		return errStreamWrites(def.Name)
	}
	return st.lockTable(ctx, def)
}

// restore gives a locked table, of which def is a copy, the rows and the shape of an origin.
func (st *statement) restore(ctx *sql.Context, def *catalog.Table, from origin) (*catalog.Table, error) {
	if err := st.checkOverride(from.now); err != nil {
		return nil, err
	}
	if def.Stream != nil {
		// Its position does not go back with its rows.
		def.Stream = new(*def.Stream)
		def.Stream.Source = 0
		ctx.Warn(mysql.ERUnknownError, "The streaming table %s stops until REFRESH STREAMING TABLE %[1]s FULL", def.Name)
	}
	policyBefore := def.ShownProperties()
	w, err := st.takeRows(ctx, def, from, "RESTORE")
	if err != nil {
		return nil, err
	}
	if !maps.Equal(policyBefore, def.ShownProperties()) {
		ctx.Warn(mysql.ERUnknownError, "The row deletion policy of %s is back to what it was then; SHOW TBLPROPERTIES shows it", def.Name)
	}
	if days, expires := def.Options[catalog.PartitionExpirationDays]; expires {
		ctx.Warn(mysql.ERUnknownError, "Partitions of %s expire after %s days, so restored rows that are older will be deleted again", def.Name, days)
	}
	if !reflect.DeepEqual(def.Triggers, from.then.Triggers) && len(def.Triggers)+len(from.then.Triggers) > 0 {
		ctx.Warn(mysql.ERUnknownError, "%s keeps the triggers that it has now, which differ from those that it had then", def.Name)
	}
	if err := st.warnOfPolicy(ctx, def, w, false); err != nil {
		return nil, err
	}
	return def, st.putTable(def)
}

// takeRows gives def an origin's columns, keys, checks and policy, and its table those rows, with
// no copying. def has no ID if the table is new.
func (st *statement) takeRows(ctx *sql.Context, def *catalog.Table, from origin, operation string) (w *storage.Writer, err error) {
	tx, store := st.session.tx, st.session.engine.store
	source := store.Table(from.now.StoredID())
	if source == nil {
		return nil, fmt.Errorf("%w: %s was erased", catalog.ErrTooEarly, from.now.Name)
	}
	if err := st.session.checkWhole(from.now); err != nil {
		return nil, err
	}
	isNew, isSame := def.ID == 0, def.ID == from.now.ID
	def.TakeShape(from.then, from.now.Used)
	if isNew {
		w = tx.CreateTable(def.Stored)
		def.ID = catalog.ID(w.Table().ID())
	} else if w, err = tx.Write(ctx, store.Table(def.StoredID())); err == nil && !isSame {
		err = w.Rebuild(ctx, def.Stored, false)
	}
	if err == nil && isSame {
		err = w.Restore(ctx, def.Stored, from.at)
	} else if err == nil {
		err = w.CopyFrom(ctx, source, from.then.Stored, from.at)
	}
	if errors.Is(err, storage.ErrHistoryGone) {
		err = fmt.Errorf("%w: some rows that %s had at %s have been erased, so it cannot be brought back whole; try a later time",
			catalog.ErrTooEarly, from.now.Name, catalog.FormatTime(from.at, st.timeZone(ctx)))
	}
	if err != nil {
		return nil, err
	}
	// TRUNCATE may have lowered the counter below the rows that come back.
	least, err := st.counterAbove(ctx, def, w)
	least = max(least, source.AutoIncrement())
	w.Table().UpdateAutoIncrement(func(next uint64) uint64 { return max(next, least) })
	w.SetOperation(operation)
	w.NoteStatement(st.redactedText())
	return w, err
}

// counterAbove returns the least auto-increment value that is above every row's. It reads one row, through an index.
func (st *statement) counterAbove(ctx *sql.Context, def *catalog.Table, w *storage.Writer) (uint64, error) {
	sh, err := newShape(def, "", false)
	if err != nil || sh.autoIncrement < 0 {
		return 0, err
	}
	seek := storage.Seek{Index: storage.Primary, Reverse: true}
	at := slices.IndexFunc(sh.indexes, func(x *index) bool { return x.def.Kind == catalog.BTree && x.columns[0] == sh.autoIncrement })
	if at >= 0 {
		seek.Index = sh.indexes[at].stored
	}
	var least uint64
	rows := w.Locking(storage.Locking{Mode: storage.Exclusive}).Cursor(ctx, seek)
	for more := true; more && rows.Next(); more = at < 0 {
		least = max(least, sh.counterAfter(rows.Row()))
	}
	return least, rows.Err()
}

func restoreDatabase(ctx *sql.Context, stmt *parser.RestoreDatabase, args []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	r, err := st.pointOf(ctx, stmt.At, args)
	if err != nil {
		return nil, err
	}
	if r.when != atTime {
		return nil, fmt.Errorf("%w: a database has times but no versions; use TIMESTAMP AS OF", catalog.ErrNoSuchAge)
	}
	db, err := st.lockDatabase(ctx, stmt.Name)
	if err != nil {
		return nil, err
	}
	origins, err := st.tablesAt(ctx, db, r.to)
	if err != nil {
		return nil, err
	}
	// All names are freed first, since tables may have swapped them. Snapshots stay as they are.
	var unchanged []*catalog.Table
	for _, def := range st.catalog.Tables(db.ID) {
		at := slices.IndexFunc(origins, func(o origin) bool { return o.now.ID == def.ID })
		switch {
		case def.ReadOnly:
		case at >= 0 && def == origins[at].then && st.isUnchanged(ctx, def, r.to):
			unchanged, origins = append(unchanged, def), slices.Delete(origins, at, at+1)
		default:
			if err := st.amend(ctx, def, func(def *catalog.Table) error { def.Dropped = true; return nil }); err != nil {
				return nil, err
			}
		}
	}
	restored, err := st.restoreAll(ctx, db, origins)
	if err != nil {
		return nil, err
	}
	if err := st.refuseOrphans(ctx, db); err != nil {
		return nil, err
	}
	return nil, st.verifyKeys(ctx, restored, slices.Concat(restored, unchanged))
}

// isUnchanged locks the table, so that the answer holds.
func (st *statement) isUnchanged(ctx *sql.Context, def *catalog.Table, since storage.Time) bool {
	return st.lockTable(ctx, def) == nil && st.session.engine.store.Table(def.StoredID()).Active().Changed <= since
}

// tablesAt lists the tables that a database had at a time, if all of them can be brought back.
func (st *statement) tablesAt(ctx *sql.Context, db *catalog.Database, at storage.Time) (origins []origin, _ error) {
	e, zone := st.session.engine, st.timeZone(ctx)
	then := e.catalog.At(at)
	was := cmp.Or(then.Database(db.Name), db)
	tables := slices.DeleteFunc(then.Tables(was.ID), func(def *catalog.Table) bool { return def.ReadOnly })
	if len(tables) == 0 {
		return nil, e.catalog.Present().DatabaseRetention(was, e.store.Now()).Check(db.Name, at, zone)
	}
	for _, def := range tables {
		now := st.catalog.TableByID(def.ID)
		if home := st.catalog.DatabaseByID(now.Database); now.Database != db.ID && now.Database != was.ID {
			return nil, badPolicy("%s has since moved to the database %s; move it back first, or restore the tables one by one", def.Name, home.Name)
		}
		if err := st.retention(now).Check(def.Name, at, zone); err != nil {
			return nil, err
		}
		origins = append(origins, origin{now, def, at})
	}
	return origins, nil
}

func (st *statement) restoreAll(ctx *sql.Context, db *catalog.Database, origins []origin) (restored []*catalog.Table, _ error) {
	for _, from := range origins {
		current := st.catalog.TableByID(from.now.ID)
		if err := st.lockTable(ctx, current); err != nil {
			return nil, err
		}
		def := current.Clone()
		if err := st.revive(ctx, def, db, from.then.Name); err != nil {
			return nil, err
		}
		if _, err := st.restore(ctx, def, from); err != nil {
			return nil, err
		}
		restored = append(restored, def)
	}
	return restored, nil
}

// refuseOrphans fails if a table that the restore drops has a child that stays.
func (st *statement) refuseOrphans(ctx *sql.Context, db *catalog.Database) error {
	for _, def := range st.session.engine.catalog.Present().Tables(db.ID) {
		if !st.catalog.TableByID(def.ID).Dropped {
			continue
		}
		if key := st.blockingKey(ctx, def, nil); key != nil {
			return errBrokenKey(key.Name, key.Table, def.Name)
		}
	}
	return nil
}
