package storage

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"path"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/ebbdb/ebb/objects"
)

// dataFolder holds the Parquet files, and removes each once no part uses it and no reader can.
type dataFolder struct {
	fs    vfs.FS
	local *objects.Folder
	// tier is nil if there is no object store.
	tier  *tier
	space space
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
	// files has each file until it is removed, and writing the ids of those that are not yet whole.
	files   map[uint64]*file
	writing map[uint64]bool
	// doomed is the files that nothing holds, until they are removed.
	doomed map[uint64]*file
	// unsynced is the folders in which a power cut could bring a removed file back.
	unsynced map[string]bool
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

func (d *dataFolder) allFiles() map[uint64]*file {
	d.mu.Lock()
	defer d.mu.Unlock()
	return maps.Clone(d.files)
}

func (d *dataFolder) isBeingWritten(id uint64) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.writing[id] || d.files[id] != nil
}

// create writes a durable file. write fills in info's size and checksums.
func (d *dataFolder) create(info *fileInfo, write func(io.Writer) error) (*file, error) {
	d.update(func() { d.writing[info.ID] = true })
	defer d.update(func() { delete(d.writing, info.ID) })
	if err := d.local.Create(info.name(), write); err != nil {
		return nil, err
	}
	f := d.newFile(*info)
	d.update(func() { d.files[f.ID] = f })
	return f, nil
}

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
			uses.removed, d.doomed[unused.file.ID] = true, unused.file
		}
	}
	d.oldest = d.oldest.next
}

func (d *dataFolder) removeDoomed() error {
	d.mu.Lock()
	doomed := maps.Clone(d.doomed)
	d.mu.Unlock()
	if len(doomed) == 0 {
		return nil
	}
	d.cache.forget(doomed)
	var faults []error
	for id, f := range doomed {
		if err := errors.Join(d.unlink(f.name()), d.tier.remove(f)); err != nil {
			faults = append(faults, err)
			continue
		}
		d.mu.Lock()
		delete(d.doomed, id)
		delete(d.files, id)
		d.mu.Unlock()
	}
	return errors.Join(faults...)
}

// unlink removes a local file, and leaves the sync to drain.
func (d *dataFolder) unlink(name string) error {
	err := d.local.Unlink(name)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unsynced[path.Dir(name)] = true
	return err
}

func (d *dataFolder) syncRemovals() error {
	d.mu.Lock()
	dirs := d.unsynced
	d.unsynced = map[string]bool{}
	d.mu.Unlock()
	var faults []error
	for dir := range dirs {
		if err := d.local.Sync(dir); err != nil {
			faults = append(faults, err)
			d.update(func() { d.unsynced[dir] = true })
		}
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
	return errors.Join(err, d.removeDoomed(), d.syncRemovals(), d.tier.awaitRemovals(ctx))
}
