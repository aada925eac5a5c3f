package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// outcome is a query's answer, and how long it took.
type outcome struct {
	answer  rows
	seconds float64
}

func timed(work func() error) (float64, error) {
	start := time.Now()
	err := work()
	return time.Since(start).Seconds(), err
}

// median repeats work up to nine times, but starts no more once a second has gone by.
// If there were several runs, the first was the warm-up.
func median(work func() error) (float64, error) {
	var times []float64
	for start := time.Now(); len(times) < 9 && time.Since(start) < time.Second; {
		took, err := timed(work)
		if err != nil {
			return 0, err
		}
		times = append(times, took)
	}
	times = times[min(1, len(times)-1):]
	slices.Sort(times)
	return times[(len(times)-1)/2], nil
}

func (b *bench) ask(s *system, text string) (o outcome, err error) {
	o.seconds, err = median(func() (err error) {
		o.answer, err = s.query(b.ctx, text)
		return err
	})
	return o, err
}

// race times a query on each system, and returns Ebb's answer once the others agree with it.
func (b *bench) race(systems []*system, text func(*system) string) (f figures, answer rows, err error) {
	f = figures{}
	for _, s := range systems {
		o, err := b.ask(s, text(s))
		if err != nil {
			return nil, nil, err
		}
		if f[s.name] = o.seconds; s == b.ebb {
			answer = o.answer
		} else if err := agree(answer, o.answer); err != nil {
			return nil, nil, fmt.Errorf("%s disagrees with Ebb on %s: %w", s.name, text(s), err)
		}
	}
	return f, answer, nil
}

// once times work that cannot be repeated, on each system.
func once(systems []*system, work func(*system) error) (f figures, err error) {
	f = figures{}
	for _, s := range systems {
		if f[s.name], err = timed(func() error { return work(s) }); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// check compares the systems' answers to a query.
func (b *bench) check(systems []*system, text func(*system) string) error {
	var first rows
	for i, s := range systems {
		answer, err := s.query(b.ctx, text(s))
		if err != nil {
			return err
		}
		if i == 0 {
			first = answer
		} else if err := agree(first, answer); err != nil {
			return fmt.Errorf("%s disagrees with Ebb on %s: %w", s.name, text(s), err)
		}
	}
	return nil
}

func always(text string) func(*system) string { return func(*system) string { return text } }

// agree compares answers row by row.
func agree(ours, theirs rows) error {
	if len(ours) != len(theirs) {
		return fmt.Errorf("%d rows against %d", len(ours), len(theirs))
	}
	for i := range ours {
		if !slices.EqualFunc(ours[i], theirs[i], sameCell) {
			return fmt.Errorf("row %d is %q against %q", i+1, ours[i], theirs[i])
		}
	}
	return nil
}

// sameCell lets a quotient differ by the rounding of whichever shows fewer decimals, since DuckDB divides in doubles.
func sameCell(a, b string) bool {
	_, aDecimals, _ := strings.Cut(a, ".")
	_, bDecimals, _ := strings.Cut(b, ".")
	x, aErr := strconv.ParseFloat(a, 64)
	y, bErr := strconv.ParseFloat(b, 64)
	if aErr != nil || bErr != nil || len(aDecimals) == len(bDecimals) {
		return a == b
	}
	return math.Abs(x-y) <= 0.51*math.Pow10(-max(4, min(len(aDecimals), len(bDecimals))))+math.Abs(x)*1e-14
}
