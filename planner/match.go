package planner

import (
	"fmt"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	modes "github.com/dolthub/go-mysql-server/sql/fulltext"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/planner/fulltext"
	"github.com/ebbdb/ebb/storage"
)

// booleanSearch is the function that carries IN BOOLEAN MODE past the binder, which refuses it.
const booleanSearch = "ebb_boolean_search"

func init() {
	addFunctions(sql.Function1{Name: booleanSearch, Fn: func(_ *sql.Context, text sql.Expression) sql.Expression {
		return &inBooleanMode{text}
	}})
}

func carrySearchMode(match *ast.MatchExpr) {
	if match.Option == ast.BooleanModeStr {
		match.Option, match.Expr = "", call(booleanSearch, match.Expr)
	}
}

type inBooleanMode struct{ sql.Expression }

// takeSearchMode moves the mark into its MATCH, before the optimizer would fold it away.
func takeSearchMode(ctx *sql.Context, m *expression.MatchAgainst) (sql.Expression, error) {
	marked, ok := m.Expr.(*inBooleanMode)
	if !ok {
		return m, nil
	}
	e, err := m.WithChildren(ctx, append(slices.Clip(m.Columns), marked.Expression)...)
	if err == nil {
		e.(*expression.MatchAgainst).SearchModifier = modes.SearchModifier_Boolean
	}
	return e, err
}

func (b *inBooleanMode) Children() []sql.Expression { return []sql.Expression{b.Expression} }

func (b *inBooleanMode) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return &inBooleanMode{children[0]}, nil
}

// textMatch is MATCH … AGAINST. Before its first row it reads the table, to learn how rare each
// word is.
type textMatch struct {
	table   *table
	columns []sql.Expression
	search  sql.Expression
	boolean bool

	text  string
	query *fulltext.Query
}

var _ sql.NonDeterministicExpression = (*textMatch)(nil)

func newTextMatch(m *expression.MatchAgainst) *textMatch {
	return &textMatch{table: m.ParentTable.(*table), columns: m.Columns, search: m.Expr, boolean: m.SearchModifier == modes.SearchModifier_Boolean}
}

func (m *textMatch) Resolved() bool               { return true }
func (m *textMatch) String() string               { return fmt.Sprintf("MATCH %v AGAINST (%s)", m.columns, m.search) }
func (m *textMatch) Type(*sql.Context) sql.Type   { return types.Float64 }
func (m *textMatch) IsNullable(*sql.Context) bool { return false }
func (m *textMatch) Children() []sql.Expression   { return append(slices.Clip(m.columns), m.search) }

// IsNonDeterministic keeps the expression, which reads a table, on the statement's goroutine.
func (m *textMatch) IsNonDeterministic() bool { return true }

func (m *textMatch) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	last := len(children) - 1
	return &textMatch{table: m.table, columns: children[:last], search: children[last], boolean: m.boolean}, nil
}

func (m *textMatch) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	texts := make([]string, len(m.columns)+1)
	for i, e := range m.Children() {
		v, err := e.Eval(ctx, row)
		if err == nil && v != nil {
			texts[i], _, err = types.ConvertToCollatedString(ctx, v, e.Type(ctx))
		}
		if err != nil {
			return nil, err
		}
	}
	if search := texts[len(m.columns)]; m.query == nil || search != m.text {
		if err := m.prepare(ctx, search); err != nil {
			return nil, err
		}
	}
	return m.query.Rank(texts[:len(m.columns)]), nil
}

func (m *textMatch) prepare(ctx *sql.Context, search string) error {
	var positions []int
	for _, column := range m.columns {
		positions = append(positions, m.table.def.Find(column.(sql.Nameable).Name()))
	}
	collation := m.table.codecs[positions[0]].Stored.Collation
	query, err := fulltext.Parse(search, m.boolean, func(word string) string { return string(codec.SortKey(nil, collation, word)) })
	if err != nil {
		return sql.ErrSyntaxError.New(err.Error())
	}
	view, err := m.table.View(ctx)
	if err != nil {
		return err
	}
	gate, err := m.table.gate(ctx, m.table.shape)
	if err != nil {
		return err
	}
	cursor, texts := view.Cursor(ctx, gate.narrow(storage.Seek{Index: storage.Primary, Columns: positions})), make([]string, len(positions))
	for cursor.Next() {
		for i, value := range cursor.Row()[:len(texts)] {
			texts[i] = value.Text
		}
		query.Count(texts)
	}
	m.text, m.query = search, query
	return cursor.Err()
}
