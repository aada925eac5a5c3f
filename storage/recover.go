package storage

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2"
)

// load rebuilds memory from the log. It reads no Parquet file.
func (s *Store) load() (err error) {
	if s.lock, err = s.claimFolder(); err != nil {
		return err
	}
	if s.format, err = readFormat(s.data.local); err != nil {
		return err
	}
	setUp := s.format.Version != 0
	if s.options.Inspect && s.format.SimulatedClock {
		s.clock.wall = nil
	}
	if setUp {
		if err := s.format.admit(s.options.Dir, s.Simulated()); err != nil {
			return err
		}
	}
	// FORMAT is written after the log's first entry, and data files after that.
	_, noData := s.options.FS.Stat(s.data.local.Locate(dataDir))
	r := recovery{store: s, files: s.data.files}
	if err := r.open(setUp || noData == nil); errors.As(err, new(*DamageError)) {
		return fmt.Errorf("%w; restore a backup", err)
	} else if err != nil {
		return err
	}
	if r.floor == 0 {
		s.lastID.Store(uint64(lastSystemTable))
		if r.floor = TimeOf(s.options.SimulatedStart); !s.Simulated() {
			r.floor = TimeOf(s.clock.wall())
		}
	}
	s.clock.start(r.floor)
	if s.Restored() {
		s.HoldClock(r.floor)
	}
	if s.commits, err = s.SystemTable(commitsTable, commitsSchema); err != nil {
		return err
	}
	if !setUp {
		s.format = format{Version: formatVersion, SimulatedClock: s.Simulated(), Origin: rand.Text()}
		if err := writeJSON(s.data.local, formatName, s.format); err != nil {
			return err
		}
	}
	if err := s.data.openTier(s.options); err != nil || s.options.Inspect {
		return err
	}
	return s.data.sweep()
}

type recovery struct {
	store *Store
	floor Time
	files map[uint64]*file

	// The table and part that the entries being read belong to.
	table *Table
	state *tableState
	part  *part
}

func (r *recovery) open(mustExist bool) error {
	s := r.store
	if mustExist {
		if err := cmp.Or(s.checkMarkers(), s.checkWitness()); err != nil {
			return err
		}
	}
	if err := s.openLog(); err != nil {
		return err
	}
	err := r.read()
	if err == nil && mustExist && (r.floor == 0 || s.tables[commitsTable] == nil) {
		err = errNoLog
	}
	if err != nil && !errors.As(err, new(*DamageError)) {
		return &DamageError{Path: s.logDir(), Err: err}
	}
	return err
}

func (r *recovery) read() (err error) {
	defer catchPanic(&err)
	s := r.store
	err = s.scanLog(numbers(clockSpace), func(_ []uint64, value []byte) error {
		n := parseNumbers(value)
		r.floor = Time(n[0])
		s.lastID.Store(n[1])
		s.lastRowID.Store(int64(n[2]))
		return nil
	})
	err = errors.Join(err, s.scanLog(numbers(fileSpace), func(_ []uint64, value []byte) error {
		var info fileInfo
		err := json.Unmarshal(value, &info)
		r.files[info.ID] = s.data.newFile(info)
		return err
	}))
	err = errors.Join(err, s.scanLog(numbers(tableSpace), r.readTableEntry))
	for _, t := range s.tables {
		t.state.Store(t.state.Load().replace(nil, nil))
		if err == nil && len(t.state.Load().schemas) == 0 {
			err = fmt.Errorf("table %d has no schema", t.id)
		}
	}
	return err
}

func (r *recovery) readTableEntry(path []uint64, value []byte) error {
	if id := TableID(path[0]); r.table == nil || r.table.id != id {
		r.table = r.store.newTable(id)
		r.state = r.table.state.Load()
		r.store.tables[id] = r.table
	}
	switch path[1] {
	case countersEntry:
		r.table.setCounters(parseNumbers(value))
	case erasedEntry:
		r.state.erased = Time(parseNumbers(value)[0])
	case schemaEntry:
		schema := &Schema{}
		r.state.schemas = append(r.state.schemas, datedSchema{Time(path[2]), schema})
		return json.Unmarshal(value, schema)
	case partEntry:
		return r.readPartEntry(path[2], path[3:], value)
	case holdEntry:
		h := hold{file: r.files[path[2]]}
		if h.file == nil {
			return fmt.Errorf("table %d holds file %d, which has no description", r.table.id, path[2])
		}
		err := json.Unmarshal(value, &h)
		r.store.data.use(h.file, true)
		r.table.holds[path[2]] = h
		return err
	}
	return nil
}

func (r *recovery) readPartEntry(id uint64, path []uint64, value []byte) error {
	if path[0] == infoEntry {
		return r.openPart(id, value)
	}
	if r.part == nil || r.part.id != id {
		return fmt.Errorf("part %d of table %d has no description", id, r.table.id)
	}
	at := Time(path[1])
	if fresh, ok := r.part.rows.(*memtable); ok && path[0] == rowsEntry {
		return r.store.addFresh(fresh, value, at)
	}
	rows := roaring.New()
	if err := rows.UnmarshalBinary(value); err != nil {
		return err
	}
	r.part.delete(at, rows)
	return nil
}

func (r *recovery) openPart(id uint64, value []byte) error {
	var info partInfo
	if err := json.Unmarshal(value, &info); err != nil {
		return err
	}
	switch f := r.files[info.File]; {
	case info.File == 0:
		r.part = &part{id: id, partInfo: info, rows: newMemtable(newColumnSet(info.Columns))}
	case f == nil:
		return fmt.Errorf("part %d of table %d uses file %d, which has no description", id, r.table.id, info.File)
	default:
		r.part = newFilePart(id, info, f)
		r.store.data.use(f, info.Borrowed)
	}
	r.state.live = append(r.state.live, r.part)
	return nil
}
