// Package differential runs generated schemas, changes and queries on Ebb and on MySQL, and
// compares values, column types and error numbers. It needs mysqld on the PATH.
//
// To try more: go test ./sqltests/differential -seeds 500
package differential
