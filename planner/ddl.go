package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
)

// tablelessFullText takes the place of sql.IndexConstraint_Fulltext once a definition has been
// checked, so that go-mysql-server makes no tables of words for it.
const tablelessFullText sql.IndexConstraint = 100

// runsAsBound reports whether a statement skips the analyzer, whose checks of these would go
// through every table or trigger.
func runsAsBound(stmt ast.Statement, bound sql.Node) bool {
	switch bound.(type) {
	case *plan.DropTable, *plan.Truncate, *plan.RenameTable, *plan.CreateTrigger, *ownNode:
		return true
	}
	ddl, ok := stmt.(*ast.DDL)
	return ok && ddl.OptLike != nil
}

// define runs one of MySQL's statements that change definitions.
func (st *statement) define(ctx *sql.Context, node sql.Node) (ok types.OkResult, err error) {
	if copier, isCopier := node.(*plan.TableCopier); isCopier {
		if c := parser.ClausesOf(st.ast); c != nil && c.Streaming != nil {
			return ok, st.createStream(ctx, copier.Destination.(*plan.CreateTable), c)
		}
		return st.createFromQuery(ctx, copier)
	}
	if c := parser.ClausesOf(st.ast); c != nil && c.LocalFile != "" {
		return st.createFromFile(ctx, node, c.LocalFile)
	}
	if asksForEncryption(st.ast) {
		return ok, errUnsupported("ENCRYPTION for a database")
	}
	if hasWords(st.text, "invisible") {
		ctx.Warn(mysql.ERNotSupportedYet, "INVISIBLE has no effect in Ebb")
	}
	st.phase = drafting
	if ok, err = st.draftNode(ctx, node); err == nil {
		err = st.settleDrafts(ctx)
	}
	_, alters := st.ast.(*ast.AlterTable)
	for _, rename := range renamesOf(st.ast) {
		for i := 0; i < len(rename.FromTables) && err == nil; i++ {
			err = st.rename(ctx, rename.FromTables[i], rename.ToTables[i], alters)
		}
	}
	return ok, err
}

func asksForEncryption(stmt ast.Statement) bool {
	ddl, ok := stmt.(*ast.DBDDL)
	return ok && slices.ContainsFunc(ddl.CharsetCollate, func(option *ast.CharsetAndCollate) bool {
		return strings.EqualFold(option.Type, "encryption") && !strings.EqualFold(option.Value, "n")
	})
}

func (st *statement) draftNode(ctx *sql.Context, node sql.Node) (ok types.OkResult, err error) {
	switch n := node.(type) {
	case *plan.Block:
		for i := 0; i < len(n.Children()) && err == nil; i++ {
			_, err = st.draftNode(ctx, n.Children()[i])
		}
		return ok, err
	case *plan.RenameTable:
		return ok, nil
	case *plan.DropTable:
		return ok, st.dropTables(ctx, n.Tables)
	case *plan.Truncate:
		return st.truncate(ctx, n.Child)
	case *plan.CreateTable:
		_, err = st.createTable(ctx, n)
		return ok, err
	case *plan.CreateView:
		settleViewText(ctx, n, st.ast.(*ast.DDL).ViewSpec)
	case *plan.AlterIndex:
		if n.Constraint == sql.IndexConstraint_Fulltext {
			n.Constraint = tablelessFullText
		}
		if n.Action == plan.IndexAction_DisableEnableKeys {
			return ok, nil // InnoDB ignores it too.
		}
	// go-mysql-server holds a mutex of the whole server around these, so any waiting comes first.
	case *plan.CreateDB:
		err = st.lock(ctx, n.DbName)
	case *plan.CreateSchema:
		return st.draftNode(ctx, &plan.CreateDB{Catalog: n.Catalog, DbName: n.DbName, IfNotExists: n.IfNotExists, Collation: n.Collation})
	case *plan.DropDB:
		err = st.lockContents(ctx, n.DbName)
	case *plan.DropSchema:
		return st.draftNode(ctx, &plan.DropDB{Catalog: n.Catalog, DbName: n.DbName, IfExists: n.IfExists})
	}
	if err != nil {
		return ok, err
	}
	return st.runStock(ctx, node)
}

// runStock lets go-mysql-server execute a node that returns no rows.
func (st *statement) runStock(ctx *sql.Context, node sql.Node) (ok types.OkResult, err error) {
	iter, err := st.session.engine.stock.Build(ctx, node, nil)
	if err != nil {
		return ok, err
	}
	rows, err := sql.RowIterToRows(ctx, iter)
	if len(rows) > 0 && types.IsOkResult(rows[0]) {
		ok = types.GetOkResult(rows[0])
	}
	return ok, err
}

// createTable drafts a table. It returns nil if IF NOT EXISTS found one.
func (st *statement) createTable(ctx *sql.Context, n *plan.CreateTable) (*draft, error) {
	ddl, database := st.ast.(*ast.DDL), n.Database().Name()
	if _, ours := n.Database().(sql.TableCreator); !ours {
		if _, exists, err := n.Database().GetTableInsensitive(ctx, n.Name()); exists && n.IfNotExists() {
			return nil, err
		}
		return nil, sql.ErrCreateTableNotSupported.New(database)
	}
	var err error
	if ddl.OptLike != nil {
		err = st.draftLike(ctx, database, ddl)
	} else {
		for _, x := range n.Indexes() {
			if x.IsFullText() {
				x.Constraint = tablelessFullText
			}
		}
		_, err = st.runStock(ctx, n)
	}
	if len(st.drafts) == 0 && n.IfNotExists() && (err == nil || sql.ErrTableAlreadyExists.Is(err)) {
		note(ctx, mysql.ERTableExists, "Table '%s' already exists", n.Name())
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	d := st.drafts[0]
	if err := st.addExpressionIndexes(ctx, ddl); err != nil {
		return nil, err
	}
	if clauses := parser.ClausesOf(ddl); clauses != nil {
		for _, clause := range clauses.Ignored {
			ctx.Warn(mysql.ERNotSupportedYet, "%s has no effect in Ebb", clause)
		}
	}
	return d, d.change(func() (err error) {
		if err := st.applyCreateClauses(ctx, d, parser.ClausesOf(ddl)); err != nil {
			return err
		}
		if comment, ok := n.TableOpts["comment"].(string); ok {
			d.def.Comment = comment
		}
		if i := slices.IndexFunc(n.Indexes(), (*sql.IndexDef).IsPrimary); i >= 0 && ddl.OptLike == nil {
			d.def.PrimaryKey, err = keyParts(d.def, n.Indexes()[i].Columns)
		}
		return err
	})
}

func note(ctx *sql.Context, code int, format string, args ...any) {
	ctx.Session.Warn(&sql.Warning{Level: "Note", Code: code, Message: fmt.Sprintf(format, args...)})
}

// databaseOf returns the database that a name is in.
func databaseOf(ctx *sql.Context, name ast.TableName) string {
	return cmp.Or(name.DbQualifier.String(), ctx.GetCurrentDatabase())
}

// draftLike copies columns, indexes and checks. Like foreign keys and triggers, a deletion policy
// stays with its table.
func (st *statement) draftLike(ctx *sql.Context, database string, ddl *ast.DDL) error {
	like := ddl.OptLike.LikeTables[0]
	if len(ddl.OptLike.LikeTables) > 1 || ddl.TableSpec != nil {
		return errUnsupported("CREATE TABLE … LIKE with more than one table's columns")
	}
	source, _ := st.findTable(databaseOf(ctx, like), like.Name.String())
	if source == nil {
		return sql.ErrTableNotFound.New(like.Name.String())
	}
	d, err := st.draftNew(ctx, database, ddl.Table.Name.String())
	if err != nil {
		return err
	}
	return d.change(func() error {
		def, ids := d.def, map[catalog.ColumnID]catalog.ColumnID{}
		def.Collation, def.Comment = source.Collation, source.Comment
		for _, column := range source.Columns {
			def.Used.Column++
			ids[column.ID], column.ID = def.Used.Column, def.Used.Column
			def.Columns = append(def.Columns, column)
		}
		renumbered := func(parts []catalog.KeyPart) []catalog.KeyPart {
			parts = slices.Clone(parts)
			for i := range parts {
				parts[i].Column = ids[parts[i].Column]
			}
			return parts
		}
		def.PrimaryKey = renumbered(source.PrimaryKey)
		for _, x := range source.Indexes {
			x.Parts = renumbered(x.Parts)
			def.Indexes = append(def.Indexes, x)
		}
		for _, check := range source.Checks {
			check.Name = nextCheckName(def)
			def.Checks = append(def.Checks, check)
		}
		return nil
	})
}

// createFromQuery runs CREATE TABLE … SELECT.
func (st *statement) createFromQuery(ctx *sql.Context, copier *plan.TableCopier) (ok types.OkResult, err error) {
	if err := st.openViews(ctx, copier.Source); err != nil {
		return ok, err
	}
	st.phase = drafting
	create := copier.Destination.(*plan.CreateTable)
	d, err := st.createTable(ctx, create)
	if d == nil || err != nil {
		return ok, err
	}
	if spec := st.ast.(*ast.DDL).TableSpec; spec != nil {
		d.applyOptions(spec.TableOpts)
	}
	if err := st.settleDrafts(ctx); err != nil {
		return ok, err
	}
	source, err := st.forRowEngine(ctx, copier.Source)
	if err != nil {
		return ok, err
	}
	rows, err := st.session.engine.analyzer.ExecBuilder.Build(ctx, source, nil)
	if err != nil {
		return ok, err
	}
	ok.RowsAffected, err = st.fill(ctx, d, copier.Source.Schema(ctx), rows)
	if err != nil && d.temporary {
		st.session.dropTemporary(nameOf(d.database, d.def.Name))
	}
	return ok, err
}

func (st *statement) truncate(ctx *sql.Context, node sql.Node) (ok types.OkResult, err error) {
	t := tableOf(node)
	if t == nil {
		return ok, plan.ErrTruncateNotSupported.New()
	} else if t.def.Stream != nil {
		return ok, errStreamWrites(t.def.Name)
	}
	d, err := st.draftOf(ctx, t.def, t.database)
	if err != nil {
		return ok, err
	}
	if key := st.blockingKey(ctx, t.def, nil); key != nil {
		return ok, sql.ErrTruncateReferencedFromForeignKey.New(t.def.Name, key.Name, key.Table)
	}
	w, err := st.session.tx.Write(ctx, t.stored)
	if err != nil {
		return ok, err
	}
	d.operation, d.autoIncrement = "TRUNCATE", 1
	_, err = w.Truncate(ctx)
	return ok, err
}
