package planner

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/information_schema"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// This file keeps information_schema from taking quadratic time with many tables.

func init() {
	stock := information_schema.NewColumnsTable
	information_schema.NewColumnsTable = func() *information_schema.ColumnsTable {
		table := stock()
		table.RowIter = inPortions(table.RowIter)
		return table
	}
}

// portion is the only tables that a statement lists for now. The one with no database has the views instead.
type portion struct {
	database string
	tables   []string
}

type columnLister func(*sql.Context, sql.Catalog, sql.Schema) (sql.RowIter, error)

// inPortions describes a few tables at a time, since list searches all the columns that it is given for each table's.
func inPortions(list columnLister) columnLister {
	const size = 200
	return func(ctx *sql.Context, cat sql.Catalog, columns sql.Schema) (sql.RowIter, error) {
		if len(columns) < 10*size {
			return list(ctx, cat, columns)
		}
		st := statementOf(ctx)
		defer func() { st.portion = nil }()
		var all []sql.Row
		for last := false; !last; {
			p, n := &portion{}, 0
			for last = len(columns) == 0; n < len(columns) && columns[n].DatabaseSource == columns[0].DatabaseSource; n++ {
				if n > 0 && columns[n].Source == columns[n-1].Source {
					continue
				} else if len(p.tables) == size {
					break
				}
				p.database, p.tables = columns[n].DatabaseSource, append(p.tables, columns[n].Source)
			}
			st.portion = p
			rows, err := list(ctx, cat, columns[:n])
			if err != nil {
				return nil, err
			}
			some, err := sql.RowIterToRows(ctx, rows)
			if err != nil {
				return nil, err
			}
			all, columns = append(all, some...), columns[n:]
		}
		return sql.RowsToRowIter(all...), nil
	}
}

// tablesToList returns the names of a database's tables, or of those that the statement can have a use for.
func (st *statement) tablesToList(d database) []string {
	cat := st.listing()
	name, one := st.soughtTable()
	switch p := st.portion; {
	case p != nil && p.database == d.name:
		return p.tables
	case p != nil:
	case !one:
		return d.tableNames(cat)
	case cat.Table(d.idIn(cat), name) != nil:
		return []string{cat.Table(d.idIn(cat), name).Name}
	}
	return nil
}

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
