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

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/render"
)

type sqlCommand struct {
	Script   *os.File `arg:"" help:"A script to run; without it or -e, standard input or a prompt." optional:""`
	Execute  string   `env:"-" help:"Statements to run." placeholder:"SQL" short:"e"`
	Database string   `help:"The database to start in." short:"D"`
	Format   string   `default:"table" enum:"table,csv,json,jsonl" env:"-" help:"How to print results: table, csv, json or jsonl."`
}

func (c *sqlCommand) Run(folder *folderFlags) error {
	if c.Script != nil && c.Execute != "" {
		return errors.New("give a script or -e, not both")
	}
	return folder.connectPool(c.Database, func(db *sql.DB) error {
		conn, err := db.Conn(context.Background())
		if err != nil {
			return err
		}
		defer conn.Close()
		s := shell{conn, render.Formats[c.Format]}
		switch {
		case c.Execute != "":
			return s.runScript(strings.NewReader(c.Execute))
		case c.Script != nil:
			return s.runScript(c.Script)
		case term.IsTerminal(int(os.Stdin.Fd())):
			return s.prompt(db)
		}
		return s.runScript(os.Stdin)
	})
}

type shell struct {
	conn   *sql.Conn
	format render.Format
}

// runScript stops at the first statement that fails, and names the line on which that ends.
func (s shell) runScript(script io.Reader) error {
	var splitter parser.Splitter
	lines := bufio.NewReader(transform.NewReader(script, unicode.BOMOverride(transform.Nop)))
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
			if _, err := s.run(statement); err != nil {
				return fmt.Errorf("line %d: %w", number, err)
			}
		}
		if last {
			return nil
		}
	}
}

// run prints a statement's results or, if it has none, its warnings.
func (s shell) run(statement string) (hadResults bool, err error) {
	hadResults, err = s.print(statement, os.Stdout, s.format)
	if err == nil && !hadResults {
		err = s.printWarnings()
	}
	return hadResults, err
}

func (s shell) printWarnings() error {
	_, err := s.print("SHOW WARNINGS", os.Stderr, render.Lines)
	return err
}

func (s shell) print(statement string, to io.Writer, format render.Format) (printed bool, err error) {
	rows, err := s.conn.QueryContext(context.Background(), statement) //nolint:rowserrcheck // All does.
	if err != nil {
		return false, err
	}
	defer rows.Close()
	return render.All(to, rows, format)
}
