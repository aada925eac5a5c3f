package codec

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/ebbdb/ebb/storage"
)

// IsNumber reports whether the column is an integer, a DECIMAL, a FLOAT or a DOUBLE.
func (c *Codec) IsNumber() bool {
	return sqltypes.IsIntegral(c.base) && c.base != sqltypes.Year || sqltypes.IsFloat(c.base) || c.base == sqltypes.Decimal
}

// Parse reads a value in its plainest spelling, without boxing it. It reports false for whatever
// would have to be rounded, cut, converted or refused, which is then for the type's own Convert.
// Text shares the argument's memory.
func (c *Codec) Parse(text string, zone *time.Location) (storage.Value, bool) {
	switch c.base {
	case sqltypes.Int8, sqltypes.Int16, sqltypes.Int24, sqltypes.Int32, sqltypes.Int64,
		sqltypes.Uint8, sqltypes.Uint16, sqltypes.Uint24, sqltypes.Uint32, sqltypes.Uint64, sqltypes.Decimal:
		n, ok := parseScaled(text, int(c.Stored.Scale))
		return storage.Value{Int: n}, ok && c.Holds(n)
	case sqltypes.Float64:
		if strings.Trim(text, "0123456789.eE+-") != "" || strings.HasPrefix(text, "+") {
			return storage.Null, false
		}
		f, err := strconv.ParseFloat(text, 64)
		return floatValue(f), err == nil
	case sqltypes.Date, sqltypes.Datetime, sqltypes.Timestamp:
		return c.parseTime(text, zone)
	case sqltypes.Char, sqltypes.VarChar, sqltypes.Text, sqltypes.VarBinary, sqltypes.Blob:
		return storage.Value{Text: text}, c.HoldsText(text)
	case sqltypes.Enum:
		members := c.SQL.(sql.EnumType)
		index := members.IndexOf(text)
		member, _ := members.At(index)
		return storage.Value{Int: int64(index)}, index > 0 && member == text
	}
	return storage.Null, false
}

// Holds reports whether an integer or DECIMAL column stores n, which is already scaled, as it is.
func (c *Codec) Holds(n int64) bool {
	switch c.base {
	case sqltypes.Int8:
		return n == int64(int8(n))
	case sqltypes.Int16:
		return n == int64(int16(n))
	case sqltypes.Int24:
		return n == n<<40>>40
	case sqltypes.Int32:
		return n == int64(int32(n))
	case sqltypes.Int64:
		return true
	case sqltypes.Uint8:
		return n>>8 == 0
	case sqltypes.Uint16:
		return n>>16 == 0
	case sqltypes.Uint24:
		return n>>24 == 0
	case sqltypes.Uint32:
		return n>>32 == 0
	case sqltypes.Uint64:
		return n >= 0
	}
	return c.Stored.Kind == storage.Decimal && n < PowersOfTen[c.Stored.Precision] && n > -PowersOfTen[c.Stored.Precision]
}

// hasCharacters reports whether the column's character set can spell a text.
func (c *Codec) hasCharacters(text string) bool {
	if c.repertoire == nil {
		return true
	}
	for _, r := range text {
		if r < utf8.RuneSelf {
			continue
		}
		var buffer [utf8.UTFMax]byte
		if _, ok := c.repertoire.EncodeRune(utf8.AppendRune(buffer[:0], r)); !ok {
			return false
		}
	}
	return true
}

// HoldsText reports whether a text or binary column stores the text as it is.
func (c *Codec) HoldsText(text string) bool {
	t, ok := c.SQL.(sql.StringType)
	switch {
	case !ok || c.base == sqltypes.Binary:
		return false
	case c.Stored.Kind == storage.Bytes:
		return int64(len(text)) <= t.MaxByteLength()
	case c.base == sqltypes.Char && text != "" && text[len(text)-1] == ' ', !c.hasCharacters(text):
		return false
	}
	var seen byte
	for i := range len(text) {
		seen |= text[i]
	}
	characters := len(text)
	if seen >= utf8.RuneSelf {
		if t.CharacterSet() != sql.CharacterSet_utf8mb4 || !utf8.ValidString(text) {
			return false
		}
		characters = utf8.RuneCountInString(text)
	}
	return int64(characters) <= c.length
}

// PowersOfTen goes as far as 64 bits do.
var PowersOfTen = func() (powers [storage.MaxDecimalDigits + 1]int64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = powers[i-1] * 10
	}
	return powers
}()

func parseScaled(text string, scale int) (n int64, ok bool) {
	negative := text != "" && text[0] == '-'
	if negative {
		text = text[1:]
	}
	decimals := 0
	for i := range len(text) {
		switch digit := int64(text[i] - '0'); {
		case digit <= 9 && n <= (math.MaxInt64-9)/10:
			n = n*10 + digit
		case text[i] == '.' && decimals == 0 && i > 0 && i < len(text)-1:
			decimals = len(text) - 1 - i
		default:
			return 0, false
		}
	}
	if text == "" || decimals > scale || scale > storage.MaxDecimalDigits {
		return 0, false
	}
	if decimals < scale {
		if n > math.MaxInt64/PowersOfTen[scale-decimals] {
			return 0, false
		}
		n *= PowersOfTen[scale-decimals]
	}
	if negative {
		return -n, n != 0
	}
	return n, true
}

// parseTime reads 2030-01-02, and 2030-01-02 03:04:05 with up to six decimals.
func (c *Codec) parseTime(text string, zone *time.Location) (storage.Value, bool) {
	const layout = "0000-00-00 00:00:00.000000"
	var fields [7]int // year, month, day, hour, minute, second, microsecond
	n := len(text)
	if n != len(time.DateOnly) && n != len(time.DateTime) && n < len(time.DateTime)+2 || n > len(layout) {
		return storage.Null, false
	}
	for i, field := 0, 0; i < n; i++ {
		switch {
		case layout[i] == '0' && text[i]-'0' <= 9:
			fields[field] = fields[field]*10 + int(text[i]-'0')
		case layout[i] == text[i]:
			field++
		default:
			return storage.Null, false
		}
	}
	micros := int64(fields[6]) * PowersOfTen[min(len(layout)-n, 6)]
	at := time.Date(fields[0], time.Month(fields[1]), fields[2], fields[3], fields[4], fields[5], int(micros)*1000, time.UTC)
	switch {
	case fields[0] < 1000 || fields[1] < 1 || fields[1] > 12 || fields[2] < 1 || fields[2] > 28 && at.Day() != fields[2],
		fields[3] > 23 || fields[4] > 59 || fields[5] > 59 || micros%PowersOfTen[6-c.length] != 0:
		return storage.Null, false
	case c.base == sqltypes.Date:
		return storage.Value{Int: at.Unix() / secondsPerDay}, at.Unix()%secondsPerDay == 0
	case c.base == sqltypes.Timestamp:
		// The years at each end of its range are left to Convert, and so is a time that the clocks skip.
		instant := Instant(at, zone)
		return storage.Value{Int: instant.UnixMicro()}, fields[0] > 1970 && fields[0] < 2038 && WallClock(instant, zone).Equal(at)
	}
	return storage.Value{Int: at.UnixMicro()}, true
}

// AppendText appends a DECIMAL, a date or a time as a client is sent it. It reports false for other values.
func (c *Codec) AppendText(dst []byte, v storage.Value, zone *time.Location) ([]byte, bool) {
	switch c.Stored.Kind {
	case storage.Decimal:
		if v.Int < 0 {
			dst, v.Int = append(dst, '-'), -v.Int
		}
		unit := PowersOfTen[c.Stored.Scale]
		return appendFraction(strconv.AppendInt(dst, v.Int/unit, 10), v.Int%unit, int(c.Stored.Scale)), true
	case storage.Date:
		return appendDate(dst, time.Unix(v.Int*secondsPerDay, 0).UTC())
	case storage.Timestamp:
		at := time.UnixMicro(v.Int).UTC()
		if c.base == sqltypes.Timestamp {
			at = WallClock(at, zone)
		}
		dst, ok := appendDate(dst, at)
		hour, minute, second := at.Clock()
		dst = appendPair(append(appendPair(append(appendPair(append(dst, ' '), hour), ':'), minute), ':'), second)
		return appendFraction(dst, int64(at.Nanosecond())/PowersOfTen[9-c.length], int(c.length)), ok
	}
	return dst, false
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

func appendDate(dst []byte, at time.Time) ([]byte, bool) {
	year, month, day := at.Date()
	dst = append(appendPair(appendPair(dst, year/100), year%100), '-')
	return appendPair(append(appendPair(dst, int(month)), '-'), day), year >= 1000 && year <= 9999
}

func appendFraction(dst []byte, fraction int64, digits int) []byte {
	if digits == 0 {
		return dst
	}
	// The leading 1 keeps the zeros, and makes room for the point.
	point := len(dst)
	dst = strconv.AppendInt(dst, PowersOfTen[digits]+fraction, 10)
	dst[point] = '.'
	return dst
}
