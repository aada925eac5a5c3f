package planner

import (
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	_ "github.com/dolthub/go-mysql-server/sql/variables" // Defines MySQL's own.

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/planner/system"
	"github.com/ebbdb/ebb/storage"
)

const (
	systemTimeAsOf = "system_time_as_of"
	commitMessage  = "commit_message"

	defaultCollation = sql.Collation_utf8mb4_0900_ai_ci
)

// defineVariables adds Ebb's system variables, and mends the defaults that differ from MySQL's.
// go-mysql-server keeps them for the whole process.
func defineVariables() {
	if _, _, defined := sql.SystemVariables.GetGlobal(systemTimeAsOf); defined {
		return
	}
	session, both := sql.GetMysqlScope(sql.SystemVariableScope_Session), sql.GetMysqlScope(sql.SystemVariableScope_Both)
	variables := []sql.SystemVariable{
		&sql.MysqlSystemVariable{Name: systemTimeAsOf, Scope: session, Dynamic: true, Type: types.LongText},
		&sql.MysqlSystemVariable{Name: strictLoadVariable, Scope: session, Dynamic: true, Type: types.NewSystemBoolType(strictLoadVariable), Default: int8(0)},
		&sql.MysqlSystemVariable{Name: commitMessage, Scope: session, Dynamic: true, Type: types.Text},
		&sql.MysqlSystemVariable{
			Name: "innodb_lock_wait_timeout", Scope: both, Dynamic: true, Default: int64(50),
			Type: types.NewSystemIntType("innodb_lock_wait_timeout", 1, 1<<30, false),
		},
		&sql.MysqlSystemVariable{ // mysqldump sets it
			Name: "terminology_use_previous", Scope: both, Dynamic: true, Default: "NONE",
			Type: types.NewSystemEnumType("terminology_use_previous", "NONE"),
		},
	}
	variables = append(variables, fixedTimestamp())
	variables = append(variables, system.Variables()...)
	variables = append(variables, folderVariables()...)
	for name, value := range map[string]any{
		"collation_server":     defaultCollation.Name(),
		"collation_database":   defaultCollation.Name(),
		"collation_connection": defaultCollation.Name(),
		// Names keep their case, and are compared without it.
		"lower_case_table_names": int64(2),
	} {
		known, _, _ := sql.SystemVariables.GetGlobal(name)
		mended := *known.(*sql.MysqlSystemVariable)
		mended.Default = value
		variables = append(variables, &mended)
	}
	sql.SystemVariables.AddSystemVariables(append(variables, fastVariables()...))
}

// variable returns a session variable, or the zero value if it is NULL.
func variable[T any](ctx *sql.Context, name string) T {
	value, _ := ctx.GetSessionVariable(ctx, name)
	typed, _ := value.(T)
	return typed
}

// SetUserVariable implements sql.Session. Text gets the connection's collation, where
// go-mysql-server would give it its own default.
func (s *Session) SetUserVariable(ctx *sql.Context, name string, value any, typ sql.Type) error {
	if text, ok := typ.(types.StringType); ok && text.Collation() == sql.Collation_Default {
		typ = types.CreateLongText(s.GetCollation())
	}
	if t, ok := value.(time.Time); ok && t.Nanosecond() != 0 {
		typ = types.DatetimeMaxPrecision
	}
	if err := s.chargeVariable(ctx, name, value); err != nil {
		return err
	}
	return s.BaseSession.SetUserVariable(ctx, name, value, typ)
}

// SetSessionVariable implements sql.Session. It fixes system_time_as_of as an instant, so that a
// later change of time zone does not move it.
func (s *Session) SetSessionVariable(ctx *sql.Context, name string, value any) error {
	if strings.EqualFold(name, systemTimeAsOf) {
		var at storage.Time
		if value != nil {
			st := statementOf(ctx)
			var err error
			if at, err = st.pastTime(ctx, value); err != nil {
				return err
			}
			value = catalog.FormatTime(at, st.timeZone(ctx))
		}
		s.asOf = at
	}
	s.settingsRead = false
	s.cache.settingChanged(strings.ToLower(name))
	return s.BaseSession.SetSessionVariable(ctx, name, value)
}

// SettingsChanged reports whether a session variable may have changed since it was last asked.
func (s *Session) SettingsChanged() bool {
	changed := !s.settingsRead
	s.settingsRead = true
	return changed
}
