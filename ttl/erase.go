package ttl

import (
	"context"
	"errors"
	"time"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// The hour that an erasure has is shared out: slack lets a whole history file fall due, so that it
// is removed and not rewritten, and up to two scrubs may each wait for slow readers.
const (
	slack           = 30 * time.Minute
	patience        = 10 * time.Minute
	shortenedWait   = 5 * time.Second
	choresInterval  = 24 * time.Hour
	operationsKept  = 180 * 24 * time.Hour
	typePurge       = "PURGE"
	typeVacuum      = "VACUUM"
	typeCompaction  = "COMPACTION"
	typeFailSafeUse = "FAIL_SAFE_RECOVERY"
)

// eraseUrgent is the erasure lane's visit.
func (s *Scheduler) eraseUrgent(ctx context.Context, id catalog.ID) (storage.Time, error) {
	t, ok := s.find(id)
	if !ok {
		return storage.Forever, nil
	}
	now := s.clock.now()
	r := t.Retention(t.def, now)
	next, err := nextErasure(t.stored, r)
	if err == nil && (next <= now.Add(-slack) || t.stored.HasLeftovers()) {
		defer s.scrub.touch(everything)
		if err = s.erase(ctx, t, r, r.At(now.Add(-slack))); err == nil {
			next, err = nextErasure(t.stored, r)
		}
	}
	if err != nil || next == storage.Forever {
		return storage.Forever, err
	}
	return next.Add(slack), nil
}

// nextErasure returns the earliest deadline of anything that the table stores, or storage.Forever.
func nextErasure(stored *storage.Table, r catalog.Retention) (storage.Time, error) {
	next := storage.Forever
	if r.Dropped != 0 {
		next = r.Deadline(r.Dropped)
	}
	for _, piece := range r.Pieces() {
		ended, err := stored.Ended(piece)
		if err != nil {
			return 0, err
		}
		if ended.First != storage.Forever {
			next = min(next, r.Deadline(ended.First))
		}
	}
	return next, nil
}

// erase removes what is due at r's time wherever something was due at urgent's.
func (s *Scheduler) erase(ctx context.Context, t subject, r, urgent catalog.Retention) error {
	if r.Dropped != 0 && r.StateOf(r.Dropped) == catalog.Erased {
		defer s.forgetting.touch(everything)
		return s.destroy(ctx, t)
	}
	erasure := storage.Erasure{Due: r.Due(), Urgent: urgent.Due()}
	purged, err := s.step(t, typePurge, func() (storage.Work, error) { return t.stored.Purge(erasure) })
	_, vacuumErr := s.step(t, typeVacuum, func() (storage.Work, error) {
		work, err := t.stored.Vacuum(erasure)
		// A purge only replaces files; their bytes go in this step.
		work.FilesRemoved, work.BytesRemoved = work.FilesRemoved+purged.FilesRemoved, work.BytesRemoved+purged.BytesRemoved
		return work, err
	})
	return errors.Join(err, vacuumErr)
}

// destroy removes a dropped table whose time is up, unless it has just come back.
func (s *Scheduler) destroy(ctx context.Context, t subject) error {
	_, err := s.step(t, typeVacuum, func() (storage.Work, error) {
		tx := s.store.Begin()
		defer tx.Rollback()
		if err := tx.LockTable(ctx, t.stored, storage.Exclusive); err != nil {
			return storage.Work{}, err
		}
		if s.catalog.Present().Live(s.catalog.Present().TableByID(t.def.ID)) {
			return storage.Work{}, nil
		}
		return s.store.Destroy(ctx, t.stored)
	})
	return err
}

// step logs work on a table's files, if there was any.
func (s *Scheduler) step(t subject, operation string, do func() (storage.Work, error)) (work storage.Work, err error) {
	err = s.operate(t, operation, func() (Metrics, error) {
		if work, err = do(); err == nil && work == (storage.Work{}) {
			return nil, nil
		}
		return Metrics{
			"number_of_erased_rows":   work.RowsErased,
			"number_of_deleted_files": int64(work.FilesRemoved), "amount_of_data_deleted_bytes": work.BytesRemoved,
			"number_of_output_files": int64(work.FilesAdded), "amount_of_output_data_bytes": work.BytesAdded,
		}, err
	})
	return work, err
}

func (s *Scheduler) scrubStore(ctx context.Context, _ catalog.ID) (storage.Time, error) {
	if s.store.Simulated() {
		return storage.Forever, s.store.Scrub(ctx, shortenedWait)
	}
	return storage.Forever, s.store.Scrub(ctx, patience)
}

// Purge rewrites the table's files without their deleted rows, which move to history files.
func (s *Scheduler) Purge(id catalog.ID) error { return s.compact(id, typePurge) }

// Optimize does the same, under the name that merging and clustering go by.
func (s *Scheduler) Optimize(id catalog.ID) error { return s.compact(id, typeCompaction) }

func (s *Scheduler) compact(id catalog.ID, operation string) error {
	t, ok := s.find(id)
	if !ok {
		return nil
	}
	_, err := s.step(t, operation, t.stored.Compact)
	return err
}

// Vacuum erases all that is due in a table, and returns when the bytes are gone.
func (s *Scheduler) Vacuum(ctx context.Context, id catalog.ID) error {
	if err := s.eraseDue(ctx, id); err != nil {
		return err
	}
	return s.Finish(ctx)
}

func (s *Scheduler) eraseDue(ctx context.Context, id catalog.ID) error {
	t, ok := s.find(id)
	if !ok {
		return nil
	}
	r := t.Retention(t.def, s.clock.now())
	// Asking first spares the wait for a compaction that is under way.
	next, err := nextErasure(t.stored, r)
	if err == nil && next <= r.Now {
		err = s.erase(ctx, t, r, r)
	}
	return err
}

// DueFiles lists what Vacuum would remove.
func (s *Scheduler) DueFiles(id catalog.ID) ([]storage.DueFile, error) {
	t, ok := s.find(id)
	if !ok {
		return nil, nil
	}
	due := t.Retention(t.def, s.clock.now()).Due()
	return t.stored.DueFiles(storage.Erasure{Due: due, Urgent: due})
}

// Finish takes erased rows out of the files that other tables borrow, and out of the log, for a
// statement that must not return before the bytes are gone.
func (s *Scheduler) Finish(ctx context.Context) error {
	for _, stored := range s.store.Tables() {
		if t, ok := s.find(catalog.ID(stored.ID())); ok && stored.HasLeftovers() {
			r := t.Retention(t.def, s.clock.now())
			if err := s.erase(ctx, t, r, r); err != nil {
				return err
			}
		}
	}
	return s.store.Scrub(ctx, shortenedWait)
}

// forgetDefinitions erases what was dropped from the catalog, once nothing can ask for it.
func (s *Scheduler) forgetDefinitions(context.Context, catalog.ID) (storage.Time, error) {
	now := s.clock.now()
	forgotten, err := s.catalog.Forget(now)
	for _, id := range forgotten {
		s.touch(id) // The lanes drop an object that they do not find.
		s.scrub.touch(everything)
	}
	return now.Add(choresInterval), err
}

// doChores trims the two histories. Neither holds a row's values.
func (s *Scheduler) doChores(ctx context.Context, _ catalog.ID) (storage.Time, error) {
	defer s.scrub.touch(everything)
	now := s.clock.now()
	err := s.store.ForgetCommits(func(stored *storage.Table) storage.Time {
		cutoff := now.Add(-catalog.HistoryKept)
		if t, ok := s.find(catalog.ID(stored.ID())); ok {
			cutoff = min(cutoff, t.Retention(t.def, now).FailSafeHorizon())
		}
		return cutoff
	})
	return now.Add(choresInterval), errors.Join(err, s.forgetOperations(ctx, now.Add(-operationsKept)), s.forgetVersions(s.store.Table(storage.StreamsTable)))
}

// forgetVersions erases the past of a system table, which nothing reads.
func (s *Scheduler) forgetVersions(t *storage.Table) error {
	erasure := storage.Erasure{Due: storage.Periods{{Last: s.store.Latest().Add(-time.Hour)}}}
	if _, err := t.Purge(erasure); err != nil {
		return err
	}
	_, err := t.Vacuum(erasure)
	return err
}
