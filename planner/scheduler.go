package planner

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// scheduler runs MySQL's events, one at a time, by the store's clock.
type scheduler struct {
	engine  *Engine
	cancel  context.CancelFunc
	running sync.WaitGroup
	lastRun sync.Map // of time.Time by catalog.ID

	generation storage.Time
	pending    map[*catalog.Event]time.Time // when each is next due
}

func startScheduler(e *Engine) *scheduler {
	ctx, cancel := context.WithCancel(context.Background())
	s := &scheduler{engine: e, cancel: cancel}
	s.running.Go(func() {
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				s.runDue(ctx)
			}
		}
	})
	return s
}

func (s *scheduler) stop() {
	s.cancel()
	s.running.Wait()
}

func (s *scheduler) runDue(ctx context.Context) {
	e := s.engine
	cat := e.catalog.Present()
	s.reload(cat)
	if len(s.pending) == 0 {
		return
	}
	if _, state, _ := sql.SystemVariables.GetGlobal("event_scheduler"); state != "ON" {
		return
	}
	for event, due := range s.pending {
		if now := e.store.Now().UTC(); !due.After(now) {
			db := database{cat.DatabaseByID(event.Database).Name}
			if err := s.run(ctx, db, event, now); err != nil {
				e.config.Log.Error("event failed", "database", db.name, "event", event.Name, "error", MySQLError(err).Num)
			}
		}
	}
}

// reload follows the catalog. An event that has not changed keeps its time.
func (s *scheduler) reload(cat catalog.Snapshot) {
	if cat.Generation() == s.generation {
		return
	}
	pending := map[*catalog.Event]time.Time{}
	for _, db := range cat.Databases() {
		for _, event := range cat.Events(db.ID) {
			if due, known := s.pending[event]; known {
				pending[event] = due
			} else if definition, err := eventDefinition(event); err == nil && isEnabled(definition) {
				pending[event] = s.firstRun(event, definition)
			}
		}
	}
	s.pending, s.generation = pending, cat.Generation()
}

func (s *scheduler) firstRun(event *catalog.Event, definition sql.EventDefinition) time.Time {
	now := s.engine.store.Now().UTC()
	if definition.HasExecuteAt {
		return definition.ExecuteAt
	}
	// An event runs at its start, which is when it is made unless it says otherwise.
	const grace = 3 * time.Second
	if now.Sub(definition.Starts) < grace && event.Changed.UTC().Sub(definition.Starts) < time.Second {
		return definition.Starts
	}
	next, _, _ := definition.GetNextExecutionTime(now)
	return next
}

func (s *scheduler) run(ctx context.Context, db database, event *catalog.Event, now time.Time) error {
	definition, err := eventDefinition(event)
	if err != nil {
		return err
	}
	if !s.pending[event].IsZero() {
		s.lastRun.Store(event.ID, now)
		err = s.engine.runEvent(ctx, db, definition)
	}
	next, ended, _ := definition.GetNextExecutionTime(now)
	if s.pending[event] = next; ended || definition.HasExecuteAt {
		delete(s.pending, event)
		if retireErr := s.engine.retire(ctx, db, definition); err == nil {
			err = retireErr
		}
	}
	return err
}

// runEvent runs an event's body as its definer.
func (e *Engine) runEvent(parent context.Context, db database, definition sql.EventDefinition) error {
	user, address, _ := strings.Cut(definition.Definer, "`@`")
	s := e.newSession(0, sql.Client{User: strings.Trim(user, "`"), Address: strings.Trim(address, "`")})
	defer s.Close()
	if err := s.logInAsDefiner(definition.Definer); err != nil {
		return err
	}
	_, err := s.command(parent, "", func(ctx *sql.Context) (Result, error) {
		body := &catalog.Routine{Create: "CREATE PROCEDURE body() " + definition.EventBody, SQLMode: definition.SqlMode}
		p, err := s.compileRoutine(ctx, db.name, body)
		if err == nil {
			_, err = p.run(ctx, &host{session: s, out: discard{}}, nil)
		}
		return Result{}, err
	})
	return err
}
