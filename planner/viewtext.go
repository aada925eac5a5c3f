package planner

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
)

// viewStatement returns the statement that makes a view under a name, in whichever database is current.
func (e *Engine) viewStatement(ctx *sql.Context, view *catalog.View, name string) (string, error) {
	parsed, err := e.parser.First(ctx, view.Create, false, sql.NewSqlModeFromString(view.SQLMode).ParserOptions())
	if err != nil {
		return "", err
	}
	spec, security, columns := parsed.Statement.(*ast.DDL).ViewSpec, "", ""
	if spec.Security != "" || spec.Definer != "" {
		security = "SQL SECURITY " + strings.ToUpper(cmp.Or(spec.Security, "definer")) + " "
	}
	if len(spec.Columns) > 0 {
		columns = " " + ast.String(spec.Columns)
	}
	return fmt.Sprintf("CREATE %s%sVIEW %s%s AS %s", definerClause(spec.Definer), security, quoteName(name), columns, view.Select), nil
}

// showCreateView answers SHOW CREATE for a view of today, or gives nil. go-mysql-server leaves out
// the definer, the security and the columns, so that a dump would bring back another view.
func (e *Engine) showCreateView(ctx *sql.Context) (sql.RowIter, error) {
	st := statementOf(ctx)
	show, ok := st.ast.(*ast.Show)
	if !ok || show.ShowTablesOpt != nil && show.ShowTablesOpt.AsOf != nil {
		return nil, nil
	}
	cat, db := st.listing(), database{cmp.Or(show.Table.DbQualifier.String(), ctx.GetCurrentDatabase())}
	view := cat.View(db.idIn(cat), show.Table.Name.String())
	if view == nil {
		return nil, nil
	}
	text, err := e.viewStatement(ctx, view, view.Name)
	if err != nil {
		return nil, err
	}
	return sql.RowsToRowIter(sql.Row{view.Name, text, defaultCollation.CharacterSet().Name(), defaultCollation.Name()}), nil
}
