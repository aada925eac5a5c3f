package sqltests

import (
	"fmt"
	goast "go/ast"
	goparser "go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/server/servertest"
)

// withoutRights has every kind of statement, under the error that it gives a user with no privileges.
var withoutRights = map[int][]string{
	0: {
		"SELECT 1", "SELECT 1 UNION SELECT 2", "SELECT LOAD_FILE('/no/such/file')", "SET @a = 1, sql_mode = ''", "EXPLAIN FORMAT=TREE SELECT 1",
		"CREATE ALERT a EVERY 1 DAY IF EXISTS (SELECT 1)", "DROP ALERT a", "SHOW FILES DROPPED",
		"BEGIN", "SAVEPOINT s", "ROLLBACK TO s", "RELEASE SAVEPOINT s", "COMMIT", "ROLLBACK", "UNLOCK TABLES",
		"PREPARE p FROM 'SELECT 1'", "EXECUTE p", "DEALLOCATE PREPARE p", "SHOW DATABASES", "SHOW SCHEMAS DROPPED", "SHOW PROCESSLIST", "SHOW VARIABLES",
		"SHOW PRIVILEGES", "SHOW GRANTS", "SHOW CREATE USER CURRENT_USER", "SET ROLE NONE", "SET PASSWORD = 'secret'",
		"SET DEFAULT ROLE NONE TO nobody", "WITH c AS (SELECT 1) SELECT * FROM c",
	},
	1044: {
		"USE test", "CREATE DATABASE d", "DROP DATABASE test", "ALTER DATABASE test COLLATE utf8mb4_bin", "SHOW TABLES FROM test",
		"SHOW CREATE DATABASE test", "SHOW TABLE STATUS FROM test", "SHOW TRIGGERS FROM test", "SHOW EVENTS FROM test",
		"SHOW CREATE EVENT test.e", "CREATE TEMPORARY TABLE test.u (a INT)", "LOCK TABLES test.t READ",
		"CREATE PROCEDURE test.q() SELECT 1", "CREATE FUNCTION test.g() RETURNS INT RETURN 1",
		"CREATE EVENT test.f ON SCHEDULE EVERY 1 DAY DO SELECT 1", "ALTER EVENT test.e DISABLE", "DROP EVENT test.e",
		"ALTER SCHEMA test SET OPTIONS (max_time_travel_hours = 48)", "RESTORE DATABASE test TIMESTAMP AS OF NOW()", "UNDROP SCHEMA d",
		"SHOW TABLES DROPPED IN test", "GRANT SELECT ON test.* TO nobody", "REVOKE SELECT ON test.* FROM root",
		"SHOW GRANTS FOR root", "SHOW CREATE USER root",
	},
	1095: {"KILL 2", "KILL QUERY 2"},
	1142: {
		"SELECT * FROM test.t", "SELECT * FROM test.absent", "SELECT * FROM test.v", "TABLE test.t", "SELECT * FROM test.t@v0",
		"SHOW FILE (SELECT a FROM test.t)", "SELECT 1 UNION SELECT a FROM test.t", "SELECT 1 ORDER BY (SELECT a FROM test.t)", "SET @a = (SELECT a FROM test.t)",
		"SELECT * FROM (VALUES ROW((SELECT a FROM test.t))) x", "WITH RECURSIVE t AS (SELECT * FROM test.t) SELECT * FROM t",
		"SELECT * FROM information_schema.tables AS OF (SELECT a FROM test.t)", "SHOW DATABASES WHERE (SELECT a FROM test.t)",
		"EXPLAIN SELECT * FROM test.t", "PREPARE p FROM 'SELECT * FROM test.t'", "DESCRIBE HISTORY test.t",
		"INSERT INTO test.t VALUES (2)", "REPLACE INTO test.t VALUES (2)", "UPDATE test.t SET a = 2", "DELETE FROM test.t",
		"LOAD DATA LOCAL INFILE 'x' INTO TABLE test.t", "TRUNCATE test.t", "ANALYZE TABLE test.t",
		"CREATE TABLE test.u (a INT)", "DROP TABLE test.t", "RENAME TABLE test.t TO test.u", "ALTER TABLE test.t ADD b INT",
		"CREATE INDEX i ON test.t (a)", "CREATE VIEW test.w AS SELECT 1", "DROP VIEW test.v",
		"CREATE TRIGGER test.h AFTER INSERT ON test.t FOR EACH ROW SET @a = 1", "DROP TRIGGER test.g", "SHOW CREATE TRIGGER test.g",
		"DESCRIBE test.t", "SHOW COLUMNS FROM t FROM test", "SHOW INDEX FROM test.t", "SHOW CREATE TABLE test.t", "SHOW CREATE VIEW test.v",
		"SHOW TBLPROPERTIES test.t", "DESCRIBE TABLE EXTENDED test.t", "DESCRIBE DETAIL test.t", "ALTER TABLE test.t DROP ROW DELETION",
		"RESTORE test.t VERSION AS OF 0", "UNDROP TABLE test.u", "CREATE TABLE test.u CLONE test.t", "DROP SNAPSHOT TABLE test.t",
		"VACUUM test.t", "OPTIMIZE test.t", "REORG TABLE test.t APPLY (PURGE)", "ERASE FROM test.t WHERE a = 1",
		"CREATE ROW ACCESS POLICY p ON test.t FILTER USING (TRUE)", "DROP ALL ROW ACCESS POLICIES ON test.t", "SHOW ROW ACCESS POLICIES ON test.t",
		"REFRESH STREAMING TABLE test.t", "CREATE STREAMING TABLE test.s AS SELECT * FROM STREAM(test.t)", "SELECT * FROM table_changes('test.t', 0)",
		"GRANT SELECT ON test.t TO nobody", "CREATE ALERT b EVERY 1 DAY IF EXISTS (SELECT * FROM test.t)", "CALL run_maintenance('test.t')",
	},
	1227: {
		"DUMP FOLDER", "CHECK FOLDER",
		"SET GLOBAL max_connections = 1", "SET @@global.max_connections = 1", "SET @a = 1, PERSIST max_connections = 1",
		"CALL advance_clock('1 seconds')", "CALL allow_fail_safe_recovery('test', '1 hours')", "SET GLOBAL TRANSACTION READ ONLY", "FLUSH PRIVILEGES", "SELECT 1 INTO OUTFILE '/no/such/file'",
		"CREATE USER u", "ALTER USER root IDENTIFIED BY 'x'", "ALTER USER nobody ACCOUNT UNLOCK", "SET PASSWORD FOR root = 'x'",
		"RENAME USER root TO u", "DROP USER root", "CREATE ROLE r", "GRANT root TO nobody", "REVOKE root FROM root",
		"GRANT ALL ON *.* TO nobody", "REVOKE ALL, GRANT OPTION FROM root", "SET DEFAULT ROLE NONE TO root",
		"ALTER PROJECT main SET OPTIONS (default_max_time_travel_hours = 48)", "SHOW REPLICA STATUS", "START REPLICA", "STOP REPLICA",
		"RESET REPLICA", "CHANGE REPLICATION SOURCE TO SOURCE_PORT = 1", "CHANGE REPLICATION FILTER REPLICATE_DO_TABLE = (d.t)",
		"UNDROP FILE '/Users/nobody/q' FROM FAIL_SAFE", "BINLOG 'AAAA'", "PURGE BINARY LOGS TO 'x'", "CREATE SPATIAL REFERENCE SYSTEM 9 NAME 'n' DEFINITION 'd'",
	},
	1370: {"CALL test.p()", "DROP PROCEDURE test.p", "SHOW CREATE PROCEDURE test.p", "DROP FUNCTION test.f", "SHOW CREATE FUNCTION test.f"},
	50009: {
		"CREATE FOLDER '/Users/root/f'", "CREATE QUERY '/Users/root/q' AS ''", "SHOW FILES IN '/Users/root'", "SHOW FILE '/Users/root/q'",
		"SHOW FILE VERSIONS '/Users/root/q'", "RUN FILE '/Users/root/q'", "MOVE FILE '/Users/root/q' TO '/Users/nobody/q'",
		"DROP FOLDER '/Users/root'", "UNDROP FILE '/Users/root/q'", "GRANT ADMIN ON FOLDER '/Users/root' TO nobody",
		"REVOKE ADMIN ON FOLDER '/Users/root' FROM root", "SHOW GRANTS ON FOLDER '/Users/root'",
	},
	1644: {"SIGNAL SQLSTATE '45000'"},
}

// notSentAlone are vitess's kinds that stand only inside others, or that Ebb's own grammar reads instead.
var notSentAlone = strings.Fields(`ParenSelect ValuesStatement BeginEndBlock CaseStatement IfStatement Declare OpenCursor CloseCursor
	FetchCursor Loop Repeat While Leave Return Iterate Resignal InjectedStatement SrsAttribute Stream OtherRead OtherAdmin CreateUser RenameUser DropUser
	CreateRole DropRole GrantPrivilege GrantRole GrantProxy RevokePrivilege RevokeRole RevokeProxy ShowGrants`)

func TestUserWithoutRights(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	root := s.Connect("root", "test")
	root.Run("CREATE USER nobody IDENTIFIED BY 'secret'", "CREATE TABLE t (a INT)", "INSERT INTO t VALUES (1)",
		"CREATE VIEW v AS SELECT * FROM t", "CREATE PROCEDURE p() SELECT 1", "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW SET new.a = 1",
		"CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO SELECT 1")
	require.Equal(t, []string{"2"}, root.Rows("SELECT CONNECTION_ID()"))
	nobody, sql := s.Connect("nobody", ""), parser.New(parser.Config{})
	tried := map[string]bool{}
	for want, statements := range withoutRights {
		for _, text := range statements {
			_, err := nobody.Try(text)
			assert.Equal(t, want, servertest.ErrorNumber(err), "%s: %v", text, err)
			parsed, err := sql.ParseSimple(text)
			require.NoError(t, err, text)
			tried[fmt.Sprintf("%T", parsed)], tried[fmt.Sprintf("%T", parser.StatementOf(parsed))] = true, true
		}
	}
	for _, kind := range notSentAlone {
		tried["*sqlparser."+kind] = true
	}
	vitess := strings.TrimSpace(output(t, command(t, "go", "list", "-f", "{{.Dir}}", "github.com/dolthub/vitess/go/vt/sqlparser")))
	kinds := append(statementKinds(t, "../parser"), statementKinds(t, vitess)...)
	require.Greater(t, len(kinds), 80)
	for _, kind := range kinds {
		assert.True(t, tried[kind], "withoutRights has no %s", kind)
	}
}

// statementKinds reads a parser's source for its types of statement: Ebb's embed node, and vitess's have iStatement.
func statementKinds(t *testing.T, dir string) (kinds []string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	require.NoError(t, err)
	for _, path := range paths {
		file, err := goparser.ParseFile(token.NewFileSet(), path, nil, goparser.SkipObjectResolution)
		require.NoError(t, err)
		goast.Inspect(file, func(node goast.Node) bool {
			switch n := node.(type) {
			case *goast.FuncDecl:
				if n.Name.Name == "iStatement" {
					receiver := n.Recv.List[0].Type
					if pointer, ok := receiver.(*goast.StarExpr); ok {
						receiver = pointer.X
					}
					kinds = append(kinds, fmt.Sprint("*sqlparser.", receiver))
				}
				return false
			case *goast.TypeSpec:
				if fields, ok := n.Type.(*goast.StructType); ok && len(fields.Fields.List) > 0 && fmt.Sprint(fields.Fields.List[0].Type) == "node" {
					kinds = append(kinds, "*parser."+n.Name.Name)
				}
			}
			return true
		})
	}
	return kinds
}

func TestFileAccess(t *testing.T) {
	base := t.TempDir()
	dir, sibling := filepath.Join(base, "files"), filepath.Join(base, "files-private")
	for _, folder := range []string{dir, sibling} {
		require.NoError(t, os.Mkdir(folder, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, "in"), []byte("7"), 0o600))
	}
	require.NoError(t, os.Symlink(sibling, filepath.Join(dir, "link")))
	require.NoError(t, os.Symlink(filepath.Join(sibling, "new"), filepath.Join(dir, "dangling")))

	refused := func(c *servertest.Conn, path string, want int) {
		t.Helper()
		assert.Equal(t, []string{"NULL"}, c.Rows("SELECT LOAD_FILE(?)", path), path)
		assert.Equal(t, want, c.Fails("LOAD DATA INFILE '"+path+"' INTO TABLE t"), path)
		assert.Equal(t, want, c.Fails("SELECT 1 INTO OUTFILE '"+path+"'"), path)
		assert.Equal(t, want, c.Fails("SELECT 1 INTO DUMPFILE '"+path+"'"), path)
	}
	refused(servertest.Start(t, servertest.Options{}).Connect("root", "test"), dir+"/in", 1290)

	s := servertest.Start(t, servertest.Options{FileDir: dir})
	root := s.Connect("root", "test")
	root.Run("CREATE TABLE t (a INT)", "CREATE USER ada IDENTIFIED BY 'secret'", "GRANT ALL ON test.* TO ada",
		"CREATE PROCEDURE echo(a BLOB) SELECT a",
		"LOAD DATA INFILE '"+dir+"/in' INTO TABLE t", "SELECT * FROM t INTO OUTFILE '"+dir+"/out'")
	assert.Equal(t, []string{"7"}, root.Rows("SELECT LOAD_FILE(?)", dir+"/out"))
	for _, path := range []string{sibling + "/in", sibling + "/new", dir + "/../files-private/in", dir + "/link/in", dir + "/link/new", dir + "/dangling", "in"} {
		refused(root, path, 1290)
	}
	ada := s.Connect("ada", "test")
	refused(ada, dir+"/in", 1227)
	assert.Equal(t, []string{"NULL"}, ada.Rows("CALL echo(LOAD_FILE('"+dir+"/in'))"), "arguments have the caller's privileges")
}

func TestEventRunsAsItsDefiner(t *testing.T) {
	s := servertest.Start(t, servertest.Options{RealClock: true})
	root := s.Connect("root", "test")
	root.Run("CREATE TABLE mine (who TEXT)", "CREATE TABLE private (a INT)", "CREATE USER ada IDENTIFIED BY 'secret'",
		"GRANT EVENT ON test.* TO ada", "GRANT INSERT ON mine TO ada", "CREATE EVENT e ON SCHEDULE EVERY 1 SECOND DISABLE DO SELECT 1")
	s.Connect("ada", "test").Run(`ALTER EVENT e ENABLE DO BEGIN
		INSERT INTO mine VALUES (CURRENT_USER());
		INSERT INTO private VALUES (1);
	END`)
	require.Eventually(t, func() bool { return len(root.Rows("SELECT * FROM mine")) > 1 }, 20*time.Second, 20*time.Millisecond)
	assert.Equal(t, []string{"ada@%"}, root.Rows("SELECT DISTINCT who FROM mine"))
	assert.Empty(t, root.Rows("SELECT * FROM private"))
}
