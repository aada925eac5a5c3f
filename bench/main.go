// Command bench measures Ebb beside MariaDB, MySQL and DuckDB, and checks that their answers agree.
//
// Start with the list of sections in main.go. To add rows, write a function like those in
// bulk.go and add it to that list. docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type section struct {
	name string
	run  func(*bench) error
}

// sections run in this order. Each loads what it needs, so any can run alone.
var sections = []section{
	{"load", (*bench).load},
	{"backup", (*bench).backups},
	{"import", (*bench).importing},
	{"group", (*bench).group},
	{"dashboards", (*bench).dashboards},
	{"reads", (*bench).reads},
	{"send", (*bench).send},
	{"past", (*bench).past},
	{"disk", (*bench).disk},
	{"writes", (*bench).writes},
	{"bulk", (*bench).bulk},
	{"sysbench", (*bench).sysbench},
	{"churn", (*bench).churn},
	{"undo", (*bench).undo},
	{"expiry", (*bench).expiry},
	{"latency", (*bench).latency},
	{"idle", (*bench).idle},
	{"streams", (*bench).streams},
	{"filtered", (*bench).filtered},
	{"folders", (*bench).folders},
	{"s3", (*bench).objectStore},
	{"tpch", (*bench).tpch},
	{"limits", (*bench).limits},
	{"connections", (*bench).connections},
	{"tables", (*bench).tables},
	{"commits", (*bench).commits},
	{"large", (*bench).large},
	{"undo-large", (*bench).undoLarge},
}

type options struct {
	Seed      uint64        `required:"" help:"Seed of the generated data."`
	Rows      int           `default:"2000000" help:"Rows in the main table."`
	Only      []string      `enum:"${sections}" help:"Sections to run: ${sections}."`
	Peers     []string      `default:"mariadb,mysql,duckdb" enum:"mariadb,mysql,duckdb,none" help:"Systems to compare with, or none."`
	Duration  time.Duration `default:"2s" help:"How long each throughput is measured."`
	Scale     float64       `default:"1" help:"Scale of the TPC-H-shaped data."`
	LargeRows int           `default:"20000000" help:"Rows in the test under a memory budget."`
	Folders   int           `default:"500000" help:"Folders in the large tree."`
	Commits   int           `default:"1000000" help:"Commits to one table, in the section commits."`
	Mysqld    string        `default:"mysqld" help:"MySQL's server program."`
	Sqlserver string        `help:"Ebb's server program; built from this module if absent."`
}

type bench struct {
	options
	ctx     context.Context
	dir     string
	ebb     *system
	systems []*system // Ebb first
	report  report

	loadTimes figures // nil until the events are loaded
	update    figures // nil until a quarter of them is changed
	// unchanged has each system's time clause for the moment before that change.
	unchanged map[*system]string
	present   map[string]outcome // Ebb's, for each dashboard query before the change
}

func main() {
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	b := &bench{}
	kong.Parse(&b.options, kong.Vars{"sections": strings.Join(names, ",")})
	log.SetFlags(log.Ltime)
	if err := b.run(); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run() (err error) {
	var stop func()
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if b.dir, err = os.MkdirTemp("", "ebb-bench-"); err != nil {
		return err
	}
	defer func() {
		for _, s := range b.systems {
			s.stop()
		}
		err = errors.Join(err, os.RemoveAll(b.dir))
	}()
	if err := b.startSystems(); err != nil {
		return err
	}
	defer func() {
		fmt.Printf("\nSeed %d, %d rows.\n\n", b.Seed, b.Rows)
		b.report.print(os.Stdout)
	}()
	for _, s := range sections {
		if len(b.Only) > 0 && !slices.Contains(b.Only, s.name) {
			continue
		}
		log.Printf("section %s", s.name)
		if err := s.run(b); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

// only returns Ebb, and those of the named peers that are running.
func (b *bench) only(peers ...string) []*system {
	return slices.DeleteFunc(slices.Clone(b.systems), func(s *system) bool { return s != b.ebb && !slices.Contains(peers, s.name) })
}
