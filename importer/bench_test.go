package importer

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkSend is the client's share of an import.
func BenchmarkSend(b *testing.B) {
	const rows = 200_000
	content := []byte("id,customer,product,region,status,quantity,amount,at,note\n")
	for i := range rows {
		content = fmt.Appendf(content, "%d,%d,%d,north,shipped,%d,%d.%02d,2030-01-%02d 10:20:%02d,maple marble meadow mint\n", i, i%9973, i%997, i%20, i%1000, i%100, 1+i%28, i%60)
	}
	j := &job{path: filepath.Join(b.TempDir(), "rows.csv")}
	require.NoError(b, os.WriteFile(j.path, content, 0o600))
	p, err := j.planFrom(b.Context(), sampleRows)
	require.NoError(b, err)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		_, err := j.send(b.Context(), p, io.Discard)
		require.NoError(b, err)
	}
}
