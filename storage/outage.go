package storage

import (
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	mendPause = 100 * time.Millisecond
	// defaultCommitPatience is how long a commit that is already in the log waits for a failing disk.
	defaultCommitPatience = 5 * time.Second
	// headroom is the free space that new rows leave alone, so that the log, deletions and erasure go on working.
	headroom     = 64 << 20
	roomInterval = 20 * time.Millisecond
)

// outage knows whether writes to the log are failing. Meanwhile reads go on and new writes are refused.
type outage struct {
	log *slog.Logger
	// patient is false while the log opens: a failure then just fails the start.
	patient atomic.Bool
	// present is nil while the disk works.
	present atomic.Pointer[failing]

	// began is called when the disk starts to fail.
	began func()

	mu      sync.Mutex
	writers int
	closed  bool
}

type failing struct {
	err  error
	over chan struct{}
}

func (o *outage) err() error {
	if f := o.present.Load(); f != nil {
		return f.err
	}
	return nil
}

// persist returns when do has worked.
func (o *outage) persist(do func() error) error {
	err := do()
	if err == nil || !o.patient.Load() {
		return err
	}
	o.begin(err)
	o.mend(do)
	return nil
}

func (o *outage) begin(cause error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.writers++; o.writers == 1 {
		o.present.Store(&failing{fmt.Errorf("%w, so changes are refused until it can: %w", ErrDisk, cause), make(chan struct{})})
		o.began()
		o.log.Error("the commit log cannot be written; reads go on, and it will be tried again", "error", cause)
	}
}

// mend follows begin.
func (o *outage) mend(do func() error) {
	for done := false; !done; {
		time.Sleep(mendPause)
		o.mu.Lock()
		closed := o.closed
		o.mu.Unlock()
		if closed {
			select {} // Pebble would end the process on an error, and the folder may be another server's by now.
		}
		done = do() == nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.writers--; o.writers == 0 {
		close(o.present.Swap(nil).over)
		o.log.Info("the commit log can be written again")
	}
}

// abandon stops the attempts for good if there are any, and returns why.
func (o *outage) abandon() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = o.writers > 0
	return o.err()
}

// room is the last answer to whether the disk is full.
type room struct {
	asked time.Time
	err   error
}

// checkRoom refuses new rows before the disk is quite full.
func (d *dataFolder) checkRoom() error {
	if last := d.room.Load(); last != nil && time.Since(last.asked) < roomInterval {
		return last.err
	}
	answer, dir := &room{asked: time.Now()}, d.local.Locate("")
	if usage, err := d.fs.GetDiskUsage(dir); err == nil && usage.AvailBytes < headroom {
		answer.err = fmt.Errorf("%w: %s has %s free, and new rows need %s; free some space, and try again",
			ErrDiskFull, dir, humanize.IBytes(usage.AvailBytes), humanize.IBytes(headroom))
	}
	d.room.Store(answer)
	return answer.err
}
