package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"
)

const (
	accounts = 200
	// batchRows makes a commit too large for the log.
	batchRows = 3000
)

var errWrong = errors.New("wrong answer")

func values(n int, row func(i int) string) string {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = "(" + row(i) + ")"
	}
	return strings.Join(rows, ",")
}

func setUp(ctx context.Context, conn *sql.Conn) error {
	return execute(ctx, conn,
		"CREATE TABLE accounts (id INT PRIMARY KEY, balance BIGINT NOT NULL, KEY (balance))",
		"ALTER TABLE accounts SET TBLPROPERTIES ('publish.formats' = 'delta,iceberg')",
		"INSERT INTO accounts VALUES "+values(accounts, func(i int) string { return fmt.Sprint(i, ",0") }),
		"CREATE TABLE ledger (writer INT, n INT, payer INT, payee INT, amount INT, PRIMARY KEY (writer, n))",
		"CREATE OR REFRESH STREAMING TABLE mirror AS SELECT writer, n, amount FROM STREAM(ledger)",
		"CREATE TABLE batches (i INT PRIMARY KEY, batch INT, pad TEXT)",
		"INSERT INTO batches VALUES "+values(batchRows, func(i int) string { return fmt.Sprint(i, ",0,REPEAT('x', 800)") }),
		"CREATE TABLE shifting (id INT PRIMARY KEY, c0 INT DEFAULT 0)",
		"INSERT INTO shifting (id) VALUES (1), (2), (3)",
		"CREATE TABLE twin CLONE accounts",
		"CREATE TABLE events (n INT, expires BOOL, at DATETIME(6), PRIMARY KEY (n, expires)) DELETE ROWS 1 DAYS AFTER at",
		"CREATE TABLE secrets (n INT PRIMARY KEY, secret TEXT)")
}

// sequence numbers an activity's commits, so that the newest tells whether any is lost.
type sequence struct {
	// newest asks for its number.
	newest       string
	acknowledged atomic.Int64
}

// verify lets the commit that the kill cut short be there or not.
func (q *sequence) verify(ctx context.Context, conn *sql.Conn) error {
	found, err := ask[int64](ctx, conn, q.newest)
	if want := q.acknowledged.Swap(found); err == nil && found != want && found != want+1 {
		return fmt.Errorf("%w: %s gives %d, and %d was acknowledged", errWrong, q.newest, found, want)
	}
	return err
}

// addSequence adds an activity whose n-th step is the statements of one commit, after which it waits for up to rest.
func (s *soak) addSequence(name, newest string, rest time.Duration, commit func(n int64, random *rand.Rand) []string) {
	q := &sequence{newest: newest}
	s.books = append(s.books, q)
	s.activities = append(s.activities, &activity{name: name, verify: q.verify, step: func(ctx context.Context, conn *sql.Conn, random *rand.Rand) error {
		time.Sleep(time.Duration(random.Int64N(int64(rest) + 1)))
		err := execute(ctx, conn, commit(q.acknowledged.Load()+1, random)...)
		if err == nil {
			q.acknowledged.Add(1)
		}
		return err
	}})
}

func (s *soak) addActivities() {
	for writer := range 3 {
		s.addSequence(fmt.Sprint("transfers of writer ", writer), fmt.Sprintf("SELECT COALESCE(MAX(n), 0) FROM ledger WHERE writer = %d", writer), 2*time.Millisecond,
			func(n int64, random *rand.Rand) []string {
				payer, payee, amount := random.IntN(accounts), random.IntN(accounts), 1+random.IntN(100)
				return []string{"BEGIN",
					fmt.Sprintf("UPDATE accounts SET balance = balance - %d WHERE id = %d", amount, payer),
					fmt.Sprintf("UPDATE accounts SET balance = balance + %d WHERE id = %d", amount, payee),
					fmt.Sprintf("INSERT INTO ledger VALUES (%d, %d, %d, %d, %d)", writer, n, payer, payee, amount),
					"COMMIT"}
			})
	}
	s.addSequence("large updates", "SELECT MAX(batch) FROM batches", 600*time.Millisecond, func(n int64, _ *rand.Rand) []string {
		return []string{fmt.Sprintf("UPDATE batches SET batch = %d", n)}
	})
	s.addSequence("changes of columns", "SELECT MAX(CAST(SUBSTRING(column_name, 2) AS SIGNED)) FROM information_schema.columns"+
		" WHERE table_schema = 'soak' AND table_name = 'shifting' AND column_name LIKE 'c%'", 400*time.Millisecond, func(n int64, random *rand.Rand) []string {
		kind := []string{"INT", "DECIMAL(20,2)", "VARCHAR(20)"}[random.IntN(3)]
		return []string{fmt.Sprintf("ALTER TABLE shifting ADD COLUMN c%d %s DEFAULT %[1]d, DROP COLUMN c%[3]d", n, kind, n-1)}
	})
	s.addSequence("rows that expire", "SELECT COUNT(*) FROM events WHERE NOT expires", 50*time.Millisecond, func(n int64, _ *rand.Rand) []string {
		return []string{fmt.Sprintf("INSERT INTO events VALUES (%d, FALSE, NOW(6)), (%[1]d, TRUE, NOW(6) - INTERVAL 1 DAY)", n)}
	})
	s.activities = append(s.activities, erasures(), undoing(), upkeep(), s.past.activity(), s.backups())
}

// erasures never lets an erased row come back.
func erasures() *activity {
	var last, erased int64
	return &activity{name: "erasures", step: func(ctx context.Context, conn *sql.Conn, random *rand.Rand) error {
		time.Sleep(time.Duration(random.IntN(800)) * time.Millisecond)
		last++
		err := execute(ctx, conn, fmt.Sprintf("INSERT INTO secrets VALUES (%d, 'first')", last), "UPDATE secrets SET secret = 'second'", "ERASE FROM secrets WHERE n > 0")
		if err == nil {
			erased = last
		}
		return err
	}, verify: func(ctx context.Context, conn *sql.Conn) error {
		return none(ctx, conn, fmt.Sprintf("SELECT COUNT(*) FROM secrets FOR SYSTEM_TIME ALL WHERE n <= %d", erased))
	}}
}

// undoing leaves twin as accounts once stood, whatever it is cut short in.
func undoing() *activity {
	return &activity{name: "clones, restores and undrops", step: func(ctx context.Context, conn *sql.Conn, random *rand.Rand) error {
		time.Sleep(time.Duration(random.IntN(600)) * time.Millisecond)
		before, err := ask[string](ctx, conn, "SELECT NOW(6)")
		if err != nil {
			return err
		}
		return execute(ctx, conn, [][]string{
			{"CREATE OR REPLACE TABLE twin CLONE accounts"},
			{"UPDATE twin SET balance = -balance", "RESTORE TABLE twin TO TIMESTAMP AS OF '" + before + "'"},
			{"DROP TABLE twin", "UNDROP TABLE twin"},
		}[random.IntN(3)]...)
	}, verify: func(ctx context.Context, conn *sql.Conn) error {
		there, err := ask[bool](ctx, conn, "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = 'soak' AND table_name = 'twin'")
		if err == nil && !there {
			err = execute(ctx, conn, "UNDROP TABLE twin")
		}
		return errors.Join(err, none(ctx, conn, fmt.Sprintf("SELECT ABS(SUM(balance)) + ABS(COUNT(*) - %d) FROM twin", accounts)))
	}}
}

func upkeep() *activity {
	return &activity{name: "compactions and publications", step: func(ctx context.Context, conn *sql.Conn, random *rand.Rand) error {
		time.Sleep(time.Duration(random.IntN(600)) * time.Millisecond)
		table := []string{"accounts", "ledger", "mirror", "batches", "events"}[random.IntN(5)]
		if random.IntN(2) == 0 {
			return execute(ctx, conn, "OPTIMIZE TABLE "+table)
		}
		return execute(ctx, conn, "CALL run_maintenance('"+table+"')")
	}}
}

// none fails unless a query gives 0.
func none(ctx context.Context, conn *sql.Conn, query string) error {
	n, err := ask[int64](ctx, conn, query)
	if err == nil && n != 0 {
		return fmt.Errorf("%w: %s gives %d", errWrong, query, n)
	}
	return err
}

// consistent finds half a commit, or a gap among them.
func consistent(ctx context.Context, conn *sql.Conn) error {
	return errors.Join(
		none(ctx, conn, "SELECT COUNT(*) FROM (SELECT writer FROM ledger GROUP BY writer HAVING COUNT(*) <> MAX(n)) gaps"),
		none(ctx, conn, "SELECT COUNT(*) FROM accounts a"+
			" LEFT JOIN (SELECT payee, SUM(amount) total FROM ledger GROUP BY payee) got ON payee = a.id"+
			" LEFT JOIN (SELECT payer, SUM(amount) total FROM ledger GROUP BY payer) paid ON payer = a.id"+
			" WHERE balance <> COALESCE(got.total, 0) - COALESCE(paid.total, 0)"),
		none(ctx, conn, "SELECT COUNT(*) FROM (SELECT writer FROM mirror GROUP BY writer HAVING COUNT(*) <> MAX(n) OR 2 * SUM(n) <> MAX(n) * (MAX(n) + 1)) gaps"),
		none(ctx, conn, fmt.Sprintf("SELECT MAX(batch) - MIN(batch) + ABS(COUNT(*) - %d) FROM batches", batchRows)))
}

// caughtUp shows that the background jobs finish what the kills interrupted.
func caughtUp(ctx context.Context, conn *sql.Conn) error {
	if err := execute(ctx, conn, "REFRESH STREAMING TABLE mirror", "CALL run_maintenance('events')"); err != nil {
		return err
	}
	return errors.Join(
		none(ctx, conn, "SELECT (SELECT SUM(amount) FROM ledger) - (SELECT SUM(amount) FROM mirror)"),
		none(ctx, conn, "SELECT COUNT(*) FROM events WHERE expires"))
}
