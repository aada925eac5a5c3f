package storage

import (
	"slices"
	"unsafe"
)

// Vector holds one column's values for a run of rows. Vectors that the store hands out are shared
// and must not be changed.
type Vector struct {
	// Ints has a value for each row if the kind uses Value.Int; 0 where it is NULL.
	Ints []int64
	// Strings has an entry for each row if the kind uses Value.Text, unless Codes is set.
	Strings Strings
	// Codes, if not nil, gives each row's entry in Dict; 0 where it is NULL.
	Codes []int32
	// Dict has distinct entries, at least one. Vectors of one file's column share the pointer.
	Dict *Strings
	// Nulls is nil if no row is NULL.
	Nulls []bool
}

// Strings packs strings end to end, so that the garbage collector has no pointers to follow.
type Strings struct {
	Data []byte
	// Offsets has one more element than there are strings, or none.
	Offsets []uint32
}

// Len returns the number of strings.
func (s *Strings) Len() int { return max(len(s.Offsets)-1, 0) }

// At returns string i without copying it. Holding the result keeps all of Data in memory.
func (s *Strings) At(i int) string {
	b := s.Data[s.Offsets[i]:s.Offsets[i+1]]
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// Append adds a copy of text.
func (s *Strings) Append(text string) {
	if len(s.Offsets) == 0 {
		s.Offsets = append(s.Offsets, 0)
	}
	s.Data = append(withRoom(s.Data, len(text)), text...)
	s.Offsets = append(withRoom(s.Offsets, 1), uint32(len(s.Data)))
}

// withRoom doubles a full slice. append alone would copy a long one five times over.
func withRoom[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

// Len returns the number of rows.
func (v *Vector) Len() int { return max(len(v.Ints), len(v.Codes), v.Strings.Len()) }

// Floats returns Ints as the numbers that a column of the Float kind holds.
func (v *Vector) Floats() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(v.Ints))), len(v.Ints))
}

// Text returns row i of a text column, whether it has a dictionary or not.
func (v *Vector) Text(i int) string {
	if v.Codes != nil {
		return v.Dict.At(int(v.Codes[i]))
	}
	return v.Strings.At(i)
}

// Value returns row i.
func (v *Vector) Value(i int) Value {
	switch {
	case v.Nulls != nil && v.Nulls[i]:
		return Null
	case v.Ints != nil:
		return Value{Int: v.Ints[i]}
	}
	return Value{Text: v.Text(i)}
}

// Append adds a row to a vector that has no dictionary. It never changes earlier rows, so a copy
// of the struct stays valid while the original grows.
func (v *Vector) Append(kind Kind, value Value) {
	if value.Null && v.Nulls == nil {
		v.Nulls = make([]bool, v.Len())
	}
	if v.Nulls != nil {
		v.Nulls = append(v.Nulls, value.Null)
	}
	if kind.IsText() {
		v.Strings.Append(value.Text)
	} else {
		v.Ints = append(withRoom(v.Ints, 1), value.Int)
	}
}

func (v *Vector) slice(from, to int) *Vector {
	out := &Vector{Dict: v.Dict}
	switch {
	case v.Ints != nil:
		out.Ints = v.Ints[from:to]
	case v.Codes != nil:
		out.Codes = v.Codes[from:to]
	default:
		out.Strings = Strings{Data: v.Strings.Data, Offsets: v.Strings.Offsets[from : to+1]}
	}
	if v.Nulls != nil {
		out.Nulls = v.Nulls[from:to]
	}
	return out
}

func (v *Vector) size() int {
	return 8*cap(v.Ints) + 4*cap(v.Codes) + cap(v.Nulls) + cap(v.Strings.Data) + 4*cap(v.Strings.Offsets)
}

// repeat returns a vector with value in each of n rows.
func repeat(kind Kind, value Value, n int) *Vector {
	v := &Vector{}
	if kind.IsText() {
		v.Codes, v.Dict = make([]int32, n), &Strings{}
		v.Dict.Append(value.Text)
	} else {
		v.Ints = filled(n, value.Int)
	}
	if value.Null {
		v.Nulls = filled(n, true)
	}
	return v
}

func filled[T any](n int, value T) []T {
	out := make([]T, n)
	for i := range out {
		out[i] = value
	}
	return out
}
