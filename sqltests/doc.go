// Package sqltests tests Ebb from outside: SQL scripts over the wire, the real binary, and real clients.
//
// Start with testdata/README.md, which gives the format of the scripts, and with script_test.go, which runs them.
package sqltests
