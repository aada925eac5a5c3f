package ttl

import (
	"context"
	"errors"
	"fmt"

	"github.com/ebbdb/ebb/catalog"
)

// CatchUp deletes and erases all that fell due since a restored folder was backed up. Call it before Start.
func (s *Scheduler) CatchUp(ctx context.Context) error {
	if !s.store.Restored() {
		return nil
	}
	var err error
	for _, stored := range s.store.Tables() {
		id := catalog.ID(stored.ID())
		_, failure := s.expire(ctx, id)
		err = errors.Join(err, failure, s.eraseDue(ctx, id))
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
