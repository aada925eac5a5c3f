package access

import (
	"cmp"
	"strings"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
)

// statement checks what a statement of MySQL's needs besides the tables that it reads, and reports whether to look inside it.
// A kind that is not listed is for administrators.
func (c *checker) statement(statement ast.Statement) bool {
	switch s := statement.(type) {
	case ast.SelectStatement, *ast.Begin, *ast.Commit, *ast.Rollback, *ast.Savepoint, *ast.RollbackSavepoint,
		*ast.ReleaseSavepoint, *ast.UnlockTables, *ast.ShowPrivileges, *ast.Deallocate, *ast.Signal, *ast.Resignal,
		*ast.BeginEndBlock, *ast.IfStatement, *ast.CaseStatement, *ast.Loop, *ast.Repeat, *ast.While, *ast.Leave, *ast.Iterate,
		*ast.Declare, *ast.OpenCursor, *ast.FetchCursor, *ast.CloseCursor, *ast.Return:
	case *ast.Prepare, *ast.Execute, *ast.Kill: // They are checked as they run.
		c.refuseIfStored()
	case *ast.Explain:
		c.explains = true
	case *ast.Insert:
		c.insert(s)
	case *ast.Update:
		c.update(s)
	case *ast.Delete:
		c.delete(s)
	case *ast.Load:
		c.load(s)
	case *ast.Call:
		c.call(s)
	case *ast.Set:
		c.set(s)
	case *ast.Use:
		c.fail(c.login.RequireSight(c.in(s.DBName.String(), "")))
	case *ast.Show:
		c.show(s)
	case *ast.LockTables:
		for _, t := range parser.TablesOf(lockedTables(s)) {
			if name, ok := t.Expr.(ast.TableName); ok && !c.Temporary(c.table(name).Database, name.Name.String()) {
				c.need(Object{Database: c.table(name).Database}, LockTables)
			}
		}
	case *ast.Analyze:
		for _, name := range s.Tables {
			c.needOnTable(c.table(name), Select|Insert)
		}
	case *ast.Flush:
		c.need(Object{}, Reload)
	case *ast.DBDDL:
		c.need(c.in(s.DBName, ""), map[string]Privilege{ast.CreateStr: Create, ast.DropStr: Drop, ast.AlterStr: Alter}[s.Action])
	case *ast.DDL:
		return c.define(s)
	case *ast.AlterTable:
		c.alterTable(s)
	case ast.InjectedStatement:
		c.refuseIfStored()
		c.own(parser.StatementOf(s))
	default:
		c.need(Object{}, Super)
	}
	return true
}

func (c *checker) refuseIfStored() {
	if c.stored {
		c.fail(failure(errDynamicSQL, "This statement is not allowed in a trigger or a view, or in a routine that one invokes"))
	}
}

func lockedTables(s *ast.LockTables) (tables ast.TableExprs) {
	for _, t := range s.Tables {
		tables = append(tables, t.Table)
	}
	return tables
}

func (c *checker) set(s *ast.Set) {
	for _, e := range s.Exprs {
		_, written, _, err := ast.VarScopeForColName(e.Name)
		c.fail(err)
		for _, scope := range []ast.SetScope{e.Scope, written} {
			if scope != ast.SetScope_None && scope != ast.SetScope_Session && scope != ast.SetScope_User {
				c.need(Object{}, Super)
			}
		}
	}
}

func (c *checker) show(s *ast.Show) {
	database, name := cmp.Or(s.Database, s.Table.DbQualifier.String()), s.Table.Name.String()
	if s.ShowTablesOpt != nil {
		database = cmp.Or(s.ShowTablesOpt.DbName, database)
	}
	switch strings.ToLower(s.Type) {
	case "variables", "status", "warnings", "errors", "engines", "plugins", "charset", "character set", "collation",
		"processlist", "databases", "schemas", ast.ProcedureStatusStr, ast.FunctionStatusStr: // The lists among them are filtered.
	case "tables", "table status", "triggers", "create database", "create schema":
		c.fail(c.login.RequireSight(c.in(database, "")))
	case "events", ast.CreateEventStr:
		c.need(c.in(database, ""), Event)
	case "columns", "fields", "index", "indexes", "keys", ast.CreateTableStr, "create view":
		// Where the statement names two databases, either may count.
		for _, o := range []Object{c.in(database, name), c.in(cmp.Or(s.Table.DbQualifier.String(), database), name)} {
			if _, isView := c.relation(o).(*catalog.View); isView && strings.HasPrefix(strings.ToLower(s.Type), "create") {
				c.need(o, ShowView)
			}
			if !c.Temporary(o.Database, o.Name) {
				c.fail(c.login.RequireSight(o))
			}
		}
	case ast.CreateTriggerStr:
		c.need(c.triggerTable(database, name), Trigger)
	case ast.CreateProcedureStr:
		c.showRoutine(c.routineNamed(Procedure, database, name))
	default:
		c.fail(c.login.RequireAny(Object{}, Super|ReplicationClient))
	}
}

// triggerTable returns the table that has a trigger, or else the database.
func (c *checker) triggerTable(database, trigger string) Object {
	o := c.in(database, "")
	if found := c.Catalog.Database(o.Database); found != nil {
		for _, table := range c.Catalog.TablesWithTriggers(found.ID) {
			for _, t := range table.Triggers {
				if strings.EqualFold(t.Name, trigger) {
					o.Name = table.Name
				}
			}
		}
	}
	return o
}
