package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"

	"github.com/ebbdb/ebb/objects"
)

const (
	cacheDir           = "cache"
	defaultObjectCache = 10 << 30
	// pieceSize is how much of an object is fetched at once. A query thus reads little more than its columns.
	pieceSize = 4 << 20
	wholeFile = -1
)

// piece is a cached part of an uploaded file, or the whole of it where it was written.
type piece struct {
	file   *file
	number int64
}

func (p piece) name() string {
	if p.number == wholeFile {
		return p.file.name()
	}
	return fmt.Sprintf("%s/%d.%d", cacheDir, p.file.ID, p.number)
}

func (p piece) size() int64 {
	if p.number == wholeFile {
		return p.file.Size
	}
	return min(pieceSize, p.file.Size-p.number*pieceSize)
}

// diskCache keeps local copies of uploaded files within a budget, and drops those that were read longest ago.
// It syncs nothing: every read is checked against the log's checksums.
type diskCache struct {
	folder  *dataFolder
	fetches singleflight.Group
	// dropping keeps a piece from being written after its file was erased.
	dropping sync.RWMutex

	mu           sync.Mutex
	pieces       *simplelru.LRU[piece, struct{}]
	size, budget int64
}

func newDiskCache(d *dataFolder, budget int64) *diskCache {
	c := &diskCache{folder: d, budget: cmp.Or(budget, defaultObjectCache)}
	c.pieces, _ = simplelru.NewLRU(math.MaxInt, func(p piece, _ struct{}) { c.size -= p.size() })
	return c
}

// load takes in the pieces that an earlier run left, and removes those of files that are gone.
func (c *diskCache) load() error {
	d := c.folder
	if err := objects.MakeDir(d.fs, d.local.Locate(cacheDir)); err != nil {
		return err
	}
	found, err := d.local.List(context.Background(), cacheDir+"/")
	for _, o := range found {
		var id uint64
		var number int64
		_, _ = fmt.Sscanf(o.Name, cacheDir+"/%d.%d", &id, &number)
		if p := (piece{d.files[id], number}); p.file != nil && p.name() == o.Name && p.size() == o.Size {
			c.add(p)
		} else {
			err = errors.Join(err, d.unlink(o.Name))
		}
	}
	return err
}

func (c *diskCache) add(p piece) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.pieces.Contains(p) {
		c.size += p.size()
	}
	c.pieces.Add(p, struct{}{})
	for c.size > c.budget {
		oldest, _, _ := c.pieces.RemoveOldest()
		if err := c.folder.unlink(oldest.name()); err != nil {
			c.folder.log.Error("could not remove a cached file", "error", err)
		}
	}
}

// drop removes every local copy of a file that is uploaded or no longer wanted.
func (c *diskCache) drop(f *file) (err error) {
	c.dropping.Lock()
	defer c.dropping.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	for p := (piece{f, wholeFile}); p.size() > 0; p.number++ {
		c.pieces.Remove(p)
		err = errors.Join(err, c.folder.unlink(p.name()))
	}
	return err
}

func (c *diskCache) readCached(p piece, data []byte, offset int64) bool {
	c.mu.Lock()
	_, cached := c.pieces.Get(p)
	c.mu.Unlock()
	return cached && c.folder.readLocal(p.name(), data, offset) == nil
}

// read fills data from an uploaded file.
func (t *tier) read(f *file, data []byte, offset int64) error {
	if t.cache.readCached(piece{f, wholeFile}, data, offset) {
		return nil
	}
	for len(data) > 0 {
		p, within := piece{f, offset / pieceSize}, offset%pieceSize
		n := min(int64(len(data)), p.size()-within)
		if !t.cache.readCached(p, data[:n], within) {
			fetched, err, _ := t.cache.fetches.Do(p.name(), func() (any, error) { return t.fetch(p) })
			if err != nil {
				return err
			}
			copy(data[:n], fetched.([]byte)[within:])
		}
		data, offset = data[n:], offset+n
	}
	return nil
}

func (t *tier) fetch(p piece) ([]byte, error) {
	data, err := t.bucket.ReadRange(t.closing, p.file.name(), p.number*pieceSize, p.size())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fs.ErrNotExist
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrObjectStore, err)
	case int64(len(data)) < p.size():
		return nil, errCutShort
	}
	t.cache.store(p, data)
	return data, nil
}

// store may fail, as on a full disk: the piece is then fetched again.
func (c *diskCache) store(p piece, data []byte) {
	d := c.folder
	c.dropping.RLock()
	defer c.dropping.RUnlock()
	if d.usesOf(p.file).removed || d.checkRoom() != nil {
		return
	}
	disk, err := d.fs.Create(d.local.Locate(p.name()), vfs.WriteCategoryUnspecified)
	if err != nil {
		return
	}
	if _, err = disk.Write(data); errors.Join(err, disk.Close()) == nil {
		c.add(p)
	} else {
		_ = d.unlink(p.name())
	}
}
