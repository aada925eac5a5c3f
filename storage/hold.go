package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// hold keeps a file that published metadata names, after the table itself has replaced it.
type hold struct {
	Layout uint32 `json:"layout"`
	// Oldest is 0 while the table uses the file, and so erases from it. Afterwards no row in it ended before this time.
	Oldest Time `json:"oldest,omitempty"`
	file   *file
}

// erasedOnRequest, as a hold's Oldest, dooms it at once.
const erasedOnRequest Time = -1

func (t *Table) recordHold(e *edit, h hold) {
	t.holds[h.file.ID] = h
	setJSON(e, t.key(holdEntry, h.file.ID), h)
}

// hold needs Table.reorganizing.
func (t *Table) hold(parts []*part) error {
	t.mu.Lock()
	parts = slices.DeleteFunc(slices.Clone(parts), func(p *part) bool { _, ok := t.holds[p.File]; return ok })
	t.mu.Unlock()
	if len(parts) == 0 {
		return nil
	}
	return t.store.write(func(e *edit) {
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, p := range parts {
			t.store.data.use(p.file(), true)
			t.recordHold(e, hold{Layout: p.Layout, file: p.file()})
		}
	})
}

// retire notes that the table no longer erases from a part's file. It needs Store.commitMu and Table.mu.
func (t *Table) retire(e *edit, p *part) {
	if h, ok := t.holds[p.File]; ok && !p.Borrowed {
		if h.Oldest = p.endPeriod().First; h.Oldest == 0 {
			h.Oldest = t.store.clock.assigned
		}
		t.recordHold(e, h)
	}
}

// doomRetired follows an erasure on request, which any replaced file may hold rows of. It needs the same locks.
func (t *Table) doomRetired(e *edit) {
	for _, h := range t.holds {
		if h.Oldest > 0 {
			h.Oldest = erasedOnRequest
			t.recordHold(e, h)
		}
	}
}

// Held returns the ids of the files that are kept for published metadata. A file is true if it is
// doomed: it holds something that the table has erased.
func (t *Table) Held() map[uint64]bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	held, state := make(map[uint64]bool, len(t.holds)), t.state.Load()
	for id, h := range t.holds {
		held[id] = h.Oldest != 0 && (h.Oldest <= state.erased || state.forgotAny(h.Layout, h.file.Columns))
	}
	return held
}

// Release lets go of held files, once no metadata names them.
func (t *Table) Release(ids []uint64) error {
	sorted := slices.Sorted(slices.Values(ids))
	return t.release(func(id uint64) bool { _, ok := slices.BinarySearch(sorted, id); return ok })
}

func (t *Table) release(which func(id uint64) bool) error {
	var ids []uint64
	for id := range t.Held() {
		if which(id) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return t.store.write(func(e *edit) {
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, id := range ids {
			if h, ok := t.holds[id]; ok {
				delete(t.holds, id)
				e.deleteTree(t.key(holdEntry, id))
				t.store.letGo(e, h.file, true)
			}
		}
	})
}

// Withdrawer removes the metadata that names a table's doomed files, and releases them.
type Withdrawer func(context.Context, *Table) error

// OnWithdraw sets what Scrub and Destroy call for each table that holds a doomed file.
func (s *Store) OnWithdraw(withdraw Withdrawer) { s.withdrawer.Store(&withdraw) }

func (t *Table) doomedFiles() (ids []uint64) {
	for id, doomed := range t.Held() {
		if doomed {
			ids = append(ids, id)
		}
	}
	return ids
}

func (t *Table) withdraw(ctx context.Context) error {
	doomed := t.doomedFiles()
	if len(doomed) == 0 {
		return nil
	}
	if withdraw := t.store.withdrawer.Load(); withdraw != nil {
		if err := (*withdraw)(ctx, t); err != nil {
			return err
		}
	}
	if held := t.Held(); slices.ContainsFunc(doomed, func(id uint64) bool { return held[id] }) {
		return fmt.Errorf("what is published in %s still names files that must be erased", t.store.Objects().URL(t.Home()))
	}
	return nil
}

func (s *Store) withdrawAll(ctx context.Context) (err error) {
	for _, t := range s.Tables() {
		err = errors.Join(err, t.withdraw(ctx))
	}
	return err
}

// withdrawWhole dooms every held file, for a table that is about to be destroyed.
func (t *Table) withdrawWhole(ctx context.Context) error {
	if len(t.Held()) == 0 {
		return nil
	}
	err := t.store.write(func(e *edit) {
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, h := range t.holds {
			h.Oldest = erasedOnRequest
			t.recordHold(e, h)
		}
	})
	if err != nil {
		return err
	}
	return t.withdraw(ctx)
}
