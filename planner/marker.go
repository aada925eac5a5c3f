package planner

import (
	"fmt"
	"math"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/storage"
)

func init() {
	addFunctions(sql.FunctionN{Name: parser.Marker, Fn: func(_ *sql.Context, args ...sql.Expression) (sql.Expression, error) {
		if len(args) == 0 {
			return nil, sql.ErrInvalidArgumentNumber.New(parser.Marker, 1, 0)
		}
		return &marker{args}, nil
	}})
}

// marker is the call that the parser makes of a table's time clause or lock clause.
type marker struct{ args []sql.Expression }

var _ sql.Expression = (*marker)(nil)

func (m *marker) Resolved() bool               { return expression.ExpressionsResolved(m.args...) }
func (m *marker) String() string               { return fmt.Sprint(parser.Marker, m.args) }
func (m *marker) Type(*sql.Context) sql.Type   { return types.LongText }
func (m *marker) IsNullable(*sql.Context) bool { return false }
func (m *marker) Children() []sql.Expression   { return m.args }

func (m *marker) WithChildren(_ *sql.Context, args ...sql.Expression) (sql.Expression, error) {
	return &marker{args}, nil
}

func (m *marker) Eval(ctx *sql.Context, _ sql.Row) (any, error) {
	r, err := m.reading(ctx)
	statementOf(ctx).past.evaluated = &r
	return r.token(), err
}

// reading evaluates the clause. While a statement is being prepared, a clause that has a parameter
// means the present.
func (m *marker) reading(ctx *sql.Context) (r reading, err error) {
	var values [3]any
	for i, arg := range m.args[:min(len(m.args), len(values))] {
		switch {
		case contains[*plan.Subquery](ctx, arg):
			return r, errUnsupported("a subquery in a time clause; put its result in a variable")
		case contains[*expression.BindVar](ctx, arg):
			if kind, _ := values[0].(string); kind == parser.Between || kind == parser.FromTo {
				return reading{when: overTime, to: statementOf(ctx).session.engine.store.Now()}, nil
			}
			if values[0] == parser.Changes {
				return reading{when: itsChanges, version: unbounded}, nil
			}
			return r, nil
		}
		if values[i], err = arg.Eval(ctx, nil); err != nil {
			return r, err
		}
	}
	return statementOf(ctx).clause(ctx, values)
}

func contains[T sql.Expression](ctx *sql.Context, e sql.Expression) bool {
	return transform.InspectExpr(ctx, e, func(_ *sql.Context, e sql.Expression) bool {
		_, found := e.(T)
		return found
	})
}

var (
	lockModes = map[any]storage.LockMode{parser.ForUpdate: storage.Exclusive, parser.ForShare: storage.Shared}
	lockWaits = map[any]storage.Wait{parser.NoWait: storage.NoWait, parser.SkipLocked: storage.SkipLocked}
)

// clause interprets a marker's kind and its two arguments.
func (st *statement) clause(ctx *sql.Context, values [3]any) (r reading, err error) {
	now := storage.TimeOf(ctx.QueryTime())
	switch kind, _ := values[0].(string); kind {
	case parser.Lock:
		r.lock = storage.Locking{Mode: lockModes[fmt.Sprint(values[1])], Wait: lockWaits[fmt.Sprint(values[2])]}
	case parser.History:
		r.when = itsHistory
	case parser.Changes:
		return st.changesClause(ctx, values[1], values[2])
	case parser.Stream:
		r.when = asStream
	case parser.StreamAdditions:
		r.when = asAdditions
	case parser.AtTime:
		r.when = atTime
		r.to, err = st.pastTime(ctx, values[1])
	case parser.AtVersion:
		r.when = atVersion
		r.version, err = wholeValue(ctx, values[1], "version")
	case parser.AtMillis:
		var millis int64
		if millis, err = wholeValue(ctx, values[1], "number of milliseconds"); err != nil {
			return r, err
		}
		const limit = math.MaxInt64 / 4000
		at := storage.Time(min(max(millis, -limit), limit) * 1000)
		if millis < 0 {
			at += now
		}
		r.when = atTime
		r.to, err = st.settle(ctx, at)
	case parser.AllTime:
		r.when, r.to = overTime, now
	case parser.Between, parser.FromTo:
		r.when = overTime
		if r.from, err = st.pastTime(ctx, values[1]); err == nil {
			r.to, err = st.pastTime(ctx, values[2])
		}
		if kind == parser.FromTo {
			r.to--
		}
	default:
		if !strings.HasPrefix(kind, tokenPrefix) {
			return r, sql.ErrInvalidAsOfExpression.New(kind)
		}
		return st.readingOf(ctx, kind)
	}
	return r, err
}

func wholeValue(ctx *sql.Context, value any, what string) (int64, error) {
	n, inRange, err := wholeNumber{types.Int64}.Convert(ctx, value)
	if value == nil || err != nil || inRange != sql.InRange {
		return 0, fmt.Errorf("%w: %s is not a %s", catalog.ErrNoSuchAge, describeValue(value), what)
	}
	return n.(int64), nil
}
