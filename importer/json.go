package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// jsonSource reads objects: one on each line, or all in one array. Their keys are the columns.
type jsonSource struct {
	outline
	*textFile
	object func() (string, error)
	places map[string]int // by key in lower case
	cells  []cell
	// seen has, for each column, the last object that had it.
	seen []int
}

// maxColumns is MySQL's. It stops a file whose keys are data.
const maxColumns = 4096

func openJSON(text *textFile) (source, error) {
	s := &jsonSource{outline: outline{separator: ',', unit: "line"}, textFile: text, places: map[string]int{}}
	if !bytes.HasPrefix(bytes.TrimSpace(text.head), []byte("[")) {
		l := text.lines(text)
		s.object = func() (line string, err error) {
			for err == nil && isBlank(line) {
				line, err = l.next()
			}
			s.at = l.number
			return line, err
		}
		return s, nil
	}
	decoder := json.NewDecoder(text)
	s.unit, s.object = "row", func() (string, error) { return s.element(decoder) }
	_, err := decoder.Token()
	return s, err
}

func (s *jsonSource) element(decoder *json.Decoder) (string, error) {
	var raw json.RawMessage
	if s.at++; !decoder.More() {
		if _, err := decoder.Token(); err != nil {
			return "", s.errorAt(s.at, "the array is not closed")
		} else if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
			return "", s.errorAt(s.at-1, "more follows the array; give one array of objects, or an object on each line")
		}
		return "", io.EOF
	} else if err := decoder.Decode(&raw); err != nil {
		return "", s.errorAt(s.at, "it is not JSON: %v", err)
	} else if !utf8.Valid(raw) {
		return "", s.errorAt(s.at, "it is %v", errNotUTF8)
	}
	return string(raw), nil
}

func (s *jsonSource) next() ([]cell, error) {
	text, err := s.object()
	if err != nil {
		return nil, err
	}
	object := gjson.Parse(text)
	if !object.IsObject() || !gjson.Valid(text) {
		return nil, s.errorAt(s.at, "%s is not one whole JSON object; mend it, or leave a line out with --skip-lines", show(trim(text)))
	}
	clear(s.cells)
	place := -1
	for key, v := range object.ForEach {
		if place++; place >= len(s.columns) || s.columns[place].name != key.Str {
			if place, err = s.placeOf(key.Str); err != nil {
				return nil, err
			}
		}
		if s.seen[place] == s.at {
			return nil, s.errorAt(s.at, "it has the key %s twice, and a column's name has no case", show(key.Str))
		}
		s.seen[place], s.cells[place] = s.at, cellOf(v)
	}
	return s.cells, nil
}

func (s *jsonSource) placeOf(key string) (int, error) {
	key = trim(key)
	place, known := s.places[strings.ToLower(key)]
	switch {
	case known:
		return place, nil
	case key == "":
		return 0, s.errorAt(s.at, "a key is empty, and so names no column")
	case len(s.columns) == maxColumns:
		return 0, s.errorAt(s.at, "the objects have more than %d different keys", maxColumns)
	}
	s.places[strings.ToLower(key)] = len(s.columns)
	s.columns, s.cells, s.seen = append(s.columns, column{name: key}), append(s.cells, cell{}), append(s.seen, 0)
	return len(s.columns) - 1, nil
}

func cellOf(v gjson.Result) cell {
	switch v.Type {
	case gjson.String:
		return cell{v.Str, quoted}
	case gjson.Number:
		return cell{v.Raw, number}
	case gjson.True, gjson.False:
		return cell{v.Raw, boolean}
	case gjson.JSON:
		return cell{v.Raw, nested}
	}
	return cell{}
}

// fitsJSON reports whether a JSON column, whose numbers are 64-bit integers and doubles, keeps each number in a document.
func fitsJSON(v gjson.Result) bool {
	switch v.Type {
	case gjson.Number:
		n, _ := parseNumber(v.Raw, point)
		return n.fitsDouble() || n.scale == 0 && !n.exponent && n.fitsBigint()
	case gjson.JSON:
		for _, inner := range v.ForEach {
			if !fitsJSON(inner) {
				return false
			}
		}
	}
	return true
}
