package mend

import (
	"slices"
	"strconv"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// longList is the length from which IN does not compare with each member.
const longList = 32

// withOwnNumbers gives a long list, for an exact number, numbers in place of the texts that spell them.
// Drivers that quote every value would otherwise get no index and no hashing. It returns nil if there are none.
func withOwnNumbers(ctx *sql.Context, in *expression.InTuple) sql.Expression {
	list, _ := in.Right().(expression.Tuple)
	if len(list) < longList || !allOf(ctx, in.Children()[:1], types.IsInteger, types.IsDecimal) {
		return nil
	}
	list = changed(list, func(e sql.Expression) sql.Expression {
		literal, ok := e.(*expression.Literal)
		if !ok {
			return e
		}
		text, _ := literal.Value().(string)
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return expression.NewLiteral(n, types.Int64)
		}
		return e
	})
	if list == nil {
		return nil
	}
	return expression.NewInTuple(in.Left(), list)
}

// setIn is IN with a long list of constants, wherever go-mysql-server would not hash it.
type setIn struct {
	in         *expression.InTuple
	collations []sql.CollationID
	members    map[string]bool
}

// asSet returns nil unless each member is equal to a value exactly if their keys are.
func asSet(ctx *sql.Context, in *expression.InTuple) sql.Expression {
	list, _ := in.Right().(expression.Tuple)
	if len(list) < longList {
		return nil
	}
	left := columnsOf(in.Left())
	keys, members := keysOf(ctx, left), map[string]bool{}
	for _, member := range list {
		row := make(sql.Row, len(left))
		if len(columnsOf(member)) != len(left) {
			return nil
		}
		for i, e := range columnsOf(member) {
			pair := []sql.Expression{left[i], e}
			if !isConstant(e) || !allOf(ctx, pair, types.IsInteger, types.IsDecimal) &&
				(!allOf(ctx, pair, types.IsTextOnly) || Collation(ctx, left[i], e) != keys.collations[i]) {
				return nil
			}
			var err error
			if row[i], err = e.Eval(ctx, nil); err != nil || row[i] == nil {
				return nil
			}
		}
		key, err := keys.of(ctx, row)
		if err != nil {
			return nil
		}
		members[string(key)] = true
	}
	return &setIn{in, keys.collations, members}
}

func columnsOf(e sql.Expression) []sql.Expression {
	if row, ok := e.(expression.Tuple); ok {
		return row
	}
	return []sql.Expression{e}
}

func isConstant(e sql.Expression) bool {
	if minus, ok := e.(*expression.UnaryMinus); ok {
		e = minus.Child
	}
	_, ok := e.(*expression.Literal)
	return ok
}

// Children leaves out the list, which later passes then need not walk.
func (s *setIn) Children() []sql.Expression { return []sql.Expression{s.in.Left()} }

func (s *setIn) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return &setIn{expression.NewInTuple(children[0], s.in.Right()), s.collations, s.members}, nil
}

func (s *setIn) Resolved() bool               { return s.in.Left().Resolved() }
func (s *setIn) String() string               { return s.in.String() }
func (s *setIn) Type(*sql.Context) sql.Type   { return types.Boolean }
func (s *setIn) IsNullable(*sql.Context) bool { return true }

func (s *setIn) Eval(ctx *sql.Context, row sql.Row) (_ any, err error) {
	left := columnsOf(s.in.Left())
	values := make(sql.Row, len(left))
	for i, e := range left {
		if values[i], err = e.Eval(ctx, row); err != nil {
			return nil, err
		}
	}
	if slices.Contains(values, nil) {
		return s.withNull(ctx, values)
	}
	key, err := (&rowKeys{collations: s.collations}).of(ctx, values)
	return s.members[string(key)], err
}

// withNull gives NULL if some member agrees with the values that are known, and otherwise false.
func (s *setIn) withNull(ctx *sql.Context, values sql.Row) (any, error) {
	keys, other := rowKeys{collations: s.collations}, make(sql.Row, len(values))
	key, err := keys.of(ctx, values)
	want := string(key)
	for _, member := range s.in.Right().Children() {
		for i, e := range columnsOf(member) {
			if values[i] != nil && err == nil {
				other[i], err = e.Eval(ctx, nil)
			}
		}
		if err == nil {
			key, err = keys.of(ctx, other)
		}
		if err != nil || string(key) == want {
			return nil, err
		}
	}
	return false, nil
}
