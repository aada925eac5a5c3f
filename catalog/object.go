// Package catalog describes databases and what they hold, as of any commit time. It keeps SQL
// types and expressions as text, and knows nothing of the engine that reads them.
//
// Start with object.go and table.go, the definitions. A Snapshot (snapshot.go) reads them at one
// time, and an Edit (edit.go) changes them with a storage transaction. The rules for how long the
// past lasts are in retention.go.
package catalog

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/ebbdb/ebb/storage"
)

// ID names an object for life, through renames, drops and undrops. A table's is its storage.TableID.
type ID uint64

// Header is the part that all definitions share.
type Header struct {
	ID ID `json:"id"`
	// Database holds the object; 0 for a database and for the project.
	Database ID `json:"database,omitempty"`
	// Name keeps its case, but is looked up without regard to it.
	Name string `json:"name"`
	// Dropped frees the name and changes nothing else. The contents of a dropped database are
	// not marked: they are out of reach until it is back.
	Dropped bool `json:"dropped,omitempty"`
	// Created and Changed are the commit times of the first version and of this one. The commit
	// sets them.
	Created storage.Time `json:"-"`
	Changed storage.Time `json:"-"`
}

// Head returns the header itself.
func (h *Header) Head() *Header { return h }

// Object is one version of a definition. Once committed it never changes: edit a copy.
type Object interface {
	Head() *Header
	space() space
}

// space is a set of names within a database, or within the server.
type space uint8

const (
	projects space = iota
	databases
	relations // tables and views
	procedures
	functions
	events
	alerts
)

type nameKey struct {
	scope
	name string
}

type scope struct {
	database ID
	space    space
}

func keyOf(o Object) nameKey {
	return nameKey{scope{o.Head().Database, o.space()}, strings.ToLower(o.Head().Name)}
}

// Project holds the options of the whole server. Its Name is empty.
type Project struct {
	Header
	Options map[string]string `json:"options,omitempty"`
	// Recoveries says until when fail-safe is open in each database, by its name in lower case.
	Recoveries map[string]storage.Time `json:"recoveries,omitempty"`
}

// Optimization is a setting of predictive optimization.
type Optimization string

// A database that inherits has it enabled.
const (
	Inherit Optimization = ""
	Enable  Optimization = "ENABLE"
	Disable Optimization = "DISABLE"
)

// Database is what MySQL also calls a schema.
type Database struct {
	Header
	Collation    string            `json:"collation"`
	Options      map[string]string `json:"options,omitempty"`
	Optimization Optimization      `json:"optimization,omitempty"`
}

// View is a stored query.
type View struct {
	Header
	Select  string `json:"select"`
	Create  string `json:"create"`
	SQLMode string `json:"sqlMode,omitempty"`
	Definer string `json:"definer,omitempty"`
}

// Routine is a stored procedure or function.
type Routine struct {
	Header
	Function bool   `json:"function,omitempty"`
	Create   string `json:"create"`
	SQLMode  string `json:"sqlMode,omitempty"`
	Definer  string `json:"definer,omitempty"`
}

// Event is a statement that runs on a schedule.
type Event struct {
	Header
	// Definition is the scheduler's own description.
	Definition json.RawMessage `json:"definition"`
}

// Alert is a query that is checked on a schedule. It belongs to the server, and not to a database.
type Alert struct {
	Header
	Every time.Duration `json:"every"`
	Query StoredQuery   `json:"query"`
	// Notify is the address that changes of state are posted to, if any.
	Notify string `json:"notify,omitempty"`
}

// StoredQuery is a query that the server runs by itself, as and where its creator would have.
type StoredQuery struct {
	Text     string `json:"text"`
	Creator  string `json:"creator,omitempty"`
	Database string `json:"database,omitempty"`
	SQLMode  string `json:"sqlMode"`
	TimeZone string `json:"timeZone"`
}

func (*Alert) space() space    { return alerts }
func (*Project) space() space  { return projects }
func (*Database) space() space { return databases }
func (*Table) space() space    { return relations }
func (*View) space() space     { return relations }
func (*Event) space() space    { return events }

func (r *Routine) space() space { return routineSpace(r.Function) }

func routineSpace(function bool) space {
	if function {
		return functions
	}
	return procedures
}

// record is an object's form on disk. One field is set.
type record struct {
	Project  *Project  `json:"project,omitempty"`
	Database *Database `json:"database,omitempty"`
	Table    *Table    `json:"table,omitempty"`
	View     *View     `json:"view,omitempty"`
	Routine  *Routine  `json:"routine,omitempty"`
	Event    *Event    `json:"event,omitempty"`
	Alert    *Alert    `json:"alert,omitempty"`
}

func recordOf(o Object) (r record) {
	r.Project, _ = o.(*Project)
	r.Database, _ = o.(*Database)
	r.Table, _ = o.(*Table)
	r.View, _ = o.(*View)
	r.Routine, _ = o.(*Routine)
	r.Event, _ = o.(*Event)
	r.Alert, _ = o.(*Alert)
	return r
}

func (r record) object() Object {
	switch {
	case r.Project != nil:
		return r.Project
	case r.Database != nil:
		return r.Database
	case r.Table != nil:
		return r.Table
	case r.View != nil:
		return r.View
	case r.Routine != nil:
		return r.Routine
	case r.Event != nil:
		return r.Event
	case r.Alert != nil:
		return r.Alert
	}
	return nil
}
