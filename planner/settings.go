package planner

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"github.com/dolthub/go-mysql-server/sql/plan"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	grants "github.com/ebbdb/ebb/access"
)

// This file gives effect to the settings that go-mysql-server only stores.

// fixedTimestamp refuses to set the session's clock, which history and deadlines go by.
func fixedTimestamp() sql.SystemVariable {
	known, _, _ := sql.SystemVariables.GetGlobal("timestamp")
	fixed := *known.(*sql.MysqlSystemVariable)
	fixed.NotifyChanged = func(_ *sql.Context, _ sql.SystemVariableScope, value sql.SystemVarValue) error {
		if fmt.Sprint(value.Val) != fmt.Sprint(fixed.Default) {
			return errUnsupported("SET timestamp; a simulated clock serves for tests")
		}
		return nil
	}
	return &fixed
}

// autoIncrementSeries returns auto_increment_increment and auto_increment_offset.
func (st *statement) autoIncrementSeries(ctx *sql.Context) (step, offset uint64) {
	if st.step == 0 {
		st.step = uint64(max(variable[int64](ctx, "auto_increment_increment"), 1))
		st.offset = uint64(variable[int64](ctx, "auto_increment_offset"))
	}
	return st.step, st.offset
}

func isOn(global string) bool {
	_, value, _ := sql.SystemVariables.GetGlobal(global)
	return value == int8(1)
}

// checkServerWritable leaves the server's own jobs alone, since their deadlines still hold.
func (s *Session) checkServerWritable() error {
	if s.Login != nil && (isOn("super_read_only") || isOn("read_only") && s.Login.On(grants.Object{})&grants.Super == 0) {
		return numbered(1290, "The server is running with read_only or super_read_only, so it cannot execute this statement")
	}
	return nil
}

// checkSafeUpdate refuses, under sql_safe_updates, an UPDATE or DELETE that no key and no LIMIT confines.
func (st *statement) checkSafeUpdate(ctx *sql.Context, node sql.Node) (err error) {
	var where *ast.Where
	var limit *ast.Limit
	switch stmt := st.ast.(type) {
	case *ast.Update:
		where, limit = stmt.Where, stmt.Limit
	case *ast.Delete:
		where, limit = stmt.Where, stmt.Limit
	default:
		return nil
	}
	if limit != nil || variable[int8](ctx, "sql_safe_updates") == 0 {
		return nil
	}
	eachNode(ctx, node, func(n sql.Node) {
		if _, scans := n.(*plan.ResolvedTable); (scans || where == nil) && tableOf(n) != nil && tableOf(n).target {
			err = numbered(1175, "You are using safe update mode and you tried to update a table without a WHERE that uses a KEY column")
		}
	})
	return err
}

// selectLimit returns sql_select_limit, or false if it is at its default.
func selectLimit(ctx *sql.Context) (int64, bool) {
	limit := variable[int64](ctx, "sql_select_limit")
	return limit, limit >= 0 && limit < math.MaxInt32
}

// selectLimitRule is go-mysql-server's way to apply sql_select_limit, which would cut short the queries of stored
// programs, streams and ERASE too.
func selectLimitRule() analyzer.RuleId {
	rules := analyzer.OnceBeforeDefault
	return rules[slices.IndexFunc(rules, func(r analyzer.Rule) bool { return r.Id.String() == "applyDefaultSelectLimit" })].Id
}

// withSelectLimit applies sql_select_limit to a client's SELECT that has no LIMIT.
func withSelectLimit(ctx *sql.Context, stmt ast.Statement) ast.Statement {
	rows, set := selectLimit(ctx)
	if !set {
		return stmt
	}
	limit := &ast.Limit{Rowcount: ast.NewIntVal(strconv.AppendInt(nil, rows, 10))}
	if query, ok := stmt.(*ast.Select); ok && query.Limit == nil && query.Into == nil {
		query = new(*query)
		query.Limit = limit
		return query
	} else if query, ok := stmt.(*ast.SetOp); ok && query.Limit == nil && query.Into == nil {
		query = new(*query)
		query.Limit = limit
		return query
	}
	return stmt
}

// withTimeLimit applies max_execution_time, or its hint, to a client's SELECT.
func withTimeLimit(ctx *sql.Context, r request) (*sql.Context, context.CancelFunc) {
	if _, selects := r.ast.(ast.SelectStatement); !selects {
		return ctx, func() {}
	}
	millis := variable[int64](ctx, "max_execution_time")
	if before, rest, _ := strings.Cut(r.text, "/*+"); strings.EqualFold(strings.TrimSpace(before), "select") {
		hints, _, _ := strings.Cut(rest, "*/")
		if _, hint, found := strings.Cut(strings.ToUpper(hints), "MAX_EXECUTION_TIME"); found {
			_, _ = fmt.Sscanf(strings.TrimSpace(hint), "(%d", &millis) // MySQL too ignores a hint that it cannot read.
		}
	}
	if millis <= 0 {
		return ctx, func() {}
	}
	limited, cancel := context.WithTimeout(ctx.Context, time.Duration(min(millis, 1<<32))*time.Millisecond)
	return ctx.WithContext(limited), cancel
}
