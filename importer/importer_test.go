package importer_test

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/ebbdb/ebb/importer"
	"github.com/ebbdb/ebb/server/servertest"
)

type options = importer.Options

// client imports into test.t.
type client struct {
	*servertest.Conn
	t  *testing.T
	db *sql.DB
}

func start(t *testing.T) client {
	t.Helper()
	s := servertest.Start(t, servertest.Options{})
	config := s.Config("root", "")
	config.Params = map[string]string{"time_zone": "'+02:00'", "sql_mode": "''", "autocommit": "0"}
	return client{s.Connect("root", "test"), t, s.Open(config)}
}

func (c client) write(name, content string) string {
	path := filepath.Join(c.t.TempDir(), name)
	require.NoError(c.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (c client) try(content string, o options) (importer.Report, error) {
	return importer.Import(c.t.Context(), c.db, c.write("file", content), importer.Table{Database: "test", Name: "t"}, o)
}

// fresh imports into a new table, and returns its types and then its rows.
func (c client) fresh(content string, o options) []string {
	c.t.Helper()
	c.Run("DROP TABLE IF EXISTS t")
	report, err := c.try(content, o)
	require.NoError(c.t, err, "%.300s", content)
	var types []string
	for _, column := range report.Created {
		types = append(types, column[strings.LastIndex(column, "` ")+2:])
	}
	return append([]string{strings.Join(types, " ")}, c.Rows("SELECT * FROM t")...)
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(content)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	c, clean := start(t), read(t, "orders.csv")
	want := []string{
		"BIGINT VARCHAR(255) VARCHAR(255) DECIMAL(18,2) DATE DATETIME BOOLEAN DECIMAL(38,0)",
		"1 | Ada Lovelace | 01234 | 1250.50 | 2030-01-02 | 2030-01-03 10:00:00 | 1 | 12345678901234567890",
		"2 | Müller, Zoë | 90210 | -35.25 | 2030-01-31 | 2030-02-01 23:59:59 | 0 | 22345678901234567890",
		`3 | Cyd "C" \N | 00501 | 0.75 | 2030-02-03 | NULL | 1 | 32345678901234567890`,
		"4 | NULL | 10001 | 1999000.00 | 2030-12-25 | 2030-12-26 08:30:00 | 0 | NULL",
	}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, content := range map[string]string{
		"clean": clean, "mark": "\ufeff" + clean, "UTF-16": utf16, "CRLF": with("\n", "\r\n"), "CR": with("\n", "\r"),
		"empty rows": with("\n", "\n\n,,,\n  \n"), "no last break": strings.TrimSpace(clean), "trailing separator": with("\n", ",\n"),
		"title": "Orders,,,,,,,\n\n" + clean, "comments": "# Exported: today\n# By: root, again\n" + clean, "details": "Source:,bank\nOn:,2030-01-02\n\n" + clean, "hint": "sep=,\n" + clean,
		"padded": with(", ", ", ", ",", ", "), "tabs": with(", ", ", ", ",", "\t"), "bare quotes": with(`"Cyd ""C"" \N"`, `Cyd "C" \N`),
		"thousands":   with("1250.50", `"1,250.50"`, "1999000.00", `"1,999,000.00"`, "-35", "−35"),
		"month first": with("2030-01-02", "1/2/2030", "2030-01-31", "1/31/2030", "2030-02-03", "2/3/2030", "2030-01-03 10:00:00", "1/3/2030 10:00 AM"),
		"day first":   with("2030-01-02", "02/01/2030", "2030-12-25", "25/12/2030", "2030-01-03 ", "03/01/2030 "),
		"month names": with("2030-01-02", "2 Jan 2030", "2030-01-31", `"January 31, 2030"`, "2030-01-03 ", "2030/01/03T"),
		"German":      read(t, "orders-german.csv"),
	} {
		assert.Equal(t, want, c.fresh(content, options{}), name)
		c.fresh(clean, options{})
		c.Run("TRUNCATE t")
		_, err := c.try(content, options{})
		require.NoError(t, err, name)
		assert.Equal(t, want[1:], c.Rows("SELECT * FROM t"), "%s, into the table", name)
	}
	assert.Equal(t, []string{"1"}, c.Rows("SELECT COUNT(*) FROM t WHERE customer_name = 'NULL'"))
	western, err := charmap.Windows1252.NewEncoder().String(clean)
	require.NoError(t, err)
	_, err = c.try(western, options{})
	require.ErrorContains(t, err, "line 3")
	require.ErrorContains(t, err, "--encoding")
	assert.Equal(t, want, c.fresh(western, options{Encoding: "windows-1252"}))
}

func TestTypesLoseNothing(t *testing.T) {
	c := start(t)
	for values, want := range map[string]string{
		"1 -9223372036854775808":                      "BIGINT 1 -9223372036854775808",
		"1 9223372036854775808":                       "DECIMAL(38,0) 1 9223372036854775808",
		"1.5 0.30000000000000004":                     "DECIMAL(18,17) 1.50000000000000000 0.30000000000000004",
		"1.5 2.5e-3":                                  "DOUBLE 1.5 0.0025",
		"1.234 2.500":                                 "DECIMAL(18,3) 1.234 2.500",
		"2030-01-02 2030-01-02T03:04:05.25":           "DATETIME(6) 2030-01-02 00:00:00.000000 2030-01-02 03:04:05.250000",
		"2030-01-02T01:00:00+05:30 2030-01-02T01:00Z": "DATETIME 2030-01-01 19:30:00 2030-01-02 01:00:00",
		"01.02.2030 03.04.2030":                       "DATE 2030-02-01 2030-04-03",
	} {
		assert.Equal(t, want, strings.Join(c.fresh("a\n"+strings.ReplaceAll(values, " ", "\n"), options{}), " "))
	}
	for _, values := range []string{
		"7 007", "+4930123 +4930124", "12E3 14E5", "1 " + strings.Repeat("9", 66), "1e-5 12345678901234567891", "1e+999 1", "1 n/a", "1 true", "1.2.3 1.2",
		"2030-02-30 2030-01-01", "1/2/30 3/4/30", "13/01/2030 01/13/2030", "2030-01-02T01:00:00Z 2030-01-02T01:00:00", "2030-01-02T01:00:00.1234567 2030-01-02",
	} {
		assert.Equal(t, "VARCHAR(255) "+values, strings.Join(c.fresh("a\n"+strings.ReplaceAll(values, " ", "\n"), options{}), " "))
	}
}

func TestTheWholeFileDecides(t *testing.T) {
	c, long := start(t), strings.Repeat("é", 300)
	content := "zip,amount,note,day\n" + strings.Repeat("12345,1,x,2030-01-02\n", 30_000) + "01234,0.125," + long + ",2030-01-02 03:04\n"
	got := c.fresh(content, options{})
	assert.Len(t, got, 30_002)
	assert.Equal(t, "VARCHAR(255) DECIMAL(18,3) LONGTEXT DATETIME", got[0])
	assert.Contains(t, got, "01234 | 0.125 | "+long+" | 2030-01-02 03:04:00")
	assert.Equal(t, []string{"0"}, c.Rows("SELECT version FROM (DESCRIBE HISTORY t) h"))

	got = c.fresh("day\n"+strings.Repeat("01/02/2030\n", 11_000)+"01/13/2030\n", options{})
	assert.Equal(t, []string{"DATE", "2030-01-02"}, got[:2])
	got = c.fresh(strings.Repeat(`{"a":1}`+"\n", 11_000)+`{"b":"late"}`, options{})
	assert.Equal(t, "BIGINT VARCHAR(255)", got[0])
	assert.Contains(t, got, "NULL | late")
}

func TestAmbiguityNamesTheLineAndTheFlag(t *testing.T) {
	c := start(t)
	for _, test := range []struct {
		content, message string
		settled          options
		want             string
	}{
		{"a\n\n01/02/2030\n", `line 3: "01/02/2030".*--date-order`, options{DateOrder: "dmy"}, "2030-02-01"},
		{"a\n01/02/2030\n", `--text "a"`, options{Text: []string{"A"}}, "01/02/2030"},
		{"a;b\nx;1.234\n", `line 2: "1.234".*--decimal-mark`, options{DecimalMark: "comma"}, "x | 1234"},
		{"a\tb\nx\t1,234\n", `line 2: "1,234".*--decimal-mark`, options{DecimalMark: "comma"}, "x | 1.234"},
		{"a,b\nx,\"1,2\"\n", `line 2: "1,2".*--decimal-mark`, options{DecimalMark: "comma"}, "x | 1.2"},
		{"a;b,c\nx;y,z\n", `line 1: .*--separator`, options{Separator: ";"}, "x | y,z"},
		{"price\n1,5\n2,25\n", `line 2: "1".*--separator`, options{Separator: ";"}, "1.50"},
		{"x,1\ny,2\n", `line 1: "1".*--no-header`, options{NoHeader: true}, "x | 1"},
		{"Names\nfirst,last\nAda,King\n", `line 1: "Names".*--header-line`, options{HeaderLine: 2}, "Ada | King"},
		{"a,b\n,kg\nx,1\ny,2\n", `line 2: "kg".*--skip-lines 2`, options{SkipLines: []int{2}}, "x | 1"},
		{"a,b\nx,1\nTotal,1\n", `line 3: "Total".*--every-row`, options{EveryRow: true}, "x | 1"},
		{"a,b\nx,1\na,b\n", `line 3: it repeats the header`, options{SkipLines: []int{3}}, "x | 1"},
		{"a,b\nx,\"1\ny,2\n", `line 2: a quotation mark is never closed.*--no-quotes`, options{NoQuotes: true, EveryRow: true}, `x | "1`},
		{"a,b\n\"x\ny\",1\nz\n", `line 4: "z" has 1 of the 2 fields`, options{SkipLines: []int{4}}, "x\ny | 1"},
		{"a,b\nx,1\ny,2,3\n", `line 3: "3" is in field 3`, options{SkipLines: []int{3}}, "x | 1"},
		{"{\"a\":1}\n{\"a\":\n", `line 2: .* is not one whole JSON object`, options{SkipLines: []int{2}}, "1"},
	} {
		c.Run("DROP TABLE IF EXISTS t")
		_, err := c.try(test.content, options{})
		require.Error(t, err, test.content)
		assert.Regexp(t, test.message, err.Error())
		assert.Empty(t, c.Rows("SHOW TABLES"))
		assert.Equal(t, test.want, c.fresh(test.content, test.settled)[1])
	}
}

func TestExistingTable(t *testing.T) {
	c := start(t)
	c.Run("SET time_zone = '+02:00'", `CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, full_name VARCHAR(5) NOT NULL, price DECIMAL(5,2) CHECK (price >= 0),
		day DATE, at TIMESTAMP NULL, flags BIT(8), size ENUM('s', 'm') DEFAULT 'm', twice DECIMAL(6,2) AS (2 * price))`)
	report, err := c.try("FLAGS,Full Name,price,day,at,extra,twice\n5,Ada,1.5000,31 Jan 2030,2030-01-02T00:00:00Z,x,9\n0,,NA,,2030-01-02 00:00,x,9\n",
		options{Null: []string{"NA"}, SkipColumns: []string{"extra"}})
	require.NoError(t, err)
	assert.Equal(t, int64(2), report.Rows)
	assert.Contains(t, report.Notes, `the file has no column "size", which got its default`)
	const all = "SELECT id, full_name, price, day, at, flags + 0, size, twice FROM t"
	want := []string{"1 | Ada | 1.50 | 2030-01-31 | 2030-01-02 02:00:00 | 5 | m | 3.00", "2 |  | NULL | NULL | 2030-01-02 00:00:00 | 0 | m | NULL"}
	assert.Equal(t, want, c.Rows(all))

	for row, message := range map[string]string{
		"1,x,1,,s": "Duplicate", "11,longer,1,,s": "longer", "11,x,1000,,s": "ange", "11,x,-1,,s": "onstraint", "11,x,1,,xl": "size",
		"11,x,1.005,,s": `"1.005" in "price" has more decimals`, "11,x,n/a,,s": `--null "n/a"`, "11,x,1,2030-01-02 10:00,s": "has a time", "11,x,1,2030-01-02 10:00:00,s": "has a time", "11,x,1,2030-13-02,s": "is no date", "11,x,1,47484,s": "is no date",
	} {
		_, err := c.try("id,full_name,price,day,size\n10,ok,1,2030-01-01,s\n\n"+row+"\n12,ok,1,,s\n", options{})
		require.ErrorContains(t, err, "line 4: ", row)
		require.ErrorContains(t, err, message)
	}
	_, err = c.try("id,nickname\n20,x\n", options{})
	require.ErrorContains(t, err, `--skip-columns "nickname"`)
	assert.Equal(t, want, c.Rows(all))
}

func TestTextStaysText(t *testing.T) {
	c := start(t)
	c.fresh("a`); DROP DATABASE test; --,it's ?\n\"'); --\t\\\r\n\x00\",\\N\n", options{})
	table, err := c.Try("SELECT * FROM t")
	require.NoError(t, err)
	assert.Equal(t, servertest.Table{Columns: []string{"a`); DROP DATABASE test; --", "it's ?"}, Rows: [][]string{{"'); --\t\\\r\n\x00", `\N`}}}, table)
}

func TestJSON(t *testing.T) {
	c := start(t)
	objects := []string{
		`{"id":1,"zip":"12345","at":"2030-01-02T03:04:05Z","doc":{"k":[1]},"exact":[0.12345678901234567891],"note":""}`,
		`{"doc":"plain","ID":12345678901234567890123,"zip":null,"note":"\u00e9"}`,
	}
	want := []string{
		"DECIMAL(38,0) VARCHAR(255) DATETIME JSON VARCHAR(255) VARCHAR(255)",
		`1 | 12345 | 2030-01-02 03:04:05 | {"k": [1]} | [0.12345678901234567891] |`, `12345678901234567890123 | NULL | NULL | "plain" | NULL | é`,
	}
	assert.Equal(t, want, c.fresh(strings.Join(objects, "\r\n\r\n"), options{}))
	assert.Equal(t, want, c.fresh("[\n"+strings.Join(objects, ",\n")+"\n]\n", options{Format: "jsonl"}))
	_, err := c.try("["+objects[0], options{Format: "jsonl"})
	require.ErrorContains(t, err, "row 2")
}

// DuckDB wrote the file.
func TestParquet(t *testing.T) {
	c, content := start(t), read(t, "types.parquet")
	assert.Equal(t, []string{
		"INT BIGINT UNSIGNED INT UNSIGNED FLOAT DOUBLE DECIMAL(9,3) DECIMAL(30,4) VARCHAR(255) LONGBLOB DATE DATETIME(6) DATETIME(6) VARCHAR(255) TIME(6) CHAR(36) BOOLEAN JSON JSON JSON JSON",
		"1 | 18446744073709551615 | 200 | 1.5 | 0.1 | -12.345 | -123456789012345678901234.5678 | 007 | \xff\x00\t\\ | 1969-12-31 | 2030-01-02 03:04:05.000006 | " +
			"2030-01-02 01:04:05.000000 | 2030-01-02 03:04:05.123456789 | 10:20:30.500000 | 00112233-4455-6677-8899-aabbccddeeff | 1 | [[1, null], [], null] | " +
			`{"a": "2030-01-01", "b": [1.5], "c": null} | {"1": "x", "2": null} | {"k": 1}`,
		"2" + strings.Repeat(" | NULL", 19),
	}, c.fresh(content, options{}))
	_, err := c.try(content[:len(content)/2], options{})
	require.ErrorContains(t, err, "no whole Parquet file")
}

func TestAllOrNothing(t *testing.T) {
	c := start(t)
	var content strings.Builder
	content.WriteString("id,note\n")
	for id := range 60_000 {
		fmt.Fprintf(&content, "%d,some words to fill several packets\n", id)
	}
	interrupted := func(database string) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		_, err := importer.Import(ctx, c.db, c.write("file", content.String()), importer.Table{Database: database, Name: "t"}, options{Progress: func(share float64) {
			if share > 0.7 {
				interrupt()
			}
		}})
		require.ErrorIs(t, err, context.Canceled)
	}
	interrupted("test")
	interrupted("other")
	_, err := c.try(content.String()+"cut", options{})
	require.ErrorContains(t, err, "line 60002")
	_, err = importer.Import(t.Context(), c.db, c.write("file", "id\n1\n1\n"), importer.Table{Database: "other", Name: "t"}, options{PrimaryKey: []string{"id"}})
	require.ErrorContains(t, err, "line 3: Error 1062")
	assert.NotContains(t, c.Rows("SHOW DATABASES"), "other")
	assert.Empty(t, c.Rows("SHOW TABLES"))
	assert.Empty(t, c.Rows("SHOW TABLES DROPPED"))

	c.Run("CREATE TABLE t (id INT, note TEXT)")
	interrupted("test")
	assert.Empty(t, c.Rows("SELECT * FROM t"))
}

func TestCreateFromFile(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	c := s.Connect("root", "test")
	mysql.RegisterReaderHandler("new", func() io.Reader { return strings.NewReader("\\N\t5\n\\N\t6\n") })
	defer mysql.DeregisterReaderHandler("new")
	const from = " FROM LOCAL INFILE 'Reader::new'"
	c.Run("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, n INT) CLUSTER BY (n)"+from, "CREATE USER ada IDENTIFIED BY 'secret'", "GRANT CREATE ON test.* TO ada")
	assert.Equal(t, []string{"1 | 5", "2 | 6"}, c.Rows("SELECT * FROM t"))
	for statement, number := range map[string]int{
		"CREATE TABLE u (a INT NOT NULL, n INT)" + from: 1048, "CREATE TABLE u (a INT, n INT CHECK (n < 6))" + from: 3819, "CREATE TABLE u (a INT)" + from: 1262,
		"CREATE TEMPORARY TABLE u (a INT, n INT)" + from: 1235, "CREATE TABLE u (a INT)" + from + " AS SELECT 1": 1064,
	} {
		assert.Equal(t, number, s.Connect("root", "test").Fails(statement), statement)
	}
	assert.Equal(t, 1142, s.Connect("ada", "test").Fails("CREATE TABLE u (a INT, n INT)"+from))
	assert.Equal(t, []string{"t"}, c.Rows("SHOW TABLES"))
}

func TestNumbersThatAreNoQuantities(t *testing.T) {
	c := start(t)
	for _, separator := range []string{";", ","} {
		got := c.fresh(strings.ReplaceAll("n;ip\n1;192.168.100.200\n2;10.100.200.100\n", ";", separator), options{})
		assert.Equal(t, []string{"BIGINT VARCHAR(255)", "1 | 192.168.100.200", "2 | 10.100.200.100"}, got)
	}
	c.Run("DROP TABLE t", "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, size ENUM('5', '7'))")
	_, err := c.try("id,size\n1,2\n", options{})
	require.ErrorContains(t, err, "is not in enum")
	_, err = c.try("id,size\n0,7\n", options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"0 | 7"}, c.Rows("SELECT * FROM t"))
}
