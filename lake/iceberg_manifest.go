package lake

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"
	"github.com/parquet-go/parquet-go"

	"github.com/ebbdb/ebb/storage"
)

// pathField is the field id of a position delete's file_path.
const pathField = math.MaxInt32 - 101

// positionDelete is a row of a delete file. Its field ids are Iceberg's.
type positionDelete struct {
	Path     string `parquet:"file_path,dict,id(2147483546)"`
	Position int64  `parquet:"pos,delta,id(2147483545)"`
}

func manifestListPath(l *ledger, number int64) string {
	return fmt.Sprintf("%ssnap-%d.avro", icebergFolder, snapshotID(l, number))
}

func manifestPath(l *ledger, number int64, content iceberg.ManifestContent) string {
	return fmt.Sprintf("%s%s-%d.avro", icebergFolder, content, snapshotID(l, number))
}

func (icebergFormat) snapshotPaths(l *ledger, number int64) []string {
	return []string{
		manifestListPath(l, number), manifestPath(l, number, iceberg.ManifestContentData), manifestPath(l, number, iceberg.ManifestContentDeletes),
	}
}

func (icebergFormat) deletionsPath(l *ledger, f file) string {
	return fmt.Sprintf("%spositions-%d-%d.parquet", icebergFolder, snapshotID(l, f.Deleted.Added), f.ID)
}

// stage gives each snapshot manifests of its own, one of data files and one of delete files.
func (icebergFormat) stage(ctx context.Context, l *ledger) error {
	err := l.writeDeletions(ctx, func(f file) ([]byte, error) { return encodePositions(l.home.url(f.Path), f) })
	if err != nil {
		return err
	}
	var manifests []iceberg.ManifestFile
	for _, content := range []iceberg.ManifestContent{iceberg.ManifestContentData, iceberg.ManifestContentDeletes} {
		if entries := entriesOf(l, content); len(entries) > 0 {
			manifest, err := writeManifest(ctx, l, content, entries)
			if err != nil {
				return err
			}
			manifests = append(manifests, manifest)
		}
	}
	number := l.newest().Number
	var parent *int64
	if number > 0 {
		parent = new(snapshotID(l, number-1))
	}
	var list bytes.Buffer
	if err := iceberg.WriteManifestList(icebergVersion, &list, snapshotID(l, number), parent, new(sequenceOf(number)), 0, manifests); err != nil {
		return err
	}
	return l.home.write(ctx, manifestListPath(l, number), list.Bytes())
}

func encodePositions(url string, f file) ([]byte, error) {
	var out bytes.Buffer
	w := parquet.NewGenericWriter[positionDelete](&out, parquet.Compression(&parquet.Zstd))
	for positions := f.positions.Iterator(); positions.HasNext(); {
		batch := make([]positionDelete, 0, min(f.Deleted.Rows, storage.BatchRows))
		for positions.HasNext() && len(batch) < cap(batch) {
			batch = append(batch, positionDelete{url, int64(positions.Next())})
		}
		if _, err := w.Write(batch); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}

// entry is a data file, or its deletions, in a manifest.
type entry struct {
	file
	// added is the snapshot that brought it.
	added int64
	gone  bool
}

func entriesOf(l *ledger, content iceberg.ManifestContent) (entries []entry) {
	add := func(f file, gone bool) {
		if content == iceberg.ManifestContentData {
			entries = append(entries, entry{f, f.Added, gone})
		} else if f.Deleted.Rows > 0 {
			entries = append(entries, entry{f, f.Deleted.Added, gone})
		}
	}
	for _, f := range l.Files {
		add(f, false)
	}
	gone := setOf(l.newest().Gone)
	for _, f := range l.Replaced {
		if gone[f.ID] || content == iceberg.ManifestContentDeletes {
			add(f, true)
		}
	}
	return entries
}

func writeManifest(ctx context.Context, l *ledger, content iceberg.ManifestContent, entries []entry) (iceberg.ManifestFile, error) {
	var out bytes.Buffer
	s := l.newest()
	w, err := iceberg.NewManifestWriter(icebergVersion, &out, *iceberg.UnpartitionedSpec, icebergSchema(l, s.Schema), snapshotID(l, s.Number),
		iceberg.WithManifestWriterContent(content))
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		described, err := describeFile(l, content, e.file)
		if err != nil {
			return nil, err
		}
		// The writer sets the status.
		write, sequence := w.Existing, sequenceOf(e.added)
		if e.gone {
			write = w.Delete
		} else if e.added == s.Number {
			write = w.Add
		}
		if err := write(iceberg.NewManifestEntry(iceberg.EntryStatusEXISTING, new(snapshotID(l, e.added)), &sequence, &sequence, described)); err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	path := manifestPath(l, s.Number, content)
	if err := l.home.write(ctx, path, out.Bytes()); err != nil {
		return nil, err
	}
	return w.ToManifestFile(l.home.url(path), int64(out.Len()))
}

func describeFile(l *ledger, content iceberg.ManifestContent, f file) (iceberg.DataFile, error) {
	holds, url, rows, size := iceberg.EntryContentData, l.home.url(f.Path), f.Rows, f.Size
	least, most := map[int][]byte{}, map[int][]byte{}
	if content == iceberg.ManifestContentDeletes {
		// Equal bounds tell readers which data file the deletions are for.
		least[pathField], most[pathField] = []byte(url), []byte(url)
		holds, url, rows, size = iceberg.EntryContentPosDeletes, l.home.url(l.format.deletionsPath(l, f)), f.Deleted.Rows, f.Deleted.Size
	} else {
		for _, c := range l.schema().Columns {
			if b, ok := f.Bounds[c.ID]; ok {
				var errs [2]error
				least[c.ID], errs[0] = literalOf(c, b.Min).MarshalBinary()
				most[c.ID], errs[1] = literalOf(c, b.Max).MarshalBinary()
				if err := errors.Join(errs[:]...); err != nil {
					return nil, err
				}
			}
		}
	}
	b, err := iceberg.NewDataFileBuilder(*iceberg.UnpartitionedSpec, holds, url, iceberg.ParquetFile, nil, nil, nil, rows, size)
	if err != nil {
		return nil, err
	}
	return b.LowerBoundValues(least).UpperBoundValues(most).Build(), nil
}

func literalOf(c column, value int64) iceberg.Literal {
	switch c.Kind {
	case decimalKind:
		return iceberg.DecimalLiteral{Val: decimal128.FromI64(value), Scale: c.Scale}
	case dateKind:
		return iceberg.DateLiteral(value)
	case localTimeKind, instantKind:
		return iceberg.TimestampLiteral(value)
	default:
		return iceberg.Int64Literal(value)
	}
}
