package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
)

type checkCommand struct{}

// Run opens the folder itself if no server has, so that nothing in it is tidied or erased first.
func (checkCommand) Run(folder *folderFlags) error {
	ctx, stop := untilInterrupted()
	defer stop()
	options := folder.storage()
	options.Inspect, options.SortKey = true, codec.SortKey
	var findings []storage.Finding
	store, err := storage.Open(options)
	if err == nil {
		findings = store.Inspect(ctx)
		err = errors.Join(ctx.Err(), store.Close())
	} else if errors.Is(err, storage.ErrInUse) {
		err = folder.connect("", func(conn *sql.Conn) (err error) {
			findings, err = checkThroughServer(ctx, conn)
			return err
		})
	}
	if err != nil {
		return err
	}
	if _, err := os.Stat(folder.path(certificateName)); err == nil {
		if _, err := loadSelfSigned(folder); err != nil {
			findings = append(findings, storage.Finding{Kind: storage.Fault, Message: err.Error()})
		}
	}
	faults := 0
	for _, f := range findings {
		if fmt.Println(f.Message); f.Kind == storage.Fault {
			faults++
		}
	}
	if faults > 0 {
		return fmt.Errorf("faults found in %s: %d", folder.DataDir, faults)
	}
	return nil
}

func checkThroughServer(ctx context.Context, conn *sql.Conn) (findings []storage.Finding, _ error) {
	rows, err := conn.QueryContext(ctx, "CHECK FOLDER")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var f storage.Finding
		if err := rows.Scan(&f.Kind, &f.Message); err != nil {
			return nil, err
		}
		findings = append(findings, f)
	}
	return findings, rows.Err()
}
