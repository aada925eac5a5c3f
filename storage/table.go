package storage

import (
	"cmp"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"time"
)

// TableID names a table for life.
type TableID uint64

// Table is one lineage of rows, through every ALTER, TRUNCATE, rename and drop.
// Its locks are taken in this order: reorganizing, Store.commitMu, mu, then a part's or memtable's.
type Table struct {
	id    TableID
	store *Store
	state atomic.Pointer[tableState]
	// shapes remembers the schemas that callers passed last.
	shapes    [4]atomic.Pointer[shape]
	nextShape atomic.Uint32

	version atomic.Int64
	// lastCommit may not be durable yet.
	lastCommit atomic.Int64

	// exposure is nil unless the table is published.
	exposure atomic.Pointer[exposure]

	// reorganizing is held while parts are being replaced.
	reorganizing sync.Mutex

	// Guarded by Store.commitMu.
	fresh      *part // where commits add rows; nil once frozen
	freshSince time.Time

	// waitRoom.mu guards the rest, and the locks and rows of each holder.
	waitRoom
	holders []*Writer
	// queue is the transactions that wait for the whole table. New holders wait behind them.
	queue []*Tx
	// arrivals counts the commits that added rows and have let go of their locks.
	arrivals      uint64
	autoIncrement uint64
	holds         map[uint64]hold
}

// tableState never changes. A commit's rows and deletions carry its time, so any state at least
// as new as a time can answer for that time.
type tableState struct {
	// live is oldest first. history has the parts with no current row, by last end time.
	live, history []*part
	schemas       []datedSchema
	// erased is the latest end time of any row that was erased.
	erased    Time
	destroyed bool
}

type datedSchema struct {
	at     Time
	schema *Schema
}

func (s *Store) newTable(id TableID) *Table {
	t := &Table{id: id, store: s, autoIncrement: 1, holds: map[uint64]hold{}}
	t.version.Store(-1)
	t.state.Store(&tableState{})
	return t
}

// ID returns the table's id.
func (t *Table) ID() TableID { return t.id }

// Version returns the newest version's number.
func (t *Table) Version() int64 { return t.version.Load() }

// Stats is a table's present size.
type Stats struct{ Rows, Bytes int64 }

// Stats reads no file. Bytes leaves out history.
func (t *Table) Stats() Stats {
	var stats Stats
	for _, p := range t.state.Load().live {
		live := int64(p.liveRows())
		stats.Rows += live
		stats.Bytes += share(p.storedSize(), live, int64(p.rows.len()))
	}
	return stats
}

// storedSize is the size of the part's file, or about that of its rows in the log.
func (p *part) storedSize() int64 {
	if f := p.file(); f != nil {
		return f.Size
	}
	return p.rows.rawSize()
}

// share returns size*some/all.
func share(size, some, all int64) int64 {
	if some == all {
		return size
	}
	return int64(float64(size) * float64(some) / float64(all))
}

// AutoIncrement returns the counter's next value. It starts at 1.
func (t *Table) AutoIncrement() uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.autoIncrement
}

// UpdateAutoIncrement changes the counter atomically, outside any transaction.
// The table's next commit stores it.
func (t *Table) UpdateAutoIncrement(update func(next uint64) uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.autoIncrement = update(t.autoIncrement)
}

func (t *Table) shapeOf(schema *Schema) *shape {
	for i := range t.shapes {
		if sh := t.shapes[i].Load(); sh != nil && sh.Schema == schema {
			return sh
		}
	}
	sh := t.store.newShape(schema)
	t.shapes[int(t.nextShape.Add(1))%len(t.shapes)].Store(sh)
	return sh
}

// schemaAt returns nil before the table's creation.
func (s *tableState) schemaAt(t Time) *Schema {
	n := sort.Search(len(s.schemas), func(i int) bool { return s.schemas[i].at > t })
	if n == 0 {
		return nil
	}
	return s.schemas[n-1].schema
}

// endedAfter returns the history parts that may hold a row which ended after t.
func (s *tableState) endedAfter(t Time) []*part {
	return s.history[sort.Search(len(s.history), func(i int) bool { return s.history[i].ends.Last > t }):]
}

func (s *tableState) parts() []*part { return slices.Concat(s.history, s.live) }

// replace returns the state without some parts and with others, each on the side where it now belongs.
func (s *tableState) replace(without, with []*part) *tableState {
	next := *s
	next.live, next.history = nil, nil
	for _, p := range slices.Concat(s.history, s.live, with) {
		switch {
		case slices.Contains(without, p):
		case p.file() != nil && p.liveRows() == 0:
			next.history = append(next.history, p)
		default:
			next.live = append(next.live, p)
		}
	}
	slices.SortStableFunc(next.history, func(a, b *part) int { return cmp.Compare(a.ends.Last, b.ends.Last) })
	return &next
}
