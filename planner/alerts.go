package planner

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/system"
)

// shortestAlertInterval keeps alerts from becoming a load of their own.
const shortestAlertInterval = 15 * time.Second

func init() {
	handle(defines, nil, createAlert)
	handle(defines, nil, dropAlert)
}

func createAlert(ctx *sql.Context, stmt *parser.CreateAlert, _ []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	every, err := catalog.ParseDuration(stmt.Count + " " + stmt.Unit)
	if err != nil {
		return nil, err
	}
	if every < shortestAlertInterval {
		return nil, badPolicy("an alert is checked at most every %v", shortestAlertInterval)
	}
	alert := &catalog.Alert{Header: catalog.Header{Name: stmt.Name}, Every: every, Query: storedQuery(ctx, stmt.Query.Text)}
	if stmt.Notify != nil {
		if err := grants.Require(ctx, "", "", grants.Super); err != nil {
			return nil, err
		}
		if address, err := url.Parse(*stmt.Notify); err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
			return nil, badPolicy("NOTIFY takes an address that starts with https:// or http://")
		}
		alert.Notify = *stmt.Notify
	}
	if _, err := st.session.prepareQuery(ctx, alert.Query.Text); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkName(alert.Name), st.lock(ctx, "")); err != nil {
		return nil, err
	}
	if old := st.catalog.Alert(alert.Name); old != nil {
		if !stmt.OrReplace || !system.MayManage(ctx, old) {
			return nil, numbered(mysql.ERTableExists, "Alert '%s' already exists", alert.Name)
		}
		if err := st.dropAlert(old); err != nil {
			return nil, err
		}
	}
	return nil, st.edit.Put(alert)
}

func dropAlert(ctx *sql.Context, stmt *parser.DropAlert, _ []sql.Expression) (sql.RowIter, error) {
	st := statementOf(ctx)
	if err := st.lock(ctx, ""); err != nil {
		return nil, err
	}
	if alert := st.catalog.Alert(stmt.Name); alert != nil && system.MayManage(ctx, alert) {
		return nil, st.dropAlert(alert)
	}
	if stmt.IfExists {
		return nil, nil
	}
	return nil, numbered(mysql.ERBadTable, "You have no alert called '%s'; system.alerts lists them", stmt.Name)
}

func (st *statement) dropAlert(alert *catalog.Alert) error {
	return st.edit.Put(&catalog.Alert{Header: catalog.Header{ID: alert.ID, Name: alert.Name, Dropped: true}})
}

var errFound = errors.New("a row was found")

func (j jobRunner) Exists(parent context.Context, alert *catalog.Alert) (bool, error) {
	s, ctx, err := j.engine.sessionFor(parent, alert.Query)
	if err != nil {
		return false, err
	}
	defer s.Close()
	query, err := s.prepareQuery(ctx, alert.Query.Text)
	if err != nil {
		return false, err
	}
	s.next.access = ast.TxReadOnly
	if _, err = s.runPrepared(ctx, query, nil, eachRow(func(sql.Row) error { return errFound })); errors.Is(err, errFound) {
		return true, nil
	}
	return false, err
}

// storedQuery notes who is saving a query, and the settings that its meaning depends on.
func storedQuery(ctx *sql.Context, text string) catalog.StoredQuery {
	query := catalog.StoredQuery{
		Text: text, Database: ctx.GetCurrentDatabase(), SQLMode: sql.LoadSqlMode(ctx).String(), TimeZone: variable[string](ctx, "time_zone"),
	}
	if login := grants.Acting(ctx); login != nil {
		query.Creator = login.Account.String()
	}
	return query
}

// sessionFor returns a session like the one that saved a query, with its creator's privileges of today.
func (e *Engine) sessionFor(parent context.Context, query catalog.StoredQuery) (*Session, *sql.Context, error) {
	s := e.newSession(0, sql.Client{User: parser.ParseAccount(query.Creator).User})
	s.SetCurrentDatabase(query.Database)
	ctx := s.Context(parent)
	err := errors.Join(s.logInAsDefiner(query.Creator), s.SetSessionVariable(ctx, "sql_mode", query.SQLMode), s.SetSessionVariable(ctx, "time_zone", query.TimeZone))
	return s, ctx, err
}

// prepareQuery checks that text is a plain SELECT which the session may run.
func (s *Session) prepareQuery(ctx *sql.Context, text string) (*Prepared, error) {
	p, err := s.prepare(ctx, text)
	if err != nil {
		return nil, err
	}
	if query, ok := p.ast.(ast.SelectStatement); !ok || query.GetInto() != nil || p.Params > 0 {
		return nil, badPolicy("this takes a SELECT, with no INTO and no placeholder")
	}
	return p, nil
}
