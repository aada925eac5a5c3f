package storage

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

var errNoLog = errors.New("the commit log is empty or missing")

func (s *Store) logDir() string { return s.data.local.Locate(logDirName) }

// checkMarkers comes before Pebble opens a log that must exist. Without them it would start a new one.
func (s *Store) checkMarkers() error {
	names, _ := s.options.FS.List(s.logDir())
	if len(names) == 0 {
		return &DamageError{Path: s.logDir(), Err: errNoLog}
	}
	for _, marker := range []string{"marker.manifest.", "marker.format-version."} {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, marker) }) {
			return &DamageError{Path: s.data.local.Locate(logDirName + "/" + marker + "*"), Err: errMissing}
		}
	}
	return nil
}

// openLog gives up at the first write that fails, as Pebble would try for ever.
func (s *Store) openLog() (err error) {
	if !s.options.Inspect {
		if s.witness.file, err = s.options.FS.OpenReadWrite(s.data.local.Locate(witnessName), vfs.WriteCategoryUnspecified); err != nil {
			return err
		}
	}
	var log *pebble.DB
	opened := make(chan error, 1)
	go func() {
		var err error
		defer func() { opened <- err }()
		defer catchPanic(&err)
		log, err = pebble.Open(s.logDir(), s.logOptions())
	}()
	select {
	case err := <-opened:
		s.log = log
		if err = s.logDamage(err); err != nil && !errors.As(err, new(*DamageError)) {
			return fmt.Errorf("open the commit log in %s: %w; if a file there is damaged or missing, restore a backup", s.logDir(), err)
		}
		return err
	case cause := <-s.outage.first:
		s.outage.abandon()
		return fmt.Errorf("%w, so the folder cannot be opened: %w", ErrDisk, cause)
	}
}

func (s *Store) logOptions() *pebble.Options {
	options := &pebble.Options{
		FS:       logFS{s.options.FS, &s.outage, &s.witness},
		ReadOnly: s.options.Inspect,
		// The read fails too, and its error is reported.
		EventListener:      &pebble.EventListener{DataCorruption: func(pebble.DataCorruptionInfo) {}},
		FormatMajorVersion: pebble.FormatTableFormatV6,
		MemTableSize:       16 << 20,
		CacheSize:          1 << 20, // the log is read only at start
		Cleaner:            removingCleaner{},
		Logger:             pebbleLogger{s.options.Log},
	}
	if s.options.Uncompressed {
		options.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionNone })
	}
	return options
}

// logDamage names the damaged file, if that is what Pebble's error is about.
func (s *Store) logDamage(err error) error {
	if info := pebble.ExtractDataCorruptionInfo(err); info != nil {
		return &DamageError{Path: info.Path, Err: info.Details}
	}
	return err
}

type pebbleLogger struct{ log *slog.Logger }

func (l pebbleLogger) Infof(string, ...any) {}

func (l pebbleLogger) Errorf(format string, args ...any) {
	l.log.Error("commit log", "error", fmt.Sprintf(format, args...))
}

// Fatalf must not return. submit turns the panic into an error.
func (l pebbleLogger) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
