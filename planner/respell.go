package planner

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// respell says with other words what go-mysql-server lacks or gets wrong.
func respell(e ast.Expr) ast.Expr {
	switch e := e.(type) {
	case *ast.BinaryExpr:
		return asDateFunction(e)
	case *ast.TimestampFuncExpr:
		if e.Name == "timestampadd" {
			return call("date_add", e.Expr2, &ast.IntervalExpr{Expr: e.Expr1, Unit: strings.TrimPrefix(strings.ToLower(e.Unit), "sql_tsi_")})
		}
	case *ast.FuncExpr:
		if name := e.Name.Lowered(); e.Qualifier.IsEmpty() && (name == "utc_date" || name == "utc_time") {
			return call(strings.TrimPrefix(name, "utc_"), &ast.FuncExpr{Name: ast.NewColIdent("utc_timestamp"), Exprs: e.Exprs})
		}
	case *ast.UnaryExpr:
		if e.Operator == ast.TildaStr {
			bits := &ast.ConvertExpr{Name: "cast", Expr: e.Expr, Type: &ast.ConvertType{Type: "unsigned"}}
			return &ast.BinaryExpr{Operator: ast.MinusStr, Left: number(math.MaxUint64), Right: bits}
		}
	case *ast.ConvertExpr:
		// A cast to a DECIMAL without decimals would keep them all.
		if t := e.Type; strings.EqualFold(t.Type, "decimal") && (t.Scale == nil || string(t.Scale.Val) == "0") {
			digits := 10
			if t.Length != nil {
				digits, _ = strconv.Atoi(string(t.Length.Val))
			}
			t.Length, t.Scale = number(types.DecimalTypeMaxPrecision), number(types.DecimalTypeMaxScale)
			nines := strings.Repeat("9", min(cmp.Or(digits, 10), types.DecimalTypeMaxPrecision))
			return call("greatest", call("least", call("round", e), ast.NewIntVal([]byte(nines))), ast.NewIntVal([]byte("-"+nines)))
		}
	}
	return e
}

// asDateFunction turns the addition or subtraction of an interval into the function that does the same.
func asDateFunction(sum *ast.BinaryExpr) ast.Expr {
	_, first := sum.Left.(*ast.IntervalExpr)
	_, second := sum.Right.(*ast.IntervalExpr)
	switch {
	case sum.Operator == ast.PlusStr && first && !second:
		return call("date_add", sum.Right, sum.Left)
	case sum.Operator == ast.PlusStr && second && !first:
		return call("date_add", sum.Left, sum.Right)
	case sum.Operator == ast.MinusStr && second && !first:
		return call("date_sub", sum.Left, sum.Right)
	}
	return sum
}

func number(n uint64) *ast.SQLVal { return ast.NewIntVal(strconv.AppendUint(nil, n, 10)) }

// keepDecimals pads a constant with leading zeros. The binder rounds one that it compares with a
// DECIMAL column to the column's scale, unless the constant is the longer of the two.
func keepDecimals(e ast.Expr) {
	if v, ok := e.(*ast.SQLVal); ok && v.Type == ast.FloatVal && !bytes.ContainsAny(v.Val, "eE") {
		digits := bytes.TrimPrefix(v.Val, []byte("-"))
		zeros := bytes.Repeat([]byte("0"), max(types.DecimalTypeMaxPrecision-len(v.Val)+len("."), 0))
		v.Val = slices.Concat(v.Val[:len(v.Val)-len(digits)], zeros, digits)
	}
}

// comparesFraction reports whether a statement may have work for keepDecimals.
func comparesFraction(text string) bool {
	if !strings.ContainsAny(text, "<=>") {
		return false
	}
	for i := range len(text) - 1 {
		if text[i] == '.' && text[i+1]-'0' <= 9 {
			return true
		}
	}
	return false
}
