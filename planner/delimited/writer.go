package delimited

import (
	"bufio"
	"io"
	"strings"
)

// Writer writes lines as SELECT … INTO OUTFILE does, for a Reader of the same Format.
type Writer struct {
	Format
	out    *bufio.Writer
	inLine bool
}

// NewWriter returns a Writer, whose errors come with EndLine and Flush.
func NewWriter(out io.Writer, format Format) *Writer {
	return &Writer{Format: format, out: bufio.NewWriter(out)}
}

func (w *Writer) put(text string) { _, _ = w.out.WriteString(text) } // It keeps its error.

// Field adds a value, within the enclosure if enclose is set.
func (w *Writer) Field(field Field, enclose bool) {
	if w.inLine {
		w.put(w.FieldEnd)
	} else {
		w.put(w.LineStart)
	}
	switch w.inLine = true; {
	case field.Null && w.Escape == "":
		w.put("NULL")
	case field.Null:
		w.put(w.Escape + "N")
	case enclose && w.Enclosure != "":
		w.put(w.Enclosure)
		w.putEscaped(field.Text, w.Enclosure)
		w.put(w.Enclosure)
	default:
		w.putEscaped(field.Text, w.FieldEnd)
	}
}

// putEscaped escapes what could be taken for end, or for the end of the line.
func (w *Writer) putEscaped(text, end string) {
	from := 0
	for i := 0; i < len(text) && w.Escape != ""; i++ {
		c := text[i : i+1]
		if c == "\x00" || c == w.Escape || strings.HasPrefix(end, c) || strings.HasPrefix(w.LineEnd, c) {
			w.put(text[from:i])
			w.put(w.Escape)
			if from = i + 1; c == "\x00" {
				c = "0"
			}
			w.put(c)
		}
	}
	w.put(text[from:])
}

// EndLine ends a row.
func (w *Writer) EndLine() error {
	w.inLine = false
	_, err := w.out.WriteString(w.LineEnd)
	return err
}

// Flush writes what has gathered.
func (w *Writer) Flush() error { return w.out.Flush() }
