package enginetest

import (
	_ "embed"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/apd/v3"
	suite "github.com/dolthub/go-mysql-server/enginetest"
	"github.com/dolthub/go-mysql-server/enginetest/queries"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/stretchr/testify/require"
	kinds "gopkg.in/src-d/go-errors.v1"

	"github.com/ebbdb/ebb/planner"
)

//go:embed testdata/skips.txt
var skipList string

// skips holds the reason for each line of the list.
var skips = func() map[string]string {
	reasons, reason := map[string]string{}, ""
	for line := range strings.Lines(skipList) {
		if heading, ok := strings.CutPrefix(line, "## "); ok {
			reason = strings.TrimSpace(heading)
		} else if reason != "" && squeeze(line) != "" {
			reasons[squeeze(line)] = reason
		}
	}
	return reasons
}()

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// SkipQueryTest leaves out a script or a query whose name or text is listed.
func (*harness) SkipQueryTest(text string) bool { return skips[squeeze(text)] != "" }

// skipListed ends a test whose name is listed. Its statement has run, so the rest of its script can.
func skipListed(t *testing.T) {
	t.Helper()
	_, name, _ := strings.Cut(t.Name(), "/")
	if reason := skips[name]; reason != "" {
		t.Skip(reason)
	}
}

// EvaluateQueryResults compares as the suite does, except for what no client can tell apart, and
// for the exact numbers that MySQL gives where go-mysql-server gives a DOUBLE.
func (*harness) EvaluateQueryResults(t *testing.T, expected []sql.Row, columns []*sql.Column, schema sql.Schema, rows []sql.Row, query string, _ queries.WrapBehavior) {
	t.Helper()
	skipListed(t)
	if saysOnlyOK(expected) && saysOnlyOK(rows) {
		return
	}
	for column := range schema {
		for _, row := range rows {
			if exact, ok := row[column].(*apd.Decimal); ok {
				row[column] = asExpected(exact, expected, column)
			}
		}
	}
	for i, column := range columns {
		if i < len(schema) && column.Type == types.Float64 && types.IsDecimal(schema[i].Type) {
			columns = slices.Clone(columns)
			columns[i] = &sql.Column{Name: column.Name, Type: schema[i].Type}
		}
	}
	suite.CheckResults(sql.NewEmptyContext(), t, nil, expected, columns, schema, rows, query, nil)
}

func saysOnlyOK(rows []sql.Row) bool {
	return len(rows) == 0 || len(rows) == 1 && (len(rows[0]) == 0 || types.IsOkResult(rows[0]) && types.GetOkResult(rows[0]) == types.OkResult{})
}

// asExpected returns a float in the expected column that rounds to exact, or else exact.
func asExpected(exact *apd.Decimal, expected []sql.Row, column int) any {
	value, _ := exact.Float64()
	halfDigit := math.Pow10(int(exact.Exponent)) / 2
	i := slices.IndexFunc(expected, func(row sql.Row) bool {
		if column >= len(row) {
			return false
		}
		f, ok := row[column].(float64)
		return ok && (f == value || exact.Exponent < 0 && math.Abs(f-value) <= halfDigit)
	})
	if i < 0 {
		return exact
	}
	return expected[i][column]
}

// EvaluateExpectedError takes MySQL's wording of a duplicate key and of a syntax error.
func (*harness) EvaluateExpectedError(t *testing.T, expected string, err error) {
	t.Helper()
	skipListed(t)
	require.Error(t, err)
	switch {
	case strings.HasPrefix(expected, "duplicate primary key"), strings.HasPrefix(expected, "duplicate unique key"):
		require.Equal(t, 1062, planner.MySQLError(err).Num, err)
	case strings.Contains(expected, " at position "):
		require.Equal(t, 1064, planner.MySQLError(err).Num, err)
	default:
		require.Equal(t, expected, err.Error())
	}
}

// EvaluateExpectedErrorKind takes any error that a client would get the same number for.
func (*harness) EvaluateExpectedErrorKind(t *testing.T, expected *kinds.Kind, err error) {
	t.Helper()
	skipListed(t)
	require.Error(t, err)
	const unknown = 1105
	if number := planner.MySQLError(expected.New()).Num; number != unknown {
		require.Equal(t, number, planner.MySQLError(err).Num, "expected %q, got %q", expected.Message, err)
		return
	}
	require.True(t, expected.Is(sql.UnwrapError(err)), "expected %q, got %q", expected.Message, err)
}
