package storage

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/ebbdb/ebb/objects"
)

// formatVersion rises with each change that an older build could not read.
const formatVersion = 1

const (
	formatName = "FORMAT"
	lockName   = "LOCK"
)

// format is the content of a folder's FORMAT file.
type format struct {
	Version        int  `json:"version"`
	SimulatedClock bool `json:"simulatedClock"`
	// Origin tells one server's backups from another's.
	Origin  string       `json:"origin,omitempty"`
	Restore restoreState `json:"restore,omitempty"`
}

type restoreState string

const (
	restoring restoreState = "unfinished"
	// restored lasts until what has fallen due since the backup is erased.
	restored restoreState = "finished"
)

// Places returns the URLs that a data folder keeps its files under, and fails where Open would make a new one.
func Places(options Options) ([]string, error) {
	files := cmp.Or(options.FS, vfs.Default)
	local, err := objects.NewFolder(files, options.Dir)
	if err != nil {
		return nil, err
	}
	if _, err := files.Stat(local.Locate(formatName)); err != nil {
		return nil, fmt.Errorf("%s is no data folder: %w", options.Dir, err)
	}
	var c claim
	if err := readJSON(local, claimName, &c); err != nil || c.Location == "" {
		return []string{local.URL("")}, err
	}
	return []string{local.URL(""), c.Location + "/" + dataDir, c.Location + "/" + lakeDir}, nil
}

// claimFolder makes the folder if need be and locks it against a second server.
func (s *Store) claimFolder() (io.Closer, error) {
	files, dir := s.options.FS, s.options.Dir
	if s.options.Inspect {
		if _, err := Places(s.options); err != nil {
			return nil, err
		}
	} else if err := objects.MakeDir(files, dir); err != nil {
		return nil, err
	}
	lock, err := files.Lock(s.data.local.Locate(lockName))
	if _, unopened := errors.AsType[*fs.PathError](err); err != nil && !unopened {
		return nil, fmt.Errorf("the data folder %s is %w: %w", dir, ErrInUse, err)
	}
	return lock, err
}

// readFormat returns version 0 for a folder that was never set up.
func readFormat(folder *objects.Folder) (format, error) {
	data, err := objects.Read(context.Background(), folder, formatName)
	if errors.Is(err, fs.ErrNotExist) {
		return format{}, nil
	} else if err != nil {
		return format{}, err
	}
	return parseFormat(data, folder.Locate(formatName))
}

func parseFormat(data []byte, path string) (got format, _ error) {
	// A newer format may have fields that this build does not know.
	switch err := decodeJSON(data, &got); {
	case got.Version > formatVersion:
		return got, fmt.Errorf("%s says format %d, and this build reads up to %d: use a newer build", path, got.Version, formatVersion)
	case err != nil:
		return got, &DamageError{Path: path, Err: err}
	case got.Version < 1:
		return got, &DamageError{Path: path, Err: errors.New("it names no version")}
	}
	return got, nil
}

// admit says why a folder of this format cannot be served.
func (f format) admit(dir string, simulated bool) error {
	switch {
	case f.Restore == restoring:
		return fmt.Errorf("the restore into %s did not finish: run it again", dir)
	case f.SimulatedClock && !simulated:
		return fmt.Errorf("the data folder %s runs on a simulated clock: start it with --simulated-clock", dir)
	case !f.SimulatedClock && simulated:
		return fmt.Errorf("the data folder %s runs on the real clock: start it without --simulated-clock", dir)
	}
	return nil
}

// decodeJSON refuses unknown fields, which is how a flipped bit in a name shows.
func decodeJSON[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// readJSON leaves into as it is if there is no such file.
func readJSON[T any](folder *objects.Folder, name string, into *T) error {
	data, err := objects.Read(context.Background(), folder, name)
	if err == nil {
		err = decodeJSON(data, into)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return &DamageError{Path: folder.Locate(name), Err: err}
	}
	return nil
}

func writeJSON[T any](folder *objects.Folder, name string, content T) error {
	data, err := json.Marshal(content)
	if err != nil {
		return err
	}
	return objects.Write(context.Background(), folder, name, append(data, '\n'))
}
