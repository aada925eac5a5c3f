package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	readers = 4
	writers = 16
)

// load is a statement that clients repeat, each time with new arguments.
type load struct {
	clients  int
	text     string
	prepared bool
	args     func(dice) []any
}

// spell writes arguments into a statement. They are all generated, and need no escaping.
func spell(text string, args []any) string {
	var out strings.Builder
	for _, arg := range args {
		var before string
		before, text, _ = strings.Cut(text, "?")
		if _, quoted := arg.(string); quoted {
			_, _ = fmt.Fprintf(&out, "%s'%s'", before, arg)
		} else {
			_, _ = fmt.Fprint(&out, before, arg)
		}
	}
	return out.String() + text
}

// throughput returns statements a second, and how many there were. The first fifth of the time is a warm-up.
func (b *bench) throughput(s *system, l load) (rate float64, total int64, err error) {
	var done atomic.Int64
	var stop atomic.Bool
	var wg sync.WaitGroup
	errs := make([]error, l.clients)
	for i := range errs {
		wg.Go(func() { errs[i] = b.repeat(s, l, b.dice(uint64(100+i)), &done, &stop) })
	}
	time.Sleep(b.Duration / 4)
	warm, start := done.Load(), time.Now()
	time.Sleep(b.Duration)
	rate = float64(done.Load()-warm) / time.Since(start).Seconds()
	stop.Store(true)
	wg.Wait()
	return rate, done.Load(), errors.Join(errs...)
}

func (b *bench) repeat(s *system, l load, d dice, done *atomic.Int64, stop *atomic.Bool) error {
	// Watching a context costs the client two goroutine switches for each statement.
	ctx := context.WithoutCancel(b.ctx)
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	run := func(args []any) (*sql.Rows, error) { return conn.QueryContext(ctx, spell(l.text, args)) }
	if l.prepared {
		statement, err := conn.PrepareContext(ctx, l.text)
		if err != nil {
			return err
		}
		defer func() { _ = statement.Close() }()
		run = func(args []any) (*sql.Rows, error) { return statement.QueryContext(ctx, args...) }
	}
	for !stop.Load() {
		result, err := run(l.args(d))
		if err != nil {
			return fmt.Errorf("%s: %s: %w", s.name, l.text, err)
		}
		for result.Next() {
		}
		if err := errors.Join(result.Err(), result.Close()); err != nil {
			return err
		}
		done.Add(1)
	}
	return nil
}

func (b *bench) reads() error {
	if err := b.needEvents(); err != nil {
		return err
	}
	return b.readsOf("present", b.only(mariadb, mysql), always(""))
}

func (b *bench) readsOf(when string, systems []*system, clause func(*system) string) (err error) {
	for _, read := range []struct {
		name, text string
		keys       int
	}{
		{"key", "SELECT id, customer_id, status, amount, created_at, note FROM events%s WHERE id = ?", b.Rows},
		{"index", "SELECT id, amount, created_at FROM events%s WHERE customer_id = ? ORDER BY id", max(b.Rows/eventsPerCustomer, 1)},
	} {
		args := func(d dice) []any { return []any{d.between(1, read.keys)} }
		for d, i := b.dice(3), 0; i < 20; i++ {
			key := args(d)
			if err := b.check(systems, func(s *system) string { return spell(fmt.Sprintf(read.text, clause(s)), key) }); err != nil {
				return err
			}
		}
		for _, protocol := range []string{"text", "prepared"} {
			f := figures{}
			for _, s := range systems {
				l := load{readers, fmt.Sprintf(read.text, clause(s)), protocol == "prepared", args}
				if f[s.name], _, err = b.throughput(s, l); err != nil {
					return err
				}
			}
			b.report.add(fmt.Sprintf("read by %s, %s, %s", read.name, protocol, when), perSecond, f, goal{mariadb, 1.2})
		}
	}
	return nil
}

// writes has a table of its own, since each system gets through a different number of statements.
func (b *bench) writes() error {
	systems, n := b.only(mariadb, mysql), max(b.Rows/10, 1)
	if _, err := b.fillEvents(systems, "live", n); err != nil {
		return err
	}
	inserts, updates := figures{}, figures{}
	for _, s := range systems {
		before, err := s.query(b.ctx, "SELECT SUM(quantity) FROM live")
		if err != nil {
			return err
		}
		var updated, inserted int64
		var last atomic.Int64
		if updates[s.name], updated, err = b.throughput(s, load{
			writers, "UPDATE live SET quantity = quantity + 1 WHERE id = ?", false, func(d dice) []any { return []any{d.between(1, n)} },
		}); err != nil {
			return err
		}
		if inserts[s.name], inserted, err = b.throughput(s, load{
			writers, "INSERT INTO live VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", false, func(d dice) []any { return d.event(n+int(last.Add(1)), n) },
		}); err != nil {
			return err
		}
		got, err := s.query(b.ctx, fmt.Sprintf("SELECT COUNT(*) - %d, SUM(IF(id <= %[1]d, quantity, 0)) - %s FROM live", n, before[0][0]))
		if err != nil {
			return err
		}
		if err := agree(got, rows{{fmt.Sprint(inserted), fmt.Sprint(updated)}}); err != nil {
			return fmt.Errorf("%s lost a write: %w", s.name, err)
		}
	}
	b.report.add("single-row INSERT, 16 clients", perSecond, inserts, goal{mariadb, 1.2})
	b.report.add("single-row UPDATE, 16 clients", perSecond, updates, goal{mariadb, 1.2})
	return nil
}
