package sqltests

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/backup"
	"github.com/ebbdb/ebb/objects"
	"github.com/ebbdb/ebb/objects/objectstest"
	"github.com/ebbdb/ebb/server/servertest"
	"github.com/ebbdb/ebb/storage"
)

func quietly(int64, int64) {}

func takeBackup(t *testing.T, conn *servertest.Conn, to objects.Store) backup.Taken {
	t.Helper()
	taken, err := backup.Take(t.Context(), backup.FromServer(conn.Conn), to, quietly)
	require.NoError(t, err)
	return taken
}

func openLocation(t *testing.T, location string) objects.Store {
	t.Helper()
	where, err := objects.Open(t.Context(), location)
	require.NoError(t, err)
	return where
}

func restoreBackup(t *testing.T, from objects.Store, name string, options servertest.Options) *servertest.Server {
	t.Helper()
	m, err := backup.Find(t.Context(), from, name)
	require.NoError(t, err)
	options.Prepare = func(into storage.Options) error { return m.Restore(t.Context(), from, into, quietly) }
	return servertest.Start(t, options)
}

func TestABackupHoldsHistoryAndAccounts(t *testing.T) {
	t.Run("in a folder", func(t *testing.T) { backUpAndRestore(t, t.TempDir(), "", "") })
	t.Run("on S3", func(t *testing.T) {
		objectstest.Start(t)
		backUpAndRestore(t, "s3://ebb/backups", "s3://ebb/first", "s3://ebb/second")
	})
}

func backUpAndRestore(t *testing.T, location, firstStore, secondStore string) {
	t.Helper()
	to, ctx := openLocation(t, location), t.Context()
	root := servertest.Start(t, servertest.Options{ObjectStore: firstStore, ObjectCache: 1}).Connect("root", "test")
	root.Run("CREATE TABLE t (id INT PRIMARY KEY AUTO_INCREMENT, v LONGTEXT)", "CREATE USER reader IDENTIFIED BY 'secret'", "GRANT SELECT ON test.t TO reader",
		"INSERT INTO t (v) VALUES (REPEAT('a', 3000000)), ('b')", "CREATE TABLE gone CLONE t", "DROP TABLE gone", "CREATE VIEW v AS SELECT COUNT(*) FROM t")
	first := takeBackup(t, root, to)
	require.Greater(t, first.Copied, int64(3000000))

	root.Run("CALL advance_clock('1 days')", "UPDATE t SET v = 'c' WHERE id = 2", "CREATE QUERY '/Users/root/q' AS 'SELECT 7'")
	second := takeBackup(t, root, to)
	require.Less(t, second.Copied, int64(100000), "the large file is there already")
	root.Run("DELETE FROM t")

	restored := restoreBackup(t, to, "", servertest.Options{ObjectStore: secondStore, ObjectCache: 1})
	reader := restored.Connect("reader", "test")
	assert.Equal(t, []string{"1 | 3000000 | a", "2 | 1 | c"}, reader.Rows("SELECT id, LENGTH(v), LEFT(v, 1) FROM t"))
	assert.Equal(t, []string{"b"}, reader.Rows("SELECT v FROM t@v1 WHERE id = 2"))
	assert.Equal(t, 1142, reader.Fails("DELETE FROM t"))
	assert.Equal(t, 1227, reader.Fails("DUMP FOLDER"))
	again := restored.Connect("root", "test")
	again.Run("UNDROP TABLE gone", "INSERT INTO t (v) VALUES ('d')")
	assert.Equal(t, []string{"3 | 3 | 2"}, again.Rows("SELECT *, (SELECT MAX(id) FROM t), (SELECT COUNT(*) FROM gone) FROM v"))
	assert.Equal(t, []string{"7"}, again.Rows("RUN FILE '/Users/root/q'"))

	assert.Equal(t, []string{"b"}, restoreBackup(t, to, "2030-01-01", servertest.Options{}).Connect("root", "test").Rows("SELECT v FROM t WHERE id = 2"))
	if firstStore != "" {
		err := second.Restore(ctx, to, storage.Options{Dir: "/new", FS: vfs.NewMem(), ObjectStore: firstStore}, quietly)
		require.ErrorContains(t, err, "is used by another server")
	}

	for _, other := range []*servertest.Server{restored, servertest.Start(t, servertest.Options{})} {
		_, err := backup.Take(ctx, backup.FromStore(other.Store()), to, quietly)
		require.ErrorContains(t, err, "holds the backups of another server")
	}

	pruned, err := backup.Prune(ctx, to, second.At.Add(time.Hour))
	require.NoError(t, err)
	require.Equal(t, 1, pruned.Backups, "the newest stays, however old")
	left, err := to.List(ctx, "")
	require.NoError(t, err)
	require.Len(t, left, len(second.Files)+1)
	require.NoError(t, second.Verify(ctx, to, quietly))
}

func TestARestoredServerErasesWhatFellDueBeforeItTakesAConnection(t *testing.T) {
	to := openLocation(t, t.TempDir())
	root := servertest.Start(t, servertest.Options{RealClock: true}).Connect("root", "test")
	root.Run("CREATE TABLE t (v TEXT, at DATETIME)", "ALTER TABLE t DELETE ROWS 5 DAYS AFTER at", "CREATE TABLE dropped (v TEXT)",
		"INSERT INTO t VALUES ('deleted-marker', NULL), ('expired-marker', NOW()), ('recent', NOW() + INTERVAL 12 DAY), ('kept-marker', NULL)", "INSERT INTO dropped VALUES ('dropped-marker')",
		"OPTIMIZE TABLE t", "DELETE FROM t WHERE v = 'deleted-marker'", "DROP TABLE dropped",
		"CREATE TABLE parent (id INT PRIMARY KEY, at DATETIME) DELETE ROWS 1 DAYS AFTER at", "INSERT INTO parent VALUES (1, NOW())",
		"CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES parent (id))", "INSERT INTO child VALUES (1)")
	takeBackup(t, root, to)

	later := func() time.Time { return time.Now().AddDate(0, 0, 20) }
	restored := restoreBackup(t, to, "", servertest.Options{RealClock: true, Now: later})
	assert.Empty(t, filesHolding(t, restored, "deleted-marker"))
	assert.Empty(t, filesHolding(t, restored, "dropped-marker"))
	assert.NotEmpty(t, filesHolding(t, restored, "kept-marker"))
	assert.Empty(t, filesHolding(t, restored, "expired-marker"), "it expired 15 days ago, so its window is over too")
	root = restored.Connect("root", "test")
	assert.Equal(t, []string{"kept-marker"}, root.Rows("SELECT v FROM t"))
	assert.Equal(t, []string{"1 | 0"}, root.Rows("SELECT (SELECT COUNT(*) FROM t FOR SYSTEM_TIME AS OF ? WHERE v = 'recent'), (SELECT COUNT(*) FROM t FOR SYSTEM_TIME AS OF ? WHERE v = 'recent')",
		later().UTC().AddDate(0, 0, -4), later().UTC().AddDate(0, 0, -2)))
	assert.Equal(t, []string{"1"}, root.Rows("SELECT id FROM parent"), "a row that a foreign key keeps stops no start")
}

func TestDamageToABackupIsNamedAndStartsNoServer(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	to := openLocation(t, dir)
	root := servertest.Start(t, servertest.Options{}).Connect("root", "test")
	root.Run("CREATE TABLE t (a INT)", "INSERT INTO t VALUES (1)", "OPTIMIZE TABLE t")
	takeBackup(t, root, to)
	restore := func(into storage.Options) error {
		m, err := backup.Find(ctx, to, "")
		if err != nil {
			return err
		}
		return m.Restore(ctx, to, into, quietly)
	}
	files, err := to.List(ctx, "")
	require.NoError(t, err)
	require.Len(t, files, 3)
	for _, f := range files {
		whole, err := objects.Read(ctx, to, f.Name)
		require.NoError(t, err)
		into := storage.Options{Dir: "/new", FS: vfs.NewMem(), SimulatedStart: servertest.Epoch}
		for _, damaged := range [][]byte{whole[:len(whole)-1], slices.Concat(whole[:20], []byte{whole[20] ^ 1}, whole[21:])} {
			require.NoError(t, objects.Write(ctx, to, f.Name, damaged))
			require.ErrorContains(t, restore(into), "damaged file "+filepath.Join(dir, f.Name))
		}
		if strings.HasSuffix(f.Name, ".parquet") {
			_, err = storage.Open(into)
			require.ErrorContains(t, err, "did not finish")
		}
		require.NoError(t, objects.Write(ctx, to, f.Name, whole))
		require.NoError(t, restore(into))
		require.ErrorContains(t, restore(into), "a restore never replaces data")
	}
}

func testBackupCommands(t *testing.T, binary, dir string) {
	t.Helper()
	to, second := t.TempDir(), filepath.Join(t.TempDir(), "restored")
	run := func(args ...string) string { return words(output(t, command(t, binary, args...))) }
	refusal := func(args ...string) string {
		out, err := command(t, binary, args...).CombinedOutput()
		require.Error(t, err)
		return string(out)
	}
	assert.Contains(t, refusal("backup", to, "--data-dir", dir), "is no data folder")
	assert.NoDirExists(t, dir)

	p := serve(t, binary, dir)
	run("sql", "--data-dir", dir, "-e", "CREATE DATABASE d; CREATE TABLE d.t (a INT); INSERT INTO d.t VALUES (7); ALTER USER root IDENTIFIED BY 'new'")
	assert.Contains(t, refusal("backup", filepath.Join(dir, "backups"), "--data-dir", dir), "inside the data folder")
	assert.Contains(t, run("backup", to, "--data-dir", dir), "is new")
	run("sql", "--data-dir", dir, "-e", "UPDATE d.t SET a = 8")
	assert.Contains(t, run("backup", to, "--data-dir", dir, "--prune", "30 days"), "removed: 0")
	assert.Contains(t, run("backup", to, "--data-dir", dir, "--prune", "0 days"), "removed: 2")
	assert.Len(t, strings.Fields(run("restore", to, "--list")), 3)
	assert.Contains(t, run("restore", to, "--verify"), "is whole")

	assert.Contains(t, refusal("restore", to, "--data-dir", dir), "never replaces data")
	run("restore", to, "--data-dir", second)
	var now, then int
	require.NoError(t, serve(t, binary, second).open(t, "new").QueryRowContext(t.Context(), "SELECT a, (SELECT a FROM d.t@v1) FROM d.t").Scan(&now, &then))
	assert.Equal(t, []int{8, 7}, []int{now, then})
	assert.Contains(t, refusal("backup", to, "--data-dir", second, "--prune", "0 days"), "the one that this was restored from")

	require.Error(t, errors.Join(p.Process.Kill(), p.Wait()))
	run("sql", "--data-dir", dir, "-e", "UPDATE d.t SET a = 9")
	third := filepath.Join(t.TempDir(), "restored")
	run("backup", to, "--data-dir", dir)
	run("restore", to, "--data-dir", third)
	assert.Equal(t, "a 9", run("sql", "--data-dir", third, "-e", "SELECT a FROM d.t"), "from a stopped server")
}

func testCheckCommand(t *testing.T, binary, dir string) {
	t.Helper()
	p := serve(t, binary, dir)
	output(t, command(t, binary, "sql", "--data-dir", dir, "-e", "CREATE DATABASE d; CREATE TABLE d.t (a INT); INSERT INTO d.t VALUES (7); OPTIMIZE d.t"))
	files, err := fs.Glob(os.DirFS(dir), "data/*.parquet")
	require.NoError(t, err)
	path := filepath.Join(dir, files[0])
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, running := range []bool{true, false} {
		assert.Contains(t, output(t, command(t, binary, "check", "--data-dir", dir)), "found no fault")
		require.NoError(t, os.WriteFile(path, whole[1:], 0o600))
		out, err := command(t, binary, "check", "--data-dir", dir).CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(out), "damaged file "+path)
		require.NoError(t, os.WriteFile(path, whole, 0o600))
		if running {
			require.Error(t, errors.Join(p.Process.Kill(), p.Wait()))
		}
	}
	certificate := filepath.Join(dir, "server-cert.pem")
	require.NoError(t, os.Truncate(certificate, 100))
	for _, args := range [][]string{{"check"}, {"--listen", "127.0.0.1:0", "--http", "off"}} {
		out, err := command(t, binary, append(args, "--data-dir", dir)...).CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(out), "damaged file "+certificate)
	}
}
