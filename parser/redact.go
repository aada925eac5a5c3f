package parser

import "strings"

// maxRedacted bounds what Redact returns, and so its work.
const maxRedacted = 2000

// Redact returns a statement without its data: each literal becomes ?, comments go, and "..." stands for the
// rows of VALUES after the first and for the end of a very long statement.
func Redact(statement string) string {
	var (
		b        strings.Builder
		s        = scanner{src: statement}
		previous token
		depth    int
		inValues bool
	)
	for t := s.next(); t.kind != endOfText; previous, t = t, s.next() {
		if b.Len() > maxRedacted {
			return b.String() + " ..."
		}
		if b.Len() > 0 && t.start > previous.end() {
			b.WriteByte(' ')
		}
		switch {
		case t.kind == text, t.kind == number, t.kind == unclosed:
			b.WriteByte('?')
			continue
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case depth > 0:
		case t.is(",") && inValues:
			b.WriteString(", ...")
			skipRows(&s)
			inValues = false
			continue
		case t.kind == word:
			inValues = t.isAny("VALUES", "VALUE") && !previous.isAny("=", "+", "-") || inValues && t.is("ROW")
		}
		b.WriteString(t.text)
	}
	return b.String()
}

// skipRows moves s past the remaining rows of VALUES.
func skipRows(s *scanner) {
	for depth := 0; ; {
		before := s.pos
		switch t := s.next(); {
		case t.kind == endOfText:
			return
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case depth <= 0 && !t.isAny(",", "ROW"):
			s.pos = before
			return
		}
	}
}
