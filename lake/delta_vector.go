package lake

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/google/uuid"
)

// A deletion vector's file is a version byte, the vector's size, the vector, and its CRC-32.
const (
	vectorPrefix   = "deletion_vector_"
	vectorVersion  = 1
	vectorOffset   = 1
	vectorOverhead = vectorOffset + 4 + 4
	// portableMagic starts a vector in Roaring's portable 64-bit form.
	portableMagic = 1681511377
)

// vector says where a file's deletion vector is.
type vector struct {
	StorageType string `json:"storageType"    parquet:"storageType"`
	Path        string `json:"pathOrInlineDv" parquet:"pathOrInlineDv"`
	Offset      int32  `json:"offset"         parquet:"offset"`
	Size        int32  `json:"sizeInBytes"    parquet:"sizeInBytes"`
	Cardinality int64  `json:"cardinality"    parquet:"cardinality"`
}

func vectorID(l *ledger, f file) uuid.UUID {
	return uuid.NewSHA1(l.ID, fmt.Append(nil, f.ID, f.Deleted.Added))
}

func (delta) deletionsPath(l *ledger, f file) string {
	return vectorPrefix + vectorID(l, f).String() + ".bin"
}

// vectorOf returns nil for a file without deletions.
func vectorOf(l *ledger, f file) *vector {
	if f.Deleted.Rows == 0 {
		return nil
	}
	return &vector{"u", z85(vectorID(l, f)), vectorOffset, int32(f.Deleted.Size - vectorOverhead), f.Deleted.Rows}
}

func encodeVector(positions *roaring.Bitmap) ([]byte, error) {
	compact := positions.Clone()
	compact.RunOptimize()
	bitmap, err := compact.ToBytes()
	// One 32-bit bitmap, for the positions whose upper half is 0.
	body := binary.LittleEndian.AppendUint32(nil, portableMagic)
	body = binary.LittleEndian.AppendUint64(body, 1)
	body = append(binary.LittleEndian.AppendUint32(body, 0), bitmap...)
	data := append(binary.BigEndian.AppendUint32([]byte{vectorVersion}, uint32(len(body))), body...)
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(body)), err
}

// z85 is Ascii85 in ZeroMQ's alphabet.
func z85(id uuid.UUID) string {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	var text [20]byte
	for word := range 4 {
		n := binary.BigEndian.Uint32(id[4*word:])
		for digit := 4; digit >= 0; digit-- {
			text[5*word+digit], n = alphabet[n%85], n/85
		}
	}
	return string(text[:])
}
