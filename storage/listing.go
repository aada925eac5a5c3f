package storage

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/ebbdb/ebb/objects"
)

// Where files lie, in the data folder and in the object store alike.
const (
	dataDir = "data"
	lakeDir = "lake"
)

var (
	dataFolderName = regexp.MustCompile(`^(lake/\d+/)?data$`)
	dataFileName   = regexp.MustCompile(`^(\d{10,})\.parquet$`)
)

// Home is the folder, in Store.Objects, that the table has to itself once it is exposed. Its data
// files lie in "data" there; all else is the publisher's.
func (t *Table) Home() string { return homeOf(t.id) }

func homeOf(id TableID) string { return fmt.Sprintf("%s/%d", lakeDir, id) }

func (info *fileInfo) name() string {
	name := fmt.Sprintf("%s/%010d.parquet", dataDir, info.ID)
	if info.Home != 0 {
		return homeOf(info.Home) + "/" + name
	}
	return name
}

// listing sorts what lies in the folders for data.
type listing struct {
	// whole has the files that are there at their full size.
	whole map[uint64]*file
	// leftovers are named as data files, but no file is. strangers are not even named so.
	leftovers, strangers []string
	// published is the rest of what lies in tables' homes.
	published []string
}

func (d *dataFolder) list(ctx context.Context, where objects.Store) (listing, error) {
	// A file that is made or removed during the listing is known before or after it.
	found, before := listing{whole: map[uint64]*file{}}, d.allFiles()
	data, err := where.List(ctx, dataDir+"/")
	if err != nil {
		return found, err
	}
	lake, err := where.List(ctx, lakeDir+"/")
	after := d.allFiles()
	for _, o := range append(data, lake...) {
		number := dataFileName.FindStringSubmatch(path.Base(o.Name))
		switch inData := dataFolderName.MatchString(path.Dir(o.Name)); {
		case inData && number != nil:
			id, _ := strconv.ParseUint(number[1], 10, 64)
			if f := after[id]; f != nil && f.name() == o.Name && f.Size == o.Size {
				found.whole[id] = f
			} else if f == nil && before[id] == nil && !d.isBeingWritten(id) {
				found.leftovers = append(found.leftovers, o.Name)
			}
		case inData || strings.HasPrefix(o.Name, dataDir):
			found.strangers = append(found.strangers, o.Name)
		default:
			found.published = append(found.published, o.Name)
		}
	}
	return found, err
}

// sweep removes what a crash left behind: files that no commit came to name, or names no longer.
func (d *dataFolder) sweep() error {
	found, err := d.list(context.Background(), d.local)
	if d.tier != nil {
		// These are from before the folder had an object store, and no erasure would reach them.
		found.leftovers = append(found.leftovers, found.published...)
	}
	for _, name := range found.leftovers {
		err = errors.Join(err, d.unlink(name))
	}
	return err
}
