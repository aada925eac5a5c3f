package sqltests

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

// filesHolding searches the data folder.
func filesHolding(t *testing.T, server *servertest.Server, text string) (found []string) {
	t.Helper()
	eachFile(t, server.FS, server.Dir, func(path string, data []byte) {
		if bytes.Contains(data, []byte(text)) {
			found = append(found, path)
		}
	})
	return found
}

// eachFile reads a file, or all that a folder holds. It skips what the server removes meanwhile.
func eachFile(t *testing.T, files vfs.FS, path string, visit func(path string, data []byte)) {
	t.Helper()
	file, err := files.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	require.NoError(t, err)
	defer func() { assert.NoError(t, file.Close()) }()
	info, err := file.Stat()
	require.NoError(t, err)
	if !info.IsDir() {
		data, err := io.ReadAll(file)
		require.NoError(t, err)
		visit(path, data)
		return
	}
	names, err := files.List(path)
	require.NoError(t, err)
	for _, name := range names {
		eachFile(t, files, files.PathJoin(path, name), visit)
	}
}
