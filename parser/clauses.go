package parser

import "github.com/dolthub/vitess/go/vt/sqlparser"

// Clauses are Ebb's additions to CREATE and ALTER of a table or a database. What the user left out is zero.
type Clauses struct {
	DeleteRows      *DeleteRows
	DropRowDeletion bool
	Properties      []Property
	Unset           []string // keys of properties
	Options         []Option
	PartitionBy     *PartitionBy
	DropPartitions  []string
	ClusterBy       *ClusterBy
	Optimization    string // "ENABLE", "DISABLE" or "INHERIT"
	Using           string // "DELTA" or "ICEBERG"
	Streaming       *Streaming
	LocalFile       string // the client's file that fills a new table
	// Ignored names the clauses of MySQL and MariaDB that have no effect in Ebb. Each deserves a warning.
	Ignored []string
}

// ClausesOf returns the additions to a CREATE TABLE or a CREATE DATABASE, or nil.
// CREATE OR REPLACE TABLE is DDL.OrReplace.
func ClausesOf(statement sqlparser.Statement) *Clauses {
	var extra any
	switch s := statement.(type) {
	case *sqlparser.DDL:
		extra = s.Auth.Extra
	case *sqlparser.DBDDL:
		extra = s.Auth.Extra
	}
	clauses, _ := extra.(*Clauses)
	return clauses
}

// DeleteRows is a row deletion policy. Days is the number as written: it may be negative, fractional or huge.
type DeleteRows struct {
	Days   string `parser:"@('-'? Number) ('DAYS' | 'DAY')"`
	Column string `parser:"'AFTER' @(Word | Quoted)"`
}

// Property is an entry of TBLPROPERTIES.
type Property struct {
	Key   string `parser:"(@(String | Quoted) | @Word (@'.' @Word)*) '='?"`
	Value string `parser:"@(String | '-'? Number | 'TRUE' | 'FALSE')"`
}

// Option is an entry of OPTIONS. Its name is in lower case.
type Option struct {
	Name  string `parser:"@(Word | Quoted) '='"`
	Value Expr   `parser:"@@"`
}

// PartitionBy splits a table by time. Unit is "HOUR", "DAY", "MONTH" or "YEAR"; Function is
// "DATE", "TIMESTAMP_TRUNC", "DATETIME_TRUNC", "DATE_TRUNC" or, for a bare column, empty.
type PartitionBy struct {
	Function string `parser:"((?= Word '(') @('DATE' | 'TIMESTAMP_TRUNC' | 'DATETIME_TRUNC' | 'DATE_TRUNC') '(')?"`
	Column   string `parser:"@(Word | Quoted)"`
	Unit     string `parser:"(',' @('HOUR' | 'DAY' | 'MONTH' | 'YEAR'))? ')'?"`
}

// ClusterBy orders a table's files. CLUSTER BY NONE has no columns.
type ClusterBy struct {
	Columns []string `parser:"'NONE' | '(' @(Word | Quoted) (',' @(Word | Quoted))* ')' | @(Word | Quoted) (',' @(Word | Quoted))*"`
}
