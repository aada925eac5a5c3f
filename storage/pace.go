package storage

import "time"

// paced, as a number of workers, is one that gives way to users.
const paced = 0

// pacer has background work rest for as long as it has worked, whenever statements ran meanwhile. A nil pacer never rests.
type pacer struct {
	folder *dataFolder
	since  time.Time
	joins  uint64
	// busy is true once it has rested.
	busy bool
}

func (d *dataFolder) newPacer() *pacer {
	return &pacer{folder: d, since: time.Now(), joins: d.joins.Load()}
}

func (p *pacer) rest() {
	const shortest, longest = 500 * time.Microsecond, 50 * time.Millisecond
	if p == nil || time.Since(p.since) < shortest {
		return
	}
	if joins := p.folder.joins.Load(); joins != p.joins {
		p.joins, p.busy = joins, true
		time.Sleep(min(time.Since(p.since), longest))
	}
	p.since = time.Now()
}

// warm decodes a file that is about to replace one in use, so that users' statements do not have to.
func (p *pacer) warm(f *file) error {
	if p == nil || !p.busy || f.Ends.First != 0 {
		return nil
	}
	for name, leaf := range f.leaves {
		if _, isTwin := f.Twins[name]; isTwin {
			continue
		}
		for block := range blockCount(f, f.Rows) {
			if _, err := f.leafBlock(leaf, block); err != nil {
				return err
			}
			p.rest()
		}
	}
	return nil
}
