package storage

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
)

const (
	claimName = "BUCKET"
	ownerName = "OWNER"
)

// claim is a folder's proof that a prefix is its own: the prefix's OWNER object holds one of its two tokens.
// The token changes before each round of uploads and deletions. So a copy of the folder, which would
// take newer objects for leftovers, is refused like any other folder.
type claim struct {
	Location string `json:"location"`
	// Held was last seen in OWNER, and Next is to replace it.
	Held string `json:"held"`
	Next string `json:"next"`
}

var errNotOurs = errors.New("the object store does not belong to this data folder")

func (t *tier) renewClaim(ctx context.Context) error {
	c, location := t.claim, t.bucket.URL("")
	err := t.bucket.Update(ctx, ownerName, func(owner []byte) ([]byte, error) {
		switch token := string(owner); {
		case owner == nil && c.Location != "" && c.Location != location:
			return nil, fmt.Errorf("%w: its files are in %s; to move them, copy that whole prefix to %s first", errNotOurs, c.Location, location)
		case owner == nil:
			if err := t.checkUnclaimed(ctx); err != nil {
				return nil, err
			}
		case token != "" && token == c.Next:
			c.Held, c.Next = token, ""
		case token == "" || token != c.Held:
			return nil, fmt.Errorf("%w: %s is used by another server, or by a newer copy of this folder; choose another prefix", errNotOurs, location)
		}
		// A Next that has not arrived is sent again, since it still might.
		c.Location, c.Next = location, cmp.Or(c.Next, rand.Text())
		if err := writeJSON(t.folder.local, claimName, c); err != nil {
			return nil, err
		}
		t.claim = c
		return []byte(c.Next), nil
	})
	if err == nil && c.Held == "" {
		// From now on a start need not wait for the bucket.
		return t.renewClaim(ctx)
	}
	return err
}

// checkUnclaimed accepts a prefix with no owner only if it holds just what the folder expects there.
func (t *tier) checkUnclaimed(ctx context.Context) error {
	found, err := t.folder.list(ctx, t.bucket)
	if err != nil {
		return err
	}
	if len(found.leftovers) > 0 {
		return fmt.Errorf("%w: %s is another server's file; choose an empty prefix", errNotOurs, t.bucket.URL(found.leftovers[0]))
	}
	for _, f := range t.folder.allFiles() {
		if f.uploaded.Load() && found.whole[f.ID] == nil {
			return fmt.Errorf("%w: it lacks %s", errNotOurs, t.bucket.URL(f.name()))
		}
	}
	return nil
}
