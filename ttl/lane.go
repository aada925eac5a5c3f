package ttl

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/tidwall/btree"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

const (
	// spacing is the least time between two visits to one table, so that rows due close together go in one commit.
	spacing = 15 * time.Second
	// maxBackoff leaves room for several tries within the hour that an erasure has.
	maxBackoff = 5 * time.Minute
	// longestSleep bounds how late a lane notices that the wall clock was set forward.
	longestSleep = 10 * time.Second
)

// visit does what is due for one object, and returns when more will be, or storage.Forever.
// After an error the lane also tries again by itself.
type visit func(ctx context.Context, id catalog.ID) (next storage.Time, err error)

// lane runs one kind of job, in the order of their deadlines.
type lane struct {
	name      string
	scheduler *Scheduler
	visit     visit
	spacing   time.Duration
	workers   int
	// busy is held during a visit, if there is only one worker.
	busy sync.Mutex

	mu    sync.Mutex
	tasks map[catalog.ID]*task
	queue *btree.BTreeG[*task]
	wake  chan struct{}
}

type task struct {
	id catalog.ID
	// due is storage.Forever while the task is out of the queue.
	due, visited storage.Time
	failures     int
}

func (s *Scheduler) newLane(name string, v visit) *lane {
	earlier := func(a, b *task) bool { return cmp.Or(cmp.Compare(a.due, b.due), cmp.Compare(a.id, b.id)) < 0 }
	l := &lane{name: name, scheduler: s, visit: v, spacing: spacing, workers: 1, tasks: map[catalog.ID]*task{}, queue: btree.NewBTreeG(earlier), wake: make(chan struct{}, 1)}
	s.lanes = append(s.lanes, l)
	return l
}

// touch asks for a visit as soon as the spacing allows.
func (l *lane) touch(id catalog.ID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.tasks[id]
	if t == nil {
		t = &task{id: id, due: storage.Forever}
		l.tasks[id] = t
	}
	l.schedule(t, 0)
}

// schedule only ever brings a visit forward. It needs mu.
func (l *lane) schedule(t *task, at storage.Time) {
	if at = max(at, t.visited.Add(l.spacing)); at >= t.due {
		return
	}
	l.queue.Delete(t)
	t.due = at
	l.queue.Set(t)
	l.signal()
}

func (l *lane) signal() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *lane) next() storage.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t, ok := l.queue.Min(); ok {
		return t.due
	}
	return storage.Forever
}

func (l *lane) run(ctx context.Context) {
	for ctx.Err() == nil {
		if l.visitDue(ctx) {
			continue
		}
		now := l.scheduler.clock.now()
		select {
		case <-ctx.Done():
		case <-l.wake:
		case <-time.After(time.Duration(min(l.next(), now.Add(longestSleep))-now) * time.Microsecond):
		}
	}
}

// visitDue makes the first visit, if it is due.
func (l *lane) visitDue(ctx context.Context) bool {
	now := l.scheduler.clock.now()
	l.mu.Lock()
	t, ok := l.queue.Min()
	if ok = ok && t.due <= now; ok {
		l.queue.Delete(t)
		if t.due, t.visited = storage.Forever, now; l.workers > 1 && l.queue.Len() > 0 {
			l.signal()
		}
	}
	l.mu.Unlock()
	if !ok {
		return false
	}
	next, err := l.exclusively(func() (storage.Time, error) { return l.visit(ctx, t.id) })
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		t.failures = 0
	} else {
		t.failures++
		next = min(next, now.Add(min(spacing<<min(t.failures, 10), maxBackoff)))
		if ctx.Err() == nil {
			l.scheduler.log.Error("a background job failed, and will be tried again", "job", l.name, "object", t.id, "error", err.Error())
		}
	}
	if l.schedule(t, next); t.due == storage.Forever && l.scheduler.catalog.Present().Object(t.id) == nil {
		delete(l.tasks, t.id)
	}
	return true
}

// exclusively keeps the lane's own visits out of the way, and turns a panic into a failure of this one job.
func (l *lane) exclusively(work func() (storage.Time, error)) (next storage.Time, err error) {
	if l.workers == 1 {
		l.busy.Lock()
		defer l.busy.Unlock()
	}
	defer func() {
		if cause := recover(); cause != nil {
			// The value may hold a user's data.
			next, err = storage.Forever, fmt.Errorf("internal error (%T) at %s", cause, debug.Stack())
		}
	}()
	return work()
}
