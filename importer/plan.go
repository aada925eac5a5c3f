package importer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// class is how a column's values are converted.
type class uint8

const (
	asText class = iota
	asWord       // left to the server, such as an ENUM or a TIME
	asExact
	asFloat
	asBits
	asDate
	asDatetime
	asTimestamp
	asJSON
)

func (c class) isNumber() bool { return c >= asExact && c <= asBits }
func (c class) isMoment() bool { return c >= asDate && c <= asTimestamp }

// tableColumn is a column of the table, as it is or as it will be.
type tableColumn struct {
	name, sqlType string
	class         class
	// scale is how many decimals it keeps.
	scale              int
	notNull, generated bool
}

// target ties a column of the file to one of the table.
type target struct {
	tableColumn
	from int
	// reading is the decimal mark or the order of the date.
	reading int
}

type plan struct {
	targets []target
	notes   []string
}

func (j *job) plan(s *survey) (p plan, err error) {
	p.notes = slices.Clone(s.notes)
	for flag, names := range map[string][]string{"--skip-columns": j.SkipColumns, "--text": j.Text, "--primary-key": j.PrimaryKey} {
		for _, name := range names {
			if !slices.ContainsFunc(s.columns, func(c column) bool { return strings.EqualFold(c.name, name) }) {
				return p, doubt{fmt.Errorf("%s names %s, which is no column of the file", flag, show(name))}
			}
		}
	}
	for i, c := range s.columns {
		switch {
		case hasName(j.SkipColumns, c.name):
		case j.existing == nil:
			err = j.infer(&p, s, i)
		default:
			err = j.match(&p, s, i)
		}
		if err != nil {
			return p, err
		}
	}
	if len(p.targets) == 0 {
		return p, doubt{errors.New("the file has no column to import")}
	}
	for _, c := range j.existing {
		if !c.generated && !slices.ContainsFunc(p.targets, func(t target) bool { return t.name == c.name }) {
			p.notes = append(p.notes, fmt.Sprintf("the file has no column %s, which got its default", show(c.name)))
		}
	}
	return p, j.checkFirstRow(s)
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// match finds a column of the file in the table: by its name, or else by the letters and digits in it.
func (j *job) match(p *plan, s *survey, from int) (err error) {
	name := s.columns[from].name
	at := slices.IndexFunc(j.existing, func(c tableColumn) bool { return strings.EqualFold(c.name, name) })
	if j.NoHeader && from < len(j.existing) {
		at = from
	}
	if alike := func(c tableColumn) bool { return bare(c.name) == bare(name) }; at < 0 {
		if at = slices.IndexFunc(j.existing, alike); bare(name) == "" || slices.ContainsFunc(j.existing[at+1:], alike) {
			at = -1
		}
	}
	if at < 0 {
		return fmt.Errorf("the table has no column %s; add it, or leave it out with --skip-columns %[1]s", show(name))
	}
	t := target{tableColumn: j.existing[at], from: from}
	if other := slices.IndexFunc(p.targets, func(other target) bool { return other.name == t.name }); other >= 0 {
		return fmt.Errorf("both %s and %s mean the column %s; leave one out with --skip-columns", show(s.columns[p.targets[other].from].name), show(name), show(t.name))
	}
	switch {
	case t.generated:
		p.notes = append(p.notes, fmt.Sprintf("the table computes %s, so the file's values were left out", show(t.name)))
		return nil
	case t.class.isNumber():
		t.reading, err = j.decimalMark(s, from)
	case t.class.isMoment():
		t.reading, err = j.dateOrder(s, from)
	}
	p.add(t, s.profiles[from])
	return err
}

func (p *plan) add(t target, values *profile) {
	if p.targets = append(p.targets, t); t.class == asDatetime && values.zoned {
		p.notes = append(p.notes, fmt.Sprintf("the times in %s have offsets, and are stored in UTC", show(t.name)))
	}
}

func bare(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// settle returns the reading that a column's own values call for, or else the one that all other columns do.
func settle(s *survey, from int, of func(*profile) *choice) (reading int, found bool) {
	own := of(s.profiles[from])
	if reading, found = own.leaning(); found || own.differs.at == 0 {
		return reading, true
	}
	var called [2]bool
	for _, p := range s.profiles {
		if reading, found := of(p).leaning(); found && of(p).fits[reading] == p.values && !p.code {
			called[reading] = true
		}
	}
	return slices.Index(called[:], true), called[0] != called[1]
}

func (j *job) decimalMark(s *survey, from int) (int, error) {
	if given := slices.Index([]string{point: "point", comma: "comma"}, j.DecimalMark); given >= 0 {
		return given, nil
	}
	marks := &s.profiles[from].marks
	mark, found := settle(s, from, func(p *profile) *choice { return &p.marks })
	example := marks.differs
	switch {
	case found && (mark == point || s.separator != ','):
		return mark, nil
	case s.separator != ';' && marks.fits[point] >= marks.fits[comma] && s.profiles[from].scale[comma] == 0 && !strings.Contains(example.text, ","):
		return point, nil // Only files with semicolons come from where 1.234 is commonly a thousand.
	case example.at == 0:
		example = marks.misfits[point]
	}
	return 0, doubt{s.errorAt(example.at, "%s in %s can be read in two ways; give --decimal-mark point (1,234.5) or --decimal-mark comma (1.234,5)%s",
		show(example.text), show(s.columns[from].name), j.orText(s, from))}
}

func (j *job) dateOrder(s *survey, from int) (int, error) {
	if given := slices.Index([]string{dayFirst: "dmy", monthFirst: "mdy"}, j.DateOrder); given >= 0 {
		return given, nil
	}
	order, found := settle(s, from, func(p *profile) *choice { return &p.orders })
	if example := s.profiles[from].orders.differs; !found {
		return 0, doubt{s.errorAt(example.at, "%s in %s may start with the day or the month; give --date-order dmy or --date-order mdy%s",
			show(example.text), show(s.columns[from].name), j.orText(s, from))}
	}
	return order, nil
}

func (j *job) orText(s *survey, from int) string {
	if j.existing != nil {
		return ""
	}
	return ", or keep it as it is with --text " + show(s.columns[from].name)
}

// checkFirstRow refuses units or a second row of names: a first row with no number or date, above a column of them.
func (j *job) checkFirstRow(s *survey) error {
	if j.EveryRow || j.existing != nil {
		return nil
	}
	var stray sighting
	for i, p := range s.profiles {
		for _, c := range []*choice{&p.marks, &p.orders} {
			reading, _ := c.leaning()
			switch first := c.misfits[reading]; {
			case c.fits[reading] == 0 || p.kinds[untyped] == 0 || hasName(j.Text, s.columns[i].name) || hasName(j.SkipColumns, s.columns[i].name):
			case first.at == s.firstAt && c.fits[reading] == p.values-1 && p.values > 2:
				stray.note(first.at, first.text)
			case p.firstAt == s.firstAt && first.at != s.firstAt:
				return nil
			}
		}
	}
	if stray.at == 0 {
		return nil
	}
	return doubt{s.errorAt(stray.at, "%s looks like a unit or a name above the values; leave the line out with --skip-lines %d, take it for the names with --header-line %[2]d, or keep it with --every-row",
		show(stray.text), stray.at)}
}
