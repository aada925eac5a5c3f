package storage

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

var accountsSchema = &Schema{
	Columns: []Column{{ID: 1, Type: Type{Kind: Int}}, {ID: 2, Type: Type{Kind: Int}}},
	Key:     []KeyPart{{Column: 1}},
	Indexes: []Index{{Parts: []KeyPart{{Column: 2}}}},
}

func account(id, balance int64) Row { return Row{{Int: id}, {Int: balance}} }

func between(low, high int64) Seek {
	return Seek{Index: Primary, Ranges: []Range{{Low: Row{{Int: low}}, High: Row{{Int: high}}}}}
}

// createAccounts makes ids from 0 up, with no money.
func createAccounts(t *testing.T, s *Store, n int64) *Table {
	t.Helper()
	tx := s.Begin()
	w := tx.CreateTable(accountsSchema)
	for id := range n {
		require.NoError(t, w.Insert(t.Context(), account(id, 0)))
	}
	_, err := tx.Commit(Author{})
	require.NoError(t, err)
	return w.Table()
}

func try(ctx context.Context, s *Store, table *Table, work func(*Writer) error) error {
	tx := s.Begin()
	defer tx.Rollback()
	w, err := tx.Write(ctx, table)
	if err == nil {
		err = work(w)
	}
	if err == nil {
		_, err = tx.Commit(Author{})
	}
	return err
}

func commit(t *testing.T, s *Store, table *Table, work func(*Writer) error) {
	t.Helper()
	require.NoError(t, try(t.Context(), s, table, work))
}

// impatient returns a writer that fails rather than waits.
func impatient(t *testing.T, s *Store, table *Table) *Writer {
	t.Helper()
	tx := s.Begin()
	tx.LockTimeout = time.Millisecond
	t.Cleanup(tx.Rollback)
	w, err := tx.Write(t.Context(), table)
	require.NoError(t, err)
	return w
}

func deposit(ctx context.Context, w *Writer, seek Seek, amount int64) error {
	rows := w.Locking(Locking{Mode: Exclusive}).Cursor(ctx, seek)
	for rows.Next() {
		if err := w.Update(ctx, rows.Row(), account(rows.Row()[0].Int, rows.Row()[1].Int+amount)); err != nil {
			return err
		}
	}
	return rows.Err()
}

func TestLockingReadsGuardOnlyTheRangeThatTheyPassed(t *testing.T) {
	s := openStore(t, testOptions(vfs.NewMem()))
	table := createAccounts(t, s, 0)
	commit(t, s, table, func(w *Writer) error {
		return errors.Join(w.Insert(t.Context(), account(10, 0)), w.Insert(t.Context(), account(20, 0)), w.Insert(t.Context(), account(30, 0)))
	})
	holder, other := impatient(t, s, table), impatient(t, s, table)
	rows := holder.Locking(Locking{Mode: Shared}).Cursor(t.Context(), between(5, 100))
	require.True(t, rows.Next())
	require.True(t, rows.Next())
	require.NoError(t, table.Seal(), "locks follow their rows")

	require.ErrorIs(t, other.Insert(t.Context(), account(15, 0)), ErrLockTimeout)
	require.ErrorIs(t, other.Delete(t.Context(), account(20, 0)), ErrLockTimeout)
	require.NoError(t, other.Insert(t.Context(), account(4, 0)))
	require.NoError(t, other.Insert(t.Context(), account(25, 0)))
	require.Len(t, readCursor(t, other.Locking(Locking{Mode: Shared}), between(10, 20)), 2)
	require.Equal(t, []Row{account(4, 0), account(25, 0), account(30, 0)},
		readCursor(t, other.Locking(Locking{Mode: Exclusive, Wait: SkipLocked}), between(0, 100)))
	refused := other.Locking(Locking{Mode: Exclusive, Wait: NoWait}).Cursor(t.Context(), between(10, 10))
	require.False(t, refused.Next())
	require.ErrorIs(t, refused.Err(), ErrLocked)

	require.False(t, rows.Next())
	require.ErrorIs(t, rows.Err(), ErrLockTimeout, "the uncommitted 25 is next")
}

func TestATransactionSeesOnlyItsOwnVersionOfARowThatOthersChanged(t *testing.T) {
	s := openStore(t, testOptions(vfs.NewMem()))
	table := createAccounts(t, s, 3)
	w := impatient(t, s, table)
	w.tx.Snapshot()
	commit(t, s, table, func(other *Writer) error {
		return errors.Join(deposit(t.Context(), other, between(0, 1), 5), other.Delete(t.Context(), account(2, 0)))
	})
	savepoint := w.tx.Savepoint()
	require.NoError(t, deposit(t.Context(), w, between(1, 1), 1))
	require.NoError(t, w.Insert(t.Context(), account(2, 9)))
	require.NoError(t, table.Seal())
	read := func() []Row {
		view, err := w.tx.Read(table, accountsSchema)
		require.NoError(t, err)
		return readCursor(t, view, Seek{Index: Primary})
	}
	require.Equal(t, []Row{account(0, 0), account(1, 6), account(2, 9)}, read())
	w.tx.RollbackTo(savepoint)
	require.Equal(t, []Row{account(0, 0), account(1, 0), account(2, 0)}, read())
}

func TestOneOfTwoTransactionsThatWaitForEachOtherFails(t *testing.T) {
	s := openStore(t, testOptions(vfs.NewMem()))
	table := createAccounts(t, s, 2)
	var bothHoldOne sync.WaitGroup
	bothHoldOne.Add(2)
	results := make(chan error, 2)
	for id := range int64(2) {
		go func() {
			results <- try(t.Context(), s, table, func(w *Writer) error {
				err := deposit(t.Context(), w, between(id, id), 1)
				bothHoldOne.Done()
				bothHoldOne.Wait()
				return errors.Join(err, deposit(t.Context(), w, between(1-id, 1-id), 1))
			})
		}()
	}
	first, second := <-results, <-results
	require.ErrorIs(t, errors.Join(first, second), ErrDeadlock)
	require.True(t, first == nil || second == nil)
}

// Transfers keep the total at zero while the table is sealed and compacted under them.
func TestConcurrentTransfersBalanceAtEveryTime(t *testing.T) {
	options := testOptions(vfs.NewMem())
	options.SimulatedStart = time.Time{}
	s := openStore(t, options)
	s.limits.freshRows, s.limits.loggedBytes = 40, 200
	const accounts = 24
	table := createAccounts(t, s, accounts)
	created := s.Latest()
	audit := func(view *View, index int) {
		rows, total := readCursor(t, view, Seek{Index: index}), int64(0)
		for _, row := range rows {
			total += row[1].Int
		}
		require.Len(t, rows, accounts)
		require.Zero(t, total)
	}
	group, ctx := errgroup.WithContext(t.Context())
	done := make(chan struct{})
	for seed := range uint64(6) {
		group.Go(func() error {
			r := rand.New(rand.NewPCG(seed, 0))
			for range 150 {
				from, to, more := r.Int64N(accounts-8), r.Int64N(accounts), r.Int64N(2)*r.Int64N(8)
				err := try(ctx, s, table, func(w *Writer) error {
					w.tx.Isolation = Isolation(seed % 2)
					if err := deposit(ctx, w, between(from, from+more), -1); err != nil {
						return err
					}
					return deposit(ctx, w, between(to, to), more+1)
				})
				if err != nil && !errors.Is(err, ErrDeadlock) {
					return err
				}
			}
			return nil
		})
	}
	var failure error
	go func() { failure = group.Wait(); close(done) }()
	for r := rand.New(rand.NewPCG(9, 0)); ; {
		tx := s.Begin()
		view, err := tx.At(table, accountsSchema, []Time{s.Now(), created + Time(r.Int64N(int64(s.Now()-created)+1))}[r.IntN(2)])
		require.NoError(t, err)
		audit(view, r.IntN(2)-1)
		tx.Rollback()
		if r.IntN(20) == 0 {
			_, err := table.Compact()
			require.NoError(t, err)
		}
		select {
		case <-done:
			require.NoError(t, failure)
			require.Greater(t, table.Version(), int64(300))
			return
		default:
		}
	}
}

func TestOnlyOneOfManyInsertsOfAKeyWins(t *testing.T) {
	s := openStore(t, testOptions(vfs.NewMem()))
	s.limits.freshRows = 16
	table := createAccounts(t, s, 0)
	var group errgroup.Group
	for range 6 {
		group.Go(func() error {
			for id := range int64(100) {
				err := try(t.Context(), s, table, func(w *Writer) error { return w.Insert(t.Context(), account(id, 0)) })
				if err != nil && !errors.As(err, new(*DuplicateError)) {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(t, group.Wait())
	require.Equal(t, Stats{Rows: 100, Bytes: table.Stats().Bytes}, table.Stats())
	require.Equal(t, int64(100), table.Version())
}
