package planner

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
)

// periodColumns are the columns that a range of versions adds.
var periodColumns = []struct {
	name     string
	position int
}{{"row_start", storage.RowStart}, {"row_end", storage.RowEnd}}

// hiddenName is how a period column is called in the plan. go-mysql-server leaves out of * a
// column whose name holds this mark, and refuses to read one only if the name begins with it.
func hiddenName(name string) string { return strings.ToLower(name) + sql.HiddenSystemColumnPrefix }

// revealPeriod points a query's mentions of row_start and row_end at the hidden columns of the
// ranges of versions in its FROM clause.
func revealPeriod(query *ast.Select) {
	ranges := map[string]bool{}
	parser.Walk(&query.From, func(node any) bool {
		from, ok := node.(*ast.AliasedTableExpr)
		if ok && isRange(from.AsOf) {
			name := from.As
			if table, ok := from.Expr.(ast.TableName); ok && name.IsEmpty() {
				name = table.Name
			}
			ranges[strings.ToLower(name.String())] = true
		}
		return !ok
	})
	if len(ranges) == 0 {
		return
	}
	aliased := map[string]bool{}
	for _, item := range query.SelectExprs {
		if item, ok := item.(*ast.AliasedExpr); ok {
			aliased[item.As.Lowered()] = true
			if column, ok := item.Expr.(*ast.ColName); ok && item.As.IsEmpty() && isPeriod(column) {
				item.As = column.Name
			}
		}
	}
	// An unqualified name is left alone in a subquery, and where it may mean an alias.
	var reveal func(root any, unqualified func(string) bool)
	reveal = func(root any, unqualified func(string) bool) {
		parser.Walk(root, func(node any) bool {
			switch n := node.(type) {
			case *ast.Subquery:
				reveal(&n.Select, func(string) bool { return false })
				return false
			case *ast.ColName:
				if isPeriod(n) && (n.Qualifier.IsEmpty() && unqualified(n.Name.Lowered()) || ranges[strings.ToLower(n.Qualifier.Name.String())]) {
					n.Name = ast.NewColIdent(hiddenName(n.Name.String()))
				}
			}
			return true
		})
	}
	reveal(&[]any{query.SelectExprs, query.From, query.Where, query.Window}, func(string) bool { return true })
	reveal(&[]any{query.GroupBy, query.Having, query.OrderBy}, func(name string) bool { return !aliased[name] })
}

func isPeriod(column *ast.ColName) bool {
	return column.Name.EqualString(periodColumns[0].name) || column.Name.EqualString(periodColumns[1].name)
}

func isRange(clause *ast.AsOf) bool {
	if clause == nil {
		return false
	}
	marker, ok := clause.Time.(*ast.FuncExpr)
	if !ok || !marker.Name.EqualString(parser.Marker) {
		return false
	}
	kind := strings.Trim(ast.String(marker.Exprs[0]), "'")
	return kind == parser.AllTime || kind == parser.Between || kind == parser.FromTo
}

// layoutsBetween returns the last definition of each layout that a table had from one time to another.
func layoutsBetween(now catalog.Snapshot, id catalog.ID, from, to storage.Time) map[uint32]*catalog.Table {
	layouts, versions := map[uint32]*catalog.Table{}, now.Versions(id)
	for i, version := range versions {
		if version := version.(*catalog.Table); version.Changed <= to && (i == len(versions)-1 || versions[i+1].Head().Changed > from) {
			layouts[version.Stored.Layout] = version
		}
	}
	return layouts
}

// spanVersions shapes an access to a range of versions. It has today's columns, no unique key, and
// the period columns, unless the table has its own of those names.
func (a *access) spanVersions(now catalog.Snapshot, def *catalog.Table, database, name string) error {
	layouts := layoutsBetween(now, def.ID, a.reading.from, storage.Forever)
	delete(layouts, def.Stored.Layout)
	for _, earlier := range layouts {
		sh, err := newShape(earlier, database, false)
		if err != nil {
			return err
		}
		a.earlier = append(a.earlier, sh)
	}
	def = def.Clone()
	def.Name = name
	sh, err := newShape(def, database, false)
	if err != nil {
		return err
	}
	a.shape, sh.keyOrdinals = sh, nil
	for _, column := range sh.schema {
		column.PrimaryKey, column.Nullable = false, column.Nullable || len(a.earlier) > 0
	}
	for _, x := range sh.indexes {
		x.def.Unique, x.def.Name = false, x.def.Name+" of versions"
	}
	if len(a.earlier) > 0 {
		sh.indexes = nil
	}
	timestamp, err := codec.For(types.TimestampMaxPrecision)
	for _, period := range periodColumns {
		position, c := period.position, timestamp
		if own := def.Find(period.name); own >= 0 {
			position, c = own, sh.codecs[own]
		}
		sh.positions, sh.codecs = append(sh.positions, position), append(sh.codecs, c)
		sh.schema = append(sh.schema, &sql.Column{Name: hiddenName(period.name), Source: name, DatabaseSource: database, Type: c.SQL, Nullable: true})
	}
	return err
}

// layoutsIter goes on from the table's present layout to its earlier ones. A column that did not
// exist then, or whose value does not fit today's type, is NULL.
type layoutsIter struct {
	*rowIter
	remaining []*shape
	shape     *shape // nil while the present layout is read
	// sources has, for each column of the result, its position in shape; missing if it has none.
	sources []int
}

const missing = -100

func (t *table) withEarlierLayouts(rows *rowIter) sql.RowIter {
	return &layoutsIter{rowIter: rows, remaining: t.earlier}
}

func (l *layoutsIter) Next(ctx *sql.Context) (sql.Row, error) {
	for {
		row, err := l.nextOfLayout(ctx)
		if !errors.Is(err, io.EOF) || len(l.remaining) == 0 {
			return row, err
		}
		if err := l.openNext(ctx); err != nil {
			return nil, err
		}
	}
}

func (l *layoutsIter) openNext(ctx *sql.Context) error {
	t := l.table
	l.shape, l.remaining = l.remaining[0], l.remaining[1:]
	l.sources = slices.Clone(t.storedColumns())
	columns := []int{}
	for i, position := range l.sources {
		if position >= 0 {
			if l.sources[i] = l.shape.def.Position(t.def.Columns[position].ID); l.sources[i] < 0 {
				l.sources[i] = missing
				continue
			}
		}
		columns = append(columns, l.sources[i])
	}
	gate, err := t.gate(ctx, l.shape)
	if err != nil {
		return err
	}
	view, err := SessionOf(ctx).transaction(ctx).Versions(t.stored, l.shape.def.Stored, t.reading.from, t.reading.to)
	if err == nil {
		l.cursor = view.Cursor(ctx, gate.narrow(storage.Seek{Index: storage.Primary, Columns: columns}))
	}
	return err
}

func (l *layoutsIter) nextOfLayout(ctx *sql.Context) (sql.Row, error) {
	if l.shape == nil {
		return l.rowIter.Next(ctx)
	}
	if err := l.advance(); err != nil {
		return nil, err
	}
	stored, schema, row := l.cursor.Row(), l.table.Schema(ctx), make(sql.Row, len(l.sources))
	for i, source := range l.sources {
		switch {
		case source == missing:
			continue
		case source >= 0:
			old := &l.shape.codecs[source]
			v, err := old.Decode(stored[0], l.zone)
			if err != nil {
				return nil, err
			}
			if converted, err := convertValue(ctx, v, old.SQL, schema[i]); err == nil {
				row[i] = converted
			}
		case !stored[0].Null:
			row[i] = codec.WallClock(storage.Time(stored[0].Int).UTC(), l.zone)
		}
		stored = stored[1:]
	}
	return row, nil
}
