package stream

import (
	"context"
	"slices"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// Position is how far a streaming table has come.
type Position struct {
	// Version is the last of its source's that it has taken.
	Version int64
	// Stopped says why it cannot go on, if it cannot. It holds no row's values.
	Stopped string
	// StopNumber is the number of that error, or 0.
	StopNumber int64
}

// The columns of storage.StreamsTable.
const (
	tableColumn = iota
	versionColumn
	stopNumberColumn
	stoppedColumn
	columns
)

var schema = storage.NumbersThenBytes(stoppedColumn, columns, storage.KeyPart{Column: tableColumn + 1})

// Positions keeps them in a table, so that each commits together with the rows that it stands for.
type Positions struct {
	store *storage.Store
	table *storage.Table
}

// OpenPositions makes the table if need be.
func OpenPositions(store *storage.Store) (Positions, error) {
	table, err := store.SystemTable(storage.StreamsTable, schema)
	return Positions{store, table}, err
}

func find(ctx context.Context, view *storage.View, id catalog.ID) (Position, storage.Row, error) {
	key := storage.Row{{Int: int64(id)}}
	rows := view.Cursor(ctx, storage.Seek{Index: storage.Primary, Ranges: []storage.Range{{Low: key, High: key}}})
	if !rows.Next() {
		return Position{}, nil, rows.Err()
	}
	row := slices.Clone(rows.Row())
	return Position{row[versionColumn].Int, row[stoppedColumn].Text, row[stopNumberColumn].Int}, row, nil
}

// Read returns the committed position.
func (p Positions) Read(ctx context.Context, id catalog.ID) (Position, error) {
	tx := p.store.Begin()
	defer tx.Rollback()
	view, err := tx.Read(p.table, schema)
	if err != nil {
		return Position{}, err
	}
	position, _, err := find(ctx, view, id)
	return position, err
}

// Change locks a position until tx ends, so that only one run of a stream is under way, and stores what change makes of it.
func (p Positions) Change(ctx context.Context, tx *storage.Tx, id catalog.ID, change func(*Position) error) error {
	w, err := tx.Write(ctx, p.table)
	if err != nil {
		return err
	}
	before, old, err := find(ctx, w.Locking(storage.Locking{Mode: storage.Exclusive}), id)
	if err != nil {
		return err
	}
	after := before
	if err := change(&after); err != nil || old != nil && after == before {
		return err
	}
	row := storage.Row{
		tableColumn: {Int: int64(id)}, versionColumn: {Int: after.Version}, stopNumberColumn: {Int: after.StopNumber}, stoppedColumn: {Text: after.Stopped},
	}
	if old == nil {
		return w.Insert(ctx, row)
	}
	return w.Update(ctx, old, row)
}
