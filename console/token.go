package console

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/ebbdb/ebb/server"
)

// tokenLifetime is short because a restart forgets the tokens, and Java clients ask for a new one only when theirs runs out.
const tokenLifetime = 5 * time.Minute

const (
	clientCredentials = "client_credentials"
	tokenExchange     = "urn:ietf:params:oauth:grant-type:token-exchange"
	accessToken       = "urn:ietf:params:oauth:token-type:access_token"
)

var errNoLogin = errors.New("log in with a database account, as OAuth2 client credentials")

// catalogLogin takes HTTP Basic, a token from issueToken, or a token that is user:password in Base64, which never runs out.
func (s *Service) catalogLogin(r *http.Request) (server.Visitor, server.IcebergCatalog, error) {
	visitor, err := s.catalogVisitor(r)
	if err != nil {
		return visitor, server.IcebergCatalog{}, err
	}
	catalog, err := visitor.IcebergCatalog()
	return visitor, catalog, err
}

func (s *Service) catalogVisitor(r *http.Request) (server.Visitor, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") && !strings.EqualFold(scheme, "Basic") {
		return server.Visitor{}, errNoLogin
	}
	if visitor, ok := s.tokens.GetIfPresent(keyOf("", token)); ok {
		return visitor, nil
	}
	plain, err := base64.StdEncoding.DecodeString(token)
	user, password, ok := strings.Cut(string(plain), ":")
	if err != nil || !ok {
		return server.Visitor{}, server.ErrLoginEnded
	}
	return s.authenticate(r, user, password)
}

// issueToken is OAuth2's token endpoint. An exchange renews the login of the request itself, whatever token it names.
func (s *Service) issueToken(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, code string, err error) {
		writeJSON(w, status, map[string]string{"error": code, "error_description": err.Error()})
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxLoginBytes)
	if err := r.ParseForm(); err != nil {
		refuse(http.StatusBadRequest, "invalid_request", errors.New("the form cannot be read"))
		return
	}
	var visitor server.Visitor
	var err error
	switch grant := r.PostForm.Get("grant_type"); {
	case grant != clientCredentials && grant != tokenExchange:
		refuse(http.StatusBadRequest, "unsupported_grant_type", errNoLogin)
		return
	case r.PostForm.Has("client_id"):
		visitor, err = s.authenticate(r, r.PostForm.Get("client_id"), r.PostForm.Get("client_secret"))
	default:
		visitor, _, err = s.catalogLogin(r)
	}
	if err != nil {
		refuse(refusalStatus(w, err), "invalid_client", err)
		return
	}
	token := rand.Text()
	s.tokens.Set(keyOf("", token), visitor)
	writeJSON(w, http.StatusOK, map[string]any{
		"access_token": token, "token_type": "bearer", "issued_token_type": accessToken, "expires_in": int(tokenLifetime.Seconds()),
	})
}
