package vector

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"

	"github.com/ebbdb/ebb/storage"
)

// byCode remembers something about each entry of the latest dictionary. Zero means not yet known.
type byCode[T uint8 | int32] struct {
	dict  *storage.Strings
	known []T
}

func (m *byCode[T]) of(dict *storage.Strings) []T {
	if m.dict != dict {
		m.dict, m.known = dict, m.known[:0]
	}
	m.known = extend(m.known, dict.Len())
	return m.known
}

// textTest selects the rows for which test is want. It tests each dictionary entry once.
// If ASCII text can only pass by holding a needle, in either case, rows without it are not tested.
func (w *worker) textTest(k kernel, want bool, needle []byte, test func(string) bool) selector {
	var memo byCode[uint8]
	return func(b *batch) ([]int32, error) {
		c, err := k.typed(b)
		if err != nil {
			return nil, err
		}
		rows, n := w.rows.get(b.n), 0
		switch {
		case c.coded():
			verdicts := memo.of(c.Dict)
			for i, code := range c.Codes {
				if verdicts[code] == 0 {
					verdicts[code] = 2 + uint8(bit(test(c.Dict.At(int(code))) == want))
				}
				rows[n] = int32(i)
				n += int(verdicts[code] & 1)
			}
		case len(needle) > 1 && (c.Codes == nil || c.Dict.Len() <= min(batchRows, 4*b.n)):
			passed := w.screen(c, needle)
			for _, row := range w.where(passed, true) {
				passed[row] = test(c.Text(int(row)))
			}
			return dropNulls(w.where(passed, want), c.Nulls), nil
		default:
			for i := range b.n {
				rows[n] = int32(i)
				n += bit(test(c.Text(i)) == want)
			}
		}
		return dropNulls(rows[:n], c.Nulls), nil
	}
}

// screen flags the rows that may hold the needle, or are not ASCII. It looks at eight places at
// a time, across the rows, for three of the needle's bytes.
func (a *arena) screen(c *column, needle []byte) []bool {
	texts := &c.Strings
	if c.Codes != nil {
		texts = c.Dict
	}
	flags, offsets := a.flags.zeroed(texts.Len()), texts.Offsets
	data, row, at := texts.Data[:offsets[len(flags)]], 0, int(offsets[0])
	for {
		var hits uint64
		if at, hits = nextHits(data, at, needle); hits == 0 {
			break
		}
		for ; hits != 0; hits &= hits - 1 {
			for place := uint32(at + bits.TrailingZeros64(hits)/8); offsets[row+1] <= place; {
				row++
			}
			flags[row] = true
		}
		at += 8
	}
	for row := len(flags) - 1; row >= 0 && int(offsets[row+1]) > at; row-- {
		flags[row] = true
	}
	if c.Codes != nil {
		return gatherInto(a.flags.get(len(c.Codes)), flags, c.Codes)
	}
	return flags
}

// nextHits finds the next eight places of which some are suspect, and sets the high bit of a byte for each of those.
// Without hits, it returns the first place that it could not look at.
func nextHits(data []byte, at int, needle []byte) (_ int, hits uint64) {
	const lower = 0x20 * ones
	middle, last := len(needle)/2, len(needle)-1
	x, y, z := uint64(needle[0])*ones|lower, uint64(needle[middle])*ones|lower, uint64(needle[last])*ones|lower
	start := unsafe.Pointer(unsafe.SliceData(data))
	// The loop's condition is the one bounds check that the three loads need.
	load := func(at int) uint64 { return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(start, at))[:]) }
	for end := len(data) - last - 8; at <= end; at += 8 {
		word := load(at)
		differ := ((word | lower) ^ x) | ((load(at+middle) | lower) ^ y) | ((load(at+last) | lower) ^ z)
		if hits = ((differ-ones)&^differ | word) & highs; hits != 0 {
			break
		}
	}
	return at, hits
}

// Each byte of a word.
const ones, highs = 0x0101010101010101, 0x8080808080808080

func (w *worker) like(e *expression.Like, want bool) selector {
	f := w.formOf(w.ctx, e.LeftChild)
	value, _ := w.constant(e.RightChild)
	pattern, ok := value.(string)
	if !ok || f.class != text || f.isBytes() || e.Escape != nil {
		return nil
	}
	collation, _ := e.CollationCoercibility(w.ctx)
	general, err := expression.ConstructLikeMatcher(collation, pattern, '\\')
	if err != nil {
		return nil
	}
	test, needle := general.Match, []byte(nil)
	if fold, plain := plainPattern(collation, pattern); plain {
		if fold {
			pattern = strings.ToLower(pattern)
		}
		pieces := bytes.Split([]byte(pattern), []byte("%"))
		needle = slices.MaxFunc(pieces, func(a, b []byte) int { return len(a) - len(b) })
		var buffer []byte
		test = func(s string) bool {
			var ascii bool
			if buffer, ascii = copyASCII(buffer, s, fold); !ascii {
				return general.Match(s)
			}
			return matchPieces(buffer, pieces)
		}
	}
	return w.textTest(w.kernel(e.LeftChild), want, needle, test)
}

// plainPattern reports whether ASCII text can be matched by its bytes, and whether to fold its case first.
func plainPattern(collation sql.CollationID, pattern string) (fold, plain bool) {
	weigh := collation.Sorter()
	fold = weigh('a') == weigh('A')
	for _, p := range pattern {
		if p >= utf8.RuneSelf || p == '_' || p == '\\' {
			return fold, false
		}
		for r := range rune(utf8.RuneSelf) {
			same := r == p || fold && unicode.ToLower(r) == unicode.ToLower(p)
			if p != '%' && same != (weigh(r) == weigh(p)) {
				return fold, false
			}
		}
	}
	return fold, true
}

// copyASCII copies s into buffer, in lower case if fold is set, eight bytes at a time.
// The copy is of no use unless s is all ASCII.
func copyASCII(buffer []byte, s string, fold bool) (_ []byte, ascii bool) {
	buffer = append(append(buffer[:0], s...), 0, 0, 0, 0, 0, 0, 0, 0)
	var seen uint64
	mask := uint64(bit(fold)) * highs
	for i := 0; i < len(s); i += 8 {
		word := binary.LittleEndian.Uint64(buffer[i:])
		seen |= word
		upper := (word + (0x80-'A')*ones) &^ (word + (0x7f-'Z')*ones) & mask
		binary.LittleEndian.PutUint64(buffer[i:], word|upper>>2)
	}
	return buffer[:len(s)], seen&highs == 0
}

// matchPieces matches a pattern that was split at each %.
func matchPieces(s []byte, pieces [][]byte) bool {
	last := len(pieces) - 1
	s, ok := bytes.CutPrefix(s, pieces[0])
	if !ok || last == 0 {
		return ok && len(s) == 0
	}
	for _, piece := range pieces[1:last] {
		i := bytes.Index(s, piece)
		if i < 0 {
			return false
		}
		s = s[i+len(piece):]
	}
	return bytes.HasSuffix(s, pieces[last])
}
