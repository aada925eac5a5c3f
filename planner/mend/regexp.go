package mend

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
	kinds "gopkg.in/src-d/go-errors.v1"
)

// MySQL's errors for regular expressions.
var (
	ErrRegexpSyntax   = kinds.NewKind("Syntax error in regular expression: %v")
	ErrRegexpArgument = kinds.NewKind("Illegal argument to a regular expression.")
	ErrRegexpIndex    = kinds.NewKind("Index out of bounds in regular expression search.")
	ErrRegexpTimeout  = kinds.NewKind("Timeout exceeded in regular expression match.")
)

// matchTimeout ends a match that backtracks without end, which KILL could not.
const matchTimeout = 2 * time.Second

// maxPattern bounds the memory and the stack that compiling takes.
const maxPattern = 256 << 10

// Each letter of a signature is an argument: the text, the pattern, the replacement, the position
// to start at, the occurrence, whether to return the end, and the flags.
var signatures = map[string]string{
	"regexp_like":    "tpf",
	"regexp_instr":   "tpsoef",
	"regexp_substr":  "tpsof",
	"regexp_replace": "tprsof",
}

// regexpFunctions returns REGEXP_LIKE, REGEXP_INSTR, REGEXP_SUBSTR and REGEXP_REPLACE. They count
// characters, and know back references and lookaround.
func regexpFunctions() (functions []sql.Function) {
	for name, signature := range signatures {
		functions = append(functions, sql.FunctionN{Name: name, Fn: func(_ *sql.Context, args ...sql.Expression) (sql.Expression, error) {
			if least := 2 + strings.Count(signature, "r"); len(args) < least || len(args) > len(signature) {
				return nil, sql.ErrInvalidArgumentNumber.New(name, fmt.Sprintf("%d to %d", least, len(signature)), len(args))
			}
			return &regexpCall{name: name, args: args}, nil
		}})
	}
	return functions
}

// RegexpLike is the REGEXP operator.
func RegexpLike(args ...sql.Expression) sql.Expression {
	return &regexpCall{name: "regexp_like", args: args}
}

type regexpCall struct {
	name string
	args []sql.Expression
	last atomic.Pointer[compiled]
}

type compiled struct {
	pattern, flags string
	*regexp2.Regexp
}

var (
	_ sql.FunctionExpression = (*regexpCall)(nil)
	_ sql.CollationCoercible = (*regexpCall)(nil)
)

func (c *regexpCall) FunctionName() string         { return c.name }
func (c *regexpCall) Description() string          { return "searches text with a regular expression." }
func (c *regexpCall) Resolved() bool               { return expression.ExpressionsResolved(c.args...) }
func (c *regexpCall) IsNullable(*sql.Context) bool { return true }
func (c *regexpCall) Children() []sql.Expression   { return c.args }

func (c *regexpCall) String() string {
	args := make([]string, len(c.args))
	for i, arg := range c.args {
		args[i] = arg.String()
	}
	return c.name + "(" + strings.Join(args, ",") + ")"
}

func (c *regexpCall) WithChildren(_ *sql.Context, args ...sql.Expression) (sql.Expression, error) {
	return &regexpCall{name: c.name, args: args}, nil
}

func (c *regexpCall) Type(*sql.Context) sql.Type {
	switch c.name {
	case "regexp_like":
		return types.Boolean
	case "regexp_instr":
		return types.Int64
	}
	return types.LongText
}

func (c *regexpCall) CollationCoercibility(ctx *sql.Context) (sql.CollationID, byte) {
	text, textRank := sql.GetCoercibility(ctx, c.args[0])
	pattern, patternRank := sql.GetCoercibility(ctx, c.args[1])
	return sql.ResolveCoercibility(text, textRank, pattern, patternRank)
}

// search holds a call's arguments.
type search struct {
	text, pattern, replacement, flags string
	start, occurrence, end            int64
}

func (c *regexpCall) arguments(ctx *sql.Context, row sql.Row) (s search, null bool, _ error) {
	s.start = 1
	texts := map[byte]*string{'t': &s.text, 'p': &s.pattern, 'r': &s.replacement, 'f': &s.flags}
	numbers := map[byte]*int64{'s': &s.start, 'o': &s.occurrence, 'e': &s.end}
	for i, arg := range c.args {
		v, err := arg.Eval(ctx, row)
		if v == nil || err != nil {
			return s, true, err
		}
		if letter := signatures[c.name][i]; texts[letter] != nil {
			*texts[letter], _, err = types.ConvertToCollatedString(ctx, v, arg.Type(ctx))
		} else if v, _, err = types.Int64.Convert(ctx, v); err == nil {
			*numbers[letter] = v.(int64)
		}
		if err != nil {
			return s, true, err
		}
	}
	return s, false, nil
}

func (c *regexpCall) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	s, null, err := c.arguments(ctx, row)
	if null {
		return nil, err
	}
	re := c.last.Load()
	if re == nil || re.pattern != s.pattern || re.flags != s.flags {
		collation, _ := c.CollationCoercibility(ctx)
		if re, err = compile(c.name, s, strings.HasSuffix(collation.Name(), "_ci")); err != nil {
			return nil, err
		}
		c.last.Store(re)
	}
	result, err := c.run(re.Regexp, s)
	if errors.Is(err, regexp2.ErrMatchTimeout) {
		err = ErrRegexpTimeout.New()
	}
	return result, err
}

func (c *regexpCall) run(re *regexp2.Regexp, s search) (any, error) {
	text := []rune(s.text)
	if s.start < 1 || s.start > int64(len(text))+1 {
		return nil, ErrRegexpIndex.New()
	}
	match, err := re.FindRunesMatchStartingAt(text, int(s.start-1))
	for n := int64(1); n < s.occurrence && match != nil && err == nil; n++ {
		match, err = re.FindNextMatch(match)
	}
	switch {
	case err != nil:
		return nil, err
	case c.name == "regexp_like" && match != nil:
		return int8(1), nil
	case c.name == "regexp_like":
		return int8(0), nil
	case c.name == "regexp_replace":
		return replace(re, text, match, s)
	case c.name == "regexp_substr" && match == nil:
		return nil, nil
	case c.name == "regexp_substr":
		return match.String(), nil
	case s.end != 0 && s.end != 1:
		return nil, sql.ErrInvalidArgument.New(c.name)
	case match == nil:
		return int64(0), nil
	}
	return int64(match.RuneIndex) + 1 + s.end*int64(match.RuneLength), nil
}

// replace replaces match, and with occurrence 0 each one after it.
func replace(re *regexp2.Regexp, text []rune, match *regexp2.Match, s search) (_ any, err error) {
	var out strings.Builder
	done := 0
	for match != nil {
		out.WriteString(string(text[done:match.RuneIndex]))
		if err := expand(&out, s.replacement, match); err != nil {
			return nil, err
		}
		if done = match.RuneIndex + match.RuneLength; s.occurrence > 0 {
			break
		}
		if match, err = re.FindNextMatch(match); err != nil {
			return nil, err
		}
	}
	return out.String() + string(text[done:]), nil
}

// expand writes a replacement, in which $1 stands for a group and a backslash quotes a character.
func expand(out *strings.Builder, replacement string, match *regexp2.Match) error {
	for i := 0; i < len(replacement); i++ {
		switch c := replacement[i]; {
		case c == '\\' && i+1 < len(replacement):
			i++
			out.WriteByte(replacement[i])
		case c == '$':
			group, digits := 0, 0
			for ; i+1 < len(replacement) && replacement[i+1]-'0' <= 9; i, digits = i+1, digits+1 {
				next := group*10 + int(replacement[i+1]-'0')
				if next >= match.GroupCount() {
					break
				}
				group = next
			}
			if digits == 0 {
				return ErrRegexpIndex.New()
			}
			out.WriteString(match.GroupByNumber(group).String())
			if err := CheckSize("regexp_replace", float64(out.Len())); err != nil {
				return err
			}
		case c != '\\':
			out.WriteByte(c)
		}
	}
	return CheckSize("regexp_replace", float64(out.Len()))
}

// posixClasses spells ICU's POSIX classes, which stand inside brackets, in terms that regexp2 knows.
var posixClasses = strings.NewReplacer(
	"[:alpha:]", `\p{L}`, "[:digit:]", `\d`, "[:alnum:]", `\p{L}\d`, "[:upper:]", `\p{Lu}`, "[:lower:]", `\p{Ll}`,
	"[:space:]", `\s`, "[:blank:]", `\p{Zs}\t`, "[:punct:]", `\p{P}`, "[:xdigit:]", `0-9A-Fa-f`, "[:cntrl:]", `\p{Cc}`,
	"[:print:]", `\P{C}`, "[:graph:]", `\p{L}\p{M}\p{N}\p{P}\p{S}`, "[:word:]", `\w`)

func compile(function string, s search, ignoreCase bool) (*compiled, error) {
	if len(s.pattern) > maxPattern {
		return nil, mysql.NewSQLError(3700, "", "The regular expression pattern exceeds limits on size or complexity: it may have %d bytes", maxPattern)
	}
	if s.pattern == "" {
		return nil, ErrRegexpArgument.New()
	}
	var options regexp2.RegexOptions
	for _, flag := range s.flags {
		switch flag {
		case 'c', 'i':
			ignoreCase = flag == 'i'
		case 'm':
			options |= regexp2.Multiline
		case 'n':
			options |= regexp2.Singleline
		case 'u':
		default:
			return nil, sql.ErrInvalidArgument.New(function)
		}
	}
	if ignoreCase {
		options |= regexp2.IgnoreCase
	}
	re, err := regexp2.Compile(posixClasses.Replace(s.pattern), options)
	if err != nil {
		return nil, ErrRegexpSyntax.New(err)
	}
	re.MatchTimeout = matchTimeout
	return &compiled{s.pattern, s.flags, re}, nil
}
