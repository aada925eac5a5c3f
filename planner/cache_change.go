package planner

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/planner/template"
	"github.com/ebbdb/ebb/planner/vector"
	"github.com/ebbdb/ebb/storage"
)

// cachedInsert is INSERT … VALUES, with any number of rows.
type cachedInsert struct {
	*rowFiller
	given []int // the column of each of a row's values
}

func (l *learner) insert(stmt *ast.Insert, node sql.Node) cachedWork {
	insert, isInsert := node.(*plan.InsertInto)
	rows, isValues := stmt.Rows.(*ast.AliasedValues)
	if !isInsert || !isValues || insert.Ignore || insert.IsReplace || len(rows.Values) == 0 || len(l.values) == 0 {
		return nil
	}
	filler, columns := newRowFiller(l.ctx, insert)
	var bound *plan.Values
	eachNode(l.ctx, insert.Source, func(n sql.Node) {
		if values, ok := n.(*plan.Values); ok {
			bound = values
		}
	})
	if filler == nil || bound == nil || len(columns) != len(rows.Values[0]) {
		return nil
	}
	c := &cachedInsert{rowFiller: filler}
	for i, e := range rows.Values[0] {
		if l.take(e) {
			c.given = append(c.given, columns[i])
		} else if !filler.compute(l.ctx, columns[i], bound.ExpressionTuples[0][i]) {
			return nil
		}
	}
	eachTable(l.ctx, insert.Destination, func(t *table) { l.table = t })
	l.name = stmt.Table.Name.String()
	return c
}

func (c *cachedInsert) run(ctx *sql.Context, t *table, values []template.Value, _ Sink) (Result, error) {
	zone, width := statementOf(ctx).timeZone(ctx), len(t.codecs)
	// Every row is made before any takes an automatic value, which a miss could not give back.
	cells := make(storage.Row, len(values)/len(c.given)*width)
	for row := range slices.Chunk(cells, width) {
		for i, column := range c.given {
			var ok bool
			if row[column], ok = storedValue(&t.codecs[column], values[i], zone); !ok && values[i].Kind == template.Text {
				row[column], ok = t.storeUnusual(ctx, column, values[i].Text)
			}
			if !ok {
				return Result{}, errMiss
			}
		}
		if values = values[len(c.given):]; !c.complete(ctx, row) {
			return Result{}, errMiss
		}
	}
	in, err := c.begin(ctx, t)
	if err != nil {
		return Result{}, err
	}
	for row := range slices.Chunk(cells, width) {
		if err := in.insert(ctx, row); err != nil {
			return Result{}, err
		}
	}
	return in.result(ctx), nil
}

// assignment is one part of a SET clause: a value, the column plus or minus a value, or an expression without values.
type assignment struct {
	column int
	value  int
	sign   int64
	expr   sql.Expression
}

type cachedUpdate struct {
	*search
	assignments []assignment
	// automatic are the ON UPDATE clauses, which apply if the row changes.
	automatic []assignment
	checks    sql.CheckConstraints
}

// updateSource returns the parts of a plain UPDATE of one table, or nil.
func updateSource(node sql.Node) (*plan.Update, *plan.UpdateSource) {
	update, ok := node.(*plan.Update)
	if !ok || update.Ignore || len(update.Returning) > 0 {
		return nil, nil
	}
	source, ok := update.Child.(*plan.UpdateSource)
	if !ok || !isLeaf(source.Child) {
		return nil, nil
	}
	return update, source
}

func assignmentOf(e sql.Expression) (a assignment, ok bool) {
	set, ok := e.(*expression.SetField)
	if !ok {
		return a, false
	}
	field, ok := set.LeftChild.(*expression.GetField)
	if !ok {
		return a, false
	}
	return assignment{column: field.Index(), expr: set.RightChild}, vector.Repeatable(set.RightChild)
}

func (l *learner) update(stmt *ast.Update, node sql.Node) cachedWork {
	update, source := updateSource(node)
	if update == nil || stmt.With != nil || !l.from(stmt.TableExprs) || len(stmt.Exprs) != len(source.UpdateExprs.ExplicitUpdateExprs()) {
		return nil
	}
	eachTable(l.ctx, source.Child, func(t *table) { l.table = t })
	checks, ok := mendedChecks(l.ctx, update.Checks())
	if !ok {
		return nil
	}
	u := &cachedUpdate{checks: checks}
	for i, e := range source.UpdateExprs.AllExpressions() {
		a, ok := assignmentOf(e)
		if ok {
			a.expr, ok = mendedForCache(l.ctx, a.expr)
		}
		if !ok {
			return nil
		}
		if i >= len(stmt.Exprs) {
			u.automatic = append(u.automatic, a)
			continue
		}
		a.value = l.next()
		if sum, ok := stmt.Exprs[i].Expr.(*ast.BinaryExpr); ok && l.column(sum.Left) == a.column {
			if a.sign = map[string]int64{ast.PlusStr: 1, ast.MinusStr: -1}[sum.Operator]; a.sign != 0 && l.take(sum.Right) {
				a.expr = nil
			}
		} else if l.take(stmt.Exprs[i].Expr) {
			a.expr = nil
		}
		u.assignments = append(u.assignments, a)
	}
	if u.search = l.search(source.Child, stmt.Where); u.search == nil || !l.table.isPlain() || l.table.picked != nil {
		return nil
	}
	return u
}

func (u *cachedUpdate) run(ctx *sql.Context, t *table, values []template.Value, _ Sink) (Result, error) {
	var updated int
	row := make(storage.Row, len(t.codecs))
	matched, err := u.each(ctx, t, values, func(w *rowWriter, old storage.Row) error {
		copy(row, old)
		if !t.assign(ctx, row, u.assignments, values) {
			return errMiss
		}
		same := slices.Equal(row, old)
		if !same && !t.assign(ctx, row, u.automatic, nil) || !t.passes(ctx, u.checks, row) {
			return errMiss
		}
		if same {
			return nil
		}
		updated++
		return w.update(ctx, old, row, 0)
	})
	if err != nil {
		return Result{}, err
	}
	return updateResult(ctx, matched, updated), nil
}

func updateResult(ctx *sql.Context, matched, updated int) Result {
	ctx.GetLastQueryInfo().FoundRows.Store(int64(matched))
	ok := types.OkResult{RowsAffected: uint64(updated), Info: plan.UpdateInfo{Matched: matched, Updated: updated}}
	if ctx.Client().Capabilities&mysql.CapabilityClientFoundRows != 0 {
		ok.RowsAffected = uint64(matched)
	}
	return changed(ctx, ok)
}

// each locks and visits the rows that a change applies to, and counts them.
func (s *search) each(ctx *sql.Context, t *table, values []template.Value, visit func(*rowWriter, storage.Row) error) (n int, err error) {
	cursor, err := s.open(ctx, t, values, true)
	if err != nil {
		return 0, err
	}
	w, err := statementOf(ctx).writer(ctx, t.shape)
	for ; err == nil && cursor.Next(); n++ {
		err = unlessGone(visit(w, cursor.Row()))
	}
	if err == nil {
		err = cursor.Err()
	}
	return n, err
}

func (t *table) assign(ctx *sql.Context, row storage.Row, assignments []assignment, values []template.Value) bool {
	zone := statementOf(ctx).timeZone(ctx)
	for _, a := range assignments {
		c, old := &t.codecs[a.column], row[a.column]
		var value storage.Value
		var ok bool
		switch {
		case a.expr != nil:
			if decoded, err := t.decode(row, zone); err == nil {
				value, ok = t.evaluate(ctx, a.column, a.expr, decoded)
			}
		case a.sign != 0:
			const safe = 1 << 61 // Sums of numbers below it cannot overflow.
			value, ok = storedValue(c, values[a.value], zone)
			ok = ok && values[a.value].Kind == template.Number && !old.Null && c.Stored.Kind != storage.Float &&
				max(old.Int, value.Int) < safe && min(old.Int, value.Int) > -safe && c.Holds(old.Int)
			value.Int = old.Int + a.sign*value.Int
			ok = ok && c.Holds(value.Int)
		default:
			if value, ok = storedValue(c, values[a.value], zone); !ok && values[a.value].Kind == template.Text {
				value, ok = t.storeUnusual(ctx, a.column, values[a.value].Text)
			}
		}
		if !ok || value.Null && !t.schema[a.column].Nullable {
			return false
		}
		row[a.column] = value
	}
	return true
}

type cachedDelete struct{ *search }

// deleteSource returns what a plain DELETE from one table reads, or nil.
func deleteSource(node sql.Node) sql.Node {
	if n, ok := node.(*plan.DeleteFrom); ok && len(n.Returning) == 0 && !n.HasExplicitTargets() && isLeaf(n.Child) {
		return n.Child
	}
	return nil
}

func (l *learner) delete(stmt *ast.Delete, node sql.Node) cachedWork {
	source := deleteSource(node)
	if source == nil || stmt.With != nil || !l.from(stmt.TableExprs) {
		return nil
	}
	s := l.search(source, stmt.Where)
	if s == nil || !l.table.isPlain() || l.table.picked != nil {
		return nil
	}
	return cachedDelete{s}
}

func (d cachedDelete) run(ctx *sql.Context, t *table, values []template.Value, _ Sink) (Result, error) {
	n, err := d.each(ctx, t, values, func(w *rowWriter, old storage.Row) error { return w.delete(ctx, old, 0) })
	if err != nil {
		return Result{}, err
	}
	return changed(ctx, types.NewOkResult(n)), nil
}
