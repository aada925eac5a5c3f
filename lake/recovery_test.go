package lake_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/backup"
	"github.com/ebbdb/ebb/objects"
	"github.com/ebbdb/ebb/objects/objectstest"
	"github.com/ebbdb/ebb/server/servertest"
	"github.com/ebbdb/ebb/storage"
)

// churn leaves a publication with everything to do: new files, new deletions, and old snapshots to remove.
func (w *watched) churn(round int64) {
	w.change(fmt.Sprintf("INSERT INTO t VALUES (%d, 'new'), (%d, 'new')", 100+2*round, 101+2*round))
	w.Run("CALL advance_clock('35 minutes')")
	w.change(fmt.Sprintf("UPDATE t SET v = 'round%d' WHERE id IN (%d, %d)", round, 1+round%40, 100+2*round))
}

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

func TestMovedFolderStartsAnew(t *testing.T) {
	w := watch(start(t, servertest.Options{}), "1 days")
	w.commit()
	w.change("DELETE FROM t WHERE id = 1")
	w.commit()
	w.FS = w.FS.(*vfs.MemFS).CrashClone(vfs.CrashCloneCfg{})
	require.NoError(t, w.FS.Rename(w.Dir, "/moved"))
	w.Dir = "/moved"
	w.Restart()
	w.reconnect()
	w.commit()
	require.Equal(t, []int64{2}, w.current())
}

func TestRestoredBackupStartsAnew(t *testing.T) {
	w, ctx := watch(start(t, servertest.Options{}), "1 days"), t.Context()
	w.commit()
	w.change("DELETE FROM t WHERE id = 1")
	w.commit()
	where, err := objects.NewFolder(vfs.NewMem(), "/backups")
	require.NoError(t, err)
	quietly := func(_, _ int64) {}
	_, err = backup.Take(ctx, backup.FromServer(w.Conn.Conn), where, quietly)
	require.NoError(t, err)
	taken, err := backup.Find(ctx, where, "")
	require.NoError(t, err)
	w.site = start(t, servertest.Options{Prepare: func(into storage.Options) error { return taken.Restore(ctx, where, into, quietly) }})
	w.commit()
	require.Equal(t, []int64{2}, w.current())
	w.requireNoLitter()
}
