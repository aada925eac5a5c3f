package planner

import (
	"maps"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/system"
	"github.com/ebbdb/ebb/storage"
)

func init() {
	addProcedure(sql.ExternalStoredProcedureDetails{Name: "advance_clock", Function: advanceClock})
	addProcedure(sql.ExternalStoredProcedureDetails{Name: "run_maintenance", Function: runMaintenance})
	addProcedure(sql.ExternalStoredProcedureDetails{Name: "allow_fail_safe_recovery", Function: allowRecovery})
	handle(defines, system.Schema("", "", system.Column{Name: "path", Type: system.Text}, system.Column{Name: "bytes", Type: system.Number}), vacuum)
	handle(defines, textColumns("Table", "Op", "Msg_type", "Msg_text"), optimize)
	handle(defines, nil, reorg)
	addFunctions(sql.Function2{Name: daysForTargetName, Fn: func(_ *sql.Context, target, window sql.Expression) sql.Expression {
		return &daysForTarget{expression.BinaryExpressionStub{LeftChild: target, RightChild: window}}
	}})
}

// startProcedure checks a call of a procedure that commits by itself.
func startProcedure(ctx *sql.Context, database, table string, needed grants.Privilege) (*statement, error) {
	st := statementOf(ctx)
	if st.enclosed {
		return nil, errCommitInside
	}
	return st, grants.Require(ctx, database, table, needed)
}

func advanceClock(ctx *sql.Context, length string) (sql.RowIter, error) {
	st, err := startProcedure(ctx, "", "", grants.Super)
	if err != nil {
		return nil, err
	}
	e := st.session.engine
	if !e.store.Simulated() {
		return nil, badPolicy("this server runs on the real clock; advance_clock needs a data folder started with --simulated-clock")
	}
	by, err := catalog.ParseDuration(length)
	if err != nil {
		return nil, err
	}
	return nil, e.jobs.Advance(ctx, by)
}

func runMaintenance(ctx *sql.Context, qualified string) (sql.RowIter, error) {
	e := SessionOf(ctx).engine
	name, err := e.parser.TableName(qualified)
	if err != nil {
		return nil, err
	}
	if name.Database, err = databaseNamed(ctx, name.Database); err != nil {
		return nil, err
	}
	st, err := startProcedure(ctx, name.Database, name.Name, grants.Alter)
	if err != nil {
		return nil, err
	}
	def, _, err := st.baseTable(ctx, name)
	if err != nil {
		return nil, err
	}
	return nil, e.jobs.Maintain(ctx, def.ID)
}

// allowRecovery opens a database's fail-safe to CLONE and COPY for a time. A length of 0 closes it.
func allowRecovery(ctx *sql.Context, database, length string) (sql.RowIter, error) {
	st, err := startProcedure(ctx, "", "", grants.Super)
	if err != nil {
		return nil, err
	}
	lasts, err := catalog.ParseDuration(length)
	if err != nil {
		return nil, err
	}
	if st.catalog.Database(database) == nil && st.catalog.DroppedDatabase(database) == nil {
		return nil, sql.ErrDatabaseNotFound.New(database)
	}
	e := st.session.engine
	now := e.store.Now()
	defining := &statement{session: st.session, kind: defines, parent: st, phase: running}
	_, err = defining.atomically(ctx, func() (Result, error) {
		// The entry comes first, so that no access goes unlogged.
		if err := e.jobs.RecordRecovery(database, ctx.Client().User, now.Add(lasts)); err != nil {
			return Result{}, err
		}
		return Result{}, defining.changeProject(ctx, func(project *catalog.Project) error {
			project.Recoveries = maps.Collect(maps.All(project.Recoveries))
			project.Recoveries[strings.ToLower(database)] = now.Add(lasts)
			maps.DeleteFunc(project.Recoveries, func(_ string, until storage.Time) bool { return until <= now })
			return nil
		})
	})
	return nil, err
}

// vacuum lists the files that it removes.
func vacuum(ctx *sql.Context, stmt *parser.Vacuum, _ []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	def, _, err := st.baseTable(ctx, stmt.Table)
	if err != nil {
		return nil, err
	}
	jobs := st.session.engine.jobs
	files, err := jobs.DueFiles(def.ID)
	if err == nil && !stmt.DryRun {
		err = jobs.Vacuum(ctx, def.ID)
	}
	rows := make([]sql.Row, len(files))
	for i, file := range files {
		rows[i] = sql.Row{file.Path, file.Bytes}
	}
	return sql.RowsToRowIter(rows...), err
}

// optimize answers as MySQL does.
func optimize(ctx *sql.Context, stmt *parser.Optimize, _ []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	var rows []sql.Row
	for _, name := range stmt.Tables {
		def, database, err := st.baseTable(ctx, name)
		if err != nil {
			return nil, err
		}
		if err := st.session.engine.jobs.Optimize(def.ID); err != nil {
			return nil, err
		}
		rows = append(rows, sql.Row{database + "." + def.Name, "optimize", "status", "OK"})
	}
	return sql.RowsToRowIter(rows...), nil
}

func reorg(ctx *sql.Context, stmt *parser.Reorg, _ []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	def, _, err := st.baseTable(ctx, stmt.Table)
	if err != nil {
		return nil, err
	}
	return nil, st.session.engine.jobs.Purge(def.ID)
}

const daysForTargetName = "ttl_days_for_target"

type daysForTarget struct {
	expression.BinaryExpressionStub
}

var _ sql.FunctionExpression = (*daysForTarget)(nil)

func (*daysForTarget) FunctionName() string { return daysForTargetName }
func (*daysForTarget) Description() string {
	return "returns the longest policy that erases a row within so many days"
}
func (*daysForTarget) Type(*sql.Context) sql.Type { return types.Int64 }

func (f *daysForTarget) String() string {
	return daysForTargetName + "(" + f.LeftChild.String() + "," + f.RightChild.String() + ")"
}

func (*daysForTarget) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return &daysForTarget{expression.BinaryExpressionStub{LeftChild: children[0], RightChild: children[1]}}, nil
}

func (f *daysForTarget) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	var days [2]float64
	for i, arg := range f.Children() {
		value, err := arg.Eval(ctx, row)
		if value == nil || err != nil {
			return nil, err
		}
		if value, _, err = types.Float64.Convert(ctx, value); err != nil {
			return nil, err
		}
		days[i], _ = value.(float64)
	}
	return catalog.DaysForTarget(days[0], days[1])
}
