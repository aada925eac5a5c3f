package lake_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

const maintain = "CALL run_maintenance('test.t')"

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
	require.Len(t, w.objects(w.home), len(w.objects(w.home+"data/")), "only data files are left")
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

func TestSnapshotsAreWholeWhileOthersWrite(t *testing.T) {
	w := watch(start(t, servertest.Options{}), "1 days")
	var writers sync.WaitGroup
	for seed := range uint64(3) {
		c, random := w.Connect("root", "test"), rand.New(rand.NewPCG(seed, 1))
		writers.Go(func() {
			for i := range 150 {
				statement := fmt.Sprintf("UPDATE t SET v = '%d-%d' WHERE id %% 13 = %d", seed, i, random.IntN(13))
				if i%25 == 24 {
					statement = "OPTIMIZE t"
				} else if i%10 == 9 {
					statement = maintain
				}
				_, err := c.Try(statement)
				assert.NoError(t, err)
			}
		})
	}
	writers.Wait()
	w.Run(maintain)
	for version := range w.version("t") + 1 {
		w.had[version] = w.sorted(fmt.Sprint("SELECT * FROM t VERSION AS OF ", version))
	}
	require.Greater(t, len(w.current()), 10)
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
		// Merging after each commit stands in for the background merges, which this pace would outrun.
		s, id := start(b, servertest.Options{SealEveryCommit: true}), 0
		s.Run("CREATE TABLE t (id BIGINT PRIMARY KEY, v TEXT) USING " + format)
		publish := func() {
			id++
			s.commit(fmt.Sprintf("INSERT INTO t VALUES (%d, 'row')", id))
		}
		for _, snapshots := range []int{100, 1000, 10_000} {
			b.Run(fmt.Sprint(format, "/", snapshots), func(b *testing.B) {
				for id < snapshots {
					publish()
				}
				for b.Loop() {
					publish()
				}
				found, err := s.Store().Objects().List(b.Context(), s.home("t"))
				require.NoError(b, err)
				var size int64
				for _, object := range found {
					size += object.Size
				}
				b.ReportMetric(float64(size)/1e6, "MB")
			})
		}
	}
}
