package codec

import (
	"testing"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/planbuilder"
	"github.com/stretchr/testify/require"
)

// Whatever Parse takes, the type's own conversion must take too, with the same value and the same text.
func TestParseAndAppendTextAgreeWithTheType(t *testing.T) {
	ctx := sql.NewEmptyContext()
	zone, err := LoadZone("Europe/Berlin")
	require.NoError(t, err)
	texts := []string{
		"", "-", "0", "-0", "007", "127", "128", "-129", "8388608", "9223372036854775807", "99999999999999999999", "1.", ".5", "1.5", "-0.05",
		"99.99", "100.00", "1.005", "1e2", "0x10", "1_0", "inf", "NaN", " 1", "1 ", "abc", "abcd", "é€😀", "\xff", "b", "B",
		"2024-02-29", "2023-02-29", "2024-13-01", "0000-00-00", "2024-02-29 23:59:59", "2024-02-29 24:00:00", "2024-02-29 10:00:00.",
		"2024-02-29 10:00:00.05", "2024-02-29 10:00:00.000001", "2024-03-31 02:30:00", "1969-12-31 00:00:00", "1000-01-01 00:00:00.50",
	}
	for _, name := range []string{
		"tinyint", "mediumint", "bigint", "int unsigned", "bigint unsigned", "decimal(4,2)", "decimal(30,2)", "double", "char(3)", "varchar(3)",
		"varchar(3) character set latin1", "varbinary(3)", "tinytext", "enum('a','b')", "date", "datetime", "datetime(2)", "timestamp(6)",
	} {
		typ, err := planbuilder.ParseColumnTypeString(ctx, name)
		require.NoError(t, err)
		c, err := For(typ)
		require.NoError(t, err)
		for _, text := range texts {
			quick, ok := c.Parse(text, zone)
			if !ok {
				continue
			}
			converted, inRange, err := typ.Convert(ctx, text)
			require.NoError(t, err, "%q as %s", text, name)
			require.Equal(t, sql.InRange, inRange, "%q as %s", text, name)
			want, err := c.Encode(ctx, converted, zone)
			require.NoError(t, err)
			require.Equal(t, want, quick, "%q as %s", text, name)
			if shown, ok := c.AppendText(nil, quick, time.UTC); ok {
				decoded, _ := c.Decode(quick, time.UTC)
				wanted, err := typ.SQL(ctx, nil, decoded)
				require.NoError(t, err)
				require.Equal(t, wanted.ToString(), string(shown), name)
			}
		}
	}
}
