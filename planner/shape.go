package planner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/planbuilder"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
)

// shape is a table's definition in the engine's terms. Statements share it and never change it.
type shape struct {
	def      *catalog.Table
	database string
	schema   sql.Schema
	codecs   []codec.Codec
	// positions has the place in def.Stored of each column of schema.
	positions     []int
	keyOrdinals   []int
	indexes       []*index
	collation     sql.CollationID
	autoIncrement int // the column's position, or -1
}

// shapeOf returns the shape of a definition that will not change.
func (e *Engine) shapeOf(def *catalog.Table, database string) (*shape, error) {
	if sh, ok := e.shapes.GetIfPresent(def); ok && sh.database == database {
		return sh, nil
	}
	sh, err := newShape(def, database, false)
	if err == nil {
		e.shapes.Set(def, sh)
	}
	return sh, err
}

// newShape builds a shape. Only with asDeclared does it admit that a column is virtual: since the
// values are stored, a query has no reason to compute them again.
func newShape(def *catalog.Table, database string, asDeclared bool) (*shape, error) {
	sh := &shape{def: def, database: database, autoIncrement: -1}
	var err error
	if sh.collation, err = sql.ParseCollation("", def.Collation, false); err != nil {
		return nil, err
	}
	for i, c := range def.Columns {
		typ, err := parseType(c)
		if err != nil {
			return nil, fmt.Errorf("column %s of %s: %w", c.Name, def.Name, err)
		}
		columnCodec, err := codec.For(typ)
		if err != nil {
			return nil, err
		}
		column := &sql.Column{
			Name: c.Name, Source: def.Name, DatabaseSource: database, Type: typ, Comment: c.Comment,
			Nullable: c.Nullable, AutoIncrement: c.AutoIncrement, Virtual: c.Virtual && asDeclared, HiddenSystem: c.Hidden,
			Default: unbound(c.Default), OnUpdate: unbound(c.OnUpdate), Generated: unbound(c.Generated),
		}
		if c.AutoIncrement {
			sh.autoIncrement, column.Extra = i, "auto_increment"
		} else if c.Generated != "" && !c.Hidden { // mysqldump and the import command look here for the columns to leave out.
			column.Extra = map[bool]string{true: "VIRTUAL GENERATED", false: "STORED GENERATED"}[c.Virtual]
		}
		sh.schema, sh.codecs, sh.positions = append(sh.schema, column), append(sh.codecs, columnCodec), append(sh.positions, i)
	}
	for _, part := range def.PrimaryKey {
		i := def.Position(part.Column)
		sh.keyOrdinals, sh.schema[i].PrimaryKey = append(sh.keyOrdinals, i), true
	}
	sh.indexes = indexesOf(sh)
	return sh, nil
}

func unbound(text string) *sql.ColumnDefaultValue {
	if text == "" {
		return nil
	}
	return sql.NewUnresolvedColumnDefaultValue(text)
}

func parseType(c catalog.Column) (sql.Type, error) {
	text := c.Type
	if c.Collation != "" {
		text += " COLLATE " + c.Collation
	}
	return planbuilder.ParseColumnTypeString(context.Background(), text)
}

// formatType is the reverse of parseType.
func formatType(t sql.Type) (text, collation string) {
	if system, ok := t.(sql.SystemVariableType); ok {
		t = system.UnderlyingType()
	}
	switch t := t.(type) {
	case sql.EnumType:
		return "enum(" + quoteAll(t.Values()) + ")", t.Collation().Name()
	case sql.SetType:
		return "set(" + quoteAll(t.Values()) + ")", t.Collation().Name()
	case sql.TypeWithCollation:
		if t.Collation() != sql.Collation_binary {
			return t.StringWithTableCollation(t.Collation()), t.Collation().Name()
		}
	case sql.SpatialColumnType:
		if srid, defined := t.GetSpatialTypeSRID(); defined {
			return fmt.Sprintf("%s SRID %d", t, srid), ""
		}
	}
	if types.IsNullType(t) {
		return "binary(0)", ""
	}
	return t.String(), ""
}

var stringEscaper = strings.NewReplacer(`\`, `\\`, `'`, `''`)

func quoteString(text string) string { return "'" + stringEscaper.Replace(text) + "'" }

func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func quoteAll(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quoteString(text)
	}
	return strings.Join(quoted, ",")
}

// exactly returns schema with types that tell apart any two different texts. go-mysql-server skips
// the update of a row that compares equal, which would lose a change of case or accent.
func exactly(schema sql.Schema) sql.Schema {
	exact := slices.Clone(schema)
	for i, column := range schema {
		if text, ok := column.Type.(types.StringType); ok && text.Collation() != sql.Collation_binary {
			exact[i] = column.Copy()
			exact[i].Type = types.MustCreateString(text.Type(), lengthOf(text), sql.Collation_utf8mb4_0900_bin)
		}
	}
	return exact
}

// lengthOf returns the length that types.CreateString takes.
func lengthOf(t sql.StringType) int64 {
	if types.IsTextBlob(t) {
		return t.MaxByteLength()
	}
	return t.MaxCharacterLength()
}

func (sh *shape) decode(stored storage.Row, zone *time.Location) (row sql.Row, err error) {
	row = make(sql.Row, len(sh.codecs))
	for i := range row {
		if row[i], err = sh.codecs[i].Decode(stored[i], zone); err != nil {
			return nil, err
		}
	}
	return row, nil
}

// encode appends the stored form of row to dst.
func (sh *shape) encode(ctx *sql.Context, dst storage.Row, row sql.Row, zone *time.Location) (storage.Row, error) {
	if len(row) != len(sh.codecs) {
		return nil, sql.ErrUnexpectedRowLength.New(len(sh.codecs), len(row))
	}
	for i, v := range row {
		value, err := sh.codecs[i].Encode(ctx, v, zone)
		if err != nil {
			return nil, err
		}
		if value.Null && !sh.schema[i].Nullable {
			return nil, sql.ErrInsertIntoNonNullableProvidedNull.New(sh.schema[i].Name)
		}
		dst = append(dst, value)
	}
	return dst, nil
}

// describeKey writes some columns of a row for an error message.
func (sh *shape) describeKey(ctx *sql.Context, row storage.Row, columns []int, separator string) string {
	texts := make([]string, len(columns))
	for i, column := range columns {
		texts[i] = "NULL"
		if v, err := sh.codecs[column].Decode(row[column], statementOf(ctx).timeZone(ctx)); err == nil && v != nil {
			if shown, err := sh.schema[column].Type.SQL(ctx, nil, v); err == nil {
				texts[i] = shown.ToString()
			}
		}
	}
	return strings.Join(texts, separator)
}
