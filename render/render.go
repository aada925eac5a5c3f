// Package render prints the results of a query for a terminal, a spreadsheet or a program. Start with All.
package render

import (
	"bufio"
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"
)

// kind is how a column's values are written.
type kind uint8

const (
	text kind = iota
	number
	document // JSON
	binary
	bits
	geometry
)

type column struct {
	name string
	kind kind
}

// Format writes one result. A nil cell is NULL, and a row lasts until the next.
type Format func(out *bufio.Writer, columns []column, rows iter.Seq[[]sql.RawBytes]) error

// Formats has them by name.
var Formats = map[string]Format{"table": table, "csv": csv, "json": jsonArray, "jsonl": jsonLines}

// All writes each of a query's results as it arrives, and reports whether there was any.
func All(to io.Writer, rows *sql.Rows, format Format) (printed bool, err error) {
	out := bufio.NewWriterSize(to, 64<<10)
	for more := true; more && err == nil; more = rows.NextResultSet() {
		var types []*sql.ColumnType
		if types, err = rows.ColumnTypes(); len(types) > 0 {
			printed, err = true, one(out, rows, types, format)
		}
	}
	return printed, errors.Join(cmp.Or(err, rows.Err()), out.Flush())
}

func one(out *bufio.Writer, rows *sql.Rows, types []*sql.ColumnType, format Format) (err error) {
	columns, cells, targets := make([]column, len(types)), make([]sql.RawBytes, len(types)), make([]any, len(types))
	for i, t := range types {
		columns[i], targets[i] = column{t.Name(), kindOf(t.DatabaseTypeName())}, &cells[i]
	}
	writeErr := format(out, columns, func(yield func([]sql.RawBytes) bool) {
		for rows.Next() {
			if err = rows.Scan(targets...); err != nil || !yield(cells) {
				return
			}
		}
	})
	return cmp.Or(err, writeErr)
}

func kindOf(sqlType string) kind {
	switch sqlType = strings.TrimPrefix(sqlType, "UNSIGNED "); {
	case strings.HasSuffix(sqlType, "INT"), sqlType == "DECIMAL", sqlType == "FLOAT", sqlType == "DOUBLE", sqlType == "YEAR":
		return number
	case sqlType == "JSON":
		return document
	case sqlType == "BIT":
		return bits
	case strings.HasSuffix(sqlType, "BLOB"), strings.HasSuffix(sqlType, "BINARY"):
		return binary
	case sqlType == "GEOMETRY", sqlType == "VECTOR":
		return geometry
	}
	return text
}

// shown returns a value for people to read: in hexadecimal if it is not text, as the console has it.
func (c column) shown(cell []byte) string {
	if c.kind == bits || c.kind == geometry || !utf8.Valid(cell) {
		return fmt.Sprintf("0x%X", cell)
	}
	return string(cell)
}
