package main

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
)

// streams feeds a source at 50,000 rows a second, and watches for each commit's last row in a streaming table.
func (b *bench) streams() error {
	const perCommit, commits, interval = 1000, 500, 20 * time.Millisecond
	s, d := b.ebb, b.dice(6)
	err := errors.Join(s.create(b.ctx, events.named("source")), s.exec(b.ctx,
		"CREATE STREAMING TABLE streamed (id BIGINT PRIMARY KEY) AS SELECT id, UPPER(region) AS region, amount * quantity AS total, created_at FROM STREAM(source) WHERE quantity > 0"))
	if err != nil {
		return err
	}
	statements := make([]string, commits)
	for i := range statements {
		values := make([]string, perCommit)
		for j := range values {
			values[j] = spell("(?,?,?,?,?,?,?,?,?)", d.event(i*perCommit+j+1, commits*perCommit))
		}
		statements[i] = "INSERT INTO source VALUES " + strings.Join(values, ",")
	}
	acknowledged, start := make(chan time.Time, commits), time.Now()
	var writeErr error
	var rate float64
	go func() {
		defer close(acknowledged)
		for i := 0; i < commits && writeErr == nil; i++ {
			time.Sleep(time.Until(start.Add(time.Duration(i) * interval)))
			if writeErr = s.exec(b.ctx, statements[i]); writeErr == nil {
				acknowledged <- time.Now()
			}
		}
		rate = commits * perCommit / time.Since(start).Seconds()
	}()
	var worst time.Duration
	last := 0
	for at := range acknowledged {
		for last += perCommit; ; time.Sleep(interval / 2) {
			found, err := s.query(b.ctx, fmt.Sprint("SELECT id FROM streamed WHERE id = ", last))
			if err != nil || time.Since(at) > time.Minute {
				return errors.Join(err, errors.New("the rows did not arrive"))
			} else if len(found) > 0 {
				break
			}
		}
		worst = max(worst, time.Since(at))
	}
	b.report.add(fmt.Sprintf("streaming table, longest delay at %.0f rows a second", rate), seconds, figures{ebb: worst.Seconds(), "1 s": 1}, goal{"1 s", 1})
	count, err := s.query(b.ctx, "SELECT COUNT(*) FROM streamed")
	return errors.Join(writeErr, err, agree(count, rows{{fmt.Sprint(commits * perCommit)}}))
}

// filtered runs the dashboards as a user under a row access policy, and on a view that has the same filter.
func (b *bench) filtered() error {
	const filter = "region IN ('north', 'east', 'coast')"
	if err := b.needEvents(); err != nil {
		return err
	}
	user := &system{name: ebb, config: b.ebb.config.Clone()}
	user.config.User = "analyst"
	err := b.ebb.exec(b.ctx, "CREATE TABLE guarded CLONE events", "CREATE VIEW by_hand AS SELECT * FROM events WHERE "+filter,
		fmt.Sprintf("CREATE USER analyst IDENTIFIED BY '%s'", user.config.Passwd), "GRANT SELECT ON bench.* TO analyst",
		"CREATE ROW ACCESS POLICY regions ON guarded GRANT TO (analyst) FILTER USING ("+filter+")")
	if err != nil {
		return err
	}
	if user.db, err = sql.Open("mysql", user.config.FormatDSN()); err != nil {
		return err
	}
	defer user.db.Close()
	var all []figures
	for _, query := range dashboards {
		guarded, guardedErr := b.ask(user, query.on("guarded"))
		byHand, err := b.ask(user, query.on("by_hand"))
		if err := errors.Join(guardedErr, err, agree(guarded.answer, byHand.answer)); err != nil {
			return err
		}
		all = append(all, figures{ebb: guarded.seconds, "the filter by hand": byHand.seconds})
	}
	b.report.add("dashboards under a row access policy, geometric mean", seconds, geometricMean(all), within("the filter by hand", 1.3))
	return nil
}
