//go:build trino

package lake_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/objects/objectstest"
	"github.com/ebbdb/ebb/server/servertest"
)

// trino is a cluster on loopback.
type trino struct {
	t   *testing.T
	url string
}

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

// catalogs are the settings that docs/lake.md gives.
func catalogs(s3, rest, metastore string) map[string]string {
	storage := fmt.Sprintf("fs.native-s3.enabled=true\ns3.endpoint=%s\ns3.region=us-east-1\ns3.path-style-access=true\ns3.aws-access-key=%s\ns3.aws-secret-key=%s\n",
		s3, objectstest.AccessKey, objectstest.SecretKey)
	return map[string]string{
		"catalog/iceberg.properties": "connector.name=iceberg\niceberg.catalog.type=rest\niceberg.rest-catalog.uri=" + rest + "\n" +
			"iceberg.rest-catalog.security=OAUTH2\niceberg.rest-catalog.oauth2.credential=trino:" + servertest.Password + "\n" + storage,
		"catalog/delta.properties": "connector.name=delta_lake\ndelta.register-table-procedure.enabled=true\n" +
			"hive.metastore=file\nhive.metastore.catalog.dir=" + metastore + "\n" + storage,
	}
}

func startTrino(t *testing.T, catalogs map[string]string) trino {
	t.Helper()
	launcher, ports := servertest.Program(t, "trino-server"), []int{freePort(t), freePort(t), freePort(t)}
	cluster := trino{t, fmt.Sprint("http://127.0.0.1:", ports[0])}
	for node, port := range ports {
		dir := t.TempDir()
		files := map[string]string{
			"jvm.config":        "-Xmx2G\n-XX:TieredStopAtLevel=1\n-XX:+UseG1GC\n-Djdk.attach.allowAttachSelf=true\n-Duser.timezone=UTC\n",
			"node.properties":   fmt.Sprintf("node.environment=test\nnode.id=node%d\nnode.data-dir=%s\nnode.bind-ip=127.0.0.1\nnode.internal-address=127.0.0.1\n", node, dir),
			"config.properties": fmt.Sprintf("coordinator=%t\nhttp-server.http.port=%d\ndiscovery.uri=%s\nplugin.dir=%s/plugins\n", node == 0, port, cluster.url, dir),
		}
		if node == 0 {
			files["config.properties"] += "node-scheduler.include-coordinator=false\n"
		}
		maps.Copy(files, catalogs)
		require.NoError(t, errors.Join(os.MkdirAll(filepath.Join(dir, "etc", "catalog"), 0o700), os.Mkdir(filepath.Join(dir, "plugins"), 0o700)))
		for name, text := range files {
			require.NoError(t, os.WriteFile(filepath.Join(dir, "etc", name), []byte(text), 0o600))
		}
		// Loading every plugin would take minutes.
		for _, plugin := range []string{"iceberg", "delta-lake"} {
			require.NoError(t, os.Symlink(filepath.Join(filepath.Dir(launcher), "../opt/trino-server/plugin", plugin), filepath.Join(dir, "plugins", plugin)))
		}
		cluster.launch(launcher, dir)
	}
	require.Eventually(t, func() bool {
		nodes, err := cluster.try("SELECT count(*) FROM system.runtime.nodes WHERE state = 'active'")
		return err == nil && nodes[0] == "3"
	}, 8*time.Minute, 3*time.Second)
	return cluster
}

func (c trino) launch(launcher, dir string) {
	log, err := os.Create(filepath.Join(dir, "output"))
	require.NoError(c.t, err)
	process := exec.Command("sh", launcher, "run", "--etc-dir", filepath.Join(dir, "etc"))
	process.Stdout, process.Stderr = log, log
	require.NoError(c.t, errors.Join(process.Start(), log.Close()))
	exited := make(chan struct{})
	go func() {
		_ = process.Wait() // Its output says more.
		close(exited)
	}()
	c.t.Cleanup(func() {
		select {
		case <-exited:
			output, _ := os.ReadFile(log.Name())
			c.t.Errorf("a node stopped by itself:\n%s", output[max(len(output)-4000, 0):])
		default:
			assert.NoError(c.t, process.Process.Kill())
			<-exited
		}
	})
}

// try returns a query's rows as Conn.Rows does, but sorted.
func (c trino) try(query string) (lines []string, _ error) {
	for method, url := http.MethodPost, c.url+"/v1/statement"; url != ""; method, query = http.MethodGet, "" {
		request, err := http.NewRequestWithContext(c.t.Context(), method, url, strings.NewReader(query))
		if err != nil {
			return nil, err
		}
		request.Header.Set("X-Trino-User", "test")
		request.Header.Set("X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err
		}
		var page struct {
			NextURI string
			Data    [][]any
			Error   *struct{ FailureInfo failure }
		}
		decoder := json.NewDecoder(response.Body)
		decoder.UseNumber()
		if err := errors.Join(decoder.Decode(&page), response.Body.Close()); err != nil {
			return nil, err
		} else if page.Error != nil {
			return nil, &page.Error.FailureInfo
		}
		for _, row := range page.Data {
			cells := make([]string, len(row))
			for i, cell := range row {
				if cells[i] = fmt.Sprint(cell); cell == nil {
					cells[i] = "NULL"
				}
			}
			lines = append(lines, strings.TrimSpace(strings.Join(cells, " | ")))
		}
		url = page.NextURI
	}
	slices.Sort(lines)
	return lines, nil
}

type failure struct {
	Message string
	Stack   []string
	Cause   *failure
}

func (f *failure) Error() string {
	text := fmt.Sprint(f.Message, " at ", f.Stack[:min(len(f.Stack), 3)])
	if f.Cause != nil {
		text += ": " + f.Cause.Error()
	}
	return text
}

func (c trino) expect(want []string, query string) {
	c.t.Helper()
	got, err := c.try(query)
	if assert.NoError(c.t, err, query) {
		assert.Equal(c.t, want, got, query)
	}
}

// The queries run on both. $ stands for the schema.
var trinoQueries = []string{
	`SELECT c.country, COUNT(*), SUM(o.total), MIN(o.placed), MAX(o.id) FROM $.orders o JOIN $.customers c ON c.id = o.customer GROUP BY c.country`,
	`SELECT state, COUNT(*), SUM(total), COUNT(DISTINCT customer) FROM $.orders GROUP BY state`,
	`SELECT COUNT(*) FROM $.orders`,
	`SELECT id FROM $.customers WHERE email = 'c123@example.com'`,
	`SELECT COUNT(*) FROM $.orders WHERE state = 'sent' AND total > 90.00 AND placed >= TIMESTAMP '2030-01-03 00:00:00'`,
	`SELECT id, total FROM $.orders WHERE id BETWEEN 99990 AND 100010`,
}

func fillShop(s *site) {
	s.Run("CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(40), country CHAR(2)) "+both,
		"CREATE TABLE orders (id BIGINT PRIMARY KEY, customer INT, total DECIMAL(10, 2), placed DATETIME(6), state ENUM('new', 'sent', 'lost')) "+both,
		"INSERT INTO customers SELECT n, CONCAT('c', n, '@example.com'), ELT(1 + n % 4, 'DE', 'FR', 'JP', 'US') FROM "+thousand+" r")
	for batch := range 3 {
		s.commit(fmt.Sprintf(`INSERT INTO orders SELECT n, 1 + n * 7 %% 1000, n %% 9973 / 100, TIMESTAMP '2030-01-01 00:00:00' + INTERVAL n SECOND, 1 + n %% 3
			FROM (SELECT %d + (a.id - 1) * 1000 + b.id AS n FROM customers a, customers b WHERE a.id <= 100) numbers`, 100_000*batch))
	}
	s.commit("UPDATE orders SET total = total + 1, state = 'lost' WHERE id % 41 = 0", "DELETE FROM orders WHERE id % 53 = 0",
		"DELETE FROM customers WHERE id % 100 = 0", "ALTER TABLE customers RENAME COLUMN name TO email")
}

// TestTrino is run by trino.sh.
func TestTrino(t *testing.T) {
	s3 := objectstest.Start(t)
	// Iceberg's Java library refuses a snapshot from the future.
	s := start(t, servertest.Options{RealClock: true, ObjectStore: "s3://" + objectstest.Bucket + "/trino"})
	s.Run("CREATE USER trino IDENTIFIED BY '"+servertest.Password+"'", "GRANT SELECT ON test.* TO trino")
	fillShop(s)
	s.createEveryType()
	cluster := startTrino(t, catalogs(s3.Endpoint, s.listen(), "file://"+t.TempDir()))

	_, err := cluster.try("CREATE SCHEMA delta.test")
	require.NoError(t, err)
	for _, table := range s.Rows("SHOW TABLES") {
		cluster.expect(nil, fmt.Sprintf("CALL delta.system.register_table('test', '%s', '%s')", table, s.detail(table, "location")))
	}
	cluster.expect(s.sorted("SHOW TABLES"), "SHOW TABLES FROM iceberg.test")
	for _, change := range []string{"DO 0", "DELETE FROM orders WHERE id % 59 = 0"} {
		s.commit(change)
		for _, query := range trinoQueries {
			want := s.sorted(strings.ReplaceAll(query, "$", "test"))
			require.NotEmpty(t, want, query)
			cluster.expect(want, strings.ReplaceAll(query, "$", "iceberg.test"))
			cluster.expect(want, strings.ReplaceAll(query, "$", "delta.test"))
		}
	}
	first := `SELECT snapshot_id FROM iceberg.test."orders$snapshots" WHERE summary['ebb.version'] = '1'`
	ids, err := cluster.try(first)
	require.NoError(t, err)
	require.NotEmpty(t, ids)
	cluster.expect(s.sorted("SELECT COUNT(*), SUM(total) FROM orders@v1"), "SELECT COUNT(*), SUM(total) FROM iceberg.test.orders FOR VERSION AS OF "+ids[0])
	for _, catalog := range []string{"iceberg", "delta"} {
		cluster.compareTypes(s, catalog)
		_, err := cluster.try("DELETE FROM " + catalog + ".test.customers")
		assert.Error(t, err, "%s could write", catalog)
	}
	cluster.expect([]string{"node1", "node2"}, `SELECT DISTINCT node_id FROM system.runtime.tasks JOIN system.runtime.queries USING (query_id)
		WHERE physical_input_bytes > 0 AND query LIKE 'SELECT % FROM %.test.types'`)
}

func (c trino) compareTypes(s *site, catalog string) {
	for i, column := range everyType {
		name := fmt.Sprint("v", i)
		ours, theirs := fmt.Sprintf(column.shown, name), name
		switch {
		case column.arrow == "binary":
			theirs = "to_hex(" + name + ")"
		case strings.HasPrefix(column.arrow, "decimal"):
			theirs = "CAST(" + name + " AS varchar)"
		case column.arrow == "timestamp[us, tz=UTC]" && catalog == "delta":
			// Trino reads Delta's timestamp to the millisecond.
			ours, theirs = "LEFT("+ours+", 23)", "CAST("+name+" AS timestamp(3))"
		case column.arrow == "timestamp[us, tz=UTC]":
			theirs = "CAST(" + name + " AS timestamp(6))"
		}
		c.expect(s.sorted("SELECT id, "+ours+" FROM types"), "SELECT id, "+theirs+" FROM "+catalog+".test.types")
	}
}
