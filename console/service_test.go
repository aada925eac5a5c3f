package console

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server"
	"github.com/ebbdb/ebb/server/servertest"
)

// site is a database with its HTTP service, and a client that trusts it.
type site struct {
	*servertest.Server
	t      *testing.T
	url    string
	root   *servertest.Conn
	client *http.Client
}

func startSite(t *testing.T, address string) *site {
	t.Helper()
	database := servertest.Start(t, servertest.Options{})
	certificate, key, err := server.SelfSigned()
	require.NoError(t, err)
	pair, err := tls.X509KeyPair(certificate, key)
	require.NoError(t, err)
	service, err := Listen(t.Context(), address, database.Running(), pair)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, service.Close()) })
	trusted := x509.NewCertPool()
	trusted.AddCert(pair.Leaf)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}
	return &site{database, t, service.URL, database.Connect("root", "test"), client}
}

func (s *site) request(method, path, body string, prepare func(*http.Request)) (status int, text string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	if prepare != nil {
		prepare(request)
	}
	response, err := s.client.Do(request)
	require.NoError(s.t, err)
	defer func() { _ = response.Body.Close() }()
	all, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	assert.Equal(s.t, contentPolicy, response.Header.Get("Content-Security-Policy"))
	return response.StatusCode, string(all)
}

func (s *site) metrics(user, password string) (status int, text string) {
	s.t.Helper()
	return s.request(http.MethodGet, "/metrics", "", func(r *http.Request) { r.SetBasicAuth(user, password) })
}

func statusOf(status int, _ string) int { return status }

func TestHealthAndHost(t *testing.T) {
	s := startSite(t, "127.0.0.1:0")
	for host, want := range map[string]int{"localhost:1": 200, "127.0.0.1": 200, "[::1]:1": 200, "other.example": 421, "localhost.example": 421} {
		assert.Equal(t, want, statusOf(s.request(http.MethodGet, "/healthz", "", func(r *http.Request) { r.Host = host })), host)
	}
	s.Restart() // The service still has the old store, which takes no more writes.
	assert.Equal(t, http.StatusServiceUnavailable, statusOf(s.request(http.MethodGet, "/healthz", "", nil)))
}

func TestMetrics(t *testing.T) {
	s := startSite(t, "127.0.0.1:0")
	s.root.Run("CREATE USER ada IDENTIFIED BY 'secret'", "CREATE TABLE private (a INT)", "DROP TABLE private", "CREATE TABLE private (a INT)",
		"CREATE TABLE visits (id INT PRIMARY KEY, at DATETIME) DELETE ROWS 0 DAYS AFTER at", "GRANT SELECT ON visits TO ada",
		"CREATE TABLE notes (visit INT, FOREIGN KEY (visit) REFERENCES visits (id))",
		"INSERT INTO visits VALUES (1, NOW())", "INSERT INTO notes VALUES (1)", "CALL advance_clock('100 seconds')")
	assert.Equal(t, http.StatusUnauthorized, statusOf(s.request(http.MethodGet, "/metrics", "", nil)))

	status, text := s.metrics("ada", servertest.Password)
	require.Equal(t, http.StatusOK, status, text)
	for _, line := range []string{
		`ebb_expiry_lag_seconds\{schema="test",table="visits"\} 100\b`, `ebb_expired_rows\{schema="test",table="visits"\} 1$`,
		`ebb_erasure_lag_seconds\{schema="test",table="visits"\} 0$`, `ebb_failed_jobs_total [1-9]`, `ebb_queries_total [1-9]`, `ebb_connections [12]$`,
	} {
		assert.Regexp(t, "(?m)^"+line, text)
	}
	assert.NotContains(t, text, `"private"`)
	_, text = s.metrics("root", servertest.Password)
	assert.Contains(t, text, `"private"`)
}

func TestLoginAttemptsAreLimited(t *testing.T) {
	s := startSite(t, "127.0.0.1:0")
	s.root.Run("CREATE USER ada IDENTIFIED BY 'secret'")
	for range server.FailuresPerUser {
		assert.Equal(t, http.StatusUnauthorized, statusOf(s.metrics("ada", "wrong")))
	}
	assert.Equal(t, http.StatusTooManyRequests, statusOf(s.metrics("ada", servertest.Password)))
	assert.Equal(t, http.StatusOK, statusOf(s.metrics("root", servertest.Password)))
	for i := range server.FailuresPerAddress - server.FailuresPerUser {
		assert.Equal(t, http.StatusUnauthorized, statusOf(s.metrics(strings.Repeat("x", i+1), "wrong")))
	}
	assert.Equal(t, http.StatusTooManyRequests, statusOf(s.metrics("root", servertest.Password)))
}

func TestTLS(t *testing.T) {
	for address, want := range map[string]bool{"127.0.0.1": false, "::1": false, "0.0.0.0": true, "::": true, "192.0.2.1": true} {
		assert.Equal(t, want, needsTLS(&net.TCPAddr{IP: net.ParseIP(address)}), address)
	}
	for address, want := range map[string]int{"127.0.0.1:0": http.StatusUnauthorized, "https://127.0.0.1:0": http.StatusOK} {
		s := startSite(t, address)
		s.root.Run("CREATE USER ada IDENTIFIED BY 'secret' REQUIRE SSL")
		assert.Equal(t, want, statusOf(s.metrics("ada", servertest.Password)), address)
	}
}
