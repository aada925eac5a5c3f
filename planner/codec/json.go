package codec

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/budget"
)

// maxExactFloat bounds the integers that a float64 holds exactly.
const maxExactFloat = 1 << 53

// ReadJSON is ParseJSON for text from a user, whose document must fit in the statement's memory.
func ReadJSON(ctx context.Context, text string) (sql.JSONWrapper, error) {
	if size := budget.OfJSON(text); size >= budget.Noticeable {
		var parsing budget.Holding
		defer parsing.Release()
		statement, _ := ctx.(*sql.Context)
		if err := parsing.Add(statement, size); err != nil {
			return nil, err
		}
	}
	return ParseJSON(text)
}

// AsText returns a value that is text or bytes.
func AsText(v any) (string, bool) {
	if bytes, ok := v.([]byte); ok {
		return string(bytes), true
	}
	text, ok := v.(string)
	return text, ok
}

// ParseJSON reads a document. Unlike go-mysql-server's reader, it keeps 64-bit integers whole.
func ParseJSON(text string) (sql.JSONWrapper, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var document any
	if err := decoder.Decode(&document); err != nil {
		return nil, sql.ErrInvalidJson.New(err.Error())
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, sql.ErrInvalidJson.New("text follows the document")
	}
	if _, err := Measure(document); err != nil {
		return nil, err
	}
	document, err := settleNumbers(document)
	if err != nil {
		return nil, sql.ErrInvalidJson.New(err.Error())
	}
	return types.JSONDocument{Val: document}, nil
}

func settleNumbers(v any) (_ any, err error) {
	switch v := v.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil && (n > maxExactFloat || n < -maxExactFloat) {
			return n, nil
		}
		if n, err := strconv.ParseUint(string(v), 10, 64); err == nil && n > maxExactFloat {
			return n, nil
		}
		return v.Float64()
	case []any:
		for i := range v {
			if v[i], err = settleNumbers(v[i]); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		for key := range v {
			if v[key], err = settleNumbers(v[key]); err != nil {
				return nil, err
			}
		}
	}
	return v, nil
}

// formatJSON never returns text that ParseJSON cannot read.
func formatJSON(ctx context.Context, document sql.JSONWrapper) (string, error) {
	text, err := types.JsonToMySqlBytes(ctx, document)
	if err == nil && !json.Valid(text) {
		return "", sql.ErrInvalidJson.New("the value has no JSON form")
	}
	return string(text), err
}
