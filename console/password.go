package console

import (
	"errors"
	"net/http"
	"net/netip"
	"strconv"

	"github.com/ebbdb/ebb/server"
)

func (s *Service) authenticate(r *http.Request, user, password string) (visitor server.Visitor, err error) {
	from, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return visitor, err
	}
	return s.database.Authenticate(user, password, from.Addr(), r.TLS != nil)
}

// refusalStatus returns the status for a failed login.
func refusalStatus(w http.ResponseWriter, err error) int {
	if errors.Is(err, server.ErrTooManyFailures) {
		w.Header().Set("Retry-After", strconv.Itoa(int(server.FailurePeriod.Seconds())))
		return http.StatusTooManyRequests
	}
	return http.StatusUnauthorized
}

// visit answers a request of a user who is logged in.
type visit func(http.ResponseWriter, *http.Request, server.Visitor)

// withPassword asks for a database login, as HTTP Basic.
func (s *Service) withPassword(next visit) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := errors.New("log in with a database account")
		if user, password, ok := r.BasicAuth(); ok {
			var visitor server.Visitor
			if visitor, err = s.authenticate(r, user, password); err == nil {
				next(w, r, visitor)
				return
			}
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="Ebb", charset="UTF-8"`)
		http.Error(w, err.Error(), refusalStatus(w, err))
	})
}
