package ttl

import (
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/storage"
)

func TestALeapOfTheWallClockBringsNoDeadlineForward(t *testing.T) {
	store, err := storage.Open(storage.Options{Dir: "/data", FS: vfs.NewMem()})
	require.NoError(t, err)
	defer func() { require.NoError(t, store.Close()) }()
	var c trustedClock
	var leaps []time.Duration
	c.start(store, func(leap time.Duration) { leaps = append(leaps, leap.Round(time.Hour)) })
	// To the clock, having started a month earlier at the same monotonic time is a leap of a month.
	const month = 30 * day
	c.trusted = c.trusted.Add(-month)
	for range 2 {
		require.WithinDuration(t, time.Now().Add(-month), c.now().UTC(), time.Hour)
	}
	require.Equal(t, []time.Duration{month}, leaps)
}
