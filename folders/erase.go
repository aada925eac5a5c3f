package folders

import (
	"cmp"
	"context"
	"time"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// Nothing reads the past of the three tables, as a file's versions and what is dropped are rows of their own.
// So an ended row is kept only for purgeDelay, to batch the work, and for readers of the last readerGrace.
const (
	purgeDelay  = 20 * time.Minute
	readerGrace = time.Minute
)

// Erase deletes the dropped items whose deadline has come, and takes ended rows out of the files.
// It returns when there will be more to do, and whether the store now needs a scrub.
func (t *Tree) Erase(ctx context.Context, now storage.Time) (next storage.Time, purged bool, err error) {
	next, deleteErr := t.deleteDue(ctx, now)
	for _, stored := range t.tables {
		ended, err := stored.Ended(storage.Period{Last: storage.Forever})
		if err == nil && ended.First <= now.Add(-purgeDelay) {
			due := storage.Periods{{Last: now.Add(-readerGrace)}}
			purged = true
			if _, err = stored.Purge(storage.Erasure{Due: due, Urgent: due}); err == nil {
				_, err = stored.Vacuum(storage.Erasure{Due: due, Urgent: due})
			}
			if err == nil {
				ended, err = stored.Ended(storage.Period{Last: storage.Forever})
			}
		}
		if err != nil {
			return next, purged, err
		}
		if ended.First != storage.Forever {
			next = min(next, ended.First.Add(purgeDelay))
		}
	}
	return next, purged, deleteErr
}

// deleteDue returns the next deadline. One that a transaction holds up does not hold up the others.
func (t *Tree) deleteDue(ctx context.Context, now storage.Time) (next storage.Time, err error) {
	r := t.Request(ctx, Caller{Tx: t.store.Begin()})
	defer r.Tx.Rollback()
	next = storage.Forever
	last := storage.Row{number(now.Add(-catalog.FailSafe))}
	later, err := r.items(byExpiry, []storage.Range{{Low: last, LowOpen: true}}, 1)
	if err != nil {
		return next, err
	}
	if len(later) > 0 {
		next = later[0].deadline()
	}
	due, err := r.items(byExpiry, []storage.Range{{Low: storage.Row{{}}, LowOpen: true, High: last}}, NoLimit)
	for _, it := range due {
		err = cmp.Or(t.delete(ctx, it), err)
	}
	return next, err
}

// delete removes a dropped item with all that is below it, dropped or not, in one commit.
func (t *Tree) delete(ctx context.Context, dropped item) error {
	r := t.Request(ctx, Caller{Tx: t.store.Begin()})
	defer r.Tx.Rollback()
	r.Tx.Isolation, r.Tx.LockTimeout = storage.ReadCommitted, 0
	if there, err := r.lock(dropped, storage.Exclusive); !there {
		return err
	}
	for left := []item{dropped}; len(left) > 0; {
		it := left[len(left)-1]
		children, err := r.items(storage.Primary, equal(storage.Value{Text: it.region}, number(it.id)), NoLimit)
		if err != nil {
			return err
		}
		left = append(left[:len(left)-1], children...)
		if err := r.write(items, it.row(), nil); err != nil {
			return err
		}
		for _, belongings := range []table{grants, versions} {
			if err := r.deleteAll(belongings, it.id); err != nil {
				return err
			}
		}
	}
	_, err := r.Tx.Commit(storage.Author{})
	return err
}

func (r *Request) deleteAll(t table, id int64) (failure error) {
	if err := r.each(t, storage.Seek{Index: storage.Primary, Ranges: equal(number(id))}, func(row storage.Row) bool {
		failure = r.write(t, row, nil)
		return failure == nil
	}); err != nil {
		return err
	}
	return failure
}
