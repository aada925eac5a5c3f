package lake

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// state is a table at one time, as both formats describe it.
type state struct {
	// At is when it was taken, and Committed when the table last changed before that.
	At, Committed storage.Time
	Version       int64
	Schema        schema
	Files         []file
}

type schema struct {
	Comment string   `json:"comment,omitempty"`
	Columns []column `json:"columns"`
}

func (s schema) equal(other schema) bool {
	return s.Comment == other.Comment && slices.Equal(s.Columns, other.Columns)
}

// file is a data file. Its path is relative to the table's home.
type file struct {
	ID   uint64 `json:"id"`
	Path string `json:"path"`
	Size int64  `json:"size"`
	Rows int64  `json:"rows"`
	// Bounds are by field id. They are users' values, so nothing that outlives the file may hold them.
	Bounds map[int]storage.Bounds `json:"bounds,omitempty"`
	// Added is the snapshot that first named it, and AddedAt that snapshot's time.
	Added   int64        `json:"added"`
	AddedAt storage.Time `json:"addedAt"`
	Deleted deletions    `json:"deleted,omitzero"`
	// Stale is when it was first seen to hold a deleted row, or 0.
	Stale storage.Time `json:"stale,omitempty"`

	// positions are the deleted rows. A file that was read from a ledger lacks them.
	positions *roaring.Bitmap
}

// deletions describe the object that lists all the deleted rows of one file.
type deletions struct {
	Rows int64  `json:"rows"`
	Sum  uint64 `json:"sum"`
	// Added is the snapshot that wrote it.
	Added int64 `json:"added"`
	Size  int64 `json:"size"`
}

func (d deletions) sameRows(other deletions) bool { return d.Rows == other.Rows && d.Sum == other.Sum }

// staleLimit is how long a published file may go on holding what was deleted. Erasure removes every snapshot that
// names such a file, so the file has to be replaced a whole window before the deadline. Without fail-safe that
// would be at once, so there erasure may take the oldest eighth of the published past.
func staleLimit(def *catalog.Table, window time.Duration) time.Duration {
	if def.DeletesRows() {
		return window / 8
	}
	return catalog.FailSafe - 24*time.Hour
}

// capture takes the table's present state, and has storage hold its files.
func (t *table) capture(ctx context.Context, cleanBefore storage.Time) (*state, error) {
	zeroed := t.zeroed()
	for {
		var shape schema
		image, err := t.stored.Image(ctx, func(at storage.Time) (exposure storage.Exposure, err error) {
			present := t.catalog.At(at)
			def := present.TableByID(t.id())
			if !present.Live(def) || len(def.Formats()) == 0 {
				return exposure, errUnpublished
			}
			shape.Comment, exposure.CleanBefore = def.Comment, cleanBefore
			shape.Columns, exposure.Twins, err = columnsOf(def, t.parse, zeroed)
			return exposure, err
		})
		if err != nil {
			return nil, err
		}
		if !findZeroDates(image, shape.Columns, zeroed) {
			return t.stateOf(image, shape)
		}
		t.mayRelease = true
	}
}

// zeroed returns the columns of dates that have a twin already. They keep it, so that files are rewritten only once.
func (t *table) zeroed() map[storage.ColumnID]bool {
	zeroed := map[storage.ColumnID]bool{}
	for _, l := range t.ledgers {
		for _, c := range l.schema().Columns {
			if _, isTime := c.zero(); isTime && c.isTwin() {
				zeroed[c.Stored] = true
			}
		}
	}
	return zeroed
}

func findZeroDates(image *storage.Image, columns []column, zeroed map[storage.ColumnID]bool) (found bool) {
	for _, c := range columns {
		zero, isTime := c.zero()
		if isTime && !c.isTwin() && slices.ContainsFunc(image.Files, func(f storage.ImageFile) bool {
			b, ok := f.Bounds[c.Stored]
			return ok && b.Min <= zero && zero <= b.Max
		}) {
			zeroed[c.Stored], found = true, true
		}
	}
	return found
}

func (t *table) stateOf(image *storage.Image, shape schema) (*state, error) {
	s := &state{At: image.At, Committed: image.LastCommit, Version: image.Version, Schema: shape}
	for _, from := range image.Files {
		path, ok := strings.CutPrefix(from.Name, t.home.prefix)
		if !ok {
			return nil, fmt.Errorf("%s lies outside %s", from.Name, t.home.prefix)
		}
		f := file{ID: from.ID, Path: path, Size: from.Size, Rows: int64(from.Rows), Bounds: map[int]storage.Bounds{}, positions: from.Deleted}
		if !from.Deleted.IsEmpty() {
			f.Deleted = deletions{Rows: int64(from.Deleted.GetCardinality()), Sum: from.Deleted.Checksum()}
		}
		for _, c := range shape.Columns {
			if b, ok := from.Bounds[c.Stored]; ok && b.Min <= b.Max && !c.isTwin() {
				f.Bounds[c.ID] = b
			}
		}
		s.Files = append(s.Files, f)
	}
	return s, nil
}
