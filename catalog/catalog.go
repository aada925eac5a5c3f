package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/ebbdb/ebb/storage"
)

// Catalog holds every version of every definition in memory. It is safe for concurrent use.
type Catalog struct {
	store *storage.Store

	mu       sync.RWMutex
	versions map[ID][]Object // oldest first
	names    map[nameKey][]binding
	changes  []storage.Time
	// lists holds each object that was ever in a list. Readers check it against their time.
	lists      map[listKey]map[ID]struct{}
	tombstones map[tombstone]bool

	retentionsMu sync.Mutex
	retentions   map[ID]knownRetention
}

// binding says which object had a name from a time on; 0 for none.
type binding struct {
	at storage.Time
	id ID
}

// listKey names a list of objects. One field is set.
type listKey struct {
	members    scope
	triggersIn ID
	childrenOf ID
	madeFrom   ID
	references string // a parent table's qualified name
}

func referenceKey(database, table string) listKey {
	return listKey{references: strings.ToLower(database + "\x00" + table)}
}

// listsOf returns the lists that o belongs in.
func listsOf(o Object) []listKey {
	lists := []listKey{{members: keyOf(o).scope}}
	if t, ok := o.(*Table); ok {
		if len(t.Triggers) > 0 {
			lists = append(lists, listKey{triggersIn: t.Database})
		}
		for _, source := range t.Sources {
			lists = append(lists, listKey{madeFrom: source})
		}
		for _, fk := range t.ForeignKeys {
			lists = append(lists, referenceKey(fk.ParentDatabase, fk.ParentTable))
			if fk.Parent != 0 {
				lists = append(lists, listKey{childrenOf: fk.Parent})
			}
		}
	}
	return lists
}

// Open reads the catalog from the store's records.
func Open(store *storage.Store) (*Catalog, error) {
	c := &Catalog{
		store:    store,
		versions: map[ID][]Object{},
		names:    map[nameKey][]binding{},
		lists:    map[listKey]map[ID]struct{}{},

		retentions: map[ID]knownRetention{},
	}
	if err := c.loadTombstones(); err != nil {
		return nil, err
	}
	var all []Object
	err := store.Records(func(id storage.RecordID, at storage.Time, data []byte) error {
		var r record
		if err := json.Unmarshal(data, &r); err != nil {
			return fmt.Errorf("read catalog record %d: %w", id, err)
		}
		o := r.object()
		if o == nil {
			return fmt.Errorf("catalog record %d is of an unknown kind", id)
		}
		o.Head().Changed = at
		all = append(all, o)
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b Object) int { return cmp.Compare(a.Head().Changed, b.Head().Changed) })
	for _, o := range all {
		c.add(o, o.Head().Changed)
	}
	return c, nil
}

// add appends a version. The versions of one commit may come in any order.
func (c *Catalog) add(o Object, at storage.Time) {
	h := o.Head()
	h.Created, h.Changed = at, at
	if earlier := c.versions[h.ID]; len(earlier) > 0 {
		last := earlier[len(earlier)-1]
		h.Created = last.Head().Created
		if key := keyOf(last); c.holder(key, at) == h.ID && (h.Dropped || key != keyOf(o)) {
			c.names[key] = append(c.names[key], binding{at: at})
		}
	}
	c.versions[h.ID] = append(c.versions[h.ID], o)
	if key := keyOf(o); !h.Dropped && c.holder(key, at) != h.ID {
		c.names[key] = append(c.names[key], binding{at, h.ID})
	}
	for _, list := range listsOf(o) {
		if c.lists[list] == nil {
			c.lists[list] = map[ID]struct{}{}
		}
		c.lists[list][h.ID] = struct{}{}
	}
	if len(c.changes) == 0 || c.changes[len(c.changes)-1] != at {
		c.changes = append(c.changes, at)
	}
}

func (c *Catalog) holder(key nameKey, at storage.Time) ID {
	return lastAt(c.names[key], at, func(b binding) storage.Time { return b.at }).id
}

// lastAt returns the last element whose time is not after at, or the zero value.
func lastAt[T any](list []T, at storage.Time, timeOf func(T) storage.Time) (last T) {
	n := len(list)
	if n > 0 && timeOf(list[n-1]) > at {
		n = sort.Search(n, func(i int) bool { return timeOf(list[i]) > at })
	}
	if n == 0 {
		return last
	}
	return list[n-1]
}

// Present reads the catalog as of the newest durable commit.
func (c *Catalog) Present() Snapshot { return c.At(c.store.Latest()) }

// At reads the catalog as it was at a time. Store.Settle makes the answer repeatable.
func (c *Catalog) At(at storage.Time) Snapshot { return Snapshot{catalog: c, at: at} }
