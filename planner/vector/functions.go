package vector

import (
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/planner/codec"
)

// function has kernels for the functions that are commonly given a different value in every row.
func (w *worker) function(e sql.FunctionExpression, f *form) kernel {
	name, args := strings.ToLower(e.FunctionName()), e.Children()
	if name == "substring" || name == "left" {
		return w.substring(e, name == "left", f)
	}
	if len(args) == 0 || f.class != number {
		return nil
	}
	from, places, known := w.formOf(w.ctx, args[0]), int64(0), len(args) == 1
	if name == "round" && len(args) == 2 {
		value, _ := w.constant(args[1])
		places, known = scaled(value, 0)
	}
	kept := int(min(places, int64(from.scale)))
	if !known || places < 0 || f.scale < kept {
		return nil
	}
	unit, pad := codec.PowersOfTen[min(from.scale-kept, maxScale)], codec.PowersOfTen[f.scale-kept]
	var each func(int64) (int64, bool)
	switch {
	case name == "unix_timestamp" && from.class == moment && w.zone == time.UTC:
		each = func(v int64) (int64, bool) {
			return v / microsPerSecond, v%microsPerSecond == 0 && v > 0 && v < math.MaxInt32*microsPerSecond
		}
	case from.class != number:
		return nil
	case name == "abs" && f.scale == from.scale:
		each, pad = func(v int64) (int64, bool) { return max(v, -v), v != math.MinInt64 }, 1
	case name == "round":
		each = func(v int64) (int64, bool) { return divideRounded(v, 1, unit) }
	case name == "floor":
		each = func(v int64) (int64, bool) { return v/unit - int64(bit(v%unit < 0)), true }
	case name == "ceil" || name == "ceiling":
		each = func(v int64) (int64, bool) { return v/unit + int64(bit(v%unit > 0)), true }
	default:
		return nil
	}
	return w.mapped(w.kernel(args[0]), f, pad, each)
}

// mapped applies each to the numbers of a kernel, and multiplies the results by pad.
func (w *worker) mapped(k kernel, f *form, pad int64, each func(int64) (int64, bool)) kernel {
	return func(b *batch) (*column, error) {
		c, err := k.typed(b)
		if err != nil {
			return nil, err
		}
		out := intColumn(w.ints.get(b.n), c.Nulls)
		for row, v := range c.Ints {
			var ok bool
			if out.Ints[row], ok = each(v); !ok && !c.isNull(row) {
				return nil, errSlow
			}
		}
		if pad > 1 && !scaleBy(out.Ints, out.Ints, pad) || !within(out, f.least, f.most) {
			return nil, errSlow
		}
		return out, nil
	}
}

// substring is SUBSTRING or LEFT with constant places, counted from the front.
func (w *worker) substring(e sql.Expression, left bool, f *form) kernel {
	args := e.Children()
	places := []int64{1, math.MaxInt32} // the first character, and how many
	rest := places
	if left {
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
