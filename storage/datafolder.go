package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/parquet-go/parquet-go/compress"
)

// dataFolder holds the Parquet files, and removes each once no part uses it and no reader can.
type dataFolder struct {
	fs    vfs.FS
	dir   string
	codec compress.Codec
	cache *cache
	log   *slog.Logger
	// blockShift is the most that a new file gets.
	blockShift uint

	mu sync.Mutex
	// oldest leads to newest. Readers join the newest.
	oldest, newest *epoch
}

// fileUses counts the parts that use a file.
type fileUses struct {
	parts int
	// owned is true while the part that wrote the file is among them.
	owned bool
	// revivals tells a removal that was ordered before the file came back into use.
	revivals int
}

// epoch is the readers that started between two removals, and the files that wait for them.
type epoch struct {
	readers int
	garbage []unusedFile
	next    *epoch
}

type unusedFile struct {
	file     *file
	revivals int
}

func fileName(id uint64) string { return fmt.Sprintf("%010d.parquet", id) }

func (d *dataFolder) path(id uint64) string { return d.fs.PathJoin(d.dir, fileName(id)) }

// use counts a new part, and reports whether it is the file's only one.
func (d *dataFolder) use(f *file, borrowed bool) (first bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	f.uses.parts++
	f.uses.owned = f.uses.owned || !borrowed
	if f.uses.parts == 1 {
		f.uses.revivals++
	}
	return f.uses.parts == 1
}

// disuse is the reverse of use. If the part was the last, the caller discards the result once that is durable.
func (d *dataFolder) disuse(f *file, borrowed bool) (_ unusedFile, last bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	f.uses.parts--
	f.uses.owned = f.uses.owned && borrowed
	return unusedFile{f, f.uses.revivals}, f.uses.parts == 0
}

func (d *dataFolder) usesOf(f *file) fileUses {
	d.mu.Lock()
	defer d.mu.Unlock()
	return f.uses
}

// pin keeps every file that is in use now on disk until unpin.
func (d *dataFolder) pin() *epoch {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.newest.readers++
	return d.newest
}

func (d *dataFolder) unpin(e *epoch) {
	d.mu.Lock()
	e.readers--
	d.collect()
}

// discard removes files as soon as the readers of this moment have finished.
func (d *dataFolder) discard(files []unusedFile) {
	if len(files) == 0 {
		return
	}
	d.mu.Lock()
	d.newest.garbage, d.newest.next = files, &epoch{}
	d.newest = d.newest.next
	d.collect()
}

// collect takes mu locked, and unlocks it.
func (d *dataFolder) collect() {
	var due map[uint64]bool
	for ; d.oldest != d.newest && d.oldest.readers == 0; d.oldest = d.oldest.next {
		for _, unused := range d.oldest.garbage {
			if unused.revivals == unused.file.uses.revivals {
				if due == nil {
					due = map[uint64]bool{}
				}
				due[unused.file.ID] = true
			}
		}
	}
	d.mu.Unlock()
	if due != nil {
		d.remove(due)
	}
}

// remove leaves a file that it fails on to the sweep at the next start.
func (d *dataFolder) remove(ids map[uint64]bool) {
	for id := range ids {
		if err := d.fs.Remove(d.path(id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			d.log.Error("could not remove an unused file", "error", err)
		}
	}
	d.cache.forget(ids)
}

// sweep removes what a crash left behind: files that no commit came to name, or names no longer.
func (d *dataFolder) sweep(known map[uint64]*file) error {
	names, err := d.fs.List(d.dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		var id uint64
		if _, err := fmt.Sscanf(name, "%d.parquet", &id); err != nil || name != fileName(id) || known[id] != nil {
			continue
		}
		if err := d.fs.Remove(d.path(id)); err != nil {
			return err
		}
	}
	return nil
}

func syncDir(fs vfs.FS, path string) error {
	dir, err := fs.OpenDir(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
