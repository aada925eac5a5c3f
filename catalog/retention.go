package catalog

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/ebbdb/ebb/storage"
)

// How long the past lasts.
const (
	DefaultWindow = 168 * time.Hour
	FailSafe      = 7 * 24 * time.Hour
	// ErasureLimit is how long after its deadline a value may still be on disk.
	ErasureLimit = time.Hour
	// HistoryKept is the least time for which a version stays listed.
	HistoryKept = 30 * 24 * time.Hour
)

// Why a time cannot be read, or a table changed.
var (
	ErrTooEarly  = errors.New("the time is too early")
	ErrFailSafe  = errors.New("the time is in fail-safe")
	ErrNoSuchAge = errors.New("no such time or version")
	ErrBadPolicy = errors.New("bad window, option or policy")
	ErrReadOnly  = errors.New("read-only")
)

// Retention holds every rule for how long a table's past lasts. It follows from the catalog's own
// history, so there is no horizon to store and none to get out of step.
type Retention struct {
	Created storage.Time
	// Dropped is when the table or its database was dropped, or 0.
	Dropped storage.Time
	Now     storage.Time
	// eras is oldest first. The last is taken to go on for ever.
	eras []era
}

// era is the settings that a commit put in force.
type era struct {
	from   storage.Time
	window time.Duration
	// hasPolicy makes what later commits delete skip fail-safe.
	hasPolicy bool
}

// At returns the same rules at another time.
func (r Retention) At(now storage.Time) Retention {
	r.Now = now
	return r
}

// Window returns the length that is in force.
func (r Retention) Window() time.Duration { return r.eras[len(r.eras)-1].window }

func (r Retention) until(era int) storage.Time {
	if era+1 < len(r.eras) {
		return r.eras[era+1].from
	}
	return storage.Forever
}

// Horizon returns the start of the window. It never moves back: a shorter window applies at once,
// and a longer one brings nothing back.
func (r Retention) Horizon() (horizon storage.Time) {
	for i, e := range r.eras {
		if e.from <= r.Now {
			horizon = max(horizon, min(r.Now, r.until(i)).Add(-e.window))
		}
	}
	return horizon
}

// FailSafeHorizon returns where the horizon stood seven days ago.
func (r Retention) FailSafeHorizon() storage.Time { return r.At(r.Now.Add(-FailSafe)).Horizon() }

// Earliest returns the first time that can be read.
func (r Retention) Earliest() storage.Time { return max(r.Created, r.Horizon()) }

// LeavesWindow returns when what ended at a time stops being readable, if the settings stay as they are.
func (r Retention) LeavesWindow(end storage.Time) (at storage.Time) {
	for i, e := range r.eras {
		if at = max(e.from, end.Add(e.window)); at <= r.until(i) {
			break
		}
	}
	return at
}

// Deadline returns when what ended at a time is due for erasure.
func (r Retention) Deadline(end storage.Time) storage.Time {
	if r.policyPeriods().Contains(end) {
		return r.LeavesWindow(end)
	}
	return r.LeavesWindow(end).Add(FailSafe)
}

// Pieces splits all end times into periods. Within each, a later end never has an earlier deadline.
func (r Retention) Pieces() storage.Periods {
	pieces := storage.Periods{{Last: storage.Forever}}
	for i, e := range r.eras {
		if had := i > 0 && r.eras[i-1].hasPolicy; e.hasPolicy != had {
			pieces[len(pieces)-1].Last = e.from
			pieces = append(pieces, storage.Period{First: e.from + 1, Last: storage.Forever})
		}
	}
	return pieces
}

// policyPeriods are every other piece.
func (r Retention) policyPeriods() (periods storage.Periods) {
	for i, piece := range r.Pieces() {
		if i%2 == 1 {
			periods = append(periods, piece)
		}
	}
	return periods
}

// Due returns the end times whose deadline has come.
func (r Retention) Due() storage.Periods {
	due, horizon := storage.Periods{{Last: r.FailSafeHorizon()}}, r.Horizon()
	for _, p := range r.policyPeriods() {
		switch last := &due[len(due)-1]; {
		case p.First > horizon:
		case p.First <= last.Last+1:
			last.Last = max(last.Last, min(p.Last, horizon))
		default:
			due = append(due, storage.Period{First: p.First, Last: min(p.Last, horizon)})
		}
	}
	return due
}

// State is how far along something is that was replaced, deleted or dropped.
type State string

// The states, as users see them.
const (
	Current      State = "current"
	InTimeTravel State = "time_travel"
	InFailSafe   State = "fail_safe"
	Erased       State = "erased"
)

// StateOf takes the time at which something ended, or storage.Forever.
func (r Retention) StateOf(end storage.Time) State {
	switch {
	case end == storage.Forever:
		return Current
	case end > r.Horizon():
		return InTimeTravel
	case r.Deadline(end) > r.Now:
		return InFailSafe
	}
	return Erased
}

const recoveryAdvice = "an administrator can CALL allow_fail_safe_recovery('<database>', '1 hour'), and then CREATE TABLE … COPY can reach it"

// Check returns an error unless the table called name can be read at a time. Its message shows times in zone.
func (r Retention) Check(name string, at storage.Time, zone *time.Location) error {
	if at >= r.Earliest() {
		return nil
	}
	reason, advice := ErrTooEarly, ""
	// What was there at a time ended after it, at the earliest.
	if at >= r.Created && r.StateOf(at+1) == InFailSafe {
		reason, advice = ErrFailSafe, "; until "+FormatTime(r.Deadline(at+1), zone)+" "+recoveryAdvice
	}
	return fmt.Errorf("%w: %s cannot be read as of %s; the earliest time allowed is %s, and it was created at %s%s",
		reason, name, FormatTime(at, zone), FormatTime(r.Earliest(), zone), FormatTime(r.Created, zone), advice)
}

// CheckUndrop returns an error unless what is called name can still be undropped.
func (r Retention) CheckUndrop(name string, zone *time.Location) error {
	facts := fmt.Sprintf("%s was dropped at %s, and could be undropped until %s",
		name, FormatTime(r.Dropped, zone), FormatTime(r.LeavesWindow(r.Dropped), zone))
	switch r.StateOf(r.Dropped) {
	case InFailSafe:
		return fmt.Errorf("%w: %s; until %s %s", ErrFailSafe, facts, FormatTime(r.Deadline(r.Dropped), zone), recoveryAdvice)
	case Erased:
		return fmt.Errorf("%w: %s; only a backup can bring it back", ErrTooEarly, facts)
	default:
		return nil
	}
}

// DaysForTarget returns the longest policy under which a row is erased within target days of its
// date, given a window in days. One day covers the minute to delete it and the hour to erase it.
func DaysForTarget(target, window float64) (int64, error) {
	days := math.Floor(target - window - 1)
	if !(days >= 0 && window >= 0 && target <= maxDays) {
		return 0, fmt.Errorf("%w: no policy erases within %g days with a window of %g; the target must be at least a day more than the window", ErrBadPolicy, target, window)
	}
	return int64(days), nil
}

// FormatTime writes a time as a user in zone would type it.
func FormatTime(t storage.Time, zone *time.Location) string {
	return t.UTC().In(zone).Format("2006-01-02 15:04:05.000000")
}
