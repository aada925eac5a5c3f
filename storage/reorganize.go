package storage

import (
	"maps"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
)

// historySpan is the most that the end times in one history file differ by. Erasing can then wait
// for the whole file, and still meet its deadline.
const historySpan = 30 * time.Minute

func historyBucket(end Time) Time { return end / Time(historySpan.Microseconds()) }

// reorganization replaces parts of one layout with a segment of their current rows and history
// files of their ended ones. Sealing, merging and purging are all this. It changes no answer and adds no version.
type reorganization struct {
	table  *Table
	inputs []*part
	// omit, if set, says which rows to leave out for good.
	omit func(input *part, row pick) bool

	// seen is how many deletions of each input the outputs have taken in.
	seen    []int
	outputs []*part
	moves   []*forwarding
}

// reorganize needs Table.reorganizing, which also keeps the inputs' files on disk.
func (t *Table) reorganize(inputs []*part) error {
	r := &reorganization{table: t, inputs: inputs}
	if err := r.build(); err != nil {
		return err
	}
	return t.store.write(r.install)
}

// build writes the new files while commits go on. No input may be the part that they add rows to.
func (r *reorganization) build() error {
	groups, err := r.group()
	if err != nil {
		return err
	}
	for _, bucket := range slices.Sorted(maps.Keys(groups)) {
		if err := r.write(groups[bucket]); err != nil {
			r.abandon()
			return err
		}
	}
	for _, moved := range r.moves {
		moved.parts = r.outputs
	}
	return nil
}

// abandon discards what build wrote.
func (r *reorganization) abandon() {
	var unused []unusedFile
	for _, p := range r.outputs {
		unused = append(unused, unusedFile{file: p.file()})
	}
	r.table.store.data.discard(unused)
}

// group sorts the inputs' rows by history bucket. Current rows have the last.
func (r *reorganization) group() (map[Time][]pick, error) {
	groups := map[Time][]pick{}
	for i, p := range r.inputs {
		log := p.deletions()
		r.seen = append(r.seen, len(log))
		r.moves = append(r.moves, &forwarding{to: make([]destination, p.rows.len())})
		rows, err := p.lifetimes(log)
		if err != nil {
			return nil, err
		}
		rows = slices.DeleteFunc(rows, func(row pick) bool { return row.end <= row.start || r.omit != nil && r.omit(p, row) })
		for len(rows) > 0 {
			bucket, n := historyBucket(rows[0].end), 0
			for ; n < len(rows) && historyBucket(rows[n].end) == bucket; n++ {
				rows[n].source = uint32(i)
			}
			groups[bucket], rows = append(groups[bucket], rows[:n]...), rows[n:]
		}
	}
	return groups, nil
}

// lifetimes returns each row's start and end, given the part's deletions.
func (p *part) lifetimes(log []deletion) ([]pick, error) {
	rows, shift := selectAll(p.rows).rows, p.rows.blockShift()
	for block := range blockCount(p.rows, len(rows)) {
		starts, err := p.rows.block(startColumn, block)
		if err != nil {
			return nil, err
		}
		for i, start := range starts.Ints {
			rows[block<<shift+i].start = max(Time(start), p.Added)
		}
		if p.History {
			ends, err := p.rows.block(endColumn, block)
			if err != nil {
				return nil, err
			}
			for i, end := range ends.Ints {
				rows[block<<shift+i].end = Time(end)
			}
		}
	}
	for _, d := range log {
		for pos := range roaring.Values(d.rows) {
			rows[pos].end = d.at
		}
	}
	return rows, nil
}

func (r *reorganization) write(rows []pick) error {
	t, layout := r.table, r.inputs[0].Layout
	columns, newest := t.state.Load().columnsOf(layout)
	info := partInfo{Layout: layout, History: rows[0].end != Forever}
	if columns = append(columns, rowIDColumn, startColumn); info.History {
		columns = append(columns, endColumn)
	}
	selected := selection{rows: rows}
	for _, p := range r.inputs {
		selected.sources = append(selected.sources, p.rows)
	}
	f, err := t.store.data.write(t.store.NewID(), selected, columns, t.shapeOf(newest).keys, 1)
	if err != nil {
		return err
	}
	r.outputs = append(r.outputs, newFilePart(t.store.NewID(), info, f))
	for i, row := range rows {
		r.moves[row.source].to[row.pos] = destination{uint32(len(r.outputs)), uint32(i)}
	}
	return nil
}

// columnsOf returns the columns that any kept schema of a layout has, and the newest such schema.
// A dropped column's values stay in the files for as long as the past can show them.
func (s *tableState) columnsOf(layout uint32) (columns []Column, newest *Schema) {
	seen := map[ColumnID]bool{}
	for _, dated := range s.schemas {
		if dated.schema.Layout != layout {
			continue
		}
		newest = dated.schema
		for _, c := range newest.Columns {
			if !seen[c.ID] {
				seen[c.ID], columns = true, append(columns, c)
			}
		}
	}
	return columns, newest
}

// install swaps the parts, and carries over the deletions and locks that came during build.
func (r *reorganization) install(e *edit) {
	t := r.table
	t.mu.Lock()
	defer t.mu.Unlock()
	late := map[Time]rowSet{}
	for i, p := range r.inputs {
		p.moved = r.moves[i]
		for _, d := range p.deletions()[r.seen[i]:] {
			late[d.at] = append(late[d.at], partRows{p, d.rows})
		}
		t.forgetPart(e, p)
	}
	for _, p := range r.outputs {
		t.recordPart(e, p)
	}
	for _, at := range slices.Sorted(maps.Keys(late)) {
		for _, d := range late[at].forwarded() {
			t.recordDeletion(e, d.part, at, d.rows)
		}
	}
	t.state.Store(t.state.Load().replace(r.inputs, r.outputs))
	for _, w := range t.holders {
		w.follow()
	}
}
