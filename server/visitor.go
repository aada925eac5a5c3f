package server

import (
	"errors"
	"log/slog"
	"net/netip"

	"github.com/ebbdb/ebb/access"
)

// ErrLoginEnded means that a visitor's account was dropped or locked, or that its password changed.
var ErrLoginEnded = errors.New("the login has ended; log in again")

// Visitor is a user who logged in some other way than by MySQL's protocol. It is safe for concurrent use.
type Visitor struct {
	server *Server
	proof  access.Proof
	secure bool
}

// Authenticate checks a password, under the same rules as a connection's. Its errors are *mysql.SQLError.
func (s *Server) Authenticate(user, password string, from netip.Addr, secure bool) (Visitor, error) {
	if err := checkTransport(secure); err != nil {
		return Visitor{}, err
	}
	attempt := s.accounts.Attempt(user, from)
	login, err := s.failures.try(from, user, func() (*access.Login, error) {
		attempt.Password(password)
		return attempt.Finish(password != "", secure)
	})
	if err != nil {
		return Visitor{}, err
	}
	return Visitor{s, attempt.Proof(login), secure}, nil
}

func (v Visitor) login() (*access.Login, error) {
	if login := v.server.accounts.Resume(v.proof); login != nil {
		return login, nil
	}
	return nil, ErrLoginEnded
}

// Log returns the server's log.
func (s *Server) Log() *slog.Logger { return s.log }
