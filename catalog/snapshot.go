package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ebbdb/ebb/storage"
)

// Snapshot reads the catalog at one time. A lookup by name finds no dropped object, and gives nil
// if there is none. Lists are sorted by name.
type Snapshot struct {
	catalog *Catalog
	at      storage.Time
	edit    *Edit
}

// Time returns the time that the snapshot reads.
func (s Snapshot) Time() storage.Time { return s.at }

// Generation is the same for two snapshots exactly if no definition changed between them.
func (s Snapshot) Generation() storage.Time {
	s.catalog.mu.RLock()
	defer s.catalog.mu.RUnlock()
	return lastAt(s.catalog.changes, s.at, func(t storage.Time) storage.Time { return t })
}

// Object returns an object even if it is dropped, or nil if it was not yet made.
func (s Snapshot) Object(id ID) Object {
	if s.edit != nil && s.edit.objects[id] != nil {
		return s.edit.objects[id]
	}
	s.catalog.mu.RLock()
	defer s.catalog.mu.RUnlock()
	return s.committed(id)
}

// committed needs the catalog's lock.
func (s Snapshot) committed(id ID) Object {
	return lastAt(s.catalog.versions[id], s.at, func(o Object) storage.Time { return o.Head().Changed })
}

// Versions returns the committed versions of an object up to the snapshot's time, oldest first.
func (s Snapshot) Versions(id ID) []Object {
	s.catalog.mu.RLock()
	defer s.catalog.mu.RUnlock()
	versions := s.catalog.versions[id]
	for len(versions) > 0 && versions[len(versions)-1].Head().Changed > s.at {
		versions = versions[:len(versions)-1]
	}
	return slices.Clip(versions)
}

// TableByID returns a table even if it is dropped.
func (s Snapshot) TableByID(id ID) *Table { return as[*Table](s.Object(id)) }

// DatabaseByID returns a database even if it is dropped.
func (s Snapshot) DatabaseByID(id ID) *Database { return as[*Database](s.Object(id)) }

// Live reports whether neither t nor its database is dropped. t may be nil.
func (s Snapshot) Live(t *Table) bool {
	return t != nil && !t.Dropped && !s.DatabaseByID(t.Database).Dropped
}

// Project returns the project, whose ID is 0 until it is first stored.
func (s Snapshot) Project() *Project {
	return cmp.Or(as[*Project](s.named(scope{space: projects}, "")), &Project{})
}

// Database finds a database by name.
func (s Snapshot) Database(name string) *Database {
	return as[*Database](s.named(scope{space: databases}, name))
}

// Relation finds the table or view of that name.
func (s Snapshot) Relation(database ID, name string) Object {
	return s.named(scope{database, relations}, name)
}

// Table finds a table by name.
func (s Snapshot) Table(database ID, name string) *Table {
	return as[*Table](s.Relation(database, name))
}

// View finds a view by name.
func (s Snapshot) View(database ID, name string) *View { return as[*View](s.Relation(database, name)) }

// Routine finds a function or a procedure by name.
func (s Snapshot) Routine(database ID, name string, function bool) *Routine {
	return as[*Routine](s.named(scope{database, routineSpace(function)}, name))
}

// Event finds an event by name.
func (s Snapshot) Event(database ID, name string) *Event {
	return as[*Event](s.named(scope{database, events}, name))
}

// Alert finds an alert by name.
func (s Snapshot) Alert(name string) *Alert { return as[*Alert](s.named(scope{space: alerts}, name)) }

// Alerts lists the alerts.
func (s Snapshot) Alerts() []*Alert {
	return list[*Alert](s, listKey{members: scope{space: alerts}}, false)
}

// Databases lists the databases.
func (s Snapshot) Databases() []*Database {
	return list[*Database](s, listKey{members: scope{space: databases}}, false)
}

// DroppedDatabases lists the dropped databases. Names may repeat.
func (s Snapshot) DroppedDatabases() []*Database {
	return list[*Database](s, listKey{members: scope{space: databases}}, true)
}

// Tables lists a database's tables.
func (s Snapshot) Tables(database ID) []*Table {
	return list[*Table](s, listKey{members: scope{database, relations}}, false)
}

// DroppedTables lists the tables dropped from a database. Names may repeat.
func (s Snapshot) DroppedTables(database ID) []*Table {
	return list[*Table](s, listKey{members: scope{database, relations}}, true)
}

// Views lists a database's views.
func (s Snapshot) Views(database ID) []*View {
	return list[*View](s, listKey{members: scope{database, relations}}, false)
}

// Routines lists a database's functions or its procedures.
func (s Snapshot) Routines(database ID, function bool) []*Routine {
	return list[*Routine](s, listKey{members: scope{database, routineSpace(function)}}, false)
}

// Events lists a database's events.
func (s Snapshot) Events(database ID) []*Event {
	return list[*Event](s, listKey{members: scope{database, events}}, false)
}

// TablesWithTriggers lists the tables of a database that have a trigger.
func (s Snapshot) TablesWithTriggers(database ID) []*Table {
	return list[*Table](s, listKey{triggersIn: database}, false)
}

// Children lists the live tables that have a foreign key bound to parent.
func (s Snapshot) Children(parent ID) []*Table {
	return s.liveOnly(list[*Table](s, listKey{childrenOf: parent}, false))
}

// Referrers lists the live tables that have a foreign key which names that parent, bound or not.
func (s Snapshot) Referrers(database, table string) []*Table {
	return s.liveOnly(list[*Table](s, referenceKey(database, table), false))
}

func (s Snapshot) liveOnly(tables []*Table) []*Table {
	return slices.DeleteFunc(tables, func(t *Table) bool { return !s.Live(t) })
}

// FormerHolders returns the objects that had a table's or view's name up to the snapshot's time,
// latest first, as they are at that time.
func (s Snapshot) FormerHolders(database ID, name string) []Object {
	s.catalog.mu.RLock()
	bindings := s.catalog.names[nameKey{scope{database, relations}, strings.ToLower(name)}]
	s.catalog.mu.RUnlock()
	var holders []Object
	for _, b := range slices.Backward(bindings) {
		if b.id != 0 && b.at <= s.at {
			holders = append(holders, s.Object(b.id))
		}
	}
	return holders
}

func (s Snapshot) named(in scope, name string) Object {
	key := nameKey{in, strings.ToLower(name)}
	if s.edit != nil {
		if id, edited := s.edit.names[key]; edited {
			return s.edit.objects[id]
		}
	}
	s.catalog.mu.RLock()
	id := s.catalog.holder(key, s.at)
	s.catalog.mu.RUnlock()
	return s.Object(id)
}

func as[T Object](o Object) T {
	typed, _ := o.(T)
	return typed
}

func list[T Object](s Snapshot, key listKey, dropped bool) []T {
	// The sort's keys are side by side, since many tables' definitions do not fit the processor's cache.
	type entry struct {
		name   string
		object T
	}
	var entries []entry
	consider := func(candidate Object) {
		if o, ok := candidate.(T); ok && o.Head().Dropped == dropped && slices.Contains(listsOf(o), key) {
			entries = append(entries, entry{o.Head().Name, o})
		}
	}
	s.catalog.mu.RLock()
	// In the order of their ids, the objects are near each other in memory and often nearly sorted.
	for _, id := range slices.Sorted(maps.Keys(s.catalog.lists[key])) {
		if s.edit == nil || s.edit.objects[id] == nil {
			consider(s.committed(id))
		}
	}
	s.catalog.mu.RUnlock()
	if s.edit != nil {
		for _, id := range s.edit.order {
			consider(s.Object(id))
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if order := strings.Compare(a.name, b.name); order != 0 {
			return order
		}
		return cmp.Compare(a.object.Head().Changed, b.object.Head().Changed)
	})
	found := slices.Grow([]T(nil), len(entries))
	for _, e := range entries {
		found = append(found, e.object)
	}
	return found
}
