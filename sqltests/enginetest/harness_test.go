package enginetest

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	suite "github.com/dolthub/go-mysql-server/enginetest"
	"github.com/dolthub/go-mysql-server/enginetest/scriptgen/setup"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"github.com/dolthub/go-mysql-server/sql/planbuilder"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/planner"
	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
)

// harness gives each of the suite's engines a store of its own, in memory.
type harness struct {
	sealed  bool
	scripts []setup.SetupScript
	engine  *engine
	session *planner.Session
}

var (
	_ suite.IndexHarness            = (*harness)(nil)
	_ suite.ForeignKeyHarness       = (*harness)(nil)
	_ suite.KeylessTableHarness     = (*harness)(nil)
	_ suite.TransactionHarness      = (*harness)(nil)
	_ suite.SkippingHarness         = (*harness)(nil)
	_ suite.ResultEvaluationHarness = (*harness)(nil)
)

func (*harness) SupportsNativeIndexCreation() bool { return true }
func (*harness) SupportsForeignKeys() bool         { return true }
func (*harness) SupportsKeylessTables() bool       { return true }

func (h *harness) Setup(scripts ...[]setup.SetupScript) { h.scripts = slices.Concat(scripts...) }

func (h *harness) NewEngine(t *testing.T) (suite.QueryEngine, error) {
	t.Helper()
	store, err := storage.Open(storage.Options{Dir: "data", FS: vfs.NewMem(), SortKey: codec.SortKey, SealEveryCommit: h.sealed, Memory: 64 << 20})
	if err != nil {
		return nil, err
	}
	opened, err := planner.Open(store, planner.Config{Log: slog.New(slog.NewTextHandler(os.Stderr, nil))})
	if err != nil {
		return nil, err
	}
	if err := sql.SystemVariables.AssignValues(suiteSettings); err != nil {
		return nil, err
	}
	e := &engine{Engine: opened, standIns: map[sql.Session]*planner.Session{}}
	h.engine, h.session = e, nil
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
	})
	scripts := h.scripts
	if len(scripts) == 0 {
		scripts = setup.MydbData
	}
	ctx := suite.NewContext(h)
	for _, statement := range slices.Concat(scripts...) {
		if _, _, _, err := e.Query(ctx, statement); err != nil {
			return nil, errors.Join(errors.New(statement), err)
		}
	}
	h.session.Close()
	h.session, e.sessions = nil, nil
	return e, nil
}

func (h *harness) NewSession() *sql.Context {
	h.session = nil
	return h.NewContext()
}

func (h *harness) NewContext() *sql.Context {
	if h.engine == nil {
		return sql.NewEmptyContext()
	}
	if h.session == nil {
		h.session = h.engine.newSession()
	}
	ctx := h.session.Context(context.Background())
	ctx.SetQueryTime(sql.Now())
	return ctx
}

type engine struct {
	*planner.Engine
	sessions []*planner.Session
	// standIns serve the sessions that the suite makes without asking.
	standIns map[sql.Session]*planner.Session
	closed   bool
}

// suiteSettings are go-mysql-server's defaults, which the suite was written for, in place of MySQL's.
var suiteSettings = map[string]any{
	"collation_server": sql.Collation_Default.Name(), "collation_connection": sql.Collation_Default.Name(), "collation_database": sql.Collation_Default.Name(),
	"cte_max_recursion_depth": 10_000, // One script recurses deeper than MySQL allows by default.
}

func (e *engine) newSession() *planner.Session {
	s := e.NewSession(uint32(len(e.sessions)+1), sql.Client{User: "root", Address: "localhost"}, nil)
	e.sessions = append(e.sessions, s)
	return s
}

// IsServerBacked tells the suite to judge answers, and not the shape of plans.
func (*engine) IsServerBacked() bool { return true }

func (e *engine) EngineAnalyzer() *analyzer.Analyzer       { return e.Analyzer() }
func (e *engine) EngineEventScheduler() sql.EventScheduler { return nil }

func (e *engine) Query(ctx *sql.Context, query string) (sql.Schema, sql.RowIter, *sql.QueryFlags, error) {
	return e.QueryWithBindings(ctx, query, nil, nil, nil)
}

func (e *engine) QueryWithBindings(ctx *sql.Context, query string, parsed ast.Statement, bindings map[string]ast.Expr, flags *sql.QueryFlags) (sql.Schema, sql.RowIter, *sql.QueryFlags, error) {
	if strings.TrimSpace(query) == "" {
		query = "/* MySQL refuses an empty query, but not a comment. */"
	}
	if marks := strings.Count(query, "?"); marks > 0 && len(bindings) > marks {
		return nil, nil, nil, errors.New("the wire protocol cannot send more values than there are parameters")
	}
	if _, ours := ctx.Session.(*planner.Session); !ours {
		if e.standIns[ctx.Session] == nil {
			e.standIns[ctx.Session] = e.newSession()
		}
		ctx = e.standIns[ctx.Session].Context(ctx)
	}
	return e.Engine.QueryWithBindings(ctx, query, parsed, bindings, flags)
}

func (e *engine) PrepareQuery(ctx *sql.Context, query string) (sql.Node, error) {
	node, _, _, _, err := planbuilder.New(ctx, e.Analyzer().Catalog, nil).Parse(query, nil, false)
	return node, err
}

func (e *engine) AnalyzeQuery(ctx *sql.Context, query string) (sql.Node, error) {
	node, _, _, flags, err := planbuilder.New(ctx, e.Analyzer().Catalog, nil).Parse(query, nil, false)
	if err != nil {
		return nil, err
	}
	return e.Analyzer().Analyze(ctx, node, nil, flags)
}

// Close also checks what the suite left in the store.
func (e *engine) Close() error {
	if e.closed {
		return nil
	}
	e.closed = true
	for _, s := range e.sessions {
		s.Close()
	}
	return errors.Join(e.Engine.Close(), e.Store().Check(context.Background()), e.Store().Close())
}
