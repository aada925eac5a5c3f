package vector

import (
	"math"
	"math/bits"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/planner/exact"
	"github.com/ebbdb/ebb/storage"
)

// total is a 128-bit sum, which no table's worth of 64-bit numbers overflows, or a double in low.
type total struct {
	low         uint64
	high, count int64
}

func (t *total) add(low uint64, high, count int64) {
	var carry uint64
	t.low, carry = bits.Add64(t.low, low, 0)
	t.high += high + int64(carry)
	t.count += count
}

func (t *total) addFloat(v float64, count int64) {
	t.low = math.Float64bits(math.Float64frombits(t.low) + v)
	t.count += count
}

// summer is SUM or AVG of numbers or doubles.
type summer struct {
	arg        *form
	kind       exact.Kind
	resultType sql.Type
	totals     []total
	wide       map[int32]*exact.Total // of values that came boxed
}

func (s *summer) size() int64 { return int64(24*cap(s.totals) + 128*len(s.wide)) }

func (s *summer) add(b *batch, groups []int32, n int, arg *column) error {
	w := b.worker
	s.totals = extend(s.totals, n)
	if arg.boxed != nil {
		return w.eachRow(w.batchOf(nil, len(groups), nil), nil, func(i int, _ sql.Row) error {
			return s.wideTotal(groups[i]).Add(w.ctx, s.resultType, arg.boxed[i])
		})
	}
	values, totals := arg.Ints, s.totals
	if arg.Nulls != nil {
		rows := w.where(arg.Nulls, false)
		values, groups = gatherInto(w.ints.get(len(rows)), values, rows), w.compose(groups, rows)
	}
	groups = groups[:len(values)]
	switch {
	case s.arg.class == float:
		for i, v := range floatsOf(values) {
			totals[groups[i]].addFloat(v, 1)
		}
	case n == 1:
		// A batch's halves of numbers cannot overflow, so they need no carry.
		var lows, highs int64
		for _, v := range values {
			lows, highs = lows+v&math.MaxUint32, highs+v>>32
		}
		totals[0].add(uint64(lows), 0, int64(len(values)))
		totals[0].add(uint64(highs<<32), highs>>32, 0)
	default:
		for i, v := range values {
			totals[groups[i]].add(uint64(v), v>>63, 1)
		}
	}
	return nil
}

func (s *summer) wideTotal(group int32) *exact.Total {
	if s.wide == nil {
		s.wide = map[int32]*exact.Total{}
	}
	if s.wide[group] == nil {
		s.wide[group] = &exact.Total{}
	}
	return s.wide[group]
}

func (s *summer) merge(_ *run, other accumulator, targets []int32, n int) error {
	s.totals = extend(s.totals, n)
	from := other.(*summer)
	for group, t := range from.totals {
		if s.arg.class == float {
			s.totals[targets[group]].addFloat(math.Float64frombits(t.low), t.count)
		} else {
			s.totals[targets[group]].add(t.low, t.high, t.count)
		}
	}
	for group, t := range from.wide {
		if err := s.wideTotal(targets[group]).Merge(t); err != nil {
			return err
		}
	}
	return nil
}

func (s *summer) result(r *run, f *form, n int) (*column, error) {
	out := intColumn(make([]int64, 0, n), nil)
	for group, t := range extend(s.totals, n) {
		if v, ok := s.quickResult(f, t); ok && out.boxed == nil && (s.wide == nil || s.wide[int32(group)] == nil) {
			out.Ints = append(out.Ints, v)
			if out.Nulls != nil {
				out.Nulls = append(out.Nulls, false)
			}
			continue
		}
		sum := s.exactTotal(t)
		if wide := s.wide[int32(group)]; wide != nil {
			if err := sum.Merge(wide); err != nil {
				return nil, err
			}
		}
		value, err := sum.Result(s.kind, s.resultType)
		if err != nil {
			return nil, err
		}
		out.appendBoxed(r.ctx, f, value)
	}
	return out, nil
}

// quickResult reports false unless the result fits 64 bits.
func (s *summer) quickResult(f *form, t total) (int64, bool) {
	divisor := int64(1)
	if s.kind == exact.Avg {
		divisor = t.count
	}
	switch sum := int64(t.low); {
	case t.count == 0:
		return 0, false
	case s.arg.class == float:
		v := math.Float64frombits(t.low) / float64(divisor)
		return storage.FloatValue(v).Int, f.class == float && v-v == 0
	case f.class != number || f.scale < s.arg.scale || t.high != sum>>63:
		return 0, false
	case divisor == 1:
		return multiplyExact(sum, codec.PowersOfTen[f.scale-s.arg.scale])
	default:
		return divideRounded(sum, codec.PowersOfTen[f.scale-s.arg.scale], divisor)
	}
}

func (s *summer) exactTotal(t total) *exact.Total {
	out := &exact.Total{Count: t.count}
	if s.arg.class == float {
		out.Float = math.Float64frombits(t.low)
		return out
	}
	var sum, low apd.BigInt
	sum.Add(sum.Lsh(apd.NewBigInt(t.high), 64), low.SetUint64(t.low))
	out.Decimal.Set(apd.NewWithBigInt(&sum, -int32(s.arg.scale)))
	return out
}
