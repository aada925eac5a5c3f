package importer

import (
	"strings"
	"time"
)

// The two ways to read 01/02/2030.
const (
	dayFirst = iota
	monthFirst
)

// moment is a date, with or without a time.
type moment struct {
	// at is in UTC if the text had an offset, and otherwise reads as the text does.
	at           time.Time
	timed, zoned bool
	// decimals counts those of the seconds, without trailing zeros.
	decimals int
}

var (
	// A year of two digits is never taken.
	certainDates = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2 Jan 2006", "2-Jan-2006", "2/Jan/2006", "2 January 2006",
		"Jan 2, 2006", "Jan 2 2006", "January 2, 2006", "January 2 2006", "2006年1月2日",
	}
	orderedDates = [2][]string{dayFirst: {"2/1/2006", "2.1.2006", "2-1-2006"}, monthFirst: {"1/2/2006", "1.2.2006", "1-2-2006"}}
	clocks       = []string{
		"15:04:05", "15:04:05Z07:00", "15:04", "15:04:05Z0700", "15:04:05Z07", "15:04:05 Z07:00", "15:04:05 Z0700", "15:04:05 UTC",
		"15:04Z07:00", "15:04Z0700", "3:04:05 PM", "3:04 PM", "3:04:05 pm", "3:04 pm",
	}
)

// isPlainMoment reports whether text is like 2030-01-02 or 2030-01-02 03:04:05, and valid whatever the year.
func isPlainMoment(text string) bool {
	const lowest, highest = "1000-00-00 00:00:00", "9999-19-39 29:59:59"
	if len(text) != len(time.DateOnly) && len(text) != len(time.DateTime) {
		return false
	}
	for i := range len(text) {
		if text[i] < lowest[i] || text[i] > highest[i] {
			return false
		}
	}
	pair := func(at int) byte { return 10*(text[at]-'0') + text[at+1] - '0' }
	days := [...]byte{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
	return pair(5)-1 < 12 && pair(8)-1 < days[pair(5)-1] && (len(text) == len(time.DateOnly) || pair(11) < 24)
}

// layoutMemory has the layouts that last suited a column, which are tried first.
type layoutMemory struct{ date, ordered, clock int }

func parseAny(layouts []string, last *int, text string) (time.Time, bool) {
	for i := range layouts {
		tried := (*last + i) % len(layouts)
		if at, err := time.Parse(layouts[tried], text); err == nil {
			*last = tried
			return at, true
		}
	}
	return time.Time{}, false
}

// parse reads a date in each of the two orders.
func (l *layoutMemory) parse(text string) (moments [2]moment, ok [2]bool) {
	const shortest, longest = len("1/1/2030"), 60
	if len(text) < shortest || len(text) > longest {
		return moments, ok
	}
	var m moment
	var sinceMidnight time.Duration
	date := text
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		gap := strings.LastIndexAny(text[:colon], " T")
		if gap < 0 {
			return moments, ok
		}
		clock := text[gap+1:]
		at, valid := parseAny(clocks, &l.clock, clock)
		if !valid {
			return moments, ok
		}
		date, sinceMidnight = strings.TrimSuffix(text[:gap], ","), at.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC))
		m.timed, m.zoned = true, strings.ContainsAny(clocks[l.clock], "ZU")
		if dot := strings.IndexAny(clock, ".,"); dot >= 0 {
			m.decimals = len(strings.TrimRight(clock[dot+1:][:digitsAt(clock[dot+1:])], "0"))
		}
	}
	if date != "" && len(date) <= len("31/01/2030") && digitsAt(date) <= 2 && strings.ContainsAny(date, "/.-") {
		for order, layouts := range orderedDates {
			moments[order] = m
			moments[order].at, ok[order] = parseAny(layouts, &l.ordered, date)
			moments[order].at = moments[order].at.Add(sinceMidnight)
		}
		if ok[dayFirst] || ok[monthFirst] {
			return moments, ok
		}
	}
	day, valid := parseAny(certainDates, &l.date, date)
	m.at = day.Add(sinceMidnight)
	valid = valid && m.at.Year() >= 1 && m.at.Year() <= 9999
	return [2]moment{m, m}, [2]bool{valid, valid}
}
