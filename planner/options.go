package planner

import (
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/storage"
)

func init() {
	handle(defines, nil, alterSchema)
	handle(defines, nil, alterProject)
}

func alterSchema(ctx *sql.Context, stmt *parser.AlterSchema, _ []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	db, err := st.lockDatabase(ctx, stmt.Name)
	if err != nil {
		return nil, err
	}
	altered := *db
	return nil, st.putDatabase(ctx, &altered, &stmt.Clauses)
}

// putDatabase stores a database with what clauses, which may be nil, ask for.
func (st *statement) putDatabase(ctx *sql.Context, db *catalog.Database, c *parser.Clauses) (err error) {
	if c != nil {
		if c.Optimization != "" {
			db.Optimization = optimizationOf(c.Optimization)
		}
		if db.Options, err = st.withOptions(ctx, catalog.DatabaseOptions, db.Options, c.Options); err != nil {
			return err
		}
	}
	return st.edit.Put(db)
}

func alterProject(ctx *sql.Context, stmt *parser.AlterProject, _ []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	if name := st.session.engine.config.Project; !strings.EqualFold(stmt.Name, name) {
		return nil, badPolicy("there is no project %s; this server's is %s", stmt.Name, name)
	}
	return nil, st.changeProject(ctx, func(project *catalog.Project) (err error) {
		project.Options, err = st.withOptions(ctx, catalog.ProjectOptions, project.Options, stmt.Options)
		return err
	})
}

// changeProject gives change a copy, whose maps it must replace and not change.
func (st *statement) changeProject(ctx *sql.Context, change func(*catalog.Project) error) error {
	if err := st.lock(ctx, ""); err != nil {
		return err
	}
	project := *st.catalog.Project()
	if err := change(&project); err != nil {
		return err
	}
	return st.edit.Put(&project)
}

// applyTableOptions asks for the privilege to do by hand what an option will do later.
func (st *statement) applyTableOptions(ctx *sql.Context, def *catalog.Table, list []parser.Option) (err error) {
	before := def.Options
	if def.Options, err = st.withOptions(ctx, catalog.TableOptions, def.Options, list); err != nil {
		return err
	}
	if def.Options[catalog.PartitionExpirationDays] != "" && def.Partitioning == nil {
		return badPolicy("%s needs a table with PARTITION BY; DELETE ROWS n DAYS AFTER column works on any", catalog.PartitionExpirationDays)
	}
	for _, name := range []string{catalog.ExpirationTimestamp, catalog.PartitionExpirationDays} {
		if value := def.Options[name]; def.Created != 0 && value != "" && value != before[name] {
			return grants.Require(ctx, st.catalog.DatabaseByID(def.Database).Name, def.Name, grants.Drop)
		}
	}
	return nil
}

func (st *statement) withOptions(ctx *sql.Context, set catalog.OptionSet, options map[string]string, list []parser.Option) (map[string]string, error) {
	for _, option := range list {
		value, err := st.optionValue(ctx, option)
		if err != nil {
			return nil, err
		}
		if options, err = set.Set(options, option.Name, value); err != nil {
			return nil, err
		}
	}
	return options, nil
}

// optionValue returns nil for NULL.
func (st *statement) optionValue(ctx *sql.Context, option parser.Option) (*string, error) {
	binder := st.session.engine.binder(ctx)
	binder.SetBindingsWithExpr(st.bindings)
	var bound sql.Expression
	if err := catchBindError(func() { bound = binder.BuildScalarWithTable(option.Value.AST, nil) }); err != nil {
		return nil, badPolicy("%s needs a constant value: %v", option.Name, err)
	}
	if contains[*plan.Subquery](ctx, bound) {
		return nil, badPolicy("%s needs a constant value; put the query's result in a variable", option.Name)
	}
	value, err := bound.Eval(ctx, nil)
	if value == nil || err != nil {
		return nil, err
	}
	if option.Name != catalog.ExpirationTimestamp {
		text, _, err := types.ConvertToCollatedString(ctx, value, bound.Type(ctx))
		return &text, err
	}
	at, ok := parseTime(ctx, value, st.timeZone(ctx))
	// A mistyped year must not drop the table at once.
	if now := st.session.engine.store.Now(); !ok || storage.TimeOf(at) <= now {
		return nil, badPolicy("%s takes a time after now, which is %s, and not %s", option.Name, catalog.FormatTime(now, st.timeZone(ctx)), describeValue(value))
	}
	return new(catalog.FormatTime(storage.TimeOf(at), time.UTC)), nil
}
