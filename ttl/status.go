package ttl

import (
	"context"
	"time"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// Status is where a table stands in its life cycle. A time is storage.Forever if there is none.
type Status struct {
	Retention catalog.Retention
	// ExpiredRows wait for the policy to delete them, or for it to be switched on again.
	ExpiredRows int64
	// NextExpiry is the earliest expiry of any row that is still there, and NextErasure the earliest
	// deadline of anything still stored. Either is in the past while its job has yet to run.
	NextExpiry, NextErasure storage.Time
	// OverdueRows are still stored more than catalog.ErasureLimit after their deadline.
	OverdueRows int64
	// Paused is true if predictive optimization is off.
	Paused bool
}

// ExpiryLag is how long the oldest expired row has waited for a policy that is not paused.
func (st Status) ExpiryLag() time.Duration {
	if st.Paused {
		return 0
	}
	return st.since(st.NextExpiry)
}

// ErasureLag is how long the oldest value that is due has waited.
func (st Status) ErasureLag() time.Duration { return st.since(st.NextErasure) }

func (st Status) since(t storage.Time) time.Duration {
	return st.Retention.Now.UTC().Sub(min(t, st.Retention.Now).UTC())
}

// Status returns false for a table that is gone for good.
func (s *Scheduler) Status(ctx context.Context, id catalog.ID) (st Status, ok bool, err error) {
	t, ok := s.find(id)
	if !ok {
		return st, false, nil
	}
	now := s.store.Now()
	st = Status{Retention: t.Retention(t.def, now), NextExpiry: storage.Forever, Paused: !t.Optimizes(t.def)}
	if st.NextErasure, err = nextErasure(t.stored, st.Retention); err != nil {
		return st, false, err
	}
	late := st.Retention.At(now.Add(-catalog.ErasureLimit))
	for _, period := range late.Due() {
		ended, err := t.stored.Ended(period)
		if err != nil {
			return st, false, err
		}
		st.OverdueRows += ended.Rows
	}
	if late.Dropped != 0 && late.StateOf(late.Dropped) == catalog.Erased {
		st.OverdueRows += t.stored.Active().Rows
	}
	if !t.def.DeletesRows() || !t.Live(t.def) {
		return st, true, nil
	}
	policy, err := policyRule(t.def)
	if err != nil {
		return st, false, err
	}
	err = s.read(t, func(view *storage.View) (err error) {
		expired := policy.expired(now)
		if st.NextExpiry, err = policy.firstExpiry(ctx, view, expired.Min); st.NextExpiry <= now {
			st.ExpiredRows, err = countWithin(ctx, view, expired)
		}
		return err
	})
	return st, true, unlessBusy(err)
}

// CountExpired returns how many of a view's rows the policy in def would delete at a time.
func CountExpired(ctx context.Context, view *storage.View, def *catalog.Table, now storage.Time) (int64, error) {
	policy, err := policyRule(def)
	if err != nil {
		return 0, err
	}
	return countWithin(ctx, view, policy.expired(now))
}
