package server_test

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server"
	"github.com/ebbdb/ebb/server/servertest"
)

// client is a connection whose socket the test holds too.
type client struct {
	*servertest.Conn
	socket net.Conn
	id     string
}

func dial(t *testing.T, s *servertest.Server, tlsMode string) *client {
	t.Helper()
	c, config := &client{}, s.Config("root", "test")
	config.TLSConfig = tlsMode
	config.DialFunc = func(ctx context.Context, network, address string) (_ net.Conn, err error) {
		c.socket, err = new(net.Dialer).DialContext(ctx, network, address)
		return c.socket, err
	}
	c.Conn = s.ConnectWith(config)
	c.id = c.Rows("SELECT CONNECTION_ID()")[0]
	return c
}

// awaitProcess waits until a connection's row of the process list is what is wanted; none for a connection that has ended.
func awaitProcess(t *testing.T, root *servertest.Conn, id string, command ...string) {
	t.Helper()
	require.Eventually(t, func() bool {
		return slices.Equal(command, root.Rows("SELECT command FROM information_schema.processlist WHERE id = "+id))
	}, time.Minute, 20*time.Millisecond)
}

func TestFailedLoginsAreLimited(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	s.Connect("root", "").Run("CREATE USER ada IDENTIFIED WITH mysql_native_password BY 'secret'")
	login := func(user, password string) int {
		config := s.Config(user, "")
		config.Passwd = password
		return servertest.ErrorNumber(s.Open(config).PingContext(t.Context()))
	}
	for _, last := range []int{0, 1129} { // A success starts the count again.
		for range server.FailuresPerUser - 1 + min(last, 1) {
			assert.Equal(t, 1045, login("ada", "wrong"))
		}
		assert.Equal(t, last, login("ada", servertest.Password))
	}
	here := netip.MustParseAddr("127.0.0.1")
	_, err := s.Running().Authenticate("ada", servertest.Password, here, true)
	assert.ErrorIs(t, err, server.ErrTooManyFailures, "HTTP shares the count")
	assert.Zero(t, login("root", servertest.Password))
	for i := range server.FailuresPerAddress {
		login(fmt.Sprint("nobody", i), "")
	}
	assert.Equal(t, 1129, login("root", servertest.Password))
}

func TestManyConnectionsLeaveNothingBehind(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	root := s.Connect("root", "test")
	root.Run("CREATE TABLE t (id INT PRIMARY KEY)", "CREATE USER ada IDENTIFIED BY 'secret'", "GRANT ALL ON test.* TO ada")
	before, db := runtime.NumGoroutine(), s.Open(s.Config("ada", "test"))
	var all []*sql.Conn
	for i := range 999 {
		c, err := db.Conn(t.Context())
		require.NoError(t, err)
		_, err = c.ExecContext(t.Context(), "INSERT INTO t VALUES (?)", i)
		require.NoError(t, err)
		all = append(all, c)
	}
	assert.Equal(t, 1040, servertest.ErrorNumber(db.PingContext(t.Context())))
	assert.Equal(t, []string{"999"}, s.Connect("root", "test").Rows("SELECT COUNT(*) FROM t"), "an administrator has one more place")
	for _, c := range all {
		require.NoError(t, c.Close())
	}
	require.NoError(t, db.Close())
	const slack = 10
	assert.Eventually(t, func() bool { return runtime.NumGoroutine() < before+slack }, time.Minute, 20*time.Millisecond)
}

func TestAVanishedClientsStatementEnds(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	root := s.Connect("root", "test")
	root.Run("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)", "SET innodb_lock_wait_timeout = 1")
	const digits = "(VALUES ROW(0), ROW(1), ROW(2), ROW(3), ROW(4), ROW(5), ROW(6), ROW(7), ROW(8), ROW(9))"
	endless := "SELECT COUNT(*) FROM " + digits + " d"
	for i := range 15 {
		endless += fmt.Sprint(", ", digits, " d", i)
	}
	for i, statement := range []string{"SELECT SLEEP(1000)", endless} {
		c := dial(t, s, tlsModes[i])
		c.Run("SET ebb_columnar = OFF", "SELECT SLEEP(0.7)", "BEGIN", "DELETE FROM t") // The first is watched, and goes on.
		failed := make(chan int)
		go func() { failed <- c.Fails(statement) }()
		awaitProcess(t, root, c.id, "Query")
		require.NoError(t, c.socket.Close())
		assert.Equal(t, -1, <-failed)
		awaitProcess(t, root, c.id)
		assert.Equal(t, []string{"1"}, root.Rows("SELECT id FROM t FOR UPDATE"))
	}
}

func TestAStalledClientIsDropped(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	root := s.Connect("root", "test")
	root.Run("CREATE TABLE t (id INT PRIMARY KEY)",
		"INSERT INTO t WITH RECURSIVE c (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 200) SELECT i FROM c")
	reader, loader := dial(t, s, "false"), dial(t, s, "false")
	reader.Run("SET net_write_timeout = 1", "BEGIN", "DELETE FROM t WHERE id = 1")
	rows, err := reader.QueryContext(t.Context(), "SELECT REPEAT('x', 500000) FROM t") // No buffer holds it.
	require.NoError(t, err)

	source, sink := io.Pipe()
	mysql.RegisterReaderHandler("stalls", func() io.Reader { return source })
	loader.Run("SET net_read_timeout = 1", "BEGIN", "DELETE FROM t WHERE id = 2")
	failed := make(chan int)
	go func() { failed <- loader.Fails("LOAD DATA LOCAL INFILE 'Reader::stalls' INTO TABLE t") }()

	awaitProcess(t, root, reader.id)
	awaitProcess(t, root, loader.id)
	require.NoError(t, sink.Close())
	assert.NotZero(t, <-failed)
	for rows.Next() {
	}
	assert.Error(t, rows.Err(), "a cut result must not look whole")
	assert.Equal(t, []string{"200"}, root.Rows("SELECT COUNT(*) FROM t FOR UPDATE NOWAIT"))
}

func TestPreparedStatementsAreLimited(t *testing.T) {
	c := servertest.Start(t, servertest.Options{}).Connect("root", "test")
	large := "SELECT LENGTH(\"" + strings.Repeat("x", 9<<20) + "\") AS n"
	c.Run("PREPARE a FROM '" + large + "'")
	held, err := c.PrepareContext(t.Context(), large)
	require.NoError(t, err)
	assert.Equal(t, 1461, c.Fails("SELECT ?", 1))
	assert.Equal(t, 1461, c.Fails("PREPARE b FROM 'SELECT 1'"))
	require.NoError(t, held.Close())
	c.Run("PREPARE b FROM '"+large+"'", "DEALLOCATE PREPARE a")
	assert.Equal(t, []string{"1"}, c.Rows("SELECT ?", 1))
}
