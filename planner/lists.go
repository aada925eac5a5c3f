package planner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// maxRanges bounds the index ranges that go-mysql-server builds for a condition, as it compares each with each other.
const maxRanges = 256

// fewRanges shows the optimizer a looser condition in place of one with too many ranges. The filter stays
// as it was, and seekListed then narrows the lookup to the listed values.
type fewRanges struct{}

var _ sql.ExpressionTreeFilter = fewRanges{}

// noRange is a condition that no index serves.
var noRange = expression.NewLiteral(true, types.Boolean)

func (fewRanges) Next(e sql.Expression) sql.Expression {
	if countRanges(e) <= maxRanges {
		return e
	}
	var kept []sql.Expression
	ranges := 1
	for _, term := range flatten[*expression.And](nil, e) {
		if n := ranges * countRanges(term); n <= maxRanges {
			kept, ranges = append(kept, term), n
		} else {
			for _, list := range listsIn(term) {
				kept = append(kept, list.bounds()...)
			}
		}
	}
	if len(kept) == 0 {
		return noRange
	}
	return expression.JoinAnd(kept[:min(len(kept), maxRanges/2)]...)
}

// flatten appends the operands of a chain of AND or of OR.
func flatten[T sql.Expression](terms []sql.Expression, e sql.Expression) []sql.Expression {
	if _, chain := e.(T); !chain {
		return append(terms, e)
	}
	for _, child := range e.Children() {
		terms = flatten[T](terms, child)
	}
	return terms
}

// countRanges returns at least the number of a condition's ranges, or some number above maxRanges.
func countRanges(e sql.Expression) int {
	n := 1
	switch e := e.(type) {
	case *expression.And:
		terms := flatten[*expression.And](nil, e)
		for _, term := range terms {
			n = min(n*countRanges(term), maxRanges+1)
		}
		n = max(n, len(terms))
	case *expression.Or:
		n = countRanges(e.LeftChild) + countRanges(e.RightChild)
	case *expression.Not:
		n += countRanges(e.Child)
	case *expression.InTuple, *expression.HashInTuple:
		if list, ok := e.Children()[1].(expression.Tuple); ok {
			n = max(len(list), 1)
		}
	}
	return min(n, maxRanges+1)
}

// valueList holds the values, in the column's keyType, of which a condition lets a column have one.
type valueList struct {
	column *expression.GetField
	typ    sql.Type
	values []any
}

func findList(lists []valueList, column *expression.GetField) int {
	return slices.IndexFunc(lists, func(l valueList) bool { return l.column.Id() == column.Id() && l.column.Name() == column.Name() })
}

// listsIn returns a list for each column that a condition confines to constants.
func listsIn(e sql.Expression) (lists []valueList) {
	switch e := e.(type) {
	case *expression.And:
		for _, term := range flatten[*expression.And](nil, e) {
			lists = append(lists, listsIn(term)...)
		}
	case *expression.Or:
		terms := flatten[*expression.Or](nil, e)
		lists = listsIn(terms[0])
		for _, term := range terms[1:] {
			others, common := listsIn(term), lists[:0]
			for _, list := range lists {
				if i := findList(others, list.column); i >= 0 {
					list.values = append(list.values, others[i].values...)
					common = append(common, list)
				}
			}
			lists = common
		}
	case *expression.Equals:
		lists = append(listsOf(e.Left(), e.Children()[1:]), listsOf(e.Right(), e.Children()[:1])...)
	case *expression.InTuple, *expression.HashInTuple:
		if list, ok := e.Children()[1].(expression.Tuple); ok {
			lists = listsOf(e.Children()[0], list)
		}
	}
	return lists
}

// listsOf takes a column and constants, or a row and rows.
func listsOf(left sql.Expression, constants []sql.Expression) (lists []valueList) {
	if row, ok := left.(expression.Tuple); ok {
		for i, column := range row {
			members := make([]sql.Expression, len(constants))
			for n, constant := range constants {
				if other, ok := constant.(expression.Tuple); ok && len(other) == len(row) {
					members[n] = other[i]
				}
			}
			lists = append(lists, listsOf(column, members)...)
		}
		return lists
	}
	column, ok := left.(*expression.GetField)
	if !ok {
		return nil
	}
	list := valueList{column: column, typ: keyType(column.Type(nil))}
	for _, constant := range constants {
		if literal, ok := constant.(*expression.Literal); !ok || !list.add(literal) {
			return nil
		}
	}
	return []valueList{list}
}

// add reports false for a constant that may not compare in the column's own order.
func (l *valueList) add(literal *expression.Literal) bool {
	column, t := l.column.Type(nil), literal.Type(nil)
	switch {
	case literal.Value() == nil:
		return true
	case types.IsInteger(column) && types.IsInteger(t), types.IsDecimal(column) && (types.IsInteger(t) || types.IsDecimal(t)):
	case types.IsTextOnly(column) && types.IsTextOnly(t), types.IsBinaryType(column) && types.IsText(t):
	case types.IsTime(column) && (types.IsTime(t) || types.IsTextOnly(t)):
	default:
		return false
	}
	value, inRange, err := l.typ.Convert(context.Background(), literal.Value())
	if err == nil && inRange == sql.InRange {
		l.values = append(l.values, value)
	}
	return err == nil
}

// bounds returns conditions that the least and the greatest value set.
func (l valueList) bounds() []sql.Expression {
	if len(l.values) == 0 {
		return nil
	}
	var failed error
	compare := func(a, b any) int {
		order, err := l.typ.Compare(context.Background(), a, b)
		failed = cmp.Or(failed, err)
		return order
	}
	least, greatest := slices.MinFunc(l.values, compare), slices.MaxFunc(l.values, compare)
	if failed != nil {
		return nil
	}
	t := l.typ
	if whole, ok := t.(wholeNumber); ok {
		t = whole.NumberType
	}
	return []sql.Expression{
		expression.NewGreaterThanOrEqual(l.column, expression.NewLiteral(least, t)),
		expression.NewLessThanOrEqual(l.column, expression.NewLiteral(greatest, t)),
	}
}

// seekListed makes the lookup below a filter with long lists read only the listed values.
func seekListed(ctx *sql.Context, node sql.Node) (sql.Node, transform.TreeIdentity, error) {
	filter, ok := node.(*plan.Filter)
	if !ok || countRanges(filter.Expression) <= maxRanges || tableOf(filter.Child) == nil {
		return node, transform.SameTree, nil
	}
	source, ok := filter.Child.(plan.TableIdNode)
	if !ok {
		return node, transform.SameTree, nil
	}
	lists := slices.DeleteFunc(listsIn(filter.Expression), func(l valueList) bool {
		return len(l.values) == 0 || l.column.TableId() != source.Id() || !strings.EqualFold(l.column.Table(), source.Name())
	})
	return transform.Node(ctx, filter, func(ctx *sql.Context, n sql.Node) (sql.Node, transform.TreeIdentity, error) {
		scan, ok := n.(*plan.IndexedTableAccess)
		if !ok || !scan.IsStatic() {
			return n, transform.SameTree, nil
		}
		lookup, _, err := scan.GetLookup(ctx, nil)
		ranges, ok := lookup.Ranges.(sql.MySQLRangeCollection)
		if err != nil || !ok || lookup.IsEmptyRange {
			return n, transform.SameTree, err
		}
		lookup.Ranges = lookup.Index.(*index).narrow(ranges, lists)
		narrow, err := plan.NewStaticIndexedAccessForTableNode(ctx, scan.TableNode, lookup)
		if err != nil {
			return nil, transform.SameTree, err
		}
		return narrow.WithId(scan.Id()).WithColumns(scan.Columns()), transform.NewTree, nil
	})
}

// narrow puts listed values in the place of ranges, for as many of the index's first parts as it can.
func (x *index) narrow(ranges sql.MySQLRangeCollection, lists []valueList) sql.MySQLRangeCollection {
	const mostProducts = 1 << 14
	for part, column := range x.columns {
		if !slices.ContainsFunc(ranges, func(box sql.MySQLRange) bool {
			return box[part].Type() != sql.RangeType_ClosedClosed || !isPoint(box[part])
		}) {
			continue
		}
		i := slices.IndexFunc(lists, func(l valueList) bool { return strings.EqualFold(l.column.Name(), x.shape.schema[column].Name) })
		if i < 0 || len(ranges) > 1 && len(ranges)*len(lists[i].values) > mostProducts {
			break
		}
		var points sql.MySQLRangeCollection
		for _, box := range ranges {
			for _, value := range lists[i].values {
				point := slices.Clone(box)
				point[part] = sql.ClosedRangeColumnExpr(value, value, box[part].Typ)
				points = append(points, point)
			}
		}
		ranges = points
	}
	return ranges
}

func isPoint(r sql.MySQLRangeColumnExpr) bool {
	order, err := r.Typ.Compare(context.Background(), sql.GetMySQLRangeCutKey(r.LowerBound), sql.GetMySQLRangeCutKey(r.UpperBound))
	return err == nil && order == 0
}
