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
// A copy of the folder would delete objects that the original needs. So the claim holds for one path, and
// the token changes before each round of uploads and deletions, and every minute.
type claim struct {
	Location string `json:"location"`
	Folder   string `json:"folder"`
	// Held was last seen in OWNER, and Next is to replace it.
	Held string `json:"held"`
	Next string `json:"next"`
}

var errNotOurs = errors.New("the object store does not belong to this data folder")

const takeOverHint = "if this folder is to be the only one, stop the other and start once with --take-over"

// renewClaim with takeOver has a copy, or a folder that was moved or shut out, become the owner.
func (t *tier) renewClaim(ctx context.Context, takeOver bool) error {
	c, location, folder := t.claim, t.bucket.URL(""), t.folder.local.URL("")
	known := c.Location == location
	if takeOver = takeOver && known; c.Folder != "" && c.Folder != folder && !takeOver {
		return fmt.Errorf("%w: %s is for the folder at %s; %s", errNotOurs, c.Location, c.Folder, takeOverHint)
	}
	err := t.bucket.Update(ctx, ownerName, func(owner []byte) ([]byte, error) {
		switch token := string(owner); {
		case owner == nil && c.Location != "" && !known:
			return nil, fmt.Errorf("%w: its files are in %s; to move them, copy that whole prefix to %s first", errNotOurs, c.Location, location)
		case owner == nil || takeOver:
			if err := t.checkContent(ctx, takeOver); err != nil {
				return nil, err
			}
			// The other folder may know the token that was to come next.
			c.Held, c.Next = cmp.Or(token, c.Held), ""
		case token != "" && token == c.Next:
			c.Held, c.Next = token, ""
		case token != c.Held && known:
			return nil, fmt.Errorf("%w: %s is used by another copy of this folder; %s", errNotOurs, location, takeOverHint)
		case token == "" || token != c.Held:
			return nil, fmt.Errorf("%w: %s is used by another server; choose another prefix", errNotOurs, location)
		}
		// A Next that has not arrived is sent again, since it still might.
		c.Location, c.Folder, c.Next = location, folder, cmp.Or(c.Next, rand.Text())
		if err := writeJSON(t.folder.local, claimName, c); err != nil {
			return nil, err
		}
		t.claim = c
		return []byte(c.Next), nil
	})
	if err == nil && c.Held == "" {
		// From now on a start need not wait for the bucket.
		return t.renewClaim(ctx, false)
	}
	return err
}

// checkContent accepts a prefix only if it has all that the folder needs and, unless it is taken over, nothing more.
func (t *tier) checkContent(ctx context.Context, takeOver bool) error {
	found, err := t.folder.list(ctx, t.bucket)
	if err != nil {
		return err
	}
	if len(found.leftovers) > 0 && !takeOver {
		advice := "choose an empty prefix"
		if t.claim.Location != "" {
			advice = takeOverHint
		}
		return fmt.Errorf("%w: %s may be another server's file; %s", errNotOurs, t.bucket.URL(found.leftovers[0]), advice)
	}
	for _, f := range t.folder.allFiles() {
		if f.uploaded.Load() && found.whole[f.ID] == nil {
			return fmt.Errorf("%w: it lacks %s; restore a backup", errNotOurs, t.bucket.URL(f.name()))
		}
	}
	return nil
}
