package planner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/planner/vector"
	"github.com/ebbdb/ebb/storage"
)

const (
	// defaultQueryMemory is for an engine that was given no budget.
	defaultQueryMemory = 1 << 30
	lastPathVariable   = "ebb_last_path"
)

var _ vector.Table = (*table)(nil)

func (e *Engine) newExecutor() *vector.Executor {
	return &vector.Executor{
		General: func(ctx *sql.Context, node sql.Node, outer sql.Row) (sql.RowIter, error) {
			node, err := statementOf(ctx).forRowEngine(ctx, node)
			if err != nil {
				return nil, err
			}
			return e.analyzer.ExecBuilder.Build(ctx, node, outer)
		},
		Memory: &e.memory,
		Ran:    func(ctx *sql.Context) { SessionOf(ctx).path = "columnar" },
	}
}

// GetSessionVariable implements sql.Session.
func (s *Session) GetSessionVariable(ctx *sql.Context, name string) (any, error) {
	if len(name) == len(lastPathVariable) && strings.EqualFold(name, lastPathVariable) {
		return cmp.Or(s.lastPath, "general"), nil
	}
	i := slices.Index(hotVariables[:], name)
	if i >= 0 && s.cache.settings[i].known {
		return s.cache.settings[i].value, nil
	}
	value, err := s.BaseSession.GetSessionVariable(ctx, name)
	// The general path may read from several goroutines, so only the cache's own statements remember.
	if i >= 0 && s.statement != nil && s.statement.cached {
		s.cache.settings[i] = setting{value, err == nil}
	}
	return value, err
}

// endFastPaths lets go of a statement's values.
func (s *Session) endFastPaths() {
	s.path, s.lastPath, s.cache.learnable = "", s.path, false
	s.cache.split.Forget()
}

// fastVariables are the settings that turn the fast paths off.
func fastVariables() []sql.SystemVariable {
	variables := append(vector.Variables(), &sql.MysqlSystemVariable{
		Name: lastPathVariable, Scope: sql.GetMysqlScope(sql.SystemVariableScope_Session),
		Type: types.NewSystemStringType(lastPathVariable), Default: "",
	})
	for _, name := range []string{planCacheVariable, bulkVariable} {
		variables = append(variables, &sql.MysqlSystemVariable{
			Name: name, Scope: sql.GetMysqlScope(sql.SystemVariableScope_Both), Dynamic: true,
			Type: types.NewSystemBoolType(name), Default: int8(1),
		})
	}
	return variables
}

// runFast runs an analyzed plan on a fast path, or fails with errMiss having done nothing.
func (st *statement) runFast(ctx *sql.Context, node sql.Node, out Sink) (Result, error) {
	learned := st.learn(ctx, node)
	if _, loads := st.ast.(*ast.Load); loads {
		return st.load(ctx, node, out)
	}
	if st.kind == changes {
		return st.bulk(ctx, node)
	}
	// A large result is worth sending as it is stored, the first time too.
	if learned != nil {
		if q, plain := learned.work.(*plainQuery); plain && q.streams() {
			st.phase = binding
			return learned.run(ctx, st, st.session.cache.split.Values, out)
		}
	}
	return Result{}, errMiss
}

// Lock implements vector.Table.
func (t *table) Lock(ctx *sql.Context) storage.Locking { return t.locking(ctx) }

// Sample implements vector.Table.
func (t *table) Sample(ctx *sql.Context) (*storage.View, error) {
	s := SessionOf(ctx)
	at := s.engine.store.Latest()
	if t.reading.when != present {
		at = t.reading.to
	}
	return s.transaction(ctx).At(t.stored, t.def.Stored, at)
}

// Column implements vector.Table.
func (t *table) Column(position int) *sql.Column { return t.schema[position] }

// Seek implements vector.Table.
func (t *table) Seek(ctx *sql.Context, lookup sql.IndexLookup) (seek storage.Seek, err error) {
	x := lookup.Index.(*index)
	seek = storage.Seek{Index: x.stored, Reverse: lookup.IsReverse}
	if ranges, ok := lookup.Ranges.(sql.MySQLRangeCollection); ok {
		seek.Ranges, err = x.storedRanges(ctx, ranges)
	}
	return seek, err
}
