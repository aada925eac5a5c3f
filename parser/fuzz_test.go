package parser

import (
	"errors"
	"strings"
	"testing"

	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/vt/sqlparser"
	"github.com/stretchr/testify/require"
)

func addSeeds(f *testing.F) {
	f.Helper()
	for _, o := range openings {
		f.Add(strings.NewReplacer("[", "", "]", "", "_", "d.t", "'", "'a'", "...", "SELECT", "|", " ").Replace(o.pattern) + " t")
	}
	for _, seed := range []string{
		"SELECT a, `b` FROM main.d.t@v3 JOIN u FOR SYSTEM_TIME AS OF NOW() - INTERVAL 1 DAY x WHERE a = ? FOR SHARE OF x NOWAIT; SELECT 2",
		"SELECT * FROM t VERSION AS OF 1, table_changes('t', 1, 2), STREAM(s), system.storage.x WHERE a = ANY (SELECT @v := 1--2)",
		"CREATE TABLE t (a INT, b DATE) PARTITION BY DATE(b) CLUSTER BY a DELETE ROWS 3 DAYS AFTER b TBLPROPERTIES ('k' = 'v') AS SELECT 1",
		"CREATE OR REFRESH STREAMING TABLE s AS SELECT CAST(a AS INTEGER) FROM STREAM(t)",
		"CREATE DEFINER = CURRENT_USER FUNCTION f(a INT) RETURNS INT l:BEGIN DECLARE x INT; IF a THEN RESTORE t TO VERSION AS OF 1; END IF; RETURN CASE WHEN a THEN 1 END; END",
		"CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET NEW.a = 1",
		"/*!50003 CREATE*/ /*M! x */ /*!99999 y */ SCHEMA d OPTIONS (a = 1)",
		"ERASE FROM t WHERE a IN (1, 'x''y\\n', 0x1f, .5e3)", "GRANT SELECT (a), ALL ON d.* TO 'u'@'%' WITH GRANT OPTION",
		"CREATE ROW ACCESS POLICY p ON t GRANT TO (u) FILTER USING (a = 1)", "ALTER TABLE t MODIFY a SERIAL, ADD b LONG VARCHAR",
		"DELETE FROM t x WHERE a IS UNKNOWN # c\n", "DESCRIBE HISTORY t LIMIT 1", "INSERT INTO t VALUES (1, \"a\"), (2, b'1')",
		"DELIMITER $$\nSELECT ';'$$ /* a\n; */ SELECT 'b\nc'$$\nDELIMITER ;\nSELECT 1; -- d\n",
	} {
		f.Add(seed)
	}
}

// FuzzFirst covers the token pass and the grammar of Ebb's own statements.
func FuzzFirst(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string) {
		for _, ansi := range []bool{false, true} {
			parsed, err := testParser.First(t.Context(), text, true, sqlparser.ParserOptions{AnsiQuotes: ansi})
			if err != nil && !errors.Is(err, sqlparser.ErrEmpty) {
				require.ErrorAs(t, err, new(*mysql.SQLError))
				continue
			}
			require.True(t, strings.HasSuffix(text, parsed.Rest))
			require.True(t, parsed.Rest == "" || len(parsed.Rest) < len(text), "a script must make progress")
		}
	})
}

func FuzzScanner(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, src string) {
		s, end := scanner{src: src}, 0
		for token := s.next(); token.kind != endOfText; end, token = token.end(), s.next() {
			require.True(t, token.start >= end && token.text != "" && src[token.start:token.end()] == token.text)
		}
		require.Equal(t, src, unquote((&scanner{src: QuoteName(src)}).next().text))
		if secret := "'" + strings.NewReplacer("'", "''", `\`, `\\`).Replace(src) + "'"; Redact("SET a = "+secret) != "SET a = ?" {
			t.Fatal("a literal is not redacted")
		}
	})
}

// FuzzSplitter checks that the statements are the script's own text, in its order.
func FuzzSplitter(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, script string) {
		var splitter Splitter
		var statements []string
		for line := range strings.Lines(script) {
			statements = append(statements, splitter.Line(line)...)
		}
		require.NotContains(t, statements, "")
		rest := script
		for _, statement := range append(statements, splitter.Pending()) {
			for line := range strings.Lines(statement) { // A DELIMITER line between comments is left out.
				var found bool
				_, rest, found = strings.Cut(rest, strings.TrimSuffix(line, "\n"))
				require.True(t, found, line)
			}
		}
	})
}
