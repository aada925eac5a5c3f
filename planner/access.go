package planner

import (
	"cmp"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
)

// access is how one mention of a table reads it: which definition, at what time, under which lock.
// Every path to a table's rows goes through View.
type access struct {
	*shape
	stored    *storage.Table // nil while the table is being made
	reading   reading
	temporary bool
	// target marks a table whose rows UPDATE or DELETE will change. exact is then its schema.
	target bool
	exact  sql.Schema
	// firesEarly says that the plan itself runs the BEFORE UPDATE triggers.
	firesEarly bool
	formulas   *formulas
	// filter, if set, is a condition that a row must pass to be locked.
	filter sql.Expression
	// earlier has the last shape of each other layout that a range of versions covers.
	earlier []*shape
	// filteredBy is today's definition if its row access policies hide rows from the user. gated is their last gate.
	filteredBy *catalog.Table
	gated      *gate
	// streamed marks the table of STREAM(t).
	streamed bool

	resolvedIn *statement
	openedIn   *statement
	view       *storage.View
}

type tableName struct{ database, table string }

func nameOf(database, table string) tableName {
	return tableName{strings.ToLower(database), strings.ToLower(table)}
}

// findTable returns the definition that a name means now, or nil. A temporary table hides others.
func (st *statement) findTable(database, name string) (def *catalog.Table, temporary bool) {
	for _, d := range st.drafts {
		if nameOf(d.database, d.def.Name) == nameOf(database, name) {
			return d.def, d.temporary
		}
	}
	if len(st.session.temporary) > 0 {
		if def := st.session.temporary[nameOf(database, name)]; def != nil {
			return def, true
		}
	}
	if db := st.catalog.Database(database); db != nil {
		return st.catalog.Table(db.ID, name), false
	}
	return nil, false
}

// resolve returns the table that a name means under a reading, or nil.
func (st *statement) resolve(ctx *sql.Context, database, name string, r reading) (*table, error) {
	def, temporary := st.findTable(database, name)
	a := &access{reading: r, temporary: temporary, resolvedIn: st}
	if r.when == present && st.session.asOf != 0 && !temporary {
		a.reading = reading{when: atTime, to: st.session.asOf}
	}
	var err error
	switch {
	case a.reading.when != present:
		err = st.resolvePast(ctx, a, database, name)
	case def == nil:
	case st.queries():
		a.shape, err = st.session.engine.shapeOf(def, database)
	default:
		// go-mysql-server's DDL and SHOW change the columns that they are given.
		a.shape, err = newShape(def, database, !st.showsCreate())
	}
	if err != nil || a.shape == nil {
		return nil, err
	}
	if a.reading.when == present {
		a.filterBy(st, def)
	}
	if a.def.ID != 0 {
		a.stored = st.session.engine.store.Table(storage.TableID(a.def.ID))
	}
	if st.phase <= optimizing {
		st.used = append(st.used, a)
	}
	return &table{access: a}, nil
}

func (a *access) filterBy(st *statement, today *catalog.Table) {
	if st.session.Filtered(today) {
		a.filteredBy = today
	}
}

// current returns the table's shape, which follows its draft while a statement changes that.
func (a *access) current() *shape {
	if st := a.resolvedIn; st.phase == drafting && a.reading.when == present {
		if d := st.findDraft(a.def); d != nil {
			return d.shape
		}
	}
	return a.shape
}

// locking returns the lock that reading a row takes, as InnoDB would choose it. Mode 0 is none.
func (a *access) locking(ctx *sql.Context) storage.Locking {
	st := statementOf(ctx)
	switch {
	case a.reading.when != present:
		return storage.Locking{}
	case a.target:
		return storage.Locking{Mode: storage.Exclusive}
	case a.reading.lock.Mode != 0:
		return a.reading.lock
	}
	s := st.session
	tx := s.transaction(ctx)
	if st.kind == changes && tx.Isolation == storage.RepeatableRead || tx.serializable && (tx.explicit || !s.autocommit()) {
		return storage.Locking{Mode: storage.Shared}
	}
	return storage.Locking{}
}

// View returns the rows that the running statement reads, without those that it writes itself.
func (a *access) View(ctx *sql.Context) (view *storage.View, err error) {
	st := statementOf(ctx)
	if a.openedIn == st {
		return a.view, nil
	}
	tx := st.session.transaction(ctx)
	switch lock := a.locking(ctx); {
	case a.reading.when == atTime:
		view, err = tx.At(a.stored, a.def.Stored, a.reading.to)
	case a.reading.when == overTime:
		view, err = tx.Versions(a.stored, a.def.Stored, a.reading.from, a.reading.to)
	case a.reading.when == stillStored:
		view = tx.Remains(a.stored, a.def.Stored, a.reading.from, a.reading.to)
	case lock.Mode != 0:
		var w *rowWriter
		if w, err = st.writer(ctx, a.shape); err == nil {
			view = w.Locking(lock)
		}
	default:
		view, err = tx.Read(a.stored, a.def.Stored)
		// The snapshot may be newer than the plan.
		err = cmp.Or(st.checkPlan(), err)
	}
	if err != nil {
		return nil, err
	}
	a.view, a.openedIn = view, st
	return view, nil
}

// openViews opens a plan's tables before it writes anything, so that it never reads its own writes.
func (st *statement) openViews(ctx *sql.Context, node sql.Node) (err error) {
	eachTable(ctx, node, func(t *table) {
		if err == nil {
			_, err = t.View(ctx)
		}
	})
	return err
}

// checkPlan returns errStale if a table that the statement named has changed since. Otherwise the
// statement goes on with the present catalog.
func (st *statement) checkPlan() error {
	now := st.session.engine.catalog.Present()
	if st.edit == nil && now.Generation() == st.catalog.Generation() {
		return nil
	}
	for _, a := range st.used {
		if a.reading.when == present && !a.temporary && (now.TableByID(a.def.ID) != a.def || !now.Live(a.def)) {
			return errStale
		}
	}
	if st.catalog = now; st.edit != nil {
		st.catalog = st.edit.Snapshot()
	}
	return nil
}

// timeZone returns the zone in which the statement sees TIMESTAMP values.
func (st *statement) timeZone(ctx *sql.Context) *time.Location {
	if st.zone == nil {
		// time_zone is checked when it is set.
		zone, _ := codec.Zone(ctx)
		st.zone = cmp.Or(zone, time.UTC)
	}
	return st.zone
}
