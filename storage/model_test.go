package storage

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// modelTable is a table at one moment, kept in the plainest way. Rows are by row id.
type modelTable struct {
	schema *Schema
	rows   map[int64]modelRow
}

type modelRow struct {
	cells map[ColumnID]Value
	start Time // Forever until it is committed
}

// modelVersion is the table from a commit on.
type modelVersion struct {
	at Time
	modelTable
}

func (m modelTable) clone() modelTable { return modelTable{m.schema, maps.Clone(m.rows)} }

func (m modelTable) cell(id int64, column ColumnID) Value {
	if v, ok := m.rows[id].cells[column]; ok {
		return v
	}
	return m.schema.Columns[m.schema.Position(column)].fill()
}

func (m modelTable) row(id int64) Row {
	row := make(Row, len(m.schema.Columns))
	for i, c := range m.schema.Columns {
		row[i] = m.cell(id, c.ID)
	}
	return row
}

func (m modelTable) set(id int64, row Row) {
	cells := map[ColumnID]Value{}
	for i, c := range m.schema.Columns {
		cells[c.ID] = row[i]
	}
	m.rows[id] = modelRow{cells, Forever}
}

func (m modelTable) ids() []int64 { return slices.Sorted(maps.Keys(m.rows)) }

// foldCase is the tests' collation.
func foldCase(dst []byte, _ uint16, text string) []byte { return append(dst, strings.ToLower(text)...) }

func compareValues(t Type, prefix int, a, b Value) int {
	switch {
	case a.Null && b.Null:
		return 0
	case a.Null:
		return -1
	case b.Null:
		return 1
	case t.Kind == Uint:
		return cmp.Compare(uint64(a.Int), uint64(b.Int))
	case t.Kind == Float:
		return cmp.Compare(a.Float(), b.Float())
	case t.Kind == WideDecimal:
		return cmp.Or(cmp.Compare(int8(a.Text[0]), int8(b.Text[0])), strings.Compare(a.Text, b.Text))
	case t.Kind == Text:
		return strings.Compare(strings.ToLower(firstCharacters(a.Text, prefix)), strings.ToLower(firstCharacters(b.Text, prefix)))
	case t.Kind == Bytes && prefix > 0:
		return strings.Compare(a.Text[:min(prefix, len(a.Text))], b.Text[:min(prefix, len(b.Text))])
	}
	return cmp.Or(cmp.Compare(a.Int, b.Int), strings.Compare(a.Text, b.Text))
}

func (m modelTable) compare(parts []KeyPart, a, b Row) int {
	for _, part := range parts {
		at := m.schema.Position(part.Column)
		if c := compareValues(m.schema.Columns[at].Type, part.Prefix, a[at], b[at]); c != 0 {
			return c
		}
	}
	return 0
}

func (m modelTable) parts(index int) []KeyPart {
	if index == Primary {
		return m.schema.Key
	}
	return m.schema.Indexes[index].Parts
}

// ordered returns the row ids in the order of an index.
func (m modelTable) ordered(index int) []int64 {
	ids, rows := m.ids(), map[int64]Row{}
	for _, id := range ids {
		rows[id] = m.row(id)
	}
	parts := slices.Concat(m.parts(index), m.schema.Key)
	slices.SortStableFunc(ids, func(a, b int64) int { return m.compare(parts, rows[a], rows[b]) })
	return ids
}

// clashes reports whether row would share a unique key with a row other than self.
func (m modelTable) clashes(row Row, self int64) bool {
	for _, index := range append([]Index{{Parts: m.schema.Key, Unique: len(m.schema.Key) > 0}}, m.schema.Indexes...) {
		hasNull := slices.ContainsFunc(index.Parts, func(p KeyPart) bool { return row[m.schema.Position(p.Column)].Null })
		for id := range m.rows {
			if index.Unique && !hasNull && id != self && m.compare(index.Parts, row, m.row(id)) == 0 {
				return true
			}
		}
	}
	return false
}

var modelTypes = []Type{
	{Kind: Int}, {Kind: Uint}, {Kind: Float}, {Kind: Decimal, Precision: 7, Scale: 2}, {Kind: Decimal, Precision: 18, Scale: 2},
	{Kind: Date}, {Kind: Timestamp}, {Kind: Text}, {Kind: Bytes}, {Kind: WideDecimal, Precision: 40, Scale: 5},
}

// randomValue draws from few enough values that keys collide, and from each kind's extremes.
func randomValue(r *rand.Rand, t Type) Value {
	n := int64(r.IntN(60) - 20)
	switch t.Kind {
	case Int, Uint:
		if r.IntN(8) == 0 {
			return Value{Int: []int64{math.MinInt64, math.MaxInt64, -256, -257, 255, 256, 1 << 40}[r.IntN(7)]}
		}
	case Float:
		return FloatValue([]float64{float64(n) / 4, float64(n) * 1e300, math.Copysign(0, -1)}[r.IntN(20)%9%3])
	case Text:
		return Value{Text: []string{"", "a", "A", "é", "a\x00", "ab"}[r.IntN(6)] + strings.Repeat(fmt.Sprint(n/4), r.IntN(3))}
	case Bytes:
		return Value{Text: strings.Repeat([]string{"\x00", "\xff", "\x01"}[r.IntN(3)], r.IntN(4)) + []string{"", "\x00", "z"}[r.IntN(3)]}
	case WideDecimal:
		return Value{Text: strings.Repeat(string([]byte{byte(n >> 8)}), WideDecimalSize-1) + string([]byte{byte(n)})}
	case Decimal, Date, Timestamp:
	}
	return Value{Int: n}
}

func randomRow(r *rand.Rand, schema *Schema) Row {
	row := make(Row, len(schema.Columns))
	for i, c := range schema.Columns {
		inKey := slices.ContainsFunc(schema.Key, func(p KeyPart) bool { return p.Column == c.ID })
		if row[i] = randomValue(r, c.Type); !inKey && r.IntN(6) == 0 {
			row[i] = Null
		}
	}
	return row
}

func randomParts(r *rand.Rand, schema *Schema, most int) []KeyPart {
	var parts []KeyPart
	for _, at := range r.Perm(len(schema.Columns))[:min(1+r.IntN(most), len(schema.Columns))] {
		part := KeyPart{Column: schema.Columns[at].ID}
		if kind := schema.Columns[at].Type.Kind; (kind == Text || kind == Bytes) && r.IntN(3) == 0 {
			part.Prefix = 2
		}
		parts = append(parts, part)
	}
	return parts
}
