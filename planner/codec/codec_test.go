package codec

import (
	"bytes"
	"testing"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/planbuilder"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestValuesSurviveTheRoundTrip(t *testing.T) {
	ctx := sql.NewEmptyContext()
	zone, err := LoadZone("America/New_York")
	require.NoError(t, err)
	for typeName, texts := range map[string][]string{
		"tinyint":         {"-128", "127"},
		"bigint unsigned": {"0", "18446744073709551615"},
		"float":           {"1.5", "-0.1"},
		"decimal(18,2)":   {"-9999999999999999.99", "0.00", "1.50"},
		"decimal(2,2)":    {"0.00", "0.99"},
		"decimal(65,5)":   {"-123456789012345678901234567890123456789012345678901234567890.12345", "0.00000", "7.00000"},
		"date":            {"0000-00-00", "1969-12-31", "9999-12-31"},
		"datetime(6)":     {"0000-00-00 00:00:00.000000", "1000-01-01 01:02:03.000004"},
		"timestamp":       {"0000-00-00 00:00:00", "2029-11-04 01:30:00"},
		"time(6)":         {"-838:59:59.000000"},
		"year":            {"2155"},
		"enum('a','b')":   {"b"},
		"set('a','b')":    {"a,b"},
		"varchar(5)":      {"", "é"},
		"varbinary(5)":    {"\xff\x00"},
		"json":            {`{"a": [1, 2.5, null, "\u0001\n\"\\"]}`, "null"},
	} {
		typ, err := planbuilder.ParseColumnTypeString(ctx, typeName)
		require.NoError(t, err)
		c, err := For(typ)
		require.NoError(t, err)
		for _, text := range texts {
			stored, err := c.Encode(ctx, text, zone)
			require.NoError(t, err, text)
			decoded, err := c.Decode(stored, zone)
			require.NoError(t, err)
			shown, err := typ.SQL(ctx, nil, decoded)
			require.NoError(t, err)
			require.Equal(t, text, shown.ToString(), typeName)
		}
	}
}

func TestJSONKeepsLargeIntegers(t *testing.T) {
	const text = "[9007199254740993, -9007199254740993, 18446744073709551615]"
	document, err := ParseJSON(text)
	require.NoError(t, err)
	again, err := formatJSON(t.Context(), document)
	require.NoError(t, err)
	require.Equal(t, text, again)
}

func TestInstantAroundClockChanges(t *testing.T) {
	zone, err := LoadZone("Europe/Berlin")
	require.NoError(t, err)
	for wall, want := range map[string]string{
		"2029-03-25 02:30:00": "2029-03-25 01:00:00",
		"2029-10-28 02:30:00": "2029-10-28 00:30:00",
		"2029-10-28 03:00:00": "2029-10-28 02:00:00",
	} {
		at, err := time.Parse(time.DateTime, wall)
		require.NoError(t, err)
		require.Equal(t, want, Instant(at, zone).Format(time.DateTime))
	}
}

func TestSortKeyAgreesWithTheEngine(t *testing.T) {
	text := rapid.StringOfN(rapid.OneOf(rapid.RuneFrom([]rune("aAáb zZ_\t\x00ßé中😀")), rapid.Rune()), 0, 4, -1)
	collation := rapid.SampledFrom([]sql.CollationID{
		sql.Collation_utf8mb4_0900_ai_ci, sql.Collation_utf8mb4_0900_as_cs, sql.Collation_utf8mb4_0900_bin,
		sql.Collation_utf8mb4_bin, sql.Collation_utf8mb4_general_ci, sql.Collation_utf8mb4_unicode_ci,
		sql.Collation_utf8mb3_general_ci, sql.Collation_latin1_swedish_ci,
	})
	rapid.Check(t, func(rt *rapid.T) {
		id := collation.Draw(rt, "collation")
		for range 50 {
			a, b := text.Draw(rt, "a"), text.Draw(rt, "b")
			want, err := types.CreateLongText(id).Compare(t.Context(), a, b)
			require.NoError(rt, err)
			require.Equal(rt, want, bytes.Compare(SortKey(nil, uint16(id), a), SortKey(nil, uint16(id), b)))
		}
	})
}
