package storage

import (
	"errors"
	"slices"
)

// Author is who made a commit, and the message they gave it.
type Author struct{ User, Message string }

// Commit returns once the commit is durable and visible. Each table that changed gets one version.
// A transaction that changed nothing writes nothing and takes no time. After an error it is rolled back.
func (tx *Tx) Commit(author Author) (Time, error) {
	defer tx.Rollback()
	s := tx.store
	var changes []*change
	for _, w := range tx.writers {
		if w.changed() {
			c, err := w.prepare()
			if err != nil {
				return 0, err
			}
			changes = append(changes, c)
		}
	}
	if len(changes) == 0 && len(tx.records) == 0 {
		return s.Latest(), nil
	}
	var at Time
	var untidy []*Table
	err := s.write(func(e *edit) {
		at = s.clock.tick()
		var entries []byte
		for _, c := range changes {
			if c.apply(e, at) {
				untidy = append(untidy, c.table)
			}
			if !c.table.isSystem() {
				entries = c.appendHistory(entries, author)
			}
		}
		if s.recordHistory(e, at, entries) {
			untidy = append(untidy, s.commits)
		}
		for _, r := range tx.records {
			e.set(numbers(recordSpace, uint64(r.id), uint64(at)), r.data)
		}
		for _, hook := range tx.hooks {
			hook(at)
		}
		records := tx.records
		e.then = func() {
			s.clock.publish(at)
			s.announce(changes, records)
		}
	})
	if err != nil {
		return 0, err
	}
	tx.Rollback()
	s.afterCommit(changes, untidy)
	return at, nil
}

// change is a Writer's work, ready to be applied without touching a file.
type change struct {
	*Writer
	// rows go through the log; otherwise all the writer's parts are files by now.
	rows    []byte
	version int64
}

var errDestroyed = errors.New("the table was destroyed")

func (w *Writer) prepare() (*change, error) {
	if w.table.state.Load().destroyed {
		return nil, errDestroyed
	}
	if !w.table.isSystem() && slices.ContainsFunc(w.own, func(p *part) bool { return !p.Borrowed }) {
		if err := w.table.store.data.checkRoom(); err != nil {
			return nil, err
		}
	}
	c := &change{Writer: w}
	if p := w.freshPart(); p != nil && len(w.own) == 1 && p.rows.rawSize() <= w.table.store.limits.loggedBytes {
		w.table.mu.Lock()
		defer w.table.mu.Unlock()
		fresh, _ := p.rows.(*memtable)
		c.rows = fresh.encodeRows(w.deleted.of(p))
		return c, nil
	}
	return c, w.spillAll()
}

// apply reports whether the table now has work for the tidier.
func (c *change) apply(e *edit, at Time) (untidy bool) {
	t := c.table
	for _, r := range c.erasures {
		r.install(e)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	c.applied = true
	if c.version = t.version.Add(1); c.version == 0 {
		t.store.register(t)
	}
	if c.altered {
		t.recordSchema(e, at, c.shape.Schema)
	}
	emptied := false
	for _, d := range c.deleted {
		if !slices.Contains(c.own, d.part) && !d.rows.IsEmpty() {
			t.recordDeletion(e, d.part, at, d.rows)
			emptied = emptied || d.part.liveRows() == 0 && d.part.file() != nil
			untidy = untidy || d.part.wasteful()
		}
	}
	added := c.addFiles(e, at)
	if emptied || len(added) > 0 {
		t.state.Store(t.state.Load().replace(nil, added))
	}
	if len(c.rows) > 0 {
		t.recordRows(e, at, c.shape, c.rows)
	}
	t.lastCommit.Store(int64(at))
	t.recordCounters(e)
	return untidy || c.altered || emptied || len(added) > 0 || t.freshIsFull()
}

// addFiles makes a part of the table from each of the writer's files that has a row left.
func (c *change) addFiles(e *edit, at Time) (added []*part) {
	for _, own := range c.own {
		deleted := c.deleted.of(own)
		if own.file() == nil || deleted != nil && int(deleted.GetCardinality()) == own.rows.len() {
			continue
		}
		p := newFilePart(c.table.store.NewID(), partInfo{Layout: own.Layout, Added: at, Borrowed: own.Borrowed}, own.file())
		c.table.recordPart(e, p)
		if deleted != nil && !deleted.IsEmpty() {
			c.table.recordDeletion(e, p, at, deleted)
		}
		added = append(added, p)
	}
	return added
}
