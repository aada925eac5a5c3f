package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"golang.org/x/sync/errgroup"

	"github.com/ebbdb/ebb/objects"
)

// Rebuild makes a data folder from a Copy, verifying every byte. The folder must be absent or empty, or hold
// only a Rebuild that did not finish. With an object store, files pass through the local disk a few at a time.
func Rebuild(ctx context.Context, options Options, from Source) (err error) {
	c, err := parseCopy(from.Log)
	if err != nil {
		return err
	}
	s, err := newStore(options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.release()) }()
	if err := s.claimEmptyFolder(c.format); err != nil {
		return err
	}
	if err := s.data.openTier(s.options); err != nil {
		return err
	}
	// What an unfinished restore uploaded goes first.
	if err := s.data.tier.awaitRemovals(ctx); err != nil {
		return err
	}
	copies, copying := errgroup.WithContext(ctx)
	copies.SetLimit(uploadsAtOnce)
	for i := range c.files {
		copies.Go(func() error { return s.data.restoreFile(copying, from, &c.files[i]) })
	}
	if err := copies.Wait(); err != nil {
		return err
	}
	if err := s.restoreLog(c.entries); err != nil {
		return err
	}
	// From here on it has a history of its own, which must not pass for the original's in a backup.
	c.format.Restore, c.format.Origin = restored, rand.Text()
	return writeJSON(s.data.local, formatName, c.format)
}

func (s *Store) claimEmptyFolder(f format) (err error) {
	// Asking first leaves no LOCK in a folder that is refused.
	if _, err := s.unfinishedFiles(); err != nil {
		return err
	}
	if s.lock, err = s.claimFolder(); err != nil {
		return err
	}
	names, err := s.unfinishedFiles()
	for _, name := range names {
		err = errors.Join(err, s.options.FS.RemoveAll(s.data.local.Locate(name)))
	}
	if err != nil {
		return err
	}
	f.Restore = restoring
	return writeJSON(s.data.local, formatName, f)
}

// unfinishedFiles returns what an earlier Rebuild left, or an error if the folder holds anything else.
func (s *Store) unfinishedFiles() ([]string, error) {
	names, err := s.options.FS.List(s.options.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// The top of a new filesystem has lost+found.
	names = slices.DeleteFunc(names, func(name string) bool {
		whole, isPart := objects.PartOf(name)
		return name == lockName || name == "lost+found" || isPart && whole == formatName
	})
	if found, _ := readFormat(s.data.local); len(names) > 0 && found.Restore != restoring {
		return nil, fmt.Errorf("%s is not empty, and a restore never replaces data: choose a new folder with --data-dir", s.options.Dir)
	}
	ours := []string{witnessName, reserveName, logDirName, dataDir, lakeDir, cacheDir}
	return slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(ours, name) }), nil
}

func (d *dataFolder) restoreFile(ctx context.Context, from Source, info *fileInfo) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	f, err := d.create(info, func(to io.Writer) error { return from.copyFile(to, info) })
	if err != nil {
		return err
	}
	d.tier.add([]*file{f})
	return d.tier.awaitUploads(ctx, []*file{f})
}

func (s *Store) restoreLog(entries [][2][]byte) error {
	const batchEntries = 4096
	if err := s.openLog(); err != nil {
		return err
	}
	for some := range slices.Chunk(entries, batchEntries) {
		if err := errors.Join(s.writeEntries(some), s.outage.err()); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) writeEntries(entries [][2][]byte) error {
	e := &edit{batch: s.log.NewBatch()}
	for _, entry := range entries {
		e.set(entry[0], entry[1])
	}
	return errors.Join(e.err, e.batch.Commit(pebble.Sync), e.batch.Close())
}

// Restored is true from a Rebuild until FinishRestore.
func (s *Store) Restored() bool { return s.format.Restore == restored }

// FinishRestore notes that what fell due since the copy was made is erased. Call it before the store is shared.
func (s *Store) FinishRestore() error {
	s.format.Restore = ""
	return writeJSON(s.data.local, formatName, s.format)
}
