package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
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

// settleViewText fixes a new view's columns, so that a column added to its table later does not show through a *.
func settleViewText(ctx *sql.Context, n *plan.CreateView, spec *ast.ViewSpec) {
	query := strings.TrimSpace(n.Definition.TextDefinition)
	at := strings.LastIndex(n.CreateViewString, query)
	if at < 0 {
		return
	}
	if cut := strings.LastIndexAny(query, " \t\r\n)`'") + 1; strings.EqualFold(query[cut:], "with") {
		query = strings.TrimSpace(query[:cut]) // vitess takes in the first word of WITH CHECK OPTION, which means nothing to a view that cannot be written.
	}
	settled := query
	if hasStar(spec.ViewExpr) {
		var names []string
		for _, column := range n.Definition.Child.Schema(ctx) {
			names = append(names, quoteName(column.Name))
		}
		list := strings.Join(names, ", ")
		if before, after, _ := strings.Cut(query, "*"); strings.EqualFold(strings.TrimSpace(before), "select") && isStarOfOneTable(spec.ViewExpr) {
			settled = "SELECT " + list + " " + strings.TrimSpace(after)
		} else {
			settled = "SELECT " + list + " FROM (" + query + "\n) AS " + quoteName(n.Name)
		}
	}
	n.Definition.TextDefinition, n.CreateViewString = settled, n.CreateViewString[:at]+settled
}

func hasStar(query ast.SelectStatement) bool {
	switch query := query.(type) {
	case *ast.SetOp:
		return hasStar(query.Left)
	case *ast.ParenSelect:
		return hasStar(query.Select)
	case *ast.Select:
		return slices.ContainsFunc(query.SelectExprs, func(e ast.SelectExpr) bool {
			_, star := e.(*ast.StarExpr)
			return star
		})
	}
	return false
}

func isStarOfOneTable(query ast.SelectStatement) bool {
	plain, ok := query.(*ast.Select)
	if !ok || len(plain.SelectExprs) != 1 || len(plain.From) != 1 {
		return false
	}
	_, ok = plain.From[0].(*ast.AliasedTableExpr)
	return ok
}
