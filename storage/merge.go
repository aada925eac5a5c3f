package storage

// merge interleaves the index entries of a view's parts.
type merge struct {
	// heads is in walking order. The first is on the entry returned last.
	heads   []*head
	started bool
}

type head struct {
	entry
	entries walker
	// others is false once no other version of the key can be in the view.
	others bool
	held   heldBlock
}

func (m *merge) reset() { m.heads, m.started = m.heads[:0], false }

// next puts the cursor's next entry in c.entry.
func (m *merge) next(c *Cursor) (held *heldBlock, found bool, err error) {
	if m.started {
		err = m.advanceFirst(c)
	} else {
		m.started = true
		for p := range c.view.parts {
			m.heads = append(m.heads, nil)
			copy(m.heads[1:], m.heads)
			m.heads[0] = &head{entry: entry{part: p}, entries: p.rows.walk(c.spec, c.rest, c.seek.Reverse)}
			if err = m.advanceFirst(c); err != nil {
				break
			}
		}
	}
	if err != nil || len(m.heads) == 0 {
		return nil, false, err
	}
	c.entry = m.heads[0].entry
	return &m.heads[0].held, true, nil
}

// advanceFirst moves the first head to its next visible entry, and to its place in the order.
// Parts mostly hold long runs of keys, so it seldom moves far.
func (m *merge) advanceFirst(c *Cursor) error {
	h := m.heads[0]
	for shown := false; !shown; {
		var ok bool
		var err error
		if h.key, h.pos, ok, err = h.entries.next(h.others); !ok {
			m.heads = m.heads[1:]
			return err
		}
		if shown, h.others, err = c.view.shows(&h.part, c.spec, h.pos); err != nil {
			return err
		}
	}
	for i := 1; i < len(m.heads) && m.heads[i].key != h.key && (m.heads[i].key < h.key) != c.seek.Reverse; i++ {
		m.heads[i-1], m.heads[i] = m.heads[i], h
	}
	return nil
}
