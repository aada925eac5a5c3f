package parser

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/vitess/go/vt/sqlparser"
	"github.com/dolthub/vitess/go/vt/vterrors"
)

const (
	systemDatabase = "system"
	// hidden starts each name that the rewriter makes up. No name of a user's holds it.
	hidden = "\x01"
)

// edit replaces bytes of the user's text. Edits inside a replaced range count only when that range is parsed by itself.
type edit struct {
	from, to int
	text     string
}

// rewriter turns one statement into text that vitess reads. What has no spelling there stays here, in notes,
// and the text holds a hidden name that leads restore.go to the note.
type rewriter struct {
	parser  *Parser
	ctx     context.Context
	options sqlparser.ParserOptions
	src     string
	tokens  tokenList
	edits   []edit
	notes   []any
	params  int
	retries int
	// function is set if the statement is a CREATE FUNCTION.
	function *CreateFunction
}

// rewriteAndParse also returns how much of src the statement takes up, and how many placeholders it has.
func (p *Parser) rewriteAndParse(
	ctx context.Context, src string, options sqlparser.ParserOptions,
) (statement sqlparser.Statement, length, params int, err error) {
	r := &rewriter{parser: p, ctx: ctx, options: options}
	s := scanner{src: src, ansiQuotes: options.AnsiQuotes}
	r.tokens, length = scanStatement(&s)
	r.src = src[:length]
	if len(r.tokens) == 0 {
		return nil, length, 0, sqlparser.ErrEmpty
	}
	if err := r.rewrite(); err != nil {
		return nil, 0, 0, err
	}
	r.sortEdits()
	if statement, err = r.parse("", 0, length, ""); err == nil && r.function != nil {
		statement = r.finishFunction(statement)
	}
	return statement, length, r.params, err
}

func (r *rewriter) sortEdits() {
	// An insertion goes before a replacement that starts at the same place, and an outer replacement before an inner.
	slices.SortStableFunc(r.edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(min(a.to-a.from, 1), min(b.to-b.from, 1)), cmp.Compare(b.to, a.to))
	})
}

func (r *rewriter) rewrite() error {
	if err := r.statement(0); err != nil {
		return err
	}
	r.wholeQuery()
	r.assignments()
	for i, t := range r.tokens {
		var err error
		switch t.kind {
		case word:
			err = r.word(i)
		case quoted:
			if strings.Contains(t.text, hidden) {
				return syntaxError(r.src, t.start, "a name without control characters")
			}
			r.qualifiedName(i)
		case variable, symbol:
			err = r.punctuation(i)
		case endOfText, text, number, versioned, unclosed:
		}
		if err == nil && i > 0 && t.kind == word && startsStatement(r.tokens, i) {
			err = r.innerStatement(i)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *rewriter) word(i int) error {
	l, t := r.tokens, r.tokens[i]
	r.qualifiedName(i)
	switch {
	case needsQuotes(t.text), t.is(systemDatabase) && !l.at(i-1).is("REFERENCE") && !l.at(i+1).is("VERSIONING"):
		r.replace(i, i+1, QuoteName(t.text))
	case l.at(i - 1).is("."), r.respellWord(i):
	case l.match(i, "TIMESTAMP_SUB", "("), l.match(i, "TIMESTAMP_ADD", "("):
		r.replace(i, i+1, "DATE"+t.text[len("TIMESTAMP"):])
	case l.match(i, "DEFINER", "=", "CURRENT_USER") && l.at(i-1).isAny("CREATE", "ALTER", "REPLACE", "UNDEFINED", "MERGE", "TEMPTABLE"):
		r.replace(i, l.skip(i+3, "(", ")"), " ")
	case t.isAny("RETURNS", "DECLARE") && definesProgram(l), t.isAny("PROCEDURE", "FUNCTION") && i == programKeyword(l):
		r.declaredTypes(i)
	case l.match(i, "CAST", "("):
		r.castType(i + 1)
	case t.isAny("DESCRIBE", "DESC") && l.at(i+1).is("HISTORY") && l.at(i+2).isName() && !l.at(i+2).isAny("AS", "FOR"):
		r.describeHistory(i)
	case l.match(i, "STREAM", "(") && l.at(i-1).isAny("FROM", "JOIN"):
		return r.streamSource(i)
	case l.match(i, "TABLE_CHANGES", "(") && l.at(i-1).isAny("FROM", "JOIN", "STRAIGHT_JOIN", ",", "("):
		return r.tableChanges(i)
	case startsLockClause(l, i):
		r.lockClauses(i)
	default:
		return r.timeClause(i)
	}
	return nil
}

func (r *rewriter) punctuation(i int) error {
	switch t := r.tokens[i]; {
	case t.is("?"):
		// Parts of a statement are parsed apart, so vitess cannot number them.
		r.params++
		r.replace(i, i+1, " :v"+strconv.Itoa(r.params)+" ")
	case opensFalseComment(r.tokens.at(i-1), t):
		r.replace(i, i+1, " "+t.text)
	case t.is(":") && r.tokens.at(i+1).kind == word && definesProgram(r.tokens): // vitess would take "label:BEGIN" for a parameter
		r.insertAfter(i, " ")
	case t.text[0] == '@':
		return r.timeClause(i)
	}
	return nil
}

// qualifiedName folds the first two parts of project.db.t and system.storage.t into one hidden name.
// Only the tree tells whether such a name is a table, or a column in a database that is called like the project.
func (r *rewriter) qualifiedName(i int) {
	l := r.tokens
	if l.at(i-1).is(".") || !l.at(i+1).is(".") || !l.at(i+3).is(".") || !r.parser.isQualifier(l[i]) {
		return
	}
	name := qualifier{unquote(l[i].text), unquote(l[i+2].text)}
	if l.at(i + 5).is(".") {
		r.replace(i, i+3, QuoteName(name.database()))
	} else {
		r.replace(i, i+3, r.note(name))
	}
}

// qualifier is the first two parts of a three-part name.
type qualifier struct{ first, second string }

func (q qualifier) database() string {
	if strings.EqualFold(q.first, systemDatabase) {
		return systemDatabase
	}
	return q.second
}

// note keeps a value, and returns the quoted name that stands for it.
func (r *rewriter) note(value any) string {
	r.notes = append(r.notes, value)
	return QuoteName(hidden + strconv.Itoa(len(r.notes)-1))
}

// noteOf returns the value that a name stands for, if it is a T.
func noteOf[T any](r *rewriter, name string) (value T, ok bool) {
	digits, ok := strings.CutPrefix(name, hidden)
	if !ok {
		return value, false
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n < 0 || n >= len(r.notes) {
		return value, false
	}
	value, ok = r.notes[n].(T)
	return value, ok
}

// replace puts text in the place of the tokens from one place up to another.
func (r *rewriter) replace(from, to int, text string) {
	r.edits = append(r.edits, edit{r.tokens.at(from).start, r.tokens.at(to - 1).end(), text})
}

// insertAfter puts text after the token at i.
func (r *rewriter) insertAfter(i int, text string) {
	end := r.tokens.at(i).end()
	r.edits = append(r.edits, edit{end, end, text})
}

// source returns the user's text for a run of tokens.
func (r *rewriter) source(from, to int) string {
	return r.src[r.tokens.at(from).start:r.tokens.at(to-1).end()]
}

func (r *rewriter) expected(i int, what string) error {
	return syntaxError(r.src, r.tokens.at(i).start, what)
}

// rendering is edited text, with the way back to the user's.
type rendering struct {
	text    string
	applied []appliedEdit
}

// appliedEdit is an edit and the offset of its text in a rendering.
type appliedEdit struct {
	edit
	offset int
}

func (r *rewriter) render(prefix string, from, to int, suffix string) rendering {
	var b strings.Builder
	b.WriteString(prefix)
	applied := []appliedEdit{{edit{from, from, prefix}, 0}}
	pos := from
	first, _ := slices.BinarySearchFunc(r.edits, from, func(e edit, from int) int { return cmp.Compare(e.from, from) })
	for _, e := range r.edits[first:] {
		if e.from > to {
			break
		}
		// An insertion at the end of a fragment or a replaced range belongs to a clause that was read another way.
		orphan := e.from == e.to && (prefix != "" && e.from == to || e.from == pos && isHidden(applied[len(applied)-1].text))
		if e.from < pos || e.to > to || orphan {
			continue
		}
		b.WriteString(r.src[pos:e.from])
		applied = append(applied, appliedEdit{e, b.Len()})
		b.WriteString(e.text)
		pos = e.to
	}
	b.WriteString(r.src[pos:to])
	applied = append(applied, appliedEdit{edit{to, to, suffix}, b.Len()})
	b.WriteString(suffix)
	return rendering{b.String(), applied}
}

// isHidden reports the text that stands for a whole statement.
func isHidden(text string) bool { return strings.HasPrefix(text, "CALL `"+hidden) }

// original maps an offset in the rendering to one in the user's text. One inside an edit maps to the edit's end.
func (g rendering) original(offset int) int {
	n, _ := slices.BinarySearchFunc(g.applied, offset, func(e appliedEdit, offset int) int { return cmp.Compare(e.offset, offset) })
	e := g.applied[max(n-1, 0)]
	return e.to + max(0, offset-e.offset-len(e.text))
}

// parse has vitess read a range of the edited text, between a prefix and a suffix.
func (r *rewriter) parse(prefix string, from, to int, suffix string) (sqlparser.Statement, error) {
	g := r.render(prefix, from, to, suffix)
	statement, err := sqlparser.ParseWithOptions(r.ctx, g.text, r.options)
	if cause, ok := vterrors.AsSyntaxError(err); ok && r.retries < maxRetries && r.quoteRefusedName(g.original(cause.Position-1)) {
		r.retries++
		return r.parse(prefix, from, to, suffix)
	}
	if err != nil {
		return nil, syntaxErrorFrom(err, r.src, g.original)
	}
	restorer := restorer{rewriter: r, rendering: g}
	Walk(&statement, restorer.visit)
	return statement, restorer.err
}

// parseExpr has vitess read a run of tokens as one expression.
func (r *rewriter) parseExpr(s span) (sqlparser.Expr, error) {
	statement, err := r.parse("SELECT 1 WHERE ", r.tokens.at(s.from).start, r.tokens.at(s.to-1).end(), " LIMIT 1")
	if err != nil {
		return nil, err
	}
	query, ok := statement.(*sqlparser.Select)
	if !ok || query.GroupBy != nil || query.Having != nil || query.OrderBy != nil || query.Window != nil {
		return nil, r.expected(s.from, "an expression with nothing after it")
	}
	return query.Where.Expr, nil
}
