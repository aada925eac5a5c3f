package differential

import (
	"database/sql"
	"flag"
	"fmt"
	"net"
	"os/exec"
	"os/user"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

var seeds = flag.Int("seeds", 20, "how many databases to generate")

const statementsPerSeed = 300

func TestAgainstMySQL(t *testing.T) {
	reference := startMySQL(t)
	for seed := range *seeds {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			s := servertest.Start(t, servertest.Options{SealEveryCommit: seed%2 == 1})
			ebb := s.Connect("root", "")
			ebb.Run(fmt.Sprintf("SET ebb_columnar_min_rows = %d", seed/2%2*1000))
			theirs, err := reference.Conn(t.Context())
			require.NoError(t, err)
			defer theirs.Close()
			// With this on, MySQL's INTERSECT and EXCEPT sometimes ignore the collation.
			_, err = theirs.ExecContext(t.Context(), "SET optimizer_switch = 'hash_set_operations=off'")
			require.NoError(t, err)

			var changes []string
			for statement := range newGenerator(seed).statements(statementsPerSeed) {
				want, got := answerOf(t, theirs, statement), answerOf(t, ebb.Conn, statement)
				if isQuery(statement) {
					assert.Equal(t, want, got, statement)
					continue
				}
				changes = append(changes, statement)
				require.Equal(t, want, got, "the last of:\n%s", strings.Join(changes, ";\n"))
			}
		})
	}
}

func isQuery(statement string) bool { return strings.HasPrefix(statement, "SELECT") }

type answer struct {
	Error    int
	Affected int64
	Types    []string
	Rows     []string
}

// countsRows leaves out REPLACE, for which Ebb counts at most one deleted row for each inserted.
var countsRows = regexp.MustCompile(`^(INSERT|UPDATE|DELETE)`)

// fold hides which of several texts that are equal under the collation stands for them all.
var fold = strings.NewReplacer("é", "e", "É", "e")

func answerOf(t *testing.T, conn *sql.Conn, statement string) (a answer) {
	t.Helper()
	if !isQuery(statement) {
		result, err := conn.ExecContext(t.Context(), statement)
		if a.Error = servertest.ErrorNumber(err); err == nil && countsRows.MatchString(statement) {
			a.Affected, _ = result.RowsAffected()
		}
		return a
	}
	rows, err := conn.QueryContext(t.Context(), statement) //nolint:rowserrcheck // Read does.
	if err == nil {
		columns, _ := rows.ColumnTypes()
		for _, column := range columns {
			a.Types = append(a.Types, family(column.DatabaseTypeName()))
		}
	}
	table, err := servertest.Read(rows, err)
	if err != nil {
		return answer{Error: servertest.ErrorNumber(err)}
	}
	a.Rows = table.Lines()
	if strings.Contains(statement, picksOne) {
		for i, row := range a.Rows {
			a.Rows[i] = strings.ToLower(fold.Replace(row))
		}
	}
	if !strings.Contains(statement, " LIMIT ") {
		slices.Sort(a.Rows)
	}
	return a
}

// family leaves out a type's width, in which Ebb's computed columns differ from MySQL's.
func family(name string) string {
	switch {
	case strings.HasSuffix(name, "INT"), name == "YEAR":
		return "INT"
	case strings.HasSuffix(name, "CHAR"), strings.HasSuffix(name, "TEXT"):
		return "TEXT"
	}
	return name
}

// startMySQL runs a server of the test's own on loopback.
func startMySQL(t *testing.T) *sql.DB {
	t.Helper()
	program := servertest.Program(t, "mysqld")
	me, err := user.Current()
	require.NoError(t, err)
	common := []string{"--no-defaults", "--user=" + me.Username, "--datadir=" + t.TempDir(), "--innodb-flush-log-at-trx-commit=0"}
	output, err := exec.CommandContext(t.Context(), program, append(common, "--initialize-insecure")...).CombinedOutput()
	require.NoError(t, err, "%s", output)

	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	server := exec.CommandContext(t.Context(), program, append(common, "--bind-address=127.0.0.1", fmt.Sprintf("--port=%d", free.Addr().(*net.TCPAddr).Port),
		"--socket=mysql.sock", "--mysqlx=0", "--performance-schema=0", "--skip-log-bin")...)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The end of the test's context has killed it.

	config := mysql.NewConfig()
	config.User, config.Net, config.Addr, config.Logger = "root", "tcp", free.Addr().String(), &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	require.NoError(t, err)
	db := sql.OpenDB(connector)
	db.SetMaxIdleConns(0)
	require.Eventually(t, func() bool { return db.PingContext(t.Context()) == nil }, time.Minute, 100*time.Millisecond)
	return db
}
