package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/dustin/go-humanize"

	"github.com/ebbdb/ebb/objects"
	"github.com/ebbdb/ebb/server"
	"github.com/ebbdb/ebb/storage"
)

// folderFlags say how to open the data folder.
type folderFlags struct {
	DataDir        string    `default:"./ebb-data" help:"The data folder, made on the first start."`
	Project        string    `default:"main" help:"The catalog's name: PROJECT.db.t means db.t."`
	Compression    string    `default:"zstd" enum:"zstd,none" help:"zstd, or none to leave every file searchable."`
	SimulatedClock time.Time `help:"Run on a simulated clock that starts at this time, such as 2030-01-01T00:00:00Z." placeholder:"TIME"`
	Memory         byteSize  `default:"4GiB" help:"The memory budget, for caches, fresh rows and queries." placeholder:"SIZE"`
	ObjectStore    string    `help:"Keep data files in an S3 bucket. The folder remembers it." placeholder:"s3://BUCKET/PREFIX"`
	ObjectCache    byteSize  `default:"10GiB" help:"How much of the object store's files to keep on the local disk too." placeholder:"SIZE"`
	TakeOver       bool      `env:"-" help:"Take the object store from another copy of this data folder, or after moving it."`
	FileDir        string    `help:"The one folder that LOAD DATA, LOAD_FILE and INTO OUTFILE may use; none if absent." placeholder:"DIR"`
}

type byteSize int64

func (b *byteSize) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBigBytes(string(text))
	if err != nil || !n.IsInt64() {
		return fmt.Errorf("%q is no size, such as 512MiB or 4GiB", text)
	}
	*b = byteSize(n.Int64())
	return nil
}

func (f *folderFlags) path(name string) string { return filepath.Join(f.DataDir, name) }

func (f *folderFlags) storage() storage.Options {
	return storage.Options{
		Dir: f.DataDir, SimulatedStart: f.SimulatedClock, Uncompressed: f.Compression == "none", Memory: int64(f.Memory),
		ObjectStore: f.ObjectStore, ObjectCache: max(int64(f.ObjectCache), 1), TakeOver: f.TakeOver,
	}
}

// open opens the folder. At the first start it writes root's password to client.cnf before the account exists,
// so that a crash between the two cannot lock the owner out.
func (f *folderFlags) open(level slog.Level) (*server.Server, error) {
	// The budget bounds the heap, so below it the collector need not run often.
	debug.SetMemoryLimit(int64(f.Memory))
	debug.SetGCPercent(400)
	return server.Open(server.Config{
		Storage: f.storage(),
		Project: f.Project,
		FileDir: f.FileDir,
		Log:     slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})),
		RootPassword: func() (string, error) {
			password := cmp.Or(os.Getenv("EBB_ROOT_PASSWORD"), rand.Text())
			return password, clientFile{user: "root", password: password}.write(f.path(clientFileName))
		},
	})
}

// writeSecret replaces a file, whole or not at all, with one that only its owner can read.
func writeSecret(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return objects.SyncDir(vfs.Default, filepath.Dir(path))
}
