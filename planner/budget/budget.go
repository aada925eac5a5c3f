// Package budget counts the memory that running statements hold, so that together they stay within their share.
//
// Start with Pool. Each statement has an Account in it, and each of its sorts, groups and caches a Holding.
package budget

import (
	"sync"
	"sync/atomic"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
)

// ErrMemory is what a statement gets for holding more than is free.
var ErrMemory = mysql.NewSQLError(mysql.EROutOfSortMemory, "HY001",
	"Out of memory: the query needs more than is free for joins, groups and sorts. Narrow it, or raise --memory")

// smallShare is the part of a pool that an account may hold even when the pool is full, so that one
// large query does not fail all the small ones.
const smallShare = 4096

// Pool is the memory of all statements.
type Pool struct {
	Limit int64
	held  atomic.Int64
}

// Held returns how many bytes are in use.
func (p *Pool) Held() int64 { return p.held.Load() }

// Account is what one statement holds. It is safe for concurrent use. A nil Account has no limit.
type Account struct {
	Pool *Pool

	mu     sync.Mutex
	held   int64
	closed bool
	named  map[any]*Holding
}

// Holder is a session that knows its running statement's account.
type Holder interface{ Account() *Account }

// Of returns the account of the statement that is running.
func Of(ctx *sql.Context) *Account {
	if ctx != nil {
		if holder, ok := ctx.Session.(Holder); ok {
			return holder.Account()
		}
	}
	return nil
}

// Charge adds bytes, or returns them if negative. They count even if it fails.
func (a *Account) Charge(bytes int64) error {
	if a == nil {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return nil
	}
	a.held += bytes
	if a.Pool.held.Add(bytes) > a.Pool.Limit && bytes > 0 && a.held > a.Pool.Limit/smallShare {
		return ErrMemory
	}
	return nil
}

// Close returns all that is held.
func (a *Account) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.held != 0 {
		a.Pool.held.Add(-a.held)
	}
	a.held, a.closed, a.named = 0, true, nil
}

// Renew returns an empty holding that takes the place of the last one with that key.
// It is for what stays until it is computed again.
func (a *Account) Renew(key any) *Holding {
	h := &Holding{account: a}
	if a == nil {
		return h
	}
	a.mu.Lock()
	if a.named == nil {
		a.named = map[any]*Holding{}
	}
	last := a.named[key]
	a.named[key] = h
	a.mu.Unlock()
	if last != nil {
		last.Release()
	}
	return h
}

// Holding is memory that is let go of all at once. The zero value is ready.
type Holding struct {
	account *Account
	bytes   atomic.Int64
}

// Add charges the running statement.
func (h *Holding) Add(ctx *sql.Context, bytes int64) error {
	if h.account == nil {
		h.account = Of(ctx)
	}
	h.bytes.Add(bytes)
	return h.account.Charge(bytes)
}

// Release returns what was added.
func (h *Holding) Release() {
	if bytes := h.bytes.Swap(0); bytes != 0 {
		_ = h.account.Charge(-bytes) // Returning never fails.
	}
}
