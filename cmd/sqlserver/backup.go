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
	places, err := storage.Places(folder.storage())
	if err != nil {
		return err
	}
	to, err := objects.Open(ctx, c.To)
	if err != nil {
		return err
	}
	for _, place := range places {
		if strings.HasPrefix(to.URL("")+"/", place+"/") {
			return fmt.Errorf("%s is inside the data folder or its object store, and would be lost or published with it", c.To)
		}
	}
	var taken backup.Taken
	take := func(from backup.Source) (err error) {
		progress, finish := showProgress("Backing up")
		defer finish()
		taken, err = backup.Take(ctx, from, to, progress)
		return err
	}
	err = folder.inspect(
		func(store *storage.Store) error { return take(backup.FromStore(store)) },
		func(conn *sql.Conn) error { return take(backup.FromServer(conn)) })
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
	if finish(); errors.As(err, new(*storage.DamageError)) {
		err = fmt.Errorf("%w; if you still have the server, delete what is damaged and back up again; if not, try an earlier backup", err)
	} else if err == nil {
		fmt.Printf("Backup %s (%s) %s.\n", m.Name(), size(m.Size()), outcome)
	}
	return err
}
