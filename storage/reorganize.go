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
	// Rows that ended at a due time are left out for good, as are the positions omitted from a sole input.
	due     Periods
	omitted *roaring.Bitmap
	// asOf, if not 0, keeps the rows that were current then in the segment.
	asOf Time

	// seen is how many deletions of each input the outputs have taken in.
	seen    []int
	outputs []*part
	moves   []*forwarding
	// lastErased is the latest end among the due rows.
	lastErased Time
	rowsErased int64
}

// reorganize needs Table.reorganizing, which also keeps the inputs' files on disk.
func (t *Table) reorganize(inputs []*part) error {
	return (&reorganization{table: t, inputs: inputs}).run(&Work{})
}

func (r *reorganization) run(work *Work) error {
	if err := r.build(); err != nil {
		return err
	}
	return r.finish(work)
}

func (r *reorganization) finish(work *Work) error {
	if err := r.table.store.write(r.install); err != nil {
		return err
	}
	work.count(r.inputs, r.outputs)
	work.RowsErased += r.rowsErased
	return nil
}

// dropWhole adds an input of which every row is due. It takes the place of build.
func (r *reorganization) dropWhole(p *part) {
	r.inputs, r.seen, r.moves = append(r.inputs, p), append(r.seen, len(p.deletions())), append(r.moves, &forwarding{})
	r.lastErased = max(r.lastErased, p.endPeriod().Last)
	r.rowsErased += int64(p.shownRows())
}

func (r *reorganization) leavesOut(row pick) bool {
	if row.end <= row.start {
		return true
	}
	if r.due.Contains(row.end) {
		r.lastErased, r.rowsErased = max(r.lastErased, row.end), r.rowsErased+1
		return true
	}
	return r.omitted != nil && r.omitted.Contains(row.pos)
}

// build writes the new files while commits go on. No input may be the part that they add rows to.
func (r *reorganization) build() error {
	groups, err := r.group()
	if err != nil {
		return err
	}
	for _, bucket := range slices.Sorted(maps.Keys(groups)) {
		if err := r.write(groups[bucket]); err != nil {
			r.table.store.data.discardNew(r.outputs)
			return err
		}
	}
	for _, moved := range r.moves {
		moved.parts = r.outputs
	}
	return nil
}

// group sorts the inputs' rows by history bucket. Current rows have the last.
func (r *reorganization) group() (map[Time][]pick, error) {
	groups := map[Time][]pick{}
	for i, p := range r.inputs {
		log := p.deletions()
		for r.asOf != 0 && len(log) > 0 && log[len(log)-1].at > r.asOf {
			log = log[:len(log)-1]
		}
		r.seen = append(r.seen, len(log))
		r.moves = append(r.moves, &forwarding{to: make([]destination, p.rows.len())})
		rows, err := p.lifetimes(log)
		if err != nil {
			return nil, err
		}
		rows = slices.DeleteFunc(rows, r.leavesOut)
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
		for pos := range roaring.Values(d.rows()) {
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
	plan := filePlan{table: t, columns: columns, shape: t.shapeOf(newest), workers: 1}
	if !info.History {
		plan.exposure = t.exposureFor(layout)
	}
	// Sealing and merging must keep up with writers. What takes rows out has time.
	if r.omitted == nil && len(r.inputs) == 1 && r.inputs[0].file() != nil && !t.store.options.SealEveryCommit {
		plan.workers = paced
	}
	return t.store.writeFiles(selected, plan, func(f *file, rows []pick) {
		r.outputs = append(r.outputs, newFilePart(t.store.NewID(), info, f))
		for i, row := range rows {
			r.moves[row.source].to[row.pos] = destination{uint32(len(r.outputs)), uint32(i)}
		}
	})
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
			late[d.at] = append(late[d.at], partRows{p, d.rows()})
		}
		t.forgetPart(e, p)
	}
	if r.omitted != nil {
		t.doomRetired(e)
	}
	for _, p := range r.outputs {
		t.recordPart(e, p)
	}
	for _, at := range slices.Sorted(maps.Keys(late)) {
		for _, d := range late[at].forwarded() {
			t.recordDeletion(e, d.part, at, d.rows)
		}
	}
	next := t.state.Load().replace(r.inputs, r.outputs)
	next.erased = max(next.erased, r.lastErased)
	t.recordState(e, next)
	for _, w := range t.holders {
		w.follow()
	}
}
