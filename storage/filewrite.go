package storage

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"
)

const (
	// maxBlockBytes bounds what reading one row of a table with large values decodes.
	maxBlockBytes        = 2 << 20
	maxDictionaryEntries = 1 << 15
	maxDictionaryBytes   = 1 << 20
	bloomBitsPerKey      = 10
)

// fileWriter writes a selection as one file, column by column.
type fileWriter struct {
	folder *dataFolder
	rows   selection
	info   fileInfo
	// workers is how many columns are encoded at once.
	workers int
	pacer   *pacer
	twins   []Twin

	fields  parquet.Group
	options []parquet.WriterOption
	filters []parquet.BloomFilterColumn
	jobs    []func() error
	writer  *parquet.GenericWriter[any]
	leaves  map[string]int32
}

// filePlan is what new files hold, beside their rows.
type filePlan struct {
	table   *Table
	columns []Column
	shape   *shape
	// exposure is nil unless other engines will read the files.
	exposure *exposure
	workers  int
}

// write makes a durable file, and leaves rows.rows in the file's order.
func (d *dataFolder) write(id uint64, rows selection, plan filePlan) (*file, error) {
	w := &fileWriter{folder: d, rows: rows, workers: max(plan.workers, 1), fields: parquet.Group{}}
	if plan.workers == paced {
		w.pacer = d.newPacer()
	}
	w.info = fileInfo{ID: id, Rows: len(rows.rows), RawSize: rows.rawSize(), Shift: d.blockShift, Columns: plan.columns}
	for w.info.Shift > 0 && w.info.RawSize/int64(w.info.Rows)<<w.info.Shift > maxBlockBytes {
		w.info.Shift--
	}
	w.info.Starts = rows.period(func(p pick) Time { return p.start })
	if rows.rows[0].end != Forever {
		w.info.Ends = rows.period(func(p pick) Time { return p.end })
	}
	if plan.exposure != nil {
		w.info.Home, w.info.Twins, w.twins = plan.table.id, map[string]string{}, plan.exposure.Twins
	}
	if err := w.plan(plan.shape.keys); err != nil {
		return nil, err
	}
	f, err := d.create(&w.info, w.encode)
	if err != nil {
		return nil, err
	}
	if err := w.pacer.warm(f); err != nil {
		d.discard([]unusedFile{{file: f}})
		return nil, err
	}
	return f, nil
}

// plan sorts the rows, and settles the Parquet schema and the jobs that fill it.
func (w *fileWriter) plan(keys []*keySpec) error {
	primary, order, err := w.rows.sortedKeys(keys[0])
	if err != nil {
		return err
	}
	w.rows.permute(order)
	w.addKeys(keys[0])
	w.jobs = append(w.jobs, func() error { return w.writeKeys(keys[0], primary, order) })
	for _, k := range keys[1:] {
		if !slices.Contains(w.info.Indexes, k.name) {
			w.addIndex(k)
		}
	}
	for _, c := range w.info.Columns {
		if err := w.addColumn(c); err != nil {
			return err
		}
	}
	return nil
}

func (w *fileWriter) addHidden(name string, node parquet.Node) {
	w.fields[name] = parquet.FieldID(node, int(firstIndexColumnID)+len(w.fields))
}

func (w *fileWriter) addKeys(k *keySpec) {
	w.info.Indexes = append(w.info.Indexes, k.name)
	w.addHidden(k.name, parquet.Encoded(parquet.Leaf(parquet.ByteArrayType), &parquet.DeltaByteArray))
	if k.unique && k.columns[0].ID != rowIDColumnID {
		w.filters = append(w.filters, parquet.SplitBlockFilter(bloomBitsPerKey, k.name))
	}
}

func (w *fileWriter) addIndex(k *keySpec) {
	w.addKeys(k)
	w.addHidden(positionsName(k.name), parquet.Encoded(parquet.Int(32), &parquet.DeltaBinaryPacked))
	w.jobs = append(w.jobs, func() error {
		keys, order, err := w.rows.sortedKeys(k)
		if err != nil {
			return err
		}
		return errors.Join(w.writeKeys(k, keys, order),
			w.writeLeaf(positionsName(k.name), func(i int) Value { return Value{Int: int64(order[i])} }))
	})
}

func (w *fileWriter) writeKeys(k *keySpec, keys *Strings, order []uint32) error {
	return w.writeLeaf(k.name, func(i int) Value { return Value{Text: keys.At(int(order[i]))} })
}

func (w *fileWriter) addColumn(c Column) error {
	values, err := w.rows.column(c)
	if err != nil {
		return err
	}
	name := columnName(c.ID)
	node := parquetLeaf(c.Type, c.Type.Kind.IsText() && suitsDictionary(values))
	if values.mayHoldNull() {
		node = parquet.Optional(node)
	}
	if c.Type.Kind.IsText() {
		// The footer would hold whole values, however long.
		w.options = append(w.options, parquet.SkipPageBounds(name))
	}
	w.fields[name] = parquet.FieldID(node, int(c.ID))
	twins := w.addTwins(c)
	w.jobs = append(w.jobs, func() error {
		// Loading it again keeps only the columns being written in memory.
		values, err := w.rows.column(c)
		if err != nil {
			return err
		}
		err = w.writeLeaf(name, values.value)
		for _, twin := range twins {
			err = errors.Join(err, w.writeTwin(twin, values))
		}
		return err
	})
	return nil
}

func (w *fileWriter) addTwins(c Column) (twins []Twin) {
	for _, twin := range w.twins {
		if twin.Column == c.ID {
			twins, w.info.Twins[twin.Name] = append(twins, twin), twin.Recipe
			w.fields[twin.Name] = parquet.FieldID(parquet.Optional(twin.Node), twin.FieldID)
			w.options = append(w.options, parquet.SkipPageBounds(twin.Name))
		}
	}
	return twins
}

func (w *fileWriter) writeTwin(twin Twin, values *selectedColumn) error {
	leaf := int(w.leaves[twin.Name])
	return w.writePages(leaf, func(page []parquet.Value, from int) {
		for i := range page {
			page[i] = parquet.NullValue().Level(0, 0, leaf)
			if v := values.value(from + i); !v.Null {
				if converted := twin.Convert(v); !converted.IsNull() {
					page[i] = converted.Level(0, 1, leaf)
				}
			}
		}
	})
}

func suitsDictionary(c *selectedColumn) bool {
	limit := min(len(c.rows)/2, maxDictionaryEntries)
	seen, bytes := map[string]struct{}{}, 0
	for i := range c.rows {
		v := c.value(i)
		if _, ok := seen[v.Text]; ok || v.Null {
			continue
		}
		seen[v.Text] = struct{}{}
		if bytes += len(v.Text); len(seen) > limit || bytes > maxDictionaryBytes {
			return false
		}
	}
	return len(seen) > 0
}

func (w *fileWriter) encode(disk io.Writer) error {
	summed := &summingWriter{to: disk}
	w.leaves = w.info.leafNumbers()
	w.writer = parquet.NewGenericWriter[any](summed, append(w.options,
		parquet.NewSchema("rows", w.fields),
		parquet.Compression(w.folder.codec),
		parquet.BloomFilters(w.filters...),
		parquet.DataPageStatistics(false),
		// Pages end where writeLeaf says; this only sizes the first buffer.
		parquet.PageBufferSize(min(8*w.info.Rows, 8*BatchRows)),
		parquet.ColumnIndexSizeLimit(func(path []string) int {
			if strings.HasPrefix(path[0], primaryName) {
				return math.MaxInt32 // a key column's page bounds lead to the right block
			}
			return parquet.DefaultColumnIndexSizeLimit
		}))...)
	var group errgroup.Group
	group.SetLimit(w.workers)
	for _, job := range w.jobs {
		group.Go(job)
	}
	if err := group.Wait(); err != nil {
		return err
	}
	err := w.writer.Close()
	if inner := summed.size; err == nil && w.info.Home != 0 {
		err = writeOuterFooter(summed, w.writer.File().Metadata())
		w.info.OuterFooter = summed.size - inner
	}
	w.info.Size, w.info.Sums = summed.size, summed.sums
	return err
}

func (w *fileWriter) writeLeaf(name string, value func(i int) Value) error {
	node, leaf := w.fields[name], int(w.leaves[name])
	physical, optional := node.Type().Kind(), node.Optional()
	return w.writePages(leaf, func(page []parquet.Value, from int) {
		for i := range page {
			switch v := value(from + i); {
			case !optional:
				page[i] = parquetValue(physical, v) // a required column's levels are not looked at
			case v.Null:
				page[i] = parquet.NullValue().Level(0, 0, leaf)
			default:
				page[i] = parquetValue(physical, v).Level(0, 1, leaf)
			}
		}
	})
}

func (w *fileWriter) writePages(leaf int, fill func(page []parquet.Value, from int)) error {
	column := w.writer.ColumnWriters()[leaf]
	page := make([]parquet.Value, 0, min(1<<w.info.Shift, w.info.Rows))
	for from := 0; from < w.info.Rows; from += cap(page) {
		page = page[:min(cap(page), w.info.Rows-from)]
		fill(page, from)
		if _, err := column.WriteRowValues(page); err != nil {
			return err
		}
		if err := column.Flush(); err != nil {
			return err
		}
		w.pacer.rest()
	}
	return nil
}
