package parser

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/vt/sqlparser"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var testParser = New(Config{Project: "main"})

func first(t testing.TB, query string, multi bool) (Parsed, error) {
	t.Helper()
	return testParser.First(t.Context(), query, multi, sqlparser.ParserOptions{})
}

func mustParse(t *testing.T, query string) Parsed {
	t.Helper()
	parsed, err := first(t, query, false)
	require.NoError(t, err, query)
	return parsed
}

// describe prints a statement or its clauses without zero values, with fields by name and expressions as SQL.
func describe(value any) string {
	return strings.TrimPrefix(fmt.Sprintf("%T", value), "*parser.") + describeValue(reflect.ValueOf(value))
}

func describeValue(v reflect.Value) string {
	if e, ok := v.Interface().(sqlparser.Expr); ok {
		return sqlparser.String(e)
	}
	var parts []string
	switch v = reflect.Indirect(v); {
	case v.Kind() == reflect.Struct:
		for _, field := range reflect.VisibleFields(v.Type()) {
			if value := v.FieldByIndex(field.Index); field.IsExported() && !field.Anonymous && !value.IsZero() {
				parts = append(parts, field.Name+":"+describeValue(value))
			}
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, " ") + "}"
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, describeValue(v.Index(i)))
		}
		return fmt.Sprint(parts)
	}
	return fmt.Sprint(v)
}

func TestClausesInsideMySQLStatements(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT * FROM t FOR SYSTEM_TIME AS OF NOW() - INTERVAL 1 HOUR AS a":           "select * from t as of ebb_as_of('time', NOW(6) - interval 1 HOUR) as a",
		"SELECT * FROM t AS a FOR SYSTEM_TIME AS OF ? WHERE id = ?":                    "select * from t as of ebb_as_of('time', :v1) as a where id = :v2",
		"SELECT * FROM d.t a VERSION AS OF 3 JOIN u VERSION AS OF @v b USING (id)":     "select * from d.t as of ebb_as_of('version', 3) as a join u as of ebb_as_of('version', @v) as b using (id)",
		"SELECT * FROM main.d.t TIMESTAMP AS OF TIMESTAMP '2030-01-01' a":              "select * from d.t as of ebb_as_of('time', '2030-01-01') as a",
		"SELECT * FROM t AS OF TIMESTAMP_SUB(CURRENT_TIMESTAMP, INTERVAL 1 DAY)":       "select * from t as of ebb_as_of('time', DATE_SUB(CURRENT_TIMESTAMP(6), interval 1 DAY))",
		"SELECT * FROM t@v3 a, `u`@-5, d.w@1000 WHERE x=@v3":                           "select * from t as of ebb_as_of('version', 3) as a, u as of ebb_as_of('millis', -5), d.w as of ebb_as_of('millis', 1000) where x = @v3",
		"SELECT * FROM t a FOR SYSTEM_TIME ALL":                                        "select * from t as of ebb_as_of('all') as a",
		"SELECT * FROM t FOR SYSTEM_TIME BETWEEN @a AND @b WHERE a AND b":              "select * from t as of ebb_as_of('between', @a, @b) where a and b",
		"SELECT * FROM t FOR SYSTEM_TIME FROM ? TO ?":                                  "select * from t as of ebb_as_of('from', :v1, :v2)",
		"SELECT * FROM version VERSION AS OF 1":                                        "select * from `version` as of ebb_as_of('version', 1)",
		"WITH t AS (SELECT * FROM t@v1) SELECT * FROM t":                               "with t as (select * from t as of ebb_as_of('version', 1)) select * from t",
		"DESCRIBE HISTORY main.d.t LIMIT 2":                                            "select * from d.t as of ebb_as_of('history') limit 2",
		"SELECT a FROM (DESC HISTORY t) h":                                             "select a from (select * from t as of ebb_as_of('history')) as h",
		"SELECT 't@v2 VERSION AS OF 1' /* FOR SHARE */, `a FOR SHARE`":                 "select 't@v2 VERSION AS OF 1', `a FOR SHARE`",
		"SELECT main.t.c, main.d.t.c FROM system.storage.x, system.y":                  "select main.t.c, d.t.c from `system`.x, `system`.y",
		"SELECT * FROM t, (SELECT 1 FROM u) d FOR SHARE NOWAIT":                        "select * from t as of ebb_as_of('lock', 'share', 'nowait'), (select 1 from u) as d",
		"SELECT * FROM t a JOIN u JOIN w FOR UPDATE OF a SKIP LOCKED FOR SHARE OF u":   "select * from t as of ebb_as_of('lock', 'update', 'skip') as a join u as of ebb_as_of('lock', 'share', 'wait') join w",
		"WITH c AS (SELECT 1) SELECT * FROM c, t LOCK IN SHARE MODE":                   "with c as (select 1) select * from c, t as of ebb_as_of('lock', 'share', 'wait')",
		"SELECT 1 /*!80000 + 2 */ /*!99999 + 4 */ /*M!100000 + 8 */ /*! + 16*/ FROM t": "select 1 + 2 + 16 from t",
		"SELECT a FROM t WHERE a = 1--1":                                               "select a from t where a = 1 - -1",
		"SELECT @a := b IS NULL OR c x, 1 + (@n:=@n+1) FROM t WHERE @a":                "select ebb_assign('a', b is null or c) as x, 1 + (ebb_assign('n', ebb_variable('n', @n) + 1)) from t where ebb_variable('a', @a)",
		"SET @a := 1, @b := @c := 2":                                                   "set @a = 1, @b = ebb_assign('c', 2)",
		"SELECT a = ANY (SELECT 1), a <> ALL (SELECT 1), a IS NOT UNKNOWN":             "select a in (select 1), a not in (select 1), a is not null",
		"DELETE FROM d.t AS a WHERE a.x = 1":                                           "delete a from d.t as a where a.x = 1",
		"DELETE FROM t LIMIT 1":                                                        "delete from t limit 1",
		"INSERT LOW_PRIORITY INTO t VALUES (1)":                                        "insert into t values (1)",
		"START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY":                        "start transaction read only",
		"SELECT a FROM t USE INDEX FOR ORDER BY (a)":                                   "select a from t use index (a)",
		"LOCK TABLE t WRITE":                               "lock tables t write",
		"DROP SCHEMA IF EXISTS status":                     "drop schema if exists status",
		"CREATE TABLE t (LIKE u)":                          "create table t like u",
		"SELECT größe FROM t$1":                            "select `größe` from `t$1`",
		"SELECT a AS string FROM t WHERE CAST(a AS INT64)": "select a as string from t where CAST(a as SIGNED)",
		"CREATE TABLE t (bytes BYTES, s STRING(9), n TIMESTAMP_NTZ, KEY string (bytes))": "create table t ( bytes LONGBLOB, s VARCHAR(9), n DATETIME(6), KEY string (bytes) )",
		"ALTER TABLE t ADD COLUMN bytes INT64":                                           "alter table t add column ( bytes BIGINT )",
	} {
		statement := mustParse(t, query).Statement
		Walk(&statement, func(node any) bool {
			if e, ok := node.(*sqlparser.AliasedExpr); ok {
				e.InputExpression = ""
			}
			return true
		})
		assert.Equal(t, want, strings.Join(strings.Fields(sqlparser.String(statement)), " "), query)
	}
}

func TestNewStatements(t *testing.T) {
	for query, want := range map[string]string{
		"alter table main.d.`t``` delete rows -1 days after `At`":                    "AlterTable{Clauses:{DeleteRows:{Column:At Days:-1}} Table:{Database:d Name:t`}}",
		"ALTER TABLE t DROP ROW DELETION, disable PREDICTIVE OPTIMIZATION":           "AlterTable{Clauses:{DropRowDeletion:true Optimization:DISABLE} Table:{Name:t}}",
		"ALTER TABLE t SET TBLPROPERTIES ('a.b' = 'it''s', c.d = 3)":                 "AlterTable{Clauses:{Properties:[{Key:a.b Value:it's} {Key:c.d Value:3}]} Table:{Name:t}}",
		"ALTER TABLE t UNSET TBLPROPERTIES IF EXISTS ('a', b.c)":                     "AlterTable{Clauses:{Unset:[a b.c]} Table:{Name:t}}",
		"ALTER TABLE t DROP PARTITION '2030', '2031'":                                "AlterTable{Clauses:{DropPartitions:[2030 2031]} Table:{Name:t}}",
		"ALTER TABLE t CLUSTER BY (a, b)":                                            "AlterTable{Clauses:{ClusterBy:{Columns:[a b]}} Table:{Name:t}}",
		"ALTER DATABASE d SET OPTIONS (A = ?, b = NULL)":                             "AlterSchema{Clauses:{Options:[{Name:a Value:{AST::v1}} {Name:b Value:{AST:null Child:1}}]} Name:d}",
		"ALTER PROJECT main SET OPTIONS (a = 2 * 48)":                                "AlterProject{Name:main Options:[{Name:a Value:{AST:2 * 48}}]}",
		"SHOW TBLPROPERTIES d.t ('k')":                                               "ShowProperties{Key:k Table:{Database:d Name:t}}",
		"DESCRIBE TABLE EXTENDED t":                                                  "DescribeExtended{Table:{Name:t}}",
		"RESTORE TABLE t TO TIMESTAMP AS OF NOW() - INTERVAL ? HOUR":                 "RestoreTable{At:{AST:ebb_as_of('time', NOW(6) - interval :v1 HOUR)} Table:{Name:t}}",
		"RESTORE t VERSION AS OF 3":                                                  "RestoreTable{At:{AST:ebb_as_of('version', 3)} Table:{Name:t}}",
		"RESTORE DATABASE d TO TIMESTAMP AS OF @t":                                   "RestoreDatabase{At:{AST:ebb_as_of('time', @t)} Name:d}",
		"UNDROP TABLE t RENAME TO d.u":                                               "UndropTable{RenameTo:{Database:d Name:u} Table:{Name:t}}",
		"UNDROP SCHEMA d":                                                            "UndropSchema{Name:d}",
		"SHOW TABLES DROPPED IN d":                                                   "ShowDroppedTables{Database:d}",
		"SHOW SCHEMAS DROPPED":                                                       "ShowDroppedSchemas{Dropped:true}",
		"CREATE OR REPLACE TABLE c COPY t@-5":                                        "Clone{At:{AST:ebb_as_of('millis', -5)} OrReplace:true Source:{Name:t} Table:{Name:c}}",
		"CREATE SNAPSHOT TABLE s CLONE t FOR SYSTEM_TIME AS OF @t OPTIONS (a = 'b')": "Clone{At:{AST:ebb_as_of('time', @t)} Options:[{Name:a Value:{AST:'b' Child:1}}] Snapshot:true Source:{Name:t} Table:{Name:s}}",
		"DROP SNAPSHOT TABLE IF EXISTS s":                                            "DropSnapshot{IfExists:true Table:{Name:s}}",
		"VACUUM t DRY RUN":                                                           "Vacuum{DryRun:true Table:{Name:t}}",
		"OPTIMIZE TABLE t, u":                                                        "Optimize{Tables:[{Name:t} {Name:u}]}",
		"REORG TABLE t APPLY (PURGE)":                                                "Reorg{Table:{Name:t}}",
		"ERASE FROM t WHERE a = ? AND b IN (SELECT b FROM u@v1)":                     "Erase{Table:{Name:t} Where:{AST:a = :v1 and b in (select b from u as of ebb_as_of('version', 1))}}",
	} {
		statement := StatementOf(mustParse(t, query).Statement)
		require.NotNil(t, statement, query)
		assert.Equal(t, want, describe(statement), query)
	}
}

func TestClausesOfCreate(t *testing.T) {
	for query, want := range map[string]string{
		"CREATE TABLE t (a DATE) ENGINE=InnoDB DELETE ROWS 3 DAYS AFTER a COMMENT 'x' CLUSTER BY a":    "Clauses{ClusterBy:{Columns:[a]} DeleteRows:{Column:a Days:3}}",
		"CREATE OR REPLACE TABLE main.d.t TBLPROPERTIES ('k' = 'v') OPTIONS (o = 1) AS SELECT 1":       "Clauses{Options:[{Name:o Value:{AST:1}}] Properties:[{Key:k Value:v}]}",
		"CREATE TABLE t (a DATETIME) PARTITION BY timestamp_trunc(a, hour) USING delta":                "Clauses{PartitionBy:{Column:a Function:TIMESTAMP_TRUNC Unit:HOUR} Using:DELTA}",
		"CREATE TABLE t (date DATE) PARTITION BY date":                                                 "Clauses{PartitionBy:{Column:date Unit:DAY}}",
		"CREATE TABLE t (a INT) WITH SYSTEM VERSIONING /*!50100 PARTITION BY HASH (a) PARTITIONS 2 */": "Clauses{Ignored:[WITH SYSTEM VERSIONING PARTITION BY HASH]}",
		"CREATE SCHEMA t OPTIONS (o = 72)":                                                             "Clauses{Options:[{Name:o Value:{AST:72}}]}",
	} {
		statement := mustParse(t, query).Statement
		require.NotNil(t, ClausesOf(statement), query)
		assert.Equal(t, want, describe(ClausesOf(statement)), query)
		if ddl, ok := statement.(*sqlparser.DDL); ok {
			assert.Equal(t, "t", ddl.Table.Name.String())
			assert.Equal(t, strings.Contains(query, "REPLACE"), ddl.OrReplace)
			assert.NotContains(t, fmt.Sprint(ddl.Auth.TargetNames), hidden)
		}
	}
}

func TestErrors(t *testing.T) {
	for query, want := range map[string]string{
		"ALTER TABLE t DELETE ROWS 3 WEEKS AFTER a":                      `1064 position 29, line 1, near 'WEEKS AFTER a': expected ("DAYS" | "DAY")`,
		"ALTER TABLE t DELETE ROWS x DAYS AFTER a":                       `1064 position 27, line 1, near 'x DAYS AFTER a': expected a number`,
		"CREATE TABLE t (a DATE)\nDELETE ROWS 3 DAYS AFTER":              "1064 position 49, line 2, at the end: expected a name",
		"RESTORE TABLE t TO yesterday":                                   "1064 position 20, line 1, near 'yesterday': expected TIMESTAMP AS OF or VERSION AS OF",
		"CREATE TABLE c CLONE t VERSION AS OF":                           "1064 position 37, line 1, at the end: expected a version",
		"UNDROP TABLE t now":                                             "1064 position 16, line 1, near 'now': expected the end of the statement",
		"SELECT * FROM t FOR SYSTEM_TIME 3":                              "1064 position 33, line 1, near '3': expected AS OF, BETWEEN, FROM or ALL",
		"SELECT * FROM t@v1 WHERE ) x":                                   "1064 position 26, line 1, near ') x'",
		"ERASE FROM t WHERE a = = 1":                                     "1064 position 24, line 1, near '= 1'",
		"SELECT 1; SELECT 2":                                             "1064 position 11, line 1, near 'SELECT 2'",
		"WITH c AS (SELECT 1) SELECT (SELECT 1 FROM c@v1)":               "1235 common table expression `c`",
		"SELECT * FROM t PARTITION (p0)":                                 "1235 partitions",
		"ALTER TABLE t DROP PARTITION p0":                                "1235 partitions",
		"SELECT * FROM t VERSIONS BETWEEN 1 AND 2":                       "1235 time clause",
		"SELECT * FROM t FOR UPDATE OF u":                                "3568 `u`",
		"SELECT " + strings.Repeat("NOT ", 1e6) + "1":                    "1436 nests",
		"SELECT 1" + strings.Repeat("+f(1,2)", 1001):                     "1436 nests",
		"SELECT 1" + strings.Repeat(" OR f(1,2)", 1e5):                   "1436 nests",
		"SELECT 1,2" + strings.Repeat(" UNION SELECT 1,2", 1e5):          "1436 nests",
		"SELECT 1 FROM t" + strings.Repeat(",t", 1e5):                    "1436 nests",
		"CREATE PROCEDURE p() " + strings.Repeat("BEGIN SELECT 1;", 1e5): "1436 nests",
	} {
		_, err := first(t, query, false)
		query = query[:min(len(query), 80)]
		var failure *mysql.SQLError
		require.ErrorAs(t, err, &failure, query)
		number, words, _ := strings.Cut(want, " ")
		assert.Equal(t, number, fmt.Sprint(failure.Num), query)
		assert.Contains(t, failure.Message, words, query)
	}
}

func TestStoredTextIsTheUsers(t *testing.T) {
	for prefix, body := range map[string]string{
		"CREATE DEFINER=CURRENT_USER VIEW v AS ":                             "SELECT a FROM main.d.t x VERSION AS OF 1",
		"CREATE PROCEDURE p() ":                                              "BEGIN IF a THEN RESTORE t VERSION AS OF 1; END IF; SELECT 1 FROM t FOR SHARE; END",
		"CREATE TRIGGER g BEFORE INSERT ON main.d.t FOR EACH ROW ":           "SET new.a = (SELECT a FROM u@v1)",
		"/*!50003 CREATE*/ /*!50017 DEFINER=`a`@`%`*/ /*!50003 VIEW v AS*/ ": "SELECT 1",
	} {
		parsed := mustParse(t, prefix+body+";")
		ddl, ok := parsed.Statement.(*sqlparser.DDL)
		require.True(t, ok)
		assert.Equal(t, body, strings.TrimSpace(parsed.Text[ddl.SubStatementPositionStart:ddl.SubStatementPositionEnd]))
	}

	titles := []string{"?", "(SELECT a FROM t@v1)", "TIMESTAMP_SUB(a, INTERVAL 1 DAY)", "1--1", "a+1"}
	query, ok := mustParse(t, "SELECT "+strings.Join(titles, ", ")+" FROM u@v2").Statement.(*sqlparser.Select)
	require.True(t, ok)
	for i, title := range titles {
		column, ok := query.SelectExprs[i].(*sqlparser.AliasedExpr)
		require.True(t, ok)
		assert.Equal(t, title, column.InputExpression)
	}
}

func TestNewStatementInsideProcedure(t *testing.T) {
	ddl, ok := mustParse(t, "CREATE PROCEDURE p() BEGIN SELECT CASE WHEN a THEN restore END; VACUUM t; END").Statement.(*sqlparser.DDL)
	require.True(t, ok)
	block, ok := ddl.ProcedureSpec.Body.(*sqlparser.BeginEndBlock)
	require.True(t, ok)
	assert.Nil(t, StatementOf(block.Statements[0]))
	assert.Equal(t, &Vacuum{Table: TableName{Name: "t"}}, StatementOf(block.Statements[1]))
}

func TestCreateFunction(t *testing.T) {
	for _, body := range []string{"RETURN a + 1", "BEGIN DECLARE b INT; IF a THEN RETURN 1; END IF; RETURN 2; END"} {
		query := "CREATE DEFINER=`root`@`%` FUNCTION d.f(a INT) RETURNS DECIMAL(5,2) DETERMINISTIC READS SQL DATA " + body
		f, ok := StatementOf(mustParse(t, query).Statement).(*CreateFunction)
		require.True(t, ok)
		assert.Equal(t, query, f.Text)
		assert.Equal(t, body, f.Body)
		assert.Equal(t, "DECIMAL(5,2)", f.Returns.String())
		assert.Len(t, f.Procedure.Params, 1)
	}
}

func TestTypesInRoutines(t *testing.T) {
	const query = "CREATE FUNCTION f(bytes BYTES, s VARCHAR(9) CHARSET latin1) RETURNS STRING(3) CHARACTER SET ascii COLLATE ascii_bin " +
		"BEGIN DECLARE a, b STRING; RETURN 1; END"
	f, ok := StatementOf(mustParse(t, query).Statement).(*CreateFunction)
	require.True(t, ok)
	assert.Equal(t, []string{"VARCHAR", "ascii", "ascii_bin"}, []string{f.Returns.Type, f.Returns.Charset, f.Returns.Collate})
	assert.Equal(t, "LONGBLOB", f.Procedure.Params[0].Type.Type)
	assert.Equal(t, "latin1", f.Procedure.Params[1].Type.Charset)
	assert.Contains(t, sqlparser.String(f.Procedure.Body), "LONGTEXT")
}

func TestNamesThatVitessRefuses(t *testing.T) {
	for _, name := range refusedNames {
		for _, query := range []string{
			"CREATE TABLE $ (a INT, $ INT, KEY ($))", "INSERT INTO t ($) VALUES (1)", "UPDATE t SET $ = $ + 1",
			"SELECT a AS $, $ FROM t JOIN $ ON $.a = t.$ WHERE $ = 1 ORDER BY $",
		} {
			_, err := first(t, strings.ReplaceAll(query, "$", name), false)
			assert.NoError(t, err, "%s in %s", name, query)
		}
	}
}

func TestSeveralStatements(t *testing.T) {
	want := []string{
		"SELECT ';'",
		"CREATE PROCEDURE p() l: BEGIN IF (a) THEN SELECT IF(a, 1, 2), CASE a WHEN 1 THEN IF(b, 1, 2) END; ELSE LEAVE l; END IF; " +
			"DROP TABLE IF EXISTS t; REPEAT SET a = REPEAT('a', 2); UNTIL a END REPEAT; CASE a WHEN 1 THEN BEGIN END; END CASE; END l",
		"CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW IF new.a THEN SET new.a = 1; END IF",
		"CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET new.a = IF(a, 1, 2)",
		"CREATE TABLE event (a INT) DELETE ROWS 1 DAYS AFTER a",
		"VACUUM t",
	}
	var got []string
	for rest := strings.Join(want, " ; ") + ";\n"; rest != ""; {
		parsed, err := first(t, rest, true)
		require.NoError(t, err, rest)
		got, rest = append(got, parsed.Text), parsed.Rest
	}
	assert.Equal(t, want, got)

	parsed, err := first(t, `/*M!999999\- enable the sandbox mode */; SELECT 1`, true)
	require.ErrorIs(t, err, sqlparser.ErrEmpty)
	assert.Equal(t, "SELECT 1", parsed.Rest)
}

func TestRedact(t *testing.T) {
	for query, want := range map[string]string{
		"UPDATE t1 SET v = 'it''s' /* secret */, `n 1` = -1.5e3 WHERE x IN (0x1F, X'AB', \"s\")":    "UPDATE t1 SET v = ? , `n 1` = -? WHERE x IN (?, ?, ?)",
		"INSERT INTO t VALUES (1,'a'),(2,'b'),(3,')') ON DUPLICATE KEY UPDATE a = VALUES(a), b = 2": "INSERT INTO t VALUES (?,?), ... ON DUPLICATE KEY UPDATE a = VALUES(a), b = ?",
		"DELETE FROM t WHERE a = 'open": "DELETE FROM t WHERE a = ?",
	} {
		assert.Equal(t, want, Redact(query))
	}
	assert.Less(t, len(Redact("DELETE FROM t WHERE a IN ("+strings.Repeat("1,", 1e5)+"1)")), 2*maxRedacted)
}

func TestSplitter(t *testing.T) {
	script := "-- a;\nSELECT ';\n'; SELECT 2 /* ;\n */;;\nDELIMITER $$\nBEGIN a; END$$\ndelimiter ;\n/*!1 x */; tail\n"
	var splitter Splitter
	var got []string
	for line := range strings.Lines(script) {
		got = append(got, splitter.Line(line)...)
	}
	assert.Equal(t, []string{"-- a;\nSELECT ';\n'", "SELECT 2 /* ;\n */", "BEGIN a; END", "/*!1 x */"}, got)
	assert.Equal(t, "tail", splitter.Pending())
}

func FuzzParser(f *testing.F) {
	for _, seed := range []string{
		"SELECT a FROM main.d.t x FOR SYSTEM_TIME BETWEEN ? AND NOW() - INTERVAL 1 DAY, u@-1 FOR SHARE OF x NOWAIT",
		"CREATE OR REPLACE TABLE t (a STRING) PARTITION BY DATE(a) OPTIONS (a = 1) /*!50100 DELETE ROWS 1 DAYS AFTER a */",
		"CREATE FUNCTION f(a INT) RETURNS INT BEGIN RESTORE t VERSION AS OF a; RETURN 1; END; SELECT 1",
		"CREATE VIEW v AS SELECT (SELECT 1 FROM (DESCRIBE HISTORY t) h)",
		"ALTER SCHEMA main.d SET OPTIONS (a = 1), ENABLE PREDICTIVE OPTIMIZATION",
	} {
		for end := range len(seed) + 1 {
			f.Add(seed[:end])
		}
	}
	f.Fuzz(func(t *testing.T, query string) {
		if parsed, err := first(t, query, true); err == nil {
			assert.True(t, strings.HasSuffix(query, parsed.Rest))
			assert.NotNil(t, parsed.Statement)
		}
		Redact(query)
	})
}

func BenchmarkSurvey(b *testing.B) {
	query := "INSERT INTO t VALUES (1, 'some text', 12.50)" + strings.Repeat(", (1, 'some text', 12.50)", 999)
	b.SetBytes(int64(len(query)))
	b.ReportAllocs()
	for b.Loop() {
		_, err := testParser.survey(query, false)
		require.NoError(b, err)
	}
}
