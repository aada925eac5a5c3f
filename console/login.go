package console

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/dolthub/vitess/go/mysql"
	"github.com/maypok86/otter/v2"

	"github.com/ebbdb/ebb/server"
)

const (
	loginLifetime = 12 * time.Hour
	maxLogins     = 10_000
	maxLoginBytes = 4 << 10
	tokenHeader   = "X-Ebb-Token"
)

// loginKey is made of a login's two secrets. Scripts cannot read the cookie, and neither another site nor
// another port of this host, which a browser does send the cookie to, can read the token.
type loginKey [sha256.Size]byte

func keyOf(cookie, token string) loginKey { return sha256.Sum256([]byte(cookie + " " + token)) }

func newLogins(lifetime time.Duration) *otter.Cache[loginKey, server.Visitor] {
	return otter.Must(&otter.Options[loginKey, server.Visitor]{
		MaximumSize: maxLogins, ExpiryCalculator: otter.ExpiryCreating[loginKey, server.Visitor](lifetime),
	})
}

// cookieName differs by port, so that two servers on one host do not log each other out.
func cookieName(r *http.Request) string { return "ebb" + (&url.URL{Host: r.Host}).Port() }

func presentedKey(r *http.Request) loginKey {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return loginKey{}
	}
	return keyOf(cookie.Value, r.Header.Get(tokenHeader))
}

func setCookie(w http.ResponseWriter, r *http.Request, value string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: value, Path: "/api", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteStrictMode,
	})
}

func (s *Service) logIn(w http.ResponseWriter, r *http.Request) {
	var form struct{ User, Password string }
	if !readJSON(w, r, maxLoginBytes, &form) {
		return
	}
	visitor, err := s.authenticate(r, form.User, form.Password)
	if err != nil {
		refuse(w, refusalStatus(w, err), err)
		return
	}
	cookie, token := rand.Text(), rand.Text()
	s.logins.Set(keyOf(cookie, token), visitor)
	setCookie(w, r, cookie, loginLifetime)
	writeJSON(w, http.StatusOK, map[string]string{"token": token})
}

func (s *Service) logOut(w http.ResponseWriter, r *http.Request, _ server.Visitor) {
	s.logins.Invalidate(presentedKey(r))
	setCookie(w, r, "", -time.Second)
	writeJSON(w, http.StatusOK, struct{}{})
}

func (s *Service) withLogin(next visit) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if visitor, ok := s.logins.GetIfPresent(presentedKey(r)); ok {
			next(w, r, visitor)
		} else {
			refuse(w, http.StatusUnauthorized, server.ErrLoginEnded)
		}
	})
}

// failure is an error as the page gets it. Number is MySQL's, if it has one.
type failure struct {
	Number  int    `json:"number,omitempty"`
	Message string `json:"message"`
}

func failureOf(err error) *failure {
	if numbered, ok := errors.AsType[*mysql.SQLError](err); ok {
		return &failure{numbered.Num, numbered.Message}
	}
	if err != nil {
		return &failure{Message: err.Error()}
	}
	return nil
}

func refuse(w http.ResponseWriter, status int, err error) {
	writeJSON(w, status, answer{Error: failureOf(err)})
}

// readJSON answers the request itself if it returns false.
func readJSON(w http.ResponseWriter, r *http.Request, limit int64, into any) bool {
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, limit)).Decode(into)
	if err != nil {
		refuse(w, http.StatusBadRequest, err)
	}
	return err == nil
}

// writeJSON has nobody to tell if the client is gone.
func writeJSON(w http.ResponseWriter, status int, value any) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}
