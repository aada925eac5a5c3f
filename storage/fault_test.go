package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/objects"
)

func balances(s *Store, id TableID) (all []int64, _ error) {
	tx := s.Begin()
	defer tx.Rollback()
	if s.Table(id) == nil {
		return nil, errors.New("the table is gone")
	}
	view, err := tx.Read(s.Table(id), accountsSchema)
	if err != nil {
		return nil, err
	}
	rows := view.Cursor(context.Background(), Seek{Index: Primary})
	for rows.Next() {
		all = append(all, rows.Row()[1].Int)
	}
	return all, rows.Err()
}

func requireBalances(t *testing.T, s *Store, id TableID, want ...int64) {
	t.Helper()
	got, err := balances(s, id)
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func addOne(t *testing.T, s *Store, table *Table) error {
	t.Helper()
	return try(t.Context(), s, table, func(w *Writer) error { return deposit(t.Context(), w, between(0, 0), 1) })
}

func awaitRecovery(t *testing.T, s *Store) {
	t.Helper()
	require.Eventually(t, func() bool { return s.Err() == nil }, time.Minute, time.Millisecond)
}

// faultyDisk fails syncs as Linux does: what they should have stored is lost, and the next sync succeeds.
type faultyDisk struct {
	vfs.FS
	failing atomic.Bool
	free    atomic.Uint64
}

func (d *faultyDisk) GetDiskUsage(string) (vfs.DiskUsage, error) {
	return vfs.DiskUsage{AvailBytes: d.free.Load()}, nil
}

func (d *faultyDisk) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := d.FS.Create(name, category)
	return &faultyFile{File: file, disk: d, unsynced: map[int64]int{}}, err
}

type faultyFile struct {
	vfs.File
	disk *faultyDisk
	// unsynced has the length of each write, by offset.
	unsynced map[int64]int
}

func (f *faultyFile) WriteAt(p []byte, offset int64) (int, error) {
	f.unsynced[offset] = max(f.unsynced[offset], len(p))
	return f.File.WriteAt(p, offset)
}

func (f *faultyFile) SyncData() error { return f.Sync() }

func (f *faultyFile) Sync() (err error) {
	defer clear(f.unsynced)
	if !f.disk.failing.Load() {
		return f.File.Sync()
	}
	for offset, length := range f.unsynced {
		_, failure := f.File.WriteAt(make([]byte, length), offset)
		err = errors.Join(err, failure)
	}
	return errors.Join(err, syscall.EIO)
}

func newFaultyDisk() (*faultyDisk, *vfs.MemFS) {
	memory := vfs.NewCrashableMem()
	disk := &faultyDisk{FS: memory}
	disk.free.Store(1 << 40)
	return disk, memory
}

func TestAFailedSyncGivesErrorsKeepsReadsAliveAndRecovers(t *testing.T) {
	disk, memory := newFaultyDisk()
	s := openStore(t, testOptions(disk))
	s.limits.commitPatience = 10 * time.Millisecond
	table := createAccounts(t, s, 1)
	require.NoError(t, addOne(t, s, table))
	before := s.Latest()

	disk.failing.Store(true)
	require.ErrorIs(t, table.Seal(), syscall.EIO)
	require.ErrorIs(t, addOne(t, s, table), ErrInDoubt)
	require.ErrorIs(t, addOne(t, s, table), ErrDisk)
	requireBalances(t, s, table.id, 1)
	require.NoError(t, s.Settle(before))
	requireBalances(t, openStore(t, testOptions(memory.CrashClone(vfs.CrashCloneCfg{}))), table.id, 1)

	disk.failing.Store(false)
	awaitRecovery(t, s)
	s.limits.commitPatience = time.Minute
	require.NoError(t, addOne(t, s, table))
	requireBalances(t, s, table.id, 3)
	requireBalances(t, openStore(t, testOptions(memory.CrashClone(vfs.CrashCloneCfg{}))), table.id, 3)
}

func TestAStoreClosesOnAFailingDisk(t *testing.T) {
	disk, _ := newFaultyDisk()
	s, err := Open(testOptions(disk))
	require.NoError(t, err)
	s.limits.commitPatience = time.Millisecond
	table := createAccounts(t, s, 1)
	disk.failing.Store(true)
	require.ErrorIs(t, addOne(t, s, table), ErrInDoubt)
	require.ErrorIs(t, s.Close(), ErrDisk)
	disk.failing.Store(false)
	requireBalances(t, openStore(t, testOptions(disk)), table.id, 0)
}

func TestAStartOnAFullDiskSpendsTheReserveOrFails(t *testing.T) {
	disk, _ := newFaultyDisk()
	s := openStore(t, testOptions(disk))
	table := createAccounts(t, s, 1)
	require.NoError(t, s.Close())
	disk.free.Store(0)
	for _, reserveHelps := range []bool{true, false} {
		var spent atomic.Bool
		s, err := Open(testOptions(errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if op.Kind == errorfs.OpRemove && path.Base(op.Path) == reserveName {
				spent.Store(reserveHelps)
			} else if op.Kind == errorfs.OpFileWriteAt && !spent.Load() {
				return syscall.ENOSPC
			}
			return nil
		}))))
		if !reserveHelps {
			require.ErrorIs(t, err, syscall.ENOSPC)
			continue
		}
		require.NoError(t, err)
		requireBalances(t, s, table.id, 0)
		require.NoError(t, s.Close())
	}
	requireBalances(t, openStore(t, testOptions(disk)), table.id, 0)
}

func TestANearlyFullDiskRefusesNewRowsAndTakesDeletions(t *testing.T) {
	disk, _ := newFaultyDisk()
	s := openStore(t, testOptions(disk))
	table := createAccounts(t, s, 2)
	setFree := func(bytes uint64) {
		disk.free.Store(bytes)
		s.data.space.last.Store(nil)
	}
	setFree(headroom - 1)
	require.ErrorIs(t, addOne(t, s, table), ErrDiskFull)
	commit(t, s, table, func(w *Writer) error { return w.Delete(t.Context(), account(1, 0)) })
	due := Periods{{Last: s.Now()}}
	eraseDue(t, table, Erasure{Due: due, Urgent: due})
	requireBalances(t, s, table.id, 0)
	setFree(headroom)
	require.NoError(t, addOne(t, s, table))
	requireBalances(t, s, table.id, 1)
}

// The disk fills at each write in turn, through commits, sealing and the log's own flushes and compactions.
func TestWhereverAWriteFailsNothingIsLostAndWorkGoesOn(t *testing.T) {
	for first := int64(1); first < 110; first++ {
		t.Run(fmt.Sprint("write=", first), func(t *testing.T) {
			t.Parallel()
			memory := vfs.NewCrashableMem()
			var left atomic.Int64
			left.Store(-2)
			s := openStore(t, testOptions(errorfs.Wrap(memory, errorfs.InjectorFunc(func(op errorfs.Op) error {
				if op.Kind.ReadOrWrite() == errorfs.OpIsWrite && op.Kind != errorfs.OpFileClose && op.Kind != errorfs.OpRemove {
					if n := left.Add(-1); n == 0 || n == -1 {
						return syscall.ENOSPC
					}
				}
				return nil
			}))))
			table := createAccounts(t, s, 1)
			left.Store(first)
			var want int64
			for range 3 {
				for _, work := range []func() error{table.Seal, func() error { return s.Scrub(t.Context(), 0) }} {
					if err := addOne(t, s, table); err == nil {
						want++
					} else {
						require.ErrorIs(t, err, syscall.ENOSPC)
					}
					if err := work(); err != nil {
						require.ErrorIs(t, err, syscall.ENOSPC)
					}
					requireBalances(t, s, table.id, want)
					awaitRecovery(t, s)
				}
			}
			require.LessOrEqual(t, left.Swap(-2), int64(0), "the work made too few writes")
			require.NoError(t, addOne(t, s, table))
			requireBalances(t, openStore(t, testOptions(memory.CrashClone(vfs.CrashCloneCfg{}))), table.id, want+1)
		})
	}
}

func TestDamageToAnyKindOfFileIsNamedOrChangesNoAnswer(t *testing.T) {
	disk := vfs.NewCrashableMem()
	s := openStore(t, testOptions(disk))
	table := createAccounts(t, s, 3)
	require.NoError(t, errors.Join(table.Seal(), addOne(t, s, table), s.Scrub(t.Context(), 0), addOne(t, s, table), s.log.Flush(), addOne(t, s, table)))
	require.NoError(t, s.Close())
	// A second start gives Pebble more than one of some files.
	s = openStore(t, testOptions(disk))
	require.NoError(t, errors.Join(addOne(t, s, s.Table(table.id)), s.Close()))
	files, err := s.data.local.List(t.Context(), "")
	require.NoError(t, err)
	r, named := rand.New(rand.NewPCG(3, 4)), map[string]int{}
	for _, f := range files {
		copied, name := copyOfDisk(t, s.data.local, files), s.data.local.Locate(f.Name)
		require.NoError(t, copied.Remove(name))
		if got, err := openAndRead(copied, table.id); err == nil {
			require.Equal(t, []int64{4, 0, 0}, got, "without %s", name)
		} else {
			require.Regexp(t, `marker\.[a-z-]+\.\*|`+strings.TrimSuffix(path.Base(name), ".sst"), err.Error())
			left, err := copied.List("db/data")
			require.NoError(t, err)
			require.Equal(t, strings.HasSuffix(name, ".parquet"), len(left) == 0, "without %s", name)
		}
		for round := range min(40, f.Size) {
			copied, name := copyOfDisk(t, s.data.local, files), s.data.local.Locate(f.Name)
			rewriteFile(t, copied, name, func(data []byte) []byte {
				// The ends matter most: there, damage looks like a crash.
				end := max(len(bytes.TrimRight(data, "\x00")), 1)
				at := end - 1 - r.IntN(min(end, []int{16, 200, end}[round%3]))
				if round%2 == 0 {
					return data[:at]
				}
				data[at] ^= 1 << r.IntN(8)
				return data
			})
			got, err := openAndRead(copied, table.id)
			if err == nil {
				require.Equal(t, []int64{4, 0, 0}, got, name)
				continue
			}
			require.ErrorContains(t, err, name)
			named[strings.Trim(path.Base(name), "-.0123456789")]++
		}
	}
	for _, kind := range []string{"FORMAT", "MANIFEST", "log", "sst", "parquet"} {
		require.Greater(t, named[kind], 10, kind)
	}
}

// copyOfDisk includes what is not synced, as a kill leaves it.
func copyOfDisk(t *testing.T, from *objects.Folder, files []objects.Object) vfs.FS {
	t.Helper()
	disk := vfs.NewMem()
	to, err := objects.NewFolder(disk, "db")
	require.NoError(t, err)
	for _, f := range files {
		data, err := objects.Read(t.Context(), from, f.Name)
		require.NoError(t, errors.Join(err, objects.Write(t.Context(), to, f.Name, data)))
	}
	return disk
}

func openAndRead(disk vfs.FS, id TableID) ([]int64, error) {
	s, err := Open(testOptions(disk))
	if err != nil {
		return nil, err
	}
	got, err := balances(s, id)
	return got, errors.Join(err, s.Check(context.Background()), s.Close())
}

func TestCheckNamesMissingAndStrayFilesAndChangesNothing(t *testing.T) {
	disk, ctx := vfs.NewMem(), t.Context()
	s := openStore(t, testOptions(disk))
	table := createAccounts(t, s, 3)
	require.NoError(t, errors.Join(table.Seal(), s.Close()))
	local, f := s.data.local, table.state.Load().live[0].file()
	require.NoError(t, errors.Join(local.Unlink(f.name()), objects.Write(ctx, local, "data/0000009999.parquet", nil), objects.Write(ctx, local, "data/notes.txt", nil)))
	before, err := local.List(ctx, "data/")
	require.NoError(t, err)

	inspected, err := Open(Options{Dir: "db", FS: disk, Inspect: true})
	require.NoError(t, err)
	findings := inspected.Inspect(ctx)
	require.NoError(t, inspected.Close())
	require.Equal(t, []Finding{
		{Leftover, "stray file db/data/0000009999.parquet: no table uses it, and a server that starts removes it"},
		{Fault, "stray file db/data/notes.txt: it is not Ebb's, and no erasure reaches it"},
		{Fault, "damaged file " + f.path() + ": it is missing"},
	}, findings[:len(findings)-1])
	after, err := local.List(ctx, "data/")
	require.NoError(t, err)
	require.Equal(t, before, after)

	_, err = Open(Options{Dir: "elsewhere", FS: disk, Inspect: true})
	require.ErrorContains(t, err, "is no data folder")
}
