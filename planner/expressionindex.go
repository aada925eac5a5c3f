package planner

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// go-mysql-server takes an index on an expression only for a table that exists, so CREATE TABLE adds those last.

func isOnExpression(x *ast.IndexDefinition) bool {
	return slices.ContainsFunc(x.Fields, func(f *ast.IndexField) bool { return f.Expression != nil })
}

// withoutExpressionIndexes leaves the statement itself as it is.
func withoutExpressionIndexes(stmt ast.Statement) ast.Statement {
	ddl, ok := stmt.(*ast.DDL)
	if !ok || ddl.Action != ast.CreateStr || ddl.TableSpec == nil || !slices.ContainsFunc(ddl.TableSpec.Indexes, isOnExpression) {
		return stmt
	}
	ddl = new(*ddl)
	ddl.TableSpec = new(*ddl.TableSpec)
	ddl.TableSpec.Indexes = slices.DeleteFunc(slices.Clone(ddl.TableSpec.Indexes), isOnExpression)
	return ddl
}

func (st *statement) addExpressionIndexes(ctx *sql.Context, ddl *ast.DDL) error {
	if ddl.TableSpec == nil {
		return nil
	}
	for _, x := range ddl.TableSpec.Indexes {
		if !isOnExpression(x) {
			continue
		}
		if x.Info.Primary || x.Info.Fulltext || x.Info.Spatial {
			return errUnsupported("an expression in this kind of key")
		}
		spec := &ast.IndexSpec{Action: ast.CreateStr, ToName: x.Info.Name, Fields: x.Fields, Options: x.Options}
		if x.Info.Unique {
			spec.Type = ast.UniqueStr
		}
		alter := &ast.AlterTable{Table: ddl.Table, Statements: []*ast.DDL{{Action: ast.AlterStr, Table: ddl.Table, IndexSpec: spec}}}
		e := st.session.engine
		node, flags, err := e.binder(ctx).BindOnly(alter, st.text, nil)
		if err == nil {
			node, err = e.analyzer.Analyze(ctx, node, nil, flags)
		}
		if err == nil {
			_, err = st.draftNode(ctx, node)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
