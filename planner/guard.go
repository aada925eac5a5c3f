package planner

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/mysql_db"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
)

var _ grants.Holder = (*Session)(nil)

// Acting returns whose privileges count now: the user's, or inside a routine its definer's.
func (s *Session) Acting() *grants.Login {
	if s.definer != nil {
		return s.definer
	}
	return s.Login
}

func (st *statement) scope() grants.Scope {
	s := st.session
	return grants.Scope{
		Catalog: st.catalog, Database: s.GetCurrentDatabase(), Parser: s.engine.parser.Parser, FileDir: s.engine.config.FileDir,
		Temporary: func(database, name string) bool { return s.temporary[nameOf(database, name)] != nil },
		BuiltIn:   func(name string) bool { return procedures[strings.ToLower(name)] != nil },
	}
}

// authorize comes before binding, which evaluates some expressions and tells which names exist.
func (st *statement) authorize(ctx *sql.Context) error {
	if st.checked {
		return nil
	}
	return st.session.Acting().Check(ctx, st.scope(), st.ast)
}

// authorizeKill lets a user end only connections of the same name.
func (st *statement) authorizeKill(kill *plan.Kill) error {
	login, victim := st.session.Acting(), st.session.engine.session(kill.ConnID)
	if victim == nil {
		return mysql.NewSQLError(mysql.ERNoSuchThread, "", "Unknown thread id: %d", kill.ConnID)
	}
	victim.mu.Lock()
	defer victim.mu.Unlock()
	if login.On(grants.Object{})&grants.Super == 0 && victim.process.User != login.Account.User {
		return mysql.NewSQLError(mysql.ERKillDenied, "", "You are not owner of thread %d", kill.ConnID)
	}
	return nil
}

// logInAsDefiner gives an event's session its privileges.
func (s *Session) logInAsDefiner(definer string) (err error) {
	if accounts := s.engine.config.Accounts; accounts != nil {
		s.Login, err = accounts.Definer(definer)
	}
	return err
}

// account returns the definer of what the statement creates, which authorize has written into it.
func account(ctx *sql.Context) string {
	var definer string
	stmt := statementOf(ctx).ast
	switch ddl, _ := stmt.(*ast.DDL); {
	case grants.RoutineSpec(stmt) != nil:
		definer = grants.RoutineSpec(stmt).Definer
	case ddl != nil && ddl.ViewSpec != nil:
		definer = ddl.ViewSpec.Definer
	case ddl != nil && ddl.TriggerSpec != nil:
		definer = ddl.TriggerSpec.Definer
	}
	if definer == "" {
		return grants.Name{User: ctx.Client().User, Host: ctx.Client().Address}.String()
	}
	return definer
}

// signed names the definer in a definition's text, so that a dump does not hand it to whoever loads the dump.
func signed(ctx *sql.Context, create string) string {
	if grants.Acting(ctx) == nil {
		return create
	}
	return parser.WithDefiner(create, parser.ParseAccount(account(ctx)))
}

// listed reports whether a list of names may hold an object. A statement that changes definitions
// lists names to keep them consistent, and must miss none.
func listed(ctx *sql.Context, o grants.Object) bool {
	return statementOf(ctx).kind >= defines || grants.Acting(ctx).Sees(o)
}

// listedNames keeps the names of a database's tables that are listed.
func listedNames(ctx *sql.Context, database string, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return !listed(ctx, grants.Object{Database: database, Name: name}) })
}

// listedWith reports whether a list of definitions, with their text, may hold one that needs a privilege.
func listedWith(ctx *sql.Context, o grants.Object, needed grants.Privilege) bool {
	return statementOf(ctx).kind >= defines || grants.Acting(ctx).On(o)&needed != 0
}

// listedRoutine reports whether a list of routines, which has their text, may hold one.
func listedRoutine(ctx *sql.Context, database string, routine *catalog.Routine) bool {
	return statementOf(ctx).kind >= defines || grants.Acting(ctx).MayReadRoutine(database, routine)
}

// visibleProcesses leaves out other users' connections, unless the session may see them.
func (s *Session) visibleProcesses(all []sql.Process) []sql.Process {
	login := s.Acting()
	if login.On(grants.Object{})&grants.Process != 0 {
		return all
	}
	return slices.DeleteFunc(all, func(p sql.Process) bool { return p.User != login.Account.User })
}

// GetPrivilegeSet implements sql.Session. go-mysql-server is told that all is allowed, as the lists it gets are
// filtered; but for SHOW VIEW, as it lists a view and the view's text from one source.
func (s *Session) GetPrivilegeSet() (sql.PrivilegeSet, uint64) {
	set, login, cat := mysql_db.NewPrivilegeSetWithAllPrivileges(), s.Acting(), s.engine.catalog.Present()
	if login.On(grants.Object{})&grants.ShowView != 0 {
		return set, 1
	}
	set.RemoveGlobalStatic(sql.PrivilegeType_ShowView)
	for _, db := range cat.Databases() {
		for _, view := range cat.Views(db.ID) {
			if login.On(grants.Object{Database: db.Name, Name: view.Name})&grants.ShowView != 0 {
				set.AddTable(db.Name, view.Name, sql.PrivilegeType_ShowView)
			}
		}
	}
	return set, 1
}
