package storage

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

// selection lists rows of several sources, on their way into one file.
type selection struct {
	sources []source
	rows    []pick
}

type pick struct {
	source, pos uint32
	// end is Forever for a current row.
	start, end Time
}

func selectAll(s source) selection {
	rows := make([]pick, s.len())
	for i := range rows {
		rows[i] = pick{pos: uint32(i), end: Forever}
	}
	return selection{sources: []source{s}, rows: rows}
}

// selectedColumn reads one column of a selection.
type selectedColumn struct {
	id     ColumnID
	rows   []pick
	blocks [][]*Vector
	shifts []uint
}

// column decodes the blocks of c that the rows lie in.
func (s selection) column(c Column) (*selectedColumn, error) {
	out := &selectedColumn{id: c.ID, rows: s.rows}
	if c.ID == startColumnID || c.ID == endColumnID {
		return out, nil
	}
	for _, src := range s.sources {
		out.blocks = append(out.blocks, make([]*Vector, blockCount(src, src.len())))
		out.shifts = append(out.shifts, src.blockShift())
	}
	for _, row := range s.rows {
		block := int(row.pos >> out.shifts[row.source])
		if slot := &out.blocks[row.source][block]; *slot == nil {
			var err error
			if *slot, err = s.sources[row.source].block(c, block); err != nil {
				return nil, err
			}
		}
	}
	return out, nil
}

func (c *selectedColumn) value(i int) Value {
	row := &c.rows[i]
	switch c.id {
	case startColumnID:
		return Value{Int: int64(row.start)}
	case endColumnID:
		return Value{Int: int64(row.end)}
	default:
		shift := c.shifts[row.source]
		return c.blocks[row.source][row.pos>>shift].Value(int(row.pos & (1<<shift - 1)))
	}
}

func (c *selectedColumn) mayHoldNull() bool {
	return slices.ContainsFunc(slices.Concat(c.blocks...), func(v *Vector) bool { return v != nil && v.Nulls != nil })
}

// sortedKeys returns each row's key, and the rows' numbers in key order.
func (s selection) sortedKeys(k *keySpec) (*Strings, []uint32, error) {
	columns := make([]*selectedColumn, len(k.columns))
	for i, c := range k.columns {
		var err error
		if columns[i], err = s.column(c); err != nil {
			return nil, nil, err
		}
	}
	keys := &Strings{Data: make([]byte, 0, 8*len(s.rows)), Offsets: make([]uint32, 1, len(s.rows)+1)}
	for row := range s.rows {
		keys.Data, _ = k.append(keys.Data, func(i int) Value { return columns[i].value(row) })
		keys.Offsets = append(keys.Offsets, uint32(len(keys.Data)))
	}
	return keys, sortOrder(keys), nil
}

func sortOrder(keys *Strings) []uint32 {
	// A key's first bytes, held beside its number, settle most comparisons without a cache miss.
	type entry struct {
		head uint64
		row  uint32
	}
	entries := make([]entry, keys.Len())
	for i := range entries {
		var head [8]byte
		copy(head[:], keys.At(i))
		entries[i] = entry{binary.BigEndian.Uint64(head[:]), uint32(i)}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
		}
		return cmp.Or(strings.Compare(keys.At(int(a.row)), keys.At(int(b.row))), cmp.Compare(a.row, b.row))
	})
	order := make([]uint32, len(entries))
	for i, e := range entries {
		order[i] = e.row
	}
	return order
}

// permute reorders the rows in place.
func (s selection) permute(order []uint32) {
	if slices.IsSorted(order) {
		return
	}
	before := slices.Clone(s.rows)
	for i, row := range order {
		s.rows[i] = before[row]
	}
}

func (s selection) rawSize() int64 {
	counts := make([]int64, len(s.sources))
	for _, row := range s.rows {
		counts[row.source]++
	}
	var size int64
	for i, src := range s.sources {
		size += src.rawSize() * counts[i] / int64(max(src.len(), 1))
	}
	return size
}

func (s selection) period(of func(pick) Time) Period {
	p := Period{First: Forever}
	for _, row := range s.rows {
		p = Period{First: min(p.First, of(row)), Last: max(p.Last, of(row))}
	}
	return p
}
