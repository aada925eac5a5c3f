package parser

import (
	"fmt"

	"github.com/dolthub/vitess/go/mysql"
)

// The planner recurses over a statement's tree, Go cannot recover from a full stack, and nothing can stop a statement
// that is being planned. So these bound the tree before it is built. docs/limits.md lists them.
const (
	// maxDepth is a count of tokens that is never below the tree's depth. It leaves room for some 10,000 terms like "a = 1 OR".
	maxDepth = 50_000
	// branchDepth is the weight of one more table in FROM, or one more branch of a UNION.
	branchDepth = 10
	// maxNesting bounds parentheses, CASE and runs of prefix operators, as vitess bounds the first.
	maxNesting = 200
	// maxColumns bounds a select list, GROUP BY, ORDER BY and a table's definition.
	maxColumns = 4096
)

// A chain is a kind of operator for which the planner's time grows faster than their number, one within the other.
type chain uint8

const (
	sums chain = iota
	divisions
	bitOperations
	conjunctions
	doublings // which plan their operand twice
	chains
)

var chainLimits = [chains]struct {
	most int32
	what string
}{
	sums:          {1000, "arithmetic operators"},
	divisions:     {100, "divisions"},
	bitOperations: {2500, "bit operators"},
	conjunctions:  {1000, "conditions joined by AND"},
	doublings:     {12, "nested NULLIF or BETWEEN"},
}

// extent is a length along one path down the tree.
type extent struct {
	run     int32 // since the last token that ends a run
	inner   int32 // of the longest group in that run
	longest int32 // of earlier runs
}

func (e *extent) length() int32 { return max(e.longest, e.run+e.inner) }
func (e *extent) endRun()       { *e = extent{longest: e.length()} }

// level is what stands inside one pair of parentheses.
type level struct {
	tokens extent
	chains [chains]extent
	// chained weighs joins and set operations, which commas do not end.
	chained        int32
	columns        int32
	inFrom, inList bool
	doubles        bool // these are the arguments of NULLIF
}

func (l *level) depth() int32 { return l.chained + l.tokens.length() }

func (l *level) endChains(kinds ...chain) {
	for _, kind := range kinds {
		l.chains[kind].endRun()
	}
}

// gauge measures a statement, token by token.
type gauge struct {
	levels                  []level
	tokens, prefixes, cases int
	// mostTokens is 0 for no limit.
	mostTokens int
	// definesTable is set from CREATE TABLE up to any SELECT.
	definesTable bool
}

// add takes the next token, with a word's upper case.
func (g *gauge) add(previous, t token, keyword []byte) error {
	top := &g.levels[len(g.levels)-1]
	top.tokens.run++
	g.prefixes++
	g.tokens++
	grown := chains
	switch t.kind {
	case word:
		grown = g.word(top, previous, keyword)
	case symbol:
		grown = g.symbol(top, previous, t.text[0])
	case endOfText, quoted, text, number, variable, versioned, unclosed:
		g.prefixes = 0
	}
	if grown != chains {
		c := &g.levels[len(g.levels)-1].chains[grown]
		if c.run++; c.length() > chainLimits[grown].most {
			return tooDeep(t, fmt.Sprintf("chains more than %d %s", chainLimits[grown].most, chainLimits[grown].what))
		}
	}
	switch top = &g.levels[len(g.levels)-1]; {
	case g.prefixes > maxNesting || len(g.levels) > maxNesting || g.cases > maxNesting:
		return tooDeep(t, fmt.Sprintf("has more than %d levels", maxNesting))
	case top.depth() > maxDepth:
		return tooDeep(t, "has too long a chain of conditions, tables or queries; IN takes a list of any length")
	case top.columns >= maxColumns:
		return mysql.NewSQLError(mysql.ERTooManyFields, "", "Too many columns: a list may have %d", maxColumns)
	case g.tokens == g.mostTokens:
		return mysql.NewSQLError(errParserMemory, "", "Memory capacity exceeded: a statement may have %d tokens. Split it, or raise --memory", g.mostTokens)
	}
	return nil
}

func tooDeep(at token, what string) error {
	return mysql.NewSQLError(errTooDeep, mysql.SSUnknownSQLState, "the statement nests too deeply at position %d: it %s", at.start+1, what)
}

// word returns the chain that a word lengthens, or chains for none.
func (g *gauge) word(top *level, previous token, keyword []byte) chain {
	switch string(keyword) {
	case "NOT", "BINARY", "INTERVAL":
		return chains
	}
	g.prefixes = 0
	switch string(keyword) {
	case "DIV", "MOD":
		return divisions
	case "BETWEEN":
		return doublings
	case "AND":
		top.endChains(sums, divisions, bitOperations, doublings)
		return conjunctions
	case "OR", "WHEN", "THEN":
		top.endChains(sums, divisions, bitOperations, doublings, conjunctions)
	case "CASE":
		if !previous.is("END") {
			g.cases++
		}
	case "END":
		g.cases = max(g.cases-1, 0)
	case "TABLE":
		g.definesTable = previous.isAny("CREATE", "TEMPORARY") && g.tokens <= 3
	case "SELECT", "GROUP", "ORDER":
		g.definesTable = false
		top.inFrom, top.inList, top.columns = false, true, 0
	case "FROM":
		top.inFrom, top.inList = true, false
	case "WHERE":
		top.inFrom = false
	case "UNION", "INTERSECT", "EXCEPT", "JOIN":
		top.inFrom = false
		top.chained += branchDepth
		top.endChains(sums, divisions, bitOperations, doublings, conjunctions)
	}
	return chains
}

// symbol is like word.
func (g *gauge) symbol(top *level, previous token, c byte) chain {
	if c != '-' && c != '+' && c != '!' && c != '~' {
		g.prefixes = 0
	}
	switch c {
	case ';':
		g.levels = append(g.levels[:0], level{chained: g.levels[0].chained + 1})
	case ',':
		top.tokens.endRun()
		top.endChains(sums, divisions, bitOperations, doublings, conjunctions)
		if top.inFrom {
			top.chained += branchDepth
		} else if top.inList {
			top.columns++
		}
	case '(':
		g.levels = append(g.levels, level{doubles: previous.is("NULLIF"), inList: g.definesTable && len(g.levels) == 1})
	case ')':
		if g.leave(top); top.doubles {
			return doublings
		}
	case '-', '+':
		top.endChains(divisions, doublings)
		return sums
	case '*', '!', '~':
		top.endChains(doublings)
		return sums
	case '/', '%':
		top.endChains(doublings)
		return divisions
	case '|', '&', '^', '<', '>':
		top.endChains(doublings)
		return bitOperations
	}
	return chains
}

func (g *gauge) leave(inner *level) {
	if len(g.levels) == 1 {
		return
	}
	g.levels = g.levels[:len(g.levels)-1]
	outer := &g.levels[len(g.levels)-1]
	outer.tokens.inner = max(outer.tokens.inner, inner.depth())
	for kind := range outer.chains {
		outer.chains[kind].inner = max(outer.chains[kind].inner, inner.chains[kind].length())
	}
}
