package parser

import "strings"

// spelling is a way of MySQL's to start a statement that vitess knows under another, or whose last word changes nothing in Ebb.
type spelling struct {
	pattern string // as in an opening, with one token for each part
	// keep is how many leading tokens stay as they are. text takes the place of the others.
	keep int
	text string
}

var spellings = []spelling{
	{"LOCK|UNLOCK TABLE", 1, "TABLES"},
	{"DROP|RENAME TABLES", 1, "TABLE"},
	{"ALTER SCHEMA", 1, "DATABASE"},
	{"SHOW STORAGE ENGINES", 1, "ENGINES"},
	{"INSERT|REPLACE|UPDATE|DELETE LOW_PRIORITY|HIGH_PRIORITY|DELAYED", 1, ""},
	// vitess keeps no trace of the snapshot either way: the planner reads it from the text.
	{"START TRANSACTION WITH CONSISTENT SNAPSHOT ,", 2, ""},
	{"START TRANSACTION READ ONLY|WRITE , WITH CONSISTENT SNAPSHOT", 4, ""},
	{"SELECT HIGH_PRIORITY", 1, ""},
}

// respell rewrites the start of the statement at i.
func (r *rewriter) respell(i int) {
	l := r.tokens
	for _, s := range spellings {
		if l.opens(i, s.pattern) {
			r.replace(i+s.keep, i+strings.Count(s.pattern, " ")+1, s.text)
		}
	}
	switch {
	case l[i].is("DO") && (i == 0 || l[i-1].isAny(";", "BEGIN", "THEN", "ELSE")):
		for r.replace(i, i+1, "SET"); l.at(i).isAny("DO", ","); i = l.find(i+1, ",") {
			r.insertAfter(i, " @ebb_discarded =")
		}
	case l.opens(i, "DROP|ALTER DATABASE|SCHEMA"):
		// vitess takes no keyword for a name, not even one that is not reserved.
		if name := l.skip(i+2, "IF", "EXISTS"); l.at(name).kind == word && !l[name].isAny("DEFAULT", "CHARACTER", "CHARSET", "COLLATE", "ENCRYPTION") {
			r.replace(name, name+1, QuoteName(l[name].text))
		}
	case l.opens(i, "DELETE FROM _ [AS] _ ;"), l.opens(i, "DELETE FROM _ [AS] _ WHERE"):
		// The form for several tables takes an alias, but neither ORDER BY nor LIMIT.
		if alias := l[l.skip(l.skipName(i+2), "AS")]; !alias.isAny("WHERE", "LIMIT", "USING", "RETURNING") {
			r.insertAfter(i, " "+QuoteName(unquote(alias.text)))
		}
	case l.opens(i, "CREATE [UNIQUE] [FULLTEXT] [SPATIAL] INDEX"):
		for at := l.find(l.find(i, "("), "ALGORITHM", "LOCK"); l.at(at).isAny("ALGORITHM", "LOCK"); {
			next := l.skip(at+1, "=") + 1
			r.replace(at, next, "")
			at = next
		}
	}
}

// respellWord rewrites an operator or a clause that starts with the word at i, and reports whether there is one.
func (r *rewriter) respellWord(i int) bool {
	l := r.tokens
	subquery := l.at(i+1).is("(") && l.at(i+2).isAny("SELECT", "WITH")
	notEqual := l.match(i-2, "<", ">") || l.match(i-2, "!", "=")
	switch {
	case l[i].isAny("ANY", "SOME") && subquery && l.at(i-1).is("=") && !l.at(i-2).isAny("<", ">", "!"):
		r.replace(i-1, i+1, " IN ")
	case l[i].is("ALL") && subquery && notEqual:
		r.replace(i-2, i+1, " NOT IN ")
	case l[i].is("UNKNOWN") && (l.at(i-1).is("IS") || l.match(i-2, "IS", "NOT")):
		r.replace(i, i+1, "NULL")
	case l.at(i-1).isAny("INDEX", "KEY") && l.opens(i, "FOR JOIN|ORDER|GROUP"): // A hint changes no answer.
		r.replace(i, l.skip(i+2, "BY"), " ")
	default:
		return false
	}
	return true
}

// The functions that stand for a user variable in a statement that assigns to it inside an expression.
const (
	AssignVariable = "ebb_assign"   // the variable's name and the value, which it also returns
	ReadVariable   = "ebb_variable" // the variable's name, and the variable itself
)

// assignments rewrites each "@name := value" that is not a clause of SET.
func (r *rewriter) assignments() {
	l, assigned := r.tokens, map[string]bool{}
	inSet, depth := false, 0
	for i, t := range l {
		switch {
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case depth == 0 && t.isAny("SET", "INTO", "SELECT", "WHERE", "BY", "FROM", ";"):
			inSet = t.isAny("SET", "INTO")
		case t.kind != variable || t.text[1] == '@' || inSet && depth == 0 && l.at(i-1).isAny("SET", "INTO", ","):
		case l.match(i+1, ":", "="):
			assigned[strings.ToLower(t.text)] = true
			r.replace(i, i+3, " "+AssignVariable+"('"+t.text[1:]+"', ")
			r.insertAfter(l.skipCondition(i+3)-1, ")")
		case assigned[strings.ToLower(t.text)] && !definesProgram(l):
			r.replace(i, i+1, " "+ReadVariable+"('"+t.text[1:]+"', "+t.text+")")
		}
	}
}

// skipCondition is skipExpr with comparisons, logic and assignments.
func (l tokenList) skipCondition(i int) int {
	for {
		for l.at(i).is("NOT") {
			i++
		}
		i = l.skipExpr(i)
		operator := i
		for l.at(i).isAny("=", "<", ">", "!", ":", "IS", "NOT", "IN", "LIKE", "REGEXP", "RLIKE", "ESCAPE", "BETWEEN", "AND", "OR", "XOR", "&") {
			i++
		}
		if i == operator {
			return i
		}
	}
}

// DoubleBackslashes rewrites text that was written for NO_BACKSLASH_ESCAPES so that it means the same without that mode.
func DoubleBackslashes(src string, ansiQuotes bool) string {
	var b strings.Builder
	s, done := scanner{src: src, ansiQuotes: ansiQuotes, plainBackslash: true}, 0
	for t := s.next(); t.kind != endOfText; t = s.next() {
		if t.kind == text {
			b.WriteString(src[done:t.start])
			b.WriteString(strings.ReplaceAll(t.text, `\`, `\\`))
			done = t.end()
		}
	}
	return b.String() + src[done:]
}
