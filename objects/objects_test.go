package objects_test

import (
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/ebbdb/ebb/objects"
	"github.com/ebbdb/ebb/objects/objectstest"
)

func names(t *testing.T, s objects.Store, prefix string) (names []string) {
	t.Helper()
	found, err := s.List(t.Context(), prefix)
	require.NoError(t, err)
	for _, o := range found {
		names = append(names, o.Name)
	}
	return names
}

func behavesAsAStore(t *testing.T, location string) {
	t.Helper()
	ctx := t.Context()
	s, err := objects.Open(ctx, location)
	require.NoError(t, err)
	require.Empty(t, names(t, s, ""))
	for _, name := range []string{"a/b/2", "a/b/1", "a/b/10", "a/c", "ab", "a/c"} {
		require.NoError(t, objects.Write(ctx, s, name, []byte("of "+name)))
	}
	require.Equal(t, []string{"a/b/1", "a/b/10", "a/b/2", "a/c", "ab"}, names(t, s, ""))
	require.Equal(t, []string{"a/b/1", "a/b/10", "a/b/2", "a/c"}, names(t, s, "a/"))
	require.Equal(t, []string{"a/b/1", "a/b/10"}, names(t, s, "a/b/1"))
	require.NoError(t, s.Remove(ctx, "a/b/1", "a/c", "never/there"))
	data, err := objects.Read(ctx, s, "a/b/10")
	require.NoError(t, err)
	require.Equal(t, "of a/b/10", string(data))
	_, err = objects.Read(ctx, s, "a/c")
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.Equal(t, []string{"a/b/10", "a/b/2", "ab"}, names(t, s, ""))
}

func TestFolder(t *testing.T) { behavesAsAStore(t, t.TempDir()+"/new/folder") }

func TestBucket(t *testing.T) {
	server, ctx := objectstest.Start(t), t.Context()
	behavesAsAStore(t, "s3://ebb/plain/")
	b, err := objects.OpenBucket(ctx, "s3://ebb/more")
	require.NoError(t, err)

	t.Run("a listing and a removal of more than a page", func(t *testing.T) {
		var want []string
		var group errgroup.Group
		group.SetLimit(8)
		for i := range 1100 {
			name := fmt.Sprintf("many/%04d", i)
			want = append(want, name)
			group.Go(func() error { return objects.Write(ctx, b, name, []byte{1}) })
		}
		require.NoError(t, group.Wait())
		require.Equal(t, want, names(t, b, "many/"))
		require.NoError(t, b.Remove(ctx, want...))
		require.Empty(t, names(t, b, "many/"))
	})
	t.Run("of two updates at once, one fails", func(t *testing.T) {
		for _, rival := range []string{"first", "second"} {
			require.Error(t, b.Update(ctx, "owner", func([]byte) ([]byte, error) {
				return []byte("loser"), objects.Write(ctx, b, "owner", []byte(rival))
			}))
			data, err := b.ReadRange(ctx, "owner", 1, 100)
			require.NoError(t, err)
			require.Equal(t, rival[1:], string(data))
		}
	})
	t.Run("a versioned bucket keeps nothing that was removed", func(t *testing.T) {
		require.NoError(t, objects.Write(ctx, b, "old", []byte("from before versioning")))
		server.EnableVersioning(t)
		behavesAsAStore(t, "s3://ebb/versioned")
		require.Equal(t, []string{"versioned/a/b/10", "versioned/a/b/2", "versioned/ab"}, server.Versions(t, "versioned/"))
		require.NoError(t, b.Remove(ctx, "old"))
		require.Empty(t, server.Versions(t, "more/old"))
	})
}

func TestABadLocationIsRefused(t *testing.T) {
	for _, location := range []string{"", "s3:/bucket/prefix", "s3://", "gs://bucket", "s3:///prefix", "s3://key:secret@bucket", "s3://bucket/a/../b", "s3://bucket?region=x"} {
		_, err := objects.Open(t.Context(), location)
		require.ErrorContains(t, err, "is no location", location)
	}
}
