package planner

import (
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/planbuilder"
	"github.com/dolthub/go-mysql-server/sql/rowexec"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/budget"
	"github.com/ebbdb/ebb/storage"
)

// kind sorts statements by what they mean for the transaction.
type kind uint8

const (
	describes    kind = iota // SHOW and the like
	reads                    // SELECT, SET, EXPLAIN
	changes                  // INSERT, UPDATE, DELETE, LOAD DATA
	calls                    // CALL: the procedure's statements each stand alone
	controls                 // BEGIN, COMMIT, SAVEPOINT, LOCK TABLES
	defines                  // commits before and after itself
	definesLocal             // makes or drops a temporary table, and commits nothing
)

func kindOf(stmt ast.Statement) kind {
	switch stmt := stmt.(type) {
	case ast.SelectStatement, *ast.Set, *ast.Explain:
		return reads
	case *ast.Insert, *ast.Update, *ast.Delete, *ast.Load:
		return changes
	case *ast.Call:
		return calls
	case *ast.Flush:
		if stmt.Option != nil && stmt.Option.ReadLock {
			return controls
		}
	case *ast.Begin, *ast.Commit, *ast.Rollback, *ast.Savepoint, *ast.RollbackSavepoint, *ast.ReleaseSavepoint,
		*ast.LockTables, *ast.UnlockTables:
		return controls
	case *ast.DDL:
		if stmt.Temporary {
			return definesLocal
		}
		return defines
	case *ast.AlterTable, *ast.DBDDL, *ast.CreateUser, *ast.RenameUser, *ast.DropUser, *ast.CreateRole, *ast.DropRole,
		*ast.GrantPrivilege, *ast.GrantRole, *ast.GrantProxy, *ast.RevokePrivilege, *ast.RevokeRole, *ast.RevokeProxy:
		return defines
	case ast.InjectedStatement:
		return handlerOf(parser.StatementOf(stmt)).kind
	}
	return describes
}

// phase is how far a statement has come. go-mysql-server asks a table the same questions for
// different ends, and the phase tells them apart.
type phase uint8

const (
	binding    phase = iota
	optimizing       // only stored indexes show, and no foreign keys, triggers or procedures
	drafting         // tables show their drafts, and no rows
	running
)

// statement is the state of one attempt at a statement.
type statement struct {
	request
	session *Session
	kind    kind
	phase   phase
	started time.Time
	flags   *sql.QueryFlags

	parent *statement // the statement whose stored program runs this one
	depth  int
	// enclosed says that a trigger or function runs this statement, as part of its caller's.
	enclosed bool

	tx        *transaction // as the statement found it
	savepoint storage.Savepoint
	answered  bool // the client has been sent columns

	catalog    catalog.Snapshot
	database   string   // if set, stands in for the current database
	viewHome   database // of the view that is about to be parsed
	expansions int      // of views, so far
	portion    *portion
	zone       *time.Location
	past       pastState
	used       []*access
	writers    map[catalog.ID]*rowWriter
	redacted   string
	cached     bool // run by the plan cache, with no syntax tree
	loader     *loader
	memory     budget.Account

	// step and offset are those of automatic values, once step is not 0.
	step, offset uint64

	edit        *catalog.Edit
	drafts      []*draft
	afterCommit []func()
	cleanups    []func()
}

func (s *Session) newStatement(r request) *statement {
	st := &statement{request: r, session: s, kind: kindOf(r.ast), parent: s.statement}
	if p := st.parent; p != nil {
		st.depth, st.enclosed = p.depth+1, p.enclosed || p.kind != calls
	}
	return st
}

// statementOf returns the running statement, or one for reading the catalog outside of any.
func statementOf(ctx *sql.Context) *statement {
	s := SessionOf(ctx)
	if s.statement != nil {
		return s.statement
	}
	return &statement{session: s, catalog: s.engine.catalog.Present()}
}

// queries reports whether the statement is about rows and not about definitions.
func (st *statement) queries() bool {
	return st.kind == reads || st.kind == changes || st.kind == calls
}

// optimizesQuery reports whether go-mysql-server would enforce or parse the foreign keys, triggers
// and procedures that it asks for now. It is told of none, since Ebb runs them itself.
func (st *statement) optimizesQuery() bool { return st.phase == optimizing && st.queries() }

func (e *Engine) binder(ctx *sql.Context) *planbuilder.Builder {
	return planbuilder.New(ctx, e.analyzer.Catalog, nil)
}

// bind checks privileges and resolves the statement's names.
func (st *statement) bind(ctx *sql.Context) (node sql.Node, err error) {
	e := st.session.engine
	st.started = ctx.QueryTime()
	if err := st.authorize(ctx); err != nil {
		return nil, err
	}
	st.dropGeneratedValues(ctx)
	binder := e.binder(ctx)
	if len(st.bindings) > 0 {
		binder.SetBindingsWithExpr(st.bindings)
	}
	if ctx.GetCurrentDatabase() == "" {
		// The binder wants a current database even if every name has its own.
		st.database = firstDatabase(st.ast)
	}
	if ddl, ok := st.ast.(*ast.DDL); ok && ddl.TriggerSpec != nil {
		binder.TriggerCtx().LoadOnly = true // The body is not go-mysql-server's to run.
	}
	node, st.flags, err = binder.BindOnly(withoutExpressionIndexes(st.ast), st.text, nil)
	st.database = ""
	if kill, ok := node.(*plan.Kill); ok && err == nil {
		err = st.authorizeKill(kill)
	}
	return node, err
}

func firstDatabase(stmt ast.Statement) string {
	if renames := renamesOf(stmt); len(renames) > 0 {
		return renames[0].FromTables[0].DbQualifier.String()
	} else if ddl, ok := stmt.(*ast.DDL); ok && ddl.ViewSpec != nil {
		return ddl.ViewSpec.ViewName.DbQualifier.String()
	} else if analyze, ok := stmt.(*ast.Analyze); ok && len(analyze.Tables) > 0 {
		return analyze.Tables[0].DbQualifier.String()
	}
	return ""
}

// plan returns the statement's plan, ready to start.
func (st *statement) plan(ctx *sql.Context) (sql.Node, error) {
	node, err := st.bind(ctx)
	if err != nil || st.kind == controls || runsAsBound(st.ast, node) {
		return node, err
	}
	if node, err = st.beforeOptimizing(ctx, node); err != nil {
		return nil, err
	}
	st.phase = optimizing
	node, err = st.session.engine.analyzer.Analyze(ctx, node, nil, st.flags)
	st.database = ""
	if err != nil {
		return nil, err
	}
	return st.rewrite(ctx, node)
}

// start begins to run a plan.
func (st *statement) start(ctx *sql.Context, node sql.Node) (schema sql.Schema, rows sql.RowIter, err error) {
	st.phase = running
	switch st.kind {
	case controls:
		if _, all := st.ast.(*ast.Flush); all {
			return nil, sql.RowsToRowIter(), st.lockAllTables(ctx)
		}
		return nil, sql.RowsToRowIter(), st.control(ctx, node)
	case defines, definesLocal:
		if _, own := st.ast.(ast.InjectedStatement); !own {
			ok, err := st.define(ctx, node)
			ctx.GetLastQueryInfo().RowCount.Store(int64(ok.RowsAffected))
			return types.OkResultSchema, sql.RowsToRowIter(sql.Row{ok}), err
		}
	case changes:
		if err := st.openViews(ctx, node); err != nil {
			return nil, nil, err
		}
	}
	if set, ok := st.ast.(*ast.Set); ok {
		if handled, err := st.session.setNextTransaction(set); handled || err != nil {
			return types.OkResultSchema, sql.RowsToRowIter(sql.Row{types.OkResult{}}), err
		}
	}
	if plan.NodeRepresentsSelect(ctx, node) {
		sql.IncrementStatusVariable(ctx, "Com_select", 1)
	}
	if st.queries() && !st.cached {
		if node, err = st.forRowEngine(ctx, node); err != nil {
			return nil, nil, err
		}
	}
	if rows, err = st.session.engine.analyzer.ExecBuilder.Build(ctx, node, nil); err != nil {
		return nil, nil, err
	}
	if rows, schema, err = rowexec.FinalizeIters(ctx, node, st.flags, rows); schema == nil {
		schema = node.Schema(ctx)
	}
	return schema, rows, err
}

// catchBindError runs a method of the binder that reports its errors by panicking.
func catchBindError(bind func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case interface{ RuntimeError() }:
			panic(r)
		case error:
			err = r
		default:
			panic(r)
		}
	}()
	bind()
	return nil
}
