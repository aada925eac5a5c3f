package render

import (
	"bufio"
	"database/sql"
	"iter"
	"strings"
	"unicode"
)

// csv quotes all text, so that NULL, which is nothing, differs from "". encoding/csv would quote neither.
func csv(out *bufio.Writer, columns []column, rows iter.Seq[[]sql.RawBytes]) error {
	var line []byte
	end := func() error {
		_, err := out.Write(append(line[:len(line)-1], "\r\n"...))
		line = line[:0]
		return err
	}
	for _, c := range columns {
		line = append(appendCSVText(line, c.name), ',')
	}
	if err := end(); err != nil {
		return err
	}
	for cells := range rows {
		for i, cell := range cells {
			if cell == nil || columns[i].kind == number {
				line = append(line, cell...)
			} else {
				line = appendCSVText(line, columns[i].shown(cell))
			}
			line = append(line, ',')
		}
		if err := end(); err != nil {
			return err
		}
	}
	return nil
}

// appendCSVText puts an apostrophe before what a spreadsheet would run as a formula.
func appendCSVText(line []byte, s string) []byte {
	line = append(line, '"')
	if strings.IndexAny(strings.TrimLeftFunc(s, unicode.IsSpace), "=+-@＝＋－＠") == 0 || strings.IndexAny(s, "\t\r\n") == 0 {
		line = append(line, '\'')
	}
	return append(append(line, strings.ReplaceAll(s, `"`, `""`)...), '"')
}
