package storage

import (
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// removingCleaner deletes the log's obsolete files and stops Pebble from recycling them, which
// would keep deleted rows on disk. Pebble asks for an unexported method of ArchiveCleaner to decide
// that, so it is embedded one level down, where DeleteCleaner's Clean and String win over its own.
type removingCleaner struct {
	pebble.DeleteCleaner
	noRecycling
}

type noRecycling struct{ pebble.ArchiveCleaner }

// logFS is the filesystem as Pebble sees it.
type logFS struct{ vfs.FS }

// Create syncs the folder before a marker. Pebble syncs it only afterwards, so a power cut could
// keep a marker and lose the new manifest that it names.
func (l logFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if strings.HasPrefix(l.PathBase(name), "marker.") {
		if err := syncDir(l.FS, l.PathDir(name)); err != nil {
			return nil, err
		}
	}
	return l.FS.Create(name, category)
}
