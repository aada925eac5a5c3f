package server_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

var tlsModes = []string{"false", "skip-verify"}

func TestLogin(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	s.Connect("root", "").Run(
		"CREATE USER sha IDENTIFIED BY 'secret', native IDENTIFIED WITH mysql_native_password BY 'secret', bare",
		"CREATE USER locked IDENTIFIED BY 'secret' ACCOUNT LOCK",
		"CREATE USER strict IDENTIFIED BY 'secret' REQUIRE SSL",
		"CREATE USER far@'10.0.0.0/8' IDENTIFIED BY 'secret', near@localhost IDENTIFIED BY 'secret', near IDENTIFIED BY 'other'",
		"CREATE ROLE a_role",
	)
	for _, mode := range tlsModes {
		s.Restart() // The first login after it sends the password itself, and later ones a scramble.
		for _, c := range []struct {
			user, password, database string
			want                     int
		}{
			{"sha", "wrong", "", 1045}, {"sha", "secret", "", 0}, {"sha", "secret", "", 0}, {"sha", "wrong", "", 1045}, {"sha", "", "", 1045},
			{"native", "secret", "", 0}, {"native", "wrong", "", 1045}, {"native", "", "", 1045},
			{"bare", "", "", 0}, {"bare", "any", "", 1045}, {"nobody", "secret", "", 1045}, {"nobody", "", "", 1045},
			{"locked", "secret", "", 3118}, {"locked", "wrong", "", 1045}, {"a_role", "", "", 3118},
			{"strict", "secret", "", map[string]int{"false": 1045}[mode]},
			{"far", "secret", "", 1045}, {"near", "secret", "", 0}, {"near", "other", "", 1045},
			{"sha", "secret", "test", 1044}, {"root", "secret", "nothing", 1049},
		} {
			config := s.Config(c.user, c.database)
			config.Passwd, config.TLSConfig = c.password, mode
			assert.Equal(t, c.want, servertest.ErrorNumber(s.Open(config).PingContext(t.Context())), "%v, TLS %s", c, mode)
		}
	}
}

func TestBinaryRowsEqualTextRows(t *testing.T) {
	c := servertest.Start(t, servertest.Options{}).Connect("root", "test")
	c.Run(`CREATE TABLE t (id INT PRIMARY KEY, a TINYINT, b SMALLINT UNSIGNED, c MEDIUMINT, d BIGINT UNSIGNED, e FLOAT, f DOUBLE,
		g DECIMAL(30, 3), h DATE, i DATETIME, j DATETIME(6), k TIME(6), l YEAR, m VARCHAR(9), n BLOB, o JSON, p ENUM('x', 'y'), q BIT(8))`)
	want := []any{
		1, -128, 65535, -8388608, uint64(18446744073709551615), 1.5, -0.125, "-123456789012345678901234567.890", "2030-02-03",
		"2030-02-03 00:00:00", "2030-02-03 04:05:06.000700", "-100:02:03.400000", 2030, "größe", []byte("\x00\xff"), `[1]`, "y",
	}
	c.Rows("INSERT INTO t VALUES ("+strings.Repeat("?, ", len(want))+"65)", want...)
	c.Rows("INSERT INTO t (id, a) VALUES (2, ?)", nil)
	want[14] = "\x00\xff"
	rows := []string{
		fmt.Sprintf(strings.Repeat("%v | ", len(want))+"A", want...),
		"2" + strings.Repeat(" | NULL", len(want)),
	}
	assert.Equal(t, rows, c.Rows("SELECT * FROM t ORDER BY id"))
	assert.Equal(t, rows, c.Rows("SELECT * FROM t WHERE id > ? ORDER BY id", 0))
}

func TestPacketSizes(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	c := s.Connect("root", "test")
	const fullPacket = 1<<24 - 1
	for _, length := range []int{fullPacket - 4, fullPacket + 1} { // The first fills a packet exactly.
		rows := c.Rows(fmt.Sprintf("SELECT '%s' AS a", strings.Repeat("x", length)))
		require.Len(t, rows, 1)
		assert.Len(t, rows[0], length)
	}

	config := s.Config("root", "test")
	config.MaxAllowedPacket = 4096 // so that the driver sends a long parameter in pieces
	assert.Equal(t, []string{"100000"}, s.ConnectWith(config).Rows("SELECT LENGTH(?)", bytes.Repeat([]byte("x"), 100_000)))

	c.Run("SET GLOBAL max_allowed_packet = 4096")
	defer c.Run("SET GLOBAL max_allowed_packet = 67108864")
	assert.Equal(t, 1153, s.Connect("root", "").Fails("SELECT '"+strings.Repeat("x", 5000)+"'"))
	assert.Equal(t, 1153, s.ConnectWith(config).Fails("SELECT LENGTH(?)", strings.Repeat("x", 100_000)))
}

func TestSeveralStatements(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	assert.Equal(t, 1064, s.Connect("root", "test").Fails("SELECT 1; SELECT 2"))

	config := s.Config("root", "test")
	config.MultiStatements = true
	c := s.ConnectWith(config)
	assert.Equal(t, 1062, c.Fails("CREATE TABLE t (a INT PRIMARY KEY); INSERT INTO t VALUES (1); INSERT INTO t VALUES (1); DROP TABLE t"))
	rows, err := c.QueryContext(t.Context(), "SELECT a FROM t; SELECT COUNT(*) FROM t@v0; ")
	require.NoError(t, err)
	defer rows.Close()
	var got []int
	for more := true; more; more = rows.NextResultSet() {
		for rows.Next() {
			got = append(got, 0)
			require.NoError(t, rows.Scan(&got[len(got)-1]))
		}
	}
	require.NoError(t, rows.Err())
	assert.Equal(t, []int{1, 0}, got)
}

func TestLoadDataLocal(t *testing.T) {
	c := servertest.Start(t, servertest.Options{}).Connect("root", "test")
	var lines strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&lines, "%d,name %d\n", i, i)
	}
	mysql.RegisterReaderHandler("rows", func() io.Reader { return strings.NewReader(lines.String()) })
	c.Run("CREATE TABLE t (id INT PRIMARY KEY, name TEXT)", "LOAD DATA LOCAL INFILE 'Reader::rows' INTO TABLE t FIELDS TERMINATED BY ','")
	assert.Equal(t, []string{"20000 | name 9999"}, c.Rows("SELECT COUNT(*), MAX(name) FROM t"))
}

func TestNoBackslashEscapes(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	config := s.Config("root", "")
	config.InterpolateParams = true
	c := s.ConnectWith(config)
	c.Run("SET sql_mode = 'no_backslash_escapes'")
	assert.Equal(t, []string{`a\n\ | it's \' fine`}, c.Rows(`SELECT 'a\n\', 'it''s \'' fine'`))
	assert.Equal(t, []string{`\' OR 1 --`}, c.Rows("SELECT CONCAT(?)", `\' OR 1 --`))
}

func TestKillAndDisconnect(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	root, victim := s.Connect("root", "test"), s.Connect("root", "test")
	root.Run("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)", "BEGIN", "DELETE FROM t")
	id := victim.Rows("SELECT CONNECTION_ID()")[0]
	failed := make(chan int)
	go func() { failed <- victim.Fails("UPDATE t SET id = 5") }()
	require.Eventually(t, func() bool {
		return strings.Contains(strings.Join(root.Rows("SHOW PROCESSLIST"), ""), "UPDATE t")
	}, time.Minute, time.Millisecond)
	root.Run("KILL QUERY " + id)
	assert.Equal(t, 1317, <-failed)

	root.Run("ROLLBACK")
	victim.Run("BEGIN", "INSERT INTO t VALUES (2)")
	root.Run("KILL "+id, "INSERT INTO t VALUES (2)")
	assert.Equal(t, -1, victim.Fails("SELECT 1"))

	db := s.Open(s.Config("root", "test"))
	_, err := db.ExecContext(t.Context(), "SET autocommit = 0")
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), "INSERT INTO t VALUES (3)")
	require.NoError(t, err)
	require.NoError(t, db.Close())
	root.Run("INSERT INTO t VALUES (3)")
}

func TestBadInputEndsOnlyItsConnection(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	for _, sent := range []string{"\x00\x00\x00\x01", "\x05\x00\x00\x01short", "\x01\x00\x00\x09x", "\x04\x00\x00\x01\x00\x08\x00\x00not TLS"} {
		socket, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.Addr)
		require.NoError(t, err)
		_, err = io.WriteString(socket, sent)
		require.NoError(t, err)
		answer, _ := io.ReadAll(socket) // A reset is as good an end as any.
		assert.NotContains(t, string(answer), "internal error")
		require.NoError(t, socket.Close())
	}
	c := s.Connect("root", "")
	assert.Equal(t, 1436, c.Fails("SELECT "+strings.Repeat("NOT ", 1_000_000)+"1"))
	assert.Equal(t, []string{"12000"}, c.Rows("SELECT 0"+strings.Repeat("|12000", 2000)))
}

func TestLatin1Client(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	config := s.Config("root", "test")
	config.Collation = "latin1_swedish_ci"
	c := s.ConnectWith(config)
	c.Run("CREATE TABLE t (a VARCHAR(9))", "INSERT INTO t VALUES ('caf\xe9')")
	assert.Equal(t, []string{"caf\xe9"}, c.Rows("SELECT a FROM t"))
	assert.Equal(t, []string{"café"}, s.Connect("root", "test").Rows("SELECT a FROM t"))
}

func BenchmarkRoundTrip(b *testing.B) {
	c := servertest.Start(b, servertest.Options{}).Connect("root", "test")
	for b.Loop() {
		require.NoError(b, c.PingContext(b.Context()))
	}
}
