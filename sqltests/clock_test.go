package sqltests

import (
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ebbdb/ebb/server/servertest"
)

// startOnWrongClock returns a server, and a way to say how far its clock is off.
func startOnWrongClock(t *testing.T) (*servertest.Server, func(time.Duration)) {
	t.Helper()
	var offset atomic.Int64
	now := func() time.Time { return time.Now().Add(time.Duration(offset.Load())) }
	return servertest.Start(t, servertest.Options{RealClock: true, Now: now}), func(by time.Duration) { offset.Store(int64(by)) }
}

func TestAClockThatStepsBackChangesNoPastAnswer(t *testing.T) {
	s, setOff := startOnWrongClock(t)
	c := s.Connect("root", "test")
	c.Run("CREATE TABLE t (id INT PRIMARY KEY)")
	answers := map[string][]string{}
	for i := range 6 {
		c.Rows("INSERT INTO t VALUES (?)", i)
		query := "SELECT COUNT(*) FROM t FOR SYSTEM_TIME AS OF '" + c.Rows("SELECT NOW(6)")[0] + "'"
		answers[query] = c.Rows(query)
		assert.Equal(t, []string{strconv.Itoa(i + 1)}, answers[query])
		setOff(-time.Duration(i+1) * time.Hour)
		if i%2 == 0 {
			s.Crash()
			c = s.Connect("root", "test")
		}
	}
	assert.Len(t, answers, 6, "times rise strictly")
	for query, want := range answers {
		assert.Equal(t, want, c.Rows(query), query)
	}
}

func TestAClockThatLeapsAheadErasesNothingEarly(t *testing.T) {
	const leap = 60 * 24 * time.Hour
	s, setOff := startOnWrongClock(t)
	c := s.Connect("root", "test")
	c.Run("CREATE TABLE t (id INT PRIMARY KEY, at DATETIME, note TEXT) DELETE ROWS 30 DAYS AFTER at",
		"INSERT INTO t VALUES (1, NOW(), 'stays'), (2, NOW(), 'deleted-marker')", "DELETE FROM t WHERE id = 2")
	keepsAll := func() {
		t.Helper()
		c.Run("CALL run_maintenance('t')")
		assert.Equal(t, []string{"stays"}, c.Rows("SELECT note FROM t WHERE id = 1"))
		assert.NotEmpty(t, filesHolding(t, s, "deleted-marker"))
	}
	setOff(leap)
	c.Run("INSERT INTO t VALUES (3, NULL, 'during the leap')")
	keepsAll()
	assert.Equal(t, []string{"1"}, c.Rows("SELECT COUNT(*) FROM system.storage.predictive_optimization_operations_history WHERE operation_type = 'CLOCK_CHECK'"))

	setOff(0)
	s.Restart()
	c = s.Connect("root", "test")
	keepsAll()

	// A restart confirms the clock that it finds.
	setOff(leap)
	s.Restart()
	c = s.Connect("root", "test")
	c.Run("CALL run_maintenance('t')")
	assert.Equal(t, []string{"3"}, c.Rows("SELECT id FROM t"))
	assert.Empty(t, filesHolding(t, s, "deleted-marker"))
}
