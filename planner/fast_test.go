package planner_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

// twins are two servers that are told the same, one of them with every fast path off.
type twins struct {
	t          *testing.T
	slow, fast *servertest.Conn
	paths      map[string]int
}

func startTwins(t *testing.T) *twins {
	t.Helper()
	connect := func() *servertest.Conn { return servertest.Start(t, servertest.Options{}).Connect("root", "test") }
	tw := &twins{t, connect(), connect(), map[string]int{}}
	tw.slow.Run("SET ebb_plan_cache = OFF, ebb_bulk = OFF, ebb_columnar = OFF")
	tw.run("SET ebb_columnar_min_rows = 100")
	return tw
}

func lastPath(c *servertest.Conn) string { return c.Rows("SELECT @@ebb_last_path")[0] }

// run compares all that a client can see of a statement, and returns the path that it took.
func (tw *twins) run(statement string, args ...any) (path string) {
	var seen [2]string
	for i, c := range []*servertest.Conn{tw.slow, tw.fast} {
		var outcome any
		var err error
		if strings.HasPrefix(statement, "SELECT") {
			outcome, err = c.Try(statement, args...)
		} else if result, failure := c.ExecContext(tw.t.Context(), statement, args...); failure != nil {
			err = failure
		} else {
			affected, _ := result.RowsAffected()
			outcome = affected
		}
		after := strings.Split(c.Rows("SELECT @@ebb_last_path, LAST_INSERT_ID()")[0], " | ")
		if path = after[0]; err != nil {
			after[1] = ""
		}
		seen[i] = fmt.Sprint(outcome, " error ", servertest.ErrorNumber(err), " id ", after[1])
	}
	require.Equal(tw.t, seen[0], seen[1], "%.300s %v on path %s", statement, args, path)
	tw.paths[path]++
	return path
}

var hostileValues = map[string][]any{
	"n": {0, 1, 2, 3, 5, 8, 13, 21, -1, -128, 127, 128, int64(1) << 40, "7", "7x", " 7", 1.5, 2.0, nil},
	"d": {0, 1, "1.5", "1.50", "1.505", "-0.25", 2.25, "9999.99", "10000", nil},
	"s": {"a", "A", "á", "b", "b ", "", "it's", `back\slash`, "NULL", "toolongtofit", "日本語", 5, nil},
	"t": {"2024-02-29", "2023-02-29", "2024-02-29 10:00:00", "2024-02-29 10:00:00.5", "2024-3-1", "2024-03-01 00:00:00", 20240301, nil},
	"e": {"x", "y", "Y", "w", 1, nil},
}

// fill replaces each {kind} with a value: in the text, or as an argument.
func fill(r *rand.Rand, pattern string, prepared bool) (statement string, args []any) {
	for {
		before, rest, found := strings.Cut(pattern, "{")
		if statement += before; !found {
			return statement, args
		}
		var kind string
		kind, pattern, _ = strings.Cut(rest, "}")
		var value any = r.IntN(60)
		if from := hostileValues[kind]; from != nil {
			// The ordinary values come first.
			if value = from[r.IntN(3)]; r.IntN(4) == 0 {
				value = from[r.IntN(len(from))]
			}
		}
		text, quoted := value.(string)
		switch {
		case prepared:
			statement, args = statement+"?", append(args, value)
		case value == nil:
			statement += "NULL"
		case quoted && kind != "d":
			statement += "'" + strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(text) + "'"
		default:
			statement += fmt.Sprint(value)
		}
	}
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func TestPlanCacheGivesTheGeneralPathsAnswers(t *testing.T) {
	tw, r := startTwins(t), rand.New(rand.NewPCG(1, 2))
	tw.run(`CREATE TABLE t (id INT PRIMARY KEY, n TINYINT, d DECIMAL(6,2) NOT NULL DEFAULT 1, s VARCHAR(10), c CHAR(4),
		at DATETIME, day DATE, e ENUM('x','y'), KEY (n, s), KEY (at), CHECK (n <> 13))`)
	tw.run("CREATE TABLE auto (id INT AUTO_INCREMENT PRIMARY KEY, s VARCHAR(10) UNIQUE, t INT, FOREIGN KEY (t) REFERENCES t (id) ON DELETE CASCADE)")
	patterns := []string{
		"INSERT INTO t VALUES ({id}, {n}, {d}, {s}, {s}, {t}, {t}, {e})",
		"INSERT INTO t (s, id, n) VALUES ({s}, {id}, {n}), ({s},{id},{n})",
		"INSERT INTO t (id, d, n) VALUES ({id}, DEFAULT, {n})",
		"INSERT INTO auto (s, t) VALUES ({s}, {id})",
		"INSERT INTO auto VALUES (NULL, NULL, {id})",
		"UPDATE t SET n = n + {n}, d = d - {d} WHERE id = {id}",
		"UPDATE t SET s = {s}, c = s, at = {t} WHERE n = {n} AND id > {id}",
		"UPDATE t SET id = {id}, e = {e}, day = NULL WHERE id = {id}",
		"DELETE FROM t WHERE id = {id} AND s <> {s}",
		"DELETE FROM auto WHERE s = {s}",
		"SELECT * FROM t WHERE id = {id}",
		"SELECT s AS x, T.ID FROM t WHERE n = {n} AND s = {s}",
		"SELECT id, d FROM t WHERE n = {n} AND s >= {s} ORDER BY s DESC, id DESC LIMIT 3",
		"SELECT id FROM t WHERE n IN ({n}, {n}) AND at IS NOT NULL ORDER BY id",
		"SELECT id FROM t WHERE n < {n} AND d > {d} AND e = {e} ORDER BY n, s, id LIMIT 1, 4",
		"SELECT id, at FROM t WHERE at <= {t} AND day = {t} ORDER BY id FOR UPDATE",
		"SELECT COUNT(*), SUM(d), MAX(n) + 1 FROM t WHERE id BETWEEN {id} AND {id}",
		"SELECT DISTINCT n FROM t WHERE id >= {id} AND c IS NULL ORDER BY n",
		"SELECT MAX(id) FROM t WHERE id < {id}",
		"SELECT s, at FROM t WHERE id > {id} ORDER BY s DESC, d, id LIMIT 2, 9",
		"SELECT * FROM auto",
		"BEGIN", "COMMIT",
	}
	const statements = 4000
	for range statements {
		statement, args := fill(r, patterns[r.IntN(len(patterns))], r.IntN(2) == 0)
		tw.run(statement, args...)
	}
	tw.run("SELECT * FROM t")
	assert.Greater(t, tw.paths["cache"], statements/3)
}

func TestPlanCacheNoticesChanges(t *testing.T) {
	server := servertest.Start(t, servertest.Options{})
	root := server.Connect("root", "test")
	root.Run("CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP)", "INSERT INTO t VALUES (1, '2030-01-01 00:00:00')",
		"CREATE USER ada", "GRANT ALL ON *.* TO ada", "CREATE DATABASE other", "CREATE TABLE other.t (id INT PRIMARY KEY)", "INSERT INTO other.t VALUES (1)")
	config := server.Config("ada", "test")
	config.Passwd = ""
	c := server.ConnectWith(config)
	const query = "SELECT * FROM t WHERE id = 1"
	expect := func(query string, want ...string) {
		t.Helper()
		require.Equal(t, want, c.Rows(query))
		require.Equal(t, want, c.Rows(query))
		require.Equal(t, "cache", lastPath(c))
	}
	expect(query, "1 | 2030-01-01 00:00:00")
	then := c.Rows("SELECT NOW(6)")[0]
	past := func(at string) string { return "SELECT * FROM t FOR SYSTEM_TIME AS OF '" + at + "' WHERE id = 1" }

	root.Run("ALTER TABLE t ADD n INT DEFAULT 7")
	expect(query, "1 | 2030-01-01 00:00:00 | 7")
	expect(past(then), "1 | 2030-01-01 00:00:00")
	expect(past(c.Rows("SELECT NOW(6)")[0]), "1 | 2030-01-01 00:00:00 | 7")
	expect(past(then), "1 | 2030-01-01 00:00:00")
	root.Run("CALL advance_clock('8 days')")
	assert.Equal(t, 50003, c.Fails(past(then)))

	c.Run("SET time_zone = '+01:00'")
	expect(query, "1 | 2030-01-01 01:00:00 | 7")
	c.Run("SET sql_select_limit = 0")
	assert.Empty(t, c.Rows("SELECT * FROM t WHERE id > 0 ORDER BY n"))
	c.Run("SET sql_select_limit = DEFAULT", "USE other")
	expect(query, "1")
	c.Run("CREATE TEMPORARY TABLE t (id INT PRIMARY KEY)")
	expect(query)
	c.Run("DROP TEMPORARY TABLE t", "INSERT INTO t VALUES (2)", "INSERT INTO t VALUES (3)")
	require.Equal(t, "cache", lastPath(c))
	root.Run("CREATE TRIGGER other.shift BEFORE INSERT ON other.t FOR EACH ROW SET NEW.id = NEW.id + 10")
	c.Run("INSERT INTO t VALUES (4)")
	expect("SELECT * FROM t", "1", "2", "3", "14")

	expect(query, "1")
	root.Run("REVOKE SELECT ON *.* FROM ada")
	assert.Equal(t, 1142, c.Fails(query))
}

func TestBulkPathsGiveTheGeneralPathsAnswers(t *testing.T) {
	tw := startTwins(t)
	const columns = "(id INT AUTO_INCREMENT PRIMARY KEY, n INT, d DECIMAL(8,2) NOT NULL, s VARCHAR(8), at DATETIME, x DOUBLE, e ENUM('x','y'), KEY (n))"
	for _, name := range []string{"t", "u"} {
		tw.run("CREATE TABLE " + name + columns)
	}
	tw.run("CREATE TABLE heap (id BIGINT, d DECIMAL(30,5), s TEXT)")
	var file strings.Builder
	for id := 1; id <= 9000; id++ {
		fmt.Fprintf(&file, "%d\t%s\t%d.5\tw%d\t2024-01-%02d 10:00:00\t%d.25\tx\n", id, []string{fmt.Sprint(id % 50), `\N`}[bit(id%7 == 0)], id, id%9, 1+id%28, id)
	}
	file.WriteString("5\t1\t1\tagain\t\\N\t0\ty\n9001\t1\t1.005\ttoo long a text\t2024-1-2\t1e3\tY\n9002\t2\n9003\t3\t3\tNULL\t\\N\t\\N\t\\N\n")
	mysql.RegisterReaderHandler("rows", func() io.Reader { return strings.NewReader(file.String()) })
	for _, step := range [][2]string{
		{"bulk", "LOAD DATA LOCAL INFILE 'Reader::rows' INTO TABLE t"},
		{"bulk", "UPDATE t SET d = d * 1.1, s = UPPER(s), x = x / 2 WHERE n % 3 = 0"},
		{"bulk", "UPDATE t SET n = n, at = at + INTERVAL (id % 2) DAY"},
		{"bulk", "UPDATE t SET e = 'y', n = NULL WHERE id > 8000"},
		{"general", "UPDATE t SET d = d * 100000"},
		{"general", "UPDATE t SET d = n"},
		{"general", "UPDATE t SET n = n + 1, x = n"},
		{"bulk", "INSERT INTO u SELECT * FROM t WHERE id % 2 = 0"},
		{"bulk", "INSERT INTO u SELECT * FROM t"},
		{"bulk", "INSERT INTO heap SELECT id, d, s FROM t WHERE n > 5"},
		{"bulk", "INSERT INTO heap SELECT n, SUM(d), MAX(s) FROM t GROUP BY n ORDER BY n"},
		{"bulk", "INSERT INTO t (d, s) SELECT d, s FROM t WHERE s <> 'w1'"},
		{"bulk", "DELETE FROM t WHERE s LIKE '%3' OR n = 7"},
		{"bulk", "DELETE FROM heap WHERE id % 3 = 1"},
		{"general", "CREATE TABLE child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES u (id) ON DELETE CASCADE)"},
		{"bulk", "INSERT INTO child SELECT id FROM u"},
		{"general", "DELETE FROM u WHERE d > 500"},
		{"general", "BEGIN"},
		{"bulk", "DELETE FROM t"},
		{"general", "ROLLBACK"},
	} {
		assert.Equal(t, step[0], tw.run(step[1]), step[1])
		for _, name := range []string{"t", "u", "heap"} {
			tw.run("SELECT * FROM " + name)
		}
	}
}

func TestMassChangeOfARangeWaitsForNoOtherRow(t *testing.T) {
	server := servertest.Start(t, servertest.Options{})
	holder, c := server.Connect("root", "test"), server.Connect("root", "test")
	c.Run("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "SET innodb_lock_wait_timeout = 1, cte_max_recursion_depth = 5000",
		"INSERT INTO t WITH RECURSIVE s (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 3000) SELECT i, 0 FROM s",
		"UPDATE t SET n = n + 1 WHERE id < 2000")
	require.Equal(t, "bulk", lastPath(c))
	holder.Run("BEGIN", "UPDATE t SET n = 5 WHERE id = 2500")
	c.Run("UPDATE t SET n = n + 1 WHERE id < 2000")
	assert.Equal(t, []string{"3998"}, c.Rows("SELECT SUM(n) FROM t"))
	assert.Equal(t, 1205, c.Fails("UPDATE t SET n = n + 1"))
}
