package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/ebbdb/ebb/backup"
	"github.com/ebbdb/ebb/objects"
)

func (s *soak) backupsDir() string { return filepath.Join(s.dir, "backups") }

func (s *soak) backups() *activity {
	return &activity{name: "backups", step: func(ctx context.Context, conn *sql.Conn, random *rand.Rand) error {
		time.Sleep(time.Duration(random.IntN(600)) * time.Millisecond)
		to, err := objects.Open(ctx, s.backupsDir())
		if err != nil {
			return err
		}
		var before []int64
		for _, q := range s.books {
			before = append(before, q.acknowledged.Load())
		}
		taken, err := backup.Take(ctx, backup.FromServer(conn), to, func(int64, int64) {})
		if err != nil {
			return err
		}
		s.backedUp = before
		_, err = backup.Prune(ctx, to, taken.At.Add(-5*time.Second))
		return err
	}}
}

// checkBackup restores the newest, which must hold each commit that was acknowledged before it began, and no half of one.
func (s *soak) checkBackup(ctx context.Context) error {
	if s.backedUp == nil {
		return nil
	}
	folder := filepath.Join(s.dir, "restored")
	if err := errors.Join(os.RemoveAll(folder), s.command(ctx, "restore", s.backupsDir(), "--data-dir", folder)); err != nil {
		return err
	}
	err := s.withServer(ctx, folder, func(ctx context.Context, conn *sql.Conn) (err error) {
		for i, q := range s.books {
			err = errors.Join(err, none(ctx, conn, fmt.Sprintf("SELECT (%s) < %d", q.newest, s.backedUp[i])))
		}
		return errors.Join(err, consistent(ctx, conn), execute(ctx, conn, "CALL run_maintenance('accounts')"))
	})
	if err = errors.Join(err, s.command(ctx, "check", "--data-dir", folder)); err != nil {
		return fmt.Errorf("the restored backup: %w", err)
	}
	return nil
}
