package parser

// This file takes the parentheses off a whole query, which vitess reads only around the operands of a set operation.

// ending is the last of the clauses that may close a query. They come in this order.
type ending int

const (
	endsOpen ending = iota
	endsOrdered
	endsLimited
	endsLocked
	endsInto
)

var setOperators = []string{"UNION", "INTERSECT", "EXCEPT"}

// wholeQuery rewrites a statement that is a query, or explains one.
func (r *rewriter) wholeQuery() {
	l, i := r.tokens, 0
	if l[0].isAny("EXPLAIN", "DESCRIBE", "DESC") {
		if i = l.skip(l.skip(1, "ANALYZE"), "PLAN"); l.match(i, "FORMAT", "=") {
			i += 3
		}
	}
	if l.startsQuery(i) {
		r.unwrap(span{i, l.find(i)})
	}
}

func (l tokenList) startsQuery(i int) bool {
	for l.at(i).is("(") {
		i++
	}
	return l.at(i).isAny("SELECT", "WITH", "TABLE")
}

// unwrap rewrites the query in s. It returns how the result ends, and whether it starts with WITH.
func (r *rewriter) unwrap(s span) (last ending, with bool) {
	l, body := r.tokens, s.from
	if with = l.at(body).is("WITH"); with {
		// The last definition is the one that no comma follows.
		for more := true; more && body < s.to; more = l.at(body).is(",") {
			body = l.step(l.find(body, "AS") + 1)
		}
	}
	first, operands := endsOpen, 0
	for i := body; i < s.to; i = l.step(i) {
		if clause := l.endingAt(i); clause != endsOpen {
			if last = clause; first == endsOpen {
				first = clause
			}
		} else if l[i].isAny(setOperators...) {
			operands++
			r.unwrapOperand(l.skip(l.skip(i+1, "ALL"), "DISTINCT"), s.to)
		}
	}
	after := l.step(body)
	switch {
	case operands > 0:
		r.unwrapOperand(body, s.to)
		return last, with
	case !l.holdsQuery(body, s.to), after < s.to && l.endingAt(after) == endsOpen:
		return last, with
	}
	inner, innerWith := r.unwrap(span{body + 1, after - 1})
	if first != endsOpen && first <= inner || with && innerWith {
		// The outer clauses apply to the result of the inner ones.
		r.replace(body, body+1, " SELECT * FROM (")
		r.replace(after-1, after, ") AS `query` ")
		return last, with
	}
	r.replace(body, body+1, " ")
	r.replace(after-1, after, " ")
	return max(last, inner), with || innerWith
}

// unwrapOperand leaves the one pair of parentheses that vitess reads.
func (r *rewriter) unwrapOperand(i, end int) {
	if r.tokens.holdsQuery(i, end) {
		r.unwrap(span{i + 1, r.tokens.step(i) - 1})
	}
}

// holdsQuery reports whether a query in parentheses starts at i, and is closed before end.
func (l tokenList) holdsQuery(i, end int) bool {
	return l.at(i).is("(") && l.startsQuery(i) && l.step(i) <= end && l.at(l.step(i)-1).is(")")
}

func (l tokenList) endingAt(i int) ending {
	switch {
	case l.at(i - 1).is("."):
	case l.match(i, "ORDER", "BY") && !l.at(i-1).is("FOR"): // That is an index hint.
		return endsOrdered
	case l.at(i).is("LIMIT"):
		return endsLimited
	case startsLockClause(l, i):
		return endsLocked
	case l.at(i).is("INTO"):
		return endsInto
	}
	return endsOpen
}
