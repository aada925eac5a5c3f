package main

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed tpch.sql
var tpchQueries string

func (b *bench) tpch() error {
	systems := b.only(mariadb, duckdb)
	if err := b.fillTPCH(systems); err != nil {
		return err
	}
	var all []figures
	for i, text := range strings.Split(strings.TrimSuffix(strings.TrimSpace(tpchQueries), ";"), ";") {
		f, _, err := b.race(systems, always(strings.TrimSpace(text)))
		if err != nil {
			return err
		}
		b.report.add(fmt.Sprint("TPC-H-shaped query ", i+1), seconds, f, goal{mariadb, 1}, goal{against: duckdb})
		all = append(all, f)
	}
	b.report.add(fmt.Sprintf("TPC-H-shaped at scale %g, geometric mean", b.Scale), seconds, geometricMean(all), goal{mariadb, 10}, goal{against: duckdb})
	return nil
}

// notNull makes every column of a list NOT NULL.
func notNull(columns string) string {
	return strings.ReplaceAll(columns, ", ", " NOT NULL, ") + " NOT NULL"
}

func (b *bench) fillTPCH(systems []*system) error {
	d := b.dice(5)
	scaled := func(n float64) int { return max(int(n*b.Scale), 10) }
	g := tpchData{d, scaled(10_000), scaled(200_000), scaled(150_000), scaled(1_500_000)}
	for _, t := range []struct {
		table
		generate func(emit func(...any))
	}{
		{table{"region", "r_regionkey INT, r_name CHAR(25), r_comment VARCHAR(152)", "r_regionkey", nil}, g.regions},
		{table{"nation", "n_nationkey INT, n_name CHAR(25), n_regionkey INT, n_comment VARCHAR(152)", "n_nationkey", []string{"n_regionkey"}}, g.nations},
		{table{"supplier", "s_suppkey INT, s_name CHAR(25), s_address VARCHAR(40), s_nationkey INT, s_phone CHAR(15), " +
			"s_acctbal DECIMAL(15,2), s_comment VARCHAR(101)", "s_suppkey", []string{"s_nationkey"}}, g.people("Supplier", g.suppliers)},
		{table{"customer", "c_custkey INT, c_name VARCHAR(25), c_address VARCHAR(40), c_nationkey INT, c_phone CHAR(15), " +
			"c_acctbal DECIMAL(15,2), c_comment VARCHAR(117), c_mktsegment CHAR(10)", "c_custkey", []string{"c_nationkey"}}, g.people("Customer", g.customers)},
		{table{"part", "p_partkey INT, p_name VARCHAR(55), p_mfgr CHAR(25), p_brand CHAR(10), p_type VARCHAR(25), p_size INT, " +
			"p_container CHAR(10), p_retailprice DECIMAL(15,2), p_comment VARCHAR(23)", "p_partkey", nil}, g.partRows},
		{table{"partsupp", "ps_partkey INT, ps_suppkey INT, ps_availqty INT, ps_supplycost DECIMAL(15,2), ps_comment VARCHAR(199)",
			"ps_partkey, ps_suppkey", []string{"ps_suppkey"}}, g.offers},
		{table{"orders", "o_orderkey INT, o_custkey INT, o_orderstatus CHAR(1), o_totalprice DECIMAL(15,2), o_orderdate DATE, " +
			"o_orderpriority CHAR(15), o_clerk CHAR(15), o_shippriority INT, o_comment VARCHAR(79)", "o_orderkey", []string{"o_custkey"}},
			func(emit func(...any)) { g.sales(b.dice(6), emit, func(...any) {}) }},
		{table{"lineitem", "l_orderkey INT, l_partkey INT, l_suppkey INT, l_linenumber INT, l_quantity DECIMAL(15,2), " +
			"l_extendedprice DECIMAL(15,2), l_discount DECIMAL(15,2), l_tax DECIMAL(15,2), l_returnflag CHAR(1), l_linestatus CHAR(1), " +
			"l_shipdate DATE, l_commitdate DATE, l_receiptdate DATE, l_shipinstruct CHAR(25), l_shipmode CHAR(10), l_comment VARCHAR(44)",
			"l_orderkey, l_linenumber", []string{"l_partkey, l_suppkey"}},
			func(emit func(...any)) { g.sales(b.dice(6), func(...any) {}, emit) }},
	} {
		t.columns = notNull(t.columns)
		if _, err := b.fill(systems, t.table, t.generate); err != nil {
			return err
		}
	}
	return nil
}
