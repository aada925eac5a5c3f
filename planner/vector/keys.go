package vector

import (
	"hash/maphash"
	"math"
	"math/bits"

	"github.com/ebbdb/ebb/storage"
)

// keyTable numbers distinct rows of key columns, from 0, in the order in which it first sees them.
// Groups, DISTINCT, joins and remembered results all rest on it. Each column refines the ids of
// the one before, so no key is ever assembled.
type keyTable struct {
	forms  []*form
	levels []level
	words  []words // of the text columns
	own    *keyReader
	count  int
}

// newKeyTable takes about how many rows will be inserted, or 0.
func newKeyTable(forms []*form, rows int) *keyTable {
	const cellsPerRow, maxCells = 8, 1 << 23
	t := &keyTable{forms: forms, levels: make([]level, len(forms)), words: make([]words, len(forms))}
	for i := range t.levels {
		t.levels[i].cellLimit = min(max(minCells, cellsPerRow*rows), maxCells)
	}
	t.own = t.reader()
	return t
}

func (t *keyTable) size() (size int64) {
	for i := range t.levels {
		size += t.levels[i].size() + t.words[i].size()
	}
	return size
}

// evaluateKeys fails with errSlow if a key is boxed.
func evaluateKeys(b *batch, kernels []kernel) (keys []*column, err error) {
	keys = make([]*column, len(kernels))
	for i, k := range kernels {
		if keys[i], err = k.typed(b); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// insert returns each row's id, and the rows that were the first with theirs. NULL is a key like any other.
func (t *keyTable) insert(a *arena, keys []*column) (ids, fresh []int32) {
	ids = a.rows.get(keys[0].len())
	var parents []int32
	for i, key := range keys {
		t.levels[i].insert(ids, parents, t.own.values(a, i, key, true), key.Nulls)
		parents = ids
	}
	next, count := int32(t.count), t.levels[len(keys)-1].len()
	if count > t.count {
		fresh = a.rows.get(0)
		for row, id := range ids {
			if id == next {
				fresh, next = append(fresh, int32(row)), next+1
			}
		}
	}
	t.count = count
	return ids, fresh
}

// keyReader is one worker's way into a keyTable.
type keyReader struct {
	*keyTable
	memos []byCode[int32]
	key   []byte
}

func (t *keyTable) reader() *keyReader {
	return &keyReader{keyTable: t, memos: make([]byCode[int32], len(t.forms))}
}

// lookup returns each row's id, or -1. NULL finds nothing.
func (r *keyReader) lookup(a *arena, keys []*column) []int32 {
	ids := a.rows.get(keys[0].len())
	var parents []int32
	for i, key := range keys {
		r.levels[i].lookup(ids, parents, r.values(a, i, key, false))
		for row, null := range key.Nulls {
			ids[row] |= -int32(bit(null))
		}
		parents = ids
	}
	return ids
}

// values returns numbers that are equal where the column's values are.
func (r *keyReader) values(a *arena, i int, c *column, insert bool) []int64 {
	f := r.forms[i]
	if f.class != text && f.class != float {
		return c.Ints
	}
	out := a.ints.get(c.len())
	word := func(s string) int32 {
		r.key = f.sortKey(r.key[:0], s)
		return r.words[i].find(r.key, insert)
	}
	switch {
	case f.class == float:
		for row, v := range c.Floats() {
			out[row] = int64(math.Float64bits(v + 0)) // Adding zero turns -0 into 0.
		}
	case c.coded():
		const offset = 2 // Keeps "not found" apart from "not yet known".
		known := r.memos[i].of(c.Dict)
		for row, code := range c.Codes {
			if known[code] == 0 {
				known[code] = word(c.Dict.At(int(code))) + offset
			}
			out[row] = int64(known[code] - offset)
		}
	default:
		for row := range out {
			out[row] = int64(word(c.Text(row)))
		}
	}
	return out
}

// words numbers distinct strings. Unlike a map, it gives the garbage collector no pointers to follow.
type words struct {
	all storage.Strings
	// slots holds a hash's high half and id+1, or 0.
	slots []uint64
}

var wordSeed = maphash.MakeSeed()

func (w *words) size() int64 { return int64(cap(w.all.Data) + 4*cap(w.all.Offsets) + 8*cap(w.slots)) }

// find returns the word's id. A new word is added, or else has -1.
func (w *words) find(word []byte, insert bool) int32 {
	if insert && 2*w.all.Len() >= len(w.slots) {
		w.rehash()
	}
	if len(w.slots) == 0 {
		return -1
	}
	hash, mask := maphash.Bytes(wordSeed, word)>>32, uint64(len(w.slots)-1)
	for i := hash; ; i++ {
		slot := &w.slots[i&mask]
		if *slot == 0 && insert {
			w.all.Data = append(grow(w.all.Data, len(word)), word...)
			w.all.Append("")
			*slot = hash<<32 | uint64(w.all.Len())
		}
		if id := int32(*slot) - 1; id < 0 || *slot>>32 == hash && w.all.At(int(id)) == string(word) {
			return id
		}
	}
}

func (w *words) rehash() {
	old := w.slots
	w.slots = make([]uint64, 1<<bits.Len(uint(max(len(old), 32))))
	mask := uint64(len(w.slots) - 1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		i := slot >> 32
		for w.slots[i&mask] != 0 {
			i++
		}
		w.slots[i&mask] = slot
	}
}
