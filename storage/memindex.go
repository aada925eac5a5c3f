package storage

import (
	"math"

	"github.com/tidwall/btree"
)

const noPosition = math.MaxUint32

// memIndex orders a memtable's rows by one key. It catches up with new rows only when it is
// searched, so a load pays nothing for an index that nobody reads.
type memIndex struct {
	spec *keySpec
	// newest maps each key to its last row; older links each row to the one before with its key.
	newest btree.Map[string, uint32]
	older  []uint32
	// keys backs the tree's strings, a chunk at a time.
	keys []byte
	// largest is the greatest key of the first bounded rows. While new keys keep above it, the tree is not needed.
	largest, scratch []byte
	bounded          int
}

const maxKeyChunk = 64 << 10

// index returns the caught-up index with m.mu held for reading.
func (m *memtable) index(k *keySpec) *memIndex {
	m.mu.RLock()
	if ix := m.existingIndex(k); ix != nil && len(ix.older) == m.rows {
		return ix
	}
	m.mu.RUnlock()
	m.mu.Lock()
	ix := m.anyIndex(k)
	for pos := len(ix.older); pos < m.rows; pos++ {
		ix.add(m, uint32(pos))
	}
	m.mu.Unlock()
	m.mu.RLock()
	return ix
}

// anyIndex needs m.mu held for writing.
func (m *memtable) anyIndex(k *keySpec) *memIndex {
	ix := m.existingIndex(k)
	if ix == nil {
		ix = &memIndex{spec: k}
		m.indexes = append(m.indexes, ix)
	}
	return ix
}

// isAboveAll reports whether key is greater than that of every row.
func (m *memtable) isAboveAll(k *keySpec, key string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	ix := m.anyIndex(k)
	for ; ix.bounded < m.rows && key > asString(ix.largest); ix.bounded++ {
		if ix.scratch = m.key(k, ix.scratch[:0], uint32(ix.bounded)); asString(ix.scratch) > asString(ix.largest) {
			ix.largest, ix.scratch = ix.scratch, ix.largest
		}
	}
	return key > asString(ix.largest)
}

func (m *memtable) key(k *keySpec, dst []byte, pos uint32) []byte {
	dst, _ = k.append(dst, func(i int) Value { return m.value(&k.columns[i], k.positions[i], pos) })
	return dst
}

func (m *memtable) existingIndex(k *keySpec) *memIndex {
	for _, ix := range m.indexes {
		if ix.spec.id == k.id {
			return ix
		}
	}
	return nil
}

func (ix *memIndex) add(m *memtable, pos uint32) {
	const room = 48
	if cap(ix.keys) < room {
		ix.keys = make([]byte, 0, min(room*(len(ix.older)+1), maxKeyChunk))
	}
	key := m.key(ix.spec, ix.keys, pos)
	ix.keys = key[len(key):]
	older, replaced := ix.newest.Load(asString(key), pos)
	if !replaced {
		older = noPosition
	}
	ix.older = append(ix.older, older)
}

func (m *memtable) find(k *keySpec, key string, accept func(uint32) (bool, error)) error {
	if m.isAboveAll(k, key) {
		return nil
	}
	ix := m.index(k)
	pos, ok := ix.newest.Get(key)
	older := ix.older
	m.mu.RUnlock()
	for ; ok && pos != noPosition; pos = older[pos] {
		if done, err := accept(pos); done || err != nil {
			return err
		}
	}
	return nil
}

func (m *memtable) walk(k *keySpec, s span, reverse bool) walker {
	return &memWalker{table: m, spec: k, rest: s, reverse: reverse, current: memEntry{pos: noPosition}}
}

type memEntry struct {
	key string
	pos uint32
}

// memWalker copies entries out a few at a time, so that it holds no lock between calls.
type memWalker struct {
	table   *memtable
	spec    *keySpec
	rest    span
	reverse bool
	drained bool
	buffer  []memEntry
	used    int
	older   []uint32
	current memEntry
}

func (w *memWalker) next(sameKey bool) (string, uint32, bool, error) {
	if sameKey && w.current.pos != noPosition {
		if w.current.pos = w.older[w.current.pos]; w.current.pos != noPosition {
			return w.current.key, w.current.pos, true, nil
		}
	}
	if w.used == len(w.buffer) && !w.refill() {
		return "", 0, false, nil
	}
	w.current = w.buffer[w.used]
	w.used++
	return w.current.key, w.current.pos, true, nil
}

func (w *memWalker) refill() bool {
	if w.drained {
		return false
	}
	const fewest, most = 8, 512
	want := min(max(4*len(w.buffer), fewest), most)
	w.buffer, w.used = w.buffer[:0], 0
	collect := func(key string, pos uint32) bool {
		if w.rest.contains(key) {
			w.buffer = append(w.buffer, memEntry{key, pos})
			return len(w.buffer) < want
		}
		return w.reverse && key == w.rest.high
	}
	ix := w.table.index(w.spec)
	if w.reverse {
		ix.newest.Descend(w.rest.high, collect)
	} else {
		ix.newest.Ascend(w.rest.low, collect)
	}
	w.older = ix.older
	w.table.mu.RUnlock()
	if w.drained = len(w.buffer) < want; !w.drained {
		w.rest = w.rest.after(w.buffer[want-1].key, w.reverse)
	}
	return len(w.buffer) > 0
}
