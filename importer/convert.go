package importer

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/tidwall/gjson"
)

// takesAsItIs spares the commonest values appendField.
func (t *target) takesAsItIs(v *value) bool {
	if v.plain == plainNumber {
		return (t.class == asExact && v.plainScale <= t.scale || t.class == asFloat) && (t.reading == point || v.plainScale == 0)
	}
	return v.plain != notPlain && t.class.isMoment() && (v.plain == plainDate || t.class != asDate)
}

// appendField appends a cell as LOAD DATA reads it. It refuses what the server would round or cut without an error.
func (t *target) appendField(line []byte, c cell, v *value) ([]byte, error) {
	if t.class == asText && c.kind != null && (c.text != "" || c.kind != untyped || t.notNull) {
		return appendEscaped(line, c.text), nil
	}
	text := trim(c.text)
	switch v.plain { // The table takes it only in another spelling, if at all.
	case plainNumber:
		v.readNumber(cell{text, c.kind})
	case plainDate, plainDatetime:
		v.readMoment(text)
	case notPlain:
	}
	switch {
	case c.kind == null, text == "" && (t.class != asJSON || c.kind == untyped):
		return append(line, `\N`...), nil
	case t.class.isNumber() && v.isNumber[t.reading]:
		return t.appendNumber(line, &v.numerals[t.reading])
	case t.class.isNumber():
		if truth, is := truthOf(text); truth {
			return t.appendNumber(line, &numeral{plain: "1"})
		} else if is {
			return t.appendNumber(line, &numeral{plain: "0"})
		}
		return line, fmt.Errorf("is no number like %s; if it means no value, give --null %s", [...]string{point: "1234.5", comma: "1234,5"}[t.reading], show(text))
	case t.class.isMoment() && v.isMoment[t.reading]:
		return t.appendMoment(line, &v.moments[t.reading])
	case t.class.isMoment():
		return line, fmt.Errorf("is no date like 2030-01-31 or %s; if it means no value, give --null %s", [...]string{dayFirst: "31/01/2030", monthFirst: "01/31/2030"}[t.reading], show(text))
	case t.class == asWord && t.takesForPosition(text):
		return line, fmt.Errorf("is not in %s", t.sqlType)
	case t.class == asJSON && (c.kind == quoted || c.kind == verbatim && !gjson.Valid(text)):
		return appendEscaped(line, string(appendJSONString(nil, c.text))), nil
	case t.class == asJSON && !fitsJSON(gjson.Parse(text)):
		return line, errors.New("has a number that a JSON column would round; make the column LONGTEXT")
	}
	return appendEscaped(line, text), nil
}

// takesForPosition reports a number that is no member of an ENUM or a SET. The server would pick members by it.
func (t *target) takesForPosition(text string) bool {
	if !strings.HasPrefix(t.sqlType, "enum(") && !strings.HasPrefix(t.sqlType, "set(") {
		return false
	}
	digits := strings.TrimLeft(text, "+")
	return digitsAt(digits) == len(digits) && !strings.Contains(t.sqlType, "'"+text+"'")
}

func (t *target) appendNumber(line []byte, n *numeral) ([]byte, error) {
	plain := n.plain
	if t.class != asFloat && (n.exponent || n.scale > t.scale) {
		const beyondAnyColumn = 100
		d, _, err := apd.NewFromString(plain)
		if err == nil {
			d.Reduce(d)
		}
		if err != nil || d.Exponent > beyondAnyColumn {
			return line, fmt.Errorf("is too large for %s", t.sqlType)
		} else if int(-d.Exponent) > t.scale {
			return line, fmt.Errorf("has more decimals than %s keeps", t.sqlType)
		}
		plain = d.Text('f')
	}
	if t.class == asBits {
		bits, err := strconv.ParseUint(plain, 10, 64)
		if err != nil {
			return line, fmt.Errorf("does not fit %s", t.sqlType)
		}
		bytes := string(binary.BigEndian.AppendUint64(nil, bits))
		return appendEscaped(line, strings.TrimLeft(bytes[:7], "\x00")+bytes[7:]), nil
	}
	return append(line, plain...), nil
}

func (t *target) appendMoment(line []byte, m *moment) ([]byte, error) {
	switch {
	case t.class == asDate && m.timed && !m.at.Equal(m.at.Truncate(24*time.Hour)):
		return line, errors.New("has a time, which a DATE does not keep")
	case m.decimals > t.scale:
		return line, fmt.Errorf("has more decimals than %s keeps", t.sqlType)
	case t.class == asTimestamp && m.zoned:
		return m.at.AppendFormat(line, "2006-01-02 15:04:05.999999-07:00"), nil
	}
	return m.at.AppendFormat(line, "2006-01-02 15:04:05.999999"), nil
}

var needsEscape = [256]bool{'\\': true, '\t': true, '\n': true}

func appendEscaped(line []byte, text string) []byte {
	from := 0
	for i := range len(text) {
		if needsEscape[text[i]] {
			line, from = append(append(line, text[from:i]...), '\\'), i
		}
	}
	return append(line, text[from:]...)
}

func appendJSONString(dst []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // A string always can be.
	return append(dst, quoted...)
}
