package vector

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestLevelNumbersPairsAsAMapWould(t *testing.T) {
	type pair struct {
		parent int32
		value  int64
		null   bool
	}
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.SampledFrom([]int64{0, math.MinInt64, math.MaxInt64 - 100, -5000}).Draw(t, "base")
		spread := rapid.SampledFrom([]int64{10, 100, 40_000, math.MaxInt64}).Draw(t, "spread")
		l, model := &level{cellLimit: minCells}, map[pair]int32{}
		for range 8 {
			var parents, want []int32
			var values []int64
			var nulls []bool
			for range rapid.IntRange(1, 40).Draw(t, "rows") {
				p := pair{rapid.Int32Range(0, 5).Draw(t, "parent"), base + rapid.Int64Range(0, spread).Draw(t, "value"), rapid.IntRange(0, 9).Draw(t, "null") == 9}
				parents, values, nulls = append(parents, p.parent), append(values, p.value), append(nulls, p.null)
				if p.null {
					p.value = 0
				}
				if _, known := model[p]; !known {
					model[p] = int32(len(model))
				}
				want = append(want, model[p])
			}
			ids := make([]int32, len(values))
			l.lookup(ids, parents, values)
			for i, id := range ids {
				if known, ok := model[pair{parents[i], values[i], false}]; ok && int(known) < l.len() {
					require.Equal(t, known, id)
				} else {
					require.EqualValues(t, -1, id)
				}
			}
			l.insert(ids, parents, values, nulls)
			require.Equal(t, want, ids)
		}
	})
}
