package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
)

// shell talks to DuckDB's command line through pipes, as the others are talked to through a socket.
type shell struct {
	in  io.Writer
	out *bufio.Scanner
}

func (s *system) startShell() error {
	s.process = exec.Command("duckdb", "-no-init", "-batch", "-bail", "-list", "-noheader", "-separator", "\t", "-nullvalue", "NULL",
		"-cmd", fmt.Sprintf("SET memory_limit = '%dGiB'; SET autoinstall_known_extensions = false", memory), s.dir+".db")
	in, inErr := s.process.StdinPipe()
	out, outErr := s.process.StdoutPipe()
	s.process.Stderr = s.process.Stdout
	s.shell = &shell{in, bufio.NewScanner(out)}
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	return s.process.Start()
}

func (s *shell) query(text string) (answer rows, err error) {
	const end = "end of the answer"
	if _, err := fmt.Fprintf(s.in, "%s;\n.print %s\n", text, end); err != nil {
		return nil, err
	}
	for s.out.Scan() {
		if s.out.Text() == end {
			return answer, nil
		}
		answer = append(answer, strings.Split(s.out.Text(), "\t"))
	}
	return nil, fmt.Errorf("the shell ended: %v", answer)
}
