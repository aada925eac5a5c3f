package storage

import "github.com/RoaringBitmap/roaring/v2"

type action uint8

const (
	inserted action = iota
	deleted
	shadowed
)

// journal lists a writer's changes, for a rollback to a savepoint.
type journal struct {
	entries []journalEntry
	// marked is how many entries the last savepoint covers. Later ones may still grow.
	marked int
}

// journalEntry is a run of positions, or a bitmap.
type journalEntry struct {
	part     *part
	rows     *roaring.Bitmap
	from, to uint32
	action   action
}

func (j *journal) add(what action, p *part, from uint32, n int) {
	// An update takes turns between two or three runs.
	for i := len(j.entries) - 1; i >= max(j.marked, len(j.entries)-3); i-- {
		if e := &j.entries[i]; e.part == p && e.action == what && e.to == from && e.rows == nil {
			e.to += uint32(n)
			return
		}
	}
	j.entries = append(j.entries, journalEntry{part: p, from: from, to: from + uint32(n), action: what})
}

// Savepoint is a moment in a transaction. It needs no release.
type Savepoint struct{ marks []mark }

type mark struct {
	entries    int
	counts     counts
	statements int
}

// Savepoint marks this moment.
func (tx *Tx) Savepoint() Savepoint {
	marks := make([]mark, len(tx.writers))
	for i, w := range tx.writers {
		w.journal.marked = len(w.journal.entries)
		marks[i] = mark{w.journal.marked, w.counts, len(w.note.statements)}
	}
	return Savepoint{marks}
}

// RollbackTo undoes the row writes since s, and keeps the locks. Changes of definition need Rollback.
func (tx *Tx) RollbackTo(s Savepoint) {
	for i, w := range tx.writers {
		var m mark
		if i < len(s.marks) {
			m = s.marks[i]
		}
		w.rollbackTo(m)
	}
}

func (w *Writer) rollbackTo(m mark) {
	w.counts = m.counts
	w.note.statements = w.note.statements[:min(m.statements, len(w.note.statements))]
	if m.entries >= len(w.journal.entries) {
		return
	}
	var since [shadowed + 1]rowSet
	for _, e := range w.journal.entries[m.entries:] {
		if rows := since[e.action].edit(e.part); e.rows != nil {
			rows.Or(e.rows)
		} else {
			rows.AddRange(uint64(e.from), uint64(e.to))
		}
	}
	w.journal.entries, w.journal.marked = w.journal.entries[:m.entries], m.entries
	w.table.mu.Lock()
	defer w.table.mu.Unlock()
	w.deleted.removeAll(since[deleted].forwarded())
	w.shadowed.removeAll(since[shadowed].forwarded())
	undone := since[inserted].forwarded()
	w.deleted.addAll(undone)
	w.undone.addAll(undone)
	w.table.wake()
}
