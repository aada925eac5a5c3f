package storage

import (
	"github.com/cockroachdb/pebble/v2"
)

// removingCleaner deletes the log's obsolete files and stops Pebble from recycling them, which
// would keep deleted rows on disk. Pebble asks for an unexported method of ArchiveCleaner to decide
// that, so it is embedded one level down, where DeleteCleaner's Clean and String win over its own.
type removingCleaner struct {
	pebble.DeleteCleaner
	noRecycling
}

type noRecycling struct{ pebble.ArchiveCleaner }
