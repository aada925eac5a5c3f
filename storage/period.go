package storage

import "slices"

// Period is the times from First to Last, both included.
type Period struct {
	First Time `json:"first"`
	Last  Time `json:"last"`
}

// Contains reports whether t is in the period.
func (p Period) Contains(t Time) bool { return p.First <= t && t <= p.Last }

func (p Period) overlaps(other Period) bool { return p.First <= other.Last && other.First <= p.Last }

// Periods is a set of times.
type Periods []Period

// Contains reports whether t is in any of the periods.
func (ps Periods) Contains(t Time) bool {
	return slices.ContainsFunc(ps, func(p Period) bool { return p.Contains(t) })
}

func (ps Periods) cover(other Period) bool {
	return slices.ContainsFunc(ps, func(p Period) bool { return p.Contains(other.First) && p.Contains(other.Last) })
}
