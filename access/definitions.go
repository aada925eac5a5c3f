package access

import (
	"cmp"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/parser"
)

// define checks a DDL statement, and reports whether to look inside it: a program's body is checked when it runs.
func (c *checker) define(s *ast.DDL) bool {
	c.refuseIfStored()
	switch {
	case s.TriggerSpec != nil && s.Action == ast.DropStr:
		name := s.TriggerSpec.TrigName
		c.need(c.triggerTable(name.Qualifier.String(), name.Name.String()), Trigger)
	case s.TriggerSpec != nil:
		c.need(c.table(s.Table), Trigger)
		c.need(c.in(cmp.Or(s.TriggerSpec.TrigName.Qualifier.String(), s.Table.DbQualifier.String()), s.Table.Name.String()), Trigger)
		c.sign(&s.TriggerSpec.Definer)
	case s.ProcedureSpec != nil && s.Action == ast.DropStr:
		name := s.ProcedureSpec.ProcName
		c.needOnRoutine(c.routineNamed(Procedure, name.Qualifier.String(), name.Name.String()), AlterRoutine)
	case s.ProcedureSpec != nil:
		c.createRoutine(s.ProcedureSpec)
	case s.EventSpec != nil:
		c.defineEvent(s.EventSpec)
	case s.ViewSpec != nil:
		c.need(c.table(s.ViewSpec.ViewName), CreateView|when(s.OrReplace || s.Action == ast.AlterStr, Drop))
		c.sign(&s.ViewSpec.Definer)
		return true
	default:
		c.defineTables(s)
		return true
	}
	return false
}

func when(condition bool, p Privilege) Privilege {
	if condition {
		return p
	}
	return 0
}

func (c *checker) createRoutine(spec *ast.ProcedureSpec) {
	c.need(c.in(spec.ProcName.Qualifier.String(), ""), CreateRoutine)
	c.sign(&spec.Definer)
}

func (c *checker) defineEvent(spec *ast.EventSpec) {
	c.need(c.in(spec.EventName.Qualifier.String(), ""), Event)
	if !spec.RenameName.IsEmpty() {
		c.need(c.in(cmp.Or(spec.RenameName.Qualifier.String(), spec.EventName.Qualifier.String()), ""), Event)
	}
	c.sign(&spec.Definer)
	parser.Walk(&spec.OnSchedule, c.visit)
}

func (c *checker) defineTables(s *ast.DDL) {
	switch s.Action {
	case ast.CreateStr:
		if o := c.table(s.Table); s.Temporary {
			c.need(Object{Database: o.Database}, CreateTemporaryTables)
		} else {
			clauses := parser.ClausesOf(s)
			c.need(o, Create|when(s.OrReplace, Drop)|when(s.OptSelect != nil || clauses != nil && clauses.LocalFile != "", Insert))
		}
		if s.OptLike != nil {
			for _, name := range s.OptLike.LikeTables {
				c.needOnTable(c.table(name), Select)
			}
		}
		c.references(s)
	case ast.DropStr:
		for _, name := range s.FromTables {
			c.needOnTable(c.table(name), Drop)
		}
		for _, name := range s.FromViews {
			c.need(c.table(name), Drop)
		}
	case ast.TruncateStr:
		c.needOnTable(c.table(s.Table), Drop)
	case ast.RenameStr:
		c.rename(s)
	default:
		c.need(Object{}, Super)
	}
}

func (c *checker) rename(s *ast.DDL) {
	for i, name := range s.FromTables {
		c.need(c.table(name), Alter|Drop)
		c.need(c.table(s.ToTables[i]), Create|Insert)
	}
}

// references checks the parents of new foreign keys, which lie in the child's database unless they name another.
func (c *checker) references(s *ast.DDL) {
	parser.Walk(&s.TableSpec, func(node any) bool {
		if key, ok := node.(*ast.ForeignKeyDefinition); ok && !key.ReferencedTable.IsEmpty() {
			parent := key.ReferencedTable
			c.need(c.in(cmp.Or(parent.DbQualifier.String(), s.Table.DbQualifier.String()), parent.Name.String()), References)
		}
		return true
	})
}

func (c *checker) alterTable(s *ast.AlterTable) {
	c.refuseIfStored()
	o := c.table(s.Table)
	for _, action := range s.Statements {
		switch {
		case action.Action == ast.RenameStr && len(action.FromTables) > 0:
			c.rename(action)
		case action.IndexSpec != nil && action.Auth.AuthType == ast.AuthType_INDEX && c.login.On(o)&Alter == 0:
			c.needOnTable(o, Index)
		default:
			c.needOnTable(o, Alter)
			c.references(action)
		}
	}
	if len(s.Statements) == 0 {
		c.needOnTable(o, Alter)
	}
}

// own checks one of Ebb's statements on the names that it gives. Its handler checks the tables that those lead to.
func (c *checker) own(statement parser.Statement) {
	table := func(name parser.TableName) Object { return c.in(name.Database, name.Name) }
	switch s := statement.(type) {
	case *parser.CreateUser, *parser.AlterUser, *parser.SetPassword, *parser.RenameUser, *parser.CreateRole, *parser.DropAccounts,
		*parser.Grant, *parser.Revoke, *parser.GrantRoles, *parser.RevokeRoles, *parser.SetRole, *parser.SetDefaultRole,
		*parser.ShowGrants, *parser.ShowCreateUser: // Apply and the like check them, on the accounts as they then stand.
	case *parser.ShowDroppedSchemas: // It is filtered.
	case *parser.CreateAlert, *parser.DropAlert: // An alert is its creator's, and its query is checked as a statement of its own.
	case *parser.CreateFolder, *parser.CreateFile, *parser.ShowFiles, *parser.ShowDroppedFiles, *parser.ShowFile, *parser.ShowFileVersions,
		*parser.RunFile, *parser.MoveItem, *parser.DropItem, *parser.GrantOnItem, *parser.RevokeOnItem, *parser.ShowItemGrants: // Folders have roles of their own.
	case *parser.UndropItem:
		c.need(Object{}, when(s.FailSafe, Super))
	case *parser.ShowDroppedTables:
		c.fail(c.login.RequireSight(c.in(s.Database, "")))
	case *parser.ShowProperties:
		c.fail(c.login.RequireSight(table(s.Table)))
	case *parser.DescribeExtended:
		c.fail(c.login.RequireSight(table(s.Table)))
	case *parser.DescribeDetail:
		c.fail(c.login.RequireSight(table(s.Table)))
	case *parser.AlterTable:
		clauses := s.Clauses
		c.need(table(s.Table), Alter|when(clauses.DeleteRows != nil || clauses.DropRowDeletion, Delete)|
			when(clauses.DropPartitions != nil, Drop))
	case *parser.AlterSchema:
		c.need(c.in(s.Name, ""), Alter)
	case *parser.RestoreTable:
		c.need(table(s.Table), Select|Alter|Insert|Delete)
	case *parser.RestoreDatabase:
		c.need(c.in(s.Name, ""), Select|Alter|Insert|Delete|Create|Drop)
	case *parser.UndropTable:
		c.need(table(s.Table), Select|Drop)
		c.need(table(*cmp.Or(s.RenameTo, &s.Table)), Create)
	case *parser.UndropSchema:
		c.need(c.in(s.Name, ""), Select|Drop|Create)
	case *parser.Clone:
		c.need(table(s.Source), Select)
		c.need(table(s.Table), Create|when(s.OrReplace, Drop))
	case *parser.DropSnapshot:
		c.need(table(s.Table), Drop)
	case *parser.Vacuum:
		c.need(table(s.Table), Alter)
	case *parser.Reorg:
		c.need(table(s.Table), Alter)
	case *parser.Optimize:
		for _, name := range s.Tables {
			c.need(table(name), Select|Insert)
		}
	case *parser.DumpFolder:
		c.need(Object{}, Super)
		c.need(Object{}, Select)
	case *parser.Erase:
		c.need(table(s.Table), Erase)
		parser.Walk(&s.Where, c.visit)
	case *parser.CreateRowPolicy:
		c.need(table(s.Table), Alter|GrantOption)
	case *parser.DropRowPolicy:
		c.need(table(s.Table), Alter|GrantOption)
	case *parser.ShowRowPolicies:
		c.fail(c.login.RequireSight(table(s.Table)))
	case *parser.RefreshStream:
		c.need(table(s.Table), Select|when(s.Full, Alter|Delete))
	case *parser.CreateFunction:
		c.createRoutine(s.Procedure)
	case *parser.DropFunction:
		c.needOnRoutine(c.routineNamed(Function, s.Function.Database, s.Function.Name), AlterRoutine)
	case *parser.ShowCreateFunction:
		c.showRoutine(c.routineNamed(Function, s.Function.Database, s.Function.Name))
	default:
		c.need(Object{}, Super)
	}
}
