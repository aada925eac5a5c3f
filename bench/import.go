package main

import (
	"errors"
	"os"
	"os/exec"
	"strings"

	driver "github.com/go-sql-driver/mysql"
)

// importing times sqlserver import beside LOAD DATA of the same file, by the clock and by processor time.
func (b *bench) importing() error {
	const loadData = "Ebb's LOAD DATA"
	d := b.dice(1)
	path, err := b.writeFile("import", func(emit func(...any)) {
		var names []any
		for name := range strings.FieldsSeq("id customer_id product_id region status quantity amount created_at note") {
			names = append(names, name)
		}
		emit(names...)
		for id := 1; id <= b.Rows; id++ {
			emit(d.event(id, b.Rows)...)
		}
	})
	if err != nil {
		return err
	}
	driver.RegisterLocalFile(path)
	wall, processor := figures{}, figures{}
	for _, s := range b.only(mariadb) {
		if err := s.create(b.ctx, events.named("loaded")); err != nil {
			return err
		}
		wall[s.name], processor[s.name], err = s.cost(func() error {
			return s.exec(b.ctx, "LOAD DATA LOCAL INFILE '"+strings.ReplaceAll(path, "'", "''")+"' INTO TABLE loaded IGNORE 1 LINES")
		})
		if err != nil {
			return err
		}
	}
	wall[loadData], processor[loadData] = wall[ebb], processor[ebb]
	if err := b.ebb.create(b.ctx, events.named("imported")); err != nil {
		return err
	}
	for _, way := range []struct{ work, table string }{{"sqlserver import, into that table", "imported"}, {"sqlserver import, into a new table", "inferred"}} {
		client := exec.CommandContext(b.ctx, b.Sqlserver, "import", path, "--data-dir", b.ebb.dir, "--table", "bench."+way.table)
		client.Stderr = os.Stderr
		if wall[ebb], processor[ebb], err = b.ebb.cost(client.Run); err != nil {
			return err
		}
		processor[ebb] += (client.ProcessState.UserTime() + client.ProcessState.SystemTime()).Seconds()
		b.report.add(way.work, seconds, wall, within(loadData, 1.1), goal{mariadb, 3})
		b.report.add("… its processor time, with the client's", seconds, processor, goal{against: loadData}, goal{against: mariadb})
		ours, err := b.ebb.query(b.ctx, totals(way.table)(b.ebb))
		theirs, otherErr := b.ebb.query(b.ctx, totals("loaded")(b.ebb))
		if err := errors.Join(err, otherErr, agree(ours, theirs), b.ebb.exec(b.ctx, "DROP TABLE "+way.table)); err != nil {
			return err
		}
	}
	return errors.Join(b.check(b.only(mariadb), totals("loaded")), os.Remove(path))
}

// cost returns how long work took, and how much processor time the server used meanwhile.
func (s *system) cost(work func() error) (wall, processor float64, err error) {
	before, beforeErr := s.processorTime()
	wall, err = timed(work)
	after, afterErr := s.processorTime()
	return wall, after - before, errors.Join(err, beforeErr, afterErr)
}
