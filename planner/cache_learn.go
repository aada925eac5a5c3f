package planner

import (
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/template"
	"github.com/ebbdb/ebb/storage"
)

// learner reads a statement's meaning from its syntax, and its index and result from its analyzed
// plan. Its methods return nil or false for whatever a cached plan cannot do.
type learner struct {
	ctx    *sql.Context
	values []template.Value
	taken  int // how many of the values were found in the syntax, in order

	table *table
	name  string
	timed bool
}

// take reports whether e is the next value.
func (l *learner) take(e ast.Expr) bool {
	if l.taken == len(l.values) {
		return false
	}
	want, sign := l.values[l.taken], ""
	if minus, ok := e.(*ast.UnaryExpr); ok && minus.Operator == ast.UMinusStr && want.Kind == template.Number {
		e, sign = minus.Expr, "-"
	}
	found := false
	switch e := e.(type) {
	case *ast.NullVal:
		found = want == template.Value{} && SessionOf(l.ctx).cache.split.Rows > 0
	case *ast.SQLVal:
		switch e.Type {
		case ast.ValArg:
			_, err := strconv.Atoi(strings.TrimPrefix(string(e.Val), ":v"))
			found = err == nil && sign == ""
		case ast.StrVal:
			found = want == template.Value{Text: string(e.Val), Kind: template.Text}
		case ast.IntVal, ast.FloatVal:
			found = want == template.Value{Text: sign + string(e.Val), Kind: template.Number}
		}
	}
	if found {
		l.taken++
	}
	return found
}

// next returns the place of the next value among those that the statement's work is given.
func (l *learner) next() int {
	if l.timed {
		return l.taken - 1
	}
	return l.taken
}

// from takes a FROM clause that names one table, perhaps at a time or with a lock.
func (l *learner) from(tables ast.TableExprs) bool {
	if len(tables) != 1 {
		return false
	}
	from, ok := tables[0].(*ast.AliasedTableExpr)
	if !ok {
		return false
	}
	name, ok := from.Expr.(ast.TableName)
	if l.name = name.Name.String(); !ok || from.AsOf == nil {
		return ok
	}
	marker, ok := from.AsOf.Time.(*ast.FuncExpr)
	if !ok || len(marker.Exprs) < 2 {
		return false
	}
	kind := strings.Trim(ast.String(marker.Exprs[0]), "'")
	if at, ok := marker.Exprs[1].(*ast.AliasedExpr); ok && kind == parser.AtTime {
		l.timed = l.take(at.Expr)
	}
	return l.timed || kind == parser.Lock
}

// isLeaf reports whether a node is a table with nothing above it but its filter.
func isLeaf(node sql.Node) bool {
	if filter, ok := node.(*plan.Filter); ok {
		node = filter.Child
	}
	return tableOf(node) != nil
}

// search returns how to find the rows that the plan's leaf reads and the WHERE clause passes.
func (l *learner) search(leaf sql.Node, where *ast.Where) *search {
	if !isLeaf(leaf) {
		return nil
	}
	for len(leaf.Children()) > 0 {
		leaf = leaf.Children()[0]
	}
	l.table = tableOf(leaf)
	if _, _, _, ok := l.table.Stored(); !ok || !strings.EqualFold(l.table.def.Name, l.name) {
		return nil
	}
	s := &search{index: storage.Primary, columns: l.table.storedColumns(), parts: l.table.keyOrdinals}
	if access, ok := leaf.(*plan.IndexedTableAccess); ok {
		lookup, _, err := access.GetLookup(l.ctx, nil)
		x, own := lookup.Index.(*index)
		if err != nil || !own || !access.IsStatic() || x.prefixes != nil {
			return nil
		}
		s.index, s.reverse, s.parts = x.stored, lookup.IsReverse, x.columns
	} else if len(l.table.indexes) > 0 && l.table.indexes[0].stored == storage.Primary && l.table.indexes[0].prefixes != nil {
		s.parts = nil
	}
	if where != nil && !l.conditions(s, where.Expr) {
		return nil
	}
	s.arrange()
	return s
}

var comparisons = map[string]comparison{
	ast.EqualStr: equals, ast.InStr: equals, ast.NotEqualStr: below | above,
	ast.LessThanStr: below, ast.LessEqualStr: below | equals, ast.GreaterThanStr: above, ast.GreaterEqualStr: above | equals,
}

func (l *learner) conditions(s *search, e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.conditions(s, e.Expr)
	case *ast.AndExpr:
		return l.conditions(s, e.Left) && l.conditions(s, e.Right)
	case *ast.RangeCond:
		return e.Operator == ast.BetweenStr && l.condition(s, e.Left, above|equals, e.From) && l.condition(s, e.Left, below|equals, e.To)
	case *ast.IsExpr:
		return e.Operator == ast.IsNullStr && l.condition(s, e.Expr, isNull) ||
			e.Operator == ast.IsNotNullStr && l.condition(s, e.Expr, below|equals|above)
	case *ast.ComparisonExpr:
		holds, known := comparisons[e.Operator]
		if list, ok := e.Right.(ast.ValTuple); ok && e.Operator == ast.InStr {
			return l.condition(s, e.Left, holds, list...)
		}
		return known && l.condition(s, e.Left, holds, e.Right)
	}
	return false
}

func (l *learner) condition(s *search, left ast.Expr, holds comparison, values ...ast.Expr) bool {
	c := condition{column: l.column(left), holds: holds, first: l.next(), count: len(values)}
	for _, value := range values {
		if !l.take(value) {
			return false
		}
	}
	s.conditions = append(s.conditions, c)
	return c.column >= 0 && (len(values) == 0 || isSearchable(l.table.schema[c.column].Type, holds))
}

// column returns the position of the stored column that e names, or -1.
func (l *learner) column(e ast.Expr) int {
	name, ok := e.(*ast.ColName)
	if !ok {
		return -1
	}
	position := l.table.schema.IndexOfColName(name.Name.String())
	if position < 0 || l.table.positions[position] != position {
		return -1
	}
	return position
}
