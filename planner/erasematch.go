package planner

import (
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/planner/system"
	"github.com/ebbdb/ebb/storage"
)

// match adds the ids of a table's rows of which any stored version meets the condition. Each version
// is tested with the columns that it had, so that one from before a column was added is not taken for
// NULL. It returns false, and sets unknown, if the table never had the columns that the condition names.
func (e *erasure) match(ctx *sql.Context, def *catalog.Table, ids *roaring64.Bitmap, unknown *error) (fits bool, _ error) {
	versions := slices.CompactFunc(slices.Clone(e.catalog.Versions(def.ID)), func(a, b catalog.Object) bool {
		was, is := a.(*catalog.Table), b.(*catalog.Table)
		return was.Stored.Layout == is.Stored.Layout && slices.Equal(was.Columns, is.Columns)
	})
	for i, version := range versions {
		r := reading{when: stillStored, from: version.Head().Changed, to: e.session.engine.store.Latest()}
		if i+1 < len(versions) {
			r.to = versions[i+1].Head().Changed - 1
		}
		then := version.(*catalog.Table).Clone()
		for i, column := range then.Stored.Columns {
			if !e.stored(def).KeepsColumn(then.Stored.Layout, column.ID) {
				then.Columns[i].Name = hiddenName(then.Columns[i].Name) // Its values are erased, not NULL.
			}
		}
		// A column may go by the name that it had then, or by the one that it has now.
		namings := []*catalog.Table{then}
		if renamed := withNamesOf(then, def); renamed != nil {
			namings = []*catalog.Table{renamed, then}
		}
		var err error
		for _, named := range namings {
			if err = e.matchVersions(ctx, named, e.stmt.Where.AST, r, ids); !isUnknownColumn(err) {
				break
			}
			*unknown = err
		}
		if fits = fits || err == nil; isUnknownColumn(err) {
			// The tests of the columns that it did have still count.
			for i := 0; i < len(namings) && (err == nil || isUnknownColumn(err)); i++ {
				err = e.matchVersions(ctx, namings[i], onColumnsOf(namings[i], e.stmt.Where.AST), r, ids)
			}
		}
		if err != nil && !isUnknownColumn(err) {
			return false, err
		}
	}
	return fits, nil
}

func isUnknownColumn(err error) bool {
	return err != nil && MySQLError(err).Num == mysql.ERBadFieldError
}

// onColumnsOf returns a condition in which each test of a column that a table lacks is unknown.
func onColumnsOf(def *catalog.Table, condition ast.Expr) ast.Expr {
	switch c := condition.(type) {
	case *ast.AndExpr:
		return &ast.AndExpr{Left: onColumnsOf(def, c.Left), Right: onColumnsOf(def, c.Right)}
	case *ast.OrExpr:
		return &ast.OrExpr{Left: onColumnsOf(def, c.Left), Right: onColumnsOf(def, c.Right)}
	case *ast.NotExpr:
		return &ast.NotExpr{Expr: onColumnsOf(def, c.Expr)}
	case *ast.ParenExpr:
		return &ast.ParenExpr{Expr: onColumnsOf(def, c.Expr)}
	}
	lacks := false
	parser.Walk(&condition, func(node any) bool {
		column, ok := node.(*ast.ColName)
		lacks = lacks || ok && !strings.HasPrefix(column.Name.String(), "@") && def.Find(column.Name.String()) < 0
		_, subquery := node.(*ast.Subquery)
		return !subquery
	})
	if lacks {
		return &ast.NullVal{}
	}
	return condition
}

// withNamesOf returns a definition with a later one's names for its columns, or nil if they are the same.
func withNamesOf(then, now *catalog.Table) *catalog.Table {
	renamed := then.Clone()
	for i, column := range renamed.Columns {
		if at := now.Position(column.ID); at >= 0 {
			renamed.Columns[i].Name = now.Columns[at].Name
		} else if taken := now.Find(column.Name); taken >= 0 && then.Position(now.Columns[taken].ID) >= 0 {
			renamed.Columns[i].Name = hiddenName(column.Name)
		}
	}
	if slices.EqualFunc(renamed.Columns, then.Columns, func(a, b catalog.Column) bool { return strings.EqualFold(a.Name, b.Name) }) {
		return nil
	}
	return renamed
}

// matchVersions runs SELECT row id … WHERE condition on the versions within a reading.
func (e *erasure) matchVersions(ctx *sql.Context, def *catalog.Table, condition ast.Expr, r reading, ids *roaring64.Bitmap) error {
	plain := def.Clone()
	plain.Name, plain.PrimaryKey, plain.Indexes = hiddenName("versions"), nil, nil
	sh, err := newShape(plain, system.Name, false)
	if err != nil {
		return err
	}
	id := &sql.Column{Name: hiddenName("row_id"), Source: plain.Name, DatabaseSource: system.Name, Type: system.Number}
	idCodec, err := codec.For(id.Type)
	if err != nil {
		return err
	}
	sh.schema, sh.codecs, sh.positions = append(sh.schema, id), append(sh.codecs, idCodec), append(sh.positions, storage.RowID)
	query := &ast.Select{
		SelectExprs: ast.SelectExprs{&ast.AliasedExpr{Expr: ast.NewColName(id.Name)}},
		From: ast.TableExprs{&ast.AliasedTableExpr{
			Expr: ast.TableName{DbQualifier: ast.NewTableIdent(system.Name), Name: ast.NewTableIdent(plain.Name)},
			As:   ast.NewTableIdent(e.stmt.Table.Name),
		}},
		Where: ast.NewWhere(ast.WhereStr, condition),
	}
	versions := &table{access: &access{shape: sh, stored: e.stored(def), reading: r, resolvedIn: e.statement}}
	_, err = e.session.run(ctx, request{ast: query, bindings: e.bindings, extra: versions, checked: true}, eachRow(func(row sql.Row) error {
		ids.Add(uint64(row[0].(int64)))
		return nil
	}))
	return err
}

// eachRow is a Sink that has no use for the columns.
type eachRow func(sql.Row) error

func (eachRow) Columns(*sql.Context, sql.Schema) error  { return nil }
func (f eachRow) Row(_ *sql.Context, row sql.Row) error { return f(row) }
