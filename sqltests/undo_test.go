package sqltests

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

func TestUndoingCopiesNoRow(t *testing.T) {
	server := servertest.Start(t, servertest.Options{})
	root := server.Connect("root", "test")
	root.Run("CREATE TABLE t (id INT, v TEXT, at DATETIME) PARTITION BY DATE(at)",
		"INSERT INTO t VALUES (1, 'first-marker', '2030-01-01'), (2, 'second-marker', '2030-01-02')",
		// With a third of its rows gone, a file would be compacted in the background.
		"INSERT INTO t VALUES (3, NULL, '2030-01-02'), (4, NULL, '2030-01-02')", "OPTIMIZE t", "VACUUM t")
	before := filesHolding(t, server, "-marker")
	require.Len(t, before, 1)
	root.Run("CREATE TABLE c CLONE t", "CREATE SNAPSHOT TABLE s CLONE t", "DROP TABLE c", "UNDROP TABLE c",
		"DELETE FROM t", "RESTORE TABLE t TO VERSION AS OF 2", "ALTER TABLE c DROP PARTITION '20300101'")
	require.Equal(t, before, filesHolding(t, server, "-marker"))
	require.Equal(t, []string{"2 | 2 | 1"}, root.Rows("SELECT (SELECT COUNT(v) FROM t), (SELECT COUNT(v) FROM s), (SELECT COUNT(v) FROM c)"))
}
