package console

import (
	"encoding/json"
	"net/http"
	"net/http/cookiejar"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// logIn gives the site's client the cookie, and returns the token.
func (s *site) logIn(user string) string {
	s.t.Helper()
	var err error
	s.client.Jar, err = cookiejar.New(nil)
	require.NoError(s.t, err)
	status, text := s.request(http.MethodPost, "/api/login", `{"user": "`+user+`", "password": "secret"}`, nil)
	require.Equal(s.t, http.StatusOK, status, text)
	var got struct{ Token string }
	require.NoError(s.t, json.Unmarshal([]byte(text), &got))
	return got.Token
}

func (s *site) run(token string, o order, headers ...string) (status int, a answer) {
	s.t.Helper()
	body, err := json.Marshal(o)
	require.NoError(s.t, err)
	status, text := s.request(http.MethodPost, "/api/run", string(body), func(r *http.Request) {
		r.Header.Set(tokenHeader, token)
		for i := 0; i < len(headers); i += 2 {
			r.Header.Set(headers[i], headers[i+1])
		}
	})
	if status == http.StatusOK {
		require.NoError(s.t, json.Unmarshal([]byte(text), &a))
	}
	return status, a
}

func TestALoginNeedsItsCookieItsTokenAndItsAccount(t *testing.T) {
	s := startSite(t, "127.0.0.1:0")
	status := func(token string, headers ...string) int {
		status, _ := s.run(token, order{SQL: "SELECT 1"}, headers...)
		return status
	}
	for _, end := range []string{
		"ALTER USER ada IDENTIFIED BY 'other'", "ALTER USER ada ACCOUNT LOCK", "ALTER USER ada REQUIRE SSL", "DROP USER ada",
	} {
		s.root.Run("DROP USER IF EXISTS ada", "CREATE USER ada IDENTIFIED WITH mysql_native_password BY 'secret'")
		token := s.logIn("ada")
		assert.Equal(t, http.StatusOK, status(token))
		s.root.Run(end, "CREATE USER IF NOT EXISTS ada IDENTIFIED WITH mysql_native_password BY 'secret'")
		assert.Equal(t, http.StatusUnauthorized, status(token), end)
	}
	token := s.logIn("root")
	assert.Equal(t, http.StatusUnauthorized, status(""))
	assert.Equal(t, http.StatusForbidden, status(token, "Sec-Fetch-Site", "same-site"))
	assert.Equal(t, http.StatusForbidden, status(token, "Origin", "http://other.example"))
	jar := s.client.Jar
	s.client.Jar = nil
	assert.Equal(t, http.StatusUnauthorized, status(token))
	s.client.Jar = jar
	assert.Equal(t, http.StatusOK, statusOf(s.request(http.MethodPost, "/api/logout", "", func(r *http.Request) { r.Header.Set(tokenHeader, token) })))
	assert.Equal(t, http.StatusUnauthorized, status(token))
	assert.Equal(t, http.StatusBadRequest, statusOf(s.request(http.MethodPost, "/api/login", "user=root", nil)))
}

func TestRun(t *testing.T) {
	s := startSite(t, "127.0.0.1:0")
	s.root.Run("CREATE USER ada IDENTIFIED BY 'secret'", "CREATE TABLE t (n INT)", "CREATE TABLE private (a INT)", "GRANT ALL ON t TO ada",
		"INSERT INTO t WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 300) SELECT n FROM c")
	token := s.logIn("ada")

	_, a := s.run(token, order{SQL: "USE test; SELECT NULL, x'ff00', 1.50, ';'; SELECT * FROM private; SELECT 2"})
	require.Len(t, a.Results, 1)
	assert.Equal(t, [][]*string{{nil, new("0xFF00"), new("1.50"), new(";")}}, a.Results[0].Rows)
	assert.Equal(t, 1142, a.Error.Number)
	assert.Equal(t, "test", a.Database)

	_, a = s.run(token, order{SQL: "SELECT a.n FROM t a, t b", Database: "test"})
	assert.Len(t, a.Results[0].Rows, maxRows)
	assert.EqualValues(t, 90_000, a.Results[0].Count)

	_, a = s.run(token, order{SQL: "BEGIN; DELETE FROM test.t"})
	assert.Contains(t, a.Warnings[0], "rolled back")
	_, a = s.run(token, order{SQL: "DELETE FROM test.t", AsOf: s.root.Rows("SELECT NOW(6)")[0]})
	assert.Equal(t, 50005, a.Error.Number)
	assert.Equal(t, []string{"300"}, s.root.Rows("SELECT COUNT(*) FROM t"))

	_, a = s.run(token, order{SQL: "SELECT ?, @@code_region", Args: []string{`'\`}, Region: "eu"})
	assert.Equal(t, [][]*string{{new(`'\`), new("eu")}}, a.Results[0].Rows)
}
