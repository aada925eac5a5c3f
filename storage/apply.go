package storage

import (
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
)

// Each function here makes one change to a table, in memory and in an edit of the log alike.
// They need Store.commitMu and Table.mu.

func (t *Table) recordPart(e *edit, p *part) {
	setJSON(e, t.key(partEntry, p.id, infoEntry), p.partInfo)
	if f := p.file(); f != nil && t.store.data.use(f, p.Borrowed) {
		setJSON(e, numbers(fileSpace, f.ID), f.fileInfo)
		e.added = append(e.added, f)
	}
}

func (t *Table) forgetPart(e *edit, p *part) {
	e.deleteTree(t.key(partEntry, p.id))
	t.retire(e, p)
	if f := p.file(); f == nil {
		t.store.freshBytes.Add(-p.rows.rawSize())
		e.holdsRows = true
	} else {
		t.store.letGo(e, f, p.Borrowed)
	}
}

func (s *Store) letGo(e *edit, f *file, borrowed bool) {
	if unused, last := s.data.disuse(f, borrowed); last {
		e.deleteTree(numbers(fileSpace, f.ID))
		e.unused = append(e.unused, unused)
	} else if !borrowed {
		e.orphans = append(e.orphans, f)
	}
}

func (t *Table) recordDeletion(e *edit, p *part, at Time, rows *roaring.Bitmap) {
	if rows.GetCardinality() > smallDeletion {
		rows.RunOptimize()
	}
	data, err := rows.ToBytes()
	e.check(err)
	e.set(t.key(partEntry, p.id, deletionEntry, uint64(at)), data)
	p.delete(at, rows)
}

func (t *Table) recordSchema(e *edit, at Time, schema *Schema) {
	setJSON(e, t.key(schemaEntry, uint64(at)), schema)
	next := *t.state.Load()
	next.schemas = append(slices.Clip(next.schemas), datedSchema{at, schema})
	t.state.Store(&next)
	t.fresh = nil
}

func (t *Table) recordState(e *edit, next *tableState) {
	if next.erased != t.state.Load().erased {
		e.set(t.key(erasedEntry), numbers(uint64(next.erased)))
	}
	t.state.Store(next)
}

// recordRows takes rows encoded with the columns of the table's present shape.
func (t *Table) recordRows(e *edit, at Time, sh *shape, rows []byte) {
	if t.fresh == nil {
		info := partInfo{Columns: sh.stored.list, Layout: sh.Layout}
		t.fresh, t.freshSince = &part{id: t.store.NewID(), partInfo: info, rows: newMemtable(sh.stored), enforced: sh.keys}, time.Now()
		t.recordPart(e, t.fresh)
		t.state.Store(t.state.Load().replace(nil, []*part{t.fresh}))
	}
	e.set(t.key(partEntry, t.fresh.id, rowsEntry, uint64(at)), rows)
	fresh, _ := t.fresh.rows.(*memtable)
	e.check(t.store.addFresh(fresh, rows, at))
}

func (s *Store) addFresh(m *memtable, rows []byte, at Time) error {
	before := m.rawSize()
	err := m.appendEncoded(rows, at)
	s.freshBytes.Add(m.rawSize() - before)
	return err
}

func (t *Table) recordCounters(e *edit) {
	e.set(t.key(countersEntry), numbers(uint64(t.version.Load()), uint64(t.lastCommit.Load()), t.autoIncrement))
}

func (t *Table) setCounters(n []uint64) {
	t.version.Store(int64(n[0]))
	t.lastCommit.Store(int64(n[1]))
	t.autoIncrement = n[2]
}
