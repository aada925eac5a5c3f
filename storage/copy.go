package storage

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// Copy is the whole store at one commit, without what it has published. It keeps its files until Close, unless an erasure overrules it.
type Copy struct {
	// At is a time by which the copy has every commit.
	At     Time
	Origin string
	// Log is FORMAT and then the log's entries, as keys and values that each follow their length.
	Log   []byte
	Files []CopiedFile

	store  *Store
	pinned pin
}

// CopiedFile is a data file. Its name stands for its content, in any copy, and ends with its size.
type CopiedFile struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	file *file
}

func (info *fileInfo) copiedName() string {
	digest := sha256.Sum256(info.Sums)
	return fmt.Sprintf("%010d-%x-%d.parquet", info.ID, digest[:8], info.Size)
}

// Read fills data from an offset, and fails on damage.
func (c CopiedFile) Read(data []byte, offset int64) error {
	_, err := c.file.ReadAt(data, offset)
	return c.file.damaged(err)
}

// Copy reads the log, and no data file. Commits go on.
func (s *Store) Copy() (_ *Copy, err error) {
	c := &Copy{Origin: s.format.Origin, store: s, pinned: s.data.pin()}
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	header, err := json.Marshal(format{Version: formatVersion, SimulatedClock: s.Simulated(), Origin: c.Origin})
	if err != nil {
		return nil, err
	}
	c.append(nil, header)
	var entries *pebble.Iterator
	look := func() (err error) {
		c.At = s.clock.now()
		s.clock.floor = max(s.clock.floor, c.At)
		c.append(numbers(clockSpace), s.clockEntry())
		entries, err = s.log.NewIter(&pebble.IterOptions{LowerBound: numbers(clockSpace + 1)})
		return err
	}
	if s.options.Inspect {
		err = look()
	} else {
		// The write waits for the commits that the iterator shows before they are durable.
		err = s.write(func(e *edit) { e.check(look()) })
	}
	if entries != nil {
		if err == nil {
			err = c.read(entries)
		}
		err = errors.Join(err, s.logDamage(entries.Close()))
	}
	return c, err
}

func (c *Copy) append(key, value []byte) {
	c.Log = append(binary.AppendUvarint(c.Log, uint64(len(key))), key...)
	c.Log = append(binary.AppendUvarint(c.Log, uint64(len(value))), value...)
}

func (c *Copy) read(entries *pebble.Iterator) error {
	described, used := map[uint64][]byte{}, map[uint64]bool{}
	for valid := entries.First(); valid; valid = entries.Next() {
		switch path := parseNumbers(entries.Key()); {
		case path[0] == fileSpace:
			described[path[1]] = slices.Clone(entries.Value())
			continue
		case path[0] == tableSpace && path[2] == holdEntry:
			continue
		case path[0] == tableSpace && path[2] == partEntry && path[4] == infoEntry:
			var info partInfo
			if err := json.Unmarshal(entries.Value(), &info); err != nil {
				return err
			}
			used[info.File] = true
		}
		c.append(entries.Key(), entries.Value())
	}
	delete(used, 0)
	files := c.store.data.allFiles()
	for _, id := range slices.Sorted(maps.Keys(used)) {
		f := files[id]
		if f == nil {
			return fmt.Errorf("rows fell due and were erased while the log was read: %w", ErrHistoryGone)
		}
		c.append(numbers(fileSpace, id), described[id])
		c.Files = append(c.Files, CopiedFile{f.copiedName(), f.Size, f})
	}
	return nil
}

// Close lets go of the files.
func (c *Copy) Close() { c.store.data.unpin(c.pinned) }

// Source is where a Copy was put.
type Source struct {
	// Log is Copy.Log, which the caller has verified.
	Log  []byte
	Open func(name string) (io.ReadCloser, error)
	// Locate names a file in errors.
	Locate func(name string) string
}

// parsedCopy is a Copy's log, taken apart.
type parsedCopy struct {
	format  format
	entries [][2][]byte
	files   []fileInfo
}

func parseCopy(log []byte) (c parsedCopy, err error) {
	for len(log) > 0 {
		var entry [2][]byte
		for i := range entry {
			size, n := binary.Uvarint(log)
			if n <= 0 || size > uint64(len(log)-n) {
				return c, fmt.Errorf("the backup's log: %w", errCutShort)
			}
			entry[i], log = log[n:n+int(size)], log[n+int(size):]
		}
		switch path := parseNumbers(entry[0]); {
		case c.format.Version == 0:
			c.format, err = parseFormat(entry[1], "the backup")
		case len(path) == 2 && path[0] == fileSpace:
			c.files = append(c.files, fileInfo{})
			err = json.Unmarshal(entry[1], &c.files[len(c.files)-1])
			fallthrough
		default:
			c.entries = append(c.entries, entry)
		}
		if err != nil {
			return c, err
		}
	}
	if len(c.entries) == 0 {
		return c, errors.New("the backup's log is empty")
	}
	return c, nil
}

// copyFile writes one of the copy's files, and fails if it is not as it was.
func (from Source) copyFile(to io.Writer, info *fileInfo) error {
	body, err := from.Open(info.copiedName())
	if err != nil {
		return err
	}
	err = info.copyVerified(to, body)
	if errors.Is(err, errCutShort) || errors.Is(err, errWrongChecksum) {
		err = &DamageError{Path: from.Locate(info.copiedName()), Err: err}
	}
	return errors.Join(err, body.Close())
}

// Verify reads every file, and returns all the damage.
func (from Source) Verify(ctx context.Context) error {
	c, err := parseCopy(from.Log)
	if err != nil {
		return err
	}
	var faults []error
	for i := 0; i < len(c.files) && ctx.Err() == nil; i++ {
		faults = append(faults, from.copyFile(io.Discard, &c.files[i]))
	}
	return errors.Join(append(faults, ctx.Err())...)
}
