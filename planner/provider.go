package planner

import (
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/system"
)

// maxName is MySQL's limit on the characters in a name.
const maxName = 64

// provider gives go-mysql-server Ebb's databases, functions and built-in procedures.
type provider struct{ engine *Engine }

var (
	_ sql.CollatedDatabaseProvider        = provider{}
	_ sql.FunctionProvider                = provider{}
	_ sql.ExternalStoredProcedureProvider = provider{}
)

func (p provider) Database(ctx *sql.Context, name string) (sql.Database, error) {
	st := statementOf(ctx)
	if db := st.catalog.Database(name); db != nil {
		return database{db.Name}, nil
	}
	if db := (mysqlDatabase{}); db.isNamed(ctx, name) {
		return db, nil
	}
	if strings.EqualFold(name, system.Name) {
		return system.Database{Extra: st.extra}, nil
	}
	if (st.catalog.DroppedDatabase(name) != nil || st.session.engine.catalog.CheckForgotten(name, "") != nil) && st.readsPast() {
		return database{name}, nil
	}
	return nil, sql.ErrDatabaseNotFound.New(name)
}

func (p provider) HasDatabase(ctx *sql.Context, name string) bool {
	return statementOf(ctx).catalog.Database(name) != nil || strings.EqualFold(name, system.Name) || mysqlDatabase{}.isNamed(ctx, name)
}

func (p provider) AllDatabases(ctx *sql.Context) (all []sql.Database) {
	if statementOf(ctx).optimizesQuery() {
		return nil
	}
	for _, db := range statementOf(ctx).listing().Databases() {
		if listed(ctx, grants.Object{Database: db.Name}) {
			all = append(all, database{db.Name})
		}
	}
	// SHOW DATABASES adds this one by itself.
	if _, shows := statementOf(ctx).ast.(*ast.Show); !shows && (mysqlDatabase{}).isNamed(ctx, "mysql") {
		all = append(all, mysqlDatabase{})
	}
	return all
}

func (p provider) CreateDatabase(ctx *sql.Context, name string) error {
	return p.CreateCollatedDatabase(ctx, name, defaultCollation)
}

func (p provider) CreateCollatedDatabase(ctx *sql.Context, name string, collation sql.CollationID) error {
	if err := checkName(name); err != nil {
		return sql.ErrWrongDBName.New(name)
	}
	st := statementOf(ctx)
	if err := st.lock(ctx, name); err != nil {
		return err
	}
	return st.putDatabase(ctx, &catalog.Database{Header: catalog.Header{Name: name}, Collation: collation.Name()}, parser.ClausesOf(st.ast))
}

// DropDatabase leaves the contents as they are, for AS OF and UNDROP.
func (p provider) DropDatabase(ctx *sql.Context, name string) error {
	st := statementOf(ctx)
	db, err := st.lockDatabase(ctx, name)
	if err != nil {
		return err
	}
	dropped := *db
	dropped.Dropped = true
	return st.edit.Put(&dropped)
}

func (p provider) Function(ctx *sql.Context, qualifier, name string) (sql.Function, bool) {
	name = strings.ToLower(name)
	if _, ours := ctx.Session.(*Session); ours {
		if f, ok := statementOf(ctx).storedFunction(ctx, qualifier, name); ok {
			return f, true
		}
	}
	f, ok := functions[name]
	return f, ok
}

func (p provider) ExternalStoredProcedure(_ *sql.Context, name string, parameters int) (*sql.ExternalStoredProcedureDetails, error) {
	overloads := sql.NewExternalStoredProcedureRegistry()
	for _, overload := range procedures[strings.ToLower(name)] {
		overloads.Register(overload)
	}
	return overloads.LookupByNameAndParamCount(name, parameters)
}

func (p provider) ExternalStoredProcedures(_ *sql.Context, name string) ([]sql.ExternalStoredProcedureDetails, error) {
	return procedures[strings.ToLower(name)], nil
}

func checkName(name string) error {
	switch {
	case len([]rune(name)) > maxName:
		return sql.ErrIdentifierIsTooLong.New(name)
	case name == "", strings.HasSuffix(name, " "):
		return sql.ErrInvalidIdentifier.New(name)
	}
	return nil
}

// listing returns the catalog whose names SHOW and information_schema list.
func (st *statement) listing() catalog.Snapshot {
	if s := st.session; s.asOf != 0 {
		return s.engine.catalog.At(s.asOf)
	}
	return st.catalog
}
