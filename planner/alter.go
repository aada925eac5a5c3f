package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/catalog"
)

var (
	_ sql.AlterableTable           = (*table)(nil)
	_ sql.PrimaryKeyAlterableTable = (*table)(nil)
	_ sql.CollationAlterableTable  = (*table)(nil)
	_ sql.CommentAlterableTable    = (*table)(nil)
)

// change applies one clause to the table's draft.
func (t *table) change(ctx *sql.Context, do func(*draft) error) error {
	d, err := statementOf(ctx).draftOf(ctx, t.def, t.database)
	if err != nil {
		return err
	}
	return d.change(func() error { return do(d) })
}

// declare gives a new table its columns and primary key.
func (d *draft) declare(ctx *sql.Context, schema sql.PrimaryKeySchema, collation sql.CollationID) error {
	d.def.Collation = collation.Name()
	for _, column := range schema.Schema {
		if err := d.place(ctx, column, 0, nil); err != nil {
			return err
		}
	}
	for _, i := range schema.PkOrdinals {
		d.def.PrimaryKey = append(d.def.PrimaryKey, catalog.KeyPart{Column: d.def.Columns[i].ID})
		d.def.Columns[i].Nullable = false
	}
	return nil
}

// place adds a column, or replaces the one with an id other than 0.
func (d *draft) place(ctx *sql.Context, c *sql.Column, id catalog.ColumnID, order *sql.ColumnOrder) error {
	def := d.def
	if other := def.Find(c.Name); other >= 0 && def.Columns[other].ID != id {
		return sql.ErrDuplicateColumn.New(c.Name)
	}
	column := catalog.Column{
		ID: id, Name: c.Name, Nullable: c.Nullable, AutoIncrement: c.AutoIncrement, Virtual: c.Virtual, Hidden: c.HiddenSystem, Comment: c.Comment,
		Default: formulaText(ctx, c.Default), OnUpdate: formulaText(ctx, c.OnUpdate), Generated: formulaText(ctx, c.Generated),
	}
	column.Type, column.Collation = formatType(c.Type)
	if collated, ok := c.Type.(sql.TypeWithCollation); ok && collated.Collation() == sql.Collation_Unspecified {
		column.Collation = def.Collation
	}
	at := len(def.Columns)
	if id == 0 {
		def.Used.Column++
		column.ID = def.Used.Column
	} else {
		at = def.Position(id)
		def.Columns = slices.Delete(def.Columns, at, at+1)
	}
	switch {
	case order == nil:
	case order.First:
		at = 0
	default:
		if at = def.Find(order.AfterColumn) + 1; at == 0 {
			return sql.ErrTableColumnNotFound.New(def.Name, order.AfterColumn)
		}
	}
	def.Columns = slices.Insert(def.Columns, at, column)
	return nil
}

// formulaText writes a default or a generated column's expression without the table's name, which
// may change.
func formulaText(ctx *sql.Context, formula *sql.ColumnDefaultValue) string {
	if formula == nil {
		return ""
	}
	if text, ok := formula.Expr.(*sql.UnresolvedColumnDefault); ok {
		return text.ExprString
	}
	bare := *formula
	bare.Expr, _, _ = transform.Expr(ctx, formula.Expr, func(ctx *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
		field, ok := e.(*expression.GetField)
		if !ok {
			return e, transform.SameTree, nil
		}
		field = expression.NewGetField(field.Index(), field.Type(ctx), field.Name(), field.IsNullable(ctx))
		return field.WithQuotedNames(sql.DefaultMySQLSchemaFormatter, true), transform.NewTree, nil
	})
	return bare.String()
}

func (t *table) AddColumn(ctx *sql.Context, column *sql.Column, order *sql.ColumnOrder) error {
	return t.change(ctx, func(d *draft) error {
		if err := d.place(ctx, column, 0, order); err != nil {
			return err
		}
		return d.keyColumn(column)
	})
}

// keyColumn keeps a column of the primary key NOT NULL, and makes the key of one that is declared so.
func (d *draft) keyColumn(c *sql.Column) error {
	column := &d.def.Columns[d.def.Find(c.Name)]
	switch {
	case hasPart(d.def.PrimaryKey, column.ID):
	case !c.PrimaryKey:
		return nil
	case len(d.def.PrimaryKey) > 0:
		return sql.ErrMultiplePrimaryKeysDefined.New()
	default:
		d.def.PrimaryKey = []catalog.KeyPart{{Column: column.ID}}
	}
	column.Nullable = false
	return nil
}

func hasPart(parts []catalog.KeyPart, id catalog.ColumnID) bool {
	return slices.ContainsFunc(parts, func(part catalog.KeyPart) bool { return part.Column == id })
}

// editParts passes each part that uses a column to edit, which returns false to remove it. An index
// goes with its last part.
func (d *draft) editParts(id catalog.ColumnID, edit func(*catalog.KeyPart) bool) {
	edited := func(parts []catalog.KeyPart) (kept []catalog.KeyPart) {
		for _, part := range parts {
			if part.Column != id || edit(&part) {
				kept = append(kept, part)
			}
		}
		return kept
	}
	d.def.PrimaryKey = edited(d.def.PrimaryKey)
	for i := range d.def.Indexes {
		d.def.Indexes[i].Parts = edited(d.def.Indexes[i].Parts)
	}
	d.def.Indexes = slices.DeleteFunc(d.def.Indexes, func(x catalog.Index) bool { return len(x.Parts) == 0 })
}

func (t *table) DropColumn(ctx *sql.Context, name string) error {
	return t.change(ctx, func(d *draft) error {
		i := d.def.Find(name)
		switch {
		case i < 0:
			return sql.ErrCantDropFieldOrKey.New(name)
		case d.expiresBy(i):
			return errPolicyColumn(name)
		}
		d.editParts(d.def.Columns[i].ID, func(*catalog.KeyPart) bool { return false })
		d.def.Columns = slices.Delete(d.def.Columns, i, i+1)
		return nil
	})
}

func (d *draft) expiresBy(column int) bool {
	return d.def.RowDeletion != nil && d.def.RowDeletion.Column == d.def.Columns[column].ID
}

func errPolicyColumn(name string) error {
	return fmt.Errorf("%w: the row deletion policy depends on %s, so it cannot be dropped, renamed or given another kind of type; DROP ROW DELETION first",
		catalog.ErrBadPolicy, name)
}

func (t *table) ModifyColumn(ctx *sql.Context, name string, column *sql.Column, order *sql.ColumnOrder) error {
	return t.change(ctx, func(d *draft) error {
		i := d.def.Find(name)
		if i < 0 {
			return sql.ErrTableColumnNotFound.New(d.def.Name, name)
		}
		if d.expiresBy(i) && (!strings.EqualFold(name, column.Name) || column.Type.Type() != d.shape.schema[i].Type.Type()) {
			return errPolicyColumn(name)
		}
		id := d.def.Columns[i].ID
		for _, x := range d.def.Indexes {
			if x.Kind == catalog.FullText && hasPart(x.Parts, id) && !types.IsTextOnly(column.Type) {
				return sql.ErrFullTextInvalidColumnType.New()
			}
		}
		d.editParts(id, func(part *catalog.KeyPart) bool {
			part.Prefix = usefulPrefix(column.Type, part.Prefix)
			return true
		})
		if err := d.place(ctx, column, id, order); err != nil {
			return err
		}
		return d.keyColumn(column)
	})
}

// usefulPrefix returns 0 for a prefix that would cut no value of the type.
func usefulPrefix(t sql.Type, prefix int) int {
	if text, ok := t.(sql.StringType); ok && (types.IsTextBlob(t) || int64(prefix) < text.MaxCharacterLength()) {
		return prefix
	}
	return 0
}

func keyParts(def *catalog.Table, columns []sql.IndexColumn) (parts []catalog.KeyPart, _ error) {
	for _, column := range columns {
		i := def.Find(column.Name)
		if i < 0 {
			return nil, sql.ErrKeyColumnDoesNotExist.New(column.Name)
		}
		if hasPart(parts, def.Columns[i].ID) {
			return nil, sql.ErrDuplicateColumn.New(column.Name)
		}
		typ, err := parseType(def.Columns[i])
		if err != nil {
			return nil, err
		}
		parts = append(parts, catalog.KeyPart{Column: def.Columns[i].ID, Prefix: usefulPrefix(typ, int(column.Length))})
	}
	return parts, nil
}

func (t *table) CreatePrimaryKey(ctx *sql.Context, columns []sql.IndexColumn) error {
	return t.change(ctx, func(d *draft) (err error) {
		d.def.PrimaryKey, err = keyParts(d.def, columns)
		for _, part := range d.def.PrimaryKey {
			d.def.Columns[d.def.Position(part.Column)].Nullable = false
		}
		return err
	})
}

func (t *table) DropPrimaryKey(ctx *sql.Context) error {
	return t.change(ctx, func(d *draft) error {
		if len(d.def.PrimaryKey) == 0 {
			return sql.ErrCantDropFieldOrKey.New(primaryName)
		}
		d.def.PrimaryKey = nil
		return nil
	})
}

// ModifyDefaultCollation also gets CONVERT TO CHARACTER SET, which vitess does not tell apart.
func (t *table) ModifyDefaultCollation(ctx *sql.Context, collation sql.CollationID) error {
	if hasWords(statementOf(ctx).text, "convert", "to") {
		return t.ModifyStoredCollation(ctx, collation)
	}
	return t.change(ctx, func(d *draft) error {
		d.def.Collation = collation.Name()
		return nil
	})
}

func (t *table) ModifyStoredCollation(ctx *sql.Context, collation sql.CollationID) error {
	return t.change(ctx, func(d *draft) error {
		d.def.Collation = collation.Name()
		for i, column := range d.def.Columns {
			if column.Collation != "" {
				d.def.Columns[i].Collation = collation.Name()
			}
		}
		return nil
	})
}

func (t *table) ModifyComment(ctx *sql.Context, comment string) error {
	return t.change(ctx, func(d *draft) error {
		d.def.Comment = comment
		return nil
	})
}
