package storage

import (
	"bytes"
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
	err = f.readChunks(data, from)
	if errors.Is(err, errWrongChecksum) && f.uploaded.Load() && f.folder.tier.cache.drop(f) == nil {
		err = f.readChunks(data, from) // it may be only the cached copy that is damaged
	}
	if err != nil {
		return 0, err
	}
	if n = copy(p, data[offset-from:]); n < len(p) {
		err = io.EOF
	}
	return n, err
}

func (f *file) readChunks(data []byte, from int64) error {
	if err := f.readRaw(data, from); err != nil {
		return err
	}
	for at := 0; at < len(data); at += chunkSize {
		want := binary.BigEndian.Uint32(f.Sums[(from+int64(at))/chunkSize*4:])
		if crc32.Checksum(data[at:min(at+chunkSize, len(data))], castagnoli) != want {
			return fmt.Errorf("%w at byte %d", errWrongChecksum, from+int64(at))
		}
	}
	return nil
}

func (f *file) readRaw(data []byte, offset int64) error {
	if !f.uploaded.Load() {
		// The file can be uploaded and evicted meanwhile.
		if err := f.folder.readLocal(f.name(), data, offset); err == nil || !f.uploaded.Load() {
			return err
		}
	}
	return f.folder.tier.read(f, data, offset)
}

func (d *dataFolder) readLocal(name string, data []byte, offset int64) error {
	disk, err := d.fs.Open(d.local.Locate(name))
	if err != nil {
		return err
	}
	n, err := disk.ReadAt(data, offset)
	if n == len(data) {
		err = nil
	} else if errors.Is(err, io.EOF) {
		err = errCutShort
	}
	return errors.Join(err, disk.Close())
}

// copyVerified passes on a copy of the file from elsewhere, and fails at its end unless it was the same.
func (info *fileInfo) copyVerified(to io.Writer, from io.Reader) error {
	summed := &summingWriter{to: to}
	switch _, err := io.Copy(summed, from); {
	case err != nil:
		return err
	case summed.size < info.Size:
		return errCutShort
	case summed.size > info.Size || !bytes.Equal(summed.sums, info.Sums):
		return errWrongChecksum
	}
	return nil
}
