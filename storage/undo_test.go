package storage

import (
	"maps"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"
)

type modelErasure struct {
	table TableID
	at    Time
	ids   []int64
}

// versions returns a table's versions as they are once the commits up to a time are made.
func (w *workload) versions(table TableID, until Time) (versions []modelVersion) {
	for _, version := range w.past[table] {
		if version.at > until {
			break
		}
		version.modelTable = version.clone()
		for _, e := range w.erased {
			if e.table == table && version.at < e.at && e.at <= until {
				maps.DeleteFunc(version.rows, func(id int64, _ modelRow) bool { return slices.Contains(e.ids, id) })
			}
		}
		versions = append(versions, version)
	}
	return versions
}

// anyMoment picks a time that has not been given up to erasure.
func (w *workload) anyMoment(table TableID) (at Time, then modelTable) {
	versions := w.versions(table, Forever)
	at = max(versions[w.random.IntN(len(versions))].at, w.horizons[table])
	for _, version := range versions {
		if version.at <= at {
			then = version.modelTable
		}
	}
	return at, then
}

func (w *workload) restore(tx *Tx, drafts draft) {
	writer, now := w.begin(tx, drafts)
	at, then := w.anyMoment(writer.Table().ID())
	require.NoError(w.t, writer.Restore(w.t.Context(), then.schema, at))
	for id, row := range then.rows {
		if now.rows[id].start != row.start {
			then.rows[id] = modelRow{row.cells, Forever}
		}
	}
	drafts[writer] = then
}

func (w *workload) clone(tx *Tx, drafts draft) {
	if len(w.tables) >= 5 {
		return
	}
	source := w.anyTable()
	at, then := w.anyMoment(source.ID())
	writer := tx.CreateTable(then.schema)
	require.NoError(w.t, writer.CopyFrom(w.t.Context(), source, then.schema, at))
	for id, row := range then.rows {
		then.rows[id] = modelRow{row.cells, Forever}
	}
	drafts[writer] = then
}

func (w *workload) erase() {
	table := w.anyTable()
	_, then := w.anyMoment(table.ID())
	ids, wanted := slices.DeleteFunc(then.ids(), func(int64) bool { return w.random.IntN(3) > 0 }), roaring64.New()
	for _, id := range ids {
		wanted.Add(uint64(id))
	}
	tx := w.store.Begin()
	defer tx.Rollback()
	writer, err := tx.Write(w.t.Context(), table)
	require.NoError(w.t, err)
	writer.SetOperation("ERASE")
	found, err := writer.Erase(w.t.Context(), wanted)
	require.NoError(w.t, err)
	require.Equal(w.t, wanted.ToArray(), found.ToArray())
	if w.random.IntN(4) == 0 {
		return
	}
	at := w.commit(tx)
	versions := w.past[table.ID()]
	now := versions[len(versions)-1].clone()
	maps.DeleteFunc(now.rows, func(id int64, _ modelRow) bool { return slices.Contains(ids, id) })
	w.past[table.ID()] = append(versions, modelVersion{at, now})
	w.erased = append(w.erased, modelErasure{table.ID(), at, ids})
}

func (w *workload) vacuum() {
	table := w.anyTable()
	horizon, _ := w.anyMoment(table.ID())
	w.horizons[table.ID()] = horizon
	due := Periods{{Last: horizon}}
	eraseDue(w.t, table, Erasure{Due: due, Urgent: due})
	eraseDue(w.t, table, Erasure{}) // for parts that borrow the files which the first pass let go of
	ended, err := table.Ended(due[0])
	require.NoError(w.t, err)
	require.Equal(w.t, Ended{First: Forever}, ended)
	require.False(w.t, table.HasLeftovers())
}

func eraseDue(t *testing.T, table *Table, erasure Erasure) {
	t.Helper()
	_, err := table.Purge(erasure)
	require.NoError(t, err)
	_, err = table.Vacuum(erasure)
	require.NoError(t, err)
	require.NoError(t, table.store.Scrub(t.Context(), 0))
}

func TestAReaderThatOutlastsAnErasureGetsAnErrorAndNoShorterAnswer(t *testing.T) {
	s := openStore(t, testOptions(vfs.NewMem()))
	table := createAccounts(t, s, 100)
	require.NoError(t, table.Seal())
	reader := s.Begin()
	defer reader.Rollback()
	view, err := reader.Read(table, accountsSchema)
	require.NoError(t, err)

	commit(t, s, table, func(w *Writer) error { return w.Delete(t.Context(), account(7, 0)) })
	due := Periods{{Last: s.Now()}}
	eraseDue(t, table, Erasure{Due: due, Urgent: due})

	rows := view.Cursor(t.Context(), Seek{Index: Primary})
	require.False(t, rows.Next())
	require.ErrorIs(t, rows.Err(), ErrHistoryGone)
	reader.EndStatement()
	_, err = reader.Read(table, accountsSchema)
	require.ErrorIs(t, err, ErrHistoryGone)
}
