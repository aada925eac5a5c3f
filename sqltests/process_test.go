package sqltests

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

// programTimeout turns a program that hangs into a failure.
const programTimeout = 3 * time.Minute

func command(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), programTimeout)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, program, args...)
}

// output runs a program that must succeed, and returns its standard output.
func output(t *testing.T, c *exec.Cmd) string {
	t.Helper()
	var complaints bytes.Buffer
	c.Stderr = &complaints
	out, err := c.Output()
	require.NoError(t, err, "%s\n%s\n%s", c, out, &complaints)
	return string(out)
}

// process is the real binary, serving.
type process struct {
	*exec.Cmd
	addr, hint string
}

func serve(t *testing.T, binary, dir string, environment ...string) *process {
	t.Helper()
	p := &process{Cmd: command(t, binary, "--data-dir", dir, "--http", "off")}
	p.Env, p.Stderr = append(append(os.Environ(), "EBB_LISTEN=127.0.0.1:0"), environment...), t.Output()
	out, err := p.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, p.Start())
	t.Cleanup(func() { _ = p.Wait() }) // The test's context has ended by then, and killed it.
	lines := bufio.NewScanner(out)
	require.True(t, lines.Scan(), "the server did not start")
	_, p.addr, _ = strings.Cut(strings.TrimSuffix(lines.Text(), ". Connect with:"), dir+" on ")
	require.True(t, lines.Scan())
	p.hint = strings.TrimSpace(lines.Text())
	return p
}

func (p *process) open(t *testing.T, password string) *sql.DB {
	t.Helper()
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd, config.Logger = "tcp", p.addr, "root", password, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	require.NoError(t, err)
	db := sql.OpenDB(connector)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func TestBinary(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "sqlserver")
	output(t, exec.CommandContext(t.Context(), "go", "build", "-tags", "gms_pure_go", "-o", binary, "../cmd/sqlserver"))
	for name, test := range map[string]func(*testing.T, string, string){
		"first start": testFirstStart, "kill": testKill, "tour": testTour, "script": testScript, "refusals": testRefusals,
		"prompt": testPrompt, "dump": testDumpScript, "stopped import": testStoppedImport,
		"backup": testBackupCommands, "check": testCheckCommand,
	} {
		t.Run(name, func(t *testing.T) { test(t, binary, filepath.Join(t.TempDir(), "data")) })
	}
}

func words(s string) string { return strings.Join(strings.Fields(s), " ") }

func testFirstStart(t *testing.T, binary, dir string) {
	t.Helper()
	p := serve(t, binary, dir)
	assert.Equal(t, "mysql --defaults-file="+dir+"/client.cnf", p.hint)
	for name, mode := range map[string]os.FileMode{"": 0o700, "client.cnf": 0o600, "server-key.pem": 0o600} {
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm(), name)
	}
	assert.Equal(t, 1045, servertest.ErrorNumber(p.open(t, "").PingContext(t.Context())))

	second, err := command(t, binary, "--data-dir", dir, "--listen", "127.0.0.1:0", "--http", "off").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(second), "in use by another server")

	run := func(text string) string {
		return words(output(t, command(t, binary, "sql", "--data-dir", dir, "-e", text)))
	}
	run("CREATE DATABASE d; CREATE TABLE d.t (a INT); INSERT INTO d.t VALUES (7); ALTER USER root IDENTIFIED BY 'new'")
	open, err := p.open(t, "new").BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = open.ExecContext(t.Context(), "DELETE FROM d.t")
	require.NoError(t, err)
	require.NoError(t, p.Process.Signal(syscall.SIGTERM))
	require.NoError(t, p.Wait())
	assert.Equal(t, "a 7", run("SELECT a FROM d.t"), "embedded, after SIGTERM undid the open transaction")
}

func testKill(t *testing.T, binary, dir string) {
	t.Helper()
	p := serve(t, binary, dir, "EBB_ROOT_PASSWORD=first")
	db := p.open(t, "first")
	for _, statement := range []string{"CREATE DATABASE d", "CREATE TABLE d.t (id INT PRIMARY KEY)"} {
		_, err := db.ExecContext(t.Context(), statement)
		require.NoError(t, err)
	}
	var acknowledged atomic.Int64
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for id := int64(1); ; id++ {
			if _, err := db.ExecContext(t.Context(), "INSERT INTO d.t VALUES (?), (?)", id, -id); err != nil {
				return
			}
			acknowledged.Store(id)
		}
	}()
	require.Eventually(t, func() bool { return acknowledged.Load() > 50 }, time.Minute, time.Millisecond)
	require.NoError(t, p.Process.Kill())
	require.Error(t, p.Wait())
	<-stopped

	var count, highest, sum int64
	db = serve(t, binary, dir, "EBB_ROOT_PASSWORD=ignored").open(t, "first")
	require.NoError(t, db.QueryRowContext(t.Context(), "SELECT COUNT(*), MAX(id), SUM(id) FROM d.t").Scan(&count, &highest, &sum))
	assert.GreaterOrEqual(t, highest, acknowledged.Load())
	assert.Equal(t, 2*highest, count)
	assert.Zero(t, sum, "half a commit")
}

func testTour(t *testing.T, binary, dir string) {
	t.Helper()
	for range 2 {
		out := words(output(t, command(t, binary, "sql", "--data-dir", dir, "../examples/tour.sql")))
		for _, want := range []string{"after_the_mistake 0.00", "2 root UPDATE", "1 ada 120.00", "after_the_repair 235.75", "kept bob,cyd"} {
			assert.Contains(t, out, want)
		}
	}
}

func testScript(t *testing.T, binary, dir string) {
	t.Helper()
	c := command(t, binary, "sql", "--data-dir", dir)
	c.Stdin = strings.NewReader("CREATE DATABASE d; USE d;\nDELIMITER //\nCREATE PROCEDURE p() BEGIN SELECT 'in;side' AS a; END//\n" +
		"DELIMITER ;\nCALL p();\nSELECT * FROM nothing;\nSELECT 'not reached';\n")
	out, err := c.CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, words(string(out)), "a in;side sqlserver: error: line 6: Error 1146")
	assert.NotContains(t, string(out), "not reached")
}

func testRefusals(t *testing.T, binary, dir string) {
	t.Helper()
	assert.Contains(t, output(t, command(t, binary, "version")), "8.4.0")
	output(t, command(t, binary, "sql", "--data-dir", dir, "-e", "SELECT 1"))
	for flag, want := range map[string]string{
		"--http=nowhere":                         "--http",
		"--memory=lots":                          `"lots"`,
		"--tls-cert=alone.pem":                   "--tls-key",
		"--simulated-clock=2030-01-01T00:00:00Z": "clock",
	} {
		out, err := command(t, binary, "--data-dir", dir, "--listen", "127.0.0.1:0", "--http", "off", flag).CombinedOutput()
		require.Error(t, err, flag)
		assert.Contains(t, string(out), want)
	}
}
