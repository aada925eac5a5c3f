package storage

import (
	"slices"
	"strings"
)

// Range bounds a prefix of an index's parts. An empty bound is open-ended, NULL sorts first, and
// equal closed bounds make an equality. On a part with a Prefix the result is a superset.
type Range struct {
	Low, High         []Value
	LowOpen, HighOpen bool // true leaves the bound out
}

// span is the keys from low up to, but without, high.
type span struct {
	low, high string
	// exact marks the span of one unique key, which is low.
	exact bool
}

var allKeys = span{high: keyEnd}

func (s span) contains(key string) bool { return s.low <= key && key < s.high }

// after returns what a walk through s has left once it has passed key.
func (s span) after(key string, reverse bool) span {
	if reverse {
		return span{low: s.low, high: key}
	}
	return span{low: key + "\x00", high: s.high}
}

// before returns the part of s that lies outside rest, which is s's tail in walking order.
func (s span) before(rest span, reverse bool) span {
	if reverse {
		return span{low: rest.high, high: s.high}
	}
	return span{low: s.low, high: rest.low}
}

// spans returns the ranges' keys in order, without overlaps.
func (k *keySpec) spans(ranges []Range) []span {
	if ranges == nil {
		return []span{allKeys}
	}
	spans := make([]span, 0, len(ranges))
	for _, r := range ranges {
		if s := k.span(r); s.low < s.high {
			spans = append(spans, s)
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return strings.Compare(a.low, b.low) })
	merged := spans[:0]
	for _, s := range spans {
		n := len(merged)
		switch {
		case n == 0 || merged[n-1].high <= s.low:
			merged = append(merged, s)
		case merged[n-1] != s:
			merged[n-1] = span{low: merged[n-1].low, high: max(merged[n-1].high, s.high)}
		}
	}
	return merged
}

func (k *keySpec) span(r Range) span {
	low, lowOpen := k.widen(r.Low, r.LowOpen)
	high, highOpen := k.widen(r.High, r.HighOpen)
	s := span{low: k.prefix(low)}
	if !lowOpen && !highOpen && slices.Equal(low, high) {
		s.high = s.low + keyEnd
		s.exact = k.unique && len(low) == k.own && !slices.Contains(low, Null)
		return s
	}
	s.high = k.prefix(high)
	if lowOpen {
		s.low += keyEnd
	}
	if !highOpen {
		s.high += keyEnd
	}
	return s
}

// widen closes a bound that is empty, or whose last value the index keeps only a prefix of.
func (k *keySpec) widen(values []Value, open bool) ([]Value, bool) {
	last := len(values) - 1
	return values, open && last >= 0 && (k.prefixes[last] == 0 || values[last].Null)
}
