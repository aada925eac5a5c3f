// Package console is Ebb's HTTP service: the web console, /metrics, /healthz and the Iceberg REST catalog (iceberg.go).
//
// Start with the routes in service.go. The console is the page under assets/, and all that it does is
// send SQL to run.go under the user's own account, so this package holds no rule about data.
package console

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/ebbdb/ebb/server"
)

// What a slow client may cost. A statement's own time is not limited, so an answer's deadline starts when it is written.
const (
	headerTimeout  = 10 * time.Second
	readTimeout    = time.Minute
	writeTimeout   = time.Minute
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 32 << 10
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Service is a running HTTP listener.
type Service struct {
	// URL is where it answers.
	URL string

	database *server.Server
	http     *http.Server
	// certificate names the hosts that requests may ask for. It is nil without TLS.
	certificate *x509.Certificate
	// logins are the console's. tokens open only the Iceberg catalog.
	logins, tokens *otter.Cache[loginKey, server.Visitor]
	stop           context.CancelFunc
	running        sync.WaitGroup
}

// Listen serves in the background until Close. It speaks only TLS if the address is not a loopback one, or starts with https://.
func Listen(ctx context.Context, address string, database *server.Server, certificate tls.Certificate) (*Service, error) {
	address, secure := strings.CutPrefix(address, "https://")
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	s := &Service{URL: "http://" + listener.Addr().String(), database: database}
	s.logins, s.tokens = newLogins(loginLifetime), newLogins(tokenLifetime)
	if secure || needsTLS(listener.Addr()) {
		s.URL, s.certificate = "https://"+listener.Addr().String(), certificate.Leaf
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12})
	}
	ctx, s.stop = context.WithCancel(ctx)
	s.http = &http.Server{
		Handler: s.guard(s.routes()), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: headerTimeout, ReadTimeout: readTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(database.Log().Handler(), slog.LevelDebug),
		ConnState: s.countConnection,
	}
	s.running.Go(func() {
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			database.Log().Error("the HTTP listener stopped", "error", err)
		}
	})
	return s, nil
}

func needsTLS(address net.Addr) bool { return !address.(*net.TCPAddr).IP.IsLoopback() }

func (s *Service) countConnection(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		s.running.Add(1)
	case http.StateClosed:
		s.running.Done()
	default:
	}
}

// Close stops the requests that are running, and waits for them. The database must outlive it.
func (s *Service) Close() error {
	s.stop()
	err := s.http.Close()
	s.running.Wait()
	return err
}

func (s *Service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", s.health)
	mux.Handle("GET /metrics", s.withPassword(serveMetrics))
	mux.HandleFunc("POST /api/login", s.logIn)
	mux.Handle("POST /api/logout", s.withLogin(s.logOut))
	mux.Handle("POST /api/run", s.withLogin(serveRun))
	s.routeCatalog(mux)
	mux.Handle("GET /", serveAssets())
	return http.NewCrossOriginProtection().Handler(mux)
}

// guard refuses a name that is not the server's, as another site can point its own name at this address.
func (s *Service) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": contentPolicy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer",
			"Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		host := (&url.URL{Host: r.Host}).Hostname()
		if _, err := netip.ParseAddr(host); err != nil && !strings.EqualFold(host, "localhost") &&
			(s.certificate == nil || s.certificate.VerifyHostname(host) != nil) {
			http.Error(w, "Ebb answers only to localhost, an IP address, or a name in its TLS certificate.", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// health needs no login, so it leaves the reason to the log.
func (s *Service) health(w http.ResponseWriter, _ *http.Request) {
	if s.database.Store().Err() != nil {
		http.Error(w, "writes have stopped; see the server's log", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
