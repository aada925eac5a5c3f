package storage

type lockOutcome uint8

const (
	granted lockOutcome = iota
	skipped
	// stale means that a commit has changed what the cursor has yet to pass.
	stale
)

// lock takes the lock on the cursor's entry, if found, and on the gap that leads to it. Like
// InnoDB's next-key locks, these cover only as much of the range as has been read.
func (c *Cursor) lock(found, wanted bool) (outcome lockOutcome, err error) {
	w := c.view.writer
	gaps := w.tx.Isolation == RepeatableRead
	lockRow := found && (wanted || gaps) && !c.entry.part.isOwn()
	lockGap := gaps && (!found || !c.rest.exact)
	passed, rest := c.rest, c.rest
	if found && !c.rest.exact {
		rest = c.rest.after(c.entry.key, c.seek.Reverse)
		passed = c.rest.before(rest, c.seek.Reverse)
	}
	if lockRow || lockGap {
		err = w.table.untilFree(c.ctx, w.tx, func() (blockers []*Tx, err error) {
			outcome, blockers, err = c.tryLock(lockRow, lockGap, passed)
			if blockers != nil && c.view.locking.Wait == NoWait {
				return nil, ErrLocked
			}
			return blockers, err
		})
	}
	if outcome != stale {
		c.rest = rest
	}
	return outcome, err
}

// tryLock needs Table.mu.
func (c *Cursor) tryLock(lockRow, lockGap bool, passed span) (outcome lockOutcome, blockers []*Tx, err error) {
	w, locking := c.view.writer, c.view.locking
	var row rowRef
	if lockRow {
		var ok bool
		if row, ok = c.entry.ref().current(); ok {
			blockers = w.rowHolders(row, locking.Mode)
		}
		switch {
		case blockers != nil && locking.Wait != SkipLocked:
			return stale, blockers, nil
		case blockers != nil:
			outcome, lockRow = skipped, false
		case !ok || row.part.isDead(row.pos):
			return stale, nil, nil
		}
	}
	if lockGap {
		if locking.Wait != SkipLocked {
			if blockers, err = w.inserters(c.spec, passed); err != nil || blockers != nil {
				return stale, blockers, err
			}
			if blockers = w.holdersThat(func(other *Writer) bool { return other.whole == Exclusive }); blockers != nil {
				return stale, blockers, nil
			}
		}
		if w.table.arrivals != c.view.arrivals {
			return stale, nil, nil
		}
		c.extendGap(passed)
	}
	if lockRow {
		w.lockRow(row, locking.Mode)
	}
	return outcome, nil, nil
}

func (c *Cursor) extendGap(passed span) {
	if c.gap == nil {
		c.gap = &gap{spec: c.spec, keys: passed}
		c.view.writer.gaps = append(c.view.writer.gaps, c.gap)
	}
	c.gap.keys = span{low: min(c.gap.keys.low, passed.low), high: max(c.gap.keys.high, passed.high)}
}
