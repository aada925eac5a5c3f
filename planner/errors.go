package planner

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
	kinds "gopkg.in/src-d/go-errors.v1"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/folders"
	"github.com/ebbdb/ebb/storage"
	"github.com/ebbdb/ebb/stream"
)

// errStale means that a definition changed after the statement was planned.
var errStale = errors.New("a table's definition changed while the statement ran; run it again")

// Errors that go-mysql-server has no kind for.
var (
	errInternal      = numbered(1105, "Internal error; the statement was undone, and the server's log says where it happened")
	errEmptyQuery    = numbered(1065, "Query was empty")
	errTooDeep       = numbered(1456, "Stored programs call each other more than %d deep", maxNesting)
	errCommitInside  = numbered(1422, "Explicit or implicit commit is not allowed in stored function or trigger")
	errInTransaction = numbered(1568, "Transaction characteristics can't be changed while a transaction is in progress")
	errTriggerSchema = numbered(1435, "A table that has triggers cannot move to another database; drop them first")
)

func errUnsupported(what string) error { return numbered(1235, "Ebb does not support %s", what) }

func errArguments(want, got int) error {
	return numbered(1210, "Incorrect arguments to EXECUTE: the statement takes %d and was given %d", want, got)
}

func errLockedForRead(table string) error {
	return numbered(1099, "Table '%s' was locked with a READ lock and can't be updated", table)
}

func errTriggerExists(name string) error { return numbered(1359, "Trigger '%s' already exists", name) }

func errTriggerOn(table string) error {
	return numbered(1361, "Trigger's '%s' is view or temporary table", table)
}

func errChangeSchema(from, to string) error {
	return numbered(1450, "Changing schema from '%s' to '%s' is not allowed", from, to)
}

func errReadOnlyTable(name string) error {
	return fmt.Errorf("%w: %s cannot be changed; CLONE it to get a table that can", catalog.ErrReadOnly, name)
}

// numberedSentinels gives the numbers of errors from below the SQL layer. A message replaces the error's own.
var numberedSentinels = []struct {
	err     error
	number  int
	message string
}{
	{storage.ErrDeadlock, 1213, "Deadlock found when trying to get lock; try restarting transaction"},
	{storage.ErrLockTimeout, 1205, "Lock wait timeout exceeded; try restarting transaction"},
	{storage.ErrLocked, 3572, "Statement aborted because lock(s) could not be acquired immediately and NOWAIT is set."},
	{storage.ErrRebuilt, 1412, "Table definition has changed, please retry transaction"},
	{errStale, 1412, ""},
	{storage.ErrClosed, 1053, "Server shutdown in progress"},
	{storage.ErrInDoubt, 1180, ""},
	{storage.ErrDiskFull, 1021, ""},
	{syscall.ENOSPC, 1021, ""},
	{storage.ErrDisk, 1026, ""},
	{storage.ErrObjectStore, 1296, ""},
	{storage.ErrHistoryGone, 50001, ""},
	{context.Canceled, 1317, "Query execution was interrupted"},
	{context.DeadlineExceeded, 3024, "Query execution was interrupted, maximum statement execution time exceeded"},
	{catalog.ErrTooEarly, 50001, ""},
	{catalog.ErrNoSuchAge, 50002, ""},
	{catalog.ErrFailSafe, 50003, ""},
	{catalog.ErrBadPolicy, 50004, ""},
	{catalog.ErrReadOnly, 50005, ""},
	{stream.ErrChanged, 50006, ""},
	{catalog.ErrNameTaken, 1050, ""},
	{folders.ErrRule, 50007, ""},
	{folders.ErrBusy, 50008, ""},
	{folders.ErrNotFound, 50009, ""},
	{folders.ErrRole, 50010, ""},
	{folders.ErrNoGrant, 1141, ""},
	{folders.ErrNoAccount, 3523, ""},
}

var forDate = regexp.MustCompile(`for '(date|datetime|timestamp)(\(\d\))?'$`)

// maxMessage is MySQL's. It keeps an error from sending back the whole of a large value.
const maxMessage = 512

// MySQLError gives an error its number and SQLSTATE.
func MySQLError(err error) *mysql.SQLError {
	failure := *numberError(err)
	if text := failure.Message; len(text) > maxMessage {
		const kept = maxMessage/2 - len("…")
		failure.Message = strings.ToValidUTF8(text[:kept]+"…"+text[len(text)-kept:], "")
	}
	return &failure
}

func numberError(err error) *mysql.SQLError {
	for cause := err; cause != nil; cause = causeOf(cause) {
		if already, ok := errors.AsType[*mysql.SQLError](cause); ok {
			return already
		}
		if duplicate, ok := errors.AsType[sql.UniqueKeyError](cause); ok {
			return numbered(mysql.ERDupEntry, "%s", duplicate.Error())
		}
		if _, ok := errors.AsType[*storage.DamageError](cause); ok {
			return numbered(1194, "%s", cause.Error())
		}
		for _, s := range numberedSentinels {
			if errors.Is(cause, s.err) && s.message != "" {
				return numbered(s.number, "%s", s.message)
			} else if errors.Is(cause, s.err) {
				return numbered(s.number, "%s", cause.Error())
			}
		}
	}
	err = sql.UnwrapError(err)
	if sql.ErrInvalidValue.Is(err) && forDate.MatchString(err.Error()) {
		return numbered(mysql.ERTruncatedWrongValue, "%s", err.Error())
	}
	for _, k := range numberedKinds {
		for _, kind := range k.kinds {
			if kind.Is(err) {
				return numbered(k.number, "%s", err.Error())
			}
		}
	}
	cast := sql.CastSQLError(err)
	if _, known := states[cast.Num]; known {
		return numbered(cast.Num, "%s", cast.Message)
	}
	return cast
}

// renumber handles the errors whose number depends on the statement.
func renumber(stmt ast.Statement, err error) error {
	if err == nil {
		return nil
	}
	cause := sql.UnwrapError(err)
	switch stmt := stmt.(type) {
	case *ast.DDL:
		if stmt.Action == ast.DropStr && sql.ErrTableNotFound.Is(cause) {
			return numbered(1051, "%s", cause.Error())
		}
	case *ast.DBDDL:
		if stmt.Action == ast.DropStr && sql.ErrDatabaseNotFound.Is(cause) {
			return numbered(1008, "%s", cause.Error())
		}
	case *ast.AlterTable:
		if !slices.ContainsFunc(stmt.Statements, func(clause *ast.DDL) bool { return clause.ColumnAction != ast.DropStr }) && sql.ErrTableColumnNotFound.Is(cause) {
			return numbered(1091, "%s", cause.Error())
		}
	}
	return err
}

// causeOf looks inside go-mysql-server's wrappers, which errors.Is does not.
func causeOf(err error) error {
	switch wrapper := err.(type) { //nolint:errorlint // These are the wrappers themselves.
	case sql.WrappedInsertError:
		return wrapper.Cause
	case sql.WrappedTypeConversionError:
		return wrapper.Err
	case *kinds.Error:
		return wrapper.Cause()
	}
	return nil
}

func numbered(number int, format string, args ...any) *mysql.SQLError {
	return mysql.NewSQLError(number, states[number], format, args...)
}
