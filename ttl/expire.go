package ttl

import (
	"context"
	"errors"
	"fmt"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// The most rows that one commit deletes. Following foreign keys takes longer, and holds its locks meanwhile.
const (
	batchRows          = 1 << 21
	cascadingBatchRows = 2000
)

// expire is the expiry lane's visit.
func (s *Scheduler) expire(ctx context.Context, id catalog.ID) (next storage.Time, err error) {
	t, ok := s.find(id)
	if !ok || !t.Live(t.def) {
		return storage.Forever, nil
	}
	now := s.clock.now()
	if next = t.def.Expiration(); next <= now {
		if err = s.operate(t, "EXPIRE_TABLE", func() (Metrics, error) { return Metrics{}, s.executor.Drop(ctx, t.def) }); isBusy(err) {
			return now, nil
		}
		return storage.Forever, err
	}
	rules, err := rulesOf(t)
	for _, r := range rules {
		ruleNext, ruleErr := s.apply(ctx, t, r, now)
		next, err = min(next, ruleNext), errors.Join(err, ruleErr)
	}
	return next, err
}

// isBusy is true of an error that only means "not now": the table is locked, or has just been altered.
func isBusy(err error) bool {
	return errors.Is(err, storage.ErrLockTimeout) || errors.Is(err, storage.ErrRebuilt)
}

func unlessBusy(err error) error {
	if isBusy(err) {
		return nil
	}
	return err
}

// apply deletes the rows that have expired under a rule.
func (s *Scheduler) apply(ctx context.Context, t subject, r rule, now storage.Time) (next storage.Time, err error) {
	d, due := deletion{subject: t, bound: r.expired(now)}, false
	err = s.read(t, func(view *storage.View) (err error) {
		// Either reads only the blocks that may hold its answer.
		if due, err = anyWithin(ctx, view, d.bound); err == nil {
			next, err = r.firstExpiry(ctx, view, d.bound.Max+1)
		}
		return err
	})
	switch {
	case isBusy(err):
		return now, nil
	case err != nil:
		return storage.Forever, err
	case !due:
		return next, nil
	}
	err = s.operate(t, r.operation, func() (Metrics, error) {
		err := d.run(ctx, s.executor, r.text)
		if err == nil && d.deleted == 0 && d.protected == 0 {
			err = storage.ErrLockTimeout
		} else if err == nil && d.protected > 0 {
			err = fmt.Errorf("%d expired rows stay: %w", d.protected, d.protection)
		}
		return Metrics{"number_of_deleted_rows": d.deleted}, err
	})
	if d.skipped || isBusy(err) {
		next = now
	}
	return next, unlessBusy(err)
}

// deletion removes the rows within a bound. It skips each row that a user holds or has changed,
// so it makes no transaction wait for long or fail, and never takes a row whose date was moved.
type deletion struct {
	subject
	bound storage.Bound

	deleted, protected int64
	protection         error
	// skipped is true if some row was locked.
	skipped bool
	// passed has the ids of the rows that earlier commits of this run had to leave.
	passed map[int64]bool
}

var errBatchFull = errors.New("the batch is full")

func (d *deletion) run(ctx context.Context, executor Executor, text string) error {
	d.passed = map[int64]bool{}
	for more := true; more; {
		var deleted int64
		err := executor.Delete(ctx, d.def, text, func(st Statement) error {
			view, err := st.Tx.Read(d.stored, d.def.Stored)
			if err != nil {
				return err
			}
			err = EachWithin(ctx, view, d.bound, func(b *storage.Batch, rows []int32) error { return d.deleteSome(ctx, st, b, rows, &deleted) })
			if more = errors.Is(err, errBatchFull); more {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
		d.deleted += deleted
	}
	return nil
}

func (d *deletion) deleteSome(ctx context.Context, st Statement, b *storage.Batch, rows []int32, deleted *int64) error {
	if st.Cascade == nil {
		n, err := st.Writer.DeleteBatch(b, rows)
		d.skipped = d.skipped || n < len(rows)
		if *deleted += int64(n); err == nil && *deleted >= batchRows {
			return errBatchFull
		}
		return err
	}
	ids, err := b.Column(storage.RowID)
	if err != nil {
		return err
	}
	for _, at := range rows {
		if d.passed[ids.Ints[at]] {
			continue
		}
		switch done, err := d.cascade(st, b, at); {
		case errors.Is(err, ErrProtected):
			d.protected, d.protection, d.passed[ids.Ints[at]] = d.protected+1, err, true
		case err != nil && !isBusy(err):
			return err
		case !done:
			d.skipped, d.passed[ids.Ints[at]] = true, true
		default:
			if *deleted++; *deleted >= cascadingBatchRows {
				return errBatchFull
			}
		}
	}
	return context.Cause(ctx)
}

func (d *deletion) cascade(st Statement, b *storage.Batch, at int32) (done bool, err error) {
	row, ok, err := st.Writer.LockRow(b, at)
	if ok {
		err = st.Cascade(row)
	}
	return ok && err == nil, err
}
