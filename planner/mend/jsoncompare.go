package mend

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// jsonComparison tells apart the large integers that go-mysql-server, comparing doubles, finds equal.
type jsonComparison struct{ sql.Expression }

func (j *jsonComparison) WithChildren(ctx *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	e, err := j.Expression.WithChildren(ctx, children...)
	return &jsonComparison{e}, err
}

func (j *jsonComparison) Eval(ctx *sql.Context, row sql.Row) (_ any, err error) {
	var values [2]any
	var known [2]sql.Expression
	for i, operand := range j.Children() {
		if values[i], err = operand.Eval(ctx, row); err != nil {
			return nil, err
		}
		known[i] = &evaluated{operand, values[i]}
	}
	if order := hiddenOrder(ctx, values[0], values[1]); order != 0 {
		if rough, err := types.CompareJSON(ctx, documentOf(values[0]), documentOf(values[1])); rough == 0 && err == nil {
			known = [2]sql.Expression{expression.NewLiteral(int64(order), types.Int64), expression.NewLiteral(int64(0), types.Int64)}
		}
	}
	e, err := j.Expression.WithChildren(ctx, known[:]...)
	if err != nil {
		return nil, err
	}
	return e.Eval(ctx, row)
}

func documentOf(v any) types.JSONDocument {
	switch v := v.(type) {
	case types.JSONDocument:
		return v
	case *types.JSONDocument:
		return *v
	}
	return types.JSONDocument{Val: v}
}

// hiddenOrder compares the first integers that differ in two values of one shape.
func hiddenOrder(ctx *sql.Context, a, b any) (order int) {
	b = documentOf(b).Val
	switch a := documentOf(a).Val.(type) {
	case []any:
		list, _ := b.([]any)
		for i := range min(len(a), len(list)) {
			order = cmp.Or(order, hiddenOrder(ctx, a[i], list[i]))
		}
	case map[string]any:
		object, _ := b.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(a)) {
			order = cmp.Or(order, hiddenOrder(ctx, a[key], object[key]))
		}
	case int64, uint64, float64:
		switch b.(type) {
		case int64, uint64, float64:
			order, _ = types.InternalDecimalType.Compare(ctx, a, b) // Each of these converts.
		}
	}
	return order
}
