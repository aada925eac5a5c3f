package codec

import (
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/dolthub/go-mysql-server/sql"
)

// SortKey appends bytes that order text under bytes.Compare as go-mysql-server orders it under
// the collation. Printable ASCII takes one byte a character. The keys are part of the disk format.
func SortKey(dst []byte, collation uint16, text string) []byte {
	id := sql.CollationID(collation)
	if id == sql.Collation_utf8mb4_0900_bin || id == sql.Collation_binary {
		return append(dst, text...)
	}
	a := alphabetOf(id)
	for _, r := range text {
		if r < utf8.RuneSelf && a.ascii[r] != 0 {
			dst = append(dst, a.ascii[r])
			continue
		}
		weight := a.weigh(r)
		rank, exact := slices.BinarySearch(a.weights, weight)
		if exact {
			dst = append(dst, letterCode(rank))
			continue
		}
		// Only the weight of characters outside the character set needs more than three bytes.
		weight = min(weight, 1<<24-1)
		dst = append(dst, letterCode(rank)-1, byte(weight>>16), byte(weight>>8), byte(weight))
	}
	return dst
}

// alphabet gives a byte to each weight that printable ASCII has, and one to each gap between them.
type alphabet struct {
	weigh   sql.CollationSorter
	weights []int32
	ascii   [utf8.RuneSelf]byte
}

func letterCode(rank int) byte { return byte(2*rank + 3) }

var alphabets [512]atomic.Pointer[alphabet]

func alphabetOf(id sql.CollationID) *alphabet {
	if a := alphabets[id].Load(); a != nil {
		return a
	}
	a := &alphabet{weigh: id.Sorter()}
	for r := ' '; r <= '~'; r++ {
		a.weights = append(a.weights, a.weigh(r))
	}
	slices.Sort(a.weights)
	a.weights = slices.Compact(a.weights)
	for r := ' '; r <= '~'; r++ {
		rank, _ := slices.BinarySearch(a.weights, a.weigh(r))
		a.ascii[r] = letterCode(rank)
	}
	alphabets[id].Store(a)
	return a
}
