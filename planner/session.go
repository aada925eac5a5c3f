package planner

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/planner/budget"
	"github.com/ebbdb/ebb/storage"
)

// Session is one connection's state. It belongs to one goroutine at a time, except for Kill.
type Session struct {
	*sql.BaseSession
	// LoadInfile fetches a file from the client for LOAD DATA LOCAL.
	LoadInfile func(name string) (io.ReadCloser, error)

	// Login is the connection's user. A session without one may do anything.
	Login *grants.Login

	engine     *Engine
	definer    *grants.Login // of the routine that is running
	disconnect func()
	statement  *statement   // the innermost one that is running
	tx         *transaction // nil until something needs one
	next       nextTransaction
	locked     *lockedTables
	asOf       storage.Time // system_time_as_of; 0 for the present
	prepared   map[string]*Prepared
	kept       struct{ count, bytes int } // of prepared statements, the protocol's too
	temporary  map[tableName]*catalog.Table
	// discarded holds dropped temporary tables until no transaction uses them.
	discarded []*storage.Table
	// programs holds what was compiled of a routine, or of a table's triggers.
	programs map[catalog.Object]any

	// judge is the session in which row access policies are evaluated.
	judge *Session

	// variables counts the memory of the user variables.
	variables *budget.Account
	// settingsRead says that no session variable was set since SettingsChanged was asked.
	settingsRead bool

	cache planCache
	// path names the fast path that serves the statement, if any; lastPath, the one before.
	path, lastPath string

	mu      sync.Mutex
	process sql.Process
}

var _ sql.Session = (*Session)(nil)

// NewSession starts a session with a connection's id. KILL CONNECTION calls disconnect, from
// another goroutine.
func (e *Engine) NewSession(id uint32, client sql.Client, disconnect func()) *Session {
	s := e.newSession(id, client)
	s.disconnect = disconnect
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sessions[id] = s
	sql.StatusVariables.IncrementGlobal("Threads_connected", 1)
	return s
}

// newSession makes a session that the process list does not show.
func (e *Engine) newSession(id uint32, client sql.Client) *Session {
	s := &Session{engine: e, BaseSession: sql.NewBaseSessionWithClientServer("", client, id)}
	s.show(sql.ProcessCommandSleep, "", nil)
	return s
}

// SessionOf returns the session of a context that this package made.
func SessionOf(ctx *sql.Context) *Session { return ctx.Session.(*Session) }

// Context returns a context for work on the session's behalf, starting now by the store's clock.
func (s *Session) Context(ctx context.Context) *sql.Context {
	c := sql.NewContext(ctx,
		sql.WithSession(s),
		sql.WithMemoryManager(s.engine.library.MemoryManager),
		sql.WithProcessList(processList{engine: s.engine, viewer: s}),
		sql.WithServices(sql.Services{KillConnection: s.engine.disconnect, LoadInfile: s.LoadInfile}))
	c.SetQueryTime(s.engine.store.Now().UTC().Local())
	return c
}

// SelectDatabase is USE.
func (s *Session) SelectDatabase(ctx context.Context, name string) error {
	_, err := s.Execute(ctx, "USE "+quoteName(name), false, discard{})
	return err
}

// GetCurrentDatabase implements sql.Session. A statement may lend it one while it is bound.
func (s *Session) GetCurrentDatabase() string {
	if s.statement != nil && s.statement.database != "" {
		return s.statement.database
	}
	return s.BaseSession.GetCurrentDatabase()
}

// Status returns the protocol's status flags.
func (s *Session) Status() (flags uint16) {
	if s.tx != nil {
		flags |= mysql.ServerInTransaction
	}
	if s.autocommit() {
		flags |= mysql.ServerStatusAutocommit
	}
	return flags
}

// Reset forgets everything but the user and the current database.
func (s *Session) Reset() {
	s.release()
	database := s.GetCurrentDatabase()
	s.BaseSession = sql.NewBaseSessionWithClientServer("", s.Client(), s.ID())
	s.SetCurrentDatabase(database)
	s.next, s.asOf, s.prepared, s.cache = nextTransaction{}, 0, nil, planCache{}
	s.kept.count, s.kept.bytes = 0, 0
}

// Close rolls back, and releases the session's locks and temporary tables.
func (s *Session) Close() {
	s.release()
	e := s.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.sessions[s.ID()] == s {
		delete(e.sessions, s.ID())
		sql.StatusVariables.IncrementGlobal("Threads_connected", -1)
	}
}

func (s *Session) release() {
	for name := range s.temporary {
		s.dropTemporary(name)
	}
	s.rollback()
	s.unlockTables()
	if s.variables != nil {
		s.variables.Close()
	}
	s.variables, s.settingsRead = nil, false
	if _, err := s.engine.library.LS.ReleaseAll(s.Context(context.Background())); err != nil {
		s.engine.config.Log.Error("release named locks", "connection", s.ID(), "error", err)
	}
}

// Kill ends the running statement, if there is one.
func (s *Session) Kill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process.Kill != nil {
		s.process.Kill()
	}
}

// show publishes what the session is doing.
func (s *Session) show(command sql.ProcessCommand, text string, kill context.CancelFunc) {
	client := s.Client()
	process := sql.Process{
		Connection: s.ID(), User: client.User, Host: client.Address, Database: s.GetCurrentDatabase(),
		Command: command, Query: text, StartedAt: time.Now(), Kill: kill,
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.process = process
}

// processList answers SHOW PROCESSLIST and KILL from the engine's sessions.
type processList struct {
	sql.EmptyProcessList
	engine *Engine
	viewer *Session
}

var _ sql.ProcessList = processList{}

func (l processList) Processes() []sql.Process {
	l.engine.mu.Lock()
	defer l.engine.mu.Unlock()
	processes := make([]sql.Process, 0, len(l.engine.sessions))
	for _, s := range l.engine.sessions {
		s.mu.Lock()
		processes = append(processes, s.process)
		s.mu.Unlock()
	}
	return l.viewer.visibleProcesses(processes)
}

func (l processList) Kill(id uint32) {
	if s := l.engine.session(id); s != nil {
		s.Kill()
	}
}

func (e *Engine) session(id uint32) *Session {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.sessions[id]
}

func (e *Engine) disconnect(id uint32) error {
	s := e.session(id)
	if s == nil || s.disconnect == nil {
		return errors.New("no such connection")
	}
	s.disconnect()
	return nil
}
