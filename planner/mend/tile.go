package mend

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation/window"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// tile is NTILE, which go-mysql-server calls a DOUBLE.
type tile struct{ *window.NTile }

var _ sql.WindowAdaptableExpression = (*tile)(nil)

func newTile(ctx *sql.Context, buckets sql.Expression) sql.Expression {
	return &tile{window.NewNTile(ctx, buckets).(*window.NTile)}
}

func (*tile) Type(*sql.Context) sql.Type { return types.Uint64 }

func (t *tile) WithId(id sql.ColumnId) sql.IdExpression { //nolint:revive // The interface spells it so.
	return &tile{t.NTile.WithId(id).(*window.NTile)}
}

func (t *tile) WithWindow(ctx *sql.Context, definition *sql.WindowDefinition) sql.WindowAdaptableExpression {
	return &tile{t.NTile.WithWindow(ctx, definition).(*window.NTile)}
}

func (t *tile) WithChildren(ctx *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	e, err := t.NTile.WithChildren(ctx, children...)
	if err != nil {
		return nil, err
	}
	return &tile{e.(*window.NTile)}, nil
}
