package backup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ebbdb/ebb/storage"
)

const (
	chunkSize = 1 << 20
	// headingName is the first chunk's.
	headingName = "manifest"
)

// Stream is the server's side of a backup: the manifest, and then each file that the client lacks, in chunks.
type Stream struct {
	copied  *storage.Copy
	heading []byte
	unsent  []storage.CopiedFile
	// offset is how much of the first of those is sent.
	offset int64
}

// NewStream takes the names of the files to leave out, with spaces between. The caller must Close it.
func NewStream(store *storage.Store, except string) (*Stream, error) {
	copied, err := store.Copy()
	if err != nil {
		return nil, err
	}
	log := storage.CopiedFile{Name: fmt.Sprintf("%s-%d%s", digest(copied.Log), len(copied.Log), logSuffix), Size: int64(len(copied.Log))}
	m := Manifest{At: copied.At.UTC(), Origin: copied.Origin, Files: append(copied.Files, log)}
	s := &Stream{copied: copied, unsent: m.without(strings.Fields(except))}
	if s.heading, err = json.Marshal(m); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (m Manifest) without(names []string) []storage.CopiedFile {
	names = slices.Sorted(slices.Values(names))
	return slices.DeleteFunc(slices.Clone(m.Files), func(f storage.CopiedFile) bool {
		_, found := slices.BinarySearch(names, f.Name)
		return found
	})
}

// Next returns io.EOF at the end.
func (s *Stream) Next() (name string, chunk []byte, err error) {
	if chunk, s.heading = s.heading, nil; chunk != nil {
		return headingName, chunk, nil
	}
	if len(s.unsent) == 0 {
		return "", nil, io.EOF
	}
	f := s.unsent[0]
	if chunk = make([]byte, min(chunkSize, f.Size-s.offset)); strings.HasSuffix(f.Name, logSuffix) {
		copy(chunk, s.copied.Log[s.offset:])
	} else {
		err = f.Read(chunk, s.offset)
	}
	if s.offset += int64(len(chunk)); s.offset == f.Size {
		s.unsent, s.offset = s.unsent[1:], 0
	}
	return f.Name, chunk, err
}

// Close lets go of the server's files. It is safe to repeat.
func (s *Stream) Close() error {
	if s.copied != nil {
		s.copied.Close()
		s.copied, s.unsent = nil, nil
	}
	return nil
}
