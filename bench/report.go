package main

import (
	"fmt"
	"io"
	"log"
	"math"
	"strings"
	"text/tabwriter"
)

// figures has one measurement for each system, by name.
type figures map[string]float64

type unit int

const (
	seconds unit = iota
	perSecond
	bytes
	shareOfCore
	count
)

func (u unit) format(v float64) string {
	switch {
	case u == perSecond:
		return fmt.Sprintf("%.0f/s", v)
	case u == count:
		return fmt.Sprintf("%.0f", v)
	case u == bytes:
		return fmt.Sprintf("%.0f MiB", v/(1<<20))
	case u == shareOfCore:
		return fmt.Sprintf("%.2f%% of a core", 100*v)
	case v >= 1:
		return fmt.Sprintf("%.2f s", v)
	}
	return fmt.Sprintf("%.1f ms", v*1000)
}

// goal says that Ebb must be at least that many times as good as another figure.
type goal struct {
	against string // a system, or another key of the figures
	times   float64
}

// within is the goal of being at most that many times as bad.
func within(against string, times float64) goal { return goal{against, 1 / times} }

type report struct{ lines []string }

func (r *report) add(work string, u unit, f figures, goals ...goal) {
	cells := []string{work}
	for _, name := range []string{ebb, mariadb, mysql, duckdb} {
		cell := ""
		if v, ok := f[name]; ok {
			cell = u.format(v)
		}
		cells = append(cells, cell)
	}
	var verdicts []string
	for _, g := range goals {
		other, ok := f[g.against]
		if !ok {
			continue
		}
		ratio := other / f[ebb]
		if u == perSecond {
			ratio = 1 / ratio
		}
		verdict := fmt.Sprintf("%.2f× %s", ratio, g.against)
		if g.times > 0 {
			verdict += fmt.Sprintf(" (goal %.3g×)", g.times)
		}
		if ratio < g.times {
			verdict += " SHORT"
		}
		verdicts = append(verdicts, verdict)
	}
	cells = append(cells, strings.Join(verdicts, "; "))
	log.Print(strings.Join(cells, " | "))
	r.lines = append(r.lines, strings.Join(cells, "\t| "))
}

// print writes a Markdown table.
func (r *report) print(out io.Writer) {
	w := tabwriter.NewWriter(out, 0, 0, 1, ' ', 0)
	for _, line := range append([]string{
		"work\t| Ebb\t| MariaDB\t| MySQL\t| DuckDB\t| Ebb is this many times as good as", "---" + strings.Repeat("\t| ---", 5),
	}, r.lines...) {
		_, _ = fmt.Fprintf(w, "| %s\t|\n", line)
	}
	_ = w.Flush()
}

// geometricMean is taken for each key that the first figures have.
func geometricMean(all []figures) figures {
	mean := figures{}
	for name := range all[0] {
		var sum float64
		for _, f := range all {
			sum += math.Log(f[name])
		}
		mean[name] = math.Exp(sum / float64(len(all)))
	}
	return mean
}
