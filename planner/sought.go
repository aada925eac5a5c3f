package planner

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// byTable are the tables of information_schema in which each row comes from the table that table_name names.
var byTable = []string{"tables", "columns", "statistics", "key_column_usage", "table_constraints", "partitions"}

// soughtTable returns the one table that a query of information_schema asks about. Tools ask so for each table in turn,
// and go-mysql-server would describe them all each time.
func (st *statement) soughtTable() (name string, _ bool) {
	query, ok := st.ast.(*ast.Select)
	if !ok || query.Where == nil || query.With != nil || len(query.From) != 1 {
		return "", false
	}
	from, _ := query.From[0].(*ast.AliasedTableExpr)
	if from == nil {
		return "", false
	}
	source, _ := from.Expr.(ast.TableName)
	if !strings.EqualFold(source.DbQualifier.String(), sql.InformationSchemaDatabaseName) || !slices.Contains(byTable, strings.ToLower(source.Name.String())) ||
		strings.Count(strings.ToLower(st.text), "select") != 1 {
		return "", false
	}
	return st.requiredName(query.Where.Expr)
}

// requiredName finds table_name = 'name' among the terms of a conjunction.
func (st *statement) requiredName(condition ast.Expr) (string, bool) {
	switch e := condition.(type) {
	case *ast.ParenExpr:
		return st.requiredName(e.Expr)
	case *ast.AndExpr:
		if name, ok := st.requiredName(e.Left); ok {
			return name, true
		}
		return st.requiredName(e.Right)
	case *ast.ComparisonExpr:
		column, _ := e.Left.(*ast.ColName)
		value, _ := e.Right.(*ast.SQLVal)
		if column == nil || value == nil || e.Operator != ast.EqualStr || !column.Name.EqualString("table_name") {
			break
		}
		if argument, ok := st.bindings[strings.TrimPrefix(string(value.Val), ":")].(*expression.Literal); ok && value.Type == ast.ValArg {
			name, ok := argument.Value().(string)
			return name, ok
		}
		return string(value.Val), value.Type == ast.StrVal
	}
	return "", false
}
