package planner

import (
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/planner/budget"
)

var _ budget.Holder = (*Session)(nil)

// Account implements budget.Holder.
func (s *Session) Account() *budget.Account {
	if s.statement == nil || s.statement.memory.Pool == nil {
		return nil
	}
	return &s.statement.memory
}

// QueryMemory returns how many bytes the running statements and the user variables hold.
func (e *Engine) QueryMemory() int64 { return e.memory.Held() }

// chargeVariable counts a user variable's new value in place of its old one.
func (s *Session) chargeVariable(ctx *sql.Context, name string, value any) error {
	if s.variables == nil {
		s.variables = &budget.Account{Pool: &s.engine.memory}
	}
	size := func(value any) int64 {
		if value == nil {
			return 0
		}
		return budget.OfKey([]byte(name)) + budget.OfValue(value)
	}
	_, old, _ := s.GetUserVariable(ctx, name) // One that is not set is nil.
	more := size(value) - size(old)
	err := s.variables.Charge(more)
	if err != nil {
		_ = s.variables.Charge(-more) // Returning never fails.
	}
	return err
}
