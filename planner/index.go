package planner

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/fulltext"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

const primaryName = "PRIMARY"

// index is the primary key or a secondary index.
type index struct {
	def   catalog.Index
	shape *shape
	// stored is the index's place in the stored schema, if it is a BTree.
	stored   int
	columns  []int
	prefixes []uint16 // nil if no part has a prefix
	keyTypes []sql.ColumnExpressionType
}

var (
	_ sql.OrderedIndex = (*index)(nil)
	_ fulltext.Index   = (*index)(nil)
)

func indexesOf(sh *shape) (indexes []*index) {
	if len(sh.def.PrimaryKey) > 0 {
		indexes = append(indexes, newIndex(sh, catalog.Index{Name: primaryName, Parts: sh.def.PrimaryKey, Unique: true}, storage.Primary))
	}
	stored := 0
	for _, def := range sh.def.Indexes {
		indexes = append(indexes, newIndex(sh, def, stored))
		if def.Kind == catalog.BTree {
			stored++
		}
	}
	return indexes
}

func newIndex(sh *shape, def catalog.Index, stored int) *index {
	x := &index{def: def, shape: sh, stored: stored}
	for _, part := range def.Parts {
		i := sh.def.Position(part.Column)
		x.columns, x.prefixes = append(x.columns, i), append(x.prefixes, uint16(part.Prefix))
		x.keyTypes = append(x.keyTypes, sql.ColumnExpressionType{
			Expression: sh.def.Name + "." + sh.schema[i].Name,
			Type:       keyType(sh.schema[i].Type),
		})
	}
	if slices.Max(x.prefixes) == 0 {
		x.prefixes = nil
	}
	return x
}

// keyType returns the type in which the optimizer states bounds on a column. It is wider than the
// column's own, which would round or refuse them: price > 1.005 is not price > 1.01.
func keyType(column sql.Type) sql.Type {
	switch {
	case types.IsDecimal(column):
		return types.InternalDecimalType
	case types.IsFloat(column):
		return types.Float64
	case types.IsTime(column):
		return types.DatetimeMaxPrecision
	case types.IsInteger(column):
		return wholeNumber{column.(sql.NumberType)}
	}
	if text, ok := column.(types.StringType); ok {
		return text.Promote()
	}
	return column
}

// wholeNumber is an integer type that finds a fraction out of range, so that a join does not match
// 1.5 with 2.
type wholeNumber struct{ sql.NumberType }

func (t wholeNumber) Convert(ctx context.Context, v any) (any, sql.ConvertInRange, error) {
	whole := true
	switch v := v.(type) {
	case float32:
		whole = float64(v) == math.Trunc(float64(v))
	case float64:
		whole = v == math.Trunc(v)
	case *apd.Decimal:
		var fraction apd.Decimal
		v.Modf(nil, &fraction)
		whole = fraction.IsZero()
	}
	if !whole {
		return t.Zero(), sql.Overflow, nil
	}
	return t.NumberType.Convert(ctx, v)
}

func (x *index) ID() string              { return x.def.Name }
func (x *index) String() string          { return x.def.Name }
func (x *index) Database() string        { return x.shape.database }
func (x *index) Table() string           { return x.shape.def.Name }
func (x *index) IsUnique() bool          { return x.def.Unique }
func (x *index) IsSpatial() bool         { return x.def.Kind == catalog.Spatial }
func (x *index) IsFullText() bool        { return x.def.Kind == catalog.FullText }
func (x *index) IsVector() bool          { return x.def.Kind == catalog.Vector }
func (x *index) Comment() string         { return x.def.Comment }
func (x *index) IsGenerated() bool       { return false }
func (x *index) PrefixLengths() []uint16 { return x.prefixes }

func (x *index) CanSupport(*sql.Context, ...sql.Range) bool { return x.def.Kind == catalog.BTree }
func (x *index) CanSupportOrderBy(sql.Expression) bool      { return false }
func (x *index) Reversible(*sql.Context) bool               { return true }

func (x *index) ColumnExpressionTypes(*sql.Context) []sql.ColumnExpressionType { return x.keyTypes }

func (x *index) IndexType() string {
	if x.def.Kind == catalog.BTree {
		return "BTREE"
	}
	return strings.ToUpper(string(x.def.Kind))
}

func (x *index) Expressions() []string {
	names := make([]string, len(x.keyTypes))
	for i, key := range x.keyTypes {
		names[i] = key.Expression
	}
	return names
}

func (x *index) CoversColumns(names []string) bool {
	return x.stored == storage.Primary || !slices.ContainsFunc(names, func(name string) bool {
		i := x.shape.def.Find(name)
		return !slices.Contains(x.columns, i) && !slices.Contains(x.shape.keyOrdinals, i)
	})
}

func (x *index) Order(*sql.Context) sql.IndexOrder {
	if x.prefixes != nil || x.def.Kind != catalog.BTree {
		return sql.IndexOrderNone
	}
	return sql.IndexOrderAsc
}

// FullTextTableNames names the table itself five times. The binder wants the tables of words that
// go-mysql-server would keep; a textMatch replaces its expression before any is read.
func (x *index) FullTextTableNames(*sql.Context) (fulltext.IndexTableNames, error) {
	name := x.Table()
	return fulltext.IndexTableNames{Config: name, Position: name, DocCount: name, GlobalCount: name, RowCount: name}, nil
}

func (x *index) FullTextKeyColumns(*sql.Context) (fulltext.KeyColumns, error) {
	return fulltext.KeyColumns{Type: fulltext.KeyType_None}, nil
}

// tablelessIndex hides from go-mysql-server's DDL that an index is full-text, so that it looks for
// no tables of words.
type tablelessIndex struct{ *index }

func (tablelessIndex) IsFullText() bool { return false }

// IsSpatial keeps foreign keys from choosing the index.
func (tablelessIndex) IsSpatial() bool { return true }

// noStatistics keeps no histograms, which would hold users' values beyond their erasure. The
// optimizer then asks each table for its size.
type noStatistics struct{}

var _ sql.StatsProvider = noStatistics{}

func (noStatistics) GetTableStats(*sql.Context, string, string, sql.Table) ([]sql.Statistic, error) {
	return nil, nil
}

func (noStatistics) GetStats(*sql.Context, sql.StatQualifier, []string) (sql.Statistic, bool) {
	return nil, false
}

func (noStatistics) SetStats(*sql.Context, sql.Statistic) error {
	return sql.ErrUnsupportedFeature.New("histograms")
}

func (noStatistics) AnalyzeTable(*sql.Context, sql.Table, string) error        { return nil }
func (noStatistics) DropStats(*sql.Context, sql.StatQualifier, []string) error { return nil }
func (noStatistics) DropDbStats(*sql.Context, string, string, bool) error      { return nil }

func (noStatistics) RowCount(*sql.Context, string, string, sql.Table) (uint64, error) { return 0, nil }

func (noStatistics) DataLength(*sql.Context, string, string, sql.Table) (uint64, error) {
	return 0, nil
}
