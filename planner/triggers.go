package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	grants "github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

var _ sql.TriggerDatabase = database{}

// GetTriggers gives a change only the triggers of the tables that it names, since go-mysql-server
// binds each one that it gets. It binds them in the current database, so that becomes theirs.
func (d database) GetTriggers(ctx *sql.Context) (triggers []sql.TriggerDefinition, _ error) {
	st := statementOf(ctx)
	var tables []*catalog.Table
	if st.phase == optimizing && st.queries() {
		for _, a := range st.used {
			if len(a.def.Triggers) > 0 && a.database == d.name && !slices.Contains(tables, a.def) {
				tables = append(tables, a.def)
			}
		}
	} else {
		tables = st.catalog.TablesWithTriggers(d.idIn(st.catalog))
	}
	if st.phase == optimizing && len(tables) > 0 {
		st.database = d.name
	}
	for _, def := range tables {
		firing := st.kind != describes && st.phase != running
		if !firing && !listedWith(ctx, grants.Object{Database: d.name, Name: def.Name}, grants.Trigger) {
			continue
		}
		for _, t := range def.Triggers {
			triggers = append(triggers, sql.TriggerDefinition{Name: t.Name, CreateStatement: t.Create, CreatedAt: t.Created.UTC(), SqlMode: t.SQLMode})
		}
	}
	return triggers, nil
}

// findTrigger returns the table that has a trigger, and the trigger's position, or nil.
func findTrigger(cat catalog.Snapshot, database catalog.ID, name string) (*catalog.Table, int) {
	for _, def := range cat.TablesWithTriggers(database) {
		if i := slices.IndexFunc(def.Triggers, func(t catalog.Trigger) bool { return strings.EqualFold(t.Name, name) }); i >= 0 {
			return def, i
		}
	}
	return nil, -1
}

func (d database) CreateTrigger(ctx *sql.Context, trigger sql.TriggerDefinition) error {
	st := statementOf(ctx)
	db, err := st.lockDatabase(ctx, d.name)
	if err != nil {
		return err
	}
	if def, _ := findTrigger(st.catalog, db.ID, trigger.Name); def != nil {
		return errTriggerExists(trigger.Name)
	}
	name := st.ast.(*ast.DDL).Table.Name.String()
	def, temporary := st.findTable(d.name, name)
	if def == nil || temporary {
		return errTriggerOn(name)
	}
	return st.amend(ctx, def, func(def *catalog.Table) error {
		def.Triggers = append(def.Triggers, catalog.Trigger{
			Name: trigger.Name, Create: signed(ctx, trigger.CreateStatement), SQLMode: trigger.SqlMode, Definer: account(ctx), Created: storage.TimeOf(trigger.CreatedAt),
		})
		return nil
	})
}

func (d database) DropTrigger(ctx *sql.Context, name string) error {
	st := statementOf(ctx)
	db, err := st.lockDatabase(ctx, d.name)
	if err != nil {
		return err
	}
	def, i := findTrigger(st.catalog, db.ID, name)
	if def == nil {
		return sql.ErrTriggerDoesNotExist.New(name)
	}
	return st.amend(ctx, def, func(def *catalog.Table) error {
		def.Triggers = slices.Delete(def.Triggers, i, i+1)
		return nil
	})
}

// retargetTriggers rewrites the triggers of a table that has been given a new name.
func (e *Engine) retargetTriggers(ctx *sql.Context, def *catalog.Table) error {
	for i, t := range def.Triggers {
		parsed, err := e.parser.First(ctx, t.Create, false, sql.NewSqlModeFromString(t.SQLMode).ParserOptions())
		if err != nil {
			return err
		}
		ddl := parsed.Statement.(*ast.DDL)
		spec, order := ddl.TriggerSpec, ""
		if spec.Order != nil {
			order = strings.ToUpper(spec.Order.PrecedesOrFollows) + " " + quoteName(spec.Order.OtherTriggerName) + " "
		}
		def.Triggers[i].Create = fmt.Sprintf("CREATE %sTRIGGER %s %s ON %s FOR EACH ROW %s%s", definerClause(spec.Definer),
			quoteName(t.Name), strings.ToUpper(spec.Time+" "+spec.Event), quoteName(def.Name), order, subStatement(ddl, parsed.Text))
	}
	return nil
}

func definerClause(definer string) string {
	if definer == "" {
		return ""
	}
	return "DEFINER=" + definer + " "
}

func subStatement(ddl *ast.DDL, text string) string {
	return strings.TrimSpace(text[ddl.SubStatementPositionStart:ddl.SubStatementPositionEnd])
}
