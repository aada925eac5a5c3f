package vector

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
)

type joinKind string

const (
	innerJoin joinKind = "Join"
	leftJoin  joinKind = "Left join"
	semiJoin  joinKind = "Semi join"
	antiJoin  joinKind = "Anti join"
	markJoin  joinKind = "Mark join" // keeps each left row, and says in a column whether it has a match
)

// joinNode builds a hash table of its right side, and passes the left side's rows through it.
type joinNode struct {
	kind        joinKind
	left, right node
	conditions  []sql.Expression
	mark        sql.ColumnId
	// threeValued gives the join the NULLs of IN: a row without a match may be unknown, not false.
	// An unknown row is marked NULL, and is dropped by every other kind.
	threeValued bool
	// single is for a scalar subquery, where a second match is an error.
	single bool
}

func (j *joinNode) outputs() sql.ColSet {
	switch j.kind {
	case innerJoin, leftJoin:
		return j.left.outputs().Union(j.right.outputs())
	case markJoin:
		return j.left.outputs().Union(sql.NewColSet(j.mark))
	}
	return j.left.outputs()
}

func (j *joinNode) size() float64 {
	if j.kind == leftJoin && !j.single {
		return max(j.left.size(), j.right.size())
	}
	return j.left.size()
}

func (j *joinNode) unique(ids sql.ColSet) bool {
	return (j.single || j.kind != innerJoin && j.kind != leftJoin) && j.left.unique(ids)
}

func (j *joinNode) describe() (string, []node) {
	return string(j.kind) + " on " + joinStrings(j.conditions, " AND "), []node{j.left, j.right}
}

// joinKeys is a join's conditions, split into the equalities that can be hashed and the rest.
type joinKeys struct {
	left, right []sql.Expression
	forms       []*form
	residual    []sql.Expression
}

func (q *query) splitKeys(ctx *sql.Context, conditions []sql.Expression, right sql.ColSet) (keys joinKeys) {
	for _, e := range conditions {
		if l, r, f := q.equality(ctx, e, right); f != nil {
			keys.left, keys.right, keys.forms = append(keys.left, l), append(keys.right, r), append(keys.forms, f)
		} else {
			keys.residual = append(keys.residual, e)
		}
	}
	return keys
}

// equality returns the sides of a condition, and their common form, if it equates something of
// the inside columns with something of none of them.
func (q *query) equality(ctx *sql.Context, e sql.Expression, inside sql.ColSet) (outer, inner sql.Expression, f *form) {
	equals, ok := e.(*expression.Equals)
	if !ok || isVolatile(e) {
		return nil, nil, nil
	}
	outer, inner = equals.LeftChild, equals.RightChild
	if columnsOf(outer).Intersects(inside) {
		outer, inner = inner, outer
	}
	if ids := columnsOf(inner); ids.Empty() || !ids.SubsetOf(inside) || columnsOf(outer).Intersects(inside) {
		return nil, nil, nil
	}
	return outer, inner, q.common(ctx, outer, inner)
}

func (j *joinNode) start(r *run, need sql.ColSet) (*pipeline, error) {
	need = need.Union(columnsOf(j.conditions...))
	keys, left := r.splitKeys(r.ctx, j.conditions, j.right.outputs()), j.left
	// A large right side is cut down to the left side's keys before it is joined or grouped.
	const large = 16 * batchRows
	if scanned := weight(j.right); !j.threeValued && len(keys.forms) > 0 && scanned > large && 2*scanned >= j.left.size() {
		t, err := r.collect(left, need)
		if err != nil {
			return nil, err
		}
		r.offerSieves(t, keys.left, keys.right)
		left = &tableNode{left, t}
	}
	right, err := r.collect(j.right, need)
	if err != nil {
		return nil, err
	}
	r.takeSieves(j.right.outputs())
	if j.kind == innerJoin || j.kind == semiJoin {
		r.offerSieves(right, keys.right, keys.left)
	}
	h, err := r.build(right, keys)
	if err != nil {
		return nil, err
	}
	if j.kind == leftJoin {
		right.appendNulls(r)
	}
	p, err := left.start(r, need)
	if err != nil {
		return nil, err
	}
	return p.then(func(w *worker, next consumer) consumer { return newProber(w, j, h, next).probe }), nil
}

// weight is the size of the largest table under a node that is yet to be read.
func weight(n node) float64 {
	if _, collected := n.(*tableNode); collected {
		return 0
	}
	most := n.size()
	_, children := n.describe()
	for _, child := range children {
		most = max(most, weight(child))
	}
	return most
}

// hashTable finds the rows of a table by key.
type hashTable struct {
	joinKeys
	table *table
	ids   *keyTable
	// The rows with id i are rows[starts[i]:starts[i+1]]. If no key repeats, these are nil and an id is a row.
	starts, rows []int32
	hasNull      bool
}

func (w *worker) keyKernels(exprs []sql.Expression, forms []*form) []kernel {
	kernels := make([]kernel, len(exprs))
	for i, e := range exprs {
		kernels[i] = w.convert(e, forms[i], w.evaluator)
	}
	return kernels
}

func (r *run) build(t *table, keys joinKeys) (*hashTable, error) {
	// Few rows may have keys far apart, and clearing cells costs far less than hashing for each probe.
	const sparseness = 16
	h := &hashTable{joinKeys: keys, table: t, ids: newKeyTable(keys.forms, sparseness*t.n)}
	all, count := make([]int32, t.n), 1
	if len(keys.forms) > 0 {
		all = all[:0]
		var held int64
		err := r.drive(pipelineOf(t, t.n), 1, func(w *worker) consumer {
			h.ids.expect(t, keys.right[0])
			kernels := w.keyKernels(keys.right, keys.forms)
			return func(b *batch) error {
				columns, err := evaluateKeys(b, kernels)
				if err != nil {
					return err
				}
				ids, _ := h.ids.insert(w.arena, columns)
				all, h.hasNull = append(all, ids...), h.hasNull || anyNull(columns)
				return r.charge(&held, h.ids.size()+12*int64(t.n))
			}
		})
		if count = h.ids.count; err != nil || count == t.n {
			return h, err
		}
	}
	h.starts, h.rows = make([]int32, count+2), make([]int32, t.n)
	for _, id := range all {
		h.starts[id+2]++
	}
	for id := 2; id < len(h.starts); id++ {
		h.starts[id] += h.starts[id-1]
	}
	for row, id := range all {
		h.rows[h.starts[id+1]] = int32(row)
		h.starts[id+1]++
	}
	return h, nil
}

// expect sizes the first level for a column's values, which saves growing it step by step.
func (t *keyTable) expect(rows *table, key sql.Expression) {
	field, plain := key.(*expression.GetField)
	if !plain || rows.n == 0 || t.forms[0].class != number {
		return
	}
	if c, first := rows.column(idOf(field)), &t.levels[0]; c.Ints != nil && c.Nulls == nil {
		first.parents, first.values = make([]int32, 0, rows.n+batchRows), make([]int64, 0, rows.n+batchRows)
		first.layOut(slices.Min(c.Ints), slices.Max(c.Ints), 0)
	}
}

func anyNull(columns []*column) bool {
	return slices.ContainsFunc(columns, func(c *column) bool { return slices.Contains(c.Nulls, true) })
}
