package parser

import "github.com/dolthub/vitess/go/vt/sqlparser"

// Statement is one of the statements that vitess lacks. Its struct tags are its grammar.
// Names and strings arrive without their quotes. Nothing changes a Statement after parsing.
type Statement interface{ statement() }

// node makes a struct a Statement.
type node struct{}

func (node) statement() {}

// TableName names a table or a routine. Database is empty for the current one; the project's name is already gone.
type TableName struct {
	Database string `parser:"((?= (Word | Quoted) '.') @(Word | Quoted) '.')?"`
	Name     string `parser:"@(Word | Quoted)"`
}

// Expr is a MySQL expression inside one of Ebb's statements or clauses.
type Expr struct {
	AST sqlparser.Expr
	// Child is the expression's place among the arguments that Config.Bind gets. In the Clauses
	// of a MySQL statement, which is not bound that way, it means nothing.
	Child int

	tokens span
}

// Point is a time or a version. Its AST is a call of the Marker function, as in an AS OF clause.
type Point struct {
	Expr

	clause timeClause
}

// Condition is a WHERE clause. It names a table's columns, so it is no argument of Config.Bind.
type Condition struct {
	AST sqlparser.Expr

	tokens span
}

// Source is a query or an expression that is stored, to be parsed when it is used. It runs up to a
// closing parenthesis or to the statement's end.
type Source struct {
	Text string

	tokens span
}

// AlterTable changes what MySQL's ALTER TABLE does not know of.
type AlterTable struct {
	node
	Table   TableName
	Clauses Clauses
}

// AlterSchema sets a database's Options or its Optimization.
type AlterSchema struct {
	node
	Name    string
	Clauses Clauses
}

// AlterProject sets the options that databases inherit.
type AlterProject struct {
	node
	Name    string   `parser:"'ALTER' 'PROJECT' @(Word | Quoted)"`
	Options []Option `parser:"'SET' 'OPTIONS' '(' @@ (',' @@)* ')'"`
}

// ShowProperties is SHOW TBLPROPERTIES, of one Key if that is not empty.
type ShowProperties struct {
	node
	Table TableName `parser:"'SHOW' 'TBLPROPERTIES' @@"`
	Key   string    `parser:"('(' (@String | @Word (@'.' @Word)*) ')')?"`
}

// DescribeExtended is DESCRIBE TABLE EXTENDED.
type DescribeExtended struct {
	node
	Table TableName `parser:"('DESCRIBE' | 'DESC') 'TABLE'? 'EXTENDED' @@"`
}

// DescribeDetail is DESCRIBE DETAIL.
type DescribeDetail struct {
	node
	Table TableName `parser:"('DESCRIBE' | 'DESC') 'DETAIL' @@"`
}

// RestoreTable brings a table back to a point.
type RestoreTable struct {
	node
	Table TableName `parser:"'RESTORE' 'TABLE'? @@"`
	At    Point     `parser:"'TO'? @@"`
}

// RestoreDatabase brings all of a database's tables back to a point.
type RestoreDatabase struct {
	node
	Name string `parser:"'RESTORE' ('DATABASE' | 'SCHEMA') @(Word | Quoted)"`
	At   Point  `parser:"'TO'? @@"`
}

// UndropTable brings back the latest dropped table of a name.
type UndropTable struct {
	node
	Table    TableName  `parser:"'UNDROP' 'TABLE' @@"`
	RenameTo *TableName `parser:"('RENAME' 'TO' @@)?"`
}

// UndropSchema brings back the latest dropped database of a name.
type UndropSchema struct {
	node
	Name string `parser:"'UNDROP' ('SCHEMA' | 'DATABASE') @(Word | Quoted)"`
}

// ShowDroppedTables lists a database's dropped tables.
type ShowDroppedTables struct {
	node
	Database string `parser:"'SHOW' 'TABLES' 'DROPPED' (('IN' | 'FROM') @(Word | Quoted))?"`
}

// ShowDroppedSchemas lists the dropped databases.
type ShowDroppedSchemas struct {
	node
	Dropped bool `parser:"'SHOW' ('SCHEMAS' | 'DATABASES') @'DROPPED'"`
}

// Clone makes a clone or a snapshot of Source, at a point or, if At is nil, of its present.
type Clone struct {
	node
	OrReplace   bool      `parser:"'CREATE' @('OR' 'REPLACE')?"`
	Snapshot    bool      `parser:"@'SNAPSHOT'? 'TABLE'"`
	IfNotExists bool      `parser:"@('IF' 'NOT' 'EXISTS')?"`
	Table       TableName `parser:"@@"`
	Source      TableName `parser:"('SHALLOW' | 'DEEP')? ('CLONE' | 'COPY') @@"`
	At          *Point    `parser:"@@?"`
	Options     []Option  `parser:"('OPTIONS' '(' @@ (',' @@)* ')')?"`
}

// DropSnapshot is DROP SNAPSHOT TABLE.
type DropSnapshot struct {
	node
	IfExists bool      `parser:"'DROP' 'SNAPSHOT' 'TABLE' @('IF' 'EXISTS')?"`
	Table    TableName `parser:"@@"`
}

// Vacuum erases what is due for erasure.
type Vacuum struct {
	node
	Table  TableName `parser:"'VACUUM' 'TABLE'? @@"`
	DryRun bool      `parser:"@('DRY' 'RUN')?"`
}

// Optimize compacts tables. It also takes MySQL's spelling.
type Optimize struct {
	node
	Tables []TableName `parser:"'OPTIMIZE' ((?= Word 'TABLE') ('NO_WRITE_TO_BINLOG' | 'LOCAL'))? 'TABLE'? @@ (',' @@)*"`
}

// Reorg rewrites a table's files without their deleted rows.
type Reorg struct {
	node
	Table TableName `parser:"'REORG' 'TABLE'? @@ 'APPLY' '(' 'PURGE' ')'"`
}

// Erase removes every version of the matching rows. Where is nil if the user left it out.
type Erase struct {
	node
	Table TableName  `parser:"'ERASE' 'FROM' @@"`
	Where *Condition `parser:"('WHERE' @@)?"`
}

// CreateFunction defines a stored function.
type CreateFunction struct {
	node
	IfNotExists bool
	// Procedure holds the name, definer, parameters, characteristics and body, as for CREATE PROCEDURE.
	Procedure *sqlparser.ProcedureSpec
	Returns   sqlparser.ColumnType
	// Text is the whole statement and Body its body, as the user wrote them.
	Text, Body string
}

// DropFunction drops a stored function.
type DropFunction struct {
	node
	IfExists bool      `parser:"'DROP' 'FUNCTION' @('IF' 'EXISTS')?"`
	Function TableName `parser:"@@"`
}

// ShowCreateFunction shows a stored function's definition.
type ShowCreateFunction struct {
	node
	Function TableName `parser:"'SHOW' 'CREATE' 'FUNCTION' @@"`
}
