package planner

import (
	"fmt"
	"slices"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/catalog"
	"github.com/ebbdb/ebb/storage"
)

// originals remembers the rows that do not come back unchanged from the engine's form: a TIMESTAMP
// in the hour that clocks repeat, or a JSON number such as 1.50. Without it, UPDATE would alter
// columns that it does not set, and would not find such a row in a table without a key.
type originals struct {
	rows map[string][]storage.Row // by the text of what they come back as
}

func (sh *shape) readsInexactly(zone *time.Location) bool {
	return slices.ContainsFunc(sh.schema, func(c *sql.Column) bool {
		return types.IsJSON(c.Type) || zone != time.UTC && types.IsTimestampType(c.Type)
	})
}

func (st *statement) originalsOf(def *catalog.Table) *originals {
	return &st.writers[def.ID].originals
}

func (o *originals) remember(ctx *sql.Context, sh *shape, stored storage.Row, row sql.Row, zone *time.Location) error {
	again, err := sh.encode(ctx, nil, row, zone)
	if err != nil || slices.Equal(again, stored) {
		return err
	}
	if o.rows == nil {
		o.rows = map[string][]storage.Row{}
	}
	key := fmt.Sprintf("%#v", again)
	o.rows[key] = append(o.rows[key], stored)
	return nil
}

// restore turns old back into the row that was read, and with it the columns of changed, which may
// be nil, that have not changed.
func (o *originals) restore(old, changed storage.Row) {
	if len(o.rows) == 0 {
		return
	}
	key := fmt.Sprintf("%#v", old)
	candidates := o.rows[key]
	if len(candidates) == 0 {
		return
	}
	for i, value := range candidates[0] {
		if changed != nil && changed[i] == old[i] {
			changed[i] = value
		}
		old[i] = value
	}
	o.rows[key] = candidates[1:]
}
