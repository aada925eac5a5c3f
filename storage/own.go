package storage

import (
	"runtime"
	"slices"
)

// isOwn reports whether the part belongs to a transaction rather than to a table.
func (p *part) isOwn() bool { return p.id == 0 }

// freshPart returns the own part that takes new rows, or nil if there is none yet.
func (w *Writer) freshPart() *part {
	if len(w.own) == 0 {
		return nil
	}
	if p := w.own[len(w.own)-1]; p.rows.columns() == w.shape.stored && (w.spilling == nil || w.spilling.part != p) {
		return p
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

// spill moves an own memtable to files, which the commit will add to the table as they are.
// It is written in the background, while the transaction fills the next.
type spill struct {
	part  *part
	moved forwarding
	done  chan error
}

func (w *Writer) spillIfFull() error {
	limits, p := &w.table.store.limits, w.freshPart()
	if p == nil || p.rows.len() < limits.fileRows/2 && p.rows.rawSize() < limits.fileBytes/3 {
		return nil
	}
	if err := w.finishSpill(); err != nil {
		return err
	}
	// Deleted rows go along: a rollback to a savepoint may want them.
	w.startSpill(p, selectAll(p.rows))
	return nil
}

// spillAll leaves the writer with nothing but files.
func (w *Writer) spillAll() error {
	for {
		if err := w.finishSpill(); err != nil {
			return err
		}
		at := slices.IndexFunc(w.own, func(p *part) bool { return p.file() == nil })
		if at < 0 {
			return nil
		}
		p := w.own[at]
		rows := selectAll(p.rows)
		w.table.mu.Lock()
		if deleted := w.deleted.of(p); deleted != nil {
			rows.rows = slices.DeleteFunc(rows.rows, func(row pick) bool { return deleted.Contains(row.pos) })
		}
		w.table.mu.Unlock()
		w.startSpill(p, rows)
	}
}

func (w *Writer) startSpill(p *part, rows selection) {
	s, sh, store := &spill{part: p, done: make(chan error, 1)}, w.shape, w.table.store
	s.moved.to, w.spilling = make([]destination, p.rows.len()), s
	plan := filePlan{w.table, sh.stored.list, sh, w.table.exposureFor(sh.Layout), runtime.GOMAXPROCS(0)}
	go func() {
		s.done <- store.writeFiles(rows, plan, func(f *file, rows []pick) {
			s.moved.parts = append(s.moved.parts, newFilePart(0, p.partInfo, f))
			for i, row := range rows {
				s.moved.to[row.pos] = destination{uint32(len(s.moved.parts)), uint32(i)}
			}
		})
	}()
}

// finishSpill waits for the files and puts them in the memtable's place. After an error the memtable stays.
func (w *Writer) finishSpill() error {
	s, t := w.spilling, w.table
	if s == nil {
		return nil
	}
	w.spilling = nil
	if err := <-s.done; err != nil {
		t.store.data.discardNew(s.moved.parts)
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	at := slices.Index(w.own, s.part)
	w.own = slices.Replace(w.own, at, at+1, s.moved.parts...)
	// Views that read the memtable hold it themselves; the journal must not keep it alive.
	s.part.moved, s.part.rows = &s.moved, nil
	w.follow()
	return nil
}

// follow updates the writer's sets after rows have moved. It needs Table.mu.
func (w *Writer) follow() {
	for _, set := range []*rowSet{&w.shared, &w.exclusive, &w.deleted, &w.undone, &w.shadowed} {
		*set = set.forwarded()
	}
}
