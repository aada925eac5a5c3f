package planner

import (
	"context"
	"encoding/json"
	"time"

	"github.com/dolthub/go-mysql-server/sql"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
)

var _ sql.EventDatabase = database{}

func eventDefinition(event *catalog.Event) (definition sql.EventDefinition, err error) {
	err = json.Unmarshal(event.Definition, &definition)
	return definition, err
}

func (d database) GetEvent(ctx *sql.Context, name string) (sql.EventDefinition, bool, error) {
	cat := statementOf(ctx).catalog
	event := cat.Event(d.idIn(cat), name)
	if event == nil {
		return sql.EventDefinition{}, false, nil
	}
	definition, err := eventDefinition(event)
	if ran, ok := SessionOf(ctx).engine.events.lastRun.Load(event.ID); ok {
		definition.LastExecuted = ran.(time.Time)
	}
	return definition, true, err
}

func (d database) GetEvents(ctx *sql.Context) (all []sql.EventDefinition, token any, _ error) {
	if !listedWith(ctx, grants.Object{Database: d.name}, grants.Event) {
		return nil, nil, nil
	}
	cat := statementOf(ctx).catalog
	for _, event := range cat.Events(d.idIn(cat)) {
		definition, _, err := d.GetEvent(ctx, event.Name)
		if err != nil {
			return nil, nil, err
		}
		all = append(all, definition)
	}
	return all, nil, nil
}

func (d database) SaveEvent(ctx *sql.Context, definition sql.EventDefinition) (enabled bool, err error) {
	data, err := json.Marshal(definition)
	if err != nil {
		return false, err
	}
	event := &catalog.Event{Header: catalog.Header{Name: definition.Name}, Definition: data}
	return isEnabled(definition), d.put(ctx, event, sql.ErrEventAlreadyExists.New(definition.Name))
}

func (d database) DropEvent(ctx *sql.Context, name string) error {
	find := func(cat catalog.Snapshot, db catalog.ID) *catalog.Event { return cat.Event(db, name) }
	return drop(ctx, d, find, sql.ErrEventDoesNotExist.New(name))
}

func (d database) UpdateEvent(ctx *sql.Context, name string, definition sql.EventDefinition) (enabled bool, err error) {
	if err := d.DropEvent(ctx, name); err != nil {
		return false, err
	}
	return d.SaveEvent(ctx, definition)
}

// UpdateLastExecuted keeps the time in memory only, or each run would add to the catalog's history.
func (d database) UpdateLastExecuted(ctx *sql.Context, name string, at time.Time) error {
	cat := statementOf(ctx).catalog
	if event := cat.Event(d.idIn(cat), name); event != nil {
		SessionOf(ctx).engine.events.lastRun.Store(event.ID, at)
	}
	return nil
}

// NeedsToReloadEvents is for go-mysql-server's scheduler, which Ebb does not run.
func (d database) NeedsToReloadEvents(*sql.Context, any) (bool, error) { return false, nil }

func isEnabled(definition sql.EventDefinition) bool {
	return definition.Status == sql.EventStatus_Enable.String()
}

// retire disables or drops an event that will not run again.
func (e *Engine) retire(parent context.Context, db database, definition sql.EventDefinition) error {
	s := e.newSession(0, sql.Client{})
	defer s.Close()
	ctx, st := s.Context(parent), s.newStatement(request{})
	st.kind = defines
	_, err := st.atomically(ctx, func() (Result, error) {
		if !definition.OnCompletionPreserve {
			return Result{}, db.DropEvent(ctx, definition.Name)
		}
		definition.Status = sql.EventStatus_Disable.String()
		_, err := db.UpdateEvent(ctx, definition.Name, definition)
		return Result{}, err
	})
	return err
}
