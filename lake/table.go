package lake

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sort"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// trimSlack is how long a snapshot may outstay the window, so that several are removed together.
const trimSlack = 10 * time.Minute

// errUnpublished means that the table stopped asking to be published while its state was taken.
var errUnpublished = errors.New("the table is no longer published")

// table is one table's publishing.
type table struct {
	*Publisher
	stored    *storage.Table
	home      home
	published atomic.Pointer[Publication]

	// turn guards the rest.
	turn *semaphore.Weighted
	// ledgers is nil until they are read, and again after a failure, which may have left anything behind.
	ledgers map[catalog.Format]*ledger
	// mayRelease is set when storage may hold a file that no snapshot names.
	mayRelease bool
	work       Work
}

func (t *table) id() catalog.ID { return catalog.ID(t.stored.ID()) }

func (t *table) update(ctx context.Context, now storage.Time, urgency Urgency) (next storage.Time, _ Work, err error) {
	t.work, err = Work{}, errUnpublished
	defer func() {
		if err != nil { // It is also set during a panic.
			t.ledgers = nil
		}
	}()
	for errors.Is(err, errUnpublished) {
		next, err = t.bringInLine(ctx, now, urgency)
	}
	return next, t.work, err
}

func (t *table) bringInLine(ctx context.Context, now storage.Time, urgency Urgency) (storage.Time, error) {
	present := t.catalog.Present()
	def := present.TableByID(t.id())
	var wanted []catalog.Format
	if present.Live(def) {
		wanted = def.Formats()
	}
	if t.ledgers == nil || slices.ContainsFunc(slices.Collect(maps.Keys(t.ledgers)), func(f catalog.Format) bool { return !slices.Contains(wanted, f) }) {
		if err := t.recover(ctx, wanted); err != nil {
			return storage.Forever, err
		}
	}
	if len(wanted) == 0 {
		t.published.Store(nil)
		// A table that was only dropped keeps its files where they are, as UNDROP would bring them back.
		if err := t.release(); err != nil || urgency == ForErasure || def == nil || len(def.Formats()) > 0 || !t.stored.Exposed() {
			return storage.Forever, err
		}
		return storage.Forever, t.stored.Conceal(ctx)
	}
	retention := present.Retention(def, now)
	limit := staleLimit(def, retention.Window())
	doomed := map[uint64]bool{}
	if urgency == ForErasure {
		// Only files that were doomed before the present is taken are sure not to be part of it.
		doomed = t.stored.Held()
	}
	if err := t.publishPresent(ctx, wanted, now, limit); err != nil {
		return storage.Forever, err
	}
	if err := t.trim(ctx, retention, doomed, urgency); err != nil {
		return storage.Forever, err
	}
	return t.nextVisit(retention, limit), t.release()
}

// recover reads the ledgers of the wanted formats and finishes their last change. It removes whatever else it finds:
// other formats, what a crash left, and metadata that no longer fits the table, as after a move or a restore from backup.
func (t *table) recover(ctx context.Context, wanted []catalog.Format) error {
	paths, err := t.home.list(ctx)
	if err != nil {
		return err
	}
	ledgers, held := map[catalog.Format]*ledger{}, t.stored.Held()
	isLost := func(id uint64) bool { _, ok := held[id]; return !ok }
	for _, name := range slices.Sorted(maps.Keys(formats)) {
		l := t.newLedger(name)
		if err := l.load(ctx, paths); err != nil && !errors.Is(err, errBadLedger) {
			return err
		}
		unwanted := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !l.owns(path) })
		if len(l.snapshots) > 0 && slices.Contains(wanted, name) && l.Location == t.home.location() && !slices.ContainsFunc(l.dataFiles(), isLost) {
			if err := l.format.announce(ctx, l, setOf(paths)); err != nil {
				return err
			}
			ledgers[name], unwanted = l, except(unwanted, l.paths())
		} else {
			t.work.Removed += int64(len(l.snapshots))
		}
		if err := l.remove(ctx, unwanted); err != nil {
			return err
		}
	}
	t.ledgers, t.mayRelease = ledgers, true
	return nil
}

func (t *table) newLedger(name catalog.Format) *ledger {
	return &ledger{
		head:   head{ID: uuid.New(), Location: t.home.location(), Created: t.store.Now()},
		format: formats[name], home: t.home, folder: "_ebb/" + string(name) + "/",
	}
}

func (t *table) publishPresent(ctx context.Context, wanted []catalog.Format, now storage.Time, staleLimit time.Duration) error {
	cleanBefore := now.Add(-staleLimit)
	if len(t.ledgers) == 0 {
		// What was deleted before the table was published is never shown to other engines.
		cleanBefore = t.store.Latest()
	}
	s, err := t.capture(ctx, cleanBefore+1)
	if err != nil {
		return err
	}
	// An image has the time of the last commit, and the snapshot before must last a window from now.
	s.At = max(s.At, now)
	p := &Publication{Version: s.Version, Files: int64(len(s.Files))}
	for _, f := range s.Files {
		p.Bytes += f.Size
	}
	for _, name := range wanted {
		l := t.ledgers[name]
		if l == nil {
			l = t.newLedger(name)
		}
		if next := l.with(s); next != nil {
			if err := next.publish(ctx, l); err != nil {
				return err
			}
			t.ledgers[name] = next
			t.work.Added++
		}
		p.At = max(p.At, t.ledgers[name].newest().At)
	}
	t.published.Store(p)
	return nil
}

// trim removes the snapshots that were replaced before the window, and those that stand in the way of an erasure.
func (t *table) trim(ctx context.Context, r catalog.Retention, doomed map[uint64]bool, urgency Urgency) error {
	for _, name := range slices.Sorted(maps.Keys(t.ledgers)) {
		l, count := t.ledgers[name], 0
		if urgency != WhenFree || l.nextTrim(r) <= r.Now {
			count = sort.Search(len(l.snapshots)-1, func(i int) bool { return r.LeavesWindow(l.snapshots[i+1].At) > r.Now })
		}
		if len(doomed) > 0 {
			count = max(count, min(l.naming(doomed), len(l.snapshots)-1))
		}
		if count == 0 {
			continue
		}
		next := l.without(count, r.Now)
		if err := next.trim(ctx, l); err != nil {
			return err
		}
		t.ledgers[name], t.mayRelease = next, true
		t.work.Removed += int64(count)
	}
	t.mayRelease = t.mayRelease || len(doomed) > 0
	return nil
}

func (l *ledger) nextTrim(r catalog.Retention) storage.Time {
	if len(l.snapshots) == 1 {
		return storage.Forever
	}
	return r.LeavesWindow(l.snapshots[1].At).Add(trimSlack)
}

// release lets go of the files that no snapshot names.
func (t *table) release() error {
	if !t.mayRelease {
		return nil
	}
	unnamed := slices.Collect(maps.Keys(t.stored.Held()))
	for _, l := range t.ledgers {
		unnamed = except(unnamed, l.dataFiles())
	}
	if t.mayRelease = false; len(unnamed) == 0 {
		return nil
	}
	return t.stored.Release(unnamed)
}

func (t *table) nextVisit(r catalog.Retention, staleLimit time.Duration) storage.Time {
	next := storage.Forever
	for _, l := range t.ledgers {
		next = min(next, l.nextTrim(r))
		for _, f := range l.Files {
			if due := f.Stale.Add(staleLimit); f.Stale != 0 && due > r.Now {
				next = min(next, due)
			}
		}
	}
	return next
}
