package planner

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/planner/program"
)

// moment is when a trigger fires, in vitess's words: before insert, after delete and so on.
type moment struct{ time, event string }

var (
	beforeInsert = moment{ast.BeforeStr, ast.InsertStr}
	afterInsert  = moment{ast.AfterStr, ast.InsertStr}
	beforeUpdate = moment{ast.BeforeStr, ast.UpdateStr}
	afterUpdate  = moment{ast.AfterStr, ast.UpdateStr}
	beforeDelete = moment{ast.BeforeStr, ast.DeleteStr}
	afterDelete  = moment{ast.AfterStr, ast.DeleteStr}
)

// compileTrigger gives the body the variables old.* and then new.*.
func (s *Session) compileTrigger(ctx *sql.Context, sh *shape, trigger catalog.Trigger) (moment, *stored, error) {
	stmt, err := s.engine.parseStored(ctx, trigger.Create, trigger.SQLMode)
	if err != nil {
		return moment{}, nil, err
	}
	declared := stmt.(*ast.DDL).TriggerSpec
	at := moment{strings.ToLower(declared.Time), strings.ToLower(declared.Event)}
	p := &stored{database: sh.database, sqlMode: trigger.SQLMode, definer: trigger.Definer, spec: program.Spec{Kind: program.Trigger, Event: at.event}}
	var tooLate error
	if at.time == ast.AfterStr {
		tooLate = sql.ErrInvalidUpdateInAfterTrigger.New()
	}
	for _, row := range []program.Variable{{Name: "old.", ReadOnly: sql.ErrInvalidUpdateOfOldRow.New()}, {Name: "new.", ReadOnly: tooLate}} {
		for _, column := range sh.schema {
			p.spec.Parameters = append(p.spec.Parameters, program.Variable{Name: row.Name + column.Name, Type: column.Type, ReadOnly: row.ReadOnly})
		}
	}
	p.Program, err = program.Compile(&host{session: s}, p.spec, declared.Body)
	return at, p, err
}

// fire runs the table's triggers for one row. old or changed may be nil. It reports whether there
// were any; those that run before a write may then have altered changed.
func (sh *shape) fire(ctx *sql.Context, at moment, old, changed sql.Row) (fired bool, _ error) {
	if len(sh.def.Triggers) == 0 {
		return false, nil
	}
	s := SessionOf(ctx)
	triggers, err := remember(s, sh.def, func() (map[moment][]*stored, error) {
		all := map[moment][]*stored{}
		for _, trigger := range sh.def.Triggers {
			at, p, err := s.compileTrigger(ctx, sh, trigger)
			if err != nil {
				return nil, err
			}
			all[at] = append(all[at], p)
		}
		return all, nil
	})
	if err != nil || len(triggers[at]) == 0 {
		return false, err
	}
	width := len(sh.schema)
	rows := make(sql.Row, 2*width)
	copy(rows, old)
	copy(rows[width:], changed)
	for _, p := range triggers[at] {
		if _, err := p.run(ctx, &host{session: s}, rows); err != nil {
			return true, insideProgram(err)
		}
	}
	copy(changed, rows[width:])
	return true, nil
}

// fireBefore runs the triggers that may alter a row, and then brings its generated columns up to date.
func (t *table) fireBefore(ctx *sql.Context, at moment, old, changed sql.Row) (fired bool, err error) {
	if fired, err = t.fire(ctx, at, old, changed); !fired || err != nil {
		return fired, err
	}
	f, err := t.boundFormulas(ctx)
	if err != nil {
		return true, err
	}
	return true, f.generate(ctx, changed)
}

func (a *access) boundFormulas(ctx *sql.Context) (_ *formulas, err error) {
	if a.formulas == nil {
		a.formulas, err = statementOf(ctx).bindFormulas(ctx, a.shape)
	}
	return a.formulas, err
}

// withEarlyTriggers makes an INSERT or an UPDATE of one table run its BEFORE triggers ahead of the
// engine's checks, so that a trigger can mend a row. The editor runs all others.
func withEarlyTriggers(ctx *sql.Context, node sql.Node) (sql.Node, error) {
	switch n := node.(type) {
	case *plan.InsertInto:
		if t := firstTable(ctx, n.Destination); t != nil && len(t.def.Triggers) > 0 {
			return n.WithSource(&rowChanger{plan.UnaryNode{Child: n.Source}, t.beforeInsert}), nil
		}
	case *plan.Update:
		if _, single := n.Child.(*plan.UpdateSource); single {
			if t := firstTable(ctx, n.Child); t != nil && len(t.def.Triggers) > 0 {
				t.firesEarly = true
				return n.WithChildren(ctx, &rowChanger{plan.UnaryNode{Child: n.Child}, t.beforeUpdate})
			}
		}
	}
	return node, nil
}

func (t *table) beforeInsert(ctx *sql.Context, row sql.Row) error {
	for i, column := range t.schema {
		// What does not convert is left for the engine to refuse or to warn of.
		if converted, err := convertValue(ctx, row[i], types.Null, column); err == nil {
			row[i] = converted
		}
	}
	_, err := t.fireBefore(ctx, beforeInsert, nil, row)
	return err
}

// beforeUpdate also runs the AFTER triggers of a row that stays as it is, which the editor never sees.
func (t *table) beforeUpdate(ctx *sql.Context, both sql.Row) error {
	old, changed := both[:len(both)/2], both[len(both)/2:]
	if _, err := t.fireBefore(ctx, beforeUpdate, old, changed); err != nil {
		return err
	}
	same, err := old.Equals(ctx, changed, t.exact)
	if same && err == nil {
		_, err = t.fire(ctx, afterUpdate, old, changed)
	}
	return err
}

// rowChanger lets a function change each row that passes.
type rowChanger struct {
	plan.UnaryNode
	change func(*sql.Context, sql.Row) error
}

var _ sql.ExecBuilderNode = (*rowChanger)(nil)

func (n *rowChanger) String() string   { return n.Child.String() }
func (n *rowChanger) IsReadOnly() bool { return false }

func (n *rowChanger) WithChildren(_ *sql.Context, children ...sql.Node) (sql.Node, error) {
	return &rowChanger{plan.UnaryNode{Child: children[0]}, n.change}, nil
}

func (n *rowChanger) BuildRowIter(ctx *sql.Context, b sql.NodeExecBuilder, outer sql.Row) (sql.RowIter, error) {
	rows, err := b.Build(ctx, n.Child, outer)
	return &changedRows{rows, n.change}, err
}

type changedRows struct {
	sql.RowIter
	change func(*sql.Context, sql.Row) error
}

func (r *changedRows) Next(ctx *sql.Context) (sql.Row, error) {
	row, err := r.RowIter.Next(ctx)
	if err != nil {
		return nil, err
	}
	row = slices.Clone(row)
	return row, r.change(ctx, row)
}

// programError hides an error in a trigger or a function from the statement around it, which would
// take a duplicate key there for one of its own.
type programError struct{ error }

func (e programError) Unwrap() error { return e.error }

func insideProgram(err error) error {
	if err == nil {
		return nil
	}
	return programError{sql.UnwrapError(err)}
}
