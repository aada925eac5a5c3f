package system

import (
	"maps"
	"slices"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/information_schema"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
	"github.com/ebbdb/ebb/ttl"
)

func init() {
	schema := stockSchema(information_schema.PartitionsTableName)
	define(schema, func(r Reading, emit func(sql.Row) bool) error { return partitionRows(r, schema, emit) })
}

type partition struct {
	name string
	rows int64
}

// partitions counts the rows in each, and returns none for a table that is not partitioned.
func (r Reading) partitions(t storedTable) ([]partition, error) {
	if t.Partitioning == nil {
		return nil, nil
	}
	tx := r.Store.Begin()
	defer tx.Rollback()
	view, err := tx.At(t.stored, t.Stored, r.Snapshot.Time())
	if err != nil {
		return nil, err
	}
	scan, err := view.Scan(r)
	if err != nil {
		return nil, err
	}
	column, counts := ttl.TimeColumnOf(t.Table, t.Partitioning.Column), map[int64]int64{}
	var undated int64
	var start, end time.Time
	err = scan.Each(func(b *storage.Batch) error {
		values, err := b.Column(column.Position)
		for i := 0; err == nil && i < len(b.Live); i++ {
			at, dated := column.Time(values.Value(int(b.Live[i])))
			if !dated {
				undated++
				continue
			}
			if at.Before(start) || !at.Before(end) {
				start, end = t.Partitioning.Bounds(at)
			}
			counts[start.Unix()]++
		}
		return err
	})
	var partitions []partition
	for _, start := range slices.Sorted(maps.Keys(counts)) {
		partitions = append(partitions, partition{t.Partitioning.Name(time.Unix(start, 0).UTC()), counts[start]})
	}
	if undated > 0 {
		partitions = append(partitions, partition{catalog.NullPartition, undated})
	}
	return partitions, err
}

// partitionRows gives a table that is not partitioned one row with no name, as MySQL does.
func partitionRows(r Reading, schema sql.Schema, emit func(sql.Row) bool) error {
	for t := range r.tables {
		if !r.Live(t.Table) {
			continue
		}
		partitions, err := r.partitions(t)
		if err != nil {
			return err
		}
		total := t.stored.Stats()
		if t.Partitioning == nil {
			partitions = []partition{{rows: total.Rows}}
		}
		for i, p := range partitions {
			perRow := uint64(total.Bytes / max(total.Rows, 1))
			values := map[string]any{
				"TABLE_CATALOG": "def", "TABLE_SCHEMA": t.database.Name, "TABLE_NAME": t.Name, "PARTITION_NAME": orNull(p.name),
				"TABLE_ROWS": uint64(p.rows), "AVG_ROW_LENGTH": perRow, "DATA_LENGTH": perRow * uint64(p.rows),
				"CREATE_TIME": r.Time(t.Created - t.Created%1e6), "PARTITION_COMMENT": "",
			}
			if t.Partitioning != nil {
				values["PARTITION_ORDINAL_POSITION"], values["PARTITION_METHOD"] = uint32(i+1), t.Partitioning.Unit
				values["PARTITION_EXPRESSION"] = t.Columns[t.Position(t.Partitioning.Column)].Name
			}
			row := make(sql.Row, len(schema))
			for c, column := range schema {
				row[c] = values[column.Name]
			}
			if !emit(row) {
				return nil
			}
		}
	}
	return nil
}
