package storage

import (
	"runtime"
	"slices"
)

// isOwn reports whether the part belongs to a transaction rather than to a table.
func (p *part) isOwn() bool { return p.id == 0 }

// freshPart returns the own part that takes new rows, or nil if there is none yet.
func (w *Writer) freshPart() *part {
	if n := len(w.own); n > 0 && w.own[n-1].file() == nil && w.own[n-1].rows.columns() == w.shape.stored {
		return w.own[n-1]
	}
	return nil
}

// ownMemtable needs Table.mu.
func (w *Writer) ownMemtable() (*part, *memtable) {
	p := w.freshPart()
	if p == nil {
		p = &part{partInfo: partInfo{Layout: w.shape.Layout}, rows: newMemtable(w.shape.stored)}
		w.own = append(w.own, p)
	}
	fresh, _ := p.rows.(*memtable)
	return p, fresh
}

func (w *Writer) spillIfFull() error {
	limits := &w.table.store.limits
	if p := w.freshPart(); p != nil && (p.rows.len() >= limits.fileRows || p.rows.rawSize() >= limits.fileBytes/2) {
		return w.spill(p, false)
	}
	return nil
}

// spill moves an own memtable to a file, which the commit will add to the table as it is. Until
// the final spill, deleted rows go along: a rollback to a savepoint may want them.
func (w *Writer) spill(p *part, final bool) error {
	t := w.table
	rows := selectAll(p.rows)
	t.mu.Lock()
	if deleted := w.deleted.of(p); deleted != nil && final {
		rows.rows = slices.DeleteFunc(rows.rows, func(row pick) bool { return deleted.Contains(row.pos) })
	}
	t.mu.Unlock()
	moved := &forwarding{to: make([]destination, p.rows.len())}
	err := t.store.writeFiles(rows, w.shape.stored.list, w.shape, runtime.GOMAXPROCS(0), func(f *file, rows []pick) {
		moved.parts = append(moved.parts, newFilePart(0, p.partInfo, f))
		for i, row := range rows {
			moved.to[row.pos] = destination{uint32(len(moved.parts)), uint32(i)}
		}
	})
	if err != nil {
		t.store.data.discardNew(moved.parts)
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	at := slices.Index(w.own, p)
	w.own = slices.Replace(w.own, at, at+1, moved.parts...)
	// Views that read the memtable hold it themselves; the journal must not keep it alive.
	p.moved, p.rows = moved, nil
	w.follow()
	return nil
}

// follow updates the writer's sets after rows have moved. It needs Table.mu.
func (w *Writer) follow() {
	for _, set := range []*rowSet{&w.shared, &w.exclusive, &w.deleted, &w.undone, &w.shadowed} {
		*set = set.forwarded()
	}
}
