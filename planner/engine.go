// Package planner runs SQL on Ebb's catalog and storage, with go-mysql-server binding, optimizing
// and executing MySQL's statements.
//
// Start with execute.go, the life of a statement, then statement.go and transaction.go. A name
// becomes a table, at a point in time and with a lock mode, in access.go. Rows are read in table.go
// and written in editor.go and writer.go. A definition is changed on a draft (ddl.go, alter.go),
// and the rows are brought in line once, at the end (draft.go). Ebb's own statements are
// registered through extend.go, and errors get their numbers in errors.go.
package planner

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	sqle "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"github.com/dolthub/go-mysql-server/sql/rowexec"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
	"github.com/maypok86/otter/v2"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/folders"
	"github.com/ebbdb/ebb/lake"
	"github.com/ebbdb/ebb/planner/budget"
	"github.com/ebbdb/ebb/planner/vector"
	"github.com/ebbdb/ebb/storage"
	"github.com/ebbdb/ebb/stream"
	"github.com/ebbdb/ebb/ttl"
)

// How many table definitions, and queries of streaming tables, are kept in the engine's form.
const cachedShapes, cachedQueries = 20_000, 1000

// Config holds an Engine's settings.
type Config struct {
	// Project is the catalog's name, the first part of project.database.table.
	Project string
	Log     *slog.Logger
	// Accounts, if not nil, are those that sessions log in to and that definers name.
	Accounts *grants.Accounts
	// FileDir is the one folder that statements may use; empty for none.
	FileDir string
	// QueryMemory is how many bytes all running joins, groups and sorts together may hold; 0 for a default.
	QueryMemory int64
}

// Engine serves sessions on one store. It is safe for concurrent use.
type Engine struct {
	config   Config
	store    *storage.Store
	catalog  *catalog.Catalog
	library  *sqle.Engine
	analyzer *analyzer.Analyzer
	parser   syntax
	// stock builds a node without Ebb's overrides, for the overrides themselves.
	stock         *rowexec.BaseBuilder
	shapes        *otter.Cache[*catalog.Table, *shape]
	streamQueries *otter.Cache[streamQuery, *ast.Select]
	events        *scheduler
	columnar      *vector.Executor
	memory        budget.Pool
	jobs          *ttl.Scheduler
	positions     stream.Positions
	folders       *folders.Tree
	lake          *lake.Publisher

	mu       sync.Mutex
	sessions map[uint32]*Session
}

// Open reads the catalog and starts the background jobs. The store must have been opened with
// codec.SortKey, and must outlive the engine.
func Open(store *storage.Store, config Config) (*Engine, error) {
	config.Project = cmp.Or(config.Project, "main")
	config.QueryMemory = cmp.Or(config.QueryMemory, defaultQueryMemory)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	cat, err := catalog.Open(store)
	if err != nil {
		return nil, err
	}
	defineVariables()
	e := &Engine{
		config:        config,
		store:         store,
		catalog:       cat,
		parser:        newSyntax(config),
		shapes:        otter.Must(&otter.Options[*catalog.Table, *shape]{MaximumSize: cachedShapes}),
		streamQueries: otter.Must(&otter.Options[streamQuery, *ast.Select]{MaximumSize: cachedQueries}),
		sessions:      map[uint32]*Session{},
	}
	overrides := sql.EngineOverrides{Builder: sql.BuilderOverrides{Parser: e.parser}, SchemaFormatter: formatter{sql.DefaultMySQLSchemaFormatter}}
	overrides.CostedIndexScanExpressionFilter = fewRanges{}
	e.analyzer = analyzer.NewBuilder(provider{e}).AddOverrides(overrides).RemoveOnceBeforeRule(selectLimitRule()).Build()
	e.library = sqle.New(e.analyzer, nil)
	e.stock = rowexec.NewBuilder(nil, overrides)
	e.analyzer.Runner, e.analyzer.ExecBuilder.Runner, e.stock.Runner = e, e, e
	e.analyzer.ExecBuilder.PriorityBuilder = overrider{e}
	e.memory.Limit = config.QueryMemory
	e.columnar = e.newExecutor()
	e.analyzer.Catalog.StatsProvider = noStatistics{}
	if err := e.destroyTemporaryTables(); err != nil {
		return nil, err
	}
	if e.positions, err = stream.OpenPositions(store); err != nil {
		return nil, err
	}
	if e.jobs, err = ttl.New(store, cat, jobRunner{e}, config.Log); err != nil {
		return nil, err
	}
	if e.folders, err = folders.Open(store); err != nil {
		return nil, err
	}
	e.folders.OnChange = e.jobs.Keep("folders", e.folders)
	e.lake = lake.New(store, cat, parseType)
	e.jobs.PublishWith(e.lake)
	if err := e.jobs.CatchUp(context.Background()); err != nil {
		return nil, err
	}
	e.jobs.Start()
	e.events = startScheduler(e)
	return e, nil
}

// destroyTemporaryTables removes what a crash left: the stored tables that the catalog lacks.
func (e *Engine) destroyTemporaryTables() error {
	present := e.catalog.Present()
	for _, stored := range e.store.Tables() {
		if present.TableByID(catalog.ID(stored.ID())) == nil {
			if _, err := e.store.Destroy(context.Background(), stored); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close stops the background jobs. Close the sessions first, and the store afterwards.
func (e *Engine) Close() error {
	e.events.stop()
	e.jobs.Stop()
	return nil
}

// Store returns the store that the engine was opened on.
func (e *Engine) Store() *storage.Store { return e.store }

// Catalog returns the definitions.
func (e *Engine) Catalog() *catalog.Catalog { return e.catalog }

// Analyzer returns go-mysql-server's analyzer, whose Catalog holds the accounts.
func (e *Engine) Analyzer() *analyzer.Analyzer { return e.analyzer }
