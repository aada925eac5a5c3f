package storage

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

var ordersSchema = &Schema{
	Columns: []Column{
		{ID: 1, Type: Type{Kind: Int}}, {ID: 2, Type: Type{Kind: Int}}, {ID: 3, Type: Type{Kind: Text}}, {ID: 4, Type: Type{Kind: Text}},
		{ID: 5, Type: Type{Kind: Decimal, Precision: 10, Scale: 2}}, {ID: 6, Type: Type{Kind: Timestamp}}, {ID: 7, Type: Type{Kind: Text}},
	},
	Key:     []KeyPart{{Column: 1}},
	Indexes: []Index{{Parts: []KeyPart{{Column: 2}}}},
}

const benchmarkRows = 2_000_000

func loadOrders(b *testing.B) (*Store, *Table) {
	b.Helper()
	s, err := Open(Options{Dir: b.TempDir()})
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, s.Close()) })
	r, words := rand.New(rand.NewPCG(1, 2)), make([]string, 100_000)
	for i := range words {
		words[i] = fmt.Sprintf("%x %x", r.Uint32(), r.Uint32())
	}
	tx := s.Begin()
	w, row := tx.CreateTable(ordersSchema), make(Row, len(ordersSchema.Columns))
	for id := range int64(benchmarkRows) {
		row[0].Int, row[1].Int, row[4].Int, row[5].Int = id, r.Int64N(100_000), r.Int64N(100_000), (id*15+r.Int64N(15))*1e6
		row[2].Text, row[3].Text, row[6].Text = words[r.IntN(20)], words[r.IntN(5)], words[r.IntN(len(words))]
		if err := w.Insert(b.Context(), row); err != nil {
			b.Fatal(err)
		}
	}
	_, err = tx.Commit(Author{})
	require.NoError(b, err)
	return s, w.Table()
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		_, table := loadOrders(b)
		b.ReportMetric(float64(table.Stats().Bytes)/benchmarkRows, "disk-bytes/row")
	}
}

func BenchmarkReadByKey(b *testing.B) {
	s, table := loadOrders(b)
	r := rand.New(rand.NewPCG(3, 4))
	for b.Loop() {
		tx, id := s.Begin(), r.Int64N(benchmarkRows)
		view, err := tx.Read(table, ordersSchema)
		if err != nil || !view.Cursor(b.Context(), between(id, id)).Next() {
			b.Fatal("no row", id, err)
		}
		tx.Rollback()
	}
}

func BenchmarkUpdateByKey(b *testing.B) {
	s, table := loadOrders(b)
	b.SetParallelism(8)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			id := rand.Int64N(benchmarkRows)
			err := try(b.Context(), s, table, func(w *Writer) error {
				rows := w.Locking(Locking{Mode: Exclusive}).Cursor(b.Context(), between(id, id))
				rows.Next()
				return w.Update(b.Context(), rows.Row(), rows.Row())
			})
			if err != nil {
				b.Error(err)
			}
		}
	})
}
