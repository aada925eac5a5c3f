package backup

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ebbdb/ebb/objects"
)

const leasesDir = "running/"

// leaseLength is how long a program that was killed keeps others out. A living one renews its lease four times as often.
var leaseLength = time.Minute

// withLease runs work while no other backup or pruning runs at the location, since one could remove
// the files that another counts on. It waits long enough to outlast a program that was killed.
func withLease(ctx context.Context, where objects.Store, work func(context.Context) error) (err error) {
	name := leasesDir + rand.Text()
	defer func() { err = errors.Join(err, where.Remove(context.WithoutCancel(ctx), name)) }()
	for deadline := time.Now().Add(leaseLength * 5 / 4); ; {
		if alone, err := announce(ctx, where, name); err != nil {
			return err
		} else if alone {
			break
		}
		if err := where.Remove(ctx, name); err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("another backup is running at %s: try again when it has finished", where.Locate(""))
		}
		if err := pause(ctx, leaseLength/30); err != nil {
			return err
		}
	}
	working, stop := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	defer renewing.Wait()
	defer stop(nil)
	renewing.Go(func() {
		for renewed := time.Now(); pause(working, leaseLength/4) == nil; {
			if time.Since(renewed) > leaseLength {
				stop(fmt.Errorf("%s could not be written for so long that another backup may have started", where.Locate(name)))
			} else if objects.Write(working, where, name, nil) == nil {
				renewed = time.Now()
			}
		}
	})
	if err := work(working); err != nil && working.Err() != nil {
		return context.Cause(working)
	} else if err != nil {
		return err
	}
	return nil
}

// announce writes before it looks, so of two programs at least one sees the other. It compares only the location's own times.
func announce(ctx context.Context, where objects.Store, name string) (alone bool, _ error) {
	if err := objects.Write(ctx, where, name, nil); err != nil {
		return false, err
	}
	leases, err := where.List(ctx, leasesDir)
	own := slices.IndexFunc(leases, func(o objects.Object) bool { return o.Name == name })
	if err != nil || own < 0 {
		return false, err
	}
	var lapsed []string
	for _, other := range leases {
		if leases[own].Modified.Sub(other.Modified) > leaseLength {
			lapsed = append(lapsed, other.Name)
		}
	}
	return len(lapsed) == len(leases)-1, where.Remove(ctx, lapsed...)
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(length):
		return nil
	}
}
