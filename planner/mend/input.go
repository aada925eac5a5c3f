package mend

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/ebbdb/ebb/planner/codec"
)

// This file refuses the arguments on which go-mysql-server would recurse or allocate without bound.

// guarded passes the values that check accepts.
func guarded(ctx *sql.Context, e sql.Expression, check func(text string) error) sql.Expression {
	if literal, ok := e.(*expression.Literal); ok && checkText(literal.Value(), check) == nil {
		return e
	}
	if t := e.Type(ctx); types.IsJSON(t) || types.IsNumber(t) {
		return e
	}
	return &screened{e, check}
}

// screened keeps its expression's type and collation.
type screened struct {
	sql.Expression
	check func(string) error
}

var _ sql.CollationCoercible = (*screened)(nil)

func (c *screened) Children() []sql.Expression { return []sql.Expression{c.Expression} }

func (c *screened) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return &screened{children[0], c.check}, nil
}

func (c *screened) CollationCoercibility(ctx *sql.Context) (sql.CollationID, byte) {
	return sql.GetCoercibility(ctx, c.Expression)
}

func (c *screened) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	v, err := c.Expression.Eval(ctx, row)
	if err != nil {
		return nil, err
	}
	return v, checkText(v, c.check)
}

func checkWKT(text string) error {
	depth := 0
	for _, c := range []byte(text) {
		switch c {
		case ')':
			depth--
		case '(':
			if depth++; depth > codec.MaxDepth {
				return codec.ErrDeepGeometry
			}
		}
	}
	return nil
}

func checkWKB(text string) error { return codec.CheckWKB([]byte(text)) }

// checkPath lets through the documents and values among a JSON function's arguments, which do not start as a path does.
func checkPath(text string) error {
	const mostLegs = 10 * codec.MaxDepth
	if len(text) > mostLegs && strings.HasPrefix(strings.TrimSpace(text), "$") && strings.Count(text, "[")+strings.Count(text, ".") > mostLegs {
		return mysql.NewSQLError(3143, "42000", "Invalid JSON path expression: it has more than %d legs", mostLegs)
	}
	return nil
}

// inputCheck returns the check for a function's argument, or nil.
func inputCheck(name string, i int) func(string) error {
	switch {
	case strings.HasPrefix(name, "st_") && i > 0:
	case strings.HasSuffix(name, "fromwkb"):
		return checkWKB
	case strings.HasSuffix(name, "fromtext") && name != "vec_fromtext", strings.HasSuffix(name, "fromtxt"):
		return checkWKT
	}
	switch name {
	case "json_set", "json_insert", "json_replace", "json_array_append", "json_array_insert":
		if i%2 == 1 {
			return checkPath
		}
	case "json_extract", "json_remove", "json_contains", "json_contains_path", "json_keys", "json_length", "json_value":
		if i > 0 {
			return checkPath
		}
	}
	return nil
}

// withInputChecks returns the arguments of a call.
func withInputChecks(ctx *sql.Context, name string, args []sql.Expression) []sql.Expression {
	args = slices.Clone(args)
	for i, arg := range args {
		if check := inputCheck(name, i); check != nil {
			args[i] = guarded(ctx, arg, check)
		}
	}
	return args
}

// checkStoredGeometry checks bytes on their way into a geometry column. They start with an SRID.
func checkStoredGeometry(v any) error {
	return checkText(v, func(text string) error { return checkWKB(text[min(len(text), types.SRIDSize):]) })
}

// checkText applies a check to text or bytes.
func checkText(v any, check func(string) error) error {
	if text, ok := codec.AsText(v); ok {
		return check(text)
	}
	return nil
}
