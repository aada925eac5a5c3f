package storage

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// View is a table's rows as some reader sees them. It lasts until Tx.EndStatement.
type View struct {
	table *Table
	shape *shape
	state *tableState
	// A committed row is in the view if it started at or before to, and ended after from.
	from, to Time
	// versions views may hold many versions of a row, and show ends up to known.
	versions bool
	known    Time

	// own and hidden are the transaction's inserts and deletions when the view was made.
	own    []viewPart
	hidden rowSet

	// Only in a Locking view.
	writer   *Writer
	locking  Locking
	arrivals uint64
}

// viewPart is a part with the rows that a view reads from it.
type viewPart struct {
	*part
	rows source
	// Positions from limit on are too new.
	limit int
	// hidden is nil if no row is.
	hidden *roaring.Bitmap
}

// Wait says what a locking read does about a row that another transaction holds.
type Wait uint8

// NoWait fails with ErrLocked; SkipLocked leaves the row out.
const (
	WaitForLock Wait = iota
	NoWait
	SkipLocked
)

// Locking describes a locking read.
type Locking struct {
	Mode LockMode
	Wait Wait
	// Live shows the transaction's own writes as they stand when each cursor starts, and hides
	// rows as soon as it deletes them. Foreign key checks need that.
	Live bool
}

// Read sees the snapshot, with the transaction's own writes as they stand now. Later ones stay
// hidden, so a statement that makes one View never meets the rows it writes.
func (tx *Tx) Read(t *Table, schema *Schema) (*View, error) {
	at, w := tx.Snapshot(), tx.writerOf(t)
	if w != nil && w.altered {
		at = tx.store.Latest() // nobody else has written since the table was locked
	}
	v := tx.newView(t, schema, at, at)
	if w != nil {
		t.mu.Lock()
		v.state = t.state.Load()
		v.seeOwn(w)
		v.hidden.addAll(w.shadowed)
		t.mu.Unlock()
		if w.altered {
			return v, nil
		}
	}
	if err := v.checkKept(); err != nil {
		return nil, err
	}
	if then := v.state.schemaAt(at); then == nil || then.Layout != schema.Layout {
		return nil, ErrRebuilt
	}
	return v, nil
}

// At sees the rows as they were committed at or before a time, without the transaction's own writes.
func (tx *Tx) At(t *Table, schema *Schema, at Time) (*View, error) {
	if err := tx.store.Settle(at); err != nil {
		return nil, err
	}
	v := tx.newView(t, schema, at, at)
	return v, v.checkKept()
}

// Versions sees each version, in the schema's Layout, that started at or before to and ended after from.
func (tx *Tx) Versions(t *Table, schema *Schema, from, to Time) (*View, error) {
	to = min(to, tx.store.Now())
	if err := tx.store.Settle(to); err != nil {
		return nil, err
	}
	v := tx.Remains(t, schema, from, to)
	return v, v.checkKept()
}

// Remains is Versions for a reader who wants what is still stored, though others were erased.
func (tx *Tx) Remains(t *Table, schema *Schema, from, to Time) *View {
	known := tx.store.Latest()
	v := tx.newView(t, schema, from, to)
	v.versions, v.known = true, known
	return v
}

func (tx *Tx) newView(t *Table, schema *Schema, from, to Time) *View {
	tx.pin()
	tx.hasRead = true
	return &View{table: t, shape: t.shapeOf(schema), state: t.state.Load(), from: from, to: to}
}

func (v *View) checkKept() error {
	if v.from < v.state.erased {
		return ErrHistoryGone
	}
	return nil
}

// Locking is the view of UPDATE, DELETE and SELECT … FOR UPDATE. As in InnoDB, its cursors lock
// each row that they return, and return the latest committed version. Its Scan locks the whole table.
func (w *Writer) Locking(locking Locking) *View {
	w.tx.pin()
	v := &View{table: w.table, shape: w.shape, writer: w, locking: locking}
	if !locking.Live {
		w.table.mu.Lock()
		defer w.table.mu.Unlock()
		v.state = w.table.state.Load()
		v.seeOwn(w)
	}
	return v
}

// seeOwn needs Table.mu.
func (v *View) seeOwn(w *Writer) {
	v.own, v.hidden = nil, nil
	for _, p := range w.own {
		v.own = append(v.own, viewPart{part: p, rows: p.rows, limit: p.rows.len()})
	}
	if v.locking.Live {
		return
	}
	for _, d := range w.deleted {
		if at := slices.Index(w.own, d.part); at >= 0 {
			v.own[at].hidden = d.rows.Clone()
		} else {
			v.hidden = append(v.hidden, partRows{d.part, d.rows.Clone()})
		}
	}
}

// catchUp moves a Locking view to the latest commit.
func (v *View) catchUp() {
	t := v.table
	v.writer.tx.pin()
	t.mu.Lock()
	defer t.mu.Unlock()
	v.from = t.store.Latest()
	v.to, v.arrivals = v.from, t.arrivals
	if state := t.state.Load(); state != v.state {
		v.state, v.hidden = state, v.hidden.forwarded()
	}
}

// start returns a view for one cursor or scan, which that may move on by itself.
func (v *View) start() View {
	if v.writer == nil {
		return *v
	}
	v.writer.tx.hasRead = true
	if v.locking.Live {
		v.table.mu.Lock()
		v.seeOwn(v.writer)
		v.table.mu.Unlock()
	}
	v.catchUp()
	return *v
}

// Schema returns the schema that the view's rows have.
func (v *View) Schema() *Schema { return v.shape.Schema }

// parts yields the parts that may hold a row of the view, newest first.
func (v *View) parts(yield func(viewPart) bool) {
	for _, p := range slices.Backward(v.own) {
		if p.Layout == v.shape.Layout && !yield(p) {
			return
		}
	}
	for _, parts := range [2][]*part{v.state.live, v.state.endedAfter(v.from)} {
		for _, p := range slices.Backward(parts) {
			if limit := v.limit(p); limit > 0 && !yield(viewPart{p, p.rows, limit, v.hidden.of(p)}) {
				return
			}
		}
	}
}

func (v *View) limit(p *part) int {
	if p.Layout != v.shape.Layout || p.Added > v.to {
		return 0
	}
	if fresh, ok := p.rows.(*memtable); ok {
		return fresh.startedBy(v.to)
	}
	if f := p.file(); f.Starts.First <= v.to {
		return f.Rows
	}
	return 0
}

// shows reports whether a row is in the view, and whether other versions of its key in the same
// part may be. Of a memtable it is asked newest first.
func (v *View) shows(p *viewPart, k *keySpec, pos uint32) (shown, others bool, err error) {
	if int(pos) >= p.limit || p.hidden != nil && p.hidden.Contains(pos) {
		return false, true, nil
	}
	f, _ := p.rows.(*file)
	if !p.isOwn() {
		if f != nil && f.Starts.Last > v.to {
			if start, err := readValue(f, startColumn, pos); err != nil || Time(start.Int) > v.to {
				return false, true, err
			}
		}
		if !p.History || f.Ends.First <= v.from {
			if end, err := p.end(pos); err != nil || end <= max(v.from, p.Added) {
				return false, !p.newestDecides(k), err
			}
		}
	}
	if v.locking.Live && v.writer.hasDeleted(rowRef{p.part, pos}) {
		return false, true, nil
	}
	return true, v.versions, nil
}

func (w *Writer) hasDeleted(row rowRef) bool {
	w.table.mu.Lock()
	defer w.table.mu.Unlock()
	row, ok := row.current()
	return ok && w.deleted.has(row)
}

// entry is a row of a view, with its key in some index.
type entry struct {
	part viewPart
	pos  uint32
	key  string
}

func (e *entry) ref() rowRef { return rowRef{e.part.part, e.pos} }

// find returns the row with a unique key.
func (v *View) find(k *keySpec, key string) (e entry, found bool, err error) {
	e.key = key
	accept := func(pos uint32) (done bool, err error) {
		var others bool
		e.pos = pos
		found, others, err = v.shows(&e.part, k, pos)
		return found || !others, err
	}
	for e.part = range v.parts {
		if err = e.part.rows.find(k, key, accept); err != nil || found {
			break
		}
	}
	return e, found && err == nil, err
}

// startOf turns a stored start time into the row's.
func (p *part) startOf(stored int64) Value {
	if p.isOwn() {
		return Value{Int: int64(Forever)}
	}
	return Value{Int: max(stored, int64(p.Added))}
}

// endOf is NULL for a row that the view knows no end of.
func (v *View) endOf(p *part, pos uint32) (Value, error) {
	if !v.versions {
		return Null, nil
	}
	end, err := p.end(pos)
	if end > v.known {
		return Null, err
	}
	return Value{Int: int64(end)}, err
}
