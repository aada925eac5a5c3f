package vector

import (
	"errors"
	"fmt"
	"io"

	"github.com/dolthub/go-mysql-server/sql"
)

type filterNode struct {
	node
	conditions []sql.Expression
}

func (f *filterNode) describe() (string, []node) {
	return "Filter " + joinStrings(f.conditions, " AND "), []node{f.node}
}

func (f *filterNode) start(r *run, need sql.ColSet) (*pipeline, error) {
	p, err := f.node.start(r, need.Union(columnsOf(f.conditions...)))
	if err != nil {
		return nil, err
	}
	return p.then(func(w *worker, next consumer) consumer { return narrow(w.filter(f.conditions), next) }), nil
}

// projectNode adds computed columns to those of its child.
type projectNode struct {
	node
	ids   []sql.ColumnId
	exprs []sql.Expression
}

func (p *projectNode) outputs() sql.ColSet { return p.node.outputs().Union(sql.NewColSet(p.ids...)) }

func (p *projectNode) describe() (string, []node) {
	return "Compute " + joinStrings(p.exprs, ", "), []node{p.node}
}

func (p *projectNode) start(r *run, need sql.ColSet) (*pipeline, error) {
	var ids []sql.ColumnId
	var exprs []sql.Expression
	for i, id := range p.ids {
		if need.Contains(id) {
			ids, exprs = append(ids, id), append(exprs, p.exprs[i])
		}
	}
	input, err := p.node.start(r, need.Union(columnsOf(exprs...)))
	if err != nil || len(ids) == 0 {
		return input, err
	}
	return input.then(func(w *worker, next consumer) consumer {
		kernels := w.evaluators(exprs)
		return func(b *batch) error {
			columns, err := evaluateAll(b, kernels)
			if err != nil {
				return err
			}
			return next(b.withColumns(ids, columns))
		}
	}), nil
}

func (w *worker) evaluators(exprs []sql.Expression) []kernel {
	kernels := make([]kernel, len(exprs))
	for i, e := range exprs {
		kernels[i] = w.evaluator(e)
	}
	return kernels
}

func evaluateAll(b *batch, kernels []kernel) (columns []*column, err error) {
	columns = make([]*column, len(kernels))
	for i, k := range kernels {
		if columns[i], err = k(b); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// tableNode stands for a node whose rows are already collected.
type tableNode struct {
	node
	table *table
}

func (t *tableNode) start(*run, sql.ColSet) (*pipeline, error) {
	return pipelineOf(t.table, t.table.n), nil
}

// generalNode brings in the rows of a plan that only the general path can run, such as a UNION
// or a window function in a derived table. Parts of that plan may be columnar again.
type generalNode struct {
	plan    sql.Node
	rewrite func() (sql.Node, error)
	ids     []sql.ColumnId
}

func (g *generalNode) outputs() sql.ColSet    { return sql.NewColSet(g.ids...) }
func (g *generalNode) size() float64          { return batchRows }
func (g *generalNode) unique(sql.ColSet) bool { return false }

func (g *generalNode) describe() (string, []node) {
	plan, err := g.rewrite()
	if err != nil {
		plan = g.plan
	}
	return fmt.Sprintf("Rows of %s", plan), nil
}

func (g *generalNode) start(r *run, need sql.ColSet) (_ *pipeline, err error) {
	plan, err := g.rewrite()
	if err != nil {
		return nil, err
	}
	rows, err := r.executor.General(r.ctx, plan, nil)
	if err != nil {
		return nil, err
	}
	defer func() {
		if closeErr := rows.Close(r.ctx); err == nil {
			err = closeErr
		}
	}()
	t := newTable(need.Intersection(g.outputs()))
	for ; ; t.n++ {
		row, err := rows.Next(r.ctx)
		if errors.Is(err, io.EOF) {
			return pipelineOf(t, t.n), nil
		}
		if err == nil && t.n%batchRows == 0 {
			err = t.charge(r)
		}
		if err != nil {
			return nil, err
		}
		for i, id := range g.ids {
			if c := t.column(id); c != nil {
				c.appendBoxed(r.ctx, r.form(id), row[i])
			}
		}
	}
}
