package mend

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/ebbdb/ebb/planner/codec"
)

// maxValue returns how many bytes a value may have.
func maxValue() int64 {
	_, value, _ := sql.SystemVariables.GetGlobal("max_allowed_packet")
	switch n := value.(type) {
	case uint64:
		return int64(n)
	case int64:
		return n
	}
	return 0
}

// CheckSize refuses a function's result of that many bytes, if it is larger than max_allowed_packet.
func CheckSize(function string, size float64) error {
	const errTooLarge, leastLimit = 1301, 1024
	if size > leastLimit && size > float64(maxValue()) {
		return mysql.NewSQLError(errTooLarge, "", "Result of %s() was larger than max_allowed_packet (%d)", function, maxValue())
	}
	return nil
}

// checkValue refuses a result that is too large or too deep.
func checkValue(function string, v any) error {
	size, err := codec.Measure(v)
	if err != nil {
		return err
	}
	return CheckSize(function, float64(size))
}

// operands are the values of a call's arguments.
type operands struct {
	ctx    *sql.Context
	values []any
}

func (o operands) size(i int) float64 {
	if i >= len(o.values) {
		return 0
	}
	size, _ := codec.Measure(o.values[i]) // What made the value has checked its depth.
	return float64(size)
}

func (o operands) total() (sum float64) {
	for i := range o.values {
		sum += o.size(i)
	}
	return sum
}

func (o operands) number(i int) float64 {
	v, _, _ := types.Float64.Convert(o.ctx, o.values[i]) // The function itself warns of a bad one.
	f, _ := v.(float64)
	return f
}

func (o operands) text(i int) string {
	switch v := o.values[i].(type) {
	case nil:
		return ""
	case []byte:
		return string(v)
	case string:
		return v
	}
	return fmt.Sprint(o.values[i])
}

// A forecast tells, before a function runs, about how many bytes its result will have.
type forecast func(operands) float64

// forecasts are for the functions whose result may be many times larger than their largest argument.
var forecasts = byName(map[string]forecast{
	"repeat":    func(o operands) float64 { return o.size(0) * o.number(1) },
	"space":     func(o operands) float64 { return o.number(0) },
	"lpad rpad": func(o operands) float64 { return o.number(1) },
	"concat_ws": func(o operands) float64 { return o.total() + o.size(0)*float64(len(o.values)-3) },
	"export_set": func(o operands) float64 {
		const bits = 64
		return bits * (max(o.size(1), o.size(2)) + o.size(3))
	},
	"replace": func(o operands) float64 {
		if o.size(1) == 0 || o.size(2) <= o.size(1) {
			return 0
		}
		return o.size(0) + float64(strings.Count(o.text(0), o.text(1)))*(o.size(2)-o.size(1))
	},
	"uncompress": func(o operands) float64 {
		if text := o.text(0); len(text) > 4 {
			return float64(binary.LittleEndian.Uint32([]byte(text[:4])))
		}
		return 0
	},
	`concat make_set json_array json_object json_set json_insert json_replace json_array_append json_array_insert
		json_merge json_merge_patch json_merge_preserve
		linestring polygon multipoint multilinestring multipolygon geometrycollection geomcollection`: operands.total,
	"json_extract": func(o operands) float64 {
		if len(o.values) <= 2 {
			return 0
		}
		return o.size(0) * float64(len(o.values)-1) / 2
	},
	"json_pretty": func(o operands) float64 { return o.size(0) + float64(indentation(o.values[0], 1)) },
	// These make a value at most a few times larger, so it is enough to look at the result.
	"hex to_base64 quote json_quote insert date_format time_format st_astext st_aswkt st_asgeojson st_geomfromgeojson": nil,
})

// Bounded returns functions in place of go-mysql-server's, or of those in own, that keep to the limits on values.
func Bounded(own map[string]sql.Function) (functions []sql.Function) {
	for _, inner := range function.BuiltIns {
		name := inner.FunctionName()
		size, grows := forecasts[name]
		if !grows && inputCheck(name, 0) == nil && inputCheck(name, 1) == nil {
			continue
		}
		if own[name] != nil {
			inner = own[name]
		}
		functions = append(functions, sql.FunctionN{Name: name, Fn: func(ctx *sql.Context, args ...sql.Expression) (sql.Expression, error) {
			e, err := inner.NewInstance(ctx, withInputChecks(ctx, name, args))
			if err != nil || !grows {
				return e, err
			}
			return &bounded{e, name, size}, nil
		}})
	}
	return functions
}

// bounded is a call that fails if its result is too large.
type bounded struct {
	sql.Expression
	name     string
	forecast forecast
}

var (
	_ sql.FunctionExpression = (*bounded)(nil)
	_ sql.CollationCoercible = (*bounded)(nil)
)

func (b *bounded) FunctionName() string { return b.name }
func (b *bounded) Description() string  { return "does what MySQL's function of this name does." }

func (b *bounded) CollationCoercibility(ctx *sql.Context) (sql.CollationID, byte) {
	return sql.GetCoercibility(ctx, b.Expression)
}

func (b *bounded) WithChildren(ctx *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	e, err := b.Expression.WithChildren(ctx, children...)
	return &bounded{e, b.name, b.forecast}, err
}

func (b *bounded) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	call := b.Expression
	if b.forecast != nil {
		var err error
		if call, err = b.foresee(ctx, row); err != nil {
			return nil, err
		}
	}
	v, err := call.Eval(ctx, row)
	if err != nil {
		return nil, err
	}
	size, err := codec.Measure(v)
	if err = cmp.Or(err, CheckSize(b.name, float64(size))); err == nil {
		err = count(ctx, b, v)
	}
	return v, err
}

// foresee checks the forecast, and returns a call that does not compute the arguments again.
func (b *bounded) foresee(ctx *sql.Context, row sql.Row) (_ sql.Expression, err error) {
	args := b.Children()
	o := operands{ctx, make([]any, len(args))}
	var known []sql.Expression
	for i, arg := range args {
		if o.values[i], err = arg.Eval(ctx, row); err != nil {
			return nil, err
		}
		switch arg.(type) {
		case *expression.Literal, *expression.GetField:
		default:
			if known == nil {
				known = slices.Clone(args)
			}
			known[i] = &evaluated{arg, o.values[i]}
		}
	}
	if err := CheckSize(b.name, b.forecast(o)); err != nil || known == nil {
		return b.Expression, err
	}
	return b.Expression.WithChildren(ctx, known...)
}

// evaluated is an expression with its value for the current row.
type evaluated struct {
	sql.Expression
	value any
}

func (e *evaluated) Eval(*sql.Context, sql.Row) (any, error) { return e.value, nil }

func (e *evaluated) CollationCoercibility(ctx *sql.Context) (sql.CollationID, byte) {
	return sql.GetCoercibility(ctx, e.Expression)
}
