package main

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	// Without this, go test would reuse a result from before the server changed.
	_ "github.com/ebbdb/ebb/console"
)

func TestAShortSoak(t *testing.T) {
	steps, err := run(t.Context(), options{Kills: 10, Seed: 1, Life: 8 * time.Second, Race: os.Getenv("CI") != ""}, t.TempDir())
	require.NoError(t, err)
	for name, count := range steps {
		assert.Positive(t, count, name)
	}
}
