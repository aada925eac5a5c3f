// Package parser reads Ebb's SQL: MySQL's statements with vitess, and Ebb's own with participle.
//
// Start with Parser.First. One pass over the tokens (survey.go) finds where the statement ends and whether vitess
// can read it as it stands, as it can most. If not, rewrite.go edits a copy of the text, vitess reads that, and
// restore.go puts the user's own text and positions back into the tree. The new statements are in statements.go.
package parser

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/vt/sqlparser"
)

// Config is what a Parser needs from the engine.
type Config struct {
	// Project is the catalog's name: Project.db.t means db.t.
	Project string
	// MaxTokens bounds a statement, and so the memory of its tree; 0 for no bound.
	MaxTokens int
	// Bind plans one of Ebb's statements when go-mysql-server meets it. An Expr's value is args[Expr.Child].
	// The node must be an sql.ExecSourceRel.
	Bind func(ctx *sql.Context, statement Statement, args []sql.Expression) (sql.Node, error)
}

// Parser is safe for concurrent use.
type Parser struct{ config Config }

var _ sql.Parser = (*Parser)(nil)

// New returns a Parser.
func New(config Config) *Parser { return &Parser{config} }

// Parsed is the first statement of a text.
type Parsed struct {
	Statement sqlparser.Statement
	// Text is the statement as the user wrote it, with versioned comments resolved. Positions in Statement refer to it.
	Text string
	// Rest follows the statement's semicolon. It is empty if only blanks do.
	Rest string
	// Params counts the placeholders.
	Params int
}

// First parses the first statement of query; unless multi is set, it must be the only one.
// The error is a *mysql.SQLError, or sqlparser.ErrEmpty, with which Rest is set.
func (p *Parser) First(ctx context.Context, query string, multi bool, options sqlparser.ParserOptions) (Parsed, error) {
	src := trimLeft(query)
	found, err := p.survey(src, options.AnsiQuotes)
	if err != nil {
		return Parsed{}, err
	}
	end, statement := found.end, src[:found.end]
	if found.versioned {
		if statement, err = resolveVersions(statement, options.AnsiQuotes); err != nil {
			return Parsed{}, err
		}
		statement = trimLeft(statement)
	}
	parsed := Parsed{Params: found.params}
	if found.plain {
		parsed.Statement, err = sqlparser.ParseWithOptions(ctx, statement, options)
	}
	if !found.plain || err != nil {
		var length int
		parsed.Statement, length, parsed.Params, err = p.rewriteAndParse(ctx, statement, options)
		end -= len(statement) - length
		statement = statement[:length]
	}
	if err != nil && !errors.Is(err, sqlparser.ErrEmpty) {
		return Parsed{}, err
	}
	parsed.Text = strings.TrimRight(statement, blanks+";")
	parsed.Rest = strings.TrimLeft(src[end:], blanks+";")
	if parsed.Rest != "" && !multi {
		rest := scanner{src: src, pos: len(src) - len(parsed.Rest)}
		if t := rest.next(); t.kind != endOfText {
			return Parsed{}, syntaxError(src, t.start, "the end of the statement")
		}
		parsed.Rest = ""
	}
	return parsed, err
}

const blanks = " \t\n\v\f\r"

func trimLeft(s string) string { return strings.TrimLeft(s, blanks) }

// TableName reads a table's name from a string, as the arguments of some functions hold one.
func (p *Parser) TableName(text string) (TableName, error) {
	parsed, err := p.First(context.Background(), "SHOW TBLPROPERTIES "+text, false, sqlparser.ParserOptions{})
	if show, ok := StatementOf(parsed.Statement).(*ShowProperties); ok && err == nil && show.Key == "" {
		return show.Table, nil
	}
	return TableName{}, mysql.NewSQLError(mysql.ERWrongTableName, "42000", "Incorrect table name '%s'; write it as in a statement, such as 'shop.orders'", text)
}

// ParseSimple implements sql.Parser.
func (p *Parser) ParseSimple(query string) (sqlparser.Statement, error) {
	parsed, err := p.First(context.Background(), query, false, sqlparser.ParserOptions{})
	return parsed.Statement, err
}

// Parse implements sql.Parser.
func (p *Parser) Parse(ctx *sql.Context, query string, multi bool) (sqlparser.Statement, string, string, error) {
	return p.ParseWithOptions(ctx, query, ';', multi, sql.LoadSqlMode(ctx).ParserOptions())
}

// ParseWithOptions implements sql.Parser. The delimiter is always a semicolon.
func (p *Parser) ParseWithOptions(
	ctx context.Context, query string, _ rune, multi bool, options sqlparser.ParserOptions,
) (statement sqlparser.Statement, parsedText, rest string, err error) {
	parsed, err := p.First(ctx, query, multi, options)
	return parsed.Statement, parsed.Text, parsed.Rest, err
}

// ParseOneWithOptions implements sql.Parser.
func (p *Parser) ParseOneWithOptions(
	ctx context.Context, query string, options sqlparser.ParserOptions,
) (sqlparser.Statement, int, error) {
	parsed, err := p.First(ctx, query, true, options)
	return parsed.Statement, len(query) - len(parsed.Rest), err
}

// injected carries a Statement through go-mysql-server's planner to Config.Bind.
type injected struct {
	statement Statement
	parser    *Parser
}

var _ sqlparser.Injectable = injected{}

func (p *Parser) inject(statement Statement, children sqlparser.Exprs) sqlparser.InjectedStatement {
	return sqlparser.InjectedStatement{
		Statement: injected{statement, p},
		Children:  children,
		Auth:      sqlparser.AuthInformation{AuthType: sqlparser.AuthType_IGNORE, TargetType: sqlparser.AuthTargetType_Ignore},
	}
}

func (i injected) WithResolvedChildren(ctx context.Context, children []any) (any, error) {
	sqlCtx, ok := ctx.(*sql.Context)
	if !ok {
		return nil, fmt.Errorf("bind %T outside a session", i.statement)
	}
	args := make([]sql.Expression, len(children))
	for n, child := range children {
		if args[n], ok = child.(sql.Expression); !ok {
			return nil, fmt.Errorf("bind %T: %T is no expression", i.statement, child)
		}
	}
	return i.parser.config.Bind(sqlCtx, i.statement, args)
}

// StatementOf returns the Statement inside what a Parser returned, or nil for one of MySQL's.
func StatementOf(statement sqlparser.Statement) Statement {
	outer, _ := statement.(sqlparser.InjectedStatement)
	inner, _ := outer.Statement.(injected)
	return inner.statement
}
