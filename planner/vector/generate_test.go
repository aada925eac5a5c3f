package vector_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator makes rows and queries from a seed.
type generator struct{ *rand.Rand }

func (g generator) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g generator) orNull(value string) string {
	if g.IntN(8) == 0 {
		return "NULL"
	}
	return value
}

var schema = []string{
	`CREATE TABLE f (id BIGINT PRIMARY KEY, a INT, b TINYINT NOT NULL, k INT, u BIGINT UNSIGNED, big BIGINT, d DECIMAL(10,2),
		w DECIMAL(30,4), x DOUBLE, s VARCHAR(20), sb VARCHAR(20) COLLATE utf8mb4_0900_bin, t TEXT, day DATE, at DATETIME, ts TIMESTAMP NULL,
		e ENUM('z','m','a'), j JSON, KEY (k))`,
	"CREATE TABLE g (id INT PRIMARY KEY, n INT, s VARCHAR(20), d DECIMAL(6,1), KEY (n))",
	"CREATE TABLE h (n INT, m INT NOT NULL, s VARCHAR(20))",
	"CREATE VIEW v AS SELECT g.id, g.s, COUNT(h.n) AS n, g.d FROM g LEFT JOIN h ON h.m = g.id GROUP BY g.id, g.s, g.d",
}

func (g generator) word() string {
	return g.pick("'apple'", "'Apple'", "'ÀPPLE'", "'pear'", "'PEAR tree'", "''", "'fig'", "'a_b'", "'10'", "'zoë'")
}

func (g generator) time() string {
	return fmt.Sprintf("'%d-%02d-%02d %02d:%02d:00'", 2023+g.IntN(2), 1+g.IntN(12), 1+g.IntN(28), g.IntN(24), 15*g.IntN(4))
}

func (g generator) date() string { return g.time()[:11] + "'" }

func (g generator) small() string { return fmt.Sprint(g.IntN(24) - 4) }

func (g generator) decimal() string { return fmt.Sprintf("%.2f", float64(g.IntN(4000)-500)/100) }

// fact now and then has a value that does not fit 64 bits, or would overflow them.
func (g generator) fact(id int) string {
	rarely := func(rare, usual string) string {
		if g.IntN(2000) == 0 {
			return rare
		}
		return g.orNull(usual)
	}
	return "(" + strings.Join([]string{
		fmt.Sprint(id), g.orNull(g.small()), g.small(), g.orNull(fmt.Sprint(g.IntN(60))),
		rarely("18446744073709551615", fmt.Sprint(g.IntN(50))), g.orNull(fmt.Sprint(g.Int64() >> g.IntN(64))), g.orNull(g.decimal()),
		rarely("12345678901234567890123.4567", g.decimal()), g.orNull(fmt.Sprint(float64(g.IntN(400)-100) / 4)),
		g.orNull(g.word()), g.orNull(g.word()), g.orNull(fmt.Sprintf("CONCAT(%s, ' %d ', %s)", g.word(), g.IntN(1e6), g.word())),
		g.orNull(g.date()), g.orNull(g.time()), g.orNull(g.time()), g.orNull(g.pick("'z'", "'m'", "'a'")),
		g.orNull(fmt.Sprintf(`'{"n": %d}'`, g.IntN(5))),
	}, ", ") + ")"
}

func (g generator) insert(table string, from, to int, row func(id int) string) string {
	var rows []string
	for id := from; id < to; id++ {
		rows = append(rows, row(id))
	}
	return "INSERT INTO " + table + " VALUES " + strings.Join(rows, ", ")
}

func (g generator) dimensions() []string {
	return []string{
		g.insert("g", 0, 50, func(id int) string {
			return fmt.Sprintf("(%d, %s, %s, %s)", id, g.orNull(g.small()), g.orNull(g.word()), g.orNull(g.small()+".5"))
		}),
		g.insert("h", 0, 30, func(int) string {
			return fmt.Sprintf("(%s, %s, %s)", g.orNull(g.small()), g.small(), g.orNull(g.word()))
		}),
	}
}

// expand fills in each {name} of a pattern.
func (g generator) expand(pattern string, depth int) string {
	before, rest, found := strings.Cut(pattern, "{")
	if !found {
		return pattern
	}
	name, rest, _ := strings.Cut(rest, "}")
	var filling string
	if literal, ok := map[string]func() string{"n": g.small, "dec": g.decimal, "word": g.word, "date": g.date, "time": g.time}[name]; ok {
		filling = literal()
	} else if rule := grammar[name]; len(rule.nested) == 0 || len(rule.plain) > 0 && g.IntN(5) < 2+depth {
		filling = g.expand(g.pick(rule.plain...), depth)
	} else {
		filling = g.expand(g.pick(rule.nested...), depth+1)
	}
	return before + filling + g.expand(rest, depth)
}

var grammar = map[string]struct{ plain, nested []string }{
	"op": {plain: []string{"=", "<>", "<", "<=", ">", ">="}},
	"int": {
		[]string{"f.a", "f.b", "f.k", "f.id", "f.a", "{n}"},
		[]string{
			"({int} + {int})", "({int} - {int})", "({int} * {int})", "({int} DIV {int})", "(f.id % 7)", "-(f.a)", "ABS({int})",
			"CASE WHEN {bool} THEN {int} WHEN {bool} THEN {int} END", "IF({bool}, {int}, {int})", "COALESCE(f.a, f.k, 0)",
			"CASE f.s WHEN {word} THEN 1 WHEN {word} THEN 2 ELSE 0 END", "YEAR({when})", "MONTH({when})", "HOUR(f.at)",
			"DAYOFWEEK({when})", "LENGTH({text})", "({bool})", "DATEDIFF(f.at, f.day)", "(UNIX_TIMESTAMP(f.at) DIV 300)",
		},
	},
	"number": {
		[]string{"f.d", "f.d", "f.w", "{int}", "{int}"},
		[]string{
			"({number} + {number})", "(f.d * {number})", "({number} - {dec})", "IFNULL(f.d, 0)", "ROUND(f.d, 1)",
			"CASE WHEN {bool} THEN f.d ELSE 0 END", "(f.d * (1 - f.w))", "FLOOR(f.d)", "CEIL(f.a / 7)", "ABS(f.d)", "ROUND(f.d * f.w)",
		},
	},
	"value": {plain: []string{"{number}", "{number}", "{int}", "f.x", "(f.x * {int})", "f.u", "f.big", "(f.d / {int})", "(f.a / f.b)", "(f.big + f.big)"}},
	"when":  {plain: []string{"f.day", "f.at", "f.ts"}},
	"text": {
		[]string{"f.s", "f.s", "f.t"},
		[]string{
			"UPPER({text})", "LEFT({text}, 3)", "SUBSTRING({text}, 1, 2)", "CONCAT({text}, '-', f.b)", "COALESCE(f.s, 'none')",
			"DATE_FORMAT({when}, '%Y-%m')", "DATE_FORMAT(f.at, '%H:%i')", "CASE WHEN {bool} THEN 'yes' ELSE 'no' END",
		},
	},
	"bool": {
		[]string{
			"{int} {op} {int}", "{number} {op} {dec}", "{number} {op} {number}", "{n} {op} f.a", "f.a {op} {dec}", "f.x {op} {n}", "f.u {op} {n}",
			"{text} {op} {word}", "f.sb {op} {word}", "f.s {op} f.t", "{when} {op} {date}", "{when} {op} {time}", "f.day {op} f.at",
			"{int} IN ({n}, {n}, {n})", "f.a NOT IN ({n}, NULL)", "f.s IN ({word}, {word})", "f.s NOT IN ({word}, {word})",
			"{int} BETWEEN {n} AND {n}", "{when} BETWEEN {date} AND {time}", "{value} IS NULL", "{text} IS NOT NULL", "f.e {op} 'm'",
			"{text} LIKE '%ppl%'", "{text} NOT LIKE 'p%e'", "f.sb LIKE '%Ap%'", "f.t LIKE '%APPLE%1%'", "f.t LIKE '_pp%1%'", "f.a", "f.j->>'$.n' = '1'",
		},
		[]string{"({bool} AND {bool})", "({bool} OR {bool})", "(NOT ({bool}))", "({bool} OR {bool} OR {bool})"},
	},
	"key": {plain: []string{"{int}", "{int}", "{text}", "{text}", "f.sb", "f.d", "f.x", "f.e", "f.u", "f.day", "DATE({when})", "f.ts"}},
	"aggregate": {plain: []string{
		"COUNT(*)", "COUNT({key})", "SUM({value})", "SUM({value})", "AVG({value})", "MIN({key})", "MAX({key})", "MAX({value})",
		"COUNT(DISTINCT {key})", "SUM(DISTINCT {int})", "AVG(DISTINCT f.d)", "BIT_OR(f.k)", "COUNT(DISTINCT f.a, f.s)",
	}},
	"direction": {plain: []string{"", " DESC"}},
	"f":         {plain: []string{"f", "f", "f", "f{past} f"}},
	"side":      {plain: []string{"g", "g", "v", "(SELECT * FROM g WHERE n > {n})", "(SELECT m AS id, n, s, 1.5 AS d FROM h UNION SELECT id, n, s, d FROM g)"}},
	"on": {plain: []string{
		"g.id = f.k", "g.id = f.a", "g.n = f.k", "g.n = f.a AND g.s = f.s", "g.id = f.k AND g.n {op} f.a", "g.id = f.a + 1",
		"g.d = f.d", "g.id = f.k AND g.n > {n}", "g.id = f.k AND {bool}",
	}},
	"join": {plain: []string{"JOIN", "JOIN", "LEFT JOIN"}},
	"test": {plain: []string{
		"EXISTS (SELECT 1 FROM g WHERE {on})", "NOT EXISTS (SELECT 1 FROM g WHERE {on})", "f.a IN (SELECT n FROM h WHERE m > {n})",
		"f.a NOT IN (SELECT n FROM h WHERE m > {n})", "f.k NOT IN (SELECT m FROM h)", "f.s IN (SELECT s FROM g WHERE id < {n})",
		"f.a > (SELECT AVG(n) FROM g)", "f.b {op} (SELECT COUNT(*) FROM h WHERE h.m = f.a)", "f.a {op} (SELECT n FROM g WHERE g.id = f.k)",
		"f.d > (SELECT 2 * MAX(g.d) FROM g WHERE g.n = f.b)", "(f.b = 1 OR f.a IN (SELECT n FROM h))",
		"f.k IN (SELECT m FROM h GROUP BY m HAVING COUNT(*) > 1)",
	}},
	"past": {plain: []string{" FOR SYSTEM_TIME AS OF @before"}},
	// Each query has a total order, so that its answer is one list of rows.
	"query": {plain: []string{
		"SELECT {aggregate}, {aggregate} FROM {f} WHERE {bool}",
		"SELECT {key} AS g1, {aggregate}, {aggregate} FROM {f} WHERE {bool} GROUP BY g1 ORDER BY g1",
		"SELECT {key} AS g1, {key} AS g2, {aggregate} FROM {f} GROUP BY g1, g2 HAVING COUNT(*) > 1 ORDER BY g2{direction}, g1 LIMIT 50",
		"SELECT f.id, {value}, {text}, {bool} FROM {f} WHERE {bool} AND f.b = {n}",
		"SELECT f.id, {key} AS o FROM {f} WHERE {bool} ORDER BY o{direction}, f.id{direction} LIMIT 20 OFFSET 3",
		"SELECT * FROM {f} WHERE {bool} ORDER BY {when}{direction}, f.s, f.id LIMIT 7",
		"SELECT f.k, f.id FROM f WHERE f.k > {n} AND {bool} ORDER BY f.k{direction} LIMIT 30",
		"SELECT DISTINCT {int} AS i, f.e FROM {f} WHERE {bool} ORDER BY i, f.e",
		"SELECT f.b, GROUP_CONCAT(f.id ORDER BY f.id DESC) FROM f WHERE f.id % 50 = 0 AND {bool} GROUP BY f.b ORDER BY f.b",
		"SELECT g.s, {aggregate}, SUM(g.d) FROM {f} {join} {side} g ON {on} WHERE {bool} GROUP BY g.s ORDER BY g.s",
		"SELECT g.id, COUNT(f.id), MAX(f.d) FROM g LEFT JOIN f ON {on} GROUP BY g.id ORDER BY g.id",
		"SELECT f.id, g.id, h.m FROM f {join} g ON {on} {join} h ON h.n = g.n WHERE f.b = {n} AND {bool} ORDER BY 1, 2, 3 LIMIT 200",
		"SELECT COUNT(*), SUM(f.id) FROM f, g WHERE f.k = g.id AND (g.n = {n} AND {bool} OR g.s = {word} AND {bool})",
		"SELECT COUNT(*), SUM(f.id) FROM {f} WHERE {test} AND {bool}",
		"SELECT f.b, COUNT(*) FROM f JOIN h x ON x.m = f.b WHERE f.id % 9 = 0 AND {test} GROUP BY f.b ORDER BY f.b",
		"SELECT f.id, {test} FROM f WHERE f.b = {n} ORDER BY f.id",
		"WITH c AS (SELECT f.k, f.b, SUM(f.d) AS total FROM {f} WHERE {bool} GROUP BY f.k, f.b) " +
			"SELECT k, b, total, SUM(total) OVER (PARTITION BY b ORDER BY k) FROM c ORDER BY k, b",
		"SELECT f.k, {aggregate}, RANK() OVER (ORDER BY COUNT(*){direction}), SUM(SUM(f.d)) OVER () FROM {f} GROUP BY f.k ORDER BY f.k",
		"SELECT * FROM (SELECT f.id, ROW_NUMBER() OVER (PARTITION BY f.b ORDER BY {int}{direction}, f.id) AS n, " +
			"DENSE_RANK() OVER (PARTITION BY f.e ORDER BY f.a) AS r, MAX(f.d) OVER (PARTITION BY f.k) AS m FROM {f} WHERE {bool}) w WHERE n < 3 ORDER BY id",
		"SELECT c, COUNT(*) FROM (SELECT f.k, COUNT(DISTINCT {key}) AS c FROM {f} GROUP BY f.k) d GROUP BY c ORDER BY c",
	}},
}
