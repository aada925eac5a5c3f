package catalog

import (
	"fmt"
	"time"
)

// Partitioning splits a table's rows by a time column, in UTC.
type Partitioning struct {
	Column ColumnID `json:"column"`
	// Unit is HOUR, DAY, MONTH or YEAR.
	Unit string `json:"unit"`
}

// ClusterColumns returns the columns that decide which file a row goes to.
func (t *Table) ClusterColumns() []ColumnID {
	if p := t.Partitioning; p != nil && len(t.ClusterBy) == 0 {
		return []ColumnID{p.Column}
	}
	return t.ClusterBy
}

// NullPartition holds the rows with a NULL or a zero date. It never expires.
const NullPartition = "__NULL__"

var partitionLayouts = map[string]string{"HOUR": "2006010215", "DAY": "20060102", "MONTH": "200601", "YEAR": "2006"}

// Bounds returns the start of the partition that holds t, and the start of the next.
func (p *Partitioning) Bounds(t time.Time) (start, end time.Time) {
	year, month, day := t.Date()
	switch p.Unit {
	case "HOUR":
		start = t.Truncate(time.Hour)
		return start, start.Add(time.Hour)
	case "MONTH":
		start = time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
		return start, start.AddDate(0, 1, 0)
	case "YEAR":
		start = time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)
		return start, start.AddDate(1, 0, 0)
	}
	start = time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	return start, start.AddDate(0, 0, 1)
}

// Name returns the id of the partition that holds t.
func (p *Partitioning) Name(t time.Time) string { return t.Format(partitionLayouts[p.Unit]) }

// Start is the reverse of Name.
func (p *Partitioning) Start(name string) (time.Time, error) {
	start, err := time.Parse(partitionLayouts[p.Unit], name)
	if err != nil {
		return start, fmt.Errorf("%w: '%s' names no partition; ids look like '%s', and information_schema.PARTITIONS lists them",
			ErrBadPolicy, name, p.Name(time.Date(2030, 12, 31, 23, 0, 0, 0, time.UTC)))
	}
	return start, nil
}
