// Package importer loads a CSV, TSV, JSON Lines or Parquet file into a table, as a client of the server.
//
// Start with Import. A source (source.go) turns the file into rows of cells, a survey (survey.go) gathers what
// each column's values could be, and a plan (plan.go) says how to read and store them. Nothing is guessed: where
// the file allows two readings, the error names the line and the flag that chooses.
package importer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/ebbdb/ebb/parser"
)

// Options settle what a file leaves open. They are the import command's flags.
type Options struct {
	Format      string   `default:"auto" enum:"auto,csv,jsonl,parquet" help:"auto, csv (with any separator), jsonl or parquet."`
	Encoding    string   `help:"The encoding of a file that is not UTF-8 and has no byte-order mark, such as windows-1252." placeholder:"NAME"`
	Separator   string   `help:"The character between fields, or tab." placeholder:"CHAR"`
	NoQuotes    bool     `help:"Take quotation marks as ordinary characters."`
	HeaderLine  int      `help:"The line with the columns' names. Lines above it are left out." placeholder:"N" xor:"header"`
	NoHeader    bool     `help:"The file has no names; its fields are in the table's order." xor:"header"`
	SkipLines   []int    `help:"Lines to leave out, such as units or totals." placeholder:"N"`
	EveryRow    bool     `help:"Import rows that look like units, totals or a repeated header."`
	SkipColumns []string `help:"Columns of the file to leave out." placeholder:"NAME"`
	Null        []string `help:"Text that stands for NULL, such as NA. May be repeated." placeholder:"TEXT" sep:"none"`
	DecimalMark string   `default:"auto" enum:"auto,point,comma" help:"point for 1,234.5 or comma for 1.234,5."`
	DateOrder   string   `default:"auto" enum:"auto,dmy,mdy" help:"dmy for 31/01/2030 or mdy for 01/31/2030."`
	Text        []string `help:"Columns of a new table to keep as text." placeholder:"NAME"`
	PrimaryKey  []string `help:"The primary key of a new table." placeholder:"NAME"`

	// Progress, if set, is told the share of the file that has been read. It starts again if the file must be.
	Progress func(share float64) `kong:"-"`
}

// Table names the destination.
type Table struct{ Database, Name string }

func (t Table) quoted() string { return parser.QuoteName(t.Database) + "." + parser.QuoteName(t.Name) }

// Report says what an import did.
type Report struct {
	Rows int64
	// Created defines the columns of a table that the import made.
	Created []string
	// Notes tell what was left out, and how values were read.
	Notes []string
}

// sampleRows is how many rows the first plan is made from.
const sampleRows = 10_000

// job is one import.
type job struct {
	Options
	db       *sql.DB
	path     string
	table    Table
	existing []tableColumn // nil if the table is to be made
}

// Import commits all of a file's rows, and the table if it is new, or nothing. Ending ctx undoes it.
//
// It plans from the first rows, and surveys all of them while it sends them. If the whole file calls for another
// plan, it has the server discard the rows and sends them again, so most files are read only once.
func Import(ctx context.Context, db *sql.DB, path string, table Table, options Options) (report Report, err error) {
	j := &job{Options: options, db: db, path: path, table: table}
	hasDatabase, err := j.describe(ctx)
	if err != nil {
		return report, err
	}
	p, err := j.planFrom(ctx, sampleRows)
	if _, open := errors.AsType[doubt](err); open || err == nil && !hasDatabase {
		p, err = j.planFrom(ctx, allRows)
	}
	if err != nil {
		return report, err
	}
	if !hasDatabase {
		if _, err := db.ExecContext(ctx, "CREATE DATABASE "+parser.QuoteName(table.Database)); err != nil {
			return report, err
		}
		defer func() {
			if err != nil {
				err = errors.Join(err, j.dropEmptyDatabase(context.WithoutCancel(ctx)))
			}
		}()
	}
	report, err = j.load(ctx, p)
	if other, wrong := errors.AsType[otherPlan](err); wrong {
		report, err = j.load(ctx, other.plan)
	}
	return report, err
}

func (j *job) planFrom(ctx context.Context, rows int) (plan, error) {
	s, err := j.survey(ctx, rows, func(*survey, []cell) error { return nil })
	if err != nil {
		return plan{}, err
	}
	return j.plan(s)
}

func (j *job) dropEmptyDatabase(ctx context.Context) error {
	var tables int
	err := j.db.QueryRowContext(ctx, "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = ?", j.table.Database).Scan(&tables)
	if err == nil && tables == 0 {
		_, err = j.db.ExecContext(ctx, "DROP DATABASE "+parser.QuoteName(j.table.Database))
	}
	return err
}

// doubt is an error that later rows may resolve.
type doubt struct{ error }

// otherPlan is the error of a load whose plan did not suit the whole file.
type otherPlan struct{ plan plan }

func (otherPlan) Error() string { return "the file changed while it was read" }

// show quotes a value for a message.
func show(text string) string {
	const longest = 60
	if letters := []rune(text[:min(len(text), 4*longest)]); len(letters) > longest {
		return fmt.Sprintf("%q…", string(letters[:longest]))
	}
	return fmt.Sprintf("%q", text)
}
