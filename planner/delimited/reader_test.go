package delimited

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	tabs = Format{FieldEnd: "\t", Escape: `\`, LineEnd: "\n"}
	csv  = Format{FieldEnd: ",", Enclosure: `"`, Escape: `\`, LineEnd: "\r\n"}
)

func readAll(t *testing.T, format Format, text string) (lines []string) {
	t.Helper()
	r := NewReader(strings.NewReader(text), format, 1<<20)
	for {
		fields, err := r.Read()
		if errors.Is(err, io.EOF) {
			return lines
		}
		require.NoError(t, err)
		var cells []string
		for _, field := range fields {
			if field.Null {
				field.Text = "<null>"
			}
			cells = append(cells, field.Text)
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
}

func TestRead(t *testing.T) {
	assert.Equal(t, []string{"a|<null>|NULL", "x\ny|\t|Nx", "", "end|"}, readAll(t, tabs, "a\t\\N\tNULL\nx\\\ny\t\\t\t\\Nx\n\nend\t\n"))
	assert.Equal(t, []string{`a,b|say "hi"|<null>|NULL`, "two\r\nlines|a\"b||last"},
		readAll(t, csv, "\"a,b\",\"say \"\"hi\"\"\",NULL,\"NULL\"\r\n\"two\r\nlines\",a\"b,\"\",\"last\""))
	assert.Equal(t, []string{`1|"open`}, readAll(t, csv, `1,"open`))
	prefixed := tabs
	prefixed.LineStart = ">>"
	assert.Equal(t, []string{"1", "2"}, readAll(t, prefixed, "skipped\nx>>1\n>>2\ntail"))
}

func TestLinesAcrossChunks(t *testing.T) {
	var text strings.Builder
	var want []string
	for i := range 200_000 {
		fmt.Fprintf(&text, "%d,\"q\"\"\r\n\",\\N\r\n", i)
		want = append(want, fmt.Sprintf("%d|q\"\r\n|<null>", i))
	}
	assert.Equal(t, want, readAll(t, csv, text.String()))
}

func TestLineWithoutEnd(t *testing.T) {
	_, err := NewReader(strings.NewReader(strings.Repeat("x", 4<<20)), tabs, 1<<20).Read()
	assert.ErrorIs(t, err, ErrLongLine)
}
