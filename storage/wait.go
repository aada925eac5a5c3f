package storage

import (
	"context"
	"slices"
	"sync"
	"time"
)

// waitRoom is where transactions wait for some locks to change hands.
type waitRoom struct {
	mu sync.Mutex
	// changed is closed to wake them. It is nil while nobody waits.
	changed chan struct{}
}

// wake needs mu.
func (r *waitRoom) wake() {
	if r.changed != nil {
		close(r.changed)
		r.changed = nil
	}
}

// untilFree calls try, with mu held, until no transaction is in its way.
func (r *waitRoom) untilFree(ctx context.Context, tx *Tx, try func() (blockers []*Tx, err error)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var timeout <-chan time.Time
	for {
		blockers, err := try()
		if err != nil || len(blockers) == 0 {
			return err
		}
		if tx.LockTimeout == 0 {
			return ErrLockTimeout
		}
		if timeout == nil {
			timeout = time.After(tx.LockTimeout)
		}
		if err := r.wait(ctx, tx, blockers, timeout); err != nil {
			return err
		}
	}
}

func (r *waitRoom) wait(ctx context.Context, tx *Tx, blockers []*Tx, timeout <-chan time.Time) error {
	graph := &tx.store.waits
	if !graph.add(tx.root(), blockers) {
		return ErrDeadlock
	}
	if r.changed == nil {
		r.changed = make(chan struct{})
	}
	changed := r.changed
	r.mu.Unlock()
	defer r.mu.Lock()
	defer graph.add(tx.root(), nil)
	select {
	case <-changed:
		return nil
	case <-timeout:
		return ErrLockTimeout
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// waitGraph says who waits for whom. The transaction that would close a cycle is the one to fail.
type waitGraph struct{ mu sync.Mutex }

// add sets the transactions that tx waits for. It refuses if one of them waits for tx.
func (g *waitGraph) add(tx *Tx, blockers []*Tx) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	seen := map[*Tx]bool{}
	for next := slices.Clone(blockers); len(next) > 0; next = next[1:] {
		other := next[0].root()
		if other == tx {
			return false
		}
		if !seen[other] {
			seen[other] = true
			next = append(next, other.waitingFor...)
		}
	}
	tx.waitingFor = blockers
	return true
}

type nameLocks struct {
	waitRoom
	holders map[string]*Tx
}

// LockName takes an exclusive lock on any name until the transaction ends.
func (tx *Tx) LockName(ctx context.Context, name string) error {
	names := &tx.store.names
	return names.untilFree(ctx, tx, func() ([]*Tx, error) {
		switch holder := names.holders[name]; {
		case holder == nil:
			if names.holders == nil {
				names.holders = map[string]*Tx{}
			}
			names.holders[name] = tx
			tx.names = append(tx.names, name)
		case holder.root() != tx.root():
			return []*Tx{holder}, nil
		}
		return nil, nil
	})
}

func (n *nameLocks) release(tx *Tx) {
	if len(tx.names) == 0 {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, name := range tx.names {
		delete(n.holders, name)
	}
	tx.names = nil
	n.wake()
}
