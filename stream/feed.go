// Package stream reads what commits changed, and keeps each streaming table's place in its source.
//
// Start with feed.go, the change feed. batch.go picks the commits that a streaming table takes
// next, and position.go stores how far it has come. The SQL is in package planner.
package stream

import (
	"context"
	"slices"

	"github.com/ebbdb/ebb/storage"
)

// The operations, as a table's history names them, that the feed treats apart.
const (
	// Alteration may rewrite every row, and changes none.
	Alteration = "ALTER TABLE"
	// Restoration adds no row that is new.
	Restoration = "RESTORE"
)

const (
	// longestRun bounds the changes that are listed at once, unless one commit has more.
	longestRun = 1 << 20
	// cheapToSkip is how many unwanted changes cost less to list than to step around.
	cheapToSkip = 1000
)

// Image is a row in one of a Feed's Schemas. Row is nil if there is none.
type Image struct {
	Schema int
	Row    storage.Row
}

// Delta is what a commit did to one row.
type Delta struct {
	Commit        *storage.Commit
	Before, After Image
}

// Feed is some of a table's commits.
type Feed struct {
	Table *storage.Table
	// Schemas has one for each layout that the table had during the commits.
	Schemas []*storage.Schema
	// Commits follow each other, oldest first. Only the Wanted ones are read.
	Commits []storage.Commit
	Wanted  func(*storage.Commit) bool
}

// Commits lists the versions from first to last that the history still has, oldest first.
func Commits(ctx context.Context, tx *storage.Tx, t *storage.Table, first, last int64) (commits []storage.Commit, _ error) {
	err := tx.HistoryFrom(ctx, t, last, func(c storage.Commit) bool {
		if c.Version >= first {
			commits = append(commits, c)
		}
		return c.Version > first
	})
	slices.Reverse(commits)
	return commits, err
}

// Each visits the changes in order, until visit returns false. A Delta's rows last until the next one.
func (f Feed) Each(ctx context.Context, tx *storage.Tx, visit func(Delta) bool) error {
	for rest := f.Commits; len(rest) > 0; {
		if !f.Wanted(&rest[0]) {
			rest = rest[1:]
			continue
		}
		n := f.runLength(rest)
		if more, err := f.read(ctx, tx, rest[:n], visit); !more || err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
}

func (f Feed) runLength(commits []storage.Commit) int {
	var total int64
	for i := range commits {
		c := &commits[i]
		rows := c.Inserted + c.Updated + c.Deleted
		if total > longestRun || !f.Wanted(c) && (rows > cheapToSkip || c.Operation == Alteration) {
			return i
		}
		total += rows
	}
	return len(commits)
}

func (f Feed) read(ctx context.Context, tx *storage.Tx, run []storage.Commit, visit func(Delta) bool) (more bool, _ error) {
	defer tx.EndStatement()
	changes, err := tx.Changes(ctx, f.Table, storage.Period{First: run[0].At, Last: run[len(run)-1].At}, f.Schemas...)
	if err != nil {
		return false, err
	}
	var d Delta
	var before, after storage.Row
	for _, change := range changes.List {
		for run[0].At < change.At {
			run = run[1:]
		}
		if d.Commit = &run[0]; !f.Wanted(d.Commit) {
			continue
		}
		image, buffer := &d.After, &after
		if change.Kind <= storage.Before {
			image, buffer = &d.Before, &before
		}
		if *buffer, err = changes.Read(change, *buffer); err != nil {
			return false, err
		}
		if *image = (Image{int(change.Schema), *buffer}); change.Kind == storage.Before {
			continue
		}
		if !visit(d) {
			return false, nil
		}
		d = Delta{}
	}
	return true, nil
}
