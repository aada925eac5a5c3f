package storage

import "slices"

// ColumnID names a column for life, through renames. It starts at 1, is never reused within a
// table, and is the column's Parquet field id.
type ColumnID uint32

// Column is one column of a Schema.
type Column struct {
	ID   ColumnID `json:"id"`
	Type Type     `json:"type"`
	// Fill is the value in rows written before the column was added; nil means NULL.
	// It never changes for a given ID.
	Fill *Fill `json:"fill,omitempty"`
}

// Fill is a Value in a form that JSON keeps whole.
type Fill struct {
	Int  int64  `json:"int,omitempty"`
	Text []byte `json:"text,omitempty"`
}

func (c Column) fill() Value {
	if c.Fill == nil {
		return Null
	}
	return Value{Int: c.Fill.Int, Text: string(c.Fill.Text)}
}

// KeyPart is one column of a key.
type KeyPart struct {
	Column ColumnID `json:"column"`
	// Prefix, if not 0, keeps only that many characters of Text or bytes of Bytes.
	Prefix int `json:"prefix,omitempty"`
}

// Index is a secondary index. Its entries are ordered by Parts, NULL first, then by primary key.
type Index struct {
	Parts  []KeyPart `json:"parts"`
	Unique bool      `json:"unique,omitempty"`
}

// Schema is a table's physical shape. It must not be changed once it was given to the store.
type Schema struct {
	Columns []Column `json:"columns"`
	// Key is the primary key. Without one, rows are ordered as they were inserted.
	Key     []KeyPart `json:"key,omitempty"`
	Indexes []Index   `json:"indexes,omitempty"`
	// Cluster names the columns that decide which file a row goes to, so that scans can skip files.
	Cluster []ColumnID `json:"cluster,omitempty"`
	// Layout tells apart the table's rebuilds. Schemas of one layout share a Key and read the
	// same stored rows; Writer.Rebuild takes a layout that the table never had.
	Layout uint32 `json:"layout"`
}

// Primary stands for the primary key where a position in Schema.Indexes is wanted.
const Primary = -1

// Hidden columns, for use where a position in Schema.Columns is wanted.
const (
	RowStart = -1 // Timestamp: the commit that made this version; Forever while uncommitted
	RowEnd   = -2 // Timestamp: the commit that ended it, or NULL; only in a view of Versions
	RowID    = -3 // Int: the same through updates, rebuilds, restores and clones
)

// Position returns where the column stands in Columns, or -1.
func (s *Schema) Position(id ColumnID) int {
	return slices.IndexFunc(s.Columns, func(c Column) bool { return c.ID == id })
}
