// Package objects reads and writes whole named files, in a folder or under a prefix of an S3 bucket.
// Data files, published tables and backups all go through its one interface.
//
// Start with Store here; folder.go and bucket.go implement it.
package objects

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// Store holds objects. Their names are paths with slashes. It is safe for concurrent use, with one writer to a name.
type Store interface {
	// URL tells other programs where an object, or a prefix, is.
	URL(name string) string
	// Locate tells a person.
	Locate(name string) string
	// Put makes or replaces an object, whole or not at all, and returns when it is durable.
	Put(ctx context.Context, name string, body io.ReadSeeker) error
	// Open gives fs.ErrNotExist if there is no such object.
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	// List returns the objects whose names start with prefix, by name. After a crash, that may include a part of one.
	List(ctx context.Context, prefix string) ([]Object, error)
	// Remove deletes objects for good, with any earlier versions. An absent one is no error.
	Remove(ctx context.Context, names ...string) error
}

// Object is an entry of a listing.
type Object struct {
	Name     string
	Size     int64
	Modified time.Time
}

// hasScheme also fits a URL that lacks a slash, which must not become a local folder. One letter is a drive.
var hasScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9]+:`)

// Open takes s3://bucket/prefix, or the path of a folder.
func Open(ctx context.Context, location string) (Store, error) {
	if location == "" || hasScheme.MatchString(location) {
		return OpenBucket(ctx, location)
	}
	return NewFolder(vfs.Default, location)
}

// Read returns an object's content.
func Read(ctx context.Context, s Store, name string) ([]byte, error) {
	body, err := s.Open(ctx, name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(body)
	return data, errors.Join(err, body.Close())
}

// Write is Put for content in memory.
func Write(ctx context.Context, s Store, name string, data []byte) error {
	return s.Put(ctx, name, bytes.NewReader(data))
}
