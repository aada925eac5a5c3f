package main

import (
	"fmt"
	"strings"
)

// dashboard is a query in which {events} stands for that table, now or in the past.
type dashboard struct{ name, text string }

var dashboards = []dashboard{
	{"filtered GROUP BY with SUM", `SELECT region, COUNT(*), SUM(amount) FROM {events}
		WHERE status = 'paid' AND quantity > 5 GROUP BY region ORDER BY region`},
	{"two keys, four aggregates", `SELECT region, status, SUM(amount * quantity), AVG(amount), MIN(amount), MAX(quantity)
		FROM {events} GROUP BY region, status ORDER BY region, status`},
	{"by day", `SELECT CAST(created_at AS DATE) AS d, COUNT(*), SUM(amount) FROM {events} GROUP BY d ORDER BY d`},
	{"by month, with CASE", `SELECT YEAR(created_at) AS y, MONTH(created_at) AS m,
		SUM(CASE WHEN status IN ('paid', 'shipped') THEN amount ELSE 0 END), SUM(CASE WHEN status = 'refunded' THEN 1 ELSE 0 END)
		FROM {events} WHERE created_at >= '2024-07-01' GROUP BY y, m ORDER BY y, m`},
	{"top 10 rows", `SELECT id, amount, created_at FROM {events} WHERE region <> 'north' ORDER BY amount DESC, id LIMIT 10`},
	{"top 10 customers", `SELECT customer_id, SUM(amount) AS total FROM {events}
		GROUP BY customer_id HAVING COUNT(*) > 3 ORDER BY total DESC, customer_id LIMIT 10`},
	{"COUNT(DISTINCT)", `SELECT region, COUNT(DISTINCT customer_id) FROM {events} GROUP BY region ORDER BY region`},
	{"join", `SELECT c.country, COUNT(*), SUM(e.amount) FROM {events} e JOIN customers c ON c.id = e.customer_id
		GROUP BY c.country ORDER BY c.country`},
	{"star join", `SELECT p.category, c.tier, SUM(e.quantity * p.price) FROM {events} e
		JOIN products p ON p.id = e.product_id LEFT JOIN customers c ON c.id = e.customer_id
		WHERE e.status <> 'open' GROUP BY p.category, c.tier ORDER BY p.category, c.tier`},
	{"LIKE '%x%'", `SELECT COUNT(*), SUM(amount) FROM {events} WHERE note LIKE '%lantern%'`},
	{"window over an aggregate", `WITH daily AS (SELECT region, product_id, SUM(amount) AS total FROM {events} GROUP BY region, product_id)
		SELECT * FROM (SELECT region, product_id, total, RANK() OVER (PARTITION BY region ORDER BY total DESC) AS place FROM daily) ranked
		WHERE place <= 3 ORDER BY region, place, product_id`},
}

func (d dashboard) on(table string) string { return strings.ReplaceAll(d.text, "{events}", table) }

// group is one query on a table of its own, so that the change which makes a past leaves the others alone.
func (b *bench) group() error {
	systems, query := b.only(mariadb), dashboards[0]
	if _, err := b.fillEvents(systems, "sales", b.Rows); err != nil {
		return err
	}
	f, _, err := b.race(systems, always(query.on("sales")))
	if err != nil {
		return err
	}
	b.report.add(query.name+", present", seconds, f, goal{mariadb, 10})
	before := map[*system]string{}
	for _, s := range systems {
		if before[s], err = s.timeClause(b.ctx); err != nil {
			return err
		}
		if err := s.exec(b.ctx, "UPDATE sales SET amount = 0 WHERE id % 4 = 0"); err != nil {
			return err
		}
	}
	if f, _, err = b.race(systems, func(s *system) string { return query.on("sales" + before[s]) }); err != nil {
		return err
	}
	b.report.add(query.name+", past", seconds, f, goal{mariadb, 10})
	return nil
}

func (b *bench) dashboards() error {
	if err := b.needEvents(); err != nil {
		return err
	}
	var all []figures
	b.present = map[string]outcome{}
	for _, query := range dashboards {
		f, answer, err := b.race(b.systems, always(query.on(events.name)))
		if err != nil {
			return err
		}
		b.report.add("dashboard: "+query.name, seconds, f, goal{mariadb, 20}, goal{against: duckdb})
		all, b.present[query.name] = append(all, f), outcome{answer, f[ebb]}
	}
	b.report.add("dashboards, geometric mean", seconds, geometricMean(all), goal{mariadb, 20}, within(duckdb, 1.5))
	return nil
}

// askAll runs the dashboard queries on Ebb alone.
func (b *bench) askAll(table string) (outcomes map[string]outcome, err error) {
	outcomes = map[string]outcome{}
	for _, query := range dashboards {
		if outcomes[query.name], err = b.ask(b.ebb, query.on(table)); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

// reportAgainst adds the mean and the worst of the dashboard queries' times, beside earlier ones.
func (b *bench) reportAgainst(work string, now, earlier map[string]outcome, g goal) {
	var all []figures
	var worst figures
	var worstName string
	for name := range now {
		f := figures{ebb: now[name].seconds, g.against: earlier[name].seconds}
		if all = append(all, f); worst == nil || f[ebb]/f[g.against] > worst[ebb]/worst[g.against] {
			worst, worstName = f, name
		}
	}
	b.report.add(work+", geometric mean", seconds, geometricMean(all), g)
	b.report.add(fmt.Sprintf("%s, worst (%s)", work, worstName), seconds, worst, g)
}

func sameAnswers(a, b map[string]outcome) error {
	for name := range a {
		if err := agree(a[name].answer, b[name].answer); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (b *bench) past() (err error) {
	if err := b.needEvents(); err != nil {
		return err
	}
	if b.present == nil {
		if b.present, err = b.askAll(events.name); err != nil {
			return err
		}
	}
	if err := b.needChange(); err != nil {
		return err
	}
	b.report.add("UPDATE of a quarter of the rows", seconds, b.update, goal{mariadb, 3})
	changed, err := b.askAll(events.name)
	if err != nil {
		return err
	}
	for _, query := range dashboards {
		if err := b.check(b.only(duckdb), always(query.on(events.name))); err != nil {
			return err
		}
	}
	b.reportAgainst("dashboards after that update", changed, b.present, within("before it", 2))
	past, err := b.askAll(events.name + b.unchanged[b.ebb])
	if err != nil {
		return err
	}
	b.reportAgainst("dashboards in the past", past, b.present, within("the present", 2))
	if err := sameAnswers(past, b.present); err != nil {
		return fmt.Errorf("the past changed: %w", err)
	}
	return b.readsOf("past", b.only(mariadb), func(s *system) string { return b.unchanged[s] })
}

// churn shows that history costs the present nothing.
func (b *bench) churn() error {
	const name, updates = "churned", 20
	if err := b.needEvents(); err != nil {
		return err
	}
	if _, err := b.fillEvents(b.only(), name, b.Rows); err != nil {
		return err
	}
	fresh, err := b.askAll(name)
	for i := 0; i < updates && err == nil; i++ {
		err = b.ebb.exec(b.ctx, fmt.Sprintf("UPDATE %s SET quantity = quantity + %d", name, 1-i%2*2))
	}
	if err != nil {
		return err
	}
	churned, err := b.askAll(name)
	if err != nil {
		return err
	}
	b.reportAgainst("dashboards after 20 updates of every row", churned, fresh, within("a fresh table", 1.2))
	return sameAnswers(churned, fresh)
}

func (d dashboard) joins() bool { return strings.Contains(d.text, " JOIN ") }
