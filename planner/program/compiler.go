package program

import (
	"context"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/parser"
)

type compiler struct {
	host    Host
	program *Program
	scope   *scope
	labels  []*label
	returns bool
	err     error // the first
}

// scope holds what one block declares.
type scope struct {
	outer      *scope
	variables  map[string]*Reference
	cursors    map[string]*declaredCursor
	conditions map[string]condition
	handlers   []*handler
	// exit leaves the block.
	exit *jump
}

func newScope(outer *scope) *scope {
	return &scope{outer: outer, variables: map[string]*Reference{}, cursors: map[string]*declaredCursor{}, conditions: map[string]condition{}, exit: &jump{}}
}

// find looks for a name from the innermost scope outwards.
func find[T any](s *scope, name string, in func(*scope) map[string]T) (found T, ok bool) {
	for ; s != nil && !ok; s = s.outer {
		found, ok = in(s)[strings.ToLower(name)]
	}
	return found, ok
}

func (c *compiler) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *compiler) declare(v Variable) (_ *Reference, fresh bool) {
	name := strings.ToLower(v.Name)
	fresh = c.scope.variables[name] == nil
	c.scope.variables[name] = &Reference{variable: v, slot: len(c.program.variables)}
	c.program.variables = append(c.program.variables, v)
	return c.scope.variables[name], fresh
}

func (c *compiler) variable(name string) *Reference {
	found, _ := find(c.scope, name, func(s *scope) map[string]*Reference { return s.variables })
	return found
}

// column returns the variable that a column name means, or nil.
func (c *compiler) column(name *ast.ColName) *Reference {
	row := strings.ToLower(name.Qualifier.Name.String())
	switch spec := c.program.spec; {
	case row == "":
		return c.variable(name.Name.String())
	case spec.Kind != Trigger || row != "new" && row != "old":
		return nil
	case row == "new" && spec.Event == ast.DeleteStr, row == "old" && spec.Event == ast.InsertStr:
		c.fail(sql.ErrInvalidUseOfOldNew.New(row, spec.Event))
		return nil
	}
	found := c.variable(row + "." + name.Name.String())
	if found == nil {
		c.fail(sql.ErrUnknownColumn.New(name.Name.String(), row))
	}
	return found
}

// substitute replaces each name of a variable under root, which is a pointer, by a Reference.
func (c *compiler) substitute(root any) {
	parser.Walk(root, func(node any) bool {
		switch n := node.(type) {
		case *ast.AliasedExpr:
			// A result column keeps the variable's name.
			if name, ok := n.Expr.(*ast.ColName); ok && n.InputExpression == "" && c.column(name) != nil {
				n.InputExpression = name.Name.String()
			}
		case *ast.Expr:
			if name, ok := (*n).(*ast.ColName); ok {
				if variable := c.column(name); variable != nil {
					*n = ast.InjectedExpr{Expression: variable}
				}
				return false
			}
		}
		return true
	})
}

// Reference stands for a variable in a syntax tree.
type Reference struct {
	variable Variable
	slot     int
}

var _ ast.Injectable = (*Reference)(nil)

func (r *Reference) String() string { return r.variable.Name }

type bindingKey struct{}

// WithResolvedChildren gives a statement the variable's value, since it is bound for each run. An
// expression that is bound once gets a field of the frame's values.
func (r *Reference) WithResolvedChildren(ctx context.Context, _ []any) (any, error) {
	if ctx.Value(bindingKey{}) != nil {
		return expression.NewGetField(r.slot, r.variable.Type, r.variable.Name, true), nil
	}
	return expression.NewLiteral(frameOf(ctx).values[r.slot], r.variable.Type), nil
}

// Assign sets the variable in the program that ctx runs.
func (r *Reference) Assign(ctx *sql.Context, value any, from sql.Type) (err error) {
	if r.variable.ReadOnly != nil {
		return r.variable.ReadOnly
	}
	f := frameOf(ctx)
	if value, err = f.host.Convert(ctx, value, from, r.variable); err == nil {
		f.values[r.slot] = value
	}
	return err
}

// evaluator returns an expression's value and type.
type evaluator func(*frame) (any, sql.Type, error)

func (c *compiler) expression(e ast.Expr) evaluator {
	c.substitute(&e)
	query := &ast.Select{SelectExprs: ast.SelectExprs{&ast.AliasedExpr{Expr: e}}}
	var bound sql.Expression
	tried := false
	return func(f *frame) (_ any, _ sql.Type, err error) {
		if !tried {
			if bound, err = f.host.Bind(f.ctx.WithContext(context.WithValue(f.ctx.Context, bindingKey{}, true)), e); err != nil {
				return nil, nil, err
			}
			tried = true
		}
		if bound != nil {
			value, err := bound.Eval(f.ctx, f.values)
			return value, bound.Type(f.ctx), err
		}
		schema, rows, err := f.host.Query(f.ctx, query, "", 1)
		if err != nil {
			return nil, nil, err
		}
		return rows[0][0], schema[0].Type, nil
	}
}

func (c *compiler) condition(e ast.Expr) func(*frame) (bool, error) {
	evaluate := c.expression(e)
	return func(f *frame) (bool, error) {
		value, _, err := evaluate(f)
		if value == nil || err != nil {
			return false, err
		}
		return sql.ConvertToBool(f.ctx, value)
	}
}

// assigner stores a value in a variable of the program or of the session.
type assigner func(ctx *sql.Context, value any, from sql.Type) error

func (c *compiler) target(name string) assigner {
	if user, ok := strings.CutPrefix(name, "@"); ok {
		return func(ctx *sql.Context, value any, from sql.Type) error {
			return ctx.SetUserVariable(ctx, user, value, from)
		}
	}
	variable := c.variable(name)
	if variable == nil {
		c.fail(sql.ErrUndeclaredVariable.New(name))
	}
	return variable.Assign
}

func assignAll(f *frame, targets []assigner, schema sql.Schema, row sql.Row) error {
	for i, assign := range targets {
		if err := assign(f.ctx, row[i], schema[i].Type); err != nil {
			return err
		}
	}
	return nil
}
