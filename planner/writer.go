package planner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/storage"
)

// rowWriter changes a table's stored rows for one statement, and keeps its keys: unique, foreign
// and automatic. It fires no triggers. A call that fails changes nothing.
type rowWriter struct {
	*storage.Writer
	*shape
	statement *statement
	noted     bool
	updating  int // how many of its updates are cascading
	originals originals
	links     *links
	formulas  *formulas
	gate      *gate
}

// writer returns the statement's writer for a table. From then on the definition stands still.
func (st *statement) writer(ctx *sql.Context, sh *shape) (*rowWriter, error) {
	if w := st.writers[sh.def.ID]; w != nil {
		return w, nil
	}
	s := st.session
	stored, err := s.transaction(ctx).Write(ctx, s.engine.store.Table(storage.TableID(sh.def.ID)))
	if err != nil {
		return nil, err
	}
	if err := st.checkPlan(); err != nil {
		return nil, err
	}
	if def := st.catalog.TableByID(sh.def.ID); def != nil && (def != sh.def || !st.catalog.Live(def)) {
		return nil, errStale
	}
	gate, err := st.gateOf(ctx, sh.def, sh)
	if err != nil {
		return nil, err
	}
	w := st.adoptWriter(stored, sh)
	w.gate = gate
	return w, nil
}

func (st *statement) adoptWriter(stored *storage.Writer, sh *shape) *rowWriter {
	if st.writers == nil {
		st.writers = map[catalog.ID]*rowWriter{}
	}
	st.writers[sh.def.ID] = &rowWriter{Writer: stored, shape: sh, statement: st}
	return st.writers[sh.def.ID]
}

// checkChange refuses to change the rows of a table that the session may only read.
func (a *access) checkChange(ctx *sql.Context) error {
	s := SessionOf(ctx)
	for st := statementOf(ctx); st.enclosed; st = st.parent {
		if slices.ContainsFunc(st.parent.used, func(other *access) bool { return other.def.ID == a.def.ID && other.reading.when == present }) {
			return sql.ErrTriggerTableInUse.New(a.def.Name)
		}
	}
	if a.temporary {
		return nil
	}
	if err := s.checkWritable(ctx); err != nil {
		return err
	}
	switch {
	case a.reading.when != present:
		return fmt.Errorf("%w: the past of %s cannot be changed", catalog.ErrReadOnly, a.def.Name)
	case a.def.ReadOnly:
		return errReadOnlyTable(a.def.Name)
	case a.def.Stream != nil:
		return errStreamWrites(a.def.Name)
	}
	return s.locked.checkWrite(a.def)
}

// openForChange returns the writer through which the running statement changes the table.
func (a *access) openForChange(ctx *sql.Context) (*rowWriter, error) {
	if err := a.checkChange(ctx); err != nil {
		return nil, err
	}
	return statementOf(ctx).writer(ctx, a.shape)
}

// note records the statement in the table's history.
func (w *rowWriter) note() {
	if !w.noted {
		w.noted = true
		w.NoteStatement(w.statement.redactedText())
	}
}

func (st *statement) redactedText() string {
	if st.redacted == "" {
		text := st.text
		if text == "" && st.ast != nil {
			text = ast.String(st.ast)
		}
		st.redacted = parser.Redact(text)
	}
	return st.redacted
}

func (w *rowWriter) insert(ctx *sql.Context, row storage.Row) error {
	links, err := w.linked(ctx)
	if err := cmp.Or(err, w.checkVisible(row)); err != nil {
		return err
	}
	if len(links.parents) == 0 {
		return w.written(ctx, row, w.Insert(ctx, row))
	}
	// The row goes in first: a duplicate key outranks a missing parent, and a row may be its own.
	return w.undoOnError(func() error {
		if err := w.written(ctx, row, w.Insert(ctx, row)); err != nil {
			return err
		}
		return w.checkParents(ctx, nil, row)
	})
}

// update replaces old, which must have been read with a lock. depth counts the cascades above it.
func (w *rowWriter) update(ctx *sql.Context, old, row storage.Row, depth int) error {
	links, err := w.linked(ctx)
	if err := cmp.Or(err, w.checkVisible(old, row)); err != nil {
		return err
	}
	if len(links.parents) == 0 && len(links.children) == 0 {
		return w.written(ctx, row, w.Update(ctx, old, row))
	}
	return w.undoOnError(func() error {
		if err := w.written(ctx, row, w.Update(ctx, old, row)); err != nil {
			return err
		}
		if err := w.checkParents(ctx, old, row); err != nil {
			return err
		}
		w.updating++
		defer func() { w.updating-- }()
		return w.followChildren(ctx, old, row, depth)
	})
}

// delete removes old, which must have been read with a lock.
func (w *rowWriter) delete(ctx *sql.Context, old storage.Row, depth int) error {
	links, err := w.linked(ctx)
	if err := cmp.Or(err, w.checkVisible(old)); err != nil {
		return err
	}
	w.note()
	if len(links.children) == 0 {
		return w.Delete(ctx, old)
	}
	return w.undoOnError(func() error {
		if err := w.Delete(ctx, old); err != nil {
			return err
		}
		return w.followChildren(ctx, old, nil, depth)
	})
}

func (w *rowWriter) undoOnError(do func() error) error {
	tx := w.statement.session.tx
	before := tx.Savepoint()
	err := do()
	if err != nil {
		tx.RollbackTo(before)
	}
	return err
}

// written finishes the write of a row, which ended with err.
func (w *rowWriter) written(ctx *sql.Context, row storage.Row, err error) error {
	if err != nil {
		return w.explainDuplicate(ctx, err)
	}
	w.note()
	w.passCounter(row)
	return nil
}

// passCounter moves the auto-increment counter beyond a row's value.
func (w *rowWriter) passCounter(row storage.Row) {
	if w.autoIncrement >= 0 {
		least := w.counterAfter(row)
		w.Table().UpdateAutoIncrement(func(next uint64) uint64 { return max(next, least) })
	}
}

// explainDuplicate gives a duplicate key the form that REPLACE, IGNORE and ON DUPLICATE KEY expect.
func (w *rowWriter) explainDuplicate(ctx *sql.Context, err error) error {
	duplicate, ok := errors.AsType[*storage.DuplicateError](err)
	if !ok {
		return err
	}
	if hidden := w.checkVisible(duplicate.Existing); hidden != nil {
		if insert, ok := w.statement.ast.(*ast.Insert); ok && (insert.Action == ast.ReplaceStr || len(insert.OnDup) > 0) {
			return hidden
		}
		return sql.NewUniqueKeyErr("Duplicate entry for a key of '"+w.def.Name+"'", duplicate.Index == storage.Primary, make(sql.Row, len(w.codecs)))
	}
	zone := w.statement.timeZone(ctx)
	existing, err := w.decode(duplicate.Existing, zone)
	if err == nil && w.readsInexactly(zone) {
		err = w.originals.remember(ctx, w.shape, duplicate.Existing, existing, zone)
	}
	if err != nil {
		return err
	}
	message := "Duplicate entry"
	for _, x := range w.indexes {
		if x.stored == duplicate.Index && x.def.Kind == catalog.BTree {
			message += fmt.Sprintf(" '%s' for key '%s.%s'", w.describeKey(ctx, duplicate.Existing, x.columns, "-"), w.def.Name, x.def.Name)
		}
	}
	return sql.NewUniqueKeyErr(message, duplicate.Index == storage.Primary, existing)
}
