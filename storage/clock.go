package storage

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// clock hands out times that only rise.
type clock struct {
	// wall is nil if the clock is simulated.
	wall func() time.Time
	// last is the latest time handed out. Every commit gets a later one.
	last atomic.Int64
	// durable is the newest commit that readers may see; all before it are durable too.
	durable atomic.Int64
	// promised is a time on disk that no commit after a restart will be at or before.
	promised atomic.Int64
	// ceiling holds the real clock back.
	ceiling atomic.Int64

	// Guarded by Store.commitMu: the newest commit, and the time that a restart goes on from.
	assigned, floor Time

	mu      sync.Mutex
	changed sync.Cond
}

// promiseAhead is how far past a read the floor is put, so that few reads have to write it.
const promiseAhead = 100 * time.Millisecond

func (c *clock) start(at Time) {
	c.changed.L = &c.mu
	c.assigned, c.floor = at, at
	c.last.Store(int64(at))
	c.durable.Store(int64(at))
	c.promised.Store(int64(at))
	c.ceiling.Store(int64(Forever))
}

func raise(n *atomic.Int64, to Time) Time {
	for {
		old := n.Load()
		if old >= int64(to) || n.CompareAndSwap(old, int64(to)) {
			return max(Time(old), to)
		}
	}
}

func (c *clock) now() Time {
	if c.wall == nil {
		return Time(c.last.Load())
	}
	return raise(&c.last, min(TimeOf(c.wall()), Time(c.ceiling.Load())))
}

// tick needs Store.commitMu.
func (c *clock) tick() Time {
	c.now()
	c.assigned = Time(c.last.Add(1))
	c.floor = max(c.floor, c.assigned)
	return c.assigned
}

// publish shows readers the commits up to at, and wakes those who wait.
func (c *clock) publish(at Time) {
	raise(&c.durable, at)
	c.mu.Lock()
	c.changed.Broadcast()
	c.mu.Unlock()
}

// Now never steps back, and is never before a commit's time.
func (s *Store) Now() Time { return s.clock.now() }

// Wall is Now, unless the real clock stands before a time that was handed out.
func (s *Store) Wall() Time {
	if s.Simulated() {
		return s.Now()
	}
	return TimeOf(s.clock.wall())
}

// HoldClock keeps the real clock from passing a time; Forever lets it go. A restored store starts held at the time of its backup.
func (s *Store) HoldClock(at Time) { s.clock.ceiling.Store(int64(at)) }

// Simulated reports whether the clock moves only by commits and AdvanceTo.
func (s *Store) Simulated() bool { return s.clock.wall == nil }

// Latest returns the time up to which every commit is durable and visible.
func (s *Store) Latest() Time { return Time(s.clock.durable.Load()) }

// AdvanceTo moves the simulated clock forward, durably. It runs no job.
func (s *Store) AdvanceTo(t Time) error {
	if !s.Simulated() {
		return errors.New("the clock is real, and cannot be moved")
	}
	return s.promise(t, func() { raise(&s.clock.last, t) })
}

func (s *Store) promise(t Time, then func()) error {
	return s.write(func(e *edit) {
		s.clock.floor = max(s.clock.floor, t)
		then()
		e.then = func() { raise(&s.clock.promised, t) }
	})
}

// Settle makes a read at t repeatable: it waits for the commits at or before t, and sees to it
// that no later commit gets such a time, even after a restart. t must not be after Now.
func (s *Store) Settle(t Time) error {
	c := &s.clock
	if t <= s.Latest() {
		return nil
	}
	if t > s.Now() {
		return errors.New("a time in the future cannot be read")
	}
	if t > Time(c.promised.Load()) && !s.Simulated() {
		if err := s.promise(t.Add(promiseAhead), func() {}); err != nil {
			return err
		}
	}
	if err := s.outage.err(); err != nil {
		return err
	}
	s.commitMu.Lock()
	pending := c.assigned
	s.commitMu.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	for s.Latest() < pending {
		if err := s.Err(); err != nil {
			return err
		}
		c.changed.Wait()
	}
	return nil
}
