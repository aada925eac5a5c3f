package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// CreateTable makes a table's version 0. Others see the table after the commit.
func (tx *Tx) CreateTable(schema *Schema) *Writer {
	t := tx.store.newTable(TableID(tx.store.NewID()))
	w := &Writer{tx: tx, table: t, shape: t.shapeOf(schema), altered: true, readVersion: -1}
	w.whole, w.sole, w.note.operation = Exclusive, true, "CREATE TABLE"
	t.holders, tx.writers = []*Writer{w}, append(tx.writers, w)
	return w
}

// Alter changes only metadata: it adds, drops and reorders columns, and adds and drops indexes.
// A new unique index is checked against the rows. It takes the table for itself.
func (w *Writer) Alter(ctx context.Context, schema *Schema) error {
	if err := w.lockWhole(ctx, Exclusive, true); err != nil {
		return err
	}
	old := w.shape
	if schema.Layout != old.Layout || !slices.Equal(schema.Key, old.Key) {
		return errors.New("a new primary key or layout needs a rebuild")
	}
	w.shape = w.table.shapeOf(schema)
	for i, index := range schema.Indexes {
		isOld := slices.ContainsFunc(old.keys, func(k *keySpec) bool { return k.id == w.shape.key(i).id })
		if !index.Unique || isOld {
			continue
		}
		if err := w.checkIndexIsUnique(ctx, i); err != nil {
			w.shape = old
			return err
		}
	}
	w.altered = true
	return nil
}

func (w *Writer) checkIndexIsUnique(ctx context.Context, index int) error {
	row, found, err := w.Locking(Locking{Mode: Exclusive}).firstDuplicate(ctx, index)
	if found {
		return w.duplicate(index, row)
	}
	return err
}

// Truncate deletes every row, and returns how many there were. It locks the whole table.
func (w *Writer) Truncate(ctx context.Context) (int64, error) {
	n, err := w.removeAll(ctx)
	w.counts.deleted += n
	return n, err
}

func (w *Writer) removeAll(ctx context.Context) (total int64, err error) {
	scan, err := w.Locking(Locking{Mode: Exclusive}).Scan(ctx)
	if err != nil {
		return 0, err
	}
	err = scan.Each(func(b *Batch) error {
		n, err := w.removeBatch(b, b.Live)
		total += int64(n)
		return err
	})
	return total, err
}

// Rebuild empties the table and gives it a schema with a new Layout. A View made before the call
// still shows the old rows. With keepIDs, the Inserts that follow are the old rows' copies: they
// take their ids, in primary key order, and count as no change.
func (w *Writer) Rebuild(ctx context.Context, schema *Schema, keepIDs bool) error {
	if err := w.lockWhole(ctx, Exclusive, true); err != nil {
		return err
	}
	isUsed := func(d datedSchema) bool { return d.schema.Layout == schema.Layout }
	if schema.Layout == w.shape.Layout || slices.ContainsFunc(w.table.state.Load().schemas, isUsed) {
		return fmt.Errorf("table %d has had layout %d before", w.table.id, schema.Layout)
	}
	var formerIDs *Cursor
	if keepIDs {
		formerIDs = w.Locking(Locking{Mode: Exclusive}).Cursor(ctx, Seek{Index: Primary, Columns: []int{RowID}})
	}
	n, err := w.removeAll(ctx)
	if err != nil {
		return err
	}
	if !keepIDs {
		w.counts.deleted += n
	}
	w.shape, w.altered, w.formerIDs, w.last = w.table.shapeOf(schema), true, formerIDs, located{}
	return nil
}
