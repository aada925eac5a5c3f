package program

import (
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

func (c *compiler) statement(stmt ast.Statement) step {
	switch s := stmt.(type) {
	case *ast.BeginEndBlock:
		return c.block(s)
	case *ast.IfStatement:
		return c.branches(s.Conditions, c.statements(s.Else))
	case *ast.CaseStatement:
		return c.cases(s)
	case *ast.Loop:
		return c.loop(s.Label, nil, s.Statements, nil)
	case *ast.While:
		return c.loop(s.Label, s.Condition, s.Statements, nil)
	case *ast.Repeat:
		return c.loop(s.Label, nil, s.Statements, s.Condition)
	case *ast.Leave:
		return c.jumpTo(s.Label, false)
	case *ast.Iterate:
		return c.jumpTo(s.Label, true)
	case *ast.Return:
		return c.returning(s)
	}
	return c.guarded(c.simple(stmt))
}

func (c *compiler) statements(list ast.Statements) step {
	steps := make([]step, len(list))
	for i, stmt := range list {
		steps[i] = c.statement(stmt)
	}
	return inTurn(steps)
}

func inTurn(steps []step) step {
	return func(f *frame) error {
		for _, run := range steps {
			if err := run(f); err != nil {
				return err
			}
		}
		return nil
	}
}

// simple compiles a statement that holds no others.
func (c *compiler) simple(stmt ast.Statement) step {
	switch s := stmt.(type) {
	case *ast.Declare:
		c.fail(failure(1064, "42000", "DECLARE may only stand at the beginning of a BEGIN … END block"))
	case *ast.DDL:
		if s.Action == ast.CreateStr && (s.ProcedureSpec != nil || s.TriggerSpec != nil) {
			c.fail(failure(1303, "2F003", "Can't create a stored program from within another stored routine"))
		}
	case *ast.Set:
		return c.set(s)
	case *ast.Signal:
		return c.signal(s, false)
	case *ast.Resignal:
		return c.signal(&s.Signal, true)
	case *ast.OpenCursor:
		return c.cursor(s.Name).open
	case *ast.CloseCursor:
		return c.cursor(s.Name).close
	case *ast.FetchCursor:
		return c.fetch(s)
	case ast.SelectStatement:
		if into := s.GetInto(); into != nil && len(into.Variables) > 0 {
			return c.selectInto(s, into)
		} else if into == nil && c.program.spec.Kind != Procedure {
			c.fail(ErrResultSet)
		}
	}
	return c.execute(stmt)
}

// ErrResultSet refuses a result set where no client can take it.
var ErrResultSet = failure(1415, "0A000", "Not allowed to return a result set from a function or trigger")

func (c *compiler) execute(stmt ast.Statement) step {
	text := ast.String(stmt)
	if _, defines := stmt.(*ast.DDL); !defines || stmt.(*ast.DDL).OptSelect != nil {
		c.substitute(&stmt)
	}
	return func(f *frame) error { return f.host.Execute(f.ctx, stmt, text) }
}

func (c *compiler) set(s *ast.Set) step {
	var steps []step
	for i, e := range s.Exprs {
		var target *Reference
		if e.Scope == ast.SetScope_None {
			target = c.column(e.Name)
		}
		switch {
		case target != nil && target.variable.ReadOnly != nil:
			c.fail(target.variable.ReadOnly)
		case target != nil:
			steps = append(steps, assignment(c.expression(e.Expr), target.Assign))
		default:
			steps = append(steps, c.execute(&ast.Set{Exprs: s.Exprs[i : i+1]}))
		}
	}
	return inTurn(steps)
}

func assignment(evaluate evaluator, targets ...assigner) step {
	return func(f *frame) error {
		value, from, err := evaluate(f)
		for i := 0; i < len(targets) && err == nil; i++ {
			err = targets[i](f.ctx, value, from)
		}
		return err
	}
}

var errNoData = failure(1329, "02000", "No data - zero rows fetched, selected, or processed")

func (c *compiler) selectInto(query ast.SelectStatement, into *ast.Into) step {
	var targets []assigner
	for _, name := range into.Variables {
		targets = append(targets, c.target(name.String()))
	}
	switch q := query.(type) {
	case *ast.Select:
		q.Into = nil
	case *ast.SetOp:
		q.Into = nil
	}
	text := ast.String(query)
	c.substitute(&query)
	return func(f *frame) error {
		schema, rows, err := f.host.Query(f.ctx, query, text, 2)
		switch {
		case err != nil:
			return err
		case len(schema) != len(targets):
			return sql.ErrColumnNumberDoesNotMatch.New()
		case len(rows) == 0:
			return warning{errNoData}
		case len(rows) > 1:
			return sql.ErrMoreThanOneRow.New()
		}
		return assignAll(f, targets, schema, rows[0])
	}
}

func (c *compiler) declareVariables(d *ast.DeclareVariables) step {
	typ, err := c.host.Type(d.VarType)
	c.fail(err)
	// The default cannot see the variables that it sets.
	var initial ast.Expr = &ast.NullVal{}
	if d.VarType.Default != nil {
		initial = d.VarType.Default
	}
	evaluate := c.expression(initial)
	var targets []assigner
	for _, name := range d.Names {
		variable, fresh := c.declare(Variable{Name: name.String(), Type: typ})
		if !fresh {
			c.fail(sql.ErrDeclareVariableDuplicate.New(name.String()))
		}
		targets = append(targets, variable.Assign)
	}
	return c.guarded(assignment(evaluate, targets...))
}

type declaredCursor struct {
	name  string
	slot  int
	query ast.SelectStatement
}

// cursor holds the rows that an open cursor has yet to give.
type cursor struct {
	open   bool
	schema sql.Schema
	rows   []sql.Row
}

// declareCursor returns the step that closes the cursor, each time that its block begins.
func (c *compiler) declareCursor(d *ast.DeclareCursor) step {
	name := strings.ToLower(d.Name)
	if c.scope.cursors[name] != nil {
		c.fail(sql.ErrDeclareCursorDuplicate.New(d.Name))
	}
	declared := &declaredCursor{name: d.Name, slot: c.program.cursors, query: d.SelectStmt}
	c.substitute(&declared.query)
	c.scope.cursors[name] = declared
	c.program.cursors++
	return func(f *frame) error {
		f.cursors[declared.slot] = cursor{}
		return nil
	}
}

func (c *compiler) cursor(name string) *declaredCursor {
	found, ok := find(c.scope, name, func(s *scope) map[string]*declaredCursor { return s.cursors })
	if !ok {
		c.fail(sql.ErrCursorNotFound.New(name))
	}
	return found
}

func (d *declaredCursor) open(f *frame) error {
	if f.cursors[d.slot].open {
		return sql.ErrCursorAlreadyOpen.New(d.name)
	}
	schema, rows, err := f.host.Query(f.ctx, d.query, "", 0)
	f.cursors[d.slot] = cursor{err == nil, schema, rows}
	return err
}

func (d *declaredCursor) close(f *frame) error {
	if !f.cursors[d.slot].open {
		return sql.ErrCursorNotOpen.New(d.name)
	}
	f.cursors[d.slot] = cursor{}
	return nil
}

func (c *compiler) fetch(s *ast.FetchCursor) step {
	d := c.cursor(s.Name)
	var targets []assigner
	for _, name := range s.Variables {
		targets = append(targets, c.target(name))
	}
	return func(f *frame) error {
		open := &f.cursors[d.slot]
		switch {
		case !open.open:
			return sql.ErrCursorNotOpen.New(d.name)
		case len(open.schema) != len(targets):
			return sql.ErrFetchIncorrectCount.New()
		case len(open.rows) == 0:
			return errNoData
		}
		row := open.rows[0]
		open.rows = open.rows[1:]
		return assignAll(f, targets, open.schema, row)
	}
}
