package storage

// source holds rows that never change, addressed by position: a memtable or a file.
// A column that it lacks reads as the column's fill.
type source interface {
	len() int
	// blockShift is the base-2 logarithm of the number of rows in a block.
	blockShift() uint
	// rawSize estimates the rows' bytes in memory.
	rawSize() int64
	columns() *columnSet
	block(c Column, block int) (*Vector, error)
	// read fills dst with one row. held, if not nil, saves work between neighbouring rows.
	read(pos uint32, columns []Column, dst Row, held *heldBlock) error
	// walk goes through the entries of an index that lie in a span.
	walk(k *keySpec, s span, reverse bool) walker
	// find is a quicker walk over one key, which stops when accept returns true.
	find(k *keySpec, key string, accept func(pos uint32) (bool, error)) error
}

// walker yields a source's index entries in key order.
type walker interface {
	// next returns false at the end. A key comes once for each of its versions, unless
	// sameKey is false: then the rest of the last key's versions may be left out.
	next(sameKey bool) (key string, pos uint32, ok bool, err error)
}

// heldBlock remembers the vectors of the block that was read last.
type heldBlock struct {
	number  int
	vectors []*Vector
}

func blockCount(s source, rows int) int { return (rows + 1<<s.blockShift() - 1) >> s.blockShift() }

func readValue(s source, c Column, pos uint32) (Value, error) {
	var dst [1]Value
	err := s.read(pos, []Column{c}, dst[:], nil)
	return dst[0], err
}

// readKey returns the key of a stored row.
func readKey(s source, k *keySpec, pos uint32) (string, error) {
	row := make(Row, len(k.columns))
	if err := s.read(pos, k.columns, row, nil); err != nil {
		return "", err
	}
	key, _ := k.append(nil, func(i int) Value { return row[i] })
	return asString(key), nil
}
