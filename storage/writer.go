package storage

import (
	"context"
	"fmt"
	"slices"
)

// Writer is one transaction's hold on one table: its locks, and what it has written there.
// Each write is atomic, copies what it keeps, and waits for the locks that it needs.
type Writer struct {
	tx    *Tx
	table *Table
	shape *shape

	// Other transactions and reorganisation use these too, under Table.mu.
	locks
	// own holds the rows written, in memtables and, once they are many, in files.
	own []*part
	// deleted has committed and own rows. undone is the own rows among them that were rolled back.
	deleted, undone rowSet
	// shadowed is the snapshot's versions of rows that others changed before this transaction did.
	shadowed rowSet
	applied  bool

	journal journal
	counts  counts
	note    note
	altered bool
	// readVersion is the table's version when the writer joined.
	readVersion int64
	// last is the row that a locking cursor returned last, which is most often the next one written.
	last located
	// formerIDs gives Insert the ids of the rows that a rebuild copies.
	formerIDs *Cursor
	// erasures wait for the commit. While reorganizes is set, the writer holds Table.reorganizing.
	erasures    []*reorganization
	reorganizes bool

	// spilling is the own memtable that is being written to a file, if any.
	spilling *spill

	search    search
	rowBuffer Row
	keyBuffer []byte
	ceiling   ceiling
}

type counts struct{ inserted, updated, deleted int64 }

// Table returns the table written to.
func (w *Writer) Table() *Table { return w.table }

// Schema returns the schema that rows are written in.
func (w *Writer) Schema() *Schema { return w.shape.Schema }

func (w *Writer) changed() bool { return w.counts != counts{} || w.altered || w.note.operation != "" }

// Insert adds a row, or returns a *DuplicateError.
func (w *Writer) Insert(ctx context.Context, row Row) error {
	if err := w.stage(row); err != nil {
		return err
	}
	id, err := w.newRowID()
	if err != nil {
		return err
	}
	w.rowBuffer[len(row)] = id
	if err := w.table.untilFree(ctx, w.tx, func() ([]*Tx, error) { return w.put(rowRef{}) }); err != nil {
		return err
	}
	if w.formerIDs == nil {
		w.counts.inserted++
	}
	return w.spillIfFull()
}

// Update replaces the row that has old's primary key, or all of old's values if the table has no
// key. It returns ErrNoRow or a *DuplicateError if it cannot.
func (w *Writer) Update(ctx context.Context, old, row Row) error {
	if err := w.stage(row); err != nil {
		return err
	}
	err := w.table.untilFree(ctx, w.tx, func() ([]*Tx, error) {
		replaced, blockers, err := w.locate(old)
		if err != nil || blockers != nil {
			return blockers, err
		}
		if w.rowBuffer[len(row)], err = readValue(replaced.part.rows, rowIDColumn, replaced.pos); err != nil {
			return nil, err
		}
		return w.put(replaced)
	})
	if err != nil {
		return err
	}
	w.counts.updated++
	return w.spillIfFull()
}

// Delete removes the row that Update would replace, or returns ErrNoRow.
func (w *Writer) Delete(ctx context.Context, old Row) error {
	w.tx.pin()
	return w.table.untilFree(ctx, w.tx, func() ([]*Tx, error) {
		row, blockers, err := w.locate(old)
		if err != nil || blockers != nil {
			return blockers, err
		}
		if err := w.shadowRow(row); err != nil {
			return nil, err
		}
		w.remove(row)
		w.counts.deleted++
		return nil, nil
	})
}

// stage copies row into rowBuffer, and leaves room for the hidden columns.
func (w *Writer) stage(row Row) error {
	if len(row) != len(w.shape.Columns) {
		return fmt.Errorf("a row of %d values does not fit table %d, which has %d columns", len(row), w.table.id, len(w.shape.Columns))
	}
	w.tx.pin()
	w.rowBuffer = append(append(slices.Grow(w.rowBuffer[:0], len(row)+2), row...), Value{}, Value{})
	return nil
}

func (w *Writer) newRowID() (Value, error) {
	if ids := w.formerIDs; ids != nil {
		if ids.Next() {
			return ids.Row()[0], nil
		}
		if w.formerIDs = nil; ids.Err() != nil {
			return Value{}, ids.Err()
		}
	}
	return Value{Int: w.table.store.lastRowID.Add(1)}, nil
}

// put adds rowBuffer, in place of a locked row if one is given. It needs Table.mu.
func (w *Writer) put(replaced rowRef) ([]*Tx, error) {
	if blockers, err := w.checkUnique(replaced); err != nil || blockers != nil {
		return blockers, err
	}
	if blockers, err := w.gapHolders(w.rowBuffer, replaced); err != nil || blockers != nil {
		return blockers, err
	}
	if w.snapshotIsStale() {
		key, _ := w.shape.primary().ofRow(nil, w.rowBuffer)
		if err := w.shadowKey(asString(key)); err != nil {
			return nil, err
		}
	}
	if replaced.part != nil {
		if err := w.shadowRow(replaced); err != nil {
			return nil, err
		}
		w.remove(replaced)
	}
	p, fresh := w.ownMemtable()
	w.journal.add(inserted, p, fresh.append(w.rowBuffer), 1)
	return nil, nil
}

// checkUnique locks the row that it reports as a duplicate, for an upsert to change.
func (w *Writer) checkUnique(replaced rowRef) ([]*Tx, error) {
	for i, k := range w.shape.keys {
		if !k.unique || i == 0 && len(w.shape.Key) == 0 {
			continue
		}
		var exact bool
		if w.keyBuffer, exact = k.ofRow(w.keyBuffer[:0], w.rowBuffer); !exact {
			continue
		}
		key := asString(w.keyBuffer)
		if i == 0 && replaced.part != nil && w.last == (located{replaced, key}) {
			continue
		}
		row, blockers, err := w.claim(k, key)
		if err != nil || blockers != nil {
			return blockers, err
		}
		if row.part != nil && row != replaced {
			return nil, w.duplicate(i-1, row)
		}
	}
	return nil, nil
}

func (w *Writer) duplicate(index int, row rowRef) error {
	existing := make(Row, len(w.shape.Columns))
	if err := row.part.rows.read(row.pos, w.shape.Columns, existing, nil); err != nil {
		return err
	}
	return &DuplicateError{Index: index, Existing: existing}
}

// remove needs Table.mu and the row's lock.
func (w *Writer) remove(row rowRef) {
	w.deleted.add(row)
	w.journal.add(deleted, row.part, row.pos, 1)
}
