package render_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/render"
	"github.com/ebbdb/ebb/server/servertest"
)

func TestFormats(t *testing.T) {
	c := servertest.Start(t, servertest.Options{}).Connect("root", "test")
	c.Run("CREATE TABLE t (id BIGINT UNSIGNED, price DECIMAL(30,2), `=name` TEXT, raw BLOB, flags BIT(9), doc JSON, day DATE)",
		`INSERT INTO t VALUES (18446744073709551615, -12345678901234567890.10, '=1+"2"', x'FF00', 257, '{"a": [1]}', '2030-01-02'),
		(1, NULL, '', '', NULL, NULL, NULL), (2, 0, CONCAT('日本\n', x'1B'), 'ab', 0, 'null', NULL)`)
	printed := func(format, query string) string {
		var out strings.Builder
		rows, err := c.QueryContext(t.Context(), query)
		require.NoError(t, err)
		defer rows.Close()
		_, err = render.All(&out, rows, render.Formats[format])
		require.NoError(t, err)
		require.NoError(t, rows.Err())
		return out.String()
	}
	assert.Equal(t, `"id","price","'=name","raw","flags","doc","day"`+"\r\n"+
		`18446744073709551615,-12345678901234567890.10,"'=1+""2""","0xFF00","0x0101","{""a"": [1]}","2030-01-02"`+"\r\n"+
		`1,,"","",,,`+"\r\n", printed("csv", "SELECT * FROM t LIMIT 2"))
	assert.Equal(t, `[
{"id":18446744073709551615,"price":-12345678901234567890.10,"=name":"=1+\"2\"","raw":"/wA=","flags":257,"doc":{"a":[1]},"day":"2030-01-02"},
{"id":1,"price":null,"=name":"","raw":"","flags":null,"doc":null,"day":null}
]
`, printed("json", "SELECT * FROM t LIMIT 2"))
	assert.Equal(t, "[]\n", printed("json", "SELECT * FROM t WHERE id = 0"))
	assert.Equal(t, `{"a":1,"a_2":"<2>","f":1e+21}`+"\n", printed("jsonl", "SELECT 1 AS a, '<2>' AS a, 1e21 AS f")) //nolint:testifylint // The spelling counts.
	assert.Equal(t, "=name       price\n            NULL\n日本\\n\\x1b  0.00\n\n", printed("table", "SELECT `=name`, price FROM t WHERE id < 3"))
}
