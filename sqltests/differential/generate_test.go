package differential

import (
	"iter"
	"math/rand/v2"
	"regexp"
	"strings"
)

// picksOne marks a query that may give any of several equal texts.
const picksOne = "/* any */"

// A kind of value has a letter. Each table has a column named by each letter, and a key called id.
type kind struct {
	letter string
	types  []string
	values []string
	// unfit values make a statement fail.
	unfit []string
}

var kinds = []kind{
	{"i", []string{"TINYINT", "SMALLINT", "INT", "BIGINT"}, []string{"0", "1", "2", "3", "7", "-1", "-5", "100", "127", "-128"}, []string{"9223372036854775808"}},
	{"n", []string{"INT", "MEDIUMINT", "BIGINT"}, []string{"0", "1", "2", "3", "4", "5", "-2", "1000", "65536"}, []string{"'x'"}},
	{"d", []string{"DECIMAL(6,2)", "DECIMAL(12,4)", "DECIMAL(30,3)"}, []string{"0", "1", "1.5", "-2.25", "1.005", "99.99", "0.01", "3"}, []string{"1e40"}},
	{"f", []string{"DOUBLE"}, []string{"0e0", "1e0", "2.5e0", "-0.125e0", "1048576e0", "3e0"}, nil},
	{"s", []string{"VARCHAR(8)", "CHAR(8)"}, []string{"''", "'a'", "'A'", "'ab'", "'Ab'", "'b'", "'é'", "'E'", "'eve'", "'z_9'"}, []string{"'far too long'"}},
	{"y", []string{"DATE"}, []string{"'2020-01-31'", "'2020-02-29'", "'1999-12-31'", "'2021-01-03'", "'1969-07-20'"}, []string{"'2021-02-29'"}},
	{"t", []string{"DATETIME", "DATETIME(3)"}, []string{"'2020-01-31 00:00:00'", "'2020-02-29 10:20:30'", "'1999-12-31 23:59:59'", "'2021-01-03 12:00:00'"}, []string{"'soon'"}},
}

// grammar gives the choices for each {symbol}. Besides these, {col:i} is a column and {val:i} a
// constant of kind i, and {kind} is a letter that stays the same within one choice.
var grammar = map[string][]string{
	"i": {
		"{col:i}", "{col:n}", "{col:id}", "({i} + {i})", "({i} - {val:i})", "({col:i} * {col:n})", "({i} DIV {val:n})", "CAST({col:n} % {val:i} AS SIGNED)", "ABS({i})",
		"CHAR_LENGTH({s})", "LENGTH({col:y})", "LOCATE({val:s}, {s})", "YEAR({y})", "WEEK({col:y}, {digit})", "DATEDIFF({y}, {col:t})", "HOUR({t})",
		"IFNULL({col:i}, {i})", "IF({test}, {i}, {i})", "GREATEST({i}, {i})", "NULLIF({col:n}, {val:n})", "CAST({col:d} AS SIGNED)", "({col:y} + 0)",
	},
	"d": {
		"{col:d}", "{col:d}", "({d} + {i})", "({d} - {col:d})", "({col:d} * {col:d})", "ROUND({d}, {digit})", "TRUNCATE({d}, 1)", "ABS({d})",
		"COALESCE({col:d}, {val:i})", "CAST(CASE WHEN {test} THEN {d} ELSE 0 END AS DECIMAL(40,4))", "LEAST({d}, {i})", "CAST({i} AS DECIMAL(20,2))",
	},
	"n": {"{col:n}", "{i}"},
	"f": {"{col:f}", "{col:f}", "({f} + {col:i})", "({f} * 2)", "(ROUND({f}) + 0)"},
	"s": {
		"{col:s}", "{col:s}", "{col:s}", "CONCAT({s}, {val:s})", "CONCAT({col:s}, {col:{kind}})", "UPPER({s})", "LEFT({s}, {digit})", "SUBSTRING({s}, 2)",
		"LPAD({s}, {digit}, 'é.')", "REVERSE({s})", "IFNULL({col:s}, {val:s})", "IF({test}, {s}, {val:s})", "DATE_FORMAT({t}, '%Y-%m')", "CAST({col:{kind}} AS CHAR)",
	},
	"y":     {"{col:y}", "{col:y}", "({y} + INTERVAL {val:i} DAY)", "DATE_SUB({y}, INTERVAL {digit} MONTH)", "DATE({t})", "LAST_DAY({y})"},
	"t":     {"{col:t}", "{col:t}", "({t} + INTERVAL {val:n} SECOND)", "({col:y} - INTERVAL {digit} HOUR)", "TIMESTAMP({col:y})"},
	"any":   {"{{kind}}"},
	"digit": {"0", "1", "2", "3", "4", "5", "6", "7"},
	"op":    {"=", "=", "<>", "<", "<=", ">", ">=", "<=>"},
	"not":   {"", "", "NOT "},
	"test": {
		"{col:{kind}} {op} {val:{kind}}", "{col:{kind}} {op} {val:{kind}}", "{col:id} {op} {val:n}", "{col:{kind}} {not}BETWEEN {val:{kind}} AND {val:{kind}}",
		"{col:{kind}} {not}IN ({val:{kind}}, {val:{kind}}, {val:{kind}})", "{col:{kind}} IS {not}NULL", "{{kind}} {op} {{kind}}", "{col:i} {op} {val:d}",
		"{col:i} {op} {val:n}", "{col:y} {op} {val:t}", "{col:s} {not}LIKE 'a%'", "({test} AND {test})", "({test} OR {test})", "NOT ({test})",
	},
	"aggregate": {
		"COUNT(*)", "COUNT({any})", "COUNT(DISTINCT {any})", "SUM({i})", "SUM({d})", "SUM({col:f})", "AVG({col:i})", "AVG({col:d})", "MIN({any})", "MAX({any})",
		"GROUP_CONCAT({col:{kind}} ORDER BY a.id DESC)",
	},
	"table":  {"t0", "t1"},
	"join":   {"JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN"},
	"setop":  {"UNION", "UNION ALL", "INTERSECT", "EXCEPT"},
	"order":  {"", " DESC"},
	"window": {"ROW_NUMBER() OVER (ORDER BY {col:{kind}}, a.id)", "RANK() OVER (ORDER BY {col:n})", "SUM({col:d}) OVER (PARTITION BY {col:i} ORDER BY a.id)"},
	"query": {
		"SELECT * FROM {table} a WHERE {test}",
		"SELECT * FROM {table} a WHERE {test} AND {test}",
		"SELECT a.id, {any}, {any}, {col:d} / {col:n} FROM {table} a WHERE {test}",
		"SELECT a.id FROM {table} a ORDER BY {any}{order}, a.id{order} LIMIT {digit}",
		"SELECT a.id FROM {table} a WHERE {test} ORDER BY {col:{kind}}{order}, a.id LIMIT {digit} OFFSET 1",
		"SELECT " + picksOne + " DISTINCT {any} FROM {table} a",
		"SELECT " + picksOne + " {aggregate} AS x, {aggregate} AS z FROM {table} a WHERE {test}",
		"SELECT " + picksOne + " {any} AS k, {aggregate} FROM {table} a GROUP BY k",
		"SELECT " + picksOne + " {col:{kind}}, {aggregate} FROM {table} a GROUP BY {col:{kind}} HAVING COUNT(*) > 1",
		"SELECT a.id, b.id FROM {table} a {join} {table} b ON a.{kind} {op} b.{kind} WHERE {test}",
		"SELECT a.id, b.id FROM {table} a {join} {table} b ON a.{kind} = b.{kind} AND {test}",
		"SELECT a.id, b.id, c.id FROM t0 a {join} t1 b ON a.i = b.id {join} t0 c ON b.{kind} = c.{kind}",
		"SELECT a.id FROM {table} a WHERE a.{kind} {not}IN (SELECT b.{kind} FROM {table} b WHERE b.n {op} {val:n})",
		"SELECT a.id, a.d {not}IN (SELECT b.i FROM {table} b WHERE b.n {op} {val:n}) FROM {table} a",
		"SELECT a.id FROM {table} a WHERE {not}EXISTS (SELECT 1 FROM {table} b WHERE b.{kind} = a.{kind} AND b.id {op} a.id)",
		"SELECT a.id, (SELECT COUNT(*) FROM {table} b WHERE b.{kind} {op} a.{kind}) FROM {table} a",
		"SELECT " + picksOne + " a.{kind} FROM {table} a WHERE {test} {setop} SELECT a.{kind} FROM {table} a",
		"SELECT " + picksOne + " k, COUNT(*) FROM (SELECT {any} AS k FROM {table} a WHERE {test}) x GROUP BY k",
		"SELECT a.id, {window} FROM {table} a",
	},
	"id":  {"{digit}", "1{digit}", "2{digit}"},
	"row": {"({id}, {put:i}, {put:n}, {put:d}, {put:f}, {put:s}, {put:y}, {put:t})"},
	"change": {
		"INSERT INTO {table} VALUES {row}", "INSERT INTO {table} VALUES {row}, {row}", "REPLACE INTO {table} VALUES {row}", "REPLACE INTO {table} VALUES {row}, {row}",
		"INSERT INTO {table} (id, {kind}) VALUES ({id}, {unfit:{kind}})",
		"INSERT INTO {table} VALUES {row} ON DUPLICATE KEY UPDATE d = VALUES(d), f = f + 1",
		"INSERT IGNORE INTO t0 SELECT * FROM t1 a WHERE a.id {op} {id} ORDER BY a.id",
		"UPDATE {table} a SET a.{kind} = {put:{kind}} WHERE {test}",
		"UPDATE {table} a SET a.i = a.i + 1, a.d = a.i WHERE {test}",
		"UPDATE {table} SET id = {id} WHERE id = {id}",
		"UPDATE {table} SET {kind} = {unfit:{kind}} WHERE id = {id}",
		"DELETE FROM {table} WHERE id = {id}", "DELETE FROM {table} WHERE {kind} {op} {val:{kind}} ORDER BY id LIMIT 2",
		"BEGIN", "COMMIT", "ROLLBACK", "SAVEPOINT here", "ROLLBACK TO here", "{alter}",
	},
	"alter": {
		"ALTER TABLE {table} ADD KEY k{digit} ({kind})", "ALTER TABLE {table} DROP KEY k{digit}", "ALTER TABLE {table} MODIFY {kind} {type:{kind}}",
	},
	"index": {"KEY k0 ({kind})", "KEY k1 (i, s)", "KEY k2 (s, d)", "KEY k3 (n, y)", "UNIQUE KEY k4 (n, s, t)"},
	"create": {
		"(id INT PRIMARY KEY, i {type:i}, n {type:n}, d {type:d}, f DOUBLE, s {type:s}, y DATE, t {type:t}, {index}, KEY ({kind}), CHECK (n <> 4 OR i <> 7))",
	},
}

type generator struct{ *rand.Rand }

func newGenerator(seed int) generator { return generator{rand.New(rand.NewPCG(uint64(seed), 0))} }

func pick[T any](g generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g generator) statements(n int) iter.Seq[string] {
	return func(yield func(string) bool) {
		templates := []string{"SET NAMES utf8mb4 COLLATE utf8mb4_0900_ai_ci", "DROP DATABASE IF EXISTS d", "CREATE DATABASE d COLLATE utf8mb4_0900_ai_ci", "USE d", "CREATE TABLE t0 {create}", "CREATE TABLE t1 {create}"}
		for len(templates) < n/6 {
			templates = append(templates, "REPLACE INTO {table} VALUES {row}")
		}
		for len(templates) < n {
			templates = append(templates, pick(g, []string{"{query}", "{query}", "{change}"}))
		}
		for _, template := range append(templates, "SELECT * FROM t0", "SELECT * FROM t1") {
			if !yield(g.expand(template, 0)) {
				return
			}
		}
	}
}

var symbol = regexp.MustCompile(`\{[a-z:]+\}`)

func (g generator) expand(template string, depth int) string {
	template = strings.ReplaceAll(template, "{kind}", pick(g, kinds).letter)
	return symbol.ReplaceAllStringFunc(template, func(match string) string {
		name := strings.Trim(match, "{}")
		if what, letter, ok := strings.Cut(name, ":"); ok {
			return g.terminal(what, letter)
		}
		choices := grammar[name]
		const deepest = 4
		if depth >= deepest && (len(name) == 1 || name == "test") {
			choices = choices[:1]
		}
		return g.expand(pick(g, choices), depth+1)
	})
}

func (g generator) terminal(what, letter string) string {
	for _, k := range kinds {
		switch {
		case k.letter != letter || what == "col":
		case what == "type":
			return pick(g, k.types)
		case what == "unfit" && k.unfit != nil:
			return pick(g, k.unfit)
		case what == "put" && g.IntN(6) == 0:
			return "NULL"
		default:
			return pick(g, k.values)
		}
	}
	return "a." + letter
}
