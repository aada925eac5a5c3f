package sqltests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

func TestAnErrorDoesNotSendBackALargeValue(t *testing.T) {
	root := servertest.Start(t, servertest.Options{}).Connect("root", "test")
	root.Run("CREATE TABLE t (v TEXT)")
	_, err := root.Try("INSERT INTO t VALUES (?)", strings.Repeat("é", 100_000))
	require.Equal(t, 1406, servertest.ErrorNumber(err))
	require.Less(t, len(err.Error()), 600)
	require.ErrorContains(t, err, "too large for column 'v'")
}
