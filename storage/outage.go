package storage

import (
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	mendPause = 100 * time.Millisecond
	// defaultCommitPatience is how long a commit that is already in the log waits for a failing disk.
	defaultCommitPatience = 5 * time.Second
)

// outage knows whether writes to the log are failing. Meanwhile reads go on and new writes are refused.
type outage struct {
	log *slog.Logger
	// first gets the cause of the first outage.
	first chan error
	// makeRoom frees some space, and reports whether it could.
	makeRoom func() bool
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

// try makes room for do, if that is what it lacks.
func (o *outage) try(do func() error) error {
	err := do()
	if errors.Is(err, syscall.ENOSPC) && o.makeRoom() {
		return do()
	}
	return err
}

// persist returns when do has worked.
func (o *outage) persist(do func() error) {
	if err := o.try(do); err != nil {
		o.begin(err)
		o.mend(do)
	}
}

func (o *outage) begin(cause error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.writers++; o.writers == 1 {
		o.present.Store(&failing{fmt.Errorf("%w, so changes are refused until it can: %w", ErrDisk, cause), make(chan struct{})})
		o.began()
		select {
		case o.first <- cause:
		default:
		}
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

// abandon stops all further attempts, for good.
func (o *outage) abandon() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
}
