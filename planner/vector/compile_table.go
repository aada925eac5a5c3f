package vector

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/storage"
)

// scanRowsPerRow is about how many rows the executor scans while the general path handles one.
const scanRowsPerRow = 512

func tableOf(n sql.TableNode) (Table, bool) {
	var inner sql.Table
	switch n := n.(type) {
	case *plan.IndexedTableAccess:
		if wrapped, ok := n.TableNode.(*plan.ResolvedTable); ok {
			inner = wrapped.Table
		}
	case *plan.ResolvedTable:
		inner = n.Table
	}
	// Any other wrapper, such as the one that adds virtual columns, changes the rows.
	if process, ok := inner.(*plan.ProcessTable); ok {
		inner = process.Table
	}
	t, ok := inner.(Table)
	return t, ok
}

func (c *compiler) table(n sql.TableNode, s scope) *relation {
	t, ok := tableOf(n)
	if !ok {
		if plain, ok := n.(*plan.ResolvedTable); ok && plan.IsDualTable(plain.Table) && len(s.outer) == 0 {
			return c.general(n)
		}
		return nil
	}
	// A scan locks the whole table, which is no more than reading all its rows one by one would.
	_, whole := n.(*plan.ResolvedTable)
	lock := t.Lock(c.ctx)
	if c.locks = c.locks || lock.Mode != 0; lock.Wait != storage.WaitForLock ||
		lock.Mode != 0 && !c.sweeps && (!whole || lock.Mode != storage.Shared) {
		return nil
	}
	c.indexed = c.indexed || !whole
	return c.scan(n, t, s)
}

func (c *compiler) scan(n sql.TableNode, t Table, s scope) *relation {
	stored, schema, positions, ok := t.Stored()
	if !ok {
		return nil
	}
	scan := &scanNode{table: t, name: t.Name(), rows: float64(stored.Stats().Rows), positions: map[sql.ColumnId]int{}}
	rel := &relation{node: scan, cost: cost{reads: scan.rows, gives: scan.rows, streams: true}}
	c.scanned += scan.rows
	for i, column := range n.Schema(c.ctx) {
		// The schema of an UPDATE's target compares text by its bytes, to tell which rows change.
		if positions[i] >= 0 {
			column = t.Column(positions[i])
		}
		rel.columns = append(rel.columns, c.scanColumn(scan, positions[i], column))
	}
	if !c.guard(scan, len(schema.Columns)) {
		return nil
	}
	// keyColumns returns the columns of an index, whether the query asked for them or not.
	keyColumns := func(parts []storage.KeyPart) (ids []sql.ColumnId) {
		for _, part := range parts {
			position := schema.Position(part.Column)
			ids = append(ids, c.scanColumn(scan, position, t.Column(position)))
		}
		return ids
	}
	order := keyColumns(schema.Key)
	if len(order) == 0 {
		order = append(order, c.scanColumn(scan, storage.RowID, &sql.Column{Name: "row", Type: types.Int64}))
	}
	scan.key = sql.NewColSet(order...)
	reverse, forOrder := false, false
	if access, indexed := n.(*plan.IndexedTableAccess); indexed {
		if access.Index().IsFullText() || access.Index().IsSpatial() || access.Index().IsVector() {
			return nil
		}
		lookup := sql.IndexLookup{Index: access.Index()}
		if access.IsStatic() {
			lookup, _, _ = access.GetLookup(c.ctx, nil)
		}
		seek, err := t.Seek(c.ctx, lookup)
		if err != nil {
			return nil
		}
		columns := order
		if seek.Index != storage.Primary {
			columns = keyColumns(schema.Indexes[seek.Index].Parts)
			order = slices.Concat(columns, order)
		}
		reverse, rel.indexed = seek.Reverse, sql.NewColSet(columns...)
		// An index that is read whole stands in for a sort.
		forOrder = access.IsStatic() && isWhole(seek)
		if access.IsStatic() && !c.estimate(rel, t, seek) || !access.IsStatic() && !c.lookup(rel, access, columns, s) {
			return nil
		}
	}
	for _, id := range order {
		rel.order = append(rel.order, sortKey{id: id, name: c.names[id], descending: reverse, asked: forOrder})
	}
	return rel
}

// guard gives a scan the condition that its table sets, and reports false if it cannot.
func (c *compiler) guard(scan *scanNode, columns int) bool {
	condition, ok := scan.table.Guard(c.ctx)
	if condition == nil {
		return ok
	}
	layout := make([]sql.ColumnId, columns)
	inspect(condition, func(e sql.Expression) {
		if field, ok := e.(*expression.GetField); ok {
			layout[field.Index()] = c.scanColumn(scan, field.Index(), scan.table.Column(field.Index()))
		}
	})
	if condition = c.bind(condition, layout, nil); condition != nil {
		scan.guard = expression.SplitConjunction(c.ctx, condition)
	}
	return condition != nil
}

func (c *compiler) scanColumn(scan *scanNode, position int, column *sql.Column) sql.ColumnId {
	for id, known := range scan.positions {
		if known == position {
			return id
		}
	}
	id := c.newColumn(new(formOf(column.Type)), scan.name+"."+column.Name)
	scan.positions[id] = position
	scan.ids.Add(id)
	return id
}

func isWhole(seek storage.Seek) bool {
	return seek.Ranges == nil || slices.ContainsFunc(seek.Ranges, func(r storage.Range) bool { return len(r.Low)+len(r.High) == 0 })
}

// estimate counts the entries of an index range, as far as is needed to tell a narrow one from a
// wide one. The plan still has the filter that the range came from.
func (c *compiler) estimate(rel *relation, t Table, seek storage.Seek) bool {
	wide := max(c.enough, rel.reads/scanRowsPerRow)
	if isWhole(seek) || rel.reads < c.enough {
		return true
	}
	view, err := t.Sample(c.ctx)
	if err != nil {
		return false
	}
	seek.Columns = []int{}
	count, cursor := 0.0, view.Cursor(c.ctx, seek)
	for count < wide && cursor.Next() {
		count++
	}
	if count < wide {
		rel.reads, rel.gives = count, count
	}
	return cursor.Err() == nil
}

// lookup turns the keys by which the general path would look rows up into conditions of the join.
func (c *compiler) lookup(rel *relation, access *plan.IndexedTableAccess, columns []sql.ColumnId, s scope) bool {
	for i, key := range access.Expressions() {
		if s.unkeyed {
			break
		}
		e := c.bind(key, slices.Concat(s.outer, s.lateral), nil)
		if e == nil || i >= len(columns) || i < len(access.NullMask()) && access.NullMask()[i] {
			return false
		}
		condition := expression.NewEquals(e, c.field(columns[i]))
		if !isConstant(e) && c.common(c.ctx, e, condition.RightChild) == nil {
			return false
		}
		c.restrict(rel, condition)
	}
	const rowsPerKey = 8
	if rel.reads = min(rel.reads, rowsPerKey); access.IsStrictLookup(c.ctx) {
		rel.reads = 1
	}
	rel.gives, rel.repeats = rel.reads, true
	return true
}
