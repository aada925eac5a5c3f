package storage

import (
	"encoding/binary"
	"errors"

	"github.com/RoaringBitmap/roaring/v2"
)

var errBadRows = errors.New("a record of rows is cut short")

// encodeRows writes the rows, but those in skip, for the log. The start time is the record's key.
func (m *memtable) encodeRows(skip *roaring.Bitmap) []byte {
	m.mu.RLock()
	defer m.mu.RUnlock()
	data := make([]byte, 0, m.size)
	for pos := range m.rows {
		if skip != nil && skip.Contains(uint32(pos)) {
			continue
		}
		for c := range len(m.vectors) - 1 {
			data = appendValue(data, m.stored.list[c].Type.Kind, m.vectors[c].Value(pos))
		}
	}
	return data
}

// appendValue writes 0 for NULL, 1 and a varint for a number, or length+1 and the text.
func appendValue(data []byte, kind Kind, v Value) []byte {
	switch {
	case v.Null:
		return append(data, 0)
	case kind.IsText():
		return append(binary.AppendUvarint(data, uint64(len(v.Text))+1), v.Text...)
	}
	return binary.AppendVarint(append(data, 1), v.Int)
}

// appendEncoded adds the rows of a log record, at commit and at recovery alike.
func (m *memtable) appendEncoded(data []byte, start Time) error {
	row := make(Row, len(m.vectors))
	last := len(row) - 1
	row[last] = Value{Int: int64(start)}
	for len(data) > 0 {
		for c := range last {
			head, n := binary.Uvarint(data)
			if n <= 0 {
				return errBadRows
			}
			data = data[n:]
			switch {
			case head == 0:
				row[c] = Null
			case !m.stored.list[c].Type.Kind.IsText():
				number, n := binary.Varint(data)
				if n <= 0 {
					return errBadRows
				}
				row[c], data = Value{Int: number}, data[n:]
			case head-1 > uint64(len(data)):
				return errBadRows
			default:
				row[c], data = Value{Text: asString(data[:head-1])}, data[head-1:]
			}
		}
		m.append(row)
	}
	return nil
}
