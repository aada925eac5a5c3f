package planner

import (
	"errors"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/planner/vector"
	"github.com/ebbdb/ebb/storage"
)

const bulkVariable = "ebb_bulk"

// bulk changes many rows a batch at a time. It fails with errMiss, having changed nothing, where
// the general path must run the statement.
func (st *statement) bulk(ctx *sql.Context, node sql.Node) (result Result, err error) {
	var change func() (Result, error)
	if insert, ok := node.(*plan.InsertInto); ok && !insert.LiteralValueSource {
		change = st.bulkInsert(ctx, insert)
	} else if update, source := updateSource(node); update != nil && len(update.Checks()) == 0 {
		change = st.bulkUpdate(ctx, source)
	} else if source := deleteSource(node); source != nil {
		change = st.bulkDelete(ctx, source)
	}
	if change == nil || st.isFiltered() || variable[int8](ctx, bulkVariable) == 0 {
		return Result{}, errMiss
	}
	st.phase = running
	if err := st.openViews(ctx, node); err != nil {
		return Result{}, err
	}
	tx := st.session.transaction(ctx)
	before := tx.Savepoint()
	if result, err = change(); errors.Is(err, errMiss) || errors.Is(err, vector.ErrGiveUp) {
		tx.RollbackTo(before)
		return Result{}, errMiss
	}
	st.session.path = "bulk"
	return result, err
}

// sweep plans to read a statement's source in batches. It returns nil if that is not worth it.
func (st *statement) sweep(ctx *sql.Context, source sql.Node, exprs []sql.Expression, targets []*codec.Codec) *vector.Sweep {
	return st.session.engine.columnar.Sweep(ctx, source, exprs, targets)
}

// lockWhole takes the table locks that scans need. Where InnoDB would lock only some rows, it takes
// them only if nobody has to be waited for, and only until the statement commits.
func (st *statement) lockWhole(ctx *sql.Context, source sql.Node, sweep *vector.Sweep) (err error) {
	eachTable(ctx, source, func(t *table) {
		if err == nil {
			err = st.lockForSweep(ctx, t, sweep)
		}
	})
	return err
}

func (st *statement) lockForSweep(ctx *sql.Context, t *table, sweep *vector.Sweep) error {
	s, tx, mode := st.session, st.session.transaction(ctx), t.locking(ctx).Mode
	if mode == 0 || !sweep.Indexed && tx.Isolation == storage.RepeatableRead {
		return nil
	}
	if tx.explicit || !s.autocommit() || st.enclosed {
		return errMiss
	}
	patience := tx.LockTimeout
	tx.LockTimeout = 0
	err := tx.LockTable(ctx, t.stored, mode)
	if tx.LockTimeout = patience; errors.Is(err, storage.ErrLockTimeout) {
		return errMiss
	}
	return err
}

// beginSweep returns the writer of the table that is swept, unless a foreign key must see each row.
func (st *statement) beginSweep(ctx *sql.Context, source sql.Node, sweep *vector.Sweep, touches func(*link, bool) bool) (*rowWriter, error) {
	w, err := firstTable(ctx, source).openForChange(ctx)
	if err != nil {
		return nil, err
	}
	links, err := w.linked(ctx)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(links.parents, func(l *link) bool { return touches(l, false) }) ||
		slices.ContainsFunc(links.children, func(l *link) bool { return touches(l, true) }) {
		return nil, errMiss
	}
	return w, st.lockWhole(ctx, source, sweep)
}

func firstTable(ctx *sql.Context, node sql.Node) (first *table) {
	eachTable(ctx, node, func(t *table) {
		if first == nil {
			first = t
		}
	})
	return first
}

func (st *statement) bulkDelete(ctx *sql.Context, source sql.Node) func() (Result, error) {
	t, sweep := firstTable(ctx, source), st.sweep(ctx, source, nil, nil)
	if sweep == nil || len(t.def.Triggers) > 0 {
		return nil
	}
	return func() (Result, error) {
		w, err := st.beginSweep(ctx, source, sweep, func(_ *link, child bool) bool { return child })
		if err != nil {
			return Result{}, err
		}
		deleted := 0
		err = sweep.Run(ctx, func(b *storage.Batch, rows []int32, _ []*storage.Vector) error {
			w.note()
			n, err := w.DeleteBatch(b, rows)
			deleted += n
			return err
		})
		return changed(ctx, types.NewOkResult(deleted)), err
	}
}

func (st *statement) bulkUpdate(ctx *sql.Context, source *plan.UpdateSource) func() (Result, error) {
	t, explicit := firstTable(ctx, source.Child), len(source.UpdateExprs.ExplicitUpdateExprs())
	var columns []int
	var exprs []sql.Expression
	var targets []*codec.Codec
	for _, e := range source.UpdateExprs.AllExpressions() {
		a, ok := assignmentOf(e)
		// A later assignment sees what the earlier ones wrote, and a unique key depends on the order of the rows.
		if !ok || slices.Contains(columns, a.column) || vector.Reads(a.expr, columns) || t.isUnique(a.column) || a.column == t.autoIncrement {
			return nil
		}
		columns, exprs, targets = append(columns, a.column), append(exprs, a.expr), append(targets, &t.codecs[a.column])
	}
	sweep := st.sweep(ctx, source.Child, exprs, targets)
	if sweep == nil || !t.isPlain() || t.picked != nil {
		return nil
	}
	return func() (Result, error) {
		w, err := st.beginSweep(ctx, source, sweep, func(l *link, _ bool) bool {
			return slices.ContainsFunc(l.near, func(column int) bool { return slices.Contains(columns, column) })
		})
		if err != nil {
			return Result{}, err
		}
		var matched, updated int
		err = sweep.Run(ctx, func(b *storage.Batch, rows []int32, values []*storage.Vector) error {
			differing, err := differingRows(b, rows, columns[:explicit], values)
			matched, updated = matched+len(rows), updated+len(differing)
			if err != nil || len(differing) == 0 {
				return err
			}
			fresh := map[int]*storage.Vector{}
			for i, column := range columns {
				if !t.schema[column].Nullable && slices.Contains(values[i].Nulls, true) {
					return errMiss
				}
				fresh[column] = pickRows(values[i], targets[i].Stored.Kind, differing)
			}
			for i, place := range differing {
				differing[i] = rows[place]
			}
			w.note()
			return w.UpdateBatch(ctx, b, differing, fresh)
		})
		return updateResult(ctx, matched, updated), err
	}
}

func (sh *shape) isUnique(column int) bool {
	return slices.ContainsFunc(sh.indexes, func(x *index) bool { return x.def.Unique && slices.Contains(x.columns, column) })
}

// differingRows returns the places in rows at which some column gets a new value.
func differingRows(b *storage.Batch, rows []int32, columns []int, values []*storage.Vector) (places []int32, err error) {
	olds := make([]*storage.Vector, len(columns))
	for i, column := range columns {
		if olds[i], err = b.Column(column); err != nil {
			return nil, err
		}
	}
	places = make([]int32, 0, len(rows))
	for place, row := range rows {
		for i, old := range olds {
			if old.Value(int(row)) != values[i].Value(place) {
				places = append(places, int32(place))
				break
			}
		}
	}
	return places, nil
}

func pickRows(v *storage.Vector, kind storage.Kind, places []int32) *storage.Vector {
	if len(places) == v.Len() {
		return v
	}
	picked := &storage.Vector{}
	for _, place := range places {
		picked.Append(kind, v.Value(int(place)))
	}
	return picked
}

func (st *statement) bulkInsert(ctx *sql.Context, insert *plan.InsertInto) func() (Result, error) {
	// The analyzer puts a projection into the table's order over the SELECT.
	project, ok := vector.Original(insert.Source).(*plan.Project)
	if !ok || insert.Ignore || insert.IsReplace {
		return nil
	}
	filler, columns := newRowFiller(ctx, insert)
	if filler == nil {
		return nil
	}
	targets := make([]*codec.Codec, len(columns))
	for i, column := range columns {
		targets[i] = &filler.codecs[column]
	}
	source := vector.Original(project.Child)
	sweep := st.sweep(ctx, source, nil, targets)
	if sweep == nil {
		return nil
	}
	// The order of the rows shows in automatic values, in a table without a key, and in keys into the table itself.
	sweep.InOrder = len(filler.keyOrdinals) == 0 || len(filler.def.ForeignKeys) > 0 || filler.autoIncrement >= 0 && !slices.Contains(columns, filler.autoIncrement)
	return func() (Result, error) {
		in, err := filler.begin(ctx, firstTable(ctx, insert.Destination))
		if err == nil {
			err = st.lockWhole(ctx, source, sweep)
		}
		if err != nil {
			return Result{}, err
		}
		row := make(storage.Row, len(filler.codecs))
		err = sweep.Run(ctx, func(_ *storage.Batch, _ []int32, values []*storage.Vector) error {
			for place := range values[0].Len() {
				for i, column := range columns {
					row[column] = values[i].Value(place)
				}
				if !filler.complete(ctx, row) {
					return errMiss
				}
				if err := in.insert(ctx, row); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return Result{}, err
		}
		return in.result(ctx), nil
	}
}
