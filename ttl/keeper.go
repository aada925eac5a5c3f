package ttl

import (
	"context"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// Keeper holds users' data outside their tables, and knows its own deadlines.
type Keeper interface {
	// Erase does what is due at now, and returns when more will be, and whether it took anything out of a table's files.
	Erase(ctx context.Context, now storage.Time) (next storage.Time, purged bool, err error)
}

// Keep gives a keeper a lane. Call it before Start, and call the result whenever the keeper may have a new deadline.
func (s *Scheduler) Keep(name string, keeper Keeper) (changed func()) {
	s.keepers = append(s.keepers, keeper)
	l := s.newLane(name, func(ctx context.Context, _ catalog.ID) (storage.Time, error) {
		now := s.clock.now()
		next, purged, err := keeper.Erase(ctx, now)
		if purged {
			s.scrub.touch(everything)
		}
		if err != nil && ctx.Err() == nil {
			s.record(Operation{Type: typePurge, Table: name, Start: now}, err)
		}
		return next, err
	})
	l.touch(everything)
	return func() { l.touch(everything) }
}
