package sqltests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/server/servertest"
)

func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.sql")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		for mode, sealed := range map[string]bool{"fresh": false, "sealed": true} {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".sql")+"/"+mode, func(t *testing.T) {
				playFile(t, servertest.Start(t, servertest.Options{SealEveryCommit: sealed}), path)
			})
		}
	}
}

func playFile(t *testing.T, server *servertest.Server, path string) {
	t.Helper()
	p := &player{t: t, server: server}
	p.reconnect()
	for _, s := range readScript(t, path) {
		p.play(s)
	}
}

// step is a directive, or a statement and the comments under it.
type step struct {
	place     string
	directive string
	statement string
	columns   []string
	rows      []string // nil: unchecked
	failure   string
}

func readScript(t *testing.T, path string) []*step {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	var steps []*step
	var pending string
	for n, line := range strings.Split(string(text), "\n") {
		place := fmt.Sprintf("%s:%d", path, n+1)
		if !strings.HasPrefix(line, "--") {
			if pending += line + "\n"; strings.HasSuffix(line, ";") {
				steps = append(steps, &step{place: place, statement: strings.TrimSuffix(strings.TrimSpace(pending), ";")})
				pending = ""
			}
			continue
		}
		if len(line) == len("--") || !strings.ContainsAny(line[2:3], "@>0:!") {
			continue
		}
		require.Empty(t, strings.TrimSpace(pending), "%s: the statement above has no semicolon", place)
		mark, argument := line[2], strings.TrimSpace(line[3:])
		if mark == '@' {
			steps = append(steps, &step{place: place, directive: argument})
			continue
		}
		require.True(t, len(steps) > 0 && steps[len(steps)-1].statement != "", "%s: no statement to check", place)
		switch last := steps[len(steps)-1]; mark {
		case '>':
			last.rows = append(last.rows, argument)
		case '0':
			last.rows = []string{}
		case ':':
			last.columns = strings.Split(argument, " | ")
		case '!':
			last.failure = argument
		}
	}
	require.Empty(t, strings.TrimSpace(pending), "%s: the last statement has no semicolon", path)
	return steps
}

// player runs a script's steps. A wrong answer does not stop it, so that one run shows them all.
type player struct {
	t           *testing.T
	server      *servertest.Server
	connections map[string]*servertest.Conn
	current     *servertest.Conn
}

func (p *player) reconnect() {
	p.connections = map[string]*servertest.Conn{}
	p.switchTo("root")
}

func (p *player) switchTo(name string) {
	if p.connections[name] == nil {
		user, _, _ := strings.Cut(name, "/")
		p.connections[name] = p.server.Connect(user, map[string]string{"root": "test"}[user])
	}
	p.current = p.connections[name]
}

func (p *player) play(s *step) {
	switch words := strings.SplitN(s.directive, " ", 3); {
	case s.statement != "":
		if problem := s.judge(p.current.Try(s.statement)); problem != "" {
			p.t.Errorf("%s: %s\n%s", s.place, s.statement, problem)
		}
	case s.directive == "restart":
		p.server.Restart()
		p.reconnect()
	case s.directive == "crash":
		p.server.Crash()
		p.reconnect()
	case len(words) == 2 && words[0] == "as":
		p.switchTo(words[1])
	case len(words) == 3 && words[0] == "disk" && (words[1] == "has" || words[1] == "lacks"):
		found := filesHolding(p.t, p.server, words[2])
		assert.Equal(p.t, words[1] == "has", len(found) > 0, "%s: %s; it is in %q", s.place, s.directive, found)
	default:
		p.t.Fatalf("%s: unknown directive %q", s.place, s.directive)
	}
}

// judge says what is wrong with a statement's outcome.
func (s *step) judge(table servertest.Table, err error) string {
	const syntaxError, lowestNumber = 1064, 1000
	if s.failure != "" {
		got := servertest.ErrorNumber(err)
		if number, _ := strconv.Atoi(s.failure); number >= lowestNumber && got == number ||
			number < lowestNumber && got > 0 && got != syntaxError && strings.Contains(strings.ToLower(err.Error()), strings.ToLower(s.failure)) {
			return ""
		}
		return fmt.Sprintf("want error %s, got %v", s.failure, err)
	}
	if err != nil {
		return err.Error()
	}
	if s.columns != nil {
		picked := make([][]string, len(table.Rows))
		for _, name := range s.columns {
			at := slices.IndexFunc(table.Columns, func(column string) bool { return strings.EqualFold(column, name) })
			if at < 0 {
				return fmt.Sprintf("no column %s among %q", name, table.Columns)
			}
			for i, row := range table.Rows {
				picked[i] = append(picked[i], row[at])
			}
		}
		table.Rows = picked
	}
	if got := table.Lines(); s.rows != nil && !slices.Equal(got, s.rows) {
		return fmt.Sprintf("want %q\ngot  %q", s.rows, got)
	}
	return ""
}
