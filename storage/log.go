package storage

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// A key in the log is a path of numbers, eight bytes each; docs/disk-format.md draws the tree.
// Keys outlive deletion in Pebble's manifest, so they never hold user data.
const (
	clockSpace uint64 = 1 + iota
	settingSpace
	recordSpace
	fileSpace
	tableSpace
)

// Under a table.
const (
	countersEntry uint64 = iota
	erasedEntry
	schemaEntry
	partEntry
	holdEntry
)

// Under a part.
const (
	infoEntry uint64 = iota
	rowsEntry
	deletionEntry
)

// numbers encodes a key, or a value made of numbers.
func numbers(path ...uint64) []byte {
	key := make([]byte, 0, 8*len(path))
	for _, n := range path {
		key = binary.BigEndian.AppendUint64(key, n)
	}
	return key
}

func parseNumbers(data []byte) []uint64 {
	path := make([]uint64, len(data)/8)
	for i := range path {
		path[i] = binary.BigEndian.Uint64(data[8*i:])
	}
	return path
}

func (t *Table) key(path ...uint64) []byte {
	return append(numbers(tableSpace, uint64(t.id)), numbers(path...)...)
}

// after returns the first key that is past key and all below it.
func after(key []byte) []byte { return append(key[:len(key):len(key)], keyEnd...) }

// edit is one atomic change to the log. It keeps the first error, for Store.write to report.
type edit struct {
	batch *pebble.Batch
	err   error
	// added is the files to upload, and unused those to discard, once the edit is durable. then runs next.
	added  []*file
	unused []unusedFile
	then   func()
	// orphans are files that only borrowers use from now on.
	orphans []*file
	// holdsRows is set if what the edit deletes from the log has users' data in it.
	holdsRows bool
}

func (e *edit) check(err error) {
	if e.err == nil {
		e.err = err
	}
}

func (e *edit) set(key, value []byte) { e.check(e.batch.Set(key, value, nil)) }

// deleteTree deletes key and all below it.
func (e *edit) deleteTree(key []byte) { e.check(e.batch.DeleteRange(key, after(key), nil)) }

func setJSON[T any](e *edit, key []byte, value T) {
	data, err := json.Marshal(value)
	e.check(err)
	e.set(key, data)
}

// write runs change in commit order, and returns when its edit is durable. Changes that wait
// together share one sync. change updates memory too, so it cannot be taken back: while the
// disk fails, what is in memory is ahead of it, but no reader is shown that.
func (s *Store) write(change func(*edit)) error {
	e := &edit{}
	err := s.submit(e, change)
	if err != nil {
		return err
	}
	defer s.writing.Done()
	if err := errors.Join(e.batch.SyncWait(), e.batch.Close()); err != nil {
		return s.fail(err)
	}
	if failing := s.outage.present.Load(); failing != nil {
		select {
		case <-failing.over:
		case <-time.After(s.limits.commitPatience):
			go func() {
				<-failing.over
				s.finish(e)
			}()
			return fmt.Errorf("%w (%s)", ErrInDoubt, failing.err.Error())
		}
	}
	s.finish(e)
	return nil
}

// finish follows an edit that is durable.
func (s *Store) finish(e *edit) {
	if e.holdsRows {
		s.logIsClean.Store(false)
	}
	s.data.tier.add(e.added)
	s.data.discard(e.unused)
	s.announceOrphans(e.orphans)
	if e.then != nil {
		e.then()
	}
}

func (s *Store) submit(e *edit, change func(*edit)) (err error) {
	// A write that waits for the disk may hold the lock.
	if err := s.outage.err(); err != nil {
		return err
	}
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	if err := s.Err(); err != nil {
		return err
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = s.fail(fmt.Errorf("%v", cause))
		}
	}()
	e.batch = s.log.NewBatch()
	change(e)
	e.set(numbers(clockSpace), s.clockEntry())
	if e.err == nil {
		e.err = s.log.ApplyNoSyncWait(e.batch, pebble.Sync)
	}
	if e.err != nil {
		return s.fail(e.err)
	}
	s.writing.Add(1)
	return nil
}

// clockEntry needs commitMu.
func (s *Store) clockEntry() []byte {
	return numbers(uint64(s.clock.floor), s.lastID.Load(), uint64(s.lastRowID.Load()))
}

// fail is for a fault in Ebb or Pebble. A failing disk is an outage.
func (s *Store) fail(cause error) error {
	err := fmt.Errorf("the commit log in %s could not be written, so writes are refused until the server is restarted: %w", s.logDir(), cause)
	if s.stopped.CompareAndSwap(nil, &err) {
		s.options.Log.Error("writes have stopped", "error", err)
	}
	s.clock.publish(0)
	return s.Err()
}

// Err returns why the store takes no writes, or nil.
func (s *Store) Err() error {
	if err := s.stopped.Load(); err != nil {
		return *err
	}
	return s.outage.err()
}

// scanLog visits a key and all below it, in order. value is only valid during the call.
func (s *Store) scanLog(root []byte, visit func(path []uint64, value []byte) error) (err error) {
	iter, err := s.log.NewIter(&pebble.IterOptions{LowerBound: root, UpperBound: after(root)})
	if err != nil {
		return err
	}
	// visit may panic on a malformed entry, and Pebble cannot be closed under an open iterator.
	defer func() { err = errors.Join(err, s.logDamage(iter.Close())) }()
	for valid := iter.First(); valid && err == nil; valid = iter.Next() {
		err = visit(parseNumbers(iter.Key()[len(root):]), iter.Value())
	}
	return err
}
