package planner

import (
	"errors"
	"math"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"

	"github.com/ebbdb/ebb/storage"
)

var (
	_ sql.InsertableTable    = (*table)(nil)
	_ sql.UpdatableTable     = (*table)(nil)
	_ sql.DeletableTable     = (*table)(nil)
	_ sql.ReplaceableTable   = (*table)(nil)
	_ sql.AutoIncrementTable = (*table)(nil)
	_ sql.ForeignKeyEditor   = (*editor)(nil)
)

func (t *table) Inserter(*sql.Context) sql.RowInserter                    { return &editor{table: t} }
func (t *table) Updater(*sql.Context) sql.RowUpdater                      { return &editor{table: t} }
func (t *table) Deleter(*sql.Context) sql.RowDeleter                      { return &editor{table: t} }
func (t *table) Replacer(*sql.Context) sql.RowReplacer                    { return &editor{table: t} }
func (t *table) AutoIncrementSetter(*sql.Context) sql.AutoIncrementSetter { return &editor{table: t} }
func (t *table) GetForeignKeyEditor(*sql.Context) sql.ForeignKeyEditor    { return &editor{table: t} }

// editor passes the engine's rows to a rowWriter. Each call is atomic, and the session undoes a
// failed statement, so it has nothing to begin, discard or complete.
type editor struct {
	*table
	writer       *rowWriter
	old, changed storage.Row
}

func (*editor) StatementBegin(*sql.Context)              {}
func (*editor) DiscardChanges(*sql.Context, error) error { return nil }
func (*editor) StatementComplete(*sql.Context) error     { return nil }
func (*editor) Close(*sql.Context) error                 { return nil }

// load opens the writer and encodes the rows that are not nil.
func (e *editor) load(ctx *sql.Context, old, changed sql.Row) (err error) {
	st := statementOf(ctx)
	if e.writer == nil {
		if e.writer, err = e.openForChange(ctx); err != nil {
			return err
		}
	}
	if old != nil {
		if e.old, err = e.encode(ctx, e.old[:0], old, st.timeZone(ctx)); err != nil {
			return err
		}
	}
	if changed != nil {
		e.changed, err = e.encode(ctx, e.changed[:0], changed, st.timeZone(ctx))
	}
	return err
}

func (e *editor) Insert(ctx *sql.Context, row sql.Row) error {
	if err := e.load(ctx, nil, row); err != nil {
		return err
	}
	if err := e.writer.insert(ctx, e.changed); err != nil {
		return err
	}
	_, err := e.fire(ctx, afterInsert, nil, row)
	return err
}

func (e *editor) Update(ctx *sql.Context, old, changed sql.Row) error {
	if !e.firesEarly {
		fired, err := e.fireBefore(ctx, beforeUpdate, old, changed)
		if fired && err == nil {
			err = e.formulas.check(ctx, changed)
		}
		if err != nil {
			return err
		}
	}
	if err := e.load(ctx, old, changed); err != nil {
		return err
	}
	e.writer.originals.restore(e.old, e.changed)
	if err := e.writer.update(ctx, e.old, e.changed, 0); err != nil {
		return unlessGone(err)
	}
	_, err := e.fire(ctx, afterUpdate, old, changed)
	return err
}

func (e *editor) Delete(ctx *sql.Context, old sql.Row) error {
	if allNull(old) && len(e.keyOrdinals) > 0 {
		return nil // An outer join found no row.
	}
	if _, err := e.fire(ctx, beforeDelete, old, nil); err != nil {
		return err
	}
	if err := e.load(ctx, old, nil); err != nil {
		return err
	}
	e.writer.originals.restore(e.old, nil)
	if err := e.writer.delete(ctx, e.old, 0); err != nil {
		return unlessGone(err)
	}
	_, err := e.fire(ctx, afterDelete, old, nil)
	return err
}

func allNull(row sql.Row) bool {
	for _, v := range row {
		if v != nil {
			return false
		}
	}
	return true
}

// unlessGone forgives a row that the statement itself has removed, by a cascade or because a join
// found it twice.
func unlessGone(err error) error {
	if errors.Is(err, storage.ErrNoRow) {
		return nil
	}
	return err
}

func (t *table) PeekNextAutoIncrementValue(*sql.Context) (uint64, error) {
	if t.stored == nil || t.autoIncrement < 0 {
		return 0, sql.ErrNoAutoIncrementCol
	}
	return min(t.stored.AutoIncrement(), largest(t.schema[t.autoIncrement].Type.Type())), nil
}

// GetNextAutoIncrementValue takes a value unless one is given. The counter passes a given value
// when its row is written.
func (t *table) GetNextAutoIncrementValue(ctx *sql.Context, given any) (uint64, error) {
	if given != nil {
		return 0, nil
	}
	return t.takeAutoIncrement(ctx, t.stored), nil
}

// takeAutoIncrement repeats the type's last value once it is reached, as InnoDB does.
func (sh *shape) takeAutoIncrement(ctx *sql.Context, stored *storage.Table) (taken uint64) {
	step, offset := statementOf(ctx).autoIncrementSeries(ctx)
	limit := largest(sh.schema[sh.autoIncrement].Type.Type())
	stored.UpdateAutoIncrement(func(next uint64) uint64 {
		taken = min(next, limit)
		taken += min((offset+step-taken%step)%step, limit-taken)
		return max(next, successor(taken))
	})
	return taken
}

func successor(n uint64) uint64 { return min(n, math.MaxUint64-1) + 1 }

// integerBits gives the width of each integer type.
var integerBits = map[query.Type]int{
	sqltypes.Int8: 8, sqltypes.Int16: 16, sqltypes.Int24: 24, sqltypes.Int32: 32, sqltypes.Int64: 64,
	sqltypes.Uint8: 8, sqltypes.Uint16: 16, sqltypes.Uint24: 24, sqltypes.Uint32: 32, sqltypes.Uint64: 64,
}

func largest(integer query.Type) uint64 {
	bits, ok := integerBits[integer]
	if !ok {
		return math.MaxInt64
	}
	if sqltypes.IsSigned(integer) {
		bits--
	}
	return math.MaxUint64 >> (64 - bits)
}

// counterAfter returns the counter's least value once a row exists.
func (sh *shape) counterAfter(row storage.Row) uint64 {
	value := row[sh.autoIncrement]
	switch kind := sh.codecs[sh.autoIncrement].Stored.Kind; {
	case kind == storage.Float:
		return successor(uint64(max(value.Float(), 0)))
	case kind == storage.Uint, value.Int > 0:
		return successor(uint64(value.Int))
	}
	return 1
}

func (e *editor) SetAutoIncrementValue(ctx *sql.Context, next uint64) error {
	return e.change(ctx, func(d *draft) error {
		d.autoIncrement = max(next, 1)
		return nil
	})
}

// AcquireAutoIncrementLock has nothing to lock: values are interleaved, as by InnoDB's default.
func (*editor) AcquireAutoIncrementLock(*sql.Context) (func(), error) { return func() {}, nil }
