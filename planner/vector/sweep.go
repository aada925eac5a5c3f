package vector

import (
	"errors"
	"slices"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/ebbdb/ebb/planner/budget"
	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
)

// Sweep reads a plan in batches, for a statement that writes what it reads.
type Sweep struct {
	// Indexed says that the general path would read, and lock, only part of some table.
	Indexed bool
	// InOrder asks for the rows in the general path's order, at the price of holding them all.
	InOrder bool

	compiler *compiler
	relation *relation
	ids      []sql.ColumnId
	targets  []*codec.Codec
}

// Original returns the plan that a columnar plan stands for, and any other plan as it is.
func Original(n sql.Node) sql.Node {
	if p, ok := n.(*Plan); ok {
		return p.original
	}
	return n
}

// Reads reports whether e reads a field at one of those places of the row.
func Reads(e sql.Expression, places []int) (reads bool) {
	inspect(e, func(e sql.Expression) {
		field, ok := e.(*expression.GetField)
		reads = reads || ok && slices.Contains(places, field.Index())
	})
	return reads
}

// Sweep plans to compute expressions on a source's rows, or to take its own columns, as values of
// the targets. It returns nil unless that is supported and worth it.
func (x *Executor) Sweep(ctx *sql.Context, source sql.Node, exprs []sql.Expression, targets []*codec.Codec) *Sweep {
	enough, enabled := settings(ctx)
	if !enabled {
		return nil
	}
	c := x.newCompiler(ctx, enough)
	c.sweeps = true
	rel := c.compile(source, scope{})
	if c.gains = true; rel == nil || len(rel.pending) > 0 || !c.worthwhile(rel) {
		return nil
	}
	ids, ok := rel.columns, true
	if len(exprs) > 0 || len(targets) == 0 {
		// The visitor needs storage's own batch, which only a scan passes on.
		if _, ok = rel.node.(*scanNode); ok {
			ids, ok = c.compute(rel, scope{}, exprs)
		}
	}
	if !ok || len(ids) != len(targets) {
		return nil
	}
	return &Sweep{Indexed: c.indexed, compiler: c, relation: rel, ids: ids, targets: targets}
}

// Run calls visit on the caller's goroutine, with a vector for each target. If the source is one
// table, it also passes the stored batch and the rows of it. The error may be ErrGiveUp.
func (s *Sweep) Run(ctx *sql.Context, visit func(b *storage.Batch, rows []int32, values []*storage.Vector) error) error {
	if s.InOrder || s.relation.ordered {
		s.compiler.settle(s.relation)
	}
	r, err := s.compiler.begin(ctx)
	defer r.close()
	var p *pipeline
	if err == nil {
		p, err = s.relation.node.start(r, sql.NewColSet(s.ids...))
	}
	if errors.Is(err, budget.ErrMemory) && !s.compiler.blocks {
		return ErrGiveUp
	} else if err != nil {
		return err
	}
	return r.drive(p, 1, func(w *worker) consumer {
		values := make([]*storage.Vector, len(s.ids))
		return func(b *batch) error {
			for i, id := range s.ids {
				c, err := b.column(id)
				if err == nil {
					values[i], err = w.store(c, w.form(id), s.targets[i])
				}
				if err != nil {
					return err
				}
			}
			stored, _ := b.parts[0].source.(*storedBatch)
			if stored == nil {
				return visit(nil, nil, values)
			}
			return visit(&stored.Batch, w.compose(b.parts[0].rows, everyRow[:b.n]), values)
		}
	})
}

// store converts a column for a target, and gives up on any value that would take judgement.
func (w *worker) store(c *column, f *form, target *codec.Codec) (*storage.Vector, error) {
	if to := formOf(target.SQL); c.boxed == nil && w.fits(c, f, &to) {
		return &c.Vector, nil
	}
	out := &storage.Vector{}
	for row := range c.len() {
		value, ok := target.Store(w.ctx, f.box(c, row), w.zone)
		if !ok || (f.class == ordinal || f.SQL.Type() == sqltypes.Set) && !f.SQL.Equals(target.SQL) {
			return nil, ErrGiveUp
		}
		out.Append(target.Stored.Kind, value)
	}
	return out, nil
}

// fits reports whether the target stores each value exactly as the column holds it.
func (w *worker) fits(c *column, f, to *form) bool {
	switch {
	case f.class != to.class || f.scale != to.scale:
		return false
	case f.class == number:
		for row, v := range c.Ints {
			if !to.Holds(v) && !c.isNull(row) {
				return false
			}
		}
		return to.Stored.Kind != storage.WideDecimal
	case f.class == text:
		for row := range c.len() {
			if f.isBytes() != to.isBytes() || !to.HoldsText(c.Text(row)) && !c.isNull(row) {
				return false
			}
		}
		return true
	}
	return f.class != float && f.SQL.Equals(to.SQL) && (to.SQL.Type() != sqltypes.Timestamp || w.zone == time.UTC)
}
