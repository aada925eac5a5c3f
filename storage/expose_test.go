package storage

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/objects"
)

func plainly(Time) (Exposure, error) { return Exposure{}, nil }

// readImage reads one column as another engine would: from the files and their deletions alone.
func readImage(t *testing.T, s *Store, image *Image, column string) (values []parquet.Value) {
	t.Helper()
	for _, f := range image.Files {
		data, err := objects.Read(t.Context(), s.Objects(), f.Name)
		require.NoError(t, err)
		require.Len(t, data, int(f.Size))
		rows := parquet.NewReader(bytes.NewReader(data))
		leaf, found := rows.Schema().Lookup(column)
		for pos, row := uint32(0), make([]parquet.Row, 1); ; pos++ {
			if n, err := rows.ReadRows(row); n == 0 {
				require.ErrorIs(t, err, io.EOF)
				break
			} else if !f.Deleted.Contains(pos) && found {
				values = append(values, row[0][leaf.ColumnIndex].Clone())
			} else if !f.Deleted.Contains(pos) {
				values = append(values, parquet.NullValue())
			}
		}
	}
	return values
}

func TestImagesMatchTheModelForAsLongAsTheyAreHeld(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorkload(t, seed, testOptions(vfs.NewMem()))
			images := map[TableID][]*Image{}
			withdraw := func(_ context.Context, table *Table) error {
				held := table.Held()
				images[table.id] = slices.DeleteFunc(images[table.id], func(image *Image) bool {
					return slices.ContainsFunc(image.Files, func(f ImageFile) bool { return held[f.ID] })
				})
				return table.Release(table.doomedFiles())
			}
			compared := 0
			for step := range 100 {
				w.store.OnWithdraw(withdraw)
				w.step()
				table := w.anyTable()
				image, err := table.Image(t.Context(), plainly)
				require.NoError(t, err)
				w.store.OnWithdraw(withdraw)
				require.NoError(t, w.store.Scrub(t.Context(), 0))
				if images[table.id] = append(images[table.id], image); step%10 != 9 {
					continue
				}
				for _, image := range images[table.id] {
					compared += w.compareImage(table, image)
				}
			}
			require.Greater(t, compared, 100)
		})
	}
}

func (w *workload) compareImage(table *Table, image *Image) (rows int) {
	versions := slices.DeleteFunc(w.versions(table.id, Forever), func(v modelVersion) bool { return v.at > image.At })
	then := versions[len(versions)-1]
	require.Equal(w.t, then.at, image.LastCommit)
	ids := readImage(w.t, w.store, image, "row_id")
	require.Len(w.t, ids, len(then.rows))
	for _, c := range then.schema.Columns {
		for i, got := range readImage(w.t, w.store, image, columnName(c.ID)) {
			want := then.cell(ids[i].Int64(), c.ID)
			require.Equal(w.t, want.Null, got.IsNull())
			require.True(w.t, want.Null || bytes.Equal(parquetValue(got.Kind(), want).Bytes(), got.Bytes()), "%v is not %v", got, want)
		}
	}
	for _, f := range image.Files {
		require.True(w.t, strings.HasPrefix(f.Name, table.Home()+"/data/"), f.Name)
	}
	return len(ids)
}

func TestAnImageNeverHoldsHalfOfACommit(t *testing.T) {
	s := openStore(t, testOptions(vfs.NewMem()))
	table := createAccounts(t, s, 50)
	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	for writer := range int64(2) {
		writers.Go(func() {
			for i := int64(0); ctx.Err() == nil; i++ {
				from := writer*25 + i%24
				assert.NoError(t, try(t.Context(), s, table, func(w *Writer) error {
					if err := deposit(t.Context(), w, between(from, from), -i); err != nil {
						return err
					}
					return deposit(t.Context(), w, between(from+1, from+1), i)
				}))
			}
		})
	}
	defer writers.Wait()
	defer stop()
	for round := range int64(40) {
		twin := Twin{Column: 2, Name: "scaled", FieldID: 100, Recipe: fmt.Sprint(round / 10), Node: parquet.Int(64),
			Convert: func(v Value) parquet.Value { return parquet.Int64Value(v.Int*(round/10+1) + round/10) }}
		image, err := table.Image(t.Context(), func(Time) (Exposure, error) { return Exposure{Twins: []Twin{twin}}, nil })
		require.NoError(t, err)
		var sum int64
		values := readImage(t, s, image, "scaled")
		for _, v := range values {
			sum += v.Int64()
		}
		require.Len(t, values, 50)
		require.Equal(t, 50*(round/10), sum)
	}
}

func TestAnErasureFailsWhileAHeldFileHasTheRow(t *testing.T) {
	s, ctx := openStore(t, testOptions(vfs.NewMem())), t.Context()
	table := createAccounts(t, s, 10)
	image, err := table.Image(ctx, plainly)
	require.NoError(t, err)
	require.Equal(t, Bounds{0, 9}, image.Files[0].Bounds[1])
	commit(t, s, table, func(w *Writer) error {
		_, err := w.Erase(ctx, roaring64.BitmapOf(uint64(readImage(t, s, image, "row_id")[3].Int64())))
		return err
	})
	require.Equal(t, map[uint64]bool{image.Files[0].ID: true}, table.Held())
	require.ErrorContains(t, s.Scrub(ctx, 0), "still names files that must be erased")

	s.OnWithdraw(func(_ context.Context, t *Table) error { return t.Release(slices.Collect(maps.Keys(t.Held()))) })
	require.NoError(t, table.Conceal(ctx))
	require.NoError(t, s.Scrub(ctx, 0))
	require.False(t, table.Exposed())
	left, err := s.Objects().List(ctx, table.Home())
	require.NoError(t, err)
	require.Empty(t, left)
}
