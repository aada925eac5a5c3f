// Package backup copies a running server to a folder or a bucket, and rebuilds one from there.
//
// Start with Take in take.go, which reads what the server's Stream (stream.go) sends. A location holds any number
// of one server's backups, and they share their data files; docs/disk-format.md draws it.
package backup

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ebbdb/ebb/objects"
	"github.com/ebbdb/ebb/storage"
)

const (
	manifestsDir = "backups/"
	filesDir     = "files/"
	nameLayout   = "2006-01-02T15-04-05.000000Z"
	// A manifest's name holds its checksum, as does a log's.
	manifestSuffix = ".json"
	logSuffix      = ".log"
)

var fileName = regexp.MustCompile(`^[0-9a-f-]+-(\d+)\.(parquet|log)$`)

// sizeInName returns -1 for what is no name of a backup's file. That also keeps a listing from being taken for SQL, or a name for a path.
func sizeInName(name string) int64 {
	if parts := fileName.FindStringSubmatch(name); parts != nil {
		if size, err := strconv.ParseInt(parts[1], 10, 64); err == nil {
			return size
		}
	}
	return -1
}

// Manifest describes one backup. It is written last, so a backup that has one is whole.
type Manifest struct {
	// At is a time, on the server's clock, by which the backup has every commit.
	At     time.Time `json:"at"`
	Origin string    `json:"origin"`
	// Files ends with the log.
	Files []storage.CopiedFile `json:"files"`
}

// Name is how users choose the backup.
func (m Manifest) Name() string { return m.At.UTC().Format(nameLayout) }

// Size counts the files that it shares with others too.
func (m Manifest) Size() (bytes int64) {
	for _, f := range m.Files {
		bytes += f.Size
	}
	return bytes
}

func (m Manifest) log() storage.CopiedFile { return m.Files[len(m.Files)-1] }

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data))[:32] }

// Progress is told how many bytes are done, and of how many.
type Progress func(done, total int64)

// entry is a backup as a listing shows it.
type entry struct {
	object, digest string
	at             time.Time
}

// list returns the backups, oldest first.
func list(ctx context.Context, where objects.Store) (entries []entry, _ error) {
	found, err := where.List(ctx, manifestsDir)
	for _, o := range found {
		rest, isManifest := strings.CutSuffix(strings.TrimPrefix(o.Name, manifestsDir), manifestSuffix)
		name, sum, _ := strings.Cut(rest, "_")
		if at, err := time.Parse(nameLayout, name); err == nil && isManifest {
			entries = append(entries, entry{o.Name, sum, at})
		}
	}
	return entries, err
}

func (e entry) read(ctx context.Context, where objects.Store) (m Manifest, _ error) {
	data, err := readVerified(ctx, where, e.object, e.digest)
	if err != nil {
		return m, err
	}
	return m, json.Unmarshal(data, &m)
}

func readVerified(ctx context.Context, where objects.Store, name, want string) ([]byte, error) {
	data, err := objects.Read(ctx, where, name)
	if err == nil && digest(data) != want {
		err = &storage.DamageError{Path: where.Locate(name), Err: errors.New("wrong checksum")}
	}
	return data, err
}

func (m Manifest) write(ctx context.Context, where objects.Store) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	// A simulated clock may not have moved since the last backup.
	prefix := manifestsDir + m.Name() + "_"
	name := prefix + digest(data) + manifestSuffix
	same, err := where.List(ctx, prefix)
	if err == nil {
		err = objects.Write(ctx, where, name, data)
	}
	for _, o := range same {
		if err == nil && o.Name != name {
			err = where.Remove(ctx, o.Name)
		}
	}
	return err
}

// List returns the backups at a location, oldest first, and an error for each that cannot be read.
func List(ctx context.Context, where objects.Store) (manifests []Manifest, _ error) {
	entries, err := list(ctx, where)
	for _, e := range entries {
		if m, failure := e.read(ctx, where); failure == nil {
			manifests = append(manifests, m)
		} else {
			err = errors.Join(err, failure)
		}
	}
	return manifests, err
}
