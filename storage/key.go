package storage

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"
	"unsafe"
)

// Each value in a key starts with a tag. No tag is keyEnd, so key+keyEnd sorts after every key
// that key is a prefix of.
const (
	tagNull     = 0x00
	tagText     = 0x01
	tagNegative = 0x18 // minus the number of bytes that follow
	tagPositive = 0x20 // plus the number of bytes that follow
	keyEnd      = "\xff"
)

// sortKeyFunc is Options.SortKey.
type sortKeyFunc = func(dst []byte, collation uint16, text string) []byte

// keySpec turns rows into the keys of one index. Keys compare as bytes, and no two rows that are
// visible together have the same one.
type keySpec struct {
	// name is the same for equal definitions, so a file's index serves any schema that wants it.
	name string
	id   int32 // stands for name in the cache
	// columns has the index's own parts, then the primary key's.
	columns  []Column
	prefixes []int
	// positions says where each column stands in a stored row.
	positions []int
	own       int
	// unique keys leave out the primary key, unless they hold a NULL.
	unique  bool
	sortKey sortKeyFunc
}

const primaryName = "key"

func indexName(index Index) string {
	var name strings.Builder
	name.WriteString(primaryName)
	for _, part := range index.Parts {
		fmt.Fprintf(&name, "_%d", part.Column)
		if part.Prefix > 0 {
			fmt.Fprintf(&name, "p%d", part.Prefix)
		}
	}
	if index.Unique {
		name.WriteString("_unique")
	}
	return name.String()
}

// append adds the key of the row whose i-th key column is value(i). exact reports that the key
// is one which the index keeps unique.
func (k *keySpec) append(dst []byte, value func(i int) Value) (key []byte, exact bool) {
	exact = k.unique
	for i := range k.columns {
		if i == k.own && exact {
			break
		}
		v := value(i)
		exact = exact && !v.Null
		dst = k.appendPart(dst, i, v)
	}
	return dst, exact
}

// ofRow is append for a row with the shape's stored columns.
func (k *keySpec) ofRow(dst []byte, row Row) (key []byte, exact bool) {
	return k.append(dst, func(i int) Value { return row[k.positions[i]] })
}

// prefix encodes the leading parts of a key.
func (k *keySpec) prefix(values []Value) string {
	key := make([]byte, 0, 32)
	for i, v := range values {
		key = k.appendPart(key, i, v)
	}
	return asString(key)
}

func (k *keySpec) appendPart(dst []byte, i int, v Value) []byte {
	if v.Null {
		return append(dst, tagNull)
	}
	switch t := k.columns[i].Type; t.Kind {
	case Uint:
		return appendUint(dst, uint64(v.Int))
	case Float:
		switch {
		case v.Float() == 0: // -0 equals 0
			return appendUint(dst, 1<<63)
		case v.Int < 0:
			return appendUint(dst, ^uint64(v.Int))
		}
		return appendUint(dst, uint64(v.Int)|1<<63)
	case WideDecimal:
		return append(append(dst, tagText, v.Text[0]^0x80), v.Text[1:]...)
	case Text:
		dst = append(dst, tagText)
		return terminate(k.sortKey(dst, t.Collation, firstCharacters(v.Text, k.prefixes[i])), len(dst))
	case Bytes:
		if n := k.prefixes[i]; n > 0 && n < len(v.Text) {
			v.Text = v.Text[:n]
		}
		dst = append(dst, tagText)
		return terminate(append(dst, v.Text...), len(dst))
	default:
		if v.Int >= 0 {
			return appendUint(dst, uint64(v.Int))
		}
		n := byteLength(^uint64(v.Int))
		return appendLowBytes(append(dst, byte(tagNegative-n)), uint64(v.Int), n)
	}
}

func appendUint(dst []byte, u uint64) []byte {
	n := byteLength(u)
	return appendLowBytes(append(dst, byte(tagPositive+n)), u, n)
}

func byteLength(u uint64) int { return (bits.Len64(u) + 7) / 8 }

func appendLowBytes(dst []byte, u uint64, n int) []byte {
	return binary.BigEndian.AppendUint64(dst, u<<(64-8*n))[:len(dst)+n]
}

// terminate ends the text at key[from:] with 00 01, and escapes its own zeros as 00 FF.
func terminate(key []byte, from int) []byte {
	if text := asString(key[from:]); strings.IndexByte(text, 0) >= 0 {
		key = append(key[:from], strings.ReplaceAll(text, "\x00", "\x00\xff")...)
	}
	return append(key, 0, 1)
}

// firstCharacters keeps all of text if n is 0.
func firstCharacters(text string, n int) string {
	if n == 0 || n >= len(text) {
		return text
	}
	for at := range text {
		if n == 0 {
			return text[:at]
		}
		n--
	}
	return text
}

// asString views b as a string; b must not change while the string is in use.
func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func asBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
