package parser

import (
	"slices"
	"strings"
)

// maxRetries bounds how often one statement is parsed again for the sake of such names.
const maxRetries = 100

// refusedNames are names in MySQL that vitess takes for keywords, in some places or in all.
var refusedNames = strings.Fields(`account attribute audit_admin backup_admin bit_and bit_or bit_xor comment contained copy encrypted
	encryption_key_id escape exclusive execute extract failed_login_attempts file first format full identified inplace next none now
	off page_checksum password password_lock_time plan process reload returning role_admin shared shutdown std stddev substr substring
	super system_time transactional variance vector versions view yes`)

// quoteRefusedName quotes the name that made vitess fail at the token that ends at an offset, and reports whether there is one.
func (r *rewriter) quoteRefusedName(end int) bool {
	l := r.tokens
	failed, _ := slices.BinarySearchFunc(l, end, func(t token, end int) int { return t.end() - end })
	// A function's name fails only at the token after it.
	for _, i := range []int{failed, failed - 1} {
		t := l.at(i)
		if t.isAny(refusedNames...) && !slices.ContainsFunc(r.edits, func(e edit) bool { return e.from == t.start && e.to > e.from }) {
			r.replace(i, i+1, QuoteName(t.text))
			r.sortEdits()
			return true
		}
	}
	return false
}

// parameter is the note on a routine's parameter, or a function's result, that has a character set or a collation.
// vitess takes neither there. The note stands in the place of the name.
type parameter struct{ name, charset, collation string }

// parameterName returns what to write for the name of the parameter whose type fills s.
func (r *rewriter) parameterName(name string, s span) string {
	l, p := r.tokens, parameter{name: name}
	for i := s.from; i < s.to; i = l.step(i) {
		value := l.skip(l.skip(l.skip(i, "CHARSET"), "CHARACTER", "SET"), "COLLATE")
		if value == i {
			continue
		}
		if l[i].is("COLLATE") {
			p.collation = unquote(l.at(value).text)
		} else {
			p.charset = unquote(l.at(value).text)
		}
		r.replace(i, value+1, " ")
	}
	if p == (parameter{name: name}) {
		return QuoteName(name)
	}
	return r.note(p)
}
