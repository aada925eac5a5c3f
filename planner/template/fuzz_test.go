package template

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzSplit checks that a statement's key has a place for each value of a row.
func FuzzSplit(f *testing.F) {
	f.Add("SELECT a, 'b' FROM `t` /* c */ WHERE a BETWEEN -1.5 AND 2 AND b IN ('x''y', 'z\\n') LIMIT 3")
	f.Add("INSERT INTO t VALUES (1, NULL), (2, 'a');")
	f.Fuzz(func(t *testing.T, text string) {
		var split Template
		if split.Split(text, nil) {
			require.GreaterOrEqual(t, bytes.Count(split.Key, []byte("?"))*max(split.Rows, 1), len(split.Values))
		}
	})
}
