package stream

import (
	"context"
	"errors"
	"fmt"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// ErrChanged stops a stream whose source did more than gain rows.
var ErrChanged = errors.New("the stream met a change")

// The most that a streaming table takes in one commit, unless one of its source's has more.
const (
	batchCommits = 10_000
	batchRows    = 100_000
)

// Next returns the commits that a streaming table takes after a version of its source, or none if it has caught up.
// It ends before a commit that would stop the stream, and fails if the first one does.
func Next(ctx context.Context, tx *storage.Tx, source *storage.Table, name string, after int64, skipChanges bool) ([]storage.Commit, error) {
	commits, err := Commits(ctx, tx, source, after+1, after+batchCommits)
	if err != nil {
		return nil, err
	}
	if len(commits) > 0 && commits[0].Version != after+1 || len(commits) == 0 && source.Version() > after+batchCommits {
		return nil, fmt.Errorf("%w: version %d of %s is no longer kept", catalog.ErrTooEarly, after+1, name)
	}
	var rows int64
	for i, c := range commits {
		stops := !skipChanges && c.Operation != Alteration && (c.Updated+c.Deleted > 0 || c.Operation == Restoration)
		if stops && i == 0 {
			return nil, fmt.Errorf("%w: version %d of %s (%s) changed or removed rows; to ignore such changes, define the stream with "+
				"STREAM(%[3]s) OPTIONS (skipChangeCommits)", ErrChanged, c.Version, name, c.Operation)
		}
		if stops || rows >= batchRows {
			return commits[:i], nil
		}
		rows += c.Inserted
	}
	return commits, nil
}

// AddsRows reports whether a commit has rows that a stream has not seen.
func AddsRows(c *storage.Commit) bool {
	return c.Inserted > 0 && c.Operation != Alteration && c.Operation != Restoration
}
