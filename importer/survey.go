package importer

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const allRows = math.MaxInt

// survey is what the rows read so far say of each column.
type survey struct {
	*outline
	profiles []*profile
	// firstAt is the line of the first row.
	rows, firstAt int
}

// survey reads up to limit rows. It calls each after a row's values are in the profiles.
func (j *job) survey(ctx context.Context, limit int, each func(*survey, []cell) error) (_ *survey, err error) {
	const rowsBetweenLooks = 4096
	file, err := os.Open(j.path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	from, err := openSource(file, &j.Options)
	if err != nil {
		return nil, err
	}
	s := &survey{outline: from.about()}
	for s.grow(); s.rows < limit; s.rows++ {
		if s.rows%rowsBetweenLooks == 0 {
			if err := context.Cause(ctx); err != nil {
				return nil, err
			} else if j.Progress != nil && limit == allRows {
				j.Progress(from.share())
			}
		}
		cells, err := from.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if s.grow(); s.rows == 0 {
			s.firstAt = s.at
		}
		for i, c := range cells {
			if c.kind != null && len(j.Null) > 0 && slices.Contains(j.Null, trim(c.text)) {
				cells[i] = cell{}
			}
			s.profiles[i].observe(cells[i], s.at)
		}
		if err := each(s, cells); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *survey) grow() {
	for len(s.profiles) < len(s.columns) {
		s.profiles = append(s.profiles, &profile{})
	}
}

type plainness uint8

const (
	notPlain plainness = iota
	plainNumber
	plainDate
	plainDatetime
)

// value is a cell under each of its readings.
type value struct {
	// plain is set, and the readings are not, for a spelling that the server reads as it is.
	plain      plainness
	plainScale int

	numerals           [2]numeral
	moments            [2]moment
	isNumber, isMoment [2]bool
	layouts            layoutMemory
}

func (v *value) readNumber(c cell) {
	n, ok := parseNumber(c.text, point)
	n.code = n.code && c.kind != number
	v.numerals[point], v.isNumber[point] = n, ok
	switch asWritten := ok && len(n.plain) == len(c.text); {
	case c.kind == number, asWritten && n.scale == 0:
		v.numerals[comma], v.isNumber[comma] = n, ok
	case asWritten && n.scale != 3:
		v.isNumber[comma] = false
	default:
		v.numerals[comma], v.isNumber[comma] = parseNumber(c.text, comma)
		if v.isNumber[comma] && strings.Count(c.text, ".") == 3 && net.ParseIP(c.text) != nil {
			v.numerals[comma].code = true
		}
	}
}

func (v *value) readMoment(text string) { v.moments, v.isMoment = v.layouts.parse(text) }

// sighting is the first value of some sort.
type sighting struct {
	at   int
	text string
}

func (s *sighting) note(at int, text string) {
	if s.at == 0 {
		*s = sighting{at, strings.Clone(text)} // Or it would keep its whole block.
	}
}

// choice counts how many of a column's values suit each of two readings.
type choice struct {
	fits    [2]int
	misfits [2]sighting
	// differs suits both, with different results.
	differs sighting
}

func (c *choice) note(fits [2]bool, at int, text string) {
	for reading, ok := range fits {
		if ok {
			c.fits[reading]++
		} else {
			c.misfits[reading].note(at, text)
		}
	}
}

// leaning returns the reading that suits more values, if one does.
func (c *choice) leaning() (reading int, found bool) {
	if c.fits[1] > c.fits[0] {
		return 1, true
	}
	return 0, c.fits[0] > c.fits[1]
}

// profile is what a column's values have in common. Blank ones say nothing.
type profile struct {
	// last is the value in the row that was read last.
	last  value
	kinds [nested + 1]int
	// values counts those that are not blank, and others those that are no number and no date.
	values, truths, others int
	letters                int // in the longest
	firstAt                int // the line of the first

	marks, orders choice
	whole, scale  [2]int

	code, exponent, beyondBigint, beyondDouble, beyondJSON bool
	timed, zoned, local                                    bool
	decimals                                               int
}

// plainlyText is how many other values a column has before no more of them are parsed.
const plainlyText = 100

func (p *profile) observe(c cell, at int) {
	v := &p.last
	v.plain, v.isNumber, v.isMoment = notPlain, [2]bool{}, [2]bool{}
	if len(c.text) > p.letters {
		p.letters = max(p.letters, utf8.RuneCountInString(c.text))
	}
	if c.text = trim(c.text); c.kind == null || c.text == "" && c.kind == untyped {
		return
	}
	if p.values++; p.values == 1 {
		p.firstAt = at
	}
	p.kinds[c.kind]++
	if p.others < plainlyText && p.observePlain(c.text) {
		return
	}
	if c.kind == nested || c.kind == number && len(c.text) > 15 {
		p.beyondJSON = p.beyondJSON || !fitsJSON(gjson.Parse(c.text))
	}
	if _, is := truthOf(c.text); is && (c.kind == untyped || c.kind == boolean) {
		p.truths++
		return
	}
	if p.others >= plainlyText || c.kind == nested {
		return
	}
	if v.readNumber(c); v.isNumber[point] || v.isNumber[comma] {
		p.observeNumber(at, c.text)
	} else if v.readMoment(c.text); v.isMoment[dayFirst] || v.isMoment[monthFirst] {
		p.observeMoment(at, c.text)
	} else if c.text != "" {
		p.others++
	}
	p.marks.note(v.isNumber, at, c.text)
	p.orders.note(v.isMoment, at, c.text)
}

// observePlain is a quick way for the commonest spellings, once the first sighting of each sort has been noted.
func (p *profile) observePlain(text string) bool {
	v := &p.last
	if p.marks.misfits[point].at > 0 && p.marks.misfits[comma].at > 0 && isPlainMoment(text) {
		if v.plain, p.local = plainDate, true; len(text) > len(time.DateOnly) {
			v.plain, p.timed = plainDatetime, true
		}
		p.orders.fits[dayFirst]++
		p.orders.fits[monthFirst]++
		return true
	}
	whole, scale := plainDigits(text)
	if whole == 0 || p.orders.misfits[dayFirst].at == 0 || p.orders.misfits[monthFirst].at == 0 || scale == 3 || scale > 0 && p.marks.misfits[comma].at == 0 {
		return false
	}
	v.plain, v.plainScale = plainNumber, scale
	for mark := range 2 - min(scale, 1) {
		p.whole[mark], p.scale[mark] = max(p.whole[mark], whole), max(p.scale[mark], scale)
		p.marks.fits[mark]++
	}
	return true
}

func (p *profile) observeNumber(at int, text string) {
	v := &p.last
	for mark := range v.numerals {
		if n := &v.numerals[mark]; v.isNumber[mark] {
			p.whole[mark], p.scale[mark] = max(p.whole[mark], n.whole), max(p.scale[mark], n.scale)
			p.code, p.exponent = p.code || n.code, p.exponent || n.exponent
			if n.whole+n.scale > 15 || n.exponent {
				p.beyondBigint, p.beyondDouble = p.beyondBigint || !n.fitsBigint(), p.beyondDouble || !n.fitsDouble()
			}
		}
	}
	if v.isNumber[point] && v.isNumber[comma] && v.numerals[point].scale != v.numerals[comma].scale {
		p.marks.differs.note(at, text)
	}
}

func (p *profile) observeMoment(at int, text string) {
	v := &p.last
	m := &v.moments[dayFirst]
	p.timed, p.zoned, p.local, p.decimals = p.timed || m.timed, p.zoned || m.zoned, p.local || !m.zoned, max(p.decimals, m.decimals)
	// A date with dots starts with the day wherever it is written.
	if v.isMoment[dayFirst] && v.isMoment[monthFirst] && !m.at.Equal(v.moments[monthFirst].at) && !strings.Contains(text[:3], ".") {
		p.orders.differs.note(at, text)
	}
}

func truthOf(text string) (truth, is bool) {
	truth = len(text) == 4 && strings.EqualFold(text, "true")
	return truth, truth || len(text) == 5 && strings.EqualFold(text, "false")
}
