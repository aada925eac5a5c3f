package delimited

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzReader checks that the lines do not depend on where one read of the file ends, and that what is written escaped comes back.
func FuzzReader(f *testing.F) {
	f.Add("a,\"b,\"\"c\"\r\n\\N,NULL\r\n\"open", ",", "\r\n", "", true, uint8(7))
	f.Add("x>1||2\\|<>y>3||<>", "||", "<>", ">", false, uint8(5))
	f.Fuzz(func(t *testing.T, text, fieldEnd, lineEnd, lineStart string, quoted bool, cut uint8) {
		if fieldEnd == "" || lineEnd == "" {
			return
		}
		format := Format{FieldEnd: fieldEnd, LineEnd: lineEnd, LineStart: lineStart, Escape: `\`}
		if quoted {
			format.Enclosure = `"`
		}
		read := func(format Format, text string, first int) (lines [][]Field) {
			r := NewReader(strings.NewReader(text[first:]), format, len(text))
			r.text = text[:first]
			for {
				fields, err := r.Read()
				if err != nil {
					require.ErrorIs(t, err, io.EOF)
					return lines
				}
				lines = append(lines, slices.Clone(fields))
			}
		}
		require.Equal(t, read(format, text, 0), read(format, text, min(int(cut), len(text))))
		written := `"` + strings.NewReplacer(`\`, `\\`, `"`, `""`).Replace(text) + "\",x\r\n"
		require.Equal(t, [][]Field{{{Text: text}, {Text: "x"}}}, read(csv, written, 0))
	})
}
