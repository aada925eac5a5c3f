package planner

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
)

type when uint8

const (
	present     when = iota
	atTime           // to
	atVersion        // version, until it is resolved to a time
	overTime         // every version from from to to; from is 0 for all that the window holds
	itsChanges       // table_changes; version says which of from and to are versions
	asStream         // STREAM(t)
	asAdditions      // the same, with skipChangeCommits
	itsHistory       // the list of the table's versions
	stillStored      // as overTime, whether or not the window reaches them; for ERASE, and for no token
)

// reading is which rows a mention of a table means.
type reading struct {
	when     when
	from, to storage.Time
	version  int64
	lock     storage.Locking
}

// pastState carries a reading from a view to the tables under it. go-mysql-server evaluates a
// table's clause, then looks for a view of that name without saying when, then parses the view.
type pastState struct {
	evaluated *reading // by the clause of the name that is being resolved
	view      *reading // for the view that is about to be parsed
}

// stampView gives the view's reading to each table in it that has no clause of its own.
func (p *pastState) stampView(view ast.Statement) {
	if p.view == nil {
		return
	}
	clause := &ast.AsOf{Time: call(parser.Marker, ast.NewStrVal([]byte(p.view.token())))}
	p.view = nil
	parser.Walk(&view, func(node any) bool {
		if from, ok := node.(*ast.AliasedTableExpr); ok && from.AsOf == nil {
			if name, ok := from.Expr.(ast.TableName); ok && !strings.EqualFold(name.DbQualifier.String(), sql.InformationSchemaDatabaseName) {
				from.AsOf = clause
			}
		}
		return true
	})
}

// pastTime reads a user's time, and makes sure that no commit will ever be added before it.
func (st *statement) pastTime(ctx *sql.Context, value any) (storage.Time, error) {
	zone := st.timeZone(ctx)
	instant, ok := parseTime(ctx, value, zone)
	if !ok {
		return 0, fmt.Errorf("%w: %s is not a time; write one such as '2030-01-02 10:00:00'", catalog.ErrNoSuchAge, describeValue(value))
	}
	return st.settle(ctx, storage.TimeOf(instant))
}

func (st *statement) settle(ctx *sql.Context, at storage.Time) (storage.Time, error) {
	store, zone := st.session.engine.store, st.timeZone(ctx)
	if now := store.Now(); at > now {
		return 0, fmt.Errorf("%w: %s is in the future; it is now %s", catalog.ErrNoSuchAge, catalog.FormatTime(at, zone), catalog.FormatTime(now, zone))
	}
	if at == 0 {
		at = -1 // 0 stands for no time at all, and both are too early.
	}
	return at, store.Settle(at)
}

func describeValue(value any) string {
	if value == nil {
		return "NULL"
	}
	return fmt.Sprintf("'%v'", value)
}

var layoutsWithOffset = []string{time.RFC3339Nano, "2006-01-02 15:04:05.999999999Z07:00", "2006-01-02 15:04:05.999999999Z07", "2006-01-02 15:04:05.999999999 UTC"}

// parseTime reads a time that has no offset as the wall clock in zone.
func parseTime(ctx *sql.Context, value any, zone *time.Location) (time.Time, bool) {
	if bytes, ok := value.([]byte); ok {
		value = string(bytes)
	}
	if text, ok := value.(string); ok {
		for _, layout := range layoutsWithOffset {
			if instant, err := time.Parse(layout, text); err == nil {
				return instant, true
			}
		}
	}
	converted, _, err := types.DatetimeMaxPrecision.Convert(ctx, value)
	wall, ok := converted.(time.Time)
	if err != nil || !ok || wall.Equal(types.ZeroTime) {
		return time.Time{}, false
	}
	return codec.Instant(wall, zone), true
}

// relationAt returns the table or view that a name means under a reading of the past, as it was
// then, or nil: what had the name at that time, or else what has it now.
func (st *statement) relationAt(database, name string, r reading) catalog.Object {
	cat := st.session.engine.catalog
	now := cat.Present()
	if r.when == atTime {
		then := cat.At(r.to)
		if db := then.Database(database); db != nil {
			if o := then.Relation(db.ID, name); o != nil {
				return o
			}
		}
	}
	db := now.Database(database)
	if db == nil {
		return nil
	}
	if o := now.Relation(db.ID, name); o != nil || r.when == atTime {
		return o
	}
	for _, former := range now.FormerHolders(db.ID, name) {
		if def, ok := former.(*catalog.Table); ok && def.Dropped {
			return def
		}
	}
	return nil
}

// pastTable resolves a name under a reading of one time or version, or of a range. It returns the
// table as it is now, or nil, and the reading with its version turned into a time.
func (st *statement) pastTable(ctx *sql.Context, database, name string, r reading) (*catalog.Table, reading, error) {
	relation := st.relationAt(database, name, r)
	if relation == nil {
		return nil, r, st.session.engine.catalog.CheckForgotten(database, name)
	}
	named, ok := relation.(*catalog.Table)
	if !ok {
		return nil, r, nil
	}
	def := st.session.engine.catalog.Present().TableByID(named.ID)
	if r.when == atVersion {
		at, err := st.versionTime(ctx, def, r.version)
		return def, reading{when: atTime, to: at}, err
	}
	return def, r, nil
}

// versionTime returns a time at which a version was current: one inside the window, if it has any.
func (st *statement) versionTime(ctx *sql.Context, def *catalog.Table, version int64) (storage.Time, error) {
	store, retention := st.session.engine.store, st.retention(def)
	stored := store.Table(def.StoredID())
	if stored == nil {
		return 0, retention.CheckUndrop(def.Name, st.timeZone(ctx))
	}
	latest, tx := stored.Version(), store.Begin()
	defer tx.Rollback()
	at, err := versionStart(ctx, tx, def, stored, version)
	if err != nil || at > retention.Earliest().Add(time.Minute) {
		return at, err
	}
	// The version began before the window, or soon will have.
	last := cmp.Or(retention.Dropped, retention.Now+1) - 1
	switch next, err := tx.VersionTime(ctx, stored, version+1); {
	case err == nil:
		last = min(last, next-1)
		return last, store.Settle(last)
	case !errors.Is(err, storage.ErrNoVersion):
		return 0, err
	case version < latest: // The next one's entry is no longer kept.
		return at, nil
	}
	if err := store.Settle(last); err != nil {
		return 0, err
	}
	if current, err := tx.VersionAt(ctx, stored, last); err != nil || current <= version {
		return last, err
	}
	// The next one came meanwhile, or so long ago that the history has forgotten it.
	next, err := tx.VersionTime(ctx, stored, version+1)
	if errors.Is(err, storage.ErrNoVersion) {
		return 0, errVersionGone(def, version)
	}
	return next - 1, err
}

func errVersionGone(def *catalog.Table, version int64) error {
	return fmt.Errorf("%w: version %d of %s is no longer kept; DESCRIBE HISTORY lists those that are", catalog.ErrTooEarly, version, def.Name)
}

// versionStart returns the time of a version's commit.
func versionStart(ctx *sql.Context, tx *storage.Tx, def *catalog.Table, stored *storage.Table, version int64) (storage.Time, error) {
	at, err := tx.VersionTime(ctx, stored, version)
	switch latest := stored.Version(); {
	case errors.Is(err, storage.ErrNoVersion) && version >= 0 && version < latest:
		return 0, errVersionGone(def, version)
	case errors.Is(err, storage.ErrNoVersion):
		return 0, fmt.Errorf("%w: %s has no version %d; its latest is %d", catalog.ErrNoSuchAge, def.Name, version, latest)
	}
	return at, err
}

// resolvePast fills in an access whose reading is not of the present.
func (st *statement) resolvePast(ctx *sql.Context, a *access, database, name string) error {
	if a.temporary {
		return fmt.Errorf("%w: %s is a temporary table, which has no history", catalog.ErrTooEarly, name)
	}
	def, r, err := st.pastTable(ctx, database, name, a.reading)
	if def == nil || err != nil {
		return err
	}
	e := st.session.engine
	now := e.catalog.Present()
	if err := st.checkPastAccess(ctx, now, def, database, name); err != nil {
		return err
	}
	a.filterBy(st, def)
	retention := now.Retention(def, e.store.Now())
	first := r.to
	if r.when == overTime {
		if r.from == 0 {
			r.from = retention.Earliest()
		}
		first = r.from
	}
	if err := retention.Check(name, first, st.timeZone(ctx)); err != nil {
		return err
	}
	if a.reading = r; r.when == overTime {
		return a.spanVersions(now, def, database, name)
	}
	if def = e.catalog.At(r.to).TableByID(def.ID); st.queries() && strings.EqualFold(def.Name, name) {
		a.shape, err = e.shapeOf(def, database)
		return err
	}
	def = def.Clone()
	def.Name = name
	a.shape, err = newShape(def, database, !st.queries() && !st.showsCreate())
	return err
}

// checkPastAccess asks for what reading a table's past takes, beyond the privilege on the name given.
func (st *statement) checkPastAccess(ctx *sql.Context, now catalog.Snapshot, def *catalog.Table, database, name string) error {
	return cmp.Or(st.checkPresentName(ctx, now, def, database, name), st.checkOverride(def))
}

// checkPresentName asks for the privilege to read a table under the name that it has now.
func (st *statement) checkPresentName(ctx *sql.Context, now catalog.Snapshot, def *catalog.Table, database, name string) error {
	home := now.DatabaseByID(def.Database).Name
	if nameOf(home, def.Name) == nameOf(database, name) {
		return nil
	}
	return grants.Require(ctx, home, def.Name, grants.Select)
}

// readsPast reports whether the statement may name what no longer exists.
func (st *statement) readsPast() bool {
	found := st.session.asOf != 0
	if st.ast != nil {
		parser.Walk(&st.ast, func(node any) bool {
			_, clause := node.(*ast.AsOf)
			found = found || clause
			return !found
		})
	}
	return found
}

// tokenPrefix begins a reading that is passed through go-mysql-server, which takes only text.
const tokenPrefix = "reading:"

func (r reading) token() string {
	token := []byte(tokenPrefix)
	for _, n := range [...]int64{int64(r.when), int64(r.from), int64(r.to), r.version, int64(r.lock.Mode), int64(r.lock.Wait)} {
		token = append(strconv.AppendInt(token, n, 10), ' ')
	}
	return string(token)
}

// readingOf reads the value of a clause: a token, or the plain time of SHOW … AS OF.
func (st *statement) readingOf(ctx *sql.Context, value any) (r reading, err error) {
	text, _ := value.(string)
	numbers, ok := strings.CutPrefix(text, tokenPrefix)
	if !ok {
		r.when = atTime
		r.to, err = st.pastTime(ctx, value)
		return r, err
	}
	var n [6]int64
	for i := range n {
		var field string
		field, numbers, _ = strings.Cut(numbers, " ")
		if n[i], err = strconv.ParseInt(field, 10, 64); err != nil {
			return r, sql.ErrInvalidAsOfExpression.New(text)
		}
	}
	r = reading{when(n[0]), storage.Time(n[1]), storage.Time(n[2]), n[3], storage.Locking{Mode: storage.LockMode(n[4]), Wait: storage.Wait(n[5])}}
	if r.when > itsHistory || r.lock.Mode > storage.Exclusive {
		return r, sql.ErrInvalidAsOfExpression.New(text)
	}
	if r.when == atTime || r.when == overTime {
		// A user can write a token too.
		r.to, err = st.settle(ctx, r.to)
	}
	return r, err
}
