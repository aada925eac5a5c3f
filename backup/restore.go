package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/ebbdb/ebb/objects"
	"github.com/ebbdb/ebb/storage"
)

// Find returns the newest backup whose name starts with prefix, such as a date.
func Find(ctx context.Context, where objects.Store, prefix string) (Manifest, error) {
	entries, err := list(ctx, where)
	if err != nil {
		return Manifest{}, err
	}
	for _, e := range slices.Backward(entries) {
		if strings.HasPrefix(e.at.Format(nameLayout), prefix) {
			return e.read(ctx, where)
		}
	}
	if len(entries) > 0 {
		return Manifest{}, fmt.Errorf("no backup's name at %s starts with %q; --list shows them", where.Locate(""), prefix)
	}
	return Manifest{}, fmt.Errorf("there is no backup at %s", where.Locate(""))
}

// Restore rebuilds a data folder. See storage.Rebuild.
func (m Manifest) Restore(ctx context.Context, from objects.Store, into storage.Options, progress Progress) error {
	source, err := m.source(ctx, from, progress)
	if err != nil {
		return err
	}
	return storage.Rebuild(ctx, into, source)
}

// Verify reads the whole backup, and writes nothing.
func (m Manifest) Verify(ctx context.Context, from objects.Store, progress Progress) error {
	source, err := m.source(ctx, from, progress)
	if err != nil {
		return err
	}
	return source.Verify(ctx)
}

func (m Manifest) source(ctx context.Context, from objects.Store, progress Progress) (storage.Source, error) {
	locate := func(name string) string { return from.Locate(filesDir + name) }
	missing := func(name string, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return &storage.DamageError{Path: locate(name), Err: errors.New("it is missing")}
		}
		return err
	}
	sum, _, _ := strings.Cut(m.log().Name, "-")
	log, err := readVerified(ctx, from, filesDir+m.log().Name, sum)
	counted := &counter{done: int64(len(log)), total: m.Size(), progress: progress}
	return storage.Source{Log: log, Locate: locate, Open: func(name string) (io.ReadCloser, error) {
		body, err := from.Open(ctx, filesDir+name)
		return struct {
			io.Reader
			io.Closer
		}{io.TeeReader(body, counted), body}, missing(name, err)
	}}, missing(m.log().Name, err)
}

type counter struct {
	mu          sync.Mutex
	done, total int64
	progress    Progress
}

func (c *counter) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.done += int64(len(p))
	c.progress(c.done, c.total)
	return len(p), nil
}
