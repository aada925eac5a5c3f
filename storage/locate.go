package storage

import "slices"

// Everything here needs Table.mu, and works on the latest rows with the writer's own changes.

// located is a row with its primary key, if that is known.
type located struct {
	row rowRef
	key string
}

// locate finds and locks the row that a caller has given the values of.
func (w *Writer) locate(old Row) (row rowRef, blockers []*Tx, err error) {
	last, isCurrent := w.lastIfCurrent()
	if len(w.shape.Key) == 0 {
		if row, err = w.findByValues(old, last, isCurrent); row.part != nil {
			blockers = w.tryLock(row)
		}
	} else {
		w.keyBuffer, _ = w.shape.primary().ofRow(w.keyBuffer[:0], old)
		if isCurrent && w.last.key == asString(w.keyBuffer) {
			row, blockers = last, w.tryLock(last)
		} else {
			w.last.key = string(w.keyBuffer)
			row, blockers, err = w.claim(w.shape.primary(), w.last.key)
		}
		w.last.row = row
	}
	if err == nil && blockers == nil && row.part == nil {
		err = ErrNoRow
	}
	return row, blockers, err
}

func (w *Writer) lastIfCurrent() (rowRef, bool) {
	if w.last.row.part == nil {
		return rowRef{}, false
	}
	row, ok := w.last.row.current()
	return row, ok && w.isCurrent(row)
}

func (w *Writer) isCurrent(row rowRef) bool { return !w.deleted.has(row) && !row.part.isDead(row.pos) }

func (w *Writer) tryLock(row rowRef) (blockers []*Tx) {
	if !row.part.isOwn() {
		if blockers = w.rowHolders(row, Exclusive); blockers == nil {
			w.lockRow(row, Exclusive)
		}
	}
	return blockers
}

// claim finds and locks the row with a unique key. row.part is nil if there is none.
func (w *Writer) claim(k *keySpec, key string) (row rowRef, blockers []*Tx, err error) {
	if len(w.table.holders) > 1 {
		if blockers, err = w.inserters(k, span{low: key, exact: true}); err != nil || blockers != nil {
			return rowRef{}, blockers, err
		}
	}
	s := &w.search
	if s.accept == nil {
		s.accept = func(pos uint32) (bool, error) {
			s.at.pos = pos
			s.found = w.isCurrent(s.at)
			return s.found || s.at.part.newestDecides(s.spec), nil
		}
	}
	s.spec, s.found = k, false
	passed, err := w.ownBelow(k, key)
	if err != nil {
		return rowRef{}, nil, err
	}
	for s.at.part = range w.partsAfter(passed) {
		if err = s.at.part.rows.find(k, key, s.accept); err != nil {
			return rowRef{}, nil, err
		}
		if s.found {
			return s.at, w.tryLock(s.at), nil
		}
	}
	return rowRef{}, nil, nil
}

// search is claim's state, kept between calls so that a load allocates nothing for each row.
type search struct {
	spec   *keySpec
	at     rowRef
	found  bool
	accept func(pos uint32) (bool, error)
}

// currentParts yields the parts that may hold a current row, newest first.
func (w *Writer) currentParts(yield func(*part) bool) { w.partsAfter(0)(yield) }

// partsAfter is currentParts without the transaction's first n.
func (w *Writer) partsAfter(n int) func(yield func(*part) bool) {
	return func(yield func(*part) bool) {
		for _, parts := range [2][]*part{w.own[n:], w.table.state.Load().live} {
			for _, p := range slices.Backward(parts) {
				if p.Layout == w.shape.Layout && !yield(p) {
					return
				}
			}
		}
	}
}

// findByValues serves a table without a primary key, in which any row with the same values will do.
func (w *Writer) findByValues(old Row, likely rowRef, tryLikely bool) (rowRef, error) {
	stored := make(Row, len(old))
	matches := func(row rowRef) (bool, error) {
		err := row.part.rows.read(row.pos, w.shape.Columns, stored, nil)
		return err == nil && slices.Equal(stored, old), err
	}
	if tryLikely {
		if ok, err := matches(likely); ok || err != nil {
			return likely, err
		}
	}
	k := w.shape.byValues()
	keys := k.span(Range{Low: old, High: old})
	for p := range w.currentParts {
		for entries := p.rows.walk(k, keys, false); ; {
			_, pos, ok, err := entries.next(true)
			if err != nil {
				return rowRef{}, err
			} else if !ok {
				break
			}
			if row := (rowRef{p, pos}); w.isCurrent(row) {
				if ok, err := matches(row); ok || err != nil {
					return row, err
				}
			}
		}
	}
	return rowRef{}, nil
}

// snapshotIsStale reports whether the snapshot may show older versions than writes work on.
func (w *Writer) snapshotIsStale() bool {
	return w.tx.snapshot != 0 && w.tx.snapshot < Time(w.table.lastCommit.Load())
}

// shadowRow hides the snapshot's version of a row that is being changed, so that the transaction
// sees only its own.
func (w *Writer) shadowRow(row rowRef) error {
	if !w.snapshotIsStale() || row.part.isOwn() {
		return nil
	}
	key, err := readKey(row.part.rows, w.shape.primary(), row.pos)
	if err != nil {
		return err
	}
	return w.shadowKey(key)
}

func (w *Writer) shadowKey(key string) error {
	then := View{table: w.table, shape: w.shape, state: w.table.state.Load(), from: w.tx.snapshot, to: w.tx.snapshot}
	found, ok, err := then.find(w.shape.primary(), key)
	if row := found.ref(); ok && !w.shadowed.has(row) {
		w.shadowed.add(row)
		w.journal.add(shadowed, row.part, row.pos, 1)
	}
	return err
}
