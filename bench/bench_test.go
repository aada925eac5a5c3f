package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

// At a small size the figures mean nothing, but the answers must still be MariaDB's.
func TestAnswersAgreeWithMariaDB(t *testing.T) {
	servertest.Program(t, "mariadbd")
	b := &bench{options: options{
		Seed: 1, Rows: 40_000, Scale: 0.01, Peers: []string{mariadb}, Only: []string{"load", "import", "group", "dashboards", "send", "bulk", "tpch"},
	}}
	require.NoError(t, b.run())
}
