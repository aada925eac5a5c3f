// Command sqlserver is Ebb's one binary. Without a subcommand it serves; see serve.go.
package main

import (
	"fmt"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/ebbdb/ebb/server"
)

type commandLine struct {
	Folder folderFlags `embed:""`

	Serve   serveCommand   `cmd:"" default:"withargs" help:"Serve the data folder (the default)."`
	SQL     sqlCommand     `cmd:"" help:"Run SQL as root, through the running server or an embedded one." name:"sql"`
	Import  importCommand  `cmd:"" help:"Load a CSV, TSV, JSON Lines or Parquet file into a table, all of it or nothing."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

func main() {
	var flags commandLine
	command := kong.Parse(&flags, kong.Name("sqlserver"), kong.DefaultEnvars("EBB"),
		kong.Description("Ebb: a MySQL-compatible SQL server with time travel."))
	command.FatalIfErrorf(command.Run(&flags.Folder))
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
