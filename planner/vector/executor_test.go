package vector_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

var (
	seed   = flag.Uint64("seed", 1, "of the generated rows and queries")
	effort = flag.Int("effort", 1, "multiplies the number of generated queries")
)

// paths is a connection with the executor off, and one with it on for tables of any size.
type paths struct {
	server            *servertest.Server
	general, columnar *servertest.Conn
}

func start(t *testing.T) paths {
	t.Helper()
	server := servertest.Start(t, servertest.Options{})
	p := paths{server, server.Connect("root", "test"), server.Connect("root", "test")}
	p.general.Run("SET ebb_columnar = OFF, ebb_plan_cache = OFF")
	p.columnar.Run("SET ebb_columnar_min_rows = 0")
	return p
}

func (p paths) both(statements ...string) {
	p.general.Run(statements...)
	p.columnar.Run(statements...)
}

// load leaves rows in files and in memory, with deletions, and a past at @before.
func (p paths) load(t *testing.T, g generator, rows int) {
	t.Helper()
	p.general.Run(append(schema, g.dimensions()...)...)
	for from := 0; from < rows; from += 500 {
		p.general.Run(g.insert("f", from, from+500, g.fact))
	}
	for _, table := range p.server.Store().Tables() {
		require.NoError(t, table.Seal())
	}
	p.both("SET @before = NOW(6)")
	p.general.Run("DELETE FROM f WHERE id % 11 = 0", "UPDATE f SET s = 'Fig', d = d + 1 WHERE id % 13 = 0", g.insert("f", rows, rows+100, g.fact))
}

// Of texts that compare equal, a group or a MIN may show any.
var spellings = strings.NewReplacer("À", "A", "Ë", "E")

func (p paths) compare(t *testing.T, query string) bool {
	t.Helper()
	want, wantErr := p.general.Try(query)
	got, gotErr := p.columnar.Try(query)
	fold := func(table servertest.Table) string {
		return spellings.Replace(strings.ToUpper(strings.Join(table.Lines(), "\n")))
	}
	// A row that a filter or LIMIT drops may fail on one path and never be evaluated on the other.
	if gotErr == nil && servertest.ErrorNumber(wantErr) == 1690 {
		return true
	}
	return assert.Equal(t, servertest.ErrorNumber(wantErr), servertest.ErrorNumber(gotErr), "%s\n%v\n%v", query, wantErr, gotErr) &&
		assert.Equal(t, want.Columns, got.Columns, query) && assert.Equal(t, fold(want), fold(got), query)
}

func TestGivesTheGeneralPathsAnswers(t *testing.T) {
	// The larger table has enough batches for several workers.
	for name, size := range map[string]struct{ rows, queries int }{"small": {500, 600}, "large": {36_000, 40}} {
		t.Run(name, func(t *testing.T) {
			g, p := generator{rand.New(rand.NewPCG(*seed, uint64(size.rows)))}, start(t)
			p.load(t, g, size.rows)
			queries, columnar, failures := size.queries**effort, 0, 0
			for i := 0; i < queries && failures < 20; i++ {
				if i == queries/2 {
					p.both("SET time_zone = '+05:30'", "SET @before = CONVERT_TZ(@before, '+00:00', '+05:30')")
				}
				query := g.expand("{query}", 0)
				if !p.compare(t, query) {
					failures++
				}
				if p.columnar.Rows("SELECT @@ebb_last_path")[0] == "columnar" {
					columnar++
				}
			}
			assert.Greater(t, columnar, queries*8/10, "queries that ran on the executor, with seed %d", *seed)
		})
	}
}

// numbers makes a table of that many rows, which must be a power of two.
func numbers(c *servertest.Conn, rows int) {
	c.Run("CREATE TABLE t (id INT PRIMARY KEY, k INT, s VARCHAR(40), KEY (k))", "INSERT INTO t VALUES (0, 0, MD5(0))")
	for n := 1; n < rows; n *= 2 {
		c.Run(fmt.Sprintf("INSERT INTO t SELECT id + %d, (id + %[1]d) DIV 4, MD5(id + %[1]d) FROM t", n))
	}
}

func TestTakesWideReadsAndLeavesNarrowOnes(t *testing.T) {
	c := servertest.Start(t, servertest.Options{}).Connect("root", "test")
	numbers(c, 4096)
	c.Run("SET @now = NOW(6), ebb_plan_cache = OFF")
	for query, columnar := range map[string]bool{
		"SELECT k, SUM(id) FROM t GROUP BY k":                            true,
		"SELECT k, SUM(id) FROM t FOR SYSTEM_TIME AS OF @now GROUP BY k": true,
		"SELECT COUNT(*) FROM t WHERE k > 10 AND SOUNDEX(s) = 'A000'":    true,
		"SELECT COUNT(*) FROM t a JOIN t b ON a.k = b.id":                true,
		"SELECT * FROM t ORDER BY s LIMIT 3":                             true,
		"SELECT SUM(id) FROM t WHERE k BETWEEN 10 AND 20":                false,
		"SELECT * FROM t a JOIN t b ON a.k = b.id WHERE a.id = 7":        false,
		"SELECT * FROM t ORDER BY id DESC LIMIT 3":                       false,
		"SELECT * FROM t WHERE id > 9 ORDER BY id LIMIT 3":               false,
		"SELECT SUM(id) FROM t FOR UPDATE":                               false,
	} {
		assert.Equal(t, columnar, c.Rows("EXPLAIN PLAN " + query)[0] == "Columnar", query)
		c.Run(query)
		assert.Equal(t, columnar, c.Rows("SELECT @@ebb_last_path")[0] == "columnar", query)
	}
}

func TestStaysWithinItsMemory(t *testing.T) {
	c := servertest.Start(t, servertest.Options{Memory: 16 << 20}).Connect("root", "test")
	numbers(c, 1<<17)
	assert.Equal(t, 1038, c.Fails("SELECT s, COUNT(*) FROM t GROUP BY s"))
	// What the failed query held is free again.
	assert.Len(t, c.Rows("SELECT s FROM t ORDER BY s LIMIT 5"), 5)
	assert.Len(t, c.Rows("SELECT * FROM t WHERE s <> ''"), 1<<17, "a result that needs no memory on the general path")
}

func TestCanBeKilled(t *testing.T) {
	p := start(t)
	numbers(p.general, 1<<16)
	id, ended := p.columnar.Rows("SELECT CONNECTION_ID()")[0], make(chan int)
	go func() { ended <- p.columnar.Fails("SELECT COUNT(*) FROM t a, t b, t c WHERE a.id + b.id < c.id") }()
	for {
		select {
		case number := <-ended:
			assert.Equal(t, 1317, number)
			return
		case <-time.After(20 * time.Millisecond):
			p.general.Run("KILL QUERY " + id)
		}
	}
}
