package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ebbdb/ebb/objects"
)

// tier keeps the data files in a bucket. A file is written to the local disk, committed, and uploaded
// afterwards, so no commit waits for S3. The log does not say which files have arrived: a listing does.
type tier struct {
	folder *dataFolder
	bucket *objects.Bucket
	cache  *diskCache
	// These belong to the goroutine that runs step.
	claim   claim
	claimed time.Time

	closing context.Context
	stop    context.CancelFunc
	wake    chan struct{}
	running sync.WaitGroup

	mu sync.Mutex
	// waiting is the committed files that are not known to be in the bucket, and unwanted the objects to delete.
	waiting  map[uint64]*file
	unwanted map[string]bool
	// surveyed is false while the bucket may hold objects that neither of those, nor any file, accounts for.
	surveyed bool
	failures int
	failure  error
}

const (
	uploadsAtOnce = 4
	// uploadsInAStep keeps a backlog from holding up deletions.
	uploadsInAStep = 4 * uploadsAtOnce
	retryPause     = time.Second
	// surveyInterval catches an upload that timed out and arrived after its file was deleted.
	surveyInterval = 30 * time.Minute
	claimInterval  = time.Minute
	// claimAtStart is how long a start waits for a bucket that the folder has used before.
	claimAtStart = 5 * time.Second
)

// openTier leaves d.tier nil if the files stay on the local disk.
func (d *dataFolder) openTier(options Options) error {
	t := &tier{folder: d, wake: make(chan struct{}, 1), waiting: map[uint64]*file{}, unwanted: map[string]bool{}}
	err := readJSON(d.local, claimName, &t.claim)
	if err != nil || options.ObjectStore == "" && t.claim.Location == "" {
		return err
	}
	location := options.ObjectStore
	if location == "" {
		location = t.claim.Location
	}
	if t.bucket, err = objects.OpenBucket(context.Background(), location); err != nil {
		return err
	}
	t.closing, t.stop = context.WithCancel(context.Background())
	d.tier = t
	for id, f := range d.files {
		if _, err := d.fs.Stat(f.path()); err == nil {
			t.waiting[id] = f
		} else {
			f.uploaded.Store(true)
		}
	}
	t.cache = newDiskCache(d, options.ObjectCache)
	if options.Inspect {
		return nil
	}
	if err := t.claimFirst(options.TakeOver); err != nil {
		return err
	}
	if err := t.cache.load(); err != nil {
		return err
	}
	t.running.Go(t.run)
	return nil
}

// claimFirst lets a server start during an outage, unless it is new to the prefix.
func (t *tier) claimFirst(takeOver bool) error {
	if takeOver || t.claim.Location != t.bucket.URL("") || t.claim.Held == "" {
		return t.renewClaim(t.closing, takeOver)
	}
	ctx, cancel := context.WithTimeout(t.closing, claimAtStart)
	defer cancel()
	if err := t.renewClaim(ctx, false); errors.Is(err, errNotOurs) {
		return err
	}
	return nil
}

func (t *tier) close() {
	if t != nil {
		t.stop()
		t.running.Wait()
	}
}

func (t *tier) update(change func()) {
	t.mu.Lock()
	change()
	t.mu.Unlock()
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

// add takes files that a durable commit names.
func (t *tier) add(files []*file) {
	if t == nil || len(files) == 0 {
		return
	}
	t.update(func() {
		for _, f := range files {
			if !f.uploaded.Load() && !t.folder.usesOf(f).removed {
				t.waiting[f.ID] = f
			}
		}
	})
}

// remove takes a file that is marked as removed. Its cached pieces go now, and its object soon.
func (t *tier) remove(f *file) error {
	if t == nil || t.folder.usesOf(f).revivals == 0 {
		return nil
	}
	t.update(func() {
		delete(t.waiting, f.ID)
		t.unwanted[f.name()] = true
	})
	return t.cache.drop(f)
}

func (t *tier) run() {
	surveys := time.NewTicker(surveyInterval)
	defer surveys.Stop()
	for t.closing.Err() == nil {
		idle, err := t.step(t.closing)
		t.note(err)
		wake, retry := t.wake, time.After(claimInterval)
		if err != nil {
			wake, retry = nil, time.After(retryPause)
		} else if !idle {
			continue
		}
		select {
		case <-t.closing.Done():
		case <-wake:
		case <-retry:
		case <-surveys.C:
			t.update(func() { t.surveyed = false })
		}
	}
}

func (t *tier) note(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil && t.failure == nil && t.closing.Err() == nil {
		t.folder.log.Error("the object store failed; new files stay on the local disk, and it will be tried again", "error", err)
	} else if err == nil && t.failure != nil {
		t.folder.log.Info("the object store works again")
	}
	if t.failure = err; err != nil {
		t.failures++
	}
}

// step does a share of what is due. Steps never overlap, so a deletion follows its object's upload.
func (t *tier) step(ctx context.Context) (idle bool, _ error) {
	t.mu.Lock()
	surveyed, unwanted, waiting := t.surveyed, slices.Sorted(maps.Keys(t.unwanted)), slices.Collect(maps.Values(t.waiting))
	t.mu.Unlock()
	if surveyed && len(unwanted)+len(waiting) == 0 && time.Since(t.claimed) < claimInterval {
		return true, nil
	}
	if err := t.renewClaim(ctx, false); err != nil {
		return false, err
	}
	t.claimed = time.Now()
	if !surveyed {
		return false, t.survey(ctx)
	}
	// Neither job stops the other: a bucket may refuse only deletions, and a file may be damaged.
	err := t.bucket.Remove(ctx, unwanted...)
	if err == nil {
		t.update(func() {
			for _, name := range unwanted {
				delete(t.unwanted, name)
			}
		})
	}
	var uploads errgroup.Group
	uploads.SetLimit(uploadsAtOnce)
	for _, f := range waiting[:min(len(waiting), uploadsInAStep)] {
		uploads.Go(func() error { return t.upload(ctx, f) })
	}
	return false, errors.Join(err, uploads.Wait())
}

func (t *tier) upload(ctx context.Context, f *file) error {
	err := t.bucket.Put(ctx, f.name(), io.NewSectionReader(f, 0, f.Size))
	if err == nil {
		t.arrived(f)
	} else if t.folder.usesOf(f).removed {
		return nil
	}
	return err
}

// arrived turns a file on the local disk into a cached copy.
func (t *tier) arrived(f *file) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.waiting[f.ID] != nil {
		delete(t.waiting, f.ID)
		f.uploaded.Store(true)
		t.cache.add(piece{f, wholeFile})
	}
}

// survey finds what a crash left undone.
func (t *tier) survey(ctx context.Context) error {
	found, err := t.folder.list(ctx, t.bucket)
	if err != nil {
		return err
	}
	for _, f := range found.whole {
		t.arrived(f)
	}
	t.update(func() {
		for _, name := range found.leftovers {
			t.unwanted[name] = true
		}
		t.surveyed = true
	})
	return nil
}

// await returns once done holds, under mu, or with the error of a step that has failed meanwhile.
func (t *tier) await(ctx context.Context, done func() bool) error {
	var before int
	t.update(func() { before = t.failures })
	return poll(ctx, func() (bool, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		switch {
		case done():
			return true, nil
		case t.closing.Err() != nil:
			return false, ErrClosed
		// The first failure may be of a step that began before the call.
		case t.failures > before+1 && t.failure != nil:
			return false, fmt.Errorf("%w: %w", ErrObjectStore, t.failure)
		}
		return false, nil
	})
}

func (t *tier) awaitUploads(ctx context.Context, files []*file) error {
	if t == nil {
		return nil
	}
	return t.await(ctx, func() bool { return !slices.ContainsFunc(files, func(f *file) bool { return t.waiting[f.ID] != nil }) })
}

// awaitRemovals waits for the objects of the files that are removed by now.
func (t *tier) awaitRemovals(ctx context.Context) error {
	if t == nil {
		return nil
	}
	if err := t.await(ctx, func() bool { return t.surveyed }); err != nil {
		return err
	}
	var names []string
	t.update(func() { names = slices.Collect(maps.Keys(t.unwanted)) })
	return t.await(ctx, func() bool { return !slices.ContainsFunc(names, func(name string) bool { return t.unwanted[name] }) })
}

// Backlog is what the object store has yet to be told.
type Backlog struct{ UploadBytes, Deletions int64 }

// Backlog is zero without an object store.
func (s *Store) Backlog() (backlog Backlog) {
	if t := s.data.tier; t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, f := range t.waiting {
			backlog.UploadBytes += f.Size
		}
		backlog.Deletions = int64(len(t.unwanted))
	}
	return backlog
}

// Objects returns where the data files lie: the data folder, or the object store.
func (s *Store) Objects() objects.Store {
	if t := s.data.tier; t != nil {
		return t.bucket
	}
	return s.data.local
}
