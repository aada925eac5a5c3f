package storage

import (
	"cmp"
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// ChangeKind says what a commit did to a row.
type ChangeKind uint8

// An update is a Before followed by an After.
const (
	Removed ChangeKind = iota
	Before
	After
	Added
)

// Change is one image of a row.
type Change struct {
	Kind ChangeKind
	// Schema is the place of the row's among those that were asked for.
	Schema int32
	At     Time

	id  int64
	row rowRef
}

// Changes is what some commits did to a table, in the order of their times and then of row ids.
// It lasts until Tx.EndStatement.
type Changes struct {
	List []Change

	schemas []*Schema
	held    map[*part]*heldBlock
}

// Changes lists the commits within a period, in the schemas' layouts only. To those, a rebuild changes
// every row. The cost follows the number of changes, and the size of the files that hold them.
func (tx *Tx) Changes(ctx context.Context, t *Table, period Period, schemas ...*Schema) (*Changes, error) {
	c := &Changes{held: map[*part]*heldBlock{}}
	for _, schema := range schemas {
		v, err := tx.Versions(t, schema, period.First-1, period.Last)
		if err != nil {
			return nil, err
		}
		period.Last, c.schemas = v.to, append(c.schemas, schema)
		for p := range v.parts {
			if err := cmp.Or(context.Cause(ctx), c.addStarts(p, period), c.addEnds(p.part, period)); err != nil {
				return nil, err
			}
		}
	}
	slices.SortFunc(c.List, func(a, b Change) int {
		if a.At != b.At {
			return cmp.Compare(a.At, b.At)
		}
		return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.Kind, b.Kind))
	})
	for i := 1; i < len(c.List); i++ {
		if a, b := &c.List[i-1], &c.List[i]; a.At == b.At && a.id == b.id {
			a.Kind, b.Kind = Before, After
		}
	}
	return c, nil
}

// Read returns the values of one of List, in dst if that has room.
func (c *Changes) Read(change Change, dst Row) (Row, error) {
	p, columns := change.row.part, c.schemas[change.Schema].Columns
	dst = slices.Grow(dst[:0], len(columns))[:len(columns)]
	if c.held[p] == nil {
		c.held[p] = &heldBlock{}
	}
	return dst, p.rows.read(change.row.pos, columns, dst, c.held[p])
}

func (c *Changes) addStarts(p viewPart, period Period) error {
	rows := roaring.New()
	switch f := p.file(); {
	case f == nil:
		fresh, _ := p.rows.(*memtable)
		rows.AddRange(uint64(fresh.startedBy(period.First-1)), uint64(p.limit))
	case period.Contains(p.Added):
		if rows.AddRange(0, uint64(f.Rows)); p.masked() != nil {
			rows.AndNot(p.masked())
		}
	case p.Added == 0 && period.overlaps(f.Starts):
		rows.AddRange(0, uint64(f.Rows))
		if err := f.keepBetween(rows, startColumn, period); err != nil {
			return err
		}
	}
	return c.add(Added, p.part, rows, startColumn, p.Added)
}

func (c *Changes) addEnds(p *part, period Period) error {
	if !p.endPeriod().overlaps(period) {
		return nil
	}
	if p.History {
		rows := roaring.New()
		rows.AddRange(0, uint64(p.rows.len()))
		return cmp.Or(p.file().keepBetween(rows, endColumn, period), c.add(Removed, p, rows, endColumn, 0))
	}
	for _, d := range p.deletionsIn(period) {
		if err := c.add(Removed, p, d.rows(), startColumn, d.at); err != nil {
			return err
		}
	}
	return nil
}

// add gives each row the later of at and its time in a column.
func (c *Changes) add(kind ChangeKind, p *part, rows *roaring.Bitmap, times Column, at Time) error {
	columns, values, held := []Column{rowIDColumn, times}, make(Row, 2), &heldBlock{}
	for pos := range roaring.Values(rows) {
		if err := p.rows.read(pos, columns, values, held); err != nil {
			return err
		}
		c.List = append(withRoom(c.List, 1), Change{kind, int32(len(c.schemas) - 1), max(at, Time(values[1].Int)), values[0].Int, rowRef{p, pos}})
	}
	return nil
}
