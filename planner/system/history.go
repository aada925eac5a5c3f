package system

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// History is DESCRIBE HISTORY of a table, under the name that the user gave.
func History(database, name string, def *catalog.Table) *Table {
	schema := Schema(database, name,
		Column{"version", Number}, Column{"timestamp", Timestamp}, Column{"userName", Word}, Column{"operation", Word},
		Column{"operationParameters", types.JSON}, Column{"operationMetrics", types.JSON}, Column{"readVersion", Number},
		Column{"isBlindAppend", types.Boolean}, Column{"userMetadata", Text}, Column{"state", Word})
	return NewTable(schema, func(r Reading, emit func(sql.Row) bool) error {
		stored := r.Store.Table(storage.TableID(def.ID))
		if stored == nil {
			return nil
		}
		retention, end := r.Retention(def, r.Now), storage.Forever
		if retention.Dropped != 0 {
			end = retention.Dropped
		}
		tx := r.Store.Begin()
		defer tx.Rollback()
		return tx.History(r, stored, func(c storage.Commit) bool {
			state := retention.StateOf(end)
			end = c.At
			row := r.historyRow(c, state)
			if !r.counts(def) {
				row[schema.IndexOfColName("operationMetrics")], row[schema.IndexOfColName("userMetadata")] = nil, nil
			}
			return (state != catalog.Erased || c.At > r.Now.Add(-catalog.HistoryKept)) && emit(row)
		})
	})
}

func (r Reading) historyRow(c storage.Commit, state catalog.State) sql.Row {
	var readVersion any
	if c.ReadVersion >= 0 {
		readVersion = c.ReadVersion
	}
	return sql.Row{
		c.Version, r.Time(c.At), c.Author.User, c.Operation,
		types.JSONDocument{Val: map[string]any{"statement": c.Statement}},
		types.JSONDocument{Val: map[string]any{"numInsertedRows": c.Inserted, "numUpdatedRows": c.Updated, "numDeletedRows": c.Deleted}},
		readVersion, boolean(c.BlindAppend), orNull(c.Author.Message), string(state),
	}
}
