package main

import (
	"bufio"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/peterh/liner"

	"github.com/ebbdb/ebb/parser"
)

type sqlCommand struct {
	Script   *os.File `arg:"" help:"A script to run; without it or -e, standard input or a prompt." optional:""`
	Execute  string   `env:"-" help:"Statements to run." placeholder:"SQL" short:"e"`
	Database string   `help:"The database to start in." short:"D"`
}

func (c *sqlCommand) Run(folder *folderFlags) error {
	if c.Script != nil && c.Execute != "" {
		return errors.New("give a script or -e, not both")
	}
	return folder.connect(c.Database, c.runOn)
}

func (c *sqlCommand) runOn(conn *sql.Conn) error {
	switch input, _ := os.Stdin.Stat(); {
	case c.Execute != "":
		return runScript(conn, strings.NewReader(c.Execute))
	case c.Script != nil:
		return runScript(conn, c.Script)
	case input != nil && input.Mode()&os.ModeCharDevice != 0:
		return prompt(conn)
	}
	return runScript(conn, os.Stdin)
}

// runScript stops at the first statement that fails.
func runScript(conn *sql.Conn, script io.Reader) error {
	var splitter parser.Splitter
	lines := bufio.NewReader(script)
	for number := 1; ; number++ {
		line, readErr := lines.ReadString('\n')
		last := errors.Is(readErr, io.EOF)
		if readErr != nil && !last {
			return readErr
		}
		statements := splitter.Line(line)
		if last && splitter.Pending() != "" {
			statements = append(statements, splitter.Pending())
		}
		for _, statement := range statements {
			if err := run(conn, statement); err != nil {
				return fmt.Errorf("line %d: %w", number, err)
			}
		}
		if last {
			return nil
		}
	}
}

// prompt keeps its history in memory only, as statements hold data that may have to be erased.
func prompt(conn *sql.Conn) (err error) {
	terminal := liner.NewLiner()
	defer func() { err = errors.Join(err, terminal.Close()) }()
	terminal.SetCtrlCAborts(true)
	var splitter parser.Splitter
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
		}
		for _, statement := range splitter.Line(line + "\n") {
			terminal.AppendHistory(strings.ReplaceAll(statement, "\n", " ") + ";")
			err := run(conn, statement)
			if _, refused := errors.AsType[*mysql.MySQLError](err); refused {
				fmt.Fprintln(os.Stderr, err)
			} else if err != nil {
				return err
			}
		}
	}
}
