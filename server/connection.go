package server

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/planner"
	"github.com/ebbdb/ebb/server/wire"
)

// What a client may cost before it has logged in.
const (
	loginTimeout   = 10 * time.Second
	maxLoginPacket = 128 << 10
	// leastGreeted clients may be logging in at once, or max_connections if that is more.
	leastGreeted = 1000
)

// connection is one client.
type connection struct {
	server  *Server
	id      uint32
	socket  net.Conn
	wire    *wire.Conn
	trusted bool // see Server.Pipe
	session *planner.Session
	result  resultWriter

	statements    map[uint32]*statement
	lastStatement uint32
}

// serve follows a client to its end. Only Server.Pipe has no TLS to offer.
func (s *Server) serve(socket net.Conn, secure *tls.Config) {
	c := &connection{server: s, id: s.lastID.Add(1), socket: socket, wire: wire.NewConn(socket, maxLoginPacket), trusted: secure == nil}
	c.result.wire, c.result.scratch = c.wire, make([]byte, 0, scratchSize)
	ctx, hangUp := context.WithCancel(s.closing)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	defer c.survivePanic()
	defer c.endSession()

	err := c.greet(ctx, secure, hangUp)
	c.wire.OnHangUp(hangUp)
	for err == nil {
		err = c.nextCommand(ctx, hangUp)
	}
	c.wire.Abort(err)
}

var errTooManyConnections = mysql.NewSQLError(mysql.ERConCount, "08004", "Too many connections")

// greet takes a new client as far as its session.
func (c *connection) greet(ctx context.Context, secure *tls.Config, hangUp func()) error {
	defer c.server.greeted.Add(-1)
	if c.server.greeted.Add(1) > max(globalNumber("max_connections"), leastGreeted) {
		return errTooManyConnections
	}
	if err := c.socket.SetDeadline(time.Now().Add(loginTimeout)); err != nil {
		return err
	}
	hello, err := c.wire.Greet(ctx, c.id, Version, secure)
	if err != nil {
		return err
	}
	return c.login(ctx, hello, hangUp)
}

// survivePanic ends only this connection. The panic's value may hold a user's data, so the log gets its type.
func (c *connection) survivePanic() {
	if r := recover(); r != nil {
		c.server.log.Error("a connection failed", "connection", c.id, "panic", fmt.Sprintf("%T", r), "stack", string(debug.Stack()))
		c.wire.Abort(mysql.NewSQLError(mysql.ERUnknownError, "", "internal error; the server's log has the details"))
	}
}

func (c *connection) endSession() {
	if c.session != nil {
		session := c.session
		c.session = nil
		c.forgetStatements()
		c.server.loggedIn.Add(-1)
		session.Close()
	}
}

func (c *connection) authenticate(hello *wire.Hello) (*access.Login, error) {
	if c.trusted || c.wire.Secure() && subtle.ConstantTimeCompare([]byte(hello.User), []byte(c.server.ownerToken)) == 1 {
		return c.server.accounts.Login(access.Root, "localhost"), nil
	}
	address, err := netip.ParseAddrPort(c.socket.RemoteAddr().String())
	if err != nil {
		return nil, err
	}
	// A client that leaves halfway counts as a failure too, since it has learned whether its scramble was right.
	return c.server.failures.try(address.Addr(), hello.User, func() (*access.Login, error) {
		attempt := c.server.accounts.Attempt(hello.User, address.Addr())
		if err := c.wire.Prove(hello, attempt); err != nil {
			return nil, err
		}
		return attempt.Finish(hello.UsedPassword(), c.wire.Secure())
	})
}

// login starts a new session for whoever the client proves to be.
func (c *connection) login(ctx context.Context, hello *wire.Hello, hangUp func()) error {
	login, err := c.authenticate(hello)
	if err != nil {
		return err
	}
	c.endSession()
	client := sql.Client{User: login.Account.User, Address: login.Host, Capabilities: c.wire.Capabilities}
	c.session = c.server.engine.NewSession(c.id, client, hangUp)
	c.session.Login, c.session.LoadInfile = login, c.wire.RequestFile
	if err := c.server.admit(login, c.wire.Secure() || c.trusted); err != nil {
		return err
	}
	if err := c.useCharacterSet(ctx, sql.CollationID(hello.Collation)); err != nil {
		return err
	}
	if hello.Database != "" {
		if err := c.session.SelectDatabase(ctx, hello.Database); err != nil {
			return err
		}
	}
	c.wire.MaxPacket = int(globalNumber("max_allowed_packet"))
	c.answer(nil)
	return nil
}

// admit counts a session, even one that it refuses.
func (s *Server) admit(login *access.Login, secure bool) error {
	// As in MySQL, one more place is kept for an administrator.
	extra := s.loggedIn.Add(1) - globalNumber("max_connections")
	if extra > 1 || extra == 1 && login.On(access.Object{})&access.Super == 0 {
		return errTooManyConnections
	}
	return checkTransport(secure)
}

func checkTransport(secure bool) error {
	if !secure && globalNumber("require_secure_transport") != 0 {
		return mysql.NewSQLError(3159, "", "Connections using insecure transport are prohibited while --require_secure_transport=ON.")
	}
	return nil
}

// useCharacterSet follows a client that does not speak UTF-8.
func (c *connection) useCharacterSet(ctx context.Context, collation sql.CollationID) error {
	for known, more := sql.NewCollationsIterator(), true; more; {
		var candidate sql.Collation
		if candidate, more = known.Next(); more && candidate.ID == collation && !isUTF8(candidate.CharacterSet.Name()) &&
			candidate.CharacterSet.Encoder() != nil {
			_, err := c.session.Execute(ctx, "SET NAMES '"+candidate.CharacterSet.Name()+"'", false, &c.result)
			return err
		}
	}
	return nil
}

func isUTF8(characterSet string) bool { return strings.HasPrefix(characterSet, "utf8") }

func globalNumber(name string) int64 {
	_, value, _ := sql.SystemVariables.GetGlobal(name)
	return asNumber(value)
}

func asNumber(value any) int64 {
	if n, ok := value.(int64); ok {
		return n
	}
	n, _ := strconv.ParseInt(fmt.Sprint(value), 10, 64)
	return n
}

// timeout reads a session's variable that counts seconds.
func (c *connection) timeout(variable string) time.Duration {
	const longest = 365 * 24 * 60 * 60
	value, _ := c.session.GetSessionVariable(nil, variable)
	return time.Duration(min(asNumber(value), longest)) * time.Second
}
