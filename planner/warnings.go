package planner

import (
	"math"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/ebbdb/ebb/catalog"
)

const (
	// maxWarnings is as many as the protocol can count.
	maxWarnings = math.MaxUint16

	warningDuplicateIndex = 1831
)

// Warn implements sql.Session. A scan may warn of each of its rows.
func (s *Session) Warn(warning *sql.Warning) {
	if s.WarningCount() < maxWarnings && !isFalseAlarm(warning) {
		s.BaseSession.Warn(warning)
	}
}

// isFalseAlarm knows two of go-mysql-server's warnings. It takes any two indexes with as many columns
// for duplicates, and says that a database's character set is not supported while it sets it.
func isFalseAlarm(w *sql.Warning) bool {
	return w.Code == warningDuplicateIndex && strings.HasSuffix(w.Message, "will be disallowed in a future release.") ||
		w.Message == "Setting CHARACTER SET, COLLATION and ENCRYPTION are not supported yet"
}

// warnOfDuplicateIndex looks at the index that was added last.
func warnOfDuplicateIndex(ctx *sql.Context, database string, def *catalog.Table) {
	last := len(def.Indexes) - 1
	added := def.Indexes[last]
	if slices.ContainsFunc(def.Indexes[:last], func(x catalog.Index) bool {
		return x.Kind == added.Kind && x.Unique == added.Unique && slices.Equal(x.Parts, added.Parts)
	}) {
		ctx.Warn(warningDuplicateIndex, "Duplicate index '%s' defined on the table '%s.%s'", added.Name, database, def.Name)
	}
}
