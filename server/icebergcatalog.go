package server

import (
	"context"
	"errors"
	"io/fs"

	"github.com/ebbdb/ebb/access"
	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/lake"
)

// ErrNoSelect means that a visitor sees a table, but may not read it.
var ErrNoSelect = errors.New("reading the table needs the SELECT privilege")

// IcebergCatalog is what one visitor may know of the tables that are published as Iceberg. It belongs to one goroutine.
// What the visitor has no privilege on does not exist: the error is fs.ErrNotExist.
type IcebergCatalog struct {
	server  *Server
	login   *access.Login
	present catalog.Snapshot
}

// IcebergCatalog reads the present, with the visitor's privileges of this moment.
func (v Visitor) IcebergCatalog() (IcebergCatalog, error) {
	login, err := v.login()
	return IcebergCatalog{v.server, login, v.server.engine.Catalog().Present()}, err
}

// Databases lists those that the visitor sees.
func (c IcebergCatalog) Databases() (names []string) {
	for _, db := range c.present.Databases() {
		if c.login.Sees(access.Object{Database: db.Name}) {
			names = append(names, db.Name)
		}
	}
	return names
}

// Tables lists the published tables of a database that the visitor may read.
func (c IcebergCatalog) Tables(database string) (names []string, _ error) {
	db := c.present.Database(database)
	if db == nil || !c.login.Sees(access.Object{Database: db.Name}) {
		return nil, fs.ErrNotExist
	}
	for _, def := range c.present.Tables(db.ID) {
		if def.PublishedAs(catalog.Iceberg) && c.login.Require(access.Object{Database: db.Name, Name: def.Name}, access.Select) == nil {
			names = append(names, def.Name)
		}
	}
	return names, nil
}

// Load returns a table's metadata, or ErrNoSelect.
func (c IcebergCatalog) Load(ctx context.Context, database, table string) (lake.IcebergTable, error) {
	var def *catalog.Table
	if db := c.present.Database(database); db != nil {
		def = c.present.Table(db.ID, table)
	}
	switch name := (access.Object{Database: database, Name: table}); {
	case def == nil || !def.PublishedAs(catalog.Iceberg) || !c.login.Sees(name):
		return lake.IcebergTable{}, fs.ErrNotExist
	case c.login.Require(name, access.Select) != nil:
		return lake.IcebergTable{}, ErrNoSelect
	}
	stored := c.server.Store().Table(def.StoredID())
	if stored == nil {
		return lake.IcebergTable{}, fs.ErrNotExist
	}
	return lake.LoadIceberg(ctx, c.server.Store(), stored)
}
