package main

import (
	"errors"
	"fmt"
)

// undo times Ebb's statements beside the SQL that does their jobs in MariaDB.
func (b *bench) undo() error { return b.undoRows(b.only(mariadb), "undone", b.Rows) }

func (b *bench) undoLarge() error { return b.undoRows(b.only(), "undone_large", b.LargeRows) }

func (b *bench) undoRows(systems []*system, table string, n int) error {
	if _, err := b.fillEvents(systems, table, n); err != nil {
		return err
	}
	before := map[*system]string{}
	for _, s := range systems {
		var err error
		if before[s], err = s.timeClause(b.ctx); err != nil {
			return err
		}
	}
	copying := func(from, to string) []string {
		return []string{fmt.Sprintf("CREATE TABLE %s LIKE %s", to, from), fmt.Sprintf("INSERT INTO %s SELECT * FROM %s", to, from)}
	}
	clone, snapshot := table+"_clone", table+"_snapshot"
	for _, job := range []struct {
		name, mistake, result string
		own                   func(clause string) string
		byHand                func(clause string) []string
	}{
		{
			name: "clone", result: clone,
			own:    func(string) string { return fmt.Sprintf("CREATE TABLE %s CLONE %s", clone, table) },
			byHand: func(string) []string { return copying(table, clone) },
		}, {
			name: "restore after a quarter was updated", result: table, mistake: "UPDATE " + table + " SET amount = 0 WHERE id % 4 = 0",
			own: func(clause string) string { return "RESTORE TABLE " + table + clause },
			byHand: func(clause string) []string {
				return []string{fmt.Sprintf("UPDATE %s t JOIN (SELECT id, amount FROM %[1]s%s) was USING (id) SET t.amount = was.amount WHERE t.amount <> was.amount", table, clause)}
			},
		}, {
			name: "snapshot", result: snapshot,
			own:    func(string) string { return fmt.Sprintf("CREATE SNAPSHOT TABLE %s CLONE %s", snapshot, table) },
			byHand: func(string) []string { return copying(table, snapshot) },
		}, {
			name: "undrop", result: table, mistake: "DROP TABLE " + table,
			own:    func(string) string { return "UNDROP TABLE " + table },
			byHand: func(string) []string { return copying(clone, table) },
		},
	} {
		f := figures{}
		for _, s := range systems {
			statements := job.byHand(before[s])
			if s == b.ebb {
				statements = []string{job.own(before[s])}
			}
			var err error
			if job.mistake != "" {
				err = s.exec(b.ctx, job.mistake)
			}
			if err == nil {
				f[s.name], err = timed(func() error { return s.exec(b.ctx, statements...) })
			}
			if err != nil {
				return err
			}
		}
		b.report.add(fmt.Sprintf("%d rows: %s", n, job.name), seconds, f, goal{mariadb, 100})
		if err := errors.Join(b.check(systems, totals(job.result)), b.sameTotals(job.result, clone)); err != nil {
			return err
		}
	}
	return nil
}

// sameTotals compares two of Ebb's tables.
func (b *bench) sameTotals(one, other string) error {
	first, firstErr := b.ebb.query(b.ctx, totals(one)(b.ebb))
	second, err := b.ebb.query(b.ctx, totals(other)(b.ebb))
	return errors.Join(firstErr, err, agree(first, second))
}
