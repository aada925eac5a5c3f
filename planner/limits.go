package planner

import (
	"cmp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/ebbdb/ebb/parser"
	"github.com/ebbdb/ebb/planner/mend"
)

// These bound a plan once its views and CTEs are written out. The parser bounds the statement itself.
const (
	maxJoinedTables = 61
	// maxExpansions counts each mention of a view or a CTE, within others too.
	maxExpansions = 1000
	// maxSetOperations is for a chain that balanceUnion cannot halve.
	maxSetOperations = 100
	maxPlanNodes     = 30_000
	// tokenBytes is about what a token costs as a syntax tree and a plan.
	tokenBytes = 128
	// leastTokens lets a dump's statements through under any budget.
	leastTokens = 2_000_000
)

var (
	errManyTables     = numbered(1116, "Too many tables; a join may have %d", maxJoinedTables)
	errManyExpansions = numbered(1473, "Too high level of nesting: views and CTEs nest too deeply or are used more than %d times, or a view uses itself", maxExpansions)
	errLongChain      = numbered(1473, "Too high level of nesting: more than %d set operations of different kinds, or EXCEPT or INTERSECT, are chained", maxSetOperations)
	errLargePlan      = numbered(1473, "Too high level of nesting: with its views and CTEs written out, the query has more than %d steps", maxPlanNodes)
)

// checkTree refuses what the binder itself would choke on, which the parser cannot see from the tokens.
func checkTree(stmt ast.Statement) error {
	g := treeGauge{weights: map[string]int{}, declared: map[*ast.With]bool{}}
	g.weigh(&stmt)
	return g.err
}

type treeGauge struct {
	// weights has, for each CTE, the number of expansions that one mention of it takes.
	weights  map[string]int
	declared map[*ast.With]bool
	err      error
}

func (g *treeGauge) weigh(root any) (weight int) {
	parser.Walk(root, func(node any) bool {
		switch n := node.(type) {
		case *ast.Select:
			g.declare(n.With)
		case *ast.SetOp:
			if g.declare(n.With); chainedOperations(n) > maxSetOperations {
				g.err = errLongChain
			}
		case *ast.With:
			g.declare(n)
			return false
		case *ast.TableName:
			if weight += g.weights[strings.ToLower(n.Name.String())]; weight > maxExpansions {
				g.err = errManyExpansions
			}
		case *ast.ConvertType:
			if n.Length != nil && strings.EqualFold(n.Type, "binary") { // It pads to that length.
				length, _ := strconv.ParseFloat(string(n.Length.Val), 64)
				g.err = cmp.Or(g.err, mend.CheckSize("cast_as_binary", length))
			}
		case *ast.ColName, *ast.SQLVal:
			return false
		}
		return g.err == nil
	})
	return weight
}

func chainedOperations(query ast.SelectStatement) int {
	if operation, ok := query.(*ast.SetOp); ok {
		return 1 + chainedOperations(operation.Left)
	}
	return 0
}

func (g *treeGauge) declare(with *ast.With) {
	if with == nil || g.declared[with] {
		return
	}
	g.declared[with] = true
	for _, cte := range with.Ctes {
		g.weights[strings.ToLower(cte.As.String())] = 1 + g.weigh(&cte.Expr)
	}
}

// countView comes before each expansion of a view. go-mysql-server does not say where one ends, so only the
// stack tells how deep they nest. A statement that lists views expands them all as it runs, and those do not count.
func (st *statement) countView() error {
	deepestStack := 3000 + 50*st.depth // frames, for some 150 views
	st.expansions++
	if st.phase == binding && st.expansions > maxExpansions || runtime.Callers(deepestStack, make([]uintptr, 1)) > 0 {
		return errManyExpansions
	}
	return nil
}

// planGauge measures a bound plan, whose nodes it must see from the leaves up.
type planGauge struct{ nodes int }

func (g *planGauge) add(node sql.Node) error {
	if g.nodes++; g.nodes > maxPlanNodes {
		return errLargePlan
	}
	if joinedTables(node) > maxJoinedTables {
		return errManyTables
	}
	return nil
}

func joinedTables(node sql.Node) int {
	if join, ok := node.(*plan.JoinNode); ok {
		return joinedTables(join.Left()) + joinedTables(join.Right())
	}
	return 1
}

// balanceUnion halves a long chain of UNION, for which the optimizer's time grows with the cube of the depth.
func balanceUnion(top *ast.SetOp) {
	const longChain = 64
	if top.Type != ast.UnionStr && top.Type != ast.UnionAllStr && top.Type != ast.UnionDistinctStr {
		return
	}
	branches, left := []ast.SelectStatement{top.Right}, top.Left
	for {
		inner, ok := left.(*ast.SetOp)
		if !ok || inner.Type != top.Type || inner.With != nil || inner.Limit != nil || inner.OrderBy != nil || inner.Into != nil {
			break
		}
		branches, left = append(branches, inner.Right), inner.Left
	}
	if branches = append(branches, left); len(branches) < longChain {
		return
	}
	slices.Reverse(branches)
	var join func([]ast.SelectStatement) ast.SelectStatement
	join = func(list []ast.SelectStatement) ast.SelectStatement {
		if half := len(list) / 2; half > 0 {
			return &ast.SetOp{Type: top.Type, Left: join(list[:half]), Right: join(list[half:])}
		}
		return list[0]
	}
	top.Left, top.Right = join(branches[:len(branches)/2]), join(branches[len(branches)/2:])
}
