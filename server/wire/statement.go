package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/sqltypes"
)

// BinaryCollation marks a column that holds no text.
const BinaryCollation = 63

// Statement is the protocol's state for one prepared statement.
type Statement struct {
	conn   *Conn
	params int
	// types has a code and a flag for each parameter. A client sends them once, and again when they change.
	types []byte
	// long gathers what COM_STMT_SEND_LONG_DATA sends. That command has no answer, so its error waits in err.
	long     map[uint64][]byte
	longSize int
	err      *mysql.SQLError
}

// WritePrepared answers COM_STMT_PREPARE. The counts must fit 16 bits.
func (c *Conn) WritePrepared(id uint32, params int, columns []Column, status Status) *Statement {
	out := binary.LittleEndian.AppendUint32(append(c.begin(), mysql.OKPacket), id)
	out = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(out, uint16(len(columns))), uint16(params))
	c.end(binary.LittleEndian.AppendUint16(append(out, 0), status.Warnings))
	for i := range params {
		c.end(c.appendColumn(&Column{Name: "?", Type: sqltypes.VarBinary, Collation: BinaryCollation}))
		if i == params-1 {
			c.WriteEnd(status)
		}
	}
	if len(columns) > 0 {
		c.writeColumns(columns, status)
	}
	return &Statement{conn: c, params: params}
}

// StatementID splits the body of a command for a prepared statement. No statement has the id 0.
func StatementID(body []byte) (id uint32, rest []byte) {
	d := decoder{data: body}
	return uint32(d.uint(4)), d.data
}

// AddLongData takes the rest of COM_STMT_SEND_LONG_DATA.
func (s *Statement) AddLongData(rest []byte) {
	d := decoder{data: rest}
	param := d.uint(2)
	s.longSize += len(d.data)
	s.conn.longSize += len(d.data)
	switch {
	case d.short || param >= uint64(s.params):
		s.err = ErrMalformed
	case s.conn.longSize > s.conn.MaxPacket:
		s.err = ErrTooLarge
	case s.long == nil:
		s.long = map[uint64][]byte{param: bytes.Clone(d.data)}
	default:
		s.long[param] = append(s.long[param], d.data...)
	}
}

// Reset forgets the long data.
func (s *Statement) Reset() {
	s.conn.longSize -= s.longSize
	s.long, s.longSize, s.err = nil, 0, nil
}

// Arguments reads the rest of COM_STMT_EXECUTE. A request for a cursor is ignored, as the protocol allows:
// the client then gets all rows at once.
func (s *Statement) Arguments(rest []byte) ([]sqltypes.Value, error) {
	defer s.Reset()
	if s.err != nil {
		return nil, s.err
	}
	if s.params == 0 {
		return nil, nil
	}
	// The values may outlive the packet.
	d := decoder{data: bytes.Clone(rest)}
	d.take(5) // flags and a count that is always 1
	nulls := d.take(uint64(s.params+7) / 8)
	if d.uint(1) == 1 {
		s.types = append(s.types[:0], d.take(2*uint64(s.params))...)
	}
	if d.short || len(s.types) == 0 {
		return nil, ErrMalformed
	}
	args := make([]sqltypes.Value, s.params)
	for i := range args {
		code, unsigned := s.types[2*i], s.types[2*i+1]&0x80 != 0
		if data, ok := s.long[uint64(i)]; ok {
			args[i] = stringValue(code, data)
		} else if nulls[i/8]&(1<<(i%8)) == 0 {
			args[i] = d.value(code, unsigned)
		}
	}
	if d.short {
		return nil, ErrMalformed
	}
	return args, nil
}

// integerSize returns the bytes that an integer type takes, and 0 for any other.
func integerSize(code byte) int {
	switch code {
	case mysql.TypeTiny:
		return 1
	case mysql.TypeShort, mysql.TypeYear:
		return 2
	case mysql.TypeLong, mysql.TypeInt24:
		return 4
	case mysql.TypeLongLong:
		return 8
	}
	return 0
}

func (d *decoder) value(code byte, unsigned bool) sqltypes.Value {
	if size := integerSize(code); size > 0 {
		n, shift := d.uint(uint64(size)), 64-8*size
		if unsigned {
			return sqltypes.NewUint64(n)
		}
		return sqltypes.NewInt64(int64(n<<shift) >> shift)
	}
	switch code {
	case mysql.TypeNull:
		return sqltypes.NULL
	case mysql.TypeFloat:
		f := math.Float32frombits(uint32(d.uint(4)))
		return sqltypes.MakeTrusted(sqltypes.Float64, strconv.AppendFloat(nil, float64(f), 'g', -1, 32))
	case mysql.TypeDouble:
		return sqltypes.NewFloat64(math.Float64frombits(d.uint(8)))
	case mysql.TypeDate, mysql.TypeDateTime, mysql.TypeTimestamp:
		t := decoder{data: d.counted()}
		text := fmt.Appendf(nil, "%04d-%02d-%02d", t.uint(2), t.uint(1), t.uint(1))
		if code == mysql.TypeDate {
			return sqltypes.MakeTrusted(sqltypes.Date, text)
		}
		return sqltypes.MakeTrusted(sqltypes.Datetime, t.appendClock(append(text, ' '), 0))
	case mysql.TypeTime:
		t := decoder{data: d.counted()}
		var text []byte
		if t.uint(1) == 1 {
			text = append(text, '-')
		}
		return sqltypes.MakeTrusted(sqltypes.Time, t.appendClock(text, t.uint(4)))
	}
	return stringValue(code, d.counted())
}

// appendClock reads a time of day. The client leaves out trailing fields that are zero.
func (d *decoder) appendClock(text []byte, days uint64) []byte {
	text = fmt.Appendf(text, "%02d:%02d:%02d", 24*days+d.uint(1), d.uint(1), d.uint(1))
	if micros := d.uint(4); micros > 0 {
		text = fmt.Appendf(text, ".%06d", micros)
	}
	return text
}

func stringValue(code byte, data []byte) sqltypes.Value {
	switch code {
	case mysql.TypeDecimal, mysql.TypeNewDecimal:
		return sqltypes.MakeTrusted(sqltypes.Decimal, data)
	case mysql.TypeTinyBlob, mysql.TypeMediumBlob, mysql.TypeLongBlob, mysql.TypeBlob, mysql.TypeBit, mysql.TypeGeometry:
		return sqltypes.MakeTrusted(sqltypes.VarBinary, data)
	}
	return sqltypes.MakeTrusted(sqltypes.VarChar, data)
}
