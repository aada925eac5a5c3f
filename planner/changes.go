package planner

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/planner/system"
	"github.com/ebbdb/ebb/storage"
	"github.com/ebbdb/ebb/stream"
)

// In a reading of changes, version holds these flags.
const (
	fromVersion = 1 << iota // from is a version, and no time
	toVersion
	unbounded // the statement is being prepared
)

// changesClause interprets the bounds of table_changes. A number is a version.
func (st *statement) changesClause(ctx *sql.Context, first, last any) (r reading, err error) {
	bound := func(value any, flag int64) (storage.Time, error) {
		if v := reflect.ValueOf(value); !v.CanInt() && !v.CanUint() {
			return st.pastTime(ctx, value)
		}
		r.version |= flag
		version, err := wholeValue(ctx, value, "version")
		return storage.Time(version), err
	}
	r.when, r.to = itsChanges, st.session.engine.store.Latest()
	if r.from, err = bound(first, fromVersion); err == nil && last != nil {
		r.to, err = bound(last, toVersion)
	}
	return r, err
}

// tableChanges is the table that table_changes reads. It has the columns of the range's end.
func (st *statement) tableChanges(ctx *sql.Context, database, name string, r reading) (sql.Table, bool, error) {
	def, err := st.versionedTable(ctx, database, name)
	if err != nil {
		return nil, false, err
	}
	var commits []storage.Commit
	then, e := def, st.session.engine
	if r.version != unbounded {
		var period storage.Period
		if period, commits, err = st.commitsOf(ctx, def, r); err != nil {
			return nil, false, err
		}
		then = e.catalog.At(period.Last).TableByID(def.ID)
	}
	reader, err := st.newChangeReader(ctx, def, then, commits)
	if err != nil {
		return nil, false, err
	}
	reader.Wanted = func(c *storage.Commit) bool { return c.Operation != stream.Alteration }
	schema := system.Schema(database, name, append(reader.columns(),
		system.Column{Name: "_change_type", Type: system.Word},
		system.Column{Name: "_commit_version", Type: system.Number}, system.Column{Name: "_commit_timestamp", Type: system.Timestamp})...)
	return system.NewTable(schema, func(r system.Reading, emit func(sql.Row) bool) error {
		return reader.each(r, func(c *storage.Commit, before, after sql.Row) bool {
			image := func(row sql.Row, kind string) bool { return emit(append(row, kind, c.Version, r.Time(c.At))) }
			switch {
			case before == nil:
				return image(after, "insert")
			case after == nil:
				return image(before, "delete")
			case c.Operation == stream.Restoration && reflect.DeepEqual(before, after):
				return true // It only moved to another layout.
			}
			return image(before, "update_preimage") && image(after, "update_postimage")
		})
	}), true, nil
}

// commitsOf lists the commits within a reading, if the window holds what they changed.
func (st *statement) commitsOf(ctx *sql.Context, def *catalog.Table, r reading) (period storage.Period, _ []storage.Commit, err error) {
	store := st.session.engine.store
	stored, tx := store.Table(def.StoredID()), store.Begin()
	defer tx.Rollback()
	bound := func(at storage.Time, flag int64) (storage.Time, error) {
		if r.version&flag == 0 {
			return st.settle(ctx, at)
		}
		return versionStart(ctx, tx, def, stored, int64(at))
	}
	if period.First, err = bound(r.from, fromVersion); err == nil {
		period.Last, err = bound(r.to, toVersion)
	}
	retention := st.retention(def)
	switch {
	case err != nil:
	case period.Last < period.First && (r.version&toVersion != 0 || r.to < store.Latest()):
		err = fmt.Errorf("%w: the range of table_changes ends before it starts", catalog.ErrNoSuchAge)
	case period.First == def.Created:
		err = retention.Check(def.Name, period.First, st.timeZone(ctx))
	default:
		err = retention.Check(def.Name, period.First-1, st.timeZone(ctx))
	}
	if err != nil {
		return period, nil, err
	}
	period.Last = max(period.Last, period.First)
	before, err := tx.VersionAt(ctx, stored, period.First-1)
	if err != nil {
		return period, nil, err
	}
	last, err := tx.VersionAt(ctx, stored, period.Last)
	if err != nil {
		return period, nil, err
	}
	commits, err := stream.Commits(ctx, tx, stored, before+1, last)
	return period, commits, err
}

// changeReader turns a feed's images into rows of one shape, and leaves out those that the user may not see.
type changeReader struct {
	stream.Feed
	store   *storage.Store
	shape   *shape
	layouts []layoutReader // one for each of Schemas
	// additionsOnly skips updates and deletions.
	additionsOnly bool
}

type layoutReader struct {
	*shape
	// sources has the position here of each column of the result, or -1.
	sources []int
	gate    *gate
}

// newChangeReader reads the commits of today's table def, with the columns of its version as.
func (st *statement) newChangeReader(ctx *sql.Context, def, as *catalog.Table, commits []storage.Commit) (_ *changeReader, err error) {
	e := st.session.engine
	r := &changeReader{Feed: stream.Feed{Table: e.store.Table(def.StoredID()), Commits: commits}, store: e.store}
	if r.shape, err = newShape(as, "", false); err != nil || len(commits) == 0 {
		return r, err
	}
	layouts := layoutsBetween(e.catalog.Present(), def.ID, commits[0].At-1, commits[len(commits)-1].At)
	layouts[as.Stored.Layout] = as
	for _, id := range slices.Sorted(maps.Keys(layouts)) {
		var l layoutReader
		if l.shape, err = newShape(layouts[id], "", false); err != nil {
			return nil, err
		}
		if l.gate, err = st.gateOf(ctx, def, l.shape); err != nil {
			return nil, err
		}
		for _, column := range as.Columns {
			l.sources = append(l.sources, counterpart(l.def, column))
		}
		r.Schemas, r.layouts = append(r.Schemas, l.def.Stored), append(r.layouts, l)
	}
	return r, nil
}

// counterpart returns a column's position in another version of its table, or -1. Across a replacement only the name can tell.
func counterpart(def *catalog.Table, column catalog.Column) int {
	if at := def.Position(column.ID); at >= 0 {
		return at
	}
	return def.Find(column.Name)
}

func (r *changeReader) columns() (columns []system.Column) {
	for _, column := range r.shape.schema {
		columns = append(columns, system.Column{Name: column.Name, Type: column.Type})
	}
	return columns
}

// each gives nil for an image that does not exist or is hidden. It skips a change that has neither.
func (r *changeReader) each(reading system.Reading, visit func(c *storage.Commit, before, after sql.Row) bool) (err error) {
	tx := r.store.Begin()
	defer tx.Rollback()
	feedErr := r.Each(reading, tx, func(d stream.Delta) bool {
		if r.additionsOnly && d.Before.Row != nil {
			return true
		}
		before, beforeErr := r.decode(reading, d.Before)
		after, afterErr := r.decode(reading, d.After)
		err = cmp.Or(beforeErr, afterErr)
		return err == nil && (before == nil && after == nil || visit(d.Commit, before, after))
	})
	return cmp.Or(err, feedErr)
}

func (r *changeReader) decode(reading system.Reading, image stream.Image) (sql.Row, error) {
	l := &r.layouts[image.Schema]
	if image.Row == nil || !l.gate.passes(image.Row) {
		return nil, nil
	}
	const added = 3
	row := make(sql.Row, len(l.sources), len(l.sources)+added)
	for i, source := range l.sources {
		if source < 0 {
			continue
		}
		v, err := l.codecs[source].Decode(image.Row[source], reading.Zone)
		if err != nil {
			return nil, err
		}
		if l.def == r.shape.def {
			row[i] = v
		} else if converted, err := convertValue(reading.Context, v, l.codecs[source].SQL, r.shape.schema[i]); err == nil {
			row[i] = converted
		}
	}
	return row, nil
}
