package sqltests

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

const (
	day      = 24 * time.Hour
	failSafe = 7 * day
	// policyDays is how long a table with a deletion policy keeps a row.
	policyDays = 3
)

// cells are a row's values. Its key and its value are markers that no other row ever has.
type cells struct {
	value, extra string
	at           time.Time
}

// state is a table from a time on.
type state struct {
	from     time.Time
	rows     map[string]cells
	hasExtra bool
	dropped  bool
}

func (s state) lines() []string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(s.rows)) {
		line := fmt.Sprintf("%s | %s | %s", key, s.rows[key].value, s.rows[key].at.Format(time.DateTime))
		if s.hasExtra {
			line += " | " + s.rows[key].extra
		}
		lines = append(lines, line)
	}
	return lines
}

// life is every state that a table has had. No two tables of the model ever share a name.
type life struct {
	name   string
	window time.Duration
	policy bool
	// snapshotOf names the source of a snapshot.
	snapshotOf string
	states     []state
}

func (l *life) last() state { return l.states[len(l.states)-1] }

// change adds a state, which starts as a copy of the last.
func (l *life) change(at time.Time, change func(*state)) {
	next := l.last()
	next.from, next.rows = at, maps.Clone(next.rows)
	change(&next)
	l.states = append(slices.Clip(l.states), next)
}

func (l *life) at(t time.Time) state {
	after := slices.IndexFunc(l.states, func(s state) bool { return s.from.After(t) })
	if after < 0 {
		return l.last()
	}
	return l.states[after-1]
}

// kept is how long a state can be recovered after it has ended.
func (l *life) kept() time.Duration {
	if l.policy {
		return l.window
	}
	return l.window + failSafe
}

// expire deletes what the policy does between two times, and reports whether a row fell due too close to the second to be sure.
func (l *life) expire(from, to time.Time) (unsure bool) {
	for l.policy && !l.last().dropped {
		first := to.Add(time.Hour)
		for _, row := range l.last().rows {
			if due := row.at.Add(policyDays * day); due.Before(first) {
				first = due
			}
		}
		if first.After(to) {
			break
		} else if to.Sub(first) < time.Minute {
			return true
		}
		at := slices.MaxFunc([]time.Time{first, from, l.last().from}, time.Time.Compare).Add(time.Second)
		l.change(at, func(s *state) {
			maps.DeleteFunc(s.rows, func(_ string, row cells) bool { return !row.at.Add(policyDays * day).After(at) })
		})
	}
	return false
}

// world is the model of a database.
type world map[string]*life

func (w world) clone() world {
	copied := world{}
	for name, l := range w {
		copied[name] = new(*l)
	}
	return copied
}

// erase takes a row out of every state of a table and of its snapshots.
func (w world) erase(table, key string) {
	for _, l := range w {
		if l.name != table && l.snapshotOf != table {
			continue
		}
		l.states = slices.Clone(l.states)
		for i := range l.states {
			l.states[i].rows = maps.Clone(l.states[i].rows)
			delete(l.states[i].rows, key)
		}
	}
}

// allowed returns the markers that may be on disk at a time.
func (w world) allowed(now time.Time) map[string]bool {
	markers := map[string]bool{}
	for _, l := range w {
		for i, s := range l.states {
			if s.dropped || i+1 < len(l.states) && now.Sub(l.states[i+1].from) > l.kept()+time.Hour {
				continue
			}
			for key, row := range s.rows {
				markers[key], markers[row.value] = true, true
				if s.hasExtra {
					markers[row.extra] = true
				}
			}
		}
	}
	return markers
}
