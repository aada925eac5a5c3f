package parser

import "strings"

// reader parses the statement that fills a span.
type reader func(r *rewriter, s span) (Statement, error)

// readerOf returns the reader for a statement whose struct tags are its whole grammar.
func readerOf[T any, P interface {
	*T
	Statement
}]() reader {
	grammar := grammarOf[T]()
	return func(r *rewriter, s span) (Statement, error) {
		value, end, err := read(r, grammar(), s)
		if err == nil && end < s.to {
			err = r.expected(end, "the end of the statement")
		}
		return P(value), err
	}
}

// opening is how one of Ebb's statements starts. In its pattern "a|b" is a choice, "[a]" is optional, and "_" is a dotted name.
type opening struct {
	pattern string
	read    reader
}

const alterActions = "DELETE|CLUSTER|INHERIT|UNSET"

var (
	readClone       = readerOf[Clone]()
	readRevoke      = readerOf[Revoke]()
	readSetPassword = readerOf[SetPassword]()
	readExtended    = readerOf[DescribeExtended]()
)

// The first opening that matches wins.
var openings = []opening{
	{"CREATE [TEAM] FOLDER", readerOf[CreateFolder]()},
	{"CREATE [OR] [REPLACE] QUERY|NOTEBOOK|DATA", readerOf[CreateFile]()},
	{"SHOW FILES DROPPED", readerOf[ShowDroppedFiles]()},
	{"SHOW FILES", readerOf[ShowFiles]()},
	{"SHOW FILE VERSIONS", readerOf[ShowFileVersions]()},
	{"SHOW FILE", readerOf[ShowFile]()},
	{"RUN FILE", readerOf[RunFile]()},
	{"MOVE FOLDER|FILE", readerOf[MoveItem]()},
	{"DROP FOLDER|FILE", readerOf[DropItem]()},
	{"UNDROP FOLDER|FILE", readerOf[UndropItem]()},
	{"GRANT VIEWER|EDITOR|ADMIN ON", readerOf[GrantOnItem]()},
	{"REVOKE VIEWER|EDITOR|ADMIN ON", readerOf[RevokeOnItem]()},
	{"SHOW GRANTS ON", readerOf[ShowItemGrants]()},
	{"ALTER [STREAMING] TABLE _ " + alterActions, readAlterTable},
	{"ALTER [STREAMING] TABLE _ SET TBLPROPERTIES|OPTIONS", readAlterTable},
	{"ALTER [STREAMING] TABLE _ DROP ROW", readAlterTable},
	{"ALTER [STREAMING] TABLE _ DROP PARTITION '", readAlterTable},
	{"ALTER [STREAMING] TABLE _ ENABLE|DISABLE PREDICTIVE", readAlterTable},
	{"ALTER SCHEMA|DATABASE _ SET|ENABLE|DISABLE|INHERIT", readAlterSchema},
	{"ALTER PROJECT", readerOf[AlterProject]()},
	{"SHOW TBLPROPERTIES", readerOf[ShowProperties]()},
	{"DESCRIBE|DESC [TABLE] EXTENDED _ ;", readExtended},
	{"DESCRIBE|DESC TABLE EXTENDED", readExtended},
	{"DESCRIBE|DESC DETAIL _ ;", readerOf[DescribeDetail]()},
	{"RESTORE DATABASE|SCHEMA", readerOf[RestoreDatabase]()},
	{"RESTORE", readerOf[RestoreTable]()},
	{"UNDROP SCHEMA|DATABASE", readerOf[UndropSchema]()},
	{"UNDROP", readerOf[UndropTable]()},
	{"SHOW TABLES DROPPED", readerOf[ShowDroppedTables]()},
	{"SHOW SCHEMAS|DATABASES DROPPED", readerOf[ShowDroppedSchemas]()},
	{"CREATE [OR] [REPLACE] SNAPSHOT", readClone},
	{"CREATE [OR] [REPLACE] TABLE [IF] [NOT] [EXISTS] _ CLONE|COPY|SHALLOW|DEEP", readClone},
	{"DROP SNAPSHOT", readerOf[DropSnapshot]()},
	{"VACUUM", readerOf[Vacuum]()},
	{"DUMP FOLDER", readerOf[DumpFolder]()},
	{"CHECK FOLDER", readerOf[CheckFolder]()},
	{"OPTIMIZE", readerOf[Optimize]()},
	{"REORG", readerOf[Reorg]()},
	{"ERASE", readerOf[Erase]()},
	{"CREATE [OR] [REPLACE] ALERT", readerOf[CreateAlert]()},
	{"DROP ALERT", readerOf[DropAlert]()},
	{"REFRESH", readerOf[RefreshStream]()},
	{"CREATE [OR] [REPLACE] ROW", readerOf[CreateRowPolicy]()},
	{"DROP ALL|ROW", readerOf[DropRowPolicy]()},
	{"SHOW ROW", readerOf[ShowRowPolicies]()},
	{"DROP FUNCTION", readerOf[DropFunction]()},
	{"SHOW CREATE FUNCTION", readerOf[ShowCreateFunction]()},
	{"CREATE USER", readerOf[CreateUser]()},
	{"ALTER USER", readerOf[AlterUser]()},
	{"RENAME USER", readerOf[RenameUser]()},
	{"CREATE ROLE", readerOf[CreateRole]()},
	{"DROP USER|ROLE", readerOf[DropAccounts]()},
	{"GRANT ... ON", readerOf[Grant]()},
	{"GRANT", readerOf[GrantRoles]()},
	{"REVOKE ... ON", readRevoke},
	{"REVOKE ALL", readRevoke},
	{"REVOKE", readerOf[RevokeRoles]()},
	{"SET PASSWORD FOR", readSetPassword},
	{"SET PASSWORD = '|PASSWORD", readSetPassword},
	{"SET ROLE '|_", readerOf[SetRole]()},
	{"SET DEFAULT ROLE", readerOf[SetDefaultRole]()},
	{"SHOW GRANTS", readerOf[ShowGrants]()},
	{"SHOW CREATE USER", readerOf[ShowCreateUser]()},
}

// opens reports whether the tokens at i fit an opening's pattern. There "'" is any string,
// "..." whatever comes before ON, and ";" the statement's end.
func (l tokenList) opens(i int, pattern string) bool {
	for part := range strings.SplitSeq(pattern, " ") {
		t, fits := l.at(i), false
		switch {
		case part == "_":
			fits, i = t.isName(), l.skipName(i)-1
		case part == "...":
			i = l.find(i, "ON")
			continue
		case part == ";":
			fits = t.kind == endOfText || t.is(";")
		case part[0] == '[':
			i = l.skip(i, part[1:len(part)-1])
			continue
		default:
			for choice := range strings.SplitSeq(part, "|") {
				fits = fits || t.is(choice) || choice == "'" && t.kind == text || choice == "_" && t.isName()
			}
		}
		if !fits {
			return false
		}
		i++
	}
	return true
}

// statement rewrites the statement that starts at i, as far as its kind calls for that.
func (r *rewriter) statement(i int) error {
	l := r.tokens
	for _, o := range openings {
		if !l.opens(i, o.pattern) {
			continue
		}
		s := span{i, l.find(i)}
		statement, err := o.read(r, s)
		if err == nil {
			r.replace(s.from, s.to, "CALL "+r.note(statement)+"()")
		}
		return err
	}
	r.respell(i)
	switch {
	case l.opens(i, "CREATE [OR] [REPLACE] [TEMPORARY] TABLE"), l.opens(i, "CREATE [OR] [REFRESH] STREAMING TABLE"):
		return r.createTable(i)
	case l.opens(i, "ALTER|DROP STREAMING TABLE"):
		r.replace(i+1, i+2, "")
	case l.opens(i, "CREATE DATABASE|SCHEMA"):
		return r.createDatabase(i)
	case l.opens(i, "ALTER TABLE _"):
		r.alteredColumnTypes(l.skipName(i + 2))
	case i == 0 && l.at(programKeyword(l)).is("FUNCTION"):
		return r.createFunction(programKeyword(l))
	case i == 0 && l.at(programKeyword(l)).is("TRIGGER"):
		r.triggerBody(l.find(0, "EACH") + 2)
	}
	return nil
}

// innerStatement is statement for a place in a program's body. After THEN and the like, a word such as
// "restore" may as well be a column in an expression, so there an error is left for vitess to find.
func (r *rewriter) innerStatement(i int) error {
	if r.tokens[i].is("SET") && !r.tokens[i-1].isAny(";", "BEGIN", "THEN", "ELSE") { // as in UPDATE data SET password = ''
		return nil
	}
	if err := r.statement(i); r.tokens[i-1].isAny(";", "BEGIN") {
		return err
	}
	return nil
}
