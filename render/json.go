package render

import (
	"bufio"
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"iter"
	"math/big"
	"slices"
)

func jsonArray(out *bufio.Writer, columns []column, rows iter.Seq[[]sql.RawBytes]) error {
	objects, before, after := newObjects(columns), "[\n", "[]\n"
	for cells := range rows {
		if err := objects.write(out, before, cells, ""); err != nil {
			return err
		}
		before, after = ",\n", "\n]\n"
	}
	_, err := out.WriteString(after)
	return err
}

func jsonLines(out *bufio.Writer, columns []column, rows iter.Seq[[]sql.RawBytes]) error {
	objects := newObjects(columns)
	for cells := range rows {
		if err := objects.write(out, "", cells, "\n"); err != nil {
			return err
		}
	}
	return nil
}

// objects writes rows with their keys in the columns' order.
type objects struct {
	columns []column
	keys    []string
	line    bytes.Buffer
	encoder *json.Encoder
}

// newObjects numbers a name that is repeated, as most readers keep only one value for a key.
func newObjects(columns []column) *objects {
	o := &objects{columns: columns}
	o.encoder = json.NewEncoder(&o.line)
	o.encoder.SetEscapeHTML(false)
	for _, c := range columns {
		key := c.name
		for n := 2; slices.Contains(o.keys, key); n++ {
			key = fmt.Sprintf("%s_%d", c.name, n)
		}
		o.keys = append(o.keys, key)
	}
	return o
}

func (o *objects) write(out *bufio.Writer, before string, cells []sql.RawBytes, after string) error {
	o.line.Reset()
	o.line.WriteString(before + "{")
	for i, cell := range cells {
		if err := o.encode(o.keys[i], ':'); err != nil {
			return err
		}
		end := byte(',')
		if i == len(cells)-1 {
			end = '}'
		}
		if err := o.encode(o.columns[i].value(cell), end); err != nil {
			return fmt.Errorf("column %s: %w", o.columns[i].name, err)
		}
	}
	o.line.WriteString(after)
	_, err := o.line.WriteTo(out)
	return err
}

// encode puts end in the place of the encoder's line break.
func (o *objects) encode(value any, end byte) error {
	err := o.encoder.Encode(value)
	if err == nil {
		o.line.Bytes()[o.line.Len()-1] = end
	}
	return err
}

// value keeps every digit of a number. Bytes come out in base64.
func (c column) value(cell []byte) any {
	switch {
	case cell == nil:
		return nil
	case c.kind == number && json.Valid(cell), c.kind == document:
		return json.RawMessage(cell)
	case c.kind == bits:
		return new(big.Int).SetBytes(cell)
	case c.kind == binary, c.kind == geometry:
		return cell
	}
	return string(cell)
}
