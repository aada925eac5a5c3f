package parser

import "strings"

// Splitter cuts a script into statements as the mysql shell does, following its DELIMITER lines. The zero value is ready.
type Splitter struct {
	delimiter string
	pending   strings.Builder
	// scanned is how much of pending is known to hold no delimiter and no open quote or comment.
	scanned int
	started bool // pending holds more than blanks and comments
}

// Line takes the script's next line, with its line break, and returns the statements that it completes.
func (p *Splitter) Line(line string) []string {
	if p.delimiter == "" {
		p.delimiter = ";"
	}
	if !p.started && p.scanned == p.pending.Len() {
		if fields := strings.Fields(line[:min(len(line), 80)]); len(fields) > 1 && strings.EqualFold(fields[0], "DELIMITER") {
			p.delimiter = fields[1]
			return nil
		}
	}
	p.pending.WriteString(line)
	var statements []string
	s := scanner{src: p.pending.String(), pos: p.scanned}
	start := 0
	for t := s.next(); ; t = s.next() {
		if t.kind == endOfText || t.kind == unclosed {
			p.scanned = t.start - start
			break
		}
		at := p.delimiterIn(s.src, t)
		if p.started = p.started || at != t.start; at < 0 {
			continue
		}
		if p.started {
			statements = append(statements, strings.Trim(s.src[start:at], blanks))
		}
		start, p.started = at+len(p.delimiter), false
		s.pos = start
	}
	if start > 0 {
		p.pending.Reset()
		p.pending.WriteString(s.src[start:])
	}
	return statements
}

// Split returns all of a script's statements.
func Split(script string) (statements []string) {
	var p Splitter
	for line := range strings.Lines(script) {
		statements = append(statements, p.Line(line)...)
	}
	if last := p.Pending(); last != "" {
		statements = append(statements, last)
	}
	return statements
}

// delimiterIn returns the offset of a delimiter that starts in t, as "$$" does in "END$$", or -1.
func (p *Splitter) delimiterIn(src string, t token) int {
	if t.kind == text || t.kind == quoted || t.kind == versioned {
		return -1
	}
	if n := strings.Index(src[t.start:min(len(src), t.end()+len(p.delimiter)-1)], p.delimiter); n >= 0 {
		return t.start + n
	}
	return -1
}

// Pending returns the start of a statement whose delimiter has not come, or nothing.
func (p *Splitter) Pending() string {
	if !p.started && p.scanned == p.pending.Len() {
		return ""
	}
	return strings.Trim(p.pending.String(), blanks)
}

// Reset forgets the pending statement.
func (p *Splitter) Reset() { *p = Splitter{delimiter: p.delimiter} }
