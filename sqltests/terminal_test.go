package sqltests

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

// terminal is a program on a pseudo-terminal.
type terminal struct {
	*exec.Cmd
	t      *testing.T
	keys   *os.File
	screen *bufio.Reader
}

func onTerminal(t *testing.T, c *exec.Cmd) *terminal {
	t.Helper()
	c.Env = append(os.Environ(), "TERM=xterm")
	file, err := pty.StartWithSize(c, &pty.Winsize{Rows: 24, Cols: 120})
	require.NoError(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return &terminal{c, t, file, bufio.NewReader(file)}
}

// after types keys, and reads until each of some texts has been shown.
func (term *terminal) after(keys string, shown ...string) {
	term.t.Helper()
	_, err := term.keys.WriteString(keys)
	require.NoError(term.t, err)
	defer time.AfterFunc(30*time.Second, func() { _ = term.Process.Kill() }).Stop() // which ends a wait in vain
	for _, want := range shown {
		for seen := ""; !strings.HasSuffix(seen, want); {
			r, _, err := term.screen.ReadRune()
			require.NoError(term.t, err, "waiting for %q, saw %q", want, seen)
			seen += string(r)
		}
	}
}

func testPrompt(t *testing.T, binary, dir string) {
	t.Helper()
	const up, left, backspace, home, interrupt, end = "\x1b[A", "\x1b[D", "\x7f", "\x01", "\x03", "\x04"
	db := serve(t, binary, dir, "EBB_ROOT_PASSWORD=p").open(t, "p")
	term := onTerminal(t, command(t, binary, "sql", "--data-dir", dir))
	term.after("", "ebb> ")
	term.after("ELECT 6 * 7;"+home+"S\r", "\n42", "ebb> ")
	term.after(up+left+backspace+"9\r", "\n54", "ebb> ")
	term.after("SELECT 'dropped\r", "  -> ")
	term.after(interrupt, "^C", "ebb> ")
	term.after("SELECT nothing;\r", "Error 1054", "ebb> ")
	term.after("CREATE DATABASE d; CREATE TABLE d.t (a INT); BEGIN; INSERT INTO d.t VALUES (1), (2);\r", "OK, 2 rows affected", "ebb> ")
	term.after("SELECT SLEEP(1000) FROM d.t;\r")
	require.Eventually(t, func() bool {
		sleeping, err := servertest.Read(db.QueryContext(t.Context(), "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'SELECT SLEEP%'")) //nolint:rowserrcheck // Read does.
		return err == nil && len(sleeping.Rows) > 0
	}, time.Minute, 10*time.Millisecond)
	term.after(interrupt, "Error 1317", "ebb> ")
	term.after("SELECT 100 + SUM(a) FROM d.t;\r", "\n103", "ebb> ")
	term.after(end)
	assert.NoError(t, term.Wait())
}

func testDumpScript(t *testing.T, binary, dir string) {
	t.Helper()
	for _, dumper := range []string{"mysqldump", "mariadb-dump"} {
		t.Run(dumper, func(t *testing.T) {
			from, dir := startShop(t), dir+dumper
			from.root.Run("CREATE TABLE odd (b BLOB, size INT AS (LENGTH(b)))", "INSERT INTO odd (b) VALUES (X'00FF275C0A3B')",
				"CREATE TRIGGER twice BEFORE INSERT ON odd FOR EACH ROW BEGIN SET @b = NEW.b; SET NEW.b = CONCAT(@b, ';;'); END",
				"CREATE PROCEDURE more() BEGIN INSERT INTO odd (b) VALUES ('a'); SELECT * FROM odd; END")
			load := command(t, binary, "sql", "--data-dir", dir)
			load.Stdin = strings.NewReader(output(t, from.tool(t, dumper, "--routines", "--databases", "test")))
			output(t, load)
			assert.Equal(t, []string{`{"b":"AP8nXAo7","size":6}`, `{"b":"YTs7","size":3}`, ""},
				strings.Split(output(t, command(t, binary, "sql", "--data-dir", dir, "--format", "jsonl", "-e", "CALL test.more()")), "\n"))
		})
	}
}

func testStoppedImport(t *testing.T, binary, dir string) {
	t.Helper()
	var rows strings.Builder
	for id := range 1_500_000 {
		fmt.Fprintf(&rows, "%d,some words\n", id)
	}
	file := filepath.Join(t.TempDir(), "rows.csv")
	require.NoError(t, os.WriteFile(file, []byte("id,note\n"+rows.String()), 0o600))
	serve(t, binary, dir)
	run := func(text string) string {
		return words(output(t, command(t, binary, "sql", "--data-dir", dir, "-e", text)))
	}
	run("CREATE DATABASE d; CREATE TABLE d.old (id INT, note TEXT)")
	for _, table := range []string{"d.old", "d.new"} {
		for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
			term := onTerminal(t, command(t, binary, "import", file, "--data-dir", dir, "--table", table))
			term.after("", "Importing", "█")
			require.NoError(t, term.Process.Signal(signal))
			if signal == os.Interrupt {
				term.after("", "nothing was imported")
			}
			require.Error(t, term.Wait())
		}
	}
	// Changing a definition waits for what the server still does for the killed clients.
	assert.Equal(t, "Tables_in_d old n 0", run("ALTER TABLE d.old COMMENT 'done'; SHOW TABLES IN d; SELECT COUNT(*) AS n FROM d.old"))

	require.NoError(t, os.WriteFile(file, []byte("id,note\n1,x\n"), 0o600))
	out, err := command(t, binary, "import", file, "--data-dir", dir, "--table", "d.old").CombinedOutput()
	require.NoError(t, err)
	assert.Equal(t, "Imported 1 row into d.old\n", string(out), "no bar without a terminal")
}
