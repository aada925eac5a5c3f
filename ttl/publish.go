package ttl

import (
	"context"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/lake"
	"github.com/ebbdb/ebb/storage"
)

const (
	typePublish = "PUBLISH"
	// publishWorkers keeps the first publication of a large table, which rewrites it, from making the others late.
	publishWorkers = 4
)

// PublishWith gives a publisher a lane, and a say before a published file is erased. Call it before Start.
func (s *Scheduler) PublishWith(p *lake.Publisher) {
	s.publisher = p
	s.publishing = s.newLane("publish", s.publishDue)
	s.publishing.workers = publishWorkers
	s.store.OnWithdraw(func(ctx context.Context, stored *storage.Table) error {
		return s.publishNow(ctx, catalog.ID(stored.ID()), lake.ForErasure)
	})
}

func (s *Scheduler) publishDue(ctx context.Context, id catalog.ID) (storage.Time, error) {
	return s.publish(ctx, id, lake.WhenFree)
}

// publishNow is for callers other than the lane, which then has to work out its next visit again.
func (s *Scheduler) publishNow(ctx context.Context, id catalog.ID, urgency lake.Urgency) error {
	defer s.publishing.touch(id)
	_, err := s.publish(ctx, id, urgency)
	return err
}

func (s *Scheduler) publish(ctx context.Context, id catalog.ID, urgency lake.Urgency) (next storage.Time, _ error) {
	t, ok := s.find(id)
	if !ok {
		return storage.Forever, nil
	}
	err := s.operate(t, typePublish, func() (metrics Metrics, err error) {
		var work lake.Work
		if next, work, err = s.publisher.Update(ctx, t.stored, s.clock.now(), urgency); work != (lake.Work{}) {
			metrics = Metrics{"number_of_added_snapshots": work.Added, "number_of_removed_snapshots": work.Removed}
		}
		return metrics, err
	})
	return next, err
}
