package storage

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/dustin/go-humanize"
)

const (
	// headroom is the free space that new rows leave alone, so that the log, deletions and erasure go on working.
	headroom     = 64 << 20
	roomInterval = 20 * time.Millisecond

	// The reserve is an empty file with space set aside, for when another program takes the headroom. Only Linux can make one.
	reserveName = "RESERVE"
	reserveSize = 32 << 20
)

// space keeps the log working on a disk that fills.
type space struct {
	// last is the latest answer to whether the disk is full.
	last     atomic.Pointer[room]
	reserved atomic.Bool
}

type room struct {
	asked time.Time
	err   error
}

// checkRoom refuses new rows before the disk is quite full, and makes the reserve when there is room for it.
func (d *dataFolder) checkRoom() error {
	if last := d.space.last.Load(); last != nil && time.Since(last.asked) < roomInterval {
		return last.err
	}
	answer, dir := &room{asked: time.Now()}, d.local.Locate("")
	switch usage, err := d.fs.GetDiskUsage(dir); {
	case err != nil:
	case usage.AvailBytes < headroom:
		answer.err = fmt.Errorf("%w: %s has %s free, and new rows need %s; free some space, and try again",
			ErrDiskFull, dir, humanize.IBytes(usage.AvailBytes), humanize.IBytes(headroom))
	case usage.AvailBytes >= headroom+reserveSize && !d.space.reserved.Swap(true):
		// The server works without one.
		if file, err := d.fs.OpenReadWrite(d.local.Locate(reserveName), vfs.WriteCategoryUnspecified); err == nil {
			_ = file.Preallocate(0, reserveSize)
			_ = file.Close()
		}
	}
	d.space.last.Store(answer)
	return answer.err
}

// spendReserve reports whether there was one.
func (d *dataFolder) spendReserve() bool {
	d.space.reserved.Store(false)
	return d.fs.Remove(d.local.Locate(reserveName)) == nil
}
