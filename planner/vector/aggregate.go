package vector

import (
	"fmt"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
)

// aggregateNode gives a row for each group, in the order in which a scan first meets them.
// With no aggregates it is DISTINCT.
type aggregateNode struct {
	child node
	keys  []sql.Expression // all plain columns
	// firsts are the other columns that it passes on, from each group's first row.
	firsts     sql.ColSet
	ids        []sql.ColumnId
	aggregates []sql.Aggregation
}

func (a *aggregateNode) outputs() sql.ColSet {
	return columnsOf(a.keys...).Union(a.firsts).Union(sql.NewColSet(a.ids...))
}

func (a *aggregateNode) size() float64 {
	if len(a.keys) == 0 {
		return 1
	}
	return a.child.size() / 4
}

func (a *aggregateNode) unique(ids sql.ColSet) bool { return columnsOf(a.keys...).SubsetOf(ids) }

func (a *aggregateNode) describe() (string, []node) {
	label := "Aggregate " + joinStrings(a.aggregates, ", ")
	if len(a.aggregates) == 0 {
		label = "Distinct"
	}
	if len(a.keys) > 0 {
		label += " by " + joinStrings(a.keys, ", ")
	}
	return label, []node{a.child}
}

// groups is one worker's share of an aggregation.
type groups struct {
	keys         *keyTable
	firsts       *table
	accumulators []accumulator
	charged      int64
}

func (a *aggregateNode) start(r *run, need sql.ColSet) (*pipeline, error) {
	keyIDs := columnsOf(a.keys...)
	r.takeSieves(a.firsts.Difference(keyIDs))
	kept := keyIDs.Union(a.firsts.Intersection(need))
	input := kept.Copy()
	for _, aggregate := range a.aggregates {
		input.UnionWith(columnsOf(aggregate))
	}
	p, err := a.child.start(r, input)
	if err != nil {
		return nil, err
	}
	workers := parallelism(p)
	if slices.ContainsFunc(a.aggregates, func(e sql.Aggregation) bool { return r.kindOf(r.ctx, e) == generalAggregate }) {
		workers = 1
	}
	var shares []*groups
	err = r.drive(p, workers, func(w *worker) consumer {
		g, consume := a.open(w, kept, p.morsels*batchRows/workers)
		shares = append(shares, g)
		return consume
	})
	for i := 1; i < len(shares) && err == nil; i++ {
		err = a.merge(r, shares[0], shares[i])
	}
	if err != nil {
		return nil, err
	}
	out, err := a.finish(r, shares[0])
	if err != nil {
		return nil, err
	}
	return pipelineOf(out, out.n), nil
}

func (a *aggregateNode) open(w *worker, kept sql.ColSet, rows int) (*groups, consumer) {
	g := &groups{keys: newKeyTable(w.formsOf(a.keys), rows), firsts: newTable(kept)}
	// Aggregates of the same expression, such as its SUM and its AVG, evaluate it once.
	var args []sql.Expression
	var argOf []int
	for _, aggregate := range a.aggregates {
		g.accumulators = append(g.accumulators, w.accumulator(aggregate, rows))
		i := -1
		if arg := w.argumentOf(aggregate); arg != nil {
			if i = slices.IndexFunc(args, func(e sql.Expression) bool { return sameExpression(e, arg) }); i < 0 {
				i, args = len(args), append(args, arg)
			}
		}
		argOf = append(argOf, i)
	}
	keys, kernels := w.evaluators(a.keys), w.evaluators(args)
	return g, func(b *batch) error {
		ids, err := g.assign(b, keys)
		if err != nil {
			return err
		}
		values, err := evaluateAll(b, kernels)
		for i := 0; i < len(argOf) && err == nil; i++ {
			var arg *column
			if argOf[i] >= 0 {
				arg = values[argOf[i]]
			}
			err = g.accumulators[i].add(b, ids, g.firsts.n, arg)
		}
		if err != nil {
			return err
		}
		return g.charge(w.run)
	}
}

func (r *run) formsOf(exprs []sql.Expression) []*form {
	forms := make([]*form, len(exprs))
	for i, e := range exprs {
		forms[i] = r.formOf(r.ctx, e)
	}
	return forms
}

// assign returns each row's group, and starts the new ones.
func (g *groups) assign(b *batch, kernels []kernel) (ids []int32, err error) {
	ids, fresh := noParents[:b.n], everyRow[:1-min(g.firsts.n, 1)]
	if len(kernels) > 0 {
		keys, err := evaluateKeys(b, kernels)
		if err != nil {
			return nil, err
		}
		ids, fresh = g.keys.insert(b.worker.arena, keys)
	}
	if len(fresh) > 0 {
		err = g.firsts.appendBatch(b.keep(fresh))
	}
	return ids, err
}

func (g *groups) charge(r *run) error {
	size := g.keys.size()
	for _, a := range g.accumulators {
		size += a.size()
	}
	return r.charge(&g.charged, size)
}

// merge adds the groups of a later share to those of the first.
func (a *aggregateNode) merge(r *run, into, from *groups) error {
	targets := make([]int32, 0, from.firsts.n)
	err := r.drive(pipelineOf(from.firsts, from.firsts.n), 1, func(w *worker) consumer {
		keys := w.evaluators(a.keys)
		return func(b *batch) error {
			ids, err := into.assign(b, keys)
			targets = append(targets, ids...)
			return err
		}
	})
	for i := 0; i < len(into.accumulators) && err == nil; i++ {
		err = into.accumulators[i].merge(r, from.accumulators[i], targets, into.firsts.n)
	}
	if err != nil {
		return err
	}
	from.firsts.release(r)
	_ = r.charge(&from.charged, 0)
	return into.charge(r)
}

func (a *aggregateNode) finish(r *run, g *groups) (*table, error) {
	out := g.firsts
	if len(a.keys) == 0 && out.n == 0 {
		out.appendNulls(r)
		out.n = 1
	}
	for i, id := range a.ids {
		c, err := g.accumulators[i].result(r, r.form(id), out.n)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrGiveUp, err)
		}
		out.add(id, c)
	}
	_ = r.charge(&g.charged, 0)
	return out, out.charge(r)
}

// appendNulls adds a row of NULLs to the columns, and leaves n alone.
func (t *table) appendNulls(r *run) {
	for i, id := range t.ids {
		t.columns[i].appendBoxed(r.ctx, r.form(id), nil)
	}
}

// sameExpression may say no of two that are the same, but never yes of two that differ.
func sameExpression(a, b sql.Expression) bool {
	var fields [2][]sql.ColumnId
	for i, e := range []sql.Expression{a, b} {
		inspect(e, func(e sql.Expression) {
			if len(e.Children()) == 0 {
				fields[i] = append(fields[i], listOf(columnsOf(e))...)
			}
		})
	}
	return slices.Equal(fields[0], fields[1]) && a.String() == b.String() && !isVolatile(a)
}
