package storage

import "slices"

// Watcher is told of changes once they are durable. Its methods must be quick.
type Watcher interface {
	// TableChanged follows each commit to the table, and any change that may leave it with leftovers.
	TableChanged(TableID)
	RecordChanged(RecordID)
}

// Watch sets the store's one watcher.
func (s *Store) Watch(w Watcher) { s.watcher.Store(&w) }

func (s *Store) announce(changes []*change, records []record) {
	w := s.watcher.Load()
	if w == nil {
		return
	}
	for _, c := range changes {
		(*w).TableChanged(c.table.id)
	}
	for _, r := range records {
		(*w).RecordChanged(r.id)
	}
}

// announceOrphans tells of the tables that borrow files which their writers have let go of.
func (s *Store) announceOrphans(files []*file) {
	w := s.watcher.Load()
	if w == nil || len(files) == 0 {
		return
	}
	for _, t := range s.Tables() {
		if slices.ContainsFunc(t.state.Load().parts(), func(p *part) bool { return p.Borrowed && slices.Contains(files, p.file()) }) {
			(*w).TableChanged(t.id)
		}
	}
}
