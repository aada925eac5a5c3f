package parser

import (
	"errors"
	"strings"

	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/vt/sqlparser"
	"github.com/dolthub/vitess/go/vt/vterrors"
)

const (
	stateSyntax = "42000"

	errTooDeep       = 1436 // ER_STACK_OVERRUN_NEED_MORE
	errParserMemory  = 3170 // ER_CAPACITY_EXCEEDED
	errLockTableName = 3568 // ER_UNRESOLVED_TABLE_LOCK

	// nearLength is how much of the statement an error quotes.
	nearLength = 60
)

// syntaxError reports what was expected at a byte offset. The position that the user sees counts from 1.
func syntaxError(src string, offset int, expected string) error {
	return errorAt(src, offset, ": expected "+expected)
}

func errorAt(src string, offset int, detail string) error {
	offset = max(0, min(offset, len(src)))
	where := "at the end"
	if near := strings.TrimRight(src[offset:min(offset+nearLength, len(src))], blanks); near != "" {
		where = "near '" + strings.ToValidUTF8(near, "") + "'"
	}
	return mysql.NewSQLError(mysql.ERParseError, stateSyntax, "syntax error at position %d, line %d, %s%s",
		offset+1, 1+strings.Count(src[:offset], "\n"), where, detail)
}

// syntaxErrorFrom restates an error of vitess. original maps an offset in what vitess read to one in src.
func syntaxErrorFrom(err error, src string, original func(int) int) error {
	if errors.Is(err, sqlparser.ErrEmpty) {
		return err
	}
	cause, ok := vterrors.AsSyntaxError(err)
	if !ok {
		return mysql.NewSQLError(mysql.ERParseError, stateSyntax, "%s", err)
	}
	// vitess stands one character past the token that it could not use.
	end := original(cause.Position - 1)
	s := scanner{src: src}
	t := s.next()
	for t.kind != endOfText && t.end() < end {
		t = s.next()
	}
	detail, _, _ := strings.Cut(cause.Message, " at position ")
	if detail == "syntax error" {
		return errorAt(src, t.start, "")
	}
	return errorAt(src, t.start, ": "+detail)
}

func unsupported(what string) error {
	return mysql.NewSQLError(mysql.ERNotSupportedYet, stateSyntax, "Ebb does not support %s", what)
}
