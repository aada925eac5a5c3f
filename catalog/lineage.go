package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ebbdb/ebb/storage"
)

// StoredID returns the id of the table's rows.
func (t *Table) StoredID() storage.TableID { return storage.TableID(t.ID) }

// Type is BASE TABLE, CLONE, STREAMING TABLE or SNAPSHOT.
func (t *Table) Type() string {
	switch {
	case t.ReadOnly:
		return "SNAPSHOT"
	case t.Stream != nil:
		return "STREAMING TABLE"
	case len(t.Sources) > 0:
		return "CLONE"
	}
	return "BASE TABLE"
}

// TakeShape gives a table that is being edited the columns, keys, checks, partitioning and row
// deletion policy of source, which may be an earlier version of itself. used is source's table's today.
func (t *Table) TakeShape(source *Table, used Numbers) {
	shape := source.Clone()
	if t.ID != source.ID {
		// The table's own past columns and layouts must stay apart from those that it takes on.
		shape.shiftColumns(t.Used.Column)
		stored := *source.Stored
		if t.ID != 0 {
			used.Layout = max(used.Layout, t.Used.Layout) + 1
			stored.Layout = used.Layout
		}
		shape.Stored = &stored
		t.Used = Numbers{t.Used.Column + used.Column, max(t.Used.StoredColumn, used.StoredColumn), used.Layout}
		if !slices.Contains(t.Sources, source.ID) {
			t.Sources = append(slices.Clip(t.Sources), source.ID)
		}
	}
	t.Columns, t.PrimaryKey, t.Indexes, t.ForeignKeys, t.Checks = shape.Columns, shape.PrimaryKey, shape.Indexes, shape.ForeignKeys, shape.Checks
	t.Collation, t.Comment, t.Stored = shape.Collation, shape.Comment, shape.Stored
	t.RowDeletion, t.Partitioning, t.ClusterBy = shape.RowDeletion, shape.Partitioning, shape.ClusterBy
	for i, key := range t.ForeignKeys {
		if key.Parent == source.ID {
			t.ForeignKeys[i].Parent = t.ID
		}
	}
	if t.Partitioning == nil {
		delete(t.Options, PartitionExpirationDays)
	}
}

// shiftColumns adds a number to every column id of a Clone.
func (t *Table) shiftColumns(by ColumnID) {
	parts := func(parts []KeyPart) []KeyPart {
		parts = slices.Clone(parts)
		for i := range parts {
			parts[i].Column += by
		}
		return parts
	}
	ids := func(ids []ColumnID) []ColumnID {
		ids = slices.Clone(ids)
		for i := range ids {
			ids[i] += by
		}
		return ids
	}
	for i := range t.Columns {
		t.Columns[i].ID += by
	}
	for i := range t.Indexes {
		t.Indexes[i].Parts = parts(t.Indexes[i].Parts)
	}
	for i := range t.ForeignKeys {
		t.ForeignKeys[i].Columns = ids(t.ForeignKeys[i].Columns)
	}
	t.PrimaryKey, t.ClusterBy = parts(t.PrimaryKey), ids(t.ClusterBy)
	if p := t.RowDeletion; p != nil {
		t.RowDeletion = &RowDeletion{p.Days, p.Column + by, p.TimeZone}
	}
	if p := t.Partitioning; p != nil {
		t.Partitioning = &Partitioning{p.Column + by, p.Unit}
	}
}

// Descendants lists the tables made from one, at any remove, each after its source. Dropped ones count.
func (s Snapshot) Descendants(source ID) (found []*Table) {
	for next := []ID{source}; len(next) > 0; next = next[1:] {
		key := listKey{madeFrom: next[0]}
		for _, t := range slices.Concat(list[*Table](s, key, false), list[*Table](s, key, true)) {
			if t.ID != source && !slices.Contains(found, t) {
				found, next = append(found, t), append(next, t.ID)
			}
		}
	}
	return found
}

// latestNamed returns the object of that name which changed last, or nil.
func latestNamed[T Object](objects []T, name string) (latest T) {
	objects = slices.DeleteFunc(objects, func(o T) bool { return !strings.EqualFold(o.Head().Name, name) })
	if len(objects) == 0 {
		return latest
	}
	return slices.MaxFunc(objects, func(a, b T) int { return cmp.Compare(a.Head().Changed, b.Head().Changed) })
}

// DroppedDatabase returns the database of that name which was dropped last, or nil.
func (s Snapshot) DroppedDatabase(name string) *Database {
	return latestNamed(s.DroppedDatabases(), name)
}

// DroppedTable returns the table of that name which was dropped last, or nil.
func (s Snapshot) DroppedTable(database ID, name string) *Table {
	return latestNamed(s.DroppedTables(database), name)
}

// EverNamed lists the tables that have or had a name, in a database that has or had its name,
// latest first and as they are now.
func (s Snapshot) EverNamed(database, name string) (tables []*Table) {
	databases := slices.DeleteFunc(s.DroppedDatabases(), func(d *Database) bool { return !strings.EqualFold(d.Name, database) })
	slices.SortFunc(databases, func(a, b *Database) int { return cmp.Compare(b.Changed, a.Changed) })
	if live := s.Database(database); live != nil {
		databases = slices.Insert(databases, 0, live)
	}
	for _, d := range databases {
		for _, holder := range s.FormerHolders(d.ID, name) {
			if t, ok := holder.(*Table); ok && !slices.Contains(tables, t) {
				tables = append(tables, t)
			}
		}
	}
	return tables
}

// LatestTable returns the table that has a name, or else the last one to be dropped under it, or nil.
func (s Snapshot) LatestTable(database, name string) *Table {
	for _, t := range s.EverNamed(database, name) {
		if strings.EqualFold(t.Name, name) && strings.EqualFold(s.DatabaseByID(t.Database).Name, database) {
			return t
		}
	}
	return nil
}
