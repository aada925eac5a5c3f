package catalog

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/ebbdb/ebb/storage"
)

func hour(n int) storage.Time { return storage.Time(0).Add(time.Duration(10_000+n) * time.Hour) }

func drawRetention(t *rapid.T) Retention {
	r, at := Retention{Created: hour(0)}, 0
	for range rapid.IntRange(1, 6).Draw(t, "eras") {
		window := time.Duration(rapid.IntRange(0, 300).Draw(t, "window")) * time.Hour
		r.eras = append(r.eras, era{hour(at), window, rapid.Bool().Draw(t, "policy")})
		at += rapid.IntRange(1, 200).Draw(t, "length")
	}
	return r
}

// The rules in closed form must agree with living through the hours one by one.
func TestRetentionAgreesWithTheDialectHourByHour(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, end := drawRetention(t), rapid.IntRange(1, 1000).Draw(t, "end")
		inForce := func(at storage.Time) era { return lastAt(r.eras, at, func(e era) storage.Time { return e.from }) }
		left := end
		for hour(left).Add(-min(inForce(hour(left)).window, inForce(hour(left)-1).window)) < hour(end) {
			left++
		}
		erased := left + 168
		if inForce(hour(end) - 1).hasPolicy {
			erased = left
		}
		require.Equal(t, hour(left), r.LeavesWindow(hour(end)))
		require.Equal(t, hour(erased), r.Deadline(hour(end)))
		for _, now := range []int{end, left - 1, left, erased - 1, erased, erased + 500} {
			then, want := r.At(hour(now)), InTimeTravel
			if now >= erased {
				want = Erased
			} else if now >= left {
				want = InFailSafe
			}
			require.Equal(t, want, then.StateOf(hour(end)))
			require.Equal(t, want == Erased, then.Due().Contains(hour(end)))
			require.Equal(t, want == InTimeTravel, then.Check("t", hour(end)-1, time.UTC) == nil)
		}
	})
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"interval 30 days": 720 * time.Hour, "1 Week 12 hours": 180 * time.Hour, "0 seconds": 0, " 1.5 hour ": 90 * time.Minute,
	} {
		got, err := ParseDuration(text)
		require.NoError(t, err)
		require.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "interval", "30", "days", "-1 day", "1 month", "NaN days", "1e30 seconds", "100001 days"} {
		_, err := ParseDuration(text)
		require.ErrorIs(t, err, ErrBadPolicy, text)
	}
}
