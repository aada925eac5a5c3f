package vector

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/planner/budget"
)

var (
	// ErrGiveUp hands the whole plan back to the general path.
	ErrGiveUp = errors.New("the columnar executor cannot run this exactly")
	// errSlow makes an expression go row by row for one batch: a value overflowed, or is boxed.
	errSlow = fmt.Errorf("%w: a value does not fit its kernel", ErrGiveUp)
)

// node is one step of a columnar plan.
type node interface {
	outputs() sql.ColSet
	// size is about the most rows that the node can give.
	size() float64
	// unique reports whether no two rows are known to agree in these columns.
	unique(sql.ColSet) bool
	// start does the work that must come before the first row. Only the columns in need are read later.
	start(r *run, need sql.ColSet) (*pipeline, error)
	describe() (string, []node)
}

// pipeline is work in independent morsels, each of which gives some batches.
type pipeline struct {
	morsels int
	open    func(w *worker, next consumer) (morsel func(int) error)
}

// consumer must copy whatever it keeps of a batch.
type consumer func(*batch) error

// then adds a step to the end of the pipeline. step is called once for each worker.
func (p *pipeline) then(step func(w *worker, next consumer) consumer) *pipeline {
	return &pipeline{p.morsels, func(w *worker, next consumer) func(int) error { return p.open(w, step(w, next)) }}
}

// pipelineOf reads the first n rows of a table.
func pipelineOf(t *table, n int) *pipeline {
	return &pipeline{(n + batchRows - 1) / batchRows, func(w *worker, next consumer) func(int) error {
		return func(i int) error {
			from, to := i*batchRows, min((i+1)*batchRows, n)
			return next(w.batchOf(tableRange{t, from, to}, to-from, nil))
		}
	}}
}

// run is one execution of a plan.
type run struct {
	*query
	ctx     *sql.Context
	zone    *time.Location
	sieves  map[sql.ColumnId][]*sieve
	offered int // sieves so far
	// general is held while go-mysql-server's expressions run, since they share the session.
	general sync.Mutex
	memory  budget.Account
}

// worker is one goroutine's state.
type worker struct {
	*run
	*arena
	row sql.Row
}

func (r *run) newWorker() *worker {
	a := arenas.Get().(*arena)
	a.release(arenaMark{})
	return &worker{run: r, arena: a}
}

func (w *worker) close() { arenas.Put(w.arena) }

// charge records that something which held *held bytes now holds size.
func (r *run) charge(held *int64, size int64) error {
	const maxColumnBytes = 3 << 30 // Text is addressed with 32 bits.
	more := size - *held
	if more == 0 {
		return nil
	}
	*held = size
	if err := r.memory.Charge(more); err != nil || size <= maxColumnBytes {
		return err
	}
	return budget.ErrMemory
}

func (r *run) close() { r.memory.Close() }

func parallelism(p *pipeline) int {
	const morselsPerWorker = 4
	return max(1, min(runtime.GOMAXPROCS(0), p.morsels/morselsPerWorker))
}

// drive runs a pipeline into one sink for each worker. Workers take consecutive shares, in the
// order in which their sinks were made, so joining the sinks in that order gives the same rows
// in the same order every time.
func (r *run) drive(p *pipeline, workers int, sink func(*worker) consumer) error {
	var stop atomic.Bool
	errs := make([]error, workers)
	shares := make([]func(), workers)
	for i := range shares {
		w := r.newWorker()
		defer w.close()
		morsel := p.open(w, sink(w))
		shares[i] = func() {
			defer func() {
				if failure := recover(); failure != nil {
					errs[i] = fmt.Errorf("the columnar executor failed: %v", failure)
				}
				if errs[i] != nil {
					stop.Store(true)
				}
			}()
			for m := i * p.morsels / workers; m < (i+1)*p.morsels/workers && errs[i] == nil && !stop.Load(); m++ {
				w.release(arenaMark{})
				if errs[i] = r.ctx.Err(); errs[i] == nil {
					errs[i] = morsel(m)
				}
			}
		}
	}
	var wg sync.WaitGroup
	for _, share := range shares[1:] {
		wg.Go(share)
	}
	shares[0]()
	wg.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// collect runs a node and keeps the needed columns of its rows.
func (r *run) collect(n node, need sql.ColSet) (*table, error) {
	if collected, ok := n.(*tableNode); ok {
		return collected.table, nil
	}
	need = need.Intersection(n.outputs())
	p, err := n.start(r, need)
	if err != nil {
		return nil, err
	}
	var tables []*table
	err = r.drive(p, parallelism(p), func(*worker) consumer {
		t := newTable(need)
		tables = append(tables, t)
		return t.appendBatch
	})
	if err != nil {
		return nil, err
	}
	return r.concatenate(tables)
}

func (r *run) concatenate(tables []*table) (*table, error) {
	for _, t := range tables[1:] {
		if err := tables[0].appendTable(r, t); err != nil {
			return nil, err
		}
	}
	return tables[0], nil
}
