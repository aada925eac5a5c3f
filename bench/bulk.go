package main

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
)

func totals(table string) func(*system) string {
	return always("SELECT COUNT(*), SUM(amount), SUM(customer_id), SUM(LENGTH(note)), MAX(created_at) FROM " + table)
}

func (b *bench) load() error {
	if err := b.needEvents(); err != nil {
		return err
	}
	b.report.add("LOAD DATA", seconds, b.loadTimes, goal{mariadb, 3})
	return b.check(b.systems, totals(events.name))
}

// change times statements on each system, and compares what they leave in the table.
func (b *bench) change(work string, systems []*system, table string, statements ...string) error {
	f, err := once(systems, func(s *system) error { return s.exec(b.ctx, statements...) })
	if err != nil {
		return err
	}
	b.report.add(work, seconds, f, goal{mariadb, 3})
	return b.check(systems, totals(table))
}

func (b *bench) bulk() error {
	const perStatement = 1000
	if err := b.needEvents(); err != nil {
		return err
	}
	for _, s := range b.systems {
		for _, name := range []string{"inserted", "copied"} {
			if err := s.create(b.ctx, events.named(name)); err != nil {
				return err
			}
		}
	}
	var statements []string
	for d, n, id := b.dice(4), max(b.Rows/4, perStatement), 1; id+perStatement <= n+1; {
		values := make([]string, perStatement)
		for i := range values {
			values[i] = spell("(?,?,?,?,?,?,?,?,?)", d.event(id, n))
			id++
		}
		statements = append(statements, "INSERT INTO inserted VALUES "+strings.Join(values, ","))
	}
	work := fmt.Sprintf("%d INSERTs of 1,000 rows", len(statements))
	if err := b.change(work, b.only(mariadb, mysql), "inserted", statements...); err != nil {
		return err
	}
	if err := b.change("INSERT … SELECT of half the rows", b.systems, "copied", "INSERT INTO copied SELECT * FROM events WHERE quantity <= 10"); err != nil {
		return err
	}
	return b.change("DELETE of a quarter of the rows", b.systems, "copied", "DELETE FROM copied WHERE quantity <= 5")
}

func (b *bench) send() (err error) {
	if err := b.needEvents(); err != nil {
		return err
	}
	n := min(b.Rows, 200_000)
	systems, text, f := b.only(mariadb, mysql), fmt.Sprintf("SELECT * FROM events WHERE id <= %d ORDER BY id", n), figures{}
	for _, s := range systems {
		if f[s.name], err = median(func() error {
			result, err := s.db.QueryContext(context.WithoutCancel(b.ctx), text)
			return visitRows(result, err, func([]sql.RawBytes) {})
		}); err != nil {
			return err
		}
	}
	b.report.add(fmt.Sprintf("sending %d rows", n), seconds, f, goal{mariadb, 1.2})
	return b.check(systems, always(text))
}

// disk compares the events and their history. Ebb gets a server of its own for it, so that its
// whole folder can be counted, log and all; of MariaDB only the table's file counts.
func (b *bench) disk() error {
	if err := b.needChange(); err != nil {
		return err
	}
	s := &system{name: ebb, dir: filepath.Join(b.dir, "disk")}
	if err := b.startEbb(s, fmt.Sprint(memory, "GiB")); err != nil {
		return err
	}
	_, err := b.fillEvents([]*system{s}, events.name, b.Rows)
	if err == nil {
		err = s.exec(b.ctx, quarterUpdate)
	}
	if s.stop(); err != nil {
		return err
	}
	f := figures{}
	f[ebb], err = sizeOf(s.dir)
	for _, peer := range b.only(mariadb)[1:] {
		if err == nil {
			f[peer.name], err = sizeOf(filepath.Join(peer.dir, "bench", "events.ibd"))
		}
	}
	b.report.add("disk, with history", bytes, f, goal{mariadb, 3})
	return err
}

func sizeOf(path string) (size float64, err error) {
	err = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += float64(info.Size())
		}
		return err
	})
	return size, err
}
