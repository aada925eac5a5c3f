package planner

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/system"
)

func init() {
	column := func(name string, t sql.Type) system.Column { return system.Column{Name: name, Type: t} }
	handle(describes, system.Schema("", "",
		column("format", system.Word), column("id", system.Number), column("name", system.Text), column("description", system.Text),
		column("location", system.Text), column("createdAt", system.Timestamp), column("lastModified", system.Timestamp),
		column("partitionColumns", system.Text), column("clusteringColumns", system.Text),
		column("numFiles", system.Number), column("sizeInBytes", system.Number), column("properties", system.Text),
		column("version", system.Number), column("publishedVersion", system.Number), column("publishedAt", system.Timestamp),
	), describeDetail)
}

// ownFormat is what DESCRIBE DETAIL calls a table that is not published.
const ownFormat = "ebb"

// applyUsing runs after the properties are set. The clause adds to the formats that its own statement lists.
func applyUsing(def *catalog.Table, c *parser.Clauses) error {
	if c.Using == "" {
		return nil
	}
	formats := c.Using
	for _, p := range c.Properties {
		if catalog.IsFormatsProperty(p.Key) {
			formats += "," + p.Value
		}
	}
	return def.SetProperty(catalog.FormatsProperty, formats)
}

// checkPublishing keeps publishing and row access policies apart. Publishing hands the rows to whoever
// can read the storage, so only a user who may read them can turn it on.
func (st *statement) checkPublishing(def *catalog.Table) error {
	formats := def.Formats()
	if len(formats) == 0 {
		return nil
	}
	old := cmp.Or(st.session.engine.catalog.Present().TableByID(def.ID), &catalog.Table{})
	switch gains := slices.ContainsFunc(formats, func(f catalog.Format) bool { return !old.PublishedAs(f) }); {
	case def.Guarded && !gains:
		return badPolicy("%s is published, and other engines would ignore a row access policy; first ALTER TABLE %[1]s UNSET TBLPROPERTIES ('%s')", def.Name, catalog.FormatsProperty)
	case def.Guarded:
		return badPolicy("%s has or had a row access policy, so it cannot be published; publish a table of the rows that all may see", def.Name)
	case gains:
		name := grants.Object{Database: st.catalog.DatabaseByID(def.Database).Name, Name: def.Name}
		return cmp.Or(st.session.Acting().Require(name, grants.Select), st.checkPublishedSources(def))
	case len(def.Sources) > len(old.Sources):
		return st.checkPublishedSources(def)
	}
	return nil
}

func (st *statement) checkPublishedSources(def *catalog.Table) error {
	if len(def.Formats()) > 0 && st.catalog.GuardedSource(def) != nil {
		return badPolicy("%s takes rows from a table that has or had a row access policy, so it cannot be published", def.Name)
	}
	return nil
}

// checkNothingPublishedFrom is checkPublishedSources for a source that is about to get a policy. A clone gets no new rows from it.
func (st *statement) checkNothingPublishedFrom(source *catalog.Table) error {
	for _, t := range st.catalog.Descendants(source.ID) {
		if t.Stream != nil && st.catalog.Live(t) && len(t.Formats()) > 0 {
			return badPolicy("%s.%s takes rows from %s and is published, and other engines would ignore a row access policy; first unset its '%s'",
				st.catalog.DatabaseByID(t.Database).Name, t.Name, source.Name, catalog.FormatsProperty)
		}
	}
	return nil
}

func describeDetail(ctx *sql.Context, stmt *parser.DescribeDetail, _ []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	def, database, err := st.baseTable(ctx, stmt.Table)
	if err != nil {
		return nil, err
	}
	r, err := system.Read(ctx)
	if err != nil {
		return nil, err
	}
	e := st.session.engine
	stored := e.store.Table(def.StoredID())
	active := stored.Active()
	var location, files, bytes, publishedVersion, publishedAt any
	if !st.session.Filtered(def) {
		files, bytes = int64(active.Files), stored.Stats().Bytes
	}
	if len(def.Formats()) > 0 {
		location = e.store.Objects().URL(stored.Home())
		if p := e.lake.Published(def.ID); p != nil {
			files, bytes, publishedVersion, publishedAt = p.Files, p.Bytes, p.Version, r.Time(p.At)
		}
	}
	var partitioning []catalog.ColumnID
	if def.Partitioning != nil {
		partitioning = append(partitioning, def.Partitioning.Column)
	}
	return sql.RowsToRowIter(sql.Row{
		cmp.Or(def.Properties[catalog.FormatsProperty], ownFormat), int64(def.ID), e.config.Project + "." + database + "." + def.Name, def.Comment,
		location, r.Time(def.Created), r.Time(active.Changed), namesAsJSON(def, partitioning), namesAsJSON(def, def.ClusterBy),
		files, bytes, textAsJSON(def.ShownProperties()), stored.Version(), publishedVersion, publishedAt,
	}), nil
}

func namesAsJSON(def *catalog.Table, ids []catalog.ColumnID) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = def.Columns[def.Position(id)].Name
	}
	return textAsJSON(names)
}

func textAsJSON[T []string | map[string]string](texts T) string {
	data, _ := json.Marshal(texts) //nolint:errchkjson // Strings cannot fail.
	return string(data)
}
