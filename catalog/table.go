package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/ebbdb/ebb/storage"
)

// ColumnID names a column for life. Unlike a storage.ColumnID, it survives a change of type.
type ColumnID uint32

// Table is a base table. Its triggers and foreign keys are part of it, so they are dropped,
// undropped and renamed with it.
type Table struct {
	Header
	Columns     []Column     `json:"columns"`
	PrimaryKey  []KeyPart    `json:"primaryKey,omitempty"`
	Indexes     []Index      `json:"indexes,omitempty"`
	ForeignKeys []ForeignKey `json:"foreignKeys,omitempty"`
	Checks      []Check      `json:"checks,omitempty"`
	Triggers    []Trigger    `json:"triggers,omitempty"`
	Collation   string       `json:"collation"`
	Comment     string       `json:"comment,omitempty"`

	// Properties are set by TBLPROPERTIES, and Options by OPTIONS.
	Properties   map[string]string `json:"properties,omitempty"`
	Options      map[string]string `json:"options,omitempty"`
	RowDeletion  *RowDeletion      `json:"rowDeletion,omitempty"`
	Partitioning *Partitioning     `json:"partitioning,omitempty"`
	ClusterBy    []ColumnID        `json:"clusterBy,omitempty"`
	Optimization Optimization      `json:"optimization,omitempty"`
	// Sources are the tables that this one was ever cloned or streamed from.
	Sources []ID `json:"sources,omitempty"`
	// Stream is set for a streaming table.
	Stream      *Stream     `json:"stream,omitempty"`
	RowPolicies []RowPolicy `json:"rowPolicies,omitempty"`
	// Guarded is true once the table has had a row access policy.
	Guarded bool `json:"guarded,omitempty"`
	// ReadOnly marks a snapshot, which refuses every change to rows and columns.
	ReadOnly bool `json:"readOnly,omitempty"`

	// Stored has a column for each of Columns and an index for each BTree in Indexes, in order.
	Stored *storage.Schema `json:"stored"`
	// Used holds the highest numbers ever given out. It must survive a restore.
	Used Numbers `json:"used"`
}

// Numbers are the counters of a table that never go back.
type Numbers struct {
	Column       ColumnID         `json:"column"`
	StoredColumn storage.ColumnID `json:"storedColumn"`
	Layout       uint32           `json:"layout"`
}

// Column is one column of a Table. Its type and expressions are SQL; an absent one is empty.
type Column struct {
	ID            ColumnID `json:"id"`
	Name          string   `json:"name"`
	Type          string   `json:"type"`
	Collation     string   `json:"collation,omitempty"`
	Nullable      bool     `json:"nullable,omitempty"`
	AutoIncrement bool     `json:"autoIncrement,omitempty"`
	Default       string   `json:"default,omitempty"`
	OnUpdate      string   `json:"onUpdate,omitempty"`
	Generated     string   `json:"generated,omitempty"`
	// Virtual is how a generated column was declared. Its values are stored all the same.
	Virtual bool `json:"virtual,omitempty"`
	// Hidden marks the column behind an index on an expression.
	Hidden  bool   `json:"hidden,omitempty"`
	Comment string `json:"comment,omitempty"`
}

// IsTimestamp reports whether the column holds instants, and not what a clock showed.
func (c Column) IsTimestamp() bool { return strings.HasPrefix(strings.ToLower(c.Type), "timestamp") }

// KeyPart is one column of a key, or its first Prefix characters.
type KeyPart struct {
	Column ColumnID `json:"column"`
	Prefix int      `json:"prefix,omitempty"`
}

// IndexKind tells what an index is for. Only a BTree is stored.
type IndexKind string

// The kinds of index.
const (
	BTree    IndexKind = ""
	FullText IndexKind = "fulltext"
	Spatial  IndexKind = "spatial"
	Vector   IndexKind = "vector"
)

// Index is a secondary index.
type Index struct {
	Name    string    `json:"name"`
	Kind    IndexKind `json:"kind,omitempty"`
	Parts   []KeyPart `json:"parts"`
	Unique  bool      `json:"unique,omitempty"`
	Comment string    `json:"comment,omitempty"`
	// Implicit marks an index made for a foreign key, which gives way to one that a user makes.
	Implicit bool `json:"implicit,omitempty"`
}

// ForeignKey is declared by the child table.
type ForeignKey struct {
	Name    string     `json:"name"`
	Columns []ColumnID `json:"columns"`
	// Parent decides which table is meant. It is 0 until a table of the given name exists.
	Parent         ID       `json:"parent,omitempty"`
	ParentDatabase string   `json:"parentDatabase"`
	ParentTable    string   `json:"parentTable"`
	ParentColumns  []string `json:"parentColumns"`
	OnUpdate       string   `json:"onUpdate"`
	OnDelete       string   `json:"onDelete"`
}

// Check is a CHECK constraint.
type Check struct {
	Name       string `json:"name"`
	Expression string `json:"expression"`
	Enforced   bool   `json:"enforced"`
}

// Trigger is kept as the statement that made it.
type Trigger struct {
	Name    string       `json:"name"`
	Create  string       `json:"create"`
	SQLMode string       `json:"sqlMode,omitempty"`
	Definer string       `json:"definer,omitempty"`
	Created storage.Time `json:"created"`
}

// RowDeletion is the policy DELETE ROWS Days DAYS AFTER Column.
type RowDeletion struct {
	Days   int64    `json:"days"`
	Column ColumnID `json:"column"`
	// TimeZone is where DATE and DATETIME values are read; empty for UTC.
	TimeZone string `json:"timeZone,omitempty"`
}

// Stream is what fills a streaming table.
type Stream struct {
	Query StoredQuery `json:"query"`
	// Source is the table that it has a position in; 0 if that was lost.
	Source      ID   `json:"source,omitempty"`
	SkipChanges bool `json:"skipChanges,omitempty"`
	// Columns are those that the query gave when it was defined.
	Columns []string `json:"columns"`
}

// RowPolicy lets Grantees, which are users and roles, see the rows that pass Filter.
type RowPolicy struct {
	Name     string   `json:"name"`
	Grantees []string `json:"grantees,omitempty"`
	Filter   string   `json:"filter"`
	// Columns are those that Filter reads.
	Columns []string `json:"columns,omitempty"`
}

// Clone returns a copy whose lists and maps can be changed. The lists inside their elements,
// RowDeletion, Stream and Stored are shared: replace them whole.
func (t *Table) Clone() *Table {
	c := *t
	c.Columns = slices.Clone(t.Columns)
	c.PrimaryKey = slices.Clone(t.PrimaryKey)
	c.Indexes = slices.Clone(t.Indexes)
	c.ForeignKeys = slices.Clone(t.ForeignKeys)
	c.Checks = slices.Clone(t.Checks)
	c.Triggers = slices.Clone(t.Triggers)
	c.RowPolicies = slices.Clone(t.RowPolicies)
	c.Properties = maps.Clone(t.Properties)
	c.Options = maps.Clone(t.Options)
	return &c
}

// Position returns where a column stands in Columns and in Stored.Columns, or -1.
func (t *Table) Position(id ColumnID) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.ID == id })
}

// Find returns the position of the column of that name, or -1.
func (t *Table) Find(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

// FindIndex returns the position in Indexes of the index of that name, or -1.
func (t *Table) FindIndex(name string) int {
	return slices.IndexFunc(t.Indexes, func(i Index) bool { return strings.EqualFold(i.Name, name) })
}
