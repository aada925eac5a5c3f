package storage

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/objects"
	"github.com/ebbdb/ebb/objects/objectstest"
)

// onBucket caches nothing, so that every read of a file reaches S3.
func onBucket(disk vfs.FS, prefix string) Options {
	options := testOptions(disk)
	options.ObjectStore, options.ObjectCache = "s3://"+objectstest.Bucket+"/"+prefix, 1
	return options
}

func awaitBucket(t *testing.T, s *Store) {
	t.Helper()
	require.Eventually(t, func() bool { return s.data.tier.awaitRemovals(t.Context()) == nil && s.Backlog() == Backlog{} }, time.Minute, 5*time.Millisecond)
}

func namesIn(t *testing.T, where objects.Store, prefixes ...string) (names []string) {
	t.Helper()
	for _, prefix := range prefixes {
		found, err := where.List(t.Context(), prefix)
		require.NoError(t, err)
		for _, o := range found {
			names = append(names, o.Name)
		}
	}
	return names
}

func TestObjectStore(t *testing.T) {
	server := objectstest.Start(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *objectstest.Server)
	}{
		{"every past time matches the model", testModelOnBucket},
		{"the cache stays within its budget", testCacheBudget},
		{"a prefix has one owner", testOneOwner},
		{"a local folder moves in", testMovingIn},
		{"a silent server delays no commit", testSilence},
		{"a server killed midway loses nothing", testOutage},
		{"erasure reaches every version and cached copy", testErasureOnBucket},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, server) })
	}
}

func testModelOnBucket(t *testing.T, _ *objectstest.Server) {
	t.Helper()
	for _, seed := range []uint64{2, 5} {
		options := onBucket(vfs.NewMem(), fmt.Sprint("model", seed))
		options.ObjectCache = 20 << 10
		w := newWorkload(t, seed, options)
		for range 40 {
			w.step()
		}
		awaitBucket(t, w.store)
		require.NoError(t, w.store.Close())
		w.open()
		w.comparePast(w.store, Forever)
		w.store.tidier.stop()
		require.NoError(t, w.store.Scrub(t.Context(), 0))
		awaitBucket(t, w.store)
		require.ElementsMatch(t, filesInUse(w.store), namesIn(t, w.store.Objects(), "data/"))
		w.store.tidier.start(w.store)
	}
}

func testCacheBudget(t *testing.T, _ *objectstest.Server) {
	t.Helper()
	const rows, budget = 400_000, 3 * pieceSize / 2
	options := onBucket(vfs.NewMem(), "budget")
	options.Uncompressed, options.ObjectCache, options.Memory = true, budget, 1<<30
	s := openStore(t, options)
	table := createAccounts(t, s, 0)
	var want []int64
	commit(t, s, table, func(w *Writer) (err error) {
		for id := range int64(rows) {
			want = append(want, id*0x1e3779b97f4a7c15)
			err = errors.Join(err, w.Insert(t.Context(), account(id, want[id])))
		}
		return err
	})
	awaitBucket(t, s)
	require.Greater(t, table.Stats().Bytes, int64(budget))
	for range 2 {
		require.NoError(t, s.Check(t.Context()))
		requireBalances(t, s, table.id, want...)
		local, err := s.data.local.List(t.Context(), cacheDir+"/")
		require.NoError(t, err)
		var size int64
		for _, o := range local {
			size += o.Size
			// A damaged copy is fetched again.
			rewriteFile(t, options.FS, s.data.local.Locate(o.Name), func(data []byte) []byte { return bytes.Repeat([]byte{1}, len(data)) })
		}
		require.Positive(t, size)
		require.LessOrEqual(t, size, int64(budget))
		require.Empty(t, namesIn(t, s.data.local, "data/"))
		require.NoError(t, s.Close())
		s = openStore(t, options)
	}

	f := s.Table(table.id).state.Load().live[0].file()
	whole, err := objects.Read(t.Context(), s.Objects(), f.name())
	require.NoError(t, err)
	for _, damaged := range [][]byte{whole[:len(whole)/3], slices.Concat(whole[:100], []byte{^whole[100]}, whole[101:])} {
		require.NoError(t, objects.Write(t.Context(), s.Objects(), f.name(), damaged))
		require.ErrorContains(t, s.Check(t.Context()), "damaged file s3://ebb/budget/"+f.name())
		_, err = balances(s, table.id)
		require.ErrorContains(t, err, "damaged file s3://ebb/budget/"+f.name())
	}
	require.NoError(t, s.Close())
}

func testOneOwner(t *testing.T, _ *objectstest.Server) {
	t.Helper()
	disk := vfs.NewCrashableMem()
	s := openStore(t, onBucket(disk, "owned"))
	table := createAccounts(t, s, 1)
	require.NoError(t, table.Seal())
	awaitBucket(t, s)
	stale := disk.CrashClone(vfs.CrashCloneCfg{})
	require.NoError(t, errors.Join(addOne(t, s, table), table.Seal()))
	awaitBucket(t, s)
	_, err := Open(onBucket(vfs.NewMem(), "owned"))
	require.ErrorContains(t, err, "is used by another server")
	_, err = Open(onBucket(stale, "owned"))
	require.ErrorContains(t, err, "is used by another copy of this folder")
	require.NoError(t, s.Close())
	_, err = Open(onBucket(disk, "mistyped"))
	require.ErrorContains(t, err, "its files are in s3://ebb/owned")

	// This copy has the newest token.
	elsewhere := onBucket(disk.CrashClone(vfs.CrashCloneCfg{}), "owned")
	require.NoError(t, elsewhere.FS.Rename("db", "copy"))
	elsewhere.Dir = "copy"
	_, err = Open(elsewhere)
	require.ErrorContains(t, err, "is for the folder at file://")
	stranger := onBucket(vfs.NewMem(), "owned")
	stranger.TakeOver, elsewhere.TakeOver = true, true
	_, err = Open(stranger)
	require.ErrorContains(t, err, "is used by another server")
	s = openStore(t, elsewhere)
	requireBalances(t, s, table.id, 1)
	_, err = Open(testOptions(disk))
	require.ErrorContains(t, err, "--take-over")

	require.NoError(t, errors.Join(s.Close(), s.Objects().Remove(t.Context(), ownerName)))
	_, err = Open(onBucket(vfs.NewMem(), "owned"))
	require.ErrorContains(t, err, "may be another server's file")
}

func testMovingIn(t *testing.T, _ *objectstest.Server) {
	t.Helper()
	disk := vfs.NewMem()
	s := openStore(t, testOptions(disk))
	table := createAccounts(t, s, 2)
	require.NoError(t, errors.Join(table.Seal(), objects.Write(t.Context(), s.Objects(), table.Home()+"/metadata/1.json", nil), s.Close()))
	s = openStore(t, onBucket(disk, "moved"))
	awaitBucket(t, s)
	require.Empty(t, namesIn(t, s.data.local, "data/", "lake/"))
	requireBalances(t, s, table.id, 0, 0)
}

// relay passes connections on to an address, and swallows their bytes while silent is set.
func relay(t *testing.T, to string, silent *atomic.Bool) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	pass := func(to, from net.Conn) {
		defer func() { _ = errors.Join(to.Close(), from.Close()) }()
		buffer := make([]byte, 32<<10)
		for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
			if silent.Load() {
				_, _ = io.Copy(io.Discard, from)
			} else {
				_, _ = to.Write(buffer[:n])
			}
		}
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", to); err == nil {
				go pass(near, far)
				go pass(far, near)
			}
		}
	}()
	return "http://" + listener.Addr().String()
}

func testSilence(t *testing.T, server *objectstest.Server) {
	t.Helper()
	var silent atomic.Bool
	t.Setenv("AWS_ENDPOINT_URL_S3", relay(t, strings.TrimPrefix(server.Endpoint, "http://"), &silent))
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	defer func(usual time.Duration) { objects.Silence = usual }(objects.Silence)
	objects.Silence = 2 * time.Second
	s := openStore(t, onBucket(vfs.NewMem(), "silent"))
	cold, fresh := createAccounts(t, s, 1), createAccounts(t, s, 1)
	require.NoError(t, cold.Seal())
	awaitBucket(t, s)

	silent.Store(true)
	require.NoError(t, errors.Join(addOne(t, s, fresh), fresh.Seal()))
	requireBalances(t, s, fresh.id, 1)
	_, err := balances(s, cold.id)
	require.ErrorIs(t, err, ErrObjectStore)
	require.Positive(t, s.Backlog().UploadBytes)

	silent.Store(false)
	awaitBucket(t, s)
	requireBalances(t, s, cold.id, 0)
	require.NoError(t, errors.Join(s.Check(t.Context()), s.Close()))
}

func testOutage(t *testing.T, server *objectstest.Server) {
	t.Helper()
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	disk := vfs.NewCrashableMem()
	options := onBucket(disk, "outage")
	options.ObjectCache = 0
	s := openStore(t, options)
	table := createAccounts(t, s, 1)
	const rounds = 30
	for round := range rounds {
		require.NoError(t, errors.Join(addOne(t, s, table), table.Seal()))
		switch round {
		case 5:
			awaitBucket(t, s)
		case 10:
			server.Kill()
		}
	}
	due := Periods{{Last: s.Now()}}
	_, err := table.Vacuum(Erasure{Due: due, Urgent: due})
	require.NoError(t, err)
	require.ErrorIs(t, s.Scrub(t.Context(), 0), ErrObjectStore, "an erasure is not done while objects remain")

	require.NoError(t, s.Close())
	options.FS = disk.CrashClone(vfs.CrashCloneCfg{})
	s = openStore(t, options)
	s.tidier.stop()
	defer s.tidier.start(s)
	requireBalances(t, s, table.id, rounds)

	require.NoError(t, server.Run(t.Context()))
	awaitBucket(t, s)
	require.ElementsMatch(t, filesInUse(s), namesIn(t, s.Objects(), "data/"))
	require.NoError(t, s.Check(t.Context()))
}

func testErasureOnBucket(t *testing.T, server *objectstest.Server) {
	t.Helper()
	server.EnableVersioning(t)
	options := onBucket(vfs.NewMem(), "erased")
	s := openStore(t, options)
	table := createAccounts(t, s, 2)
	require.NoError(t, table.Seal())
	awaitBucket(t, s)
	require.NoError(t, s.Close())
	options.ObjectCache = 0
	s = openStore(t, options)
	table = s.Table(table.id)
	old := table.state.Load().live[0].file()
	commit(t, s, table, func(w *Writer) error { return w.Delete(t.Context(), account(1, 0)) })
	cached := piece{old, 0}.name()
	require.Contains(t, namesIn(t, s.data.local, cacheDir+"/"), cached)

	due := Periods{{Last: s.Now()}}
	eraseDue(t, table, Erasure{Due: due, Urgent: due})
	require.Empty(t, server.Versions(t, "erased/"+old.name()))
	require.NotContains(t, namesIn(t, s.data.local, cacheDir+"/"), cached)
	requireBalances(t, s, table.id, 0)
}
