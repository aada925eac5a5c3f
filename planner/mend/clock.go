package mend

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/planner/exact"
)

// longestSpan is the limit of TIME, in both directions.
const longestSpan = 838*time.Hour + 59*time.Minute + 59*time.Second

var clockFunctions = []definition{
	{"hour", 1, 1, forSpans, func(c *call) any { return int64(c.span(0).Abs() / time.Hour) }},
	{"minute", 1, 1, forSpans, func(c *call) any { return int64(c.span(0).Abs() / time.Minute % 60) }},
	{"second", 1, 1, forSpans, func(c *call) any { return int64(c.span(0).Abs() / time.Second % 60) }},
	{"time_to_sec", 1, 1, always(types.Int64), func(c *call) any { return int64(c.span(0) / time.Second) }},
	{"sec_to_time", 1, 1, always(types.Time), func(c *call) any { return spanOf(c.float(0)) }},
	{"maketime", 3, 3, always(types.Time), func(c *call) any {
		hours, minutes, seconds := float64(c.integer(0)), float64(c.integer(1)), c.float(2)
		c.null = min(minutes, seconds) < 0 || max(minutes, seconds) >= 60
		return spanOf(math.Copysign(3600*math.Abs(hours)+60*minutes+seconds, hours))
	}},
	{"addtime", 2, 2, shiftedType, func(c *call) any { return c.shifted(c.span(1)) }},
	{"subtime", 2, 2, shiftedType, func(c *call) any { return c.shifted(-c.span(1)) }},
	{"timestamp", 1, 2, func(ctx *sql.Context, args []sql.Expression) sql.Type { return fittingDatetime(ctx, args...) }, func(c *call) any {
		if len(c.args) == 2 {
			return c.inRange(c.date(0).Add(c.span(1)))
		}
		return c.date(0)
	}},
	{"makedate", 2, 2, always(types.Date), func(c *call) any {
		year, day := c.integer(0), c.integer(1)
		c.null = year < 0 || year > 9999 || day < 1 || day > 366*10000
		return c.inRange(time.Date(int(fullYear(year)), 1, int(day), 0, 0, 0, 0, time.UTC))
	}},
	{"to_seconds", 1, 1, always(types.Int64), func(c *call) any {
		const daysBefore1970 = 719528
		return c.date(0).Unix() + daysBefore1970*86400
	}},
	{"period_add", 2, 2, always(types.Int64), func(c *call) any { months := c.period(0) + c.integer(1); return months/12*100 + months%12 + 1 }},
	{"period_diff", 2, 2, always(types.Int64), func(c *call) any { return c.period(0) - c.period(1) }},
	{"week", 1, 2, always(types.Int64), func(c *call) any {
		if len(c.args) == 2 {
			return week(c.date(0), c.integer(1))
		}
		return week(c.date(0), 0)
	}},
	{"from_unixtime", 1, 2, func(ctx *sql.Context, args []sql.Expression) sql.Type {
		if len(args) == 2 {
			return nil
		}
		if t := args[0].Type(ctx); types.IsInteger(t) || types.IsDecimal(t) {
			return datetime(sqltypes.Datetime, min(exact.Scale(ctx, args[0], nil), types.MaxDatetimePrecision))
		}
		return types.DatetimeMaxPrecision
	}, func(c *call) any {
		const last = 32536771199
		seconds := c.float(0)
		c.null = seconds < 0 || seconds >= last+1
		return codec.WallClock(time.UnixMicro(int64(math.Round(seconds*1e6))), c.sessionZone())
	}},
	// go-mysql-server's takes a TIMESTAMP(0) column to be in UTC.
	{"unix_timestamp", 0, 1, func(ctx *sql.Context, args []sql.Expression) sql.Type {
		if len(args) == 1 && args[0].Type(ctx).Equals(types.Timestamp) {
			return types.Int64
		}
		return nil
	}, func(c *call) any { return max(codec.Instant(c.date(0), c.sessionZone()).Unix(), 0) }},
	// go-mysql-server's fails on NULL.
	{"str_to_date", 2, 2, func(ctx *sql.Context, args []sql.Expression) sql.Type {
		if literal, ok := args[1].(*expression.Literal); ok {
			if format, ok := literal.Value().(string); ok && weekSpecifier.MatchString(format) {
				return typeWithWeeks(format)
			}
		}
		if parse, err := builtIn("str_to_date").NewInstance(ctx, args); err == nil {
			return parse.Type(ctx)
		}
		return nil
	}, func(c *call) (result any) {
		text, format, ok := withoutWeeks(c.text(0), c.text(1))
		if !ok {
			c.ctx.Warn(1411, "Incorrect datetime value: '%s' for function str_to_date", c.text(0))
			return nil
		}
		texts := []sql.Expression{expression.NewLiteral(text, types.LongText), expression.NewLiteral(format, types.LongText)}
		parse, err := builtIn("str_to_date").NewInstance(c.ctx, texts)
		if err == nil {
			result, err = parse.Eval(c.ctx, nil)
		}
		c.err = cmp.Or(c.err, err)
		return result
	}},
	{"convert_tz", 3, 3, func(ctx *sql.Context, args []sql.Expression) sql.Type { return fittingDatetime(ctx, args[0]) }, func(c *call) any {
		return codec.WallClock(codec.Instant(c.date(0), c.zone(1)), c.zone(2))
	}},
}

func forSpans(ctx *sql.Context, args []sql.Expression) sql.Type {
	if t := args[0].Type(ctx); types.IsTimespan(t) || types.IsTextOnly(t) {
		return types.Int64
	}
	return nil
}

// fittingDatetime returns a type with as many decimals as any of the values may have.
func fittingDatetime(ctx *sql.Context, values ...sql.Expression) sql.Type {
	precision := 0
	for _, e := range values {
		digits := types.MaxDatetimePrecision
		literal, known := e.(*expression.Literal)
		if t, ok := e.Type(ctx).(sql.DatetimeType); ok {
			digits = t.Precision()
		} else if types.IsNullType(e.Type(ctx)) {
			digits = 0
		} else if known {
			_, fraction, _ := strings.Cut(strings.Trim(literal.String(), "'"), ".")
			digits = min(digits, len(fraction))
		}
		precision = max(precision, digits)
	}
	return datetime(sqltypes.Datetime, precision)
}

func shiftedType(ctx *sql.Context, args []sql.Expression) sql.Type {
	switch t := args[0].Type(ctx); {
	case types.IsTime(t):
		return fittingDatetime(ctx, args...)
	case types.IsTimespan(t):
		return types.Time
	}
	return types.LongText
}

func (c *call) shifted(by time.Duration) (result any) {
	var t sql.Type = types.Time
	if hasDate(c.text(0)) {
		result, t = c.inRange(c.date(0).Add(by)), types.DatetimeMaxPrecision
	} else {
		result = spanOf((c.span(0) + by).Seconds())
	}
	if !types.IsText(c.typ) || c.null {
		return result
	}
	text, err := textOf(c.ctx, result, t)
	c.err = cmp.Or(c.err, err)
	return strings.TrimSuffix(text, ".000000")
}

func hasDate(text string) bool { return strings.Count(text, "-") >= 2 }

func spanOf(seconds float64) types.Timespan {
	return types.Timespan(math.Round(1e6 * min(max(seconds, -longestSpan.Seconds()), longestSpan.Seconds())))
}

func (c *call) inRange(t time.Time) time.Time {
	c.null = c.null || t.Year() < 0 || t.Year() > 9999
	return t
}

func (c *call) date(i int) time.Time {
	t, ok := asDatetime(c.ctx, c.values[i])
	c.null = c.null || !ok
	return t
}

// span reads a TIME, which may start with a number of days, or the time of day of a DATETIME.
func (c *call) span(i int) time.Duration {
	value, days := c.values[i], time.Duration(0)
	if text, ok := value.(string); ok && (hasDate(text) || len(text) == len("20060102150405") && !strings.ContainsAny(text, ":.")) {
		value = c.date(i)
	} else if before, after, found := strings.Cut(text, " "); found {
		hours, err := time.ParseDuration(before + "h")
		if err == nil {
			value, days = after, 24*hours
		}
	}
	span, err := types.Time.ConvertToTimeDuration(value)
	if err != nil {
		c.refuse(i, "time")
	}
	if days < 0 {
		return days - span
	}
	return days + span
}

func (c *call) sessionZone() *time.Location {
	zone, err := codec.Zone(c.ctx)
	c.err = cmp.Or(c.err, err)
	return cmp.Or(zone, time.UTC)
}

func (c *call) zone(i int) *time.Location {
	zone, err := codec.LoadZone(c.text(i))
	c.null = c.null || err != nil
	return cmp.Or(zone, time.UTC)
}

// period reads YYYYMM or YYMM as a number of months.
func (c *call) period(i int) int64 {
	n := c.integer(i)
	if n%100 < 1 || n%100 > 12 {
		c.err = sql.ErrInvalidArgument.New(c.def.name)
	}
	return fullYear(n/100)*12 + n%100 - 1
}

func fullYear(year int64) int64 {
	switch {
	case year < 70:
		return year + 2000
	case year < 100:
		return year + 1900
	}
	return year
}

// week numbers a week by the year of its first day, or of its fourth.
func week(t time.Time, mode int64) int64 {
	fromMonday, fromOne, byFourthDay := mode&1, mode&2 != 0, mode&1 != mode>>2&1
	deciding := t.AddDate(0, 0, -(int(t.Weekday())+7-int(fromMonday))%7)
	if byFourthDay {
		deciding = deciding.AddDate(0, 0, 3)
	}
	switch {
	case !fromOne && deciding.Year() < t.Year():
		return 0
	case !fromOne && deciding.Year() > t.Year():
		return 53
	}
	return int64(deciding.YearDay()-1)/7 + 1
}
