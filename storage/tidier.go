package storage

import (
	"slices"
	"sync"
	"time"
)

// tidier seals and compacts in the background, one table at a time, so that it takes at most one core.
type tidier struct {
	store *Store
	mu    sync.Mutex
	due   []*Table
	wake  chan struct{}
	quit  chan struct{}
	done  sync.WaitGroup
}

func (d *tidier) start(s *Store) {
	d.store, d.wake, d.quit = s, make(chan struct{}, 1), make(chan struct{})
	if !s.options.SealEveryCommit && !s.options.Inspect {
		d.done.Go(d.run)
	}
}

func (d *tidier) stop() {
	close(d.quit)
	d.done.Wait()
}

func (d *tidier) add(tables ...*Table) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, t := range tables {
		if !slices.Contains(d.due, t) {
			d.due = append(d.due, t)
		}
	}
	select {
	case d.wake <- struct{}{}:
	default:
	}
}

func (d *tidier) take() *Table {
	d.mu.Lock()
	defer d.mu.Unlock()
	select {
	case <-d.quit:
		return nil
	default:
	}
	if len(d.due) == 0 {
		return nil
	}
	t := d.due[0]
	d.due = d.due[1:]
	return t
}

func (d *tidier) run() {
	rounds := time.NewTicker(time.Minute)
	defer rounds.Stop()
	for {
		select {
		case <-d.quit:
			return
		case <-rounds.C:
			d.round()
		case <-d.wake:
		}
		for t := d.take(); t != nil; t = d.take() {
			if more, err := t.tidy(); err != nil {
				d.store.reportTidying(t, err)
			} else if more {
				d.add(t)
			}
		}
	}
}

// round seals by age, and picks up what a restart or a failure left undone.
func (d *tidier) round() {
	s := d.store
	var due []*Table
	for _, t := range s.allTables() {
		s.commitMu.Lock()
		if time.Since(t.freshSince) >= maxFreshAge {
			t.fresh = nil
		}
		frozen := slices.ContainsFunc(t.state.Load().live, func(p *part) bool { return p.file() == nil && p != t.fresh })
		s.commitMu.Unlock()
		if frozen || t.nextCompaction(mergeWidth, (*part).wasteful) != nil {
			due = append(due, t)
		}
	}
	d.add(due...)
}

func (s *Store) reportTidying(t *Table, err error) {
	if err != nil && s.Err() == nil {
		s.options.Log.Error("could not seal or compact a table; it will be tried again", "table", t.id, "error", err)
	}
}

// afterCommit hands work to the tidier. If that falls behind, the writer does the sealing itself,
// which holds memory level.
func (s *Store) afterCommit(changes []*change, untidy []*Table) {
	switch {
	case s.options.SealEveryCommit:
		for _, c := range changes {
			s.reportTidying(c.table, c.table.sealAndTidy())
		}
		s.reportTidying(s.commits, s.commits.sealAndTidy())
	case s.freshBytes.Load() > s.limits.allFreshBytes:
		fullest := slices.MaxFunc(s.allTables(), func(a, b *Table) int { return int(a.freshSize() - b.freshSize()) })
		s.reportTidying(fullest, fullest.Seal())
		s.tidier.add(append(untidy, fullest)...)
	case len(untidy) > 0:
		s.tidier.add(untidy...)
	}
}

func (t *Table) freshSize() (size int64) {
	for _, p := range t.state.Load().live {
		if p.file() == nil {
			size += p.rows.rawSize()
		}
	}
	return size
}

func (t *Table) sealAndTidy() error {
	err := t.Seal()
	for more := true; more && err == nil; {
		more, err = t.tidy()
	}
	return err
}
