package mend

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// A signature has a coercion for each argument. The last is also for all that follow.
type signature []coercion

// apply returns nil if the arguments are right.
func (s signature) apply(ctx *sql.Context, args []sql.Expression) []sql.Expression {
	return changedAt(args, func(i int, e sql.Expression) sql.Expression { return s[min(i, len(s)-1)](ctx, e) })
}

func byName[T any](groups map[string]T) map[string]T {
	all := map[string]T{}
	for names, s := range groups {
		for name := range strings.FieldsSeq(names) {
			all[name] = s
		}
	}
	return all
}

// signatureByName holds how functions take their arguments.
var signatureByName = byName(map[string]signature{
	`concat concat_ws length char_length character_length octet_length bit_length lower upper ltrim rtrim trim
		replace reverse ascii ord quote md5 sha1 crc32 to_base64 find_in_set strcmp`: {asText},
	"left right substring repeat sha2":         {asText, asIs},
	"substring_index":                          {asText, asText, asIs},
	"hex unhex soundex from_base64 json_quote": {asLabel},
	"elt make_set":                             {asIs, asLabel},
	"floor ceil ceiling":                       {asOwnNumber},
	"json_object json_array":                   {asJSON},
	"json_extract":                             {asDocument, asPath},
	"json_contains json_overlaps":              {asSearched, asSearched, asIs},
	"json_merge_patch json_merge_preserve":     {asDocument},
	"json_set json_insert json_replace json_remove json_array_append json_array_insert json_pretty": {asDocument, asLabel},
	"json_length json_depth json_keys json_type json_value json_search json_contains_path":          {asDocument, asIs},
})

// typingFunctions returns those whose type follows their arguments', which so must be coerced as they are bound.
func typingFunctions() (functions []sql.Function) {
	for name, s := range byName(map[string]signature{
		"min max coalesce ifnull json_arrayagg json_objectagg": {asLabel},
		"if": {asIs, asLabel},
		"std stddev stddev_pop stddev_samp variance var_pop var_samp": {asDouble},
	}) {
		functions = append(functions, sql.FunctionN{Name: name, Fn: func(ctx *sql.Context, args ...sql.Expression) (sql.Expression, error) {
			if coerced := s.apply(ctx, args); coerced != nil {
				args = coerced
			}
			return builtIn(name).NewInstance(ctx, args)
		}})
	}
	return functions
}

// builtIn returns go-mysql-server's function.
func builtIn(name string) sql.Function {
	return function.BuiltIns[slices.IndexFunc(function.BuiltIns, func(f sql.Function) bool { return f.FunctionName() == name })]
}

func asIs(_ *sql.Context, e sql.Expression) sql.Expression { return e }

func asDouble(_ *sql.Context, e sql.Expression) sql.Expression {
	return &coerced{e, types.Float64, func(ctx *sql.Context, v any, _ sql.Type) (any, error) {
		v, _, err := types.ConvertOrTruncate(ctx, v, types.Float64)
		return v, err
	}}
}

// anyDepth finds ** outside a JSON path's quoted keys.
var anyDepth = regexp.MustCompile(`^([^"]|"(\\.|[^"\\])*")*\*\*`)

// asPath refuses the JSON paths for which go-mysql-server finds nothing.
func asPath(ctx *sql.Context, e sql.Expression) sql.Expression {
	refused := func(v any) bool {
		path, _ := v.(string)
		return strings.Contains(path, "**") && anyDepth.MatchString(path)
	}
	if literal, ok := e.(*expression.Literal); ok && !refused(literal.Value()) {
		return e
	}
	return &coerced{e, e.Type(ctx), func(_ *sql.Context, v any, _ sql.Type) (any, error) {
		if refused(v) {
			return nil, sql.ErrUnsupportedFeature.New("** in a JSON path")
		}
		return v, nil
	}}
}

// within gives a number that is too large for a DECIMAL the nearest value that fits.
func within(t sql.DecimalType) coercion {
	whole := int(t.Precision() - t.Scale())
	return func(ctx *sql.Context, e sql.Expression) sql.Expression {
		e = asNumber(ctx, e)
		if from, ok := e.Type(ctx).(sql.DecimalType); t.Scale() == types.DecimalTypeMaxScale || ok && isColumn(e) && int(from.Precision()-from.Scale()) < whole {
			return e
		}
		most, _, _ := apd.NewFromString("0" + strings.Repeat("9", whole) + "." + strings.Repeat("9", int(t.Scale())))
		return &coerced{e, e.Type(ctx), func(ctx *sql.Context, v any, _ sql.Type) (any, error) {
			number, _ := types.InternalDecimalType.ConvertToDecimal(v)
			if number == nil || new(apd.Decimal).Abs(number).Cmp(most) <= 0 {
				return v, nil
			}
			ctx.Warn(1264, "Out of range value for %s", t)
			nearest := new(apd.Decimal).Set(most)
			nearest.Negative = number.Negative
			return nearest, nil
		}}
	}
}
