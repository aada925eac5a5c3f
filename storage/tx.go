package storage

import "time"

// Isolation says what a transaction's reads see.
type Isolation uint8

const (
	// RepeatableRead takes one snapshot, at the first Read, and its locking reads lock gaps too.
	// With Shared locking reads in place of Read, it is serializable.
	RepeatableRead Isolation = iota
	// ReadCommitted takes a snapshot for each statement, and locks no gap.
	ReadCommitted
)

// Tx is a transaction that behaves as InnoDB's. It and what it hands out belong to one goroutine
// at a time, except for Scan.Read.
type Tx struct {
	// Isolation is set before the first read.
	Isolation Isolation
	// LockTimeout bounds each wait for a lock. At 0 the transaction never waits, and so is in no deadlock.
	LockTimeout time.Duration
	// Parent is a transaction whose locks this one shares. It is set before the first lock.
	Parent *Tx

	store    *Store
	snapshot Time // 0 until it is taken
	// pinned keeps the statement's files on disk, and borrowing those that the commit will come to use.
	pinned, borrowing pin
	hasRead           bool

	writers []*Writer
	names   []string
	records []record
	hooks   []func(Time)
	atEnd   []func()

	// waitingFor is guarded by waitGraph.mu.
	waitingFor []*Tx
}

const defaultLockTimeout = 50 * time.Second

// Begin takes no snapshot and no lock. The caller must end with Commit or Rollback.
func (s *Store) Begin() *Tx { return &Tx{store: s, LockTimeout: defaultLockTimeout} }

// Snapshot returns the time that Read sees, and fixes it if no read has yet.
func (tx *Tx) Snapshot() Time {
	if tx.snapshot == 0 {
		tx.snapshot = tx.store.Latest()
	}
	return tx.snapshot
}

// pin must come before loading the state whose files will be read.
func (tx *Tx) pin() {
	if tx.pinned.epoch == nil {
		tx.pinned = tx.store.data.pin()
	}
}

func (tx *Tx) unpin(p *pin) {
	if p.epoch != nil {
		tx.store.data.unpin(*p)
		*p = pin{}
	}
}

// EndStatement ends all views, cursors and scans, which keep their files on disk until then.
func (tx *Tx) EndStatement() {
	tx.unpin(&tx.pinned)
	if tx.Isolation == ReadCommitted {
		tx.snapshot = 0
	}
}

// OnCommit runs apply with the commit's time, in commit order, before the commit is durable and
// before Latest reaches it. apply must be quick, and must not call the store.
func (tx *Tx) OnCommit(apply func(at Time)) { tx.hooks = append(tx.hooks, apply) }

// OnEnd runs do when the transaction has committed or is rolled back, just before it lets go of its locks.
func (tx *Tx) OnEnd(do func()) { tx.atEnd = append(tx.atEnd, do) }

// Rollback drops what was not committed and lets go of all locks. It is safe after Commit.
func (tx *Tx) Rollback() {
	for _, do := range tx.atEnd {
		do()
	}
	tx.atEnd = nil
	for _, w := range tx.writers {
		w.release()
	}
	tx.store.names.release(tx)
	tx.unpin(&tx.pinned)
	tx.unpin(&tx.borrowing)
	tx.writers, tx.records, tx.hooks, tx.snapshot = nil, nil, nil, 0
}

func (tx *Tx) writerOf(t *Table) *Writer {
	for _, w := range tx.writers {
		if w.table == t {
			return w
		}
	}
	return nil
}

func (tx *Tx) root() *Tx {
	if tx.Parent != nil {
		return tx.Parent
	}
	return tx
}
