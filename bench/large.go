package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"syscall"
)

// large runs a table and one ten times its size through a server with a small budget.
func (b *bench) large() error {
	const budget = 1 << 30
	s := &system{name: ebb, dir: filepath.Join(b.dir, "large")}
	if err := b.startEbb(s, "1GiB"); err != nil {
		return err
	}
	refused := map[string]bool{}
	large, err := b.loadAndAsk(s, "large", b.LargeRows, refused)
	small, smallErr := b.loadAndAsk(s, "small", b.LargeRows/10, refused)
	if s.stop(); smallErr != nil {
		return smallErr
	} else if err != nil {
		return err
	}
	work := fmt.Sprintf("%d rows in 1 GiB: ", b.LargeRows)
	for _, name := range slices.Sorted(maps.Keys(refused)) {
		b.report.add(work+name+" is refused for want of memory: SHORT", seconds, figures{})
	}
	const linear = "ten times a tenth of the rows"
	for i, step := range []string{"load", "dashboards without joins, geometric mean"} {
		b.report.add(work+step, seconds, figures{ebb: large[i], linear: 10 * small[i]}, goal{against: linear})
	}
	peak := float64(s.process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024
	b.report.add(work+"peak resident memory", bytes, figures{ebb: peak, "the budget": budget}, within("the budget", 1.25))
	took, err := timed(func() error { return b.startEbb(s, "1GiB") })
	if err != nil {
		return err
	}
	defer s.stop()
	b.report.add(work+"start", seconds, figures{ebb: took, "2 s": 2}, goal{"2 s", 1})
	count, err := s.query(b.ctx, "SELECT COUNT(*) FROM large")
	if err != nil {
		return err
	}
	return agree(count, rows{{fmt.Sprint(b.LargeRows)}})
}

// loadAndAsk leaves out the queries that are refused for want of memory, and adds to them.
func (b *bench) loadAndAsk(s *system, table string, n int, refused map[string]bool) (times [2]float64, _ error) {
	loaded, err := b.fillEvents([]*system{s}, table, n)
	if err != nil {
		return times, err
	}
	var all []figures
	for _, query := range dashboards {
		if query.joins() || refused[query.name] {
			continue
		}
		o, err := b.ask(s, query.on(table))
		if errorNumber(err) == outOfMemory {
			refused[query.name] = true
			continue
		} else if err != nil {
			return times, err
		}
		all = append(all, figures{ebb: o.seconds})
	}
	return [2]float64{loaded[ebb], geometricMean(all)[ebb]}, nil
}
