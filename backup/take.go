package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ebbdb/ebb/objects"
	"github.com/ebbdb/ebb/storage"
)

const (
	writesAtOnce = 3
	// attempts allows for erasures, which take files from under a long backup. Each attempt keeps what the last copied.
	attempts = 20
)

// Taken is a finished backup, and how many of its bytes were new.
type Taken struct {
	Manifest
	Copied int64
}

// Take makes a backup, copying only the files that the location lacks.
func Take(ctx context.Context, from Source, to objects.Store, progress Progress) (taken Taken, err error) {
	err = withLease(ctx, to, func(ctx context.Context) error {
		for attempt := 1; ; attempt++ {
			if err := taken.attempt(ctx, from, to, progress); !wasOverruled(err) || attempt == attempts {
				return err
			}
		}
	})
	return taken, err
}

func (t *Taken) attempt(ctx context.Context, from Source, to objects.Store, progress Progress) (err error) {
	stored, err := to.List(ctx, filesDir)
	if err != nil {
		return err
	}
	var names []string
	for _, o := range stored {
		if name := strings.TrimPrefix(o.Name, filesDir); sizeInName(name) == o.Size {
			names = append(names, name)
		}
	}
	chunks, err := from(ctx, strings.Join(names, " "))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, chunks.Close()) }()
	heading, err := nextChunk(chunks, headingName)
	if err != nil {
		return err
	}
	if t.Manifest = (Manifest{}); json.Unmarshal(heading, &t.Manifest) != nil {
		return errors.New("the server sent no manifest")
	}
	if err := t.checkOrigin(ctx, to); err != nil {
		return err
	}
	if err := t.receive(ctx, chunks, to, t.without(names), progress); err != nil {
		return err
	}
	return t.write(ctx, to)
}

func nextChunk(chunks Chunks, want string) ([]byte, error) {
	name, chunk, err := chunks.Next()
	if err == nil && name != want {
		err = fmt.Errorf("the server sent %q in place of %q", name, want)
	}
	return chunk, err
}

// checkOrigin keeps one server's backups from passing for another's newest, or from pruning them.
func (m Manifest) checkOrigin(ctx context.Context, to objects.Store) error {
	entries, err := list(ctx, to)
	for _, e := range entries {
		if other, err := e.read(ctx, to); err == nil && other.Origin != m.Origin {
			return fmt.Errorf("%s holds the backups of another server, or of the one that this was restored from: choose another place", to.Locate(""))
		} else if !errors.As(err, new(*storage.DamageError)) {
			return err
		}
	}
	return err
}

// receive holds each file in memory, so that no copy of it lies where erasure does not reach.
func (t *Taken) receive(ctx context.Context, chunks Chunks, to objects.Store, files []storage.CopiedFile, progress Progress) (err error) {
	total := t.Copied + Manifest{Files: files}.Size()
	writes, ctx := errgroup.WithContext(ctx)
	writes.SetLimit(writesAtOnce)
	defer func() { err = errors.Join(err, writes.Wait()) }()
	for _, f := range files {
		if sizeInName(f.Name) != f.Size {
			return fmt.Errorf("the server named a file %q", f.Name)
		}
		data := make([]byte, 0, f.Size)
		for int64(len(data)) < f.Size {
			chunk, err := nextChunk(chunks, f.Name)
			if err != nil || ctx.Err() != nil {
				return errors.Join(err, ctx.Err())
			}
			data, t.Copied = append(data, chunk...), t.Copied+int64(len(chunk))
			progress(t.Copied, total)
		}
		writes.Go(func() error { return objects.Write(ctx, to, filesDir+f.Name, data) })
	}
	return nil
}
