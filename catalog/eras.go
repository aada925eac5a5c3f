package catalog

import (
	"slices"
	"time"

	"github.com/ebbdb/ebb/storage"
)

// knownRetention is a Retention as of one generation of the catalog.
type knownRetention struct {
	generation storage.Time
	Retention
}

// Retention returns the rules for a committed table's past at the time now. s must read the present.
func (s Snapshot) Retention(t *Table, now storage.Time) Retention { return s.retention(t.ID).At(now) }

// DatabaseRetention returns the rules for a dropped database itself.
func (s Snapshot) DatabaseRetention(d *Database, now storage.Time) Retention {
	return s.retention(d.ID).At(now)
}

func (s Snapshot) retention(id ID) Retention {
	c, generation := s.catalog, s.Generation()
	c.retentionsMu.Lock()
	defer c.retentionsMu.Unlock()
	known, ok := c.retentions[id]
	if !ok || known.generation != generation {
		known = knownRetention{generation, c.At(s.at).replay(id)}
		c.retentions[id] = known
	}
	return known.Retention
}

// replay goes through each commit that could have changed an object's settings.
func (s Snapshot) replay(id ID) Retention {
	versions := s.Versions(id)
	if len(versions) == 0 {
		return Retention{eras: []era{{window: DefaultWindow}}}
	}
	r := Retention{Created: versions[0].Head().Created}
	var times []storage.Time
	owners := []ID{id, s.Project().ID}
	for _, version := range versions {
		if database := version.Head().Database; !slices.Contains(owners, database) {
			owners = append(owners, database)
		}
	}
	for _, owner := range owners {
		for _, version := range s.Versions(owner) {
			times = append(times, max(version.Head().Changed, r.Created))
		}
	}
	slices.Sort(times)
	for _, at := range slices.Compact(times) {
		window, hasPolicy, live := s.catalog.At(at).settings(id)
		if live {
			r.Dropped = 0
		} else if r.Dropped == 0 {
			r.Dropped = at
		}
		// What is dropped keeps the settings that it had.
		if n := len(r.eras); n == 0 || live && (r.eras[n-1].window != window || r.eras[n-1].hasPolicy != hasPolicy) {
			r.eras = append(r.eras, era{at, window, hasPolicy})
		}
	}
	return r
}

func (s Snapshot) settings(id ID) (window time.Duration, hasPolicy, live bool) {
	if t := s.TableByID(id); t != nil {
		return s.Window(s.DatabaseByID(t.Database), t), t.DeletesRows(), s.Live(t)
	}
	d := s.DatabaseByID(id)
	return s.Window(d, nil), false, !d.Dropped
}

// Window returns the table's property, else the database's option, else the project's, else the default. t may be nil.
func (s Snapshot) Window(d *Database, t *Table) time.Duration {
	if t != nil {
		for _, key := range windowProperties {
			if window, err := ParseDuration(t.Properties[key]); err == nil {
				return window
			}
		}
	}
	for _, hours := range []string{d.Options[WindowHours], s.Project().Options[DefaultWindowHours]} {
		if window, err := time.ParseDuration(hours + "h"); err == nil {
			return window
		}
	}
	return DefaultWindow
}

// Optimizes reports whether predictive optimization, and with it the row deletion policy, is on for t.
func (s Snapshot) Optimizes(t *Table) bool {
	if t.Optimization != Inherit {
		return t.Optimization == Enable
	}
	return s.DatabaseByID(t.Database).Optimization != Disable
}

// DeletesRows reports whether the table has a row deletion policy that applies to it. A snapshot
// keeps its source's only to hand it on.
func (t *Table) DeletesRows() bool { return t.RowDeletion != nil && !t.ReadOnly }
