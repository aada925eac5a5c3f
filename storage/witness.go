package storage

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ebbdb/ebb/objects"
)

const (
	witnessName    = "WITNESS"
	logDirName     = "log"
	journalSuffix  = ".log"
	manifestPrefix = "MANIFEST-"
	// A slot is a file's number, its synced length, the checksum of that much, and the slot's own checksum.
	slotSize = 4 * 8
	// The last two journals take turns in the slots before this one.
	manifestSlot = 2
)

// witness records how much of the log's growing files is durable. Pebble takes damage near their ends for
// a write that a crash cut short, and would drop acknowledged commits without a word.
// It is written after each sync and never synced, so it may be behind the truth, but not ahead.
type witness struct {
	file     vfs.File
	journals atomic.Int64
}

func logFileNumber(name string) (number uint64, manifest, ok bool) {
	digits, journal := strings.CutSuffix(name, journalSuffix)
	digits, manifest = strings.CutPrefix(digits, manifestPrefix)
	number, err := strconv.ParseUint(digits, 10, 64)
	return number, manifest, err == nil && journal != manifest
}

// follow returns what a new file of the log calls after each sync.
func (w *witness) follow(name string) func(length int64, sum uint32) {
	number, manifest, ok := logFileNumber(name)
	if !ok || w.file == nil {
		return func(int64, uint32) {}
	}
	slot := int64(manifestSlot)
	if !manifest {
		slot = w.journals.Add(1) % manifestSlot
	}
	return func(length int64, sum uint32) {
		data := numbers(number, uint64(length), uint64(sum))
		// A witness that is behind is still right.
		_, _ = w.file.WriteAt(binary.BigEndian.AppendUint64(data, uint64(crc32.Checksum(data, castagnoli))), slot*slotSize)
	}
}

// checkWitness comes before Pebble opens the log, which would remove the evidence.
func (s *Store) checkWitness() error {
	local := s.data.local
	slots, err := objects.Read(context.Background(), local, witnessName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var newest uint64
	var damage error
	for slot := 0; len(slots) >= slotSize; slot, slots = slot+1, slots[slotSize:] {
		n := parseNumbers(slots[:slotSize])
		if uint64(crc32.Checksum(slots[:slotSize-8], castagnoli)) != n[3] {
			continue
		}
		name := fmt.Sprintf("%06d%s", n[0], journalSuffix)
		if slot == manifestSlot {
			name = fmt.Sprintf("%s%06d", manifestPrefix, n[0])
		}
		// An older journal seems to be missing only because the newer is.
		if err := s.checkLogFile(name, int64(n[1]), uint32(n[2])); err != nil && n[0] >= newest {
			newest, damage = n[0], &DamageError{Path: local.Locate(logDirName + "/" + name), Err: err}
		}
	}
	return damage
}

func (s *Store) checkLogFile(name string, length int64, sum uint32) error {
	file, err := s.options.FS.Open(s.data.local.Locate(logDirName + "/" + name))
	if errors.Is(err, fs.ErrNotExist) {
		// Pebble removes a file only when a newer one of its kind has taken over.
		number, manifest, _ := logFileNumber(name)
		names, _ := s.options.FS.List(s.logDir())
		if slices.ContainsFunc(names, func(other string) bool {
			n, m, ok := logFileNumber(other)
			return ok && m == manifest && n > number
		}) {
			return nil
		}
		return errMissing
	} else if err != nil {
		return err
	}
	hash := crc32.New(castagnoli)
	if _, err = io.CopyN(hash, file, length); errors.Is(err, io.EOF) {
		err = errCutShort
	} else if err == nil && hash.Sum32() != sum {
		err = errWrongChecksum
	}
	return errors.Join(err, file.Close())
}
