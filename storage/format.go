package storage

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// formatVersion rises with each change that an older build could not read.
const formatVersion = 1

// format is the content of a folder's FORMAT file.
type format struct {
	Version        int  `json:"version"`
	SimulatedClock bool `json:"simulatedClock"`
}

// claimFolder makes the folder if need be and locks it against a second server.
func claimFolder(files vfs.FS, dir string) (io.Closer, error) {
	if err := files.MkdirAll(files.PathJoin(dir, "data"), 0o700); err != nil {
		return nil, err
	}
	lock, err := files.Lock(files.PathJoin(dir, "LOCK"))
	if err != nil {
		return nil, fmt.Errorf("the data folder %s is %w: %w", dir, ErrInUse, err)
	}
	return lock, nil
}

// checkFormat returns false for a folder that was never set up.
func checkFormat(files vfs.FS, dir string, want format) (found bool, err error) {
	path := files.PathJoin(dir, "FORMAT")
	file, err := files.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var got format
	if err := errors.Join(json.NewDecoder(file).Decode(&got), file.Close()); err != nil {
		return false, &DamageError{Path: path, Err: err}
	}
	switch {
	case got.Version < 1:
		return false, &DamageError{Path: path, Err: errors.New("it names no version")}
	case got.Version > want.Version:
		return false, fmt.Errorf("the data folder %s has format %d, and this build reads up to %d: use a newer build", dir, got.Version, want.Version)
	case got.SimulatedClock && !want.SimulatedClock:
		return false, fmt.Errorf("the data folder %s runs on a simulated clock: start it with --simulated-clock", dir)
	case !got.SimulatedClock && want.SimulatedClock:
		return false, fmt.Errorf("the data folder %s runs on the real clock: start it without --simulated-clock", dir)
	}
	return true, nil
}

func writeFormat(files vfs.FS, dir string, content format) error {
	path := files.PathJoin(dir, "FORMAT")
	file, err := files.Create(path+".new", vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(content), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := files.Rename(path+".new", path); err != nil {
		return err
	}
	return errors.Join(syncDir(files, dir), syncDir(files, files.PathDir(dir)))
}
