package planner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/storage"
)

// maxNesting bounds how deep procedures, functions and triggers may call each other.
const maxNesting = 255

// Sink receives a result set. An error from it ends the statement.
type Sink interface {
	// Columns comes before the rows, and only if the statement has a result set.
	Columns(*sql.Context, sql.Schema) error
	// Row must not keep the row.
	Row(*sql.Context, sql.Row) error
}

// Result is how a statement ended.
type Result struct {
	HasRows            bool
	Affected, InsertID uint64
	Info               string
	// Rest is the text after the first of several statements.
	Rest string

	ok *types.OkResult
}

// request is a parsed statement with the values of its parameters.
type request struct {
	text     string
	ast      ast.Statement
	bindings map[string]sql.Expression
	// extra is a table that only this statement finds in the system database.
	extra sql.Table
	// feed is what STREAM(t) reads.
	feed *feed
	// checked marks a statement that Ebb made from parts whose privileges it has checked.
	checked bool
}

// Execute runs a statement; with multi, the first of several. By the time it returns, the
// statement is committed if it is to be, or undone. Errors are *mysql.SQLError.
func (s *Session) Execute(ctx context.Context, text string, multi bool, out Sink) (Result, error) {
	return s.command(ctx, text, func(ctx *sql.Context) (Result, error) {
		if result, done, err := s.runCached(ctx, text, nil, out); done {
			return result, err
		}
		parsed, err := s.parse(ctx, text, multi)
		if err != nil {
			return Result{}, err
		}
		result, err := s.run(ctx, request{text: parsed.Text, ast: parsed.Statement}, out)
		result.Rest = parsed.Rest
		return result, err
	})
}

// command does one thing that a client asked for, where it can be seen and killed.
func (s *Session) command(parent context.Context, text string, do func(*sql.Context) (Result, error)) (result Result, err error) {
	killable, kill := context.WithCancel(parent)
	s.show(sql.ProcessCommandQuery, text, kill)
	defer func() {
		if r := recover(); r != nil {
			err = s.panicked(r)
		}
		kill()
		s.endFastPaths()
		s.show(sql.ProcessCommandSleep, "", nil)
		if err != nil {
			numbered := MySQLError(err)
			s.Warn(&sql.Warning{Level: "Error", Code: numbered.Num, Message: numbered.Message})
			err = numbered
		}
	}()
	ctx := s.Context(killable)
	sql.IncrementStatusVariable(ctx, "Questions", 1)
	return do(ctx)
}

// panicked logs where, but not what: the value may hold a user's data.
func (s *Session) panicked(r any) error {
	s.engine.config.Log.Error("statement panicked", "connection", s.ID(), "type", fmt.Sprintf("%T", r), "stack", string(debug.Stack()))
	return errInternal
}

// parse gives a nil Statement for text that holds only comments.
func (s *Session) parse(ctx *sql.Context, text string, multi bool) (parser.Parsed, error) {
	parsed, err := s.engine.parser.first(ctx, text, multi, sql.LoadSqlMode(ctx).ParserOptions())
	switch {
	case err == nil:
	case strings.TrimSpace(text) == "":
		err = errEmptyQuery
	case errors.Is(err, ast.ErrEmpty):
		parsed.Statement, err = nil, nil
	default:
		s.ClearWarnings()
	}
	return parsed, err
}

// run takes a statement through its life: implicit commit, planning, execution, and then commit
// or undoing. It plans again if a definition changed before any row was sent.
func (s *Session) run(ctx *sql.Context, r request, out Sink) (_ Result, err error) {
	if s.statement == nil {
		s.forgetWarnings(r.ast)
		var cancel context.CancelFunc
		ctx, cancel = withTimeLimit(ctx, r)
		defer func() {
			if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
				err = context.DeadlineExceeded
			}
			cancel()
		}()
		r.ast = withSelectLimit(ctx, r.ast)
	}
	switch stmt := r.ast.(type) {
	case nil:
		return Result{}, nil
	case *ast.Prepare, *ast.Execute, *ast.Deallocate:
		return s.runNamed(ctx, stmt, out)
	}
	for {
		st := s.newStatement(r)
		result, err := st.attempt(ctx.WithQuery(r.text), out)
		if !errors.Is(sql.UnwrapError(err), errStale) || st.answered || st.enclosed {
			return result, renumber(r.ast, err)
		}
	}
}

func (s *Session) forgetWarnings(stmt ast.Statement) {
	if show, ok := stmt.(*ast.Show); ok && (strings.EqualFold(show.Type, "warnings") || strings.EqualFold(show.Type, "errors")) {
		s.ClearWarningCount()
	} else {
		s.ClearWarnings()
	}
}

// attempt plans and runs the statement once.
func (st *statement) attempt(ctx *sql.Context, out Sink) (Result, error) {
	return st.atomically(ctx, func() (Result, error) {
		if isStoredCall(st.ast) {
			return st.call(ctx, out)
		}
		if file, ok := parser.StatementOf(st.ast).(*parser.RunFile); ok {
			return st.runFile(ctx, file, out)
		}
		node, err := st.plan(ctx)
		if err != nil {
			return Result{}, err
		}
		if result, err := st.runFast(ctx, node, out); !errors.Is(err, errMiss) {
			return result, err
		}
		schema, rows, err := st.start(ctx, node)
		if err != nil {
			return Result{}, err
		}
		return st.deliver(ctx, schema, rows, out)
	})
}

// atomically runs do as the statement: all of its writes stand, or none.
func (st *statement) atomically(ctx *sql.Context, do func() (Result, error)) (result Result, err error) {
	s := st.session
	if err := st.begin(ctx); err != nil {
		return Result{}, err
	}
	s.statement, st.memory.Pool = st, &s.engine.memory
	defer func() {
		defer st.memory.Close()
		if r := recover(); r != nil {
			err = s.panicked(r)
		}
		for _, do := range st.cleanups {
			do()
		}
		if inside, ok := sql.UnwrapError(err).(programError); ok { //nolint:errorlint // Only the outermost counts.
			err = inside.error
		}
		s.statement = st.parent
		err = st.end(ctx, err)
	}()
	return do()
}

func (st *statement) begin(ctx *sql.Context) error {
	s := st.session
	if st.depth > maxNesting {
		return errTooDeep
	}
	if st.kind == defines || st.kind == controls {
		if st.enclosed {
			return errCommitInside
		}
	}
	if st.kind == defines {
		if err := s.commit(ctx); err != nil {
			return err
		}
		if err := s.checkWritable(ctx); err != nil {
			return err
		}
	}
	if st.tx = s.tx; st.tx != nil {
		st.tx.LockTimeout = s.lockTimeout(ctx, st.kind)
		if st.kind != controls && st.kind != calls {
			st.savepoint = st.tx.Savepoint()
		}
	}
	st.catalog = s.engine.catalog.Present()
	return nil
}

// end commits or undoes the statement, which failed if err is not nil.
func (st *statement) end(ctx *sql.Context, err error) error {
	s := st.session
	if err == nil && st.edit != nil {
		err = st.edit.Stage()
	}
	switch {
	case s.tx == nil:
	case err == nil, st.kind == controls:
	case errors.Is(sql.UnwrapError(err), storage.ErrDeadlock):
		// A handler in a stored program may swallow the error, but the transaction is lost.
		s.tx.doomed = err
	case st.kind == calls:
	case st.kind == defines, s.tx != st.tx && !st.enclosed:
		s.rollback()
	default:
		s.tx.RollbackTo(st.savepoint)
	}
	if st.enclosed {
		return err
	}
	if s.tx != nil && s.tx.doomed != nil {
		err = s.tx.doomed
		s.rollback()
	}
	if s.tx != nil && (st.kind == defines || !s.tx.explicit && s.autocommit()) {
		if commitErr := s.commit(ctx); err == nil {
			err = commitErr
		}
	}
	if s.tx != nil {
		s.tx.EndStatement()
	}
	if err == nil {
		for _, do := range st.afterCommit {
			do()
		}
	}
	return err
}

// deliver sends the rows. It reads the first before it announces the columns, so that most errors
// come instead of a result set and not inside one.
func (st *statement) deliver(ctx *sql.Context, schema sql.Schema, rows sql.RowIter, out Sink) (result Result, err error) {
	defer func() {
		if closeErr := rows.Close(ctx); err == nil {
			err = closeErr
		}
	}()
	result.HasRows = hasRows(schema)
	for {
		row, err := rows.Next(ctx)
		if err != nil && !errors.Is(err, io.EOF) {
			return Result{}, err
		}
		if types.IsOkResult(row) {
			ok := types.GetOkResult(row)
			result = Result{Affected: ok.RowsAffected, InsertID: ok.InsertID, ok: &ok}
			if ok.Info != nil {
				result.Info = ok.Info.String()
			}
		}
		if result.HasRows && !st.answered {
			st.answered = true
			if err := out.Columns(ctx, schema); err != nil {
				return Result{}, err
			}
		}
		if err != nil {
			return result, nil
		}
		if result.HasRows {
			if err := out.Row(ctx, row); err != nil {
				return Result{}, err
			}
		}
	}
}

func hasRows(schema sql.Schema) bool { return len(schema) > 0 && !types.IsOkResultSchema(schema) }

type discard struct{}

func (discard) Columns(*sql.Context, sql.Schema) error { return nil }
func (discard) Row(*sql.Context, sql.Row) error        { return nil }
