package parser

import (
	"strings"

	"github.com/dolthub/vitess/go/vt/sqlparser"
)

// Marker is the function whose call stands in a table's AS OF clause for whatever the user asked of that table:
// go-mysql-server hands a table nothing else. Its first argument is one of the kinds below.
const Marker = "ebb_as_of"

// The kinds of marker, with the arguments that follow them.
const (
	AtTime    = "time"    // a time
	AtVersion = "version" // a version
	AtMillis  = "millis"  // epoch milliseconds or, if negative, an age
	AllTime   = "all"
	Between   = "between" // two times, both included
	FromTo    = "from"    // two times, the second excluded
	History   = "history" // the rows of DESCRIBE HISTORY
	Changes   = "changes" // the first version or time and, perhaps, the last
	Stream    = "stream"  // STREAM(t)
	// StreamAdditions is STREAM(t) with skipChangeCommits.
	StreamAdditions = "additions"
	Lock            = "lock" // ForUpdate or ForShare, then Wait, NoWait or SkipLocked
)

// timeClause is any spelling of a point or a period.
type timeClause struct {
	kind  string
	fixed string // the number in t@v3 or t@1000
	exprs []span
	end   int
}

// missing is what should stand at a place among the tokens.
type missing struct {
	at   int
	what string
}

func (m *missing) Error() string { return "expected " + m.what }

// readTimeClause returns a clause without a kind if none starts at i.
func readTimeClause(l tokenList, i int) (timeClause, *missing) {
	switch {
	case strings.HasPrefix(l.at(i).text, "@"):
		return readAtSuffix(l, i), nil
	case l.match(i, "FOR", "SYSTEM_TIME", "ALL"):
		return timeClause{kind: AllTime, end: i + 3}, nil
	case l.match(i, "FOR", "SYSTEM_TIME", "BETWEEN"):
		return readTimes(l, i+3, Between, "AND")
	case l.match(i, "FOR", "SYSTEM_TIME", "FROM"):
		return readTimes(l, i+3, FromTo, "TO")
	case l.match(i, "FOR", "SYSTEM_TIME", "AS", "OF"), l.match(i, "FOR", "TIMESTAMP", "AS", "OF"):
		return readTimes(l, i+4, AtTime, "")
	case l.match(i, "FOR", "SYSTEM_TIME"):
		return timeClause{}, &missing{i + 2, "AS OF, BETWEEN, FROM or ALL"}
	case l.match(i, "FOR", "VERSION", "AS", "OF"):
		return readTimes(l, i+4, AtVersion, "")
	case l.match(i, "TIMESTAMP", "AS", "OF"):
		return readTimes(l, i+3, AtTime, "")
	case l.match(i, "VERSION", "AS", "OF"):
		return readTimes(l, i+3, AtVersion, "")
	case l.match(i, "AS", "OF"):
		return readTimes(l, i+2, AtTime, "")
	}
	return timeClause{}, nil
}

// readTimes reads one expression or, if there is a separator, two.
func readTimes(l tokenList, i int, kind, separator string) (timeClause, *missing) {
	end := l.skipExpr(i)
	switch {
	case end == i && kind == AtVersion:
		return timeClause{}, &missing{i, "a version"}
	case end == i:
		return timeClause{}, &missing{i, "a time"}
	case separator == "":
		return timeClause{kind: kind, exprs: []span{{i, end}}, end: end}, nil
	case !l.at(end).is(separator):
		return timeClause{}, &missing{end, separator}
	}
	clause, m := readTimes(l, end+1, kind, "")
	clause.exprs = append([]span{{i, end}}, clause.exprs...)
	return clause, m
}

func readAtSuffix(l tokenList, i int) timeClause {
	allDigits := func(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
	switch suffix := l[i].text[1:]; {
	case allDigits(suffix):
		return timeClause{kind: AtMillis, fixed: suffix, end: i + 1}
	case suffix != "" && suffix[0]|0x20 == 'v' && allDigits(suffix[1:]):
		return timeClause{kind: AtVersion, fixed: suffix[1:], end: i + 1}
	case l.match(i, "@", "-") && allDigits(l.at(i+2).text):
		return timeClause{kind: AtMillis, fixed: "-" + l[i+2].text, end: i + 3}
	}
	return timeClause{}
}

// precedesTable reports whether a table's name may follow t.
func precedesTable(t token) bool {
	return t.isAny("FROM", "JOIN", "STRAIGHT_JOIN", "TABLE", "USING", "UPDATE", ",", "(")
}

// timeClause rewrites the clause that starts at i, if one does, as AS OF marker(…) followed by the table's alias.
func (r *rewriter) timeClause(i int) error {
	l := r.tokens
	if !r.startsTimeClause(i) {
		return nil
	}
	clause, m := readTimeClause(l, i)
	if m != nil {
		return r.expected(m.at, m.what)
	}
	if clause.kind == "" {
		return nil
	}
	closing := ") "
	if l.at(i-2).isName() && (!precedesTable(l.at(i-2)) || l.at(i-3).is(".")) && !l.at(0).isAny("SHOW", "CALL") {
		closing += "AS " + QuoteName(unquote(l[i-1].text)) + " "
		if i--; l.at(i - 1).is("AS") {
			i--
		}
	}
	opening := " AS OF " + Marker + "('" + clause.kind + "'"
	if clause.fixed != "" {
		opening += ", " + clause.fixed
	}
	if len(clause.exprs) == 0 {
		r.replace(i, clause.end, opening+closing)
		return nil
	}
	for _, e := range clause.exprs {
		r.replace(i, e.from, opening+", ")
		i, opening = e.to, ""
	}
	r.insertAfter(clause.end-1, closing)
	return nil
}

// startsTimeClause tells a clause's first token from its later ones, and from names and variables that look like one.
func (r *rewriter) startsTimeClause(i int) bool {
	l := r.tokens
	t, previous := l.at(i), l.at(i-1)
	switch {
	case !previous.isName():
		return false
	case t.text[0] == '@':
		name := i - 1
		for l.at(name - 1).is(".") {
			name -= 2
		}
		return previous.end() == t.start && precedesTable(l.at(name-1)) && !previous.is("SELECT")
	case t.isAny("TIMESTAMP", "VERSION"):
		return !previous.is("FOR") && !precedesTable(previous)
	case t.is("AS"):
		return !previous.isAny("SYSTEM_TIME", "TIMESTAMP", "VERSION") || precedesTable(l.at(i-2)) || l.at(i-2).is(".")
	}
	return t.is("FOR")
}

func (r *rewriter) describeHistory(i int) {
	r.replace(i, i+2, "SELECT * FROM ")
	r.insertAfter(r.tokens.skipName(i+2)-1, " AS OF "+Marker+"('"+History+"') ")
}

// markerCall builds a marker whose arguments are words.
func markerCall(words ...string) *sqlparser.FuncExpr {
	call := &sqlparser.FuncExpr{Name: sqlparser.NewColIdent(Marker)}
	for _, w := range words {
		call.Exprs = append(call.Exprs, &sqlparser.AliasedExpr{Expr: sqlparser.NewStrVal([]byte(w))})
	}
	return call
}

// useMicroseconds makes NOW() mean NOW(6) inside a marker: in whole seconds it would miss the latest commits.
// vitess writes a bare CURRENT_TIMESTAMP as CURRENT_TIMESTAMP(0).
func useMicroseconds(marker *sqlparser.FuncExpr) {
	Walk(marker, func(node any) bool {
		if call, ok := node.(*sqlparser.FuncExpr); ok && (len(call.Exprs) == 0 || sqlparser.String(call.Exprs) == "0") {
			switch call.Name.Lowered() {
			case "now", "current_timestamp", "localtime", "localtimestamp", "utc_timestamp", "sysdate":
				call.Exprs = sqlparser.SelectExprs{&sqlparser.AliasedExpr{Expr: sqlparser.NewIntVal([]byte("6"))}}
			}
		}
		return true
	})
}
