package storage

import (
	"slices"
	"sync"
)

// Ids of the columns that the store adds.
const (
	rowIDColumnID ColumnID = 2_000_000_001 + iota
	startColumnID
	endColumnID
	firstIndexColumnID
)

var (
	rowIDColumn = Column{ID: rowIDColumnID, Type: Type{Kind: Int}}
	// startColumn is 0 in rows that began when their part was added.
	startColumn = Column{ID: startColumnID, Type: Type{Kind: Timestamp}, Fill: &Fill{}}
	endColumn   = Column{ID: endColumnID, Type: Type{Kind: Timestamp}}
)

// columnSet is a list of columns that can be searched by id.
type columnSet struct {
	list []Column
	at   map[ColumnID]int
}

func newColumnSet(list []Column) *columnSet {
	set := &columnSet{list: list, at: make(map[ColumnID]int, len(list))}
	for i, c := range list {
		set.at[c.ID] = i
	}
	return set
}

// shape is a Schema made ready for use.
type shape struct {
	*Schema
	// stored is the schema's columns, then the row id and the start time.
	stored *columnSet
	// keys has the primary key, then each of Indexes.
	keys []*keySpec
	// cluster is nil if the schema names no such columns.
	cluster *keySpec
	// byValues finds a row of a table that has no primary key. No file stores it.
	byValues func() *keySpec
}

// byValuesPrefix is how much of a long value tells rows apart well enough.
const byValuesPrefix = 64

func (s *Store) newShape(schema *Schema) *shape {
	sh := &shape{Schema: schema, stored: newColumnSet(slices.Concat(schema.Columns, []Column{rowIDColumn, startColumn}))}
	primary := schema.Key
	if len(primary) == 0 {
		primary = []KeyPart{{Column: rowIDColumnID}}
	}
	spec := func(name string, index Index, suffix []KeyPart) *keySpec {
		k := &keySpec{name: name, id: s.cache.indexID(name), own: len(index.Parts), unique: index.Unique, sortKey: s.sortKey}
		for _, part := range slices.Concat(index.Parts, suffix) {
			at := sh.stored.at[part.Column]
			k.columns = append(k.columns, sh.stored.list[at])
			k.prefixes = append(k.prefixes, part.Prefix)
			k.positions = append(k.positions, at)
		}
		return k
	}
	sh.keys = append(sh.keys, spec(primaryName, Index{Parts: primary, Unique: true}, nil))
	for _, index := range schema.Indexes {
		sh.keys = append(sh.keys, spec(indexName(index), index, primary))
	}
	if len(schema.Cluster) > 0 {
		var index Index
		for _, id := range schema.Cluster {
			index.Parts = append(index.Parts, KeyPart{Column: id})
		}
		sh.cluster = spec(indexName(index), index, primary)
	}
	sh.byValues = sync.OnceValue(func() *keySpec {
		var all Index
		for _, c := range schema.Columns {
			all.Parts = append(all.Parts, KeyPart{Column: c.ID, Prefix: byValuesPrefix})
		}
		return spec(indexName(all), all, primary)
	})
	return sh
}

func (sh *shape) primary() *keySpec { return sh.keys[0] }

// key takes a position in Indexes, or Primary.
func (sh *shape) key(index int) *keySpec { return sh.keys[index+1] }

// column takes a position in Columns, or a hidden column.
func (sh *shape) column(position int) Column {
	switch position {
	case RowStart:
		return startColumn
	case RowEnd:
		return endColumn
	case RowID:
		return rowIDColumn
	}
	return sh.Columns[position]
}
