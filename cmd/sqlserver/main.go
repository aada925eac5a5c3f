// Command sqlserver is Ebb's one binary. Without a subcommand it serves; see serve.go.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/ebbdb/ebb/server"
)

type commandLine struct {
	Folder folderFlags `embed:""`

	Serve   serveCommand   `cmd:"" default:"withargs" help:"Serve the data folder (the default)."`
	SQL     sqlCommand     `cmd:"" help:"Run SQL as root, through the running server or an embedded one." name:"sql"`
	Import  importCommand  `cmd:"" help:"Load a CSV, TSV, JSON Lines or Parquet file into a table, all of it or nothing."`
	Check   checkCommand   `cmd:"" help:"Verify every file of the data folder, whether or not a server runs."`
	Backup  backupCommand  `cmd:"" help:"Copy the data folder, with its history and accounts, while a server runs or not."`
	Restore restoreCommand `cmd:"" help:"Verify a backup, and rebuild it in a new data folder."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

func main() {
	var flags commandLine
	command := kong.Parse(&flags, kong.Name("sqlserver"), kong.DefaultEnvars("EBB"),
		kong.Description("Ebb: a MySQL-compatible SQL server with time travel."))
	command.FatalIfErrorf(command.Run(&flags.Folder))
}

// untilInterrupted lets a command tidy up after a first signal. A second ends the process at once.
func untilInterrupted() (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

type versionCommand struct{}

func (versionCommand) Run() error {
	version := "(unknown)"
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	_, err := fmt.Printf("Ebb %s, which clients see as MySQL %s\n", version, server.Version)
	return err
}
