package storage

import (
	"cmp"
	"slices"
	"time"
)

// limits are the sizes that follow from the memory budget.
type limits struct {
	cache int64
	// A table's fresh rows are sealed at these sizes, or when all tables' reach allFreshBytes.
	freshRows                 int
	freshBytes, allFreshBytes int64
	// loggedBytes is the most that a commit puts in the log. A larger one writes files.
	loggedBytes int64
	// A file is built in memory, so these bound it.
	fileRows  int
	fileBytes int64
	// clusterRows is the fewest rows that clustering gives a file of their own.
	clusterRows    int
	commitPatience time.Duration
}

func limitsFor(memory int64) limits {
	return limits{
		cache:          memory * 3 / 8,
		freshRows:      1 << 17,
		freshBytes:     min(16<<20, memory/32),
		allFreshBytes:  memory / 16,
		loggedBytes:    min(2<<20, memory/64),
		fileRows:       1 << 20,
		clusterRows:    1 << 17,
		commitPatience: defaultCommitPatience,
		fileBytes:      min(192<<20, memory/16),
	}
}

const (
	maxFreshAge = 10 * time.Minute
	// mergeWidth is the fewest files worth merging.
	mergeWidth = 4
	// Files below smallFile count as that size, so that they merge with each other early.
	smallFile = 64 << 10
	// maxDeletions, or a sixth of a large part's rows, bounds the memory that its deletions take and the time to add them up.
	maxDeletions = 1 << 15
)

// freshIsFull needs Store.commitMu.
func (t *Table) freshIsFull() bool {
	limits := &t.store.limits
	return t.fresh != nil && (t.fresh.rows.len() >= limits.freshRows || t.fresh.rows.rawSize() >= limits.freshBytes)
}

// wasteful reports whether a file's dead rows cost readers of the present enough to move them out.
// A file with no live row costs them nothing.
func (p *part) wasteful() bool {
	if p.file() == nil {
		return false
	}
	live := p.liveRows()
	return live > 0 && 3*live < 2*p.shownRows() || len(p.deletions()) >= max(maxDeletions, p.rows.len()/6)
}

// nextCompaction decides which files to rewrite next, and returns nil if none need it.
func (t *Table) nextCompaction(mergeWidth int, rewrite func(*part) bool) []*part {
	state := t.state.Load()
	if state.destroyed {
		return nil
	}
	limits, keys := &t.store.limits, t.shapeOf(state.schemaAt(Forever)).keys
	maxRows := limits.fileRows
	if slices.ContainsFunc(state.schemas, func(d datedSchema) bool { return len(d.schema.Cluster) > 0 }) {
		maxRows = min(maxRows, 2*limits.clusterRows-1) // more would be split again
	}
	type kind struct {
		layout uint32
		bucket Time
	}
	alike := map[kind][]*part{}
	for _, p := range state.parts() {
		f, ends := p.file(), p.endPeriod()
		if f == nil {
			continue
		}
		isLive := p.liveRows() > 0
		if rewrite(p) || isLive && slices.ContainsFunc(keys, func(k *keySpec) bool { return !f.hasIndex(k) }) {
			return []*part{p}
		}
		switch bucket := historyBucket(ends.Last); {
		case p.Borrowed: // merging would copy what is shared
		case isLive:
			alike[kind{p.Layout, Forever}] = append(alike[kind{p.Layout, Forever}], p)
		case bucket == historyBucket(ends.First):
			alike[kind{p.Layout, bucket}] = append(alike[kind{p.Layout, bucket}], p)
		}
	}
	for _, parts := range alike {
		if merge := limits.worthMerging(parts, maxRows); len(merge) >= mergeWidth {
			return merge
		}
	}
	return nil
}

// worthMerging picks the smallest files that fit in one. It takes none that outweighs the rest
// together, so a row's file at least doubles each time that the row is rewritten.
func (l *limits) worthMerging(parts []*part, maxRows int) []*part {
	weight := func(p *part) int64 { return max(p.rows.rawSize(), smallFile) }
	slices.SortStableFunc(parts, func(a, b *part) int { return cmp.Compare(weight(a), weight(b)) })
	var total int64
	var best int
	for i, p := range parts[:l.fitting(parts, maxRows)] {
		if weight(p) <= total {
			best = i + 1
		}
		total += weight(p)
	}
	return parts[:best]
}

// fitting returns how many of the first parts fit in one file.
func (l *limits) fitting(parts []*part, maxRows int) int {
	var bytes int64
	var rows int
	for i, p := range parts {
		if bytes, rows = bytes+p.rows.rawSize(), rows+p.rows.len(); bytes > l.fileBytes || rows > maxRows {
			return i
		}
	}
	return len(parts)
}

// Seal writes the table's fresh rows to Parquet, and drops them from the log.
func (t *Table) Seal() error {
	t.reorganizing.Lock()
	defer t.reorganizing.Unlock()
	return t.seal(true)
}

// seal needs Table.reorganizing. It leaves the part that commits add to, unless it is full or all is set.
func (t *Table) seal(all bool) error {
	t.store.commitMu.Lock()
	if all || t.freshIsFull() {
		t.fresh = nil
	}
	newest := t.store.lastID.Load()
	if t.fresh != nil {
		newest = t.fresh.id - 1
	}
	t.store.commitMu.Unlock()
	for {
		var parts []*part
		for _, p := range t.state.Load().live {
			if p.file() == nil && p.id <= newest && (parts == nil || p.Layout == parts[0].Layout) {
				parts = append(parts, p)
			}
		}
		if parts == nil {
			return nil
		}
		if err := t.reorganize(parts); err != nil {
			return err
		}
	}
}

// Compact seals the table, moves every ended row out to history files, clusters, and merges small files.
func (t *Table) Compact() (work Work, err error) {
	t.reorganizing.Lock()
	defer t.reorganizing.Unlock()
	if err := t.seal(true); err != nil {
		return work, err
	}
	if err := t.recluster(&work); err != nil {
		return work, err
	}
	// Parts made from here on are left, or steady writes would keep this going.
	newest := t.store.lastID.Load()
	for {
		parts := t.nextCompaction(2, func(p *part) bool { return p.id <= newest && len(p.deletions()) > 0 })
		if parts == nil {
			return work, nil
		}
		if err := (&reorganization{table: t, inputs: parts}).run(&work); err != nil {
			return work, err
		}
	}
}

// tidy does one piece of the work that is due, and reports whether there may be more.
func (t *Table) tidy() (more bool, err error) {
	t.reorganizing.Lock()
	defer t.reorganizing.Unlock()
	if err := t.seal(false); err != nil {
		return false, err
	}
	parts := t.nextCompaction(mergeWidth, (*part).wasteful)
	if parts == nil {
		return false, nil
	}
	return true, t.reorganize(parts)
}
