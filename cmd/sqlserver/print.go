package main

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
)

// alignedRows is how many rows are lined up together, and so held in memory.
const alignedRows = 1000

var escapeCell = strings.NewReplacer("\t", `\t`, "\n", `\n`, "\f", `\f`, "\v", `\v`, "\x00", `\0`, "\x1b", `\e`, "\xff", `\xff`)

// run prints a statement's results or, if it has none, its warnings.
func run(conn *sql.Conn, statement string) error {
	printed, err := printResults(conn, statement, os.Stdout, true)
	if err == nil && !printed {
		_, err = printResults(conn, "SHOW WARNINGS", os.Stderr, false)
	}
	return err
}

func printResults(conn *sql.Conn, statement string, to io.Writer, titled bool) (printed bool, err error) {
	rows, err := conn.QueryContext(context.Background(), statement)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	out := bufio.NewWriter(to)
	for more := true; more && err == nil; more = rows.NextResultSet() {
		var columns []string
		if columns, err = rows.Columns(); len(columns) > 0 {
			printed = true
			err = printTable(out, rows, columns, titled)
		}
	}
	return printed, errors.Join(err, rows.Err(), out.Flush())
}

func printTable(out io.Writer, rows *sql.Rows, columns []string, titled bool) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if titled {
		fmt.Fprintln(table, strings.Join(columns, "\t"))
	}
	cells, targets, line := make([]sql.NullString, len(columns)), make([]any, len(columns)), make([]string, len(columns))
	for i := range cells {
		targets[i] = &cells[i]
	}
	for count := 1; rows.Next(); count++ {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, cell := range cells {
			if line[i] = escapeCell.Replace(cell.String); !cell.Valid {
				line[i] = "NULL"
			}
		}
		fmt.Fprintln(table, strings.Join(line, "\t"))
		if count%alignedRows == 0 {
			if err := table.Flush(); err != nil {
				return err
			}
		}
	}
	if titled {
		fmt.Fprintln(table)
	}
	return table.Flush()
}
