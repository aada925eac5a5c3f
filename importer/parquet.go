package importer

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// parquetSource gives a cell for each top-level field. Lists, maps and structs become JSON.
type parquetSource struct {
	outline
	total  int64
	fields []*parquet.Column
	leaves []leaf
	groups []parquet.RowGroup
	rows   parquet.Rows
	batch  []parquet.Row
	// waiting is the part of batch that is yet to be returned.
	waiting []parquet.Row
	// values has, for each leaf, what is left of it in the current row.
	values [][]parquet.Value
	cells  []cell
}

func openParquet(file *os.File, size int64) (_ source, err error) {
	const batchRows = 256
	defer catchDamage(&err)
	f, err := parquet.OpenFile(file, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10))
	if err != nil {
		return nil, fmt.Errorf("it is no whole Parquet file: %w", err)
	}
	s := &parquetSource{
		outline: outline{separator: ',', unit: "row"}, total: f.NumRows(), fields: f.Root().Columns(), groups: f.RowGroups(), batch: make([]parquet.Row, batchRows),
	}
	for _, field := range s.fields {
		c := column{name: field.Name()}
		if slices.ContainsFunc(s.columns, func(other column) bool { return strings.EqualFold(other.name, c.name) }) {
			return nil, fmt.Errorf("two columns are named %s", show(c.name))
		}
		if s.addLeaves(field); isFlat(field) {
			c.declared = s.leaves[field.Index()].declared
		}
		s.columns = append(s.columns, c)
	}
	s.values, s.cells = make([][]parquet.Value, len(s.leaves)), make([]cell, len(s.fields))
	return s, nil
}

// catchDamage stands around the library, which trusts some of what a file says.
func catchDamage(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("the Parquet file is damaged, or has a type that cannot be read: %v", r)
	}
}

func isFlat(c *parquet.Column) bool { return c.Leaf() && !c.Repeated() }

func (s *parquetSource) addLeaves(c *parquet.Column) {
	if c.Leaf() {
		s.leaves = append(s.leaves, leafOf(c.Type()))
	}
	for _, child := range c.Columns() {
		s.addLeaves(child)
	}
}

func (s *parquetSource) share() float64 { return float64(s.at) / float64(max(s.total, 1)) }

func (s *parquetSource) next() (_ []cell, err error) {
	defer catchDamage(&err)
	if err := s.fill(); err != nil {
		return nil, err
	}
	for index, values := range s.waiting[0].Range {
		s.values[index] = values
	}
	s.waiting, s.at = s.waiting[1:], s.at+1
	for i, field := range s.fields {
		switch {
		case s.isAbsent(field) && !field.Repeated():
			s.cells[i] = cell{}
		case isFlat(field):
			s.cells[i] = s.take(field)
		default:
			s.cells[i] = cell{string(s.appendField(nil, field)), nested}
		}
	}
	return s.cells, nil
}

func (s *parquetSource) fill() error {
	for len(s.waiting) == 0 {
		switch {
		case s.rows != nil:
		case len(s.groups) > 0:
			s.rows, s.groups = s.groups[0].Rows(), s.groups[1:]
		case int64(s.at) != s.total:
			return fmt.Errorf("the Parquet file is damaged: it has %d of its %d rows", s.at, s.total)
		default:
			return io.EOF
		}
		n, err := s.rows.ReadRows(s.batch)
		// Closing frees the pages that the values point into, so it waits for a read that gives none.
		if s.waiting = s.batch[:n]; errors.Is(err, io.EOF) && n == 0 {
			err, s.rows = s.rows.Close(), nil
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return s.errorAt(s.at+1, "the Parquet file is damaged: %v", err)
		}
	}
	return nil
}

// ahead returns what is left of a field's first leaf, whose levels tell the field's shape.
func (s *parquetSource) ahead(c *parquet.Column) []parquet.Value {
	for !c.Leaf() {
		c = c.Columns()[0]
	}
	return s.values[c.Index()]
}

func (s *parquetSource) isAbsent(c *parquet.Column) bool {
	return s.ahead(c)[0].DefinitionLevel() < c.MaxDefinitionLevel()
}

func (s *parquetSource) take(c *parquet.Column) cell {
	values := &s.values[c.Index()]
	v := (*values)[0]
	*values = (*values)[1:]
	return s.leaves[c.Index()].cell(v)
}

func (s *parquetSource) pass(c *parquet.Column) {
	if c.Leaf() {
		s.values[c.Index()] = s.values[c.Index()][1:]
	}
	for _, child := range c.Columns() {
		s.pass(child)
	}
}

// appendField writes JSON. The library's own reassembly would leave dates and decimals as their stored integers.
func (s *parquetSource) appendField(dst []byte, c *parquet.Column) []byte {
	switch {
	case c.Repeated():
		return s.appendEach(dst, c, "[]", func(dst []byte) []byte { return s.appendPresent(dst, c) })
	case s.isAbsent(c):
		s.pass(c)
		return append(dst, "null"...)
	}
	return s.appendPresent(dst, c)
}

func (s *parquetSource) appendEach(dst []byte, repeated *parquet.Column, brackets string, one func([]byte) []byte) []byte {
	if s.isAbsent(repeated) {
		s.pass(repeated)
		return append(dst, brackets...)
	}
	dst = one(append(dst, brackets[0]))
	for next := s.ahead(repeated); len(next) > 0 && next[0].RepetitionLevel() == repeated.MaxRepetitionLevel(); next = s.ahead(repeated) {
		dst = one(append(dst, ','))
	}
	return append(dst, brackets[1])
}

func (s *parquetSource) appendPresent(dst []byte, c *parquet.Column) []byte {
	if c.Leaf() {
		return s.leaves[c.Index()].appendJSON(dst, s.take(c))
	}
	switch inner := c.Columns()[0]; logicalOf(c.Type()).(type) {
	case *format.ListType:
		if len(inner.Columns()) != 1 {
			return s.appendField(dst, inner)
		}
		return s.appendEach(dst, inner, "[]", func(dst []byte) []byte { return s.appendField(dst, inner.Columns()[0]) })
	case *format.MapType:
		return s.appendEach(dst, inner, "{}", func(dst []byte) []byte {
			key := s.appendField(nil, inner.Columns()[0])
			if key[0] != '"' {
				key = appendJSONString(nil, string(key))
			}
			return s.appendField(append(append(dst, key...), ':'), inner.Columns()[1])
		})
	}
	for i, child := range c.Columns() {
		dst = s.appendField(append(appendJSONString(append(dst, "{,"[min(i, 1)]), child.Name()), ':'), child)
	}
	return append(dst, '}')
}
