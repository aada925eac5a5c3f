package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

var (
	events = table{"events", `id BIGINT NOT NULL, customer_id INT NOT NULL, product_id INT NOT NULL,
		region VARCHAR(16) NOT NULL, status VARCHAR(12) NOT NULL, quantity INT NOT NULL, amount DECIMAL(10,2) NOT NULL,
		created_at DATETIME NOT NULL, note VARCHAR(60) NOT NULL`, "id", []string{"customer_id"}}
	customers = table{"customers", "id INT NOT NULL, name VARCHAR(40) NOT NULL, country VARCHAR(20) NOT NULL, tier INT", "id", nil}
	products  = table{"products", "id INT NOT NULL, category VARCHAR(20) NOT NULL, price DECIMAL(8,2) NOT NULL", "id", nil}

	regions  = strings.Fields("north south east west central coast hills islands")
	statuses = strings.Fields("paid paid paid paid shipped shipped open refunded")
	nouns    = strings.Fields(`almond amber anchor basket beacon birch bridge candle canyon cedar chalk cherry clover cobalt
		copper coral cotton delta ember falcon fennel forest garnet ginger granite green harbor hazel heron indigo ivory
		jasper juniper kettle lagoon lantern lemon linen maple marble meadow mint nectar olive orchid pebble pepper plum
		quartz raven river saffron salmon slate spruce thistle timber tulip velvet violet walnut willow yarrow zinc`)
)

const (
	productCount      = 1000
	eventsPerCustomer = 20
	quarterUpdate     = "UPDATE events SET amount = amount + 1, status = 'adjusted' WHERE id % 4 = 0"
)

// dice gives seeded values.
type dice struct{ *rand.Rand }

// dice returns a stream of its own for each number, so that no section's data depends on which ran before.
func (b *bench) dice(stream uint64) dice { return dice{rand.New(rand.NewPCG(b.Seed, stream))} }

func (d dice) between(least, most int) int { return least + d.IntN(most-least+1) }

func (d dice) pick(from []string) string { return from[d.IntN(len(from))] }

func (d dice) words(from []string, n int) string {
	picked := make([]string, n)
	for i := range picked {
		picked[i] = d.pick(from)
	}
	return strings.Join(picked, " ")
}

func cents(n int) string {
	if n < 0 {
		return "-" + cents(-n)
	}
	return fmt.Sprintf("%d.%02d", n/100, n%100)
}

// event returns row id of n. They span two years, roughly in order of time.
func (d dice) event(id, n int) []any {
	const span = 2 * 365 * 24 * 60 * 60
	at := time.Date(2024, 1, 1, 0, 0, int(float64(id)/float64(n)*span)+d.IntN(3600), 0, time.UTC)
	return []any{
		id, d.between(1, max(n/eventsPerCustomer, 1)), d.between(1, productCount), d.pick(regions), d.pick(statuses),
		d.between(1, 20), cents(d.between(100, 99999)), at.Format(time.DateTime), d.words(nouns, d.between(3, 5)),
	}
}

// writeFile makes a file of tab-separated rows, and returns its path.
func (b *bench) writeFile(name string, generate func(emit func(cells ...any))) (string, error) {
	file, err := os.Create(filepath.Join(b.dir, name+".tsv"))
	if err != nil {
		return "", err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	generate(func(cells ...any) {
		for i, cell := range cells {
			if i > 0 {
				_ = out.WriteByte('\t')
			}
			_, _ = fmt.Fprint(out, cell)
		}
		_ = out.WriteByte('\n') // Flush reports any failure.
	})
	return file.Name(), errors.Join(out.Flush(), file.Close())
}

// fill creates a table on each system and loads generated rows, and returns how long the loads took.
func (b *bench) fill(systems []*system, t table, generate func(emit func(cells ...any))) (figures, error) {
	path, err := b.writeFile(t.name, generate)
	for _, s := range systems {
		err = errors.Join(err, s.create(b.ctx, t))
	}
	if err != nil {
		return nil, err
	}
	f, err := once(systems, func(s *system) error { return s.load(b.ctx, t.name, path) })
	for _, s := range systems {
		err = errors.Join(err, s.analyze(b.ctx, t.name))
	}
	return f, errors.Join(err, os.Remove(path))
}

func (b *bench) fillEvents(systems []*system, name string, n int) (figures, error) {
	d := b.dice(1)
	return b.fill(systems, events.named(name), func(emit func(...any)) {
		for id := 1; id <= n; id++ {
			emit(d.event(id, n)...)
		}
	})
}

// needEvents loads the main tables into every system, once.
func (b *bench) needEvents() (err error) {
	if b.loadTimes != nil {
		return nil
	}
	d := b.dice(2)
	_, err = b.fill(b.systems, customers, func(emit func(...any)) {
		for id := 1; id <= max(b.Rows/eventsPerCustomer, 1); id++ {
			emit(id, d.words(nouns, 2), d.pick(nouns[:40]), d.between(1, 5))
		}
	})
	if err != nil {
		return err
	}
	_, err = b.fill(b.systems, products, func(emit func(...any)) {
		for id := 1; id <= productCount; id++ {
			emit(id, d.pick(nouns[40:]), cents(d.between(100, 49999)))
		}
	})
	if err == nil {
		b.loadTimes, err = b.fillEvents(b.systems, events.name, b.Rows)
	}
	return err
}

// needChange updates a quarter of the events on every system, once.
func (b *bench) needChange() (err error) {
	if err := b.needEvents(); err != nil || b.update != nil {
		return err
	}
	b.unchanged = map[*system]string{}
	for _, s := range b.only(mariadb) {
		if b.unchanged[s], err = s.timeClause(b.ctx); err != nil {
			return err
		}
	}
	b.update, err = once(b.systems, func(s *system) error { return s.exec(b.ctx, quarterUpdate) })
	return err
}
