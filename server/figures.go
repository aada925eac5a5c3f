package server

import (
	"context"
	"time"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// Figures are what monitoring wants to know. The counts run from the server's start.
type Figures struct {
	Connections, Queries, FailedJobs int64
	Backlog                          storage.Backlog
	// Tables joins a table and the dropped ones of its name, as long as those have files.
	Tables map[access.Object]TableFigures
}

// TableFigures say how far behind a table's background jobs are.
type TableFigures struct {
	ExpiryLag, ErasureLag    time.Duration
	ExpiredRows, OverdueRows int64
}

// Figures covers only the tables that the visitor has a privilege on.
func (v Visitor) Figures(ctx context.Context) (Figures, error) {
	login, err := v.login()
	if err != nil {
		return Figures{}, err
	}
	parts := v.server.engine.Server()
	_, questions, _ := sql.StatusVariables.GetGlobal("Questions")
	f := Figures{v.server.loggedIn.Load(), asNumber(questions), parts.Jobs.Failures(), parts.Store.Backlog(), map[access.Object]TableFigures{}}
	present := parts.Catalog.Present()
	for _, stored := range parts.Store.Tables() {
		def := present.TableByID(catalog.ID(stored.ID()))
		if def == nil {
			continue
		}
		name := access.Object{Database: present.DatabaseByID(def.Database).Name, Name: def.Name}
		if !login.Sees(name) {
			continue
		}
		status, ok, err := parts.Jobs.Status(ctx, def.ID)
		if err != nil {
			return Figures{}, err
		}
		if t := f.Tables[name]; ok {
			f.Tables[name] = TableFigures{
				max(t.ExpiryLag, status.ExpiryLag()), max(t.ErasureLag, status.ErasureLag()),
				t.ExpiredRows + status.ExpiredRows, t.OverdueRows + status.OverdueRows,
			}
		}
	}
	return f, nil
}
