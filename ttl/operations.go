package ttl

import (
	"context"
	"encoding/json"
	"math"
	"time"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// Operation is an entry of the operations history.
type Operation struct {
	ID int64
	// TableID is 0 for an operation on a database or on the server.
	TableID               catalog.ID
	Database, Table, Type string
	Start, End            storage.Time
	// Status is Successful, or "FAILED: " and the reason.
	Status string
	// Metrics is a JSON object.
	Metrics string
	// Usage is the real time that the work took.
	Usage time.Duration
}

// Successful is the Status of an operation that did all it had to.
const Successful = "SUCCESSFUL"

// Metrics are an operation's counts, by name.
type Metrics map[string]int64

// The columns of storage.OperationsTable. Those from databaseColumn on are text.
const (
	tableIDColumn = iota
	startColumn
	endColumn
	usageColumn
	databaseColumn
	tableColumn
	typeColumn
	statusColumn
	metricsColumn
	operationColumns
)

var operationsSchema = storage.NumbersThenBytes(databaseColumn, operationColumns)

// operate times a job and logs it, unless it returns neither metrics nor a failure.
func (s *Scheduler) operate(t subject, operation string, job func() (Metrics, error)) error {
	entry := Operation{TableID: t.def.ID, Database: t.DatabaseByID(t.def.Database).Name, Table: t.def.Name, Type: operation, Start: s.store.Now()}
	began := time.Now()
	metrics, err := job()
	if isBusy(err) || metrics == nil && err == nil {
		return err
	}
	entry.Usage = time.Since(began)
	text, _ := json.Marshal(metrics) //nolint:errchkjson // A map of numbers cannot fail.
	entry.Metrics = string(text)
	s.record(entry, err)
	return err
}

// RecordRecovery logs that a user opened a database's fail-safe until a time.
func (s *Scheduler) RecordRecovery(database, user string, until storage.Time) error {
	text, err := json.Marshal(map[string]string{"user": user, "allowed_until": until.UTC().Format(time.RFC3339)})
	if err != nil {
		return err
	}
	return s.insert(Operation{Database: database, Type: typeFailSafeUse, Start: s.store.Now(), Status: Successful, Metrics: string(text)})
}

func (s *Scheduler) record(entry Operation, failure error) {
	if entry.Status = Successful; failure != nil {
		entry.Status = "FAILED: " + failure.Error()
		s.failures.Add(1)
	}
	if err := s.insert(entry); err != nil {
		s.log.Error("could not add to the operations history", "operation", entry.Type, "table", entry.TableID, "error", err)
	}
}

// Failures counts the operations that have failed since the start.
func (s *Scheduler) Failures() int64 { return s.failures.Load() }

func (s *Scheduler) insert(o Operation) error {
	return s.changeOperations(context.Background(), func(_ *storage.Tx, w *storage.Writer) error {
		return w.Insert(context.Background(), storage.Row{
			tableIDColumn: {Int: int64(o.TableID)}, startColumn: {Int: int64(o.Start)}, endColumn: {Int: int64(s.store.Now())},
			usageColumn: {Int: int64(o.Usage)}, databaseColumn: {Text: o.Database}, tableColumn: {Text: o.Table},
			typeColumn: {Text: o.Type}, statusColumn: {Text: o.Status}, metricsColumn: {Text: o.Metrics},
		})
	})
}

func (s *Scheduler) changeOperations(ctx context.Context, change func(*storage.Tx, *storage.Writer) error) error {
	tx := s.store.Begin()
	defer tx.Rollback()
	w, err := tx.Write(ctx, s.operations)
	if err == nil {
		err = change(tx, w)
	}
	if err == nil {
		_, err = tx.Commit(storage.Author{User: User})
	}
	return err
}

// Operations visits the history, oldest first, until visit returns false.
func (s *Scheduler) Operations(ctx context.Context, visit func(Operation) bool) error {
	tx := s.store.Begin()
	defer tx.Rollback()
	view, err := tx.Read(s.operations, operationsSchema)
	if err != nil {
		return err
	}
	columns := []int{operationColumns: storage.RowID}
	for i := range operationColumns {
		columns[i] = i
	}
	rows := view.Cursor(ctx, storage.Seek{Index: storage.Primary, Columns: columns})
	for more := true; more && rows.Next(); {
		row := rows.Row()
		more = visit(Operation{
			ID: row[operationColumns].Int, TableID: catalog.ID(row[tableIDColumn].Int),
			Start: storage.Time(row[startColumn].Int), End: storage.Time(row[endColumn].Int), Usage: time.Duration(row[usageColumn].Int),
			Database: row[databaseColumn].Text, Table: row[tableColumn].Text,
			Type: row[typeColumn].Text, Status: row[statusColumn].Text, Metrics: row[metricsColumn].Text,
		})
	}
	return rows.Err()
}

// forgetOperations deletes the entries from before a time, and erases those that the last call deleted.
func (s *Scheduler) forgetOperations(ctx context.Context, before storage.Time) error {
	if err := s.forgetVersions(s.operations); err != nil {
		return err
	}
	return s.changeOperations(ctx, func(tx *storage.Tx, w *storage.Writer) error {
		view, err := tx.Read(s.operations, operationsSchema)
		if err != nil {
			return err
		}
		return EachWithin(ctx, view, storage.Bound{Column: endColumn, Min: math.MinInt64, Max: int64(before)}, func(b *storage.Batch, rows []int32) error {
			_, err := w.DeleteBatch(b, rows)
			return err
		})
	})
}
