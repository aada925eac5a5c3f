package main

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/ebbdb/ebb/importer"
	"github.com/ebbdb/ebb/parser"
)

type importCommand struct {
	File    string           `arg:"" help:"The file." type:"existingfile"`
	Table   string           `help:"The table, which is made if there is none." placeholder:"DB.TABLE" required:""`
	Options importer.Options `embed:""`
}

// Run undoes the import at an interrupt. A second one ends the process at once, which commits nothing either.
func (c *importCommand) Run(folder *folderFlags) error {
	name, err := parser.New(parser.Config{Project: folder.Project}).TableName(c.Table)
	if err != nil || name.Database == "" {
		return fmt.Errorf("--table takes a database and a table, such as shop.orders or shop.`order lines`, not %q", c.Table)
	}
	file, err := os.Stat(c.File)
	if err != nil {
		return err
	}
	ctx, stop := untilInterrupted()
	defer stop()

	return folder.connectPool("", func(db *sql.DB) error {
		progress, finish := showProgress("Importing")
		c.Options.Progress = func(share float64) { progress(int64(share*float64(file.Size())), file.Size()) }
		report, err := importer.Import(ctx, db, c.File, importer.Table{Database: name.Database, Name: name.Name}, c.Options)
		finish()
		if errors.Is(err, importer.ErrUnknownOutcome) {
			return err
		} else if err != nil {
			return fmt.Errorf("nothing was imported: %w", err)
		}
		for _, note := range report.Notes {
			fmt.Fprintln(os.Stderr, "Note:", note)
		}
		if report.Created != nil {
			fmt.Printf("Created %s (\n  %s\n)\n", c.Table, strings.Join(report.Created, ",\n  "))
		}
		_, err = fmt.Printf("Imported %s %s into %s\n", humanize.Comma(report.Rows), english.PluralWord(int(report.Rows), "row", ""), c.Table)
		return err
	})
}
