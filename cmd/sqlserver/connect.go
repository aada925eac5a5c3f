package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/go-sql-driver/mysql"

	"github.com/ebbdb/ebb/planner/codec"
	"github.com/ebbdb/ebb/storage"
)

// inspect calls stopped with the folder open to read, so that nothing in it or in its object store changes. If a server has it, it calls running.
func (f *folderFlags) inspect(stopped func(*storage.Store) error, running func(*sql.Conn) error) error {
	options := f.storage()
	options.Inspect, options.SortKey = true, codec.SortKey
	store, err := storage.Open(options)
	if errors.Is(err, storage.ErrInUse) {
		return f.connect("", running)
	} else if err != nil {
		return err
	}
	return errors.Join(stopped(store), store.Close())
}

// connect is connectPool for work that needs one connection.
func (f *folderFlags) connect(database string, use func(*sql.Conn) error) error {
	return f.connectPool(database, func(db *sql.DB) error {
		conn, err := db.Conn(context.Background())
		if err != nil {
			return err
		}
		defer conn.Close()
		return use(conn)
	})
}

// connectPool calls use with root's connections: to the server that has the folder open, or else to an embedded one.
func (f *folderFlags) connectPool(database string, use func(*sql.DB) error) (err error) {
	config := mysql.NewConfig()
	config.DBName, config.Logger, config.MaxAllowedPacket = database, &mysql.NopLogger{}, 1<<30
	embedded, err := f.open(slog.LevelWarn)
	switch {
	case err == nil:
		defer func() { err = errors.Join(err, embedded.Close()) }()
		config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return embedded.Pipe(), nil }
	case errors.Is(err, storage.ErrInUse):
		err = aimAtRunningServer(f, config)
	}
	if err != nil {
		return err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	if err := db.PingContext(context.Background()); err != nil {
		return fmt.Errorf("connect to the server of %s: %w", f.DataDir, err)
	}
	return use(db)
}
