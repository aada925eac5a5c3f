package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	driver "github.com/go-sql-driver/mysql"
)

// numbered joins n texts, in which # counts up in threes.
func numbered(format, separator string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(format, "#", strconv.Itoa(3*i))
	}
	return strings.Join(parts, separator)
}

const outOfMemory = 1038

func errorNumber(err error) int {
	if failure, ok := errors.AsType[*driver.MySQLError](err); ok {
		return int(failure.Number)
	}
	return 0
}

// limits times statements at and beyond the limits, and then has several queries at once ask for more than the budget.
func (b *bench) limits() error {
	const budget, terms = 512 << 20, 100_000
	s := &system{name: ebb, dir: filepath.Join(b.dir, "limits")}
	if err := b.startEbb(s, "512MiB"); err != nil {
		return err
	}
	defer s.stop()
	err := s.exec(b.ctx, "CREATE TABLE t (id INT PRIMARY KEY, plain INT, name VARCHAR(20), n INT, KEY (name))",
		`INSERT INTO t WITH RECURSIVE c (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM c WHERE i < 999)
			SELECT id, id, CONCAT('n', id), 0 FROM (SELECT a.i * 1000 + b.i AS id FROM c a, c b WHERE a.i < 100) ids`)
	if err != nil {
		return err
	}
	ids, names := " IN ("+numbered("#", ",", terms)+")", " IN ("+numbered("'n#'", ",", terms)+")"
	for _, c := range []struct {
		name, text string
		refusal    int
	}{
		{"refuse a million NOTs", "SELECT " + strings.Repeat("NOT ", 1_000_000) + "1", 1436},
		{"refuse 100,000 OR terms", "SELECT * FROM t WHERE " + numbered("id = #", " OR ", terms), 1436},
		{"SELECT, IN of 100,000 primary keys", "SELECT COUNT(*) FROM t WHERE id" + ids, 0},
		{"SELECT, IN of 100,000 indexed texts", "SELECT COUNT(*) FROM t WHERE name" + names, 0},
		{"SELECT, IN of 100,000 on a plain column", "SELECT COUNT(*) FROM t WHERE plain" + ids, 0},
		{"UPDATE, IN of 100,000 primary keys", "UPDATE t SET n = n + 1 WHERE id" + ids, 0},
		{"UPDATE, IN of 100,000 on a plain column", "UPDATE t SET n = n + 1 WHERE plain" + ids, 0},
		{"DELETE, IN of 100,000 indexed texts", "DELETE FROM t WHERE name" + names, 0},
	} {
		took, err := timed(func() error { return s.exec(b.ctx, c.text) })
		if errorNumber(err) != c.refusal || err != nil && c.refusal == 0 {
			return errors.Join(fmt.Errorf("%s: the outcome is not error %d", c.name, c.refusal), err)
		}
		b.report.add(c.name, seconds, figures{ebb: took, "2 s": 2}, goal{"2 s", 1})
	}
	greedy := []string{
		"SELECT a.name, b.name FROM t a, t b ORDER BY 2, 1", "SELECT JSON_ARRAYAGG(a.name) FROM t a, t b",
		"SELECT COUNT(DISTINCT a.name, b.name) FROM t a, t b", "SELECT LAG(a.name) OVER () FROM t a, t b",
		"SELECT GROUP_CONCAT(a.n) FROM t a, t b GROUP BY a.id, b.id", "SELECT 'x' EXCEPT SELECT CONCAT(a.name, b.name) FROM t a, t b",
	}
	var running sync.WaitGroup
	errs := make([]error, len(greedy))
	for i, query := range greedy {
		running.Go(func() {
			if err := s.exec(b.ctx, query); errorNumber(err) != outOfMemory {
				errs[i] = errors.Join(fmt.Errorf("%s is not refused for want of memory", query), err)
			}
		})
	}
	running.Wait()
	use, err := s.resources()
	b.report.add("six queries that need too much, in 512 MiB: peak resident memory", bytes, figures{ebb: use.peak, "the budget": budget}, within("the budget", 1.25))
	return errors.Join(append(errs, err)...)
}

// resources is what a process holds, as Linux counts it.
type resources struct{ resident, peak, files float64 }

func (s *system) resources() (use resources, _ error) {
	dir := fmt.Sprint("/proc/", s.process.Process.Pid)
	status, err := os.ReadFile(dir + "/status")
	for name, figure := range map[string]*float64{"VmRSS:": &use.resident, "VmHWM:": &use.peak} {
		_, rest, _ := strings.Cut(string(status), name)
		_, scanErr := fmt.Sscan(rest, figure)
		*figure, err = *figure*1024, cmp.Or(err, scanErr)
	}
	files, listErr := os.ReadDir(dir + "/fd")
	use.files = float64(len(files))
	return use, errors.Join(err, listErr)
}
