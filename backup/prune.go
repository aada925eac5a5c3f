package backup

import (
	"context"
	"strings"
	"time"

	"github.com/ebbdb/ebb/objects"
)

// Pruned is what Prune removed.
type Pruned struct {
	Backups int
	Bytes   int64
}

// Prune removes the backups from before a time, but never the newest, and then every file that no backup needs.
func Prune(ctx context.Context, where objects.Store, before time.Time) (pruned Pruned, err error) {
	err = withLease(ctx, where, func(ctx context.Context) error {
		entries, err := list(ctx, where)
		if err != nil {
			return err
		}
		var old []string
		needed := map[string]bool{}
		for i, e := range entries {
			if e.at.Before(before) && i < len(entries)-1 {
				old = append(old, e.object)
				continue
			}
			// A manifest that cannot be read may need any file.
			m, err := e.read(ctx, where)
			if err != nil {
				return err
			}
			for _, f := range m.Files {
				needed[f.Name] = true
			}
		}
		if err := where.Remove(ctx, old...); err != nil {
			return err
		}
		pruned.Backups = len(old)
		pruned.Bytes, err = removeUnneeded(ctx, where, needed)
		return err
	})
	return pruned, err
}

func removeUnneeded(ctx context.Context, where objects.Store, needed map[string]bool) (bytes int64, _ error) {
	stored, err := where.List(ctx, filesDir)
	if err != nil {
		return 0, err
	}
	var unneeded []string
	for _, o := range stored {
		name := strings.TrimPrefix(o.Name, filesDir)
		if whole, isPart := objects.PartOf(name); isPart && sizeInName(whole) >= 0 || sizeInName(name) >= 0 && !needed[name] {
			unneeded, bytes = append(unneeded, o.Name), bytes+o.Size
		}
	}
	return bytes, where.Remove(ctx, unneeded...)
}
