package planner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
	"github.com/ebbdb/ebb/ttl"
)

func init() { handle(defines, nil, alterTable) }

func badPolicy(format string, args ...any) error {
	return fmt.Errorf("%w: %s", catalog.ErrBadPolicy, fmt.Sprintf(format, args...))
}

// databaseNamed returns the name given, or else the current database's.
func databaseNamed(ctx *sql.Context, name string) (string, error) {
	if name == "" {
		if name = ctx.GetCurrentDatabase(); name == "" {
			return "", sql.ErrNoDatabaseSelected.New()
		}
	}
	return name, nil
}

// baseTable returns the live, lasting table that one of Ebb's statements names, and its database's name.
func (st *statement) baseTable(ctx *sql.Context, name parser.TableName) (*catalog.Table, string, error) {
	database, err := databaseNamed(ctx, name.Database)
	if err != nil {
		return nil, "", err
	}
	def, temporary := st.findTable(database, name.Name)
	switch db := st.catalog.Database(database); {
	case temporary:
		return nil, "", badPolicy("%s is a temporary table, which has no history, options or policies", name.Name)
	case def != nil:
		return def, db.Name, nil
	case db != nil && st.catalog.View(db.ID, name.Name) != nil:
		return nil, "", badPolicy("%s is a view; name a table under it", name.Name)
	}
	return nil, "", sql.ErrTableNotFound.New(name.Name)
}

// alterTable runs the ALTER TABLE of Ebb's own clauses.
func alterTable(ctx *sql.Context, stmt *parser.AlterTable, _ []sql.Expression) (sql.RowIter, error) {
	st, c := statementOf(ctx), &stmt.Clauses
	def, database, err := st.baseTable(ctx, stmt.Table)
	if err != nil {
		return nil, err
	}
	switch {
	case def.Stream == nil:
	case c.DeleteRows != nil || c.DropRowDeletion:
		return nil, badPolicy("the policy of a streaming table is part of its definition; change it with CREATE OR REFRESH STREAMING TABLE %s", def.Name)
	case c.DropPartitions != nil:
		return nil, errStreamWrites(def.Name)
	}
	if def.ReadOnly && c.DeleteRows == nil && !c.DropRowDeletion && c.DropPartitions == nil && c.ClusterBy == nil {
		return nil, st.amend(ctx, def, func(def *catalog.Table) error { return st.applyClauses(ctx, def, c) })
	}
	d, err := st.draftOf(ctx, def, database)
	if err != nil {
		return nil, err
	}
	if err := st.applyClauses(ctx, d.def, c); err != nil {
		return nil, err
	}
	w, err := st.session.tx.Write(ctx, st.session.engine.store.Table(def.StoredID()))
	if err != nil {
		return nil, err
	}
	if c.DropPartitions != nil {
		d.operation = "DELETE"
		err = st.dropPartitions(ctx, def, w, c.DropPartitions)
	}
	if err == nil && c.DeleteRows != nil {
		err = st.warnOfPolicy(ctx, d.def, w, true)
	}
	return nil, err
}

// applyCreateClauses gives a new table its database's defaults, and then what its statement asks for.
func (st *statement) applyCreateClauses(ctx *sql.Context, d *draft, c *parser.Clauses) error {
	if c == nil {
		c = &parser.Clauses{}
	}
	if d.temporary {
		if c.DeleteRows != nil || c.Options != nil || c.Properties != nil || c.Using != "" {
			return badPolicy("a temporary table has no history, options or policies, and is not published")
		}
		return st.applyClauses(ctx, d.def, c)
	}
	st.inheritDefaults(d.def, c.PartitionBy != nil)
	if err := st.applyClauses(ctx, d.def, c); err != nil || c.DeleteRows == nil {
		return err
	}
	return st.warnOfPolicy(ctx, d.def, nil, true)
}

func (st *statement) inheritDefaults(def *catalog.Table, partitioned bool) {
	defaults, options := st.catalog.DatabaseByID(def.Database).Options, map[string]string{}
	if days, ok := catalog.Days(defaults, catalog.DefaultTableExpirationDays); ok {
		options[catalog.ExpirationTimestamp] = catalog.FormatTime(st.session.engine.store.Now().Add(days), time.UTC)
	}
	if days, ok := defaults[catalog.DefaultPartitionExpirationDays]; ok && partitioned {
		options[catalog.PartitionExpirationDays] = days
	}
	maps.Copy(options, def.Options)
	def.Options = options
}

func (st *statement) applyClauses(ctx *sql.Context, def *catalog.Table, c *parser.Clauses) (err error) {
	if c.DropRowDeletion {
		def.RowDeletion = nil
	}
	if c.DeleteRows != nil {
		if def.RowDeletion, err = rowDeletionOf(ctx, def, c.DeleteRows); err != nil {
			return err
		}
	}
	if c.PartitionBy != nil {
		if def.Partitioning, err = partitioningOf(def, c.PartitionBy); err != nil {
			return err
		}
	}
	if c.ClusterBy != nil {
		if def.ClusterBy, err = clusteringOf(def, c.ClusterBy); err != nil {
			return err
		}
	}
	if c.Optimization != "" {
		def.Optimization = optimizationOf(c.Optimization)
	}
	if err := applyProperties(def, c); err != nil {
		return err
	}
	return st.applyTableOptions(ctx, def, c.Options)
}

func optimizationOf(word string) catalog.Optimization {
	if strings.EqualFold(word, "INHERIT") {
		return catalog.Inherit
	}
	return catalog.Optimization(strings.ToUpper(word))
}

func applyProperties(def *catalog.Table, c *parser.Clauses) error {
	for _, key := range c.Unset {
		if err := def.UnsetProperty(key); err != nil {
			return err
		}
	}
	for _, p := range c.Properties {
		if p.Key == catalog.TimeZoneProperty && c.DeleteRows != nil {
			if _, err := codec.LoadZone(p.Value); err != nil {
				return badPolicy("%s is no time zone", describeValue(p.Value))
			}
			def.RowDeletion.TimeZone = p.Value
		} else if err := def.SetProperty(p.Key, p.Value); err != nil {
			return err
		}
	}
	return applyUsing(def, c)
}

// timeColumn finds the column that a clause names, which must hold dates.
func timeColumn(def *catalog.Table, name, clause string) (catalog.Column, sql.Type, error) {
	at := def.Find(name)
	if at < 0 {
		return catalog.Column{}, nil, badPolicy("%s names the column %s, which %s does not have", clause, name, def.Name)
	}
	typ, err := parseType(def.Columns[at])
	if err == nil && !types.IsTime(typ) {
		err = badPolicy("%s needs a DATE, DATETIME or TIMESTAMP column, and %s is %s", clause, name, typ)
	}
	return def.Columns[at], typ, err
}

func rowDeletionOf(ctx *sql.Context, def *catalog.Table, clause *parser.DeleteRows) (*catalog.RowDeletion, error) {
	days, err := strconv.ParseInt(clause.Days, 10, 64)
	if err != nil || days < 0 {
		return nil, badPolicy("DELETE ROWS takes a whole number of days from 0 up, not %s", clause.Days)
	}
	column, _, err := timeColumn(def, clause.Column, "DELETE ROWS")
	policy := &catalog.RowDeletion{Days: days, Column: column.ID}
	if statementOf(ctx).timeZone(ctx) != time.UTC && !column.IsTimestamp() {
		policy.TimeZone = variable[string](ctx, "time_zone")
	}
	return policy, err
}

func partitioningOf(def *catalog.Table, clause *parser.PartitionBy) (*catalog.Partitioning, error) {
	column, typ, err := timeColumn(def, clause.Column, "PARTITION BY")
	switch unit := strings.ToUpper(clause.Unit); {
	case err != nil:
		return nil, err
	case clause.Function == "" && !types.IsDateType(typ):
		return nil, badPolicy("%s holds times of day; write PARTITION BY DATE(%[1]s) or TIMESTAMP_TRUNC(%[1]s, HOUR)", column.Name)
	default:
		return &catalog.Partitioning{Column: column.ID, Unit: cmp.Or(unit, "DAY")}, nil
	}
}

func clusteringOf(def *catalog.Table, clause *parser.ClusterBy) (ids []catalog.ColumnID, _ error) {
	for _, name := range clause.Columns {
		at := def.Find(name)
		if at < 0 || slices.Contains(ids, def.Columns[at].ID) {
			return nil, badPolicy("CLUSTER BY names %s, which is no column of %s or is named twice", name, def.Name)
		}
		ids = append(ids, def.Columns[at].ID)
	}
	return ids, nil
}

// keepClauses holds a draft's partitioning and clustering to the columns that it has now.
func (d *draft) keepClauses() error {
	def := d.def
	if !d.replaces {
		if err := keepPolicyColumns(def, d.before); err != nil {
			return err
		}
	}
	if def.Stream != nil {
		for _, name := range def.Stream.Columns {
			if def.Find(name) < 0 {
				return badPolicy("the query of %s fills the column %s; change it first, with CREATE OR REFRESH STREAMING TABLE", def.Name, name)
			}
		}
	}
	def.ClusterBy = slices.DeleteFunc(slices.Clone(def.ClusterBy), func(id catalog.ColumnID) bool { return def.Position(id) < 0 })
	if p := def.Partitioning; p != nil {
		if at := def.Position(p.Column); at < 0 || !types.IsTime(d.shape.schema[at].Type) {
			return badPolicy("%s is partitioned by that column, so it cannot be dropped or stop holding dates", def.Name)
		}
	}
	return nil
}

// warnOfPolicy says what a policy will do to the rows that w holds. w is nil for a new table.
func (st *statement) warnOfPolicy(ctx *sql.Context, def *catalog.Table, w *storage.Writer, isNew bool) error {
	if !def.DeletesRows() {
		return nil
	}
	if isNew {
		ctx.Warn(mysql.ERUnknownError, "While %s has a row deletion policy, what is deleted or replaced in it skips fail-safe: it is erased when it leaves the time travel window", def.Name)
	}
	if w == nil {
		return nil
	}
	expired, err := ttl.CountExpired(ctx, w.Locking(storage.Locking{Mode: storage.Exclusive}), def, st.session.engine.store.Now())
	if expired > 0 {
		ctx.Warn(mysql.ERUnknownError, "%d rows of %s have already expired, and its policy will delete them within a minute; ALTER TABLE %[2]s DROP ROW DELETION stops it", expired, def.Name)
	}
	return err
}

func (st *statement) dropPartitions(ctx *sql.Context, def *catalog.Table, w *storage.Writer, names []string) error {
	if def.Partitioning == nil {
		return numbered(1505, "%s is not partitioned by time", def.Name)
	}
	if key := st.blockingKey(ctx, def, nil); key != nil {
		return numbered(1701, "Cannot drop a partition of %s, to which the foreign key %s of %s refers; DELETE its rows instead", def.Name, key.Name, key.Table)
	}
	for _, name := range names {
		start, err := def.Partitioning.Start(name)
		if err != nil {
			return err
		}
		found := false
		bound := ttl.TimeColumnOf(def, def.Partitioning.Column).Between(def.Partitioning.Bounds(start))
		err = ttl.EachWithin(ctx, w.Locking(storage.Locking{Mode: storage.Exclusive}), bound, func(b *storage.Batch, rows []int32) error {
			found = true
			_, err := w.DeleteBatch(b, rows)
			return err
		})
		if err == nil && !found {
			err = numbered(1507, "%s has no partition '%s'; information_schema.PARTITIONS lists them", def.Name, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
