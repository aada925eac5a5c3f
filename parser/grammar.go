package parser

import (
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// tokenTypes lets the struct tags name kinds of token. participle never scans text here: it gets the scanner's tokens.
type tokenTypes struct{}

func (tokenTypes) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Word": lexer.TokenType(word), "Quoted": lexer.TokenType(quoted), "String": lexer.TokenType(text),
		"Number": lexer.TokenType(number), "Variable": lexer.TokenType(variable),
	}
}

func (tokenTypes) Lex(string, io.Reader) (lexer.Lexer, error) { return nil, errors.ErrUnsupported }

// feed hands participle a run of tokens. A token's Pos.Offset is its place in the statement's list.
type feed struct {
	r    *rewriter
	left span
}

func (f *feed) Next() (lexer.Token, error) {
	l, i := f.r.tokens, f.left.from
	if i >= f.left.to {
		return lexer.Token{Type: lexer.EOF, Pos: lexer.Position{Offset: f.left.to}}, nil
	}
	if l.at(i+1).is(".") && l.at(i+3).is(".") && !l.at(i-1).is(".") && strings.EqualFold(unquote(l[i].text), f.r.parser.config.Project) {
		// The name keeps the project's place, so that an expression that starts with it is whole.
		f.left.from += 3
		return lexer.Token{Type: lexer.TokenType(l[i+2].kind), Value: l[i+2].text, Pos: lexer.Position{Offset: i}}, nil
	}
	f.left.from++
	return lexer.Token{Type: lexer.TokenType(l[i].kind), Value: l[i].text, Pos: lexer.Position{Offset: i}}, nil
}

// grammarOf builds T's grammar at its first use. It looks no token ahead unless a tag says so, which makes an
// error point at the very token that is wrong.
func grammarOf[T any]() func() *participle.Parser[T] {
	return sync.OnceValue(func() *participle.Parser[T] {
		return participle.MustBuild[T](participle.Lexer(tokenTypes{}), participle.CaseInsensitive("Word"), participle.UseLookahead(0))
	})
}

// read parses a T from the start of s, and returns the place after it.
func read[T any](r *rewriter, grammar *participle.Parser[T], s span) (*T, int, error) {
	tokens, err := lexer.Upgrade(&feed{r, s})
	if err != nil {
		return nil, 0, err
	}
	value, err := grammar.ParseFromLexer(tokens, participle.AllowTrailing(true))
	if err != nil {
		return nil, 0, r.grammarError(err, s.from)
	}
	Walk(value, func(node any) bool {
		switch n := node.(type) {
		case *string:
			*n = unquote(*n)
		case *Option:
			n.Name = strings.ToLower(n.Name)
		}
		return true
	})
	return value, tokens.Peek().Pos.Offset, nil
}

var plainWords = strings.NewReplacer(
	"(<word> | <quoted> | <string>)", "a name", "(<word> | <quoted>)", "a name", "<word> | <quoted>", "a name", "<word>", "a word",
	"<string>", "a string", "<number>", "a number", "TableName", "a name", "Account", "an account", "UserSpec", "an account",
	"Level", "*.*, db.* or a table", "Expr", "a value", "Operand", "a value", "Item", "FOLDER or FILE, and a path",
	"Condition", "a condition", "Source", "a query or a condition",
	"Point", "TIMESTAMP AS OF or VERSION AS OF", "Option", "name = value", "Property", "'key' = 'value'",
)

func (r *rewriter) grammarError(err error, start int) error {
	if m, ok := errors.AsType[*missing](err); ok {
		return r.expected(m.at, m.what)
	}
	failure, ok := errors.AsType[participle.Error](err)
	if !ok {
		return r.expected(start, err.Error())
	}
	_, expected, found := strings.Cut(failure.Message(), "(expected ")
	if !found {
		return errorAt(r.src, r.tokens.at(failure.Position().Offset).start, "")
	}
	return r.expected(failure.Position().Offset, plainWords.Replace(strings.TrimSuffix(expected, ")")))
}

// lookahead returns participle's remaining tokens, and the place of each, and of their end, in the statement's list.
func lookahead(tokens *lexer.PeekingLexer) (l tokenList, places []int) {
	defer tokens.LoadCheckpoint(tokens.MakeCheckpoint())
	for {
		t := tokens.Next()
		places = append(places, t.Pos.Offset)
		if t.EOF() {
			return l, places
		}
		l = append(l, token{kind: tokenKind(t.Type), text: t.Value})
	}
}

// take consumes as many tokens as length finds, and returns their span.
func take(tokens *lexer.PeekingLexer, length func(tokenList) int) (span, error) {
	l, places := lookahead(tokens)
	n := min(length(l), len(l))
	if n == 0 {
		return span{}, participle.NextMatch
	}
	for range n {
		tokens.Next()
	}
	return span{places[0], places[n]}, nil
}

// Parse implements participle.Parseable.
func (e *Expr) Parse(tokens *lexer.PeekingLexer) (err error) {
	e.tokens, err = take(tokens, func(l tokenList) int { return l.find(0, ",", ")") })
	return err
}

// Parse implements participle.Parseable.
func (c *Condition) Parse(tokens *lexer.PeekingLexer) (err error) {
	c.tokens, err = take(tokens, func(l tokenList) int { return len(l) })
	return err
}

// Parse implements participle.Parseable.
func (s *Source) Parse(tokens *lexer.PeekingLexer) (err error) {
	s.tokens, err = take(tokens, func(l tokenList) int { return l.find(0, ")") })
	return err
}

// Parse implements participle.Parseable.
func (p *Point) Parse(tokens *lexer.PeekingLexer) error {
	l, places := lookahead(tokens)
	clause, m := readTimeClause(l, 0)
	switch {
	case m != nil:
		tokens.Next() // so that participle does not take the clause for absent
		return &missing{places[min(m.at, len(l))], m.what}
	case clause.kind != AtTime && clause.kind != AtVersion && clause.kind != AtMillis:
		return participle.NextMatch
	}
	for i, e := range clause.exprs {
		clause.exprs[i] = span{places[e.from], places[min(e.to, len(l))]}
	}
	p.clause = clause
	_, err := take(tokens, func(tokenList) int { return clause.end })
	return err
}
