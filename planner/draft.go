package planner

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// draft is a table's next definition. A statement's clauses change only the draft; settleDrafts
// then changes the rows once, however many clauses there were.
type draft struct {
	def *catalog.Table
	// before is nil for a new table. With replaces, its rows and columns go.
	before    *catalog.Table
	replaces  bool
	temporary bool
	database  string
	shape     *shape
	// operation names the version in the table's history.
	operation string
	// autoIncrement, if not 0, is where the counter was asked to go.
	autoIncrement uint64
}

// change runs a change to d.def, and follows it with d.shape.
func (d *draft) change(do func() error) (err error) {
	if err := do(); err != nil {
		return err
	}
	d.shape, err = newShape(d.def, d.database, true)
	return err
}

func (st *statement) findDraft(def *catalog.Table) *draft {
	for _, d := range st.drafts {
		if d.def == def || def.ID != 0 && d.def.ID == def.ID && !d.replaces {
			return d
		}
	}
	return nil
}

// draftOf locks a table, and returns its draft.
func (st *statement) draftOf(ctx *sql.Context, def *catalog.Table, database string) (*draft, error) {
	if d := st.findDraft(def); d != nil {
		return d, nil
	}
	if def.ReadOnly {
		return nil, errReadOnlyTable(def.Name)
	}
	d := &draft{def: def.Clone(), before: def, database: database, operation: "ALTER TABLE"}
	if d.temporary = st.session.temporary[nameOf(database, def.Name)] == def; d.temporary {
		st.session.transaction(ctx)
	} else if err := st.lockTable(ctx, def); err != nil {
		return nil, err
	}
	st.drafts = append(st.drafts, d)
	return d, d.change(func() error { return nil })
}

// draftNew returns the empty draft of a table that the statement creates or replaces.
func (st *statement) draftNew(ctx *sql.Context, database, name string) (*draft, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	d := &draft{def: &catalog.Table{}, database: database, temporary: st.kind == definesLocal}
	var holder catalog.Object
	if !d.temporary {
		if _, err := st.lockDatabase(ctx, database); err != nil {
			return nil, err
		}
		holder = st.catalog.Relation(st.catalog.Database(database).ID, name)
	} else if def := st.session.temporary[nameOf(database, name)]; def != nil {
		holder = def
	}
	if holder != nil {
		old, isTable := holder.(*catalog.Table)
		if ddl, _ := st.ast.(*ast.DDL); !isTable || d.temporary || ddl == nil || !ddl.OrReplace {
			return nil, sql.ErrTableAlreadyExists.New(name)
		}
		if err := st.startReplacing(ctx, d, old); err != nil {
			return nil, err
		}
	}
	d.def.Database, d.def.Name = st.catalog.Database(database).ID, name
	st.drafts = append(st.drafts, d)
	return d, nil
}

// startReplacing keeps the table's identity, history and properties, and clears what CREATE TABLE sets.
func (st *statement) startReplacing(ctx *sql.Context, d *draft, old *catalog.Table) error {
	if old.ReadOnly {
		return errReadOnlyTable(old.Name)
	} else if old.Stream != nil {
		return errStreamWrites(old.Name)
	}
	if err := st.lockTable(ctx, old); err != nil {
		return err
	}
	if key := st.blockingKey(ctx, old, nil); key != nil {
		return sql.ErrForeignKeyDropTable.New(old.Name, key.Name)
	}
	def := old.Clone()
	def.Columns, def.PrimaryKey, def.Indexes, def.ForeignKeys, def.Checks, def.Triggers = nil, nil, nil, nil, nil, nil
	def.Comment, def.Options, def.RowDeletion, def.Partitioning, def.ClusterBy = "", nil, nil, nil, nil
	d.def, d.before, d.replaces, d.operation, d.autoIncrement = def, old, true, "REPLACE TABLE", 1
	return nil
}

// applyOptions takes the table options that go-mysql-server drops from CREATE TABLE … SELECT.
func (d *draft) applyOptions(options []*ast.TableOption) {
	for _, option := range options {
		switch strings.ToLower(option.Name) {
		case "comment":
			d.def.Comment = option.Value
		case "auto_increment":
			d.autoIncrement, _ = strconv.ParseUint(option.Value, 10, 64) // The binder has checked it.
		}
	}
}

// settleDrafts makes storage match the drafts, and puts them in the catalog.
func (st *statement) settleDrafts(ctx *sql.Context) error {
	drafts := st.drafts
	st.drafts, st.phase = nil, running
	if len(drafts) == 0 {
		return nil
	}
	// From here on the catalog differs from the plan's by this statement's own doing.
	st.used = nil
	for _, d := range drafts {
		if err := st.store(ctx, d); err != nil {
			return err
		}
	}
	for _, d := range drafts {
		if err := st.bindKeys(ctx, d); err != nil {
			return err
		}
	}
	for _, d := range drafts {
		if err := st.verify(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

// store gives a draft its stored schema, and the table that schema.
func (st *statement) store(ctx *sql.Context, d *draft) (err error) {
	slices.SortStableFunc(d.def.Indexes, func(a, b catalog.Index) int { return indexRank(a) - indexRank(b) })
	if d.shape, err = newShape(d.def, d.database, false); err != nil {
		return err
	}
	if i := d.shape.autoIncrement; i >= 0 && !slices.ContainsFunc(d.shape.indexes, func(x *index) bool { return x.columns[0] == i }) {
		return sql.ErrWrongAutoKey.New()
	}
	if err := d.keepClauses(); err != nil {
		return err
	}
	// A definition that could not be read back would make the table unusable.
	formulas, err := st.bindFormulas(ctx, d.shape)
	if err != nil {
		return err
	}
	s := st.session
	var w *storage.Writer
	switch {
	case d.before == nil && d.temporary:
		d.layOut(nil, nil)
		return st.createTemporary(ctx, d)
	case d.before == nil:
		d.layOut(nil, nil)
		w = s.tx.CreateTable(d.def.Stored)
		d.def.ID = catalog.ID(w.Table().ID())
	default:
		if w, err = s.tx.Write(ctx, s.engine.store.Table(storage.TableID(d.def.ID))); err != nil {
			return err
		}
		if err = st.reshape(ctx, d, w, formulas); err != nil {
			return st.adoptWriter(w, d.shape).explainDuplicate(ctx, err)
		}
		w.SetOperation(d.operation)
	}
	st.adoptWriter(w, d.shape).note()
	if d.temporary {
		st.afterCommit = append(st.afterCommit, func() { s.temporary[nameOf(d.database, d.def.Name)] = d.def })
		return nil
	}
	return st.putTable(d.def)
}

// indexRank orders indexes as MySQL lists them.
func indexRank(x catalog.Index) int {
	switch {
	case x.Unique:
		return 0
	case x.Kind == catalog.FullText:
		return 2
	}
	return 1
}

// createTemporary makes the table in a transaction of its own, since the session's goes on.
func (st *statement) createTemporary(ctx *sql.Context, d *draft) error {
	s := st.session
	tx := s.engine.store.Begin()
	stored := tx.CreateTable(d.def.Stored).Table()
	if _, err := tx.Commit(authorOf(ctx)); err != nil {
		return err
	}
	d.def.ID = catalog.ID(stored.ID())
	if s.temporary == nil {
		s.temporary = map[tableName]*catalog.Table{}
	}
	s.temporary[nameOf(d.database, d.def.Name)] = d.def
	return nil
}

// bindKeys ties a new table to its children, and a new foreign key to its parent.
func (st *statement) bindKeys(ctx *sql.Context, d *draft) error {
	if d.temporary {
		return nil
	}
	for i, key := range d.def.ForeignKeys {
		db := st.catalog.Database(key.ParentDatabase)
		if key.Parent != 0 || db == nil || st.catalog.Table(db.ID, key.ParentTable) == nil {
			continue
		}
		parent := st.catalog.Table(db.ID, key.ParentTable)
		d.def.ForeignKeys[i].Parent = parent.ID
		if parent.ID == d.def.ID {
			continue
		}
		// A new version of the parent makes its writers plan again, and so see the key.
		if err := st.amend(ctx, parent, func(*catalog.Table) error { return nil }); err != nil {
			return err
		}
	}
	if d.before == nil && slices.ContainsFunc(st.catalog.Referrers(d.database, d.def.Name), func(t *catalog.Table) bool { return t != d.def }) {
		err := st.adoptChildren(ctx, d.database, d.def)
		d.def = st.catalog.TableByID(d.def.ID)
		d.shape.def = d.def
		return err
	}
	return nil
}

// layOut sets the draft's stored schema. A column keeps its stored form if kept has it, and
// otherwise gets a new one, with a value from fills for the rows that exist.
func (d *draft) layOut(kept map[catalog.ColumnID]storage.Column, fills map[catalog.ColumnID]*storage.Fill) {
	def := d.def
	stored := &storage.Schema{Layout: def.Used.Layout}
	for i, column := range def.Columns {
		form, ok := kept[column.ID]
		if !ok {
			def.Used.StoredColumn++
			form = storage.Column{ID: def.Used.StoredColumn, Type: d.shape.codecs[i].Stored, Fill: fills[column.ID]}
		}
		stored.Columns = append(stored.Columns, form)
	}
	storedParts := func(parts []catalog.KeyPart) (key []storage.KeyPart) {
		for _, part := range parts {
			key = append(key, storage.KeyPart{Column: stored.Columns[def.Position(part.Column)].ID, Prefix: part.Prefix})
		}
		return key
	}
	stored.Key = storedParts(def.PrimaryKey)
	for _, x := range def.Indexes {
		if x.Kind == catalog.BTree {
			stored.Indexes = append(stored.Indexes, storage.Index{Parts: storedParts(x.Parts), Unique: x.Unique})
		}
	}
	for _, id := range def.ClusterColumns() {
		stored.Cluster = append(stored.Cluster, stored.Columns[def.Position(id)].ID)
	}
	def.Stored = stored
}
