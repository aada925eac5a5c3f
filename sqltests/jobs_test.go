package sqltests

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
	"github.com/ebbdb/ebb/ttl"
)

// numbers is a query that gives the column n, from 1 up.
func numbers(count int) string {
	const digits = "(SELECT 0 d UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)"
	return fmt.Sprintf("(SELECT n FROM (SELECT 1 + a.d + 10*b.d + 100*c.d + 1000*e.d + 10000*f.d AS n FROM %s a, %[1]s b, %[1]s c, %[1]s e, %[1]s f) x WHERE n <= %d) y", digits, count)
}

func TestARowWhoseDateIsBeingMovedForwardStays(t *testing.T) {
	server := servertest.Start(t, servertest.Options{})
	root, user := server.Connect("root", "test"), server.Connect("root", "test")
	root.Run("CREATE TABLE t (id INT PRIMARY KEY, at DATETIME) DELETE ROWS 1 DAYS AFTER at", "INSERT INTO t VALUES (1, NOW()), (2, NOW()), (3, NOW())")
	user.Run("BEGIN", "UPDATE t SET at = '2031-01-01' WHERE id = 1", "SELECT * FROM t WHERE id = 2 FOR UPDATE")
	root.Run("CALL advance_clock('25 hours')")
	require.Equal(t, []string{"1", "2"}, root.Rows("SELECT id FROM t"))
	user.Run("COMMIT")
	root.Run("CALL advance_clock('1 minute')")
	require.Equal(t, []string{"1"}, root.Rows("SELECT id FROM t"))
}

func TestExpiryRacesWithUpdatesAndLosesNoRenewedRow(t *testing.T) {
	const rows = 300
	server := servertest.Start(t, servertest.Options{RealClock: true})
	root, user := server.Connect("root", "test"), server.Connect("root", "test")
	root.Run("CREATE TABLE t (id INT PRIMARY KEY, at DATETIME)", "INSERT INTO t SELECT n, '2020-01-01' FROM "+numbers(rows))
	var renewed []string
	var job sync.WaitGroup
	for id := 1; id <= rows; id++ {
		if id == 20 {
			job.Go(func() {
				assert.Zero(t, root.Fails("ALTER TABLE t DELETE ROWS 1 DAYS AFTER at"))
				assert.Zero(t, root.Fails("CALL run_maintenance('test.t')"))
			})
		}
		user.Run(fmt.Sprint("UPDATE t SET at = NOW() WHERE id = ", id))
		if user.Rows("SELECT ROW_COUNT()")[0] == "1" {
			renewed = append(renewed, fmt.Sprint(id))
		}
	}
	job.Wait()
	require.Equal(t, renewed, root.Rows("SELECT id FROM t"))
}

func TestAReaderThatStaysOpenThroughAVacuumGetsAllItsRowsOrAnError(t *testing.T) {
	const rows = 50000
	server := servertest.Start(t, servertest.Options{})
	root, reader, idle := server.Connect("root", "test"), server.Connect("root", "test"), server.Connect("root", "test")
	root.Run("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(30))", "INSERT INTO t SELECT n, CONCAT('doomed-', n) FROM "+numbers(rows), "OPTIMIZE t")
	idle.Run("BEGIN", "SELECT COUNT(*) FROM t")
	// The padding fills the socket, so the server is still reading when the files go.
	open, err := reader.QueryContext(t.Context(), "SELECT v, REPEAT('x', 1000) FROM t") //nolint:rowserrcheck // Read checks it.
	root.Run("DELETE FROM t", "CALL advance_clock('15 days')")
	require.Empty(t, filesHolding(t, server, "doomed-"))
	if got, err := servertest.Read(open, err); err == nil {
		require.Len(t, got.Rows, rows)
	}
	require.Equal(t, 50001, idle.Fails("SELECT COUNT(*) FROM t"))
}

func TestStorageFiguresAddUpToTheFilesAsAQuarterAges(t *testing.T) {
	server := servertest.Start(t, servertest.Options{})
	root := server.Connect("root", "test")
	root.Run("CREATE TABLE t (id INT PRIMARY KEY, v CHAR(32))", "INSERT INTO t SELECT n, MD5(n) FROM "+numbers(40000),
		"OPTIMIZE t", "DELETE FROM t WHERE id % 4 = 0", "CALL advance_clock('2 hours')")
	for day := 1; day <= 15; day++ {
		want := "30000 | 0 | 0"
		if day <= 7 {
			want = "30000 | 10000 | 0"
		} else if day <= 14 {
			want = "30000 | 0 | 10000"
		}
		require.Equal(t, []string{want}, root.Rows("SELECT total_rows, time_travel_rows, fail_safe_rows FROM information_schema.TABLE_STORAGE"), "day %d", day)
		var onDisk, reported float64
		eachFile(t, server.FS, server.Dir, func(path string, data []byte) {
			if strings.HasSuffix(path, ".parquet") {
				onDisk += float64(len(data))
			}
		})
		require.NoError(t, root.QueryRowContext(t.Context(),
			"SELECT total_physical_bytes + fail_safe_physical_bytes FROM information_schema.TABLE_STORAGE").Scan(&reported))
		require.InEpsilon(t, onDisk, reported, 0.01, "day %d", day)
		root.Run("CALL advance_clock('1 day')")
	}
	const longTerm = "SELECT long_term_logical_bytes > 0, active_logical_bytes > 0 FROM information_schema.TABLE_STORAGE"
	require.Equal(t, []string{"0 | 1"}, root.Rows(longTerm))
	root.Run("CALL advance_clock('76 days')")
	require.Equal(t, []string{"1 | 0"}, root.Rows(longTerm))
}

func TestAnAlertPostsEachChangeInOrderThroughFailuresAndARestart(t *testing.T) {
	var down, stalls atomic.Bool
	posted := make(chan string, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var n ttl.Notification
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&n))
		switch {
		case stalls.Swap(false):
			<-r.Context().Done() // until the server gives up
		case down.Load():
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			posted <- n.Alert + " " + n.State
		}
	}))
	defer hook.Close()
	t.Parallel()
	server := servertest.Start(t, servertest.Options{})
	root := server.Connect("root", "test")
	down.Store(true)
	stalls.Store(true)
	root.Run("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1)",
		"CREATE ALERT any_rows EVERY 1 MINUTES IF EXISTS (SELECT * FROM t) NOTIFY '"+hook.URL+"'",
		"CALL advance_clock('2 minutes')", "DELETE FROM t", "CALL advance_clock('2 minutes')")
	require.Equal(t, []string{"OK | NULL"}, root.Rows("SELECT state, last_notified FROM system.alerts"))
	server.Restart()
	down.Store(false)
	server.Connect("root", "test").Run("CALL advance_clock('10 minutes')")
	require.Len(t, posted, 2)
	require.Equal(t, []string{"any_rows TRIGGERED", "any_rows OK"}, []string{<-posted, <-posted})
}
