package storage

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// Least returns the smallest value from a floor up, in a column that a Bound serves. It reads blocks
// in the order of their least values, and stops when none can hold a smaller one.
func (v *View) Least(ctx context.Context, column int, floor int64) (least int64, found bool, err error) {
	scan, err := v.Scan(ctx, Bound{Column: column, Min: floor, Max: math.MaxInt64})
	if err != nil {
		return 0, false, err
	}
	slices.SortFunc(scan.blocks, func(a, b scanBlock) int { return cmp.Compare(a.low, b.low) })
	var b Batch
	for i := 0; i < len(scan.blocks) && (!found || scan.blocks[i].low < least); i++ {
		if err := scan.Read(i, &b); err != nil {
			return 0, false, err
		}
		if len(b.Live) == 0 {
			continue
		}
		values, err := b.Column(column)
		if err != nil {
			return 0, false, err
		}
		for _, row := range b.Live {
			if value := values.Value(int(row)); !value.Null && value.Int >= floor && (!found || value.Int < least) {
				least, found = value.Int, true
			}
		}
	}
	return least, found, nil
}
