package storage

import (
	"context"
	"slices"
)

// Seek says which rows a cursor reads, and in what order.
type Seek struct {
	// Index is a position in Schema.Indexes, or Primary.
	Index int
	// Ranges may overlap and come in any order. nil is every row.
	Ranges  []Range
	Reverse bool
	// Columns are positions in Schema.Columns, or hidden columns. nil is all of the schema's.
	Columns []int
	// Match, if set, filters the rows. Under ReadCommitted only those that pass are locked.
	Match func(Row) (bool, error)
}

// Cursor reads a view's rows in the order of an index.
type Cursor struct {
	ctx     context.Context //nolint:containedctx // It bounds every Next, as in database/sql's Rows.
	view    View
	seek    Seek
	spec    *keySpec
	columns []Column
	// locks is false if the view takes no locks or has them all.
	locks bool

	// spans come after the open one, of which rest is unread.
	spans  []span
	rest   span
	isOpen bool
	merge  merge
	gap    *gap
	steps  uint

	entry entry
	row   Row
	err   error
}

// Cursor starts a read. It needs no Close.
func (v *View) Cursor(ctx context.Context, seek Seek) *Cursor {
	c := &Cursor{ctx: ctx, view: v.start(), seek: seek, spec: v.shape.key(seek.Index), columns: v.shape.Columns}
	c.locks = v.writer != nil && v.writer.whole < v.locking.Mode
	if seek.Columns != nil {
		c.columns = make([]Column, len(seek.Columns))
		for i, position := range seek.Columns {
			c.columns[i] = v.shape.column(position)
		}
	}
	c.row = make(Row, len(c.columns))
	if c.spans = c.spec.spans(seek.Ranges); seek.Reverse {
		slices.Reverse(c.spans)
	}
	return c
}

// Next moves to the next row. When it returns false, check Err.
func (c *Cursor) Next() bool {
	for c.err == nil {
		if !c.isOpen {
			if len(c.spans) == 0 {
				return false
			}
			c.rest, c.spans, c.isOpen, c.gap = c.spans[0], c.spans[1:], true, nil
			c.rest.exact = c.rest.exact && !c.view.versions
			c.merge.reset()
		}
		var wanted bool
		if wanted, c.err = c.step(); wanted && c.err == nil {
			c.remember()
			return true
		}
	}
	return false
}

// Row returns the current row. Next reuses the slice. Its strings stay valid, and share memory with cached blocks.
func (c *Cursor) Row() Row { return c.row }

// Err returns the error that ended the read, if any.
func (c *Cursor) Err() error { return c.err }

// step goes one entry further in the open span, and reports whether it is a row to return.
func (c *Cursor) step() (wanted bool, err error) {
	const stepsBetweenChecks = 256
	if c.steps++; c.steps%stepsBetweenChecks == 0 && c.ctx.Err() != nil {
		return false, context.Cause(c.ctx)
	}
	var found bool
	var held *heldBlock
	if c.rest.exact {
		c.entry, found, err = c.view.find(c.spec, c.rest.low)
	} else {
		held, found, err = c.merge.next(c)
	}
	if found && err == nil {
		wanted, err = c.read(held)
	}
	if err != nil {
		return false, err
	}
	if c.locks {
		switch outcome, err := c.lock(found, wanted); {
		case err != nil:
			return false, err
		case outcome == stale:
			c.view.catchUp()
			c.merge.reset()
			return false, c.view.table.store.Err()
		case outcome == skipped:
			wanted = false
		}
	}
	c.isOpen = found && !c.rest.exact
	return wanted, nil
}

func (c *Cursor) read(held *heldBlock) (wanted bool, err error) {
	p, pos := &c.entry.part, c.entry.pos
	if err := p.rows.read(pos, c.columns, c.row, held); err != nil {
		return false, err
	}
	for i, position := range c.seek.Columns {
		switch position {
		case RowStart:
			c.row[i] = p.startOf(c.row[i].Int)
		case RowEnd:
			if c.row[i], err = c.view.endOf(p.part, pos); err != nil {
				return false, err
			}
		}
	}
	if c.seek.Match == nil {
		return true, nil
	}
	return c.seek.Match(c.row)
}

// remember spares the writer a search for the row that it is about to change.
func (c *Cursor) remember() {
	if w := c.view.writer; w != nil && w.shape == c.view.shape {
		w.last = located{row: c.entry.ref()}
		if c.seek.Index == Primary {
			w.last.key = c.entry.key
		}
	}
}
