package server

import (
	"context"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner"
)

// Session is a visitor's connection, without a socket. It counts, shows and can be killed like any other.
type Session struct {
	*planner.Session
	connection connection
}

// Connect starts a session, which the caller must Close before the server. KILL CONNECTION calls hangUp.
func (v Visitor) Connect(hangUp func()) (*Session, error) {
	login, err := v.login()
	if err != nil {
		return nil, err
	}
	session := v.server.engine.NewSession(v.server.lastID.Add(1), sql.Client{User: login.Account.User, Address: login.Host}, hangUp)
	session.Login = login
	s := &Session{session, connection{server: v.server, session: session}}
	if err := v.server.admit(login, v.secure); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close rolls back what is open.
func (s *Session) Close() { s.connection.endSession() }

// MaxStatementBytes is how long a statement may be.
func MaxStatementBytes() int64 { return globalNumber("max_allowed_packet") }

// RunScript runs statements until one fails, and calls done after each of the others. It follows DELIMITER lines.
func (s *Session) RunScript(ctx context.Context, script string, out planner.Sink, done func(planner.Result)) error {
	for _, text := range parser.Split(s.connection.readSQL([]byte(script))) {
		for text != "" {
			if err := ctx.Err(); err != nil {
				return planner.MySQLError(err)
			}
			result, err := s.Execute(ctx, text, true, out)
			if err != nil {
				return err
			}
			done(result)
			text = result.Rest
		}
	}
	return nil
}

// RunWith runs one statement, with text for its placeholders.
func (s *Session) RunWith(ctx context.Context, statement string, args []string, out planner.Sink) (planner.Result, error) {
	prepared, err := s.Prepare(ctx, statement)
	if err != nil {
		return planner.Result{}, err
	}
	values := make([]sqltypes.Value, len(args))
	for i, arg := range args {
		values[i] = sqltypes.NewVarChar(arg)
	}
	return s.ExecutePrepared(ctx, prepared, values, out)
}
