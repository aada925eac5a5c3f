// Package servertest runs a real server inside a test's process, on loopback.
package servertest

import (
	"context"
	"crypto/tls"
	"database/sql"
	"log/slog"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server"
	"github.com/ebbdb/ebb/storage"
)

// Password is root's, and by custom that of every account a test makes.
const Password = "secret"

// Epoch is where the simulated clock starts.
var Epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// Options choose how the server runs. The zero value keeps its files in memory, on the simulated clock.
type Options struct {
	// Memory is the budget in bytes; 0 for the default.
	Memory          int64
	OnDisk          bool
	RealClock       bool
	SealEveryCommit bool
	FileDir         string
	// ObjectStore needs objectstest.Start.
	ObjectStore string
	ObjectCache int64
	Compressed  bool
	// Prepare, if set, fills the folder before the first start.
	Prepare func(storage.Options) error
	// Now stands in for the real clock.
	Now func() time.Time
}

// Server is a running server that has a database called test. The test's end checks its files and stops it.
type Server struct {
	// Addr changes with each restart.
	Addr string
	// FS and Dir hold the data folder, which is not compressed unless the options say so.
	FS  vfs.FS
	Dir string

	t       testing.TB
	options Options
	server  *server.Server
	// beforeWrite, if set, is called before each write and sync.
	beforeWrite atomic.Pointer[func()]
}

// Start starts a server on a new folder.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	s := &Server{FS: vfs.NewCrashableMem(), Dir: "/data", t: t, options: options}
	if options.OnDisk {
		s.FS, s.Dir = vfs.Default, t.TempDir()+"/data"
	}
	t.Cleanup(func() {
		if s.server != nil {
			assert.NoError(t, s.server.Store().Check(context.Background()))
			assert.NoError(t, s.server.Close())
		}
	})
	if options.Prepare != nil {
		require.NoError(t, options.Prepare(s.storage()))
	}
	s.open()
	db := s.Open(s.Config("root", ""))
	defer db.Close()
	_, err := db.ExecContext(t.Context(), "CREATE DATABASE IF NOT EXISTS test")
	require.NoError(t, err)
	return s
}

func (s *Server) storage() storage.Options {
	options := storage.Options{Dir: s.Dir, FS: errorfs.Wrap(s.FS, errorfs.InjectorFunc(s.observe)), Uncompressed: !s.options.Compressed, SealEveryCommit: s.options.SealEveryCommit}
	options.Memory, options.ObjectStore, options.ObjectCache = s.options.Memory, s.options.ObjectStore, s.options.ObjectCache
	if !s.options.RealClock {
		options.SimulatedStart = Epoch
	}
	options.Now = s.options.Now
	return options
}

func (s *Server) open() {
	s.t.Helper()
	certificate, key, err := server.SelfSigned()
	require.NoError(s.t, err)
	pair, err := tls.X509KeyPair(certificate, key)
	require.NoError(s.t, err)
	s.server, err = server.Open(server.Config{
		Storage: s.storage(), Project: "main", FileDir: s.options.FileDir,
		RootPassword: func() (string, error) { return Password, nil },
		Log:          slog.New(slog.NewTextHandler(s.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	require.NoError(s.t, err)
	listener, err := new(net.ListenConfig).Listen(s.t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(s.t, err)
	s.Addr = listener.Addr().String()
	s.server.Listen(listener, pair)
}

// Restart stops the server cleanly and starts it again. Connections made before are lost.
func (s *Server) Restart() {
	s.t.Helper()
	old := s.server
	s.server = nil
	require.NoError(s.t, old.Close())
	s.open()
}

// Crash restarts the server on what a power cut would leave now. It needs the files in memory.
func (s *Server) Crash() {
	s.t.Helper()
	memory, ok := s.FS.(*vfs.MemFS)
	require.True(s.t, ok, "only a server in memory can crash")
	s.FS = memory.CrashClone(vfs.CrashCloneCfg{})
	s.Restart()
}

func (s *Server) observe(op errorfs.Op) error {
	if do := s.beforeWrite.Load(); do != nil && op.Kind.ReadOrWrite() == errorfs.OpIsWrite && op.Kind != errorfs.OpFileClose {
		(*do)()
	}
	return nil
}

// CrashDuring runs work, and restarts the server on what a power cut would have left before its
// n-th write or sync, or at its end if it made fewer. It reports whether the cut came early.
func (s *Server) CrashDuring(n int64, work func()) (early bool) {
	s.t.Helper()
	memory, cut := s.FS.(*vfs.MemFS), make(chan *vfs.MemFS, 1)
	var writes atomic.Int64
	s.beforeWrite.Store(new(func() {
		if writes.Add(1) == n {
			cut <- memory.CrashClone(vfs.CrashCloneCfg{})
		}
	}))
	work()
	s.beforeWrite.Store(nil)
	if early = writes.Add(n) >= 2*n; early {
		s.FS = <-cut
	}
	s.Crash()
	return early
}

// Running returns the server itself, which changes with each restart.
func (s *Server) Running() *server.Server { return s.server }

// Store returns the running server's storage.
func (s *Server) Store() *storage.Store { return s.server.Store() }

// Config returns the driver's settings for a user and a database, which may be empty.
func (s *Server) Config(user, database string) *mysql.Config {
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd, config.DBName = "tcp", s.Addr, user, Password, database
	config.Logger = &mysql.NopLogger{}
	return config
}

// Open returns a pool of connections that closes when the test ends.
func (s *Server) Open(config *mysql.Config) *sql.DB {
	s.t.Helper()
	connector, err := mysql.NewConnector(config)
	require.NoError(s.t, err)
	db := sql.OpenDB(connector)
	s.t.Cleanup(func() { _ = db.Close() })
	return db
}

// Connect returns one connection of a user.
func (s *Server) Connect(user, database string) *Conn {
	s.t.Helper()
	return s.ConnectWith(s.Config(user, database))
}

// ConnectWith is Connect with settings of the test's own.
func (s *Server) ConnectWith(config *mysql.Config) *Conn {
	s.t.Helper()
	conn, err := s.Open(config).Conn(s.t.Context())
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	return &Conn{conn, s.t}
}
