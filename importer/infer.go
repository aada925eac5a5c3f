package importer

import (
	"fmt"
	"strings"
)

// infer adds a column of a new table. Its type holds each value as it is, with room for later ones.
func (j *job) infer(p *plan, s *survey, from int) (err error) {
	c, values := s.columns[from], s.profiles[from]
	t := target{tableColumn: tableColumn{name: c.name, sqlType: "VARCHAR(255)"}, from: from}
	if values.letters > 255 {
		t.sqlType = "LONGTEXT"
	}
	all := func(c choice) bool { return max(c.fits[0], c.fits[1]) == values.values }
	switch isText := values.kinds[quoted]+values.kinds[verbatim] > 0; {
	case hasName(j.Text, c.name):
	case c.declared != "":
		t.tableColumn = columnOfType(c.name, c.declared)
	case values.values == 0, values.kinds[verbatim] > 0:
	case values.kinds[nested] > 0 && values.beyondJSON:
		p.notes = append(p.notes, fmt.Sprintf("%s is text, because a JSON column would round its long numbers", show(c.name)))
	case values.kinds[nested] > 0:
		t.tableColumn = columnOfType(c.name, "JSON")
	case values.truths == values.values:
		t.tableColumn = columnOfType(c.name, "BOOLEAN")
	case all(values.marks) && (isText || values.code):
	case all(values.marks):
		if t.reading, err = j.decimalMark(s, from); err == nil {
			t.retype(values.numberType(t.reading))
		}
	case all(values.orders):
		if t.reading, err = j.dateOrder(s, from); err == nil {
			t.retype(values.momentType(t.reading))
		}
	}
	if t.class == asText && c.declared == "" && !hasName(j.Text, c.name) && !values.code && values.kinds[verbatim] == 0 {
		p.explainText(s, t)
	}
	p.add(t, values)
	return err
}

func (t *target) retype(sqlType string) {
	if sqlType != "" {
		t.tableColumn = columnOfType(t.name, sqlType)
	}
}

// numberType returns nothing if no type of number will do.
func (p *profile) numberType(mark int) string {
	const maxScale = 30
	switch whole, scale := p.whole[mark], p.scale[mark]; {
	case p.marks.fits[mark] < p.values, p.exponent && p.beyondDouble:
	case p.exponent:
		return "DOUBLE"
	case scale == 0 && !p.beyondBigint:
		return "BIGINT"
	default:
		for _, precision := range []int{18, 38, 65} {
			if whole+scale <= precision && scale <= maxScale {
				return fmt.Sprintf("DECIMAL(%d,%d)", precision, scale)
			}
		}
	}
	return ""
}

// momentType returns nothing if no type of date will do.
func (p *profile) momentType(order int) string {
	switch {
	case p.orders.fits[order] < p.values, p.decimals > 6, p.zoned && p.local:
		return ""
	case p.decimals > 0:
		return "DATETIME(6)"
	case p.timed:
		return "DATETIME"
	}
	return "DATE"
}

// explainText says why a column that is mostly numbers or dates is text.
func (p *plan) explainText(s *survey, t target) {
	values := s.profiles[t.from]
	for _, sort := range []struct {
		noun string
		*choice
	}{{"number", &values.marks}, {"date", &values.orders}} {
		reading, _ := sort.leaning()
		if sort.fits[reading] == values.values {
			reading = t.reading
		}
		switch misfit := sort.misfits[reading]; {
		case 2*max(sort.fits[0], sort.fits[1]) <= values.values:
		case misfit.at > 0:
			p.notes = append(p.notes, fmt.Sprintf("%s is text, because %s in %s %d is no %s like the others; if it means no value, give --null %[2]s",
				show(t.name), show(misfit.text), s.unit, misfit.at, sort.noun))
		case sort.noun == "date" || values.kinds[quoted] == 0:
			p.notes = append(p.notes, fmt.Sprintf("%s is text, because no type of %s holds all its values as they are", show(t.name), sort.noun))
		}
	}
}

// columnOfType reads a type as SHOW COLUMNS gives it.
func columnOfType(name, sqlType string) tableColumn {
	c := tableColumn{name: name, sqlType: sqlType, class: asWord}
	words := strings.FieldsFunc(strings.ToLower(sqlType), func(r rune) bool { return strings.ContainsRune("(), ", r) })
	scaleAt := len(words)
	switch base := words[0]; {
	case strings.HasSuffix(base, "int") && !strings.HasSuffix(base, "point"), base == "boolean", base == "year":
		c.class = asExact
	case base == "decimal":
		c.class, scaleAt = asExact, 2
	case base == "float", base == "double":
		c.class = asFloat
	case base == "bit":
		c.class = asBits
	case base == "date":
		c.class = asDate
	case base == "datetime":
		c.class, scaleAt = asDatetime, 1
	case base == "timestamp":
		c.class, scaleAt = asTimestamp, 1
	case base == "json":
		c.class = asJSON
	case strings.HasSuffix(base, "char"), strings.HasSuffix(base, "text"), strings.HasSuffix(base, "binary"), strings.HasSuffix(base, "blob"):
		c.class = asText
	}
	if scaleAt < len(words) {
		_, _ = fmt.Sscan(words[scaleAt], &c.scale) // A word such as "unsigned" leaves 0.
	}
	return c
}
