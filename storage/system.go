package storage

import "slices"

// Tables with ids up to lastSystemTable are the server's own. Tables does not list them, and their
// commits get no history entries.
const (
	// commitsTable has a row for each version of every user's table. A row starts at its version's time.
	commitsTable TableID = 1
	// OperationsTable logs background jobs.
	OperationsTable TableID = 2
	// StreamsTable has each streaming table's position.
	StreamsTable    TableID = 7
	lastSystemTable TableID = 15
)

func (t *Table) isSystem() bool { return t.id <= lastSystemTable }

// NumbersThenBytes returns a system table's schema. A column's id is its position plus one.
func NumbersThenBytes(numbers, columns int, key ...KeyPart) *Schema {
	schema := &Schema{Key: key}
	for i := range columns {
		kind := Int
		if i >= numbers {
			kind = Bytes
		}
		schema.Columns = append(schema.Columns, Column{ID: ColumnID(i + 1), Type: Type{Kind: kind}})
	}
	return schema
}

// SystemTable returns one of the server's own tables, and makes it if need be.
func (s *Store) SystemTable(id TableID, schema *Schema) (*Table, error) {
	if t := s.Table(id); t != nil {
		return t, nil
	}
	t := s.newTable(id)
	return t, s.write(func(e *edit) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.recordSchema(e, 0, schema)
		s.register(t)
	})
}

// Tables lists the users' tables that were created and not destroyed, by id.
func (s *Store) Tables() []*Table { return slices.DeleteFunc(s.allTables(), (*Table).isSystem) }
