package storage

import (
	"io"
	"slices"
	"sort"

	"github.com/parquet-go/parquet-go/bloom"
)

// fileIndex is a file's rows in the order of one key. If the file was written before the index
// was made, it is built in memory, and serves until compaction rewrites the file.
type fileIndex struct {
	file *file
	// firsts and lasts hold each block's least and greatest key.
	firsts, lasts Strings
	filter        bloom.SplitBlockFilter
	// The Parquet columns of a stored index. The primary key has no positions: it is the file's order.
	keysLeaf, positionsLeaf int32
	// The whole of a built one.
	keys, positions *Vector
}

const noLeaf = -1

func (ix *fileIndex) size() int {
	size := 2*(len(ix.firsts.Data)+4*len(ix.firsts.Offsets)) + len(ix.filter)*bloom.BlockSize
	if ix.keys != nil {
		size += ix.keys.size() + ix.positions.size()
	}
	return size
}

func (f *file) hasIndex(k *keySpec) bool { return slices.Contains(f.Indexes, k.name) }

func (f *file) index(k *keySpec) (*fileIndex, error) {
	key := cacheKey{f.ID, k.id, indexBlock}
	if ix, ok := peek[*fileIndex](f.folder.cache, key); ok {
		return ix, nil
	}
	return fetch(f.folder.cache, key, func() (*fileIndex, error) {
		if !f.hasIndex(k) {
			return f.buildIndex(k)
		}
		ix, err := f.openIndex(k)
		return ix, f.damaged(err)
	})
}

func (f *file) openIndex(k *keySpec) (*fileIndex, error) {
	ix := &fileIndex{file: f, keysLeaf: f.leaves[k.name], positionsLeaf: noLeaf}
	if k.name != primaryName {
		ix.positionsLeaf = f.leaves[positionsName(k.name)]
	}
	ft, err := f.footer()
	if err != nil {
		return nil, err
	}
	chunk := ft.chunks[ix.keysLeaf]
	pages, err := chunk.ColumnIndex()
	if err != nil {
		return nil, err
	}
	for i := range pages.NumPages() {
		ix.firsts.Append(asString(pages.MinValue(i).ByteArray()))
		ix.lasts.Append(asString(pages.MaxValue(i).ByteArray()))
	}
	if stored := chunk.BloomFilter(); stored != nil {
		ix.filter = make(bloom.SplitBlockFilter, stored.Size()/bloom.BlockSize)
		if _, err := stored.ReadAt(ix.filter.Bytes(), 0); err != nil && err != io.EOF { //nolint:errorlint // ReaderAt returns it bare.
			return nil, err
		}
	}
	return ix, nil
}

func (f *file) buildIndex(k *keySpec) (*fileIndex, error) {
	keys, order, err := selectAll(f).sortedKeys(k)
	if err != nil {
		return nil, err
	}
	ix := &fileIndex{file: f, keys: &Vector{}, positions: &Vector{}}
	for _, pos := range order {
		ix.keys.Strings.Append(keys.At(int(pos)))
		ix.positions.Ints = append(ix.positions.Ints, int64(pos))
	}
	for block := range blockCount(f, f.Rows) {
		ix.firsts.Append(ix.keys.Text(block << f.Shift))
		ix.lasts.Append(ix.keys.Text(block<<f.Shift + f.blockRows(block) - 1))
	}
	return ix, nil
}

func (ix *fileIndex) blockOf(built *Vector, leaf int32, block int) (*Vector, error) {
	if built != nil {
		from := block << ix.file.Shift
		return built.slice(from, from+ix.file.blockRows(block)), nil
	}
	return ix.file.leafBlock(leaf, block)
}

func (f *file) walk(k *keySpec, s span, reverse bool) walker {
	return &fileWalker{file: f, spec: k, span: s, reverse: reverse}
}

func (f *file) find(k *keySpec, key string, accept func(uint32) (bool, error)) error {
	if k.name == primaryName {
		if bounds, err := f.keyBounds(k); err != nil || key < bounds.first || key > bounds.last {
			return err
		}
	}
	ix, err := f.index(k)
	if err != nil || key < ix.firsts.At(0) || key > ix.lasts.At(ix.lasts.Len()-1) {
		return err
	}
	if len(ix.filter) > 0 && !ix.filter.Check(bloom.XXH64{}.Sum64(asBytes(key))) {
		return nil
	}
	w := fileWalker{file: f, span: span{low: key, high: keyEnd}}
	for err = w.start(ix); err == nil; {
		found, pos, ok, err := w.next(true)
		if !ok || found != key {
			return err
		}
		if done, err := accept(pos); done || err != nil {
			return err
		}
	}
	return err
}

type fileWalker struct {
	file    *file
	spec    *keySpec
	span    span
	reverse bool

	index *fileIndex
	// at is the number of the next entry.
	at              int
	block           int
	keys, positions *Vector
}

// start goes to the first entry at or past the span's near end.
func (w *fileWalker) start(ix *fileIndex) error {
	w.index, w.at = ix, -1
	blocks := ix.lasts.Len()
	if w.span.high <= ix.firsts.At(0) || w.span.low > ix.lasts.At(blocks-1) {
		return nil
	}
	bound := w.span.low
	if w.reverse {
		bound = w.span.high
	}
	block := sort.Search(blocks, func(i int) bool { return ix.lasts.At(i) >= bound })
	w.at = min(block<<w.file.Shift, w.file.Rows)
	if block < blocks && ix.firsts.At(block) < bound {
		if err := w.load(block); err != nil {
			return err
		}
		keys := &w.keys.Strings
		w.at += sort.Search(keys.Len(), func(i int) bool { return keys.At(i) >= bound })
	}
	if w.reverse {
		w.at--
	}
	return nil
}

func (w *fileWalker) load(block int) (err error) {
	w.block, w.positions = block, nil
	w.keys, err = w.index.blockOf(w.index.keys, w.index.keysLeaf, block)
	return err
}

func (w *fileWalker) next(bool) (key string, pos uint32, ok bool, err error) {
	if w.index == nil {
		ix, err := w.file.index(w.spec)
		if err == nil {
			err = w.start(ix)
		}
		if err != nil {
			return "", 0, false, err
		}
	}
	if w.at < 0 || w.at >= w.file.Rows {
		return "", 0, false, nil
	}
	block, offset := w.at>>w.file.Shift, w.at&(1<<w.file.Shift-1)
	if w.keys == nil || block != w.block {
		if err := w.load(block); err != nil {
			return "", 0, false, err
		}
	}
	if key, pos = w.keys.Strings.At(offset), uint32(w.at); !w.span.contains(key) {
		return "", 0, false, nil
	}
	if ix := w.index; ix.positionsLeaf != noLeaf {
		if w.positions == nil {
			if w.positions, err = ix.blockOf(ix.positions, ix.positionsLeaf, block); err != nil {
				return "", 0, false, err
			}
		}
		pos = uint32(w.positions.Ints[offset])
	}
	if w.reverse {
		w.at--
	} else {
		w.at++
	}
	return key, pos, true, nil
}
