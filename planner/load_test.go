package planner_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

func TestLoadData(t *testing.T) {
	dir := t.TempDir()
	c := servertest.Start(t, servertest.Options{FileDir: dir}).Connect("root", "test")
	c.Run("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, s VARCHAR(20), n INT DEFAULT 7)")
	load := func(text, mode, clauses string) []string {
		mysql.RegisterReaderHandler("load", func() io.Reader { return strings.NewReader(text) })
		c.Run("TRUNCATE t", "LOAD DATA LOCAL INFILE 'Reader::load' "+mode+" INTO TABLE t "+clauses)
		return c.Rows("SELECT id, QUOTE(s), n FROM t")
	}
	assert.Equal(t, []string{"1 | 'NULL' | NULL", "2 | 'a\nb' | 3"}, load("1\tNULL\t\\N\n2\ta\\\nb\t3", "", ""))
	assert.Equal(t, []string{"1 | 'a,\"b' | 7", "2 | NULL | 7"},
		load("name\r\n\"a,\"\"b\"\r\nNULL\r\n", "", `FIELDS TERMINATED BY ',' ENCLOSED BY '"' LINES TERMINATED BY '\r\n' IGNORE 1 LINES (s)`))
	assert.Equal(t, []string{"5 | 'X5' | 10"}, load("x\t5\n", "", "(@s, id) SET s = CONCAT(UPPER(@s), id), n = id * 2"))
	assert.Equal(t, []string{"1 | 'a' | 2"}, load("1\ta\t0\n", "", "SET n = 2"))
	assert.Equal(t, []string{"1 | 'é' | 1"}, load("1\t\xe9\t1\n", "", "CHARACTER SET latin1"))
	assert.Equal(t, []string{"1 | 'first' | 1", "2 | 'short' | 7"}, load("1\tfirst\t1\n1\tsecond\t2\n2\tshort\n", "", ""))
	assert.Equal(t, []string{"1 | 'second' | 2"}, load("1\tfirst\t1\n1\tsecond\t2\n", "REPLACE", ""))

	// A file on the server is held to the strict mode, and a bad line loads nothing.
	path := filepath.Join(dir, "rows")
	for text, number := range map[string]int{"8\ta\t1\n9\tb\n": 1261, "8\ta\t1\n9\tb\t1\t1\n": 1262, "8\ta\t1\n8\tb\t1\n": 1062, "8\ta\t1\n9\tb\tx\n": 1366} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		assert.Equal(t, number, c.Fails("LOAD DATA INFILE '"+path+"' INTO TABLE t"), text)
		assert.Empty(t, c.Rows("SELECT * FROM t WHERE id > 1"))
	}

	c.Run("CREATE TRIGGER twice BEFORE INSERT ON t FOR EACH ROW SET NEW.n = NEW.n * 2")
	assert.Equal(t, []string{"1 | 'a' | 6"}, load("1\ta\t3\n", "", ""))
}
