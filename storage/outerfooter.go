package storage

import (
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquetformat "github.com/parquet-go/parquet-go/format"
)

// writeOuterFooter ends an exposed file with a second footer, the one that other engines find. It leaves out the
// page indexes, which would give them wrong rows: a text column's says that each page holds only empty strings, and
// Trino 434 applies a deletion vector to the wrong positions once it has skipped a page. It changes metadata.
func writeOuterFooter(to io.Writer, metadata *parquetformat.FileMetaData) error {
	for _, group := range metadata.RowGroups {
		for i := range group.Columns {
			c := &group.Columns[i]
			c.ColumnIndexOffset, c.ColumnIndexLength, c.OffsetIndexOffset, c.OffsetIndexLength = 0, 0, 0, 0
		}
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), metadata)
	if err != nil {
		return err
	}
	_, err = to.Write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), "PAR1"...))
	return err
}
