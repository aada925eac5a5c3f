package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// record is a row of a file's head that is not blank.
type record struct {
	line   int
	fields []string
}

// layout is a file's head, read with one separator.
type layout struct {
	separator byte
	records   []record
	// width is the commonest number of fields above one, and regular is how many records have it.
	width, regular int
	// broken is why the head could not be read to its end.
	broken error
}

func readLayout(text *textFile, separator byte, padded bool, o *Options) layout {
	const headRecords = 200
	l, widths := layout{separator: separator}, map[int]int{}
	r := fieldReader{lines: text.lines(bytes.NewReader(text.head)), separator: separator, quotes: !o.NoQuotes, padded: padded}
	for len(l.records) < headRecords {
		fields, err := r.read()
		if err != nil {
			l.broken = err
			break
		}
		if filled(fields) == 0 || r.first < o.HeaderLine || r.first == 1 && separatorHint(text.head) != 0 {
			continue
		}
		l.records = append(l.records, record{r.first, slices.Clone(fields)})
		if widths[len(fields)]++; len(fields) > 1 && widths[len(fields)] > l.regular {
			l.width, l.regular = len(fields), widths[len(fields)]
		}
	}
	return l
}

// separatorHint reads the line "sep=;" that Excel understands.
func separatorHint(head []byte) byte {
	if rest, found := bytes.CutPrefix(head, []byte("sep=")); found && len(rest) > 1 && (rest[1] == '\r' || rest[1] == '\n') {
		return rest[0]
	}
	return 0
}

// findSeparator picks the one that gives the most records the same number of fields.
func findSeparator(text *textFile, o *Options) (byte, error) {
	switch given := o.Separator; {
	case given == "tab", given == `\t`:
		return '\t', nil
	case len(given) == 1 && given != `"`:
		return given[0], nil
	case given != "":
		return 0, fmt.Errorf("--separator takes one ASCII character or tab, not %s", show(given))
	case separatorHint(text.head) != 0:
		return separatorHint(text.head), nil
	}
	best, rival := layout{separator: ','}, byte(0)
	for _, separator := range []byte(",;\t|") {
		l := readLayout(text, separator, true, o)
		top := slices.IndexFunc(l.records, func(r record) bool { return len(r.fields) == l.width })
		switch {
		case top < 0 || 2*l.regular <= len(l.records)-top && top > 0:
		case l.regular > best.regular, l.regular == best.regular && l.width > best.width:
			best, rival = l, 0
		case l.regular == best.regular && l.width == best.width:
			rival = separator
		}
	}
	if rival != 0 {
		return 0, fmt.Errorf("line %d: both %q and %q could separate the fields; choose with --separator", best.records[0].line, best.separator, rival)
	}
	return best.separator, nil
}

// isPadded reports whether a space follows each separator in the first full record.
func (l layout) isPadded() bool {
	top := slices.IndexFunc(l.records, func(r record) bool { return len(r.fields) == l.width })
	return top >= 0 && !slices.ContainsFunc(l.records[top].fields[1:], func(f string) bool { return f != "" && f[0] != ' ' })
}

// findHeader returns the place among the records of the one that is below any titles and comments.
func (l layout) findHeader(o *Options) (int, error) {
	switch {
	case len(l.records) == 0 && !errors.Is(l.broken, io.EOF):
		return 0, l.broken
	case len(l.records) == 0 || o.HeaderLine > 0 && l.records[0].line != o.HeaderLine:
		return 0, fmt.Errorf("line %d: it has no names", max(o.HeaderLine, 1))
	case o.HeaderLine > 0 || o.NoHeader:
		return 0, nil
	}
	widest := 0
	for _, r := range l.records {
		widest = max(widest, filled(r.fields))
	}
	isComment := func(r record) bool {
		return strings.HasPrefix(r.fields[0], "#") && widest > 1 && len(r.fields) != l.width ||
			strings.HasPrefix(r.fields[0], "# ") && len(r.fields[0]) > 2 && widest == 1
	}
	at := max(0, slices.IndexFunc(l.records, func(r record) bool {
		return !isComment(r) && (widest == 1 || filled(r.fields) > 1 || isBlank(r.fields[0]))
	}))
	// Short rows such as "Source:,bank" are no header either, if an empty row parts them from a full one.
	full := at + max(0, slices.IndexFunc(l.records[at:], func(r record) bool { return 2*filled(r.fields) > widest }))
	if full > at && l.records[full-1].line < l.records[full].line-1 && !slices.ContainsFunc(l.records[full].fields, isData) {
		at = full
	}
	header := l.records[at]
	if at > 0 && widest == 2 && l.records[at-1].line == header.line-1 && !isComment(l.records[at-1]) && !hasData(l.records[at+1:]) {
		return 0, fmt.Errorf("line %d: %s may be a title or a column's name; say which line has the names with --header-line",
			header.line-1, show(l.records[at-1].fields[0]))
	}
	if i := slices.IndexFunc(header.fields, isData); i >= 0 {
		return 0, fmt.Errorf("line %d: %s looks like a value and not a column's name; give --no-header, the line with the names as --header-line, or --separator if it is not %q",
			header.line, show(header.fields[i]), l.separator)
	}
	return at, nil
}

func hasData(records []record) bool {
	return slices.ContainsFunc(records, func(r record) bool { return slices.ContainsFunc(r.fields, isData) })
}

// isData reports whether a field is a date, or a number other than a year.
func isData(field string) bool {
	field = trim(field)
	if len(field) == 4 && field >= "1800" && field <= "2100" {
		return false
	}
	var v value
	v.readNumber(cell{field, untyped})
	v.readMoment(field)
	return v.isNumber[point] || v.isNumber[comma] || v.isMoment[dayFirst] || v.isMoment[monthFirst]
}
