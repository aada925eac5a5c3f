package sqltests

import (
	"io"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

func TestJSONFromLoadsAndParametersKeepsLargeIntegers(t *testing.T) {
	const document = `{"id": 1234567890123456789, "list": [9007199254740993, 18446744073709551615]}`
	c := servertest.Start(t, servertest.Options{}).Connect("root", "test")
	c.Run("CREATE TABLE t (j JSON)")
	mysql.RegisterReaderHandler("json", func() io.Reader { return strings.NewReader(document) })
	for _, clauses := range []string{"", "CHARACTER SET latin1", "(@j) SET j = @j"} {
		c.Run("LOAD DATA LOCAL INFILE 'Reader::json' INTO TABLE t " + clauses)
	}
	for _, statement := range []string{"INSERT INTO t VALUES (?)", "INSERT INTO t VALUES (CAST(? AS JSON))", "INSERT INTO t SELECT JSON_EXTRACT(?, '$')"} {
		for _, parameter := range []any{document, []byte(document), document} {
			_, err := c.ExecContext(t.Context(), statement, parameter)
			require.NoError(t, err, statement)
		}
	}
	c.Run("CREATE TABLE u (id INT AUTO_INCREMENT PRIMARY KEY, n INT DEFAULT 7, j JSON)", "LOAD DATA LOCAL INFILE 'Reader::json' INTO TABLE u (@j) SET j = @j")
	assert.Equal(t, []string{"1 | 7 | " + document}, c.Rows("SELECT * FROM u"))
	assert.Equal(t, []string{document + " | 12"}, c.Rows("SELECT CAST(j AS CHAR) AS text, COUNT(*) FROM t GROUP BY text"))
}
