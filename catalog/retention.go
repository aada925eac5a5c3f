package catalog

import (
	"errors"
	"fmt"
	"time"

	"github.com/ebbdb/ebb/storage"
)

// How long the past lasts.
const (
	DefaultWindow = 168 * time.Hour
	FailSafe      = 7 * 24 * time.Hour
)

// Why a time cannot be read, or a table changed.
var (
	ErrTooEarly  = errors.New("the time is too early")
	ErrFailSafe  = errors.New("the time is in fail-safe")
	ErrNoSuchAge = errors.New("no such time or version")
	ErrBadPolicy = errors.New("bad window, option or policy")
	ErrReadOnly  = errors.New("read-only")
)

// Retention says which part of a table's past can be reached.
type Retention struct {
	Created storage.Time
	// Window is the earliest time that the window allows; FailSafe, the earliest that can still
	// be recovered.
	Window, FailSafe storage.Time
}

// Retention returns the limits on a table's past at the time now. s must read the present.
func (s Snapshot) Retention(t *Table, now storage.Time) Retention {
	window := now.Add(-DefaultWindow)
	return Retention{Created: t.Created, Window: window, FailSafe: window.Add(-FailSafe)}
}

// Earliest returns the first time that can be read.
func (r Retention) Earliest() storage.Time { return max(r.Created, r.Window) }

// Check returns an error unless the table called name can be read at a time. Its message shows
// times in zone.
func (r Retention) Check(name string, at storage.Time, zone *time.Location) error {
	if at >= r.Earliest() {
		return nil
	}
	reason, advice := ErrTooEarly, ""
	if at >= r.Created && at >= r.FailSafe {
		reason, advice = ErrFailSafe, "; an administrator can CALL allow_fail_safe_recovery, and then it can be copied"
	}
	return fmt.Errorf("%w: %s cannot be read as of %s; the earliest time allowed is %s, and it was created at %s%s",
		reason, name, FormatTime(at, zone), FormatTime(r.Earliest(), zone), FormatTime(r.Created, zone), advice)
}

// FormatTime writes a time as a user in zone would type it.
func FormatTime(t storage.Time, zone *time.Location) string {
	return t.UTC().In(zone).Format("2006-01-02 15:04:05.000000")
}
