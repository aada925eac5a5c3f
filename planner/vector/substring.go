package vector

import (
	"math"
	"unicode/utf8"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
)

// substring is SUBSTRING or LEFT with constant places, counted from the front.
func (w *worker) substring(e sql.Expression, f *form) kernel {
	args := e.Children()
	places := []int64{1, math.MaxInt32} // the first character, and how many
	rest := places
	if _, left := e.(*function.Left); left {
		rest = places[1:]
	}
	for i, arg := range args[1:] {
		value, _ := w.constant(arg)
		var ok bool
		if rest[i], ok = scaled(value, 0); !ok || rest[i] < 1 {
			return nil
		}
	}
	if from := w.formOf(w.ctx, args[0]); from.class != text || from.isBytes() || f.class != text {
		return nil
	}
	k, remembered := w.kernel(args[0]), w.remembering(e)
	return func(b *batch) (*column, error) {
		c, err := k.typed(b)
		if err != nil {
			return nil, err
		}
		if c.coded() && c.Dict.Len() < batchRows {
			return remembered(b)
		}
		out := &column{}
		out.Nulls, out.Strings.Offsets = c.Nulls, make([]uint32, 0, b.n+1)
		for row := range b.n {
			s := c.Text(row)
			s = s[bytesOf(s, places[0]-1):]
			out.Strings.Append(s[:bytesOf(s, places[1])])
		}
		return out, nil
	}
}

// bytesOf returns the length of the first characters of s.
func bytesOf(s string, characters int64) (n int) {
	for ; characters > 0 && n < len(s); characters-- {
		_, size := utf8.DecodeRuneInString(s[n:])
		n += size
	}
	return n
}
