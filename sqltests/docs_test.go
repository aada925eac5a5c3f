package sqltests

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/server/servertest"
)

var (
	sqlBlock   = regexp.MustCompile("(?ms)^ *```sql\r?\n(.*?)^ *```")
	webAddress = regexp.MustCompile(`'https?://[^']*'`)
)

// TestDocs runs each page's sql blocks in order. testdata/README.md says how a page gets its tables.
func TestDocs(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	hook := httptest.NewServer(http.NotFoundHandler()) // No example may call another machine.
	defer hook.Close()
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		name, blocks := strings.TrimSuffix(filepath.Base(page), ".md"), sqlBlock.FindAllStringSubmatch(string(text), -1)
		if len(blocks) == 0 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			p := &player{t: t, server: servertest.Start(t, servertest.Options{OnDisk: true})}
			p.reconnect()
			runBlock := func() {
				require.NotEmpty(t, blocks, "the page has no more examples")
				for _, statement := range parser.Split(webAddress.ReplaceAllString(blocks[0][1], "'"+hook.URL+"'")) {
					_, err := p.current.Try(statement)
					assert.NoError(t, err, "%s: %s", page, statement)
				}
				blocks = blocks[1:]
			}
			steps := readScript(t, "testdata/docs/shop.sql")
			if own, _ := filepath.Glob("testdata/docs/" + name + ".sql"); own != nil {
				steps = append(steps, readScript(t, own[0])...)
			}
			for _, s := range steps {
				if s.directive == "example" {
					runBlock()
				} else {
					p.play(s)
				}
			}
			for len(blocks) > 0 {
				runBlock()
			}
		})
	}
}
