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

// GetTriggers tells a change of none, since firing.go runs them. go-mysql-server reads those that it
// lists in the current database, so that becomes theirs.
func (d database) GetTriggers(ctx *sql.Context) (triggers []sql.TriggerDefinition, _ error) {
	st := statementOf(ctx)
	if st.optimizesQuery() {
		return nil, nil
	}
	if st.phase == optimizing {
		st.database = d.name
	}
	for _, def := range st.catalog.TablesWithTriggers(d.idIn(st.catalog)) {
		if !listedWith(ctx, grants.Object{Database: d.name, Name: def.Name}, grants.Trigger) {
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
	if err := checkName(trigger.Name); err != nil {
		return err
	}
	ddl := st.ast.(*ast.DDL)
	def, temporary := st.findTable(d.name, ddl.Table.Name.String())
	if def == nil || temporary {
		return errTriggerOn(ddl.Table.Name.String())
	}
	if home := ddl.TriggerSpec.TrigName.Qualifier; !home.IsEmpty() && !strings.EqualFold(home.String(), d.name) {
		return numbered(1435, "Trigger in wrong schema")
	}
	created := catalog.Trigger{
		Name: trigger.Name, Create: signed(ctx, trigger.CreateStatement), SQLMode: trigger.SqlMode, Definer: account(ctx), Created: storage.TimeOf(trigger.CreatedAt),
	}
	sh, err := st.session.engine.shapeOf(def, d.name)
	if err == nil {
		_, _, err = st.session.compileTrigger(ctx, sh, created)
	}
	if err != nil {
		return err
	}
	// Triggers fire in the order in which they are listed.
	at := len(def.Triggers)
	if order := ddl.TriggerSpec.Order; order != nil {
		owner, other := findTrigger(st.catalog, db.ID, order.OtherTriggerName)
		if owner != def {
			return numbered(3011, "Referenced trigger '%s' for the given action time and event type does not exist.", order.OtherTriggerName)
		}
		if at = other; order.PrecedesOrFollows == ast.FollowsStr {
			at++
		}
	}
	return st.amend(ctx, def, func(def *catalog.Table) error {
		def.Triggers = slices.Insert(def.Triggers, at, created)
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
