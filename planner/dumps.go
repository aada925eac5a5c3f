package planner

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/planner/system"
)

// This file holds what mysqldump needs in order to write a dump that is whole, and that loads.

// mysqlDatabase must be there, or mysqldump --all-databases writes nothing and reports success. Its tables are the
// two logs that mariadb-dump insists on. They are empty, as Ebb logs no statements.
type mysqlDatabase struct{}

var _ sql.Database = mysqlDatabase{}

var logTables = []string{"general_log", "slow_log"}

func (mysqlDatabase) Name() string { return "mysql" }

// isNamed hides the database from SHOW DATABASES, which looks it up by name, unless the user may see it.
func (d mysqlDatabase) isNamed(ctx *sql.Context, name string) bool {
	return strings.EqualFold(name, d.Name()) && grants.Acting(ctx) != nil && listed(ctx, grants.Object{Database: name})
}

func (mysqlDatabase) GetTableNames(*sql.Context) ([]string, error) {
	return slices.Clone(logTables), nil
}

func (d mysqlDatabase) GetTableInsensitive(_ *sql.Context, name string) (sql.Table, bool, error) {
	if name = strings.ToLower(name); !slices.Contains(logTables, name) {
		return nil, false, nil
	}
	schema := sql.Schema{{Name: "event_time", Type: types.DatetimeMaxPrecision, Source: name, DatabaseSource: d.Name()}}
	return system.NewTable(schema, func(system.Reading, func(sql.Row) bool) error { return nil }), true, nil
}

// dropGeneratedValues does as MariaDB does outside strict mode, because mariadb-dump writes generated columns' values.
func (st *statement) dropGeneratedValues(ctx *sql.Context) {
	insert, ok := st.ast.(*ast.Insert)
	if !ok || len(insert.Columns) > 0 {
		return
	}
	values, _ := insert.Rows.(*ast.AliasedValues)
	def, _ := st.findTable(databaseOf(ctx, insert.Table), insert.Table.Name.String())
	if values == nil || def == nil {
		return
	}
	for i, column := range def.Columns {
		if column.Generated == "" || column.Hidden || sql.LoadSqlMode(ctx).Strict() {
			continue
		}
		ctx.Warn(1906, "The values given for the generated column %s were ignored", column.Name)
		for _, row := range values.Values {
			if i < len(row) {
				row[i] = &ast.Default{}
			}
		}
	}
}

// formatter writes the parts of SHOW CREATE TABLE.
type formatter struct{ sql.SchemaFormatter }

// GenerateCreateTableColumnDefinition names the default of an ENUM or a SET, which it is given as a number.
func (f formatter) GenerateCreateTableColumnDefinition(column *sql.Column, byDefault, onUpdate string, collation sql.CollationID) string {
	if n, err := strconv.ParseUint(strings.Trim(byDefault, "'"), 10, 64); err == nil {
		switch t := column.Type.(type) {
		case sql.EnumType:
			member, _ := t.At(int(n))
			byDefault = "'" + escapeText(member) + "'"
		case sql.SetType:
			members, _ := t.BitsToString(n)
			byDefault = "'" + escapeText(members) + "'"
		}
	}
	return f.SchemaFormatter.GenerateCreateTableColumnDefinition(column, byDefault, onUpdate, collation)
}

func (f formatter) GenerateCreateTableIndexDefinition(unique, spatial, fullText, vector bool, name string, columns []string, comment string) (string, bool) {
	return f.SchemaFormatter.GenerateCreateTableIndexDefinition(unique, spatial, fullText, vector, name, columns, escapeText(comment))
}

func escapeText(s string) string { return sql.EscapeSpecialCharactersInComment(s) }

// showTableStatus adds the views, which go-mysql-server leaves out.
func (e *Engine) showTableStatus(ctx *sql.Context, node *plan.ShowTableStatus) (sql.RowIter, error) {
	tables, err := e.stock.Build(ctx, node, nil)
	if err != nil {
		return nil, err
	}
	rows, err := sql.RowIterToRows(ctx, tables)
	if err != nil {
		return nil, err
	}
	views, err := database{node.Database().Name()}.AllViews(ctx)
	for _, view := range views {
		row := make(sql.Row, len(node.Schema(ctx)))
		row[0], row[len(row)-1] = view.Name, "VIEW"
		rows = append(rows, row)
	}
	return sql.RowsToRowIter(rows...), err
}
