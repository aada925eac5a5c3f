package storage

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/require"
)

// crash is the disk as a power cut would leave it, and how many commits had been acknowledged.
type crash struct {
	disk         *vfs.MemFS
	before       string
	acknowledged int
}

// crashRecorder cuts the power, on a copy of the disk, before each write and sync.
type crashRecorder struct {
	disk         *vfs.MemFS
	acknowledged atomic.Int64

	mu      sync.Mutex
	random  *rand.Rand
	crashes []crash
}

func (c *crashRecorder) record(op errorfs.Op) error {
	if op.Kind.ReadOrWrite() != errorfs.OpIsWrite || op.Kind == errorfs.OpFileClose {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	acknowledged := int(c.acknowledged.Load())
	// What was not synced is lost, kept, or some of each.
	disk := c.disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50 * c.random.IntN(3), RNG: c.random})
	c.crashes = append(c.crashes, crash{disk, fmt.Sprintf("operation %d on %s", op.Kind, op.Path), acknowledged})
	return nil
}

func TestACrashKeepsEveryAcknowledgedCommitAndNoPartOfAnother(t *testing.T) {
	for _, seed := range []uint64{1, 2, 5, 6} {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			recorder := &crashRecorder{disk: vfs.NewCrashableMem(), random: rand.New(rand.NewPCG(seed, 1))}
			w := newWorkload(t, seed, testOptions(errorfs.Wrap(recorder.disk, errorfs.InjectorFunc(recorder.record))))
			w.onCommit = func() { recorder.acknowledged.Add(1) }
			for range 30 {
				w.step()
			}
			require.NoError(t, w.store.Close())
			require.Greater(t, len(w.commits), 8)
			for _, c := range recorder.crashes {
				w.compareAfterCrash(c)
			}
		})
	}
}

func (w *workload) compareAfterCrash(c crash) {
	s, err := Open(testOptions(c.disk))
	require.NoError(w.t, err, c.before)
	defer func() { require.NoError(w.t, s.Close()) }()
	if c.acknowledged > 0 {
		require.GreaterOrEqual(w.t, s.Latest(), w.commits[c.acknowledged-1], c.before)
	}
	w.comparePast(s, s.Latest())
	require.NoError(w.t, s.Check(w.t.Context()), c.before)
	var names []string
	found, err := s.data.local.List(w.t.Context(), dataDir+"/")
	require.NoError(w.t, err)
	for _, o := range found {
		names = append(names, o.Name)
	}
	require.ElementsMatch(w.t, filesInUse(s), names, c.before)
}

func filesInUse(s *Store) []string {
	var names []string
	seen := map[*file]bool{nil: true}
	for _, t := range s.allTables() {
		for _, p := range t.state.Load().parts() {
			if f := p.file(); !seen[f] {
				seen[f], names = true, append(names, f.name())
			}
		}
	}
	return names
}
