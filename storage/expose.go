package storage

import (
	"context"
	"errors"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/parquet-go/parquet-go"
)

// Twin is an extra column in an exposed table's files, for a type that other engines cannot read as it is stored.
type Twin struct {
	Column  ColumnID
	Name    string
	FieldID int
	// Recipe names the conversion. A file that was written with another is rewritten.
	Recipe string
	Node   parquet.Node
	// Convert never gets NULL, and may return it. It must take any value of the column's Type.
	Convert func(Value) parquet.Value
}

// Exposure says how other engines need a table's files to be.
type Exposure struct {
	Twins []Twin
	// CleanBefore has a file rewritten if it holds a row that ended earlier.
	CleanBefore Time
}

// exposure is an Exposure with the schema that it was given for.
type exposure struct {
	Exposure
	schema *Schema
}

// Image is a table at one time, as whole files and deletions.
type Image struct {
	// At is the time, and LastCommit and Version are of the table's newest commit by then.
	At, LastCommit Time
	Version        int64
	Schema         *Schema
	Files          []ImageFile
}

// ImageFile lies in the table's Home, and has at least one row that is not deleted.
type ImageFile struct {
	ID uint64
	// Name is the file's in Store.Objects.
	Name    string
	Size    int64
	Rows    int
	Deleted *roaring.Bitmap
	// Bounds covers the Int, Decimal, Date and Timestamp columns that hold a value, deleted rows included.
	Bounds map[ColumnID]Bounds
}

// Bounds are the least and the greatest of a column's values.
type Bounds struct{ Min, Max int64 }

// Image makes the table's present files readable by other engines, and holds them until Release.
// It calls describe more than once, and last with the image's time. From then on, new files are written to suit.
func (t *Table) Image(ctx context.Context, describe func(at Time) (Exposure, error)) (*Image, error) {
	// Most of the rewriting comes first, a file at a time, so that sealing and erasure can go on between.
	at := t.store.Latest()
	x, err := t.expose(at, describe)
	if err != nil {
		return nil, err
	}
	if err := t.rewriteEach(ctx, func(p *part) bool { return p.liveRows() > 0 && x.needsRewrite(t, p) }); err != nil {
		return nil, err
	}
	image, files, err := t.takeImage(describe)
	if err != nil {
		return nil, err
	}
	return image, t.store.data.tier.awaitUploads(ctx, files)
}

func (t *Table) expose(at Time, describe func(at Time) (Exposure, error)) (*exposure, error) {
	wanted, err := describe(at)
	if err != nil {
		return nil, err
	}
	x := &exposure{wanted, t.state.Load().schemaAt(at)}
	if x.schema == nil {
		return nil, errDestroyed
	}
	t.exposure.Store(x)
	return x, nil
}

// rewriteEach rewrites the files that the table has now, where needed holds.
func (t *Table) rewriteEach(ctx context.Context, needed func(*part) bool) error {
	for _, p := range t.state.Load().parts() {
		if p.file() == nil || !needed(p) {
			continue
		}
		t.reorganizing.Lock()
		err := ctx.Err()
		if err == nil && slices.Contains(t.state.Load().parts(), p) {
			err = t.reorganize([]*part{p})
		}
		t.reorganizing.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

func (x *exposure) needsRewrite(t *Table, p *part) bool {
	f, ends := p.file(), p.endPeriod()
	if f == nil || f.Home != t.id || p.Borrowed || p.masked() != nil || ends.First != 0 && ends.First < x.CleanBefore {
		return true
	}
	// Other engines read a column that a file lacks as NULL.
	return slices.ContainsFunc(x.schema.Columns, func(c Column) bool {
		if _, ok := f.byID[c.ID]; !ok {
			return c.Fill != nil
		}
		return slices.ContainsFunc(x.Twins, func(twin Twin) bool { return twin.Column == c.ID && f.Twins[twin.Name] != twin.Recipe })
	})
}

func (t *Table) takeImage(describe func(at Time) (Exposure, error)) (*Image, []*file, error) {
	s := t.store
	t.reorganizing.Lock()
	defer t.reorganizing.Unlock()
	s.commitMu.Lock()
	t.fresh = nil
	image := &Image{At: s.clock.assigned, LastCommit: Time(t.lastCommit.Load()), Version: t.version.Load()}
	parts := slices.DeleteFunc(slices.Clone(t.state.Load().live), func(p *part) bool { return p.liveRows() == 0 })
	s.commitMu.Unlock()
	if err := s.Settle(image.At); err != nil {
		return nil, nil, err
	}
	x, err := t.expose(image.At, describe)
	if err != nil {
		return nil, nil, err
	}
	var files []*file
	var ready []*part
	for _, p := range parts {
		outputs := []*part{p}
		if x.needsRewrite(t, p) {
			r := &reorganization{table: t, inputs: outputs, asOf: image.At}
			if err := r.run(&Work{}); err != nil {
				return nil, nil, err
			}
			outputs = slices.DeleteFunc(slices.Clone(r.outputs), func(p *part) bool { return p.History })
		}
		ready = append(ready, outputs...)
	}
	image.Schema = x.schema
	for _, p := range ready {
		f := p.file()
		bounds, boundsErr := f.columnBounds()
		files, err = append(files, f), errors.Join(err, boundsErr)
		image.Files = append(image.Files, ImageFile{f.ID, f.name(), f.Size, f.Rows, p.deletedBy(image.At), bounds})
	}
	if err != nil {
		return nil, nil, err
	}
	return image, files, t.hold(ready)
}

// columnBounds needs the reorganizing lock of the table whose home the file lies in. It remembers the result, as the footer may have to come from the object store.
func (f *file) columnBounds() (map[ColumnID]Bounds, error) {
	if f.bounds != nil {
		return f.bounds, nil
	}
	all := map[ColumnID]Bounds{}
	for _, c := range f.Columns {
		if c.ID >= rowIDColumnID || !slices.Contains([]Kind{Int, Decimal, Date, Timestamp}, c.Type.Kind) {
			continue
		}
		zones, _, err := f.zones(c.ID)
		if err != nil {
			return nil, err
		}
		for block := range blockCount(f, f.Rows) {
			low, high := zones.bounds(block)
			if old, ok := all[c.ID]; ok && low <= high {
				low, high = min(low, old.Min), max(high, old.Max)
			}
			if low <= high {
				all[c.ID] = Bounds{low, high}
			}
		}
	}
	f.bounds = all
	return all, nil
}

// Exposed reports whether Conceal has anything to do.
func (t *Table) Exposed() bool {
	return len(t.Held()) > 0 || t.exposure.Load() != nil || slices.ContainsFunc(t.state.Load().parts(), t.liesAtHome)
}

func (t *Table) liesAtHome(p *part) bool { return p.file() != nil && p.file().Home == t.id }

// Conceal is for a table that no metadata describes any more. It lets go of the held files, and moves the others out of Home.
func (t *Table) Conceal(ctx context.Context) error {
	// A compaction that is under way may still write there.
	t.reorganizing.Lock()
	t.exposure.Store(nil)
	t.reorganizing.Unlock()
	if err := t.release(func(uint64) bool { return true }); err != nil {
		return err
	}
	return t.rewriteEach(ctx, t.liesAtHome)
}

// exposureFor returns nil if new files of that layout are not for other engines.
func (t *Table) exposureFor(layout uint32) *exposure {
	if x := t.exposure.Load(); x != nil && x.schema.Layout == layout {
		return x
	}
	return nil
}
