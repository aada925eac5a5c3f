package delimited

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzReader checks that the lines do not depend on where one read of the file ends, and that what a Writer wrote comes back.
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
		fields := []Field{{Text: text}, {Text: "N", Null: true}, {Text: "x"}}
		for _, format := range []Format{csv, tabs} {
			var file strings.Builder
			w := NewWriter(&file, format)
			for _, field := range fields {
				w.Field(field, true)
			}
			require.NoError(t, errors.Join(w.EndLine(), w.Flush()))
			require.Equal(t, [][]Field{fields}, read(format, file.String(), 0))
		}
	})
}
