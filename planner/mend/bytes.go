package mend

import (
	"bytes"
	"hash/crc32"
	"math"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
)

// byteFunctions are the string functions for binary arguments, which go-mysql-server reads as UTF-8.
// A result may share its argument's memory.
var byteFunctions = []definition{
	{"left", 2, 2, partOfBytes, func(c *call) any { b := c.bytes(0); return b[:c.upTo(1, len(b))] }},
	{"right", 2, 2, partOfBytes, func(c *call) any { b := c.bytes(0); return b[len(b)-c.upTo(1, len(b)):] }},
	{"substring", 2, 3, partOfBytes, (*call).substring},
	{"substr", 2, 3, partOfBytes, (*call).substring},
	{"mid", 2, 3, partOfBytes, (*call).substring},
	{"substring_index", 3, 3, partOfBytes, (*call).substringIndex},
	{"ltrim", 1, 1, partOfBytes, func(c *call) any { return append([]byte{}, bytes.TrimLeft(c.bytes(0), " ")...) }},
	{"rtrim", 1, 1, partOfBytes, func(c *call) any { return bytes.TrimRight(c.bytes(0), " ") }},
	{"upper", 1, 1, partOfBytes, (*call).unchanged},
	{"ucase", 1, 1, partOfBytes, (*call).unchanged},
	{"lower", 1, 1, partOfBytes, (*call).unchanged},
	{"lcase", 1, 1, partOfBytes, (*call).unchanged},
	{"reverse", 1, 1, partOfBytes, func(c *call) any { b := bytes.Clone(c.bytes(0)); slices.Reverse(b); return b }},
	{"repeat", 2, 2, forBytes(types.LongBlob), func(c *call) any { return bytes.Repeat(c.bytes(0), c.upTo(1, math.MaxInt32)) }},
	{"replace", 3, 3, forBytes(types.LongBlob), func(c *call) any {
		if len(c.bytes(1)) == 0 {
			return c.bytes(0)
		}
		return bytes.ReplaceAll(c.bytes(0), c.bytes(1), c.bytes(2))
	}},
	{"crc32", 1, 1, forBytes(types.Uint32), func(c *call) any { return crc32.ChecksumIEEE(c.bytes(0)) }},
	{"strcmp", 2, 2, comparedBytes, func(c *call) any { return int64(bytes.Compare(c.bytes(0), c.bytes(1))) }},
	{"find_in_set", 2, 2, comparedBytes, func(c *call) any {
		if len(c.bytes(1)) == 0 {
			return int64(0)
		}
		wanted := c.bytes(0)
		return int64(slices.IndexFunc(bytes.Split(c.bytes(1), []byte(",")), func(b []byte) bool { return bytes.Equal(b, wanted) }) + 1)
	}},
	{"field", 2, math.MaxInt, comparedBytes, func(c *call) any {
		for i := 1; i < len(c.values) && c.values[0] != nil; i++ {
			if c.values[i] != nil && bytes.Equal(c.bytes(0), c.bytes(i)) {
				return int64(i)
			}
		}
		return int64(0)
	}},
	{"char_length", 1, 1, forBytes(types.Int64), (*call).length},
	{"character_length", 1, 1, forBytes(types.Int64), (*call).length},
	{"ascii", 1, 1, forBytes(types.Int64), (*call).firstByte},
	{"ord", 1, 1, forBytes(types.Int64), (*call).firstByte},
	{"concat", 1, math.MaxInt, joinedBytes(0), func(c *call) any { return bytes.Join(c.present(0, nil), nil) }},
	{"concat_ws", 2, math.MaxInt, joinedBytes(0), func(c *call) any { return bytes.Join(c.present(1, nil), c.bytes(0)) }},
	{"make_set", 2, math.MaxInt, joinedBytes(1), func(c *call) any {
		bits := uint64(c.integer(0))
		return bytes.Join(c.present(1, func(i int) bool { return bits>>(i-1)&1 != 0 }), []byte(","))
	}},
	{"elt", 2, math.MaxInt, joinedBytes(1), func(c *call) any {
		if i := c.integer(0); i >= 1 && i < int64(len(c.values)) && c.values[i] != nil {
			return c.bytes(int(i))
		}
		return nil
	}},
	{"export_set", 3, 5, joinedBytes(1), (*call).exportSet},
}

// skipsNull reports whether a function has a result though that argument is NULL.
func skipsNull(name string, i int) bool {
	return name == "field" || name == "quote" || i > 0 && (name == "concat_ws" || name == "make_set" || name == "elt")
}

func isBytes(t sql.Type) bool { return types.IsText(t) && !types.IsTextOnly(t) }

// forBytes is for a function that goes by its first argument.
func forBytes(t sql.Type) func(*sql.Context, []sql.Expression) sql.Type {
	return func(ctx *sql.Context, args []sql.Expression) sql.Type {
		if isBytes(args[0].Type(ctx)) {
			return t
		}
		return nil
	}
}

// partOfBytes is for a result that is no longer than the first argument.
func partOfBytes(ctx *sql.Context, args []sql.Expression) sql.Type {
	switch t := args[0].Type(ctx); {
	case !isBytes(t):
		return nil
	case t.Type() == sqltypes.Binary: // It would pad the result.
		return types.MustCreateBinary(sqltypes.VarBinary, t.(sql.StringType).Length())
	default:
		return t
	}
}

// joinedBytes is for a function that joins its arguments from the first on. Bytes win over text that is no less coercible.
func joinedBytes(first int) func(*sql.Context, []sql.Expression) sql.Type {
	return func(ctx *sql.Context, args []sql.Expression) sql.Type {
		if !slices.ContainsFunc(args[first:], func(e sql.Expression) bool { return isBytes(e.Type(ctx)) }) {
			return nil
		}
		_, strongest := collationOf(ctx, args[first:])
		for _, e := range args[first:] {
			if _, strength := sql.GetCoercibility(ctx, e); isBytes(e.Type(ctx)) && strength <= strongest {
				return types.LongBlob
			}
		}
		return nil
	}
}

// comparedBytes is for a function that compares its arguments.
func comparedBytes(ctx *sql.Context, args []sql.Expression) sql.Type {
	if joinedBytes(0)(ctx, args) == nil || slices.ContainsFunc(args, func(e sql.Expression) bool { return types.IsNumber(e.Type(ctx)) }) {
		return nil
	}
	return types.Int64
}

// onBytes binds a call again that the binder made itself, or whose arguments have since proved binary.
// It returns nil if the call is right.
func onBytes(ctx *sql.Context, call sql.FunctionExpression) sql.Expression {
	switch call.(type) {
	case *scalar, *bounded:
		return nil
	}
	name, args := call.FunctionName(), call.Children()
	for i := range byteFunctions {
		if d := &byteFunctions[i]; d.name == name && len(args) >= d.least {
			if t := d.typ(ctx, args); t != nil {
				return &scalar{d, args, t}
			}
		}
	}
	return nil
}

func (c *call) bytes(i int) []byte {
	if b, ok := c.values[i].([]byte); ok {
		return b
	}
	return []byte(c.text(i))
}

// upTo reads a count, and keeps it between 0 and most.
func (c *call) upTo(i, most int) int { return int(min(max(c.integer(i), 0), int64(most))) }

// present returns the arguments from the first on that are not NULL, and that chosen accepts if there is one.
func (c *call) present(first int, chosen func(int) bool) (list [][]byte) {
	for i := first; i < len(c.values); i++ {
		if c.values[i] != nil && (chosen == nil || chosen(i)) {
			list = append(list, c.bytes(i))
		}
	}
	return list
}

func (c *call) unchanged() any { return c.bytes(0) }
func (c *call) length() any    { return int64(len(c.bytes(0))) }

func (c *call) firstByte() any {
	if b := c.bytes(0); len(b) > 0 {
		return int64(b[0])
	}
	return int64(0)
}

func (c *call) substring() any {
	b, at := c.bytes(0), c.integer(1)
	if at < 0 {
		at += int64(len(b)) + 1
	}
	if at < 1 || at > int64(len(b)) {
		return []byte{}
	}
	if b = b[at-1:]; len(c.args) == 3 {
		return b[:c.upTo(2, len(b))]
	}
	return b
}

func (c *call) substringIndex() any {
	b, delimiter, n := c.bytes(0), c.bytes(1), c.integer(2)
	if n == 0 || len(delimiter) == 0 {
		return []byte{}
	}
	if n > 0 {
		rest := b
		for ; n > 0; n-- {
			var found bool
			if _, rest, found = bytes.Cut(rest, delimiter); !found {
				return b
			}
		}
		return b[:len(b)-len(rest)-len(delimiter)]
	}
	end := len(b)
	for ; n < 0; n++ {
		if end = bytes.LastIndex(b[:end], delimiter); end < 0 {
			return b
		}
	}
	return b[end+len(delimiter):]
}

func (c *call) exportSet() any {
	bits, separator, list := uint64(c.integer(0)), []byte(","), make([][]byte, 64)
	if len(c.args) > 3 {
		separator = c.bytes(3)
	}
	if len(c.args) > 4 {
		list = list[:min(uint64(c.integer(4)), uint64(len(list)))]
	}
	for i := range list {
		list[i] = c.bytes(2 - int(bits>>i&1))
	}
	return bytes.Join(list, separator)
}

func runePerByte(text string) []rune {
	runes := make([]rune, len(text))
	for i := range runes {
		runes[i] = rune(text[i])
	}
	return runes
}

func bytePerRune(runes []rune) []byte {
	b := make([]byte, len(runes))
	for i, r := range runes {
		b[i] = byte(r)
	}
	return b
}

// trimBytes has TRIM, which the binder makes itself, work on text with a character for each byte.
func trimBytes(ctx *sql.Context, trim *function.Trim) (sql.Expression, transform.TreeIdentity, error) {
	e, err := trim.WithChildren(ctx, changed(trim.Children(), func(e sql.Expression) sql.Expression {
		return &coerced{e, types.LongText, func(ctx *sql.Context, v any, from sql.Type) (any, error) {
			text, err := textOf(ctx, v, from)
			return string(runePerByte(text)), err
		}}
	})...)
	return &coerced{e, partOfBytes(ctx, trim.Children()), func(_ *sql.Context, v any, _ sql.Type) (any, error) {
		return bytePerRune([]rune(v.(string))), nil
	}}, transform.NewTree, err
}
