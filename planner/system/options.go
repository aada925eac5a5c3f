package system

import (
	"maps"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/catalog"
)

const informationSchema = sql.InformationSchemaDatabaseName

func init() {
	option := []Column{{"OPTION_NAME", Word}, {"OPTION_TYPE", Word}, {"OPTION_VALUE", Text}}
	define(Schema(informationSchema, "project_options", append([]Column{{"PROJECT_ID", Word}}, option...)...),
		func(r Reading, emit func(sql.Row) bool) error {
			emitOptions(emit, r.Snapshot.Project().Options, r.Server.Project)
			return nil
		})
	define(Schema(informationSchema, "schemata_options", append([]Column{{"CATALOG_NAME", Word}, {"SCHEMA_NAME", Word}}, option...)...),
		func(r Reading, emit func(sql.Row) bool) error {
			for _, db := range r.Databases() {
				if r.Sees(db.Name, "") && !emitOptions(emit, db.Options, r.Server.Project, db.Name) {
					break
				}
			}
			return nil
		})
	define(Schema(informationSchema, "table_options", append([]Column{{"TABLE_CATALOG", Word}, {"TABLE_SCHEMA", Word}, {"TABLE_NAME", Word}}, option...)...),
		func(r Reading, emit func(sql.Row) bool) error {
			for t := range r.tables {
				if r.Live(t.Table) && !emitOptions(emit, t.Options, r.Server.Project, t.database.Name, t.Name) {
					break
				}
			}
			return nil
		})
}

func emitOptions(emit func(sql.Row) bool, options map[string]string, owner ...any) bool {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		if !emit(slices.Concat(owner, sql.Row{name, catalog.OptionType(name), options[name]})) {
			return false
		}
	}
	return true
}
