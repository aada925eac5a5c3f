package sqltests

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

const (
	duplicateKey   = 1062
	deadlock       = 1213
	tableChanged   = 1412
	parentHasChild = 1451
	noSuchParent   = 1452
)

// together runs work on n connections at once, each with a random source of its own.
func together(s *servertest.Server, n int, work func(i int, c *servertest.Conn, random *rand.Rand)) {
	var all sync.WaitGroup
	for i := range n {
		c := s.Connect("root", "test")
		all.Go(func() { work(i, c, rand.New(rand.NewPCG(uint64(i), 0))) })
	}
	all.Wait()
}

// attempt runs statements until one fails, and returns its error number.
func attempt(c *servertest.Conn, statements ...string) int {
	for _, statement := range statements {
		if number := c.Fails(statement); number != 0 {
			return number
		}
	}
	return 0
}

// TestBank moves money at every isolation level while the table is altered, and audits the present
// and random past times.
func TestBank(t *testing.T) {
	const accounts, tellers, transfers = 10, 6, 120
	// Each account's balance must be its opening balance and its entries.
	const audit = `SELECT SUM(balance), SUM(balance <> 100 + (SELECT IFNULL(SUM(amount), 0) FROM entries %[1]s WHERE account = a.id)) FROM accounts %[1]s a`
	for mode, sealed := range map[string]bool{"fresh": false, "sealed": true} {
		t.Run(mode, func(t *testing.T) {
			s := servertest.Start(t, servertest.Options{RealClock: true, SealEveryCommit: sealed})
			c := s.Connect("root", "test")
			c.Run("CREATE TABLE accounts (id INT PRIMARY KEY, balance INT NOT NULL CHECK (balance >= 0))",
				"CREATE TABLE entries (id INT AUTO_INCREMENT PRIMARY KEY, account INT, amount INT, FOREIGN KEY (account) REFERENCES accounts (id))")
			for id := range accounts {
				c.Run(fmt.Sprintf("INSERT INTO accounts VALUES (%d, 100)", id))
			}
			opened := time.Now()
			var busy, committed atomic.Int64
			busy.Store(tellers)
			past := map[string][]string{}
			asOf := func(at time.Time) string {
				return "FOR SYSTEM_TIME AS OF '" + at.UTC().Format("2006-01-02T15:04:05.000000Z") + "'"
			}

			together(s, tellers+2, func(i int, c *servertest.Conn, random *rand.Rand) {
				switch i {
				case tellers:
					for busy.Load() > 0 {
						clause := asOf(opened.Add(time.Duration(random.Int64N(int64(time.Since(opened))))))
						assert.Equal(t, []string{"1000 | 0"}, c.Rows(fmt.Sprintf(audit, clause)), clause)
						assert.Equal(t, []string{"1000 | 0"}, c.Rows(fmt.Sprintf(audit, "")))
						past[clause] = c.Rows("SELECT * FROM accounts " + clause + " ORDER BY id")
					}
				case tellers + 1:
					for _, change := range []string{"ADD note TEXT", "ADD KEY (balance)", "MODIFY balance DECIMAL(30) NOT NULL", "DROP note"} {
						time.Sleep(20 * time.Millisecond)
						for number := deadlock; number != 0; number = c.Fails("ALTER TABLE accounts " + change) {
							if !assert.Equal(t, deadlock, number, change) {
								return
							}
						}
					}
				default:
					defer busy.Add(-1)
					c.Run("SET SESSION TRANSACTION ISOLATION LEVEL " + []string{"REPEATABLE READ", "READ COMMITTED", "SERIALIZABLE"}[i%3])
					for range transfers {
						if transfer(t, c, random.IntN(accounts), random.IntN(accounts), 1+random.IntN(60)) {
							committed.Add(1)
						}
					}
				}
			})

			s.Crash()
			c = s.Connect("root", "test")
			assert.Greater(t, committed.Load(), int64(transfers))
			assert.Equal(t, []string{fmt.Sprint(2 * committed.Load())}, c.Rows("SELECT COUNT(*) FROM entries"))
			require.NotEmpty(t, past)
			for clause, rows := range past {
				require.Equal(t, rows, c.Rows("SELECT * FROM accounts "+clause+" ORDER BY id"), clause)
			}
		})
	}
}

// transfer reads a balance under a lock and writes what it computed, so a lock that fails shows.
func transfer(t *testing.T, c *servertest.Conn, from, to, amount int) bool {
	t.Helper()
	const overdrawn = 3819
	number := attempt(c, "BEGIN",
		fmt.Sprintf("SELECT balance INTO @had FROM accounts WHERE id = %d FOR UPDATE", from),
		fmt.Sprintf("UPDATE accounts SET balance = @had - %d WHERE id = %d", amount, from),
		fmt.Sprintf("UPDATE accounts SET balance = balance + %d WHERE id = %d", amount, to),
		fmt.Sprintf("INSERT INTO entries (account, amount) VALUES (%d, -%d), (%d, %[2]d)", from, amount, to),
		"COMMIT")
	assert.Contains(t, []int{0, deadlock, overdrawn, tableChanged}, number)
	c.Run("ROLLBACK")
	return number == 0
}

func TestIncrementsNeedNoRetry(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	c := s.Connect("root", "test")
	c.Run("CREATE TABLE t (id INT PRIMARY KEY, n INT, k INT, KEY (k))", "INSERT INTO t VALUES (1, 0, 1)")
	together(s, 8, func(i int, c *servertest.Conn, _ *rand.Rand) {
		add := []string{
			"UPDATE t SET n = n + 1 WHERE id = 1", "UPDATE t SET n = n + 1 WHERE k = 1", "UPDATE t SET n = n + 1",
			"INSERT INTO t VALUES (1, 0, 1) ON DUPLICATE KEY UPDATE n = n + 1",
		}[i%4]
		for range 50 {
			assert.Zero(t, attempt(c, add, "BEGIN", "SELECT * FROM t", add, "COMMIT"), add)
		}
	})
	assert.Equal(t, []string{"800"}, c.Rows("SELECT n FROM t"))
}

func TestKeysHoldUnderConcurrency(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	c := s.Connect("root", "test")
	c.Run("CREATE TABLE parent (id INT PRIMARY KEY)",
		"CREATE TABLE child (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(9) UNIQUE, p INT, FOREIGN KEY (p) REFERENCES parent (id))")
	together(s, 8, func(i int, c *servertest.Conn, random *rand.Rand) {
		c.Run("SET SESSION TRANSACTION ISOLATION LEVEL " + []string{"REPEATABLE READ", "READ COMMITTED"}[i%2])
		change := func() string {
			return fmt.Sprintf([]string{
				"INSERT INTO parent VALUES (%[1]d)", "DELETE FROM parent WHERE id = %[1]d", "INSERT INTO child (name, p) VALUES ('%[2]c', %[1]d)",
				"UPDATE child SET name = '%[2]c' WHERE p = %[1]d", "DELETE FROM child WHERE p = %[1]d",
			}[random.IntN(5)], random.IntN(4), "aAbBcC"[random.IntN(6)])
		}
		for range 200 {
			assert.Contains(t, []int{0, deadlock, duplicateKey, parentHasChild, noSuchParent}, attempt(c, "BEGIN", change(), change(), "COMMIT"))
			c.Run("ROLLBACK")
			assert.Equal(t, []string{"0 | 0"}, c.Rows(
				"SELECT COUNT(name) - COUNT(DISTINCT name), COUNT(p) - COUNT(parent.id) FROM child LEFT JOIN parent ON p = parent.id"))
		}
	})
}

// TestSerializableHasNoWriteSkew lets a row in only while there are fewer than three.
func TestSerializableHasNoWriteSkew(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	c := s.Connect("root", "test")
	c.Run("CREATE TABLE seats (id INT AUTO_INCREMENT PRIMARY KEY, flight INT, KEY (flight))")
	together(s, 6, func(_ int, c *servertest.Conn, _ *rand.Rand) {
		c.Run("SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE")
		for flight := range 40 {
			assert.Contains(t, []int{0, deadlock}, attempt(c, "BEGIN",
				fmt.Sprintf("SELECT COUNT(*) INTO @taken FROM seats WHERE flight = %d", flight),
				fmt.Sprintf("INSERT INTO seats (flight) SELECT %d FROM DUAL WHERE @taken < 3", flight), "COMMIT"))
		}
	})
	assert.Empty(t, c.Rows("SELECT flight FROM seats GROUP BY flight HAVING COUNT(*) > 3"))
	assert.NotEmpty(t, c.Rows("SELECT * FROM seats"))
}
