package importer

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// fieldReader cuts lines into fields. A quote inside an unquoted field is text, as spreadsheets take it, and an
// unclosed one is an error. encoding/csv allows both or neither, and drops a carriage return inside quotes.
type fieldReader struct {
	*lines
	separator byte
	quotes    bool
	// padded says that a space follows each separator.
	padded bool
	fields []string
	// first is the line on which the last record began.
	first int
}

// read returns the next record, or io.EOF. The slice is reused.
func (r *fieldReader) read() ([]string, error) {
	rest, err := r.next()
	r.fields, r.first = r.fields[:0], r.number
	for more := true; more && err == nil; {
		if r.padded && len(r.fields) > 0 {
			rest = strings.TrimPrefix(rest, " ")
		}
		var field string
		if r.quotes && rest != "" && rest[0] == '"' {
			field, rest, more, err = r.quotedField(rest[1:])
		} else if end := strings.IndexByte(rest, r.separator); end >= 0 {
			field, rest = rest[:end], rest[end+1:]
		} else {
			field, more = withoutBreak(rest), false
		}
		r.fields = append(r.fields, field)
	}
	return r.fields, err
}

func (r *fieldReader) quotedField(text string) (field, rest string, more bool, err error) {
	const advice = "double each quotation mark inside a field, or give --no-quotes"
	var built []byte
	for opened := r.number; ; {
		before, after, closed := strings.Cut(text, `"`)
		switch {
		case !closed:
			built = append(built, text...)
			if text, err = r.next(); errors.Is(err, io.EOF) || len(built) > maxRowBytes {
				return "", "", false, fmt.Errorf("line %d: a quotation mark is never closed; %s", opened, advice)
			} else if err != nil {
				return "", "", false, err
			}
		case strings.HasPrefix(after, `"`):
			built, text = append(append(built, before...), '"'), after[1:]
		default:
			if field = before; built != nil {
				field = string(built) + before
			}
			if r.separator != ' ' {
				after = strings.TrimLeft(after, " ")
			}
			if after != "" && after[0] == r.separator {
				return field, after[1:], true, nil
			} else if withoutBreak(after) != "" {
				err = fmt.Errorf("line %d: %s follows a closing quotation mark; %s", opened, show(withoutBreak(after)), advice)
			}
			return field, "", false, err
		}
	}
}

// filled counts the fields that hold more than blanks.
func filled(fields []string) (n int) {
	for _, field := range fields {
		if !isBlank(field) {
			n++
		}
	}
	return n
}

func isBlank(field string) bool { return trim(field) == "" }

// trim is strings.TrimSpace, with a way round it that can be inlined.
func trim(text string) string {
	if text != "" && text[0]-'!' <= '~'-'!' && text[len(text)-1]-'!' <= '~'-'!' {
		return text
	}
	return strings.TrimSpace(text)
}
