package console

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

func startCatalog(t *testing.T) *site {
	t.Helper()
	s := startSite(t, "127.0.0.1:0")
	s.root.Run("CREATE DATABASE other", "CREATE TABLE other.t (id INT) USING ICEBERG", "CREATE TABLE Open (id INT) USING ICEBERG",
		"CREATE TABLE hidden (id INT) USING ICEBERG", "CREATE TABLE written (id INT) USING ICEBERG", "CREATE TABLE delta (id INT) USING DELTA",
		"CREATE USER ada IDENTIFIED BY '"+servertest.Password+"'", "GRANT SELECT ON test.open TO ada", "GRANT SELECT ON test.delta TO ada",
		"GRANT INSERT ON test.written TO ada", "CALL advance_clock('1 minute')")
	return s
}

func (s *site) call(token, line string) (status int, text string) {
	s.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	return s.request(method, "/v1/"+path, "", func(r *http.Request) { r.Header.Set("Authorization", "Bearer "+token) })
}

func (s *site) askToken(bearer string, form url.Values) (status int, token string) {
	s.t.Helper()
	status, text := s.request(http.MethodPost, "/v1/oauth/tokens", form.Encode(), func(r *http.Request) {
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		r.Header.Set("Authorization", "Bearer "+bearer)
	})
	var answer struct {
		Token string `json:"access_token"`
	}
	require.NoError(s.t, json.Unmarshal([]byte(text), &answer))
	return status, answer.Token
}

func credentials(user, password string) url.Values {
	return url.Values{"grant_type": {clientCredentials}, "client_id": {user}, "client_secret": {password}}
}

func TestCatalogShowsWhatTheUserMayRead(t *testing.T) {
	s := startCatalog(t)
	_, token := s.askToken("", credentials("ada", servertest.Password))
	for line, want := range map[string]string{
		"GET namespaces":             `{"namespaces": [["test"]]}`,
		"GET namespaces?parent=test": `{"namespaces": []}`,
		"GET namespaces/test/tables": `{"identifiers": [{"namespace": ["test"], "name": "Open"}]}`,
	} {
		_, text := s.call(token, line)
		assert.JSONEq(t, want, text, line)
	}
	for line, want := range map[string]int{
		"GET config": 200, "GET namespaces/test": 200, "HEAD namespaces/test": 204, "GET namespaces/other": 404, "GET namespaces/other/tables": 404,
		"GET namespaces/test/tables/open": 200, "HEAD namespaces/test/tables/open": 204, "GET namespaces/test/tables/written": 403,
		"GET namespaces/test/tables/hidden": 404, "GET namespaces/test/tables/delta": 404, "GET namespaces/other/tables/t": 404,
		"POST namespaces": 403, "POST namespaces/test/tables/open": 403, "DELETE namespaces/test/tables/open": 403, "GET nothing": 404,
	} {
		assert.Equal(t, want, statusOf(s.call(token, line)), line)
		assert.Equal(t, 401, statusOf(s.call("", line)), line)
	}
	_, hidden := s.call(token, "GET namespaces/test/tables/hidden")
	_, absent := s.call(token, "GET namespaces/test/tables/absent")
	assert.Equal(t, absent, strings.ReplaceAll(hidden, "hidden", "absent"))

	s.root.Run("ALTER TABLE open UNSET TBLPROPERTIES ('publish.formats')")
	assert.Equal(t, 404, statusOf(s.call(token, "GET namespaces/test/tables/open")), "it need not wait for the metadata to go")
	s.root.Run("GRANT SELECT ON test.written TO ada")
	assert.Equal(t, 200, statusOf(s.call(token, "GET namespaces/test/tables/written")))
}

func TestCatalogLogins(t *testing.T) {
	s := startCatalog(t)
	works := func(token string) bool { return statusOf(s.call(token, "GET config")) == http.StatusOK }
	assert.Equal(t, 401, statusOf(s.askToken("", credentials("ada", "wrong"))))
	assert.Equal(t, 400, statusOf(s.askToken("", url.Values{"grant_type": {"password"}})))
	exchange := url.Values{"grant_type": {tokenExchange}}
	assert.Equal(t, 401, statusOf(s.askToken("unknown", exchange)))

	_, first := s.askToken("", credentials("ada", servertest.Password))
	_, renewed := s.askToken(first, exchange)
	lasting := base64.StdEncoding.EncodeToString([]byte("ada:" + servertest.Password))
	for _, token := range []string{first, renewed, lasting} {
		assert.True(t, works(token))
	}
	assert.False(t, works(base64.StdEncoding.EncodeToString([]byte("ada:wrong"))))

	s.root.Run("ALTER USER ada IDENTIFIED BY 'another'")
	for _, token := range []string{first, renewed, lasting} {
		assert.False(t, works(token))
	}
	assert.Equal(t, 401, statusOf(s.askToken(renewed, exchange)))
}
