package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// policyUntil is a policy under which the events up to some days into their two years have expired.
func policyUntil(table string, days int) string {
	age := time.Since(time.Date(2024, 1, 1+days, 0, 0, 0, 0, time.UTC)) / (24 * time.Hour)
	return fmt.Sprintf("ALTER TABLE %s DELETE ROWS %d DAYS AFTER created_at", table, age)
}

// expiry has a policy delete the first year, beside a DELETE.
func (b *bench) expiry() error {
	for _, order := range []string{"ordered", "random"} {
		systems, table, d := b.only(mariadb), "expiring_"+order, b.dice(5)
		_, err := b.fill(systems, events.named(table), func(emit func(...any)) {
			for id := 1; id <= b.Rows; id++ {
				place := id
				if order == "random" {
					place = d.between(1, b.Rows)
				}
				emit(append([]any{id}, d.event(place, b.Rows)[1:]...)...)
			}
		})
		if err := errors.Join(err, b.ebb.exec(b.ctx, "ALTER TABLE "+table+" DISABLE PREDICTIVE OPTIMIZATION", policyUntil(table, 366))); err != nil {
			return err
		}
		f, err := once(systems, func(s *system) error {
			if s == b.ebb {
				return s.exec(b.ctx, "ALTER TABLE "+table+" ENABLE PREDICTIVE OPTIMIZATION", "CALL run_maintenance('"+table+"')")
			}
			return s.exec(b.ctx, "DELETE FROM "+table+" WHERE created_at < '2025-01-01'")
		})
		if err != nil {
			return err
		}
		b.report.add("expiry of half the rows, "+order+" dates", seconds, f, goal{mariadb, 50})
		// The policy's edge moves through that day with the clock.
		if err := errors.Join(b.check(systems, totals(table+" WHERE DATE(created_at) <> '2025-01-01'")), b.ebb.exec(b.ctx, "DROP TABLE "+table)); err != nil {
			return err
		}
	}
	return nil
}

// latency compares a steady load's 99th percentile with and without expiry and erasure on its table.
func (b *bench) latency() error {
	const table, span, steps = "lasting", 20 * time.Second, 4
	_, err := b.fillEvents(b.only(), table, b.Rows)
	if err := errors.Join(err, b.ebb.exec(b.ctx, "ALTER TABLE "+table+" SET TBLPROPERTIES ('delta.deletedFileRetentionDuration' = 'interval 1 second')")); err != nil {
		return err
	}
	quiet, err := b.percentile(table, func() error { time.Sleep(span); return nil })
	if err != nil {
		return err
	}
	busy, err := b.percentile(table, func() (err error) {
		for step, ticks := 1, time.Tick(span/steps); step <= steps && err == nil; step++ {
			err = b.ebb.exec(b.ctx, policyUntil(table, 366*step/steps), "CALL run_maintenance('"+table+"')")
			<-ticks
		}
		return err
	})
	b.report.add("p99 of 1,000 updates a second, while half the table expires and is erased", seconds, figures{ebb: busy, "without": quiet}, within("without", 1.5))
	return errors.Join(err, b.ebb.exec(b.ctx, "DROP TABLE "+table))
}

// percentile updates rows of the second year while work runs.
func (b *bench) percentile(table string, work func() error) (float64, error) {
	const clients, interval = 4, 4 * time.Millisecond
	var stop atomic.Bool
	var running sync.WaitGroup
	times, errs := make([][]float64, clients), make([]error, clients)
	for i := range clients {
		running.Go(func() {
			for d, ticks := b.dice(uint64(200+i)), time.Tick(interval); !stop.Load() && errs[i] == nil; <-ticks {
				var took float64
				took, errs[i] = timed(func() error {
					return b.ebb.exec(b.ctx, fmt.Sprintf("UPDATE %s SET quantity = quantity + 1 WHERE id = %d", table, d.between(b.Rows*3/5, b.Rows)))
				})
				times[i] = append(times[i], took)
			}
		})
	}
	err := work()
	stop.Store(true)
	running.Wait()
	all := slices.Sorted(slices.Values(slices.Concat(times...)))
	return all[len(all)*99/100], errors.Join(append(errs, err)...)
}

// idle measures a server of its own, after each table has had its first visit.
func (b *bench) idle() error {
	const tables, settling, span = 10_000, 20 * time.Second, 30 * time.Second
	s := &system{name: ebb, dir: filepath.Join(b.dir, "idle")}
	if err := b.startEbb(s, "1GiB"); err != nil {
		return err
	}
	defer s.stop()
	for i := range tables {
		if err := s.exec(b.ctx, fmt.Sprintf("CREATE TABLE t%d DELETE ROWS 30 DAYS AFTER at AS SELECT NOW() AS at", i)); err != nil {
			return err
		}
	}
	time.Sleep(settling)
	before, beforeErr := s.processorTime()
	time.Sleep(span)
	after, err := s.processorTime()
	b.report.add("10,000 idle tables with policies", shareOfCore, figures{ebb: (after - before) / span.Seconds(), "1%": 0.01}, goal{"1%", 1})
	return errors.Join(beforeErr, err)
}

// processorTime returns the seconds that the process has run, as Linux counts them.
func (s *system) processorTime() (float64, error) {
	const userField, ticksPerSecond = 13, 100
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.process.Process.Pid))
	if err != nil {
		return 0, err
	}
	fields := strings.Fields(string(stat))
	user, userErr := strconv.ParseFloat(fields[userField], 64)
	kernel, err := strconv.ParseFloat(fields[userField+1], 64)
	return (user + kernel) / ticksPerSecond, errors.Join(userErr, err)
}
