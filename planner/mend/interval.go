package mend

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"
)

// intervalFunctions returns DATE_ADD and its kin, with MySQL's result types. go-mysql-server's
// drop fractions of a second, and turn a DATE into a DATETIME.
func intervalFunctions() (functions []sql.Function) {
	for name, sign := range map[string]int64{"date_add": 1, "adddate": 1, "date_sub": -1, "subdate": -1} {
		functions = append(functions, sql.Function2{Name: name, Fn: func(ctx *sql.Context, date, by sql.Expression) sql.Expression {
			shift := &dateShift{date: date, amount: by, unit: "DAY", sign: sign}
			if interval, ok := by.(*expression.Interval); ok {
				shift.amount, shift.unit = interval.Child, interval.Unit
			}
			return shift.typed(ctx)
		}})
	}
	return functions
}

type dateShift struct {
	date, amount sql.Expression
	unit         string
	sign         int64
	typ          sql.Type
}

var _ sql.FunctionExpression = (*dateShift)(nil)

func (s *dateShift) wholeDays() bool {
	switch s.unit {
	case "DAY", "WEEK", "MONTH", "QUARTER", "YEAR", "YEAR_MONTH":
		return true
	}
	return false
}

func (s *dateShift) typed(ctx *sql.Context) *dateShift {
	precision := 0
	if amount := s.amount.Type(ctx); strings.HasSuffix(s.unit, "MICROSECOND") || s.unit == "SECOND" && !types.IsInteger(amount) {
		precision = types.MaxDatetimePrecision
		if decimal, ok := amount.(sql.DecimalType); ok && s.unit == "SECOND" {
			precision = min(int(decimal.Scale()), precision)
		}
	}
	switch from := s.date.Type(ctx); {
	case types.IsDateType(from) && s.wholeDays():
		s.typ = types.Date
	case types.IsTime(from):
		s.typ = datetime(sqltypes.Datetime, max(precision, from.(sql.DatetimeType).Precision()))
	case types.IsTimespan(from) && !s.wholeDays():
		s.typ = types.Time
	case types.IsTimespan(from):
		s.typ = types.Datetime
	default:
		s.typ = types.MustCreateString(sqltypes.VarChar, int64(len("2006-01-02 15:04:05.000000")), ctx.GetCollation())
	}
	return s
}

func datetime(base query.Type, precision int) sql.Type {
	return types.MustCreateDatetimeType(base, precision)
}

func (s *dateShift) FunctionName() string {
	if s.sign < 0 {
		return "date_sub"
	}
	return "date_add"
}

func (s *dateShift) String() string {
	return fmt.Sprintf("%s(%s,INTERVAL %s %s)", s.FunctionName(), s.date, s.amount, s.unit)
}

func (s *dateShift) Description() string          { return "moves a date or a time by an interval." }
func (s *dateShift) Resolved() bool               { return s.date.Resolved() && s.amount.Resolved() }
func (s *dateShift) Type(*sql.Context) sql.Type   { return s.typ }
func (s *dateShift) IsNullable(*sql.Context) bool { return true }
func (s *dateShift) Children() []sql.Expression   { return []sql.Expression{s.date, s.amount} }

func (s *dateShift) WithChildren(_ *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return &dateShift{children[0], children[1], s.unit, s.sign, s.typ}, nil
}

// delta returns the interval, or nil if it is NULL.
func (s *dateShift) delta(ctx *sql.Context, row sql.Row) (*expression.TimeDelta, error) {
	amount, err := s.amount.Eval(ctx, row)
	if amount == nil || err != nil {
		return nil, err
	}
	if s.unit == "SECOND" {
		seconds, _, err := types.ConvertOrTruncate(ctx, amount, types.Float64)
		if err != nil {
			return nil, err
		}
		whole, fraction := math.Modf(min(max(seconds.(float64), -farBeyond), farBeyond))
		return &expression.TimeDelta{Seconds: int64(whole), Microseconds: int64(math.Round(fraction * 1e6))}, nil
	}
	return expression.NewInterval(expression.NewLiteral(amount, s.amount.Type(ctx)), s.unit).EvalDelta(ctx, nil)
}

// farBeyond is more seconds than lie between any two dates.
const farBeyond = 1e12

func (s *dateShift) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	value, err := s.date.Eval(ctx, row)
	if value == nil || err != nil {
		return nil, err
	}
	d, err := s.delta(ctx, row)
	if d == nil || err != nil {
		return nil, err
	}
	months := float64(s.sign) * (12*float64(d.Years) + float64(d.Months))
	seconds := float64(s.sign) * (86400*float64(d.Days) + 3600*float64(d.Hours) + 60*float64(d.Minutes) + float64(d.Seconds) + float64(d.Microseconds/1e6))
	if math.Abs(months) > 12*10000 || math.Abs(seconds) >= farBeyond {
		return overflowed(ctx)
	}
	micros := int64(seconds)*1e6 + s.sign*(d.Microseconds%1e6)
	if span, ok := value.(types.Timespan); ok && s.typ == types.Time {
		if micros += int64(span); max(micros, -micros) > longestSpan.Microseconds() {
			return overflowed(ctx)
		}
		return types.Timespan(micros), nil
	}
	from, ok := asDatetime(ctx, value)
	if !ok {
		return nil, nil
	}
	to := time.UnixMicro(addMonths(from, int(months)).UnixMicro() + micros).UTC()
	if to.Year() < 0 || to.Year() > 9999 {
		return overflowed(ctx)
	}
	switch _, isTime := s.typ.(sql.DatetimeType); {
	case isTime:
		return to, nil
	case s.wholeDays() && len(fmt.Sprint(value)) <= len(time.DateOnly):
		return to.Format(time.DateOnly), nil
	case to.Nanosecond() != 0:
		return to.Format("2006-01-02 15:04:05.000000"), nil
	}
	return to.Format(time.DateTime), nil
}

func overflowed(ctx *sql.Context) (any, error) {
	ctx.Warn(1441, "Datetime function: datetime field overflow")
	return nil, nil
}

// asDatetime warns of a value that is no date.
func asDatetime(ctx *sql.Context, value any) (time.Time, bool) {
	t, ok := value.(time.Time)
	if !ok {
		converted, err := ForColumn(ctx, value, types.DatetimeMaxPrecision)
		if err == nil {
			converted, _, err = types.DatetimeMaxPrecision.Convert(ctx, converted)
		}
		t, ok = converted.(time.Time)
		ok = ok && err == nil
	}
	if !ok || t.Equal(types.ZeroTime) {
		ctx.Warn(1292, "Incorrect datetime value: '%v'", value)
		return t, false
	}
	return t, true
}

// addMonths keeps the day, or takes the month's last.
func addMonths(t time.Time, months int) time.Time {
	if months == 0 {
		return t
	}
	first := t.AddDate(0, 0, 1-t.Day()).AddDate(0, months, 0)
	return first.AddDate(0, 0, min(t.Day(), first.AddDate(0, 1, -1).Day())-1)
}
