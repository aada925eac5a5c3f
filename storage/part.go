package storage

import (
	"slices"
	"sort"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
)

// partInfo is what the log keeps about a part.
type partInfo struct {
	// File is 0 for fresh rows, which have Columns instead.
	File    uint64   `json:"file,omitempty"`
	Columns []Column `json:"columns,omitempty"`
	Layout  uint32   `json:"layout"`
	// Added is when the part's rows began, unless their own start is later.
	// Rows deleted at this very time were never part of the table.
	Added Time `json:"added,omitempty"`
	// History parts hold only ended rows, and take the end times from their file.
	History bool `json:"history,omitempty"`
	// Borrowed parts use a file that another part wrote.
	Borrowed bool `json:"borrowed,omitempty"`
}

// part is a table's use of some rows, with the deletions it has made among them.
type part struct {
	id uint64
	partInfo
	rows source
	// enforced is the keys of the schema that a table's fresh rows were committed under, if known.
	enforced []*keySpec
	// moved says where the rows went once the part was replaced. Guarded by Table.mu.
	moved *forwarding

	mu   sync.RWMutex
	dead roaring.Bitmap
	// log is in time order, and its bitmaps never change.
	log []deletion
	// Each deletion is also in one of these, so that one row's end is found quickly.
	smallEnds map[uint32]Time
	large     []deletion
	// ends spans the rows' end times, leaving out rows that were never part of the table.
	ends Period
}

// deletion holds a bitmap or, since most commits delete one row, just a position.
type deletion struct {
	at   Time
	many *roaring.Bitmap
	one  uint32
}

// rows must not be changed.
func (d deletion) rows() *roaring.Bitmap {
	if d.many == nil {
		return roaring.BitmapOf(d.one)
	}
	return d.many
}

func (d deletion) count() int64 {
	if d.many == nil {
		return 1
	}
	return int64(d.many.GetCardinality())
}

const smallDeletion = 64

func newFilePart(id uint64, info partInfo, f *file) *part {
	info.File = f.ID
	p := &part{id: id, partInfo: info, rows: f}
	if info.History {
		p.ends = f.Ends
	}
	return p
}

// file returns nil for fresh rows.
func (p *part) file() *file {
	f, _ := p.rows.(*file)
	return f
}

// newestDecides reports whether, of the rows with one key, only the newest that had begun can be
// visible at a time. That holds in a table's fresh rows, except for a unique index that came later.
func (p *part) newestDecides(k *keySpec) bool {
	if p.isOwn() || p.file() != nil {
		return false
	}
	return !k.unique || k.name == primaryName || slices.ContainsFunc(p.enforced, func(e *keySpec) bool { return e.id == k.id })
}

// delete takes ownership of rows.
func (p *part) delete(at Time, rows *roaring.Bitmap) {
	p.mu.Lock()
	defer p.mu.Unlock()
	d := deletion{at: at, many: rows}
	if d.count() == 1 {
		d = deletion{at: at, one: rows.Minimum()}
	}
	if p.log = append(p.log, d); d.count() > smallDeletion {
		p.dead.Or(rows)
		p.large = append(p.large, d)
	} else {
		if p.smallEnds == nil {
			p.smallEnds = map[uint32]Time{}
		}
		for _, pos := range rows.ToArray() {
			p.dead.Add(pos)
			p.smallEnds[pos] = at
		}
	}
	if at > p.Added {
		if p.ends.First == 0 {
			p.ends.First = at
		}
		p.ends.Last = at
	}
}

func (p *part) deletions() []deletion {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.log
}

// endPeriod is zero if no row has ended.
func (p *part) endPeriod() Period {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.ends
}

// masked returns the rows that were never part of the table, or nil.
func (p *part) masked() *roaring.Bitmap {
	if log := p.deletions(); len(log) > 0 && log[0].at == p.Added {
		return log[0].rows()
	}
	return nil
}

// shownRows counts the rows, current or ended, that are not masked.
func (p *part) shownRows() int {
	if masked := p.masked(); masked != nil {
		return p.rows.len() - int(masked.GetCardinality())
	}
	return p.rows.len()
}

// liveRows counts current rows, taking in commits that are not yet durable, as isDead does.
func (p *part) liveRows() int {
	if p.History {
		return 0
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.rows.len() - int(p.dead.GetCardinality())
}

func (p *part) isDead(pos uint32) bool {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.History || p.dead.Contains(pos)
}

// end returns Forever for a current row.
func (p *part) end(pos uint32) (Time, error) {
	if p.History {
		end, err := readValue(p.rows, endColumn, pos)
		return Time(end.Int), err
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	if !p.dead.Contains(pos) {
		return Forever, nil
	}
	if at, ok := p.smallEnds[pos]; ok {
		return at, nil
	}
	i := len(p.large) - 1
	for !p.large[i].many.Contains(pos) {
		i--
	}
	return p.large[i].at, nil
}

// deletedBy returns a new bitmap of the rows deleted at or before t.
func (p *part) deletedBy(t Time) *roaring.Bitmap {
	p.mu.RLock()
	log := p.log
	n := sort.Search(len(log), func(i int) bool { return log[i].at > t })
	if n <= len(log)-n {
		p.mu.RUnlock()
		return union(log[:n])
	}
	dead := p.dead.Clone()
	p.mu.RUnlock()
	if n < len(log) {
		dead.AndNot(union(log[n:]))
	}
	return dead
}

func union(deletions []deletion) *roaring.Bitmap {
	all := roaring.New()
	for _, d := range deletions {
		if d.many == nil {
			all.Add(d.one)
		} else {
			all.Or(d.many)
		}
	}
	return all
}
