package sqltests

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

func startStreams(t *testing.T, options servertest.Options) (*servertest.Server, *servertest.Conn) {
	t.Helper()
	server := servertest.Start(t, options)
	root := server.Connect("root", "test")
	root.Run("CREATE TABLE src (id INT PRIMARY KEY, n INT)",
		"CREATE STREAMING TABLE first AS SELECT id FROM STREAM(src) OPTIONS (skipChangeCommits)",
		"CREATE STREAMING TABLE second AS SELECT id FROM STREAM(first)")
	return server, root
}

func TestAStreamTakesEachRowOnceAcrossCrashes(t *testing.T) {
	for seed := range uint64(2) {
		r := rand.New(rand.NewPCG(seed, 5))
		server, root := startStreams(t, servertest.Options{SealEveryCommit: seed == 1})
		const rounds = 30
		interrupted := 0
		for round := range rounds {
			root.Run(fmt.Sprintf("INSERT INTO src VALUES (%d, 0), (%d, 0)", 2*round, 2*round+1),
				fmt.Sprintf(pick(r, []string{"UPDATE src SET n = n + 1 WHERE id >= %d", "DELETE FROM src WHERE id = %d"}), r.IntN(2*round+2)))
			if server.CrashDuring(int64(1+round%6), func() { root.Run("CALL advance_clock('1 second')") }) {
				interrupted++
			}
			root = server.Connect("root", "test")
		}
		require.Greater(t, interrupted, rounds/2)
		root.Run("REFRESH STREAMING TABLE first", "REFRESH STREAMING TABLE second")
		require.Equal(t, []string{fmt.Sprintf("%d | %[1]d", 2*rounds)}, root.Rows("SELECT COUNT(*), COUNT(DISTINCT id) FROM second"))
	}
}

func TestStreamsFollowConcurrentWritersByThemselves(t *testing.T) {
	const writers, each = 4, 100
	server, root := startStreams(t, servertest.Options{RealClock: true})
	var running sync.WaitGroup
	for w := range writers {
		c := server.Connect("root", "test")
		running.Go(func() {
			for i := range each {
				assert.Zero(t, c.Fails(fmt.Sprintf("INSERT INTO src VALUES (%d, 0)", w*each+i)))
				if w == 0 && i%10 == 0 {
					assert.Zero(t, c.Fails("REFRESH STREAMING TABLE first"))
				}
			}
		})
	}
	running.Wait()
	require.Eventually(t, func() bool {
		return root.Rows("SELECT COUNT(*), COUNT(DISTINCT id) FROM second")[0] == fmt.Sprintf("%d | %[1]d", writers*each)
	}, time.Minute, 20*time.Millisecond)
}

func TestAStoppedStreamSaysWhyAndQuotesNoRow(t *testing.T) {
	_, root := startStreams(t, servertest.Options{})
	status := func() string {
		lines := root.Rows("DESCRIBE TABLE EXTENDED strict")
		return lines[slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "Stream Status") })]
	}
	root.Run("CREATE STREAMING TABLE strict (n INT PRIMARY KEY) AS SELECT n FROM STREAM(src)")
	require.Contains(t, status(), "RUNNING")
	root.Run("INSERT INTO src VALUES (1, 987654), (2, 987654)", "CALL advance_clock('1 second')")
	require.Contains(t, status(), "STOPPED: error 1062")
	require.NotContains(t, status(), "987654")
	root.Run("DELETE FROM src WHERE id = 2", "REFRESH STREAMING TABLE strict FULL")
	require.Contains(t, status(), "RUNNING")
	root.Run("DELETE FROM src", "CALL advance_clock('1 second')")
	require.Contains(t, status(), "skipChangeCommits")
}
