package mend

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
)

// textFunctions count characters where go-mysql-server's count bytes, and search by collation.
var textFunctions = []definition{
	{"lpad", 3, 3, textOrBytes, func(c *call) any { text, fill := c.padded(); return c.spelled(fill, text) }},
	{"rpad", 3, 3, textOrBytes, func(c *call) any { return c.spelled(c.padded()) }},
	{"insert", 4, 4, textOrBytes, func(c *call) any {
		text, at, length := c.characters(0), c.integer(1), c.integer(2)
		if at < 1 || at > int64(len(text)) {
			return c.spelled(text)
		}
		rest := text[at-1:]
		if length < 0 || length > int64(len(rest)) {
			length = int64(len(rest))
		}
		return c.spelled(text[:at-1], c.characters(3), rest[length:])
	}},
	{"quote", 1, 1, always(types.LongText), func(c *call) any {
		if c.values[0] == nil {
			return "NULL"
		}
		return "'" + escapes.Replace(c.validText(0)) + "'"
	}},
	{"instr", 2, 2, always(types.Int64), func(c *call) any { return c.find(1, 0, 1) }},
	{"locate", 2, 3, always(types.Int64), func(c *call) any {
		if len(c.args) == 3 {
			return c.find(0, 1, c.integer(2))
		}
		return c.find(0, 1, 1)
	}},
}

var escapes = strings.NewReplacer(`\`, `\\`, "'", `\'`, "\x00", `\0`, "\x1a", `\Z`)

func textOrBytes(ctx *sql.Context, args []sql.Expression) sql.Type {
	if isBytes(args[0].Type(ctx)) {
		return types.LongBlob
	}
	return types.LongText
}

// characters splits an argument into the result's characters, which may be bytes.
func (c *call) characters(i int) []rune {
	if isBytes(c.typ) {
		return runePerByte(c.text(i))
	}
	return []rune(c.validText(i))
}

// validText refuses bytes that spell no characters.
func (c *call) validText(i int) string {
	text := c.text(i)
	if !utf8.ValidString(text) {
		c.err = mysql.NewSQLError(3854, "", "Cannot convert string from binary to utf8mb4")
	}
	return text
}

// spelled makes the result of characters.
func (c *call) spelled(parts ...[]rune) any {
	if isBytes(c.typ) {
		return bytePerRune(slices.Concat(parts...))
	}
	return string(slices.Concat(parts...))
}

// padded returns the text, cut to the length, and what fills it up.
func (c *call) padded() (text, fill []rune) {
	text, length, pad := c.characters(0), c.integer(1), c.characters(2)
	switch missing := int(length) - len(text); {
	case length < 0:
		c.null = true
	case missing <= 0:
		return text[:length], nil
	case len(pad) > 0:
		return text, slices.Repeat(pad, missing/len(pad)+1)[:missing]
	}
	return nil, nil
}

// find returns the position of one argument in another, counting from 1, or 0.
func (c *call) find(needle, haystack int, from int64) int64 {
	collation, _ := collationOf(c.ctx, c.args[:2])
	if isBytes(c.args[haystack].Type(c.ctx)) {
		collation = sql.Collation_binary
	}
	wanted, text := weights(c.text(needle), collation), weights(c.text(haystack), collation)
	if from < 1 || from-1 > int64(len(text)/weightSize) {
		return 0
	}
	for at := int(from-1) * weightSize; ; at++ {
		n := bytes.Index(text[at:], wanted)
		if n < 0 {
			return 0
		}
		if at += n; at%weightSize == 0 {
			return int64(at/weightSize) + 1
		}
	}
}

const weightSize = 4

func weights(text string, collation sql.CollationID) (list []byte) {
	weigh := collation.Sorter()
	if collation == sql.Collation_binary || weigh == nil {
		for _, b := range []byte(text) {
			list = binary.BigEndian.AppendUint32(list, uint32(b))
		}
		return list
	}
	for _, r := range text {
		list = binary.BigEndian.AppendUint32(list, uint32(weigh(r)))
	}
	return list
}
