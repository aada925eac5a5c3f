package main

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// growthStep runs on a server of its own, with a budget small enough for growth to show.
func (b *bench) growthStep(name string, work func(*system) error) error {
	s := &system{name: ebb, dir: filepath.Join(b.dir, name)}
	if err := b.startEbb(s, growthBudget); err != nil {
		return err
	}
	defer s.stop()
	return work(s)
}

const growthBudget = "512MiB"

func (b *bench) reportResources(s *system, when string) error {
	use, err := s.resources()
	b.report.add(when+": resident memory", bytes, figures{ebb: use.resident})
	b.report.add(when+": open files", count, figures{ebb: use.files})
	return err
}

func (b *bench) reportRestart(s *system, when string) error {
	s.stop()
	took, err := timed(func() error { return b.startEbb(s, growthBudget) })
	b.report.add(when+": start", seconds, figures{ebb: took})
	return err
}

// connections opens 1,000, three times over.
func (b *bench) connections() error {
	return b.growthStep("connections", func(s *system) error {
		s.db.SetMaxIdleConns(0)
		for round := 1; round <= 3; round++ {
			all := make([]*sql.Conn, 1000)
			for i := range all {
				var err error
				if all[i], err = s.db.Conn(b.ctx); err != nil {
					return err
				}
				if _, err := readRows(all[i].QueryContext(b.ctx, "SELECT 1")); err != nil {
					return err
				}
			}
			err := b.reportResources(s, fmt.Sprint("1,000 connections, round ", round))
			for _, c := range all {
				err = errors.Join(err, c.Close())
			}
			if err != nil {
				return err
			}
			time.Sleep(time.Second)
		}
		return b.reportResources(s, "those connections closed")
	})
}

// tables compares a database of 10,000 tables with one of 1,000.
func (b *bench) tables() error {
	return b.growthStep("tables", func(s *system) error {
		made := 0
		create := func() error {
			made++
			return s.exec(b.ctx, fmt.Sprintf("CREATE TABLE t%d (id INT PRIMARY KEY, k INT, name TEXT, KEY (k))", made), fmt.Sprintf("INSERT INTO t%d VALUES (1, 1, 'a')", made))
		}
		const few = "among 1,000"
		queries := []string{
			"", "SHOW TABLES", "SHOW TABLE STATUS", "SELECT * FROM information_schema.tables", "SELECT * FROM information_schema.columns",
			"SELECT * FROM information_schema.columns WHERE table_schema = 'bench' AND table_name = 't7'",
			"SELECT * FROM information_schema.statistics", "SELECT * FROM information_schema.key_column_usage",
		}
		times := make([]figures, len(queries))
		for _, size := range []int{1000, 10_000} {
			for made < size {
				if err := create(); err != nil {
					return err
				}
			}
			for i, query := range queries {
				work := func() error { return s.exec(b.ctx, query) }
				if query == "" {
					work = create
				}
				took, err := median(work)
				if err != nil {
					return err
				}
				times[i] = figures{ebb: took, few: times[i][ebb]}
			}
		}
		for i, query := range queries {
			b.report.add("10,000 tables: "+cmp.Or(query, "create and fill one more"), seconds, times[i], goal{against: few})
		}
		return errors.Join(b.reportResources(s, "10,000 tables"), b.reportRestart(s, "10,000 tables"))
	})
}

// commits updates the rows of one small table, a commit each, and reports after each quarter.
func (b *bench) commits() error {
	const clients, quarters = 64, 4
	return b.growthStep("commits", func(s *system) error {
		s.db.SetMaxIdleConns(clients)
		if err := s.exec(b.ctx, "CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES "+numbered("(#, 0)", ",", clients)); err != nil {
			return err
		}
		each := b.Commits / quarters / clients
		for quarter := 1; quarter <= quarters; quarter++ {
			took, err := timed(func() error {
				var running sync.WaitGroup
				errs := make([]error, clients)
				for i := range errs {
					running.Go(func() {
						errs[i] = s.exec(b.ctx, slices.Repeat([]string{fmt.Sprint("UPDATE t SET n = n + 1 WHERE id = ", 3*i)}, each)...)
					})
				}
				running.Wait()
				return errors.Join(errs...)
			})
			when := fmt.Sprint(quarter*each*clients, " commits to one table")
			b.report.add(when+": the latest quarter", perSecond, figures{ebb: float64(each*clients) / took})
			if err := errors.Join(err, b.reportResources(s, when)); err != nil {
				return err
			}
		}
		for _, query := range []string{"SELECT SUM(n) FROM t", "SELECT SUM(n) FROM t@v1000", "DESCRIBE HISTORY t LIMIT 10"} {
			o, err := b.ask(s, query)
			if err != nil {
				return err
			}
			b.report.add("after those commits: "+query, seconds, figures{ebb: o.seconds})
		}
		if err := b.reportRestart(s, "after those commits"); err != nil {
			return err
		}
		sum, err := s.query(b.ctx, "SELECT SUM(n) FROM t")
		return cmp.Or(err, agree(sum, rows{{fmt.Sprint(quarters * each * clients)}}))
	})
}
