package lake_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/objects"
	"github.com/ebbdb/ebb/objects/objectstest"
	"github.com/ebbdb/ebb/server/servertest"
)

// watched is a published table t, with the rows that each of its versions had.
type watched struct {
	*site
	home string
	had  map[int64][]string
}

func watch(s *site, window string) *watched {
	s.Run("CREATE TABLE t (id BIGINT PRIMARY KEY, v TEXT) USING DELTA TBLPROPERTIES ('publish.formats' = 'iceberg', " +
		"'delta.deletedFileRetentionDuration' = 'interval " + window + "')")
	w := &watched{site: s, home: s.home("t"), had: map[int64][]string{}}
	w.change("INSERT INTO t SELECT n, CONCAT('first', n) FROM " + thousand + " r WHERE n <= 40")
	return w
}

func (w *watched) change(statements ...string) {
	w.t.Helper()
	for _, statement := range statements {
		w.Run(statement)
		w.had[w.version("t")] = w.sorted("SELECT * FROM t")
	}
}

// whole checks that each snapshot has the rows of one version, and returns each format's versions.
func (w *watched) whole() (versions [2][]int64) {
	w.t.Helper()
	for format, snapshots := range [][]shown{w.deltaSnapshots(w.home), w.icebergSnapshots(w.home)} {
		for _, snapshot := range snapshots {
			require.Equal(w.t, w.had[snapshot.version], snapshot.rows, "version %d", snapshot.version)
			versions[format] = append(versions[format], snapshot.version)
		}
	}
	return versions
}

// current also checks that both formats end with the present.
func (w *watched) current() []int64 {
	w.t.Helper()
	versions := w.whole()
	for _, list := range versions {
		require.NotEmpty(w.t, list)
		require.Equal(w.t, w.sorted("SELECT * FROM t"), w.had[list[len(list)-1]])
	}
	return slices.Compact(versions[0])
}

// churn leaves a publication with everything to do: new files, new deletions, and old snapshots to remove.
func (w *watched) churn(round int64) {
	w.change(fmt.Sprintf("INSERT INTO t VALUES (%d, 'new'), (%d, 'new')", 100+2*round, 101+2*round))
	w.Run("CALL advance_clock('35 minutes')")
	w.change(fmt.Sprintf("UPDATE t SET v = 'round%d' WHERE id IN (%d, %d)", round, 1+round%40, 100+2*round))
}

const maintain = "CALL run_maintenance('test.t')"

func TestCrashAtEachStep(t *testing.T) {
	for name, statement := range map[string]string{"publish": "DO 0", "withdraw": "ALTER TABLE t UNSET TBLPROPERTIES ('publish.formats')"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := watch(start(t, servertest.Options{}), "30 minutes")
			for n, early := int64(1), true; early; n++ {
				w.churn(n)
				w.change(statement)
				early = w.CrashDuring(n, func() { w.Run(maintain) })
				w.reconnect()
				w.whole()
				if name == "withdraw" && n%2 == 0 {
					w.Run(maintain)
					require.Empty(t, w.objects(w.home), "crash at %d", n)
				}
				w.change("ALTER TABLE t SET " + both)
				w.Run(maintain)
				w.current()
			}
			w.Run("CALL advance_clock('9 days')")
			require.Len(t, w.current(), 1)
			w.requireNoLitter()
			require.Empty(t, w.failures())
		})
	}
}

// requireNoLitter needs a table with one snapshot and no deleted row.
func (w *watched) requireNoLitter() {
	w.t.Helper()
	files := len(w.objects(w.home + "data/"))
	assert.Equal(w.t, w.detail("t", "numFiles"), fmt.Sprint(files))
	assert.Len(w.t, w.objects(w.home+"_delta_log/"), 3)
	for prefix, count := range map[string]int{"snap-": 1, "data-": 1, "positions-": 0, "v": 2, ".": 0} {
		assert.Len(w.t, w.objects(w.home+"metadata/"+prefix), count, prefix)
	}
	assert.Empty(w.t, w.objects(w.home+"deletion_vector"))
	assert.LessOrEqual(w.t, len(w.objects(w.home+"_ebb/")), 4)
}

// TestOutageAtEachStep has S3 refuse every request from the n-th on. That one is done all the same if n is odd.
func TestOutageAtEachStep(t *testing.T) {
	seaweed, err := url.Parse(objectstest.Start(t).Endpoint)
	require.NoError(t, err)
	var left atomic.Int64
	var lands atomic.Bool
	left.Store(1 << 60)
	proxy := httputil.NewSingleHostReverseProxy(seaweed)
	gate := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Data files go up by themselves, and storage's own tests cut those off.
		if !strings.Contains(r.URL.String(), "lake") && !r.URL.Query().Has("delete") || strings.Contains(r.URL.Path, "/data/") {
			proxy.ServeHTTP(w, r)
			return
		}
		n := left.Add(-1)
		if n > 0 {
			proxy.ServeHTTP(w, r)
			return
		} else if n == 0 && lands.Load() {
			proxy.ServeHTTP(httptest.NewRecorder(), r)
		}
		http.Error(w, "closed", http.StatusForbidden)
	}))
	t.Cleanup(gate.Close)
	t.Setenv("AWS_ENDPOINT_URL_S3", gate.URL)
	w := watch(start(t, servertest.Options{ObjectStore: "s3://" + objectstest.Bucket + "/outage"}), "30 minutes")
	for n := int64(1); ; n++ {
		w.churn(n)
		left.Store(n)
		lands.Store(n%2 == 1)
		_, err := w.Try(maintain)
		left.Store(1 << 60)
		if w.whole(); err == nil {
			require.Greater(t, n, int64(15))
			break
		}
		require.GreaterOrEqual(t, len(w.failures()), int(n))
		w.commit()
		w.current()
	}
	w.Run("CALL advance_clock('9 days')")
	w.requireNoLitter()
}

func TestPastStaysWholeInsideTheWindow(t *testing.T) {
	w := watch(start(t, servertest.Options{}), "2 days")
	w.commit()
	var versions []int64
	for round := range int64(70) {
		w.change(fmt.Sprintf("UPDATE t SET v = 'round%d' WHERE id = %d", round, 1+round%20))
		w.Run("CALL advance_clock('7 hours')")
		if versions = append(versions, w.version("t")); round%9 == 8 {
			w.Restart()
			w.reconnect()
		}
		// The window holds the last six commits, and the state before them.
		if round >= 7 {
			require.Equal(t, versions[round-6:], w.current())
		}
	}
}

// holds searches all that is published, and the manifests once they are unpacked, for a text and for a number.
func (w *watched) holds(text string, number int64) bool {
	raw := binary.LittleEndian.AppendUint64(nil, uint64(number))
	for _, name := range w.objects(w.home) {
		data := w.object(w.home + name)
		if strings.HasPrefix(name, "metadata/snap-") {
			for _, e := range w.manifestEntries(w.home+name, false) {
				data = append(data, e.DataFile().UpperBoundValues()[1]...)
			}
		}
		if bytes.Contains(data, []byte(text)) || bytes.Contains(data, raw) || bytes.Contains(data, fmt.Append(nil, number)) {
			return true
		}
	}
	return false
}

func TestErasureCoversMetadata(t *testing.T) {
	const number = 4111111111111111
	for name, statements := range map[string][]string{
		"erase":    {"ERASE FROM t WHERE v = 'secret'"},
		"delete":   {"DELETE FROM t WHERE v = 'secret'", "CALL advance_clock('8 days')", "CALL advance_clock('1 hour')"},
		"policy":   {"ALTER TABLE t ADD at DATE", "ALTER TABLE t DELETE ROWS 1 DAYS AFTER at", "DELETE FROM t WHERE v = 'secret'", "CALL advance_clock('25 hours')"},
		"truncate": {"TRUNCATE t", "CALL advance_clock('8 days')", "CALL advance_clock('1 hour')"},
		"drop":     {"DROP DATABASE test", "CALL advance_clock('8 days')", "CALL advance_clock('1 hour')"},
	} {
		t.Run(name, func(t *testing.T) {
			w := watch(start(t, servertest.Options{}), "1 days")
			w.commit(fmt.Sprintf("INSERT INTO t VALUES (%d, 'secret')", number))
			w.commit("OPTIMIZE t", "DELETE FROM t WHERE id = 1")
			require.True(t, w.holds("secret", -1<<40))
			require.True(t, w.holds("no such text", number))
			w.Run(statements...)
			require.False(t, w.holds("secret", number))
			require.Empty(t, w.failures())
		})
	}
}

func TestFormatsComeAndGo(t *testing.T) {
	w := watch(start(t, servertest.Options{}), "1 days")
	w.commit()
	w.change("DELETE FROM t WHERE id = 1")
	w.commit()
	w.commit("ALTER TABLE t SET TBLPROPERTIES ('publish.formats' = 'iceberg')")
	require.Equal(t, [2][]int64{nil, {1, 2}}, w.whole())
	require.Empty(t, w.objects(w.home+"_delta_log/"))
	w.change("ALTER TABLE t SET " + both)
	w.commit()
	require.Equal(t, [2][]int64{{4}, {1, 2}}, w.whole())

	w.commit("DROP TABLE t")
	require.Equal(t, len(w.objects(w.home+"data/")), len(w.objects(w.home)), "only data files are left")
	w.change("UNDROP TABLE t")
	w.commit()
	require.Len(t, w.current(), 1)

	w.commit("ALTER TABLE t UNSET TBLPROPERTIES ('publish.formats')")
	require.Empty(t, w.objects(w.home))
	require.Len(t, w.Rows("SELECT * FROM t"), 39)
}

// Trino's and Spark's answers depend on this, and neither runs in CI.
func TestOtherEnginesSeeNoPageIndex(t *testing.T) {
	w := watch(start(t, servertest.Options{}), "1 days")
	w.commit()
	data := w.object(w.home + "data/" + w.objects(w.home + "data/")[0])
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	require.NotEmpty(t, file.Metadata().RowGroups[0].Columns)
	for _, c := range file.Metadata().RowGroups[0].Columns {
		require.Zero(t, c.ColumnIndexOffset)
	}
}

func TestDamagedLedgerStartsAnew(t *testing.T) {
	w := watch(start(t, servertest.Options{}), "1 days")
	w.commit()
	for _, name := range w.objects(w.home + "_ebb/") {
		require.NoError(t, objects.Write(t.Context(), w.Store().Objects(), w.home+"_ebb/"+name, []byte("{")))
	}
	w.change("DELETE FROM t WHERE id = 1")
	w.Restart()
	w.reconnect()
	w.commit()
	require.Equal(t, []int64{2}, w.current())
}

func TestIdleTableCostsNothing(t *testing.T) {
	const publications = "SELECT COUNT(*) FROM system.storage.predictive_optimization_operations_history WHERE operation_type = 'PUBLISH'"
	w := watch(start(t, servertest.Options{}), "1 days")
	w.commit()
	before := w.objects(w.home)
	w.Restart()
	w.reconnect()
	w.Run("CALL advance_clock('30 days')", maintain)
	require.Equal(t, before, w.objects(w.home))
	require.Equal(t, []string{"1"}, w.Rows(publications))
}

func TestRealClockPublishesByItself(t *testing.T) {
	s := start(t, servertest.Options{RealClock: true})
	s.Run("CREATE TABLE t USING ICEBERG AS SELECT 1 AS id, 'one' AS v")
	require.Eventually(t, func() bool { return s.detail("t", "publishedVersion") == "0" }, time.Minute, 20*time.Millisecond)
	require.Equal(t, []shown{{0, []string{"1 | one"}}}, s.icebergSnapshots(s.home("t")))
}

// BenchmarkPublish commits one row and publishes it, on a table that has so many snapshots already.
func BenchmarkPublish(b *testing.B) {
	for _, format := range []string{"delta", "iceberg"} {
		s, id := start(b, servertest.Options{}), 0
		s.Run("CREATE TABLE t (id BIGINT PRIMARY KEY, v TEXT) USING " + format)
		publish := func() {
			id++
			s.Run(fmt.Sprintf("INSERT INTO t VALUES (%d, 'row')", id), maintain)
		}
		for _, snapshots := range []int{100, 1000, 10_000} {
			for id < snapshots {
				publish()
			}
			b.Run(fmt.Sprint(format, "/", snapshots), func(b *testing.B) {
				for b.Loop() {
					publish()
				}
			})
		}
	}
}
