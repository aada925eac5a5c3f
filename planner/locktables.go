package planner

import (
	"maps"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// lockedTables is what LOCK TABLES holds. The locks belong to a transaction of their own, since
// they outlast the session's commits.
type lockedTables struct {
	holder *storage.Tx
	modes  map[catalog.ID]storage.LockMode
}

func (st *statement) lockTables(ctx *sql.Context, bound sql.Node) error {
	modes := map[catalog.ID]storage.LockMode{}
	for _, lock := range bound.(*plan.LockTables).Locks {
		mode := storage.Shared
		if lock.Write {
			mode = storage.Exclusive
		}
		eachTable(ctx, lock.Table, func(t *table) { modes[t.def.ID] = max(modes[t.def.ID], mode) })
	}
	return st.holdTables(ctx, modes)
}

// lockAllTables is FLUSH TABLES WITH READ LOCK.
func (st *statement) lockAllTables(ctx *sql.Context) error {
	modes := map[catalog.ID]storage.LockMode{}
	for _, db := range st.catalog.Databases() {
		for _, def := range st.catalog.Tables(db.ID) {
			modes[def.ID] = storage.Shared
		}
	}
	return st.holdTables(ctx, modes)
}

func (st *statement) holdTables(ctx *sql.Context, modes map[catalog.ID]storage.LockMode) error {
	s := st.session
	if err := s.commit(ctx); err != nil {
		return err
	}
	s.unlockTables()
	locked := &lockedTables{holder: s.engine.store.Begin(), modes: modes}
	locked.holder.LockTimeout = s.lockTimeout(ctx, controls)
	// One order for everyone keeps two such statements from deadlocking.
	for _, id := range slices.Sorted(maps.Keys(locked.modes)) {
		if err := locked.holder.LockTable(ctx, s.engine.store.Table(storage.TableID(id)), locked.modes[id]); err != nil {
			locked.holder.Rollback()
			return err
		}
	}
	s.locked = locked
	return nil
}

func (s *Session) unlockTables() {
	if s.locked != nil {
		s.locked.holder.Rollback()
		s.locked = nil
	}
}

// checkWrite refuses to write a table that the session has locked for reading. l may be nil.
func (l *lockedTables) checkWrite(def *catalog.Table) error {
	if l != nil && l.modes[def.ID] == storage.Shared {
		return errLockedForRead(def.Name)
	}
	return nil
}
