package system

import (
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/information_schema"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
)

// These replace go-mysql-server's tables, which know no functions and parse every procedure for
// any query at all.
func init() {
	for name, rows := range map[string]func(routine) []fields{
		information_schema.RoutinesTableName:   routine.summary,
		information_schema.ParametersTableName: routine.parameters,
	} {
		schema := stockSchema(name)
		define(schema, func(r Reading, emit func(sql.Row) bool) error {
			return r.eachRoutine(func(found routine) bool {
				for _, values := range rows(found) {
					if !emit(values.row(r, schema)) {
						return false
					}
				}
				return true
			})
		})
	}
}

// stockSchema returns the columns that go-mysql-server gives a table of information_schema.
func stockSchema(table string) sql.Schema {
	schema := information_schema.GetInformationSchemaTables()[table].Schema(nil).Copy()
	for _, column := range schema {
		column.DatabaseSource = informationSchema
	}
	return schema
}

// fields are a row's values by column name. The others are NULL.
type fields map[string]any

func (f fields) row(r Reading, schema sql.Schema) sql.Row {
	row := make(sql.Row, len(schema))
	for i, column := range schema {
		row[i] = f[column.Name]
		if converted, _, err := column.Type.Convert(r, row[i]); err == nil && !types.IsEnum(column.Type) && !types.IsSet(column.Type) {
			row[i] = converted
		}
	}
	return row
}

type routine struct {
	Reading
	stored   *catalog.Routine
	database *catalog.Database
	spec     *ast.ProcedureSpec
	returns  *ast.ColumnType // nil for a procedure
	body     string
}

func (r Reading) eachRoutine(visit func(routine) bool) error {
	reader, login := parser.New(parser.Config{Project: r.Server.Project}), access.Acting(r.Context)
	for _, db := range r.Databases() {
		for _, stored := range append(r.Routines(db.ID, true), r.Routines(db.ID, false)...) {
			if !login.MayReadRoutine(db.Name, stored) {
				continue
			}
			parsed, err := reader.First(r, stored.Create, false, sql.NewSqlModeFromString(stored.SQLMode).ParserOptions())
			if err != nil {
				return err
			}
			found := routine{Reading: r, stored: stored, database: db, spec: access.RoutineSpec(parsed.Statement)}
			if function, ok := parser.StatementOf(parsed.Statement).(*parser.CreateFunction); ok {
				found.returns, found.body = &function.Returns, function.Body
			} else if ddl, ok := parsed.Statement.(*ast.DDL); ok {
				found.body = strings.TrimSpace(parsed.Text[ddl.SubStatementPositionStart:ddl.SubStatementPositionEnd])
			}
			if !visit(found) {
				return nil
			}
		}
	}
	return nil
}

func (r routine) kind() string {
	if r.stored.Function {
		return "FUNCTION"
	}
	return "PROCEDURE"
}

func (r routine) summary() []fields {
	f := fields{
		"SPECIFIC_NAME": r.stored.Name, "ROUTINE_CATALOG": "def", "ROUTINE_SCHEMA": r.database.Name, "ROUTINE_NAME": r.stored.Name,
		"ROUTINE_TYPE": r.kind(), "DATA_TYPE": "", "ROUTINE_BODY": "SQL", "ROUTINE_DEFINITION": r.body, "EXTERNAL_LANGUAGE": "SQL",
		"PARAMETER_STYLE": "SQL", "IS_DETERMINISTIC": "NO", "SQL_DATA_ACCESS": "CONTAINS SQL", "SECURITY_TYPE": "DEFINER",
		"CREATED": r.Time(r.stored.Created), "LAST_ALTERED": r.Time(r.stored.Changed), "SQL_MODE": r.stored.SQLMode, "ROUTINE_COMMENT": "",
		"DEFINER": strings.ReplaceAll(r.stored.Definer, "`", ""), "CHARACTER_SET_CLIENT": "utf8mb4",
		"COLLATION_CONNECTION": r.Context.GetCollation().Name(), "DATABASE_COLLATION": r.database.Collation,
	}
	for _, c := range r.spec.Characteristics {
		switch c.Type { //nolint:exhaustive // The others are the defaults.
		case ast.CharacteristicValue_Comment:
			f["ROUTINE_COMMENT"] = c.Comment
		case ast.CharacteristicValue_Deterministic:
			f["IS_DETERMINISTIC"] = "YES"
		case ast.CharacteristicValue_NoSql, ast.CharacteristicValue_ReadsSqlData, ast.CharacteristicValue_ModifiesSqlData:
			f["SQL_DATA_ACCESS"] = strings.ToUpper(string(c.Type))
		case ast.CharacteristicValue_SqlSecurityInvoker:
			f["SECURITY_TYPE"] = "INVOKER"
		}
	}
	if r.returns != nil {
		r.describeType(f, *r.returns)
	}
	return []fields{f}
}

func (r routine) parameters() (all []fields) {
	add := func(position int, mode, name any, declared ast.ColumnType) {
		f := fields{
			"SPECIFIC_CATALOG": "def", "SPECIFIC_SCHEMA": r.database.Name, "SPECIFIC_NAME": r.stored.Name, "ROUTINE_TYPE": r.kind(),
			"ORDINAL_POSITION": position, "PARAMETER_MODE": mode, "PARAMETER_NAME": name,
		}
		r.describeType(f, declared)
		all = append(all, f)
	}
	if r.returns != nil {
		add(0, nil, nil, *r.returns)
	}
	for i, parameter := range r.spec.Params {
		add(i+1, strings.ToUpper(string(parameter.Direction)), parameter.Name, parameter.Type)
	}
	return all
}

// digits gives the precision that MySQL reports for the types that declare none.
var digits = map[string]int{"tinyint": 3, "smallint": 5, "mediumint": 7, "int": 10, "bigint": 19, "float": 12, "double": 22}

func (r routine) describeType(f fields, declared ast.ColumnType) {
	t, err := types.ColumnTypeToType(&declared)
	if err != nil {
		return // CREATE has refused it.
	}
	full := t.String()
	if text, ok := t.(sql.TypeWithCollation); ok && text.Collation() != sql.Collation_binary {
		full = text.StringWithTableCollation(text.Collation())
		f["CHARACTER_SET_NAME"], f["COLLATION_NAME"] = text.Collation().CharacterSet().Name(), text.Collation().Name()
		if text.Collation() == sql.Collation_Unspecified {
			f["CHARACTER_SET_NAME"], f["COLLATION_NAME"] = "utf8mb4", sql.Collation_utf8mb4_0900_ai_ci.Name()
		}
	}
	name := full[:strings.IndexAny(full+" ", "( ")]
	f["DATA_TYPE"], f["DTD_IDENTIFIER"] = name, full
	switch t := t.(type) {
	case sql.StringType:
		f["CHARACTER_MAXIMUM_LENGTH"], f["CHARACTER_OCTET_LENGTH"] = t.MaxCharacterLength(), t.MaxByteLength()
	case sql.DecimalType:
		f["NUMERIC_PRECISION"], f["NUMERIC_SCALE"] = t.Precision(), t.Scale()
	case sql.DatetimeType:
		if !types.IsDateType(t) {
			f["DATETIME_PRECISION"] = t.Precision()
		}
	case sql.NumberType:
		if f["NUMERIC_PRECISION"] = digits[name]; !t.IsFloat() {
			f["NUMERIC_SCALE"] = 0
		}
	}
}
