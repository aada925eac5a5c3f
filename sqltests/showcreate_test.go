package sqltests

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

func TestShowCreateTableIsWholeAndLoads(t *testing.T) {
	root := servertest.Start(t, servertest.Options{}).Connect("root", "test")
	shown := func() string {
		table, err := root.Try("SHOW CREATE TABLE t")
		require.NoError(t, err)
		return table.Rows[0][1]
	}
	root.Run("CREATE TABLE t (id INT PRIMARY KEY, email VARCHAR(50), at DATETIME, x INT AS (id + 1) VIRTUAL, CHECK (id < 10)) "+
		"COMMENT 'hi' USING ICEBERG PARTITION BY DATE(at) DELETE ROWS 3 DAYS AFTER at", "CREATE UNIQUE INDEX fx ON t ((lower(email)))")
	first := shown()
	for _, part := range []string{"CHECK", "COMMENT='hi'", "UNIQUE KEY `fx`", "PARTITION BY", "DELETE ROWS 3 DAYS", "'publish.formats' = 'iceberg'"} {
		require.Contains(t, first, part)
	}
	require.NotContains(t, first, "STORED")
	root.Run("DROP TABLE t", first)
	require.Equal(t, first, shown())
}
