package planner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// lock keeps other definers away from the database of that name, and brings the statement's
// catalog up to date.
func (st *statement) lock(ctx *sql.Context, database string) error {
	if st.edit == nil {
		st.edit = st.session.engine.catalog.Edit(st.session.transaction(ctx).Tx)
	}
	if err := st.edit.Lock(ctx, database); err != nil {
		return err
	}
	return st.checkPlan()
}

// lockDatabase is lock for a database that must exist.
func (st *statement) lockDatabase(ctx *sql.Context, name string) (*catalog.Database, error) {
	if err := st.lock(ctx, name); err != nil {
		return nil, err
	}
	db := st.catalog.Database(name)
	if db == nil {
		return nil, sql.ErrDatabaseNotFound.New(name)
	}
	return db, nil
}

// lockTable waits until a table has no writer, so that its definition can change.
func (st *statement) lockTable(ctx *sql.Context, def *catalog.Table) error {
	if err := st.session.checkWhole(def); err != nil {
		return err
	}
	return st.lockDefinition(ctx, def)
}

// lockDefinition is lockTable for a statement that a filtered user may run too.
func (st *statement) lockDefinition(ctx *sql.Context, def *catalog.Table) error {
	s := st.session
	if err := s.locked.checkWrite(def); err != nil {
		return err
	}
	if err := st.lock(ctx, st.catalog.DatabaseByID(def.Database).Name); err != nil {
		return err
	}
	if st.catalog.TableByID(def.ID) != def {
		return errStale
	}
	if stored := s.engine.store.Table(storage.TableID(def.ID)); stored != nil && def.Created != 0 {
		return s.tx.LockTable(ctx, stored, storage.Exclusive)
	}
	return nil
}

// amend changes a table's definition in a way that leaves its rows as they are, and adds no version
// to its history.
func (st *statement) amend(ctx *sql.Context, def *catalog.Table, change func(*catalog.Table) error) error {
	if err := st.lockTable(ctx, def); err != nil {
		return err
	}
	def = def.Clone()
	if err := change(def); err != nil {
		return err
	}
	return st.putTable(def)
}

func (st *statement) putTable(def *catalog.Table) error {
	if err := cmp.Or(keepPolicyColumns(def, nil), st.checkCascades(def), st.checkPublishing(def)); err != nil {
		return err
	}
	err := st.edit.Put(def)
	if errors.Is(err, catalog.ErrNameTaken) {
		return sql.ErrTableAlreadyExists.New(def.Name)
	}
	return err
}

// blockingKey returns a foreign key that keeps a table from being emptied or dropped, or nil. The
// children that leaving returns true for do not count.
func (st *statement) blockingKey(ctx *sql.Context, def *catalog.Table, leaving func(*catalog.Table) bool) *sql.ForeignKeyConstraint {
	if variable[int8](ctx, "foreign_key_checks") == 0 {
		return nil
	}
	for _, child := range st.catalog.Children(def.ID) {
		if child.ID != def.ID && (leaving == nil || !leaving(child)) {
			i := slices.IndexFunc(child.ForeignKeys, func(key catalog.ForeignKey) bool { return key.Parent == def.ID })
			return new(st.constraintOf(child, child.ForeignKeys[i]))
		}
	}
	return nil
}

// lockContents readies a database to be dropped.
func (st *statement) lockContents(ctx *sql.Context, name string) error {
	if err := st.lock(ctx, name); err != nil {
		return err
	}
	db := st.catalog.Database(name)
	if db == nil {
		return nil
	}
	for _, def := range st.catalog.Tables(db.ID) {
		if err := st.lockTable(ctx, def); err != nil {
			return err
		}
		if key := st.blockingKey(ctx, def, func(child *catalog.Table) bool { return child.Database == db.ID }); key != nil {
			return sql.ErrForeignKeyDropTable.New(def.Name, key.Name)
		}
	}
	return nil
}

// dropTables only marks the definitions: rows, foreign keys and triggers stay, for AS OF and UNDROP.
func (st *statement) dropTables(ctx *sql.Context, nodes []sql.Node) error {
	var tables []*table
	for _, node := range nodes {
		t := tableOf(node)
		if t == nil {
			return sql.ErrUnknownTable.New(node.(sql.Nameable).Name())
		}
		if slices.ContainsFunc(tables, func(other *table) bool { return other.def == t.def }) {
			return sql.ErrDuplicateAliasOrTable.New(t.Name())
		}
		tables = append(tables, t)
	}
	leaving := func(child *catalog.Table) bool {
		return slices.ContainsFunc(tables, func(t *table) bool { return t.def.ID == child.ID })
	}
	for _, t := range tables {
		if t.temporary {
			st.afterCommit = append(st.afterCommit, func() { st.session.dropTemporary(nameOf(t.database, t.def.Name)) })
			continue
		}
		if err := st.dropTable(ctx, t.def, leaving); err != nil {
			return err
		}
	}
	return nil
}

func (st *statement) dropTable(ctx *sql.Context, def *catalog.Table, leaving func(*catalog.Table) bool) error {
	return st.amend(ctx, def, func(def *catalog.Table) error {
		if key := st.blockingKey(ctx, def, leaving); key != nil {
			return sql.ErrForeignKeyDropTable.New(def.Name, key.Name)
		}
		def.Dropped = true
		return nil
	})
}

func (s *Session) dropTemporary(name tableName) {
	s.discarded = append(s.discarded, s.engine.store.Table(storage.TableID(s.temporary[name].ID)))
	delete(s.temporary, name)
	if s.tx == nil {
		s.destroyDiscarded()
	}
}

func (s *Session) destroyDiscarded() {
	for _, stored := range s.discarded {
		if _, err := s.engine.store.Destroy(context.Background(), stored); err != nil {
			s.engine.config.Log.Error("remove a temporary table", "error", err)
		}
	}
	s.discarded = nil
}

// rename gives a table a new name or database, or a view a new name.
func (st *statement) rename(ctx *sql.Context, from, to ast.TableName, tablesOnly bool) error {
	oldName, newName := from.Name.String(), to.Name.String()
	if err := checkName(newName); err != nil {
		return err
	}
	if databaseOf(ctx, from) == "" || databaseOf(ctx, to) == "" {
		return sql.ErrNoDatabaseSelected.New()
	}
	source, err := st.lockDatabase(ctx, databaseOf(ctx, from))
	if err != nil {
		return err
	}
	target, err := st.lockDatabase(ctx, databaseOf(ctx, to))
	if err != nil {
		return err
	}
	if s := st.session; s.temporary[nameOf(source.Name, oldName)] != nil {
		return s.renameTemporary(nameOf(source.Name, oldName), target, newName)
	}
	switch o := st.catalog.Relation(source.ID, oldName).(type) {
	case *catalog.Table:
		return st.renameTable(ctx, o, target, newName)
	case *catalog.View:
		if tablesOnly {
			return sql.ErrExpectedTableFoundView.New(source.Name + "." + oldName)
		}
		if source != target {
			return errChangeSchema(source.Name, target.Name)
		}
		return st.renameView(ctx, database{target.Name}, *o, newName)
	}
	return sql.ErrTableNotFound.New(oldName)
}

func (s *Session) renameTemporary(from tableName, db *catalog.Database, name string) error {
	to := nameOf(db.Name, name)
	if to != from && s.temporary[to] != nil {
		return sql.ErrTableAlreadyExists.New(name)
	}
	def := s.temporary[from].Clone()
	def.Database, def.Name = db.ID, name
	delete(s.temporary, from)
	s.temporary[to] = def
	return nil
}

func (st *statement) renameTable(ctx *sql.Context, old *catalog.Table, db *catalog.Database, name string) error {
	if err := st.amend(ctx, old, func(def *catalog.Table) error { return st.giveName(ctx, def, db, name) }); err != nil {
		return err
	}
	return st.adoptChildren(ctx, db.Name, st.catalog.TableByID(old.ID))
}

// giveName renames a copy of a definition. Names that were made from the table's follow it.
func (st *statement) giveName(ctx *sql.Context, def *catalog.Table, db *catalog.Database, name string) error {
	if len(def.Triggers) > 0 && !strings.EqualFold(db.Name, st.catalog.DatabaseByID(def.Database).Name) {
		return errTriggerSchema
	}
	for i, key := range def.ForeignKeys {
		if number, ok := strings.CutPrefix(key.Name, strings.ToLower(def.Name)+"_ibfk_"); ok {
			def.ForeignKeys[i].Name = strings.ToLower(name) + "_ibfk_" + number
		}
	}
	for i, check := range def.Checks {
		if number, ok := strings.CutPrefix(check.Name, def.Name+"_chk_"); ok {
			def.Checks[i].Name = name + "_chk_" + number
		}
	}
	def.Database, def.Name = db.ID, name
	return st.session.engine.retargetTriggers(ctx, def)
}

// adoptChildren follows a table's getting a name: its children learn the name, and the live tables
// that were left referring to that name become its children.
func (st *statement) adoptChildren(ctx *sql.Context, database string, parent *catalog.Table) error {
	for _, child := range slices.Concat(st.catalog.Children(parent.ID), st.catalog.Referrers(database, parent.Name)) {
		err := st.amend(ctx, st.catalog.TableByID(child.ID), func(child *catalog.Table) error {
			for i, key := range child.ForeignKeys {
				orphaned := nameOf(key.ParentDatabase, key.ParentTable) == nameOf(database, parent.Name) && !st.catalog.Live(st.catalog.TableByID(key.Parent))
				if orphaned || key.Parent == parent.ID {
					key.Parent, key.ParentDatabase, key.ParentTable = parent.ID, database, parent.Name
					child.ForeignKeys[i] = key
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (st *statement) renameView(ctx *sql.Context, db database, view catalog.View, name string) (err error) {
	if view.Create, err = st.session.engine.viewStatement(ctx, &view, name); err != nil {
		return err
	}
	view.Name = name
	return db.put(ctx, &view, sql.ErrTableAlreadyExists.New(name))
}
