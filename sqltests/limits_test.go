package sqltests

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

// series joins n texts, in which # is the number and ~ the one before.
func series(format, separator string, n int) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("#", strconv.Itoa(i+1), "~", strconv.Itoa(i)).Replace(format)
	}
	return strings.Join(parts, separator)
}

func nested(before, core, after string, n int) string {
	return strings.Repeat(before, n) + core + strings.Repeat(after, n)
}

// fillNumbers makes the table n, with the ids from 1 to count.
func fillNumbers(c *servertest.Conn, count int) {
	c.Run("CREATE TABLE n (id INT PRIMARY KEY, k INT, plain INT, s VARCHAR(20), d DECIMAL(9, 2), at DATETIME, KEY (k, plain), KEY (s), KEY (d), KEY (at))",
		fmt.Sprint("SET cte_max_recursion_depth = ", count),
		fmt.Sprintf(`INSERT INTO n WITH RECURSIVE c (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < %d)
			SELECT i, i, i, CONCAT('s', i), i + 0.5, CONCAT(2000 + i %% 5000, '-01-01') FROM c`, count),
		"SET cte_max_recursion_depth = DEFAULT")
}

func TestComplexStatementsAreRefused(t *testing.T) {
	c := servertest.Start(t, servertest.Options{Memory: 256 << 20}).Connect("root", "test")
	c.Run("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)",
		"CREATE VIEW a AS SELECT id FROM t", "CREATE VIEW b AS SELECT id FROM a", "CREATE OR REPLACE VIEW a AS SELECT id FROM b",
		"CREATE PROCEDURE again() BEGIN PREPARE s FROM 'CALL again()'; EXECUTE s; END",
		"CREATE FUNCTION f() RETURNS INT RETURN 1", "CREATE FUNCTION g() RETURNS INT RETURN f()",
		"DROP FUNCTION f", "CREATE FUNCTION f() RETURNS INT RETURN g()")
	for name, refused := range map[string]struct {
		number int
		text   string
	}{
		"NOT":         {1436, "SELECT " + nested("NOT ", "1", "", 1_000_000)},
		"OR":          {1436, "SELECT 1 FROM t WHERE " + series("id = #", " OR ", 100_000)},
		"AND":         {1436, "SELECT 1 FROM t WHERE " + series("id != #", " AND ", 3000)},
		"parentheses": {1436, "SELECT " + nested("(", "1", ")", 100_000)},
		"subqueries":  {1436, nested("SELECT (", "SELECT 1", ")", 1000)},
		"CASE":        {1436, "SELECT " + nested("CASE WHEN 1 THEN ", "1", " END", 1000)},
		"NULLIF":      {1436, "SELECT " + nested("NULLIF(", "1", ", 2)", 50)},
		"BETWEEN":     {1436, "SELECT " + nested("(", "1", " BETWEEN 0 AND 2)", 50)},
		"division":    {1436, "SELECT 1" + strings.Repeat(" DIV 1", 500)},
		"sum":         {1436, "SELECT 1" + strings.Repeat(" + 1", 5000)},
		"UNION":       {1436, series("SELECT #", " UNION ", 100_000)},
		"EXCEPT":      {1473, series("SELECT #", " EXCEPT ", 1000)},
		"PREPARE":     {1436, "PREPARE s FROM 'SELECT " + nested("NOT ", "1", "", 1000) + "'"},
		"tokens":      {3170, "SELECT 1 IN (1" + strings.Repeat(",1", 1_100_000) + ")"},
		"columns":     {1117, "SELECT " + series("#", ", ", 5000)},
		"wide table":  {1117, "CREATE TABLE wide (" + series("c# INT", ", ", 5000) + ")"},
		"join":        {1116, "SELECT 1 FROM " + series("t t#", ", ", 62)},
		"CTEs":        {1473, "WITH c0 AS (SELECT 1), " + series("c# AS (SELECT * FROM c~ UNION SELECT * FROM c~)", ", ", 40) + " SELECT * FROM c40"},
		"view cycle":  {1473, "SELECT * FROM a"},
		"procedures":  {1456, "CALL again()"},
		"functions":   {1424, "SELECT f()"},
		"recursion":   {3636, "WITH RECURSIVE c (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 1001) SELECT COUNT(*) FROM c"},
	} {
		assert.Equal(t, refused.number, c.Fails(refused.text), name)
	}
	c.Run("SELECT * FROM information_schema.views", "SELECT * FROM information_schema.columns")
}

func TestLargeStatementsWithinTheLimitsRun(t *testing.T) {
	c := servertest.Start(t, servertest.Options{}).Connect("root", "test")
	c.Run("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)")
	for _, run := range [][2]string{
		{"1", "SELECT id FROM t WHERE " + series("id = #", " OR ", 9000)},
		{"1", "SELECT id FROM t WHERE " + series("id != -#", " AND ", 300)},
		{"1", "SELECT id FROM t WHERE " + series("id BETWEEN 0 AND #", " AND ", 100)},
		{"1", "SELECT " + nested("CASE WHEN id THEN ", "1", " END", 150) + " FROM t"},
		{"300", "SELECT " + series("NULLIF(id, 0)", " + ", 300) + " FROM t"},
		{"1000 | 500500", "SELECT COUNT(*), SUM(i) FROM (" + series("SELECT # AS i", " UNION ALL ", 1000) + ") u"},
		{"100", series("SELECT # AS i", " UNION ", 100) + " ORDER BY i DESC LIMIT 1"},
		{"1", "SELECT COUNT(*) FROM t t0 " + series("JOIN t t# ON t#.id = t~.id", " ", 60)},
		{"1", "WITH c0 AS (SELECT 1), " + series("c# AS (SELECT * FROM c~)", ", ", 100) + " SELECT * FROM c100"},
		{"1000", "WITH RECURSIVE c (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 1000) SELECT COUNT(*) FROM c"},
		{"20000", "WITH RECURSIVE c (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 20000) SELECT COUNT(*) FROM c"},
	} {
		if run[0] == "20000" {
			c.Run("SET cte_max_recursion_depth = 20000")
		}
		table, err := c.Try(run[1])
		assert.NoError(t, err, "%.80s", run[1])
		assert.Equal(t, run[:1], table.Lines(), "%.80s", run[1])
	}
}

func TestLongInLists(t *testing.T) {
	c := servertest.Start(t, servertest.Options{}).Connect("root", "test")
	fillNumbers(c, 3000)
	// Each list has the multiples of ten.
	conditions := func(n int) []string {
		in := func(left, member string) string { return left + " IN (" + series(member, ",", n) + ")" }
		return []string{
			in("id", "#0"), in("plain", "#0"), in("s", "'S#0'"), in("k", "'#0'"), in("d", "#0.5"), in("(k, s)", "(#0,'S#0')"),
			in("k", "#0") + " AND " + in("plain", "#0"), "NOT " + in("id NOT", "#0"), "k IN (NULL," + series("#0", ",", n) + ")",
			"at IN ('2010-01-01'" + strings.Repeat(",'1999-01-01'", n) + ") OR " + in("id", "#0"),
		}
	}
	for _, where := range append(conditions(500), conditions(100_000)[:3]...) {
		c.Run("BEGIN")
		assert.Equal(t, []string{"300 | 451500"}, c.Rows("SELECT COUNT(*), SUM(id) FROM n WHERE "+where), "%.60s", where)
		c.Run("UPDATE n SET d = d + 0, at = NULL WHERE " + where)
		assert.Equal(t, []string{"300"}, c.Rows("SELECT COUNT(*) FROM n WHERE at IS NULL"), "%.60s", where)
		c.Rows("DELETE FROM n WHERE id > ? AND ("+where+")", 0)
		assert.Equal(t, []string{"2700 | 2700"}, c.Rows("SELECT COUNT(*), COUNT(at) FROM n"), "%.60s", where)
		c.Run("ROLLBACK")
	}
	args := make([]any, math.MaxUint16)
	for i := range args {
		args[i] = 10 * i
	}
	assert.Equal(t, []string{"300"}, c.Rows("SELECT COUNT(*) FROM n WHERE k IN ("+series("?", ",", len(args))+")", args...))
	pairs := " IN (" + series("(#,#)", ",", 50) + ")"
	assert.Equal(t, []string{"1 | 0 | NULL | 0"}, c.Rows("SELECT (7, 7)"+pairs+", (7, 8)"+pairs+", (NULL + id, 7)"+pairs+", (NULL + id, 51)"+pairs+" FROM n WHERE id = 1"))
}

func TestALongInListLocksOnlyItsRows(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	c, other := s.Connect("root", "test"), s.Connect("root", "test")
	fillNumbers(c, 5000)
	c.Run("BEGIN", "UPDATE n x SET d = 0 WHERE id IN ("+series("#0", ",", 400)+")")
	other.Run("SET innodb_lock_wait_timeout = 1", "UPDATE n SET d = 1 WHERE id = 55")
	assert.Equal(t, 3572, other.Fails("SELECT * FROM n WHERE id = 50 FOR UPDATE NOWAIT"))
}

func TestLargeAndDeepValuesAreRefused(t *testing.T) {
	c := servertest.Start(t, servertest.Options{}).Connect("root", "test")
	const lyingLine = "0102000000ffffffff" + "0000000000000000000000000000000000000000000000000000000000000000"
	c.Run("CREATE TABLE t (g GEOMETRY, j JSON)", "INSERT INTO t (g) VALUES (POINT(1, 1))", "SET @m = REPEAT('a', 1000000)",
		"CREATE PROCEDURE doubles() BEGIN DECLARE s LONGTEXT DEFAULT 'a'; LOOP SET s = CONCAT(s, s); END LOOP; END",
		"CREATE PROCEDURE wraps() BEGIN DECLARE j JSON DEFAULT '1'; LOOP SET j = JSON_ARRAY(j); END LOOP; END")
	for number, statements := range map[int][]string{
		1301: {
			"SELECT REPEAT('a', 1e11)", "SELECT SPACE(1e11)", "SELECT LPAD('a', 1e11, 'b')", "SELECT RPAD(x'00', 1e11, x'01')",
			"SELECT REPLACE(@m, 'a', @m)", "SELECT REGEXP_REPLACE(@m, '.+', REPEAT('$0', 1000))", "SELECT CAST('a' AS BINARY(4000000000))",
			"SELECT CONCAT_WS(@m, " + series("#", ",", 1000) + ")", "SELECT JSON_ARRAY(" + series("@m", ",", 1000) + ")",
			"SELECT 1 FROM t WHERE j = REPEAT('a', 1e11)", "CALL doubles()",
		},
		1118: {"SELECT " + series("@m", ",", 200)},
		3157: {"CALL wraps()", "INSERT INTO t (j) VALUES ('" + nested("[", "1", "]", 101) + "')"},
		3143: {"SELECT JSON_EXTRACT('1', CONCAT('$', REPEAT('[0]', 1e6)))"},
		3037: {
			"SELECT ST_GeomFromText('" + nested("GEOMETRYCOLLECTION(", "POINT(1 1)", ")", 10_000) + "')",
			"SELECT ST_GeomFromWKB(x'" + lyingLine + "')", "INSERT INTO t (g) VALUES (x'00000000" + lyingLine + "')",
			"UPDATE t SET g = x'00000000" + lyingLine + "'",
		},
		3700: {"SELECT 'a' REGEXP REPEAT('(', 1e6)"},
	} {
		for _, statement := range statements {
			assert.Equal(t, number, c.Fails(statement), "%.80s", statement)
		}
	}
	assert.Equal(t, 1301, c.Fails("SELECT JSON_PRETTY(CONCAT(REPEAT('[', 99), REPEAT('1,', 400000), '1', REPEAT(']', 99)))"))
	c.Run("INSERT INTO t (j) VALUES ('" + nested("[", "1", "]", 99) + "')")
	assert.Equal(t, []string{"60000000"}, c.Rows("SELECT LENGTH(REPEAT(@m, 60))"))
}

func TestQueriesStayWithinTheMemoryBudget(t *testing.T) {
	s := servertest.Start(t, servertest.Options{Memory: 32 << 20})
	c, other := s.Connect("root", "test"), s.Connect("root", "test")
	fillNumbers(c, 2000)
	const pairs, both = " FROM n a, n b", "CONCAT(a.s, b.s)"
	for _, columnar := range []string{"OFF", "ON"} {
		c.Run("SET ebb_columnar = " + columnar)
		for _, query := range []string{
			"SELECT a.s, b.s" + pairs + " ORDER BY 2, 1",
			"SELECT a.s, b.s" + pairs + " ORDER BY 2, 1 LIMIT 3000000",
			"SELECT COUNT(*) FROM (SELECT DISTINCT a.s x, b.s y" + pairs + ") d",
			"SELECT COUNT(*)" + pairs + " GROUP BY a.s, b.s",
			"SELECT COUNT(DISTINCT " + both + ")" + pairs,
			"SELECT GROUP_CONCAT(a.s ORDER BY b.s)" + pairs,
			"SELECT JSON_ARRAYAGG(a.s)" + pairs,
			"SELECT LAG(a.s) OVER (ORDER BY b.s)" + pairs,
			"SELECT 'x' IN (SELECT " + both + pairs + ")",
			"SELECT 'x' EXCEPT SELECT " + both + pairs,
			"WITH RECURSIVE c (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c, n) SELECT COUNT(*) FROM c",
			"SELECT " + series("REPEAT('#', 2000000)", ",", 9),
			"SELECT LENGTH(CONCAT(" + series("REPEAT('#', 100000)", ",", 300) + "))",
			"SELECT " + series("REPEAT(s, 40000)", ",", 200) + " FROM n LIMIT 1",
			"SELECT " + series("SUBSTRING(UPPER(x), #)", ",", 200) + " FROM (SELECT REPEAT('a', 100000) x) d",
			"SELECT JSON_LENGTH(CONCAT('[', REPEAT('{},', 200000), '1]'))",
			"SELECT JSON_DEPTH(CAST(CONCAT('[', REPEAT('{},', 200000), '1]') AS JSON))",
			"SELECT COUNT(*) FROM JSON_TABLE(CONCAT('[', REPEAT('{},', 200000), '1]'), '$[*]' COLUMNS (i FOR ORDINALITY)) j",
		} {
			assert.Equal(t, 1038, c.Fails(query), "%s, columnar %s", query, columnar)
		}
	}
	c.Run("SET ebb_columnar = OFF")
	assert.Equal(t, 1038, c.Fails("SELECT COUNT(*) FROM n LEFT JOIN (SELECT "+both+" AS s"+pairs+") j USING (s)"), "a hash join")

	c.Run("CREATE TABLE documents (j JSON)")
	assert.Equal(t, 1038, c.Fails("INSERT INTO documents VALUES (CONCAT('[', REPEAT('{},', 200000), '1]'))"))
	assert.Equal(t, []string{"1"}, c.Rows("SELECT JSON_VALID(CONCAT('[', REPEAT('{},', 200000), '1]'))"))

	// Neither what is only passed on nor what was let go of counts.
	assert.Equal(t, []string{"s1"}, c.Rows("SELECT a.s"+pairs+" WHERE a.id <= 100 ORDER BY CONCAT(a.s, ' ', b.s) LIMIT 1"))
	assert.Equal(t, []string{"100"}, c.Rows("SELECT COUNT(*) FROM n a WHERE id <= 100 AND 0 < (SELECT COUNT(DISTINCT s) FROM n b WHERE b.plain <> a.id)"))

	// All sessions share the budget, and a small query runs even when it is spent.
	const large = "SELECT LENGTH(REPEAT('a', 5000000))"
	other.Run(large)
	c.Run("SET @a = REPEAT('a', 3500000)", "SET @b = @a")
	assert.Equal(t, 1038, c.Fails("SET @c = @a"))
	assert.Equal(t, 1038, other.Fails(large))
	assert.Equal(t, []string{"s2"}, other.Rows("SELECT s FROM n WHERE id < 3 ORDER BY plain DESC LIMIT 1"))
	c.Run("SET @a = NULL, @b = NULL")
	assert.Zero(t, s.Running().QueryMemory())
}

func TestAStalledClientHoldsNoErasure(t *testing.T) {
	s := servertest.Start(t, servertest.Options{SealEveryCommit: true})
	root, reader, writer := s.Connect("root", "test"), s.Connect("root", "test"), s.Connect("root", "test")
	root.Run("CREATE TABLE t (id INT PRIMARY KEY, secret TEXT)", "INSERT INTO t VALUES "+series("(#, 'marker')", ",", 200))
	reader.Run("SET net_write_timeout = 1000000")
	rows, err := reader.QueryContext(t.Context(), "SELECT secret, REPEAT('x', 500000 + id) FROM t") // No buffer holds it.
	require.NoError(t, err)
	defer rows.Close()
	root.Run("DELETE FROM t")
	writer.Run("BEGIN", "INSERT INTO t VALUES (1, 'other')")
	require.NotEmpty(t, filesHolding(t, s, "marker"))
	root.Run("CALL advance_clock('15 days')")
	assert.Empty(t, filesHolding(t, s, "marker"))
	assert.NoError(t, rows.Err())
}

func TestIntoOutfileHoldsNoRows(t *testing.T) {
	dir := t.TempDir()
	c := servertest.Start(t, servertest.Options{Memory: 32 << 20, FileDir: dir}).Connect("root", "test")
	fillNumbers(c, 500)
	c.Run("SELECT a.s, b.s FROM n a, n b INTO OUTFILE '" + dir + "/large'")
	assert.Equal(t, []string{"2392000"}, c.Rows("SELECT LENGTH(LOAD_FILE(?))", dir+"/large"))
	assert.Equal(t, 1242, c.Fails("SELECT (SELECT b.id FROM n b WHERE b.id < a.id) FROM n a INTO OUTFILE '"+dir+"/failed'"))
	assert.NoFileExists(t, dir+"/failed")

	c.Run("CREATE TABLE t (a TEXT, b DATETIME, c ENUM('x', 'y'), d DECIMAL(5, 2), e BLOB, f JSON, g INT)",
		`INSERT INTO t VALUES ('a\t"b",\n\\N', '2030-01-02 03:04:05', 'y', 1.50, x'00ff5c', '{"k": [1]}', NULL)`)
	want := c.Rows("SELECT * FROM t")
	for i, format := range []string{"", `FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"' LINES TERMINATED BY '\r\n'`} {
		file := fmt.Sprintf("'%s/%d'", dir, i)
		c.Run("SELECT * FROM t INTO OUTFILE "+file+" "+format, "DELETE FROM t", "LOAD DATA INFILE "+file+" INTO TABLE t "+format)
		assert.Equal(t, want, c.Rows("SELECT * FROM t"), format)
	}
}
