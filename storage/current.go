package storage

// Current sees the rows that were committed at a recent time, which Store.Latest gave, with the
// transaction's own writes. Unlike Read it neither takes nor uses the snapshot, and unlike Locking it takes no lock.
func (tx *Tx) Current(t *Table, schema *Schema, at Time) (*View, error) {
	v := tx.newView(t, schema, at, at)
	if w := tx.writerOf(t); w != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		v.state = t.state.Load()
		v.seeOwn(w)
	}
	return v, v.checkKept()
}
