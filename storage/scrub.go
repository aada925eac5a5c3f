package storage

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"
)

// Scrub finishes an erasure: when it returns, nothing that was sealed, purged, vacuumed, erased or
// destroyed before the call is in the log or in a file that is no longer used. It waits up to
// patience for statements that still read such a file; after that, they fail with ErrHistoryGone.
func (s *Store) Scrub(ctx context.Context, patience time.Duration) error {
	err := s.withdrawAll(ctx)
	s.scrubbing.Lock()
	defer s.scrubbing.Unlock()
	return errors.Join(err, s.scrubLog(ctx), s.data.drain(ctx, patience))
}

// scrubLog has Pebble rewrite its files without the deleted entries.
func (s *Store) scrubLog(ctx context.Context) error {
	if s.logIsClean.Swap(true) {
		return nil
	}
	err := s.whileOpen(func() error {
		journals, err := s.logFiles(journalSuffix)
		if err != nil {
			return err
		}
		if err := errors.Join(s.log.Flush(), s.log.Compact(ctx, numbers(0), []byte(keyEnd), false)); err != nil {
			return err
		}
		tables, err := s.logFiles(".sst")
		if err != nil {
			return err
		}
		return poll(ctx, func() (bool, error) { return s.logFilesAreGone(slices.Concat(journals, tables)) })
	})
	if err != nil {
		s.logIsClean.Store(false)
	}
	return err
}

// whileOpen keeps Close waiting for work.
func (s *Store) whileOpen(work func() error) error {
	s.commitMu.Lock()
	err := s.Err()
	if err == nil {
		s.writing.Add(1)
		defer s.writing.Done()
	}
	s.commitMu.Unlock()
	if err != nil {
		return err
	}
	return work()
}

func (s *Store) logFiles(suffix string) ([]string, error) {
	names, err := s.options.FS.List(s.logDir())
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, suffix) }), err
}

// logFilesAreGone lets pass the tables that Pebble still uses. It removes the others in the background.
func (s *Store) logFilesAreGone(names []string) (bool, error) {
	levels, err := s.log.SSTables()
	if err != nil {
		return false, err
	}
	inUse := map[string]bool{}
	for _, table := range slices.Concat(levels...) {
		inUse[table.BackingSSTNum.String()+".sst"] = true
	}
	for _, name := range names {
		if _, err := s.options.FS.Stat(s.options.FS.PathJoin(s.logDir(), name)); !inUse[name] && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
	}
	return true, s.data.local.Sync(logDirName)
}

func poll(ctx context.Context, done func() (bool, error)) error {
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 50*time.Millisecond) {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}
