package parser

import (
	"strconv"
	"strings"

	"github.com/dolthub/vitess/go/mysql"
)

// MySQLVersion is the release of MySQL whose versioned comments Ebb runs, as those comments write it.
const MySQLVersion = 80400

const (
	// maxDepth bounds a statement's tree, by a count of tokens that is never below its depth. The planner recurses
	// over the tree, and Go cannot recover from a full stack. It leaves room for some 10,000 terms like "a = 1 OR".
	maxDepth = 50_000
	// maxNesting bounds parentheses and runs of prefix operators, as vitess bounds the former.
	maxNesting = 200
	// maxTerms bounds a chain of arithmetic, for which the planner's time grows faster than its length.
	maxTerms = 1000
	// branchDepth is the weight of one more table in FROM, or one more branch of a UNION.
	branchDepth = 10
)

// findings are what survey learns of a text's first statement.
type findings struct {
	// end is the offset of the statement's semicolon, or the text's length if there is none or the statement may hold others.
	end       int
	params    int
	plain     bool // vitess reads it rightly as it stands
	versioned bool // it has /*! comments
}

// level is the count of tokens inside one pair of parentheses.
type level struct {
	run     int // since the last comma
	inner   int // of the deepest group in that run
	deepest int // of earlier runs
	chained int // of joins and set operations, which commas do not end
	terms   int // of arithmetic, since the last comma or logical word
	inFrom  bool
}

func (l *level) depth() int { return l.chained + max(l.deepest, l.run+l.inner) }

// survey is the one pass that every statement pays for.
func (p *Parser) survey(src string, ansiQuotes bool) (findings, error) {
	var (
		s                               = scanner{src: src, ansiQuotes: ansiQuotes}
		found                           = findings{end: len(src), plain: true}
		levels                          = make([]level, 1, 16)
		previous                        token
		upper                           [16]byte
		prefixes                        int
		selects, defines, mayHoldOthers bool
	)
	for t := s.next(); t.kind != endOfText; previous, t = t, s.next() {
		top := &levels[len(levels)-1]
		top.run++
		prefix := false
		switch t.kind {
		case word:
			switch string(toUpper(upper[:0], t.text)) {
			case "SELECT":
				selects = true
			case "INSERT", "UPDATE", "DELETE", "REPLACE", "WITH", "BEGIN", "COMMIT", "ROLLBACK":
			case "NOT", "BINARY", "INTERVAL":
				prefix = true
			case "AND", "OR", "WHEN", "THEN":
				top.terms = 0
			case "FROM":
				top.inFrom = true
				found.plain = found.plain && (!previous.is("DELETE") || deletesWithoutAlias(s))
			case "WHERE", "GROUP", "ORDER":
				top.inFrom = false
			case "UNION", "INTERSECT", "EXCEPT", "JOIN":
				top.inFrom = false
				top.chained += branchDepth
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
			switch c := t.text[0]; c {
			case ';':
				if !mayHoldOthers {
					found.end = t.start
					return found, nil
				}
				levels = append(levels[:0], level{chained: levels[0].chained + 1})
			case ',':
				found.plain = found.plain && (!selects || previous.end() == t.start) // see columnTitle
				top.deepest, top.run, top.inner, top.terms = max(top.deepest, top.run+top.inner), 0, 0, 0
				if top.inFrom {
					top.chained += branchDepth
				}
			case '(':
				levels = append(levels, level{})
			case ')':
				if len(levels) > 1 {
					levels = levels[:len(levels)-1]
					outer := &levels[len(levels)-1]
					outer.inner = max(outer.inner, top.depth())
				}
			case '?':
				found.params++
			case '.':
				found.plain = found.plain && !p.isQualifier(previous)
			case '@', ':':
				found.plain = false
			case '*', '%':
				top.terms++
			case '-', '+', '!', '~', '/':
				top.terms++
				prefix = true
				found.plain = found.plain && !opensFalseComment(previous, t)
			}
		case endOfText, quoted, text, number, unclosed:
		}
		if prefixes++; !prefix {
			prefixes = 0
		}
		if prefixes > maxNesting || top.terms > maxTerms || len(levels) > maxNesting || levels[len(levels)-1].depth() > maxDepth {
			return findings{}, mysql.NewSQLError(errTooDeep, mysql.SSUnknownSQLState,
				"the statement nests too deeply at position %d: split it, or use IN in place of a long chain of OR", t.start+1)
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
