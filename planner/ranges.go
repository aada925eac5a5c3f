package planner

import (
	"bytes"
	"slices"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
)

// edge is one end of the values that a range allows in a column.
type edge struct {
	value storage.Value
	open  bool
	// beyond is -1 below every value and NULL, +1 above every value, and otherwise 0.
	beyond int
}

// storedRanges returns ranges that hold at least the rows of the optimizer's. They hold exactly
// those if each column is compared for equality, except on a part with a prefix.
func (x *index) storedRanges(ctx *sql.Context, ranges sql.MySQLRangeCollection) ([]storage.Range, error) {
	stored := make([]storage.Range, 0, len(ranges))
	for _, box := range ranges {
		r, empty, err := x.storedRange(ctx, box)
		if err != nil {
			return nil, err
		}
		if !empty {
			stored = append(stored, r)
		}
	}
	return stored, nil
}

// storedRange follows the columns that must equal a value, and ends with the first that need not.
func (x *index) storedRange(ctx *sql.Context, box sql.MySQLRange) (r storage.Range, empty bool, err error) {
	equal := make([]storage.Value, 0, len(box))
	for part, allowed := range box {
		low, err := x.edgeOf(ctx, part, allowed.LowerBound, true)
		if err != nil {
			return r, false, err
		}
		high, err := x.edgeOf(ctx, part, allowed.UpperBound, false)
		if err != nil {
			return r, false, err
		}
		same := low.beyond == 0 && high.beyond == 0 && low.value == high.value
		switch {
		case low.beyond > 0, high.beyond < 0, same && (low.open || high.open):
			return r, true, nil
		case same:
			equal = append(equal, low.value)
			continue
		}
		// Values that differ beyond a prefix share a key, so the bound itself must be included.
		whole := x.def.Parts[part].Prefix == 0
		r.Low, r.High = slices.Clip(equal), slices.Clip(equal)
		if low.beyond == 0 {
			r.Low, r.LowOpen = append(r.Low, low.value), low.open && (whole || low.value.Null)
		}
		if high.beyond == 0 {
			r.High, r.HighOpen = append(r.High, high.value), high.open && whole
		}
		return r, false, nil
	}
	return storage.Range{Low: equal, High: equal}, false, nil
}

func (x *index) edgeOf(ctx *sql.Context, part int, cut sql.MySQLRangeCut, isLow bool) (edge, error) {
	var key any
	above := false
	switch cut := cut.(type) {
	case sql.BelowNull:
		if isLow {
			return edge{value: storage.Null}, nil
		}
		return edge{beyond: -1}, nil
	case sql.AboveAll:
		return edge{beyond: +1}, nil
	case sql.AboveNull:
		return edge{value: storage.Null, open: isLow}, nil
	case sql.Above:
		key, above = cut.Key, true
	case sql.Below:
		key = cut.Key
	}
	if key == nil {
		return edge{beyond: +1}, nil // Nothing equals a join's NULL key.
	}
	value, fit, err := x.floor(ctx, part, key)
	switch fit {
	case tooHigh:
		return edge{beyond: +1}, err
	case tooLow:
		return edge{value: storage.Null, open: isLow}, err
	case between:
		above = true
	}
	return edge{value: value, open: isLow == above}, err
}

// fit tells how a key relates to the values that a column can hold.
type fit uint8

const (
	exactFit fit = iota
	between
	tooLow
	tooHigh
)

// floor returns the greatest value of a part's column that is not above key.
func (x *index) floor(ctx *sql.Context, part int, key any) (storage.Value, fit, error) {
	c := &x.shape.codecs[x.columns[part]]
	if text, ok := key.(string); ok && c.Stored.Kind == storage.Text {
		return storage.Value{Text: text}, exactFit, nil
	}
	key, inRange, err := x.keyTypes[part].Type.Convert(ctx, key)
	switch {
	case inRange == sql.Underflow:
		return storage.Null, tooLow, nil
	case inRange == sql.Overflow, err != nil && !sql.ErrTruncatedIncorrect.Is(err):
		// Only a join's key arrives unconverted. One that is no value of the type equals none.
		return storage.Null, tooHigh, nil
	}
	how := exactFit
	switch wide := key.(type) {
	case float64:
		return storage.FloatValue(wide + 0), exactFit, nil
	case time.Time:
		if c.Stored.Kind == storage.Date && !wide.Equal(wide.Truncate(24*time.Hour)) {
			how = between
		}
	case *apd.Decimal:
		if key, how, err = floorDecimal(wide, c.SQL.(sql.DecimalType)); err != nil || how > between {
			return storage.Null, how, err
		}
	}
	value, err := c.Encode(ctx, key, statementOf(ctx).timeZone(ctx))
	return value, how, err
}

func floorDecimal(d *apd.Decimal, column sql.DecimalType) (*apd.Decimal, fit, error) {
	rounder := apd.BaseContext.WithPrecision(2 * types.DecimalTypeMaxPrecision)
	rounder.Rounding = apd.RoundFloor
	floor := new(apd.Decimal)
	if _, err := rounder.Quantize(floor, d, -int32(column.Scale())); err != nil {
		return nil, exactFit, err
	}
	if floor.Cmp(d) > 0 { // Quantize gives zero for a number far below the last digit.
		floor = apd.New(-1, -int32(column.Scale()))
	}
	switch {
	case floor.NumDigits() > int64(column.Precision()) && floor.Negative:
		return nil, tooLow, nil
	case floor.NumDigits() > int64(column.Precision()):
		return nil, tooHigh, nil
	case floor.Cmp(d) != 0:
		return floor, between, nil
	}
	return floor, exactFit, nil
}

// matchWhole makes a seek for one key exact on an index with prefixes, which a join relies on.
// It reads the key's columns after the seek's own.
func (x *index) matchWhole(seek *storage.Seek) {
	if x.prefixes == nil || len(seek.Ranges) != 1 {
		return
	}
	r, first := seek.Ranges[0], len(seek.Columns)
	equal := 0
	for equal < min(len(r.Low), len(r.High)) && r.Low[equal] == r.High[equal] {
		equal++
	}
	seek.Columns = slices.Concat(seek.Columns, x.columns[:equal])
	seek.Match = func(row storage.Row) (bool, error) {
		for part, want := range r.Low[:equal] {
			if !sameKey(x.shape.codecs[x.columns[part]].Stored, want, row[first+part]) {
				return false, nil
			}
		}
		return true, nil
	}
}

// sameKey reports whether two values are equal under their type's collation.
func sameKey(t storage.Type, a, b storage.Value) bool {
	if a == b || a.Null || b.Null || t.Kind != storage.Text {
		return a == b
	}
	return bytes.Equal(codec.SortKey(nil, t.Collation, a.Text), codec.SortKey(nil, t.Collation, b.Text))
}
