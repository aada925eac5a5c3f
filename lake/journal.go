package lake

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// A ledger is stored as a head, whose write decides that a change has happened, and pages of earlier snapshots,
// which are written once. Each head has a new name, since a bucket may keep what is overwritten.
const (
	pageSize   = 64
	headPrefix = "head-"
)

// storedHead has the snapshots that fill no page yet.
type storedHead struct {
	head
	Oldest int64      `json:"oldest"`
	Next   int64      `json:"next"`
	Recent []snapshot `json:"recent"`
}

var errBadLedger = errors.New("the ledger is damaged")

func (l *ledger) headPath() string {
	return fmt.Sprintf("%s%s%020d.json", l.folder, headPrefix, l.Revision)
}

// pagePath names the page that has a snapshot.
func (l *ledger) pagePath(number int64) string {
	return fmt.Sprintf("%spage-%020d.json", l.folder, number/pageSize)
}

func endsPage(number int64) bool { return (number+1)%pageSize == 0 }

// last returns up to count of the newest snapshots.
func (l *ledger) last(count int64) []snapshot {
	return l.snapshots[max(len(l.snapshots)-int(count), 0):]
}

// publish stores and announces a ledger that has one more snapshot than before.
func (l *ledger) publish(ctx context.Context, before *ledger) error {
	if err := l.format.stage(ctx, l); err != nil {
		return err
	}
	if number := l.newest().Number; endsPage(number) {
		if err := l.home.writeJSON(ctx, l.pagePath(number), l.last(pageSize)); err != nil {
			return err
		}
	}
	if err := l.commit(ctx, before); err != nil {
		return err
	}
	// The last snapshot's own paths stay with it.
	kept := append(l.presentPaths(), l.format.snapshotPaths(l, l.newest().Number-1)...)
	return l.remove(ctx, except(before.presentPaths(), kept))
}

// trim stores and announces a ledger that has fewer snapshots than before, and removes what only those needed.
func (l *ledger) trim(ctx context.Context, before *ledger) error {
	if err := l.commit(ctx, before); err != nil {
		return err
	}
	return l.remove(ctx, except(before.paths(), l.paths()))
}

func (l *ledger) commit(ctx context.Context, before *ledger) error {
	next := l.newest().Number + 1
	if err := l.home.writeJSON(ctx, l.headPath(), storedHead{l.head, l.snapshots[0].Number, next, l.last(next % pageSize)}); err != nil {
		return err
	}
	return l.format.announce(ctx, l, setOf(before.presentPaths()))
}

// load reads the newest head among some sorted paths. It leaves the ledger empty if there is none.
func (l *ledger) load(ctx context.Context, paths []string) error {
	var stored storedHead
	heads := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !strings.HasPrefix(path, l.folder+headPrefix) })
	if len(heads) == 0 {
		return nil
	} else if err := l.readJSON(ctx, heads[len(heads)-1], &stored); err != nil {
		return err
	}
	var snapshots []snapshot
	for number := stored.Oldest / pageSize * pageSize; number+pageSize <= stored.Next; number += pageSize {
		var page []snapshot
		if err := l.readJSON(ctx, l.pagePath(number), &page); err != nil {
			return err
		}
		snapshots = append(snapshots, page...)
	}
	snapshots = slices.DeleteFunc(append(snapshots, stored.Recent...), func(s snapshot) bool { return s.Number < stored.Oldest })
	if len(snapshots) == 0 || int64(len(snapshots)) != stored.Next-stored.Oldest {
		return errBadLedger
	}
	l.head, l.snapshots = stored.head, snapshots
	return nil
}

func (l *ledger) readJSON(ctx context.Context, path string, into any) error {
	data, err := l.home.read(ctx, path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && json.Unmarshal(data, into) != nil {
		return errBadLedger
	}
	return err
}

func (l *ledger) owns(path string) bool {
	return strings.HasPrefix(path, l.folder) || l.format.owns(path)
}

// remove takes away what names a file before the file: first heads, then what readers start from, then the rest.
func (l *ledger) remove(ctx context.Context, paths []string) error {
	var heads, entrances, rest []string
	for _, path := range slices.Sorted(maps.Keys(setOf(paths))) {
		switch {
		case strings.HasPrefix(path, l.folder+headPrefix):
			heads = append(heads, path)
		case l.format.isEntrance(path):
			entrances = append(entrances, path)
		default:
			rest = append(rest, path)
		}
	}
	for _, batch := range [][]string{heads, entrances, rest} {
		if err := l.home.remove(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

func setOf[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, element := range list {
		set[element] = true
	}
	return set
}

// except changes all.
func except[T comparable](all, some []T) []T {
	set := setOf(some)
	return slices.DeleteFunc(all, func(element T) bool { return set[element] })
}
