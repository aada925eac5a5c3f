package program

import (
	"errors"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// jump passes through the steps, as an error, up to the one that it belongs to.
type jump struct {
	_ byte // Each jump needs an address of its own.
}

func (*jump) Error() string { return "jump" }

type label struct {
	name           string
	leave, iterate *jump // iterate is nil for a block
}

// labelled compiles what is inside a label, which may have no name.
func (c *compiler) labelled(l *label, inside func()) {
	if l.name != "" && c.label(l.name) != nil {
		c.fail(sql.ErrLoopRedefinition.New(l.name))
	}
	c.labels = append(c.labels, l)
	inside()
	c.labels = c.labels[:len(c.labels)-1]
}

func (c *compiler) label(name string) *label {
	if i := slices.IndexFunc(c.labels, func(l *label) bool { return strings.EqualFold(l.name, name) }); i >= 0 {
		return c.labels[i]
	}
	return nil
}

func (c *compiler) jumpTo(name string, iterate bool) step {
	switch l := c.label(name); {
	case l != nil && !iterate:
		return func(*frame) error { return l.leave }
	case l != nil && l.iterate != nil:
		return func(*frame) error { return l.iterate }
	case iterate:
		c.fail(sql.ErrLoopLabelNotFound.New("ITERATE", name))
	default:
		c.fail(sql.ErrLoopLabelNotFound.New("LEAVE", name))
	}
	return nil
}

func (c *compiler) block(b *ast.BeginEndBlock) step {
	inner := newScope(c.scope)
	c.scope = inner
	defer func() { c.scope = inner.outer }()
	var steps []step
	c.labelled(&label{name: b.Label, leave: inner.exit}, func() {
		rest := b.Statements
		for ; len(rest) > 0; rest = rest[1:] {
			d, ok := rest[0].(*ast.Declare)
			if !ok {
				break
			}
			steps = append(steps, c.declaration(d)...)
		}
		steps = append(steps, c.statements(rest))
	})
	run := inTurn(steps)
	return func(f *frame) error {
		if err := run(f); !errors.Is(err, inner.exit) {
			return err
		}
		return nil
	}
}

func (c *compiler) declaration(d *ast.Declare) []step {
	switch s := c.scope; {
	case d.Handler != nil:
		c.declareHandler(d.Handler)
	case len(s.handlers) > 0 && d.Cursor != nil:
		c.fail(failure(1338, "42000", "Cursor declaration after handler declaration"))
	case d.Cursor != nil:
		return []step{c.declareCursor(d.Cursor)}
	case len(s.handlers)+len(s.cursors) > 0:
		c.fail(failure(1337, "42000", "Variable or condition declaration after cursor or handler declaration"))
	case d.Variables != nil:
		return []step{c.declareVariables(d.Variables)}
	default:
		c.declareCondition(d.Condition)
	}
	return nil
}

// branches runs the first branch whose condition holds. A handled error in one skips them all.
func (c *compiler) branches(list []ast.IfStatementCondition, otherwise step) step {
	if len(list) == 0 {
		return otherwise
	}
	scope, holds, then, rest := c.scope, c.condition(list[0].Expr), c.statements(list[0].Statements), c.branches(list[1:], otherwise)
	return func(f *frame) error {
		switch yes, err := holds(f); {
		case err != nil:
			return scope.raise(f, err)
		case yes:
			return then(f)
		}
		return rest(f)
	}
}

func (c *compiler) cases(s *ast.CaseStatement) step {
	otherwise := c.guarded(func(*frame) error { return failure(1339, "20000", "Case not found for CASE statement") })
	if s.Else != nil {
		otherwise = c.statements(s.Else)
	}
	var list []ast.IfStatementCondition
	for _, branch := range s.Cases {
		if s.Expr != nil {
			branch.Case = &ast.ComparisonExpr{Operator: ast.EqualStr, Left: s.Expr, Right: branch.Case}
		}
		list = append(list, ast.IfStatementCondition{Expr: branch.Case, Statements: branch.Statements})
	}
	return c.branches(list, otherwise)
}

// loop compiles LOOP, WHILE and REPEAT. Either condition may be nil.
func (c *compiler) loop(name string, while ast.Expr, statements ast.Statements, until ast.Expr) step {
	l := &label{name: name, leave: &jump{}, iterate: &jump{}}
	var steps []step
	leaveIf := func(e ast.Expr, verdict bool) {
		if e == nil {
			return
		}
		scope, holds := c.scope, c.condition(e)
		steps = append(steps, func(f *frame) error {
			yes, err := holds(f)
			if err == nil && yes != verdict {
				return nil
			}
			if err = scope.raise(f, err); err != nil {
				return err
			}
			return l.leave
		})
	}
	c.labelled(l, func() {
		leaveIf(while, false)
		steps = append(steps, c.statements(statements))
		leaveIf(until, true)
	})
	round := inTurn(steps)
	return func(f *frame) error {
		for f.ctx.Err() == nil {
			switch err := round(f); {
			case errors.Is(err, l.leave):
				return nil
			case err != nil && !errors.Is(err, l.iterate):
				return err
			}
		}
		return f.ctx.Err()
	}
}

func (c *compiler) returning(s *ast.Return) step {
	spec := c.program.spec
	if c.returns = true; spec.Kind != Function || s.Expr == nil {
		c.fail(failure(1313, "42000", "RETURN is only allowed in a FUNCTION, with a value"))
		return nil
	}
	scope, evaluate := c.scope, c.expression(s.Expr)
	return func(f *frame) error {
		value, from, err := evaluate(f)
		if err == nil {
			f.result, err = f.host.Convert(f.ctx, value, from, Variable{Name: "RETURN", Type: spec.Returns})
		}
		if err != nil {
			return scope.raise(f, err)
		}
		return errReturned
	}
}
