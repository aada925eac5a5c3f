// Package server opens a data folder and serves it over MySQL's protocol: listener, login, sessions and limits.
//
// Start with Open here; connection.go follows one client. Each connection has one goroutine, and only a long statement adds one.
package server

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/planner"
	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
)

// Version is what clients are told. Its number is parser.MySQLVersion.
const Version = "8.4.0-Ebb"

const (
	accountsSetting storage.SettingID = 1
	// acceptPause is the wait after a failed accept, such as for want of file descriptors.
	acceptPause = 100 * time.Millisecond
)

// Config says what to serve.
type Config struct {
	// Storage's SortKey and Log are filled in.
	Storage storage.Options
	Project string
	// FileDir is the one folder that statements may read and write, with the FILE privilege. Empty allows none.
	FileDir string
	// RootPassword is called only if the folder has no accounts yet.
	RootPassword func() (string, error)
	Log          *slog.Logger
}

// Server is an open data folder and its clients.
type Server struct {
	store      *storage.Store
	engine     *planner.Engine
	accounts   *access.Accounts
	log        *slog.Logger
	started    time.Time
	ownerToken string

	// closing ends with Close, and with it every listener, connection and statement.
	closing  context.Context
	cancel   context.CancelFunc
	running  sync.WaitGroup
	lastID   atomic.Uint32
	loggedIn atomic.Int64
	greeted  atomic.Int64 // and not yet logged in
	failures *failures
}

// setDefaults runs once, as go-mysql-server keeps global variables for the whole process.
var setDefaults = sync.OnceValue(func() error {
	return sql.SystemVariables.AssignValues(map[string]any{
		"version": Version, "version_comment": "Ebb", "local_infile": 1,
		"max_allowed_packet": 64 << 20, "max_connections": 1000,
	})
})

// Open opens or makes a data folder. The server takes no clients until Listen.
func Open(config Config) (*Server, error) {
	if err := setDefaults(); err != nil {
		return nil, err
	}
	config.Storage.SortKey, config.Storage.Log = codec.SortKey, config.Log
	store, err := storage.Open(config.Storage)
	if err != nil {
		return nil, err
	}
	s := &Server{store: store, log: config.Log, started: time.Now(), failures: newFailures(), ownerToken: rand.Text()}
	if s.accounts, err = openAccounts(store, config.RootPassword); err == nil {
		s.engine, err = planner.Open(store, planner.Config{
			Project: config.Project, Log: config.Log, Accounts: s.accounts, FileDir: config.FileDir,
			QueryMemory: config.Storage.Memory / 4,
		})
	}
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	s.closing, s.cancel = context.WithCancel(context.Background())
	return s, nil
}

func openAccounts(store *storage.Store, rootPassword func() (string, error)) (*access.Accounts, error) {
	stored, err := store.Setting(accountsSetting)
	if err != nil {
		return nil, err
	}
	accounts, err := access.Open(stored, func(data []byte) error { return store.SetSetting(accountsSetting, data) })
	if err != nil || stored != nil {
		return accounts, err
	}
	password, err := rootPassword()
	if err != nil {
		return nil, err
	}
	return accounts, accounts.CreateRoot(password)
}

// OwnerToken, sent as the user's name over TLS, logs in as root. It is for programs that can read the data folder anyway.
func (s *Server) OwnerToken() string { return s.ownerToken }

// Store returns the server's storage.
func (s *Server) Store() *storage.Store { return s.store }

// Listen serves the clients that come to a listener, in the background, until Close.
func (s *Server) Listen(listener net.Listener, certificate tls.Certificate) {
	secure := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	context.AfterFunc(s.closing, func() { _ = listener.Close() })
	s.running.Go(func() {
		for {
			socket, err := listener.Accept()
			switch {
			case err == nil:
				s.running.Go(func() { s.serve(socket, secure) })
			case errors.Is(err, net.ErrClosed):
				return
			default:
				s.log.Error("cannot accept a connection", "error", err)
				time.Sleep(acceptPause)
			}
		}
	})
}

// Pipe returns a connection within this process, without TLS, that logs in as root whatever it sends.
// It is for a program that has the data folder open anyway.
func (s *Server) Pipe() net.Conn {
	near, far := net.Pipe()
	s.running.Go(func() { s.serve(far, nil) })
	return near
}

// Close stops the running statements, rolls back the open transactions, and closes the folder.
func (s *Server) Close() error {
	s.cancel()
	s.running.Wait()
	if err := errors.Join(s.engine.Close(), s.store.Close()); err != nil {
		return fmt.Errorf("close the data folder: %w", err)
	}
	return nil
}

// QueryMemory returns how many bytes the running statements and the user variables hold.
func (s *Server) QueryMemory() int64 { return s.engine.QueryMemory() }
