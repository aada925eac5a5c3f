package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
)

// Check reads every file, and returns all the damage that it finds: a missing file, a wrong
// checksum, an index that disagrees with its rows, or two current rows with one unique key.
func (s *Store) Check(ctx context.Context) error {
	tx := s.Begin()
	defer tx.Rollback()
	var faults []error
	for _, t := range s.allTables() {
		faults = append(faults, t.check(ctx, tx))
		tx.EndStatement()
	}
	return errors.Join(faults...)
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
	if _, err := io.Copy(io.Discard, io.NewSectionReader(f, 0, f.Size)); err != nil {
		return err
	}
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
