package planner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/planner/system"
	"github.com/ebbdb/ebb/storage"
	"github.com/ebbdb/ebb/ttl"
)

var (
	_ ttl.Executor   = jobRunner{}
	_ system.Session = (*Session)(nil)
)

// Server returns what the system tables describe.
func (e *Engine) Server() system.Server {
	return system.Server{Project: e.config.Project, Store: e.store, Catalog: e.catalog, Jobs: e.jobs}
}

// Server implements system.Session.
func (s *Session) Server() system.Server { return s.engine.Server() }

// AtStatementEnd implements system.Session.
func (s *Session) AtStatementEnd(do func()) {
	if s.statement != nil {
		s.statement.cleanups = append(s.statement.cleanups, do)
	}
}

// jobRunner does for the background jobs what needs SQL's rules.
type jobRunner struct{ engine *Engine }

func (j jobRunner) background(parent context.Context, k kind, text string, work func(*sql.Context, *statement) error) error {
	s := j.engine.newSession(0, sql.Client{User: ttl.User})
	defer s.Close()
	return s.runJob(s.Context(parent), k, text, false, work)
}

// runJob runs work as one statement that locks no gap, and commits it. text describes it in the history.
func (s *Session) runJob(ctx *sql.Context, k kind, text string, wait bool, work func(*sql.Context, *statement) error) error {
	if err := s.SetSessionVariable(ctx, "foreign_key_checks", int8(1)); err != nil {
		return err
	}
	st := &statement{session: s, kind: k, phase: running, redacted: text}
	_, err := st.atomically(ctx, func() (Result, error) {
		tx := s.transaction(ctx)
		if tx.Isolation = storage.ReadCommitted; !wait {
			tx.LockTimeout = 0
		}
		return Result{}, work(ctx, st)
	})
	if err == nil {
		err = s.commit(ctx) // whatever the server's default for autocommit
	}
	if errors.Is(err, errStale) {
		return storage.ErrRebuilt
	}
	return err
}

func (j jobRunner) Delete(parent context.Context, def *catalog.Table, text string, work func(ttl.Statement) error) error {
	return j.background(parent, changes, text, func(ctx *sql.Context, st *statement) error {
		sh, err := j.engine.shapeOf(def, st.catalog.DatabaseByID(def.Database).Name)
		if err != nil {
			return err
		}
		w, err := st.writer(ctx, sh)
		if err != nil {
			return err
		}
		links, err := w.linked(ctx)
		if err != nil {
			return err
		}
		w.note()
		deleting := ttl.Statement{Tx: st.session.tx.Tx, Writer: w.Writer}
		if len(links.children) > 0 {
			deleting.Cascade = func(row storage.Row) error { return asProtection(w.delete(ctx, row, 0), links) }
		}
		return work(deleting)
	})
}

// asProtection leaves out the key's values, which the operations history must not hold.
func asProtection(err error, links *links) error {
	if !sql.ErrForeignKeyParentViolation.Is(err) && !sql.ErrForeignKeyDepthLimit.Is(err) && !sql.ErrUniqueKeyViolation.Is(err) {
		return err
	}
	var keys []string
	for _, l := range links.children {
		keys = append(keys, l.key.Name+" of "+l.other.def.Name)
	}
	return fmt.Errorf("%w (%s)", ttl.ErrProtected, strings.Join(keys, " or "))
}

func (j jobRunner) Drop(parent context.Context, def *catalog.Table) error {
	return j.background(parent, defines, "", func(ctx *sql.Context, st *statement) error { return st.dropTable(ctx, def, nil) })
}
