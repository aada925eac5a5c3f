package render

import (
	"bufio"
	"database/sql"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// alignedRows is how many rows are lined up together, and so held in memory.
const alignedRows = 1000

func table(out *bufio.Writer, columns []column, rows iter.Seq[[]sql.RawBytes]) error {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = visible(c.name)
	}
	if err := aligned(out, [][]string{names}, columns, rows); err != nil {
		return err
	}
	return out.WriteByte('\n')
}

// Lines is a table without its names.
func Lines(out *bufio.Writer, columns []column, rows iter.Seq[[]sql.RawBytes]) error {
	return aligned(out, nil, columns, rows)
}

func aligned(out *bufio.Writer, lines [][]string, columns []column, rows iter.Seq[[]sql.RawBytes]) error {
	widths := make([]int, len(columns))
	for cells := range rows {
		line := make([]string, len(cells))
		for i, cell := range cells {
			if line[i] = "NULL"; cell != nil {
				line[i] = visible(columns[i].shown(cell))
			}
		}
		if lines = append(lines, line); len(lines) == alignedRows {
			if err := writeAligned(out, lines, widths); err != nil {
				return err
			}
			lines = lines[:0]
		}
	}
	return writeAligned(out, lines, widths)
}

// writeAligned widens the columns as the lines need, up to a limit, so that one long value does not pad every row.
func writeAligned(out *bufio.Writer, lines [][]string, widths []int) error {
	const widest, gap = 200, 2
	last := len(widths) - 1
	for _, line := range lines {
		for i, cell := range line[:last] {
			widths[i] = max(widths[i], min(uniseg.StringWidth(cell), widest))
		}
	}
	for _, line := range lines {
		for i, cell := range line[:last] {
			line[i] += strings.Repeat(" ", max(widths[i]-uniseg.StringWidth(cell), 0)+gap)
		}
		if _, err := out.WriteString(strings.Join(line, "") + "\n"); err != nil {
			return err
		}
	}
	return nil
}

// visible spells out the characters that a terminal would obey.
func visible(s string) string {
	if !strings.ContainsFunc(s, unicode.IsControl) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if unicode.IsControl(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
