package ttl

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// The time since a backup is gone through in steps of at least shortestStep, and no more than mostSteps.
const (
	shortestStep = 15 * time.Minute
	mostSteps    = 2000
)

// CatchUp deletes and erases all that fell due since a restored folder was backed up. Call it before Start.
func (s *Scheduler) CatchUp(ctx context.Context) error {
	if !s.store.Restored() {
		return nil
	}
	s.expireSinceBackup(ctx)
	var err error
	for _, stored := range s.store.Tables() {
		err = errors.Join(err, s.eraseDue(ctx, catalog.ID(stored.ID())))
	}
	for _, keeper := range s.keepers {
		_, _, failure := keeper.Erase(ctx, s.clock.now())
		err = errors.Join(err, failure)
	}
	if err = errors.Join(err, s.Finish(ctx)); err != nil {
		return fmt.Errorf("erase what fell due since the backup: %w", err)
	}
	return s.store.FinishRestore()
}

// expireSinceBackup commits each deletion at about the time when it was due. At the present time it would get a whole new window.
func (s *Scheduler) expireSinceBackup(ctx context.Context) {
	due := map[catalog.ID]storage.Time{}
	for _, stored := range s.store.Tables() {
		due[catalog.ID(stored.ID())] = 0
	}
	at, end := s.store.Now(), s.store.Wall()
	step := max(shortestStep, end.UTC().Sub(at.UTC())/mostSteps)
	for {
		s.store.HoldClock(at)
		s.clock.start(s.store, s.reportLeap)
		first := storage.Forever
		for id, next := range due {
			if next <= at {
				// A failure, such as a foreign key's, is in the operations history, and the lane will try again.
				due[id], _ = s.expire(ctx, id)
			}
			first = min(first, due[id])
		}
		if at == storage.Forever {
			return
		}
		if at = max(first, at.Add(step)); at >= end {
			at = storage.Forever
		}
	}
}
