package importer

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// csvSource reads a file with any one-byte separator.
type csvSource struct {
	outline
	*textFile
	reader   fieldReader
	everyRow bool
	// header has a name for each field. A field without one must stay empty, and is no column.
	header     []string
	headerLine int
	// firstLine is where the rows begin, and needed is how many fields each must have.
	firstLine, needed int
	cells             []cell
	// label is the first thing in the last row.
	label string
}

func openCSV(text *textFile, o *Options) (source, error) {
	separator, err := findSeparator(text, o)
	if err != nil {
		return nil, err
	}
	l := readLayout(text, separator, false, o)
	padded := l.isPadded()
	if padded {
		l = readLayout(text, separator, true, o)
	}
	at, err := l.findHeader(o)
	if err != nil {
		return nil, err
	}
	header := l.records[at]
	s := &csvSource{
		outline: outline{separator: separator, unit: "line"}, textFile: text, everyRow: o.EveryRow, headerLine: header.line, firstLine: header.line + 1,
		reader: fieldReader{lines: text.lines(text), separator: separator, quotes: !o.NoQuotes, padded: padded},
	}
	for _, title := range l.records[:at] {
		s.notes = append(s.notes, fmt.Sprintf("line %d, %s, is above the header and was left out", title.line, show(title.fields[0])))
	}
	if o.NoHeader {
		s.firstLine = header.line
	}
	for i, name := range header.fields {
		// pandas and R write their row labels under no name.
		isLabels := i == 0 && isBlank(name) && slices.ContainsFunc(l.records[at:], func(r record) bool { return !isBlank(r.fields[0]) })
		if name = strings.Join(strings.Fields(name), " "); o.NoHeader || isLabels {
			name = fmt.Sprintf("column_%d", i+1)
		}
		if s.header = append(s.header, name); name == "" {
			continue
		}
		if slices.ContainsFunc(s.columns, func(c column) bool { return strings.EqualFold(c.name, name) }) {
			return nil, s.errorAt(header.line, "two columns are named %s; rename one, or give the line with the names as --header-line", show(name))
		}
		s.columns, s.needed = append(s.columns, column{name: name}), i+1
	}
	return s, nil
}

var totalLabels = []string{"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "totaal", "合計"}

func (s *csvSource) next() ([]cell, error) {
	for {
		fields, err := s.reader.read()
		if errors.Is(err, io.EOF) && !s.everyRow && len(s.columns) > 1 && slices.Contains(totalLabels, strings.ToLower(strings.Trim(s.label, " :"))) {
			return nil, s.errorAt(s.at, "%s looks like a row of totals; leave it out with --skip-lines %d, or keep it with --every-row", show(s.label), s.at)
		} else if err != nil {
			return nil, err
		}
		first := slices.IndexFunc(fields, func(field string) bool { return !isBlank(field) })
		if s.reader.first >= s.firstLine && first >= 0 {
			s.at, s.label = s.reader.first, fields[first]
			return s.row(fields)
		}
	}
}

func (s *csvSource) row(fields []string) ([]cell, error) {
	if len(fields) < s.needed {
		return nil, s.errorAt(s.at, "%s has %d of the %d fields of line %d; mend it, or leave it out with --skip-lines %d",
			show(strings.Join(fields, string(s.separator))), len(fields), s.needed, s.headerLine, s.at)
	}
	if !s.everyRow && s.needed > 1 && fields[0] == s.header[0] && slices.Equal(fields[:s.needed], s.header[:s.needed]) {
		return nil, s.errorAt(s.at, "it repeats the header; leave it out with --skip-lines %d, or keep it with --every-row", s.at)
	}
	s.cells = s.cells[:0]
	for i, field := range fields {
		switch {
		case i < len(s.header) && s.header[i] != "":
			s.cells = append(s.cells, cell{field, untyped})
		case !isBlank(field):
			return nil, s.errorAt(s.at, "%s is in field %d, which has no name in line %d; quote a value that holds a %q, or give the line with the names as --header-line",
				show(field), i+1, s.headerLine, s.separator)
		}
	}
	return s.cells, nil
}
