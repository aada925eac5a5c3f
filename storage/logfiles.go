package storage

import (
	"errors"
	"hash/crc32"
	"io"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ebbdb/ebb/objects"
)

// removingCleaner deletes the log's obsolete files and stops Pebble from recycling them, which
// would keep deleted rows on disk. Pebble asks for an unexported method of ArchiveCleaner to decide
// that, so it is embedded one level down, where DeleteCleaner's Clean and String win over its own.
type removingCleaner struct {
	pebble.DeleteCleaner
	noRecycling
}

type noRecycling struct{ pebble.ArchiveCleaner }

// logFS is the filesystem as Pebble sees it. Pebble cannot go on after a failed write, so here a write is tried until it works.
type logFS struct {
	vfs.FS
	outage  *outage
	witness *witness
}

// Create makes the name durable at once. Pebble syncs the folder only after a marker, so a power
// cut could keep the marker and lose the manifest that it names.
func (l logFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	var file vfs.File
	l.outage.persist(func() (err error) {
		if file, err = l.FS.Create(name, category); err != nil {
			return err
		}
		if err = objects.SyncDir(l.FS, l.PathDir(name)); err != nil {
			return errors.Join(err, file.Close())
		}
		return nil
	})
	base := l.PathBase(name)
	return &logFile{File: file, outage: l.outage, attest: l.witness.follow(base), journal: strings.HasSuffix(base, journalSuffix)}, nil
}

// Lock leaves it to the data folder's own lock, which is let go even if Pebble cannot be closed.
func (logFS) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

// Rename drops Pebble's record of its options. Ebb's never change, and damage to that file would stop a start.
func (l logFS) Rename(from, to string) error {
	if strings.HasPrefix(l.PathBase(to), "OPTIONS-") {
		return l.Remove(from)
	}
	return l.FS.Rename(from, to)
}

func (l logFS) OpenDir(name string) (vfs.File, error) {
	dir, err := l.FS.OpenDir(name)
	return logDir{dir, l.outage}, err
}

type logDir struct {
	vfs.File
	outage *outage
}

func (d logDir) Sync() error {
	d.outage.persist(d.File.Sync)
	return nil
}

// maxZerosAhead is the most that a journal grows by at once.
const maxZerosAhead = 1 << 20

// logFile keeps what was written until it is synced. After a failed sync the kernel may call the
// pages clean, so only writing them again makes a later sync mean anything.
type logFile struct {
	vfs.File
	outage *outage
	attest func(length int64, sum uint32)
	// journal is true for the file that commits wait on.
	journal bool

	mu      sync.Mutex
	pending []byte
	// synced is how much is durable, and sum its checksum.
	synced int64
	sum    uint32
	// size is synced, and the zeros after it.
	size int64
	// mending is true while a goroutine tries the journal's sync again.
	mending bool
	mender  sync.WaitGroup
}

func (f *logFile) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pending = append(f.pending, p...)
	return len(p), nil
}

// flush needs mu.
func (f *logFile) flush() error {
	data := f.pending
	// A sync that does not grow the file need not wait for the filesystem's own journal, nor so for other files.
	if end := f.synced + int64(len(data)); f.journal && end > f.size {
		data = append(data, make([]byte, min(end, maxZerosAhead))...)
	}
	if _, err := f.WriteAt(data, f.synced); err != nil {
		return err
	}
	if err := f.File.SyncData(); err != nil {
		return err
	}
	f.size = max(f.size, f.synced+int64(len(data)))
	f.synced, f.sum = f.synced+int64(len(f.pending)), crc32.Update(f.sum, castagnoli, f.pending)
	f.pending, f.mending = f.pending[:0], false
	f.attest(f.synced, f.sum)
	return nil
}

func (f *logFile) flushLocking() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.flush()
}

// Sync of the journal returns at once if the disk fails, so that a commit can give up. Store.write asks the outage whether it is durable.
func (f *logFile) Sync() error {
	if !f.journal {
		f.outage.persist(f.flushLocking)
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.mending {
		return nil
	}
	if err := f.outage.try(f.flush); err != nil {
		f.mending = true
		f.outage.begin(err)
		f.mender.Go(func() { f.outage.mend(f.flushLocking) })
	}
	return nil
}

func (f *logFile) SyncData() error { return f.Sync() }

// SyncTo is only a hint, and could swallow the report of a failed write.
func (f *logFile) SyncTo(int64) (bool, error) { return false, nil }

// Close waits for the disk, so Pebble never moves on from a journal that is not durable.
func (f *logFile) Close() error {
	if f.mender.Wait(); len(f.pending) > 0 {
		f.outage.persist(f.flushLocking)
	}
	return f.File.Close()
}
