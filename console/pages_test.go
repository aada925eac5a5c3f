package console

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

// startShop has some weeks of history behind it, and ends at a quarter to ten on 21 January.
func startShop(t *testing.T) *site {
	t.Helper()
	s := startSite(t, "127.0.0.1:0")
	s.root.Run("DROP DATABASE test", "CREATE DATABASE shop", "USE shop", "CREATE USER ada IDENTIFIED BY 'secret', bob IDENTIFIED BY 'secret'",
		"GRANT ALL ON shop.* TO ada", "GRANT SELECT, INSERT, UPDATE ON shop.* TO bob",
		"CREATE TABLE visits (id INT PRIMARY KEY, page VARCHAR(40), at DATETIME) DELETE ROWS 14 DAYS AFTER at",
		"CREATE TABLE products (id INT PRIMARY KEY, name VARCHAR(40))", "CREATE TABLE coupons (code VARCHAR(9))", "CREATE TABLE carts (id INT)",
		"INSERT INTO products WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 400) SELECT n, MD5(n) FROM c",
		"INSERT INTO visits SELECT id, name, DATE('2030-01-01') + INTERVAL (id % 4 * 4) DAY FROM products",
		"CALL advance_clock('10 days')", "UPDATE products SET name = UPPER(name) WHERE id < 150", "DROP TABLE carts",
		"CALL advance_clock('8 days')", "UPDATE products SET name = UPPER(name) WHERE id > 300", "CALL advance_clock('9 hours')")
	ada, bob := s.Connect("ada", "shop"), s.Connect("bob", "shop")
	ada.Run("CREATE TABLE orders (id INT PRIMARY KEY, customer VARCHAR(40), country CHAR(2), status VARCHAR(9), total DECIMAL(8, 2))",
		`INSERT INTO orders WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 40)
		SELECT 1000 + n, CONCAT('customer-', 100 + n * 37 % 83), ELT(1 + n % 5, 'DE', 'FR', 'JP', 'US', 'BR'), 'new', 20 + n * 5303 % 39000 / 100 FROM c`,
		"CREATE TEAM FOLDER 'finance'", "CREATE FOLDER '/Users/ada/reports'", "CREATE QUERY '/Teams/finance/revenue' AS 'SELECT SUM(total) FROM shop.orders'")
	s.root.Run("CALL advance_clock('1517 minutes')")
	bob.Run("UPDATE orders SET status = 'shipped' WHERE id <= 1024")
	s.root.Run("CALL advance_clock('1213 minutes')")
	bob.Run("INSERT INTO orders VALUES (1041, 'customer-7', 'JP', 'new', 64.50), (1042, 'customer-9', 'DE', 'new', 18.00)")
	s.root.Run("CALL advance_clock('195 minutes')")
	return s
}

func TestSaveShareDeleteAndRestore(t *testing.T) {
	b := openTab(t, startShop(t))
	b.logIn("ada", "wrong")
	b.find("[role=alert]", "Access denied")
	b.picture("login")
	b.logIn("ada", servertest.Password)
	b.find(".entry", "finance")
	b.picture("start")

	b.run("SELECT country, SUM(total) AS revenue, COUNT(*) AS orders\nFROM shop.orders\nGROUP BY country ORDER BY revenue DESC")
	b.find(".outcome", "5 rows")
	b.click("Save")
	b.fill("name", "by country")
	b.fill("folder", "/Users/ada/reports")
	b.confirm("Save")
	b.find(".entry", "by country")
	b.picture("query")
	b.click("Bars")
	b.find("canvas", "")
	b.picture("chart")
	b.click("Share")
	b.fill("grantee", "bob")
	b.click("Share")
	b.find("tr", "bob Viewer This item")
	b.picture("share")
	b.confirm("Close")

	const checksum = "SELECT COUNT(*), SUM(total), SUM(id) FROM orders"
	before := b.root.Rows(checksum)
	b.click("New", "New query")
	b.find("h1", "Untitled query")
	b.run("DELETE FROM shop.orders WHERE status = 'shipped'")
	b.find(".done", "24 rows affected")
	b.click("Tables", "orders")
	b.find(".timeline [aria-current=true]", "24 deleted")
	b.find("tr.delete", "Deleted 1024")
	b.picture("timeline")
	b.click("Restore to before this")
	b.find(".effects", "It has 18 rows, and will have 42. This undoes 1 later version: 24 rows deleted.")
	b.picture("restore")
	b.root.Run("DELETE FROM orders WHERE id = 1042")
	b.click("Restore")
	b.find("[role=alert]", "Someone has just written to orders")
	b.find(".effects", "It has 17 rows")
	b.confirm("Restore")
	b.find(".timeline [aria-current=true]", "Restore")
	assert.Equal(t, before, b.root.Rows(checksum))

	b.click("24 updated")
	b.find("td.changes", "shipped")
	b.picture("update")
	b.click("Clone")
	b.confirm("Clone")
	b.find("h1", "orders_v2")
	assert.Equal(t, []string{"40"}, b.root.Rows("SELECT COUNT(*) FROM orders_v2"))

	b.click("Log out")
	b.logIn("bob", servertest.Password)
	b.click("Query", "by country")
	b.find("button", "Save a copy")
	b.click("Run")
	b.find(".outcome", "5 rows")
}

func TestQueryPage(t *testing.T) {
	b := openTab(t, startShop(t))
	b.logIn("ada", servertest.Password)
	b.run(`SELECT '<b>bold</b>' AS "<i>", '=1+1' AS f, -1 AS n, 'a,"b"' AS q, NULL AS z`)
	b.find("td", "<b>bold</b>")
	b.find("th", "<i>")
	assert.Equal(t, `"<i>","f","n","q","z"`+"\r\n"+`"<b>bold</b>","'=1+1",-1,"a,""b""",`+"\r\n", b.csv())
	b.run("SELECT * FROM shop.absent")
	b.find("[role=alert]", "Error 1146")
	b.picture("error")

	sleeping := func(want string) func() bool {
		return func() bool {
			return b.root.Rows("SELECT COUNT(*) FROM information_schema.processlist WHERE info LIKE 'SELECT SLEEP%'")[0] == want
		}
	}
	b.run("SELECT SLEEP(1000)")
	require.Eventually(t, sleeping("1"), patience, 10*time.Millisecond)
	b.click("Cancel")
	require.Eventually(t, sleeping("0"), patience, 10*time.Millisecond)

	b.click("At a past time")
	_, err := b.find("[type=datetime-local]", "").Eval(`() => { this.value = '2030-01-20T00:00'; this.dispatchEvent(new Event('input')); }`)
	require.NoError(t, err)
	b.run("SELECT COUNT(*), MAX(status) FROM shop.orders")
	b.find("tr", "40 new")
	b.picture("past")

	// The text outlives a login that ends.
	b.root.Run("ALTER USER ada IDENTIFIED BY 'new'")
	b.click("Run")
	b.logIn("ada", "new")
	b.find(".CodeMirror", "MAX(status)")
}

func TestFilesRetentionAndDropped(t *testing.T) {
	b := openTab(t, startShop(t))
	b.logIn("ada", servertest.Password)
	b.click("finance", "revenue")
	b.find("h1", "revenue")
	b.run("SELECT 2")
	b.click("Save")
	b.find(".heading", "version 1")
	b.click("Versions")
	b.find("tr", "34 B")
	b.picture("versions")
	require.NoError(t, b.find("tr:last-child button", "Open").Click("left", 1))
	b.find(".CodeMirror", "SUM(total)")
	b.click("Actions for revenue")
	b.picture("menu")
	b.click("Rename")
	b.fill("name", "<u>it's")
	b.confirm("Rename")
	b.click("Actions for <u>it's", "Move")
	b.fill("folder", "/Users/ada")
	b.confirm("Move")
	b.find(".heading", "<u>it's An earlier version Query in /Users/ada")

	upload := filepath.Join(t.TempDir(), "notes.ipynb")
	require.NoError(t, os.WriteFile(upload, []byte(`{"cells": [{"cell_type": "markdown", "source": "Orders by status"},
		{"cell_type": "code", "source": ["%%sql\n", "SELECT status, COUNT(*) AS orders FROM shop.orders GROUP BY status"]},
		{"cell_type": "code", "source": "print('not SQL')"}]}`), 0o600))
	b.click("New", "Upload a file")
	require.NoError(t, b.find("[type=file]", "").SetFiles([]string{upload}))
	b.confirm("Upload")
	b.click("notes.ipynb", "Run cell")
	b.find("tr", "shipped 24")
	b.picture("notebook")

	b.click("Actions for reports", "Drop")
	b.confirm("Drop")
	b.click("Region")
	b.fill("region", "us-west1")
	b.confirm("Change")
	b.find(".tree", "You are in no team folder")
	b.click("Region")
	b.fill("region", "default")
	b.confirm("Change")

	b.root.Run("DROP TABLE coupons", "CREATE TABLE coupons (other INT)", "CREATE TABLE reviews (visit INT, FOREIGN KEY (visit) REFERENCES visits (id))",
		"INSERT INTO reviews VALUES (2)", "UPDATE visits SET at = NOW() - INTERVAL 14 DAY WHERE id = 2", "CALL advance_clock('20 seconds')")
	b.click("Dropped")
	b.find("tr", "shop.carts Table 11 Jan 2030, 00:00 Fail-safe")
	b.picture("dropped")
	b.click("Bring back /Users/ada/reports")
	b.click("Bring back shop.coupons")
	b.find("h2", "Another table is called coupons")
	b.confirm("Bring back")
	assert.Equal(t, []string{"0"}, b.root.Rows("SELECT COUNT(code) FROM coupons_undropped"))

	b.click("Retention")
	b.find("[aria-label='Failed jobs']", "foreign key")
	b.picture("retention")
	b.click("visits")
	b.find(".life", "Active 14 days Dated now 21 Jan 2030, 09:45 Time travel 7 days Expires 4 Feb 2030, 09:45")
	b.picture("policy")
	b.click("products")
	b.find(".life", "Fail-safe 7 days Leaves the window 28 Jan 2030, 09:45 Erased within an hour Due for erasure 4 Feb 2030, 09:45")
	b.picture("life")
	b.click("Query")
	b.find(".entry", "reports")
}

func TestNoTextIsLost(t *testing.T) {
	b := openTab(t, startShop(t))
	b.logIn("ada", servertest.Password)
	b.run("SELECT 'scratch'")
	b.find("td", "scratch")
	reloaded := b.page.WaitNavigation(proto.PageLifecycleEventNameLoad)
	require.NoError(t, b.page.Reload())
	reloaded()
	b.find(".CodeMirror", "SELECT 'scratch'")
	assert.Equal(t, "0", b.eval(`() => String(sessionStorage.length)`))

	b.click("finance", "revenue")
	b.confirm("Discard")
	b.find("h1", "revenue")
	const path = "'/Teams/finance/revenue'"
	b.root.Run("CREATE OR REPLACE QUERY " + path + " AS 'SELECT 1'")
	b.run("SELECT 2")
	b.click("Save")
	b.find("h2", "root saved a newer version")
	assert.Equal(t, []string{"/Teams/finance/revenue | QUERY | 1 | SELECT 1"}, b.root.Rows("SHOW FILE "+path))
	b.confirm("Save mine after it")
	b.find(".heading", "version 2")
	b.run("SELECT 3")
	b.click("Save")
	b.find(".heading", "version 3")

	b.root.Run("DROP FOLDER '/Teams/finance' CASCADE", "CREATE TEAM FOLDER 'finance'")
	b.click("Dropped", "Bring back /Teams/finance")
	b.find("h2", "Another item is called finance")
	b.confirm("Bring back")
	assert.Equal(t, []string{"3"}, b.root.Rows("RUN FILE '/Teams/finance_undropped/revenue'"))
}
