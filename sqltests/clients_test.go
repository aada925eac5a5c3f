package sqltests

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

// Where Debian's packages put what the tests need.
const (
	debianPython = "/usr/bin/python3"
	debianJDBC   = "/usr/share/java/mariadb-java-client.jar"
)

// shop is a server with two tables. Version 1 of orders has the totals that a mistake then halved.
type shop struct {
	*servertest.Server
	root       *servertest.Conn
	host, port string
}

func startShop(t *testing.T) shop {
	t.Helper()
	s := startEmpty(t)
	s.root.Run(
		"CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(20) NOT NULL)",
		`CREATE TABLE orders (id INT AUTO_INCREMENT PRIMARY KEY, customer INT, total DECIMAL(8, 2), placed DATETIME(3),
			FOREIGN KEY (customer) REFERENCES customers (id)) DELETE ROWS 90 DAYS AFTER placed`,
		"CREATE VIEW totals AS SELECT SUM(total) AS total FROM orders",
		"INSERT INTO customers VALUES (1, 'ada'), (2, 'bob')",
		"INSERT INTO orders VALUES (1, 1, 100, '2029-12-24 10:00:00'), (2, 2, 50, NULL)",
		"UPDATE orders SET total = total / 2",
	)
	return s
}

func startEmpty(t *testing.T) shop {
	t.Helper()
	s := servertest.Start(t, servertest.Options{})
	host, port, err := net.SplitHostPort(s.Addr)
	require.NoError(t, err)
	return shop{s, s.Connect("root", "test"), host, port}
}

// tool returns one of MySQL's or MariaDB's programs, aimed at the server. Debian also installs MariaDB's under MySQL's names.
func (s shop) tool(t *testing.T, name string, args ...string) *exec.Cmd {
	t.Helper()
	path := servertest.Program(t, name)
	if strings.HasPrefix(name, "mysql") && strings.Contains(output(t, command(t, path, "--no-defaults", "--version")), "MariaDB") {
		servertest.Missing(t, "MySQL's own "+name)
	}
	return command(t, path, append([]string{
		"--no-defaults", "--protocol=tcp", "--host=" + s.host, "--port=" + s.port, "--user=root", "--password=" + servertest.Password,
		"--default-character-set=utf8mb4",
	}, args...)...)
}

// needs skips a test unless a probe for a library succeeds.
func needs(t *testing.T, library, program string, args ...string) {
	t.Helper()
	if command(t, servertest.Program(t, program), args...).Run() != nil {
		servertest.Missing(t, library)
	}
}

func assertLines(t *testing.T, c *exec.Cmd, want ...string) {
	t.Helper()
	assert.Equal(t, want, strings.Split(strings.TrimSpace(output(t, c)), "\n"))
}

func TestShells(t *testing.T) {
	for _, shell := range [][]string{{"mysql", "--ssl-mode=REQUIRED"}, {"mysql", "--ssl-mode=DISABLED"}, {"mariadb", "--ssl"}, {"mariadb", "--skip-ssl"}} {
		t.Run(strings.Join(shell, ""), func(t *testing.T) {
			c := startShop(t).tool(t, shell[0], shell[1], "--skip-column-names", "--comments", "--auto-rehash")
			c.Stdin = strings.NewReader("-- a comment\nUSE test;\nDELIMITER //\n" +
				"CREATE PROCEDURE was() BEGIN SELECT SUM(total) FROM orders@v1; END//\nDELIMITER ;\n" +
				"CALL was(); SELECT * FROM totals; SELECT 'größe', DATABASE();\n")
			assertLines(t, c, "150.00", "75.00", "größe\ttest")
		})
	}
}

// go-sql-driver hangs up after a load that fails, so this needs a shell.
func TestFailedLoadKeepsTheConnection(t *testing.T) {
	s, file := startShop(t), filepath.Join(t.TempDir(), "rows")
	require.NoError(t, os.WriteFile(file, []byte(strings.Repeat("3\tcyd\n", 100_000)), 0o600))
	s.root.Run("BEGIN", "INSERT INTO customers VALUES (3, 'in the way')")
	c := s.tool(t, "mariadb", "--force", "--skip-reconnect", "--local-infile", "--skip-column-names", "test")
	c.Stdin = strings.NewReader("SET innodb_lock_wait_timeout = 1; LOAD DATA LOCAL INFILE '" + file + "' INTO TABLE customers;\n" +
		"SELECT COUNT(*) FROM customers;")
	out, err := c.CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Contains(t, string(out), "ERROR 1205")
	assert.True(t, strings.HasSuffix(string(out), "\n2\n"), "%s", out)
}

func TestDumps(t *testing.T) {
	for dumper, shell := range map[string]string{"mysqldump": "mysql", "mariadb-dump": "mariadb"} {
		t.Run(dumper, func(t *testing.T) {
			from, to := startShop(t), startEmpty(t)
			from.root.Run(
				"CREATE TABLE odd (b BLOB, j JSON, t TIMESTAMP NULL, e ENUM('a', 'b') DEFAULT 'b', "+
					"s SET('x', 'y''s') DEFAULT 'x,y''s', d VARCHAR(9) DEFAULT 'it''s', KEY (e) COMMENT 'it''s') "+
					"TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 30 days')",
				`INSERT INTO odd (b, j, t, e) VALUES (X'00FF275C0A', '{"a": "é"}', '2029-01-01 12:00:00', 'b')`,
				"CREATE TRIGGER shout BEFORE INSERT ON customers FOR EACH ROW SET new.name = UPPER(new.name)",
				"CREATE PROCEDURE was() BEGIN SELECT SUM(total) FROM orders; END",
				"CREATE SQL SECURITY INVOKER VIEW names (who) AS SELECT name FROM customers",
			)
			load := to.tool(t, shell)
			dump, complaints := from.tool(t, dumper, "--single-transaction", "--routines", "--events", "--all-databases"), new(strings.Builder)
			dump.Stderr = complaints
			text, err := dump.Output()
			require.NoError(t, err, "%s", complaints)
			assert.Empty(t, strings.TrimPrefix(complaints.String(), "mysqldump: [Warning] Using a password on the command line interface can be insecure.\n"))
			load.Stdin = bytes.NewReader(text)
			output(t, load)
			for _, query := range []string{
				"SELECT * FROM orders ORDER BY id", "SELECT * FROM odd", "SELECT * FROM totals", "SELECT who FROM names ORDER BY who", "CALL was()",
				"SHOW CREATE TABLE orders", "SHOW CREATE TABLE odd", "SHOW TBLPROPERTIES orders", "SHOW TBLPROPERTIES odd",
				"SELECT trigger_name, definer FROM information_schema.triggers",
				"SELECT table_name, security_type, definer FROM information_schema.views WHERE table_schema = 'test' ORDER BY 1",
			} {
				want := from.root.Rows(query)
				assert.NotEmpty(t, want, query)
				assert.Equal(t, want, to.root.Rows(query), query)
			}
		})
	}
}

func TestJDBC(t *testing.T) {
	if _, err := os.Stat(debianJDBC); err != nil {
		servertest.Missing(t, "libmariadb-java")
	}
	url := fmt.Sprintf("jdbc:mariadb://%s/test?user=root&password=%s&useServerPrepStmts=true&useSsl=true&trustServerCertificate=true",
		startShop(t).Addr, servertest.Password)
	assertLines(t, command(t, servertest.Program(t, "java"), "-cp", debianJDBC, "testdata/clients/Jdbc.java", url),
		"information_schema mysql test", "customers orders", "id INT customer INT total DECIMAL placed DATETIME", "id", "customers customer", "id",
		"3", "100.00 2029-12-24 10:00:00.0", "7.25 2029-12-30 01:02:03.5")
}

func TestSQLAlchemy(t *testing.T) {
	needs(t, "python3-sqlalchemy with python3-pymysql", debianPython, "-c", "import sqlalchemy, pymysql")
	url := fmt.Sprintf("mysql+pymysql://root:%s@%s/test", servertest.Password, startShop(t).Addr)
	assertLines(t, command(t, debianPython, "testdata/clients/reflect.py", url),
		"customers orders totals", "id:INTEGER customer:INTEGER total:DECIMAL placed:DATETIME", "id customers.id", "3", "80.00", "150.00")
}

func TestODBC(t *testing.T) {
	needs(t, "python3-pyodbc with odbc-mariadb", debianPython, "-c", "import pyodbc; assert 'MariaDB Unicode' in pyodbc.drivers()")
	s := startShop(t)
	settings := fmt.Sprintf("DRIVER={MariaDB Unicode};SERVER=%s;PORT=%s;TCPIP=1;DATABASE=test;UID=root;PWD=%s", s.host, s.port, servertest.Password)
	assertLines(t, command(t, debianPython, "testdata/clients/odbc.py", settings),
		"customers orders", "id customer total placed", "id", "1", "True", "100.00 2029-12-24 10:00:00")
}

func TestNode(t *testing.T) {
	needs(t, "Node's mysql2", "node", "-e", "require('mysql2')")
	url := fmt.Sprintf("mysql://root:%s@%s/test", servertest.Password, startShop(t).Addr)
	assertLines(t, command(t, "node", "testdata/clients/mysql2.js", url),
		"3 1", `[{"id":1,"total":"100.00","placed":"2029-12-24 10:00:00.000"}]`, `[{"kept":null,"n":3}]`, `[{"kept":null,"db":"test"}]`)
}

func TestSysbench(t *testing.T) {
	path, s := servertest.Program(t, "sysbench"), startEmpty(t)
	sysbench := func(step string) {
		output(t, command(t, path, "oltp_read_write", "--mysql-host="+s.host, "--mysql-port="+s.port, "--mysql-user=root",
			"--mysql-password="+servertest.Password, "--mysql-db=test", "--table-size=1000", "--threads=4", "--events=200", "--time=0", step))
	}
	sysbench("prepare")
	const summary = "SELECT COUNT(*), SUM(k), SUM(CRC32(c)) FROM sbtest1"
	s.root.Run("SET @before = NOW(6)")
	before := s.root.Rows(summary)
	sysbench("run")
	assert.NotEqual(t, before, s.root.Rows(summary))
	assert.Equal(t, []string{"1000"}, s.root.Rows("SELECT COUNT(*) FROM sbtest1"))
	assert.Equal(t, before, s.root.Rows(summary+" FOR SYSTEM_TIME AS OF @before"))
}
