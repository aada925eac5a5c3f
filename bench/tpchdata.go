package main

import (
	"fmt"
	"strings"
	"time"
)

var (
	continents = []string{"AFRICA", "AMERICA", "ASIA", "EUROPE", "MIDDLE EAST"}
	nations    = [][]string{
		{"ALGERIA", "ETHIOPIA", "KENYA", "MOROCCO", "MOZAMBIQUE"}, {"ARGENTINA", "BRAZIL", "CANADA", "PERU", "UNITED STATES"},
		{"INDIA", "INDONESIA", "JAPAN", "CHINA", "VIETNAM"}, {"FRANCE", "GERMANY", "ROMANIA", "RUSSIA", "UNITED KINGDOM"},
		{"EGYPT", "IRAN", "IRAQ", "JORDAN", "SAUDI ARABIA"},
	}
	segments     = strings.Fields("AUTOMOBILE BUILDING FURNITURE MACHINERY HOUSEHOLD")
	priorities   = []string{"1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW"}
	instructions = []string{"DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"}
	modes        = []string{"REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"}
	grades       = strings.Fields("STANDARD SMALL MEDIUM LARGE ECONOMY PROMO")
	finishes     = strings.Fields("ANODIZED BURNISHED PLATED POLISHED BRUSHED")
	metals       = strings.Fields("TIN NICKEL BRASS STEEL COPPER")
	packSizes    = strings.Fields("SM LG MED JUMBO WRAP")
	packs        = strings.Fields("CASE BOX BAG JAR PKG PACK CAN DRUM")
	remarks      = append(strings.Fields("special requests customer complaints"), nouns...)
)

// tpchData follows the benchmark's sizes and distributions, with text of its own.
type tpchData struct {
	dice
	suppliers, parts, customers, orders int
}

func (g tpchData) regions(emit func(...any)) {
	for key, name := range continents {
		emit(key, name, g.words(remarks, 8))
	}
}

func (g tpchData) nations(emit func(...any)) {
	for region, names := range nations {
		for i, name := range names {
			emit(5*region+i, name, region, g.words(remarks, 8))
		}
	}
}

func (g tpchData) people(kind string, n int) func(func(...any)) {
	return func(emit func(...any)) {
		for key := 1; key <= n; key++ {
			nation := g.IntN(25)
			row := []any{
				key, fmt.Sprintf("%s#%09d", kind, key), g.words(nouns, 3), nation,
				fmt.Sprintf("%d-%d-%d-%d", nation+10, g.between(100, 999), g.between(100, 999), g.between(1000, 9999)),
				cents(g.between(-99999, 999999)), g.words(remarks, 8),
			}
			if kind == "Customer" {
				row = append(row, g.pick(segments))
			}
			emit(row...)
		}
	}
}

func retailPrice(part int) int { return 90000 + part/10%20001 + 100*(part%1000) }

func (g tpchData) partRows(emit func(...any)) {
	for key := 1; key <= g.parts; key++ {
		maker := g.between(1, 5)
		emit(key, g.words(nouns, 5), fmt.Sprint("Manufacturer#", maker), fmt.Sprintf("Brand#%d%d", maker, g.between(1, 5)),
			g.pick(grades)+" "+g.pick(finishes)+" "+g.pick(metals), g.between(1, 50), g.pick(packSizes)+" "+g.pick(packs),
			cents(retailPrice(key)), g.words(nouns, 2))
	}
}

// supplier returns the i-th of a part's four suppliers.
func (g tpchData) supplier(part, i int) int {
	return (part+part/g.suppliers+i*(g.suppliers/4))%g.suppliers + 1
}

func (g tpchData) offers(emit func(...any)) {
	for part := 1; part <= g.parts; part++ {
		for i := range 4 {
			emit(part, g.supplier(part, i), g.between(1, 9999), cents(g.between(100, 100000)), g.words(remarks, 14))
		}
	}
}

// sales makes orders and their lines together, since each depends on the other.
func (g tpchData) sales(d dice, order, line func(...any)) {
	const orderDays, today = 2406, 1263
	days := make([]string, orderDays+200)
	for i := range days {
		days[i] = time.Date(1992, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	for i := range g.orders {
		key, day, lines := i/8*32+i%8+1, d.IntN(orderDays), d.between(1, 7)
		total, open := 0, 0
		for number := 1; number <= lines; number++ {
			part, quantity, discount, tax := d.between(1, g.parts), d.between(1, 50), d.between(0, 10), d.between(0, 8)
			shipped := day + d.between(1, 121)
			received, price := shipped+d.between(1, 30), quantity*retailPrice(part)
			flag, status := "N", "F"
			if received <= today {
				flag = d.pick([]string{"R", "A"})
			}
			if shipped > today {
				status, open = "O", open+1
			}
			total += price * (100 - discount) * (100 + tax) / 10000
			line(key, part, g.supplier(part, d.IntN(4)), number, quantity, cents(price), cents(discount), cents(tax), flag, status,
				days[shipped], days[day+d.between(30, 90)], days[received], d.pick(instructions), d.pick(modes), d.words(remarks, 4))
		}
		status := "P"
		switch open {
		case 0:
			status = "F"
		case lines:
			status = "O"
		}
		// A third of the customers never order.
		order(key, d.IntN(g.customers/3)*3+d.between(1, 2), status, cents(total), days[day], d.pick(priorities),
			fmt.Sprintf("Clerk#%09d", d.between(1, 1000)), 0, d.words(remarks, 7))
	}
}
