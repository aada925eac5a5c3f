package system

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// longTerm is how long a table must go unchanged to count as long-term storage.
const longTerm = 90 * 24 * time.Hour

// The system variables that hold the prices, for a GiB and a month.
const (
	activeLogicalPrice    = "ebb_price_active_logical"
	longTermLogicalPrice  = "ebb_price_long_term_logical"
	activePhysicalPrice   = "ebb_price_active_physical"
	longTermPhysicalPrice = "ebb_price_long_term_physical"
)

// Variables returns the system variables that the tables read.
func Variables() (variables []sql.SystemVariable) {
	for name, price := range map[string]float64{activeLogicalPrice: 0.02, longTermLogicalPrice: 0.01, activePhysicalPrice: 0.04, longTermPhysicalPrice: 0.02} {
		variables = append(variables, &sql.MysqlSystemVariable{
			Name: name, Scope: sql.GetMysqlScope(sql.SystemVariableScope_Global), Dynamic: true, Default: price,
			Type: types.NewSystemDoubleType(name, 0, 1e9),
		})
	}
	return variables
}

func init() {
	for _, name := range []string{"table_storage", "table_storage_by_organization"} {
		define(Schema(informationSchema, name,
			Column{"PROJECT_ID", Word}, Column{"TABLE_CATALOG", Word}, Column{"TABLE_SCHEMA", Word}, Column{"TABLE_NAME", Word},
			Column{"CREATION_TIME", Timestamp}, Column{"TOTAL_ROWS", Number}, Column{"TOTAL_PARTITIONS", Number},
			Column{"TOTAL_LOGICAL_BYTES", Number}, Column{"ACTIVE_LOGICAL_BYTES", Number}, Column{"LONG_TERM_LOGICAL_BYTES", Number},
			Column{"CURRENT_PHYSICAL_BYTES", Number}, Column{"TOTAL_PHYSICAL_BYTES", Number}, Column{"ACTIVE_PHYSICAL_BYTES", Number},
			Column{"LONG_TERM_PHYSICAL_BYTES", Number}, Column{"TIME_TRAVEL_PHYSICAL_BYTES", Number}, Column{"FAIL_SAFE_PHYSICAL_BYTES", Number},
			Column{"STORAGE_LAST_MODIFIED_TIME", Timestamp}, Column{"DELETED", types.Boolean}, Column{"TABLE_TYPE", Word},
			Column{"TABLE_DELETION_TIME", Timestamp}, Column{"TIME_TRAVEL_ROWS", Number}, Column{"FAIL_SAFE_ROWS", Number},
		), storageRows)
	}
	define(Schema(Name, "billing",
		Column{"schema_name", Word}, Column{"billing_model", Word}, Column{"billable_bytes", Number},
		Column{"monthly_cost_logical", types.Float64}, Column{"monthly_cost_physical", types.Float64},
	), billingRows)
}

// usage is where a table's rows stand. The rows of a dropped table have all ended.
type usage struct {
	// One of these two is zero.
	active, longTerm     storage.Active
	timeTravel, failSafe storage.Ended
	changed, dropped     storage.Time
}

func (r Reading) usage(t storedTable) (u usage, err error) {
	retention, current := r.Retention(t.Table, r.Now), t.stored.Active()
	horizon := retention.Horizon()
	u.changed, u.dropped = current.Changed, retention.Dropped
	if u.timeTravel, err = t.stored.Ended(storage.Period{First: horizon + 1, Last: storage.Forever}); err != nil {
		return u, err
	}
	// This takes in what is past its deadline, for the hour at most that it is still stored.
	u.failSafe, err = t.stored.Ended(storage.Period{Last: horizon})
	switch ended := &u.failSafe; {
	case u.dropped != 0:
		if u.dropped > horizon {
			ended = &u.timeTravel
		}
		ended.Rows, ended.Bytes = ended.Rows+current.Rows, ended.Bytes+current.Bytes
	case current.Changed <= r.Now.Add(-longTerm):
		u.longTerm = current
	default:
		u.active = current
	}
	return u, err
}

func storageRows(r Reading, emit func(sql.Row) bool) error {
	for t := range r.tables {
		u, err := r.usage(t)
		if err != nil {
			return err
		}
		var partitions []partition
		if u.dropped == 0 {
			if partitions, err = r.partitions(t); err != nil {
				return err
			}
		}
		current := u.active.Bytes + u.longTerm.Bytes
		if !emit(sql.Row{
			r.Server.Project, r.Server.Project, t.database.Name, t.Name, r.Time(t.Created), u.active.Rows + u.longTerm.Rows, int64(len(partitions)),
			u.active.LogicalBytes + u.longTerm.LogicalBytes, u.active.LogicalBytes, u.longTerm.LogicalBytes,
			current, current + u.timeTravel.Bytes, u.active.Bytes + u.timeTravel.Bytes, u.longTerm.Bytes, u.timeTravel.Bytes, u.failSafe.Bytes,
			r.Time(u.changed), boolean(u.dropped != 0), t.Type(), r.Time(u.dropped), u.timeTravel.Rows, u.failSafe.Rows,
		}) {
			break
		}
	}
	return nil
}

// bill is a database's bytes at the active rate and at the long-term rate.
type bill struct{ active, longTerm int64 }

func (b bill) cost(activePrice, longTermPrice string) float64 {
	price := func(name string) float64 {
		_, value, _ := sql.SystemVariables.GetGlobal(name)
		price, _ := value.(float64)
		return price
	}
	return (float64(b.active)*price(activePrice) + float64(b.longTerm)*price(longTermPrice)) / (1 << 30)
}

func billingRows(r Reading, emit func(sql.Row) bool) error {
	logical, physical := map[*catalog.Database]bill{}, map[*catalog.Database]bill{}
	for t := range r.tables {
		u, err := r.usage(t)
		if err != nil {
			return err
		}
		l, p := logical[t.database], physical[t.database]
		logical[t.database] = bill{l.active + u.active.UnsharedLogicalBytes, l.longTerm + u.longTerm.UnsharedLogicalBytes}
		physical[t.database] = bill{p.active + u.active.Bytes + u.timeTravel.Bytes + u.failSafe.Bytes, p.longTerm + u.longTerm.Bytes}
	}
	for _, db := range slices.SortedFunc(maps.Keys(logical), func(a, b *catalog.Database) int { return cmp.Compare(a.Name, b.Name) }) {
		model, billed := cmp.Or(db.Options[catalog.BillingModel], catalog.Logical), logical[db]
		if model == catalog.Physical {
			billed = physical[db]
		}
		if !emit(sql.Row{
			db.Name, model, billed.active + billed.longTerm,
			logical[db].cost(activeLogicalPrice, longTermLogicalPrice), physical[db].cost(activePhysicalPrice, longTermPhysicalPrice),
		}) {
			break
		}
	}
	return nil
}
