package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"
	"github.com/go-sql-driver/mysql"
	"github.com/peterh/liner"

	"github.com/ebbdb/ebb/parser"
)

// prompt keeps its history in memory only, as statements hold data that may have to be erased.
func (s shell) prompt(db *sql.DB) (err error) {
	var id int64
	if err := s.conn.QueryRowContext(context.Background(), "SELECT CONNECTION_ID()").Scan(&id); err != nil {
		return err
	}
	var splitter parser.Splitter
	terminal := liner.NewLiner()
	defer func() { err = errors.Join(err, terminal.Close()) }()
	terminal.SetCtrlCAborts(true)
	terminal.SetMultiLineMode(true)
	for {
		fresh, label := splitter.Pending() == "", "ebb> "
		if !fresh {
			label = "  -> "
		}
		line, err := terminal.Prompt(label)
		switch word := strings.ToLower(strings.Trim(line, " ;")); {
		case errors.Is(err, liner.ErrPromptAborted):
			splitter.Reset()
		case errors.Is(err, io.EOF), fresh && (word == "exit" || word == "quit" || word == `\q`):
			return nil
		case err != nil:
			return err
		case word != "":
			terminal.AppendHistory(line)
		}
		for _, statement := range splitter.Line(line + "\n") {
			err := whileInterruptible(db, id, func() error { return s.answer(statement) })
			if _, refused := errors.AsType[*mysql.MySQLError](err); refused {
				fmt.Fprintln(os.Stderr, err)
				break
			} else if err != nil {
				return err
			}
		}
	}
}

// A query's count of changed rows is lost in the driver, so statements that can have no results are sent otherwise.
var (
	changesRows = regexp.MustCompile(`(?i)^(INSERT|UPDATE|DELETE|REPLACE)\b`)
	returnsRows = regexp.MustCompile(`(?i)\bRETURNING\b`)
)

// answer says so when a statement without results has succeeded.
func (s shell) answer(statement string) error {
	if !changesRows.MatchString(statement) || returnsRows.MatchString(statement) {
		hadResults, err := s.run(statement)
		if err == nil && !hadResults {
			fmt.Fprintln(os.Stderr, "OK")
		}
		return err
	}
	result, err := s.conn.ExecContext(context.Background(), statement)
	if err != nil {
		return err
	}
	changed, err := result.RowsAffected()
	fmt.Fprintf(os.Stderr, "OK, %s affected\n", english.Plural(int(changed), "row", ""))
	return errors.Join(err, s.printWarnings())
}

// whileInterruptible has Ctrl-C stop the connection's statement, and not the process with its open transaction.
func whileInterruptible(db *sql.DB, connection int64, work func() error) error {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	var watching sync.WaitGroup
	watching.Go(func() {
		for range interrupts {
			if _, err := db.ExecContext(context.Background(), fmt.Sprint("KILL QUERY ", connection)); err != nil {
				fmt.Fprintln(os.Stderr, err)
			}
		}
	})
	err := work()
	signal.Stop(interrupts)
	close(interrupts)
	watching.Wait()
	return err
}
