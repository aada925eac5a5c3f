package mend

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
)

// This file shortens text that is read as a DECIMAL. go-mysql-server's time for that grows with
// the square of the digits and of the exponent, and it panics at 100,000 of them.

const (
	// keptDigits are more than a DECIMAL or a DOUBLE can tell apart.
	keptDigits = 100
	// A larger number becomes the largest DOUBLE, as in MySQL, and a smaller one stays too small for either type.
	largestDigits, largestPlace = "17976931348623157", 309
	smallestPlace               = -400
	keptTail                    = 20
)

// longExponent also finds the binary exponents and the underscores that math/big reads.
var longExponent = regexp.MustCompile(`[eEpP][-+]?[0-9_]{3}`)

func cutDigits(text string) (digits, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	return text[:len(text)-len(rest)], rest
}

func cutSign(text string) (sign, rest string) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[:1], text[1:]
	}
	return "", text
}

// shortNumber returns text of a bounded length that every type reads as the same number, and that is no number if text is none.
func shortNumber(text string) string {
	if len(text) <= keptDigits && (!strings.ContainsAny(text, "eEpP") || !longExponent.MatchString(text)) {
		return text
	}
	sign, rest := cutSign(strings.Trim(text, sql.NumericCutSet))
	whole, rest := cutDigits(rest)
	var fraction string
	if strings.HasPrefix(rest, ".") {
		fraction, rest = cutDigits(rest[1:])
	}
	var power int64
	if rest != "" && rest[0]|0x20 == 'e' && len(whole)+len(fraction) > 0 {
		powerSign, after := cutSign(rest[1:])
		if digits, after := cutDigits(after); digits != "" {
			power, _ = strconv.ParseInt(powerSign+digits, 10, 32) // Out of range, it gives the nearest.
			rest = after
		}
	}
	if rest != "" {
		rest = " " + strings.ToValidUTF8(rest[:min(len(rest), keptTail)], "") + "…"
	}
	digits := strings.TrimLeft(whole+fraction, "0")
	point := int(max(smallestPlace, min(int64(len(digits)-len(fraction))+power, largestPlace+1)))
	if digits = strings.TrimRight(digits, "0"); len(digits) > keptDigits {
		digits = digits[:keptDigits] + "1" // It still rounds the same way.
	}
	if digits != "" && (point > largestPlace || point == largestPlace && digits > largestDigits) {
		digits, point = largestDigits, largestPlace
	}
	switch {
	case digits == "":
		return "0" + rest
	case point <= 0:
		return sign + "0." + strings.Repeat("0", -point) + digits + rest
	case point < len(digits):
		return sign + digits[:point] + "." + digits[point:] + rest
	}
	return sign + digits + strings.Repeat("0", point-len(digits)) + rest
}

// comparableNumber keeps the order of a number that is beyond every DECIMAL, which go-mysql-server would compare as zero.
func comparableNumber(text string) string {
	text = shortNumber(text)
	number, _ := types.TruncateStringToDouble(text)
	if f, _ := strconv.ParseFloat(number, 64); math.Abs(f) > math.Pow10(types.DecimalTypeMaxPrecision) {
		sign, _ := cutSign(number)
		return sign + strings.Repeat("9", types.DecimalTypeMaxPrecision-types.DecimalTypeMaxScale)
	}
	return text
}

// A shortener is shortNumber or comparableNumber.
type shortener func(string) string

// value applies it to whatever holds text.
func (shorten shortener) value(v any) any {
	switch held := v.(type) {
	case string:
		if short := shorten(held); short != held {
			return short
		}
	case []byte:
		return []byte(shorten(string(held)))
	case types.JSONDocument:
		return types.JSONDocument{Val: shorten.value(held.Val)}
	}
	return v
}

func (shorten shortener) wrap(ctx *sql.Context, e sql.Expression) sql.Expression {
	return &coerced{e, e.Type(ctx), func(_ *sql.Context, v any, _ sql.Type) (any, error) { return shorten.value(v), nil }}
}

// operand is a coercion.
func (shorten shortener) operand(ctx *sql.Context, e sql.Expression) sql.Expression {
	t := e.Type(ctx)
	literal, constant := e.(*expression.Literal)
	switch {
	case !types.IsText(t) && !types.IsJSON(t):
		return e
	case !constant || types.IsJSON(t):
		return shorten.wrap(ctx, e)
	}
	if short := shorten.value(literal.Value()); !reflect.DeepEqual(short, literal.Value()) {
		return expression.NewLiteral(short, t)
	}
	return e
}

// withShortNumbers returns the operands of e, shortened where it reads them as a DECIMAL, or nil if none changes.
func withShortNumbers(ctx *sql.Context, e sql.Expression) []sql.Expression {
	short := func(e sql.Expression) sql.Expression { return shortener(shortNumber).operand(ctx, e) }
	switch e := e.(type) {
	case *expression.Convert:
		if types.IsDecimal(e.Type(ctx)) {
			return changed(e.Children(), short)
		}
	case *expression.UnaryMinus:
		return changed(e.Children(), short)
	case *expression.SetField:
		if types.IsDecimal(targetType(ctx, e.LeftChild)) {
			if value := short(e.RightChild); !sameExpression(value, e.RightChild) {
				return []sql.Expression{e.LeftChild, value}
			}
		}
	case *function.Round, *function.Truncate:
		return changed(e.Children(), short)
	case *expression.Case:
		if e.Expr != nil {
			compared := []sql.Expression{e.Expr}
			for _, branch := range e.Branches {
				compared = append(compared, branch.Cond)
			}
			return refusingLongNumbers(ctx, e, compared)
		}
	case *function.NullIf, *plan.InSubquery:
		return refusingLongNumbers(ctx, e, e.Children())
	case expression.Comparer, *expression.Between:
		if operands := shortCompared(ctx, e.Children()); operands != nil {
			return operands
		}
		if list, ok := e.Children()[1].(expression.Tuple); ok {
			return refusingLongNumbers(ctx, e, append(e.Children()[:1:1], list...))
		}
	}
	return nil
}

var longNumber = regexp.MustCompile(`^\s*[-+]?((0[xX][0-9a-fA-F_.]*[pP]|[0-9_.]+[eEpP])[-+]?[0-9_]{5}|[0-9_.]{1000})`)

// refusingLongNumbers is for text that meets a DECIMAL, but may also count as text, and so cannot be shortened.
func refusingLongNumbers(ctx *sql.Context, e sql.Expression, compared []sql.Expression) []sql.Expression {
	if !slices.ContainsFunc(compared, func(e sql.Expression) bool { return types.IsDecimal(e.Type(ctx)) }) {
		return nil
	}
	_, isCase := e.(*expression.Case)
	return changedAt(e.Children(), func(i int, operand sql.Expression) sql.Expression {
		isResult := isCase && i > 0 && (i%2 == 0 || i/2 == len(compared)-1)
		if _, subquery := operand.(*plan.Subquery); subquery || isResult || !types.IsText(operand.Type(ctx)) {
			return operand
		}
		return guarded(ctx, operand, func(text string) error {
			if longNumber.MatchString(text) {
				return mysql.NewSQLError(1367, "22007", "Illegal number: text that is compared with a DECIMAL here has too many digits; CAST it")
			}
			return nil
		})
	})
}

// shortCompared takes the operands of a comparison, in which the first meets each of the others.
func shortCompared(ctx *sql.Context, operands []sql.Expression) []sql.Expression {
	first, others := operands[0], operands[1:]
	list, isList := operands[1].(expression.Tuple)
	if isList {
		others = list
	}
	// JSON is compared as JSON, and text with an integer as a DOUBLE, except for a constant that may lead to an index.
	short := func(e sql.Expression, meetsDecimal bool) sql.Expression {
		switch _, constant := e.(*expression.Literal); {
		case !types.IsText(e.Type(ctx)):
		case meetsDecimal:
			return shortener(comparableNumber).operand(ctx, e)
		case constant:
			return shortener(shortNumber).operand(ctx, e)
		}
		return e
	}
	switch t := first.Type(ctx); {
	case types.IsDecimal(t), types.IsInteger(t):
		if others = changed(others, func(e sql.Expression) sql.Expression { return short(e, types.IsDecimal(t)) }); others == nil {
			return nil
		} else if isList {
			return []sql.Expression{first, expression.Tuple(others)}
		}
		return append([]sql.Expression{first}, others...)
	case types.IsText(t) && allOf(ctx, others, types.IsDecimal, types.IsInteger, types.IsFloat):
		meetsDecimal := slices.ContainsFunc(others, func(e sql.Expression) bool { return types.IsDecimal(e.Type(ctx)) })
		if value := short(first, meetsDecimal); !sameExpression(value, first) {
			return append([]sql.Expression{value}, operands[1:]...)
		}
	}
	return nil
}
