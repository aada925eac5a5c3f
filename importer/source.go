package importer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// kind is what a file says of a value.
type kind uint8

const (
	null     kind = iota
	untyped       // as in CSV: it may be anything
	quoted        // text, or a date in a format that has no dates
	verbatim      // text or bytes, in a format that could have said otherwise
	number        // with a decimal point
	boolean
	nested // JSON
)

type cell struct {
	text string
	kind kind
}

type column struct {
	name string
	// declared is the SQL type, if the file's own type settles it.
	declared string
}

// outline is what a source knows of its file, and where it is in it.
type outline struct {
	// columns may grow while the file is read.
	columns   []column
	separator byte
	notes     []string
	// unit is "line" or "row", and at is the number of the last one read.
	unit string
	at   int
}

func (o *outline) about() *outline { return o }

func (o *outline) errorAt(at int, format string, args ...any) error {
	return fmt.Errorf("%s %d: %s", o.unit, at, fmt.Sprintf(format, args...))
}

// source reads a file's rows.
type source interface {
	about() *outline
	// next returns a cell for each column, or io.EOF. The slice is reused.
	next() ([]cell, error)
	// share is how much has been read, from 0 to 1.
	share() float64
}

const (
	// headBytes of a text file decide its format, separator and header.
	headBytes = 256 << 10
	// blockBytes of lines stay in the processor's cache while they are converted.
	blockBytes = 16 << 10
	// maxRowBytes keeps an unclosed quote from reading a whole file into memory.
	maxRowBytes = 64 << 20
)

func openSource(file *os.File, o *Options) (source, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is no ordinary file, which an import needs because it may read it twice")
	}
	var magic [4]byte
	if _, err := file.ReadAt(magic[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	format := o.Format
	if format == "" || format == "auto" {
		format = map[string]string{
			".csv": "csv", ".tsv": "csv", ".json": "jsonl", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet",
		}[strings.ToLower(filepath.Ext(file.Name()))]
	}
	switch {
	case format == "parquet", format == "" && string(magic[:]) == "PAR1":
		return openParquet(file, info.Size())
	case string(magic[:]) == "PK\x03\x04", string(magic[:2]) == "\x1f\x8b":
		return nil, errors.New("it is a workbook or an archive; save it as CSV, or unpack it")
	}
	text, err := openText(file, info.Size(), o)
	if err != nil {
		return nil, err
	}
	if format == "jsonl" || format == "" && bytes.HasPrefix(bytes.TrimSpace(text.head), []byte("{")) {
		return openJSON(text)
	}
	return openCSV(text, o)
}

// textFile is a file as UTF-8.
type textFile struct {
	*bufio.Reader
	head []byte
	raw  *io.SectionReader
	skip []int
}

func openText(file *os.File, size int64, o *Options) (*textFile, error) {
	var decoder transform.Transformer = transform.Nop
	if o.Encoding != "" {
		encoding, err := htmlindex.Get(o.Encoding)
		if err != nil {
			return nil, fmt.Errorf("--encoding %s is unknown; try windows-1252, utf-16le or shift_jis", show(o.Encoding))
		} else if encoding != unicode.UTF8 { // Its decoder would replace bad bytes.
			decoder = encoding.NewDecoder()
		}
	}
	t := &textFile{raw: io.NewSectionReader(file, 0, size), skip: o.SkipLines}
	t.Reader = bufio.NewReaderSize(t.raw, headBytes)
	const leastOfMark = 0xef // A byte-order mark starts with this or a higher byte.
	if first, _ := t.Peek(1); decoder != transform.Nop || len(first) > 0 && first[0] >= leastOfMark {
		t.Reader = bufio.NewReaderSize(transform.NewReader(t.Reader, unicode.BOMOverride(decoder)), headBytes)
	}
	head, err := t.Peek(headBytes)
	switch t.head = bytes.Clone(head); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case len(bytes.TrimSpace(head)) == 0:
		return nil, errors.New("the file is empty")
	case bytes.IndexByte(head[:min(len(head), 4)], 0) >= 0:
		return nil, errors.New("line 1: it has zero bytes; if it is UTF-16, give --encoding utf-16le or utf-16be")
	}
	return t, nil
}

func (t *textFile) share() float64 {
	read, _ := t.raw.Seek(0, io.SeekCurrent) // It cannot fail.
	return float64(read) / float64(t.raw.Size())
}

// lines reads numbered lines, each with its line break.
type lines struct {
	// scanner gives many whole lines at a time, so that they share one allocation and one check of their encoding.
	scanner *bufio.Scanner
	block   string
	valid   bool // all of the block is UTF-8
	end     byte
	number  int
	skip    []int
}

// lines reads from the file or from its head.
func (t *textFile) lines(from io.Reader) *lines {
	end := byte('\n')
	if bytes.IndexByte(t.head, '\n') < 0 && bytes.IndexByte(t.head, '\r') >= 0 {
		end = '\r' // as Excel's "CSV (Macintosh)" has
	}
	scanner := bufio.NewScanner(from)
	scanner.Buffer(make([]byte, headBytes), maxRowBytes)
	scanner.Split(func(data []byte, last bool) (int, []byte, error) {
		if i := bytes.IndexByte(data, end); i >= 0 {
			i += bytes.LastIndexByte(data[i:min(len(data), i+blockBytes)], end)
			return i + 1, data[:i+1], nil
		} else if last && len(data) > 0 {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	return &lines{scanner: scanner, end: end, skip: t.skip}
}

func (l *lines) refill() bool {
	if !l.scanner.Scan() {
		return false
	}
	l.block = l.scanner.Text()
	l.valid = utf8.ValidString(l.block)
	return true
}

func (l *lines) next() (string, error) {
	for l.number++; l.block != "" || l.refill(); l.number++ {
		line := l.block
		if i := strings.IndexByte(line, l.end); i >= 0 {
			line = line[:i+1]
		}
		if l.block = l.block[len(line):]; slices.Contains(l.skip, l.number) {
			continue
		}
		if !l.valid && !utf8.ValidString(line) {
			return line, fmt.Errorf("line %d: %s is %w", l.number, show(withoutBreak(line)), errNotUTF8)
		}
		return line, nil
	}
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", fmt.Errorf("line %d: it is longer than %d MiB", l.number, maxRowBytes>>20)
	case err != nil:
		return "", err
	}
	return "", io.EOF
}

var errNotUTF8 = errors.New("not UTF-8; name the file's encoding, as in --encoding windows-1252")

func withoutBreak(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}
