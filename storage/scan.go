package storage

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
)

// Bound lets a scan skip blocks in which no row has Min <= column <= Max. It serves the kinds Int,
// Decimal, Date and Timestamp, and is only a hint: the caller still filters.
type Bound struct {
	Column   int
	Min, Max int64
}

// Scan reads a view in column batches, part by part, oldest first.
type Scan struct {
	ctx    context.Context //nolint:containedctx // It bounds every Read.
	view   View
	blocks []scanBlock
}

type scanBlock struct {
	part   *scanPart
	number int
	// low is no greater than any of the block's values in the column of the scan's last Bound.
	low int64
}

type scanPart struct {
	viewPart
	// gone has a bit for each row that was deleted by the view's time. It may be shorter than the part.
	gone func() []uint64
}

// Scan starts a read. It needs no Close.
func (v *View) Scan(ctx context.Context, bounds ...Bound) (*Scan, error) {
	if v.writer != nil {
		if v.locking.Wait != WaitForLock || v.locking.Live {
			return nil, errors.New("this kind of locking read needs a cursor")
		}
		if err := v.writer.lockWhole(ctx, v.locking.Mode, false); err != nil {
			return nil, err
		}
	}
	s := &Scan{ctx: ctx, view: v.start()}
	for _, p := range slices.Backward(slices.Collect(s.view.parts)) {
		if err := s.addPart(p, bounds); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Scan) addPart(p viewPart, bounds []Bound) error {
	part := &scanPart{viewPart: p, gone: sync.OnceValue(func() []uint64 { return s.view.gone(&p).ToDense() })}
	skip := make([]bool, blockCount(p.rows, p.limit))
	lows := filled[int64](len(skip), math.MinInt64)
	for _, bound := range bounds {
		f, isFile := p.rows.(*file)
		column := s.view.shape.column(bound.Column)
		if kind := column.Type.Kind; !isFile || bound.Column < 0 || kind == Uint || kind == Float || kind.IsText() {
			continue
		}
		zones, ok, err := f.zones(column.ID)
		if err != nil {
			return err
		}
		for block := 0; ok && block < len(skip); block++ {
			low, high := zones.bounds(block)
			skip[block], lows[block] = skip[block] || low > high || high < bound.Min || low > bound.Max, low
		}
	}
	for block, skipped := range skip {
		if !skipped {
			s.blocks = append(s.blocks, scanBlock{part, block, lows[block]})
		}
	}
	return nil
}

// gone returns a new bitmap of the part's rows that deletions keep out of the view.
func (v *View) gone(p *viewPart) *roaring.Bitmap {
	gone := p.deletedBy(max(v.from, p.Added))
	if p.hidden != nil {
		gone.Or(p.hidden)
	}
	return gone
}

// Batches returns how many batches there are to read.
func (s *Scan) Batches() int { return len(s.blocks) }

// Batch is up to BatchRows neighbouring rows. The zero value is ready for Scan.Read, and can be reused.
type Batch struct {
	// Len is the number of rows in each vector.
	Len int
	// Live lists the rows that are in the view, in order. It must not be changed.
	Live []int32

	view   *View
	part   *scanPart
	number int
	first  uint32
	buffer []int32
}

var allRows = func() []int32 {
	rows := make([]int32, BatchRows)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// Read points b at batch i. Goroutines may share the scan, each with its own Batch.
func (s *Scan) Read(i int, b *Batch) error {
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	p, shift := s.blocks[i].part, s.blocks[i].part.rows.blockShift()
	b.view, b.part, b.number = &s.view, p, s.blocks[i].number
	b.first = uint32(b.number << shift)
	b.Len = min(1<<shift, p.limit-int(b.first))
	b.selectUndeleted(p.gone())
	f, isFile := p.rows.(*file)
	if !isFile || p.isOwn() {
		return nil
	}
	if f.Starts.Last > s.view.to {
		if err := b.keepBetween(startColumn, 0, s.view.to); err != nil {
			return err
		}
	}
	if p.History && f.Ends.First <= s.view.from {
		return b.keepBetween(endColumn, s.view.from+1, Forever)
	}
	return nil
}

// Each reads the batches in turn, on the caller's goroutine, and visits those with a live row.
func (s *Scan) Each(visit func(*Batch) error) error {
	var b Batch
	for i := range s.blocks {
		err := s.Read(i, &b)
		if err == nil && len(b.Live) > 0 {
			err = visit(&b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *Batch) scratch() []int32 {
	if cap(b.buffer) < b.Len {
		b.buffer = make([]int32, b.Len)
	}
	return b.buffer[:b.Len]
}

func (b *Batch) selectUndeleted(gone []uint64) {
	b.Live = allRows[:b.Len:b.Len]
	words := gone[min(int(b.first/64), len(gone)):min((int(b.first)+b.Len+63)/64, len(gone))]
	if !slices.ContainsFunc(words, func(word uint64) bool { return word != 0 }) {
		return
	}
	live, n := b.scratch(), 0
	for base := 0; base < b.Len; base += 64 {
		kept := ^uint64(0)
		if base/64 < len(words) {
			// A block of fewer than 64 rows starts inside a word.
			kept = ^(words[base/64] >> (b.first % 64))
		}
		if left := b.Len - base; left < 64 {
			kept &= 1<<left - 1
		}
		for ; kept != 0; kept &= kept - 1 {
			live[n] = int32(base + bits.TrailingZeros64(kept))
			n++
		}
	}
	b.Live = live[:n]
}

func (b *Batch) keepBetween(c Column, first, last Time) error {
	times, err := b.part.rows.block(c, b.number)
	if err != nil {
		return err
	}
	live, n := b.scratch(), 0
	for _, row := range b.Live {
		live[n] = row
		if t := Time(times.Ints[row]); t >= first && t <= last {
			n++
		}
	}
	b.Live = live[:n]
	return nil
}

// Column takes a position in Schema.Columns, or a hidden column. The vector has Len rows, and
// stays valid for as long as it is held.
func (b *Batch) Column(position int) (*Vector, error) {
	if position == RowEnd {
		return b.computed(func(row int) (Value, error) { return b.view.endOf(b.part.part, b.first+uint32(row)) })
	}
	v, err := b.part.rows.block(b.view.shape.column(position), b.number)
	switch {
	case err != nil:
		return nil, err
	case position == RowStart:
		return b.computed(func(row int) (Value, error) { return b.part.startOf(v.Ints[row]), nil })
	case v.Len() > b.Len:
		return v.slice(0, b.Len), nil
	}
	return v, nil
}

func (b *Batch) computed(value func(row int) (Value, error)) (*Vector, error) {
	v := &Vector{Ints: make([]int64, 0, b.Len)}
	for row := range b.Len {
		cell, err := value(row)
		if err != nil {
			return nil, err
		}
		v.Append(Timestamp, cell)
	}
	return v, nil
}

// positions returns where some of the batch's rows, given in order, lie in their part.
func (b *Batch) positions(rows []int32) *roaring.Bitmap {
	positions := roaring.New()
	if len(rows) == b.Len {
		positions.AddRange(uint64(b.first), uint64(b.first)+uint64(b.Len))
		return positions
	}
	list := make([]uint32, len(rows))
	for i, row := range rows {
		list[i] = b.first + uint32(row)
	}
	positions.AddMany(list)
	return positions
}

// Count returns the number of rows in the view. For the present it reads no file.
func (v *View) Count() (n int64, err error) {
	scan, err := v.Scan(context.Background())
	if err != nil {
		return 0, err
	}
	err = scan.Each(func(b *Batch) error {
		n += int64(len(b.Live))
		return nil
	})
	return n, err
}
