package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/catalog"
)

var (
	_ sql.IndexAlterableTable = (*table)(nil)
	_ sql.CheckAlterableTable = (*table)(nil)
	_ sql.ForeignKeyTable     = (*table)(nil)
)

var indexKinds = map[sql.IndexConstraint]catalog.IndexKind{
	tablelessFullText:           catalog.FullText,
	sql.IndexConstraint_Spatial: catalog.Spatial,
	sql.IndexConstraint_Vector:  catalog.Vector,
}

func (t *table) CreateIndex(ctx *sql.Context, def sql.IndexDef) error {
	return t.change(ctx, func(d *draft) error {
		err := d.addIndex(def, false)
		if err == nil {
			warnOfDuplicateIndex(ctx, statementOf(ctx).catalog.DatabaseByID(d.def.Database).Name, d.def)
		}
		return err
	})
}

func (t *table) CreateIndexForForeignKey(ctx *sql.Context, def sql.IndexDef) error {
	return t.change(ctx, func(d *draft) error { return d.addIndex(def, true) })
}

func (d *draft) addIndex(def sql.IndexDef, implicit bool) (err error) {
	if def.Predicate != nil {
		return errUnsupported("an index with a WHERE clause")
	}
	x := catalog.Index{Name: def.Name, Kind: indexKinds[def.Constraint], Unique: def.IsUnique(), Comment: def.Comment, Implicit: implicit}
	if x.Kind == catalog.FullText {
		if err := d.checkFullText(def.Columns); err != nil {
			return err
		}
	}
	if x.Parts, err = keyParts(d.def, def.Columns); err != nil {
		return err
	}
	// An index that was made for a foreign key gives way to one that serves the key as well.
	d.def.Indexes = slices.DeleteFunc(d.def.Indexes, func(old catalog.Index) bool {
		return old.Implicit && x.Kind == catalog.BTree && len(old.Parts) <= len(x.Parts) && slices.Equal(old.Parts, x.Parts[:len(old.Parts)])
	})
	if err := d.checkIndexName(x.Name); err != nil {
		return err
	}
	d.def.Indexes = append(d.def.Indexes, x)
	return nil
}

func (d *draft) checkIndexName(name string) error {
	switch {
	case strings.EqualFold(name, primaryName):
		return sql.ErrInvalidIndexName.New(name)
	case d.def.FindIndex(name) >= 0:
		return sql.ErrDuplicateKey.New(name)
	}
	return checkName(name)
}

func (d *draft) checkFullText(columns []sql.IndexColumn) error {
	var seen []int
	for _, column := range columns {
		i := d.def.Find(column.Name)
		switch {
		case i < 0:
			return sql.ErrFullTextMissingColumn.New(column.Name)
		case slices.Contains(seen, i):
			return sql.ErrFullTextDuplicateColumn.New(column.Name)
		case !types.IsTextOnly(d.shape.schema[i].Type):
			return sql.ErrFullTextInvalidColumnType.New()
		case len(seen) > 0 && d.def.Columns[i].Collation != d.def.Columns[seen[0]].Collation:
			return sql.ErrFullTextDifferentCollations.New()
		}
		seen = append(seen, i)
	}
	return nil
}

func (t *table) DropIndex(ctx *sql.Context, name string) error {
	if strings.EqualFold(name, primaryName) {
		return t.DropPrimaryKey(ctx)
	}
	return t.change(ctx, func(d *draft) error {
		i := d.def.FindIndex(name)
		if i < 0 {
			return sql.ErrIndexNotFound.New(name)
		}
		d.def.Indexes = slices.Delete(d.def.Indexes, i, i+1)
		return nil
	})
}

func (t *table) RenameIndex(ctx *sql.Context, from, to string) error {
	return t.change(ctx, func(d *draft) error {
		i := d.def.FindIndex(from)
		if i < 0 {
			return sql.ErrIndexNotFound.New(from)
		}
		if err := d.checkIndexName(to); err != nil && !strings.EqualFold(from, to) {
			return err
		}
		d.def.Indexes[i].Name = to
		for i, column := range d.def.Columns {
			if sql.IsHiddenSystemColumnForIndex(column.Name, from) {
				d.def.Columns[i].Name = sql.HiddenSystemColumnPrefix + strings.ToLower(to) + column.Name[len(sql.HiddenSystemColumnPrefix+from):]
			}
		}
		return nil
	})
}

func findCheck(def *catalog.Table, name string) int {
	return slices.IndexFunc(def.Checks, func(check catalog.Check) bool { return strings.EqualFold(check.Name, name) })
}

func nextCheckName(def *catalog.Table) string {
	for n := 1; ; n++ {
		if name := fmt.Sprintf("%s_chk_%d", def.Name, n); findCheck(def, name) < 0 {
			return name
		}
	}
}

func (t *table) CreateCheck(ctx *sql.Context, check *sql.CheckDefinition) error {
	return t.change(ctx, func(d *draft) error {
		name := check.Name
		if name == "" {
			name = nextCheckName(d.def)
		}
		if findCheck(d.def, name) >= 0 {
			return sql.ErrDuplicateCheckName.New(name)
		}
		d.def.Checks = append(d.def.Checks, catalog.Check{Name: name, Expression: check.CheckExpression, Enforced: check.Enforced})
		return nil
	})
}

func (t *table) DropCheck(ctx *sql.Context, name string) error {
	return t.change(ctx, func(d *draft) error {
		i := findCheck(d.def, name)
		if i < 0 {
			return sql.ErrUnknownConstraint.New(name)
		}
		d.def.Checks = slices.Delete(d.def.Checks, i, i+1)
		return nil
	})
}

func (st *statement) constraintOf(child *catalog.Table, key catalog.ForeignKey) sql.ForeignKeyConstraint {
	c := sql.ForeignKeyConstraint{
		Name: key.Name, Database: st.catalog.DatabaseByID(child.Database).Name, Table: child.Name,
		ParentDatabase: key.ParentDatabase, ParentTable: key.ParentTable, ParentColumns: slices.Clone(key.ParentColumns),
		OnUpdate: sql.ForeignKeyReferentialAction(key.OnUpdate), OnDelete: sql.ForeignKeyReferentialAction(key.OnDelete),
		IsResolved: true,
	}
	for _, id := range key.Columns {
		c.Columns = append(c.Columns, child.Columns[child.Position(id)].Name)
	}
	return c
}

func (t *table) GetDeclaredForeignKeys(ctx *sql.Context) (keys []sql.ForeignKeyConstraint, _ error) {
	st, def := statementOf(ctx), t.current().def
	if st.optimizesQuery() {
		return nil, nil
	}
	for _, key := range def.ForeignKeys {
		keys = append(keys, st.constraintOf(def, key))
	}
	slices.SortFunc(keys, func(a, b sql.ForeignKeyConstraint) int { return strings.Compare(a.Name, b.Name) })
	return keys, nil
}

func (t *table) GetReferencedForeignKeys(ctx *sql.Context) (keys []sql.ForeignKeyConstraint, _ error) {
	st := statementOf(ctx)
	if st.optimizesQuery() {
		return nil, nil
	}
	for _, child := range st.catalog.Children(t.def.ID) {
		if d := st.findDraft(child); d != nil {
			child = d.def
		}
		for _, key := range child.ForeignKeys {
			if key.Parent == t.def.ID {
				keys = append(keys, st.constraintOf(child, key))
			}
		}
	}
	return keys, nil
}

func findKey(def *catalog.Table, name string) int {
	return slices.IndexFunc(def.ForeignKeys, func(key catalog.ForeignKey) bool { return strings.EqualFold(key.Name, name) })
}

// AddForeignKey leaves the key's Parent for bindKeys.
func (t *table) AddForeignKey(ctx *sql.Context, c sql.ForeignKeyConstraint) error {
	if c.OnUpdate == sql.ForeignKeyReferentialAction_SetDefault || c.OnDelete == sql.ForeignKeyReferentialAction_SetDefault {
		return sql.ErrForeignKeySetDefault.New()
	}
	if statementOf(ctx).session.temporary[nameOf(c.ParentDatabase, c.ParentTable)] != nil {
		return sql.ErrTemporaryTablesForeignKeySupport.New()
	}
	return t.change(ctx, func(d *draft) error {
		key := catalog.ForeignKey{
			Name: c.Name, ParentDatabase: c.ParentDatabase, ParentTable: c.ParentTable, ParentColumns: c.ParentColumns,
			OnUpdate: string(c.OnUpdate), OnDelete: string(c.OnDelete),
		}
		if findKey(d.def, c.Name) >= 0 {
			return sql.ErrForeignKeyDuplicateName.New(c.Name)
		}
		for _, name := range c.Columns {
			key.Columns = append(key.Columns, d.def.Columns[d.def.Find(name)].ID)
		}
		d.def.ForeignKeys = append(d.def.ForeignKeys, key)
		return nil
	})
}

func (t *table) DropForeignKey(ctx *sql.Context, name, _, _ string) error {
	return t.change(ctx, func(d *draft) error {
		i := findKey(d.def, name)
		if i < 0 {
			return sql.ErrForeignKeyNotFound.New(name, d.def.Name)
		}
		d.def.ForeignKeys = slices.Delete(d.def.ForeignKeys, i, i+1)
		return nil
	})
}

// UpdateForeignKey follows the renaming of a key or of its parent's columns.
func (t *table) UpdateForeignKey(ctx *sql.Context, name string, c sql.ForeignKeyConstraint) error {
	return t.change(ctx, func(d *draft) error {
		i := findKey(d.def, name)
		if i < 0 {
			return sql.ErrForeignKeyNotFound.New(name, d.def.Name)
		}
		d.def.ForeignKeys[i].Name, d.def.ForeignKeys[i].ParentColumns = c.Name, c.ParentColumns
		return nil
	})
}
