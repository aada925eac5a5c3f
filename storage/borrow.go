package storage

import (
	"context"
	"errors"

	"github.com/RoaringBitmap/roaring/v2"
)

// CopyFrom fills an empty table with the rows that another, or it itself, had at a time. It
// shares their files and copies no row. schema is the source's at that time; the writer's must
// differ from it in nothing but Layout, and must never be given a column id that the source has used.
func (w *Writer) CopyFrom(ctx context.Context, source *Table, schema *Schema, at Time) error {
	if err := w.lockWhole(ctx, Exclusive, true); err != nil {
		return err
	}
	// This keeps an ERASE of the source from passing the copy by.
	if _, err := w.tx.Write(ctx, source); err != nil {
		return err
	}
	return w.borrow(source, schema, at, func(then *View) (wanted rowSet, err error) { return then.rowSet() })
}

// Restore gives the table the schema and the rows that it had at a time, by deleting the rows that
// came since and adding those that went. It copies no row.
func (w *Writer) Restore(ctx context.Context, schema *Schema, at Time) error {
	if err := w.lockWhole(ctx, Exclusive, true); err != nil {
		return err
	}
	if len(w.own) > 0 || len(w.deleted) > 0 {
		return errors.New("a table is restored in a transaction that has written to it")
	}
	t := w.table
	var newer rowSet
	w.shape, w.altered = t.shapeOf(schema), true
	err := w.borrow(t, schema, at, func(then *View) (rowSet, error) {
		now := &View{table: t, shape: t.shapeOf(then.state.schemaAt(Forever)), state: then.state, from: Forever - 1, to: Forever - 1}
		wanted, err := then.rowSet()
		if err != nil {
			return nil, err
		}
		if newer, err = now.rowSet(); err != nil {
			return nil, err
		}
		var current rowSet
		current.addAll(newer)
		newer.removeAll(wanted)
		wanted.removeAll(current)
		return wanted, nil
	})
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, set := range newer.forwarded() {
		w.removeRows(set)
		w.counts.deleted += int64(set.rows.GetCardinality())
	}
	return nil
}

// borrow adds the rows that choose picks from a past view of source.
func (w *Writer) borrow(source *Table, schema *Schema, at Time, choose func(then *View) (rowSet, error)) error {
	if w.tx.borrowing.epoch == nil {
		w.tx.borrowing = w.table.store.data.pinToBorrow()
	}
	then, err := w.tx.At(source, schema, at)
	if err != nil {
		return err
	}
	wanted, err := choose(then)
	if err != nil {
		return err
	}
	for _, set := range wanted {
		if set.part.file() == nil && !set.rows.IsEmpty() {
			// Only files can be shared.
			if err := source.Seal(); err != nil {
				return err
			}
			return w.borrow(source, schema, at, choose)
		}
	}
	w.table.mu.Lock()
	defer w.table.mu.Unlock()
	for _, set := range wanted {
		if set.rows.IsEmpty() {
			continue
		}
		p := newFilePart(0, partInfo{Layout: w.shape.Layout, Borrowed: true}, set.part.file())
		w.counts.inserted += int64(set.rows.GetCardinality())
		set.rows.Flip(0, uint64(p.rows.len()))
		w.own, w.deleted = append(w.own, p), append(w.deleted, partRows{p, set.rows})
	}
	return nil
}

// rowSet returns the rows of a view of one time, with no own writes, as new bitmaps.
func (v *View) rowSet() (set rowSet, err error) {
	for p := range v.parts {
		rows := v.gone(&p)
		rows.Flip(0, uint64(p.limit))
		rows.RemoveRange(uint64(p.limit), roaring.MaxRange)
		if f := p.file(); f != nil && f.Starts.Last > v.to {
			err = f.keepBetween(rows, startColumn, Period{Last: v.to})
		}
		if f := p.file(); err == nil && p.History && f.Ends.First <= v.from {
			err = f.keepBetween(rows, endColumn, Period{First: v.from + 1, Last: Forever})
		}
		if err != nil {
			return nil, err
		}
		set = append(set, partRows{p.part, rows})
	}
	return set, nil
}

// keepBetween removes the rows whose time is outside a period. It decodes only the blocks that an edge cuts through.
func (f *file) keepBetween(rows *roaring.Bitmap, c Column, period Period) error {
	zones, _, err := f.zones(c.ID)
	if err != nil {
		return err
	}
	for block := range blockCount(f, f.Rows) {
		first := uint32(block << f.Shift)
		low, high := zones.bounds(block)
		switch times := (Period{Time(low), Time(high)}); {
		case (Periods{period}).cover(times):
		case !period.overlaps(times):
			rows.RemoveRange(uint64(first), uint64(first)+uint64(f.blockRows(block)))
		default:
			values, err := f.block(c, block)
			if err != nil {
				return err
			}
			for i, t := range values.Ints {
				if !period.Contains(Time(t)) {
					rows.Remove(first + uint32(i))
				}
			}
		}
	}
	return nil
}
