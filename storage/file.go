package storage

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/parquet-go/parquet-go"
)

// fileInfo is what the log keeps about a file.
type fileInfo struct {
	ID      uint64   `json:"id"`
	Rows    int      `json:"rows"`
	Size    int64    `json:"size"`
	RawSize int64    `json:"rawSize"`
	Shift   uint     `json:"shift"`
	Columns []Column `json:"columns"`
	Indexes []string `json:"indexes"`
	Starts  Period   `json:"starts"`
	Ends    Period   `json:"ends"` // only in a history file
	Sums    []byte   `json:"sums"`
	// Home is the table that the file was written to expose, and Twins has the recipe of each extra column.
	Home  TableID           `json:"home,omitempty"`
	Twins map[string]string `json:"twins,omitempty"`
	// OuterFooter is how many bytes at the end are for other engines alone.
	OuterFooter int64 `json:"outerFooter,omitempty"`
}

// file is an immutable Parquet file, sorted by primary key, with one page for each column and block.
type file struct {
	fileInfo
	folder *dataFolder
	stored *columnSet
	// leaves gives each stored column's number in the Parquet schema.
	leaves map[string]int32
	byID   map[ColumnID]int32
	// keys spares most lookups of a primary key a visit to the cache.
	keys atomic.Pointer[keyBounds]
	// uploaded is true once the object store has the file, and the local disk need not.
	uploaded atomic.Bool
	bounds   map[ColumnID]Bounds

	// Guarded by dataFolder.mu.
	uses fileUses
}

var _ source = (*file)(nil)

func (d *dataFolder) newFile(info fileInfo) *file {
	f := &file{fileInfo: info, folder: d, stored: newColumnSet(info.Columns), byID: map[ColumnID]int32{}}
	f.leaves = info.leafNumbers()
	for _, c := range info.Columns {
		f.byID[c.ID] = f.leaves[columnName(c.ID)]
	}
	return f
}

// path is where users will find the file.
func (f *file) path() string {
	if f.uploaded.Load() {
		return f.folder.tier.bucket.URL(f.name())
	}
	return f.folder.local.Locate(f.name())
}

func (f *file) len() int            { return f.Rows }
func (f *file) blockShift() uint    { return f.Shift }
func (f *file) rawSize() int64      { return f.RawSize }
func (f *file) columns() *columnSet { return f.stored }

func (f *file) blockRows(block int) int { return min(1<<f.Shift, f.Rows-block<<f.Shift) }

// damaged names the file in an error from reading it.
func (f *file) damaged(err error) error {
	if damage := (*DamageError)(nil); err == nil || errors.As(err, &damage) || errors.Is(err, ErrObjectStore) {
		return err
	}
	if f.folder.usesOf(f).removed {
		return fmt.Errorf("the statement ran so long that rows it was reading fell due and were erased: %w", ErrHistoryGone)
	}
	return &DamageError{Path: f.path(), Err: err}
}

// footer is an opened Parquet file.
type footer struct {
	chunks []parquet.ColumnChunk
	// pages keeps readers for each column, since a new one decodes the dictionary again.
	pages []sync.Pool
	bytes int
}

func (ft *footer) size() int { return ft.bytes }

func (f *file) footer() (*footer, error) {
	return fetch(f.folder.cache, cacheKey{f.ID, 0, footerBlock}, func() (_ *footer, err error) {
		defer func() { err = f.damaged(err) }()
		defer catchPanic(&err)
		opened, err := parquet.OpenFile(f, f.Size-f.OuterFooter, parquet.SkipBloomFilters(true), parquet.ReadBufferSize(chunkSize))
		if err != nil {
			return nil, err
		}
		const perColumn, perPage = 2048, 160
		chunks := opened.RowGroups()[0].ColumnChunks()
		bytes := len(chunks) * (perColumn + perPage*blockCount(f, f.Rows))
		return &footer{chunks: chunks, pages: make([]sync.Pool, len(chunks)), bytes: bytes}, nil
	})
}

func (f *file) block(c Column, block int) (*Vector, error) {
	if leaf, ok := f.byID[c.ID]; ok {
		return f.leafBlock(leaf, block)
	}
	return repeat(c.Type.Kind, c.fill(), f.blockRows(block)), nil
}

func (f *file) leafBlock(leaf int32, block int) (*Vector, error) {
	key := cacheKey{f.ID, leaf, int32(block)}
	if v, ok := peek[*Vector](f.folder.cache, key); ok {
		return v, nil
	}
	return fetch(f.folder.cache, key, func() (*Vector, error) {
		v, err := f.decode(leaf, block)
		return v, f.damaged(err)
	})
}

func (f *file) decode(leaf int32, block int) (_ *Vector, err error) {
	defer catchPanic(&err)
	ft, err := f.footer()
	if err != nil {
		return nil, err
	}
	pages, ok := ft.pages[leaf].Get().(parquet.Pages)
	if !ok {
		pages = ft.chunks[leaf].Pages()
	}
	// A reader that failed is dropped: a second seek with no read between goes to the wrong row.
	if err := pages.SeekToRow(int64(block) << f.Shift); err != nil {
		return nil, err
	}
	page, err := pages.ReadPage()
	if err != nil {
		return nil, err
	}
	defer ft.pages[leaf].Put(pages)
	defer parquet.Release(page)
	if rows := int(page.NumRows()); rows != f.blockRows(block) {
		return nil, fmt.Errorf("block %d has %d rows, not %d", block, rows, f.blockRows(block))
	}
	v := vectorOfPage(page)
	if dictionary := page.Dictionary(); dictionary != nil {
		entries, _ := fetch(f.folder.cache, cacheKey{f.ID, leaf, dictionaryBlock}, func() (*Vector, error) {
			return vectorOfPage(dictionary.Page()), nil
		})
		v.Dict = &entries.Strings
	}
	return v, nil
}

func (f *file) read(pos uint32, columns []Column, dst Row, held *heldBlock) error {
	block, offset := int(pos>>f.Shift), int(pos&(1<<f.Shift-1))
	if held != nil && (held.vectors == nil || held.number != block) {
		held.number, held.vectors = block, append(held.vectors[:0], make([]*Vector, len(columns))...)
	}
	for i := range columns {
		if held != nil && held.vectors[i] != nil {
			dst[i] = held.vectors[i].Value(offset)
			continue
		}
		leaf, ok := f.byID[columns[i].ID]
		if !ok {
			dst[i] = columns[i].fill()
			continue
		}
		v, err := f.leafBlock(leaf, block)
		if err != nil {
			return err
		}
		dst[i] = v.Value(offset)
		if held != nil {
			held.vectors[i] = v
		}
	}
	return nil
}

// zoneMap knows the least and greatest value in each block of a column of signed numbers.
type zoneMap struct{ index parquet.ColumnIndex }

// zones returns false if the file lacks the column.
func (f *file) zones(id ColumnID) (zoneMap, bool, error) {
	leaf, ok := f.byID[id]
	if !ok {
		return zoneMap{}, false, nil
	}
	ft, err := f.footer()
	if err != nil {
		return zoneMap{}, false, err
	}
	index, err := ft.chunks[leaf].ColumnIndex()
	return zoneMap{index}, err == nil, f.damaged(err)
}

// bounds returns low > high for a block of NULLs.
func (z zoneMap) bounds(block int) (low, high int64) {
	if z.index.NullPage(block) {
		return 1, 0
	}
	least, greatest := z.index.MinValue(block), z.index.MaxValue(block)
	if least.Kind() == parquet.Int32 {
		return int64(least.Int32()), int64(greatest.Int32())
	}
	return least.Int64(), greatest.Int64()
}
