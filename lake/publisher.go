// Package lake publishes tables as Delta and Iceberg, over the Parquet files that storage already keeps.
//
// Start with publisher.go and table.go. A table's state (state.go, with its types in columns.go) is added to one
// ledger for each format (ledger.go), which is stored beside the metadata (journal.go). The formats themselves
// are in delta*.go and iceberg*.go.
package lake

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

var formats = map[catalog.Format]format{catalog.Delta: delta{}, catalog.Iceberg: icebergFormat{}}

// Publisher keeps the published metadata of a store's tables in step with them. It is safe for concurrent use.
type Publisher struct {
	store   *storage.Store
	catalog *catalog.Catalog
	parse   TypeParser

	mu sync.Mutex
	// tables has those that are or were published.
	tables map[catalog.ID]*table
}

// New makes a publisher, which does nothing but in Update.
func New(store *storage.Store, c *catalog.Catalog, parse TypeParser) *Publisher {
	return &Publisher{store: store, catalog: c, parse: parse, tables: map[catalog.ID]*table{}}
}

// Urgency says who asks for an Update.
type Urgency uint8

const (
	// WhenFree puts the work off if the table is being updated, and lets old snapshots gather before it removes them.
	WhenFree Urgency = iota
	// Now does all that is due.
	Now
	// ForErasure also gives up the files that erasure needs gone, with every snapshot up to the last that names one.
	ForErasure
)

// Work counts snapshots, over all formats.
type Work struct{ Added, Removed int64 }

// Update publishes a table's present in the formats that it asks for, withdraws the others, and removes the snapshots
// that have left the window. It returns when it should be called again if the table stays as it is, or storage.Forever.
func (p *Publisher) Update(ctx context.Context, stored *storage.Table, now storage.Time, urgency Urgency) (next storage.Time, work Work, err error) {
	t := p.find(stored)
	if t == nil {
		return storage.Forever, work, nil
	}
	if urgency == WhenFree {
		if !t.turn.TryAcquire(1) {
			return now, work, nil
		}
	} else if err := t.turn.Acquire(ctx, 1); err != nil {
		return storage.Forever, work, err
	}
	defer t.turn.Release(1)
	return t.update(ctx, now, urgency)
}

// find returns nil for a table that was never to be published.
func (p *Publisher) find(stored *storage.Table) *table {
	id := catalog.ID(stored.ID())
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tables[id] == nil && slices.ContainsFunc(p.catalog.Present().Versions(id), func(o catalog.Object) bool {
		return len(o.(*catalog.Table).Formats()) > 0
	}) {
		p.tables[id] = &table{Publisher: p, stored: stored, home: homeOf(p.store, stored), turn: semaphore.NewWeighted(1)}
	}
	return p.tables[id]
}

// Publication is what other engines see of a table.
type Publication struct {
	// Version is the table's own.
	Version      int64
	At           storage.Time
	Files, Bytes int64
}

// Published returns nil until the table has been published, or checked after a start.
func (p *Publisher) Published(id catalog.ID) *Publication {
	p.mu.Lock()
	defer p.mu.Unlock()
	if t := p.tables[id]; t != nil {
		return t.published.Load()
	}
	return nil
}
