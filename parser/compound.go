package parser

// scanStatement returns the tokens of the first statement and the offset at which it ends.
// A semicolon inside the body of a routine, a trigger or an event does not end it.
func scanStatement(s *scanner) (tokenList, int) {
	var (
		tokens          tokenList
		blocks          []bool // for each open block, whether it is a CASE expression
		checked, parens int
	)
	for t := s.next(); t.kind != endOfText; t = s.next() {
		if t.is(";") {
			if !definesProgram(tokens) {
				return tokens, t.start
			}
			for ; checked < len(tokens); checked++ {
				blocks, parens = trackBlocks(tokens, checked, blocks, parens)
			}
			if len(blocks) == 0 {
				return tokens, t.start
			}
		}
		tokens = append(tokens, t)
	}
	return tokens, len(s.src)
}

// programKeyword returns the place of PROCEDURE, FUNCTION, TRIGGER or EVENT in a statement that defines one, or 0.
func programKeyword(l tokenList) int {
	if !l.at(0).isAny("CREATE", "ALTER") {
		return 0
	}
	if i := definerClause(l).to; l.at(i).isAny("PROCEDURE", "FUNCTION", "TRIGGER", "EVENT") {
		return i
	}
	return 0
}

// definerClause returns where a CREATE statement has DEFINER, or would have it.
func definerClause(l tokenList) span {
	i := l.skip(1, "OR", "REPLACE")
	if l.match(i, "ALGORITHM", "=") {
		i += 3
	}
	if !l.match(i, "DEFINER", "=") {
		return span{i, i}
	}
	_, length := readAccount(l[i+2:])
	return span{i, i + 2 + length}
}

// WithDefiner returns a CREATE statement that names a definer.
func WithDefiner(create string, definer Account) string {
	l, _ := scanStatement(&scanner{src: create})
	clause := definerClause(l)
	return create[l.at(0).start:l.at(clause.from-1).end()] + " DEFINER=" + definer.String() + " " + create[l.at(clause.to).start:]
}

func definesProgram(l tokenList) bool { return programKeyword(l) > 0 }

func trackBlocks(l tokenList, i int, blocks []bool, parens int) ([]bool, int) {
	t, previous := l[i], l.at(i-1)
	inExpression := len(blocks) > 0 && blocks[len(blocks)-1]
	switch {
	case t.is("("):
		parens++
	case t.is(")"):
		parens--
	case parens > 0 || previous.is("."), previous.is("END") && !t.is("END"):
	case t.is("END"):
		if len(blocks) > 0 && (inExpression || previous.isAny(";", "BEGIN") || l.at(i+1).is("REPEAT")) {
			blocks = blocks[:len(blocks)-1]
		}
	case t.is("CASE"):
		blocks = append(blocks, inExpression || !startsStatement(l, i))
	case inExpression:
	case t.is("BEGIN") && (l.at(i+1).isName() && !l.at(i+1).is("FROM")), t.isAny("LOOP", "WHILE"),
		t.is("REPEAT") && !l.at(i+1).is("("),
		t.is("IF") && l.at(l.find(i+1, "THEN", "CASE", "BEGIN", "IF")).isAny("THEN", "CASE", "IF") && !previous.isAny("PROCEDURE", "FUNCTION", "TRIGGER", "EVENT", "TABLE") &&
			(startsStatement(l, i) || !l.at(i+1).is("(")):
		blocks = append(blocks, false)
	}
	return blocks, parens
}

// startsStatement reports whether a statement of a program's body may start at i.
func startsStatement(l tokenList, i int) bool {
	return l.at(i-1).isAny(";", ":", ")", "BEGIN", "THEN", "ELSE", "DO", "LOOP", "REPEAT", "ROW",
		"DETERMINISTIC", "DATA", "SQL", "DEFINER", "INVOKER", "SQLEXCEPTION", "SQLWARNING", "FOUND") && definesProgram(l)
}
