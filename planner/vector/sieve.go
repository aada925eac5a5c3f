package vector

import (
	"math"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
)

// sieve is the set of values that one side of a join has in a key. The scan under the other side
// drops the rest at once, before any other join or aggregate spends time on them.
type sieve struct {
	id          sql.ColumnId
	least, most int64
	bits        []uint64
	rank        int
}

// offerSieves tells the scans of the wanted columns which values the table has in the had ones.
func (r *run) offerSieves(t *table, had, wanted []sql.Expression) {
	for i := range had {
		from, fromPlain := had[i].(*expression.GetField)
		to, toPlain := wanted[i].(*expression.GetField)
		if fromPlain && toPlain {
			r.offerSieve(t, idOf(from), idOf(to))
		}
	}
}

func (r *run) offerSieve(t *table, had, wanted sql.ColumnId) {
	f, g, c := r.form(had), r.form(wanted), t.column(had)
	if f.class != g.class || f.scale != g.scale || f.class != number && f.class != date || c.boxed != nil {
		return
	}
	if s := newSieve(wanted, c); s != nil {
		// Joins start from the last to the first, and the first is the most selective.
		r.offered++
		s.rank, r.sieves[wanted] = -r.offered, append(r.sieves[wanted], s)
	}
}

// newSieve returns nil if the values are too far apart.
func newSieve(id sql.ColumnId, c *column) *sieve {
	const maxBits = 1 << 26
	s := &sieve{id: id, least: math.MaxInt64, most: math.MinInt64}
	for row, v := range c.Ints {
		if !c.isNull(row) {
			s.least, s.most = min(s.least, v), max(s.most, v)
		}
	}
	if s.least > s.most {
		s.least, s.most = 0, 0
	}
	span := uint64(s.most - s.least)
	if span > maxBits {
		return nil
	}
	// One more bit, always clear, stands for every value outside.
	s.bits = make([]uint64, (span+1)/64+1)
	for row, v := range c.Ints {
		if !c.isNull(row) {
			s.bits[(v-s.least)/64] |= 1 << ((v - s.least) % 64)
		}
	}
	return s
}

// takeSieves removes the sieves of those columns. A node whose other rows would change if rows
// were dropped beneath it takes them, so that no scan does.
func (r *run) takeSieves(ids sql.ColSet) (sieves []*sieve) {
	ids.ForEach(func(id sql.ColumnId) {
		sieves = append(sieves, r.sieves[id]...)
		delete(r.sieves, id)
	})
	slices.SortFunc(sieves, func(a, b *sieve) int { return a.rank - b.rank })
	return sieves
}

func (w *worker) sifters(sieves []*sieve) (steps []selector) {
	for _, s := range sieves {
		seen, kept := 0, 0
		steps = append(steps, func(b *batch) ([]int32, error) {
			const trial = 8 * batchRows
			if seen > trial && kept > seen*3/4 {
				return everyRow[:b.n], nil
			}
			c, err := b.column(s.id)
			if err != nil || c.boxed != nil {
				return everyRow[:b.n], err
			}
			rows, n := w.rows.get(b.n), 0
			bits, least, outside := s.bits, s.least, uint64(s.most-s.least)+1
			for i, v := range c.Ints {
				offset := min(uint64(v-least), outside)
				rows[n] = int32(i)
				n += int(bits[offset/64] >> (offset % 64) & 1)
			}
			seen, kept = seen+b.n, kept+n
			return rows[:n], nil
		})
	}
	return steps
}
