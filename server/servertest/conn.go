package servertest

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"
)

// statementTimeout turns a statement that hangs into a failure.
const statementTimeout = time.Minute

// Conn is one connection, with shorthands that fail the test.
type Conn struct {
	*sql.Conn
	t testing.TB
}

// Table is a result as text, with NULL spelled out.
type Table struct {
	Columns []string
	Rows    [][]string
}

// Lines returns each row as "a | b".
func (t Table) Lines() []string {
	var lines []string
	for _, row := range t.Rows {
		lines = append(lines, strings.TrimSpace(strings.Join(row, " | ")))
	}
	return lines
}

// Try runs a statement; with arguments, as a prepared statement.
func (c *Conn) Try(statement string, args ...any) (Table, error) {
	ctx, cancel := context.WithTimeout(c.t.Context(), statementTimeout)
	defer cancel()
	return Read(c.QueryContext(ctx, statement, args...))
}

// Read takes the results of a Query call, and reads and closes the rows.
func Read(rows *sql.Rows, err error) (Table, error) {
	if err != nil {
		return Table{}, err
	}
	defer rows.Close()
	var table Table
	if table.Columns, err = rows.Columns(); err != nil {
		return Table{}, err
	}
	cells, targets := make([]sql.NullString, len(table.Columns)), make([]any, len(table.Columns))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return Table{}, err
		}
		row := make([]string, len(cells))
		for i, cell := range cells {
			if row[i] = cell.String; !cell.Valid {
				row[i] = "NULL"
			}
		}
		table.Rows = append(table.Rows, row)
	}
	return table, errors.Join(rows.Err(), rows.Close())
}

// Run runs statements that must succeed.
func (c *Conn) Run(statements ...string) {
	c.t.Helper()
	for _, statement := range statements {
		c.Rows(statement)
	}
}

// Rows runs a statement that must succeed, and returns its Lines.
func (c *Conn) Rows(statement string, args ...any) []string {
	c.t.Helper()
	table, err := c.Try(statement, args...)
	require.NoError(c.t, err, statement)
	return table.Lines()
}

// Fails runs a statement and returns its error number, or 0 if it succeeds.
func (c *Conn) Fails(statement string, args ...any) int {
	_, err := c.Try(statement, args...)
	return ErrorNumber(err)
}

// ErrorNumber returns MySQL's number for an error: 0 for nil, and -1 for one that the server did not send.
func ErrorNumber(err error) int {
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return int(failure.Number)
	}
	if err != nil {
		return -1
	}
	return 0
}

// Program returns the path of an outside program. See Missing.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Missing skips a test for want of an outside program, or fails it if CI is set.
func Missing(t testing.TB, name string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", name)
	}
	t.Skipf("%s is not installed", name)
}
