package main

import (
	"context"
	"database/sql"
	"fmt"
	"hash/crc64"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

// pastQueries take a time clause. Between them they read every kind of table, by scan, key and index.
var pastQueries = []string{
	"SELECT * FROM accounts %s ORDER BY id",
	"SELECT id FROM accounts %s WHERE balance > 0 ORDER BY id",
	"SELECT * FROM shifting %s ORDER BY id",
	"SELECT writer, COUNT(*), SUM(amount), MAX(n) FROM ledger %s GROUP BY writer ORDER BY writer",
	"SELECT COUNT(*), SUM(amount) FROM mirror %s",
	"SELECT COUNT(*), SUM(batch) FROM batches %s",
	"SELECT expires, COUNT(*), SUM(n) FROM events %s GROUP BY expires ORDER BY expires",
}

// past remembers each answer about a past time.
type past struct {
	answers []answer
	// settled is how many were asked again after a kill.
	settled  int
	compared atomic.Int64
}

type answer struct {
	query string
	sum   uint64
}

var sumTable = crc64.MakeTable(crc64.ISO)

func checksum(ctx context.Context, conn *sql.Conn, query string) (uint64, error) {
	rows, err := conn.QueryContext(ctx, query)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", query, err)
	}
	defer rows.Close()
	columns, err := rows.Columns()
	sum, cells := crc64.New(sumTable), make([]any, len(columns))
	fmt.Fprint(sum, columns)
	for i := range cells {
		cells[i] = new(sql.NullString)
	}
	for err == nil && rows.Next() {
		err = rows.Scan(cells...)
		fmt.Fprint(sum, cells...)
	}
	if err != nil {
		return 0, err
	}
	return sum.Sum64(), rows.Err()
}

func (p *past) compare(ctx context.Context, conn *sql.Conn, a answer) error {
	sum, err := checksum(ctx, conn, a.query)
	if err != nil {
		return err
	}
	if p.compared.Add(1); sum != a.sum {
		return fmt.Errorf("%w: %s has changed", errWrong, a.query)
	}
	return nil
}

func (p *past) compareFrom(ctx context.Context, conn *sql.Conn, first int) error {
	for _, a := range p.answers[first:] {
		if err := p.compare(ctx, conn, a); err != nil {
			return err
		}
	}
	p.settled = len(p.answers)
	return nil
}

// activity reads at this very moment, while commits are under way, since that is the hardest time to keep.
func (p *past) activity() *activity {
	return &activity{name: "reads of the past", step: func(ctx context.Context, conn *sql.Conn, random *rand.Rand) error {
		time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond)
		now, err := ask[string](ctx, conn, "SELECT NOW(6)")
		if err != nil {
			return err
		}
		a := answer{query: fmt.Sprintf(pastQueries[random.IntN(len(pastQueries))], "FOR SYSTEM_TIME AS OF '"+now+"'")}
		if a.sum, err = checksum(ctx, conn, a.query); err != nil {
			return err
		}
		p.answers = append(p.answers, a)
		return p.compare(ctx, conn, p.answers[random.IntN(len(p.answers))])
	}, verify: func(ctx context.Context, conn *sql.Conn) error { return p.compareFrom(ctx, conn, p.settled) }}
}
