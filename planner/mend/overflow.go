package mend

import (
	"math"
	"math/bits"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
	kinds "gopkg.in/src-d/go-errors.v1"
)

// ErrOverflow is MySQL's error 1690.
var ErrOverflow = kinds.NewKind("%s value is out of range in '%s'")

// checked is +, - or * with a result that is exact or an error.
type checked struct {
	*expression.Arithmetic
	typ sql.Type
}

// checkOverflow returns nil for arithmetic that is not on integers or doubles.
func checkOverflow(ctx *sql.Context, a *expression.Arithmetic) sql.Expression {
	_, interval := a.RightChild.(*expression.Interval)
	switch {
	case interval:
		return nil
	case !types.IsInteger(a.LeftChild.Type(ctx)) || !types.IsInteger(a.RightChild.Type(ctx)):
		if a.Type(ctx) == types.Float64 {
			return &checked{Arithmetic: a, typ: types.Float64}
		}
		return nil
	case !isUnsigned(ctx, a.LeftChild) && !isUnsigned(ctx, a.RightChild),
		a.Op == ast.MinusStr && sql.LoadSqlMode(ctx).ModeEnabled("NO_UNSIGNED_SUBTRACTION"):
		return &checked{Arithmetic: a, typ: types.Int64}
	}
	return &checked{Arithmetic: a, typ: types.Uint64}
}

// isUnsigned is MySQL's view: a literal is signed if it can be, though go-mysql-server types 200
// as TINYINT UNSIGNED.
func isUnsigned(ctx *sql.Context, e sql.Expression) bool {
	if literal, ok := e.(*expression.Literal); ok {
		n, large := literal.Value().(uint64)
		return large && n > math.MaxInt64
	}
	return types.IsUnsigned(e.Type(ctx))
}

func (c *checked) Type(*sql.Context) sql.Type { return c.typ }

func (c *checked) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return &checked{Arithmetic: expression.NewArithmetic(children[0], children[1], c.Op), typ: c.typ}, nil
}

func (c *checked) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	if c.typ == types.Float64 {
		v, err := c.Arithmetic.Eval(ctx, row)
		if f, ok := v.(float64); ok && math.IsInf(f, 0) {
			return nil, ErrOverflow.New("DOUBLE", c)
		}
		return v, err
	}
	a, null, err := operand(ctx, c.LeftChild, row)
	if err != nil {
		return nil, err
	}
	b, alsoNull, err := operand(ctx, c.RightChild, row)
	if null || alsoNull || err != nil {
		return nil, err
	}
	result, fits := a.apply(c.Op, b)
	switch {
	case c.typ == types.Uint64 && fits && (!result.negative || result.size == 0):
		return result.size, nil
	case c.typ == types.Uint64:
		return nil, ErrOverflow.New("BIGINT UNSIGNED", c)
	case fits && result.negative && result.size <= 1<<63:
		return int64(-result.size), nil
	case fits && result.size <= math.MaxInt64:
		return int64(result.size), nil
	}
	return nil, ErrOverflow.New("BIGINT", c)
}

// integer holds any signed or unsigned 64-bit value.
type integer struct {
	size     uint64
	negative bool
}

func operand(ctx *sql.Context, e sql.Expression, row sql.Row) (n integer, null bool, err error) {
	v, err := e.Eval(ctx, row)
	if v == nil || err != nil {
		return n, true, err
	}
	var signed int64
	switch v := v.(type) {
	case uint64:
		return integer{size: v}, false, nil
	case int64:
		signed = v
	case int32:
		signed = int64(v)
	case int8:
		signed = int64(v)
	default:
		converted, _, err := types.Int64.Convert(ctx, v)
		if err != nil && !sql.ErrTruncatedIncorrect.Is(err) {
			return n, true, err
		}
		signed, _ = converted.(int64)
	}
	if signed < 0 {
		return integer{-uint64(signed), true}, false, nil
	}
	return integer{size: uint64(signed)}, false, nil
}

func (a integer) apply(op string, b integer) (result integer, fits bool) {
	switch op {
	case ast.MultStr:
		high, low := bits.Mul64(a.size, b.size)
		return integer{low, a.negative != b.negative}, high == 0
	case ast.MinusStr:
		b.negative = !b.negative
	}
	switch {
	case a.negative == b.negative:
		sum, carry := bits.Add64(a.size, b.size, 0)
		return integer{sum, a.negative}, carry == 0
	case a.size >= b.size:
		return integer{a.size - b.size, a.negative}, true
	}
	return integer{b.size - a.size, b.negative}, true
}
