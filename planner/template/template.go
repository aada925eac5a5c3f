// Package template splits a statement into its values and the rest, by which the plan cache finds it.
//
// It is one quick pass and no parser. It need not understand a statement, because the cache only
// keeps a template whose values it has found again, one for one, in the parsed statement.
package template

import (
	"bytes"
	"strings"

	"github.com/dolthub/vitess/go/sqltypes"
)

// maxKey leaves out statements that are too long to be worth keeping.
const maxKey = 4096

// Kind is how a value was written.
type Kind uint8

// The kinds of value.
const (
	Null   Kind = iota
	Number      // digits, with perhaps a sign and a point
	Float       // a prepared statement's double
	Text
)

// Value is a literal or an argument.
type Value struct {
	Text string
	Kind Kind
}

// Template is a split statement. Its buffers are reused by the next Split.
type Template struct {
	// Key is the statement with a ? for each value, and with only the first row of an INSERT.
	Key    []byte
	Values []Value
	// Rows is how many rows an INSERT has, each with the same number of values.
	Rows int

	text string
	at   int
	args []sqltypes.Value
	// variable says that literals here are values; in a select list or a LIMIT they shape the plan.
	variable, inRows bool
	// operand says that a minus sign here would belong to a number.
	operand bool
}

// Split reports false for any text that the cache has no use for. Backslashes must be escapes.
func (t *Template) Split(text string, args []sqltypes.Value) bool {
	*t = Template{Key: t.Key[:0], Values: t.Values[:0], text: strings.TrimRight(text, "; \t\r\n"), args: args}
	ok := t.split()
	t.text, t.args = "", nil
	return ok
}

// Forget drops the values, which hold on to the statement's text.
func (t *Template) Forget() {
	const worthKeeping = 1 << 14
	clear(t.Values)
	if t.Values = t.Values[:0]; cap(t.Values) > worthKeeping {
		t.Values = nil
	}
}

func (t *Template) split() bool {
	var depth, rowStart, firstEnd int
	for first := true; t.at < len(t.text); {
		c := t.text[t.at]
		switch {
		case len(t.Key) > 2*maxKey:
			return false
		case classes[c] == space:
			if t.at++; !t.inRows || classes[t.Key[len(t.Key)-1]] >= digit {
				t.Key = append(t.Key, c)
			}
		case classes[c] == letter:
			if !t.word(first, depth) {
				return false
			}
			first = false
		case classes[c] == digit || c == '-' && t.operand && classes[t.peek(1)] == digit:
			if !t.number() {
				return false
			}
		case c == ',' && t.inRows && depth == 0 && t.Rows > 0:
			t.at++
		case c == '(' || c == ')':
			if t.at++; c == '(' && depth == 0 {
				rowStart = len(t.Key)
			}
			t.Key, t.operand = append(t.Key, c), c == '('
			if depth--; c == '(' {
				depth += 2
			}
			if depth != 0 || !t.inRows {
				continue
			}
			if t.Rows++; t.Rows == 1 {
				firstEnd = len(t.Key)
			} else if !t.dropRow(rowStart, firstEnd) {
				return false
			}
			if !t.rowsGoOn() {
				return false
			}
		case !t.other(c):
			return false
		}
	}
	return depth == 0 && len(t.Key) <= maxKey && len(t.args) == 0
}

// dropRow removes a later row from the key, if it looks like the first.
func (t *Template) dropRow(start, firstEnd int) bool {
	same := start == firstEnd && bytes.HasSuffix(t.Key[:start], t.Key[start:])
	t.Key = t.Key[:start]
	return same
}

// rowsGoOn reports whether a row is followed by the end, or by a comma and another row.
func (t *Template) rowsGoOn() bool {
	rest := strings.TrimLeft(t.text[t.at:], " \t\r\n")
	return rest == "" || rest[0] == ',' && strings.HasPrefix(strings.TrimLeft(rest[1:], " \t\r\n"), "(")
}

const (
	space = iota + 1
	digit
	letter
)

var classes = func() (classes [256]uint8) {
	for c := range classes {
		switch {
		case c == ' ' || c == '\t' || c == '\n' || c == '\r':
			classes[c] = space
		case c >= '0' && c <= '9':
			classes[c] = digit
		case c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80:
			classes[c] = letter
		}
	}
	return classes
}()

func (t *Template) peek(ahead int) byte {
	if t.at+ahead < len(t.text) {
		return t.text[t.at+ahead]
	}
	return 0
}

func (t *Template) word(first bool, depth int) bool {
	start := t.at
	for classes[t.peek(0)] >= digit {
		t.at++
	}
	word := t.text[start:t.at]
	is := func(keyword string) bool { return len(word) == len(keyword) && strings.EqualFold(word, keyword) }
	t.operand = is("and") || is("between")
	switch {
	case first:
		if t.variable = is("update") || is("delete"); !t.variable && !is("select") && !is("insert") {
			return false
		}
	case t.inRows && is("null"):
		t.add(Value{}, "")
		return true
	case depth > 0:
	case is("values"):
		t.variable, t.inRows = true, true
	case is("from"):
		t.variable = true
	case is("group") || is("having") || is("order") || is("limit"):
		t.variable = false
	}
	t.Key = append(t.Key, word...)
	return true
}

func (t *Template) add(v Value, written string) {
	if t.operand = false; t.variable {
		t.Key, t.Values = append(t.Key, '?'), append(t.Values, v)
	} else {
		t.Key = append(t.Key, written...)
	}
}

func (t *Template) number() bool {
	start, points := t.at, 0
	for t.at++; classes[t.peek(0)] == digit || t.peek(0) == '.'; t.at++ {
		if t.peek(0) == '.' {
			points++
		}
	}
	written := t.text[start:t.at]
	t.add(Value{written, Number}, written)
	return points < 2 && classes[t.peek(0)] != letter
}

func (t *Template) other(c byte) bool {
	rest, length := t.text[t.at:], 1
	switch {
	case c == '\'':
		return t.quoted()
	case c == '?':
		t.at++
		return t.argument()
	case c == '`':
		length = strings.IndexByte(rest[1:], '`') + 2
	case strings.HasPrefix(rest, "/*"):
		// What a version comment holds may be part of the statement, but then it stays in the key.
		if length = strings.Index(rest[2:], "*/") + 4; length < 4 || strings.ContainsAny(rest[:length], "'\"`?") {
			return false
		}
	case c == '"' || c == '@' || c == '#' || c == ';' || c == ':' || c == '\\' || c == 0 || strings.HasPrefix(rest, "--"):
		return false
	}
	t.at, t.Key, t.operand = t.at+length, append(t.Key, rest[:length]...), strings.IndexByte("=<>,", c) >= 0
	return c != '`' || length > 1
}

func (t *Template) quoted() bool {
	start, from := t.at, t.at+1
	var unescaped []byte
	for i := from; i < len(t.text); i++ {
		c := t.text[i]
		if c != '\'' && c != '\\' {
			continue
		}
		if t.at = i + 1; c == '\'' && t.peek(0) != '\'' {
			value := t.text[from:i]
			if unescaped != nil {
				value = string(append(unescaped, value...))
			}
			t.add(Value{value, Text}, t.text[start:t.at])
			return true
		}
		escaped := sqltypes.SQLDecodeMap[t.peek(0)]
		if escaped == sqltypes.DontEscape {
			return false
		}
		unescaped, from = append(append(unescaped, t.text[from:i]...), escaped), i+2
		i++
	}
	return false
}

func (t *Template) argument() bool {
	if len(t.args) == 0 {
		return false
	}
	arg := t.args[0]
	t.args = t.args[1:]
	v := Value{arg.ToString(), Text}
	switch {
	case arg.IsNull():
		v.Kind = Null
	case arg.IsIntegral() || arg.Type() == sqltypes.Decimal:
		v.Kind = Number
	case arg.IsFloat():
		v.Kind = Float
	case arg.Type() == sqltypes.Blob:
		return false // It would compare as bytes.
	}
	// No statement's text has a zero byte outside quotes, so this key is no other's.
	if !t.variable {
		t.Key = append(t.Key, 0)
	}
	t.add(v, v.Text)
	return t.variable || arg.IsIntegral()
}
