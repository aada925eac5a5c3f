package sqltests

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

// Each runs on the table t of two databases. No statement moves a row out of the filter, or takes a hidden row's key.
var filteredStatements = []string{
	"SELECT COUNT(*), MIN(id), MAX(n), SUM(n) FROM t",
	"SELECT UPPER(region), COUNT(*), COUNT(DISTINCT word) FROM t WHERE n < %[2]d GROUP BY region",
	"SELECT * FROM t WHERE id = %[1]d",
	"SELECT id FROM t WHERE n = %[2]d",
	"SELECT id, word FROM t WHERE id > %[1]d ORDER BY id LIMIT 3",
	"SELECT id FROM t ORDER BY n DESC, id LIMIT 2",
	"SELECT COUNT(*) FROM t a JOIN t b ON b.id = a.n WHERE a.id < %[1]d",
	"SELECT a.id, b.region FROM t a LEFT JOIN t b ON b.id = a.id + 1 WHERE a.id BETWEEN %[1]d AND %[1]d + 20",
	"SELECT COUNT(*) FROM t WHERE id NOT IN (SELECT n FROM t) AND word LIKE '%%%[2]d%%'",
	"SELECT EXISTS (SELECT 1 FROM t WHERE id = %[1]d), (SELECT word FROM t WHERE id = %[1]d)",
	"SELECT SUM(r) FROM (SELECT RANK() OVER (PARTITION BY n ORDER BY id) r FROM t) d",
	"SELECT COUNT(*) FROM v WHERE n > %[2]d",
	"SELECT id FROM t WHERE id = %[1]d FOR UPDATE",
	"UPDATE t SET n = n + 1 WHERE id = %[1]d",
	"UPDATE t SET word = CONCAT('w', n) WHERE n > %[2]d",
	"UPDATE t a JOIN t b ON b.id = a.id + 1 SET a.word = b.region WHERE a.n = %[2]d",
	"DELETE FROM t WHERE id = %[1]d",
	"DELETE FROM t WHERE n = %[2]d",
	"REPLACE INTO t VALUES (-1 - %[2]d, 'EU', %[2]d, 'new')",
	"INSERT INTO t VALUES (-1 - %[2]d, 'eu', 0, 'new') ON DUPLICATE KEY UPDATE n = n + 1",
	"INSERT INTO copies SELECT id FROM t WHERE n >= %[2]d",
}

func TestAFilteredUserGetsWhatATableOfThoseRowsWouldGive(t *testing.T) {
	const rows = 12000
	for seed := range uint64(2) {
		r, server := rand.New(rand.NewPCG(seed, 3)), servertest.Start(t, servertest.Options{SealEveryCommit: seed == 1})
		root, values := server.Connect("root", "test"), make([]string, rows)
		for id := range values {
			values[id] = fmt.Sprintf("(%d, %s, %d, 'w%d')", id, pick(r, []string{"'EU'", "'US'", "'JP'", "NULL"}), r.IntN(100), r.IntN(500))
		}
		for _, database := range []string{"whole", "part"} {
			root.Run("CREATE DATABASE "+database, "USE "+database, "CREATE TABLE copies (id INT)",
				"CREATE TABLE t (id INT PRIMARY KEY, region CHAR(2), n INT, word VARCHAR(9), KEY (n))",
				"CREATE VIEW v AS SELECT * FROM t", "INSERT INTO t VALUES "+strings.Join(values, ","))
		}
		const hidden = "FROM %s.t WHERE NOT (region <=> 'EU' OR region <=> 'JP' AND id %% 3 = 0)"
		root.Run("DELETE "+fmt.Sprintf(hidden, "part"), "CREATE USER ada IDENTIFIED BY 'secret'", "CREATE ROLE japan", "GRANT japan TO ada",
			"SET DEFAULT ROLE ALL TO ada", "GRANT ALL ON whole.* TO ada", "GRANT ALL ON part.* TO ada",
			"CREATE ROW ACCESS POLICY eu ON whole.t GRANT TO ('ada') FILTER USING (region = 'EU')",
			"CREATE ROW ACCESS POLICY jp ON whole.t GRANT TO ('japan') FILTER USING (region = 'JP' AND id % 3 = 0)")
		before := root.Rows("SELECT * " + fmt.Sprintf(hidden, "whole"))
		whole, part := server.Connect("ada", "whole"), server.Connect("ada", "part")
		root.Run("USE whole")
		paths := map[string]bool{}
		for range 150 {
			text := fmt.Sprintf(pick(r, filteredStatements), r.IntN(rows), r.IntN(100))
			text, _, _ = strings.Cut(text, "%!(EXTRA")
			answer := func(c *servertest.Conn) []string {
				lines := slices.Sorted(slices.Values(c.Rows(text)))
				if text[0] != 'S' {
					lines = c.Rows("SELECT ROW_COUNT()")
				}
				return lines
			}
			if text[0] == 'S' {
				root.Rows(text) // Another user has just sent the same text.
			}
			require.Equal(t, answer(part), answer(whole), text)
			paths[whole.Rows("SELECT @@ebb_last_path")[0]] = true
		}
		require.True(t, paths["columnar"] && paths["general"], paths)
		require.Equal(t, part.Rows("SELECT * FROM t ORDER BY id"), whole.Rows("SELECT * FROM t ORDER BY id"))
		require.Equal(t, before, root.Rows("SELECT * "+fmt.Sprintf(hidden, "whole")))
	}
}
