package main

import (
	"context"
	"database/sql"
	"fmt"
	"os"

	"github.com/ebbdb/ebb/storage"
)

type checkCommand struct{}

func (checkCommand) Run(folder *folderFlags) error {
	ctx, stop := untilInterrupted()
	defer stop()
	var findings []storage.Finding
	err := folder.inspect(func(store *storage.Store) error {
		findings = store.Inspect(ctx)
		return ctx.Err()
	}, func(conn *sql.Conn) (err error) {
		findings, err = checkThroughServer(ctx, conn)
		return err
	})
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
