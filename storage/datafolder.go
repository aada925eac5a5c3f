package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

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
	// joins counts the statements that have read.
	joins atomic.Uint64

	mu sync.Mutex
	// oldest leads to newest. Readers join the newest.
	oldest, newest *epoch
	// doomed is the files that nothing holds, until they are removed.
	doomed map[uint64]bool
}

// fileUses counts the parts that use a file.
type fileUses struct {
	parts int
	// owned is true while the part that wrote the file is among them.
	owned bool
	// revivals tells a removal that was ordered before the file came back into use.
	revivals int
	removed  bool
}

// epoch is the readers that started between two removals, and the files that wait for them.
type epoch struct {
	number uint64
	// borrowers are readers too. They are about to commit a use of what they see, so nothing overrules them.
	readers, borrowers int
	garbage            []unusedFile
	next               *epoch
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
type pin struct {
	epoch     *epoch
	borrowers int
}

func (d *dataFolder) pin() pin { return d.join(0) }

func (d *dataFolder) pinToBorrow() pin { return d.join(1) }

func (d *dataFolder) join(borrowers int) pin {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.joins.Add(1)
	d.newest.readers++
	d.newest.borrowers += borrowers
	return pin{d.newest, borrowers}
}

func (d *dataFolder) unpin(p pin) {
	d.update(func() {
		p.epoch.readers--
		p.epoch.borrowers -= p.borrowers
	})
}

// discard removes files as soon as the readers of this moment have finished.
func (d *dataFolder) discard(files []unusedFile) {
	if len(files) > 0 {
		d.update(func() {
			d.newest.garbage, d.newest.next = files, &epoch{number: d.newest.number + 1}
			d.newest = d.newest.next
		})
	}
}

// discardNew discards those of the parts' files that no commit ever used.
func (d *dataFolder) discardNew(parts []*part) {
	var unused []unusedFile
	for _, p := range parts {
		if f := p.file(); f != nil && d.usesOf(f).revivals == 0 {
			unused = append(unused, unusedFile{file: f})
		}
	}
	d.discard(unused)
}

// update makes a change under mu, and removes the files that it frees.
func (d *dataFolder) update(change func()) {
	d.mu.Lock()
	change()
	freed := false
	for d.oldest != d.newest && d.oldest.readers == 0 {
		d.endOldest()
		freed = true
	}
	d.mu.Unlock()
	if freed {
		if err := d.removeDoomed(); err != nil {
			d.log.Error("could not remove an unused file; it will be tried again", "error", err)
		}
	}
}

// endOldest needs mu.
func (d *dataFolder) endOldest() {
	for _, unused := range d.oldest.garbage {
		if uses := &unused.file.uses; unused.revivals == uses.revivals {
			uses.removed, d.doomed[unused.file.ID] = true, true
		}
	}
	d.oldest = d.oldest.next
}

func (d *dataFolder) removeDoomed() error {
	d.mu.Lock()
	ids := maps.Clone(d.doomed)
	d.mu.Unlock()
	if len(ids) == 0 {
		return nil
	}
	d.cache.forget(ids)
	var faults []error
	for id := range ids {
		if err := d.fs.Remove(d.path(id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			faults = append(faults, err)
			continue
		}
		d.mu.Lock()
		delete(d.doomed, id)
		d.mu.Unlock()
	}
	return errors.Join(faults...)
}

// drain removes all that was discarded before the call. After patience, it overrules readers.
func (d *dataFolder) drain(ctx context.Context, patience time.Duration) error {
	d.mu.Lock()
	until, deadline := d.newest.number, time.Now().Add(patience)
	d.mu.Unlock()
	err := poll(ctx, func() (bool, error) {
		d.mu.Lock()
		defer d.mu.Unlock()
		for d.oldest.number < until && d.oldest.borrowers == 0 && (d.oldest.readers == 0 || !time.Now().Before(deadline)) {
			d.endOldest()
		}
		return d.oldest.number >= until, nil
	})
	return errors.Join(err, d.removeDoomed(), syncDir(d.fs, d.dir))
}

// sweep removes what a crash left behind: files that no commit came to name, or names no longer.
func (d *dataFolder) sweep(known map[uint64]*file) error {
	names, err := d.fs.List(d.dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		var id uint64
		if _, err := fmt.Sscanf(name, "%d.parquet", &id); err == nil && name == fileName(id) && known[id] == nil {
			d.doomed[id] = true
		}
	}
	return d.removeDoomed()
}

func syncDir(fs vfs.FS, path string) error {
	dir, err := fs.OpenDir(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
