package storage

import (
	"context"
	"errors"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// DeleteBatch deletes some of a batch's live rows, and returns how many. It never waits: it skips
// rows that another transaction has locked or changed, which a Locking view's batch has none of.
func (w *Writer) DeleteBatch(b *Batch, rows []int32) (int, error) {
	n, err := w.removeBatch(b, rows)
	w.counts.deleted += int64(n)
	return n, err
}

// LockRow locks one live row of a batch for an Update or Delete, and returns its values. Like
// DeleteBatch it never waits, and returns false for a row that another transaction has locked or changed.
func (w *Writer) LockRow(b *Batch, at int32) (Row, bool, error) {
	w.table.mu.Lock()
	defer w.table.mu.Unlock()
	w.last = located{row: rowRef{b.part.part, b.first + uint32(at)}}
	current, ok := w.lastIfCurrent()
	if !ok || w.tryLock(current) != nil {
		return nil, false, nil
	}
	row := make(Row, len(w.shape.Columns))
	err := current.part.rows.read(current.pos, w.shape.Columns, row, nil)
	return row, err == nil, err
}

func (w *Writer) removeBatch(b *Batch, rows []int32) (n int, err error) {
	wanted := b.positions(rows)
	w.table.mu.Lock()
	defer w.table.mu.Unlock()
	for _, set := range (rowSet{{b.part.part, wanted}}).forwarded() {
		if w.keepRemovable(set); set.rows.IsEmpty() {
			continue
		}
		if w.snapshotIsStale() {
			for pos := range roaring.Values(set.rows) {
				if err := w.shadowRow(rowRef{set.part, pos}); err != nil {
					return n, err
				}
			}
		}
		w.removeRows(set)
		n += int(set.rows.GetCardinality())
	}
	return n, nil
}

// removeRows needs Table.mu, and rows that no other transaction holds.
func (w *Writer) removeRows(set partRows) {
	if w.whole != Exclusive && !set.part.isOwn() {
		w.exclusive.edit(set.part).Or(set.rows)
	}
	w.deleted.edit(set.part).Or(set.rows)
	w.journal.entries = append(w.journal.entries, journalEntry{part: set.part, rows: set.rows, action: deleted})
}

// keepRemovable leaves the rows that are current and that nobody else holds.
func (w *Writer) keepRemovable(set partRows) {
	one := rowSet{set}
	one.removeAll(w.deleted)
	set.part.mu.RLock()
	set.rows.AndNot(&set.part.dead)
	set.part.mu.RUnlock()
	whole := w.holdersThat(func(other *Writer) bool {
		one.removeAll(other.shared)
		one.removeAll(other.exclusive)
		return other.whole != 0
	})
	if whole != nil || set.part.History {
		set.rows.Clear()
	}
}

// UpdateBatch replaces some of the live rows of a batch from an Exclusive Locking view. changed
// maps a column's position to its new values, one for each of rows.
func (w *Writer) UpdateBatch(ctx context.Context, b *Batch, rows []int32, changed map[int]*Vector) error {
	if w.whole != Exclusive {
		return errors.New("a batch is updated without the lock on its table")
	}
	width := len(w.shape.Columns)
	olds, news := make([]*Vector, width+1), make([]*Vector, width+1)
	rekeyed := w.changesUniqueKey(changed)
	for c := range olds {
		position := c
		if c == width {
			position = RowID
		}
		if news[c] = changed[c]; news[c] == nil || rekeyed {
			var err error
			if olds[c], err = b.Column(position); err != nil {
				return err
			}
		}
	}
	value := func(column, i int) Value {
		switch {
		case column > width:
			return Value{}
		case news[column] != nil:
			return news[column].Value(i)
		}
		return olds[column].Value(int(rows[i]))
	}
	if !rekeyed {
		return w.replaceBatch(b, rows, value)
	}
	old, row := make(Row, width), make(Row, width)
	for i, at := range rows {
		for c := range width {
			old[c], row[c] = olds[c].Value(int(at)), value(c, i)
		}
		w.last = located{row: rowRef{b.part.part, b.first + uint32(at)}}
		if err := w.Update(ctx, old, row); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) changesUniqueKey(changed map[int]*Vector) bool {
	return slices.ContainsFunc(w.shape.keys, func(k *keySpec) bool {
		return k.unique && slices.ContainsFunc(k.positions[:k.own], func(at int) bool { return changed[at] != nil })
	})
}

func (w *Writer) replaceBatch(b *Batch, rows []int32, value func(column, i int) Value) error {
	n, err := w.removeBatch(b, rows)
	if err != nil || len(rows) == 0 {
		return err
	}
	if n != len(rows) {
		return ErrNoRow
	}
	w.table.mu.Lock()
	p, fresh := w.ownMemtable()
	w.table.mu.Unlock()
	w.journal.add(inserted, p, fresh.appendColumns(n, value), n)
	w.counts.updated += int64(n)
	return w.spillIfFull()
}
