package storage

import (
	"io"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"
)

func rewriteFile(t *testing.T, fs vfs.FS, path string, change func([]byte) []byte) {
	t.Helper()
	file, err := fs.Open(path)
	require.NoError(t, err)
	data, err := io.ReadAll(file)
	require.NoError(t, err)
	require.NoError(t, file.Close())
	file, err = fs.Create(path, vfs.WriteCategoryUnspecified)
	require.NoError(t, err)
	_, err = file.Write(change(data))
	require.NoError(t, err)
	require.NoError(t, file.Close())
}

func TestDamageAnywhereInAFileIsAnErrorThatNamesIt(t *testing.T) {
	disk := vfs.NewCrashableMem()
	s := openStore(t, testOptions(disk))
	const rows = 20_000
	table := createAccounts(t, s, rows)
	require.NoError(t, table.Seal())
	path := table.state.Load().live[0].file().path()
	require.NoError(t, s.Close())
	r := rand.New(rand.NewPCG(1, 2))
	for round := range 30 {
		copied := disk.CrashClone(vfs.CrashCloneCfg{})
		rewriteFile(t, copied, path, func(data []byte) []byte {
			at := r.IntN(len(data))
			if round%5 == 0 {
				return data[:at]
			}
			data[at] ^= 1 << r.IntN(8)
			return data
		})
		s := openStore(t, testOptions(copied))
		require.ErrorContains(t, s.Check(t.Context()), path)
		tx := s.Begin()
		view, err := tx.Read(s.Table(table.ID()), accountsSchema)
		require.NoError(t, err)
		cursor, n := view.Cursor(t.Context(), Seek{Index: round%2 - 1}), int64(0)
		for ; cursor.Next(); n++ {
			require.Equal(t, n, cursor.Row()[0].Int)
		}
		if n < rows {
			require.ErrorContains(t, cursor.Err(), path)
		}
		tx.Rollback()
		require.NoError(t, s.Close())
	}
}

func TestAFolderRefusesWhatWouldHarmIt(t *testing.T) {
	disk := vfs.NewMem()
	s := openStore(t, testOptions(disk))
	table := createAccounts(t, s, 5)
	require.NoError(t, table.Seal())
	_, err := Open(testOptions(disk))
	require.ErrorContains(t, err, "in use by another server")
	require.NoError(t, s.Close())

	_, err = Open(Options{Dir: "db", FS: disk})
	require.ErrorContains(t, err, "runs on a simulated clock")

	require.NoError(t, disk.Rename("db/log", "db/lost"))
	_, err = Open(testOptions(disk))
	require.ErrorContains(t, err, "the commit log is empty or missing")
	files, err := disk.List("db/data")
	require.NoError(t, err)
	require.Len(t, files, 1, "the rows are left for rescue")

	rewriteFile(t, disk, "db/FORMAT", func([]byte) []byte { return []byte(`{"version":2,"simulatedClock":true}`) })
	_, err = Open(testOptions(disk))
	require.ErrorContains(t, err, "use a newer build")
}

func TestATimeThatWasReadIsNeverGivenToACommit(t *testing.T) {
	disk := vfs.NewCrashableMem()
	var wall atomic.Int64
	wall.Store(testStart.UnixMicro())
	options := Options{Dir: "db", FS: disk, Now: func() time.Time { return time.UnixMicro(wall.Load()) }}
	s := openStore(t, options)
	table := createAccounts(t, s, 1)
	wall.Add(time.Hour.Microseconds())
	read := s.Now()
	require.NoError(t, s.Settle(read))

	wall.Add(-2 * time.Hour.Microseconds())
	options.FS = disk.CrashClone(vfs.CrashCloneCfg{})
	for _, s := range []*Store{s, openStore(t, options)} {
		commit(t, s, s.Table(table.ID()), func(w *Writer) error { return w.Insert(t.Context(), account(1, 0)) })
		require.Greater(t, s.Latest(), read)
	}
}
