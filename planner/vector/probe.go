package vector

import (
	"github.com/dolthub/go-mysql-server/sql"
)

// prober is one worker's side of a join.
type prober struct {
	*worker
	join     *joinNode
	hash     *hashTable
	reader   *keyReader
	keys     []kernel
	residual selector // nil if the keys decide
	refuted  selector // where the residual is false; only for a three-valued join
	next     consumer
}

func newProber(w *worker, j *joinNode, h *hashTable, next consumer) *prober {
	p := &prober{worker: w, join: j, hash: h, reader: h.ids.reader(), keys: w.keyKernels(h.left, h.forms), next: next}
	if len(h.residual) > 0 {
		p.residual = w.allOf(w.filter(h.residual))
		if j.threeValued {
			p.refuted = w.junction(h.residual, false, false)
		}
	}
	return p
}

func (p *prober) probe(b *batch) error {
	ids, keys := noParents[:b.n], []*column(nil)
	if len(p.keys) > 0 {
		var err error
		if keys, err = evaluateKeys(b, p.keys); err != nil {
			return err
		}
		ids = p.reader.lookup(p.arena, keys)
	}
	kind, plain := p.join.kind, p.residual == nil && !p.join.threeValued
	switch {
	case plain && p.hash.rows == nil && kind == innerJoin:
		rows := p.found(ids, true)
		if len(rows) == 0 {
			return nil
		}
		return p.next(b.keep(rows).with(wholeTable{p.hash.table}, p.compose(ids, rows)))
	case plain && p.hash.rows == nil && kind == leftJoin:
		for i, id := range ids {
			if id < 0 {
				ids[i] = int32(p.hash.table.n)
			}
		}
		return p.next(b.with(wholeTable{p.hash.table}, ids))
	}
	matched := p.flags.zeroed(b.n)
	if p.residual == nil && kind != innerJoin && kind != leftJoin {
		for i, id := range ids {
			matched[i] = id >= 0 && p.hash.table.n > 0
		}
	} else if err := p.expand(b, ids, matched); err != nil {
		return err
	}
	unknown, err := p.unknown(b, keys, matched)
	if err != nil {
		return err
	}
	return p.finish(b, matched, unknown)
}

// expand tries each row with each right row of the same key, a batch of pairs at a time.
func (p *prober) expand(b *batch, ids []int32, matched []bool) error {
	h, emits := p.hash, p.join.kind == innerJoin || p.join.kind == leftJoin
	left, right := p.rows.get(0), p.rows.get(0)
	flush := func() error {
		mark := p.mark()
		err := p.pairs(b, left, right, matched, emits)
		p.release(mark)
		left, right = left[:0], right[:0]
		return err
	}
	for i, id := range ids {
		if id < 0 {
			continue
		}
		candidates := ids[i : i+1]
		if h.rows != nil {
			candidates = h.rows[h.starts[id]:h.starts[id+1]]
		}
		for _, row := range candidates {
			if len(left) == batchRows {
				if err := flush(); err != nil {
					return err
				}
				if matched[i] && !emits {
					break
				}
			}
			left, right = append(left, int32(i)), append(right, row)
		}
	}
	if len(left) == 0 {
		return nil
	}
	return flush()
}

func (p *prober) pairs(b *batch, left, right []int32, matched []bool, emits bool) error {
	if err := p.ctx.Err(); err != nil {
		return err
	}
	pairs := b.pick(left).with(wholeTable{p.hash.table}, right)
	if p.residual != nil {
		rows, err := p.residual(pairs)
		if err == nil && p.refuted != nil {
			var refuted []int32
			if refuted, err = p.refuted(pairs); err == nil && len(rows)+len(refuted) < pairs.n {
				err = ErrGiveUp
			}
		}
		if err != nil || len(rows) == 0 {
			return err
		}
		pairs, left = pairs.keep(rows), p.compose(left, rows)
	}
	for _, row := range left {
		if matched[row] && p.join.single {
			return ErrGiveUp
		}
		matched[row] = true
	}
	if !emits {
		return nil
	}
	return p.next(pairs)
}

// unknown flags the rows without a match that a NULL might have matched. It returns nil if there are none.
func (p *prober) unknown(b *batch, keys []*column, matched []bool) ([]bool, error) {
	if !p.join.threeValued || p.hash.table.n == 0 || !p.hash.hasNull && !anyNull(keys) {
		return nil, nil
	}
	if len(p.join.conditions) > 1 {
		return nil, ErrGiveUp
	}
	unknown := p.flags.get(b.n)
	for i := range unknown {
		unknown[i] = !matched[i] && (p.hash.hasNull || keys[0].isNull(i))
	}
	return unknown, nil
}

// finish passes on whatever the join gives once for a left row.
func (p *prober) finish(b *batch, matched, unknown []bool) error {
	switch p.join.kind {
	case innerJoin:
		return nil
	case markJoin:
		marks := p.ints.get(b.n)
		for i := range marks {
			marks[i] = int64(bit(matched[i]))
		}
		return p.next(b.withColumns([]sql.ColumnId{p.join.mark}, []*column{intColumn(marks, unknown)}))
	}
	rows := dropNulls(p.where(matched, p.join.kind == semiJoin), unknown)
	if len(rows) == 0 {
		return nil
	}
	b = b.keep(rows)
	if p.join.kind == leftJoin {
		nullRow := p.rows.get(b.n)
		for i := range nullRow {
			nullRow[i] = int32(p.hash.table.n)
		}
		b = b.with(wholeTable{p.hash.table}, nullRow)
	}
	return p.next(b)
}
