package objects

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// Folder keeps objects as files.
type Folder struct {
	fs       vfs.FS
	dir, url string
}

var _ Store = (*Folder)(nil)

// NewFolder makes nothing until the first Put.
func NewFolder(files vfs.FS, dir string) (*Folder, error) {
	absolute, err := filepath.Abs(dir)
	// Hadoop's readers take a location literally, so nothing in it is escaped.
	return &Folder{files, dir, "file:///" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}, err
}

// URL implements Store.
func (f *Folder) URL(name string) string { return strings.TrimSuffix(f.url+"/"+name, "/") }

// Locate implements Store, with the file's path.
func (f *Folder) Locate(name string) string { return f.fs.PathJoin(f.dir, name) }

// A Put writes under another name first. Readers of tables pass over names that start with a dot.
const partPrefix, partSuffix = ".", ".part"

// PartOf reports whether a file's base name is that of a Put which did not finish, and of what.
func PartOf(base string) (whole string, ok bool) {
	whole, starts := strings.CutPrefix(base, partPrefix)
	whole, ends := strings.CutSuffix(whole, partSuffix)
	return whole, starts && ends
}

// Put implements Store.
func (f *Folder) Put(_ context.Context, name string, body io.ReadSeeker) error {
	part := path.Join(path.Dir(name), partPrefix+path.Base(name)+partSuffix)
	err := f.create(part, func(to io.Writer) error {
		_, err := io.Copy(to, body)
		return err
	})
	if err == nil {
		err = f.fs.Rename(f.Locate(part), f.Locate(name))
	}
	if err != nil {
		return err
	}
	return SyncDir(f.fs, f.Locate(path.Dir(name)))
}

// Create makes a durable file in place, so a crash can leave a part of it. After an error it leaves nothing.
func (f *Folder) Create(name string, write func(io.Writer) error) error {
	if err := f.create(name, write); err != nil {
		return err
	}
	if err := SyncDir(f.fs, f.Locate(path.Dir(name))); err != nil {
		return errors.Join(err, f.Unlink(name))
	}
	return nil
}

func (f *Folder) create(name string, write func(io.Writer) error) error {
	if err := MakeDir(f.fs, f.Locate(path.Dir(name))); err != nil {
		return err
	}
	file, err := f.fs.Create(f.Locate(name), vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, f.Unlink(name))
	}
	return nil
}

// Open implements Store.
func (f *Folder) Open(_ context.Context, name string) (io.ReadCloser, error) {
	return f.fs.Open(f.Locate(name))
}

// List implements Store.
func (f *Folder) List(_ context.Context, prefix string) ([]Object, error) {
	found, err := f.walk(path.Dir(prefix), prefix, nil)
	slices.SortFunc(found, func(a, b Object) int { return strings.Compare(a.Name, b.Name) })
	return found, err
}

func (f *Folder) walk(dir, prefix string, found []Object) ([]Object, error) {
	names, err := f.fs.List(f.Locate(dir))
	for _, name := range names {
		if name = path.Join(dir, name); !strings.HasPrefix(name, prefix) {
			continue
		}
		info, err := f.fs.Stat(f.Locate(name))
		if err == nil && info.IsDir() {
			found, err = f.walk(name, prefix, found)
		} else if err == nil {
			found = append(found, Object{name, info.Size(), info.ModTime()})
		}
		if err = unlessAbsent(err); err != nil {
			return nil, err
		}
	}
	return found, unlessAbsent(err)
}

// Remove implements Store.
func (f *Folder) Remove(_ context.Context, names ...string) error {
	dirs := map[string]bool{}
	for _, name := range names {
		if err := f.Unlink(name); err != nil {
			return err
		}
		dirs[path.Dir(name)] = true
	}
	for dir := range dirs {
		if err := f.Sync(dir); err != nil {
			return err
		}
	}
	return nil
}

// Sync makes removals from one of its folders durable.
func (f *Folder) Sync(dir string) error { return unlessAbsent(SyncDir(f.fs, f.Locate(dir))) }

// Unlink is Remove without the Sync: a power cut may bring the file back.
func (f *Folder) Unlink(name string) error { return unlessAbsent(f.fs.Remove(f.Locate(name))) }

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// MakeDir makes a folder and its parents, durably, for their owner alone.
func MakeDir(files vfs.FS, dir string) error {
	parent := files.PathDir(dir)
	if _, err := files.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := MakeDir(files, parent); err != nil {
		return err
	}
	if err := files.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := SyncDir(files, parent); err != nil {
		// The next call would take it for durable.
		return errors.Join(err, files.Remove(dir))
	}
	return nil
}

// SyncDir makes the changes to a folder's entries durable.
func SyncDir(files vfs.FS, dir string) error {
	opened, err := files.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(opened.Sync(), opened.Close())
}
