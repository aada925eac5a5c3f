package planner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/system"
	"github.com/ebbdb/ebb/storage"
)

func init() {
	handle(describes, textColumns("key", "value"), showProperties)
	handle(describes, textColumns("col_name", "data_type", "comment"), describeExtended)
}

func textColumns(names ...string) (schema sql.Schema) {
	for _, name := range names {
		schema = append(schema, &sql.Column{Name: name, Type: system.Text, Nullable: true})
	}
	return schema
}

// versionedTable returns the table whose versions a name means, if the user may read them. A dropped table has them too.
func (st *statement) versionedTable(ctx *sql.Context, database, name string) (*catalog.Table, error) {
	def, _ := st.relationAt(database, name, reading{when: itsHistory}).(*catalog.Table)
	if _, temporary := st.findTable(database, name); temporary {
		return nil, fmt.Errorf("%w: %s is a temporary table, which has no history", catalog.ErrTooEarly, name)
	}
	if def == nil || st.session.engine.store.Table(def.StoredID()) == nil {
		return nil, sql.ErrTableNotFound.New(name)
	}
	return def, st.checkPastAccess(ctx, st.catalog, def, database, name)
}

// history is the table that DESCRIBE HISTORY reads.
func (st *statement) history(ctx *sql.Context, database, name string) (sql.Table, bool, error) {
	def, err := st.versionedTable(ctx, database, name)
	if err != nil {
		return nil, false, err
	}
	return system.History(database, name, def), true, nil
}

func showProperties(ctx *sql.Context, stmt *parser.ShowProperties, _ []sql.Expression) (sql.RowIter, error) {
	def, _, err := statementOf(ctx).baseTable(ctx, stmt.Table)
	if err != nil {
		return nil, err
	}
	var rows []sql.Row
	properties := def.ShownProperties()
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		if stmt.Key == "" || stmt.Key == key {
			rows = append(rows, sql.Row{key, properties[key]})
		}
	}
	return sql.RowsToRowIter(rows...), nil
}

// joined writes a map's entries in order.
func joined(entries map[string]string, separator string, write func(key, value string) string) string {
	var list []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		list = append(list, write(key, entries[key]))
	}
	return strings.Join(list, separator)
}

func describeExtended(ctx *sql.Context, stmt *parser.DescribeExtended, _ []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	def, database, err := st.baseTable(ctx, stmt.Table)
	if err != nil {
		return nil, err
	}
	var rows []sql.Row
	for _, column := range def.Columns {
		if row := (sql.Row{column.Name, column.Type, column.Comment}); !column.Hidden {
			if column.Comment == "" {
				row[2] = nil
			}
			rows = append(rows, row)
		}
	}
	rows = append(rows, sql.Row{"", "", ""}, sql.Row{"# Detailed Table Information", "", ""})
	streaming, err := st.streamDetails(ctx, def, database)
	if err != nil {
		return nil, err
	}
	for _, detail := range append(st.details(ctx, def, database), streaming...) {
		if detail[1] != "" {
			rows = append(rows, sql.Row{detail[0], detail[1], ""})
		}
	}
	return sql.RowsToRowIter(rows...), nil
}

func (st *statement) details(ctx *sql.Context, def *catalog.Table, database string) [][2]string {
	e, zone := st.session.engine, st.timeZone(ctx)
	stored, retention := e.store.Table(def.StoredID()), st.catalog.Retention(def, e.store.Now())
	bracketed := func(entries map[string]string) string {
		return "[" + joined(entries, ",", func(key, value string) string { return key + "=" + value }) + "]"
	}
	optimization := string(catalog.Disable)
	if st.catalog.Optimizes(def) {
		optimization = string(catalog.Enable)
	}
	if def.Optimization == catalog.Inherit {
		optimization += " (inherited from SCHEMA " + database + ")"
	}
	var statistics string
	if stats := stored.Stats(); !st.session.Filtered(def) {
		statistics = fmt.Sprintf("%d bytes, %d rows", stats.Bytes, stats.Rows)
	}
	return [][2]string{
		{"Catalog", e.config.Project},
		{"Database", database},
		{"Table", def.Name},
		{"Created Time", catalog.FormatTime(def.Created, zone)},
		{"Type", def.Type()},
		{"Comment", def.Comment},
		{"Version", fmt.Sprint(stored.Version())},
		{"Statistics", statistics},
		{"Partitioning", partitionClause(def)},
		{"Clustering", clusterClause(def)},
		{"Time Travel Window", fmt.Sprintf("%g hours", retention.Window().Hours())},
		{"Earliest Time", catalog.FormatTime(retention.Earliest(), zone)},
		{"Predictive Optimization", optimization},
		{"Table Options", bracketed(def.Options)},
		{"Table Properties", bracketed(def.ShownProperties())},
	}
}

func columnName(def *catalog.Table, id catalog.ColumnID) string {
	return quoteName(def.Columns[def.Position(id)].Name)
}

func partitionClause(def *catalog.Table) string {
	switch p := def.Partitioning; {
	case p == nil:
		return ""
	case p.Unit == "DAY":
		return "PARTITION BY DATE(" + columnName(def, p.Column) + ")"
	default:
		return "PARTITION BY TIMESTAMP_TRUNC(" + columnName(def, p.Column) + ", " + p.Unit + ")"
	}
}

func clusterClause(def *catalog.Table) string {
	var names []string
	for _, id := range def.ClusterBy {
		names = append(names, columnName(def, id))
	}
	return wrapped("CLUSTER BY (", strings.Join(names, ", "), ")")
}

// wrapped leaves empty text empty.
func wrapped(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

func optionsClause(options map[string]string) string {
	return wrapped("OPTIONS (", joined(options, ", ", func(name, value string) string {
		switch catalog.OptionType(name) {
		case catalog.TimestampOption:
			value = quoteString(value + "Z")
		case catalog.StringOption:
			value = quoteString(value)
		}
		return name + " = " + value
	}), ")")
}

// ownClauses writes what CREATE TABLE must say beyond MySQL's part. A snapshot comes back as a
// plain table, so it leaves out whatever would then delete its rows.
func ownClauses(def *catalog.Table, now storage.Time) []string {
	properties, options, policy := maps.Collect(maps.All(def.Properties)), maps.Clone(def.Options), ""
	if def.ReadOnly {
		delete(options, catalog.PartitionExpirationDays)
	}
	if def.Expiration() <= now {
		delete(options, catalog.ExpirationTimestamp)
	}
	if p := def.RowDeletion; def.DeletesRows() {
		if policy = fmt.Sprintf("DELETE ROWS %d DAYS AFTER %s", p.Days, columnName(def, p.Column)); p.TimeZone != "" {
			properties[catalog.TimeZoneProperty] = p.TimeZone
		}
	}
	return []string{
		partitionClause(def), clusterClause(def), policy, wrapped("", string(def.Optimization), " PREDICTIVE OPTIMIZATION"), optionsClause(options),
		wrapped("TBLPROPERTIES (", joined(properties, ", ", func(key, value string) string { return quoteString(key) + " = " + quoteString(value) }), ")"),
	}
}

// showsCreate is true of SHOW CREATE TABLE, which go-mysql-server would strip of its checks and comment if it saw a virtual column.
func (st *statement) showsCreate() bool {
	show, ok := st.ast.(*ast.Show)
	return ok && strings.EqualFold(show.Type, "create table")
}

// showCreate adds Ebb's clauses to the text that go-mysql-server writes. It returns nil for any other node.
func (e *Engine) showCreate(ctx *sql.Context, node sql.Node) (sql.RowIter, error) {
	var clauses []string
	switch n := node.(type) {
	case *plan.ShowCreateTable:
		if t := tableOf(n.Child); t != nil {
			clauses = ownClauses(t.def, e.store.Now())
			for i, column := range n.TargetSchema() {
				column.Virtual = t.def.Columns[i].Virtual
			}
		} else {
			return e.showCreateView(ctx)
		}
	case *plan.ShowTableStatus:
		return e.showTableStatus(ctx, n)
	case *plan.ShowCreateDatabase:
		if db := statementOf(ctx).catalog.Database(n.Database().Name()); db != nil {
			clauses = []string{wrapped("", string(db.Optimization), " PREDICTIVE OPTIMIZATION"), optionsClause(db.Options)}
		}
	}
	if clauses = slices.DeleteFunc(clauses, func(clause string) bool { return clause == "" }); len(clauses) == 0 {
		return nil, nil
	}
	iter, err := e.stock.Build(ctx, node, nil)
	if err != nil {
		return nil, err
	}
	rows, err := sql.RowIterToRows(ctx, iter)
	for _, row := range rows {
		row[1] = fmt.Sprint(row[1], "\n", strings.Join(clauses, "\n"))
	}
	return sql.RowsToRowIter(rows...), err
}
