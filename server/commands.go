package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner"
	"github.com/ebbdb/ebb/server/wire"
)

// What vitess has no name for.
const (
	noBackslashEscapes       = "NO_BACKSLASH_ESCAPES"
	statusNoBackslashEscapes = 0x200

	comStatistics = 0x09
	comChangeUser = 0x11
)

type statement struct {
	*wire.Statement
	prepared *planner.Prepared
}

// nextCommand reads and answers one command. An error ends the connection.
func (c *connection) nextCommand(ctx context.Context, hangUp func()) error {
	if c.session.SettingsChanged() {
		c.wire.Timeouts = wire.Timeouts{Idle: c.timeout("wait_timeout"), Read: c.timeout("net_read_timeout"), Write: c.timeout("net_write_timeout")}
	}
	command, body, err := c.wire.ReadCommand()
	if err != nil {
		return err
	}
	switch command {
	case mysql.ComQuery:
		c.query(ctx, c.readSQL(body))
	case mysql.ComPrepare:
		c.prepare(ctx, c.readSQL(body))
	case mysql.ComStmtExecute, mysql.ComStmtReset, mysql.ComStmtClose, mysql.ComStmtSendLongData:
		c.statementCommand(ctx, command, body)
	case mysql.ComPing:
		c.answer(nil)
	case mysql.ComInitDB:
		c.answer(c.session.SelectDatabase(ctx, c.decode(body)))
	case mysql.ComResetConnection:
		c.session.Reset()
		c.forgetStatements()
		c.answer(nil)
	case mysql.ComFieldList:
		c.fieldList(ctx, c.decode(body))
	case mysql.ComSetOption:
		c.wire.Capabilities &^= mysql.CapabilityClientMultiStatements
		if string(body) == "\x00\x00" {
			c.wire.Capabilities |= mysql.CapabilityClientMultiStatements
		}
		c.wire.WriteEnd(c.status())
	case comStatistics:
		c.wire.WriteText(fmt.Sprintf("Uptime: %d  Threads: %d", int(time.Since(c.server.started).Seconds()), c.server.loggedIn.Load()))
	case comChangeUser:
		hello, err := c.wire.ReadChangeUser(body)
		if err != nil {
			return err
		}
		return c.login(ctx, hello, hangUp)
	case mysql.ComQuit:
		return io.EOF
	default:
		c.answer(mysql.NewSQLError(mysql.ERUnknownComError, mysql.SSUnknownComError, "Unknown command"))
	}
	return nil
}

// decode turns text in the client's character set into UTF-8.
func (c *connection) decode(body []byte) string {
	for _, b := range body {
		if b < utf8.RuneSelf {
			continue
		}
		value, _ := c.session.GetSessionVariable(nil, "character_set_client")
		name, _ := value.(string)
		if set, err := sql.ParseCharacterSet(name); err == nil && !isUTF8(name) && set.Encoder() != nil {
			if decoded, ok := set.Encoder().Decode(body); ok {
				return string(decoded)
			}
		}
		break
	}
	return string(body)
}

// readSQL gives a client's text in the one form that the parser reads.
func (c *connection) readSQL(body []byte) string {
	text := c.decode(body)
	if c.hasMode(noBackslashEscapes) {
		return parser.DoubleBackslashes(text, c.hasMode("ANSI"))
	}
	return text
}

func (c *connection) hasMode(mode string) bool {
	value, _ := c.session.GetSessionVariable(nil, "sql_mode")
	modes, _ := value.(string)
	return strings.Contains(modes, mode)
}

// status also tells a client how to escape the values that it writes into statements.
func (c *connection) status() wire.Status {
	status := wire.Status{Flags: c.session.Status(), Warnings: c.session.WarningCount()}
	if c.hasMode(noBackslashEscapes) {
		status.Flags |= statusNoBackslashEscapes
	}
	return status
}

// answer writes an error, or OK for none.
func (c *connection) answer(err error) {
	if err == nil {
		c.wire.WriteOK(0, 0, c.status(), "")
		return
	}
	failure, ok := errors.AsType[*mysql.SQLError](err)
	if !ok {
		failure = mysql.NewSQLError(mysql.ERUnknownError, "", "%s", err)
	}
	c.wire.WriteError(failure)
}

func (c *connection) query(ctx context.Context, text string) {
	multi := c.wire.Capabilities&mysql.CapabilityClientMultiStatements != 0
	for more := true; more; {
		c.result.start(c.session, false)
		result, err := c.session.Execute(ctx, text, multi, &c.result)
		text, more = result.Rest, err == nil && result.Rest != ""
		c.finish(result, more, err)
	}
}

// finish ends a statement's answer. It comes after the commit, so a client never takes an undurable one for done.
func (c *connection) finish(result planner.Result, more bool, err error) {
	status := c.status()
	if more {
		status.Flags |= mysql.ServerMoreResultsExists
	}
	switch {
	case err != nil:
		c.answer(err)
	case c.result.open:
		c.wire.WriteEnd(status)
	default:
		c.wire.WriteOK(result.Affected, result.InsertID, status, result.Info)
	}
}

func (c *connection) prepare(ctx context.Context, text string) {
	prepared, err := c.session.Prepare(ctx, text)
	switch {
	case err != nil:
	case prepared.Params > math.MaxUint16 || len(prepared.Columns) > math.MaxUint16:
		err = mysql.NewSQLError(1390, "", "Prepared statement contains too many placeholders or columns")
	default:
		err = c.session.Keep(prepared)
	}
	if err != nil {
		c.answer(err)
		return
	}
	if c.statements == nil {
		c.statements = map[uint32]*statement{}
	}
	c.lastStatement++
	columns := describe(c.session.Context(ctx), prepared.Columns, nil)
	c.statements[c.lastStatement] = &statement{c.wire.WritePrepared(c.lastStatement, prepared.Params, columns, c.status()), prepared}
}

func (c *connection) statementCommand(ctx context.Context, command byte, body []byte) {
	id, rest := wire.StatementID(body)
	s := c.statements[id]
	switch {
	case command == mysql.ComStmtClose:
		if s != nil {
			s.Reset()
			c.session.Drop(s.prepared)
			delete(c.statements, id)
		}
	case command == mysql.ComStmtSendLongData:
		if s != nil {
			s.AddLongData(rest)
		}
	case s == nil:
		c.answer(mysql.NewSQLError(1243, "", "Unknown prepared statement handler (%d)", id))
	case command == mysql.ComStmtReset:
		s.Reset()
		c.answer(nil)
	default:
		args, err := s.Arguments(rest)
		if err != nil {
			c.answer(err)
			return
		}
		c.result.start(c.session, true)
		result, err := c.session.ExecutePrepared(ctx, s.prepared, args, &c.result)
		c.finish(result, false, err)
	}
}

func (c *connection) forgetStatements() {
	for _, s := range c.statements {
		s.Reset()
	}
	c.statements = nil
}

// fieldList lists a table's columns, for a shell's completion.
func (c *connection) fieldList(ctx context.Context, body string) {
	table, _, _ := strings.Cut(body, "\x00")
	prepared, err := c.session.Prepare(ctx, "SELECT * FROM "+parser.QuoteName(table))
	if err != nil {
		c.answer(err)
		return
	}
	c.wire.WriteFieldList(describe(c.session.Context(ctx), prepared.Columns, nil), c.status())
}
