package parser

// Streaming marks a CREATE STREAMING TABLE, which is otherwise read as a CREATE TABLE … SELECT.
type Streaming struct {
	OrRefresh bool
	// Query is the user's text.
	Query string
}

// RefreshStream is REFRESH STREAMING TABLE.
type RefreshStream struct {
	node
	Table TableName `parser:"'REFRESH' 'STREAMING'? 'TABLE' @@"`
	Full  bool      `parser:"@'FULL'?"`
}

// streaming takes the words that MySQL lacks out of the CREATE at i.
func (r *rewriter) streaming(i int, note *creation) error {
	l := r.tokens
	table := l.find(i, "TABLE")
	if !l.at(table - 1).is("STREAMING") {
		return nil
	}
	as, end := l.find(table, "AS"), l.find(table)
	if as+1 >= end {
		return r.expected(end, "AS SELECT … FROM STREAM(table)")
	}
	r.replace(i+1, table, "")
	note.clauses = &Clauses{Streaming: &Streaming{OrRefresh: l.at(i + 1).is("OR"), Query: r.source(as+1, end)}}
	return nil
}

// streamSource rewrites STREAM(t) [OPTIONS (skipChangeCommits)] as a marker on t.
func (r *rewriter) streamSource(i int) error {
	l := r.tokens
	closing := l.skipName(i + 2)
	if !l.at(i+2).isName() || !l.at(closing).is(")") {
		return r.expected(i+2, "a table's name and \")\"")
	}
	kind, end := Stream, closing+1
	if option := l.skip(end, "WITH"); l.match(option, "OPTIONS", "(") {
		if !l.at(option + 2).is("SKIPCHANGECOMMITS") {
			return r.expected(option+2, "skipChangeCommits")
		}
		if end = l.skip(option+3, "=", "TRUE"); !l.at(end).is(")") {
			return r.expected(end, `")"`)
		}
		kind, end = StreamAdditions, end+1
	}
	r.replace(i, i+2, " ")
	r.replace(closing, end, " AS OF "+Marker+"('"+kind+"') ")
	return nil
}

// tableChanges rewrites table_changes('t', first, last) as a marker on t.
func (r *rewriter) tableChanges(i int) error {
	l := r.tokens
	name, err := r.parser.TableName(unquote(l.at(i + 2).text))
	if l.at(i+2).kind != text || err != nil {
		return r.expected(i+2, "a table's name in quotes")
	}
	if !l.at(i + 3).is(",") {
		return r.expected(i+3, "a comma and the first version or time")
	}
	if next := l.find(i+4, ",", ")"); l.at(next).is(",") && !l.at(l.find(next+1, ",", ")")).is(")") {
		return r.expected(l.find(next+1, ",", ")"), `")"`)
	}
	table := QuoteName(name.Name)
	if name.Database != "" {
		table = QuoteName(name.Database) + "." + table
	}
	r.replace(i, i+3, table+" AS OF "+Marker+"('"+Changes+"'")
	return nil
}
