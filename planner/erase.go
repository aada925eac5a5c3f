package planner

import (
	"cmp"
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/system"
	"github.com/ebbdb/ebb/storage"
)

func init() {
	handle(defines, system.Schema("", "", system.Column{Name: "table_name", Type: system.Word},
		system.Column{Name: "rows_erased", Type: system.Number}, system.Column{Name: "rows_remaining", Type: system.Number}), eraseRows)
}

// erasure is one ERASE statement at work.
type erasure struct {
	*statement
	stmt *parser.Erase
	// named are the tables that have or had the name, latest first. They and their snapshots are erased from.
	named, snapshots, derived []*catalog.Table
	ids                       *roaring64.Bitmap
}

func eraseRows(ctx *sql.Context, stmt *parser.Erase, _ []sql.Expression) (sql.RowIter, error) {
	if stmt.Where == nil {
		return nil, badPolicy("ERASE needs a WHERE clause, since it cannot be undone")
	}
	e := &erasure{statement: statementOf(ctx), stmt: stmt, ids: roaring64.New()}
	if err := e.lockTables(ctx); err != nil {
		return nil, err
	}
	if err := e.findRows(ctx); err != nil {
		return nil, err
	}
	remaining, err := e.countRemaining(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := e.remove(ctx)
	if err != nil {
		return nil, err
	}
	// The statement answers only when the bytes are gone, so it commits here.
	if err := e.session.commit(ctx); err != nil {
		return nil, err
	}
	return sql.RowsToRowIter(append(rows, remaining...)...), e.session.engine.jobs.Finish(context.WithoutCancel(ctx))
}

func (e *erasure) stored(def *catalog.Table) *storage.Table {
	return e.session.engine.store.Table(def.StoredID())
}

// lockTables locks until no snapshot has been made meanwhile. None can be made from a locked table.
func (e *erasure) lockTables(ctx *sql.Context) error {
	database, err := databaseNamed(ctx, e.stmt.Table.Database)
	if err != nil {
		return err
	}
	if _, _, err := e.baseTable(ctx, e.stmt.Table); err != nil && !sql.ErrTableNotFound.Is(err) {
		return err
	}
	for locked := -1; locked != len(e.named)+len(e.snapshots); {
		locked = len(e.named) + len(e.snapshots)
		if err := e.lock(ctx, database); err != nil {
			return err
		}
		if e.sortTables(database); len(e.named) == 0 {
			return sql.ErrTableNotFound.New(e.stmt.Table.Name)
		}
		for _, def := range e.named {
			if err := grants.Require(ctx, e.catalog.DatabaseByID(def.Database).Name, def.Name, grants.Erase); err != nil {
				return err
			}
		}
		for _, def := range slices.Concat(e.named, e.snapshots) {
			if err := cmp.Or(e.checkOverride(def), e.lockTable(ctx, def)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *erasure) sortTables(database string) {
	gone := func(def *catalog.Table) bool { return e.stored(def) == nil }
	everNamed := e.catalog.EverNamed(database, e.stmt.Table.Name)
	e.named, e.snapshots, e.derived = slices.DeleteFunc(slices.Clone(everNamed), gone), nil, nil
	erased := map[catalog.ID]bool{}
	for _, def := range everNamed {
		erased[def.ID] = true
	}
	for _, named := range everNamed {
		for _, def := range e.catalog.Descendants(named.ID) {
			isSnapshot := def.ReadOnly && slices.ContainsFunc(def.Sources, func(id catalog.ID) bool { return erased[id] })
			switch {
			case erased[def.ID] || slices.Contains(e.derived, def):
			case isSnapshot:
				erased[def.ID], e.snapshots = true, append(e.snapshots, def)
			default:
				e.derived = append(e.derived, def)
			}
		}
	}
	e.snapshots, e.derived = slices.DeleteFunc(e.snapshots, gone), slices.DeleteFunc(e.derived, gone)
}

func (e *erasure) findRows(ctx *sql.Context) error {
	var unknown error
	anyFits := false
	for _, def := range slices.Concat(e.named, e.snapshots) {
		fits, err := e.match(ctx, def, e.ids, &unknown)
		if err != nil {
			return err
		}
		if anyFits = anyFits || fits; !fits && def != e.named[0] {
			ctx.Warn(mysql.ERBadFieldError, "An earlier table or a snapshot of %s never had the columns that the condition names, so its rows were not tested", e.stmt.Table.Name)
		}
	}
	if !anyFits {
		return unknown
	}
	return nil
}

// countRemaining reports the rows that derived tables hold: those that match, and copies of those being erased.
func (e *erasure) countRemaining(ctx *sql.Context) (rows []sql.Row, _ error) {
	r, err := system.Read(ctx)
	if err != nil {
		return nil, err
	}
	for _, def := range e.derived {
		held, err := e.stored(def).Holds(e.ids)
		if err != nil {
			return nil, err
		}
		tested := false
		// The condition would tell a user about rows that the user may not read.
		if grants.Acting(ctx).RequireAny(grants.Object{Database: r.DatabaseByID(def.Database).Name, Name: def.Name}, grants.Select|grants.Erase) == nil &&
			cmp.Or(e.session.checkWhole(def), e.checkOverride(def)) == nil {
			if tested, err = e.match(ctx, def, held, new(error)); err != nil {
				return nil, err
			}
		}
		row := sql.Row{r.NameBeside(e.named[0], def), int64(0), int64(held.GetCardinality())}
		// A clone's rows keep their ids, but only the condition can find a streaming table's.
		if def.Stream != nil && !tested {
			row[2] = nil
			ctx.Warn(mysql.ERUnknownError, "The condition could not be tested on the streaming table %s, which may still hold the rows", row[0])
		} else if def.Stream != nil && !e.ids.IsEmpty() {
			ctx.Warn(mysql.ERUnknownError, "The streaming table %s may also hold the rows under other values, such as earlier ones; look for their keys", row[0])
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// remove returns a row for the table, which takes in the dropped ones of its name, and one for each other.
func (e *erasure) remove(ctx *sql.Context) ([]sql.Row, error) {
	r, err := system.Read(ctx)
	if err != nil {
		return nil, err
	}
	fromNamed, rows := roaring64.New(), []sql.Row{{e.named[0].Name, int64(0), int64(0)}}
	for i, def := range slices.Concat(e.named, e.snapshots) {
		w, err := e.session.tx.Write(ctx, e.stored(def))
		if err != nil {
			return nil, err
		}
		if err := e.refuseOrphaning(ctx, def); err != nil {
			return nil, err
		}
		found, err := w.Erase(ctx, e.ids)
		if err != nil {
			return nil, err
		}
		if i == 0 || !found.IsEmpty() {
			w.SetOperation("ERASE")
			w.NoteStatement(e.redactedText())
		}
		if i == 0 || i < len(e.named) && !r.Live(def) {
			fromNamed.Or(found)
		} else {
			rows = append(rows, sql.Row{r.NameBeside(e.named[0], def), int64(found.GetCardinality()), int64(0)})
		}
	}
	rows[0][1] = int64(fromNamed.GetCardinality())
	return rows, nil
}

// refuseOrphaning follows no cascade: what cannot be undone reaches only the rows that were asked for.
func (e *erasure) refuseOrphaning(ctx *sql.Context, def *catalog.Table) error {
	if !e.catalog.Live(def) || len(e.catalog.Children(def.ID)) == 0 {
		return nil
	}
	sh, err := e.session.engine.shapeOf(def, e.catalog.DatabaseByID(def.Database).Name)
	if err != nil {
		return err
	}
	w, err := e.writer(ctx, sh)
	if err != nil {
		return err
	}
	links, err := w.linked(ctx)
	if err != nil {
		return err
	}
	erasing := func(row storage.Row) bool { return e.ids.Contains(uint64(row[len(row)-1].Int)) }
	parents := w.Locking(storage.Locking{Mode: storage.Exclusive}).Cursor(ctx, storage.Seek{
		Index: storage.Primary, Columns: append(slices.Clone(sh.positions), storage.RowID),
		Match: func(row storage.Row) (bool, error) { return erasing(row), nil },
	})
	for parents.Next() {
		for _, l := range links.children {
			key := l.changedKey(parents.Row(), nil)
			if key == nil || l.index == nil {
				continue
			}
			child, err := e.writer(ctx, l.other)
			if err != nil {
				return err
			}
			seek := l.seek(key, []int{storage.RowID})
			seek.Match = func(row storage.Row) (bool, error) { return child != w || !erasing(row), nil }
			if children := child.Locking(storage.Locking{Mode: storage.Shared}).Cursor(ctx, seek); children.Next() || children.Err() != nil {
				return cmp.Or(children.Err(), error(numbered(1451, "Rows of %s refer to a row to be erased, through the foreign key %s; ERASE or change those first", child.def.Name, l.key.Name)))
			}
		}
	}
	return parents.Err()
}
