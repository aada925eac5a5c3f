package folders

import (
	"context"
	"errors"
	"time"

	"github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/storage"
)

// Caller is who asks, and under which settings.
type Caller struct {
	Tx     *storage.Tx
	Region string
	// Principals are the caller's account, then its roles. There is at least one.
	Principals []*access.Account
	// Administrator is admin of everything.
	Administrator bool
	// Accounts are all that exist, by name.
	Accounts []*access.Account

	MaxDepth, MaxMoveItems int
	// CreatorRole is granted on what the caller makes inside a team folder.
	CreatorRole Role
	// Window is how long what is dropped now can be undropped.
	Window time.Duration
	// Zone is for the times in messages.
	Zone *time.Location
}

// Request does one statement's work. After an error, the statement's writes must be rolled back.
//
// It reads the latest commit whatever the transaction's snapshot, so that a revoked role ends at once.
// A change locks its item, and shares a lock on each folder above. Nothing on the path, and no grant
// on it, can then change until the transaction ends.
type Request struct {
	Caller
	tree *Tree
	ctx  context.Context //nolint:containedctx // It lasts for one statement.

	at       storage.Time
	views    [tableCount]*storage.View
	held     map[int64]storage.LockMode
	endsRows bool
	byID     map[int64]*access.Account
}

// Request starts a request.
func (t *Tree) Request(ctx context.Context, caller Caller) *Request {
	return &Request{Caller: caller, tree: t, ctx: ctx, at: t.store.Latest()}
}

func (r *Request) self() *access.Account { return r.Principals[0] }

// errAgain means that what an attempt has read may be out of date. It has written nothing.
var errAgain = errors.New("try again")

// change repeats an attempt until it gets through with the locks that it already holds. The first
// attempt thus checks the caller's role before anything is locked, and the last checks it under the locks.
func (r *Request) change(attempt func() error) error {
	for r.ctx.Err() == nil {
		if err := attempt(); !errors.Is(err, errAgain) {
			return err
		}
		r.at, r.views = r.tree.store.Latest(), [tableCount]*storage.View{}
	}
	return context.Cause(r.ctx)
}

// hold locks the item of a place in a mode, and shares the folders above it and the whole of some other places.
func (r *Request) hold(p place, mode storage.LockMode, others ...place) error {
	var outcome error
	for n, chain := range append([]place{p}, others...) {
		for i, it := range chain {
			wanted := storage.Shared
			if n == 0 && i == len(chain)-1 {
				wanted = mode
			}
			if it.id < 0 || r.held[it.id] >= wanted {
				continue
			}
			if locked, err := r.lock(it.item, wanted); err != nil {
				return err
			} else if !locked {
				return errAgain
			}
			outcome = errAgain
		}
	}
	return outcome
}

// lock reports whether the item is still where it was read.
func (r *Request) lock(it item, mode storage.LockMode) (bool, error) {
	w, err := r.writer(items)
	if err != nil {
		return false, err
	}
	rows := w.Locking(storage.Locking{Mode: mode, Live: true}).Cursor(r.ctx, storage.Seek{Index: storage.Primary, Ranges: equal(it.key()...)})
	if !rows.Next() || rows.Row()[itemID].Int != it.id {
		return false, rows.Err()
	}
	if r.held == nil {
		r.held = map[int64]storage.LockMode{}
	}
	r.held[it.id] = mode
	return true, nil
}

func (r *Request) writer(t table) (*storage.Writer, error) {
	return r.Tx.Write(r.ctx, r.tree.tables[t])
}

// write inserts a row, deletes one, or replaces one by another.
func (r *Request) write(t table, old, row storage.Row) error {
	w, err := r.writer(t)
	switch {
	case err != nil:
		return err
	case old == nil:
		err = w.Insert(r.ctx, row)
	case row == nil:
		err = w.Delete(r.ctx, old)
	default:
		err = w.Update(r.ctx, old, row)
	}
	if old != nil && !r.endsRows {
		r.endsRows = true
		r.Tx.OnEnd(r.tree.OnChange)
	}
	// Another transaction has just taken the name. An item's row is always the first that an attempt writes.
	if _, taken := errors.AsType[*storage.DuplicateError](err); taken && t == items {
		return errAgain
	}
	return err
}

// each visits rows until visit returns false.
func (r *Request) each(t table, seek storage.Seek, visit func(storage.Row) bool) error {
	if r.views[t] == nil {
		view, err := r.Tx.Current(r.tree.tables[t], layouts[t].schema, r.at)
		if err != nil {
			return err
		}
		r.views[t] = view
	}
	rows := r.views[t].Cursor(r.ctx, seek)
	for rows.Next() && visit(rows.Row()) {
	}
	return rows.Err()
}

// items returns the items in ranges of an index: at most limit, unless that is negative.
func (r *Request) items(index int, ranges []storage.Range, limit int) (found []item, err error) {
	if limit == 0 {
		return nil, nil
	}
	err = r.each(items, storage.Seek{Index: index, Ranges: ranges}, func(row storage.Row) bool {
		found = append(found, itemOf(row))
		return len(found) != limit
	})
	return found, err
}

func (r *Request) grants(index int, ranges []storage.Range) (found []grant, err error) {
	err = r.each(grants, storage.Seek{Index: index, Ranges: ranges}, func(row storage.Row) bool {
		found = append(found, grantOf(row))
		return true
	})
	return found, err
}

// NoLimit lists everything.
const NoLimit = -1

// children returns a folder's live items whose names come after one.
func (r *Request) children(parent int64, after string, limit int) ([]item, error) {
	first := item{region: r.Region, parent: parent, name: after}.key()
	return r.items(storage.Primary, []storage.Range{{Low: first[:4], LowOpen: true, High: first[:3]}}, limit)
}
