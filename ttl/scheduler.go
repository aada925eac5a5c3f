// Package ttl does on time what the catalog's rules ask for: it deletes expired rows, drops expired
// partitions and tables, and erases what has passed its deadline.
//
// Start with scheduler.go. Each kind of job has a lane (lane.go), which visits a table when its next
// deadline comes or after it has changed, so an idle table costs nothing. rule.go decides which
// rows have expired, expire.go deletes them, and erase.go takes their bytes off the disk.
// Alerts (alert.go), streaming tables (stream.go) and publishing (publish.go) use the same lanes.
package ttl

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/lake"
	"github.com/ebbdb/ebb/storage"
)

// User is who a table's history names for the scheduler's commits.
const User = "auto-ttl"

// ErrProtected is how a Statement reports a row that a foreign key keeps.
var ErrProtected = errors.New("a foreign key protects the row")

// Executor runs the statements that need SQL's rules. None of them may wait for a lock.
type Executor interface {
	// Delete runs work as one statement of User's and commits it. text describes it in the history.
	Delete(ctx context.Context, def *catalog.Table, text string, work func(Statement) error) error
	// Drop drops the table, unless def is no longer its definition.
	Drop(ctx context.Context, def *catalog.Table) error
	// Stream moves a streaming table on by one batch. If that fails, it records why.
	Stream(ctx context.Context, def *catalog.Table) (behind bool, _ error)
	// Exists reports whether an alert's query returns a row.
	Exists(ctx context.Context, alert *catalog.Alert) (bool, error)
}

// Statement deletes rows of one table.
type Statement struct {
	Tx     *storage.Tx
	Writer *storage.Writer
	// Cascade deletes one row and follows its foreign keys, or changes nothing. It is nil if no key refers to the table.
	Cascade func(storage.Row) error
}

// Scheduler runs the background jobs of one store.
type Scheduler struct {
	store    *storage.Store
	catalog  *catalog.Catalog
	executor Executor
	log      *slog.Logger
	clock    trustedClock
	// operations is the storage table behind Operations.
	operations *storage.Table
	failures   atomic.Int64

	expiry, erasure, scrub, chores *lane
	alerts, notifications          *lane
	forgetting                     *lane
	streams, publishing            *lane
	publisher                      *lake.Publisher
	followers                      followers
	lanes                          []*lane
	keepers                        []Keeper
	alertStatuses                  alertStatuses

	// advancing lets one caller at a time move the simulated clock.
	advancing sync.Mutex
	stop      context.CancelFunc
	running   sync.WaitGroup
}

// everything is the one key of the lanes that serve the whole store.
const everything catalog.ID = 0

// New makes a scheduler that does nothing until Start.
func New(store *storage.Store, c *catalog.Catalog, executor Executor, log *slog.Logger) (*Scheduler, error) {
	operations, err := store.SystemTable(storage.OperationsTable, operationsSchema)
	s := &Scheduler{store: store, catalog: c, executor: executor, log: log, operations: operations}
	s.clock.start(store, s.reportLeap)
	// Each has a goroutine, so that no rewrite of a large table makes a deletion late.
	s.expiry = s.newLane("expiry", s.expire)
	s.erasure = s.newLane("erasure", s.eraseUrgent)
	s.scrub = s.newLane("scrub", s.scrubStore)
	s.chores = s.newLane("chores", s.doChores)
	s.forgetting = s.newLane("forgetting", s.forgetDefinitions)
	s.alerts = s.newLane("alert", s.checkAlert)
	s.notifications = s.newLane("notification", s.deliver)
	s.streams = s.newLane("stream", s.advanceStream)
	s.streams.spacing, s.streams.workers, s.followers.bySource = streamSpacing, streamWorkers, map[catalog.ID][]catalog.ID{}
	return s, errors.Join(err, s.alertStatuses.load(store))
}

// Start catches up with what fell due while the server was stopped, and goes on from there.
// On a simulated clock, jobs run only inside Advance.
func (s *Scheduler) Start() {
	s.store.Watch(watcher{s})
	for _, t := range s.store.Tables() {
		s.follow(s.catalog.Present().TableByID(catalog.ID(t.ID())))
		s.touch(catalog.ID(t.ID()))
	}
	for _, alert := range s.catalog.Present().Alerts() {
		s.alerts.touch(alert.ID)
		s.notifications.touch(alert.ID)
	}
	s.scrub.touch(everything)
	s.chores.touch(everything)
	s.forgetting.touch(everything)
	var ctx context.Context
	if ctx, s.stop = context.WithCancel(context.Background()); !s.store.Simulated() {
		for _, l := range s.lanes {
			for range l.workers {
				s.running.Go(func() { l.run(ctx) })
			}
		}
	}
}

// Stop interrupts the jobs that are running. They start afresh at the next Start.
func (s *Scheduler) Stop() {
	s.stop()
	s.running.Wait()
}

func (s *Scheduler) touch(table catalog.ID) {
	s.expiry.touch(table)
	s.erasure.touch(table)
	s.publishing.touch(table)
	s.wakeFollowers(table)
}

// Advance moves the simulated clock, and runs each job that falls due on the way at its own time.
func (s *Scheduler) Advance(ctx context.Context, by time.Duration) error {
	s.advancing.Lock()
	defer s.advancing.Unlock()
	for until := s.store.Now().Add(by); ctx.Err() == nil; {
		first, at := s.lanes[0], storage.Forever
		for _, l := range s.lanes {
			if next := l.next(); next < at {
				first, at = l, next
			}
		}
		if to := min(at, until); to > s.store.Now() {
			if err := s.store.AdvanceTo(to); err != nil {
				return err
			}
		}
		// Commits tick the clock past until, and what they make due then belongs to this call too.
		if at > s.store.Now() {
			return nil
		}
		first.visitDue(ctx)
	}
	return context.Cause(ctx)
}

// Maintain does now whatever is due for a table, without the slack that batches the work.
func (s *Scheduler) Maintain(ctx context.Context, table catalog.ID) error {
	_, err := s.expiry.exclusively(func() (storage.Time, error) { return s.expire(ctx, table) })
	return errors.Join(err, s.publishNow(ctx, table, lake.Now), s.Vacuum(ctx, table))
}

type watcher struct{ *Scheduler }

func (w watcher) TableChanged(id storage.TableID) {
	if id != storage.OperationsTable && id != storage.StreamsTable {
		w.touch(catalog.ID(id))
	}
}

// RecordChanged passes a change on to each table that inherits from it.
func (w watcher) RecordChanged(id storage.RecordID) {
	present := w.catalog.Present()
	switch o := present.Object(catalog.ID(id)).(type) {
	case *catalog.Table:
		w.follow(o)
		w.touch(o.ID)
	case *catalog.Database:
		for _, t := range append(present.Tables(o.ID), present.DroppedTables(o.ID)...) {
			w.follow(t)
			w.touch(t.ID)
		}
	case *catalog.Alert:
		w.alerts.touch(o.ID)
	case *catalog.Project:
		for _, t := range w.store.Tables() {
			w.touch(catalog.ID(t.ID()))
		}
	}
}

// subject is a table as a job finds it.
type subject struct {
	catalog.Snapshot
	def    *catalog.Table
	stored *storage.Table
}

// find returns false for a temporary table, and for one that is gone for good.
func (s *Scheduler) find(id catalog.ID) (subject, bool) {
	present := s.catalog.Present()
	t := subject{present, present.TableByID(id), s.store.Table(storage.TableID(id))}
	return t, t.def != nil && t.stored != nil
}
