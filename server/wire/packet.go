// Package wire speaks the server's side of MySQL's client/server protocol, and knows nothing of what a query means.
//
// Start with handshake.go, then result.go. vitess supplies the constants and the password hashes. Its listener is not
// used, because it parses COM_STMT_PREPARE with its own grammar and builds each row twice.
package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"
	"time"

	"github.com/dolthub/vitess/go/mysql"
)

const (
	headerSize = 4
	// bufferSize is how much output gathers before it is sent, and how much of a buffer outlives a large packet.
	bufferSize = 64 << 10
)

// Errors after which a connection cannot go on. They are worth sending to the client first.
var (
	ErrTooLarge  = mysql.NewSQLError(mysql.ERNetPacketTooLarge, "08S01", "Got a packet bigger than 'max_allowed_packet' bytes")
	ErrMalformed = mysql.NewSQLError(1835, mysql.SSUnknownSQLState, "Malformed communication packet.")
)

// Conn is a client's connection. It belongs to one goroutine. Writes gather until the next read or Flush;
// a failed write is reported there.
type Conn struct {
	// MaxPacket bounds what the client may send at once.
	MaxPacket int
	// Capabilities are those that both sides have.
	Capabilities uint32
	Timeouts     Timeouts

	readBy, writeBy deadline
	watch           watch

	socket   net.Conn
	reader   *bufio.Reader
	in, out  []byte
	start    int // of the packet that is being built, in out
	sequence uint8
	salt     []byte
	secure   bool
	upload   *clientFile // that the client is sending
	longSize int         // of the parameters that wait for their statements
	err      error
}

// NewConn wraps a client's socket.
func NewConn(socket net.Conn, maxPacket int) *Conn {
	return &Conn{MaxPacket: maxPacket, socket: socket, reader: bufio.NewReader(socket)}
}

// ReadCommand returns the client's next command, which is valid until the next read.
func (c *Conn) ReadCommand() (command byte, body []byte, err error) {
	if cap(c.in) > 16*bufferSize {
		c.in = nil
	}
	c.sequence = 0
	packet, err := c.readWithin(c.Timeouts.Idle)
	if err == nil && len(packet) == 0 {
		err = ErrMalformed
	}
	if err != nil {
		return 0, nil, err
	}
	return packet[0], packet[1:], nil
}

func (c *Conn) read() ([]byte, error) { return c.readWithin(c.Timeouts.Read) }

func (c *Conn) readWithin(patience time.Duration) ([]byte, error) {
	// The answer goes out first, so that the client does not wait for the bookkeeping.
	if c.Flush() != nil {
		return nil, c.err
	}
	c.resumeReading()
	if c.err = c.readBy.extend(patience, c.socket, net.Conn.SetReadDeadline); c.err == nil {
		c.err = c.readParts()
	}
	if c.err == nil {
		c.pauseReading()
	}
	return c.in, c.err
}

func (c *Conn) readParts() error {
	c.in = c.in[:0]
	for {
		header, err := c.reader.Peek(headerSize)
		if err != nil {
			return err
		}
		length, sequence := int(binary.LittleEndian.Uint32(header)&mysql.MaxPacketSize), header[3]
		_, _ = c.reader.Discard(headerSize) // Peek has them.
		if sequence != c.sequence {
			return ErrMalformed
		}
		c.sequence++
		had := len(c.in)
		if had+length > c.MaxPacket {
			// A client that is still writing would not see the answer.
			_, _ = c.reader.Discard(length)
			return ErrTooLarge
		}
		c.in = slices.Grow(c.in, length)[:had+length]
		if _, err := io.ReadFull(c.reader, c.in[had:]); err != nil || length < mysql.MaxPacketSize {
			return err
		}
	}
}

// Flush sends what has gathered.
func (c *Conn) Flush() error {
	for left := c.out; len(left) > 0 && c.err == nil; left = left[min(len(left), writeStep):] {
		if c.err = c.writeBy.extend(c.Timeouts.Write, c.socket, net.Conn.SetWriteDeadline); c.err == nil {
			_, c.err = c.socket.Write(left[:min(len(left), writeStep)])
		}
	}
	if c.out = c.out[:0]; cap(c.out) > 16*bufferSize {
		c.out = nil
	}
	return c.err
}

// Abort tells the client, if err is meant for it, why the connection ends.
func (c *Conn) Abort(err error) {
	if failure, ok := errors.AsType[*mysql.SQLError](err); ok {
		c.err = nil
		c.WriteError(failure)
		_ = c.Flush() // Nothing is left to do about it.
	}
}

// begin returns the buffer to append a packet's body to. A packet that is not given to end is dropped.
func (c *Conn) begin() []byte {
	if c.upload != nil {
		_ = c.upload.Close() // A statement that failed may have left it open. Its error is in c.err.
	}
	c.start = len(c.out)
	return append(c.out, 0, 0, 0, 0)
}

func (c *Conn) end(out []byte) {
	if len(out)-c.start-headerSize < mysql.MaxPacketSize {
		c.putHeader(out[c.start:], len(out)-c.start-headerSize)
		c.out = out
	} else {
		c.out = out[:c.start]
		c.split(bytes.Clone(out[c.start+headerSize:]))
	}
	if len(c.out) >= bufferSize {
		_ = c.Flush() // It is kept in c.err.
	}
}

// split writes a body in full parts and a last, shorter one, which may be empty.
func (c *Conn) split(body []byte) {
	for n := mysql.MaxPacketSize; n == mysql.MaxPacketSize; body = body[n:] {
		n = min(len(body), mysql.MaxPacketSize)
		c.out = append(c.begin(), body[:n]...)
		c.putHeader(c.out[c.start:], n)
	}
}

func (c *Conn) putHeader(header []byte, length int) {
	binary.LittleEndian.PutUint32(header, uint32(length)|uint32(c.sequence)<<24)
	c.sequence++
}

func (c *Conn) write(body ...byte) { c.end(append(c.begin(), body...)) }

func appendLength(out []byte, n uint64) []byte {
	switch {
	case n < 251:
		return append(out, byte(n))
	case n < 1<<16:
		return append(out, 0xfc, byte(n), byte(n>>8))
	case n < 1<<24:
		return append(out, 0xfd, byte(n), byte(n>>8), byte(n>>16))
	}
	return binary.LittleEndian.AppendUint64(append(out, 0xfe), n)
}

func appendString[T string | []byte](out []byte, s T) []byte {
	return append(appendLength(out, uint64(len(s))), s...)
}

// decoder reads a packet's fields. Past the end it gives zeros, and sets short.
type decoder struct {
	data  []byte
	short bool
}

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.data)) {
		d.data, d.short = nil, true
		return nil
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) uint(size uint64) (n uint64) {
	for i, b := range d.take(size) {
		n |= uint64(b) << (8 * i)
	}
	return n
}

// counted reads a string that starts with its length.
func (d *decoder) counted() []byte {
	n := d.uint(1)
	switch n {
	case 0xfc:
		n = d.uint(2)
	case 0xfd:
		n = d.uint(3)
	case 0xfe:
		n = d.uint(8)
	}
	return d.take(n)
}

// terminated reads a string that ends with a zero byte, or with the packet.
func (d *decoder) terminated() string {
	s, rest, _ := bytes.Cut(d.data, []byte{0})
	d.data = rest
	return string(s)
}

// RequestFile asks the client for a file of LOAD DATA LOCAL. The next write closes it.
func (c *Conn) RequestFile(name string) (io.ReadCloser, error) {
	if c.Capabilities&mysql.CapabilityClientLocalFiles == 0 {
		return nil, mysql.NewSQLError(3948, "42000", "Loading local data is disabled; this must be enabled on both the client and server sides")
	}
	c.end(append(append(c.begin(), mysql.LocalInfilePacket), name...))
	c.upload = &clientFile{conn: c}
	return c.upload, nil
}

type clientFile struct {
	conn *Conn
	left []byte
	err  error
}

func (f *clientFile) Read(p []byte) (int, error) {
	if len(f.left) == 0 && f.err == nil {
		switch f.left, f.err = f.conn.read(); {
		case errors.Is(f.err, io.EOF): // A client that hangs up has not sent its whole file.
			f.err = io.ErrUnexpectedEOF
		case f.err == nil && len(f.left) == 0:
			f.err = io.EOF
		}
	}
	if f.err != nil {
		return 0, f.err
	}
	n := copy(p, f.left)
	f.left = f.left[n:]
	return n, nil
}

// Close reads to the end, as the client sends its whole file whatever happens.
func (f *clientFile) Close() error {
	_, err := io.Copy(io.Discard, f)
	if f.conn.upload == f {
		f.conn.upload = nil
	}
	return err
}
