package access

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
)

// Definer returns the login that a stored definition runs with.
func (a *Accounts) Definer(written string) (*Login, error) {
	name := parser.ParseAccount(written)
	if a.current.Load().find(name) == nil {
		return nil, failure(errNoDefiner, "The user specified as a definer (%s) does not exist", quoted(name))
	}
	return a.Login(name, name.Host), nil
}

// RunsAsInvoker reports SQL SECURITY INVOKER.
func RunsAsInvoker(routine *ast.ProcedureSpec) bool {
	return slices.ContainsFunc(routine.Characteristics, func(c ast.Characteristic) bool {
		return c.Type == ast.CharacteristicValue_SqlSecurityInvoker
	})
}

// RoutineSpec returns the routine that a parsed CREATE PROCEDURE or CREATE FUNCTION defines, or nil.
func RoutineSpec(statement ast.Statement) *ast.ProcedureSpec {
	if ddl, ok := statement.(*ast.DDL); ok {
		return ddl.ProcedureSpec
	}
	if function, ok := parser.StatementOf(statement).(*parser.CreateFunction); ok {
		return function.Procedure
	}
	return nil
}

// sign makes the login the definer, unless the statement names one: only an administrator may name another.
func (c *checker) sign(definer *string) {
	switch name := parser.ParseAccount(*definer); {
	case *definer == "":
		*definer = c.login.Account.String()
	case name != c.login.Account:
		c.need(Object{}, Super)
		// Most dumps name MySQL's first account, without which their views and triggers would all fail.
		if name == (parser.Account{User: Root.User, Host: "localhost"}) && c.login.accounts.current.Load().find(name) == nil {
			*definer = Root.String()
		}
	}
}

func (c *checker) routine(o Object) *catalog.Routine {
	if database := c.Catalog.Database(o.Database); database != nil {
		return c.Catalog.Routine(database.ID, o.Name, o.Kind == Function)
	}
	return nil
}

func (c *checker) routineNamed(kind Kind, database, name string) Object {
	o := c.in(database, name)
	o.Kind = kind
	return o
}

// defined reports whether the login is a stored definition's definer.
func (l *Login) defined(definer string) bool {
	return l == nil || parser.ParseAccount(definer) == l.Account
}

// needOnRoutine lets a routine's definer use and drop it, as MySQL's automatic grants do.
func (c *checker) needOnRoutine(o Object, needed Privilege) {
	if routine := c.routine(o); routine == nil || !c.login.defined(routine.Definer) || !c.login.Sees(Object{Database: o.Database}) {
		c.need(o, needed)
	}
}

// showRoutine guards a routine's text.
func (c *checker) showRoutine(o Object) {
	if routine := c.routine(o); routine == nil || !c.login.MayReadRoutine(o.Database, routine) {
		c.need(o, AlterRoutine)
	}
}

// MayReadRoutine reports whether the login may see a routine's text.
func (l *Login) MayReadRoutine(database string, routine *catalog.Routine) bool {
	o := Object{database, routine.Name, Procedure}
	if routine.Function {
		o.Kind = Function
	}
	return l.defined(routine.Definer) || l.On(Object{})&Select != 0 || l.On(o)&AlterRoutine != 0
}

func (c *checker) call(s *ast.Call) {
	switch name := s.ProcName.Name.String(); {
	case !c.BuiltIn(name):
		c.execute(c.routineNamed(Procedure, s.ProcName.Qualifier.String(), name))
	case c.stored: // It would ask about whoever fires the trigger.
		c.need(Object{}, Super)
	}
}

func (c *checker) function(database, name string) {
	if strings.EqualFold(name, "load_file") && c.stored {
		c.need(Object{}, File)
	}
	if o := (Object{cmp.Or(database, c.Database), name, Function}); c.routine(o) != nil {
		c.execute(o)
	}
}

// execute also checks the body of a routine that a view or a trigger invokes, as that would otherwise borrow
// the privileges of whoever reads the view or fires the trigger.
func (c *checker) execute(o Object) {
	c.needOnRoutine(o, Execute)
	routine := c.routine(o)
	if !c.stored || routine == nil || c.err != nil {
		return
	}
	if spec := RoutineSpec(c.parse(routine.Create, routine.SQLMode)); spec != nil && RunsAsInvoker(spec) {
		c.fail(c.follow(followed{routine.Create, o.Database, c.login.Account}, c.login, spec.Body))
	}
}

// RequireFile returns MySQL's error unless the login has FILE and path, with its links followed, lies in dir.
func (l *Login) RequireFile(dir, path string) error {
	if l == nil {
		return nil
	}
	if err := l.Require(Object{}, File); err != nil {
		return err
	}
	if dir == "" {
		return failure(errFileFolder, "The server has no --file-dir, so it cannot use files; LOAD DATA LOCAL needs none")
	}
	if !within(dir, path) {
		return failure(errFileFolder, "The server is running with --file-dir so it cannot execute this statement: name a file in %s", dir)
	}
	return nil
}

func within(dir, path string) bool {
	if _, err := os.Lstat(path); err != nil { // It is about to be made.
		path, _ = filepath.Split(path)
	}
	dir, dirErr := filepath.Abs(dir)
	if dirErr == nil {
		dir, dirErr = filepath.EvalSymlinks(dir)
	}
	path, pathErr := filepath.EvalSymlinks(path)
	relative, err := filepath.Rel(dir, path)
	return dirErr == nil && pathErr == nil && err == nil && filepath.IsLocal(relative)
}
