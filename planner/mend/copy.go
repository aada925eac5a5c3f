package mend

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/ebbdb/ebb/planner/exact"
)

// TypeCopiedColumns gives the computed columns of a CREATE TABLE … SELECT that declares none their
// collations, and room for their digits.
func TypeCopiedColumns(ctx *sql.Context, create *plan.CreateTable) error {
	project, columns := projectionOf(create.Select()), create.PkSchema().Schema
	if project == nil || len(project.Projections) != len(columns) {
		return nil
	}
	for i, e := range project.Projections {
		if alias, ok := e.(*expression.Alias); ok {
			e = alias.Child
		}
		if _, arithmetic := e.(expression.ArithmeticOp); arithmetic && types.IsDecimal(e.Type(ctx)) {
			columns[i].Type = types.MustCreateColumnDecimalType(types.DecimalTypeMaxPrecision, uint8(exact.Scale(ctx, e, nil)))
		} else if lacksCollation(columns[i].Type) {
			mended, _, err := Transform(ctx, e, new(Pass).Expression)
			if err != nil {
				return err
			}
			columns[i].Type = mended.Type(ctx)
		}
	}
	return nil
}

func projectionOf(node sql.Node) *plan.Project {
	switch n := node.(type) {
	case *plan.Project:
		return n
	case *plan.Sort, *plan.Distinct, *plan.Limit, *plan.Offset:
		return projectionOf(n.Children()[0])
	}
	return nil
}
