package vector

import (
	"math"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
)

// candidates collects a few more rows than a LIMIT keeps, and certainly those.
func (s *sortNode) candidates(r *run, need sql.ColSet) (*table, error) {
	p, err := s.node.start(r, need)
	if err != nil {
		return nil, err
	}
	var keyIDs sql.ColSet
	for _, key := range s.keys {
		keyIDs.Add(key.id)
	}
	// Newer rows tend to have the larger values. Where no ties can show the difference, meet them first.
	if len(s.keys) > 0 && s.keys[0].descending && s.unique(keyIDs) {
		p = reversed(p)
	}
	var tables []*table
	err = r.drive(p, parallelism(p), func(w *worker) consumer {
		t := &leaders{sortNode: s, table: newTable(need), ordering: r.newOrdering(s.keys)}
		tables = append(tables, t.table)
		return t.add
	})
	if err != nil {
		return nil, err
	}
	return r.concatenate(tables)
}

func reversed(p *pipeline) *pipeline {
	return &pipeline{p.morsels, func(w *worker, next consumer) func(int) error {
		morsel := p.open(w, next)
		return func(i int) error { return morsel(p.morsels - 1 - i) }
	}}
}

// leaders is one worker's best rows so far.
type leaders struct {
	sortNode *sortNode
	table    *table
	*ordering
	// full means that the table begins with enough rows, in order; only one that beats the last of them matters.
	full bool
}

func (l *leaders) add(b *batch) error {
	end := l.sortNode.end
	if end == 0 || len(l.keys) == 0 && l.table.n >= end {
		return nil
	}
	if l.full {
		var err error
		if b, err = l.challengers(b); err != nil || b == nil {
			return err
		}
	}
	if err := l.table.appendBatch(b); err != nil || len(l.keys) == 0 || l.table.n < 2*end+64 {
		return err
	}
	return l.prune(b.worker)
}

// challengers returns the rows that beat the last leader, or nil.
func (l *leaders) challengers(b *batch) (*batch, error) {
	w, last, bar := b.worker, l.sortNode.end-1, l.columnsOf(l.table)
	first, err := b.column(l.keys[0].id)
	if err != nil {
		return nil, err
	}
	if first.Ints != nil && bar[0].Ints != nil && !bar[0].isNull(last) {
		if rows := l.notWorse(w, first, bar[0], last); len(rows) > 0 {
			b = b.keep(rows)
		} else {
			return nil, nil
		}
	}
	columns := make([]*column, len(l.keys))
	for i, key := range l.keys {
		if columns[i], err = b.column(key.id); err != nil {
			return nil, err
		}
	}
	rows := slices.DeleteFunc(append(w.rows.get(0), everyRow[:b.n]...), func(row int32) bool {
		return l.compare(columns, int(row), bar, last) >= 0
	})
	if len(rows) == 0 {
		return nil, l.err()
	}
	return b.keep(rows), l.err()
}

// notWorse is a quick first cut, by the first key alone.
func (l *leaders) notWorse(w *worker, first, bar *column, last int) []int32 {
	descending := l.keys[0].descending
	var rows []int32
	switch limit := bar.Ints[last]; {
	case l.comparers[0].class == float:
		limits := w.ints.get(len(first.Ints))
		for i := range limits {
			limits[i] = limit
		}
		rows = compareAll(w.rows.get(len(limits)), first.Floats(), floatsOf(limits), equal|less<<(2*bit(descending)))
	case descending:
		rows = w.between(first.Ints, limit, math.MaxInt64, true)
	default:
		rows = w.between(first.Ints, math.MinInt64, limit, true)
	}
	if first.Nulls == nil || descending {
		return rows
	}
	chosen := append(w.flags.get(0), first.Nulls...)
	for _, row := range rows {
		chosen[row] = true
	}
	return w.where(chosen, true)
}

func (l *leaders) prune(w *worker) error {
	old := *l.table
	rows, err := w.order(&old, l.keys)
	if err != nil {
		return err
	}
	*l.table = *newTable(sql.NewColSet(old.ids...))
	defer old.release(w.run)
	for chunk := range slices.Chunk(rows[:l.sortNode.end], batchRows) {
		mark := w.mark()
		if err := l.table.appendBatch(w.batchOf(wholeTable{&old}, len(chunk), chunk)); err != nil {
			return err
		}
		w.release(mark)
	}
	l.full = true
	return nil
}
