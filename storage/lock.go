package storage

import (
	"context"
	"slices"
)

// LockMode says whether others may hold the same lock.
type LockMode uint8

// Shared locks go together. An Exclusive one goes with no other.
const (
	Shared LockMode = iota + 1
	Exclusive
)

// locks is what one transaction holds on one table. There is no lock table: a request looks through
// the other holders, so a million locks cost one bitmap, and a new row is locked by being there.
// All of it is guarded by Table.mu.
type locks struct {
	// sole keeps every other holder out, so that the table's definition may change.
	sole bool
	// whole locks every row and every gap.
	whole             LockMode
	shared, exclusive rowSet
	// gaps are keys that no other transaction may add.
	gaps []*gap
}

type gap struct {
	spec *keySpec
	keys span
}

// Write returns the transaction's one Writer for the table, after waiting for whoever has it to
// themselves. From then on no other transaction can change the table's definition.
func (tx *Tx) Write(ctx context.Context, t *Table) (*Writer, error) {
	if w := tx.writerOf(t); w != nil {
		return w, nil
	}
	w := &Writer{tx: tx, table: t}
	err := t.untilFree(ctx, tx, func() ([]*Tx, error) {
		blockers := w.holdersThat(func(other *Writer) bool { return other.sole })
		if !slices.ContainsFunc(t.holders, func(h *Writer) bool { return h.tx.root() == tx.root() }) {
			blockers = append(blockers, t.queue...)
		}
		if len(blockers) > 0 {
			return blockers, nil
		}
		return nil, w.join()
	})
	if err != nil {
		return nil, err
	}
	return w, nil
}

// join needs Table.mu.
func (w *Writer) join() error {
	t := w.table
	if w.shape == nil {
		schema := t.state.Load().schemaAt(Forever)
		if schema == nil {
			return errDestroyed
		}
		w.shape = t.shapeOf(schema)
	}
	if w.tx.writerOf(t) == nil {
		w.readVersion = t.version.Load()
		t.holders, w.tx.writers = append(t.holders, w), append(w.tx.writers, w)
	}
	return nil
}

// LockTable locks the whole table until the transaction ends. Reads that take no locks go on.
func (tx *Tx) LockTable(ctx context.Context, t *Table, mode LockMode) error {
	w := tx.writerOf(t)
	if w == nil {
		// It joins only with the lock, or two such requests would wait for each other.
		w = &Writer{tx: tx, table: t}
	}
	return w.lockWhole(ctx, mode, mode == Exclusive)
}

func (w *Writer) lockWhole(ctx context.Context, mode LockMode, sole bool) error {
	t := w.table
	if w.whole >= mode && (w.sole || !sole) {
		return nil
	}
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.queue = slices.DeleteFunc(t.queue, func(tx *Tx) bool { return tx == w.tx })
		t.wake()
	}()
	return t.untilFree(ctx, w.tx, func() ([]*Tx, error) {
		blockers := w.holdersThat(func(other *Writer) bool { return sole || other.excludesWhole(mode) })
		if len(blockers) > 0 {
			if !slices.Contains(t.queue, w.tx) {
				t.queue = append(t.queue, w.tx)
			}
			return blockers, nil
		}
		w.whole, w.sole = max(w.whole, mode), w.sole || sole
		return nil, w.join()
	})
}

func (w *Writer) excludesWhole(mode LockMode) bool {
	writes := w.whole == Exclusive || len(w.exclusive) > 0 || len(w.own) > 0
	return writes || mode == Exclusive && (w.whole == Shared || len(w.shared) > 0 || len(w.gaps) > 0)
}

// holdersThat returns the other transactions on the table that are in the way. Like the rest of
// this file, it needs Table.mu.
func (w *Writer) holdersThat(inTheWay func(*Writer) bool) (blockers []*Tx) {
	for _, other := range w.table.holders {
		if other.tx.root() != w.tx.root() && inTheWay(other) {
			blockers = append(blockers, other.tx)
		}
	}
	return blockers
}

func (w *Writer) rowHolders(row rowRef, mode LockMode) []*Tx {
	return w.holdersThat(func(other *Writer) bool {
		return other.whole == Exclusive || other.exclusive.has(row) ||
			mode == Exclusive && (other.whole == Shared || other.shared.has(row))
	})
}

func (w *Writer) lockRow(row rowRef, mode LockMode) {
	switch {
	case w.whole >= mode || row.part.isOwn():
	case mode == Shared:
		w.shared.add(row)
	default:
		w.exclusive.add(row)
	}
}

// inserters returns the other transactions that have written a row with a key in s.
func (w *Writer) inserters(k *keySpec, s span) (blockers []*Tx, err error) {
	return w.holdersThat(func(other *Writer) bool {
		for _, p := range other.own {
			if err != nil {
				break
			}
			var found bool
			if found, err = other.wroteKey(p, k, s); found {
				return true
			}
		}
		return false
	}), err
}

// wroteKey counts rows that w has deleted again, since a rollback to a savepoint may revive them.
func (w *Writer) wroteKey(p *part, k *keySpec, s span) (found bool, err error) {
	if s.exact {
		err = p.rows.find(k, s.low, func(pos uint32) (bool, error) {
			found = !w.undone.has(rowRef{p, pos})
			return found, nil
		})
		return found, err
	}
	for entries := p.rows.walk(k, s, false); ; {
		_, pos, ok, err := entries.next(true)
		if !ok || !w.undone.has(rowRef{p, pos}) {
			return ok, err
		}
	}
}

// gapHolders returns the transactions that forbid adding row. As in InnoDB, a key that stays
// as it was in the replaced row enters no gap.
func (w *Writer) gapHolders(row Row, replaced rowRef) (blockers []*Tx, err error) {
	var spec *keySpec
	var key []byte
	return w.holdersThat(func(other *Writer) bool {
		for _, g := range other.gaps {
			if g.spec != spec {
				spec = g.spec
				key, _ = spec.append(key[:0], func(i int) Value { return row[w.shape.stored.at[spec.columns[i].ID]] })
			}
			if !g.keys.contains(asString(key)) {
				continue
			}
			if replaced.part == nil {
				return true
			}
			old, readErr := readKey(replaced.part.rows, spec, replaced.pos)
			if readErr != nil {
				err = readErr
			} else if old != asString(key) {
				return true
			}
		}
		return other.whole != 0
	}), err
}

// release ends the writer's hold on the table, and discards the files that no commit took.
func (w *Writer) release() {
	t := w.table
	w.endErasures()
	_ = w.finishSpill() // its files are discarded below
	t.mu.Lock()
	t.holders = slices.DeleteFunc(t.holders, func(h *Writer) bool { return h == w })
	if w.applied && len(w.own) > 0 {
		t.arrivals++
	}
	t.wake()
	t.mu.Unlock()
	t.store.data.discardNew(w.own)
}
