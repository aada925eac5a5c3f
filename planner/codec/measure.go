package codec

import (
	"encoding/binary"

	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
)

// MaxDepth bounds how deep JSON documents and geometries nest, since all that reads them recurses.
const MaxDepth = 100

// The errors for values beyond MaxDepth.
var (
	ErrDeepJSON     = mysql.NewSQLError(3157, "22032", "The JSON document exceeds the maximum depth of %d", MaxDepth)
	ErrDeepGeometry = mysql.NewSQLError(3037, "22023", "Invalid GIS data: collections nest more than %d deep", MaxDepth)
)

// Measure returns about how many bytes a value has when it is stored, or an error if it nests too deeply.
func Measure(v any) (int64, error) { return measure(v, 1) }

func measure(v any, depth int) (size int64, err error) {
	const scalarBytes = 2
	add := func(member any, more int) {
		if err == nil {
			var n int64
			n, err = measure(member, depth+1)
			size += n + int64(more)
		}
	}
	switch v := v.(type) {
	case nil:
	case string:
		size = int64(len(v))
	case []byte:
		size = int64(len(v))
	case types.JSONDocument:
		return measure(v.Val, depth)
	case *types.JSONDocument:
		return measure(v.Val, depth)
	case []any:
		if depth > MaxDepth {
			return 0, ErrDeepJSON
		}
		for _, member := range v {
			add(member, len(", "))
		}
	case map[string]any:
		if depth > MaxDepth {
			return 0, ErrDeepJSON
		}
		for key, member := range v {
			add(member, len(key)+len(`"": , `))
		}
	case types.GeomColl:
		if depth > MaxDepth {
			return 0, ErrDeepGeometry
		}
		for _, member := range v.Geoms {
			add(member, types.WKBHeaderSize)
		}
	case types.GeometryValue:
		size = int64(len(v.Serialize()))
	default:
		size = scalarBytes
	}
	return size, err
}

var errBadWKB = mysql.NewSQLError(3037, "22023", "Invalid GIS data: the bytes are no geometry")

// CheckWKB makes sure that a geometry's bytes hold what their counts say. go-mysql-server allocates by the counts.
func CheckWKB(wkb []byte) error {
	_, err := skipGeometry(wkb, 1, 0)
	return err
}

// skipGeometry reads a geometry as go-mysql-server will. want is the type that it must have, or 0 for any.
func skipGeometry(wkb []byte, depth int, want uint32) (rest []byte, err error) {
	if depth > MaxDepth {
		return nil, ErrDeepGeometry
	}
	if len(wkb) < types.WKBHeaderSize+types.CountSize {
		return nil, errBadWKB
	}
	var order binary.ByteOrder = binary.LittleEndian
	if wkb[0] == 0 {
		order = binary.BigEndian
	}
	kind, rest := order.Uint32(wkb[1:]), wkb[types.WKBHeaderSize:]
	skip := func(bytes uint64) {
		if bytes > uint64(len(rest)) {
			bytes, err = uint64(len(rest)), errBadWKB
		}
		rest = rest[bytes:]
	}
	count := func() (n uint64) {
		if len(rest) >= types.CountSize {
			n = uint64(order.Uint32(rest))
		}
		skip(types.CountSize)
		return n
	}
	switch {
	case want != 0 && kind != want, kind < types.WKBPointID, kind > types.WKBGeomCollID:
		return nil, errBadWKB
	case kind == types.WKBPointID:
		skip(types.PointSize)
	case kind == types.WKBLineID:
		skip(count() * types.PointSize)
	case kind == types.WKBPolyID:
		for n := count(); n > 0 && err == nil; n-- {
			skip(count() * types.PointSize)
		}
	default:
		member := map[uint32]uint32{types.WKBMultiPointID: types.WKBPointID, types.WKBMultiLineID: types.WKBLineID, types.WKBMultiPolyID: types.WKBPolyID}[kind]
		for n := count(); n > 0 && err == nil; n-- {
			rest, err = skipGeometry(rest, depth+1, member)
		}
	}
	return rest, err
}
