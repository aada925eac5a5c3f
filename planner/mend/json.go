package mend

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/codec"
)

// jsonFunctions has a JSON_VALID that builds no document.
var jsonFunctions = []definition{
	{"json_valid", 1, 1, func(ctx *sql.Context, args []sql.Expression) sql.Type {
		if types.IsTextOnly(args[0].Type(ctx)) {
			return types.Boolean
		}
		return nil
	}, func(c *call) any { return json.Valid([]byte(c.text(0))) }},
}

// asDocument reads text as JSON without losing digits. It leaves bytes and bad text for the function to refuse.
func asDocument(ctx *sql.Context, e sql.Expression) sql.Expression {
	if isBytes(e.Type(ctx)) {
		return e
	}
	return intoJSON(ctx, e)
}

// intoJSON is asDocument for a conversion, which takes bytes too.
func intoJSON(ctx *sql.Context, e sql.Expression) sql.Expression {
	if e = asLabel(ctx, e); !types.IsText(e.Type(ctx)) {
		return e
	}
	parsed := &coerced{Expression: e, typ: types.JSON}
	parsed.convert = func(ctx *sql.Context, v any, _ sql.Type) (any, error) {
		text, ok := codec.AsText(v)
		if !ok {
			return v, nil
		}
		switch document, err := codec.ReadJSON(ctx, text); {
		case sql.ErrInvalidJson.Is(err):
			return v, nil
		case err != nil:
			return nil, err
		default:
			return document, count(ctx, parsed, document)
		}
	}
	return parsed
}

// asSearched readies a document for a search that knows no number but float64.
func asSearched(ctx *sql.Context, e sql.Expression) sql.Expression {
	if e = asDocument(ctx, e); !types.IsJSON(e.Type(ctx)) {
		return e
	}
	return &coerced{e, types.JSON, func(ctx *sql.Context, v any, _ sql.Type) (any, error) {
		document, ok := v.(sql.JSONWrapper)
		if !ok {
			return v, nil
		}
		v, err := document.ToInterface(ctx)
		return types.JSONDocument{Val: searchable(v)}, err
	}}
}

// searchable copies a value. A number that no float64 holds becomes text that no document holds.
func searchable(v any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, member := range v {
			list[i] = searchable(member)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(v))
		for key, member := range v {
			object[key] = searchable(member)
		}
		return object
	case int, int8, int16, int32, int64, uint8, uint16, uint32, uint64:
		digits := fmt.Sprint(v)
		if f, _ := strconv.ParseFloat(digits, 64); strconv.FormatFloat(f, 'f', 0, 64) == digits {
			return f
		}
		return "\xff" + digits
	case *apd.Decimal:
		f, _ := v.Float64() // A DECIMAL is within a float64's range.
		return f
	}
	return v
}

// exactJSON is the type of JSON_TABLE's JSON columns, whose arrays and objects would be written out and read again.
type exactJSON struct{ types.JsonType }

func (t exactJSON) Convert(ctx context.Context, v any) (any, sql.ConvertInRange, error) {
	switch v.(type) {
	case []any, map[string]any:
		v = types.JSONDocument{Val: v}
	}
	return t.JsonType.Convert(ctx, v)
}

func withExactJSON(columns []plan.JSONTableCol) []plan.JSONTableCol {
	columns = slices.Clone(columns)
	for i, c := range columns {
		if columns[i].NestedCols = withExactJSON(c.NestedCols); c.Opts != nil && types.IsJSON(c.Opts.Type) {
			options := *c.Opts
			options.Type, columns[i].Opts = exactJSON{}, &options
		}
	}
	return columns
}

// indentation returns how many bytes JSON_PRETTY puts before the members of a value at that depth.
func indentation(v any, depth int64) (size int64) {
	switch v := v.(type) {
	case types.JSONDocument:
		return indentation(v.Val, depth)
	case *types.JSONDocument:
		return indentation(v.Val, depth)
	case []any:
		for _, member := range v {
			size += 2*depth + indentation(member, depth+1)
		}
	case map[string]any:
		for _, member := range v {
			size += 2*depth + indentation(member, depth+1)
		}
	}
	return size
}
