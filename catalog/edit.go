package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/ebbdb/ebb/storage"
)

// ErrNameTaken means that another object of the same sort has the name.
var ErrNameTaken = errors.New("the name is in use")

// Edit collects changes that commit with a storage transaction, or not at all.
//
// Lock a database before reading what you mean to change in it. Before changing a table, also
// take its Exclusive lock, since writers rely on its definition standing still.
type Edit struct {
	catalog *Catalog
	tx      *storage.Tx
	objects map[ID]Object
	order   []ID
	names   map[nameKey]ID // 0 for a name that the edit frees
}

// Edit starts an edit within tx.
func (c *Catalog) Edit(tx *storage.Tx) *Edit {
	return &Edit{catalog: c, tx: tx, objects: map[ID]Object{}, names: map[nameKey]ID{}}
}

// Lock keeps other edits away from the database of that name, which need not exist, until the
// transaction ends. The empty name stands for the project.
func (e *Edit) Lock(ctx context.Context, database string) error {
	return e.tx.LockName(ctx, "catalog/"+strings.ToLower(database))
}

// Snapshot reads the present, with the edit's changes so far and to come.
func (e *Edit) Snapshot() Snapshot {
	s := e.catalog.Present()
	s.edit = e
	return s
}

// Put makes o the next version of the object with its ID, and gives it an ID if it has none.
// The edit owns o from then on. Until Stage, o may be changed, except in its header.
func (e *Edit) Put(o Object) error {
	h, key, s := o.Head(), keyOf(o), e.Snapshot()
	if holder := s.named(key.scope, key.name); !h.Dropped && holder != nil && holder.Head().ID != h.ID {
		return fmt.Errorf("%s: %w", h.Name, ErrNameTaken)
	}
	if h.ID == 0 {
		h.ID = ID(e.catalog.store.NewID())
	}
	if last := s.Object(h.ID); last != nil && !last.Head().Dropped {
		e.names[keyOf(last)] = 0
	}
	if !h.Dropped {
		e.names[key] = h.ID
	}
	if e.objects[h.ID] == nil {
		e.order = append(e.order, h.ID)
	}
	e.objects[h.ID] = o
	return nil
}

// Objects returns what was put, in the order in which each was first put.
func (e *Edit) Objects() []Object {
	objects := make([]Object, len(e.order))
	for i, id := range e.order {
		objects[i] = e.objects[id]
	}
	return objects
}

// Stage hands the changes to the transaction. Call it once, just before Commit.
func (e *Edit) Stage() error {
	objects := e.Objects()
	if len(objects) == 0 {
		return nil
	}
	for _, o := range objects {
		data, err := json.Marshal(recordOf(o))
		if err != nil {
			return err
		}
		e.tx.PutRecord(storage.RecordID(o.Head().ID), data)
	}
	e.tx.OnCommit(func(at storage.Time) {
		e.catalog.mu.Lock()
		defer e.catalog.mu.Unlock()
		for _, o := range objects {
			e.catalog.add(o, at)
		}
	})
	return nil
}
