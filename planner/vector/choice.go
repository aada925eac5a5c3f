package vector

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// branchesOf spells CASE, IF, IFNULL and COALESCE alike. The last branch has no condition.
func branchesOf(e sql.Expression) (branches []expression.CaseBranch) {
	args := e.Children()
	otherwise := args[len(args)-1]
	switch e := e.(type) {
	case *expression.Case:
		for _, branch := range e.Branches {
			if e.Expr != nil {
				branch.Cond = expression.NewEquals(e.Expr, branch.Cond)
			}
			branches = append(branches, branch)
		}
		if e.Else == nil {
			otherwise = expression.NewLiteral(nil, types.Null)
		}
	case *function.If:
		branches = append(branches, expression.CaseBranch{Cond: args[0], Value: args[1]})
	default:
		for _, arg := range args[:len(args)-1] {
			branches = append(branches, expression.CaseBranch{Cond: expression.NewNot(expression.NewIsNull(arg)), Value: arg})
		}
	}
	return append(branches, expression.CaseBranch{Value: otherwise})
}

// choice evaluates each branch only for the rows that take it.
func (w *worker) choice(branches []expression.CaseBranch, f *form) kernel {
	if f.class == opaque {
		return nil
	}
	conditions, values := make([]selector, len(branches)), make([]kernel, len(branches))
	constants, allConstant := &column{}, true
	for i, branch := range branches {
		if branch.Cond != nil {
			conditions[i] = w.selector(branch.Cond, true)
		}
		value, constant := w.constant(branch.Value)
		switch {
		case constant && value == nil:
			values[i] = w.repeat(f, nil)
		case convertible(w.formOf(w.ctx, branch.Value), f):
			values[i] = w.convert(branch.Value, f, w.kernel)
		default:
			return nil
		}
		constants.appendBoxed(w.ctx, f, value)
		allConstant = allConstant && constant && constants.boxed == nil
	}
	last := len(branches) - 1
	if allConstant {
		return func(b *batch) (*column, error) {
			taken := w.rows.get(b.n)
			for i := range taken {
				taken[i] = int32(last)
			}
			err := w.split(b, conditions[:last], func(branch int, rows []int32) error {
				for _, row := range rows {
					taken[row] = int32(branch)
				}
				return nil
			})
			if err != nil {
				return nil, err
			}
			return w.gather(constants, taken, true), nil
		}
	}
	if f.class == text {
		return func(b *batch) (*column, error) { return w.blendText(b, conditions, values, f) }
	}
	// A constant ELSE is laid down first, which saves finding its rows.
	var ground kernel
	if isConstant(branches[last].Value) {
		ground, conditions = values[last], conditions[:last]
	}
	return func(b *batch) (*column, error) {
		out := intColumn(w.ints.get(b.n), nil)
		paint := func(k kernel, rows []int32) error {
			c, err := k.typed(b.keep(rows))
			if err == nil {
				w.scatter(out, rows, c)
			}
			return err
		}
		var err error
		if ground != nil {
			err = paint(ground, everyRow[:b.n])
		}
		if err == nil {
			err = w.split(b, conditions, func(branch int, rows []int32) error { return paint(values[branch], rows) })
		}
		if err == nil && f.class == number && !within(out, f.least, f.most) {
			err = errSlow
		}
		return out, err
	}
}

// scatter writes the values of c to those rows of out.
func (a *arena) scatter(out *column, rows []int32, c *column) {
	if len(rows) == len(out.Ints) {
		copy(out.Ints, c.Ints)
	} else {
		for i, row := range rows {
			out.Ints[row] = c.Ints[i]
		}
	}
	if c.Nulls != nil && out.Nulls == nil {
		out.Nulls = a.flags.zeroed(len(out.Ints))
	}
	for i := 0; i < len(rows) && out.Nulls != nil; i++ {
		out.Nulls[rows[i]] = c.isNull(i)
	}
}

// split calls take with the rows of each branch that has any.
func (w *worker) split(b *batch, conditions []selector, take func(branch int, rows []int32) error) error {
	rest := everyRow[:b.n]
	for branch, condition := range conditions {
		if condition == nil {
			return take(branch, rest)
		}
		chosen, err := condition(b.keep(rest))
		if err != nil {
			return err
		}
		if len(chosen) == 0 {
			continue
		}
		if err := take(branch, w.compose(rest, chosen)); err != nil || len(chosen) == len(rest) || branch == len(conditions)-1 {
			return err
		}
		rest = w.compose(rest, w.others(len(rest), chosen))
	}
	return nil
}

func (w *worker) blendText(b *batch, conditions []selector, values []kernel, f *form) (*column, error) {
	// Branches are laid end to end, and then put back in the order of the rows.
	all, places := &column{}, w.rows.get(b.n)
	err := w.split(b, conditions, func(branch int, rows []int32) error {
		c, err := values[branch].typed(b.keep(rows))
		if err != nil {
			return err
		}
		first := all.len()
		for i, row := range rows {
			places[row] = int32(first + i)
		}
		all.append(f, c)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return w.gather(all, places, false), nil
}
