package lake_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/objects/objectstest"
	"github.com/ebbdb/ebb/server/servertest"
)

// request and answer are what testdata/read.py takes and gives.
type request struct {
	Location, Table, Where string
	Catalog, Credential    string
	Version                *int64
	Write                  bool
}

type answer struct {
	servertest.Table
	Types []string
	Error string
}

func (a answer) sorted() []string { return slices.Sorted(slices.Values(a.Lines())) }

type reader func(request) answer

// startReader runs one Python for a whole test, as importing a reader takes longer than all its reads.
func startReader(t *testing.T, format, library, setting string) reader {
	t.Helper()
	python := cmp.Or(os.Getenv(setting), "python3")
	if exec.CommandContext(t.Context(), python, "-c", "import pyarrow, "+library).Run() != nil {
		servertest.Missing(t, library+" (with pyarrow, in the Python that "+setting+" names)")
	}
	process := exec.Command(python, "testdata/read.py", format)
	process.Stderr = t.Output()
	in, err := process.StdinPipe()
	require.NoError(t, err)
	out, err := process.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start())
	t.Cleanup(func() {
		assert.NoError(t, in.Close())
		assert.NoError(t, process.Wait())
	})
	answers := json.NewDecoder(out)
	return func(r request) (a answer) {
		require.NoError(t, json.NewEncoder(in).Encode(r))
		require.NoError(t, answers.Decode(&a))
		return a
	}
}

// audience is a site and the real readers.
type audience struct {
	*site
	readers map[string]reader
	catalog string
}

func TestRealReaders(t *testing.T) {
	for place, options := range map[string]servertest.Options{"disk": {OnDisk: true}, "s3": {ObjectStore: "s3://" + objectstest.Bucket + "/some/prefix"}} {
		t.Run(place, func(t *testing.T) {
			if options.ObjectStore != "" {
				objectstest.Start(t)
			}
			delta := startReader(t, "delta", "deltalake", "EBB_DELTALAKE_PYTHON")
			iceberg := startReader(t, "iceberg", "pyiceberg", "EBB_PYICEBERG_PYTHON")
			a := audience{site: start(t, options)}
			a.catalog, a.readers = a.listen(), map[string]reader{"delta": delta, "iceberg": iceberg, "catalog": func(r request) answer {
				r.Catalog, r.Credential = a.catalog, "root:"+servertest.Password
				return iceberg(r)
			}}
			a.followLife()
			a.readEveryType()
			a.filter()
			assert.Empty(t, a.failures())
		})
	}
}

// expect checks each reader against a query of Ebb's.
func (a audience) expect(r request, query string) {
	a.t.Helper()
	want, err := a.Try(query)
	require.NoError(a.t, err)
	r.Location = a.detail(r.Table, "location")
	for name, read := range a.readers {
		got := read(r)
		if assert.Empty(a.t, got.Error, "%s: %s", name, query) {
			assert.Equal(a.t, want.Columns, got.Columns, "%s: %s", name, query)
			assert.Equal(a.t, answer{Table: want}.sorted(), got.sorted(), "%s: %s", name, query)
		}
	}
}

const thousand = "(WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 1000) SELECT n FROM r)"

func (a audience) followLife() {
	var versions []int64
	for _, statement := range []string{
		"CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(20), at DATETIME(6), KEY (name)) DELETE ROWS 1 DAYS AFTER at " + both,
		"INSERT INTO t SELECT n, CONCAT('name', n), IF(n % 10 = 0, '2029-12-31 01:00:00', NULL) FROM " + thousand + " r",
		"INSERT INTO t VALUES (1001, 'größe', '2030-06-01 10:00:00.123456')",
		"UPDATE t SET name = NULL WHERE id % 97 = 0",
		"DELETE FROM t WHERE id BETWEEN 500 AND 520",
		"CALL advance_clock('1 hour')",
		"ALTER TABLE t RENAME COLUMN name TO `full name`",
		"ALTER TABLE t ADD COLUMN note TEXT, ADD COLUMN size ENUM('s', 'm') NOT NULL DEFAULT 'm' AFTER id",
		"ALTER TABLE t MODIFY size ENUM('s', 'm', 'l') NOT NULL, DROP COLUMN note",
		"UPDATE t SET size = 'l' WHERE id < 5",
		"ALTER TABLE t MODIFY id VARCHAR(10)",
		"RESTORE TABLE t TO VERSION AS OF 3",
		"TRUNCATE TABLE t",
		"CREATE OR REPLACE TABLE t (name BIGINT UNSIGNED, id DATE) AS SELECT 7 AS name, DATE '2030-02-03' AS id",
		"RESTORE TABLE t TO VERSION AS OF 7",
	} {
		a.commit(statement)
		a.expect(request{Table: "t"}, "SELECT * FROM t")
		versions = append(versions, a.version("t"))
	}
	require.Equal(a.t, []string{"883"}, a.Rows("SELECT COUNT(*) FROM t"), "the policy has deleted every tenth row")
	for _, version := range versions {
		a.expect(request{Table: "t", Version: &version}, fmt.Sprint("SELECT * FROM t VERSION AS OF ", version))
	}
	for _, statement := range []string{"OPTIMIZE t; DELETE FROM t WHERE id = 2", "ERASE FROM t WHERE id = 3", "RENAME TABLE t TO u", "DROP TABLE u; CALL advance_clock('1 minute'); UNDROP TABLE u"} {
		a.commit(strings.Split(statement, "; ")...)
		name := a.Rows("SHOW TABLES")[0]
		a.expect(request{Table: name}, "SELECT * FROM "+name)
	}
	// The log no longer starts at its first version.
	a.commit("DELETE FROM u WHERE id = 4")
	a.commit("CALL advance_clock('8 days')")
	oldest := a.version("u")
	a.commit("DELETE FROM u WHERE id = 5")
	require.NotContains(a.t, a.objects(a.home("u")+"_delta_log/"), "00000000000000000000.json")
	a.expect(request{Table: "u", Version: &oldest}, fmt.Sprint("SELECT * FROM u VERSION AS OF ", oldest))
	for name, read := range a.readers {
		assert.NotEmpty(a.t, read(request{Table: "u", Location: a.detail("u", "location"), Write: true}).Error, "%s could write", name)
	}
	a.expect(request{Table: "u"}, "SELECT * FROM u")
}

// everyType has, for each type: how Ebb shows a column as the readers do, Arrow's name for its published type, and two values.
var everyType = []struct{ declared, shown, arrow, low, high string }{
	{"BOOLEAN", "%s", "int64", "FALSE", "TRUE"},
	{"TINYINT", "%s", "int64", "-128", "127"},
	{"SMALLINT UNSIGNED", "%s", "int64", "0", "65535"},
	{"MEDIUMINT", "%s", "int64", "-8388608", "8388607"},
	{"INT UNSIGNED", "%s", "int64", "0", "4294967295"},
	{"BIGINT", "%s", "int64", "-9223372036854775808", "9223372036854775807"},
	{"BIGINT UNSIGNED", "%s", "decimal128(20, 0)", "0", "18446744073709551615"},
	{"BIT(5)", "CAST(%s AS UNSIGNED)", "int64", "0", "b'10101'"},
	{"BIT(64)", "CAST(%s AS UNSIGNED)", "decimal128(20, 0)", "1", "18446744073709551615"},
	{"YEAR", "%s", "int64", "1901", "2155"},
	{"FLOAT", "%s", "float", "-0.1", "1.5"},
	{"DOUBLE", "%s", "double", "-0.1", "123456.789"},
	{"DECIMAL(5, 2)", "%s", "decimal128(5, 2)", "-999.99", "0.01"},
	{"DECIMAL(18, 4)", "%s", "decimal128(18, 4)", "-99999999999999.9999", "99999999999999.9999"},
	{"DECIMAL(19, 0)", "%s", "decimal128(19, 0)", "-9999999999999999999", "9999999999999999999"},
	{"DECIMAL(38, 10)", "%s", "decimal128(38, 10)", "-9999999999999999999999999999.9999999999", "0.0000000001"},
	{"DECIMAL(65, 30)", "%s", "string", "-99999999999999999999999999999999999.5", "0.000000000000000000000000000001"},
	{"DATE", "%s", "date32[day]", "'1000-01-01'", "'9999-12-31'"},
	{"DATETIME(6)", "%s", "timestamp[us]", "'1000-01-01 00:00:00'", "'9999-12-31 23:59:59.999999'"},
	{"TIMESTAMP(6)", "%s", "timestamp[us, tz=UTC]", "'1970-01-01 00:00:01'", "'2038-01-19 03:14:07.000001'"},
	{"DATE", "IF(YEAR(%[1]s) > 0, %[1]s, NULL)", "date32[day]", "'0000-00-00'", "'2030-01-01'"},
	{"DATETIME(6)", "IF(YEAR(%[1]s) > 0, %[1]s, NULL)", "timestamp[us]", "'0000-00-00'", "'2030-01-01 01:02:03.5'"},
	{"TIMESTAMP(6)", "IF(YEAR(%[1]s) > 0, %[1]s, NULL)", "timestamp[us, tz=UTC]", "'0000-00-00'", "'2030-01-01 01:02:03.5'"},
	{"TIME(6)", "%s", "string", "'-838:59:59'", "'10:00:00.000001'"},
	{"CHAR(5)", "%s", "string", "''", "'a'"},
	{"VARCHAR(9) CHARACTER SET latin1", "%s", "string", "'größe'", "'x'"},
	{"LONGTEXT", "%s", "string", "'😀'", "REPEAT('long', 20000)"},
	{"BINARY(3)", "HEX(%s)", "binary", "x'00'", "x'FFFE01'"},
	{"BLOB", "HEX(%s)", "binary", "''", "x'C328'"},
	{"ENUM('a', 'ß')", "%s", "string", "'a'", "'ß'"},
	{"SET('r', 'w', 'x')", "%s", "string", "''", "'r,x'"},
	{"JSON", "%s", "string", "'null'", `'{"a": [1, "b"]}'`},
	{"POINT", "HEX(ST_AsWKB(%s))", "binary", "POINT(1, 2)", "POINT(-3.5, 0)"},
	{"GEOMETRY", "HEX(ST_AsWKB(%s))", "binary", "POINT(1, 2)", "ST_GeomFromText('LINESTRING(0 0, 1 1)')"},
	{"VECTOR(2)", "HEX(%s)", "binary", "STRING_TO_VECTOR('[1, 2]')", "STRING_TO_VECTOR('[0, -1]')"},
	{"INT AS (id * 2) VIRTUAL", "%s", "int64", "DEFAULT", "DEFAULT"},
}

// createEveryType makes the table types, and returns the query that shows it as the readers do.
func (s *site) createEveryType() (query string) {
	columns, shown, low, high := []string{"id INT PRIMARY KEY"}, []string{"id"}, []string{"1"}, []string{"2"}
	for i, c := range everyType {
		name := fmt.Sprint("v", i)
		columns, shown = append(columns, name+" "+c.declared), append(shown, fmt.Sprintf(c.shown, name)+" AS "+name)
		low, high = append(low, c.low), append(high, c.high)
	}
	s.Run("SET sql_mode = ''", "CREATE TABLE types ("+strings.Join(columns, ", ")+") "+both, "CREATE INDEX hidden ON types ((id + 1))")
	// The zero dates come after the first files.
	s.commit("INSERT INTO types VALUES ("+strings.Join(high, ", ")+")", "INSERT INTO types (id) VALUES (3), (4)")
	s.commit("INSERT INTO types VALUES ("+strings.Join(low, ", ")+")", "DELETE FROM types WHERE id = 4")
	return "SELECT " + strings.Join(shown, ", ") + " FROM types"
}

func (a audience) readEveryType() {
	a.expect(request{Table: "types"}, a.createEveryType())
	want := []string{"int64"}
	for _, c := range everyType {
		want = append(want, c.arrow)
	}
	for name, read := range a.readers {
		assert.Equal(a.t, want, read(request{Table: "types", Location: a.detail("types", "location")}).Types, name)
	}
}

// filter has the readers skip files and pages by their bounds, which must not cost a row.
func (a audience) filter() {
	a.Run("CREATE TABLE f (id INT PRIMARY KEY, name TEXT, price DECIMAL(8, 2), day DATE, at DATETIME(6), size ENUM('s', 'm')) " + both)
	for batch := range 3 {
		a.commit(fmt.Sprintf(`INSERT INTO f SELECT n, CONCAT('name', n), (n - 1500) / 100, DATE '2030-01-01' + INTERVAL n DAY,
			TIMESTAMP '2030-01-01 00:00:00' + INTERVAL n * 7 MICROSECOND, 1 + n %% 2 FROM (SELECT n + %d AS n FROM %s r) r`, 1000*batch, thousand))
	}
	a.commit("DELETE FROM f WHERE id % 50 = 7")
	for _, where := range []string{
		"id = 1000", "id > 2990", "name = 'name1234'", "name > 'name998'", "price = -5.00", "price >= 15.00", "size = 'm' AND id < 9",
		"day <= '2030-01-03'", "at >= '2030-01-01T00:00:00.021000'", "at = '2030-01-01T00:00:00.007007'",
	} {
		require.NotEmpty(a.t, a.Rows("SELECT id FROM f WHERE "+where), where)
		a.expect(request{Table: "f", Where: where}, "SELECT * FROM f WHERE "+where)
	}
}
