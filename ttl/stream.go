package ttl

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

const (
	// streamSpacing gathers a busy source's commits, well within the second that a stream has.
	streamSpacing = 100 * time.Millisecond
	// streamWorkers keeps one large batch from making the other streams late.
	streamWorkers = 4
)

// followers knows the streaming tables of each source, and which of them have just failed.
type followers struct {
	mu       sync.RWMutex
	bySource map[catalog.ID][]catalog.ID
	resting  sync.Map // catalog.ID to the storage.Time of the next try
}

// follow takes note of a table's new definition.
func (s *Scheduler) follow(def *catalog.Table) {
	if def != nil && def.Stream != nil {
		f := &s.followers
		f.mu.Lock()
		defer f.mu.Unlock()
		if !slices.Contains(f.bySource[def.Stream.Source], def.ID) {
			f.bySource[def.Stream.Source] = append(f.bySource[def.Stream.Source], def.ID)
		}
		s.ResumeStream(def.ID)
	}
}

func (s *Scheduler) wakeFollowers(source catalog.ID) {
	s.followers.mu.RLock()
	defer s.followers.mu.RUnlock()
	for _, id := range s.followers.bySource[source] {
		s.streams.touch(id)
	}
}

// ResumeStream tries a stream again without the usual rest after a failure.
func (s *Scheduler) ResumeStream(id catalog.ID) {
	s.followers.resting.Delete(id)
	s.streams.touch(id)
}

// advanceStream is the streams lane's visit.
func (s *Scheduler) advanceStream(ctx context.Context, id catalog.ID) (storage.Time, error) {
	t, ok := s.find(id)
	if !ok || !t.Live(t.def) || t.def.Stream == nil {
		return storage.Forever, nil
	}
	now := s.clock.now()
	if until, ok := s.followers.resting.Load(id); ok && until.(storage.Time) > now {
		return until.(storage.Time), nil
	}
	switch behind, err := s.executor.Stream(ctx, t.def); {
	case err != nil && !isBusy(err):
		// The stream has recorded why. What stopped it may be mended, by a grant for one.
		s.followers.resting.Store(id, now.Add(time.Minute))
		return now.Add(time.Minute), nil
	case behind || err != nil:
		return now, nil
	}
	return storage.Forever, nil
}

// RecordStop logs why a stream has stopped.
func (s *Scheduler) RecordStop(id catalog.ID, reason error) {
	if t, ok := s.find(id); ok {
		s.log.Error("a stream has stopped", "table", id, "error", reason)
		_ = s.operate(t, "STREAMING_UPDATE", func() (Metrics, error) { return Metrics{}, reason }) // It returns the reason.
	}
}
