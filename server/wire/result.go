package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"
)

// Status ends each answer.
type Status struct{ Flags, Warnings uint16 }

// WriteOK answers a command that has no rows.
func (c *Conn) WriteOK(affected, insertID uint64, status Status, info string) {
	out := appendLength(appendLength(append(c.begin(), mysql.OKPacket), affected), insertID)
	out = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(out, status.Flags), status.Warnings)
	if info != "" {
		out = appendString(out, info)
	}
	c.end(out)
}

// WriteError answers a command that failed, also after some of its rows.
func (c *Conn) WriteError(err *mysql.SQLError) {
	state := err.State
	if len(state) != len(mysql.SSUnknownSQLState) {
		state = mysql.SSUnknownSQLState
	}
	out := binary.LittleEndian.AppendUint16(append(c.begin(), mysql.ErrPacket), uint16(err.Num))
	c.end(append(append(append(out, '#'), state...), err.Message...))
}

// WriteEnd ends a list of columns or of rows.
func (c *Conn) WriteEnd(status Status) {
	out := binary.LittleEndian.AppendUint16(append(c.begin(), mysql.EOFPacket), status.Warnings)
	c.end(binary.LittleEndian.AppendUint16(out, status.Flags))
}

// WriteText answers COM_STATISTICS.
func (c *Conn) WriteText(text string) { c.end(append(c.begin(), text...)) }

// Column describes a column of a result.
type Column struct {
	Database, Table, Name string
	Type                  query.Type
	Length                uint32
	Collation             uint16
	Flags                 query.MySqlFlag // besides those that follow from Type
	Decimals              uint8
}

func (c *Conn) appendColumn(column *Column) []byte {
	out := c.begin()
	for _, name := range [...]string{"def", column.Database, column.Table, column.Table, column.Name, column.Name} {
		out = appendString(out, name)
	}
	code, flags := sqltypes.TypeToMySQL(column.Type)
	out = binary.LittleEndian.AppendUint16(append(out, 0x0c), column.Collation)
	out = append(binary.LittleEndian.AppendUint32(out, column.Length), byte(code))
	out = binary.LittleEndian.AppendUint16(out, uint16(flags)|uint16(column.Flags))
	return append(out, column.Decimals, 0, 0)
}

func (c *Conn) writeColumns(columns []Column, status Status) {
	for i := range columns {
		c.end(c.appendColumn(&columns[i]))
	}
	c.WriteEnd(status)
}

// WriteHeader starts a result.
func (c *Conn) WriteHeader(columns []Column, status Status) {
	c.end(appendLength(c.begin(), uint64(len(columns))))
	c.writeColumns(columns, status)
}

// WriteFieldList answers COM_FIELD_LIST.
func (c *Conn) WriteFieldList(columns []Column, status Status) {
	for i := range columns {
		c.end(append(c.appendColumn(&columns[i]), mysql.NullValue)) // no default value
	}
	c.WriteEnd(status)
}

const packetsPerRow, leastRowLimit = 2, 16 << 20

var errLongRow = mysql.NewSQLError(mysql.ERTooBigRowSize, "42000", "A row of the result is larger than twice max_allowed_packet")

// Row builds one row straight in the connection's buffer. Give it one value for each column, in order, then End it.
type Row struct {
	conn    *Conn
	out     []byte
	columns []Column
	next    int
	nulls   int // the offset of the bitmap in a binary row; 0 in a text row
	err     error
}

// BeginRow starts a row. Rows of prepared statements are binary.
func (c *Conn) BeginRow(columns []Column, isBinary bool) Row {
	r := Row{conn: c, out: c.begin(), columns: columns}
	if isBinary {
		r.nulls = len(r.out) + 1
		r.out = append(r.out, make([]byte, 1+(len(columns)+9)/8)...)
	}
	return r
}

// Null adds NULL.
func (r *Row) Null() {
	if r.nulls == 0 {
		r.out = append(r.out, mysql.NullValue)
	} else {
		r.out[r.nulls+(r.next+2)/8] |= 1 << ((r.next + 2) % 8)
	}
	r.next++
}

// Int adds the value of an integer column.
func (r *Row) Int(n int64) {
	if r.nulls == 0 {
		at := len(r.out)
		r.out = strconv.AppendInt(append(r.out, 0), n, 10)
		r.out[at] = byte(len(r.out) - at - 1)
	} else {
		r.out = appendInteger(r.out, r.columns[r.next].Type, uint64(n))
	}
	r.next++
}

// String adds the value of a text or a binary column.
func (r *Row) String(s string) {
	if r.next++; r.fits(len(s)) {
		r.out = appendString(r.out, s)
	}
}

// fits keeps one row to a few times what a client may send, since it is built whole.
func (r *Row) fits(more int) bool {
	if len(r.out)+more-bufferSize > max(packetsPerRow*r.conn.MaxPacket, leastRowLimit) {
		r.err = errLongRow
	}
	return r.err == nil
}

// Text adds a value of any type, written as in a text row.
func (r *Row) Text(text []byte) {
	column := &r.columns[r.next]
	if r.next++; !r.fits(len(text)) {
		return
	}
	if r.nulls == 0 {
		r.out = appendString(r.out, text)
		return
	}
	var err error
	if r.out, err = appendBinary(r.out, column.Type, text); err != nil {
		r.err = fmt.Errorf("a value of column %s is no %s", column.Name, column.Type)
	}
}

// End finishes the row, and reports a client that has gone.
func (r *Row) End() error {
	if r.err != nil {
		return r.err
	}
	r.conn.end(r.out)
	return r.conn.err
}

func appendInteger(out []byte, t query.Type, n uint64) []byte {
	code, _ := sqltypes.TypeToMySQL(t)
	return binary.LittleEndian.AppendUint64(out, n)[:len(out)+integerSize(byte(code))]
}

func appendBinary(out []byte, t query.Type, text []byte) ([]byte, error) {
	switch {
	case sqltypes.IsSigned(t):
		n, err := strconv.ParseInt(string(text), 10, 64)
		return appendInteger(out, t, uint64(n)), err
	case sqltypes.IsIntegral(t):
		n, err := strconv.ParseUint(string(text), 10, 64)
		return appendInteger(out, t, n), err
	case t == sqltypes.Float32:
		f, err := strconv.ParseFloat(string(text), 32)
		return binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(f))), err
	case t == sqltypes.Float64:
		f, err := strconv.ParseFloat(string(text), 64)
		return binary.LittleEndian.AppendUint64(out, math.Float64bits(f)), err
	case t == sqltypes.Date, t == sqltypes.Datetime, t == sqltypes.Timestamp:
		return appendDatetime(out, text), nil
	case t == sqltypes.Time:
		return appendTime(out, text), nil
	}
	return appendString(out, text), nil
}

// clockParts returns the runs of digits in a date or a time, and its fraction in microseconds.
func clockParts(text []byte) (parts [6]uint32, micros uint32) {
	part, scale := 0, uint32(0)
	for _, c := range text {
		switch digit := uint32(c - '0'); {
		case c == '.':
			scale = 1_000_000
		case digit > 9:
			part = min(part+1, len(parts)-1)
		case scale > 0:
			micros += digit * (scale / 10)
			scale = max(scale/10, 1)
		default:
			parts[part] = parts[part]*10 + digit
		}
	}
	return parts, micros
}

func appendDatetime(out, text []byte) []byte {
	p, micros := clockParts(text)
	length := 11
	switch {
	case micros > 0:
	case p[3]+p[4]+p[5] > 0:
		length = 7
	case p[0]+p[1]+p[2] > 0:
		length = 4
	default:
		length = 0
	}
	end := len(out) + 1 + length
	out = append(out, byte(length), byte(p[0]), byte(p[0]>>8), byte(p[1]), byte(p[2]), byte(p[3]), byte(p[4]), byte(p[5]))
	return binary.LittleEndian.AppendUint32(out, micros)[:end]
}

func appendTime(out, text []byte) []byte {
	var negative byte
	if len(text) > 0 && text[0] == '-' {
		negative, text = 1, text[1:]
	}
	p, micros := clockParts(text)
	length := 8
	if micros > 0 {
		length = 12
	}
	end := len(out) + 1 + length
	out = binary.LittleEndian.AppendUint32(append(out, byte(length), negative), p[0]/24)
	return binary.LittleEndian.AppendUint32(append(out, byte(p[0]%24), byte(p[1]), byte(p[2])), micros)[:end]
}
