package mend

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/budget"
)

// groupConcat is GROUP_CONCAT. go-mysql-server's drops empty texts and all arguments but the first,
// and ignores collation.
type groupConcat struct {
	original *aggregation.GroupConcat
	// children are the sort keys, and then the arguments.
	children   []sql.Expression
	descending []bool
	distinct   bool
	separator  string
	limit      int
}

var _ sql.Aggregation = (*groupConcat)(nil)

// newGroupConcat reads the original's fields, which it does not export.
func newGroupConcat(original *aggregation.GroupConcat) *groupConcat {
	field := reflect.ValueOf(original).Elem().FieldByName
	g := &groupConcat{
		original: original, children: original.Children(),
		distinct: field("distinct").String() != "", separator: field("separator").String(), limit: int(min(uint64(field("maxLen").Int()), uint64(maxValue()))),
	}
	for _, key := range field("sortConditions").Seq2() {
		g.descending = append(g.descending, key.FieldByName("Order").Uint() == uint64(sql.Descending))
	}
	return g
}

func (g *groupConcat) args() []sql.Expression        { return g.children[len(g.descending):] }
func (g *groupConcat) Resolved() bool                { return expression.ExpressionsResolved(g.children...) }
func (g *groupConcat) String() string                { return g.original.String() }
func (g *groupConcat) IsNullable(*sql.Context) bool  { return true }
func (g *groupConcat) Children() []sql.Expression    { return g.children }
func (g *groupConcat) Window() *sql.WindowDefinition { return nil }
func (g *groupConcat) Id() sql.ColumnId              { return g.original.Id() } //nolint:revive // The library's spelling.

func (g *groupConcat) Type(ctx *sql.Context) sql.Type {
	if t := joinedBytes(0)(ctx, g.args()); t != nil {
		return t
	}
	return g.original.Type(ctx)
}

func (g *groupConcat) WithId(id sql.ColumnId) sql.IdExpression { //nolint:revive // The library's spelling.
	other := *g
	other.original = g.original.WithId(id).(*aggregation.GroupConcat)
	return &other
}

func (g *groupConcat) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	other := *g
	other.children = children
	return &other, nil
}

func (g *groupConcat) WithWindow(*sql.Context, *sql.WindowDefinition) sql.WindowAdaptableExpression {
	return g
}

func (g *groupConcat) NewWindowFunction(*sql.Context) (sql.WindowFunction, error) {
	return nil, sql.ErrUnsupportedFeature.New("GROUP_CONCAT as a window function")
}

func (g *groupConcat) Eval(*sql.Context, sql.Row) (any, error) {
	return nil, aggregation.ErrEvalUnsupportedOnAggregation.New("GROUP_CONCAT")
}

func (g *groupConcat) NewBuffer(ctx *sql.Context) (sql.AggregationBuffer, error) {
	b := &concatBuffer{groupConcat: g}
	if g.distinct {
		b.keys, b.seen = keysOf(ctx, g.args()), map[string]bool{}
	}
	return b, nil
}

type concatBuffer struct {
	*groupConcat
	keys *rowKeys
	seen map[string]bool
	// rows hold the values of the children.
	rows []sql.Row
	held budget.Holding
}

func (b *concatBuffer) Dispose(*sql.Context) { b.held.Release() }

func (b *concatBuffer) Update(ctx *sql.Context, row sql.Row) (err error) {
	if len(b.descending) == 0 && !b.distinct && (len(b.rows)-1)*len(b.separator) > b.limit {
		return nil // It would be cut off.
	}
	values := make(sql.Row, len(b.children))
	for i, e := range b.children {
		if values[i], err = e.Eval(ctx, row); err != nil || values[i] == nil && i >= len(b.descending) {
			return err
		}
	}
	if b.distinct {
		key, err := b.keys.of(ctx, values)
		if err != nil || b.seen[string(key)] {
			return err
		}
		b.seen[string(key)] = true
	}
	b.rows = append(b.rows, values)
	return b.held.Add(ctx, 2*budget.OfRow(values))
}

// sort puts NULL first. Without ORDER BY, MySQL gives distinct values in order too.
func (b *concatBuffer) sort(ctx *sql.Context) (failure error) {
	descending := b.descending
	if len(descending) == 0 && b.distinct {
		descending = make([]bool, len(b.children))
	}
	slices.SortStableFunc(b.rows, func(x, y sql.Row) int {
		for i, reverse := range descending {
			order, err := b.children[i].Type(ctx).Compare(ctx, x[i], y[i])
			if failure = cmp.Or(failure, err); (x[i] == nil || y[i] == nil) != reverse {
				order = -order
			}
			if order != 0 {
				return order
			}
		}
		return 0
	})
	return failure
}

func (b *concatBuffer) Eval(ctx *sql.Context) (any, error) {
	if err := b.sort(ctx); len(b.rows) == 0 || err != nil {
		return nil, err
	}
	var all strings.Builder
	for n, row := range b.rows {
		if n > 0 {
			all.WriteString(b.separator)
		}
		for i, e := range b.args() {
			text, err := textOf(ctx, row[len(b.descending)+i], e.Type(ctx))
			if err != nil {
				return nil, err
			}
			all.WriteString(text)
		}
		if end := b.limit; all.Len() > end {
			ctx.Warn(1260, "Row %d was cut by GROUP_CONCAT()", n+1)
			for end > 0 && !utf8.RuneStart(all.String()[end]) && !types.IsBinaryType(b.args()[0].Type(ctx)) {
				end--
			}
			return all.String()[:end], nil
		}
	}
	return all.String(), nil
}
