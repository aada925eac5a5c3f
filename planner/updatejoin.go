package planner

import (
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
)

// aimUpdateJoin points each target of an UPDATE at the table that goes by that name in the join.
// go-mysql-server also looks under aliases, and so may pick another table of that name, or its past.
func aimUpdateJoin(node sql.Node) {
	join, ok := node.(*plan.UpdateJoin)
	if !ok {
		return
	}
	transform.Inspect(join.Child, func(n sql.Node) bool {
		switch n := n.(type) {
		case *plan.TableAlias, *plan.ResolvedTable, *plan.IndexedTableAccess:
			name := strings.ToLower(n.(sql.Nameable).Name())
			if _, target := join.UpdateTargets[name]; target {
				aimAt(join, name, n)
			}
			return false
		case *plan.SubqueryAlias:
			return false
		}
		return true
	})
}

func aimAt(join *plan.UpdateJoin, name string, source sql.Node) {
	transform.Inspect(source, func(n sql.Node) bool {
		if indexed, ok := n.(*plan.IndexedTableAccess); ok {
			n = indexed.TableNode
		}
		if table, ok := n.(*plan.ResolvedTable); ok {
			join.UpdateTargets[name] = table
		}
		return true
	})
}
