package importer

import (
	"strconv"
	"strings"
)

// The two ways to read a number.
const (
	point = iota // 1,234.5
	comma        // 1.234,5
)

// numeral is a number as it was written.
type numeral struct {
	// plain has a point, and no grouping.
	plain string
	// whole and scale count the digits on each side of the point.
	whole, scale int
	exponent     bool
	// code marks a spelling that a number would lose: 007, +4930123, 12E3.
	code bool
}

func digitsAt(text string) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// plainDigits counts those of a number like 12 or 12.5 that any type can hold. Otherwise whole is 0.
func plainDigits(text string) (whole, scale int) {
	if whole = digitsAt(text); whole < len(text)-1 && text[whole] == '.' {
		scale = digitsAt(text[whole+1:])
	}
	if whole+scale+min(scale, 1) != len(text) || whole > 1 && text[0] == '0' || len(text) > 15 {
		return 0, 0
	}
	return whole, scale
}

// groupMarks are between thousands whatever the decimal mark. A plain space is not, as it is in telephone numbers too.
var groupMarks = []string{"\u00a0", "\u202f", "\u2009", "'", "’"}

func parseNumber(text string, mark int) (n numeral, ok bool) {
	rest, sign, respelled := text, "", false
	switch {
	case text == "":
		return n, false
	case text[0] == '-':
		rest, sign = text[1:], "-"
	case text[0] == '+':
		rest, n.code, respelled = text[1:], true, true
	case strings.HasPrefix(text, "−"):
		rest, sign, respelled = text[len("−"):], "-", true
	}
	whole, fraction := rest[:digitsAt(rest)], ""
	if rest = rest[len(whole):]; len(rest) > 3 && rest[0] != ".,"[mark] && whole != "" && len(whole) <= 3 && whole[0] != '0' {
		groups, after := cutGroups(rest, ",."[mark:mark+1])
		whole, rest, respelled = whole+groups, after, respelled || groups != ""
	}
	if len(rest) > 1 && rest[0] == ".,"[mark] {
		if fraction = rest[1 : 1+digitsAt(rest[1:])]; fraction == "" {
			return n, false
		}
		rest, respelled = rest[1+len(fraction):], respelled || mark == comma || whole == ""
	}
	if whole == "" && fraction == "" {
		return n, false
	}
	if n.exponent = rest != ""; n.exponent {
		power := strings.TrimLeft(rest[1:], "+-")
		if rest[0]|0x20 != 'e' || len(rest)-len(power) > 2 || power == "" || digitsAt(power) != len(power) {
			return n, false
		}
		n.code = n.code || fraction == "" && len(rest)-len(power) == 1
	}
	n.plain, n.whole, n.scale, n.code = text, len(whole), len(fraction), n.code || len(whole) > 1 && whole[0] == '0'
	if whole == "" {
		whole = "0"
	}
	if respelled {
		n.plain = sign + strings.TrimSuffix(whole+"."+fraction, ".") + rest
	}
	return n, true
}

// cutGroups returns the digits of the groups of three at the start of text, and what follows them.
func cutGroups(text, mark string) (digits, rest string) {
	for _, other := range groupMarks {
		if strings.HasPrefix(text, other) {
			mark = other
		}
	}
	for strings.HasPrefix(text, mark) && digitsAt(text[len(mark):]) == 3 {
		digits, text = digits+text[len(mark):len(mark)+3], text[len(mark)+3:]
	}
	return digits, text
}

func (n numeral) fitsBigint() bool {
	if n.whole < 19 {
		return true
	}
	_, err := strconv.ParseInt(n.plain, 10, 64)
	return err == nil
}

// fitsDouble reports whether a DOUBLE gives back the same digits.
func (n numeral) fitsDouble() bool {
	if n.whole+n.scale <= 15 && !n.exponent {
		return true
	}
	f, err := strconv.ParseFloat(n.plain, 64)
	return err == nil && significant(strconv.FormatFloat(f, 'e', -1, 64)) == significant(n.plain)
}

func significant(plain string) string {
	digits, _, _ := strings.Cut(strings.ToLower(plain), "e")
	return strings.Trim(strings.Replace(digits, ".", "", 1), "-0")
}
