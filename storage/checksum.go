package storage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"
)

// Parquet's own checksums leave out footers, page headers, page indexes and bloom filters.
// These cover every byte, a chunk at a time, and are kept in the log.
const chunkSize = 8 << 10

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// summingWriter notes the checksums of what passes through it.
type summingWriter struct {
	to   io.Writer
	size int64
	sums []byte
}

func (w *summingWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		used := int(w.size % chunkSize)
		if used == 0 {
			w.sums = append(w.sums, 0, 0, 0, 0)
		}
		n := min(len(rest), chunkSize-used)
		sum := w.sums[len(w.sums)-4:]
		binary.BigEndian.PutUint32(sum, crc32.Update(binary.BigEndian.Uint32(sum), castagnoli, rest[:n]))
		w.size, rest = w.size+int64(n), rest[n:]
	}
	return w.to.Write(p)
}

var chunkBuffers = sync.Pool{New: func() any { return new([]byte) }}

// ReadAt returns verified bytes. It opens the file each time, which costs little beside decoding
// a page, and keeps the number of open files level.
func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 || offset >= f.Size {
		return 0, io.EOF
	}
	from := offset / chunkSize * chunkSize
	to := min((offset+int64(len(p))+chunkSize-1)/chunkSize*chunkSize, f.Size)
	buffer, _ := chunkBuffers.Get().(*[]byte)
	defer chunkBuffers.Put(buffer)
	if int64(cap(*buffer)) < to-from {
		*buffer = make([]byte, to-from)
	}
	data := (*buffer)[:to-from]
	if err := f.readRaw(data, from); err != nil {
		return 0, err
	}
	for at := 0; at < len(data); at += chunkSize {
		want := binary.BigEndian.Uint32(f.Sums[(from+int64(at))/chunkSize*4:])
		if crc32.Checksum(data[at:min(at+chunkSize, len(data))], castagnoli) != want {
			return 0, fmt.Errorf("wrong checksum at byte %d", from+int64(at))
		}
	}
	if n = copy(p, data[offset-from:]); n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (f *file) readRaw(data []byte, offset int64) error {
	disk, err := f.folder.fs.Open(f.path())
	if err != nil {
		return err
	}
	n, err := disk.ReadAt(data, offset)
	if n == len(data) {
		err = nil
	} else if errors.Is(err, io.EOF) {
		err = fmt.Errorf("it is shorter than the %d bytes that were written", f.Size)
	}
	return errors.Join(err, disk.Close())
}
