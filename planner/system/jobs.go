package system

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/ttl"
)

func init() {
	define(Schema(Name, "predictive_optimization_operations_history",
		Column{"catalog_name", Word}, Column{"schema_name", Word}, Column{"table_name", Word}, Column{"table_id", Number},
		Column{"operation_id", Number}, Column{"operation_type", Word}, Column{"start_time", Timestamp}, Column{"end_time", Timestamp},
		Column{"operation_status", Text}, Column{"operation_metrics", types.JSON}, Column{"usage_unit", Word}, Column{"usage_quantity", types.Float64},
	), operationRows)
	define(Schema(Name, "retention_status",
		Column{"schema_name", Word}, Column{"table_name", Word}, Column{"window_hours", types.Float64}, Column{"earliest_time", Timestamp},
		Column{"expired_rows_waiting", Number}, Column{"next_expiry", Timestamp}, Column{"next_erasure", Timestamp},
		Column{"overdue_rows", Number}, Column{"held_by", Text}, Column{"dropped_at", Timestamp},
	), retentionRows)
	define(Schema(Name, "alerts",
		Column{"name", Word}, Column{"state", Word}, Column{"last_checked", Timestamp}, Column{"last_notified", Timestamp},
		Column{"last_error", Text}, Column{"creator", Word}, Column{"every_seconds", Number}, Column{"query", Text},
	), alertRows)
}

func operationRows(r Reading, emit func(sql.Row) bool) error {
	return r.Jobs.Operations(r, func(o ttl.Operation) bool {
		if !r.seesOperation(o) {
			return true
		}
		var table, metrics any
		if o.TableID != 0 {
			table = int64(o.TableID)
		}
		if converted, _, err := types.JSON.Convert(r, o.Metrics); err == nil && o.Metrics != "" {
			metrics = converted
		}
		return emit(sql.Row{
			r.Server.Project, orNull(o.Database), orNull(o.Table), table, o.ID, o.Type, r.Time(o.Start), r.Time(o.End),
			o.Status, metrics, "ESTIMATED_DBU", o.Usage.Hours(),
		})
	})
}

// seesOperation goes by the name that the table has now, since its old one may have passed to another.
func (r Reading) seesOperation(o ttl.Operation) bool {
	if def := r.TableByID(o.TableID); def != nil {
		return r.Sees(r.DatabaseByID(def.Database).Name, def.Name) && r.counts(def)
	}
	return access.Require(r.Context, "", "", access.Super) == nil
}

func retentionRows(r Reading, emit func(sql.Row) bool) error {
	for t := range r.tables {
		status, ok, err := r.Jobs.Status(r, t.ID)
		if err != nil {
			return err
		}
		if ok && !emit(sql.Row{
			t.database.Name, t.Name, status.Retention.Window().Hours(), r.Time(status.Retention.Earliest()), status.ExpiredRows,
			r.Time(status.NextExpiry), r.Time(status.NextErasure), status.OverdueRows, orNull(r.heldBy(t.Table)), r.Time(status.Retention.Dropped),
		}) {
			break
		}
	}
	return nil
}

// heldBy names the tables cloned from one, at any remove, that still have files.
func (r Reading) heldBy(source *catalog.Table) string {
	var names []string
	for _, def := range r.Descendants(source.ID) {
		if r.Store.Table(def.StoredID()) != nil && def.Stream == nil {
			names = append(names, r.NameBeside(source, def))
		}
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

// NameBeside names a table for someone who is looking at another, if the user may know of it.
func (r Reading) NameBeside(first, def *catalog.Table) string {
	database, name := r.DatabaseByID(def.Database).Name, def.Name
	switch {
	case !r.Sees(database, name):
		return "(a table that you have no privilege on)"
	case def.Database != first.Database:
		name = database + "." + name
	}
	if !r.Live(def) {
		name += " (dropped)"
	}
	return name
}

func alertRows(r Reading, emit func(sql.Row) bool) error {
	for _, alert := range r.Alerts() {
		if !MayManage(r.Context, alert) {
			continue
		}
		status := r.Jobs.AlertStatus(alert.ID)
		if !emit(sql.Row{
			alert.Name, status.State, r.Time(status.Checked), r.Time(status.Notified), orNull(status.Error),
			cmp.Or(alert.Query.Creator, ttl.User), int64(alert.Every.Seconds()), alert.Query.Text,
		}) {
			break
		}
	}
	return nil
}

// MayManage reports whether the user made the alert, or is an administrator.
func MayManage(ctx *sql.Context, alert *catalog.Alert) bool {
	return access.Require(ctx, "", "", access.Super) == nil || access.Acting(ctx).Account.String() == alert.Query.Creator
}
