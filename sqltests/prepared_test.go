package sqltests

import (
	"context"
	"encoding/binary"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

const then = "2030-01-01 01:00:00"

// preparedSteps run in order. rows is how many each must return, or -1 for any number.
var preparedSteps = []struct {
	text string
	args []any
	rows int
}{
	{"SELECT * FROM t FOR SYSTEM_TIME AS OF ? WHERE id > ?", []any{then, 0}, 2},
	{"SELECT ?, a.* FROM main.test.t a TIMESTAMP AS OF TIMESTAMP_SUB(NOW(), INTERVAL ? HOUR)", []any{"x", 1}, 2},
	{"SELECT * FROM t VERSION AS OF ? JOIN t@v2 b USING (id)", []any{1}, 1},
	{"SELECT *, row_end FROM t FOR SYSTEM_TIME BETWEEN ? AND NOW()", []any{then}, 2},
	{"SELECT * FROM t FOR SYSTEM_TIME ALL", nil, 2},
	{"SELECT * FROM t WHERE id = ? FOR SHARE NOWAIT", []any{1}, 1},
	{"DESCRIBE HISTORY t LIMIT ?", []any{2}, 2},
	{"SELECT version FROM (DESCRIBE HISTORY t) h WHERE version > ?", []any{0}, 2},
	{"RESTORE TABLE t TO VERSION AS OF ?", []any{1}, -1},
	{"RESTORE DATABASE test TO TIMESTAMP AS OF ?", []any{then}, -1},
	{"CREATE TABLE c CLONE t FOR SYSTEM_TIME AS OF ? OPTIONS (expiration_timestamp = ?)", []any{then, "2031-01-01"}, -1},
	{"CREATE SNAPSHOT TABLE s CLONE t", nil, -1},
	{"DROP SNAPSHOT TABLE s", nil, -1},
	{"CREATE OR REPLACE TABLE c OPTIONS (expiration_timestamp = ?) AS SELECT * FROM t WHERE id > ?", []any{"2031-01-01", 0}, -1},
	{"CREATE TABLE d (at DATE, s STRING) PARTITION BY at DELETE ROWS 1 DAYS AFTER at", nil, -1},
	{"ALTER TABLE t DELETE ROWS 30 DAYS AFTER at", nil, -1},
	{"SHOW TBLPROPERTIES t", nil, 2},
	{"DESCRIBE TABLE EXTENDED t", nil, -1},
	{"ALTER SCHEMA test SET OPTIONS (max_time_travel_hours = ?)", []any{48}, -1},
	{"ALTER PROJECT main SET OPTIONS (default_max_time_travel_hours = ?)", []any{96}, -1},
	{"DROP TABLE c", nil, -1},
	{"SHOW TABLES DROPPED", nil, -1},
	{"SHOW SCHEMAS DROPPED", nil, 0},
	{"UNDROP TABLE c", nil, -1},
	{"VACUUM t DRY RUN", nil, -1},
	{"OPTIMIZE t", nil, -1},
	{"REORG TABLE t APPLY (PURGE)", nil, -1},
	{"ERASE FROM t WHERE id = ?", []any{2}, -1},
	{"SELECT * FROM t VERSION AS OF 1", nil, 1},
	{"SELECT * FROM system.storage.retention_status WHERE table_name = ?", []any{"t"}, 1},
	{"CREATE USER ada", nil, -1},
	{"GRANT ERASE ON t TO ada", nil, -1},
	{"SHOW GRANTS FOR ada", nil, 2},
}

// firstBytes keeps the start of the latest answer, as the driver does not show what PREPARE announced.
type firstBytes struct {
	net.Conn
	answer []byte
}

func (c *firstBytes) Write(p []byte) (int, error) {
	c.answer = c.answer[:0]
	return c.Conn.Write(p)
}

func (c *firstBytes) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.answer = append(c.answer, p[:n]...)
	return n, err
}

func TestPreparedStatements(t *testing.T) {
	for _, tls := range []string{"false", "skip-verify"} {
		t.Run("TLS "+tls, func(t *testing.T) {
			s, socket := servertest.Start(t, servertest.Options{}), &firstBytes{}
			config := s.Config("root", "test")
			config.TLSConfig = tls
			config.DialFunc = func(ctx context.Context, network, addr string) (_ net.Conn, err error) {
				socket.Conn, err = new(net.Dialer).DialContext(ctx, network, addr)
				return socket, err
			}
			c := s.ConnectWith(config)
			c.Run("SET time_zone = '+00:00'", "CREATE TABLE t (id INT PRIMARY KEY, at DATETIME)", "INSERT INTO t VALUES (1, NOW()), (2, NOW())",
				"CALL advance_clock('2 hours')", "DELETE FROM t WHERE id = 2")
			for _, step := range preparedSteps {
				statement, err := c.PrepareContext(t.Context(), step.text)
				if !assert.NoError(t, err, step.text) {
					continue
				}
				const columnCount = 4 + 1 + 4 // after the packet's header, its kind and the statement's id
				announced := int(binary.LittleEndian.Uint16(socket.answer[columnCount:]))
				table, err := servertest.Read(statement.QueryContext(t.Context(), step.args...)) //nolint:rowserrcheck // Read does.
				assert.NoError(t, err, step.text)
				if tls == "false" {
					assert.Len(t, table.Columns, announced, step.text)
				}
				if step.rows >= 0 {
					assert.Len(t, table.Rows, step.rows, step.text)
				}
				require.NoError(t, statement.Close())
			}
		})
	}
}
