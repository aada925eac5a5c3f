package vector

import (
	"math"
	"math/bits"
)

// minCells is how large a direct table may always grow.
const minCells = 1 << 16

// level numbers pairs of a parent id and a value, from 0, in the order in which it first sees them.
// While the values lie close together it finds a pair by indexing; after that, by hashing.
// Where parents is nil, every parent is 0.
type level struct {
	cellLimit int
	// By id. A NULL value's parent is stored inverted, which no real parent equals.
	parents []int32
	values  []int64

	// cells holds id+1, or 0: at parent<<shift + value-least if direct, else near the pair's hash.
	cells  []int32
	hashed bool
	least  int64
	shift  uint
	nulls  []int32 // id+1 by parent
}

func (l *level) len() int { return len(l.values) }

func (l *level) size() int64 {
	return int64(4*(cap(l.parents)+cap(l.cells)+cap(l.nulls)) + 8*cap(l.values))
}

func (l *level) add(parent int32, value int64) int32 {
	l.parents, l.values = append(l.parents, parent), append(l.values, value)
	return int32(len(l.values))
}

var noParents [batchRows]int32

// insert writes each row's id to ids, which may be the same slice as parents.
func (l *level) insert(ids, parents []int32, values []int64, nulls []bool) {
	if parents == nil {
		parents = noParents[:]
	}
	ids, parents = ids[:len(values)], parents[:len(values)]
	l.parents, l.values = grow(l.parents, len(values)), grow(l.values, len(values))
	for done := 0; done < len(values); {
		// Most columns have no NULL, and take one turn of this loop.
		end := done
		if nulls == nil {
			end = len(values)
		}
		for end < len(values) && !nulls[end] {
			end++
		}
		for done < end {
			if l.hashed {
				l.insertHashed(ids[done:end], parents[done:end], values[done:end])
				break
			}
			if done += l.insertDirect(ids[done:end], parents[done:end], values[done:end]); done < end {
				l.widen(parents[done:], values[done:], nulls, done)
			}
		}
		if done = end + 1; end < len(values) {
			ids[end] = l.insertNull(parents[end])
		}
	}
}

func (l *level) insertNull(parent int32) int32 {
	l.nulls = extend(l.nulls, int(parent)+1)
	if l.nulls[parent] == 0 {
		l.nulls[parent] = l.add(^parent, 0)
	}
	return l.nulls[parent] - 1
}

// insertDirect stops at the first pair that has no cell, and returns how many it did.
func (l *level) insertDirect(ids, parents []int32, values []int64) int {
	ids, parents = ids[:len(values)], parents[:len(values)]
	cells, least, shift := l.cells, l.least, l.shift&63
	for i, value := range values {
		offset := uint64(value - least)
		cell := uint64(parents[i])<<shift + offset
		if offset>>shift != 0 || cell >= uint64(len(cells)) {
			return i
		}
		id := cells[cell]
		if id == 0 {
			id = l.add(parents[i], value)
			cells[cell] = id
		}
		ids[i] = id - 1
	}
	return len(values)
}

// widen makes room for the given pairs, whose NULL flags begin at nulls[from].
func (l *level) widen(parents []int32, values []int64, nulls []bool, from int) {
	least, most, lastParent := int64(math.MaxInt64), int64(math.MinInt64), int32(0)
	for i, value := range values {
		if nulls == nil || !nulls[from+i] {
			least, most, lastParent = min(least, value), max(most, value), max(lastParent, parents[i])
		}
	}
	for id, value := range l.values {
		if l.parents[id] >= 0 {
			least, most, lastParent = min(least, value), max(most, value), max(lastParent, l.parents[id])
		}
	}
	l.layOut(least, most, int(lastParent))
}

// layOut builds the cells afresh, for values and parents within these bounds.
func (l *level) layOut(least, most int64, lastParent int) {
	// An eighth to spare bounds the number of rebuilds.
	span := uint64(most - least)
	shift, parentBits := bits.Len64(span+span/8), bits.Len(uint(lastParent))
	if span > 1<<30 || shift+parentBits > 30 || 1<<(shift+parentBits) > l.cellLimit {
		l.hashed = true
		l.rehash(max(l.len(), cap(l.values)))
		return
	}
	// Most of the room goes to the side on which the values grow. Should least wrap around, so do the offsets.
	spare := int64(1<<shift - 1 - span)
	if len(l.cells) > 0 && least < l.least {
		least -= spare - spare/8
	} else {
		least -= spare / 8
	}
	l.least, l.shift, l.cells = least, uint(shift), make([]int32, 1<<(shift+parentBits))
	for id, value := range l.values {
		if parent := l.parents[id]; parent >= 0 {
			l.cells[int64(parent)<<shift+(value-least)] = int32(id + 1)
		}
	}
}

func hashPair(parent int32, value int64) uint64 {
	high, low := bits.Mul64(uint64(value)^0x2d358dccaa6c78a5, uint64(parent)*0x9e3779b97f4a7c15^0x8bb84b93962eacc9)
	return high ^ low
}

// rehash leaves room for n pairs.
func (l *level) rehash(n int) {
	l.cells = make([]int32, 1<<bits.Len(uint(2*n+batchRows)))
	mask := uint64(len(l.cells) - 1)
	for id, value := range l.values {
		cell := hashPair(l.parents[id], value) & mask
		for l.cells[cell] != 0 {
			cell = (cell + 1) & mask
		}
		l.cells[cell] = int32(id + 1)
	}
}

// probe returns the pair's cell, or the empty one where it belongs.
func (l *level) probe(parent int32, value int64) *int32 {
	mask := uint64(len(l.cells) - 1)
	for cell := hashPair(parent, value); ; cell++ {
		id := l.cells[cell&mask]
		if id == 0 || l.values[id-1] == value && l.parents[id-1] == parent {
			return &l.cells[cell&mask]
		}
	}
}

func (l *level) insertHashed(ids, parents []int32, values []int64) {
	if n := l.len() + len(values); 2*n > len(l.cells) {
		l.rehash(n)
	}
	for i, value := range values {
		cell := l.probe(parents[i], value)
		if *cell == 0 {
			*cell = l.add(parents[i], value)
		}
		ids[i] = *cell - 1
	}
}

// lookup writes each row's id to ids, or -1. A parent of -1 finds nothing. It changes nothing,
// so workers may share the level.
func (l *level) lookup(ids, parents []int32, values []int64) {
	if parents == nil {
		parents = noParents[:]
	}
	ids, parents = ids[:len(values)], parents[:len(values)]
	if l.hashed {
		for i, value := range values {
			if parents[i] >= 0 {
				ids[i] = *l.probe(parents[i], value) - 1
			} else {
				ids[i] = -1
			}
		}
		return
	}
	cells, least, shift := l.cells, l.least, l.shift&63
	for i, value := range values {
		offset := uint64(value - least)
		cell := uint64(uint32(parents[i]))<<shift + offset
		if offset>>shift == 0 && cell < uint64(len(cells)) {
			ids[i] = cells[cell] - 1
		} else {
			ids[i] = -1
		}
	}
}
