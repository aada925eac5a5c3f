package lake_test

import (
	"crypto/tls"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ebbdb/ebb/console"
	"github.com/ebbdb/ebb/server/servertest"
)

const both = "TBLPROPERTIES ('publish.formats' = 'delta,iceberg')"

// site is a server, and root's connection to it.
type site struct {
	*servertest.Server
	*servertest.Conn
	t testing.TB
}

func start(t testing.TB, options servertest.Options) *site {
	t.Helper()
	s := &site{Server: servertest.Start(t, options), t: t}
	s.reconnect()
	return s
}

func (s *site) reconnect() {
	s.Conn = s.Connect("root", "test")
	s.Run("SET time_zone = '+00:00'")
}

// listen returns the address of the REST catalog.
func (s *site) listen() string {
	service, err := console.Listen(s.t.Context(), "127.0.0.1:0", s.Running(), tls.Certificate{})
	require.NoError(s.t, err)
	s.t.Cleanup(func() { assert.NoError(s.t, service.Close()) })
	return service.URL
}

// commit runs statements, and lets the minute pass that publishing may take. On the real clock it does not wait.
func (s *site) commit(statements ...string) {
	s.t.Helper()
	if s.Run(statements...); s.Store().Simulated() {
		s.Run("CALL advance_clock('1 minute')")
		return
	}
	for _, table := range s.Rows("SHOW TABLES") {
		s.Run("CALL run_maintenance('test." + table + "')")
	}
}

func (s *site) detail(table, column string) string {
	s.t.Helper()
	detail, err := s.Try("DESCRIBE DETAIL " + table)
	require.NoError(s.t, err)
	return detail.Rows[0][slices.Index(detail.Columns, column)]
}

func (s *site) version(table string) int64 {
	version, err := strconv.ParseInt(s.detail(table, "version"), 10, 64)
	require.NoError(s.t, err)
	return version
}

// home returns where a table is published, as a prefix in the store's objects.
func (s *site) home(table string) string { return "lake/" + s.detail(table, "id") + "/" }

// objects lists what lies under a prefix, without the prefix.
func (s *site) objects(prefix string) (names []string) {
	found, err := s.Store().Objects().List(s.t.Context(), prefix)
	require.NoError(s.t, err)
	for _, object := range found {
		names = append(names, strings.TrimPrefix(object.Name, prefix))
	}
	return names
}

func (s *site) failures() []string {
	return s.Rows("SELECT operation_status FROM system.storage.predictive_optimization_operations_history WHERE operation_status <> 'SUCCESSFUL'")
}

func (s *site) sorted(query string) []string { return slices.Sorted(slices.Values(s.Rows(query))) }
