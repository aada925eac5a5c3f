// Package enginetest runs go-mysql-server's own suite against Ebb, with rows fresh and sealed.
//
// Start with suite_test.go. What is left out, and why, is in testdata/skips.txt.
package enginetest
