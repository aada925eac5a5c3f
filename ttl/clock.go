package ttl

import (
	"fmt"
	"sync"
	"time"

	"github.com/ebbdb/ebb/storage"
)

// maxLeap is the most that the wall clock may be set forward and still be believed.
const maxLeap = 5 * time.Minute

// trustedClock is the store's clock, less any leap ahead that it has made since the start.
// A deletion cannot be undone once it is erased, so a leap must not bring deadlines forward.
type trustedClock struct {
	store  *storage.Store
	report func(leap time.Duration)

	mu sync.Mutex
	// trusted was the time when the monotonic clock read at.
	trusted storage.Time
	at      time.Time
	leaping bool
}

func (c *trustedClock) start(store *storage.Store, report func(time.Duration)) {
	// Commits made during a leap keep the store ahead, even once the wall clock is right again.
	c.store, c.report, c.trusted, c.at = store, report, store.Wall(), time.Now()
}

func (c *trustedClock) now() storage.Time {
	if c.store.Simulated() {
		return c.store.Now()
	}
	c.mu.Lock()
	wall, at := c.store.Now(), time.Now()
	expected := c.trusted.Add(at.Sub(c.at))
	wasLeaping := c.leaping
	if c.leaping = wall > expected.Add(maxLeap); !c.leaping {
		c.trusted, c.at, expected = wall, at, wall
	}
	isNew := c.leaping && !wasLeaping
	c.mu.Unlock()
	if isNew {
		c.report(wall.UTC().Sub(expected.UTC()))
	}
	return expected
}

func (s *Scheduler) reportLeap(leap time.Duration) {
	err := fmt.Errorf("the clock leapt ahead by %s; deletions and erasures go by the time before the leap, until a restart confirms the new one", leap.Round(time.Second))
	s.log.Error("the clock is not believed", "error", err)
	s.record(Operation{Type: "CLOCK_CHECK", Start: s.store.Now()}, err)
}
