package storage

import (
	"sort"
	"sync"
)

const (
	maxBlockShift = 12
	// BatchRows is the most rows in a Batch.
	BatchRows = 1 << maxBlockShift
)

// memtable holds fresh rows, column by column, in the order they came. A table's own has every
// committed version since the last seal; a transaction's has what it wrote.
type memtable struct {
	// stored ends with the row id and the start time.
	stored *columnSet

	mu      sync.RWMutex
	vectors []Vector
	rows    int
	size    int64
	indexes []*memIndex
}

var _ source = (*memtable)(nil)

func newMemtable(stored *columnSet) *memtable {
	return &memtable{stored: stored, vectors: make([]Vector, len(stored.list))}
}

// append takes a value for each stored column, and returns the row's position.
func (m *memtable) append(row Row) uint32 {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, value := range row {
		m.vectors[i].Append(m.stored.list[i].Type.Kind, value)
		m.size += 8 + int64(len(value.Text))
	}
	m.rows++
	return uint32(m.rows - 1)
}

// appendColumns adds n rows, taking each stored column's i-th value from value.
func (m *memtable) appendColumns(n int, value func(column, i int) Value) (first uint32) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for c := range m.vectors {
		vector, kind := &m.vectors[c], m.stored.list[c].Type.Kind
		before := len(vector.Strings.Data)
		for i := range n {
			vector.Append(kind, value(c, i))
		}
		m.size += int64(8*n + len(vector.Strings.Data) - before)
	}
	m.rows += n
	return uint32(m.rows - n)
}

func (m *memtable) len() int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.rows
}

func (m *memtable) rawSize() int64 {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.size
}

func (m *memtable) blockShift() uint    { return maxBlockShift }
func (m *memtable) columns() *columnSet { return m.stored }

// startedBy returns how many rows began at or before t. They are the first ones.
func (m *memtable) startedBy(t Time) int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	starts := m.vectors[len(m.vectors)-1].Ints
	if m.rows == 0 || Time(starts[m.rows-1]) <= t {
		return m.rows
	}
	return sort.Search(m.rows, func(i int) bool { return Time(starts[i]) > t })
}

func (m *memtable) block(c Column, block int) (*Vector, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	from := block << maxBlockShift
	to := min(from+BatchRows, m.rows)
	if at, ok := m.stored.at[c.ID]; ok {
		return m.vectors[at].slice(from, to), nil
	}
	return repeat(c.Type.Kind, c.fill(), to-from), nil
}

func (m *memtable) read(pos uint32, columns []Column, dst Row, _ *heldBlock) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for i := range columns {
		dst[i] = m.value(&columns[i], i, pos)
	}
	return nil
}

// value needs mu. guess is where the column most likely stands.
func (m *memtable) value(c *Column, guess int, pos uint32) Value {
	if guess >= len(m.vectors) || m.stored.list[guess].ID != c.ID {
		var ok bool
		if guess, ok = m.stored.at[c.ID]; !ok {
			return c.fill()
		}
	}
	return m.vectors[guess].Value(int(pos))
}
