package access

import (
	"cmp"
	"slices"
	"strings"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
)

var triggerEvents = map[string]Privilege{ast.InsertStr: Insert, ast.UpdateStr: Update, ast.DeleteStr: Delete}

// write checks a change to a table, and the triggers that it fires as their definers.
func (c *checker) write(o Object, needed Privilege) {
	c.needOnTable(o, needed)
	c.followView(o)
	table, ok := c.relation(o).(*catalog.Table)
	if !ok {
		return
	}
	for _, trigger := range table.Triggers {
		ddl, ok := c.parse(trigger.Create, trigger.SQLMode).(*ast.DDL)
		if !ok || needed&triggerEvents[strings.ToLower(ddl.TriggerSpec.Event)] == 0 {
			continue
		}
		if as := c.definer(trigger.Definer); c.err == nil {
			c.fail(as.Require(o, Trigger))
			c.fail(c.follow(followed{trigger.Create, o.Database, as.Account}, as, ddl.TriggerSpec.Body))
		}
	}
}

// hasColumn errs towards yes.
func (c *checker) hasColumn(o Object, name string) bool {
	table, ok := c.relation(o).(*catalog.Table)
	return !ok || table.Find(name) >= 0
}

// reading returns Select if one of the nodes, which are pointers, may read a column of the table.
func (c *checker) reading(o Object, nodes ...any) (needed Privilege) {
	for _, root := range nodes {
		parser.Walk(root, func(node any) bool {
			switch n := node.(type) {
			case *ast.ValuesFuncExpr:
				return false
			case *ast.AssignmentExpr:
				needed |= c.reading(o, &n.Expr)
				return false
			case *ast.ColName:
				if c.hasColumn(o, n.Name.String()) {
					needed = Select
				}
			}
			return needed == 0
		})
	}
	return needed
}

func returning(list ast.SelectExprs) Privilege {
	if len(list) > 0 {
		return Select
	}
	return 0
}

func (c *checker) insert(s *ast.Insert) {
	c.declare(s.With)
	o, needed := c.table(s.Table), Insert|returning(s.Returning)
	if s.Action == ast.ReplaceStr {
		needed |= Delete
	}
	if len(s.OnDup) > 0 {
		needed |= Update | c.reading(o, &s.OnDup)
	}
	c.write(o, needed)
}

func (c *checker) update(s *ast.Update) {
	c.declare(s.With)
	// A column without a qualifier belongs to a derived table if no real one has it.
	inRealTable := func(column string) bool {
		return slices.ContainsFunc(parser.TablesOf(s.TableExprs), func(t *ast.AliasedTableExpr) bool {
			name, ok := t.Expr.(ast.TableName)
			return ok && !slices.Contains(c.ctes, strings.ToLower(name.Name.String())) && c.hasColumn(c.table(name), column)
		})
	}
	c.change(s.TableExprs, Update|returning(s.Returning), func(o Object, alias string) bool {
		return slices.ContainsFunc(s.Exprs, func(e *ast.AssignmentExpr) bool {
			switch qualifier, column := e.Name.Qualifier.Name.String(), e.Name.Name.String(); {
			case qualifier != "":
				return strings.EqualFold(qualifier, alias) || strings.EqualFold(qualifier, o.Name)
			case o.Database == "":
				return !inRealTable(column)
			default:
				return c.hasColumn(o, column)
			}
		})
	}, &s.Exprs, &s.Where, &s.OrderBy)
}

func (c *checker) delete(s *ast.Delete) {
	c.declare(s.With)
	c.change(s.TableExprs, Delete|returning(s.Returning), func(o Object, alias string) bool {
		return len(s.Targets) == 0 || slices.ContainsFunc(s.Targets, func(t ast.TableName) bool {
			return strings.EqualFold(t.Name.String(), alias) || strings.EqualFold(t.Name.String(), o.Name)
		})
	}, &s.Where, &s.OrderBy)
	// go-mysql-server looks a target up by itself, so it need not be the table in FROM that has the same name.
	for _, target := range s.Targets {
		if !target.DbQualifier.IsEmpty() || c.relation(Object{Database: c.Database, Name: target.Name.String()}) != nil {
			c.write(c.table(target), Delete)
		}
	}
}

// change checks the tables of UPDATE or DELETE. In a join all are read; a lone table only if the clauses name its columns.
// isTarget gets an object without a database for a derived table.
func (c *checker) change(from ast.TableExprs, needed Privilege, isTarget func(o Object, alias string) bool, clauses ...any) {
	tables := parser.TablesOf(from)
	for _, t := range tables {
		name, ok := t.Expr.(ast.TableName)
		switch {
		case !ok || slices.Contains(c.ctes, strings.ToLower(name.Name.String())) && len(tables) > 1 || c.isCTE(name):
			// go-mysql-server would write through it to the table inside.
			if alias := cmp.Or(t.As.String(), name.Name.String()); len(tables) == 1 || isTarget(Object{Name: alias}, alias) {
				c.fail(failure(errNotUpdatable, "The target table %s of the %s is not updatable", alias, needed&^Select))
			}
		case len(tables) == 1:
			c.targets = append(c.targets, t)
			c.write(c.table(name), needed|c.reading(c.table(name), clauses...))
		case isTarget(c.table(name), cmp.Or(t.As.String(), name.Name.String())):
			c.write(c.table(name), needed)
		}
	}
}

func (c *checker) load(s *ast.Load) {
	o := c.table(s.Table)
	needed := Insert
	if strings.TrimSpace(s.IgnoreOrReplace) == ast.ReplaceStr {
		needed |= Delete
	}
	c.write(o, needed)
	if !s.Local {
		c.fail(c.login.RequireFile(c.FileDir, s.Infile))
	}
}
