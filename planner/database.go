package planner

import (
	"errors"
	"fmt"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
)

// database is only a name: what it means depends on the statement that asks.
type database struct{ name string }

var (
	_ sql.VersionedDatabase       = database{}
	_ sql.CollatedDatabase        = database{}
	_ sql.TableCreator            = database{}
	_ sql.TemporaryTableCreator   = database{}
	_ sql.TemporaryTableDatabase  = database{}
	_ sql.ViewDatabase            = database{}
	_ sql.StoredProcedureDatabase = database{}
)

func (d database) Name() string { return d.name }

// idIn returns the database's id, or one that holds nothing.
func (d database) idIn(cat catalog.Snapshot) catalog.ID {
	if db := cat.Database(d.name); db != nil {
		return db.ID
	}
	return 0
}

func (d database) GetTableInsensitive(ctx *sql.Context, name string) (sql.Table, bool, error) {
	return d.table(ctx, name, reading{})
}

func (d database) GetTableInsensitiveAsOf(ctx *sql.Context, name string, clause any) (sql.Table, bool, error) {
	r, err := statementOf(ctx).readingOf(ctx, clause)
	if err != nil {
		return nil, false, err
	}
	return d.table(ctx, name, r)
}

func (d database) table(ctx *sql.Context, name string, r reading) (sql.Table, bool, error) {
	st := statementOf(ctx)
	switch r.when {
	case itsHistory:
		return st.history(ctx, d.name, name)
	case itsChanges:
		return st.tableChanges(ctx, d.name, name, r)
	case asStream, asAdditions:
		return st.streamed(ctx, d.name, name, r)
	}
	t, err := st.resolve(ctx, d.name, name, r)
	switch {
	case t != nil:
		return t, true, nil
	case err == nil && st.phase <= optimizing && st.ast != nil:
		// Told only "no", go-mysql-server would go through every name for one to suggest.
		err = sql.ErrTableNotFound.New(name)
	}
	return nil, false, err
}

func (d database) GetTableNames(ctx *sql.Context) ([]string, error) {
	return listedNames(ctx, d.name, statementOf(ctx).tablesToList(d)), nil
}

func (d database) GetTableNamesAsOf(ctx *sql.Context, clause any) ([]string, error) {
	st := statementOf(ctx)
	r, err := st.readingOf(ctx, clause)
	if err == nil && r.when != atTime {
		err = fmt.Errorf("%w: a database has times but no versions", catalog.ErrNoSuchAge)
	}
	return listedNames(ctx, d.name, d.tableNames(st.session.engine.catalog.At(r.to))), err
}

func (d database) tableNames(cat catalog.Snapshot) []string {
	tables := cat.Tables(d.idIn(cat))
	names := make([]string, len(tables))
	for i, def := range tables {
		names[i] = def.Name
	}
	return names
}

// GetAllTemporaryTables lists none, since MySQL's SHOW TABLES does not.
func (d database) GetAllTemporaryTables(*sql.Context) ([]sql.Table, error) { return nil, nil }

func (d database) GetCollation(ctx *sql.Context) sql.CollationID {
	if db := statementOf(ctx).catalog.Database(d.name); db != nil {
		if collation, err := sql.ParseCollation("", db.Collation, false); err == nil {
			return collation
		}
	}
	return defaultCollation
}

func (d database) SetCollation(ctx *sql.Context, collation sql.CollationID) error {
	st := statementOf(ctx)
	db, err := st.lockDatabase(ctx, d.name)
	if err != nil {
		return err
	}
	altered := *db
	altered.Collation = collation.Name()
	return st.edit.Put(&altered)
}

func (d database) CreateTable(ctx *sql.Context, name string, schema sql.PrimaryKeySchema, collation sql.CollationID, _ string) error {
	table, err := statementOf(ctx).draftNew(ctx, d.name, name)
	if err != nil {
		return err
	}
	return table.change(func() error { return table.declare(ctx, schema, collation) })
}

func (d database) CreateTemporaryTable(ctx *sql.Context, name string, schema sql.PrimaryKeySchema, collation sql.CollationID) error {
	return d.CreateTable(ctx, name, schema, collation, "")
}

// put adds an object other than a table to the database. taken is the error if its name is in use.
func (d database) put(ctx *sql.Context, o catalog.Object, taken error) error {
	st := statementOf(ctx)
	db, err := st.lockDatabase(ctx, d.name)
	if err != nil {
		return err
	}
	if err := checkName(o.Head().Name); err != nil {
		return err
	}
	o.Head().Database = db.ID
	if err = st.edit.Put(o); errors.Is(err, catalog.ErrNameTaken) {
		return taken
	}
	return err
}

// drop marks as dropped the object that find returns. absent is the error if there is none.
func drop[T any, P interface {
	*T
	catalog.Object
}](ctx *sql.Context, d database, find func(catalog.Snapshot, catalog.ID) P, absent error) error {
	st := statementOf(ctx)
	db, err := st.lockDatabase(ctx, d.name)
	if err != nil {
		return err
	}
	found := find(st.catalog, db.ID)
	if found == nil {
		return absent
	}
	dropped := P(new(*found))
	dropped.Head().Dropped = true
	return st.edit.Put(dropped)
}

func (d database) CreateView(ctx *sql.Context, name, query, create string) error {
	view := &catalog.View{Header: catalog.Header{Name: name}, Select: query, Create: signed(ctx, create), SQLMode: sql.LoadSqlMode(ctx).String(), Definer: account(ctx)}
	return d.put(ctx, view, sql.ErrExistingView.New(d.name, name))
}

func (d database) DropView(ctx *sql.Context, name string) error {
	find := func(cat catalog.Snapshot, db catalog.ID) *catalog.View { return cat.View(db, name) }
	return drop(ctx, d, find, sql.ErrViewDoesNotExist.New(d.name, name))
}

func (d database) GetViewDefinition(ctx *sql.Context, name string) (sql.ViewDefinition, bool, error) {
	st := statementOf(ctx)
	var r reading
	if st.past.evaluated != nil {
		r, st.past.evaluated = *st.past.evaluated, nil
	}
	if st.session.temporary[nameOf(d.name, name)] != nil {
		return sql.ViewDefinition{}, false, nil
	}
	var view *catalog.View
	switch {
	case r.when == atTime:
		if view, _ = st.relationAt(d.name, name, r).(*catalog.View); view != nil {
			st.past.view = &r
		}
	case r.when == present && st.session.asOf != 0:
		view, _ = st.relationAt(d.name, name, reading{when: atTime, to: st.session.asOf}).(*catalog.View)
	default:
		view = st.catalog.View(d.idIn(st.catalog), name)
	}
	switch {
	case view == nil:
		return sql.ViewDefinition{}, false, nil
	case r.when > atTime:
		return sql.ViewDefinition{}, false, fmt.Errorf("%w: %s is a view, which has no versions of its own; read it AS OF a time", catalog.ErrNoSuchAge, name)
	case view != st.catalog.View(d.idIn(st.catalog), name): // authorize saw only today's definition
		if err := st.session.Acting().CheckView(ctx, st.scope(), d.name, view); err != nil {
			return sql.ViewDefinition{}, false, err
		}
	}
	if err := st.countView(); err != nil {
		return sql.ViewDefinition{}, false, err
	}
	if st.phase == binding {
		st.viewHome = d
		if ctx.GetCurrentDatabase() == "" {
			st.database = d.name // The binder wants a current database to come back to.
		}
	}
	return viewDefinition(view), true, nil
}

func viewDefinition(view *catalog.View) sql.ViewDefinition {
	return sql.ViewDefinition{Name: view.Name, TextDefinition: view.Select, CreateViewStatement: view.Create, SqlMode: view.SQLMode}
}

func (d database) AllViews(ctx *sql.Context) (views []sql.ViewDefinition, _ error) {
	if p := statementOf(ctx).portion; p != nil && p.database != "" {
		return nil, nil
	}
	cat := statementOf(ctx).listing()
	for _, view := range cat.Views(d.idIn(cat)) {
		if listed(ctx, grants.Object{Database: d.name, Name: view.Name}) {
			views = append(views, viewDefinition(view))
		}
	}
	return views, nil
}

func (d database) GetStoredProcedure(ctx *sql.Context, name string) (sql.StoredProcedureDetails, bool, error) {
	cat := statementOf(ctx).catalog
	if routine := cat.Routine(d.idIn(cat), name, false); routine != nil {
		return procedureDetails(routine), true, nil
	}
	return sql.StoredProcedureDetails{}, false, nil
}

func (d database) GetStoredProcedures(ctx *sql.Context) (all []sql.StoredProcedureDetails, _ error) {
	st := statementOf(ctx)
	if st.phase == optimizing {
		return nil, nil
	}
	cat := st.catalog
	for _, routine := range cat.Routines(d.idIn(cat), false) {
		if listedRoutine(ctx, d.name, routine) {
			all = append(all, procedureDetails(routine))
		}
	}
	return all, nil
}

func procedureDetails(r *catalog.Routine) sql.StoredProcedureDetails {
	return sql.StoredProcedureDetails{Name: r.Name, CreateStatement: r.Create, CreatedAt: r.Created.UTC(), ModifiedAt: r.Changed.UTC(), SqlMode: r.SQLMode}
}

func (d database) SaveStoredProcedure(ctx *sql.Context, p sql.StoredProcedureDetails) error {
	name := statementOf(ctx).ast.(*ast.DDL).ProcedureSpec.ProcName.Name.String() // p.Name has lost its case.
	return d.saveRoutine(ctx, name, p.CreateStatement, false, sql.ErrStoredProcedureAlreadyExists.New(p.Name))
}

func (d database) DropStoredProcedure(ctx *sql.Context, name string) error {
	find := func(cat catalog.Snapshot, db catalog.ID) *catalog.Routine { return cat.Routine(db, name, false) }
	return drop(ctx, d, find, sql.ErrStoredProcedureDoesNotExist.New(name))
}
