package mend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// definition is a function that is NULL if any argument is, but for those that skipsNull names.
type definition struct {
	name        string
	least, most int
	// typ returns the result's type, or nil for a call that go-mysql-server's function gets right.
	typ  func(ctx *sql.Context, args []sql.Expression) sql.Type
	eval func(*call) any
}

func always(t sql.Type) func(*sql.Context, []sql.Expression) sql.Type {
	return func(*sql.Context, []sql.Expression) sql.Type { return t }
}

func (d definition) function() sql.Function {
	return sql.FunctionN{Name: d.name, Fn: func(ctx *sql.Context, args ...sql.Expression) (sql.Expression, error) {
		if len(args) < d.least || len(args) > d.most {
			return nil, sql.ErrInvalidArgumentNumber.New(d.name, d.least, len(args))
		}
		if t := d.typ(ctx, args); t != nil {
			return &scalar{&d, args, t}, nil
		}
		return builtIn(d.name).NewInstance(ctx, args)
	}}
}

type scalar struct {
	def  *definition
	args []sql.Expression
	typ  sql.Type
}

var (
	_ sql.FunctionExpression = (*scalar)(nil)
	_ sql.CollationCoercible = (*scalar)(nil)
)

func (s *scalar) FunctionName() string         { return s.def.name }
func (s *scalar) Description() string          { return "does what MySQL's function of this name does." }
func (s *scalar) Resolved() bool               { return expression.ExpressionsResolved(s.args...) }
func (s *scalar) Type(*sql.Context) sql.Type   { return s.typ }
func (s *scalar) IsNullable(*sql.Context) bool { return true }
func (s *scalar) Children() []sql.Expression   { return s.args }
func (s *scalar) String() string               { return s.def.name + "(" + listed(s.args) + ")" }

func listed(list []sql.Expression) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = e.String()
	}
	return strings.Join(texts, ",")
}

func (s *scalar) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return &scalar{s.def, children, s.typ}, nil
}

func (s *scalar) CollationCoercibility(ctx *sql.Context) (sql.CollationID, byte) {
	if isBytes(s.typ) {
		_, coercibility := collationOf(ctx, s.args)
		return sql.Collation_binary, coercibility
	}
	if !types.IsTextOnly(s.typ) {
		return s.typ.CollationCoercibility(ctx)
	}
	return collationOf(ctx, slices.DeleteFunc(slices.Clone(s.args), func(e sql.Expression) bool { return isBytes(e.Type(ctx)) }))
}

// collationOf returns the collation under which the texts in a list meet.
func collationOf(ctx *sql.Context, list []sql.Expression) (collation sql.CollationID, coercibility byte) {
	const weakest = 5
	collation, coercibility = ctx.GetCollation(), weakest
	for _, e := range list {
		if t := e.Type(ctx); types.IsText(t) || hasLabels(t) {
			other, strength := sql.GetCoercibility(ctx, e)
			collation, coercibility = sql.ResolveCoercibility(collation, coercibility, other, strength)
		}
	}
	return collation, coercibility
}

func (s *scalar) Eval(ctx *sql.Context, row sql.Row) (_ any, err error) {
	c := call{scalar: s, ctx: ctx, values: make([]any, len(s.args))}
	for i, arg := range s.args {
		if c.values[i], err = arg.Eval(ctx, row); err != nil || c.values[i] == nil && !skipsNull(s.def.name, i) {
			return nil, err
		}
	}
	result := s.def.eval(&c)
	if c.null || c.err != nil {
		return nil, c.err
	}
	return result, nil
}

// call holds the arguments of one call. One that cannot be read sets err or null, and gives a zero.
type call struct {
	*scalar
	ctx    *sql.Context
	values []any
	null   bool
	err    error
}

func (c *call) as(i int, t sql.Type) any {
	v, _, err := types.ConvertOrTruncate(c.ctx, c.values[i], t)
	if c.err = cmp.Or(c.err, err); err != nil || v == nil {
		return t.Zero()
	}
	return v
}

func (c *call) integer(i int) int64        { return c.as(i, types.Int64).(int64) }
func (c *call) float(i int) float64        { return c.as(i, types.Float64).(float64) }
func (c *call) decimal(i int) *apd.Decimal { return c.as(i, types.InternalDecimalType).(*apd.Decimal) }

func (c *call) text(i int) string {
	if bytes, ok := c.values[i].([]byte); ok {
		return string(bytes)
	}
	text, err := textOf(c.ctx, c.values[i], c.args[i].Type(c.ctx))
	c.err = cmp.Or(c.err, err)
	return text
}

// refuse makes the result NULL, because of an argument.
func (c *call) refuse(i int, wanted string) {
	c.null = true
	c.ctx.Warn(1292, "Incorrect %s value: '%s'", wanted, fmt.Sprint(c.values[i]))
}
