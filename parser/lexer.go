package parser

import "strings"

type tokenKind uint8

const (
	endOfText tokenKind = iota
	word                // a keyword or a bare name
	quoted              // a quoted name
	text                // a string literal
	number
	variable // @name or @@name
	symbol   // one character
	// versioned is the start of a /*! or /*M! comment, without its version number.
	versioned
	// unclosed is a string, a name or a comment that runs to the end of the text.
	unclosed
)

type token struct {
	kind  tokenKind
	start int
	text  string
}

func (t token) end() int { return t.start + len(t.text) }

// is compares a keyword or a symbol with s.
func (t token) is(s string) bool {
	return len(t.text) == len(s) && (t.kind == word || t.kind == symbol) && strings.EqualFold(t.text, s)
}

func (t token) isAny(words ...string) bool {
	for _, w := range words {
		if t.is(w) {
			return true
		}
	}
	return false
}

func (t token) isName() bool { return t.kind == word || t.kind == quoted }

// scanner cuts SQL into tokens by MySQL's rules. It skips blanks and comments, and allocates nothing.
type scanner struct {
	src            string
	pos            int
	ansiQuotes     bool
	plainBackslash bool
}

func (s *scanner) next() token {
	s.skipBlanks()
	start := s.pos
	kind := s.advance()
	return token{kind, start, s.src[start:s.pos]}
}

func (s *scanner) peek(ahead int) byte {
	if s.pos+ahead < len(s.src) {
		return s.src[s.pos+ahead]
	}
	return 0
}

// skipBlanks stops at a versioned or an unclosed comment.
func (s *scanner) skipBlanks() {
	for s.pos < len(s.src) {
		switch c := s.src[s.pos]; {
		case isBlank(c):
			s.pos++
		case c == '#' || c == '-' && s.peek(1) == '-' && s.peek(2) <= ' ':
			s.skipWhile(func(c byte) bool { return c != '\n' })
		case c == '/' && s.peek(1) == '*' && s.versionedPrefix() == 0:
			n := strings.Index(s.src[s.pos+2:], "*/")
			if n < 0 {
				return
			}
			s.pos += n + 4
		default:
			return
		}
	}
}

// versionedPrefix returns the length of the "/*!" or "/*M!" that the comment at pos starts with, or 0.
func (s *scanner) versionedPrefix() int {
	switch {
	case s.peek(2) == '!':
		return 3
	case s.peek(2) == 'M' && s.peek(3) == '!':
		return 4
	}
	return 0
}

func (s *scanner) advance() tokenKind {
	if s.pos >= len(s.src) {
		return endOfText
	}
	switch c := s.src[s.pos]; {
	case isDigit(c), c == '.' && isDigit(s.peek(1)) && (s.pos == 0 || !endsName(s.src[s.pos-1])):
		return s.number()
	case isNameByte(c):
		if s.peek(1) == '\'' && strings.IndexByte("xXbB", c) >= 0 {
			s.pos++
			return s.quotedBy('\'', number)
		}
		s.skipWhile(isNameByte)
		return word
	case c == '`', c == '"' && s.ansiQuotes:
		return s.quotedBy(c, quoted)
	case c == '\'', c == '"':
		return s.quotedBy(c, text)
	case c == '@' && (isNameByte(s.peek(1)) || s.peek(1) == '@'):
		s.pos += 2
		s.skipWhile(func(c byte) bool { return isNameByte(c) || c == '.' })
		return variable
	case c == '/' && s.peek(1) == '*':
		if n := s.versionedPrefix(); n > 0 {
			s.pos += n
			return versioned
		}
		s.pos = len(s.src)
		return unclosed
	}
	s.pos++
	return symbol
}

// number also reads a name that starts with a digit.
func (s *scanner) number() tokenKind {
	start := s.pos
	s.skipWhile(isDigit)
	fraction := s.peek(0) == '.'
	if fraction {
		s.pos++
		s.skipWhile(isDigit)
	}
	if s.peek(0)|0x20 == 'e' && (isDigit(s.peek(1)) || (s.peek(1) == '-' || s.peek(1) == '+') && isDigit(s.peek(2))) {
		s.pos += 2
		s.skipWhile(isDigit)
		return number
	}
	if fraction || !isNameByte(s.peek(0)) {
		return number
	}
	s.skipWhile(isNameByte)
	if t := s.src[start:s.pos]; len(t) > 2 && (t[:2] == "0x" && strings.Trim(t[2:], "0123456789abcdefABCDEF") == "" ||
		t[:2] == "0b" && strings.Trim(t[2:], "01") == "") {
		return number
	}
	return word
}

func (s *scanner) quotedBy(quote byte, kind tokenKind) tokenKind {
	for i := s.pos + 1; i < len(s.src); i++ {
		switch c := s.src[i]; {
		case c == '\\' && kind == text && !s.plainBackslash, c == quote && i+1 < len(s.src) && s.src[i+1] == quote:
			i++
		case c == quote:
			s.pos = i + 1
			return kind
		}
	}
	s.pos = len(s.src)
	return unclosed
}

func (s *scanner) skipWhile(ok func(byte) bool) {
	for s.pos < len(s.src) && ok(s.src[s.pos]) {
		s.pos++
	}
}

func isBlank(c byte) bool  { return c == ' ' || '\t' <= c && c <= '\r' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func endsName(c byte) bool { return isNameByte(c) || c == '`' }

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c >= 0x80
}

// unquote returns the value of a string or a quoted name, and anything else as it is.
func unquote(s string) string {
	if len(s) < 2 || strings.IndexByte("'\"`", s[0]) < 0 {
		return s
	}
	quote, s := s[0], s[1:len(s)-1]
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		c := s[i]
		if i+1 < len(s) && (c == quote || c == '\\' && quote != '`') {
			i++
			if c == '\\' {
				b.WriteString(unescape(s[i : i+1]))
				continue
			}
		}
		b.WriteByte(c)
	}
	return b.String()
}

// unescape returns what a backslash and the character after it stand for.
func unescape(c string) string {
	if i := strings.Index("0bnrtZ", c); i >= 0 {
		return "\x00\b\n\r\t\x1a"[i : i+1]
	}
	if c == "%" || c == "_" {
		return `\` + c
	}
	return c
}

// QuoteName writes a name so that it is read back as that name.
func QuoteName(name string) string {
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// tokenList is a statement's tokens. Places outside it hold endOfText, so that rules can look around freely.
type tokenList []token

// span is a run of tokens, without the one at to.
type span struct{ from, to int }

func (l tokenList) at(i int) token {
	if i < 0 || len(l) == 0 {
		return token{}
	}
	if i >= len(l) {
		return token{start: l[len(l)-1].end()}
	}
	return l[i]
}

// match reports whether those keywords or symbols stand at i.
func (l tokenList) match(i int, words ...string) bool {
	for n, w := range words {
		if !l.at(i + n).is(w) {
			return false
		}
	}
	return true
}

// skip returns the place after those words if they stand at i, and else i.
func (l tokenList) skip(i int, words ...string) int {
	if l.match(i, words...) {
		return i + len(words)
	}
	return i
}

// skipName returns the place after the dotted name at i.
func (l tokenList) skipName(i int) int {
	for l.at(i + 1).is(".") {
		i += 2
	}
	return i + 1
}

// step returns the place after the token at i, or after its whole group if it opens one.
func (l tokenList) step(i int) int {
	for depth := 0; i < len(l); {
		if l[i].is("(") {
			depth++
		} else if l[i].is(")") {
			depth--
		}
		if i++; depth <= 0 {
			break
		}
	}
	return i
}

// find returns the first place from i, outside groups, that holds one of the words or ends the statement.
func (l tokenList) find(i int, words ...string) int {
	for i < len(l) && !l[i].is(";") && !l[i].isAny(words...) {
		i = l.step(i)
	}
	return min(i, len(l))
}

// skipExpr returns the place after the arithmetic expression at i, or i if there is none.
// It only finds the end: vitess reads the expression.
func (l tokenList) skipExpr(i int) int {
	for {
		next := l.skipOperand(i)
		if next == i {
			return i
		}
		i = next
		if !l.at(i).isAny("+", "-", "*", "/", "%", "|", "&", "^", "DIV", "MOD", "COLLATE") {
			return i
		}
		for i++; l.at(i).isAny(">", "|"); { // ->, ->> and ||
			i++
		}
	}
}

func (l tokenList) skipOperand(i int) int {
	for l.at(i).isAny("-", "+", "~", "!", "BINARY") {
		i++
	}
	switch t := l.at(i); {
	case t.is("INTERVAL"):
		return min(l.skipExpr(i+1)+1, len(l))
	case t.is("CASE"):
		for depth := 0; i < len(l); {
			if l[i].is("CASE") {
				depth++
			} else if l[i].is("END") {
				depth--
			}
			if i++; depth == 0 {
				break
			}
		}
		return i
	case t.is("("):
		return l.step(i)
	case t.kind == word && l.at(i+1).kind == text && (t.isAny("TIMESTAMP", "DATE", "TIME", "N") || t.text[0] == '_'),
		t.is("@"):
		return i + 2
	case t.isName() && !t.isAny("WHERE", "JOIN", "ORDER", "GROUP", "LIMIT", "AS", "ON", "AND", "TO"):
		if i = l.skipName(i); l.at(i).is("(") {
			return l.step(i)
		}
		return i
	case t.kind == text, t.kind == number, t.kind == variable, t.is("?"):
		return i + 1
	}
	return i
}
