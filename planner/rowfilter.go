package planner

import (
	"slices"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/mend"
	"github.com/ebbdb/ebb/planner/vector"
	"github.com/ebbdb/ebb/storage"
)

// errTableDenied is MySQL's number for a lack of access to a table.
const errTableDenied = 1142

// policiesOn returns the row access policies that name the connected user, who counts inside a definer's view or routine too.
func (s *Session) policiesOn(def *catalog.Table) []catalog.RowPolicy {
	return slices.DeleteFunc(slices.Clone(def.RowPolicies), func(p catalog.RowPolicy) bool {
		return !slices.ContainsFunc(p.Grantees, func(name string) bool { return s.Login.ActsAs(parser.ParseAccount(name)) })
	})
}

// Filtered reports whether a table may have rows that the user does not see. It implements system.Session.
func (s *Session) Filtered(def *catalog.Table) bool {
	return len(def.RowPolicies) > 0 && s.Login.On(grants.Object{})&grants.Super == 0 &&
		!slices.ContainsFunc(s.policiesOn(def), func(p catalog.RowPolicy) bool { return strings.EqualFold(p.Filter, "TRUE") })
}

func (s *Session) errFiltered(def *catalog.Table, what string) error {
	return numbered(errTableDenied, "The row access policies of %s do not let %s %s", def.Name, s.Login.Account.User, what)
}

// checkWhole refuses a statement that acts on all of a table's rows to a user who sees only some.
func (s *Session) checkWhole(def *catalog.Table) error {
	if s.Filtered(def) {
		return s.errFiltered(def, "act on the whole table")
	}
	return nil
}

// checkOverride guards every way into the past of a table that has or ever had a policy. def is today's.
func (st *statement) checkOverride(def *catalog.Table) error {
	if !def.Guarded {
		return nil
	}
	home := st.session.engine.catalog.Present().DatabaseByID(def.Database).Name
	return st.session.Login.Require(grants.Object{Database: home, Name: def.Name}, grants.OverrideTimeTravel)
}

// judgeContext is where filters are bound and evaluated: in UTC, and beyond the reach of the user's settings.
func (s *Session) judgeContext(ctx *sql.Context) (*sql.Context, error) {
	if s.judge == nil {
		s.judge = s.engine.newSession(0, s.Client())
		fresh := s.judge.Context(ctx)
		for name, value := range map[string]string{"time_zone": "+00:00", "sql_mode": ""} {
			if err := s.judge.SetSessionVariable(fresh, name, value); err != nil {
				s.judge = nil
				return nil, err
			}
		}
	}
	s.judge.Login = s.Login
	s.judge.ClearWarnings()
	judging := s.judge.Context(ctx)
	judging.SetQueryTime(ctx.QueryTime())
	return judging, nil
}

const filterRule = "a filter may use the table's columns, constants and built-in functions, but no subquery, aggregate, variable or stored function"

// bindFilter returns a filter as an expression on the shape's rows, with its constant parts worked out.
func bindFilter(judging *sql.Context, sh *shape, text string) (sql.Expression, error) {
	schema, err := statementOf(judging).bindOnColumns(judging, sh, []string{"(" + text + ")"}, nil)
	if err != nil {
		return nil, badPolicy("%s (%v)", filterRule, err)
	}
	filter := schema[len(schema)-1].Generated.Expr
	if !vector.Repeatable(filter) || contains[*expression.UserVar](judging, filter) || contains[*expression.SystemVar](judging, filter) ||
		slices.Contains(fieldsOf(judging, filter), -1) || types.IsTuple(filter.Type(judging)) {
		return nil, badPolicy(filterRule)
	}
	filter, _, err = transform.Expr(judging, filter, func(ctx *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
		if _, call := e.(sql.FunctionExpression); !call || contains[*expression.GetField](ctx, e) {
			return e, transform.SameTree, nil
		}
		general, err := mend.Expression(ctx, e)
		if err != nil {
			return nil, transform.SameTree, err
		}
		value, err := general.Eval(ctx, nil)
		return expression.NewLiteral(value, general.Type(ctx)), transform.NewTree, err
	})
	return filter, err
}

// fieldsOf lists the positions of the columns that an expression reads.
func fieldsOf(ctx *sql.Context, e sql.Expression) (positions []int) {
	transform.InspectExpr(ctx, e, func(_ *sql.Context, e sql.Expression) bool {
		if field, ok := e.(*expression.GetField); ok && !slices.Contains(positions, field.Index()) {
			positions = append(positions, field.Index())
		}
		return false
	})
	return positions
}

// gate is one user's filter, on the stored rows of one version of a table. A nil gate passes every row.
type gate struct {
	judging *sql.Context
	// stock is for the columnar executor, and general for one row at a time. Both read today's columns.
	stock, general sql.Expression
	today, then    *shape
	// columns are the positions in today that the filter reads, and sources the same in then.
	columns, sources []int
	row              sql.Row
}

// gateOf applies the policies of today's definition to a shape, which may be an earlier one.
func (st *statement) gateOf(ctx *sql.Context, def *catalog.Table, then *shape) (_ *gate, err error) {
	s := st.session
	if !s.Filtered(def) {
		return nil, nil
	}
	g := &gate{then: then, row: make(sql.Row, len(def.Columns))}
	if g.judging, err = s.judgeContext(ctx); err != nil {
		return nil, err
	}
	if g.today, err = s.engine.shapeOf(def, s.engine.catalog.Present().DatabaseByID(def.Database).Name); err != nil {
		return nil, err
	}
	var filters []sql.Expression
	for _, policy := range s.policiesOn(def) {
		filter, err := bindFilter(g.judging, g.today, policy.Filter)
		if err != nil {
			return nil, err
		}
		// A version that lacked one of its columns has no row that the policy is known to pass.
		if !slices.ContainsFunc(fieldsOf(ctx, filter), func(at int) bool { return counterpart(then.def, def.Columns[at]) < 0 }) {
			filters = append(filters, filter)
		}
	}
	if g.stock = expression.JoinOr(filters...); g.stock == nil {
		g.stock = expression.NewFalse()
	}
	g.columns = fieldsOf(ctx, g.stock)
	for _, at := range g.columns {
		g.sources = append(g.sources, counterpart(then.def, def.Columns[at]))
	}
	g.general, err = mend.Expression(g.judging, g.stock)
	return g, err
}

// passes takes a whole stored row.
func (g *gate) passes(stored storage.Row) bool {
	return g == nil || g.decide(func(i int) storage.Value { return stored[g.sources[i]] })
}

// decide hides a row on which the filter fails, since the error might quote it.
func (g *gate) decide(value func(i int) storage.Value) bool {
	for i, at := range g.columns {
		c := &g.then.codecs[g.sources[i]]
		v, err := c.Decode(value(i), time.UTC)
		if err == nil && g.then.def != g.today.def {
			v, err = convertValue(g.judging, v, c.SQL, g.today.schema[at])
		}
		if g.row[at] = v; err != nil {
			return false
		}
	}
	verdict, err := sql.EvaluateCondition(g.judging, g.general, g.row)
	return err == nil && sql.IsTrue(verdict)
}

// narrow makes a seek that names its columns pass over hidden rows, before anything else looks at them.
func (g *gate) narrow(seek storage.Seek) storage.Seek {
	if g == nil {
		return seek
	}
	asked, match := len(seek.Columns), seek.Match
	seek.Columns = append(slices.Clip(seek.Columns), g.sources...)
	seek.Match = func(row storage.Row) (bool, error) {
		if passes := g.decide(func(i int) storage.Value { return row[asked+i] }); !passes || match == nil {
			return passes, nil
		}
		return match(row)
	}
	return seek
}

// gate returns the filter on the table's rows in one of its shapes.
func (a *access) gate(ctx *sql.Context, sh *shape) (g *gate, err error) {
	st := statementOf(ctx)
	switch {
	case a.filteredBy == nil:
		return nil, nil
	case a.gated != nil && a.gated.then == sh:
		return a.gated, nil
	}
	a.gated, err = st.gateOf(ctx, a.filteredBy, sh)
	return a.gated, err
}

// isFiltered reports whether the statement names a table of which the user sees only some rows.
func (st *statement) isFiltered() bool {
	return slices.ContainsFunc(st.used, func(a *access) bool { return a.filteredBy != nil })
}

// Guard implements vector.Table.
func (t *table) Guard(ctx *sql.Context) (_ sql.Expression, ok bool) {
	g, err := t.gate(ctx, t.shape)
	if g == nil || err != nil {
		return nil, err == nil
	}
	st := statementOf(ctx)
	for i, at := range g.columns {
		// The executor works in the user's session, and converts no column.
		if typ := g.today.schema[at].Type; !typ.Equals(t.schema[g.sources[i]].Type) || types.IsTime(typ) && st.timeZone(ctx) != time.UTC {
			return nil, false
		}
	}
	known := len(ctx.Warnings())
	st.cleanups = append(st.cleanups, func() {
		for all := ctx.Warnings(); len(all) > known; all = all[1:] { // The newest come first.
			all[0].Message = "The text of this warning is withheld, since it may quote a row that a row access policy hides"
		}
	})
	guard, _, err := transform.Expr(ctx, g.stock, func(_ *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
		if field, ok := e.(*expression.GetField); ok {
			return field.WithIndex(g.sources[slices.Index(g.columns, field.Index())]), transform.NewTree, nil
		}
		return e, transform.SameTree, nil
	})
	return guard, err == nil
}

// checkVisible refuses to write, change or remove a row that the user would not see.
func (w *rowWriter) checkVisible(rows ...storage.Row) error {
	for _, row := range rows {
		if !w.gate.passes(row) {
			return w.statement.session.errFiltered(w.def, "write or change that row")
		}
	}
	return nil
}
