package lake

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/ebbdb/ebb/storage"
)

// parallelWrites hides the latency of a bucket when one commit deletes from many files.
const parallelWrites = 8

// format writes one table format. Whatever it writes follows from the ledger, so a step can be done again after a crash.
type format interface {
	// owns reports whether a path is the format's, and isEntrance whether readers find it by its name alone.
	owns(path string) bool
	isEntrance(path string) bool
	// stage writes what the newest snapshot needs and no reader can find yet. It sets the size of new deletions.
	stage(ctx context.Context, l *ledger) error
	// announce shows readers the ledger's snapshots, each with one atomic write. It leaves alone what exists.
	announce(ctx context.Context, l *ledger, exists map[string]bool) error
	// announced returns the paths that announce has written and that readers of the present may still need.
	announced(l *ledger) []string
	// snapshotPaths returns the paths that one snapshot alone may have.
	snapshotPaths(l *ledger, number int64) []string
	deletionsPath(l *ledger, f file) string
}

// ledger is what was published in one format. A change makes a new one; journal.go stores it.
type ledger struct {
	head
	// snapshots is oldest first, and empty only in a ledger that was never stored.
	snapshots []snapshot
	format    format
	home      home
	// folder holds the ledger itself.
	folder string
}

// head is the part of a ledger that is written again with each change.
type head struct {
	ID       uuid.UUID    `json:"id"`
	Location string       `json:"location"`
	Created  storage.Time `json:"created"`
	// Revision counts the changes. Trimmed is the last one that removed snapshots.
	Revision int64        `json:"revision"`
	Trimmed  int64        `json:"trimmed"`
	Changed  storage.Time `json:"changed"`
	// Schemas are by the number of the snapshot that brought them in.
	Schemas map[int64]schema `json:"schemas"`
	// LastField is the highest field id that any schema has had.
	LastField int `json:"lastField"`
	// Files are the newest snapshot's. Replaced are those that the one before had, and that have since gone or lost rows.
	Files    []file `json:"files"`
	Replaced []file `json:"replaced"`
}

// effect is what a snapshot did to the rows.
type effect uint8

const (
	appended effect = iota
	overwritten
	// reorganized leaves the rows as they were, in other files.
	reorganized
)

// snapshot is one published state. They are numbered from 0.
type snapshot struct {
	Number    int64        `json:"number"`
	At        storage.Time `json:"at"`
	Committed storage.Time `json:"committed"`
	Version   int64        `json:"version"`
	Schema    int64        `json:"schema"`
	Effect    effect       `json:"effect,omitempty"`
	// Gone are the data files, and Retired the lists of deletions, that the snapshot before had and this one has not.
	Gone    []uint64 `json:"gone,omitempty"`
	Retired []string `json:"retired,omitempty"`
}

func (l *ledger) newest() snapshot { return l.snapshots[len(l.snapshots)-1] }

func (l *ledger) schema() schema { return l.Schemas[l.newest().Schema] }

// with returns the ledger with s as its newest snapshot, or nil if that would show nothing new.
func (l *ledger) with(s *state) *ledger {
	next, added := *l, snapshot{At: s.At, Committed: s.Committed, Version: s.Version}
	next.Revision, next.Changed, next.Files, next.Replaced = l.Revision+1, s.At, slices.Clone(s.Files), nil
	isFirst := len(l.snapshots) == 0
	if !isFirst {
		added.Number, added.Schema = l.newest().Number+1, l.newest().Schema
	}
	differs := isFirst || !l.schema().equal(s.Schema)
	if differs {
		added.Schema, next.Schemas = added.Number, maps.Collect(maps.All(l.Schemas))
		next.Schemas[added.Schema] = s.Schema
		for _, c := range s.Schema.Columns {
			next.LastField = max(next.LastField, c.ID)
		}
	}
	before := map[uint64]file{}
	for _, f := range l.Files {
		before[f.ID] = f
	}
	replace := func(old file) {
		if old.Bounds = nil; old.Deleted.Rows > 0 {
			added.Retired = append(added.Retired, l.format.deletionsPath(l, old))
		}
		next.Replaced, added.Effect, differs = append(next.Replaced, old), overwritten, true
	}
	for i := range next.Files {
		f := &next.Files[i]
		old, had := before[f.ID]
		delete(before, f.ID)
		if f.Added, f.AddedAt, f.Stale = old.Added, old.AddedAt, old.Stale; !had {
			f.Added, f.AddedAt, differs = added.Number, s.At, true
		}
		if f.Stale == 0 && f.Deleted.Rows > 0 {
			f.Stale = s.At
		}
		if f.Deleted.sameRows(old.Deleted) {
			f.Deleted = old.Deleted
			continue
		}
		if added.Effect = overwritten; f.Deleted.Rows > 0 {
			f.Deleted.Added = added.Number
		}
		if had {
			replace(old)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(before)) {
		added.Gone = append(added.Gone, id)
		replace(before[id])
	}
	if !differs {
		return nil
	}
	if !isFirst && s.Version == l.newest().Version {
		added.Effect = reorganized
	}
	// A ledger that was replaced is never used again, so they may share the array.
	next.snapshots = append(l.snapshots, added) //nolint:gocritic
	return &next
}

// hasNewDeletions reports whether the newest snapshot wrote a file's deletions.
func (l *ledger) hasNewDeletions(f file) bool {
	return f.Deleted.Rows > 0 && f.Deleted.Added == l.newest().Number
}

// without returns the ledger less its oldest snapshots.
func (l *ledger) without(count int, now storage.Time) *ledger {
	next := *l
	next.Revision, next.Trimmed, next.Changed = l.Revision+1, l.Revision+1, max(l.Changed, now)
	next.snapshots, next.Schemas = l.snapshots[count:], maps.Clone(l.Schemas)
	maps.DeleteFunc(next.Schemas, func(number int64, _ schema) bool { return number < next.snapshots[0].Schema })
	return &next
}

// naming returns how many of the oldest snapshots must go so that none names one of some files.
func (l *ledger) naming(files map[uint64]bool) int {
	if slices.ContainsFunc(l.Files, func(f file) bool { return files[f.ID] }) {
		return len(l.snapshots)
	}
	for i, s := range slices.Backward(l.snapshots) {
		if slices.ContainsFunc(s.Gone, func(id uint64) bool { return files[id] }) {
			return i
		}
	}
	return 0
}

// dataFiles returns the files that any snapshot names.
func (l *ledger) dataFiles() (ids []uint64) {
	for _, f := range l.Files {
		ids = append(ids, f.ID)
	}
	for _, s := range l.snapshots[1:] {
		ids = append(ids, s.Gone...)
	}
	return ids
}

// presentPaths are those that a new snapshot may make obsolete.
func (l *ledger) presentPaths() []string {
	if len(l.snapshots) == 0 {
		return nil
	}
	return append(l.format.announced(l), l.headPath())
}

// paths returns all that the ledger needs, but for data files.
func (l *ledger) paths() []string {
	paths := l.presentPaths()
	for _, f := range l.Files {
		if f.Deleted.Rows > 0 {
			paths = append(paths, l.format.deletionsPath(l, f))
		}
	}
	for i, s := range l.snapshots {
		if paths = append(paths, l.format.snapshotPaths(l, s.Number)...); i > 0 {
			paths = append(paths, s.Retired...)
		}
		if endsPage(s.Number) {
			paths = append(paths, l.pagePath(s.Number))
		}
	}
	return paths
}

// writeDeletions stores the lists of deleted rows that the newest snapshot brings.
func (l *ledger) writeDeletions(ctx context.Context, encode func(file) ([]byte, error)) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelWrites)
	for i := range l.Files {
		if f := &l.Files[i]; l.hasNewDeletions(*f) {
			group.Go(func() error {
				data, err := encode(*f)
				if err != nil {
					return err
				}
				f.Deleted.Size = int64(len(data))
				return l.home.write(ctx, l.format.deletionsPath(l, *f), data)
			})
		}
	}
	return group.Wait()
}

func millis(t storage.Time) int64 { return t.UTC().UnixMilli() }
