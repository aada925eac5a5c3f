package storage

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/objects"
)

// Checksums keep damage from reaching a decoder, so these targets go around them.

var everyKind = newColumnSet([]Column{
	{ID: 1, Type: Type{Kind: Int}}, {ID: 2, Type: Type{Kind: Text}}, {ID: 3, Type: Type{Kind: Float}}, {ID: 4, Type: Type{Kind: Bytes}}, rowIDColumn, startColumn,
})

func FuzzFreshRows(f *testing.F) {
	f.Add([]byte{1, 14, 3, 'a', 'b', 0, 1, 1, 2})
	f.Add([]byte{1, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, data []byte) {
		first, second := newMemtable(everyKind), newMemtable(everyKind)
		if err := first.appendEncoded(data, 1); err != nil {
			require.ErrorIs(t, err, errBadRows)
			return
		}
		require.NoError(t, second.appendEncoded(first.encodeRows(nil), 1))
		require.Equal(t, first.encodeRows(nil), second.encodeRows(nil))
	})
}

// sampleCopy has fresh rows, deletions and a file.
func sampleCopy(f *testing.F) (log, parquet []byte, info fileInfo) {
	f.Helper()
	s, err := Open(Options{Dir: "db", FS: vfs.NewMem(), SimulatedStart: testStart, Uncompressed: true})
	require.NoError(f, err)
	tx := s.Begin()
	w := tx.CreateTable(accountsSchema)
	require.NoError(f, errors.Join(w.Insert(f.Context(), account(1, 5)), w.Insert(f.Context(), account(2, 6))))
	_, err = tx.Commit(Author{})
	require.NoError(f, errors.Join(err, w.Table().Seal()))
	require.NoError(f, try(f.Context(), s, w.Table(), func(w *Writer) error { return deposit(f.Context(), w, between(1, 1), 1) }))
	c, err := s.Copy()
	require.NoError(f, err)
	parquet = make([]byte, c.Files[0].Size)
	require.NoError(f, errors.Join(c.Files[0].Read(parquet, 0), s.Close()))
	return c.Log, parquet, c.Files[0].file.fileInfo
}

// FuzzLog reaches FORMAT, a backup's log, and each kind of entry.
func FuzzLog(f *testing.F) {
	log, parquet, _ := sampleCopy(f)
	f.Add(log)
	f.Add(log[:len(log)/2])
	f.Fuzz(func(t *testing.T, data []byte) {
		options := testOptions(vfs.NewMem())
		err := Rebuild(t.Context(), options, Source{
			Log: data, Locate: func(name string) string { return name },
			Open: func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(parquet)), nil },
		})
		if err == nil {
			var s *Store
			if s, err = Open(options); err == nil {
				require.NoError(t, s.Close())
			}
		}
		require.True(t, err == nil || !bytes.Equal(data, log), err)
	})
}

func FuzzParquet(f *testing.F) {
	_, whole, info := sampleCopy(f)
	f.Add(whole)
	f.Add(whole[len(whole)/2:])
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := newStore(testOptions(vfs.NewMem()))
		require.NoError(t, err)
		defer func() { require.NoError(t, s.release()) }()
		info, summed := info, &summingWriter{to: io.Discard}
		_, err = summed.Write(data)
		require.NoError(t, errors.Join(err, objects.Write(t.Context(), s.data.local, info.name(), data)))
		info.Size, info.Sums = summed.size, summed.sums
		file := s.data.newFile(info)
		for _, leaf := range file.leaves {
			if _, err := file.leafBlock(leaf, 0); err != nil {
				require.ErrorContains(t, err, file.path())
				require.NotEqual(t, whole, data)
			}
		}
	})
}
