package storage

import (
	"errors"
	"fmt"
)

// Errors that callers act on.
var (
	// ErrDeadlock means that waiting would never end. The caller must roll the transaction back.
	ErrDeadlock    = errors.New("deadlock found when trying to get a lock")
	ErrLockTimeout = errors.New("lock wait timeout exceeded")
	// ErrLocked answers a NoWait read.
	ErrLocked = errors.New("a row is locked by another transaction")
	// ErrRebuilt means that the table was made or rebuilt after the transaction's snapshot.
	ErrRebuilt = errors.New("the table's definition changed after the transaction began to read")
	// ErrHistoryGone means that rows which the read needs were erased.
	ErrHistoryGone = errors.New("that version is no longer kept")
	ErrNoRow       = errors.New("the row is not in the table")
	ErrNoVersion   = errors.New("no such version")
	ErrInUse       = errors.New("in use by another server")
	ErrClosed      = errors.New("the store is closed")
	// ErrObjectStore means that the bucket cannot be reached, or refuses. Nothing is lost.
	ErrObjectStore = errors.New("the object store is not available")
	ErrDiskFull    = errors.New("the disk is full")
	// ErrDisk refuses a write, which changed nothing.
	ErrDisk = errors.New("the commit log cannot be written")
	// ErrInDoubt means that the disk failed under a write. It takes effect if the disk recovers while the server runs, and may after a restart.
	ErrInDoubt = errors.New("the disk failed during the commit, which may yet take effect; look before you repeat it")
)

var (
	errCutShort      = errors.New("it is shorter than when it was written")
	errMissing       = errors.New("it is missing")
	errWrongChecksum = errors.New("wrong checksum")
)

// catchPanic, when deferred, keeps what a decoder or Pebble cannot make sense of from ending the process.
func catchPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

// DuplicateError reports a second row with the same unique key. The write changed nothing.
type DuplicateError struct {
	Index int // a position in Schema.Indexes, or Primary
	// Existing is the row that has the key. The transaction holds its lock.
	Existing Row
}

func (e *DuplicateError) Error() string { return "duplicate key" }

// DamageError reports a file that is missing or does not hold what was written.
type DamageError struct {
	Path string
	Err  error
}

func (e *DamageError) Error() string { return fmt.Sprintf("damaged file %s: %v", e.Path, e.Err) }
func (e *DamageError) Unwrap() error { return e.Err }
