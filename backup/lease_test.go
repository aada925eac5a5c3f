package backup

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/objects"
)

func TestOneProgramAtATimeWorksAtALocation(t *testing.T) {
	defer func(usual time.Duration) { leaseLength = usual }(leaseLength)
	leaseLength = 2 * time.Second
	dir, ctx := t.TempDir(), t.Context()
	where, err := objects.Open(ctx, dir)
	require.NoError(t, err)

	require.NoError(t, objects.Write(ctx, where, leasesDir+"killed", nil))
	require.NoError(t, os.Chtimes(filepath.Join(dir, leasesDir, "killed"), time.Time{}, time.Now().Add(-time.Hour)))
	require.NoError(t, withLease(ctx, where, func(context.Context) error {
		_, err := Prune(ctx, where, time.Now())
		require.ErrorContains(t, err, "another backup is running")
		return nil
	}))
	left, err := where.List(ctx, "")
	require.NoError(t, err)
	require.Empty(t, left)
}
