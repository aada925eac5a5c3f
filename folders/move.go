package folders

import (
	"slices"
	"sync"

	"github.com/ebbdb/ebb/storage"
)

// Move gives a file or a folder a new path.
func (r *Request) Move(from, to string, folder bool) error {
	var mine *move
	err := r.change(func() error {
		source, err := r.find(from, folder)
		if err != nil {
			return err
		}
		parent, name, err := r.findParent(to)
		if err != nil {
			return err
		}
		if err := r.checkMove(source, parent); err != nil {
			return err
		}
		if mine, err = r.tree.moves.begin(r.Tx, source, parent, mine); err != nil {
			return err
		}
		if err := r.requireFree(parent, name); err != nil {
			return err
		}
		if err := r.hold(source, storage.Exclusive, parent); err != nil {
			return err
		}
		if err := r.requireFit(source, parent, r.MaxMoveItems); err != nil {
			return err
		}
		moved := source.last().item
		moved.parent, moved.name = parent.last().id, name
		return r.write(items, source.last().row(), moved.row())
	})
	if err != nil {
		r.tree.moves.end(mine)
	} else {
		r.Tx.OnEnd(func() { r.tree.moves.end(mine) })
	}
	return err
}

func (r *Request) checkMove(source, parent place) error {
	if err := source.require(Admin, "move"); err != nil {
		return err
	}
	switch {
	case source.isRoot() && !source.inTeam():
		return refuse(ErrRule, "'%s' is a private root, and cannot move; move what is in it", source)
	case source.isRoot() && parent.last().id == teamsID:
		return nil
	case source.isRoot():
		return refuse(ErrRule, "'%s' is a team folder: it can be renamed, but stays in /Teams", source)
	}
	if err := r.requireRoomIn(parent); err != nil {
		return err
	}
	if parent.has(source.last().id) {
		return refuse(ErrRule, "'%s' cannot move into itself", source)
	}
	if !parent.has(source[rootLevel].id) {
		if err := source.requireOfTeam("move things out of it"); err != nil {
			return err
		}
	}
	return r.makeRoot(parent)
}

// requireFit checks that a folder, put into parent, nests no deeper than allowed, and that it holds at most a number of items.
func (r *Request) requireFit(p, parent place, most int) error {
	if p.last().kind != Folder {
		return nil
	}
	depth, count := append(slices.Clip(parent), p.last()).depth(), 0
	for level := []item{p.last().item}; len(level) > 0; depth++ {
		if err := r.requireDepth(depth); err != nil {
			return err
		}
		var next []item
		for _, folder := range level {
			limit := NoLimit
			if most != NoLimit {
				limit = most - count + 1
			}
			children, err := r.children(folder.id, "", limit)
			if err != nil {
				return err
			}
			if count += len(children); most != NoLimit && count > most {
				return refuse(ErrRule, "'%s' holds more than %d items, and cannot move; move parts of it, or have an administrator raise @@global.folder_max_move_items", p, most)
			}
			next = append(next, slices.DeleteFunc(children, func(it item) bool { return it.kind != Folder })...)
		}
		level = next
	}
	return nil
}

// move is one whose transaction is still open.
type move struct {
	tx *storage.Tx
	// busy is the moved item and its destination.
	busy []place
}

// moves lets a request fail at once where it would have to wait for a move. The row locks, not these, keep the tree whole.
type moves struct {
	mu   sync.Mutex
	open []*move
}

// begin marks a move's two ends as busy, in place of what an earlier attempt marked.
func (m *moves) begin(tx *storage.Tx, source, destination place, earlier *move) (*move, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.conflict(tx, source, destination); err != nil {
		return earlier, err
	}
	mine := &move{tx, []place{source}}
	if !destination.isFixed() {
		mine.busy = append(mine.busy, destination)
	}
	m.remove(earlier)
	m.open = append(m.open, mine)
	return mine, nil
}

func (m *moves) end(done *move) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.remove(done)
}

func (m *moves) remove(done *move) {
	m.open = slices.DeleteFunc(m.open, func(other *move) bool { return other == done })
}

func (m *moves) checkDrop(tx *storage.Tx, p place) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.conflict(tx, p, nil)
}

// conflict needs mu. Its message names only the caller's own paths.
func (m *moves) conflict(tx *storage.Tx, leaving, destination place) error {
	for _, other := range m.open {
		for _, busy := range other.busy {
			switch {
			case other.tx == tx:
			case leaving.has(busy.last().id), busy.has(leaving.last().id):
				return errBusy(leaving)
			case destination.has(busy.last().id):
				return errBusy(destination)
			}
		}
	}
	return nil
}

func errBusy(p place) error {
	return refuse(ErrBusy, "'%s' is busy with a move in another transaction; try again when that has ended", p)
}
