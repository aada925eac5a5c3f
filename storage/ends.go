package storage

import (
	"slices"
	"sort"
)

// deletionsIn leaves out the mask.
func (p *part) deletionsIn(period Period) []deletion {
	log, from := p.deletions(), max(period.First, p.Added+1)
	log = log[sort.Search(len(log), func(i int) bool { return log[i].at >= from }):]
	return log[:sort.Search(len(log), func(i int) bool { return log[i].at > period.Last })]
}

// endsIn returns the earliest end time within a period among the part's rows, and how many rows end there.
func (p *part) endsIn(period Period) (first Time, rows int64, err error) {
	ends := p.endPeriod()
	if first = Forever; ends.First == 0 || !ends.overlaps(period) {
		return first, 0, nil
	}
	if !p.History {
		for _, d := range p.deletionsIn(period) {
			first, rows = min(first, d.at), rows+d.count()
		}
		return first, rows, nil
	}
	if (Periods{period}).cover(ends) {
		return ends.First, int64(p.rows.len()), nil
	}
	for block := range blockCount(p.rows, p.rows.len()) {
		times, err := p.rows.block(endColumn, block)
		if err != nil {
			return 0, 0, err
		}
		for _, end := range times.Ints {
			if period.Contains(Time(end)) {
				first, rows = min(first, Time(end)), rows+1
			}
		}
	}
	return first, rows, nil
}

// Ended describes what ended within a period, and is still stored.
type Ended struct {
	// First is the earliest end of a row or of a column; Forever if there is none.
	First Time
	// Bytes is the rows' share of their files.
	Rows, Bytes int64
}

// Ended reads a file only if an edge of the period cuts through it.
func (t *Table) Ended(period Period) (Ended, error) {
	defer t.store.data.unpin(t.store.data.pin())
	state, total := t.state.Load(), Ended{First: Forever}
	for _, p := range state.parts() {
		first, rows, err := p.endsIn(period)
		if err != nil {
			return Ended{}, err
		}
		if rows > 0 {
			total = Ended{min(total.First, first), total.Rows + rows, total.Bytes + t.store.billed(p, rows)}
		}
	}
	for i := range len(state.schemas) - 1 {
		if at := state.schemas[i+1].at; period.Contains(at) && state.dropsColumn(i) {
			total.First = min(total.First, at)
		}
	}
	return total, nil
}

// dropsColumn reports whether schema i has a column that the next one of the same layout lacks.
func (s *tableState) dropsColumn(i int) bool {
	old, next := s.schemas[i].schema, s.schemas[i+1].schema
	return old.Layout == next.Layout && slices.ContainsFunc(old.Columns, func(c Column) bool { return next.Position(c.ID) < 0 })
}

// billed returns some rows' share of a part's size, such that all parts add up to the files on disk.
func (s *Store) billed(p *part, rows int64) int64 {
	return share(s.unshared(p, p.storedSize()), rows, int64(p.shownRows()))
}

// unshared counts a shared file for the table that wrote it, or else equally for those that borrow it.
func (s *Store) unshared(p *part, size int64) int64 {
	if !p.Borrowed {
		return size
	}
	if uses := s.data.usesOf(p.file()); !uses.owned {
		return size / int64(max(uses.parts, 1))
	}
	return 0
}

// Active is the size of a table's current rows.
type Active struct {
	Rows int64
	// LogicalBytes is their size uncompressed, and Bytes their share of the files.
	LogicalBytes, Bytes int64
	// UnsharedLogicalBytes leaves out the rows in files that count for another table.
	UnsharedLogicalBytes int64
	Files                int
	// Changed is the time of the newest version.
	Changed Time
}

// Active reads no file.
func (t *Table) Active() Active {
	const hiddenBytes = 16
	total := Active{Changed: Time(t.lastCommit.Load())}
	for _, p := range t.state.Load().live {
		rows := int64(p.liveRows())
		total.Rows += rows
		logical := max(share(p.rows.rawSize(), rows, int64(p.rows.len()))-hiddenBytes*rows, 0)
		total.LogicalBytes += logical
		total.UnsharedLogicalBytes += t.store.unshared(p, logical)
		total.Bytes += t.store.billed(p, rows)
		if p.file() != nil {
			total.Files++
		}
	}
	return total
}
