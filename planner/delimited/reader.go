// Package delimited reads the files of LOAD DATA and writes those of INTO OUTFILE, by MySQL's rules for terminators, quotes and escapes.
package delimited

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// Format is the FIELDS and LINES clauses. Enclosure and Escape have at most one byte.
type Format struct {
	FieldEnd, Enclosure, Escape string
	LineStart, LineEnd          string
}

// Field is one value of a line.
type Field struct {
	Text string
	Null bool
}

// Reader reads lines of fields.
type Reader struct {
	Format
	source  io.Reader
	maxLine int
	buffer  []byte
	text    string // what is read and not yet parsed
	ended   bool
	special [256]bool // bytes that may end or change a field
	fields  []Field
}

// ErrLongLine usually means that the terminators are not those of the file.
var ErrLongLine = errors.New("a line of the file is too long")

// NewReader needs both terminators. A line may have up to maxLine bytes.
func NewReader(source io.Reader, format Format, maxLine int) *Reader {
	r := &Reader{Format: format, source: source, maxLine: maxLine}
	for _, mark := range []string{format.FieldEnd, format.LineEnd, format.Enclosure, format.Escape} {
		if mark != "" {
			r.special[mark[0]] = true
		}
	}
	return r
}

// Read returns the next line, or io.EOF. The slice is reused, but its strings last.
func (r *Reader) Read() ([]Field, error) {
	for {
		if rest, complete := r.line(); complete {
			if r.text = rest; len(r.fields) == 0 {
				return nil, io.EOF
			}
			return r.fields, nil
		}
		if err := r.fill(); err != nil {
			return nil, err
		}
	}
}

// Skip passes over a line, as IGNORE n LINES does: without regard to quotes or to a line's start.
func (r *Reader) Skip() error {
	plain := NewReader(nil, Format{FieldEnd: r.LineEnd, LineEnd: r.LineEnd, Escape: r.Escape}, 0)
	format, special := r.Format, r.special
	r.Format, r.special = plain.Format, plain.special
	_, err := r.Read()
	r.Format, r.special = format, special
	return err
}

func (r *Reader) fill() error {
	const chunk = 256 << 10
	if len(r.text) > r.maxLine {
		return fmt.Errorf("%w: it has more than %d bytes", ErrLongLine, r.maxLine)
	}
	// Doubling keeps the work on a long line linear.
	if size := max(chunk, len(r.text)); size > len(r.buffer) {
		r.buffer = make([]byte, size)
	}
	n, err := 0, error(nil)
	for n < len(r.buffer) && err == nil {
		var more int
		more, err = r.source.Read(r.buffer[n:])
		n += more
	}
	r.text += string(r.buffer[:n])
	if r.ended = errors.Is(err, io.EOF); r.ended {
		return nil
	}
	return err
}

// line parses the first line of the text. It reports false if more of the file could change the result.
func (r *Reader) line() (rest string, complete bool) {
	r.fields, rest = r.fields[:0], r.text
	if r.LineStart != "" {
		var found bool
		if _, rest, found = strings.Cut(rest, r.LineStart); !found {
			return "", r.ended
		}
	}
	simple := len(r.FieldEnd) == 1 && len(r.LineEnd) == 1 && r.Enclosure == "" && r.Escape != r.FieldEnd && r.Escape != r.LineEnd
	for last := false; !last && rest != ""; {
		// Most fields end at their first special byte.
		if simple {
			i := 0
			for i < len(rest)-1 && !r.special[rest[i]] {
				i++
			}
			if last = rest[i] == r.LineEnd[0]; last || rest[i] == r.FieldEnd[0] {
				r.fields, rest = append(r.fields, Field{Text: rest[:i]}), rest[i+1:]
				continue
			}
		}
		var field Field
		field, rest, last = r.field(rest)
		r.fields = append(r.fields, field)
	}
	// Near the end of what is read, a terminator may be cut in two.
	return rest, r.ended || len(rest) > len(r.LineEnd)+len(r.FieldEnd)
}

// terminator returns the length of the one at the start of text, or 0, and whether it ends the line.
func (r *Reader) terminator(text string) (length int, last bool) {
	switch {
	case text[0] == r.LineEnd[0] && strings.HasPrefix(text, r.LineEnd):
		return len(r.LineEnd), true
	case text[0] == r.FieldEnd[0] && (len(r.FieldEnd) == 1 || strings.HasPrefix(text, r.FieldEnd)):
		return len(r.FieldEnd), false
	}
	return 0, false
}

func (r *Reader) field(text string) (field Field, rest string, last bool) {
	enclosed := r.Enclosure != "" && text[0] == r.Enclosure[0]
	var built []byte // the field before from, once it has had an escape
	from, escapedN := 0, false
	if enclosed {
		from = 1
	}
	finish := func(end int) Field {
		value := text[from:end]
		if built != nil {
			value = string(append(built, value...))
		}
		return Field{value, escapedN && len(value) == 1 || !enclosed && r.Enclosure != "" && value == "NULL"}
	}
	for i := from; i < len(text); i++ {
		for i < len(text)-1 && !r.special[text[i]] {
			i++
		}
		c := text[i]
		quote := r.Enclosure != "" && c == r.Enclosure[0]
		switch more := i+1 < len(text); {
		case more && r.Escape != "" && c == r.Escape[0] && (!quote || text[i+1] == c), more && enclosed && quote && text[i+1] == c:
			escapedN = escapedN || text[i+1] == 'N'
			built, from = append(append(built, text[from:i]...), unescape(text[i+1])), i+2
			i++
		case enclosed && quote && !more:
			return finish(i), "", true
		case enclosed && quote:
			if length, last := r.terminator(text[i+1:]); length > 0 {
				return finish(i), text[i+1+length:], last
			}
		case !enclosed:
			if length, last := r.terminator(text[i:]); length > 0 {
				return finish(i), text[i+length:], last
			}
		}
	}
	// A quote that is never closed is part of the value.
	if field = finish(len(text)); enclosed {
		field.Text = r.Enclosure + field.Text
	}
	return field, "", true
}

func unescape(c byte) byte {
	if i := strings.IndexByte("0bnrtZ", c); i >= 0 {
		return "\x00\b\n\r\t\x1a"[i]
	}
	return c
}
