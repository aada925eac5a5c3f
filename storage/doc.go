// Package storage keeps every version of every row, durably, and runs transactions over them.
// It knows no SQL text.
//
// Start with store.go, then tx.go. A table (table.go) is a set of parts (part.go), whose rows lie
// in memory (memtable.go) or in an immutable Parquet file (file.go). Reads go through a View, in
// key order (cursor.go) or in column batches (scan.go). Writes go through a Writer.
package storage
