package storage

import "github.com/RoaringBitmap/roaring/v2"

// rowRef names one version of a row.
type rowRef struct {
	part *part
	pos  uint32
}

// forwarding maps a replaced part's positions to where its rows are now. Transactions and readers
// that still name the old part follow it, so that reorganising never waits for them.
type forwarding struct {
	parts []*part
	// to is nil if every row was erased.
	to []destination
}

// destination's part is 1 + a position in forwarding.parts, or 0 if the row was erased.
type destination struct{ part, pos uint32 }

// current needs Table.mu. It returns false if the row was erased.
func (r rowRef) current() (rowRef, bool) {
	for moved := r.part.moved; moved != nil; moved = r.part.moved {
		if moved.to == nil || moved.to[r.pos].part == 0 {
			return rowRef{}, false
		}
		to := moved.to[r.pos]
		r = rowRef{moved.parts[to.part-1], to.pos}
	}
	return r, true
}

// rowSet is a set of rows, as a bitmap for each of a few parts.
type rowSet []partRows

type partRows struct {
	part *part
	rows *roaring.Bitmap
}

// of returns nil if the set has no row of p.
func (s rowSet) of(p *part) *roaring.Bitmap {
	for _, entry := range s {
		if entry.part == p {
			return entry.rows
		}
	}
	return nil
}

func (s rowSet) has(r rowRef) bool {
	rows := s.of(r.part)
	return rows != nil && rows.Contains(r.pos)
}

// edit returns p's bitmap, making it if need be.
func (s *rowSet) edit(p *part) *roaring.Bitmap {
	rows := s.of(p)
	if rows == nil {
		rows = roaring.New()
		*s = append(*s, partRows{p, rows})
	}
	return rows
}

func (s *rowSet) add(r rowRef) { s.edit(r.part).Add(r.pos) }

// addAll copies other's rows.
func (s *rowSet) addAll(other rowSet) {
	for _, entry := range other {
		s.edit(entry.part).Or(entry.rows)
	}
}

func (s rowSet) removeAll(other rowSet) {
	for _, entry := range other {
		if rows := s.of(entry.part); rows != nil {
			rows.AndNot(entry.rows)
		}
	}
}

// forwarded returns the set with its rows where they are now, and leaves s as it is. It needs Table.mu.
func (s rowSet) forwarded() rowSet {
	var stayed, arrived rowSet
	for _, entry := range s {
		if entry.part.moved == nil {
			stayed = append(stayed, entry)
			continue
		}
		for pos := range roaring.Values(entry.rows) {
			if now, ok := (rowRef{entry.part, pos}).current(); ok {
				arrived.add(now)
			}
		}
	}
	for _, entry := range stayed {
		if rows := arrived.of(entry.part); rows != nil {
			rows.Or(entry.rows)
		} else {
			arrived = append(arrived, entry)
		}
	}
	return arrived
}
