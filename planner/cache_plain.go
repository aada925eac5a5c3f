package planner

import (
	"math"
	"slices"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/iters"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/planner/template"
	"github.com/ebbdb/ebb/storage"
)

// StoredSink is a Sink that can also take a row as it is stored, which saves boxing its values.
type StoredSink interface {
	Sink
	// StoredRow must not keep the row. TIMESTAMP values are to be shown in zone.
	StoredRow(ctx *sql.Context, codecs []*codec.Codec, row storage.Row, zone *time.Location) error
}

// plainQuery sends stored columns as they are.
type plainQuery struct {
	search
	schema      sql.Schema
	places      []int
	codecs      []*codec.Codec
	offset, end int64
	row         storage.Row
	// order is nil if the index gives it. distinct is only for one column.
	order    []ordering
	distinct bool
}

type ordering struct{ place, sign int }

func (q *plainQuery) streams() bool { return q.order == nil && !q.distinct }

func (q *plainQuery) isWhole() bool { return q.offset == 0 && q.end == math.MaxInt64 }

func (q *plainQuery) isOrderly(t *table, place int) bool {
	c := &t.codecs[slices.Index(t.positions, q.columns[place])]
	return c.Stored.Kind != storage.WideDecimal && (isSearchable(c.SQL, equals) || types.IsFloat(c.SQL))
}

func (l *learner) plainQuery(s search, above []sql.Node) *plainQuery {
	q := &plainQuery{search: s, end: math.MaxInt64}
	for place := range l.table.storedColumns() {
		q.places = append(q.places, place)
	}
	for _, node := range above {
		ok := false
		switch n := node.(type) {
		case *plan.Max1Row:
			ok = true
		case *plan.Project:
			before := q.places
			q.places, ok = q.placesOf(n.Projections)
			ok = ok && (!q.distinct || slices.Equal(before, q.places))
		case *plan.Distinct:
			q.distinct, ok = true, len(q.places) == 1 && q.isWhole() && q.isOrderly(l.table, q.places[0])
		case *plan.Sort:
			ok = q.sort(l.table, n.SortConditions)
		case *plan.TopN:
			ok = q.sort(l.table, n.SortConditions) && q.cut(l.ctx, n.Limit, &q.end)
		case *plan.Limit:
			ok = q.cut(l.ctx, n.Limit, &q.end)
		case *plan.Offset:
			ok = q.cut(l.ctx, n.Offset, &q.offset)
		}
		if !ok {
			return nil
		}
	}
	for _, place := range q.places {
		q.codecs = append(q.codecs, &l.table.codecs[slices.Index(l.table.positions, s.columns[place])])
	}
	q.row = make(storage.Row, len(q.places))
	return q
}

func (q *plainQuery) placesOf(exprs []sql.Expression) (places []int, ok bool) {
	for _, e := range exprs {
		if alias, ok := e.(*expression.Alias); ok {
			e = alias.Child
		}
		field, ok := e.(*expression.GetField)
		if !ok || field.Index() >= len(q.places) {
			return nil, false
		}
		places = append(places, q.places[field.Index()])
	}
	return places, true
}

func (q *plainQuery) sort(t *table, conditions sql.SortConditions) bool {
	places, ok := q.placesOf(conditions.ToExpressions())
	if !ok || !q.isWhole() || q.order != nil {
		return false
	}
	columns, uniform := make([]int, len(places)), true
	for i, place := range places {
		columns[i], uniform = q.columns[place], uniform && conditions[i].Order == conditions[0].Order
		q.order = append(q.order, ordering{place, map[sql.SortOrder]int{sql.Ascending: 1, sql.Descending: -1}[conditions[i].Order]})
		ok = ok && q.isOrderly(t, place)
	}
	if uniform && q.gives(t, columns) {
		q.reverse, q.order = q.order[0].sign < 0, nil
	}
	return ok
}

// cut moves one end of the rows that are sent to count rows after the first.
func (q *plainQuery) cut(ctx *sql.Context, count sql.Expression, end *int64) bool {
	n, err := iters.GetInt64Value(ctx, count)
	*end = q.offset + min(n, q.end-q.offset)
	return err == nil && n >= 0
}

func (q *plainQuery) run(ctx *sql.Context, t *table, values []template.Value, out Sink) (Result, error) {
	st := statementOf(ctx)
	found, err := q.open(ctx, t, values, !q.streams())
	if err != nil {
		return Result{}, err
	}
	var cursor rowSource = found
	if !q.streams() {
		cursor = q.collect(t, found)
	}
	defer clear(q.row)
	send := q.sender(ctx, out, st.timeZone(ctx))
	var read int64
	for ; read < q.end && cursor.Next(); read++ {
		if read < q.offset {
			continue
		}
		if !st.answered {
			if st.answered, err = true, out.Columns(ctx, q.schema); err != nil {
				return Result{}, err
			}
		}
		row := cursor.Row()
		for i, place := range q.places {
			q.row[i] = row[place]
		}
		if err := send(); err != nil {
			return Result{}, err
		}
	}
	if err = cursor.Err(); err == nil && !st.answered {
		st.answered, err = true, out.Columns(ctx, q.schema)
	}
	sql.IncrementStatusVariable(ctx, "Com_select", 1)
	ctx.GetLastQueryInfo().RowCount.Store(-1)
	ctx.GetLastQueryInfo().FoundRows.Store(max(read-q.offset, 0))
	return Result{HasRows: true}, err
}

func (q *plainQuery) sender(ctx *sql.Context, out Sink, zone *time.Location) func() error {
	stored, direct := out.(StoredSink)
	return func() (err error) {
		if direct {
			return stored.StoredRow(ctx, q.codecs, q.row, zone)
		}
		row := make(sql.Row, len(q.row))
		for i, c := range q.codecs {
			if row[i], err = c.Decode(q.row[i], zone); err != nil {
				return err
			}
		}
		return out.Row(ctx, row)
	}
}

// rowSource is a cursor, or rows that were collected from one.
type rowSource interface {
	Next() bool
	Row() storage.Row
	Err() error
}

// keyedRow is a row that was read, and the same with sort keys in place of its text.
type keyedRow struct{ cells, keys storage.Row }

type collectedRows struct {
	rows []keyedRow
	next int
	err  error
}

func (c *collectedRows) Next() bool {
	c.next++
	return c.next <= len(c.rows) && c.err == nil
}

func (c *collectedRows) Row() storage.Row { return c.rows[c.next-1].cells }
func (c *collectedRows) Err() error       { return c.err }

// collect sorts the rows and drops repeats. The search has bounded their number.
func (q *plainQuery) collect(t *table, cursor *storage.Cursor) *collectedRows {
	width := len(q.columns)
	var cells storage.Row
	for cursor.Next() {
		cells = append(cells, cursor.Row()...)
	}
	keys, kinds := slices.Clone(cells), make([]storage.Type, width)
	var key []byte
	for place, column := range q.columns {
		kinds[place] = t.codecs[slices.Index(t.positions, column)].Stored
		if kinds[place].Kind != storage.Text ||
			!q.distinct && !slices.ContainsFunc(q.order, func(by ordering) bool { return by.place == place }) {
			continue
		}
		for i := place; i < len(keys); i += width {
			key = codec.SortKey(key[:0], kinds[place].Collation, keys[i].Text)
			keys[i].Text = string(key)
		}
		kinds[place].Kind = storage.Bytes
	}
	rows := make([]keyedRow, len(cells)/width)
	for i := range rows {
		rows[i] = keyedRow{cells[i*width:][:width], keys[i*width:][:width]}
	}
	slices.SortStableFunc(rows, func(a, b keyedRow) int {
		for _, by := range q.order {
			if order := compareStored(kinds[by.place], a.keys[by.place], b.keys[by.place]); order != 0 {
				return order * by.sign
			}
		}
		return 0
	})
	if q.distinct {
		seen := make(map[storage.Value]bool, len(rows))
		rows = slices.DeleteFunc(rows, func(row keyedRow) (again bool) {
			again, seen[row.keys[q.places[0]]] = seen[row.keys[q.places[0]]], true
			return again
		})
	}
	return &collectedRows{rows: rows, err: cursor.Err()}
}
