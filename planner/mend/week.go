package mend

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
)

var (
	specifier     = regexp.MustCompile(`(?s)%.|.`)
	weekSpecifier = regexp.MustCompile(`^([^%]|%.)*?%[UuVvWwXx]`)
	// fieldPatterns say where each of STR_TO_DATE's fields ends.
	fieldPatterns = func() map[string]*regexp.Regexp {
		patterns := map[string]*regexp.Regexp{}
		for name, pattern := range byName(map[string]string{
			"%Y %X %x": `\d{1,4}`, "%j": `\d{1,3}`, "%f": `\d{1,6}`, "%w": `\d`, "%D": `\d{1,2}\pL\pL`, "%a %b %M %p %W": `\pL+`,
			"%c %d %e %H %h %I %i %k %l %m %S %s %U %u %V %v %y": `\d{1,2}`, "%T": `\d+:\d+:\d+`, "%r": `\d+:\d+:\d+ *\pL\pL`,
		}) {
			patterns[name] = regexp.MustCompile("^" + pattern)
		}
		return patterns
	}()
)

func typeWithWeeks(format string) sql.Type {
	switch parts := specifier.FindAllString(format, -1); {
	case slices.Contains(parts, "%f"):
		return types.DatetimeMaxPrecision
	case slices.ContainsFunc(parts, func(part string) bool { return len(part) == 2 && strings.ContainsAny(part, "HhIiklprSsT") }):
		return types.Datetime
	}
	return types.Date
}

// withoutWeeks restates STR_TO_DATE's arguments without the weeks and weekdays that go-mysql-server cannot read.
func withoutWeeks(text, format string) (_, _ string, ok bool) {
	if !weekSpecifier.MatchString(format) {
		return text, format, true
	}
	fields := map[string]string{}
	for _, part := range specifier.FindAllString(format, -1) {
		if text = strings.TrimSpace(text); text == "" || strings.TrimSpace(part) == "" {
			continue
		}
		if pattern := fieldPatterns[part]; pattern != nil {
			fields[part] = pattern.FindString(text)
			text, ok = text[len(fields[part]):], fields[part] != ""
		} else {
			text, ok = strings.CutPrefix(text, strings.TrimPrefix(part, "%"))
		}
		if !ok {
			return "", "", false
		}
	}
	if !resolveWeek(fields) {
		return "", "", false
	}
	var texts []string
	parts := slices.Sorted(maps.Keys(fields))
	for _, part := range parts {
		texts = append(texts, fields[part])
	}
	return strings.Join(texts, "|"), strings.Join(parts, "|"), true
}

// resolveWeek puts a date in the place of a week and a weekday. It reports false if the fields name no day.
func resolveWeek(fields map[string]string) bool {
	take := func(part string) (n int, given bool) {
		n, err := strconv.Atoi(fields[part])
		delete(fields, part)
		return n, err == nil
	}
	weekday, hasWeekday := take("%w")
	if name := fields["%W"] + fields["%a"]; name != "" {
		for weekday, hasWeekday = 0, true; weekday < 7 && !strings.HasPrefix(strings.ToLower(time.Weekday(weekday).String()), strings.ToLower(name)); {
			weekday++
		}
	}
	for _, kind := range []struct {
		week, year  string
		sundayFirst bool
	}{{"%U", "%Y", true}, {"%u", "%Y", false}, {"%V", "%X", true}, {"%v", "%x", false}} {
		week, hasWeek := take(kind.week)
		if !hasWeek || !hasWeekday {
			continue
		}
		year, hasYear := take(kind.year)
		if !hasYear || week > 53 || week == 0 && kind.year != "%Y" || fields["%X"]+fields["%x"] != "" {
			return false
		}
		// The first week is the one with the year's first Sunday, or with its 4 January.
		first := time.Date(year, time.January, 7, 0, 0, 0, 0, time.UTC)
		days := weekday - int(first.Weekday())
		if !kind.sundayFirst {
			first = first.AddDate(0, 0, -3)
			days = (weekday+6)%7 - (int(first.Weekday())+6)%7
		}
		day := first.AddDate(0, 0, days+7*(week-1))
		fields["%Y"], fields["%m"], fields["%d"] = day.Format("2006"), day.Format("01"), day.Format("02")
	}
	for _, part := range []string{"%W", "%a", "%X", "%x"} {
		delete(fields, part)
	}
	return weekday < 7 && fields["%d"]+fields["%e"]+fields["%D"]+fields["%j"] != ""
}
