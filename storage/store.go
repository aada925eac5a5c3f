package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"github.com/ebbdb/ebb/objects"
)

// Options says how to open a store. Only Dir is needed.
type Options struct {
	// Dir is made, with mode 0700, if it is absent. A second store on it is refused.
	Dir string
	// FS is the real disk if nil.
	FS vfs.FS
	// SimulatedStart, if not zero, selects the simulated clock. A folder keeps its kind of clock for life.
	SimulatedStart time.Time
	// Now is the real clock; time.Now if nil.
	Now func() time.Time
	// Uncompressed leaves every value readable in the files.
	Uncompressed bool
	// Memory is the budget, in bytes, that the cache, fresh rows and compaction take shares of.
	Memory int64
	// SortKey appends bytes that order text of that collation; equal text gives equal bytes.
	// Files store the result, so it must never change. If nil, text is ordered by its own bytes.
	SortKey func(dst []byte, collation uint16, text string) []byte
	// ObjectStore, such as s3://bucket/prefix, is where data files go. The folder remembers it.
	ObjectStore string
	// ObjectCache is how many bytes of those files may also be on the local disk.
	ObjectCache int64
	// TakeOver makes this folder the owner of an object store that a copy of it, or it at another path, has used.
	TakeOver bool
	// Inspect opens an existing folder, on whichever clock it has, for Check and Copy alone. No data is changed.
	Inspect bool
	// SealEveryCommit puts each commit's rows in Parquet before Commit returns. It is for tests.
	SealEveryCommit bool
	Log             *slog.Logger
}

const defaultMemory = 4 << 30

// Store is an open data folder. It is safe for concurrent use, and seals and compacts by itself.
type Store struct {
	options Options
	limits  limits
	sortKey sortKeyFunc
	lock    io.Closer
	format  format
	log     *pebble.DB
	outage  outage
	witness witness
	data    *dataFolder
	cache   *cache
	clock   clock
	lastID  atomic.Uint64
	// lastRowID serves all tables, so that a row keeps its id wherever it is cloned to.
	lastRowID atomic.Int64

	// commitMu puts every change to the log, and to memory with it, in one order.
	commitMu sync.Mutex
	writing  sync.WaitGroup
	stopped  atomic.Pointer[error]
	closing  sync.Once

	tablesMu sync.RWMutex
	tables   map[TableID]*Table
	// commits has a row for each version of every other table.
	commits *Table

	waits      waitGraph
	names      nameLocks
	freshBytes atomic.Int64
	tidier     tidier
	watcher    atomic.Pointer[Watcher]
	withdrawer atomic.Pointer[Withdrawer]

	scrubbing sync.Mutex
	// logIsClean is false if the log's files may hold deleted entries.
	logIsClean atomic.Bool
}

var quickZstd = &zstd.Codec{Level: zstd.SpeedFastest}

// Open opens the folder, and recovers every commit that was acknowledged.
func Open(options Options) (*Store, error) {
	s, err := newStore(options)
	if err != nil {
		return nil, err
	}
	if err := s.load(); err != nil {
		return nil, errors.Join(err, s.release())
	}
	s.tidier.start(s)
	return s, nil
}

// newStore touches no file.
func newStore(options Options) (*Store, error) {
	options.FS = cmp.Or(options.FS, vfs.Default)
	options.Memory = cmp.Or(options.Memory, defaultMemory)
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	s := &Store{options: options, limits: limitsFor(options.Memory), sortKey: options.SortKey, tables: map[TableID]*Table{}}
	if s.sortKey == nil {
		s.sortKey = func(dst []byte, _ uint16, text string) []byte { return append(dst, text...) }
	}
	if options.SimulatedStart.IsZero() {
		if s.clock.wall = options.Now; options.Now == nil {
			s.clock.wall = time.Now
		}
	}
	local, err := objects.NewFolder(options.FS, options.Dir)
	if err != nil {
		return nil, err
	}
	s.cache, s.outage.log = newCache(s.limits.cache), options.Log
	s.outage.began = func() { s.clock.publish(0) }
	s.data = &dataFolder{
		fs: options.FS, local: local, codec: quickZstd, cache: s.cache, log: options.Log, blockShift: maxBlockShift,
		files: map[uint64]*file{}, writing: map[uint64]bool{}, doomed: map[uint64]*file{}, unsynced: map[string]bool{},
	}
	if options.Uncompressed {
		s.data.codec = &parquet.Uncompressed
	}
	s.outage.first, s.outage.makeRoom = make(chan error, 1), s.data.spendReserve
	s.data.newest = &epoch{}
	s.data.oldest = s.data.newest
	return s, nil
}

// Close waits for commits that are under way. Later ones fail with ErrClosed.
func (s *Store) Close() (err error) {
	s.closing.Do(func() {
		s.tidier.stop()
		s.commitMu.Lock()
		closed := ErrClosed
		s.stopped.CompareAndSwap(nil, &closed)
		s.commitMu.Unlock()
		s.writing.Wait()
		err = s.release()
	})
	return err
}

func (s *Store) release() (err error) {
	s.cache.entries.StopAllGoroutines()
	s.data.tier.close()
	if s.log != nil {
		if err = s.outage.err(); err == nil {
			err = s.log.Close()
		}
	}
	s.outage.abandon()
	if s.witness.file != nil {
		err = errors.Join(err, s.witness.file.Close())
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return err
}

// NewID returns a number that nothing committed in this folder has had. Tables, parts and files take theirs here too.
func (s *Store) NewID() uint64 { return s.lastID.Add(1) }

// Table returns nil if there is none.
func (s *Store) Table(id TableID) *Table {
	s.tablesMu.RLock()
	defer s.tablesMu.RUnlock()
	return s.tables[id]
}

func (s *Store) register(t *Table) {
	s.tablesMu.Lock()
	defer s.tablesMu.Unlock()
	s.tables[t.id] = t
}

func (s *Store) allTables() []*Table {
	s.tablesMu.RLock()
	defer s.tablesMu.RUnlock()
	return slices.SortedFunc(maps.Values(s.tables), func(a, b *Table) int { return cmp.Compare(a.id, b.id) })
}

// Destroy removes a table with all its history, for good.
func (s *Store) Destroy(ctx context.Context, t *Table) (work Work, err error) {
	if err := t.withdrawWhole(ctx); err != nil {
		return work, err
	}
	t.reorganizing.Lock()
	defer t.reorganizing.Unlock()
	err = s.write(func(e *edit) {
		t.mu.Lock()
		defer t.mu.Unlock()
		work.count(t.state.Load().parts(), nil)
		for _, p := range t.state.Load().parts() {
			work.RowsErased += int64(p.shownRows())
			t.forgetPart(e, p)
		}
		e.deleteTree(t.key())
		e.holdsRows = true
		t.fresh = nil
		t.state.Store(&tableState{erased: Forever, destroyed: true})
		s.tablesMu.Lock()
		defer s.tablesMu.Unlock()
		delete(s.tables, t.id)
	})
	return work, err
}
