package mend

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// textFunctions count characters where go-mysql-server's count bytes, and search by collation.
var textFunctions = []definition{
	{"lpad", 3, 3, forCharacters(types.LongText), func(c *call) any { text, fill := c.padded(); return fill + text }},
	{"rpad", 3, 3, forCharacters(types.LongText), func(c *call) any { text, fill := c.padded(); return text + fill }},
	{"insert", 4, 4, forCharacters(types.LongText), func(c *call) any {
		text, at, length := []rune(c.text(0)), c.integer(1), c.integer(2)
		if at < 1 || at > int64(len(text)) {
			return string(text)
		}
		rest := text[at-1:]
		if length < 0 || length > int64(len(rest)) {
			length = int64(len(rest))
		}
		return string(text[:at-1]) + c.text(3) + string(rest[length:])
	}},
	{"instr", 2, 2, always(types.Int64), func(c *call) any { return c.find(1, 0, 1) }},
	{"locate", 2, 3, always(types.Int64), func(c *call) any {
		if len(c.args) == 3 {
			return c.find(0, 1, c.integer(2))
		}
		return c.find(0, 1, 1)
	}},
}

func forCharacters(t sql.Type) func(*sql.Context, []sql.Expression) sql.Type {
	return func(ctx *sql.Context, args []sql.Expression) sql.Type {
		if slices.ContainsFunc(args, func(e sql.Expression) bool { return types.IsBinaryType(e.Type(ctx)) }) {
			return nil
		}
		return t
	}
}

// padded returns the text, cut to the length, and what fills it up.
func (c *call) padded() (text, fill string) {
	characters, length, pad := []rune(c.text(0)), c.integer(1), []rune(c.text(2))
	switch missing := int(length) - len(characters); {
	case length < 0:
		c.null = true
	case missing <= 0:
		return string(characters[:length]), ""
	case len(pad) > 0:
		return string(characters), string(slices.Repeat(pad, missing/len(pad)+1)[:missing])
	}
	return "", ""
}

// find returns the position of one argument in another, counting from 1, or 0.
func (c *call) find(needle, haystack int, from int64) int64 {
	collation, _ := collationOf(c.ctx, c.args[:2])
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
