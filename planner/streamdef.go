package planner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/vitess/go/mysql"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
)

func errStreamWrites(name string) error {
	return fmt.Errorf("%w: %s is a streaming table, which only its query fills; change its source, or REFRESH STREAMING TABLE %[2]s FULL", catalog.ErrReadOnly, name)
}

// createStream runs CREATE [OR REFRESH] STREAMING TABLE. The definition commits together with the rows that it takes.
func (st *statement) createStream(ctx *sql.Context, create *plan.CreateTable, c *parser.Clauses) error {
	database := create.Database().Name()
	if st.kind != defines {
		return badPolicy("a streaming table cannot be temporary")
	}
	if _, err := st.lockDatabase(ctx, database); err != nil {
		return err
	}
	definition, sources, err := st.defineStream(ctx, c.Streaming.Query)
	if err != nil {
		return err
	}
	var d *draft
	old, temporary := st.findTable(database, create.Name())
	refreshes := old != nil && !temporary && old.Stream != nil && c.Streaming.OrRefresh
	if st.phase = drafting; refreshes {
		d, err = st.redefineStream(ctx, old, create, c, definition)
	} else {
		d, err = st.createTable(ctx, create)
	}
	if d == nil || err != nil {
		return err
	}
	d.def.Stream = definition
	for _, id := range sources {
		if id == d.def.ID {
			return badPolicy("a streaming table cannot read itself")
		} else if !slices.Contains(d.def.Sources, id) {
			d.def.Sources = append(slices.Clip(d.def.Sources), id)
		}
	}
	if err := st.settleDrafts(ctx); err != nil {
		return err
	}
	if !refreshes {
		_, err = st.takePresent(ctx, d.def)
		return err
	}
	return st.session.engine.catchUp(ctx, definition.Source, func() (int64, error) { return st.takeBatch(ctx, d.def) })
}

// defineStream checks that a query can be kept up by appending. It also returns the tables that it reads.
func (st *statement) defineStream(ctx *sql.Context, text string) (_ *catalog.Stream, sources []catalog.ID, _ error) {
	s, f := st.session, &feed{}
	query, err := s.parseStream(ctx, text)
	if err != nil {
		return nil, nil, err
	}
	inner := s.newStatement(request{text: text, ast: query, feed: f})
	inner.catalog, s.statement = st.catalog, inner
	defer func() { s.statement = st }()
	node, err := inner.bind(ctx.WithQuery(text))
	if err != nil {
		return nil, nil, err
	}
	streams := 0
	eachNode(ctx, node, func(n sql.Node) {
		t := tableOf(n)
		if _, alias := n.(*plan.TableAlias); t == nil || alias {
			return
		}
		if sources = append(sources, t.def.ID); t.streamed {
			streams++
		}
		if t.temporary {
			err = badPolicy("a streaming table cannot read the temporary table %s", t.def.Name)
		}
	})
	switch {
	case err != nil:
	case streams != 1:
		err = badPolicy("a streaming table's query must read exactly one STREAM(table), once")
	case !appends(ctx, node):
		err = errNoAppending
	}
	if err != nil {
		return nil, nil, err
	}
	definition := &catalog.Stream{Query: storedQuery(ctx, text), Source: f.source.ID, SkipChanges: f.skipsChanges}
	for _, column := range node.Schema(ctx) {
		definition.Columns = append(definition.Columns, column.Name)
	}
	return definition, sources, nil
}

var errNoAppending = badPolicy("this query cannot be kept up by adding rows: around STREAM(table) there may be expressions, filters and joins " +
	"that keep it on their outer side, but no aggregate, window, DISTINCT, UNION, ORDER BY or LIMIT; put those in a view on the streaming table")

// appends reports whether a plan reaches its stream in such a way that each row gives its own results, whatever the others are.
func appends(ctx *sql.Context, node sql.Node) bool {
	if t := tableOf(node); t != nil {
		return t.streamed
	}
	switch n := node.(type) {
	case *plan.Project, *plan.Filter, *plan.SubqueryAlias:
		return appends(ctx, n.Children()[0])
	case *plan.JoinNode:
		keepsLeft, keepsRight := n.Op.IsLeftOuter(), n.Op.IsRightOuter()
		return !n.Op.IsFullOuter() && (!keepsRight && appends(ctx, n.Left()) || !keepsLeft && appends(ctx, n.Right()))
	}
	return false
}

// redefineStream keeps the rows, the position and the columns. It adds the columns that the query has gained.
func (st *statement) redefineStream(ctx *sql.Context, old *catalog.Table, create *plan.CreateTable, c *parser.Clauses, next *catalog.Stream) (*draft, error) {
	database := create.Database().Name()
	if err := grants.Require(ctx, database, old.Name, grants.Alter|grants.Delete); err != nil {
		return nil, err
	}
	if next.Source != old.Stream.Source {
		return nil, badPolicy("%s has its place in another source; DROP it and create it again, or REFRESH STREAMING TABLE %[1]s FULL if its source was made anew", old.Name)
	}
	d, err := st.draftOf(ctx, old, database)
	if err != nil {
		return nil, err
	}
	return d, d.change(func() error {
		for i, column := range d.def.Columns {
			if create.PkSchema().IndexOfColName(column.Name) < 0 && !column.Hidden {
				d.def.Columns[i].Nullable = true
				ctx.Warn(mysql.ERUnknownError, "The query no longer gives %s, which stays for the rows that have it; ALTER TABLE drops it", column.Name)
			}
		}
		for _, column := range create.PkSchema().Schema {
			if d.def.Find(column.Name) < 0 {
				added := *column
				added.Nullable = true
				if err := d.place(ctx, &added, 0, nil); err != nil {
					return err
				}
			}
		}
		d.def.RowDeletion = nil
		return cmp.Or(st.applyClauses(ctx, d.def, c), st.warnOfPolicy(ctx, d.def, nil, old.RowDeletion == nil))
	})
}

// streamDetails are the rows that DESCRIBE TABLE EXTENDED adds for a streaming table.
func (st *statement) streamDetails(ctx *sql.Context, def *catalog.Table, database string) ([][2]string, error) {
	if def.Stream == nil {
		return nil, nil
	}
	position, err := st.session.engine.positions.Read(ctx, def.ID)
	details := [][2]string{
		{"Stream Status", cmp.Or(wrapped("STOPPED: ", position.Stopped, ""), "RUNNING")},
		{"Stream Position", fmt.Sprintf("version %d of its source", position.Version)},
		{"Stream Owner", def.Stream.Query.Creator},
	}
	// As with a view, the query's text is not for every reader.
	if grants.Acting(ctx).RequireAny(grants.Object{Database: database, Name: def.Name}, grants.ShowView|grants.Alter) == nil {
		details = append(details, [2]string{"Stream Query", def.Stream.Query.Text})
	}
	return details, err
}
