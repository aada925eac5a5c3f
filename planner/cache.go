package planner

import (
	"errors"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/planner/template"
	"github.com/ebbdb/ebb/storage"
)

const (
	planCacheVariable = "ebb_plan_cache"

	maxCachedPlans = 256
	// wideRead is how many rows make a statement one for the columnar executor to consider.
	wideRead = 1000
)

var (
	// errMiss sends a statement to the general path, with whatever it wrote undone.
	errMiss = errors.New("the fast path does not serve this statement")
	// errWide is a miss that the plan would likely meet again.
	errWide = errors.New("the statement reads too many rows for a cached plan")
)

// planCache lets a session run a statement on one table without parsing or analyzing it, once the
// general path has planned the same statement with other values. It holds none of those values.
// Whatever is unusual, an error above all, it leaves to the general path.
type planCache struct {
	plans map[string]*cachedPlan
	// split is the statement in hand; learnable says that the general path may teach it.
	split     template.Template
	learnable bool
	// before is how things stood before the statement was checked and planned.
	before circumstances
	// usable is known while plans is not nil.
	usable   bool
	settings [len(hotVariables)]setting
}

// hotVariables are read for every statement, and the library is slow to find them.
var hotVariables = [...]string{
	sql.AutoCommitSessionVar, "time_zone", "transaction_isolation", "transaction_read_only", "innodb_lock_wait_timeout",
	commitMessage, "foreign_key_checks",
}

type setting struct {
	value any
	known bool
}

// circumstances is what a plan depends on, besides the settings, whose change empties the cache.
type circumstances struct {
	definitions storage.Time
	rights      uint64
	database    string
}

type cachedPlan struct {
	circumstances
	kind           kind
	database, name string
	def            *catalog.Table
	lock           storage.Locking
	// timed says that the first value is that of an AS OF.
	timed    bool
	redacted string
	work     cachedWork
}

// cachedWork is a statement without its values.
type cachedWork interface {
	run(ctx *sql.Context, t *table, values []template.Value, out Sink) (Result, error)
}

func (s *Session) circumstances() circumstances {
	return circumstances{s.engine.catalog.Present().Generation(), s.Login.Generation(), s.GetCurrentDatabase()}
}

// settingChanged forgets the plans, unless the setting is one that is read anew for each statement.
func (c *planCache) settingChanged(name string) {
	clear(c.settings[:])
	switch name {
	case sql.AutoCommitSessionVar, "transaction_isolation", "transaction_read_only", commitMessage:
	default:
		c.plans = nil
	}
}

// runCached reports false if the general path must run the statement.
func (s *Session) runCached(ctx *sql.Context, text string, args []sqltypes.Value, out Sink) (_ Result, done bool, _ error) {
	c := &s.cache
	if c.plans == nil {
		c.plans = map[string]*cachedPlan{}
		_, limited := selectLimit(ctx)
		c.usable = !limited && variable[int8](ctx, planCacheVariable) != 0 && !sql.LoadSqlMode(ctx).ModeEnabled("NO_BACKSLASH_ESCAPES") &&
			ctx.GetCharacterSet() == sql.CharacterSet_utf8mb4
	}
	if control := plainControl(text); control != nil && c.usable && len(args) == 0 {
		s.ClearWarnings()
		st := &statement{request: request{text: text, ast: control}, session: s, kind: controls, cached: true}
		result, err := st.atomically(ctx, func() (Result, error) { return Result{}, st.control(ctx, nil) })
		return result, true, err
	}
	// A miss would use up what SET TRANSACTION said.
	if c.learnable = c.usable && s.next == (nextTransaction{}) && c.split.Split(text, args); !c.learnable {
		return Result{}, false, nil
	}
	p := c.plans[string(c.split.Key)]
	if c.before = s.circumstances(); p == nil || p.circumstances != c.before {
		return Result{}, false, nil
	}
	s.ClearWarnings()
	st := &statement{request: request{text: text}, session: s, kind: p.kind, redacted: p.redacted, started: ctx.QueryTime(), cached: true}
	result, err := st.atomically(ctx, func() (Result, error) { return p.run(ctx, st, c.split.Values, out) })
	switch {
	case err == nil:
		s.path = "cache"
	case st.answered:
	case errors.Is(err, errWide):
		delete(c.plans, string(c.split.Key))
		c.learnable = false
		return Result{}, false, nil
	case errors.Is(err, errMiss), errors.Is(err, errStale):
		return Result{}, false, nil
	}
	return result, true, err
}

func plainControl(text string) ast.Statement {
	is := func(words string) bool { return len(text) == len(words) && strings.EqualFold(text, words) }
	switch {
	case is("begin"), is("start transaction"):
		return &ast.Begin{}
	case is("commit"):
		return &ast.Commit{}
	case is("rollback"):
		return &ast.Rollback{}
	}
	return nil
}

func (p *cachedPlan) run(ctx *sql.Context, st *statement, values []template.Value, out Sink) (Result, error) {
	r := reading{lock: p.lock}
	if p.timed {
		at, err := st.pastTime(ctx, values[0].Text)
		if err != nil || values[0].Kind != template.Text {
			return Result{}, errMiss
		}
		r, values = reading{when: atTime, to: at}, values[1:]
	}
	t, err := st.resolve(ctx, p.database, p.name, r)
	if err != nil || t == nil || t.def != p.def || t.filteredBy != nil {
		return Result{}, errMiss
	}
	if st.phase, t.target = running, p.kind == changes; t.target {
		if err := t.checkChange(ctx); err != nil {
			return Result{}, err
		}
	}
	return p.work.run(ctx, t, values, out)
}

// learn keeps the plan of the statement in hand if the cache can run it, and returns it or nil.
func (st *statement) learn(ctx *sql.Context, node sql.Node) *cachedPlan {
	s := st.session
	c := &s.cache
	if !c.learnable || st.parent != nil || c.plans == nil || len(st.used) == 0 || st.isFiltered() {
		return nil
	}
	c.learnable = false
	l := &learner{ctx: ctx, values: c.split.Values[:len(c.split.Values)/max(c.split.Rows, 1)]}
	p := &cachedPlan{circumstances: c.before, kind: st.kind}
	switch stmt := st.ast.(type) {
	case *ast.Select:
		p.work = l.query(stmt, node)
	case *ast.Insert:
		p.work = l.insert(stmt, node)
	case *ast.Update:
		p.work = l.update(stmt, node)
	case *ast.Delete:
		p.work = l.delete(stmt, node)
	}
	if p.work == nil || l.taken != len(l.values) {
		return nil
	}
	p.database, p.name, p.def, p.lock, p.timed = l.table.database, l.name, l.table.def, l.table.reading.lock, l.timed
	if st.kind == changes {
		p.redacted = st.redactedText()
	}
	for key := range c.plans {
		if len(c.plans) < maxCachedPlans {
			break
		}
		delete(c.plans, key)
	}
	c.plans[string(c.split.Key)] = p
	return p
}

// changed is the result of a statement that wrote rows.
func changed(ctx *sql.Context, ok types.OkResult) Result {
	ctx.GetLastQueryInfo().RowCount.Store(int64(ok.RowsAffected))
	result := Result{Affected: ok.RowsAffected, InsertID: ok.InsertID, ok: &ok}
	if ok.Info != nil {
		result.Info = ok.Info.String()
	}
	return result
}
