package main

import (
	"context"
	"database/sql"
	"fmt"
	"os/exec"
	"strings"
	"syscall"

	driver "github.com/go-sql-driver/mysql"
)

const (
	ebb     = "ebb"
	mariadb = "mariadb"
	mysql   = "mysql"
	duckdb  = "duckdb"
)

// system is a running database, with a schema named bench.
type system struct {
	name    string
	dir     string
	process *exec.Cmd
	config  *driver.Config
	db      *sql.DB // nil for DuckDB
	shell   *shell  // only for DuckDB
}

// rows holds an answer as text.
type rows [][]string

func (s *system) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.query(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (s *system) query(ctx context.Context, text string) (answer rows, err error) {
	if s.shell != nil {
		answer, err = s.shell.query(text)
	} else {
		answer, err = readRows(s.db.QueryContext(ctx, text))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %.200s: %w", s.name, text, err)
	}
	return answer, nil
}

func readRows(result *sql.Rows, err error) (answer rows, _ error) {
	err = visitRows(result, err, func(cells []sql.RawBytes) {
		row := make([]string, len(cells))
		for i, cell := range cells {
			if row[i] = string(cell); cell == nil {
				row[i] = "NULL"
			}
		}
		answer = append(answer, row)
	})
	return answer, err
}

func visitRows(result *sql.Rows, err error, visit func([]sql.RawBytes)) error {
	if err != nil {
		return err
	}
	defer func() { _ = result.Close() }()
	columns, err := result.Columns()
	if err != nil {
		return err
	}
	cells, targets := make([]sql.RawBytes, len(columns)), make([]any, len(columns))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for result.Next() {
		if err := result.Scan(targets...); err != nil {
			return err
		}
		visit(cells)
	}
	return result.Err()
}

// table is a definition that every system can take.
type table struct {
	name, columns, key string
	indexes            []string
}

func (t table) named(name string) table {
	t.name = name
	return t
}

// create gives MariaDB's table history, as Ebb's has. DuckDB's has no keys, which only slow it.
func (s *system) create(ctx context.Context, t table) error {
	definition, options := t.columns, ""
	if s.name != duckdb {
		definition += ", PRIMARY KEY (" + t.key + ")"
		for _, index := range t.indexes {
			definition += ", KEY (" + index + ")"
		}
	}
	if s.name == mariadb {
		options = " WITH SYSTEM VERSIONING"
	}
	return s.exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s)%s", t.name, definition, options))
}

// load reads a file of tab-separated rows.
func (s *system) load(ctx context.Context, table, path string) error {
	quoted := "'" + strings.ReplaceAll(path, "'", "''") + "'"
	if s.name == duckdb {
		return s.exec(ctx, fmt.Sprintf("COPY %s FROM %s (DELIMITER '\t', HEADER false)", table, quoted))
	}
	driver.RegisterLocalFile(path)
	return s.exec(ctx, fmt.Sprintf("LOAD DATA LOCAL INFILE %s INTO TABLE %s", quoted, table))
}

// analyze gives the peers' planners their statistics.
func (s *system) analyze(ctx context.Context, table string) error {
	if s.name != mariadb && s.name != mysql {
		return nil
	}
	return s.exec(ctx, "ANALYZE TABLE "+table)
}

// timeClause returns the words after a table's name that will read it as it is now.
func (s *system) timeClause(ctx context.Context) (string, error) {
	now, err := s.query(ctx, "SELECT NOW(6)")
	if err != nil {
		return "", err
	}
	return fmt.Sprintf(" FOR SYSTEM_TIME AS OF '%s'", now[0][0]), nil
}

// stop kills a peer, whose data is of no more use, and lets Ebb shut down.
func (s *system) stop() {
	if s.db != nil {
		_ = s.db.Close()
	}
	signal := syscall.SIGKILL
	if s.name == ebb {
		signal = syscall.SIGTERM
	}
	_ = s.process.Process.Signal(signal)
	_ = s.process.Wait()
}
