package storage

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// Erase removes every version of the rows with these ids, as if the table had never held them, and
// returns the ids that it found. It takes effect with the commit, and Store.Scrub finishes the job.
// Call it once for a table, after locking all the tables that the transaction erases from.
func (w *Writer) Erase(ctx context.Context, ids *roaring64.Bitmap) (found *roaring64.Bitmap, err error) {
	if err := w.lockWhole(ctx, Exclusive, true); err != nil {
		return nil, err
	}
	t := w.table
	t.reorganizing.Lock()
	w.reorganizes, found = true, roaring64.New()
	for _, p := range t.state.Load().parts() {
		rows, err := p.rowsWithIDs(ids, found)
		if err != nil {
			return nil, err
		}
		if rows.IsEmpty() {
			continue
		}
		t.freeze(p)
		r := &reorganization{table: t, inputs: []*part{p}, omitted: rows}
		if err := r.build(); err != nil {
			return nil, err
		}
		w.erasures = append(w.erasures, r)
	}
	w.counts.deleted += int64(found.GetCardinality())
	return found, nil
}

// Holds returns those of the ids that the table stores any version of.
func (t *Table) Holds(ids *roaring64.Bitmap) (*roaring64.Bitmap, error) {
	defer t.store.data.unpin(t.store.data.pin())
	found := roaring64.New()
	for _, p := range t.state.Load().parts() {
		if _, err := p.rowsWithIDs(ids, found); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// rowsWithIDs includes masked rows, whose bytes the part keeps on disk, but adds only the others' ids to found.
func (p *part) rowsWithIDs(ids, found *roaring64.Bitmap) (*roaring.Bitmap, error) {
	rows, masked := roaring.New(), p.masked()
	for block := range blockCount(p.rows, p.rows.len()) {
		values, err := p.rows.block(rowIDColumn, block)
		if err != nil {
			return nil, err
		}
		for i, id := range values.Ints {
			if pos := uint32(block<<p.rows.blockShift() + i); ids.Contains(uint64(id)) {
				rows.Add(pos)
				if masked == nil || !masked.Contains(pos) {
					found.Add(uint64(id))
				}
			}
		}
	}
	return rows, nil
}

// endErasures drops the files of an Erase that was not committed.
func (w *Writer) endErasures() {
	for _, r := range w.erasures {
		w.table.store.data.discardNew(r.outputs)
	}
	if w.reorganizes {
		w.table.reorganizing.Unlock()
	}
}

// ForgetCommits drops the history entries of destroyed tables, and of versions that were replaced
// at or before their table's cutoff. It may leave some of the latter, to save rewriting a file for a few.
func (s *Store) ForgetCommits(cutoff func(*Table) Time) error {
	t := s.commits
	t.reorganizing.Lock()
	defer t.reorganizing.Unlock()
	if err := t.seal(true); err != nil {
		return err
	}
	cutoffs := map[TableID]Time{}
	for _, table := range s.Tables() {
		cutoffs[table.id] = cutoff(table)
	}
	for _, p := range t.state.Load().parts() {
		if p.file() == nil {
			continue
		}
		old, orphans, err := s.oldCommits(p.file(), cutoffs)
		if err != nil {
			return err
		}
		if orphans || 4*int(old.GetCardinality()) >= p.rows.len() {
			r := &reorganization{table: t, inputs: []*part{p}, omitted: old}
			if err := r.run(&Work{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// oldCommits also reports whether any is of a destroyed table, whose definition its statements hold.
func (s *Store) oldCommits(f *file, cutoffs map[TableID]Time) (_ *roaring.Bitmap, orphans bool, _ error) {
	old, held := roaring.New(), &heldBlock{}
	columns, row := []Column{commitsSchema.Columns[commitTable], startColumn}, make(Row, 2)
	var previous TableID
	for pos := range uint32(f.Rows) {
		if err := f.read(pos, columns, row, held); err != nil {
			return nil, false, err
		}
		table := TableID(row[0].Int)
		if cutoff, ok := cutoffs[table]; !ok && s.Table(table) == nil {
			old.Add(pos)
			orphans = true
		} else if table == previous && Time(row[1].Int) <= cutoff {
			old.Add(pos - 1)
		}
		previous = table
	}
	return old, orphans, nil
}
