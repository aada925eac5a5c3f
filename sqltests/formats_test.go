package sqltests

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
	"github.com/ebbdb/ebb/storage"
)

var makeFolder = flag.Bool("make-folder", false, "write testdata/formats/N.zip for this build's format")

func TestOldFolders(t *testing.T) {
	fresh := servertest.Start(t, servertest.Options{Compressed: true})
	var format struct{ Version int }
	eachFile(t, fresh.FS, fresh.Dir+"/FORMAT", func(_ string, data []byte) { require.NoError(t, json.Unmarshal(data, &format)) })
	current := fmt.Sprintf("testdata/formats/%d.zip", format.Version)
	if *makeFolder {
		playFile(t, fresh, "testdata/formats/make.sql")
		require.False(t, t.Failed())
		require.NoError(t, os.WriteFile(current, zipped(t, fresh), 0o644))
	}
	require.FileExists(t, current, "a new format needs its folder: see testdata/README.md")

	paths, err := filepath.Glob("testdata/formats/*.zip")
	require.NoError(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			folder, err := zip.OpenReader(path)
			require.NoError(t, err)
			defer func() { require.NoError(t, folder.Close()) }()
			old := servertest.Start(t, servertest.Options{
				OnDisk: true, Compressed: true, Prepare: func(into storage.Options) error { return os.CopyFS(into.Dir, folder) },
			})
			require.NoError(t, old.Store().Check(t.Context()))
			playFile(t, old, "testdata/formats/answers.sql")
		})
	}
}

// zipped returns the folder as a power cut would leave it, so that the next start must replay its log.
func zipped(t *testing.T, server *servertest.Server) []byte {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	eachFile(t, server.FS.(*vfs.MemFS).CrashClone(vfs.CrashCloneCfg{}), server.Dir, func(path string, data []byte) {
		file, err := archive.Create(strings.TrimPrefix(path, server.Dir+"/"))
		require.NoError(t, err)
		_, err = file.Write(data)
		require.NoError(t, err)
	})
	require.NoError(t, archive.Close())
	return packed.Bytes()
}
