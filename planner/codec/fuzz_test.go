package codec

import (
	"testing"

	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/stretchr/testify/require"
)

// FuzzCheckWKB checks that go-mysql-server can read whatever passes, without a panic or a large allocation.
func FuzzCheckWKB(f *testing.F) {
	line := types.LineString{Points: make([]types.Point, 4)}
	polygon := types.Polygon{Lines: []types.LineString{line}}
	f.Add(types.GeomColl{Geoms: []types.GeometryValue{
		types.Point{}, line, polygon, types.MultiPoint{Points: line.Points}, types.MultiLineString{Lines: polygon.Lines},
		types.MultiPolygon{Polygons: []types.Polygon{polygon}}, types.GeomColl{},
	}}.Serialize()[types.SRIDSize:])
	f.Fuzz(func(t *testing.T, wkb []byte) {
		if CheckWKB(wkb) != nil {
			return
		}
		if geometry, _, err := (types.GeometryType{}).Convert(t.Context(), append(make([]byte, types.SRIDSize), wkb...)); err == nil {
			require.LessOrEqual(t, len(geometry.(types.GeometryValue).Serialize()), types.SRIDSize+len(wkb))
		}
	})
}
