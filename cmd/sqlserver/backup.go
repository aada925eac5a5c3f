package main

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ebbdb/ebb/backup"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/objects"
	"github.com/ebbdb/ebb/storage"
)

type backupCommand struct {
	To    string `arg:"" help:"A folder, or s3://BUCKET/PREFIX."`
	Prune age    `env:"-" help:"Afterwards, remove the backups there that are older than this, such as '30 days'." placeholder:"AGE"`
}

type age struct{ length *time.Duration }

func (a *age) UnmarshalText(text []byte) error {
	length, err := catalog.ParseDuration(string(text))
	if err != nil {
		return fmt.Errorf("%q is no age, such as '30 days' or '12 hours'", text)
	}
	a.length = &length
	return nil
}

func (c *backupCommand) Run(folder *folderFlags) error {
	ctx, stop := untilInterrupted()
	defer stop()
	// A mistyped folder must not be made, and pass for a backup.
	if err := storage.RequireFolder(folder.storage()); err != nil {
		return err
	}
	to, err := objects.Open(ctx, c.To)
	if err != nil {
		return err
	}
	if own, err := objects.Open(ctx, folder.DataDir); err == nil && strings.HasPrefix(to.URL("")+"/", own.URL("")+"/") {
		return fmt.Errorf("%s is inside the data folder, and would be lost with it", c.To)
	}
	var taken backup.Taken
	err = folder.connect("", func(conn *sql.Conn) (err error) {
		progress, finish := showProgress("Backing up")
		defer finish()
		taken, err = backup.Take(ctx, conn, to, progress)
		return err
	})
	if err != nil {
		return err
	}
	fmt.Printf("Backup %s is in %s: %s, of which %s is new.\n", taken.Name(), c.To, size(taken.Size()), size(taken.Copied))
	if c.Prune.length == nil {
		return nil
	}
	pruned, err := backup.Prune(ctx, to, taken.At.Add(-*c.Prune.length))
	if err == nil {
		fmt.Printf("Older backups removed: %d (%s).\n", pruned.Backups, size(pruned.Bytes))
	}
	return err
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

type restoreCommand struct {
	From   string `arg:"" help:"The folder, or s3://BUCKET/PREFIX, that holds the backups."`
	Backup string `env:"-" help:"The backup's name, or its start, such as a date. The newest that fits is taken." placeholder:"NAME"`
	List   bool   `env:"-" help:"Only list the backups." xor:"only"`
	Verify bool   `env:"-" help:"Only read the backup, and check every byte." xor:"only"`
}

func (c *restoreCommand) Run(folder *folderFlags) error {
	ctx, stop := untilInterrupted()
	defer stop()
	from, err := objects.Open(ctx, c.From)
	if err != nil {
		return err
	}
	if c.List {
		all, err := backup.List(ctx, from)
		for _, m := range all {
			fmt.Printf("%s  %s\n", m.Name(), size(m.Size()))
		}
		if len(all) == 0 && err == nil {
			err = errors.New("there is no backup at " + c.From)
		}
		return err
	}
	m, err := backup.Find(ctx, from, c.Backup)
	if err != nil {
		return err
	}
	progress, finish := showProgress("Reading")
	outcome := "is whole"
	if c.Verify {
		err = m.Verify(ctx, from, progress)
	} else {
		err, outcome = m.Restore(ctx, from, folder.storage(), progress), "is restored into "+folder.DataDir
	}
	if finish(); err == nil {
		fmt.Printf("Backup %s (%s) %s.\n", m.Name(), size(m.Size()), outcome)
	}
	return err
}
