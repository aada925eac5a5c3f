package storage

import "slices"

// writeFiles writes rows as one file or, if they are many and the shape is clustered, as several
// that each cover a narrow range of its cluster columns. It calls written with each file and its rows in order.
func (s *Store) writeFiles(rows selection, plan filePlan, written func(*file, []pick)) error {
	files, sh := 1, plan.shape
	if sh.cluster != nil && len(rows.rows) >= 2*s.limits.clusterRows {
		files = len(rows.rows) / s.limits.clusterRows
		_, order, err := rows.sortedKeys(sh.cluster)
		if err != nil {
			return err
		}
		rows.permute(order)
	}
	for some := range slices.Chunk(rows.rows, max((len(rows.rows)+files-1)/files, 1)) {
		f, err := s.data.write(s.NewID(), selection{rows.sources, some}, plan)
		if err != nil {
			return err
		}
		written(f, some)
	}
	return nil
}

// recluster rewrites the live files, as many together as fit in memory, so that their ranges overlap less.
func (t *Table) recluster(work *Work) error {
	state := t.state.Load()
	if state.destroyed || len(state.schemaAt(Forever).Cluster) == 0 {
		return nil
	}
	parts := slices.DeleteFunc(slices.Clone(state.live), func(p *part) bool { return p.file() == nil })
	for len(parts) > 0 {
		n := max(t.store.limits.fitting(parts, t.store.limits.fileRows), 1)
		if err := (&reorganization{table: t, inputs: parts[:n]}).run(work); err != nil {
			return err
		}
		parts = parts[n:]
	}
	return nil
}
