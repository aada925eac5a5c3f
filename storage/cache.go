package storage

import (
	"context"
	"math"
	"sync"

	"github.com/maypok86/otter/v2"
)

// cache holds what was decoded from files, within a budget of bytes.
type cache struct {
	entries *otter.Cache[cacheKey, cached]

	mu       sync.Mutex
	indexIDs map[string]int32
}

type cacheKey struct {
	file   uint64
	column int32 // a Parquet column's number, or a keySpec's id
	block  int32 // or one of the constants below
}

const (
	footerBlock int32 = -1 - iota
	dictionaryBlock
	indexBlock
)

type cached interface{ size() int }

func newCache(budget int64) *cache {
	const overhead = 256
	return &cache{
		indexIDs: map[string]int32{},
		entries: otter.Must(&otter.Options[cacheKey, cached]{
			MaximumWeight: uint64(budget),
			Weigher:       func(_ cacheKey, v cached) uint32 { return uint32(min(v.size()+overhead, math.MaxUint32)) },
			// Errors go to the reader that asked.
			Logger: &otter.NoopLogger{},
		}),
	}
}

// fetch returns the entry; readers that miss together share one load.
func fetch[T cached](c *cache, key cacheKey, load func() (T, error)) (T, error) {
	entry, err := c.entries.Get(context.Background(), key, otter.LoaderFunc[cacheKey, cached](
		func(context.Context, cacheKey) (cached, error) { return load() }))
	value, _ := entry.(T)
	return value, err
}

// peek is the quick way to an entry that is there: it allocates nothing.
func peek[T cached](c *cache, key cacheKey) (T, bool) {
	entry, _ := c.entries.GetIfPresent(key)
	value, ok := entry.(T)
	return value, ok
}

func (c *cache) forget(files map[uint64]*file) {
	for key := range c.entries.Keys() {
		if files[key.file] != nil {
			c.entries.Invalidate(key)
		}
	}
}

func (c *cache) indexID(name string) int32 {
	c.mu.Lock()
	defer c.mu.Unlock()
	id, ok := c.indexIDs[name]
	if !ok {
		id = int32(len(c.indexIDs))
		c.indexIDs[name] = id
	}
	return id
}
