package vector

// extreme is MIN or MAX. Of values that compare equal it keeps the first.
type extreme struct {
	comparer
	sign int
	// best holds the winners so far, and others that they have beaten.
	best column
	rows []int32 // by group: its winner's row in best, plus one
}

func (e *extreme) size() int64 { return e.best.size() + int64(4*cap(e.rows)) }

func (e *extreme) add(b *batch, groups []int32, n int, arg *column) error {
	e.offer(b.worker.arena, groups, n, arg)
	return e.err
}

func (e *extreme) offer(a *arena, groups []int32, n int, arg *column) {
	e.rows = extend(e.rows, n)
	if arg.Ints != nil && e.best.boxed == nil {
		room := grow(e.best.Ints, len(groups))
		room = room[:cap(room)]
		var used int
		if e.class == float {
			used = offerNumbers(e, floatsOf(room), groups, arg.Floats(), arg.Nulls)
		} else {
			used = offerNumbers(e, room, groups, arg.Ints, arg.Nulls)
		}
		e.best.Ints = room[:used]
		return
	}
	mark := a.mark()
	for i, group := range groups {
		if !arg.isNull(i) && (e.rows[group] == 0 || e.compare(arg, i, &e.best, int(e.rows[group]-1))*e.sign > 0) {
			e.best.append(e.form, a.gather(arg, everyRow[i:i+1], false))
			e.rows[group] = int32(e.best.len())
			a.release(mark)
		}
	}
	if e.best.len() > 2*n+batchRows {
		e.dropLosers(a)
	}
}

// offerNumbers returns how much of best is then in use.
func offerNumbers[T int64 | float64](e *extreme, best []T, groups []int32, values []T, nulls []bool) int {
	rows, most, used := e.rows, e.sign > 0, len(e.best.Ints)
	for i, v := range values {
		switch row := rows[groups[i]]; {
		case nulls != nil && nulls[i]:
		case row == 0:
			best[used] = v
			used++
			rows[groups[i]] = int32(used)
		case most:
			best[row-1] = max(best[row-1], v)
		default:
			best[row-1] = min(best[row-1], v)
		}
	}
	return used
}

// winners calls visit with the winners of some groups at a time. Groups that have none are left out.
func (e *extreme) winners(a *arena, visit func(groups []int32, values *column)) {
	for from := 0; from < len(e.rows); from += batchRows {
		mark := a.mark()
		groups, rows := a.rows.get(0), a.rows.get(0)
		for i, row := range e.rows[from:min(from+batchRows, len(e.rows))] {
			if row > 0 {
				groups, rows = append(groups, int32(from+i)), append(rows, row-1)
			}
		}
		if len(groups) > 0 {
			visit(groups, a.gather(&e.best, rows, false))
		}
		a.release(mark)
	}
}

func (e *extreme) dropLosers(a *arena) {
	var best column
	e.winners(a, func(groups []int32, values *column) {
		for i, group := range groups {
			e.rows[group] = int32(best.len() + i + 1)
		}
		best.append(e.form, values)
	})
	e.best = best
}

func (e *extreme) merge(r *run, other accumulator, targets []int32, n int) error {
	w := r.newWorker()
	defer w.close()
	other.(*extreme).winners(w.arena, func(groups []int32, values *column) {
		e.offer(w.arena, w.compose(targets, groups), n, values)
	})
	return e.err
}

func (e *extreme) result(r *run, f *form, n int) (*column, error) {
	w := r.newWorker()
	defer w.close()
	e.best.appendBoxed(r.ctx, f, nil)
	e.rows = extend(e.rows, n)
	for group, row := range e.rows {
		if row == 0 {
			e.rows[group] = int32(e.best.len())
		}
	}
	e.dropLosers(w.arena)
	return &e.best, nil
}
