package storage

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"
	"strings"
)

// Commit describes one version of a table.
type Commit struct {
	Version                    int64
	At                         Time
	Author                     Author
	Operation, Statement       string
	Inserted, Updated, Deleted int64
	// ReadVersion is the version that the transaction began to write on; -1 for version 0.
	ReadVersion int64
	// BlindAppend is true if the transaction only inserted, and read nothing.
	BlindAppend bool
}

// The columns of commitsTable. Those from commitUser on are text.
const (
	commitTable = iota
	commitVersion
	commitInserted
	commitUpdated
	commitDeleted
	commitReadVersion
	commitBlindAppend
	commitUser
	commitMessage
	commitOperation
	commitStatement
	commitColumns
)

var commitsSchema = NumbersThenBytes(commitUser, commitColumns, KeyPart{Column: commitTable + 1}, KeyPart{Column: commitVersion + 1})

// note is what a writer's caller says about the version.
type note struct {
	operation  string
	statements []string
}

// A long transaction's history entry names only its first statements.
const maxNotedStatements = 16

// SetOperation names the version, and makes the commit add one even if no row changed. Without it
// the name follows the writes: WRITE, UPDATE, DELETE or, for a mix, TRANSACTION.
func (w *Writer) SetOperation(name string) { w.note.operation = name }

// NoteStatement adds SQL text, which must hold no row values, to the version's history entry.
func (w *Writer) NoteStatement(text string) {
	if len(w.note.statements) < maxNotedStatements && !slices.Contains(w.note.statements, text) {
		w.note.statements = append(w.note.statements, text)
	}
}

func (w *Writer) operation() string {
	switch {
	case w.note.operation != "":
		return w.note.operation
	case w.altered:
		return "ALTER TABLE"
	case w.counts == counts{inserted: w.counts.inserted}:
		return "WRITE"
	case w.counts == counts{updated: w.counts.updated}:
		return "UPDATE"
	case w.counts == counts{deleted: w.counts.deleted}:
		return "DELETE"
	}
	return "TRANSACTION"
}

func (c *change) appendHistory(data []byte, author Author) []byte {
	operation := c.operation()
	row := [commitColumns]Value{
		commitTable:       {Int: int64(c.table.id)},
		commitVersion:     {Int: c.version},
		commitInserted:    {Int: c.counts.inserted},
		commitUpdated:     {Int: c.counts.updated},
		commitDeleted:     {Int: c.counts.deleted},
		commitReadVersion: {Int: c.readVersion},
		commitUser:        {Text: author.User},
		commitMessage:     {Text: author.Message},
		commitOperation:   {Text: operation},
		commitStatement:   {Text: strings.Join(c.note.statements, "; ")},
	}
	if operation == "WRITE" && !c.tx.hasRead {
		row[commitBlindAppend].Int = 1
	}
	for i, value := range row {
		data = appendValue(data, commitsSchema.Columns[i].Type.Kind, value)
	}
	return appendValue(data, Int, Value{}) // nothing follows these rows by id
}

// recordHistory reports whether the table of commits now has work for the tidier.
func (s *Store) recordHistory(e *edit, at Time, entries []byte) bool {
	if len(entries) == 0 {
		return false
	}
	t := s.commits
	t.mu.Lock()
	defer t.mu.Unlock()
	t.recordRows(e, at, t.shapeOf(commitsSchema), entries)
	return t.freshIsFull()
}

// History visits a table's versions, newest first, until visit returns false.
func (tx *Tx) History(ctx context.Context, t *Table, visit func(Commit) bool) error {
	return tx.HistoryFrom(ctx, t, math.MaxInt64, visit)
}

// VersionTime returns the commit time of a version, or ErrNoVersion.
func (tx *Tx) VersionTime(ctx context.Context, t *Table, version int64) (at Time, err error) {
	err = tx.HistoryFrom(ctx, t, version, func(c Commit) bool {
		if c.Version == version {
			at = c.At
		}
		return false
	})
	if err == nil && at == 0 {
		err = ErrNoVersion
	}
	return at, err
}

// VersionAt returns the version that was current at a time, or -1 if none that is listed was.
func (tx *Tx) VersionAt(ctx context.Context, t *Table, at Time) (version int64, err error) {
	later := sort.Search(int(t.Version())+1, func(n int) (isLater bool) {
		err = cmp.Or(err, tx.HistoryFrom(ctx, t, int64(n), func(c Commit) bool {
			isLater = c.At > at
			return false
		}))
		return isLater
	})
	version = -1
	err = cmp.Or(err, tx.HistoryFrom(ctx, t, int64(later)-1, func(c Commit) bool {
		version = c.Version
		return false
	}))
	return version, err
}

// HistoryFrom is History, from a version down.
func (tx *Tx) HistoryFrom(ctx context.Context, t *Table, newest int64, visit func(Commit) bool) error {
	table := Value{Int: int64(t.id)}
	columns := make([]int, commitColumns+1)
	for i := range columns {
		columns[i] = i
	}
	columns[commitColumns] = RowStart
	now := tx.store.Latest()
	rows := tx.newView(tx.store.commits, commitsSchema, now, now).
		Cursor(ctx, Seek{Index: Primary, Ranges: []Range{{Low: Row{table}, High: Row{table, {Int: newest}}}}, Reverse: true, Columns: columns})
	for rows.Next() {
		row := rows.Row()
		more := visit(Commit{
			Version:     row[commitVersion].Int,
			At:          Time(row[commitColumns].Int),
			Author:      Author{User: row[commitUser].Text, Message: row[commitMessage].Text},
			Operation:   row[commitOperation].Text,
			Statement:   row[commitStatement].Text,
			Inserted:    row[commitInserted].Int,
			Updated:     row[commitUpdated].Int,
			Deleted:     row[commitDeleted].Int,
			ReadVersion: row[commitReadVersion].Int,
			BlindAppend: row[commitBlindAppend].Int != 0,
		})
		if !more {
			break
		}
	}
	return rows.Err()
}
