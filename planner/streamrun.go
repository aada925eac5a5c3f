package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/system"
	"github.com/ebbdb/ebb/storage"
	"github.com/ebbdb/ebb/stream"
)

func init() { handle(defines, nil, refreshStream) }

// feed is what STREAM(source) reads in one run of a streaming table's query.
type feed struct {
	// commits are those of the table of, whose new rows are read. Without them, it is the source's rows at the time at.
	commits []storage.Commit
	of      catalog.ID
	at      storage.Time
	// source and skipsChanges are what the query asks for.
	source       *catalog.Table
	skipsChanges bool
}

var errSourceGone = badPolicy("the table that this stream followed was dropped, renamed or restored together with it")

// streamed is the table that STREAM(name) reads.
func (st *statement) streamed(ctx *sql.Context, database, name string, r reading) (sql.Table, bool, error) {
	f := st.feed
	if c := parser.ClausesOf(st.ast); c != nil && c.Streaming != nil {
		f = &feed{} // Only its columns are wanted.
	} else if f == nil {
		return nil, false, badPolicy("STREAM(%s) belongs in CREATE STREAMING TABLE; table_changes reads a table's changes", name)
	}
	t, err := st.resolve(ctx, database, name, reading{})
	if t == nil || err != nil {
		return nil, false, cmp.Or(err, error(sql.ErrTableNotFound.New(name)))
	}
	f.source, f.skipsChanges, f.at = t.def, r.when == asAdditions, st.catalog.Time()
	if f.commits == nil {
		t.reading, t.streamed = reading{when: atTime, to: f.at}, true
		return t, true, nil
	}
	if t.def.ID != f.of {
		return nil, false, errSourceGone
	}
	reader, err := st.newChangeReader(ctx, t.def, t.def, f.commits)
	if err != nil {
		return nil, false, err
	}
	reader.Wanted, reader.additionsOnly = stream.AddsRows, true
	return system.NewTable(system.Schema(database, name, reader.columns()...), func(r system.Reading, emit func(sql.Row) bool) error {
		return reader.each(r, func(_ *storage.Commit, _, added sql.Row) bool { return emit(added) })
	}), true, nil
}

func (s *Session) parseStream(ctx *sql.Context, text string) (*ast.Select, error) {
	parsed, err := s.parse(ctx, text, false)
	if err != nil {
		return nil, err
	}
	if parsed.Params > 0 {
		return nil, badPolicy("a streaming table's query is stored, so it takes no placeholder")
	}
	if query, ok := parsed.Statement.(*ast.Select); ok && query.Into == nil {
		return query, nil
	}
	return nil, errNoAppending
}

// streamQuery names a streaming table's parsed query.
type streamQuery struct {
	table catalog.ID
	catalog.StoredQuery
}

// pump runs a streaming table's query on a feed, and adds what it gives.
func (st *statement) pump(ctx *sql.Context, def *catalog.Table, f *feed) error {
	s := st.session
	sh, err := newShape(def, st.catalog.DatabaseByID(def.Database).Name, false)
	if err := cmp.Or(err, grants.Require(ctx, sh.database, def.Name, grants.Insert)); err != nil {
		return err
	}
	// A stream runs one batch at a time, so its tree is in one goroutine's hands.
	key := streamQuery{def.ID, def.Stream.Query}
	query, known := s.engine.streamQueries.GetIfPresent(key)
	if !known {
		if query, err = s.parseStream(ctx, key.Text); err != nil {
			return err
		}
		s.engine.streamQueries.Set(key, query)
	}
	_, err = s.run(ctx, request{text: def.Stream.Query.Text, ast: query, feed: f}, &streamSink{statement: st, shape: sh})
	return err
}

type streamSink struct {
	statement *statement
	shape     *shape
	*filler
}

func (k *streamSink) Columns(ctx *sql.Context, schema sql.Schema) (err error) {
	for _, name := range k.shape.def.Stream.Columns {
		if schema.IndexOfColName(name) < 0 {
			return badPolicy("the query has lost the column %s; CREATE OR REFRESH STREAMING TABLE takes the new columns", name)
		}
	}
	if k.filler, err = k.statement.newFiller(ctx, k.shape, schema); err == nil {
		k.writer.gate = nil // The table's own policies are for its readers.
	}
	return err
}

func (k *streamSink) Row(ctx *sql.Context, row sql.Row) error { return k.add(ctx, row) }

// takePresent fills an empty streaming table from its source's present rows, and returns that source.
func (st *statement) takePresent(ctx *sql.Context, def *catalog.Table) (catalog.ID, error) {
	e, tx, f := st.session.engine, st.session.tx.Tx, &feed{}
	if err := st.pump(ctx, def, f); err != nil {
		return 0, err
	}
	version, err := tx.VersionAt(ctx, e.store.Table(f.source.StoredID()), f.at)
	return f.source.ID, cmp.Or(err, e.positions.Change(ctx, tx, def.ID, func(p *stream.Position) error {
		*p = stream.Position{Version: version}
		return nil
	}))
}

// takeBatch moves a streaming table on by some commits, and returns the version that it has reached.
func (st *statement) takeBatch(ctx *sql.Context, def *catalog.Table) (reached int64, err error) {
	e, tx := st.session.engine, st.session.transaction(ctx).Tx
	// Like REFRESH … FULL, it locks the table before the position.
	if _, err := tx.Write(ctx, e.store.Table(def.StoredID())); err != nil {
		return 0, err
	}
	if st.edit == nil && e.catalog.Present().TableByID(def.ID) != def {
		return 0, errStale
	}
	source := st.catalog.TableByID(def.Stream.Source)
	if !st.catalog.Live(source) {
		return 0, errSourceGone
	}
	err = e.positions.Change(ctx, tx, def.ID, func(p *stream.Position) error {
		commits, err := stream.Next(ctx, tx, e.store.Table(source.StoredID()), source.Name, p.Version, def.Stream.SkipChanges)
		if first := slices.IndexFunc(commits, func(c storage.Commit) bool { return stream.AddsRows(&c) }); first >= 0 {
			if err = st.retention(source).Check(source.Name, commits[first].At, st.timeZone(ctx)); err != nil {
				return fmt.Errorf("the stream fell out of its source's window: %w", err)
			}
			err = st.pump(ctx, def, &feed{commits: commits, of: source.ID})
		}
		*p = stream.Position{Version: p.Version + int64(len(commits))}
		reached = p.Version
		return err
	})
	return reached, err
}

// visibleVersion returns a table's latest version whose commit has been acknowledged, or 0 if there is no such table.
func (e *Engine) visibleVersion(ctx context.Context, id catalog.ID) (version int64, _ error) {
	stored := e.store.Table(storage.TableID(id))
	if stored == nil {
		return 0, nil
	}
	tx := e.store.Begin()
	defer tx.Rollback()
	err := tx.History(ctx, stored, func(c storage.Commit) bool {
		version = c.Version
		return false
	})
	return version, err
}

// catchUp takes batches until they reach the version that the source had at the start.
func (e *Engine) catchUp(ctx context.Context, source catalog.ID, take func() (reached int64, _ error)) error {
	goal, err := e.visibleVersion(ctx, source)
	for reached := int64(-1); reached < goal && err == nil; {
		reached, err = take()
	}
	return err
}

// asCreator runs work as one statement of a streaming table's creator, and commits it. If that fails, it records why the stream has stopped.
func (e *Engine) asCreator(parent context.Context, def *catalog.Table, k kind, wait bool, work func(*sql.Context, *statement) error) error {
	s, ctx, err := e.sessionFor(parent, def.Stream.Query)
	if err == nil {
		defer s.Close()
		err = s.runJob(ctx, k, parser.Redact(def.Stream.Query.Text), wait, work)
	}
	if err == nil || parent.Err() != nil || errors.Is(err, storage.ErrLockTimeout) || errors.Is(err, storage.ErrRebuilt) || errors.Is(err, storage.ErrDeadlock) {
		return err
	}
	number, reason, isNew := int64(MySQLError(err).Num), stopReason(err), false
	tx := e.store.Begin()
	defer tx.Rollback()
	tx.LockTimeout = 0
	saveErr := e.positions.Change(parent, tx, def.ID, func(p *stream.Position) error {
		// The text names times that move on, so only its number tells a new reason.
		if isNew = p.StopNumber != number; isNew {
			p.StopNumber, p.Stopped = number, reason.Error()
		}
		return nil
	})
	if saveErr == nil && isNew {
		if _, saveErr = tx.Commit(storage.Author{}); saveErr == nil {
			e.jobs.RecordStop(def.ID, reason)
		}
	}
	return err
}

// stopReason leaves out any message that may quote a row, as it is stored and shown to others.
func stopReason(err error) error {
	failure := MySQLError(err)
	const firstOwnNumber, noDefiner = 50000, 1449
	message := "a row could not be taken; REFRESH STREAMING TABLE tells the table's creator why"
	if failure.Num > firstOwnNumber || slices.Contains([]int{
		errTableDenied, mysql.ERDBAccessDenied, mysql.ERNoSuchTable, mysql.ERBadDb, mysql.ERBadFieldError, noDefiner,
	}, failure.Num) {
		message = failure.Message
	}
	if failure.Num > firstOwnNumber {
		message += ". REFRESH STREAMING TABLE … FULL starts again from the source's present rows"
	}
	return fmt.Errorf("error %d: %s", failure.Num, message)
}

func (e *Engine) takeBatch(ctx context.Context, def *catalog.Table, wait bool) (reached int64, _ error) {
	err := e.asCreator(ctx, def, changes, wait, func(ctx *sql.Context, st *statement) (err error) {
		reached, err = st.takeBatch(ctx, def)
		return err
	})
	return reached, err
}

func (j jobRunner) Stream(ctx context.Context, def *catalog.Table) (behind bool, _ error) {
	reached, err := j.engine.takeBatch(ctx, def, false)
	if err != nil {
		return false, err
	}
	latest, err := j.engine.visibleVersion(ctx, def.Stream.Source)
	return reached < latest, err
}

func refreshStream(ctx *sql.Context, stmt *parser.RefreshStream, _ []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	s, e := st.session, st.session.engine
	def, _, err := st.baseTable(ctx, stmt.Table)
	switch {
	case err != nil:
		return nil, err
	case def.Stream == nil:
		return nil, badPolicy("%s is no streaming table", def.Name)
	case stmt.Full:
		if err := s.checkWhole(def); err != nil {
			return nil, err
		}
		err = e.asCreator(ctx, def, defines, true, func(ctx *sql.Context, st *statement) error { return st.restartStream(ctx, def) })
	default:
		err = e.catchUp(ctx, def.Stream.Source, func() (int64, error) { return e.takeBatch(ctx, def, true) })
	}
	switch {
	case err == nil:
		e.jobs.ResumeStream(def.ID)
	case errors.Is(err, storage.ErrRebuilt):
		err = errStale
	case s.Login.On(grants.Object{})&grants.Super == 0 && s.Login.Account.String() != def.Stream.Query.Creator:
		err = numbered(MySQLError(err).Num, "%v", stopReason(err))
	}
	return nil, err
}

// restartStream follows whichever table has the source's name now.
func (st *statement) restartStream(ctx *sql.Context, def *catalog.Table) error {
	if err := st.lockDefinition(ctx, def); err != nil {
		return err
	}
	w, err := st.session.tx.Write(ctx, st.session.engine.store.Table(def.StoredID()))
	if err != nil {
		return err
	}
	if _, err := w.Truncate(ctx); err != nil {
		return err
	}
	source, err := st.takePresent(ctx, def)
	if err != nil || source == def.Stream.Source {
		return err
	}
	def = def.Clone()
	def.Stream = new(*def.Stream)
	def.Stream.Source, def.Sources = source, append(slices.Clip(def.Sources), source)
	return st.putTable(def)
}
