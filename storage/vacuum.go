package storage

import (
	"slices"
)

// Erasure says which of a table's ended rows and dropped columns may go, by their end times.
type Erasure struct {
	// Due may go. Urgent, a part of Due, must go, even if a file has to be rewritten for it.
	Due, Urgent Periods
}

// Work is what one step of maintenance did.
type Work struct {
	FilesRemoved, FilesAdded int
	BytesRemoved, BytesAdded int64
	RowsErased               int64
}

func (w *Work) count(removed, added []*part) {
	for _, p := range removed {
		w.FilesRemoved, w.BytesRemoved = w.FilesRemoved+1, w.BytesRemoved+p.storedSize()
	}
	for _, p := range added {
		w.FilesAdded, w.BytesAdded = w.FilesAdded+1, w.BytesAdded+p.storedSize()
	}
}

// Purge rewrites the parts that hold current rows beside something urgent, and leaves out all that is due.
// Store.Scrub finishes the job.
func (t *Table) Purge(erasure Erasure) (Work, error) {
	return t.erase(erasure, func(s *tableState) []*part { return s.live })
}

// Vacuum does the same for history, which mostly means removing whole files.
func (t *Table) Vacuum(erasure Erasure) (Work, error) {
	return t.erase(erasure, func(s *tableState) []*part { return s.history })
}

func (t *Table) erase(erasure Erasure, side func(*tableState) []*part) (work Work, err error) {
	t.reorganizing.Lock()
	defer t.reorganizing.Unlock()
	if err := t.forgetSchemas(erasure.Due); err != nil {
		return work, err
	}
	state := t.state.Load()
	whole := &reorganization{table: t}
	for _, p := range side(state) {
		switch step, err := t.erasureStep(state, p, erasure); {
		case err != nil:
			return work, err
		case step == removeWhole:
			whole.dropWhole(p)
		case step == rewrite:
			t.freeze(p)
			r := &reorganization{table: t, inputs: []*part{p}, due: erasure.Due}
			if err := r.run(&work); err != nil {
				return work, err
			}
		}
	}
	if len(whole.inputs) > 0 {
		err = whole.finish(&work)
	}
	return work, err
}

type erasureStep uint8

const (
	keep erasureStep = iota
	removeWhole
	rewrite
)

func (t *Table) erasureStep(state *tableState, p *part, erasure Erasure) (erasureStep, error) {
	if p.file() != nil && p.liveRows() == 0 && erasure.Due.cover(p.endPeriod()) {
		return removeWhole, nil
	}
	for _, period := range erasure.Urgent {
		if _, rows, err := p.endsIn(period); err != nil || rows > 0 {
			return rewrite, err
		}
	}
	if t.isLeftover(state, p) {
		return rewrite, nil
	}
	return keep, nil
}

// DueFile is a file that Purge or Vacuum would remove. Path is empty for rows in the log.
type DueFile struct {
	Path  string
	Bytes int64
}

// DueFiles changes nothing.
func (t *Table) DueFiles(erasure Erasure) (files []DueFile, err error) {
	defer t.store.data.unpin(t.store.data.pin())
	state := t.state.Load().withoutSchemas(erasure.Due)
	for _, p := range state.parts() {
		step, err := t.erasureStep(state, p, erasure)
		if err != nil {
			return nil, err
		}
		if due := (DueFile{Bytes: p.storedSize()}); step != keep {
			if f := p.file(); f != nil {
				due.Path = f.path()
			}
			files = append(files, due)
		}
	}
	return files, nil
}

// HasLeftovers reports whether the table keeps bytes on disk that it can never show. Purge and Vacuum remove them.
func (t *Table) HasLeftovers() bool {
	state := t.state.Load()
	return slices.ContainsFunc(state.parts(), func(p *part) bool { return t.isLeftover(state, p) })
}

// isLeftover is true of a part with masked rows or forgotten columns. While the table that wrote
// a borrowed file still uses it, that table's deadlines cover them.
func (t *Table) isLeftover(state *tableState, p *part) bool {
	if p.Borrowed && t.store.data.usesOf(p.file()).owned {
		return false
	}
	return p.masked() != nil || state.forgotAny(p.Layout, p.rows.columns().list)
}

func (s *tableState) forgotAny(layout uint32, columns []Column) bool {
	return slices.ContainsFunc(columns, func(c Column) bool { return c.ID < rowIDColumnID && !s.keepsColumn(layout, c.ID) })
}

func (s *tableState) keepsColumn(layout uint32, id ColumnID) bool {
	return slices.ContainsFunc(s.schemas, func(d datedSchema) bool { return d.schema.Layout == layout && d.schema.Position(id) >= 0 })
}

// KeepsColumn reports whether the values of a column, in a layout, have not been given up for erasure.
func (t *Table) KeepsColumn(layout uint32, id ColumnID) bool {
	return t.state.Load().keepsColumn(layout, id)
}

// withoutSchemas returns the state without the schemas that were replaced at a due time.
func (s *tableState) withoutSchemas(due Periods) *tableState {
	next := *s
	next.schemas = nil
	for i, dated := range s.schemas {
		layout := dated.schema.Layout
		inUse := !slices.ContainsFunc(s.schemas[i+1:], func(d datedSchema) bool { return d.schema.Layout == layout }) &&
			slices.ContainsFunc(s.parts(), func(p *part) bool { return p.Layout == layout })
		if i == len(s.schemas)-1 || inUse || !due.Contains(s.schemas[i+1].at) {
			next.schemas = append(next.schemas, dated)
		} else {
			next.erased = max(next.erased, s.schemas[i+1].at)
		}
	}
	return &next
}

func (t *Table) forgetSchemas(due Periods) error {
	if state := t.state.Load(); len(state.withoutSchemas(due).schemas) == len(state.schemas) {
		return nil
	}
	return t.store.write(func(e *edit) {
		t.mu.Lock()
		defer t.mu.Unlock()
		old := t.state.Load()
		next := old.withoutSchemas(due)
		for _, dated := range old.schemas {
			if !slices.Contains(next.schemas, dated) {
				e.deleteTree(t.key(schemaEntry, uint64(dated.at)))
			}
		}
		t.recordState(e, next)
	})
}

// freeze stops commits from adding rows to p.
func (t *Table) freeze(p *part) {
	t.store.commitMu.Lock()
	defer t.store.commitMu.Unlock()
	if t.fresh == p {
		t.fresh = nil
	}
}
