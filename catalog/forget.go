package catalog

import (
	"maps"
	"slices"

	"github.com/ebbdb/ebb/storage"
)

// Forget removes the definitions of what was dropped and is out of every statement's reach at the time now.
// It returns their ids. Store.Scrub then takes them off the disk.
func (c *Catalog) Forget(now storage.Time) ([]ID, error) {
	ids := c.outOfReach(now)
	if len(ids) == 0 {
		return nil, nil
	}
	if err := c.bury(ids); err != nil {
		return nil, err
	}
	records := make([]storage.RecordID, len(ids))
	for i, id := range ids {
		records[i] = storage.RecordID(id)
	}
	if err := c.store.DeleteRecords(records); err != nil {
		return nil, err
	}
	c.remove(ids)
	return ids, nil
}

// reach decides, for one moment, what a statement could still ask about.
type reach struct {
	Snapshot
	now storage.Time
	// horizons has, for each database asked about, the earliest time at which it or a table in it can be read.
	horizons map[ID]storage.Time
}

func (c *Catalog) outOfReach(now storage.Time) []ID {
	r := reach{c.Present(), now, map[ID]storage.Time{}}
	c.mu.RLock()
	all := slices.Collect(maps.Keys(c.versions))
	c.mu.RUnlock()
	var gone, databases []ID
	needed := map[ID]bool{} // databases that some version of a remaining object is in
	for _, id := range all {
		switch o := r.Object(id).(type) {
		case nil:
		case *Database:
			if o.Dropped && r.DatabaseRetention(o, now).StateOf(o.Changed) == Erased {
				databases = append(databases, id)
			}
		default:
			if r.misses(o) {
				gone = append(gone, id)
				continue
			}
			for _, version := range r.Versions(id) {
				needed[version.Head().Database] = true
			}
		}
	}
	return append(gone, slices.DeleteFunc(databases, func(id ID) bool { return needed[id] })...)
}

func (r reach) isStored(t *Table) bool { return r.catalog.store.Table(t.StoredID()) != nil }

// misses reports whether nothing can need an object other than a database.
func (r reach) misses(o Object) bool {
	h := o.Head()
	if h.Database == 0 {
		return h.Dropped && h.Changed <= r.now.Add(-DefaultWindow)
	}
	ended := h.Changed
	if home := r.DatabaseByID(h.Database); home.Dropped && !h.Dropped {
		ended = home.Changed
	} else if !h.Dropped {
		return false
	}
	// ERASE follows a table's name to the copies that still hold its rows.
	if t, ok := o.(*Table); ok && (r.isStored(t) || slices.ContainsFunc(r.Descendants(t.ID), r.isStored)) {
		return false
	}
	// RESTORE DATABASE must know of a table that it cannot bring back.
	return !slices.ContainsFunc(r.Versions(h.ID), func(version Object) bool { return ended > r.horizon(version.Head().Database) })
}

func (r reach) horizon(database ID) storage.Time {
	horizon, known := r.horizons[database]
	if !known {
		horizon = r.DatabaseRetention(r.DatabaseByID(database), r.now).Horizon()
		for _, t := range slices.Concat(r.Tables(database), r.DroppedTables(database)) {
			if r.isStored(t) && !t.ReadOnly {
				horizon = min(horizon, r.Retention(t, r.now).Earliest())
			}
		}
		r.horizons[database] = horizon
	}
	return horizon
}

func (c *Catalog) remove(ids []ID) {
	c.retentionsMu.Lock()
	defer c.retentionsMu.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	names := map[nameKey]bool{}
	for _, id := range ids {
		for _, version := range c.versions[id] {
			names[keyOf(version)] = true
			for _, list := range listsOf(version) {
				if delete(c.lists[list], id); len(c.lists[list]) == 0 {
					delete(c.lists, list)
				}
			}
		}
		delete(c.versions, id)
		delete(c.retentions, id)
	}
	for name := range names {
		var kept []binding // Readers may hold the old list.
		for _, b := range c.names[name] {
			if c.versions[b.id] == nil {
				b.id = 0
			}
			if b.id != 0 || len(kept) > 0 && kept[len(kept)-1].id != 0 {
				kept = append(kept, b)
			}
		}
		if c.names[name] = kept; kept == nil {
			delete(c.names, name)
		}
	}
}
