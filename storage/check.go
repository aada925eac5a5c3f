package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ebbdb/ebb/objects"
)

// Finding is one line of what Inspect has to say.
type Finding struct {
	Kind    FindingKind
	Message string
}

// FindingKind tells faults from remarks.
type FindingKind string

// A Leftover is a data file that a crash left behind.
const (
	Fault    FindingKind = "fault"
	Leftover FindingKind = "leftover"
	Summary  FindingKind = "summary"
)

// tally is what a check found besides faults.
type tally struct {
	files     int
	bytes     int64
	leftovers []string
}

// Check reads every file, and returns all the faults that it finds: a missing or stray file, a wrong
// checksum, an index that disagrees with its rows, or two current rows with one unique key.
func (s *Store) Check(ctx context.Context) error {
	_, err := s.check(ctx)
	return err
}

// Inspect is Check for an operator.
func (s *Store) Inspect(ctx context.Context) (findings []Finding) {
	report, err := s.check(ctx)
	for _, name := range report.leftovers {
		findings = append(findings, Finding{Leftover, "stray file " + name + ": no table uses it, and a server that starts removes it"})
	}
	outcome := "no fault"
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			findings, outcome = append(findings, Finding{Fault, line}), "faults"
		}
	}
	return append(findings, Finding{Summary, fmt.Sprintf("Checked the log and %d data files (%s) of %d tables, and found %s.",
		report.files, humanize.IBytes(uint64(report.bytes)), len(s.Tables()), outcome)})
}

func (s *Store) check(ctx context.Context) (report tally, _ error) {
	tx := s.Begin()
	defer tx.Rollback()
	faults := []error{s.checkWitness(), s.scanLog(nil, func([]uint64, []byte) error { return ctx.Err() })}
	faults = append(faults, s.data.check(ctx, s.data.local, &report))
	if t := s.data.tier; t != nil {
		faults = append(faults, s.data.check(ctx, t.bucket, &report))
	}
	if err := errors.Join(faults...); err != nil {
		return report, err // reading the rows would name the same files again
	}
	for _, t := range s.allTables() {
		faults = append(faults, t.check(ctx, tx))
		tx.EndStatement()
	}
	return report, errors.Join(faults...)
}

// check compares what lies in one place with what should. Cached copies are left out: a damaged one is fetched again.
func (d *dataFolder) check(ctx context.Context, where objects.Store, report *tally) error {
	files := d.allFiles()
	found, err := d.list(ctx, where)
	if err != nil {
		return err
	}
	var faults []error
	for _, name := range found.strangers {
		faults = append(faults, fmt.Errorf("stray file %s: it is not Ebb's, and no erasure reaches it", where.Locate(name)))
	}
	for _, name := range found.leftovers {
		report.leftovers = append(report.leftovers, where.Locate(name))
	}
	_, remote := where.(*objects.Bucket)
	for _, id := range slices.Sorted(maps.Keys(files)) {
		f := files[id]
		if f.uploaded.Load() != remote && (!remote || found.whole[id] == nil) {
			continue
		}
		err := f.checkCopy(ctx, where)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil && !d.usesOf(f).removed && (remote || !f.uploaded.Load()) {
			faults = append(faults, &DamageError{Path: where.Locate(f.name()), Err: err})
		}
		if f.uploaded.Load() == remote {
			report.files, report.bytes = report.files+1, report.bytes+f.Size
		}
	}
	return errors.Join(faults...)
}

func (f *file) checkCopy(ctx context.Context, where objects.Store) error {
	body, err := where.Open(ctx, f.name())
	if errors.Is(err, fs.ErrNotExist) {
		return errMissing
	} else if err != nil {
		return err
	}
	return errors.Join(f.copyVerified(io.Discard, body), body.Close())
}

func (t *Table) check(ctx context.Context, tx *Tx) error {
	tx.pin()
	now, state := t.store.Latest(), t.state.Load()
	var faults []error
	for _, p := range state.parts() {
		if f := p.file(); f != nil && ctx.Err() == nil {
			_, schema := state.columnsOf(p.Layout)
			faults = append(faults, f.damaged(f.check(t.shapeOf(schema).keys)))
		}
	}
	schema := state.schemaAt(now)
	if err := errors.Join(append(faults, ctx.Err())...); err != nil || schema == nil {
		return err
	}
	view := tx.newView(t, schema, now, now)
	for i, k := range view.shape.keys {
		if !k.unique {
			continue
		}
		if _, found, err := view.firstDuplicate(ctx, i-1); err != nil {
			return err
		} else if found {
			return fmt.Errorf("table %d has two rows with the same value in %s", t.id, k.name)
		}
	}
	return nil
}

func (v *View) firstDuplicate(ctx context.Context, index int) (row rowRef, found bool, err error) {
	rows := v.Cursor(ctx, Seek{Index: index, Columns: []int{}})
	rows.view.versions = true // it must not take a key's first row to be its only one
	for previous := ""; rows.Next(); previous = rows.entry.key {
		if rows.entry.key == previous {
			return rows.entry.ref(), true, nil
		}
	}
	return rowRef{}, false, rows.Err()
}

func (f *file) check(keys []*keySpec) error {
	for _, k := range keys {
		if !f.hasIndex(k) {
			continue
		}
		want, order, err := selectAll(f).sortedKeys(k)
		if err != nil {
			return err
		}
		entries := f.walk(k, allKeys, false)
		for _, row := range order {
			key, pos, _, err := entries.next(true)
			if err != nil {
				return err
			}
			if pos != row || key != want.At(int(row)) {
				return fmt.Errorf("index %s disagrees with row %d", k.name, row)
			}
		}
	}
	return nil
}
