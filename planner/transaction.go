package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// Values of transaction_isolation that differ from the default, REPEATABLE-READ.
const (
	readUncommitted = "READ-UNCOMMITTED"
	readCommitted   = "READ-COMMITTED"
	serializable    = "SERIALIZABLE"
)

type transaction struct {
	*storage.Tx
	explicit     bool // begun by BEGIN, so autocommit leaves it open
	readOnly     bool
	serializable bool
	// doomed is the deadlock that the transaction lost.
	doomed     error
	savepoints []savepoint
}

type savepoint struct {
	name string
	at   storage.Savepoint
}

// nextTransaction is what SET TRANSACTION said about the next transaction only.
type nextTransaction struct {
	isolation string
	access    string // ast.TxReadOnly or ast.TxReadWrite
}

// transaction returns the session's transaction, and begins one if there is none.
func (s *Session) transaction(ctx *sql.Context) *transaction {
	if s.tx != nil {
		return s.tx
	}
	isolation := cmp.Or(s.next.isolation, variable[string](ctx, "transaction_isolation"))
	s.tx = &transaction{Tx: s.engine.store.Begin(), serializable: isolation == serializable, readOnly: s.readOnly(ctx)}
	s.next = nextTransaction{}
	if isolation == readCommitted || isolation == readUncommitted {
		s.tx.Isolation = storage.ReadCommitted
	}
	if s.locked != nil {
		s.tx.Parent = s.locked.holder
	}
	running := reads
	if s.statement != nil {
		running = s.statement.kind
	}
	s.tx.LockTimeout = s.lockTimeout(ctx, running)
	return s.tx
}

func (s *Session) readOnly(ctx *sql.Context) bool {
	switch {
	case s.tx != nil:
		return s.tx.readOnly
	case s.next.access != "":
		return s.next.access == ast.TxReadOnly
	}
	return variable[int8](ctx, "transaction_read_only") != 0
}

// checkWritable refuses a change from a session that may only read.
func (s *Session) checkWritable(ctx *sql.Context) error {
	switch {
	case s.asOf != 0:
		return fmt.Errorf("%w: this connection reads the past; SET system_time_as_of = NULL to write again", catalog.ErrReadOnly)
	case s.readOnly(ctx):
		return sql.ErrReadOnlyTransaction.New()
	}
	return s.checkServerWritable()
}

func (s *Session) autocommit() bool {
	value, _ := s.GetSessionVariable(nil, sql.AutoCommitSessionVar)
	return value != int8(0)
}

func (s *Session) lockTimeout(ctx *sql.Context, k kind) time.Duration {
	name := "innodb_lock_wait_timeout"
	if k == defines || k == controls {
		name = "lock_wait_timeout"
	}
	return time.Duration(variable[int64](ctx, name)) * time.Second
}

func (s *Session) commit(ctx *sql.Context) error {
	if s.tx == nil {
		return nil
	}
	defer s.rollback()
	_, err := s.tx.Commit(authorOf(ctx))
	return err
}

func authorOf(ctx *sql.Context) storage.Author {
	return storage.Author{User: ctx.Client().User, Message: variable[string](ctx, commitMessage)}
}

func (s *Session) rollback() {
	if s.tx != nil {
		s.tx.Rollback()
		s.tx = nil
	}
	s.destroyDiscarded()
}

// control runs the statements that begin, mark and end transactions.
func (st *statement) control(ctx *sql.Context, bound sql.Node) error {
	s := st.session
	switch stmt := st.ast.(type) {
	case *ast.Begin:
		if err := s.commit(ctx); err != nil {
			return err
		}
		s.unlockTables()
		s.next.access = cmp.Or(stmt.TransactionCharacteristic, s.next.access)
		s.transaction(ctx).explicit = true
		if hasWords(st.text, "consistent", "snapshot") {
			s.tx.Snapshot()
		}
	case *ast.Commit, *ast.Rollback:
		return st.finishTransaction(ctx)
	case *ast.Savepoint:
		tx := s.transaction(ctx)
		if i := tx.find(stmt.Identifier); i >= 0 {
			tx.savepoints = slices.Delete(tx.savepoints, i, i+1)
		}
		tx.savepoints = append(tx.savepoints, savepoint{stmt.Identifier, tx.Savepoint()})
	case *ast.RollbackSavepoint:
		i := s.tx.find(stmt.Identifier)
		if i < 0 {
			return sql.ErrSavepointDoesNotExist.New(stmt.Identifier)
		}
		s.tx.RollbackTo(s.tx.savepoints[i].at)
		s.tx.savepoints = s.tx.savepoints[:i+1]
	case *ast.ReleaseSavepoint:
		i := s.tx.find(stmt.Identifier)
		if i < 0 {
			return sql.ErrSavepointDoesNotExist.New(stmt.Identifier)
		}
		s.tx.savepoints = s.tx.savepoints[:i]
	case *ast.LockTables:
		return st.lockTables(ctx, bound)
	case *ast.UnlockTables:
		if s.locked != nil {
			defer s.unlockTables()
			return s.commit(ctx)
		}
	}
	return nil
}

// finishTransaction runs COMMIT and ROLLBACK, whose options vitess parses and then forgets.
func (st *statement) finishTransaction(ctx *sql.Context) error {
	s, last := st.session, st.session.tx
	if _, commits := st.ast.(*ast.Commit); !commits {
		s.rollback()
	} else if err := s.commit(ctx); err != nil {
		return err
	}
	switch {
	case len(st.text) <= len("rollback"):
	case hasWords(st.text, "and", "chain"):
		next := s.transaction(ctx)
		next.explicit = true
		if last != nil {
			next.Isolation, next.serializable, next.readOnly = last.Isolation, last.serializable, last.readOnly
		}
	case hasWords(st.text, "release") && !hasWords(st.text, "no", "release") && s.disconnect != nil:
		s.disconnect()
	}
	return nil
}

// find returns the position of a savepoint, or -1. tx may be nil.
func (tx *transaction) find(name string) int {
	if tx == nil {
		return -1
	}
	return slices.IndexFunc(tx.savepoints, func(p savepoint) bool { return strings.EqualFold(p.name, name) })
}

// setNextTransaction handles SET TRANSACTION without GLOBAL or SESSION.
func (s *Session) setNextTransaction(set *ast.Set) (handled bool, err error) {
	next := s.next
	for _, e := range set.Exprs {
		value, ok := e.Expr.(*ast.SQLVal)
		if !ok || e.Scope != ast.SetScope_None || !e.Name.EqualString(ast.TransactionStr) {
			return false, nil
		}
		if level, ok := strings.CutPrefix(string(value.Val), "isolation level "); ok {
			next.isolation = strings.ToUpper(strings.ReplaceAll(level, " ", "-"))
		} else {
			next.access = string(value.Val)
		}
	}
	if s.tx != nil {
		return true, errInTransaction
	}
	s.next = next
	return true, nil
}
