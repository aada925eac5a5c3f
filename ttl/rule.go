package ttl

import (
	"context"
	"errors"
	"fmt"
	"sort"
	"time"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
)

const day = 24 * time.Hour

// TimeColumn reads a DATE, DATETIME or TIMESTAMP column as it is stored.
type TimeColumn struct {
	Position int
	// unit is the microseconds in one stored step.
	unit int64
	// zero is the zero date, which sorts first and is no time at all.
	zero int64
}

// TimeColumnOf takes a column that holds times.
func TimeColumnOf(def *catalog.Table, id catalog.ColumnID) TimeColumn {
	at := def.Position(id)
	if def.Stored.Columns[at].Type.Kind == storage.Date {
		return TimeColumn{at, day.Microseconds(), codec.ZeroDate}
	}
	return TimeColumn{at, 1, codec.ZeroTimestamp}
}

// Time returns false for NULL and for the zero date.
func (c TimeColumn) Time(v storage.Value) (time.Time, bool) {
	return time.UnixMicro(v.Int * c.unit).UTC(), !v.Null && v.Int > c.zero
}

// Between selects the rows from start up to, but without, end.
func (c TimeColumn) Between(start, end time.Time) storage.Bound {
	return storage.Bound{Column: c.Position, Min: c.last(func(t time.Time) bool { return t.Before(start) }) + 1, Max: c.last(func(t time.Time) bool { return t.Before(end) })}
}

var afterLastDate = time.Date(10000, 1, 2, 0, 0, 0, 0, time.UTC)

// last returns the greatest stored value that passes a test which all smaller ones pass too, or the zero date.
func (c TimeColumn) last(passes func(time.Time) bool) int64 {
	values := int(afterLastDate.UnixMicro()/c.unit - c.zero)
	return c.zero + int64(sort.Search(values, func(i int) bool { return !passes(time.UnixMicro((c.zero + 1 + int64(i)) * c.unit).UTC()) }))
}

// rule says when a row expires.
type rule struct {
	TimeColumn
	// operation and text describe its deletions, in the operations history and in the table's.
	operation, text string
	// expires never gives a later date an earlier time.
	expires func(date time.Time) storage.Time
}

// rulesOf returns the rules that delete rows from a live table, leaving out a paused policy.
func rulesOf(t subject) (rules []rule, err error) {
	if t.def.DeletesRows() && t.Optimizes(t.def) {
		r, err := policyRule(t.def)
		if err != nil {
			return nil, err
		}
		rules = append(rules, r)
	}
	partitions := t.def.Partitioning
	if kept, ok := catalog.Days(t.def.Options, catalog.PartitionExpirationDays); ok && partitions != nil && !t.def.ReadOnly {
		rules = append(rules, rule{TimeColumnOf(t.def, partitions.Column), "EXPIRE_PARTITIONS", "partition expiration", func(date time.Time) storage.Time {
			_, end := partitions.Bounds(date)
			return storage.TimeOf(end).Add(kept)
		}})
	}
	return rules, nil
}

func policyRule(def *catalog.Table) (r rule, err error) {
	policy, zone := def.RowDeletion, time.UTC
	column := def.Columns[def.Position(policy.Column)]
	// A TIMESTAMP is stored as an instant already.
	if policy.TimeZone != "" && !column.IsTimestamp() {
		if zone, err = codec.LoadZone(policy.TimeZone); err != nil {
			return r, err
		}
	}
	const pastAllDates = 10_000 * 366 * 2
	kept := storage.Time(min(policy.Days, pastAllDates) * day.Microseconds())
	text := fmt.Sprintf("DELETE ROWS %d DAYS AFTER %s", policy.Days, column.Name)
	return rule{TimeColumnOf(def, policy.Column), "DELETE", text, func(date time.Time) storage.Time {
		return storage.TimeOf(codec.Instant(date, zone)) + kept
	}}, nil
}

// expired selects the rows that have expired by now.
func (r rule) expired(now storage.Time) storage.Bound {
	return storage.Bound{Column: r.Position, Min: r.zero + 1, Max: r.last(func(date time.Time) bool { return r.expires(date) <= now })}
}

// firstExpiry returns the earliest expiry of any row whose stored value is at least floor, or storage.Forever.
func (r rule) firstExpiry(ctx context.Context, view *storage.View, floor int64) (storage.Time, error) {
	least, found, err := view.Least(ctx, r.Position, floor)
	if !found || err != nil {
		return storage.Forever, err
	}
	date, _ := r.Time(storage.Value{Int: least})
	return r.expires(date), nil
}

// read gives a view of a table's present rows.
func (s *Scheduler) read(t subject, do func(*storage.View) error) error {
	tx := s.store.Begin()
	defer tx.Rollback()
	view, err := tx.Read(t.stored, t.def.Stored)
	if err != nil {
		return err
	}
	return do(view)
}

var errFound = errors.New("a row was found")

func anyWithin(ctx context.Context, view *storage.View, bound storage.Bound) (bool, error) {
	err := EachWithin(ctx, view, bound, func(*storage.Batch, []int32) error { return errFound })
	if errors.Is(err, errFound) {
		return true, nil
	}
	return false, err
}

func countWithin(ctx context.Context, view *storage.View, bound storage.Bound) (n int64, err error) {
	err = EachWithin(ctx, view, bound, func(_ *storage.Batch, rows []int32) error {
		n += int64(len(rows))
		return nil
	})
	return n, err
}

// EachWithin visits the rows whose value lies within a bound, a batch at a time.
func EachWithin(ctx context.Context, view *storage.View, bound storage.Bound, visit func(b *storage.Batch, rows []int32) error) error {
	scan, err := view.Scan(ctx, bound)
	if err != nil {
		return err
	}
	var rows []int32
	return scan.Each(func(b *storage.Batch) error {
		values, err := b.Column(bound.Column)
		if err != nil {
			return err
		}
		rows = rows[:0]
		for _, row := range b.Live {
			if v := values.Ints[row]; v >= bound.Min && v <= bound.Max && (values.Nulls == nil || !values.Nulls[row]) {
				rows = append(rows, row)
			}
		}
		if len(rows) == 0 {
			return nil
		}
		return visit(b, rows)
	})
}
