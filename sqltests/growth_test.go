package sqltests

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ebbdb/ebb/server/servertest"
)

// These are the benchmark's sections "tables" and "commits" at a small size. They count what is allocated and kept, and time nothing.

func allocations(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestManyTablesCostOneTableNothing(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	c, made := s.Connect("root", "test"), 0
	create := func(n int) {
		for range n {
			made++
			c.Run(fmt.Sprintf("CREATE TABLE t%d (id INT PRIMARY KEY, k INT, KEY (k))", made))
		}
	}
	// The least of several tries leaves out the background's work.
	costs := func() (least []uint64) {
		for _, work := range []func(){
			func() { create(1) },
			func() { c.Run("ALTER TABLE t1 ADD COLUMN c INT", "ALTER TABLE t1 DROP COLUMN c") },
			func() { c.Run("CREATE TABLE x (id INT)", "RENAME TABLE x TO y", "DROP TABLE y") },
			func() { c.Run("SHOW CREATE TABLE t2", "DESCRIBE t2", "SELECT * FROM t2 a JOIN t3 b USING (id)") },
			func() {
				assert.Len(t, c.Rows("SELECT * FROM information_schema.columns WHERE table_schema = 'test' AND table_name = 't2'"), 2)
				assert.Len(t, c.Rows("SELECT * FROM information_schema.statistics WHERE table_name = ?", "t2"), 2)
			},
		} {
			least = append(least, min(allocations(work), allocations(work), allocations(work)))
		}
		return least
	}
	create(50)
	few, goroutines := costs(), runtime.NumGoroutine()
	create(1500)
	for i, many := range costs() {
		assert.Less(t, many, 2*few[i], "work %d", i)
	}
	assert.Less(t, runtime.NumGoroutine(), goroutines+10)
	s.Restart()
	c = s.Connect("root", "test")
	assert.Len(t, c.Rows("SHOW TABLES"), made)
	c.Run("CREATE VIEW v AS SELECT 1", "CREATE DATABASE other", "CREATE TABLE other.t1 (a INT DEFAULT 7)")
	assert.Equal(t, []string{"other | 1 | 1 | 7", fmt.Sprintf("test | %d | %d | NULL", 2*made+1, made+1)}, c.Rows(`SELECT table_schema, COUNT(*),
		COUNT(DISTINCT table_name), MAX(column_default) FROM information_schema.columns WHERE table_schema IN ('test', 'other') GROUP BY 1 ORDER BY 1`))
}

func TestManyCommitsKeepMemoryLevel(t *testing.T) {
	c := servertest.Start(t, servertest.Options{Memory: 32 << 20, OnDisk: true}).Connect("root", "test")
	c.Run("CREATE TABLE t (id INT PRIMARY KEY, n INT, note TEXT)", "INSERT INTO t VALUES (1, 0, REPEAT('x', 60000))")
	heapAfter := func(commits int) uint64 {
		for range commits {
			c.Run("UPDATE t SET n = n + 1 WHERE id = 1")
		}
		c.Run("OPTIMIZE t")
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	early, goroutines := heapAfter(800), runtime.NumGoroutine()
	assert.Less(t, heapAfter(1200), early+24<<20, "the versions have 72 MB")
	assert.Less(t, runtime.NumGoroutine(), goroutines+10)
	assert.Equal(t, []string{"2000 | 99"}, c.Rows("SELECT n, (SELECT n FROM t@v100) FROM t"))
}
