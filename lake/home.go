package lake

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/ebbdb/ebb/objects"
	"github.com/ebbdb/ebb/storage"
)

// home is the folder of one table's published files. Paths are relative to it.
type home struct {
	objects objects.Store
	// prefix ends with a slash.
	prefix string
}

func homeOf(store *storage.Store, t *storage.Table) home {
	return home{store.Objects(), t.Home() + "/"}
}

func (h home) location() string { return h.objects.URL(strings.TrimSuffix(h.prefix, "/")) }

func (h home) url(path string) string { return h.objects.URL(h.prefix + path) }

func (h home) read(ctx context.Context, path string) ([]byte, error) {
	return objects.Read(ctx, h.objects, h.prefix+path)
}

func (h home) write(ctx context.Context, path string, data []byte) error {
	return objects.Write(ctx, h.objects, h.prefix+path, data)
}

func (h home) writeJSON(ctx context.Context, path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return h.write(ctx, path, data)
}

// list returns every path, sorted.
func (h home) list(ctx context.Context) ([]string, error) {
	found, err := h.objects.List(ctx, h.prefix)
	paths := make([]string, len(found))
	for i, object := range found {
		paths[i] = strings.TrimPrefix(object.Name, h.prefix)
	}
	return paths, err
}

func (h home) remove(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = h.prefix + path
	}
	return h.objects.Remove(ctx, names...)
}
