package parser

import (
	"strconv"
	"strings"

	"github.com/dolthub/vitess/go/mysql"
)

// MySQLVersion is the release of MySQL whose versioned comments Ebb runs, as those comments write it.
const MySQLVersion = 80400

// MaxNumberLength bounds a constant, since reading one takes time that grows with the square of its digits.
const MaxNumberLength = 2000

// ErrLongNumber is for a constant beyond MaxNumberLength.
var ErrLongNumber = mysql.NewSQLError(1367, "22007", "Illegal number: it has more than %d digits", MaxNumberLength)

// findings are what survey learns of a text's first statement.
type findings struct {
	// end is the offset of the statement's semicolon, or the text's length if there is none or the statement may hold others.
	end       int
	params    int
	plain     bool // vitess reads it rightly as it stands
	versioned bool // it has /*! comments
}

// survey is the one pass that every statement pays for.
func (p *Parser) survey(src string, ansiQuotes bool) (findings, error) {
	var (
		s                               = scanner{src: src, ansiQuotes: ansiQuotes}
		found                           = findings{end: len(src), plain: true}
		size                            = gauge{levels: make([]level, 1, 8), mostTokens: p.config.MaxTokens}
		previous                        token
		upper                           [16]byte
		selects, defines, mayHoldOthers bool
	)
	for t := s.next(); t.kind != endOfText; previous, t = t, s.next() {
		var keyword []byte
		switch t.kind {
		case word:
			switch keyword = toUpper(upper[:0], t.text); string(keyword) {
			case "SELECT":
				selects = true
			case "INSERT", "UPDATE", "DELETE", "REPLACE", "WITH", "BEGIN", "COMMIT", "ROLLBACK":
			case "FROM":
				found.plain = found.plain && (!previous.is("DELETE") || deletesWithoutAlias(s))
			case "CREATE", "ALTER":
				defines, found.plain = true, false
			case "PROCEDURE", "FUNCTION", "TRIGGER", "EVENT":
				mayHoldOthers = defines
			case "FOR", "OF", "LOCK", "SYSTEM", "VERSIONS", "HISTORY", "PARTITION", "TIMESTAMP_SUB", "TIMESTAMP_ADD", "STREAM", "TABLE_CHANGES",
				"ANY", "SOME", "ALL", "UNKNOWN", "LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED":
				found.plain = false
			default:
				if previous.kind == endOfText || needsQuotes(t.text) || previous.is("AS") && typeSynonym(t) != "" {
					found.plain = false
				}
			}
		case variable:
			found.plain = found.plain && previous.end() != t.start
		case versioned:
			found.plain, found.versioned = false, true
		case symbol:
			switch t.text[0] {
			case ';':
				if !mayHoldOthers {
					found.end = t.start
					return found, nil
				}
			case ',':
				found.plain = found.plain && (!selects || previous.end() == t.start) // see columnTitle
			case '?':
				found.params++
			case '.':
				found.plain = found.plain && !p.isQualifier(previous)
			case '@', ':':
				found.plain = false
			case '-', '/':
				found.plain = found.plain && !opensFalseComment(previous, t)
			}
		case number:
			if len(t.text) > MaxNumberLength && t.text[1] != 'x' && t.text[1] != 'b' { // Those are strings of bytes.
				return findings{}, ErrLongNumber
			}
		case endOfText, quoted, text, unclosed:
		}
		if err := size.add(previous, t, keyword); err != nil {
			return findings{}, err
		}
	}
	return found, nil
}

// deletesWithoutAlias looks ahead from DELETE FROM.
func deletesWithoutAlias(s scanner) bool {
	s.next()
	t := s.next()
	if t.is(".") {
		s.next()
		t = s.next()
	}
	return !t.isName() || t.is("WHERE")
}

// toUpper returns nothing for a word that is too long for buf, and so for a keyword.
func toUpper(buf []byte, s string) []byte {
	if len(s) > cap(buf) {
		return nil
	}
	for i := range len(s) {
		c := s[i]
		if 'a' <= c && c <= 'z' {
			c -= 'a' - 'A'
		}
		buf = append(buf, c)
	}
	return buf
}

// needsQuotes reports a bare name that MySQL reads and vitess does not.
func needsQuotes(name string) bool {
	for i := range len(name) {
		if name[i] == '$' || name[i] >= 0x80 {
			return true
		}
	}
	return false
}

// opensFalseComment reports "--" without a blank after it, or "//": vitess takes them for comments, and MySQL does not.
func opensFalseComment(previous, t token) bool {
	return previous.end() == t.start && previous.text == t.text && t.isAny("-", "/")
}

// isQualifier reports a name that may stand before db.table.
func (p *Parser) isQualifier(t token) bool {
	name := unquote(t.text)
	return t.isName() && (strings.EqualFold(name, p.config.Project) || strings.EqualFold(name, systemDatabase))
}

// resolveVersions blanks the brackets of each versioned comment that applies, and the whole of each other one.
// Every offset stays as it was.
func resolveVersions(src string, ansiQuotes bool) (string, error) {
	out := []byte(src)
	blank := func(from, to int) {
		for i := from; i < to; i++ {
			if out[i] != '\n' {
				out[i] = ' '
			}
		}
	}
	s, open := scanner{src: src, ansiQuotes: ansiQuotes}, false
	for t := s.next(); t.kind != endOfText; t = s.next() {
		switch {
		case t.kind == versioned:
			digits := s.pos
			s.skipWhile(isDigit)
			version, _ := strconv.Atoi(src[digits:s.pos])
			if s.pos-digits < len("50000") {
				s.pos, version = digits, 0
			}
			if t.text == "/*!" && version <= MySQLVersion {
				open = true
			} else if n := strings.Index(src[s.pos:], "*/"); n >= 0 {
				s.pos += n + 2
			} else {
				return "", syntaxError(src, len(src), `"*/"`)
			}
			blank(t.start, s.pos)
		case open && t.is("*") && s.peek(0) == '/':
			s.pos++
			blank(t.start, s.pos)
			open = false
		}
	}
	if open {
		return "", syntaxError(src, len(src), `"*/"`)
	}
	return string(out), nil
}
